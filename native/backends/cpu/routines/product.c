#include "native/backends/cpu/routines/product.h"

#include "native/backends/cpu/routines/epilogue.h"
#include "native/backends/cpu/routines/openblas.h"

#include <math.h>
#include <string.h>

/* So many products of 8-bit integers add up exactly in a float. */
#define TILE PLW_CPU_RUN_MAX

/* A part of a matrix, as that enters the product. */
typedef struct region {
    int64_t row, column, rows, columns;
} region;

/* The largest tile's sides, and the room for its parts. */
typedef struct tiles {
    int64_t m, n, k;
    double *sums;
    float *partial, *a, *b;
} tiles;

static bool is_whole(const plw_call *call)
{
    const plw_product_form *product = &call->as.product;
    bool has_epilogue =
        call->routine == PLW_ROUTINE_lt_matmul && product->epilogue != PLW_EPILOGUE_NONE;
    return plw_element_size(product->a.type) >= sizeof(float) && !has_epilogue;
}

static tiles sides_of(const plw_product_form *product)
{
    return (tiles){PLW_MIN(product->m, TILE), PLW_MIN(product->n, TILE), PLW_MIN(product->k, TILE)};
}

uint64_t plw_cpu_product_scratch(const plw_call *call)
{
    tiles sides = sides_of(&call->as.product);
    uint64_t floats = sides.m * sides.n + (sides.m + sides.n) * sides.k;
    return is_whole(call) ? 0 : sides.m * sides.n * sizeof(double) + floats * sizeof(float);
}

static tiles lay_out(const plw_product_form *product, void *scratch)
{
    tiles room = sides_of(product);
    room.sums = scratch;
    room.partial = (float *)(room.sums + room.m * room.n);
    room.a = room.partial + room.m * room.n;
    room.b = room.a + room.m * room.k;
    return room;
}

static plw_matrices matrix_at(void *start, int64_t type, int64_t leading)
{
    return (plw_matrices){{.position = (uintptr_t)start}, type, leading};
}

/* As BLAS can take it. A transposed matrix stays so in its tile. */
static plw_matrices load_tile(const plw_matrices *matrix, bool is_turned, region part, float *room)
{
    if (is_turned)
        part = (region){part.column, part.row, part.columns, part.rows};
    if (plw_element_size(matrix->type) >= sizeof(float))
        return matrix_at(plw_cpu_entry(matrix, part.row, part.column), matrix->type,
                         matrix->leading);
    for (int64_t j = 0; j < part.columns; j++)
        plw_cpu_load_floats(matrix->type, plw_cpu_entry(matrix, part.row, part.column + j),
                            room + j * part.rows, part.rows);
    return matrix_at(room, PLW_ELEMENT_S, part.rows);
}

static void sum_tile(const plw_product_form *product, region part, const tiles *room)
{
    bool is_wide = product->a.type == PLW_ELEMENT_D;
    plw_product_form step = {product->transa, product->transb, part.rows, part.columns};
    if (is_wide) {
        step.alpha.wide[0] = step.beta.wide[0] = 1;
        step.c = matrix_at(room->sums, PLW_ELEMENT_D, part.rows);
    } else {
        step.alpha.narrow[0] = 1;
        step.c = matrix_at(room->partial, PLW_ELEMENT_S, part.rows);
    }
    memset(room->sums, 0, part.rows * part.columns * sizeof *room->sums);
    for (int64_t done = 0; done < product->k; done += TILE) {
        step.k = PLW_MIN(TILE, product->k - done);
        step.a = load_tile(&product->a, product->transa,
                           (region){part.row, done, part.rows, step.k}, room->a);
        step.b = load_tile(&product->b, product->transb,
                           (region){done, part.column, step.k, part.columns}, room->b);
        plw_openblas_gemm(&step);
        for (int64_t i = 0; !is_wide && i < part.rows * part.columns; i++)
            room->sums[i] += room->partial[i];
    }
}

static double scale_of(plw_pointer scale)
{
    return scale.position ? plw_cpu_load_one(PLW_ELEMENT_S, plw_pointer_address(scale)) : 1;
}

static void scale_output(const plw_product_form *product, double *values, int64_t count)
{
    float *maximum = plw_pointer_address(product->d_maximum);
    double scale = scale_of(product->d_scale);
    for (int64_t i = 0; i < count; i++) {
        if (maximum)
            *maximum = fmaxf(*maximum, (float)fabs(values[i]));
        values[i] *= scale;
    }
}

