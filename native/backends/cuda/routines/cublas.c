/* BLAS through cuBLAS, which is opened at its first use because it is large. */
#include "native/backends/cuda/routines/cublas.h"

#include <stdlib.h>
#include <string.h>

#define CUBLAS_FUNCTIONS(X)                                                                        \
    X(cublasCreate)                                                                                \
    X(cublasDestroy)                                                                               \
    X(cublasSetStream)                                                                             \
    X(cublasSetMathMode)                                                                           \
    X(cublasSetPointerMode)                                                                        \
    X(cublasGetStatusName)                                                                         \
    X(cublasAxpyEx)                                                                                \
    X(cublasScalEx)                                                                                \
    X(cublasDotEx)                                                                                 \
    X(cublasNrm2Ex)                                                                                \
    X(cublasRotEx)                                                                                 \
    X(cublasGemmEx)                                                                                \
    X(cublasGemmBatchedEx)                                                                         \
    X(cublasGemmStridedBatchedEx)

typedef struct cublas_library {
    CUBLAS_FUNCTIONS(PLW_CUDA_MEMBER)
#define PLW_BLAS(name, ...) PLW_CUDA_MEMBER(cublas##name)
#define PLW_BLAS_SHORT(...)
#include "protocol/routines/routines.def"
} cublas_library;

/* A handle owns a workspace. With one for each stream, products that overlap never share it. */
typedef struct stream_handle {
    struct stream_handle *next;
    plw_native_stream *stream;
    cublasHandle_t handle;
} stream_handle;

static cublas_library cublas;
static bool is_open;
static bool allows_tf32;
static stream_handle *stream_handles;

#define REQUIRED(function) PLW_CUDA_SYMBOL(cublas_library, function)

static const plw_symbol symbols[] = {CUBLAS_FUNCTIONS(REQUIRED)
#define PLW_BLAS(name, ...) REQUIRED(cublas##name)
#define PLW_BLAS_SHORT(...)
#include "protocol/routines/routines.def"
};

static plw_status open_cublas(const plw_cuda_device *device, plw_error *error)
{
    if (is_open)
        return PLW_OK;
    static const plw_cuda_library library = {
        "cuBLAS", {"libcublas.so.13", "libcublas.so.12"}, symbols, PLW_COUNT(symbols)};
    PLW_TRY(plw_cuda_open_library(device, &library, &cublas, error));

    const char *tf32 = getenv("NVIDIA_TF32_OVERRIDE");
    allows_tf32 = tf32 && strcmp(tf32, "1") == 0;
    is_open = true;
    return PLW_OK;
}

plw_status plw_cublas_check(cublasStatus_t result, plw_native_stream *stream, const char *action,
                            plw_error *error)
{
    if (result == CUBLAS_STATUS_SUCCESS)
        return PLW_OK;
    plw_status status = PLW_ERROR_LAUNCH_ERROR;
    if (result == CUBLAS_STATUS_ALLOC_FAILED)
        status = PLW_ERROR_OUT_OF_MEMORY;
    else if (result == CUBLAS_STATUS_NOT_SUPPORTED || result == CUBLAS_STATUS_ARCH_MISMATCH)
        status = PLW_ERROR_UNSUPPORTED;
    return plw_cuda_library_failed(stream, status, action, cublas.cublasGetStatusName(result),
                                   error);
}

static cublasStatus_t create_handle(plw_native_stream *stream, cublasHandle_t *handle)
{
    cublasStatus_t result = cublas.cublasCreate(handle);
    if (result != CUBLAS_STATUS_SUCCESS)
        return result;
    result = cublas.cublasSetStream(*handle, (cudaStream_t)stream);
    /* Else cuBLAS may split a long sum, and add up the parts in 16 bits. */
    if (result == CUBLAS_STATUS_SUCCESS)
        result =
            cublas.cublasSetMathMode(*handle, CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION);
    if (result != CUBLAS_STATUS_SUCCESS)
        cublas.cublasDestroy(*handle);
    return result;
}

cublasHandle_t plw_cublas_handle_of(const plw_native_stream *stream)
{
    const stream_handle *known = stream_handles;
    while (known && known->stream != stream)
        known = known->next;
    return known ? known->handle : NULL;
}

/* cuBLAS cannot be asked. These estimates cover the workspace that NVIDIA advises for a handle. */
uint64_t plw_cuda_blas_lacked(const plw_cuda_device *device, plw_native_stream *stream)
{
    if (plw_cublas_handle_of(stream))
        return 0;
    return device->architecture >= 90 ? 32 << 20 : 8 << 20;
}

plw_status plw_cuda_add_blas(plw_native_device *device, plw_native_stream *stream, plw_error *error)
{
    /* A handle belongs to the context that is current when it is made. */
    PLW_TRY(plw_adapter_enter(device, error));
    PLW_TRY(open_cublas((const plw_cuda_device *)device, error));
    stream_handle *added = malloc(sizeof *added);
    if (!added)
        return plw_fail_memory(error);
    *added = (stream_handle){stream_handles, stream};
    plw_status status =
        plw_cublas_check(create_handle(stream, &added->handle), stream, "starting cuBLAS", error);
    if (status == PLW_OK)
        stream_handles = added;
    else
        free(added);
    return status;
}

