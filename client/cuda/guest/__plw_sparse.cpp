/* cuSPARSE's descriptors and products. The server has the buffers that those work in. */
#include "__plw_routines.h"

#include <cusparse.h>
#include <stdlib.h>

struct cusparseContext {
    cudaStream_t stream;
    cusparsePointerMode_t pointer_mode;
};

/* Of the older API. No function that is here takes one. */
struct cusparseMatDescr {
    cusparseMatrixType_t type;
    cusparseFillMode_t fill_mode;
    cusparseDiagType_t diagonal;
    cusparseIndexBase_t base;
};

struct cusparseSpMatDescr {
    cusparseFormat_t format;
    int64_t rows, columns, count;
    const void *outer, *inner, *values;
    cusparseIndexType_t outer_type, inner_type;
    cusparseIndexBase_t base;
    cudaDataType type;
    int batch = 1;
    int64_t outer_stride, stride;
};

struct cusparseDnMatDescr {
    int64_t rows, columns, leading;
    const void *values;
    cudaDataType type;
    cusparseOrder_t order;
    int batch = 1;
    int64_t stride;
};

struct cusparseDnVecDescr {
    cusparseDnMatDescr column;
};

namespace
{
constexpr cusparseStatus_t success = CUSPARSE_STATUS_SUCCESS;
constexpr cusparseStatus_t invalid = CUSPARSE_STATUS_INVALID_VALUE;

template <class Object, class Out>
cusparseStatus_t create(Out **out, const Object &contents, bool is_valid = true)
{
    if (!out || !is_valid)
        return invalid;
    Object *made = static_cast<Object *>(malloc(sizeof *made));
    if (!made)
        return CUSPARSE_STATUS_ALLOC_FAILED;
    *made = contents;
    *out = made;
    return success;
}

cusparseStatus_t destroy(const void *object)
{
    free(const_cast<void *>(object));
    return success;
}

template <class Value> bool give(Value *out, Value value)
{
    if (out)
        *out = value;
    return out;
}

template <class Object, class Value>
cusparseStatus_t set(Object *object, Value Object::*member, Value value, bool is_valid = true)
{
    if (!object || !is_valid)
        return invalid;
    object->*member = value;
    return success;
}

bool is_index_type(cusparseIndexType_t type)
{
    return type >= CUSPARSE_INDEX_16U && type <= CUSPARSE_INDEX_64I;
}

/* The arrays may still be null, and be set later. */
template <class Out> cusparseStatus_t create_sparse(Out **out, const cusparseSpMatDescr &a)
{
    return create(out, a,
                  a.rows >= 0 && a.columns >= 0 && a.count >= 0 &&
                      __int128(a.rows) * a.columns >= a.count && is_index_type(a.outer_type) &&
                      is_index_type(a.inner_type) && unsigned(a.base) <= CUSPARSE_INDEX_BASE_ONE);
}

template <class Out> cusparseStatus_t create_dense(Out **out, const cusparseDnMatDescr &b)
{
    const bool is_by_rows = b.order == CUSPARSE_ORDER_ROW;
    return create(out, b,
                  b.rows >= 0 && b.columns >= 0 && (is_by_rows || b.order == CUSPARSE_ORDER_COL) &&
                      b.leading >= (is_by_rows ? b.columns : b.rows));
}

int64_t element_of(cusparseIndexType_t type)
{
    if (type == CUSPARSE_INDEX_16U)
        return CUDA_R_16U;
    return type == CUSPARSE_INDEX_32I ? PLW_ELEMENT_I : PLW_ELEMENT_INT64;
}

/* Where an array of one of a batch begins. A matrix that is no batch serves for each. */
template <class Matrix>
plw_pointer start_of(const Matrix &matrix, int which, const void *first, int64_t stride,
                     int64_t type)
{
    plw_pointer start = __plw_pointer_to(first);
    if (first && matrix.batch > 1)
        start.position += uint64_t(which) * stride * plw_element_size(type);
    return start;
}

plw_dense dense_of(const cusparseDnMatDescr &matrix, int which)
{
    return {start_of(matrix, which, matrix.values, matrix.stride, matrix.type),
            matrix.leading > 0 ? matrix.leading : 1, matrix.order == CUSPARSE_ORDER_ROW};
}

struct product {
    cusparseHandle_t handle;
    plw_routine routine;
    cusparseOperation_t transa, transb;
    const void *alpha, *beta;
    const cusparseSpMatDescr *a;
    const cusparseDnMatDescr *b, *c;
    cudaDataType type;

