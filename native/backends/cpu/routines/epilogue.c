#include "native/backends/cpu/routines/epilogue.h"

#include <math.h>

/* cuBLASLt's GELU is the approximation by tanh. */
static const double GELU_SCALE = 0.7978845608028654; /* the root of 2 / pi */
static const double GELU_CUBIC = 0.044715;

static double gelu_tanh(double x)
{
    return tanh(GELU_SCALE * (x + GELU_CUBIC * x * x * x));
}

static double gelu_slope(double x)
{
    double t = gelu_tanh(x);
    return 0.5 * (1 + t) + 0.5 * x * (1 - t * t) * GELU_SCALE * (1 + 3 * GELU_CUBIC * x * x);
}

static void apply_relu(const plw_product_form *product, int64_t row, int64_t column, double *values,
                       int64_t count)
{
    uint8_t *mask = plw_pointer_address(product->aux.start);
    for (int64_t i = 0; i < count; i++) {
        bool is_kept = values[i] > 0;
        if (product->epilogue & PLW_EPILOGUE_AUX) {
            int64_t position = row + i + column * product->aux.leading;
            uint8_t *byte = &mask[position / 8], bit = (uint8_t)(1 << position % 8);
            if (product->epilogue & PLW_EPILOGUE_DRELU)
                is_kept = *byte & bit;
            else
                *byte = is_kept ? *byte | bit : *byte & ~bit;
        }
        values[i] = is_kept ? values[i] : 0;
    }
}

void plw_cpu_apply_epilogue(const plw_product_form *product, int64_t row, int64_t column,
                            double *values, int64_t count)
{
    const plw_matrices *bias = &product->bias, *aux = &product->aux;
    double loaded[PLW_CPU_RUN_MAX];
    if (product->epilogue & PLW_EPILOGUE_BIAS) {
        plw_cpu_load_doubles(bias->type, plw_cpu_entry(bias, row, 0), loaded, count);
        for (int64_t i = 0; i < count; i++)
            values[i] += loaded[i];
    }
    if (product->epilogue & (PLW_EPILOGUE_RELU | PLW_EPILOGUE_DRELU))
        apply_relu(product, row, column, values, count);
    if (product->epilogue & PLW_EPILOGUE_GELU) {
        if (product->epilogue & PLW_EPILOGUE_AUX)
            plw_cpu_store_doubles(aux->type, values, plw_cpu_entry(aux, row, column), count);
        for (int64_t i = 0; i < count; i++)
            values[i] *= 0.5 * (1 + gelu_tanh(values[i]));
    }
    if (product->epilogue & PLW_EPILOGUE_DGELU) {
        plw_cpu_load_doubles(aux->type, plw_cpu_entry(aux, row, column), loaded, count);
        for (int64_t i = 0; i < count; i++)
            values[i] *= gelu_slope(loaded[i]);
    }
}

void plw_cpu_sum_operand(const plw_product_form *product)
{
    if (!(product->epilogue & (PLW_EPILOGUE_SUMS_A | PLW_EPILOGUE_SUMS_B)))
        return;
    bool is_a = product->epilogue == PLW_EPILOGUE_SUMS_A;
    const plw_matrices *operand = is_a ? &product->a : &product->b;
    bool is_k_along_rows = is_a ? !product->transa : product->transb;
    for (int64_t i = 0; i < (is_a ? product->m : product->n); i++) {
        double sum = 0;
        for (int64_t j = 0; j < product->k; j++) {
            const void *entry =
                is_k_along_rows ? plw_cpu_entry(operand, i, j) : plw_cpu_entry(operand, j, i);
            sum += plw_cpu_load_one(operand->type, entry);
        }
        plw_cpu_store_doubles(product->bias.type, &sum, plw_cpu_entry(&product->bias, i, 0), 1);
    }
}
