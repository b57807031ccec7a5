/* cuBLAS's handles, statuses and copies. */
#include "__plw_blas.h"

#include <stdlib.h>

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    if (!handle)
        return CUBLAS_STATUS_INVALID_VALUE;
    *handle = static_cast<cublasHandle_t>(calloc(1, sizeof **handle));
    if (!*handle)
        return CUBLAS_STATUS_ALLOC_FAILED;
    (*handle)->special_values = CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    /* After a reset it is gone, and that is not the program's error. */
    if (handle->staging)
        __plw_cuda_release(handle->staging, __PLW_DEVICE_MEMORY);
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

template <class Value>
static cublasStatus_t set(cublasHandle_t handle, Value cublasContext::*member, Value value,
                          bool is_valid)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (!is_valid)
        return CUBLAS_STATUS_INVALID_VALUE;
    handle->*member = value;
    return CUBLAS_STATUS_SUCCESS;
}

template <class Value>
static cublasStatus_t get(cublasHandle_t handle, Value cublasContext::*member, Value *out)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (!out)
        return CUBLAS_STATUS_INVALID_VALUE;
    *out = handle->*member;
    return CUBLAS_STATUS_SUCCESS;
}

#define DEFINE_SETTING(Name, Value, member, is_valid)                                              \
    cublasStatus_t cublasSet##Name(cublasHandle_t handle, Value value)                             \
    {                                                                                              \
        return set(handle, &cublasContext::member, value, is_valid);                               \
    }                                                                                              \
    cublasStatus_t cublasGet##Name(cublasHandle_t handle, Value *out)                              \
    {                                                                                              \
        return get(handle, &cublasContext::member, out);                                           \
    }

DEFINE_SETTING(PointerMode, cublasPointerMode_t, pointer_mode, unsigned(value) <= 1)
DEFINE_SETTING(AtomicsMode, cublasAtomicsMode_t, atomics, unsigned(value) <= 1)
DEFINE_SETTING(SmCountTarget, int, sm_count_target, value >= 0)
DEFINE_SETTING(MathMode, cublasMath_t, math,
               unsigned(value & ~__plw_math_flags) <= CUBLAS_TF32_TENSOR_OP_MATH)
DEFINE_SETTING(EmulationStrategy, cublasEmulationStrategy_t, strategy,
               unsigned(value) <= CUBLAS_EMULATION_STRATEGY_EAGER)
DEFINE_SETTING(EmulationSpecialValuesSupport, cudaEmulationSpecialValuesSupport, special_values,
               unsigned(value) <= CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT)
DEFINE_SETTING(FixedPointEmulationMantissaControl, cudaEmulationMantissaControl, mantissa_control,
               unsigned(value) <= CUDA_EMULATION_MANTISSA_CONTROL_FIXED)
DEFINE_SETTING(FixedPointEmulationMaxMantissaBitCount, int, mantissa_bits, value >= 0)
DEFINE_SETTING(FixedPointEmulationMantissaBitOffset, int, mantissa_offset, true)

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream)
{
    /* The old stream may still read the staging memory, so the new one gets other memory. */
    if (handle && handle->is_staging_busy && stream != handle->stream) {
        __plw_cuda_release(handle->staging, __PLW_DEVICE_MEMORY);
        handle->staging = nullptr;
        handle->is_staging_busy = false;
    }
    return set(handle, &cublasContext::stream, stream, true);
}

cublasStatus_t cublasGetStream(cublasHandle_t handle, cudaStream_t *stream)
{
    return get(handle, &cublasContext::stream, stream);
}

/* The server has its own. */
cublasStatus_t cublasSetWorkspace(cublasHandle_t handle, void *workspace, size_t)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    return reinterpret_cast<uintptr_t>(workspace) % 256 ? CUBLAS_STATUS_INVALID_VALUE
                                                        : CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetVersion(cublasHandle_t, int *version)
{
    if (!version)
        return CUBLAS_STATUS_INVALID_VALUE;
    *version = CUBLAS_VERSION;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGetProperty(libraryPropertyType part, int *value)
{
    return __plw_give_version(CUBLAS_VER_MAJOR, part, value) ? CUBLAS_STATUS_SUCCESS
                                                             : CUBLAS_STATUS_INVALID_VALUE;
}

size_t cublasGetCudartVersion()
{
    return CUDART_VERSION;
}

static const char *describe_status(cublasStatus_t status, bool wants_name)
{
#define STATUS(name, text)                                                                         \
    case CUBLAS_STATUS_##name:                                                                     \
        return wants_name ? "CUBLAS_STATUS_" #name : text
    switch (status) {
        STATUS(SUCCESS, "success");
        STATUS(NOT_INITIALIZED, "the library was not initialized");
        STATUS(ALLOC_FAILED, "the resource allocation failed");
        STATUS(INVALID_VALUE, "an unsupported value or parameter was passed to the function");
        STATUS(ARCH_MISMATCH,
               "the function requires an architectural feature absent from the device");
        STATUS(MAPPING_ERROR, "an access to GPU memory space failed");
        STATUS(EXECUTION_FAILED, "the function failed to launch on the GPU");
        STATUS(INTERNAL_ERROR, "an internal operation failed");
        STATUS(NOT_SUPPORTED, "the requested functionality is not supported");
        STATUS(LICENSE_ERROR, "the license check failed");
    }
    return "unrecognized status";
}

const char *cublasGetStatusName(cublasStatus_t status)
{
    return describe_status(status, true);
}
const char *cublasGetStatusString(cublasStatus_t status)
{
    return describe_status(status, false);
}

/* The pointers tell the direction, so this serves both. `stream` is null for a copy that waits. */
static cublasStatus_t copy(int rows, int columns, int size, const void *from, int from_leading,
                           void *to, int to_leading, const cudaStream_t *stream)
{
    if (rows < 0 || columns < 0 || size <= 0 || from_leading <= 0 || to_leading <= 0)
        return CUBLAS_STATUS_INVALID_VALUE;
    const size_t to_pitch = size_t(to_leading) * size, from_pitch = size_t(from_leading) * size;
    const size_t width = size_t(rows) * size;
    const cudaError_t error =
        stream ? cudaMemcpy2DAsync(to, to_pitch, from, from_pitch, width, columns,
                                   cudaMemcpyDefault, *stream)
               : cudaMemcpy2D(to, to_pitch, from, from_pitch, width, columns, cudaMemcpyDefault);
    return error == cudaSuccess ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_MAPPING_ERROR;
}

/* clang-format off */
#define SIDES int size, const void *from, int from_step, void *to, int to_step
#define COPY(rows, columns, stream) { return copy(rows, columns, size, from, from_step, to, to_step, stream); }
#define DEFINE_COPIES(Name) \
    cublasStatus_t Name##Vector(int count, SIDES) COPY(1, count, nullptr) \
    cublasStatus_t Name##Matrix(int rows, int columns, SIDES) COPY(rows, columns, nullptr) \
    cublasStatus_t Name##VectorAsync(int count, SIDES, cudaStream_t stream) COPY(1, count, &stream) \
    cublasStatus_t Name##MatrixAsync(int rows, int columns, SIDES, cudaStream_t stream) COPY(rows, columns, &stream)

DEFINE_COPIES(cublasSet)
DEFINE_COPIES(cublasGet)
