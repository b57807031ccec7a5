/* The survey of a general matrix product. */
#include "protocol/routines/extents.h"

#include <inttypes.h>

/* The types that cuBLAS documents. */
static const struct combination {
    int compute;
    plw_element scalars, inputs, output;
    bool needs_lt;
} combinations[] = {
    {PLW_COMPUTE_16F, PLW_ELEMENT_HALF, PLW_ELEMENT_HALF, PLW_ELEMENT_HALF},
    {PLW_COMPUTE_32I, PLW_ELEMENT_I, PLW_ELEMENT_INT8, PLW_ELEMENT_I},
    {PLW_COMPUTE_32I, PLW_ELEMENT_S, PLW_ELEMENT_INT8, PLW_ELEMENT_INT8, true},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_HALF, PLW_ELEMENT_HALF},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_HALF, PLW_ELEMENT_S},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_BFLOAT16, PLW_ELEMENT_BFLOAT16},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_BFLOAT16, PLW_ELEMENT_S},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_INT8, PLW_ELEMENT_S},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_S, PLW_ELEMENT_S},
    {PLW_COMPUTE_32F, PLW_ELEMENT_C, PLW_ELEMENT_C, PLW_ELEMENT_C},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_E4M3, PLW_ELEMENT_HALF, true},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_E4M3, PLW_ELEMENT_BFLOAT16, true},
    {PLW_COMPUTE_32F, PLW_ELEMENT_S, PLW_ELEMENT_E4M3, PLW_ELEMENT_S, true},
    {PLW_COMPUTE_64F, PLW_ELEMENT_D, PLW_ELEMENT_D, PLW_ELEMENT_D},
    {PLW_COMPUTE_64F, PLW_ELEMENT_Z, PLW_ELEMENT_Z, PLW_ELEMENT_Z},
};

static int64_t plain_compute(int64_t compute)
{
    switch (compute) {
    case PLW_COMPUTE_16F_PEDANTIC:
        return PLW_COMPUTE_16F;
    case PLW_COMPUTE_32F_PEDANTIC:
    case PLW_COMPUTE_32F_FAST_16F:
    case PLW_COMPUTE_32F_FAST_16BF:
    case PLW_COMPUTE_32F_FAST_TF32:
        return PLW_COMPUTE_32F;
    case PLW_COMPUTE_64F_PEDANTIC:
        return PLW_COMPUTE_64F;
    case PLW_COMPUTE_32I_PEDANTIC:
        return PLW_COMPUTE_32I;
    default:
        return compute;
    }
}

/* Its c has 16 bits. */
static bool has_8_bit_output(const plw_product_form *product)
{
    int64_t a = product->a.type, b = product->b.type, d = product->d.type;
    return plw_element_is_8_bit_float(d) && (d == a || d == b) &&
           plw_element_size(product->c.type) == 2;
}

static bool has_known_types(const plw_product_form *product, bool is_lt)
{
    int64_t a = product->a.type, b = product->b.type;
    /* One of the two may be the other 8-bit float. */
    if (a == PLW_ELEMENT_E5M2 && b == PLW_ELEMENT_E4M3)
        a = b;
    if (b == PLW_ELEMENT_E5M2 && a == PLW_ELEMENT_E4M3)
        b = a;
    if (a != b || (is_lt && product->d.type != product->c.type && !has_8_bit_output(product)))
        return false;
    for (size_t i = 0; i < PLW_COUNT(combinations); i++) {
        const struct combination *known = &combinations[i];
        if (known->compute == plain_compute(product->compute) && known->inputs == a &&
            known->scalars == product->scalar_type && known->output == product->c.type)
            return is_lt || !known->needs_lt;
    }
    return false;
}

static void check_types(plw_survey *survey, const plw_product_form *product, bool is_lt)
{
    if (!has_known_types(product, is_lt))
        plw_survey_refuse(survey, PLW_ERROR_UNSUPPORTED,
                          "no product takes the types %" PRId64 " and %" PRId64 " to %" PRId64
                          " with the compute type %" PRId64,
                          product->a.type, product->b.type,
                          is_lt ? product->d.type : product->c.type, product->compute);
    if (plain_compute(product->compute) == PLW_COMPUTE_32I &&
        (product->a.leading % 4 != 0 || product->b.leading % 4 != 0))
        plw_survey_refuse(survey, PLW_ERROR_UNSUPPORTED,
                          "a product of integers needs lda and ldb to be multiples of 4");
}

