/* cuBLAS, with int sizes. */
#pragma once
#define CUBLAS_V2_H_
#define CUBLAS_API_H_
#define CUBLASAPI

#include "cuComplex.h"
#include "cuda_runtime.h"

#include <stdint.h>

#if defined(__cplusplus) && defined(__clang__)
#include "cuda_bf16.h"
#else
typedef struct __half __half;
#endif

#define CUBLAS_VER_MAJOR 12
#define CUBLAS_VER_MINOR 0
#define CUBLAS_VER_PATCH 0
#define CUBLAS_VERSION 120000

typedef enum {
    CUBLAS_STATUS_SUCCESS = 0,
    CUBLAS_STATUS_NOT_INITIALIZED = 1,
    CUBLAS_STATUS_ALLOC_FAILED = 3,
    CUBLAS_STATUS_INVALID_VALUE = 7,
    CUBLAS_STATUS_ARCH_MISMATCH = 8,
    CUBLAS_STATUS_MAPPING_ERROR = 11,
    CUBLAS_STATUS_EXECUTION_FAILED = 13,
    CUBLAS_STATUS_INTERNAL_ERROR = 14,
    CUBLAS_STATUS_NOT_SUPPORTED = 15,
    CUBLAS_STATUS_LICENSE_ERROR = 16,
} cublasStatus_t;

typedef enum {
    CUBLAS_OP_N,
    CUBLAS_OP_T,
    CUBLAS_OP_C,
    CUBLAS_OP_HERMITAN = 2,
    CUBLAS_OP_CONJG = 3,
} cublasOperation_t;
typedef enum {
    CUBLAS_FILL_MODE_LOWER,
    CUBLAS_FILL_MODE_UPPER,
    CUBLAS_FILL_MODE_FULL
} cublasFillMode_t;
typedef enum {
    CUBLAS_DIAG_NON_UNIT,
    CUBLAS_DIAG_UNIT
} cublasDiagType_t;
typedef enum {
    CUBLAS_SIDE_LEFT,
    CUBLAS_SIDE_RIGHT
} cublasSideMode_t;
typedef enum {
    CUBLAS_POINTER_MODE_HOST,
    CUBLAS_POINTER_MODE_DEVICE
} cublasPointerMode_t;
typedef enum {
    CUBLAS_DEFAULT_MATH,
    CUBLAS_TENSOR_OP_MATH,
    CUBLAS_PEDANTIC_MATH,
    CUBLAS_TF32_TENSOR_OP_MATH,
    CUBLAS_FP32_EMULATED_BF16X9_MATH,
    CUBLAS_FP64_EMULATED_FIXEDPOINT_MATH = 8,
    CUBLAS_MATH_DISALLOW_REDUCED_PRECISION_REDUCTION = 16,
} cublasMath_t;
typedef enum {
    CUBLAS_ATOMICS_NOT_ALLOWED,
    CUBLAS_ATOMICS_ALLOWED
} cublasAtomicsMode_t;
typedef enum {
    CUBLAS_EMULATION_STRATEGY_DEFAULT,
    CUBLAS_EMULATION_STRATEGY_PERFORMANT,
    CUBLAS_EMULATION_STRATEGY_EAGER
} cublasEmulationStrategy_t;

