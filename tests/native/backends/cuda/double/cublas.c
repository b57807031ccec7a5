/* A test double of cuBLAS. Beyond what the real one checks, it refuses whatever could share a
 * workspace between streams or sum in 16 bits. */
#include "tests/native/backends/cuda/double/routines.h"

#include "protocol/routines/prototypes.h"

#include <stdlib.h>

#define MISUSE(reason) (refuse(__func__, reason), CUBLAS_STATUS_INVALID_VALUE)

cublasStatus_t cublasCreate(cublasHandle_t *handle)
{
    CUcontext context;
    if (driver()->enter(&context) != CUDA_SUCCESS)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    *handle = calloc(1, sizeof **handle);
    if (!*handle)
        return CUBLAS_STATUS_ALLOC_FAILED;
    (*handle)->context = context;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasDestroy(cublasHandle_t handle)
{
    free(handle);
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetStream(cublasHandle_t handle, cudaStream_t stream)
{
    if (handle->has_used_workspace && stream != handle->stream)
        return MISUSE("two streams would share the handle's workspace");
    handle->stream = stream;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetMathMode(cublasHandle_t handle, cublasMath_t mode)
{
    if (mode & ~CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION)
        return MISUSE("the mode changes the precision of every product");
    handle->mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasSetPointerMode(cublasHandle_t handle, cublasPointerMode_t mode)
{
    handle->pointer_mode = mode;
    return CUBLAS_STATUS_SUCCESS;
}

static plw_call begin_call(cublasHandle_t handle, plw_routine routine)
{
    return (plw_call){routine, handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE};
}

static cublasStatus_t finish_call(cublasHandle_t handle, plw_call call)
{
    if (!is_current(handle->context))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    handle->has_used_workspace = true;
    return queue_call(handle->stream, call) ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

const char *cublasGetStatusName(cublasStatus_t status)
{
    switch (status) {
    case CUBLAS_STATUS_NOT_INITIALIZED:
        return "CUBLAS_STATUS_NOT_INITIALIZED";
    case CUBLAS_STATUS_ALLOC_FAILED:
        return "CUBLAS_STATUS_ALLOC_FAILED";
    case CUBLAS_STATUS_INVALID_VALUE:
        return "CUBLAS_STATUS_INVALID_VALUE";
    case CUBLAS_STATUS_EXECUTION_FAILED:
        return "CUBLAS_STATUS_EXECUTION_FAILED";
    case CUBLAS_STATUS_NOT_SUPPORTED:
        return "CUBLAS_STATUS_NOT_SUPPORTED";
    default:
        return "a status that the double never gives";
    }
}

static plw_dtype find_dtype(cudaDataType type, cublasComputeType_t compute)
{
    if (type == CUDA_R_64F && compute == CUBLAS_COMPUTE_64F)
        return PLW_DTYPE_FLOAT64;
    if (compute != CUBLAS_COMPUTE_32F)
        return PLW_DTYPE_UNDEFINED;
    if (type == CUDA_R_32F)
        return PLW_DTYPE_FLOAT32;
    if (type == CUDA_R_16F)
        return PLW_DTYPE_FLOAT16;
    return type == CUDA_R_16BF ? PLW_DTYPE_BFLOAT16 : PLW_DTYPE_UNDEFINED;
}

static double read_factor(const void *factor, cublasComputeType_t compute)
{
    return compute == CUBLAS_COMPUTE_64F ? *(const double *)factor : *(const float *)factor;
}

static cublasStatus_t multiply(cublasHandle_t handle, plw_routine routine, const void *alpha,
                               const void *beta, plw_product_form product)
{
    plw_call call = begin_call(handle, routine);
    product.scalar_type = product.c.type;
    if (product.compute != CUBLAS_COMPUTE_16F && plw_element_size(product.c.type) < sizeof(float))
        product.scalar_type = CUDA_R_32F;
    if (!take_scalar(&call, &product.alpha, alpha, product.scalar_type) ||
        !take_scalar(&call, &product.beta, beta, product.scalar_type))
        return CUBLAS_STATUS_INVALID_VALUE;
    call.as.product = product;
    return finish_call(handle, call);
}

#define PRODUCT(stride_a, stride_b, stride_c)                                                      \
    ((plw_product_form){operation_a, operation_b, m, n, k, batch, compute,                         \
                        .a = {pointer_to(a), type_a, lda, stride_a},                               \
                        .b = {pointer_to(b), type_b, ldb, stride_b},                               \
                        .c = {pointer_to(c), type_c, ldc, stride_c}})

cublasStatus_t cublasGemmBatchedEx(cublasHandle_t handle, cublasOperation_t operation_a,
                                   cublasOperation_t operation_b, int m, int n, int k,
                                   const void *alpha, const void *const a[], cudaDataType type_a,
                                   int lda, const void *const b[], cudaDataType type_b, int ldb,
                                   const void *beta, void *const c[], cudaDataType type_c, int ldc,
                                   int batch, cublasComputeType_t compute,
                                   cublasGemmAlgo_t algorithm)
{
    if (algorithm != CUBLAS_GEMM_DEFAULT)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    return multiply(handle, PLW_ROUTINE_gemm_by_tables, alpha, beta, PRODUCT(0, 0, 0));
}

/* What `matmul` asks for is worked out apart from cpu's routines. */
cublasStatus_t cublasGemmStridedBatchedEx(cublasHandle_t handle, cublasOperation_t operation_a,
                                          cublasOperation_t operation_b, int m, int n, int k,
                                          const void *alpha, const void *a, cudaDataType type_a,
                                          int lda, long long stride_a, const void *b,
                                          cudaDataType type_b, int ldb, long long stride_b,
                                          const void *beta, void *c, cudaDataType type_c, int ldc,
                                          long long stride_c, int batch,
                                          cublasComputeType_t compute, cublasGemmAlgo_t algorithm)
{
    CUcontext context;
    if (driver()->enter(&context) != CUDA_SUCCESS)
        return CUBLAS_STATUS_EXECUTION_FAILED;
    if (context != handle->context)
        return MISUSE("the handle is not one of the current context");
    if (algorithm != CUBLAS_GEMM_DEFAULT)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    if (!(handle->mode & CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION))
        return MISUSE("parts of a sum could be added in 16 bits");
    plw_dtype dtype = find_dtype(type_c, compute);
    if (dtype == PLW_DTYPE_UNDEFINED || type_a != type_c || k == 0 ||
        handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
        return multiply(handle, PLW_ROUTINE_gemm, alpha, beta,
                        PRODUCT(stride_a, stride_b, stride_c));

    double_gemm gemm = {
        .dtype = dtype,
        .batch = batch,
        .m = m,
        .n = n,
        .k = k,
        .alpha = read_factor(alpha, compute),
        .beta = read_factor(beta, compute),
        .a = {(uintptr_t)a, lda, stride_a, operation_a != CUBLAS_OP_N},
        .b = {(uintptr_t)b, ldb, stride_b, operation_b != CUBLAS_OP_N},
        .c = {(uintptr_t)c, ldc, stride_c, false},
    };
    if (driver()->queue_gemm(handle->stream, gemm) != CUDA_SUCCESS)
        return CUBLAS_STATUS_INVALID_VALUE;
    handle->has_used_workspace = true;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasGemmEx(cublasHandle_t handle, cublasOperation_t operation_a,
                            cublasOperation_t operation_b, int m, int n, int k, const void *alpha,
                            const void *a, cudaDataType type_a, int lda, const void *b,
                            cudaDataType type_b, int ldb, const void *beta, void *c,
                            cudaDataType type_c, int ldc, cublasComputeType_t compute,
                            cublasGemmAlgo_t algorithm)
{
    return cublasGemmStridedBatchedEx(handle, operation_a, operation_b, m, n, k, alpha, a, type_a,
                                      lda, 0, b, type_b, ldb, 0, beta, c, type_c, ldc, 0, 1,
                                      compute, algorithm);
}

/* The rest come from the table that the backend has too. The compiler compares each with the
 * Toolkit's prototype. */
/* clang-format off */
#define TAKE(kind, ...) TAKE_##kind(__VA_ARGS__);
#define TAKE_INTEGER(rule, name) form->name = name
#define TAKE_SCALAR(Type, name) is_sound &= take_scalar(&call, &form->name, name, PLW_ELEMENT_##Type)
#define TAKE_ARRAY(Type, access, name, extent) form->name = pointer_to(name)

#define DEFINE(function, name, kind, T, U) \
    cublasStatus_t function(cublasHandle_t handle PLW_FORM_##kind(PLW_DECLARE, T, U)) \
    { \
        plw_call call = begin_call(handle, PLW_ROUTINE_##name); \
        plw_##kind##_form *form = &call.as.kind; \
        bool is_sound = true; \
        PLW_FORM_##kind(TAKE, T, U) \
        return is_sound ? finish_call(handle, call) : CUBLAS_STATUS_INVALID_VALUE; \
    }
#define PLW_BLAS(name, fortran, kind, T, U) DEFINE(cublas##name, name, kind, T, U)
#define PLW_BLAS_SHORT(name, kind, T, U) static DEFINE(name, name, kind, T, U)
#include "protocol/routines/routines.def"

/* The backend calls these only for 16-bit floats. The other types must be those that NVIDIA lists. */
#define SHORT(name, suit, ...) \
    if ((type != CUDA_R_16F && type != CUDA_R_16BF) || working_type != CUDA_R_32F || !(suit)) \
        return CUBLAS_STATUS_NOT_SUPPORTED; \
    return (type == CUDA_R_16F ? H##name : B##name)(handle, n, __VA_ARGS__)
/* clang-format on */

cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, const void *x, cudaDataType type, int incx,
                            void *y, cudaDataType y_type, int incy, cudaDataType working_type)
{
    SHORT(axpy, alpha_type == CUDA_R_32F && y_type == type, alpha, x, incx, y, incy);
}

cublasStatus_t cublasScalEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, void *x, cudaDataType type, int incx,
                            cudaDataType working_type)
{
    SHORT(scal, alpha_type == CUDA_R_32F, alpha, x, incx);
}

cublasStatus_t cublasDotEx(cublasHandle_t handle, int n, const void *x, cudaDataType type, int incx,
                           const void *y, cudaDataType y_type, int incy, void *result,
                           cudaDataType result_type, cudaDataType working_type)
{
    SHORT(dot, y_type == type && result_type == type, x, incx, y, incy, result);
}

cublasStatus_t cublasNrm2Ex(cublasHandle_t handle, int n, const void *x, cudaDataType type,
                            int incx, void *result, cudaDataType result_type,
                            cudaDataType working_type)
{
    SHORT(nrm2, result_type == type, x, incx, result);
}

cublasStatus_t cublasRotEx(cublasHandle_t handle, int n, void *x, cudaDataType type, int incx,
                           void *y, cudaDataType y_type, int incy, const void *c, const void *s,
                           cudaDataType angle_type, cudaDataType working_type)
{
    SHORT(rot, y_type == type && angle_type == type, x, incx, y, incy, c, s);
}