static uint64_t repeat_for_batch(plw_survey *survey, const plw_matrices *matrices, uint64_t extent)
{
    int64_t batch = survey->call->as.product.batch;
    if (batch > 1 && matrices->stride < 0)
        plw_survey_refuse(survey, PLW_ERROR_UNSUPPORTED, "a batch cannot have a negative stride");
    return plw_extent_repeat(extent, batch, (uint64_t)matrices->stride);
}

/* `name` is that of the leading dimension, which ends with that of the matrix. */
static void add_matrices(plw_survey *survey, const char *name, const plw_matrices *matrices,
                         plw_operand_use access, int64_t rows, int64_t columns)
{
    uint64_t extent = plw_survey_columns(survey, name, rows, columns, matrices->leading);
    name += sizeof "ld" - 1;
    if (survey->call->routine == PLW_ROUTINE_gemm_by_tables)
        plw_survey_table(survey, name, &matrices->start, matrices->type,
                         access == PLW_USE_WRITE ? PLW_USE_WRITE_TABLE : PLW_USE_READ_TABLE,
                         survey->call->as.product.batch, extent);
    else
        plw_survey_array(survey, name, &matrices->start, matrices->type, access,
                         repeat_for_batch(survey, matrices, extent));
}

static bool is_epilogue(int64_t bits)
{
    if (bits & (PLW_EPILOGUE_RELU | PLW_EPILOGUE_GELU))
        bits &= ~(PLW_EPILOGUE_BIAS | PLW_EPILOGUE_AUX);
    switch (bits) {
    case PLW_EPILOGUE_NONE:
    case PLW_EPILOGUE_BIAS:
    case PLW_EPILOGUE_RELU:
    case PLW_EPILOGUE_GELU:
    case PLW_EPILOGUE_DRELU | PLW_EPILOGUE_AUX:
    case PLW_EPILOGUE_DRELU | PLW_EPILOGUE_AUX | PLW_EPILOGUE_SUMS_D:
    case PLW_EPILOGUE_DGELU | PLW_EPILOGUE_AUX:
    case PLW_EPILOGUE_DGELU | PLW_EPILOGUE_AUX | PLW_EPILOGUE_SUMS_D:
    case PLW_EPILOGUE_SUMS_A:
    case PLW_EPILOGUE_SUMS_B:
        return true;
    default:
        return false;
    }
}

static void add_bias(plw_survey *survey, const plw_product_form *product)
{
    const plw_matrices *bias = &product->bias;
    int64_t count = product->epilogue == PLW_EPILOGUE_SUMS_B ? product->n : product->m;
    if (plw_element_is_complex(bias->type) || plw_element_size(bias->type) < 2 ||
        bias->type == PLW_ELEMENT_INT64)
        plw_survey_refuse(survey, PLW_ERROR_UNSUPPORTED, "a bias cannot have the type %" PRId64,
                          bias->type);
    plw_survey_array(survey, "bias", &bias->start, bias->type, PLW_USE_READ,
                     repeat_for_batch(survey, bias, (uint64_t)count));
}

static void add_aux(plw_survey *survey, const plw_product_form *product)
{
    const plw_matrices *aux = &product->aux;
    bool is_mask = product->epilogue & (PLW_EPILOGUE_RELU | PLW_EPILOGUE_DRELU);
    int64_t multiple = is_mask ? 128 : 8;
    if (aux->leading % multiple != 0 || aux->stride % multiple != 0)
        plw_survey_refuse(survey, PLW_ERROR_INVALID_ARGUMENT,
                          "the auxiliary matrix's strides must be multiples of %" PRId64, multiple);
    if (!is_mask && aux->type != product->d.type)
        plw_survey_refuse(survey, PLW_ERROR_UNSUPPORTED, "the auxiliary matrix needs d's type");
    uint64_t extent = plw_survey_columns(survey, "the auxiliary matrix's leading dimension",
                                         product->m, product->n, aux->leading);
    extent = repeat_for_batch(survey, aux, extent);
    if (is_mask && extent != UINT64_MAX)
        extent = extent / 8 + (extent % 8 != 0);
    plw_survey_array(survey, "aux", &aux->start, is_mask ? PLW_ELEMENT_INT8 : aux->type,
                     PLW_USE_READ, extent);
}

