#include "native/backends/cpu/routines/extensions.h"

#include "native/backends/cpu/routines/elements.h"
#include "native/backends/cpu/routines/openblas.h"
#include "native/backends/cpu/routines/short_vectors.h"

#include <complex.h>
#include <math.h>
#include <string.h>

enum {
    BAND_ROWS = 64
};

/* By which LAPACK chooses pivots. */
static double magnitude(double complex number)
{
    return fabs(creal(number)) + fabs(cimag(number));
}

/* The forms of trmm and trsmBatched begin with that of trsm, so a copy of the call has that too.
 * BLAS's trmm works in place, and cuBLAS's need not. */
static void multiply_by_triangle(const plw_call *call)
{
    const plw_trmm_form *given = &call->as.trmm;
    plw_element type = plw_routine_find(call->routine)->types[0];
    int64_t width = plw_element_size(type);
    const char *b = plw_pointer_address(given->b);
    char *c = plw_pointer_address(given->c);
    for (int64_t j = 0; b != c && j < given->n; j++)
        memmove(c + j * given->ldc * width, b + j * given->ldb * width, given->m * width);
    plw_call in_place = *call;
    in_place.as.trsm.b = given->c;
    in_place.as.trsm.ldb = given->ldc;
    plw_openblas_trmm(type, &in_place);
}

static void solve_each_triangle(const plw_call *call)
{
    const plw_trsmBatched_form *given = &call->as.trsmBatched;
    const uint64_t *a = plw_pointer_address(given->a), *b = plw_pointer_address(given->b);
    plw_call one = *call;
    for (int64_t i = 0; i < given->batch; i++) {
        one.as.trsm.a.position = a[i];
        one.as.trsm.b.position = b[i];
        plw_openblas_trsm(plw_routine_find(call->routine)->types[0], &one);
    }
}

/* Of a row of the matrix as it enters a product. An empty matrix has no address to count from. */
static uint64_t start_of_line(const plw_matrices *matrix, bool is_turned, int64_t line)
{
    return matrix->start.position +
           line * (is_turned ? matrix->leading : 1) * plw_element_size(matrix->type);
}

/* What syrk would do with one matrix, by a product for each column of the triangle. */
static void update_triangle(const plw_call *call)
{
    const plw_syrkx_form *given = &call->as.syrkx;
    const plw_element *types = plw_routine_find(call->routine)->types;
    size_t real_size = plw_element_size(types[1]);
    bool is_hermitian = types[0] != types[1];
    int64_t mirror = is_hermitian ? PLW_CONJUGATE_TRANSPOSED : PLW_TRANSPOSED;
    const plw_matrices a = {given->a, types[0], given->lda}, b = {given->b, types[0], given->ldb};
    const plw_matrices c = {given->c, types[0], given->ldc};
    plw_product_form column = {.n = 1, .k = given->k, .a = a, .b = b, .c = c};
    *(given->trans ? &column.transa : &column.transb) = mirror;
    memcpy(&column.alpha, plw_scalar_address(call, &given->alpha), plw_element_size(types[0]));
    memcpy(&column.beta, plw_scalar_address(call, &given->beta), real_size);
    for (int64_t j = 0; j < given->n; j++) {
        int64_t first = given->uplo ? 0 : j;
        column.m = given->uplo ? j + 1 : given->n - j;
        column.a.start.position = start_of_line(&a, given->trans, first);
        column.b.start.position = start_of_line(&b, given->trans, j);
        column.c.start.position = (uintptr_t)plw_cpu_entry(&c, first, j);
        plw_openblas_gemm(&column);
        if (is_hermitian)
            memset((char *)plw_cpu_entry(&c, j, j) + real_size, 0, real_size);
    }
}

static void copy_triangle(const plw_call *call, const plw_tpttr_form *given, bool packs)
{
    const plw_matrices full = {given->full, plw_routine_find(call->routine)->types[0],
                               given->ldfull};
    char *packed = plw_pointer_address(given->a);
    for (int64_t j = 0; j < given->n; j++) {
        size_t size = (given->uplo ? j + 1 : given->n - j) * plw_element_size(full.type);
        void *column = plw_cpu_entry(&full, given->uplo ? 0 : j, j);
        memmove(packs ? packed : column, packs ? column : packed, size);
        packed += size;
    }
}

static void unpack_triangle(const plw_call *call)
{
    copy_triangle(call, &call->as.tpttr, false);
}

static void pack_triangle(const plw_call *call)
{
    const plw_trttp_form *given = &call->as.trttp;
    copy_triangle(
        call, &(plw_tpttr_form){given->uplo, given->n, given->a, given->full, given->ldfull}, true);
}

#define TYPED_FILE "native/backends/cpu/routines/typed_extensions.h"
#include "native/backends/cpu/routines/each_type.h"

/* Each form's function for a type. */
#define FOR_geam(T) geam_##T
#define FOR_dgmm(T) dgmm_##T
#define FOR_getrfBatched(T) getrfBatched_##T
#define FOR_trmm(T) multiply_by_triangle
#define FOR_trsmBatched(T) solve_each_triangle
#define FOR_syrkx(T) update_triangle
#define FOR_tpttr(T) unpack_triangle
#define FOR_trttp(T) pack_triangle

static void (*const extensions[PLW_ROUTINE_END])(const plw_call *) = {
#define PLW_BLAS_EXTENSION(name, form, T, U) [PLW_ROUTINE_##name] = FOR_##form(T),
#define PLW_BLAS_SHORT(name, form, T, U) [PLW_ROUTINE_##name] = plw_cpu_short_##form,
#include "protocol/routines/routines.def"
#define COMPLEX(name, form) [PLW_ROUTINE_C##name] = form##_C, [PLW_ROUTINE_Z##name] = form##_Z
    COMPLEX(dotu, dot),           COMPLEX(dotc, dot),           COMPLEX(gemv, gemv),
    COMPLEX(hemv, symv),          COMPLEX(symv, symv),          COMPLEX(syr2, syr2),
    [PLW_ROUTINE_Ssymv] = symv_S, [PLW_ROUTINE_Dsymv] = symv_D,
};

bool plw_cpu_run_extension(const plw_call *call)
{
    if (extensions[call->routine])
        extensions[call->routine](call);
    return extensions[call->routine] != NULL;
}
