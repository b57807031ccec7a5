#include "native/backends/cpu/routines/sparse.h"

#include <complex.h>
#include <inttypes.h>
#include <string.h>

/* Of a dense matrix as it enters the product. */
typedef struct steps {
    int64_t down, across;
} steps;

typedef struct product product;
struct product {
    const plw_sparse_form *given;
    const void *alpha, *beta;
    int64_t m;
    steps b, c;
    void (*add)(const product *of, int64_t position, int64_t row, int64_t column);
};

#define TYPED_FILE "native/backends/cpu/routines/typed_sparse.h"
#include "native/backends/cpu/routines/each_type.h"

#define ARITHMETIC(T, ...) [PLW_ELEMENT_##T] = {scale_##T, add_##T},

static const struct {
    void (*scale)(const product *of);
    void (*add)(const product *of, int64_t position, int64_t row, int64_t column);
} arithmetic[] = {PLW_EACH_BLAS_TYPE(ARITHMETIC, )};

/* From zero, so one below the base is very large. */
static uint64_t index_at(const plw_sparse_form *given, bool is_outer, uint64_t position)
{
    const void *indices = plw_pointer_address(is_outer ? given->outer : given->inner);
    int64_t index = (is_outer ? given->outer_type : given->inner_type) == PLW_ELEMENT_I
                        ? ((const int32_t *)indices)[position]
                        : ((const int64_t *)indices)[position];
    return (uint64_t)index - (uint64_t)given->base;
}

static plw_status add_entry(const product *of, uint64_t position, uint64_t outer, plw_error *error)
{
    const plw_sparse_form *given = of->given;
    uint64_t inner = index_at(given, false, position);
    uint64_t row = given->format == PLW_SPARSE_CSC ? inner : outer;
    uint64_t column = given->format == PLW_SPARSE_CSC ? outer : inner;
    if (row >= (uint64_t)given->rows || column >= (uint64_t)given->columns)
        return plw_fail(error, PLW_ERROR_DEVICE_FAULT,
                        "entry %" PRIu64 " is in row %" PRId64 " and column %" PRId64
                        ", counted from zero, of a matrix of %" PRId64 " by %" PRId64,
                        position, (int64_t)row, (int64_t)column, given->rows, given->columns);
    of->add(of, (int64_t)position, (int64_t)(given->transa ? column : row),
            (int64_t)(given->transa ? row : column));
    return PLW_OK;
}

static plw_status add_line(const product *of, int64_t line, plw_error *error)
{
    uint64_t start = index_at(of->given, true, line), end = index_at(of->given, true, line + 1);
    if (start > end || end > (uint64_t)of->given->count)
        return plw_fail(error, PLW_ERROR_DEVICE_FAULT,
                        "offsets %" PRId64 " and %" PRId64
                        " are out of order, or outside the %" PRId64 " entries",
                        line, line + 1, of->given->count);
    for (uint64_t position = start; position < end; position++)
        PLW_TRY(add_entry(of, position, line, error));
    return PLW_OK;
}

static steps steps_of(const plw_dense *dense, bool is_turned)
{
    return is_turned == (dense->is_by_rows != 0) ? (steps){1, dense->leading}
                                                 : (steps){dense->leading, 1};
}

plw_status plw_cpu_multiply_sparse(const plw_call *call, plw_error *error)
{
    const plw_sparse_form *given = &call->as.sparse;
    const product of = {given,
                        plw_scalar_address(call, &given->alpha),
                        plw_scalar_address(call, &given->beta),
                        given->transa ? given->columns : given->rows,
                        steps_of(&given->b, given->transb),
                        steps_of(&given->c, false),
                        arithmetic[given->type].add};
    arithmetic[given->type].scale(&of);
    if (given->format == PLW_SPARSE_COO) {
        for (int64_t i = 0; i < given->count; i++)
            PLW_TRY(add_entry(&of, i, index_at(given, true, i), error));
        return PLW_OK;
    }
    int64_t lines = given->format == PLW_SPARSE_CSR ? given->rows : given->columns;
    for (int64_t line = 0; line < lines; line++)
        PLW_TRY(add_line(&of, line, error));
    return PLW_OK;
}