/* Nothing of an epilogue is done where d is empty, so none of its arrays counts as written. */
static void add_epilogue(plw_survey *survey, const plw_product_form *product)
{
    int64_t epilogue = product->epilogue;
    if (!is_epilogue(epilogue))
        plw_survey_refuse(survey, PLW_ERROR_INVALID_ARGUMENT, "%" PRId64 " is no epilogue",
                          epilogue);
    bool takes_epilogues =
        !plw_element_is_complex(product->d.type) && product->d.type != PLW_ELEMENT_I;
    if (epilogue != PLW_EPILOGUE_NONE && !takes_epilogues)
        plw_survey_refuse(survey, PLW_ERROR_UNSUPPORTED,
                          "a product of this type can have no epilogue");
    if (plw_epilogue_has_bias(epilogue))
        add_bias(survey, product);
    if (epilogue & PLW_EPILOGUE_AUX)
        add_aux(survey, product);
}

static void add_scale(plw_survey *survey, const char *name, const plw_pointer *scale, int64_t type)
{
    size_t before = survey->operand_count;
    plw_survey_array(survey, name, scale, PLW_ELEMENT_S, PLW_USE_READ_IF_GIVEN, 1);
    if (survey->operand_count > before && !plw_element_is_8_bit_float(type))
        plw_survey_refuse(survey, PLW_ERROR_INVALID_ARGUMENT, "%s is only for 8-bit floats", name);
}

static void add_scales(plw_survey *survey, const plw_product_form *product)
{
    add_scale(survey, "a's scale", &product->a_scale, product->a.type);
    add_scale(survey, "b's scale", &product->b_scale, product->a.type);
    add_scale(survey, "c's scale", &product->c_scale, product->a.type);
    add_scale(survey, "d's scale", &product->d_scale, product->d.type);
    add_scale(survey, "d's maximum", &product->d_maximum, product->d.type);
}

/* Where beta is zero, d stands in for a c that is left out, unless its type differs. */
static plw_operand_use use_of_addend(const plw_call *call)
{
    const plw_product_form *product = &call->as.product;
    bool is_unused = !call->has_device_scalars && product->beta.narrow[0] == 0;
    return is_unused && has_8_bit_output(product) ? PLW_USE_READ_IF_GIVEN : PLW_USE_READ;
}

void plw_survey_product(plw_survey *survey)
{
    const plw_product_form *product = &survey->call->as.product;
    bool is_lt = survey->call->routine == PLW_ROUTINE_lt_matmul;
    bool turns_a = plw_survey_integer(survey, PLW_RULE_OPERATION, "transa", product->transa);
    bool turns_b = plw_survey_integer(survey, PLW_RULE_OPERATION, "transb", product->transb);
    int64_t m = plw_survey_integer(survey, PLW_RULE_SIZE, "m", product->m);
    int64_t n = plw_survey_integer(survey, PLW_RULE_SIZE, "n", product->n);
    int64_t k = plw_survey_integer(survey, PLW_RULE_SIZE, "k", product->k);
    plw_survey_integer(survey, PLW_RULE_SIZE, "the batch's count", product->batch);
    add_matrices(survey, "lda", &product->a, PLW_USE_READ, turns_a ? k : m, turns_a ? m : k);
    add_matrices(survey, "ldb", &product->b, PLW_USE_READ, turns_b ? n : k, turns_b ? k : n);
    add_matrices(survey, "ldc", &product->c, is_lt ? use_of_addend(survey->call) : PLW_USE_WRITE, m,
                 n);
    check_types(survey, product, is_lt);
    plw_survey_scalar(survey, "alpha", &product->alpha, product->scalar_type);
    plw_survey_scalar(survey, "beta", &product->beta, product->scalar_type);
    if (!is_lt)
        return;
    add_matrices(survey, "ldd", &product->d, PLW_USE_WRITE, m, n);
    add_epilogue(survey, product);
    add_scales(survey, product);
}
