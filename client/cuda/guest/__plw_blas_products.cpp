/* cuBLAS's general matrix products, which are all one form. */
#include "__plw_blas.h"

namespace
{
plw_matrices matrices(const void *start, cudaDataType type, int leading, long long stride = 0)
{
    return {__plw_pointer_to(start), type, leading, stride};
}

int64_t scalar_type_of(int64_t compute, int64_t output)
{
    switch (compute) {
    case CUBLAS_COMPUTE_16F:
    case CUBLAS_COMPUTE_16F_PEDANTIC:
        return CUDA_R_16F;
    case CUBLAS_COMPUTE_32I:
    case CUBLAS_COMPUTE_32I_PEDANTIC:
        return CUDA_R_32I;
    case CUBLAS_COMPUTE_64F:
    case CUBLAS_COMPUTE_64F_PEDANTIC:
        return output == CUDA_C_64F ? CUDA_C_64F : CUDA_R_64F;
    default:
        return output == CUDA_C_32F ? CUDA_C_32F : CUDA_R_32F;
    }
}

/* A math mode only permits less precision, and changes nothing on cpu. */
int64_t apply_math_mode(cublasMath_t mode, const plw_product_form &product)
{
    bool is_single = product.a.type == CUDA_R_32F || product.a.type == CUDA_C_32F;
    if (product.compute != CUBLAS_COMPUTE_32F || !is_single)
        return product.compute;
    switch (mode & ~__plw_math_flags) {
    case CUBLAS_TF32_TENSOR_OP_MATH:
        return CUBLAS_COMPUTE_32F_FAST_TF32;
    case CUBLAS_TENSOR_OP_MATH:
        return CUBLAS_COMPUTE_32F_FAST_16F;
    default:
        return CUBLAS_COMPUTE_32F;
    }
}

cublasStatus_t describe(cublasHandle_t handle, plw_routine routine, const void *alpha,
                        const void *beta, plw_product_form product, plw_call &call)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    call = {routine, handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE};
    product.compute = __plw_without_emulation(product.compute);
    product.scalar_type = scalar_type_of(product.compute, product.c.type);
    product.compute = apply_math_mode(handle->math, product);
    size_t size = plw_element_size(product.scalar_type);
    if (!__plw_set_scalar(call, product.alpha, alpha, size) ||
        !__plw_set_scalar(call, product.beta, beta, size))
        return CUBLAS_STATUS_INVALID_VALUE;
    call.as.product = product;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t multiply(cublasHandle_t handle, plw_routine routine, const void *alpha,
                        const void *beta, const plw_product_form &product)
{
    plw_call call;
    __PLW_BLAS_TRY(describe(handle, routine, alpha, beta, product, call));
    return __plw_blas_status(__plw_call(call, handle->stream));
}

/* Before CUDA 11, the compute type was a data type. */
cublasComputeType_t compute_type_of(cudaDataType type)
{
    switch (type) {
    case CUDA_R_16F:
        return CUBLAS_COMPUTE_16F;
    case CUDA_R_32F:
    case CUDA_C_32F:
        return CUBLAS_COMPUTE_32F;
    case CUDA_R_64F:
    case CUDA_C_64F:
        return CUBLAS_COMPUTE_64F;
    case CUDA_R_32I:
        return CUBLAS_COMPUTE_32I;
    default:
        return cublasComputeType_t(0);
    }
}

cublasComputeType_t compute_type_of(cublasComputeType_t type)
{
    return type;
}
} // namespace

/* clang-format off */
#define GROUPS \
    cublasHandle_t handle, const cublasOperation_t *transa, const cublasOperation_t *transb, const int *m, \
    const int *n, const int *k
/* clang-format on */

/* Each group is a batch, whose pointers follow those of the last. */
cublasStatus_t cublasGemmGroupedBatchedEx(GROUPS, const void *alphas, const void *const *a,
                                          cudaDataType a_type, const int *lda, const void *const *b,
                                          cudaDataType b_type, const int *ldb, const void *betas,
                                          void *const *c, cudaDataType c_type, const int *ldc,
                                          int group_count, const int *counts,
                                          cublasComputeType_t compute)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    const bool has_lists =
        transa && transb && m && n && k && alphas && lda && ldb && betas && ldc && counts;
    if (group_count < 0 || (group_count > 0 && !has_lists))
        return CUBLAS_STATUS_INVALID_VALUE;
    const size_t scalar_size =
        plw_element_size(scalar_type_of(__plw_without_emulation(compute), c_type));
    const auto for_each_group = [&](auto use) {
        size_t first = 0;
        for (int i = 0; i < group_count; first += counts[i++]) {
            plw_product_form group = {transa[i], transb[i], m[i], n[i], k[i], counts[i], compute};
            group.a = matrices(a + first, a_type, lda[i]);
            group.b = matrices(b + first, b_type, ldb[i]);
            group.c = matrices(c + first, c_type, ldc[i]);
            const void *alpha = static_cast<const char *>(alphas) + i * scalar_size;
            const void *beta = static_cast<const char *>(betas) + i * scalar_size;
            plw_call call;
            __PLW_BLAS_TRY(describe(handle, PLW_ROUTINE_gemm_by_tables, alpha, beta, group, call));
            __PLW_BLAS_TRY(__plw_blas_status(use(call)));
        }
        return CUBLAS_STATUS_SUCCESS;
    };
    /* If one is refused, none is done. */
    __PLW_BLAS_TRY(
        for_each_group([](plw_call &call) { return __plw_cuda_check_call(&call, false); }));
    return for_each_group([&](plw_call &call) { return __plw_call(call, handle->stream); });
}

