/* cuBLAS's functions that take their arrays' types as arguments, but for the general products. Each
 * chooses the routine for those types. */
#include "__plw_blas.h"
#include "protocol/routines/prototypes.h"

#define PLW_BLAS_SHORT(name, form, T, U)                                                           \
    cublasStatus_t __plw_##name(cublasHandle_t PLW_FORM_##form(PLW_DECLARE, T, U));
#include "protocol/routines/routines.def"

namespace
{
constexpr cublasStatus_t unsupported = CUBLAS_STATUS_NOT_SUPPORTED;

/* Gives each pointer the type that the routine takes. */
template <class... Parameters, class... Arguments>
cublasStatus_t call_typed(cublasStatus_t (*routine)(Parameters...), Arguments... arguments)
{
    return routine(static_cast<Parameters>(arguments)...);
}

bool is_short(cudaDataType type)
{
    return type == CUDA_R_16F || type == CUDA_R_16BF;
}

/* The type in which such numbers are worked on. */
cudaDataType widened(cudaDataType type)
{
    return is_short(type) ? CUDA_R_32F : type;
}

cudaDataType real_part(cudaDataType type)
{
    if (type == CUDA_C_32F)
        return CUDA_R_32F;
    return type == CUDA_C_64F ? CUDA_R_64F : type;
}

/* The routines are those for halves and bfloat16s, and then BLAS's four. */
template <auto half, auto bfloat16, auto s, auto d, auto c, auto z, class... Arguments>
cublasStatus_t call_for(cudaDataType type, Arguments... arguments)
{
    switch (type) {
    case CUDA_R_16F:
        return call_typed(half, arguments...);
    case CUDA_R_16BF:
        return call_typed(bfloat16, arguments...);
    case CUDA_R_32F:
        return call_typed(s, arguments...);
    case CUDA_R_64F:
        return call_typed(d, arguments...);
    case CUDA_C_32F:
        return call_typed(c, arguments...);
    case CUDA_C_64F:
        return call_typed(z, arguments...);
    default:
        return unsupported;
    }
}

bool takes_rank_k(cudaDataType a_type, cudaDataType c_type)
{
    if (a_type == CUDA_C_8I)
        __plw_cuda_refuse("cuBLAS's complex 8-bit integers");
    return a_type == CUDA_C_32F && c_type == CUDA_C_32F;
}
} // namespace

/* The routines of one name, but for the complex ones. */
#define REAL(name) __plw_H##name, __plw_B##name, cublasS##name, cublasD##name

cublasStatus_t cublasAxpyEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, const void *x, cudaDataType type, int incx,
                            void *y, cudaDataType y_type, int incy, cudaDataType working_type)
{
    if (y_type != type || alpha_type != widened(type) || working_type != widened(type))
        return unsupported;
    return call_for<REAL(axpy), cublasCaxpy, cublasZaxpy>(type, handle, n, alpha, x, incx, y, incy);
}

cublasStatus_t cublasScalEx(cublasHandle_t handle, int n, const void *alpha,
                            cudaDataType alpha_type, void *x, cudaDataType type, int incx,
                            cudaDataType working_type)
{
    if (alpha_type != widened(type) || working_type != widened(type))
        return unsupported;
    return call_for<REAL(scal), cublasCscal, cublasZscal>(type, handle, n, alpha, x, incx);
}

cublasStatus_t cublasNrm2Ex(cublasHandle_t handle, int n, const void *x, cudaDataType type,
                            int incx, void *result, cudaDataType result_type,
                            cudaDataType working_type)
{
    if (result_type != real_part(type) || real_part(working_type) != widened(result_type))
        return unsupported;
    return call_for<REAL(nrm2), cublasScnrm2, cublasDznrm2>(type, handle, n, x, incx, result);
}

#define DEFINE_DOT(name, mark)                                                                     \
    cublasStatus_t name(cublasHandle_t handle, int n, const void *x, cudaDataType type, int incx,  \
                        const void *y, cudaDataType y_type, int incy, void *result,                \
                        cudaDataType result_type, cudaDataType working_type)                       \
    {                                                                                              \
        if (y_type != type || result_type != type || working_type != widened(type))                \
            return unsupported;                                                                    \
        return call_for<REAL(dot), cublasCdot##mark, cublasZdot##mark>(type, handle, n, x, incx,   \
                                                                       y, incy, result);           \
    }
DEFINE_DOT(cublasDotEx, u)
DEFINE_DOT(cublasDotcEx, c)

/* A complex cosine begins with its real part, which is all that counts. */
cublasStatus_t cublasRotEx(cublasHandle_t handle, int n, void *x, cudaDataType type, int incx,
                           void *y, cudaDataType y_type, int incy, const void *cosine,
                           const void *sine, cudaDataType angle_type, cudaDataType working_type)
{
    if (y_type != type || working_type != widened(type))
        return unsupported;
    if (angle_type == real_part(type))
        return call_for<REAL(rot), cublasCsrot, cublasZdrot>(type, handle, n, x, incx, y, incy,
                                                             cosine, sine);
    if (angle_type == type)
        return call_for<REAL(rot), cublasCrot, cublasZrot>(type, handle, n, x, incx, y, incy,
                                                           cosine, sine);
    return unsupported;
}

#define DEFINE_RANK_K(name, routine, Factor)                                                       \
    cublasStatus_t name(cublasHandle_t handle, cublasFillMode_t uplo, cublasOperation_t trans,     \
                        int n, int k, const Factor *alpha, const void *a, cudaDataType a_type,     \
                        int lda, const Factor *beta, void *c, cudaDataType c_type, int ldc)        \
    {                                                                                              \
        if (!takes_rank_k(a_type, c_type))                                                         \
            return unsupported;                                                                    \
        return call_typed(routine, handle, uplo, trans, n, k, alpha, a, lda, beta, c, ldc);        \
    }
DEFINE_RANK_K(cublasCsyrkEx, cublasCsyrk, cuComplex)
DEFINE_RANK_K(cublasCsyrk3mEx, cublasCsyrk, cuComplex)
DEFINE_RANK_K(cublasCherkEx, cublasCherk, float)
DEFINE_RANK_K(cublasCherk3mEx, cublasCherk, float)
