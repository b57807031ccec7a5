/* The routines that are not left to OpenBLAS, for one type. Some of its kernels for them read
 * beyond their operands, and its complex syr2 misplaces a vector whose step is negative.
 * typed_extensions.h includes it. Those that are inline are used only for complex types. */

#define AT(vector, count, index)                                                                   \
    ((NUMBER *)plw_pointer_address(given->vector))[plw_cpu_place(count, given->inc##vector, index)]

static NUMBER TYPED(scalar)(const plw_call *call, const plw_scalar *scalar)
{
    NUMBER value;
    memcpy(&value, plw_scalar_address(call, scalar), sizeof value);
    return value;
}

static inline void TYPED(dot)(const plw_call *call)
{
    const plw_dot_form *given = &call->as.dot;
    bool conjugates = call->routine == PLW_ROUTINE_Cdotc || call->routine == PLW_ROUTINE_Zdotc;
    double complex sum = 0;
    for (int64_t i = 0; i < given->n; i++)
        sum += (conjugates ? conj(AT(x, given->n, i)) : AT(x, given->n, i)) * AT(y, given->n, i);
    *(NUMBER *)plw_pointer_address(given->result) = (NUMBER)sum;
}

static inline void TYPED(gemv)(const plw_call *call)
{
    const plw_gemv_form *given = &call->as.gemv;
    const NUMBER *a = plw_pointer_address(given->a);
    NUMBER alpha = TYPED(scalar)(call, &given->alpha), beta = TYPED(scalar)(call, &given->beta);
    int64_t m = given->m, n = given->n, y_count = given->trans ? n : m;
    for (int64_t i = 0; m > 0 && n > 0 && i < y_count; i++)
        AT(y, y_count, i) = beta == 0 ? 0 : beta * AT(y, y_count, i);
    for (int64_t j = 0; alpha != 0 && j < n; j++) {
        for (int64_t i = 0; i < m; i++) {
            NUMBER entry = a[i + j * given->lda];
            if (given->trans == PLW_AS_STORED)
                AT(y, m, i) += alpha * AT(x, n, j) * entry;
            else
                AT(y, n, j) += alpha * AT(x, m, i) *
                               (given->trans == PLW_TRANSPOSED ? entry : (NUMBER)conj(entry));
        }
    }
}

/* For hemv too. */
static void TYPED(symv)(const plw_call *call)
{
    const plw_symv_form *given = &call->as.symv;
    const NUMBER *a = plw_pointer_address(given->a);
    NUMBER alpha = TYPED(scalar)(call, &given->alpha), beta = TYPED(scalar)(call, &given->beta);
    bool is_hermitian = call->routine == PLW_ROUTINE_Chemv || call->routine == PLW_ROUTINE_Zhemv;
    int64_t n = given->n;
    for (int64_t i = 0; i < n; i++)
        AT(y, n, i) = beta == 0 ? 0 : beta * AT(y, n, i);
    for (int64_t j = 0; alpha != 0 && j < n; j++) {
        const NUMBER *column = a + j * given->lda;
        NUMBER factor = alpha * AT(x, n, j);
        NUMBER sum = (is_hermitian ? (NUMBER)creal(column[j]) : column[j]) * AT(x, n, j);
        for (int64_t i = given->uplo ? 0 : j + 1; i < (given->uplo ? j : n); i++) {
            AT(y, n, i) += factor * column[i];
            sum += (is_hermitian ? (NUMBER)conj(column[i]) : column[i]) * AT(x, n, i);
        }
        AT(y, n, j) += alpha * sum;
    }
}

static inline void TYPED(syr2)(const plw_call *call)
{
    const plw_syr2_form *given = &call->as.syr2;
    NUMBER alpha = TYPED(scalar)(call, &given->alpha), *a = plw_pointer_address(given->a);
    int64_t n = given->n;
    for (int64_t j = 0; alpha != 0 && j < n; j++) {
        for (int64_t i = given->uplo ? 0 : j; i < (given->uplo ? j + 1 : n); i++)
            a[i + j * given->lda] +=
                alpha * (AT(x, n, i) * AT(y, n, j) + AT(y, n, i) * AT(x, n, j));
    }
}

#undef AT