/* clang-format off */
#define DEFINE_GROUPED(name, Number, type) \
    cublasStatus_t name(GROUPS, const Number *alphas, const Number *const *a, const int *lda, const Number *const *b, \
                        const int *ldb, const Number *betas, Number *const *c, const int *ldc, int group_count, \
                        const int *counts) \
    { \
        return cublasGemmGroupedBatchedEx(handle, transa, transb, m, n, k, alphas, (const void *const *)a, type, lda, \
                                          (const void *const *)b, type, ldb, betas, (void *const *)c, type, ldc, \
                                          group_count, counts, compute_type_of(type)); \
    }

#define SHAPE cublasHandle_t handle, cublasOperation_t transa, cublasOperation_t transb, int m, int n, int k
#define MULTIPLY(routine, batch, compute, a, b, c) \
    multiply(handle, PLW_ROUTINE_##routine, alpha, beta, \
             {transa, transb, m, n, k, batch, compute_type_of(compute), 0, {}, {}, matrices a, matrices b, matrices c})

/* Every algorithm gives the product, so the choice is left to the device's library. */
#define DEFINE_MIXED(Compute) \
    cublasStatus_t cublasGemmEx(SHAPE, const void *alpha, const void *a, cudaDataType a_type, int lda, \
                                const void *b, cudaDataType b_type, int ldb, const void *beta, void *c, \
                                cudaDataType c_type, int ldc, Compute compute, cublasGemmAlgo_t) \
    { \
        return MULTIPLY(gemm, 1, compute, (a, a_type, lda), (b, b_type, ldb), (c, c_type, ldc)); \
    } \
    cublasStatus_t cublasGemmBatchedEx(SHAPE, const void *alpha, const void *const *a, cudaDataType a_type, int lda, \
                                       const void *const *b, cudaDataType b_type, int ldb, const void *beta, \
                                       void *const *c, cudaDataType c_type, int ldc, int batch, Compute compute, \
                                       cublasGemmAlgo_t) \
    { \
        return MULTIPLY(gemm_by_tables, batch, compute, (a, a_type, lda), (b, b_type, ldb), (c, c_type, ldc)); \
    } \
    cublasStatus_t cublasGemmStridedBatchedEx( \
        SHAPE, const void *alpha, const void *a, cudaDataType a_type, int lda, long long a_stride, const void *b, \
        cudaDataType b_type, int ldb, long long b_stride, const void *beta, void *c, cudaDataType c_type, int ldc, \
        long long c_stride, int batch, Compute compute, cublasGemmAlgo_t) \
    { \
        return MULTIPLY(gemm, batch, compute, (a, a_type, lda, a_stride), (b, b_type, ldb, b_stride), \
                        (c, c_type, ldc, c_stride)); \
    }

#define DEFINE_SINGLE(name, Number, type) \
    cublasStatus_t name(SHAPE, const Number *alpha, const Number *a, int lda, const Number *b, int ldb, \
                        const Number *beta, Number *c, int ldc) \
    { \
        return MULTIPLY(gemm, 1, type, (a, type, lda), (b, type, ldb), (c, type, ldc)); \
    }

#define DEFINE_TYPED(name, Number, type) \
    DEFINE_SINGLE(name, Number, type) \
    cublasStatus_t name##Batched(SHAPE, const Number *alpha, const Number *const *a, int lda, const Number *const *b, \
                                 int ldb, const Number *beta, Number *const *c, int ldc, int batch) \
    { \
        return MULTIPLY(gemm_by_tables, batch, type, (a, type, lda), (b, type, ldb), (c, type, ldc)); \
    } \
    cublasStatus_t name##StridedBatched(SHAPE, const Number *alpha, const Number *a, int lda, long long a_stride, \
                                        const Number *b, int ldb, long long b_stride, const Number *beta, Number *c, \
                                        int ldc, long long c_stride, int batch) \
    { \
        return MULTIPLY(gemm, batch, type, (a, type, lda, a_stride), (b, type, ldb, b_stride), \
                        (c, type, ldc, c_stride)); \
    }

#define DEFINE_SUMMED_AS(name, Number) \
    cublasStatus_t name(SHAPE, const Number *alpha, const void *a, cudaDataType a_type, int lda, const void *b, \
                        cudaDataType b_type, int ldb, const Number *beta, void *c, cudaDataType c_type, int ldc) \
    { \
        if (plw_element_is_complex(c_type) != (sizeof(Number) == sizeof(cuComplex))) \
            return CUBLAS_STATUS_NOT_SUPPORTED; \
        return MULTIPLY(gemm, 1, CUBLAS_COMPUTE_32F, (a, a_type, lda), (b, b_type, ldb), (c, c_type, ldc)); \
    }

DEFINE_MIXED(cublasComputeType_t)
DEFINE_MIXED(cudaDataType)
DEFINE_TYPED(cublasHgemm, __half, CUDA_R_16F)
DEFINE_TYPED(cublasSgemm, float, CUDA_R_32F)
DEFINE_TYPED(cublasDgemm, double, CUDA_R_64F)
DEFINE_TYPED(cublasCgemm, cuComplex, CUDA_C_32F)
DEFINE_TYPED(cublasZgemm, cuDoubleComplex, CUDA_C_64F)
DEFINE_SINGLE(cublasCgemm3m, cuComplex, CUDA_C_32F)
DEFINE_SINGLE(cublasZgemm3m, cuDoubleComplex, CUDA_C_64F)
DEFINE_SUMMED_AS(cublasSgemmEx, float)
DEFINE_SUMMED_AS(cublasCgemmEx, cuComplex)
DEFINE_SUMMED_AS(cublasCgemm3mEx, cuComplex)
DEFINE_GROUPED(cublasSgemmGroupedBatched, float, CUDA_R_32F)
DEFINE_GROUPED(cublasDgemmGroupedBatched, double, CUDA_R_64F)
