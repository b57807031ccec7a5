/* The parameters of BLAS's routines, in cuBLAS's order, which is also Fortran's. A call's struct,
 * its checks, the program's function and each backend's call all come from these lists of
 *
 *   X(INTEGER, rule, name)                   the rules are plw_integer_rule's
 *   X(SCALAR, type, name)                    by value, or in device memory
 *   X(ARRAY, type, access, name, extent)     the accesses are plw_operand_use's
 *
 * An extent counts elements, and is one of STEPS(count, step), COLUMNS(rows, columns, leading
 * dimension), PLAIN(count) and, for a table of pointers, EACH(count, extent). */
#ifndef PLW_PROTOCOL_ROUTINES_BLAS_FORMS_H
#define PLW_PROTOCOL_ROUTINES_BLAS_FORMS_H
// clang-format off

#define PLW_EACH_BLAS_FORM(X) \
    X(reduce) X(axpy) X(copy) X(swap) X(scal) X(dot) X(rot) X(complex_rot) X(rotg) X(rotm) X(rotmg) \
    X(gemv) X(gbmv) X(symv) X(sbmv) X(spmv) X(trmv) X(tbmv) X(tpmv) X(ger) X(syr) X(syr2) X(spr) X(spr2) \
    X(symm) X(syrk) X(syr2k) X(trsm) X(trmm) X(geam) X(dgmm) X(trsmBatched) X(getrfBatched) \
    X(syrkx) X(tpttr) X(trttp)

