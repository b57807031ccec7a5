/* A sparse product's arithmetic for one type. each_type.h includes it. */

static void TYPED(scale)(const product *of)
{
    NUMBER beta, *c = plw_pointer_address(of->given->c.start);
    memcpy(&beta, of->beta, sizeof beta);
    for (int64_t j = 0; j < of->given->n; j++) {
        for (int64_t i = 0; i < of->m; i++) {
            NUMBER *entry = &c[i * of->c.down + j * of->c.across];
            *entry = beta == 0 ? 0 : beta * *entry;
        }
    }
}

static void TYPED(add)(const product *of, int64_t position, int64_t row, int64_t column)
{
    const plw_sparse_form *given = of->given;
    const NUMBER *b = (const NUMBER *)plw_pointer_address(given->b.start) + column * of->b.down;
    NUMBER *c = (NUMBER *)plw_pointer_address(given->c.start) + row * of->c.down;
    NUMBER factor, value = ((const NUMBER *)plw_pointer_address(given->values))[position];
    memcpy(&factor, of->alpha, sizeof factor);
    factor *= given->transa == PLW_CONJUGATE_TRANSPOSED ? (NUMBER)conj(value) : value;
    for (int64_t j = 0; j < given->n; j++) {
        NUMBER term = b[j * of->b.across];
        c[j * of->c.across] +=
            factor * (given->transb == PLW_CONJUGATE_TRANSPOSED ? (NUMBER)conj(term) : term);
    }
}