    bool has_matching_sizes() const
    {
        return (a->batch == 1 || a->batch == c->batch) && (b->batch == 1 || b->batch == c->batch) &&
               (transa ? a->columns : a->rows) == c->rows &&
               (transa ? a->rows : a->columns) == (transb ? b->columns : b->rows) &&
               (transb ? b->rows : b->columns) == c->columns;
    }

    cusparseStatus_t describe(plw_call &call, int which) const
    {
        if (!handle)
            return CUSPARSE_STATUS_NOT_INITIALIZED;
        if (!a || !b || !c || !has_matching_sizes())
            return invalid;
        if (plw_element_size(a->type) < sizeof(float) || a->type != type || b->type != type ||
            c->type != type)
            __plw_cuda_refuse("cuSPARSE's products of mixed or short types");
        call = {routine, handle->pointer_mode == CUSPARSE_POINTER_MODE_DEVICE};
        plw_sparse_form &form = call.as.sparse;
        form = {transa,
                transb,
                type,
                a->format,
                a->rows,
                a->columns,
                a->count,
                a->base,
                element_of(a->outer_type),
                element_of(a->inner_type),
                start_of(*a, which, a->outer, a->outer_stride, element_of(a->outer_type)),
                start_of(*a, which, a->inner, a->stride, element_of(a->inner_type)),
                start_of(*a, which, a->values, a->stride, type),
                c->columns,
                dense_of(*b, which),
                dense_of(*c, which)};
        const size_t size = plw_element_size(type);
        const bool has_scalars = __plw_set_scalar(call, form.alpha, alpha, size) &&
                                 __plw_set_scalar(call, form.beta, beta, size);
        return has_scalars ? success : invalid;
    }

    cusparseStatus_t attempt(bool runs) const
    {
        cusparseStatus_t status = attempt_one(runs, 0);
        for (int which = 1; runs && status == success && which < c->batch; which++)
            status = attempt_one(runs, which);
        return status;
    }

    cusparseStatus_t attempt_one(bool runs, int which) const
    {
        plw_call call;
        if (cusparseStatus_t status = describe(call, which))
            return status;
        return __plw_status_of(
            runs ? __plw_call(call, handle->stream) : __plw_cuda_check_call(&call, true), invalid,
            CUSPARSE_STATUS_NOT_SUPPORTED, CUSPARSE_STATUS_EXECUTION_FAILED);
    }
};

cusparseStatus_t set_batch(cusparseSpMatDescr_t a, cusparseFormat_t format, int count,
                           int64_t outer_stride, int64_t stride)
{
    if (!a || a->format != format || count < 1 || outer_stride < 0 || stride < 0)
        return invalid;
    a->batch = count;
    a->outer_stride = outer_stride;
    a->stride = stride;
    return success;
}

const cusparseDnMatDescr *column_of(cusparseConstDnVecDescr_t vector)
{
    return vector ? &vector->column : nullptr;
}

const char *describe_status(cusparseStatus_t status, bool wants_name)
{
#define STATUS(name, text)                                                                         \
    case CUSPARSE_STATUS_##name:                                                                   \
        return wants_name ? "CUSPARSE_STATUS_" #name : text
    switch (status) {
        STATUS(SUCCESS, "success");
        STATUS(NOT_INITIALIZED, "initialization error");
        STATUS(ALLOC_FAILED, "out of memory");
        STATUS(INVALID_VALUE, "invalid value");
        STATUS(ARCH_MISMATCH, "architecture mismatch");
        STATUS(MAPPING_ERROR, "texture memory mapping error");
        STATUS(EXECUTION_FAILED, "kernel launch failure");
        STATUS(INTERNAL_ERROR, "internal error");
        STATUS(MATRIX_TYPE_NOT_SUPPORTED, "matrix type not supported");
        STATUS(ZERO_PIVOT, "zero pivot");
        STATUS(NOT_SUPPORTED, "operation not supported");
        STATUS(INSUFFICIENT_RESOURCES, "insufficient resources");
    }
    return "unrecognized error code";
}
} // namespace

const char *cusparseGetErrorName(cusparseStatus_t status)
{
    return describe_status(status, true);
}

const char *cusparseGetErrorString(cusparseStatus_t status)
{
    return describe_status(status, false);
}

cusparseStatus_t cusparseGetVersion(cusparseHandle_t, int *version)
{
    return give(version, CUSPARSE_VERSION) ? success : invalid;
}

cusparseStatus_t cusparseGetProperty(libraryPropertyType part, int *value)
{
    return __plw_give_version(CUSPARSE_VER_MAJOR, part, value) ? success : invalid;
}

cusparseStatus_t cusparseCreate(cusparseHandle_t *out)
{
    return create(out, cusparseContext{});
}