/* clang-format off */
typedef enum {
    CUBLAS_GEMM_DFALT = -1,
    CUBLAS_GEMM_DEFAULT = -1,
    CUBLAS_GEMM_ALGO0, CUBLAS_GEMM_ALGO1, CUBLAS_GEMM_ALGO2,
    CUBLAS_GEMM_ALGO3, CUBLAS_GEMM_ALGO4, CUBLAS_GEMM_ALGO5,
    CUBLAS_GEMM_ALGO6, CUBLAS_GEMM_ALGO7, CUBLAS_GEMM_ALGO8,
    CUBLAS_GEMM_ALGO9, CUBLAS_GEMM_ALGO10, CUBLAS_GEMM_ALGO11,
    CUBLAS_GEMM_ALGO12, CUBLAS_GEMM_ALGO13, CUBLAS_GEMM_ALGO14,
    CUBLAS_GEMM_ALGO15, CUBLAS_GEMM_ALGO16, CUBLAS_GEMM_ALGO17,
    CUBLAS_GEMM_ALGO18, CUBLAS_GEMM_ALGO19, CUBLAS_GEMM_ALGO20,
    CUBLAS_GEMM_ALGO21, CUBLAS_GEMM_ALGO22, CUBLAS_GEMM_ALGO23,
    CUBLAS_GEMM_DFALT_TENSOR_OP = 99,
    CUBLAS_GEMM_DEFAULT_TENSOR_OP = 99,
    CUBLAS_GEMM_ALGO0_TENSOR_OP, CUBLAS_GEMM_ALGO1_TENSOR_OP, CUBLAS_GEMM_ALGO2_TENSOR_OP,
    CUBLAS_GEMM_ALGO3_TENSOR_OP, CUBLAS_GEMM_ALGO4_TENSOR_OP, CUBLAS_GEMM_ALGO5_TENSOR_OP,
    CUBLAS_GEMM_ALGO6_TENSOR_OP, CUBLAS_GEMM_ALGO7_TENSOR_OP, CUBLAS_GEMM_ALGO8_TENSOR_OP,
    CUBLAS_GEMM_ALGO9_TENSOR_OP, CUBLAS_GEMM_ALGO10_TENSOR_OP, CUBLAS_GEMM_ALGO11_TENSOR_OP,
    CUBLAS_GEMM_ALGO12_TENSOR_OP, CUBLAS_GEMM_ALGO13_TENSOR_OP, CUBLAS_GEMM_ALGO14_TENSOR_OP,
    CUBLAS_GEMM_ALGO15_TENSOR_OP,
    CUBLAS_GEMM_AUTOTUNE = 999,
} cublasGemmAlgo_t;
/* clang-format on */

typedef enum {
    CUBLAS_COMPUTE_16F = 64,
    CUBLAS_COMPUTE_16F_PEDANTIC = 65,
    CUBLAS_COMPUTE_32F = 68,
    CUBLAS_COMPUTE_32F_PEDANTIC = 69,
    CUBLAS_COMPUTE_64F = 70,
    CUBLAS_COMPUTE_64F_PEDANTIC = 71,
    CUBLAS_COMPUTE_32I = 72,
    CUBLAS_COMPUTE_32I_PEDANTIC = 73,
    CUBLAS_COMPUTE_32F_FAST_16F = 74,
    CUBLAS_COMPUTE_32F_FAST_16BF = 75,
    CUBLAS_COMPUTE_32F_FAST_TF32 = 77,
    CUBLAS_COMPUTE_32F_EMULATED_16BFX9 = 78,
    CUBLAS_COMPUTE_64F_EMULATED_FIXEDPOINT = 79,
} cublasComputeType_t;

typedef cudaDataType cublasDataType_t;
typedef struct cublasContext *cublasHandle_t;

/* clang-format off */

/* Programs may also call these by the names that NVIDIA's header turns them into. */
#define __PLW_V2(name, ...) \
    cublasStatus_t cublas##name(__VA_ARGS__); \
    cublasStatus_t cublas##name##_v2(__VA_ARGS__) __asm__("cublas" #name);
#define __PLW_BLAS(name, ...) __PLW_V2(name, cublasHandle_t, __VA_ARGS__)

/* Each array is followed by its step or its leading dimension. */
#define __PLW_IN(T) const T *, int
#define __PLW_OUT(T) T *, int
#define __PLW_PRODUCT cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, int k
#define __PLW_TRIANGLE cublasFillMode_t, cublasOperation_t, cublasDiagType_t
#define __PLW_SIDED_TRIANGLE(T) cublasSideMode_t, __PLW_TRIANGLE, int m, int n, const T *alpha
#define __PLW_TIMES(T) __PLW_IN(T), const T *beta, __PLW_OUT(T)
#define __PLW_RANK_K(T, Alpha) \
    cublasFillMode_t, cublasOperation_t, int n, int k, const Alpha *alpha, __PLW_IN(T)

