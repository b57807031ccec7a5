/* What the files of cuBLAS and cuBLASLt share. */
#pragma once

#include "__plw_routines.h"

#include <cublas_v2.h>

struct cublasContext {
    cudaStream_t stream;
    cublasPointerMode_t pointer_mode;
    cublasMath_t math;
    cublasAtomicsMode_t atomics; /* a permission, which is never used */
    int sm_count_target;         /* a hint */
    /* Emulation is a permission too. */
    cublasEmulationStrategy_t strategy;
    cudaEmulationSpecialValuesSupport special_values;
    cudaEmulationMantissaControl mantissa_control;
    int mantissa_bits, mantissa_offset;
    /* Device memory for results and other small arrays that the program has on the host. */
    char *staging;
    bool is_staging_busy;
};

inline cublasStatus_t __plw_blas_status(int error)
{
    return __plw_status_of(error, CUBLAS_STATUS_INVALID_VALUE, CUBLAS_STATUS_NOT_SUPPORTED,
                           CUBLAS_STATUS_EXECUTION_FAILED);
}

#define __PLW_BLAS_TRY(call)                                                                       \
    do {                                                                                           \
        if (cublasStatus_t status = (call))                                                        \
            return status;                                                                         \
    } while (0)

/* An emulated product may always be done in the type that it emulates. */
inline int64_t __plw_without_emulation(int64_t compute)
{
    if (compute == CUBLAS_COMPUTE_32F_EMULATED_16BFX9)
        return CUBLAS_COMPUTE_32F;
    if (compute == CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT)
        return CUBLAS_COMPUTE_64F;
    return compute;
}

/* The bits of a math mode that can be added to one of the others. */
constexpr int __plw_math_flags = CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION |
                                 CUBLAS_FP32_EMULATED_BF16X9_MATH |
                                 CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH;

inline bool __plw_is_zero(const plw_scalar &scalar)
{
    return scalar.pointer.storage == 0 && scalar.pointer.position == 0;
}