cusparseStatus_t cusparseCreateMatDescr(cusparseMatDescr_t *out)
{
    return create(out, cusparseMatDescr{});
}

cusparseStatus_t cusparseSpMatGetSize(cusparseConstSpMatDescr_t a, int64_t *rows, int64_t *columns,
                                      int64_t *count)
{
    return a && give(rows, a->rows) && give(columns, a->columns) && give(count, a->count) ? success
                                                                                          : invalid;
}

cusparseStatus_t cusparseCooSetStridedBatch(cusparseSpMatDescr_t a, int count, int64_t stride)
{
    return set_batch(a, CUSPARSE_FORMAT_COO, count, stride, stride);
}

cusparseStatus_t cusparseCsrSetStridedBatch(cusparseSpMatDescr_t a, int count,
                                            int64_t offsets_stride, int64_t stride)
{
    return set_batch(a, CUSPARSE_FORMAT_CSR, count, offsets_stride, stride);
}

cusparseStatus_t cusparseSpMatGetStridedBatch(cusparseConstSpMatDescr_t a, int *count)
{
    return a && give(count, a->batch) ? success : invalid;
}

cusparseStatus_t cusparseDnMatSetStridedBatch(cusparseDnMatDescr_t b, int count, int64_t stride)
{
    if (!b || count < 1 || stride < 0)
        return invalid;
    b->batch = count;
    b->stride = stride;
    return success;
}

cusparseStatus_t cusparseDnMatGetStridedBatch(cusparseConstDnMatDescr_t b, int *count,
                                              int64_t *stride)
{
    return b && give(count, b->batch) && give(stride, b->stride) ? success : invalid;
}

cusparseStatus_t cusparseSpMatGetFormat(cusparseConstSpMatDescr_t a, cusparseFormat_t *format)
{
    return a && give(format, a->format) ? success : invalid;
}

cusparseStatus_t cusparseSpMatGetIndexBase(cusparseConstSpMatDescr_t a, cusparseIndexBase_t *base)
{
    return a && give(base, a->base) ? success : invalid;
}

/* clang-format off */
#define DEFINE_DESTROY(Name, Type) cusparseStatus_t cusparseDestroy##Name(Type object) { return destroy(object); }
DEFINE_DESTROY(, cusparseHandle_t)
DEFINE_DESTROY(MatDescr, cusparseMatDescr_t)
DEFINE_DESTROY(SpMat, cusparseConstSpMatDescr_t)
DEFINE_DESTROY(DnMat, cusparseConstDnMatDescr_t)
DEFINE_DESTROY(DnVec, cusparseConstDnVecDescr_t)

#define DEFINE_HANDLE_SETTING(Name, Value, member, is_valid) \
    cusparseStatus_t cusparseSet##Name(cusparseHandle_t handle, Value value) \
    { \
        return handle ? set(handle, &cusparseContext::member, value, is_valid) : CUSPARSE_STATUS_NOT_INITIALIZED; \
    } \
    cusparseStatus_t cusparseGet##Name(cusparseHandle_t handle, Value *out) \
    { \
        if (!handle) \
            return CUSPARSE_STATUS_NOT_INITIALIZED; \
        return give(out, handle->member) ? success : invalid; \
    }
DEFINE_HANDLE_SETTING(Stream, cudaStream_t, stream, true)
DEFINE_HANDLE_SETTING(PointerMode, cusparsePointerMode_t, pointer_mode, unsigned(value) <= 1)

#define DEFINE_OLD_SETTING(Name, Value, member, last) \
    cusparseStatus_t cusparseSetMat##Name(cusparseMatDescr_t matrix, Value value) \
    { \
        return set(matrix, &cusparseMatDescr::member, value, unsigned(value) <= (last)); \
    } \
    Value cusparseGetMat##Name(cusparseMatDescr_t matrix) { return matrix->member; }
DEFINE_OLD_SETTING(Type, cusparseMatrixType_t, type, CUSPARSE_MATRIX_TYPE_TRIANGULAR)
DEFINE_OLD_SETTING(FillMode, cusparseFillMode_t, fill_mode, CUSPARSE_FILL_MODE_UPPER)
DEFINE_OLD_SETTING(DiagType, cusparseDiagType_t, diagonal, CUSPARSE_DIAG_TYPE_UNIT)
DEFINE_OLD_SETTING(IndexBase, cusparseIndexBase_t, base, CUSPARSE_INDEX_BASE_ONE)

