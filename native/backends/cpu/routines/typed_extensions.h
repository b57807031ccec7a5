/* The extensions for one type. each_type.h includes it. */
#include "native/backends/cpu/routines/typed_stand_ins.h"

static NUMBER TYPED(entry)(const NUMBER *matrix, int64_t leading, int64_t operation, int64_t row,
                           int64_t column)
{
    if (operation == PLW_AS_STORED)
        return matrix[row + column * leading];
    NUMBER entry = matrix[column + row * leading];
    return operation == PLW_CONJUGATE_TRANSPOSED ? (NUMBER)conj(entry) : entry;
}

/* Rows go in bands, so that a transposed matrix stays in the cache. */
static void TYPED(geam)(const plw_call *call)
{
    const plw_geam_form *given = &call->as.geam;
    NUMBER alpha = TYPED(scalar)(call, &given->alpha), beta = TYPED(scalar)(call, &given->beta);
    const NUMBER *a = plw_pointer_address(given->a), *b = plw_pointer_address(given->b);
    NUMBER *c = plw_pointer_address(given->c);
    for (int64_t band = 0; band < given->m; band += BAND_ROWS) {
        for (int64_t j = 0; j < given->n; j++) {
            for (int64_t i = band; i < PLW_MIN(band + BAND_ROWS, given->m); i++) {
                NUMBER sum = 0;
                if (alpha != 0)
                    sum = alpha * TYPED(entry)(a, given->lda, given->transa, i, j);
                if (beta != 0)
                    sum += beta * TYPED(entry)(b, given->ldb, given->transb, i, j);
                c[i + j * given->ldc] = sum;
            }
        }
    }
}

static void TYPED(dgmm)(const plw_call *call)
{
    const plw_dgmm_form *given = &call->as.dgmm;
    const NUMBER *a = plw_pointer_address(given->a), *x = plw_pointer_address(given->x);
    NUMBER *c = plw_pointer_address(given->c);
    int64_t count = given->side ? given->n : given->m;
    for (int64_t j = 0; j < given->n; j++) {
        for (int64_t i = 0; i < given->m; i++)
            c[i + j * given->ldc] =
                a[i + j * given->lda] * x[plw_cpu_place(count, given->incx, given->side ? j : i)];
    }
}

/* Brings the largest of a column, from the diagonal down, to the diagonal. Gives its row. */
static int64_t TYPED(pivot)(NUMBER *a, int64_t n, int64_t leading, int64_t column)
{
    int64_t best = column;
    for (int64_t i = column + 1; i < n; i++) {
        if (magnitude(a[i + column * leading]) > magnitude(a[best + column * leading]))
            best = i;
    }
    for (int64_t j = 0; j < n; j++) {
        NUMBER displaced = a[column + j * leading];
        a[column + j * leading] = a[best + j * leading];
        a[best + j * leading] = displaced;
    }
    return best;
}

/* Gives the first place on the diagonal, from 1, that is zero, or else zero. */
static int TYPED(factorise)(NUMBER *a, int64_t n, int64_t leading, int *pivots)
{
    int first_zero = 0;
    for (int64_t k = 0; k < n; k++) {
        if (pivots)
            pivots[k] = (int)TYPED(pivot)(a, n, leading, k) + 1;
        NUMBER *column = a + k * leading;
        if (column[k] == 0) {
            first_zero = first_zero ? first_zero : (int)k + 1;
            continue;
        }
        for (int64_t i = k + 1; i < n; i++)
            column[i] /= column[k];
        for (int64_t j = k + 1; j < n; j++) {
            for (int64_t i = k + 1; i < n; i++)
                a[i + j * leading] -= column[i] * a[k + j * leading];
        }
    }
    return first_zero;
}

static void TYPED(getrfBatched)(const plw_call *call)
{
    const plw_getrfBatched_form *given = &call->as.getrfBatched;
    NUMBER *const *matrices = (NUMBER *const *)plw_pointer_address(given->a);
    int *pivots = plw_pointer_address(given->pivots), *info = plw_pointer_address(given->info);
    for (int64_t i = 0; i < given->batch; i++) {
        int first_zero = TYPED(factorise)(matrices[i], given->n, given->lda,
                                          pivots ? pivots + i * given->n : NULL);
        if (info)
            info[i] = first_zero;
    }
}
