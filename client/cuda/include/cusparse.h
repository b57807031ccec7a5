/* cuSPARSE's products with dense vectors and matrices. */
#pragma once
#define CUSPARSE_H_
#define CUSPARSEAPI

#include "cuComplex.h"
#include "cuda_runtime.h"

#if defined(__cplusplus) && defined(__clang__)
#include "cuda_fp16.h"
#endif

#include <stdint.h>
#include <stdio.h>

#define CUSPARSE_VER_MAJOR 12
#define CUSPARSE_VER_MINOR 0
#define CUSPARSE_VER_PATCH 0
#define CUSPARSE_VERSION 12000

typedef enum {
    CUSPARSE_STATUS_SUCCESS,
    CUSPARSE_STATUS_NOT_INITIALIZED,
    CUSPARSE_STATUS_ALLOC_FAILED,
    CUSPARSE_STATUS_INVALID_VALUE,
    CUSPARSE_STATUS_ARCH_MISMATCH,
    CUSPARSE_STATUS_MAPPING_ERROR,
    CUSPARSE_STATUS_EXECUTION_FAILED,
    CUSPARSE_STATUS_INTERNAL_ERROR,
    CUSPARSE_STATUS_MATRIX_TYPE_NOT_SUPPORTED,
    CUSPARSE_STATUS_ZERO_PIVOT,
    CUSPARSE_STATUS_NOT_SUPPORTED,
    CUSPARSE_STATUS_INSUFFICIENT_RESOURCES,
} cusparseStatus_t;

typedef enum {
    CUSPARSE_OPERATION_NON_TRANSPOSE,
    CUSPARSE_OPERATION_TRANSPOSE,
    CUSPARSE_OPERATION_CONJUGATE_TRANSPOSE
} cusparseOperation_t;
typedef enum {
    CUSPARSE_POINTER_MODE_HOST,
    CUSPARSE_POINTER_MODE_DEVICE
} cusparsePointerMode_t;
typedef enum {
    CUSPARSE_INDEX_BASE_ZERO,
    CUSPARSE_INDEX_BASE_ONE
} cusparseIndexBase_t;
typedef enum {
    CUSPARSE_INDEX_16U = 1,
    CUSPARSE_INDEX_32I,
    CUSPARSE_INDEX_64I
} cusparseIndexType_t;
typedef enum {
    CUSPARSE_ORDER_COL = 1,
    CUSPARSE_ORDER_ROW
} cusparseOrder_t;
typedef enum {
    CUSPARSE_FORMAT_CSR = 1,
    CUSPARSE_FORMAT_CSC,
    CUSPARSE_FORMAT_COO,
} cusparseFormat_t;
typedef enum {
    CUSPARSE_MATRIX_TYPE_GENERAL,
    CUSPARSE_MATRIX_TYPE_SYMMETRIC,
    CUSPARSE_MATRIX_TYPE_HERMITIAN,
    CUSPARSE_MATRIX_TYPE_TRIANGULAR,
} cusparseMatrixType_t;
typedef enum {
    CUSPARSE_FILL_MODE_LOWER,
    CUSPARSE_FILL_MODE_UPPER,
} cusparseFillMode_t;
typedef enum {
    CUSPARSE_DIAG_TYPE_NON_UNIT,
    CUSPARSE_DIAG_TYPE_UNIT,
} cusparseDiagType_t;
typedef enum {
    CUSPARSE_SPMV_ALG_DEFAULT,
    CUSPARSE_SPMV_COO_ALG1,
    CUSPARSE_SPMV_CSR_ALG1,
    CUSPARSE_SPMV_CSR_ALG2,
    CUSPARSE_SPMV_COO_ALG2,
} cusparseSpMVAlg_t;
typedef enum {
    CUSPARSE_SPMM_ALG_DEFAULT,
    CUSPARSE_SPMM_COO_ALG1,
    CUSPARSE_SPMM_COO_ALG2,
    CUSPARSE_SPMM_COO_ALG3,
    CUSPARSE_SPMM_CSR_ALG1,
    CUSPARSE_SPMM_COO_ALG4,
    CUSPARSE_SPMM_CSR_ALG2,
    CUSPARSE_SPMM_CSR_ALG3 = 12,
} cusparseSpMMAlg_t;

typedef struct cusparseContext *cusparseHandle_t;
typedef struct cusparseMatDescr *cusparseMatDescr_t;
typedef struct cusparseSpMatDescr *cusparseSpMatDescr_t;
typedef struct cusparseDnMatDescr *cusparseDnMatDescr_t;
typedef struct cusparseDnVecDescr *cusparseDnVecDescr_t;
typedef const struct cusparseSpMatDescr *cusparseConstSpMatDescr_t;
typedef const struct cusparseDnMatDescr *cusparseConstDnMatDescr_t;
typedef const struct cusparseDnVecDescr *cusparseConstDnVecDescr_t;

/* clang-format off */
#define __PLW_SPARSE_SETTING(Name, Value) \
    cusparseStatus_t cusparseSet##Name(cusparseHandle_t, Value); \
    cusparseStatus_t cusparseGet##Name(cusparseHandle_t, Value *);
#define __PLW_SPARSE_OLD_SETTING(Name, Value) \
    cusparseStatus_t cusparseSetMat##Name(cusparseMatDescr_t, Value); \
    Value cusparseGetMat##Name(cusparseMatDescr_t);