#define ARRAYS(Void) int64_t rows, int64_t columns, int64_t count, Void *outer, Void *inner, Void *values
#define DEFINE_COMPRESSED(Const, Void, Name, FORMAT) \
    cusparseStatus_t cusparseCreate##Const##Name(cusparse##Const##SpMatDescr_t *out, ARRAYS(Void), \
                                                 cusparseIndexType_t outer_type, cusparseIndexType_t inner_type, \
                                                 cusparseIndexBase_t base, cudaDataType type) \
    { \
        return create_sparse(out, {FORMAT, rows, columns, count, outer, inner, values, outer_type, inner_type, base, type}); \
    }
#define DEFINE_CREATIONS(Const, Void) \
    DEFINE_COMPRESSED(Const, Void, Csr, CUSPARSE_FORMAT_CSR) \
    DEFINE_COMPRESSED(Const, Void, Csc, CUSPARSE_FORMAT_CSC) \
    cusparseStatus_t cusparseCreate##Const##Coo(cusparse##Const##SpMatDescr_t *out, ARRAYS(Void), \
                                                cusparseIndexType_t index, cusparseIndexBase_t base, cudaDataType type) \
    { \
        return create_sparse(out, {CUSPARSE_FORMAT_COO, rows, columns, count, outer, inner, values, index, index, base, type}); \
    } \
    cusparseStatus_t cusparseCreate##Const##DnMat(cusparse##Const##DnMatDescr_t *out, int64_t rows, int64_t columns, \
                                                  int64_t leading, Void *values, cudaDataType type, cusparseOrder_t order) \
    { \
        return create_dense(out, {rows, columns, leading, values, type, order}); \
    } \
    cusparseStatus_t cusparseCreate##Const##DnVec(cusparse##Const##DnVecDescr_t *out, int64_t size, Void *values, \
                                                  cudaDataType type) \
    { \
        return create(out, cusparseDnVecDescr{{size, 1, size, values, type, CUSPARSE_ORDER_COL}}, size >= 0); \
    }
DEFINE_CREATIONS(, void)
DEFINE_CREATIONS(Const, const void)

#define DEFINE_POINTERS(Name, FORMAT) \
    cusparseStatus_t cusparse##Name##SetPointers(cusparseSpMatDescr_t a, void *outer, void *inner, void *values) \
    { \
        if (!a || a->format != (FORMAT)) \
            return invalid; \
        a->outer = outer; \
        a->inner = inner; \
        a->values = values; \
        return success; \
    }
DEFINE_POINTERS(Csr, CUSPARSE_FORMAT_CSR)
DEFINE_POINTERS(Csc, CUSPARSE_FORMAT_CSC)
DEFINE_POINTERS(Coo, CUSPARSE_FORMAT_COO)

#define DEFINE_VALUES(Name, member) \
    cusparseStatus_t cusparse##Name##SetValues(cusparse##Name##Descr_t object, void *to) \
    { \
        if (object) \
            object->member = to; \
        return object ? success : invalid; \
    } \
    cusparseStatus_t cusparse##Name##GetValues(cusparse##Name##Descr_t object, void **out) \
    { \
        return object && give(out, const_cast<void *>(object->member)) ? success : invalid; \
    }
DEFINE_VALUES(SpMat, values)
DEFINE_VALUES(DnMat, values)
DEFINE_VALUES(DnVec, column.values)

/* Every algorithm gives the product, so the choice is left to the device's library. */
#define DEFINE_PRODUCT(name, described, ...) \
    cusparseStatus_t name(__VA_ARGS__, void *) { return described.attempt(true); } \
    cusparseStatus_t name##_preprocess(__VA_ARGS__, void *) { return described.attempt(false); } \
    cusparseStatus_t name##_bufferSize(__VA_ARGS__, size_t *size) \
    { \
        return give(size, size_t(0)) ? described.attempt(false) : invalid; \
    }
DEFINE_PRODUCT(cusparseSpMV,
               (product{handle, PLW_ROUTINE_spmv, transa, CUSPARSE_OPERATION_NON_TRANSPOSE, alpha, beta, a,
                        column_of(x), column_of(y), type}),
               cusparseHandle_t handle, cusparseOperation_t transa, const void *alpha, cusparseConstSpMatDescr_t a,
               cusparseConstDnVecDescr_t x, const void *beta, cusparseDnVecDescr_t y, cudaDataType type,
               cusparseSpMVAlg_t)
DEFINE_PRODUCT(cusparseSpMM, (product{handle, PLW_ROUTINE_spmm, transa, transb, alpha, beta, a, b, c, type}),
               cusparseHandle_t handle, cusparseOperation_t transa, cusparseOperation_t transb, const void *alpha,
               cusparseConstSpMatDescr_t a, cusparseConstDnMatDescr_t b, const void *beta, cusparseDnMatDescr_t c,
               cudaDataType type, cusparseSpMMAlg_t)
