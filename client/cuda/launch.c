/* Launches, whose arguments are copied as they are. */
#include "client/cuda/kernels.h"
#include "client/cuda/memory.h"
#include "client/cuda/output.h"
#include "client/cuda/spares.h"
#include "client/cuda/textures.h"

#include <inttypes.h>

/* Few programs look at a launch's error, and this one has a remedy that is easy to miss. */
static int refuse_shared_bytes(const __plw_launch *launch, const plw_cuda_kernel *kernel)
{
    static bool has_warned;
    if (!has_warned)
        plw_cudart_warn("kernel %s was not launched: it asks for %" PRIu64
                        " bytes of dynamic shared memory, and its "
                        "cudaFuncAttributeMaxDynamicSharedMemorySize is %u",
                        kernel->signatures->kernels[kernel->own.index].name,
                        (uint64_t)launch->shared_bytes, kernel->resources.max_dynamic_shared_bytes);
    has_warned = true;
    return cudaErrorInvalidValue;
}

static int check_cooperative(const __plw_launch *launch, int device, const plw_cuda_kernel *kernel,
                             uint32_t threads)
{
    uint32_t each;
    if (!plw_cudart_attribute(device, cudaDevAttrCooperativeLaunch))
        return cudaErrorNotSupported;
    CUDA_TRY(plw_cuda_kernel_occupancy(kernel, device, threads, launch->shared_bytes, &each));
    uint64_t blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    return blocks <= (uint64_t)each * plw_cudart_properties(device)->multi_processor_count
               ? cudaSuccess
               : cudaErrorCooperativeLaunchTooLarge;
}

/* The server checks too, but programs ask for the error right after the launch. */
static int check_shape(const __plw_launch *launch, int device, const plw_cuda_kernel *kernel)
{
    const plw_device_properties *limits = plw_cudart_properties(device);
    for (size_t axis = 0; axis < 3; axis++) {
        if (launch->grid[axis] == 0 || launch->grid[axis] > limits->max_grid[axis] ||
            launch->block[axis] == 0 || launch->block[axis] > limits->max_block[axis])
            return cudaErrorInvalidConfiguration;
    }
    uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
    if (threads > limits->max_threads_per_block)
        return cudaErrorInvalidConfiguration;
    if (threads > kernel->resources.max_threads_per_block)
        return cudaErrorLaunchOutOfResources;
    if (launch->shared_bytes > kernel->resources.max_dynamic_shared_bytes)
        return refuse_shared_bytes(launch, kernel);
    return launch->is_cooperative ? check_cooperative(launch, device, kernel, (uint32_t)threads)
                                  : cudaSuccess;
}

/* Leaves the relocations and then the argument bytes in the payload. */
static int pack_arguments(const plw_cuda_kernel *kernel, const plw_cuda_stream *stream,
                          plw_address pointers, plw_buffer *payload)
{
    static char bytes[PLW_ARGUMENT_BYTES_MAX];
    const plw_signatures *all = kernel->signatures;
    const plw_type *parameters = &all->types[all->kernels[kernel->own.index].parameters];
    if (parameters->size > sizeof bytes)
        return cudaErrorInvalidValue;
    memset(bytes, 0, parameters->size);
    for (uint32_t i = 0; i < parameters->count; i++) {
        const plw_field *field = &all->fields[parameters->first_field + i];
        plw_address argument;
        CUDA_TRY(plw_cudart_take(pointers + i * sizeof argument, &argument, sizeof argument));
        CUDA_TRY(plw_cudart_take(argument, bytes + field->offset, all->types[field->type].size));
    }
    plw_buffer_clear(payload);
    CUDA_TRY(plw_memory_before_launch(stream, all, kernel->own.index, bytes, payload));
    plw_buffer_append(payload, bytes, parameters->size);
    return payload->failed ? cudaErrorMemoryAllocation : cudaSuccess;
}

int plw_cuda_check_launch(plw_address stub, plw_address configuration)
{
    __plw_launch launch;
    plw_cuda_kernel kernel;
    CUDA_TRY(plw_cudart_take(configuration, &launch, sizeof launch));
    CUDA_TRY(plw_cuda_kernel_find(stub, cudart.device, &kernel));
    return check_shape(&launch, cudart.device, &kernel);
}

int plw_cuda_launch(plw_address stub, plw_address configuration, plw_address arguments)
{
    static plw_buffer payload;
    __plw_launch launch;
    plw_cuda_stream *stream;
    plw_cuda_kernel kernel;
    CUDA_TRY(plw_cudart_take(configuration, &launch, sizeof launch));
    CUDA_TRY(plw_stream_begin_work(launch.stream, &stream));
    CUDA_TRY(plw_cuda_kernel_find(stub, stream->device, &kernel));
    CUDA_TRY(check_shape(&launch, stream->device, &kernel));
    if (cudart.is_checked)
        plw_textures_revoke_dangling();
    CUDA_TRY(pack_arguments(&kernel, stream, arguments, &payload));

    /* A GPU now makes room for its stacks and its heap. */
    if (!kernel.loaded->was_launched)
        plw_spares_release();
    kernel.loaded->was_launched = true;

    plw_output_hold();
    plw_launch_options options = {sizeof options, .shared_bytes = (uint32_t)launch.shared_bytes,
                                  .stream = stream->own};
    memcpy(options.grid, launch.grid, sizeof options.grid);
    memcpy(options.block, launch.block, sizeof options.block);
    CUDA_TRY(plw_cudart_check(
        plw_kernel_launch_packed(kernel.own, &options, launch.is_cooperative, &payload)));
    return plw_memory_after_launch(stream);
}