/* Also adds up each row of what it stores. */
static void multiply_tile(const plw_product_form *product, region part, const tiles *room,
                          double *row_sums)
{
    double alpha = plw_cpu_load_one(product->scalar_type, &product->alpha) *
                   scale_of(product->a_scale) * scale_of(product->b_scale);
    double beta =
        plw_cpu_load_one(product->scalar_type, &product->beta) * scale_of(product->c_scale);
    double kept[TILE] = {0};
    sum_tile(product, part, room);
    for (int64_t j = 0; j < part.columns; j++) {
        int64_t column = part.column + j;
        double *values = room->sums + j * part.rows;
        if (beta != 0)
            plw_cpu_load_doubles(product->c.type, plw_cpu_entry(&product->c, part.row, column),
                                 kept, part.rows);
        for (int64_t i = 0; i < part.rows; i++)
            values[i] = (alpha == 0 ? 0 : alpha * values[i]) + beta * kept[i];
        plw_cpu_apply_epilogue(product, part.row, column, values, part.rows);
        for (int64_t i = 0; i < part.rows; i++)
            row_sums[i] += values[i];
        if (plw_element_is_8_bit_float(product->d.type))
            scale_output(product, values, part.rows);
        plw_cpu_store_doubles(product->d.type, values, plw_cpu_entry(&product->d, part.row, column),
                              part.rows);
    }
}

static void multiply_by_tiles(const plw_product_form *product, void *scratch)
{
    tiles room = lay_out(product, scratch);
    for (int64_t row = 0; row < product->m; row += TILE) {
        int64_t rows = PLW_MIN(TILE, product->m - row);
        double row_sums[TILE] = {0};
        for (int64_t column = 0; column < product->n; column += TILE) {
            region part = {row, column, rows, PLW_MIN(TILE, product->n - column)};
            multiply_tile(product, part, &room, row_sums);
        }
        if (product->epilogue & PLW_EPILOGUE_SUMS_D)
            plw_cpu_store_doubles(product->bias.type, row_sums,
                                  plw_cpu_entry(&product->bias, row, 0), rows);
    }
    plw_cpu_sum_operand(product);
}

static void multiply_whole(plw_product_form product)
{
    size_t column_size = product.m * plw_element_size(product.d.type);
    bool is_apart = product.c.start.position != product.d.start.position;
    for (int64_t j = 0; is_apart && j < product.n; j++)
        memmove(plw_cpu_entry(&product.d, 0, j), plw_cpu_entry(&product.c, 0, j), column_size);
    product.c = product.d;
    plw_openblas_gemm(&product);
}

static void pick(plw_matrices *matrices, int64_t index, bool is_table)
{
    if (is_table)
        matrices->start.position = ((const uint64_t *)plw_pointer_address(matrices->start))[index];
    else
        matrices->start.position +=
            (uint64_t)index * (uint64_t)matrices->stride * plw_element_size(matrices->type);
}

/* One of the batch, as lt_matmul would have it, with its scalars by value. */
static plw_product_form one_of(const plw_call *call, int64_t index)
{
    const plw_product_form *all = &call->as.product;
    plw_product_form one = *all;
    memcpy(&one.alpha, plw_scalar_address(call, &all->alpha), plw_element_size(all->scalar_type));
    memcpy(&one.beta, plw_scalar_address(call, &all->beta), plw_element_size(all->scalar_type));
    if (call->routine != PLW_ROUTINE_lt_matmul) {
        one.d = one.c;
        one.epilogue = PLW_EPILOGUE_NONE;
        one.a_scale = one.b_scale = one.c_scale = (plw_pointer){0};
    }
    plw_matrices *operands[] = {&one.a, &one.b, &one.c, &one.d};
    for (size_t i = 0; i < PLW_COUNT(operands); i++)
        pick(operands[i], index, call->routine == PLW_ROUTINE_gemm_by_tables);
    pick(&one.bias, index, false);
    if (one.epilogue & (PLW_EPILOGUE_RELU | PLW_EPILOGUE_DRELU)) {
        one.aux.type = PLW_ELEMENT_INT8;
        one.aux.stride /= 8;
    }
    pick(&one.aux, index, false);
    return one;
}

void plw_cpu_multiply(const plw_call *call, void *scratch)
{
    float *maximum = plw_pointer_address(call->as.product.d_maximum);
    if (call->routine == PLW_ROUTINE_lt_matmul && maximum)
        *maximum = 0;
    for (int64_t i = 0; i < call->as.product.batch; i++) {
        plw_product_form one = one_of(call, i);
        if (is_whole(call))
            multiply_whole(one);
        else
            multiply_by_tiles(&one, scratch);
    }
}
