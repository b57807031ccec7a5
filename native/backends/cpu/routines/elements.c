#include "native/backends/cpu/routines/elements.h"

#include "native/backends/cpu/short_floats.h"

#include <math.h>
#include <string.h>

static plw_dtype short_dtype(int64_t type)
{
    return type == PLW_ELEMENT_HALF ? PLW_DTYPE_FLOAT16 : PLW_DTYPE_BFLOAT16;
}

/* E5M2 is the upper byte of a half. E4M3 has a bias of 7 and no infinity. */
static float widen_byte(int64_t type, uint8_t bits)
{
    if (type == PLW_ELEMENT_INT8)
        return (int8_t)bits;
    uint16_t half = (uint16_t)(bits << 8);
    if (type == PLW_ELEMENT_E4M3)
        half = (half & 0x8000) | (half & 0x7f00) >> 1;
    float value;
    plw_cpu_widen(PLW_DTYPE_FLOAT16, &half, &value, 1);
    if (type == PLW_ELEMENT_E5M2)
        return value;
    return (bits & 0x7f) == 0x7f ? NAN : value * 0x1p8f;
}

static uint8_t narrow_to_byte(int64_t type, double value)
{
    bool is_e4m3 = type == PLW_ELEMENT_E4M3;
    int fraction_bits = is_e4m3 ? 3 : 2, least_exponent = is_e4m3 ? -6 : -14;
    if (isnan(value))
        return 0x7f;
    double size = fmin(fabs(value), is_e4m3 ? 448 : 57344);
    int exponent = ilogb(fmax(size, ldexp(1, least_exponent)));
    /* A normal number's leading digit adds one to the exponent's field. */
    long code = ((exponent - least_exponent) << fraction_bits) +
                lrint(ldexp(size, fraction_bits - exponent));
    return (uint8_t)(signbit(value) ? code | 0x80 : code);
}

void plw_cpu_load_floats(int64_t type, const void *from, float *to, int64_t count)
{
    if (type == PLW_ELEMENT_S) {
        memcpy(to, from, count * sizeof *to);
    } else if (plw_element_size(type) == sizeof(uint16_t)) {
        plw_cpu_widen(short_dtype(type), from, to, count);
    } else {
        for (int64_t i = 0; i < count; i++)
            to[i] = widen_byte(type, ((const uint8_t *)from)[i]);
    }
}

void plw_cpu_load_doubles(int64_t type, const void *from, double *to, int64_t count)
{
    if (type == PLW_ELEMENT_D) {
        memcpy(to, from, count * sizeof *to);
    } else if (type == PLW_ELEMENT_I) {
        for (int64_t i = 0; i < count; i++)
            to[i] = ((const int32_t *)from)[i];
    } else {
        float narrow[PLW_CPU_RUN_MAX];
        plw_cpu_load_floats(type, from, narrow, count);
        for (int64_t i = 0; i < count; i++)
            to[i] = narrow[i];
    }
}

double plw_cpu_load_one(int64_t type, const void *element)
{
    double value;
    plw_cpu_load_doubles(type, element, &value, 1);
    return value;
}

void plw_cpu_store_doubles(int64_t type, const double *from, void *to, int64_t count)
{
    float narrow[PLW_CPU_RUN_MAX];
    switch (type) {
    case PLW_ELEMENT_D:
        memcpy(to, from, count * sizeof *from);
        return;
    case PLW_ELEMENT_I:
        for (int64_t i = 0; i < count; i++)
            ((uint32_t *)to)[i] = (uint32_t)llrint(fmod(from[i], 0x1p32));
        return;
    case PLW_ELEMENT_INT8:
        for (int64_t i = 0; i < count; i++)
            ((int8_t *)to)[i] = (int8_t)lrint(fmin(fmax(from[i], INT8_MIN), INT8_MAX));
        return;
    case PLW_ELEMENT_E4M3:
    case PLW_ELEMENT_E5M2:
        for (int64_t i = 0; i < count; i++)
            ((uint8_t *)to)[i] = narrow_to_byte(type, from[i]);
        return;
    default:
        for (int64_t i = 0; i < count; i++)
            narrow[i] = (float)from[i];
        if (type == PLW_ELEMENT_S)
            memcpy(to, narrow, count * sizeof *narrow);
        else
            plw_cpu_narrow(short_dtype(type), narrow, to, count);
    }
}