/* The arrays are the offsets or the rows, the other indices, and the values. */
#define __PLW_SPARSE_CREATION(Const, Void, Format, ...) \
    cusparseStatus_t cusparseCreate##Const##Format(cusparse##Const##SpMatDescr_t *, int64_t rows, int64_t columns, \
                                                   int64_t count, Void *, Void *, Void *, __VA_ARGS__, \
                                                   cusparseIndexBase_t, cudaDataType);
#define __PLW_SPARSE_FORMAT(Format, ...) \
    __PLW_SPARSE_CREATION(, void, Format, __VA_ARGS__) \
    __PLW_SPARSE_CREATION(Const, const void, Format, __VA_ARGS__) \
    cusparseStatus_t cusparse##Format##SetPointers(cusparseSpMatDescr_t, void *, void *, void *);
#define __PLW_DENSE_CREATIONS(Const, Void) \
    cusparseStatus_t cusparseCreate##Const##DnMat(cusparse##Const##DnMatDescr_t *, int64_t rows, int64_t columns, \
                                                  int64_t leading, Void *values, cudaDataType, cusparseOrder_t); \
    cusparseStatus_t cusparseCreate##Const##DnVec(cusparse##Const##DnVecDescr_t *, int64_t size, Void *values, \
                                                  cudaDataType);
#define __PLW_SPARSE_DESCRIPTOR(Name) \
    cusparseStatus_t cusparseDestroy##Name(cusparseConst##Name##Descr_t); \
    cusparseStatus_t cusparse##Name##SetValues(cusparse##Name##Descr_t, void *); \
    cusparseStatus_t cusparse##Name##GetValues(cusparse##Name##Descr_t, void **);
#define __PLW_SPARSE_PRODUCT(name, ...) \
    cusparseStatus_t name##_bufferSize(cusparseHandle_t, __VA_ARGS__, size_t *); \
    cusparseStatus_t name##_preprocess(cusparseHandle_t, __VA_ARGS__, void *buffer); \
    cusparseStatus_t name(cusparseHandle_t, __VA_ARGS__, void *buffer);

__PLW_BEGIN_C
cusparseStatus_t cusparseCreate(cusparseHandle_t *);
cusparseStatus_t cusparseDestroy(cusparseHandle_t);
cusparseStatus_t cusparseGetVersion(cusparseHandle_t, int *);
cusparseStatus_t cusparseGetProperty(libraryPropertyType, int *);
const char *cusparseGetErrorName(cusparseStatus_t);
const char *cusparseGetErrorString(cusparseStatus_t);
__PLW_SPARSE_SETTING(Stream, cudaStream_t)
__PLW_SPARSE_SETTING(PointerMode, cusparsePointerMode_t)

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t *);
cusparseStatus_t cusparseDestroyMatDescr(cusparseMatDescr_t);
__PLW_SPARSE_OLD_SETTING(Type, cusparseMatrixType_t)
__PLW_SPARSE_OLD_SETTING(FillMode, cusparseFillMode_t)
__PLW_SPARSE_OLD_SETTING(DiagType, cusparseDiagType_t)
__PLW_SPARSE_OLD_SETTING(IndexBase, cusparseIndexBase_t)

__PLW_SPARSE_FORMAT(Csr, cusparseIndexType_t, cusparseIndexType_t)
__PLW_SPARSE_FORMAT(Csc, cusparseIndexType_t, cusparseIndexType_t)
__PLW_SPARSE_FORMAT(Coo, cusparseIndexType_t)
__PLW_DENSE_CREATIONS(, void)
__PLW_DENSE_CREATIONS(Const, const void)
__PLW_SPARSE_DESCRIPTOR(SpMat)
__PLW_SPARSE_DESCRIPTOR(DnMat)
__PLW_SPARSE_DESCRIPTOR(DnVec)
cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t, int64_t *rows, int64_t *columns, int64_t *count);
cusparseStatus_t cusparseCooSetStridedBatch(cusparseSpMatDescr_t, int count, int64_t stride);
cusparseStatus_t cusparseCsrSetStridedBatch(cusparseSpMatDescr_t, int count, int64_t offsets_stride, int64_t stride);
cusparseStatus_t cusparseSpMatGetStridedBatch(cusparseConstSpMatDescr_t, int *count);
cusparseStatus_t cusparseDnMatSetStridedBatch(cusparseDnMatDescr_t, int count, int64_t stride);
cusparseStatus_t cusparseDnMatGetStridedBatch(cusparseConstDnMatDescr_t, int *count, int64_t *stride);
cusparseStatus_t cusparseSpMatGetFormat(cusparseConstSpMatDescr_t, cusparseFormat_t *);
cusparseStatus_t cusparseSpMatGetIndexBase(cusparseConstSpMatDescr_t, cusparseIndexBase_t *);

__PLW_SPARSE_PRODUCT(cusparseSpMV, cusparseOperation_t, const void *alpha, cusparseConstSpMatDescr_t,
                     cusparseConstDnVecDescr_t, const void *beta, cusparseDnVecDescr_t, cudaDataType,
                     cusparseSpMVAlg_t)
__PLW_SPARSE_PRODUCT(cusparseSpMM, cusparseOperation_t, cusparseOperation_t, const void *alpha,
                     cusparseConstSpMatDescr_t, cusparseConstDnMatDescr_t, const void *beta, cusparseDnMatDescr_t,
                     cudaDataType, cusparseSpMMAlg_t)
__PLW_END_C