#define __PLW_GEMM(T) __PLW_PRODUCT, const T *alpha, __PLW_IN(T), __PLW_TIMES(T)
#define __PLW_BATCHED_GEMMS(X, T) \
    cublasStatus_t cublas##X##gemmBatched(__PLW_PRODUCT, const T *alpha, const T *const *, int, const T *const *, \
                                          int, const T *beta, T *const *, int, int count); \
    cublasStatus_t cublas##X##gemmStridedBatched(__PLW_PRODUCT, const T *alpha, __PLW_IN(T), long long, __PLW_IN(T), \
                                                 long long, const T *beta, __PLW_OUT(T), long long, int count);

/* These are named sy for symmetric matrices, and he for Hermitian ones, whose factors are real. */
#define __PLW_FULL_MIRRORED(Xsy, T, Factor) \
    __PLW_BLAS(Xsy##mv, cublasFillMode_t, int n, const T *alpha, __PLW_IN(T), __PLW_TIMES(T)) \
    __PLW_BLAS(Xsy##r, cublasFillMode_t, int n, const Factor *alpha, __PLW_IN(T), __PLW_OUT(T)) \
    __PLW_BLAS(Xsy##r2, cublasFillMode_t, int n, const T *alpha, __PLW_IN(T), __PLW_IN(T), __PLW_OUT(T)) \
    __PLW_BLAS(Xsy##mm, cublasSideMode_t, cublasFillMode_t, int m, int n, const T *alpha, __PLW_IN(T), __PLW_TIMES(T)) \
    __PLW_BLAS(Xsy##rk, __PLW_RANK_K(T, Factor), const Factor *beta, __PLW_OUT(T)) \
    __PLW_BLAS(Xsy##r2k, __PLW_RANK_K(T, T), __PLW_IN(T), const Factor *beta, __PLW_OUT(T)) \
    cublasStatus_t cublas##Xsy##rkx(cublasHandle_t, __PLW_RANK_K(T, T), __PLW_IN(T), const Factor *beta, __PLW_OUT(T));
#define __PLW_COMPACT_MIRRORED(Xs, T, Real) \
    __PLW_BLAS(Xs##bmv, cublasFillMode_t, int n, int k, const T *alpha, __PLW_IN(T), __PLW_TIMES(T)) \
    __PLW_BLAS(Xs##pmv, cublasFillMode_t, int n, const T *alpha, const T *packed, __PLW_TIMES(T)) \
    __PLW_BLAS(Xs##pr, cublasFillMode_t, int n, const Real *alpha, __PLW_IN(T), T *packed) \
    __PLW_BLAS(Xs##pr2, cublasFillMode_t, int n, const T *alpha, __PLW_IN(T), __PLW_IN(T), T *packed)

/* `what` is mv to multiply, and sv to solve. */
#define __PLW_TRIANGULAR(X, what, T) \
    __PLW_BLAS(X##tr##what, __PLW_TRIANGLE, int n, __PLW_IN(T), __PLW_OUT(T)) \
    __PLW_BLAS(X##tb##what, __PLW_TRIANGLE, int n, int k, __PLW_IN(T), __PLW_OUT(T)) \
    __PLW_BLAS(X##tp##what, __PLW_TRIANGLE, int n, const T *packed, __PLW_OUT(T))

/* `mark` says whether y is conjugated. */
#define __PLW_INNER_AND_OUTER(X, mark, T) \
    __PLW_BLAS(X##dot##mark, int n, __PLW_IN(T), __PLW_IN(T), T *result) \
    __PLW_BLAS(X##ger##mark, int m, int n, const T *alpha, __PLW_IN(T), __PLW_IN(T), __PLW_OUT(T))

#define __PLW_EVERY_TYPE(X, Ix, Norm, T, Real) \
    __PLW_BLAS(Ix##amax, int n, __PLW_IN(T), int *result) \
    __PLW_BLAS(Ix##amin, int n, __PLW_IN(T), int *result) \
    __PLW_BLAS(Norm##asum, int n, __PLW_IN(T), Real *result) \
    __PLW_BLAS(Norm##nrm2, int n, __PLW_IN(T), Real *result) \
    __PLW_BLAS(X##axpy, int n, const T *alpha, __PLW_IN(T), __PLW_OUT(T)) \
    __PLW_BLAS(X##copy, int n, __PLW_IN(T), __PLW_OUT(T)) \
    __PLW_BLAS(X##swap, int n, __PLW_OUT(T), __PLW_OUT(T)) \
    __PLW_BLAS(X##scal, int n, const T *alpha, __PLW_OUT(T)) \
    __PLW_BLAS(X##rot, int n, __PLW_OUT(T), __PLW_OUT(T), const Real *cosine, const T *sine) \
    __PLW_BLAS(X##rotg, T *a, T *b, Real *cosine, T *sine) \
    __PLW_BLAS(X##gemv, cublasOperation_t, int m, int n, const T *alpha, __PLW_IN(T), __PLW_TIMES(T)) \
    __PLW_BLAS(X##gbmv, cublasOperation_t, int m, int n, int below, int above, const T *alpha, __PLW_IN(T), \
               __PLW_TIMES(T)) \
    __PLW_TRIANGULAR(X, mv, T) \
    __PLW_TRIANGULAR(X, sv, T) \
    __PLW_FULL_MIRRORED(X##sy, T, T) \
    __PLW_V2(X##gemm, __PLW_GEMM(T)) \
    __PLW_BATCHED_GEMMS(X, T) \
    __PLW_BLAS(X##trsm, __PLW_SIDED_TRIANGLE(T), __PLW_IN(T), __PLW_OUT(T)) \
    __PLW_BLAS(X##trmm, __PLW_SIDED_TRIANGLE(T), __PLW_IN(T), __PLW_IN(T), __PLW_OUT(T)) \
    cublasStatus_t cublas##X##geam(cublasHandle_t, cublasOperation_t, cublasOperation_t, int m, int n, \
                                   const T *alpha, __PLW_IN(T), const T *beta, __PLW_IN(T), __PLW_OUT(T)); \
    cublasStatus_t cublas##X##dgmm(cublasHandle_t, cublasSideMode_t, int m, int n, __PLW_IN(T), __PLW_IN(T), \
                                   __PLW_OUT(T)); \
    cublasStatus_t cublas##X##tpttr(cublasHandle_t, cublasFillMode_t, int n, const T *packed, __PLW_OUT(T)); \
    cublasStatus_t cublas##X##trttp(cublasHandle_t, cublasFillMode_t, int n, __PLW_IN(T), T *packed); \
    cublasStatus_t cublas##X##trsmBatched(cublasHandle_t, __PLW_SIDED_TRIANGLE(T), const T *const *, int, \
                                          T *const *, int, int count); \
    cublasStatus_t cublas##X##getrfBatched(cublasHandle_t, int n, T *const *, int, int *pivots, int *statuses, \
                                           int count);

/* Each group of products has its own operations, sizes, scalars and leading dimensions. */
#define __PLW_GROUPS \
    cublasHandle_t, const cublasOperation_t *, const cublasOperation_t *, const int *m, const int *n, const int *k

#define __PLW_REAL_BLAS(X, Ix, T) \
    cublasStatus_t cublas##X##gemmGroupedBatched(__PLW_GROUPS, const T *alphas, const T *const *, const int *, \
                                                 const T *const *, const int *, const T *betas, T *const *, \
                                                 const int *, int group_count, const int *counts); \
    __PLW_EVERY_TYPE(X, Ix, X, T, T) \
    __PLW_INNER_AND_OUTER(X, , T) \
    __PLW_COMPACT_MIRRORED(X##s, T, T) \
    __PLW_BLAS(X##rotm, int n, __PLW_OUT(T), __PLW_OUT(T), const T *rotation) \
    __PLW_BLAS(X##rotmg, T *d1, T *d2, T *x1, const T *y1, T *rotation)

/* `Xr` begins the names that take real factors. */
#define __PLW_COMPLEX_BLAS(X, Ix, Norm, Xr, T, Real) \
    __PLW_EVERY_TYPE(X, Ix, Norm, T, Real) \
    __PLW_INNER_AND_OUTER(X, u, T) \
    __PLW_INNER_AND_OUTER(X, c, T) \
    __PLW_FULL_MIRRORED(X##he, T, Real) \
    __PLW_COMPACT_MIRRORED(X##h, T, Real) \
    cublasStatus_t cublas##X##gemm3m(__PLW_GEMM(T)); \
    __PLW_BLAS(Xr##scal, int n, const Real *alpha, __PLW_OUT(T)) \
    __PLW_BLAS(Xr##rot, int n, __PLW_OUT(T), __PLW_OUT(T), const Real *cosine, const Real *sine)

#define __PLW_COPIES(Name) \
    cublasStatus_t Name##Vector(int count, int size, __PLW_IN(void), __PLW_OUT(void)); \
    cublasStatus_t Name##Matrix(int rows, int columns, int size, __PLW_IN(void), __PLW_OUT(void)); \
    cublasStatus_t Name##VectorAsync(int count, int size, __PLW_IN(void), __PLW_OUT(void), cudaStream_t); \
    cublasStatus_t Name##MatrixAsync(int rows, int columns, int size, __PLW_IN(void), __PLW_OUT(void), cudaStream_t);

#define __PLW_GEMM_SUMMED_AS(name, T) \
    cublasStatus_t name(__PLW_PRODUCT, const T *alpha, const void *, cudaDataType, int, const void *, cudaDataType, \
                        int, const T *beta, void *, cudaDataType, int);

/* A vector or a matrix whose type is an argument. */
#define __PLW_ANY_IN const void *, cudaDataType, int
#define __PLW_ANY_OUT void *, cudaDataType, int
#define __PLW_EX(name, ...) cublasStatus_t cublas##name##Ex(cublasHandle_t, int n, __VA_ARGS__, cudaDataType working_type);
#define __PLW_RANK_K_EX(name, Factor) \
    cublasStatus_t cublas##name##Ex(cublasHandle_t, cublasFillMode_t, cublasOperation_t, int n, int k, \
                                    const Factor *alpha, __PLW_ANY_IN, const Factor *beta, __PLW_ANY_OUT);

#define __PLW_BLAS_SETTING(Name, Value) \
    cublasStatus_t cublasGet##Name(cublasHandle_t, Value *); \
    cublasStatus_t cublasSet##Name(cublasHandle_t, Value);

/* The mixed products give each array's type. */
#define __PLW_MIXED_PRODUCTS(Compute)                                                              \
    cublasStatus_t cublasGemmEx(                                                                   \
        __PLW_PRODUCT, const void *alpha, const void *, cudaDataType, int, const void *,           \
        cudaDataType, int, const void *beta, void *, cudaDataType, int, Compute,                   \
        cublasGemmAlgo_t);                                                                         \
    cublasStatus_t cublasGemmBatchedEx(                                                            \
        __PLW_PRODUCT, const void *alpha, const void *const *, cudaDataType, int,                  \
        const void *const *, cudaDataType, int, const void *beta, void *const *, cudaDataType,     \
        int, int count, Compute, cublasGemmAlgo_t);                                                \
    cublasStatus_t cublasGemmStridedBatchedEx(                                                     \
        __PLW_PRODUCT, const void *alpha, const void *, cudaDataType, int, long long,              \
        const void *, cudaDataType, int, long long, const void *beta, void *, cudaDataType, int,   \
        long long, int count, Compute, cublasGemmAlgo_t);

__PLW_BEGIN_C
__PLW_V2(Create, cublasHandle_t *)
__PLW_V2(Destroy, cublasHandle_t)
__PLW_BLAS(GetVersion, int *)
__PLW_BLAS(GetStream, cudaStream_t *)
__PLW_BLAS(SetStream, cudaStream_t)
__PLW_BLAS(GetPointerMode, cublasPointerMode_t *)
__PLW_BLAS(SetPointerMode, cublasPointerMode_t)
__PLW_BLAS(SetWorkspace, void *, size_t)
__PLW_BLAS_SETTING(MathMode, cublasMath_t)
__PLW_BLAS_SETTING(AtomicsMode, cublasAtomicsMode_t)
__PLW_BLAS_SETTING(SmCountTarget, int)
__PLW_BLAS_SETTING(EmulationStrategy, cublasEmulationStrategy_t)
__PLW_BLAS_SETTING(EmulationSpecialValuesSupport, cudaEmulationSpecialValuesSupport)
__PLW_BLAS_SETTING(FixedPointEmulationMantissaControl, cudaEmulationMantissaControl)
__PLW_BLAS_SETTING(FixedPointEmulationMaxMantissaBitCount, int)
__PLW_BLAS_SETTING(FixedPointEmulationMantissaBitOffset, int)
cublasStatus_t cublasGetProperty(libraryPropertyType, int *);
size_t cublasGetCudartVersion(void);
const char *cublasGetStatusName(cublasStatus_t);
const char *cublasGetStatusString(cublasStatus_t);

__PLW_COPIES(cublasGet)
__PLW_COPIES(cublasSet)
__PLW_REAL_BLAS(S, Is, float)
__PLW_REAL_BLAS(D, Id, double)
__PLW_COMPLEX_BLAS(C, Ic, Sc, Cs, cuComplex, float)
__PLW_COMPLEX_BLAS(Z, Iz, Dz, Zd, cuDoubleComplex, double)
cublasStatus_t cublasHgemm(__PLW_GEMM(__half));
__PLW_BATCHED_GEMMS(H, __half)
__PLW_MIXED_PRODUCTS(cublasComputeType_t)
__PLW_GEMM_SUMMED_AS(cublasSgemmEx, float)
__PLW_GEMM_SUMMED_AS(cublasCgemmEx, cuComplex)
__PLW_GEMM_SUMMED_AS(cublasCgemm3mEx, cuComplex)
cublasStatus_t cublasGemmGroupedBatchedEx(__PLW_GROUPS, const void *alphas, const void *const *, cudaDataType,
                                          const int *, const void *const *, cudaDataType, const int *,
                                          const void *betas, void *const *, cudaDataType, const int *,
                                          int group_count, const int *counts, cublasComputeType_t);
__PLW_EX(Axpy, const void *alpha, cudaDataType, __PLW_ANY_IN, __PLW_ANY_OUT)
__PLW_EX(Scal, const void *alpha, cudaDataType, __PLW_ANY_OUT)
__PLW_EX(Nrm2, __PLW_ANY_IN, void *result, cudaDataType)
__PLW_EX(Dot, __PLW_ANY_IN, __PLW_ANY_IN, void *result, cudaDataType)
__PLW_EX(Dotc, __PLW_ANY_IN, __PLW_ANY_IN, void *result, cudaDataType)
__PLW_EX(Rot, __PLW_ANY_OUT, __PLW_ANY_OUT, const void *cosine, const void *sine, cudaDataType)
__PLW_RANK_K_EX(Csyrk, cuComplex)
__PLW_RANK_K_EX(Csyrk3m, cuComplex)
__PLW_RANK_K_EX(Cherk, float)
__PLW_RANK_K_EX(Cherk3m, float)
__PLW_END_C

/* Before CUDA 11. */
#ifdef __cplusplus
__PLW_MIXED_PRODUCTS(cudaDataType)
#endif
