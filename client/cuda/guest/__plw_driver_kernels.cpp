/* The driver API's launches, and what a program can ask about a function. */
#include "__plw_driver.h"
#include "__plw_packed_arguments.h"

using namespace __plw;

namespace
{

cudaError_t launch(const cudaLaunchConfig_t &config, const void *function, void **arguments,
                   void **extra)
{
    std::vector<void *> unpacked;
    if (extra) {
        __PLW_TRY(require(!arguments));
        __PLW_TRY(unpack_arguments(function, extra, &unpacked));
    }
    return cudaLaunchKernelExC(&config, function, extra ? unpacked.data() : arguments);
}

cudaError_t launch_described(const CUlaunchConfig *given, CUfunction function, void **arguments,
                             void **extra)
{
    static_assert(sizeof(CUlaunchAttribute) == sizeof(cudaLaunchAttribute));
    __PLW_TRY(require(given));
    const cudaLaunchConfig_t config = {{given->gridDimX, given->gridDimY, given->gridDimZ},
                                       {given->blockDimX, given->blockDimY, given->blockDimZ},
                                       given->sharedMemBytes,
                                       given->hStream,
                                       reinterpret_cast<cudaLaunchAttribute *>(given->attrs),
                                       given->numAttrs};
    return launch(config, function, arguments, extra);
}

cudaError_t launch_together(cudaLaunchConfig_t config, CUfunction function, void **arguments)
{
    cudaLaunchAttribute attribute = {cudaLaunchAttributeCooperative};
    attribute.val.cooperative = 1;
    config.attrs = &attribute;
    config.numAttrs = 1;
    return launch(config, function, arguments, nullptr);
}

cudaError_t get_attribute(int *out, CUfunction_attribute attribute, const void *function)
{
    cudaFuncAttributes all;
    __PLW_TRY(cudaFuncGetAttributes(&all, function));
    const int values[] = {
        all.maxThreadsPerBlock,
        static_cast<int>(all.sharedSizeBytes),
        static_cast<int>(all.constSizeBytes),
        static_cast<int>(all.localSizeBytes),
        all.numRegs,
        all.ptxVersion,
        all.binaryVersion,
        0,
        all.maxDynamicSharedSizeBytes,
        all.preferredShmemCarveout,
    };
    __PLW_TRY(require(static_cast<unsigned>(attribute) < sizeof values / sizeof *values));
    return __plw_give(out, values[attribute]);
}

cudaError_t set_attribute(const void *function, CUfunction_attribute attribute, int value)
{
    return cudaFuncSetAttribute(function, static_cast<cudaFuncAttribute>(attribute), value);
}

template <class Call> cudaError_t on_device(CUdevice device, const Call &call)
{
    int ignored;
    __PLW_TRY(cudaDeviceGetAttribute(&ignored, cudaDevAttrWarpSize, device));
    const OnDevice on(device);
    return call();
}

cudaError_t choose_block(int *grid_size, int *block_size, const void *function,
                         CUoccupancyB2DSize shared_bytes_of, size_t shared_bytes, int limit)
{
    __PLW_TRY(require(grid_size && block_size));
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        grid_size, block_size, function,
        [=](int size) { return shared_bytes_of ? shared_bytes_of(size) : shared_bytes; }, limit);
}

} // namespace

#define CONFIG                                                                                     \
    {                                                                                              \
        {grid_x, grid_y, grid_z}, {block_x, block_y, block_z}, shared_bytes, stream                \
    }

/* clang-format off */
IN_CONTEXT(cuLaunchKernel,
           (CUfunction function, __PLW_DRIVER_SHAPE, CUstream stream, void **arguments, void **extra),
           launch(CONFIG, function, arguments, extra))
IN_CONTEXT(cuLaunchCooperativeKernel,
           (CUfunction function, __PLW_DRIVER_SHAPE, CUstream stream, void **arguments),
           launch_together(CONFIG, function, arguments))
IN_CONTEXT(cuLaunchKernelEx,
           (const CUlaunchConfig *config, CUfunction function, void **arguments, void **extra),
           launch_described(config, function, arguments, extra))
IN_CONTEXT(cuFuncGetAttribute, (int *out, CUfunction_attribute attribute, CUfunction function),
           get_attribute(out, attribute, function))
IN_CONTEXT(cuFuncSetAttribute, (CUfunction function, CUfunction_attribute attribute, int value),
           set_attribute(function, attribute, value))
AFTER_INIT(cuKernelGetAttribute,
           (int *out, CUfunction_attribute attribute, CUkernel kernel, CUdevice device),
           on_device(device, [&] { return get_attribute(out, attribute, kernel); }))
AFTER_INIT(cuKernelSetAttribute,
           (CUfunction_attribute attribute, int value, CUkernel kernel, CUdevice device),
           on_device(device, [&] { return set_attribute(kernel, attribute, value); }))
IN_CONTEXT(cuFuncSetCacheConfig, (CUfunction function, CUfunc_cache preference),
           cudaFuncSetCacheConfig(function, static_cast<cudaFuncCache>(preference)))
IN_CONTEXT(cuFuncGetParamInfo, (CUfunction function, size_t index, size_t *offset, size_t *size),
           cudaFuncGetParamInfo(function, index, offset, size))
IN_CONTEXT(cuOccupancyMaxActiveBlocksPerMultiprocessor,
           (int *out, CUfunction function, int block_size, size_t shared_bytes),
           cudaOccupancyMaxActiveBlocksPerMultiprocessor(out, function, block_size, shared_bytes))
IN_CONTEXT(cuOccupancyMaxPotentialBlockSize,
           (int *grid_size, int *block_size, CUfunction function, CUoccupancyB2DSize shared_bytes_of,
            size_t shared_bytes, int limit),
           choose_block(grid_size, block_size, function, shared_bytes_of, shared_bytes, limit))
/* clang-format on */