#define PLW_SIZE(X, name) X(INTEGER, SIZE, name)
/* Level 1 takes any count and any step. */
#define PLW_SEQUENCE(X, T, access, x) X(ARRAY, T, access, x, STEPS(n, inc##x)) X(INTEGER, ANY, inc##x)
#define PLW_FORWARD_SEQUENCE(X, T, access) X(ARRAY, T, access, x, STEPS(n, incx)) X(INTEGER, FORWARD, incx)
#define PLW_VECTOR(X, T, access, x, count) X(ARRAY, T, access, x, STEPS(count, inc##x)) X(INTEGER, STEP, inc##x)
#define PLW_MATRIX(X, T, access, a, rows, columns) \
    X(ARRAY, T, access, a, COLUMNS(rows, columns, ld##a)) PLW_SIZE(X, ld##a)
/* A matrix that has these rows and columns once the operation is applied to it. */
#define PLW_OPERAND(X, T, a, operation, rows, columns) \
    PLW_MATRIX(X, T, READ, a, (operation) ? (columns) : (rows), (operation) ? (rows) : (columns))
#define PLW_TABLE(X, T, access, a, rows, columns) \
    X(ARRAY, T, access, a, EACH(batch, COLUMNS(rows, columns, ld##a))) PLW_SIZE(X, ld##a)
#define PLW_PACKED(X, T, access) X(ARRAY, T, access, a, PLAIN((n + 1) * n / 2))
#define PLW_TRIANGLE(X) X(INTEGER, FILL, uplo) X(INTEGER, OPERATION, trans) X(INTEGER, DIAGONAL, diag)
#define PLW_SYMMETRIC(X) X(INTEGER, FILL, uplo) PLW_SIZE(X, n)
#define PLW_SIDED_TRIANGLE(X, T) \
    X(INTEGER, SIDE, side) PLW_TRIANGLE(X) PLW_SIZE(X, m) PLW_SIZE(X, n) X(SCALAR, T, alpha)
/* The x and y of y = alpha a x + beta y. */
#define PLW_TIMES_VECTOR(X, T, x_count, y_count) \
    PLW_VECTOR(X, T, READ, x, x_count) X(SCALAR, T, beta) PLW_VECTOR(X, T, WRITE, y, y_count)
#define PLW_SEQUENCES(X, T, x_access, y_access) PLW_SEQUENCE(X, T, x_access, x) PLW_SEQUENCE(X, T, y_access, y)

#define PLW_FORM_reduce(X, T, U) \
    X(INTEGER, ANY, n) PLW_FORWARD_SEQUENCE(X, T, READ) X(ARRAY, U, RESULT, result, PLAIN(1))
#define PLW_FORM_axpy(X, T, U) X(INTEGER, ANY, n) X(SCALAR, U, alpha) PLW_SEQUENCES(X, T, READ, WRITE)
#define PLW_FORM_copy(X, T, U) X(INTEGER, ANY, n) PLW_SEQUENCES(X, T, READ, WRITE)
#define PLW_FORM_swap(X, T, U) X(INTEGER, ANY, n) PLW_SEQUENCES(X, T, WRITE, WRITE)
#define PLW_FORM_scal(X, T, U) X(INTEGER, ANY, n) X(SCALAR, U, alpha) PLW_FORWARD_SEQUENCE(X, T, WRITE)
#define PLW_FORM_dot(X, T, U) \
    X(INTEGER, ANY, n) PLW_SEQUENCES(X, T, READ, READ) X(ARRAY, T, RESULT, result, PLAIN(1))
#define PLW_FORM_rot(X, T, U) PLW_FORM_swap(X, T, U) X(SCALAR, U, c) X(SCALAR, U, s)
#define PLW_FORM_complex_rot(X, T, U) PLW_FORM_swap(X, T, U) X(SCALAR, U, c) X(SCALAR, T, s)
#define PLW_FORM_rotg(X, T, U) \
    X(ARRAY, T, WRITE_SCALARS, a, PLAIN(1)) X(ARRAY, T, WRITE_SCALARS, b, PLAIN(1)) \
    X(ARRAY, U, WRITE_SCALARS, c, PLAIN(1)) X(ARRAY, T, WRITE_SCALARS, s, PLAIN(1))
#define PLW_FORM_rotm(X, T, U) PLW_FORM_swap(X, T, U) X(ARRAY, T, READ_SCALARS, param, PLAIN(5))
#define PLW_FORM_rotmg(X, T, U) \
    X(ARRAY, T, WRITE_SCALARS, d1, PLAIN(1)) X(ARRAY, T, WRITE_SCALARS, d2, PLAIN(1)) \
    X(ARRAY, T, WRITE_SCALARS, x1, PLAIN(1)) X(ARRAY, T, READ_SCALARS, y1, PLAIN(1)) \
    X(ARRAY, T, WRITE_SCALARS, param, PLAIN(5))

#define PLW_FORM_gemv(X, T, U) \
    X(INTEGER, OPERATION, trans) PLW_SIZE(X, m) PLW_SIZE(X, n) X(SCALAR, T, alpha) \
    PLW_MATRIX(X, T, READ, a, m, n) PLW_TIMES_VECTOR(X, T, trans ? m : n, trans ? n : m)
#define PLW_FORM_gbmv(X, T, U) \
    X(INTEGER, OPERATION, trans) PLW_SIZE(X, m) PLW_SIZE(X, n) PLW_SIZE(X, kl) PLW_SIZE(X, ku) X(SCALAR, T, alpha) \
    PLW_MATRIX(X, T, READ, a, kl + ku + 1, n) PLW_TIMES_VECTOR(X, T, trans ? m : n, trans ? n : m)
#define PLW_FORM_symv(X, T, U) \
    PLW_SYMMETRIC(X) X(SCALAR, T, alpha) PLW_MATRIX(X, T, READ, a, n, n) PLW_TIMES_VECTOR(X, T, n, n)
#define PLW_FORM_sbmv(X, T, U) \
    PLW_SYMMETRIC(X) PLW_SIZE(X, k) X(SCALAR, T, alpha) PLW_MATRIX(X, T, READ, a, k + 1, n) PLW_TIMES_VECTOR(X, T, n, n)
#define PLW_FORM_spmv(X, T, U) PLW_SYMMETRIC(X) X(SCALAR, T, alpha) PLW_PACKED(X, T, READ) PLW_TIMES_VECTOR(X, T, n, n)
#define PLW_FORM_trmv(X, T, U) \
    PLW_TRIANGLE(X) PLW_SIZE(X, n) PLW_MATRIX(X, T, READ, a, n, n) PLW_VECTOR(X, T, WRITE, x, n)
#define PLW_FORM_tbmv(X, T, U) \
    PLW_TRIANGLE(X) PLW_SIZE(X, n) PLW_SIZE(X, k) PLW_MATRIX(X, T, READ, a, k + 1, n) PLW_VECTOR(X, T, WRITE, x, n)
#define PLW_FORM_tpmv(X, T, U) PLW_TRIANGLE(X) PLW_SIZE(X, n) PLW_PACKED(X, T, READ) PLW_VECTOR(X, T, WRITE, x, n)
#define PLW_FORM_ger(X, T, U) \
    PLW_SIZE(X, m) PLW_SIZE(X, n) X(SCALAR, T, alpha) PLW_VECTOR(X, T, READ, x, m) PLW_VECTOR(X, T, READ, y, n) \
    PLW_MATRIX(X, T, WRITE, a, m, n)
#define PLW_RANK_1(X, T, U) PLW_SYMMETRIC(X) X(SCALAR, U, alpha) PLW_VECTOR(X, T, READ, x, n)
#define PLW_RANK_2(X, T) PLW_RANK_1(X, T, T) PLW_VECTOR(X, T, READ, y, n)
#define PLW_FORM_syr(X, T, U) PLW_RANK_1(X, T, U) PLW_MATRIX(X, T, WRITE, a, n, n)
#define PLW_FORM_syr2(X, T, U) PLW_RANK_2(X, T) PLW_MATRIX(X, T, WRITE, a, n, n)
#define PLW_FORM_spr(X, T, U) PLW_RANK_1(X, T, U) PLW_PACKED(X, T, WRITE)
#define PLW_FORM_spr2(X, T, U) PLW_RANK_2(X, T) PLW_PACKED(X, T, WRITE)

#define PLW_SIDED_MATRIX(X, T) PLW_MATRIX(X, T, READ, a, side ? n : m, side ? n : m)
#define PLW_FORM_symm(X, T, U) \
    X(INTEGER, SIDE, side) X(INTEGER, FILL, uplo) PLW_SIZE(X, m) PLW_SIZE(X, n) X(SCALAR, T, alpha) \
    PLW_SIDED_MATRIX(X, T) PLW_MATRIX(X, T, READ, b, m, n) X(SCALAR, T, beta) PLW_MATRIX(X, T, WRITE, c, m, n)
#define PLW_RANK_K(X, T, Alpha) \
    X(INTEGER, FILL, uplo) X(INTEGER, MIRRORING, trans) PLW_SIZE(X, n) PLW_SIZE(X, k) X(SCALAR, Alpha, alpha) \
    PLW_OPERAND(X, T, a, trans, n, k)
#define PLW_FORM_syrk(X, T, U) PLW_RANK_K(X, T, U) X(SCALAR, U, beta) PLW_MATRIX(X, T, WRITE, c, n, n)
#define PLW_FORM_syr2k(X, T, U) \
    PLW_RANK_K(X, T, T) PLW_OPERAND(X, T, b, trans, n, k) X(SCALAR, U, beta) PLW_MATRIX(X, T, WRITE, c, n, n)
#define PLW_FORM_trsm(X, T, U) PLW_SIDED_TRIANGLE(X, T) PLW_SIDED_MATRIX(X, T) PLW_MATRIX(X, T, WRITE, b, m, n)
#define PLW_FORM_trmm(X, T, U) \
    PLW_SIDED_TRIANGLE(X, T) PLW_SIDED_MATRIX(X, T) PLW_MATRIX(X, T, READ, b, m, n) PLW_MATRIX(X, T, WRITE, c, m, n)
#define PLW_FORM_geam(X, T, U) \
    X(INTEGER, OPERATION, transa) X(INTEGER, OPERATION, transb) PLW_SIZE(X, m) PLW_SIZE(X, n) \
    X(SCALAR, T, alpha) PLW_OPERAND(X, T, a, transa, m, n) X(SCALAR, T, beta) PLW_OPERAND(X, T, b, transb, m, n) \
    PLW_MATRIX(X, T, WRITE, c, m, n)
#define PLW_FORM_dgmm(X, T, U) \
    X(INTEGER, SIDE, side) PLW_SIZE(X, m) PLW_SIZE(X, n) PLW_MATRIX(X, T, READ, a, m, n) \
    X(ARRAY, T, READ, x, STEPS(side ? n : m, incx)) X(INTEGER, ANY, incx) PLW_MATRIX(X, T, WRITE, c, m, n)
#define PLW_FORM_trsmBatched(X, T, U) \
    PLW_SIDED_TRIANGLE(X, T) PLW_TABLE(X, T, READ_TABLE, a, side ? n : m, side ? n : m) \
    PLW_TABLE(X, T, WRITE_TABLE, b, m, n) PLW_SIZE(X, batch)
#define PLW_FORM_getrfBatched(X, T, U) \
    PLW_SIZE(X, n) PLW_TABLE(X, T, WRITE_TABLE, a, n, n) X(ARRAY, I, WRITE_IF_GIVEN, pivots, PLAIN(n * batch)) \
    X(ARRAY, I, WRITE_IF_GIVEN, info, PLAIN(batch)) PLW_SIZE(X, batch)
#define PLW_FORM_syrkx PLW_FORM_syr2k
#define PLW_FORM_tpttr(X, T, U) PLW_SYMMETRIC(X) PLW_PACKED(X, T, READ) PLW_MATRIX(X, T, WRITE, full, n, n)
#define PLW_FORM_trttp(X, T, U) PLW_SYMMETRIC(X) PLW_MATRIX(X, T, READ, full, n, n) PLW_PACKED(X, T, WRITE)

#endif