cublasComputeType_t plw_cublas_compute_type(const plw_product_form *product)
{
    if (allows_tf32 && product->compute == PLW_COMPUTE_32F && product->a.type == PLW_ELEMENT_S)
        return CUBLAS_COMPUTE_32F_FAST_TF32;
    return (cublasComputeType_t)product->compute;
}

static cublasStatus_t multiply(cublasHandle_t handle, const plw_call *call)
{
    const plw_product_form *product = &call->as.product;
    cublasOperation_t on_a = product->transa, on_b = product->transb;
    int m = (int)product->m, n = (int)product->n, k = (int)product->k, batch = (int)product->batch;
    const void *alpha = plw_scalar_address(call, &product->alpha);
    const void *beta = plw_scalar_address(call, &product->beta);
    plw_matrices a = product->a, b = product->b, c = product->c;
    cublasComputeType_t compute = plw_cublas_compute_type(product);

#define MATRIX(of) plw_pointer_address((of).start), (cudaDataType)(of).type, (int)(of).leading
    if (call->routine == PLW_ROUTINE_gemm_by_tables)
        return cublas.cublasGemmBatchedEx(handle, on_a, on_b, m, n, k, alpha, MATRIX(a), MATRIX(b),
                                          beta, MATRIX(c), batch, compute, CUBLAS_GEMM_DEFAULT);
    if (batch == 1)
        return cublas.cublasGemmEx(handle, on_a, on_b, m, n, k, alpha, MATRIX(a), MATRIX(b), beta,
                                   MATRIX(c), compute, CUBLAS_GEMM_DEFAULT);
    return cublas.cublasGemmStridedBatchedEx(handle, on_a, on_b, m, n, k, alpha, MATRIX(a),
                                             a.stride, MATRIX(b), b.stride, beta, MATRIX(c),
                                             c.stride, batch, compute, CUBLAS_GEMM_DEFAULT);
}

#define VECTOR(name) plw_pointer_address(given->name), type, (int)given->inc##name
#define SCALAR(name) plw_scalar_address(call, &given->name)
#define TYPED_RESULT plw_pointer_address(given->result), type
#define DEFINE_SHORT(form, function, ...)                                                          \
    static cublasStatus_t short_##form(cublasHandle_t handle, const plw_call *call,                \
                                       cudaDataType type)                                          \
    {                                                                                              \
        const plw_##form##_form *given = &call->as.form;                                           \
        return cublas.function(handle, (int)given->n, __VA_ARGS__, CUDA_R_32F);                    \
    }
DEFINE_SHORT(axpy, cublasAxpyEx, SCALAR(alpha), CUDA_R_32F, VECTOR(x), VECTOR(y))
DEFINE_SHORT(scal, cublasScalEx, SCALAR(alpha), CUDA_R_32F, VECTOR(x))
DEFINE_SHORT(dot, cublasDotEx, VECTOR(x), VECTOR(y), TYPED_RESULT)
DEFINE_SHORT(reduce, cublasNrm2Ex, VECTOR(x), TYPED_RESULT)
DEFINE_SHORT(rot, cublasRotEx, VECTOR(x), VECTOR(y), SCALAR(c), SCALAR(s), type)

#define PASS(kind, ...) , PASS_##kind(__VA_ARGS__)
#define PASS_INTEGER(rule, name) (int)given->name
#define PASS_SCALAR(type, name) plw_scalar_address(call, &given->name)
#define PASS_ARRAY(type, access, name, extent) plw_pointer_address(given->name)

static cublasStatus_t run(cublasHandle_t handle, const plw_call *call)
{
    switch (call->routine) {
#define PLW_BLAS(name, fortran, form, T, U)                                                        \
    case PLW_ROUTINE_##name: {                                                                     \
        const plw_##form##_form *given = &call->as.form;                                           \
        return cublas.cublas##name(handle PLW_FORM_##form(PASS, T, U));                            \
    }
#define PLW_BLAS_SHORT(name, form, T, U)                                                           \
    case PLW_ROUTINE_##name:                                                                       \
        return short_##form(handle, call, (cudaDataType)PLW_ELEMENT_##T);
#include "protocol/routines/routines.def"
    default:
        return multiply(handle, call);
    }
}

plw_status plw_cublas_run(plw_native_stream *stream, const plw_call *call, plw_error *error)
{
    cublasHandle_t handle = plw_cublas_handle_of(stream);
    cublasStatus_t result = cublas.cublasSetPointerMode(
        handle, call->has_device_scalars ? CUBLAS_POINTER_MODE_DEVICE : CUBLAS_POINTER_MODE_HOST);
    if (result == CUBLAS_STATUS_SUCCESS)
        result = run(handle, call);
    return plw_cublas_check(result, stream, "cuBLAS", error);
}
