/* Rounding to and from the two 16-bit formats, in a form that the host and constants can use too.
 */
#pragma once

#include "../vector_functions.h"

enum __plw_rounding {
    __plw_rn,
    __plw_rz,
    __plw_ru,
    __plw_rd
};

#ifdef __CUDA__
#include "intrinsics.h"

__PLW_UNARY_PTX(__plw_float_to_f16, "cvt.rn.f16.f32", u16, f32)
__PLW_UNARY_PTX(__plw_float_to_bf16, "cvt.rn.bf16.f32", u16, f32)
__PLW_UNARY_PTX(__plw_f16_to_float, "cvt.f32.f16", f32, u16)
#endif

template <int __exponent_bits> struct __plw_format {
    static constexpr int __fraction_bits = 15 - __exponent_bits;
    static constexpr int __bias = (1 << (__exponent_bits - 1)) - 1;
    static constexpr bool __is_bfloat = __exponent_bits == 8;
    static constexpr unsigned __sign = 0x8000;
    static constexpr unsigned __infinity = ((1 << __exponent_bits) - 1) << __fraction_bits;
    static constexpr unsigned __nan = 0x7fff;

    __PLW_HOST_DEVICE constexpr float __widen(unsigned short __bits)
    {
        if (__is_bfloat)
            return __builtin_bit_cast(float, unsigned(__bits) << 16);
#ifdef __CUDA_ARCH__
        if (!__builtin_is_constant_evaluated())
            return __plw_f16_to_float(__bits);
#endif
        const unsigned __magnitude = __bits & ~__sign;
        if (__magnitude > __infinity)
            return __builtin_bit_cast(float, 0x7fffffff);
        /* In a float's fields, the bits are a number that is too small by the biases' difference.
         */
        const float __wide = __magnitude == __infinity
                                 ? __builtin_inff()
                                 : __builtin_bit_cast(float, __magnitude << 13) * 0x1p112f;
        return __bits & __sign ? -__wide : __wide;
    }

    __PLW_HOST_DEVICE constexpr unsigned short __nearest(float __value)
    {
#ifdef __CUDA_ARCH__
        if (!__builtin_is_constant_evaluated())
            return __is_bfloat ? __plw_float_to_bf16(__value) : __plw_float_to_f16(__value);
#endif
        return __round(__value);
    }

    __PLW_HOST_DEVICE constexpr unsigned short __round(double __value,
                                                       __plw_rounding __mode = __plw_rn)
    {
        typedef unsigned long long _Wide;
        const _Wide __bits = __builtin_bit_cast(_Wide, __value);
        const unsigned __own_sign = __bits >> 48 & __sign;
        const int __field = __bits >> 52 & 0x7ff;
        if (__field == 0x7ff)
            return __value != __value ? __nan : __own_sign | __infinity;

        const int __exponent = __field - 1023 + __bias;
        const _Wide __digits = (__bits & ((1ull << 52) - 1)) | _Wide(__field > 0) << 52;
        const int __lost = 52 - __fraction_bits + (__exponent < 1 ? 1 - __exponent : 0);
        const int __shift = __lost < 63 ? __lost : 63;
        const _Wide __rest = __digits & ((1ull << __shift) - 1);
        _Wide __narrow = __exponent > 1 ? _Wide(__exponent - 1) << __fraction_bits : 0;
        __narrow += __digits >> __shift;

        const bool __is_away = __mode == (__own_sign ? __plw_rd : __plw_ru);
        if (__mode == __plw_rn)
            __narrow += __rest + (__narrow & 1) > 1ull << (__shift - 1);
        else
            __narrow += __is_away && __rest > 0;
        const _Wide __largest = __mode == __plw_rn || __is_away ? __infinity : __infinity - 1;
        return __own_sign | (__narrow < __largest ? __narrow : __largest);
    }
};

/* An integer as a double that rounds as it does: the digits that do not fit leave one bit set. */
template <class _Integer> __PLW_HOST_DEVICE constexpr double __plw_sticky_double(_Integer __value)
{
    const bool __fits = double(__value) < 0x1p53 && double(__value) > -0x1p53;
    return __fits || !(__value & 0xfff) ? __value : (__value & ~_Integer(0xfff)) | 0x800;
}

/* A whole number as an integer, or the nearest that there is. A NaN becomes what it does on a GPU.
 */
template <class _Integer> __PLW_HOST_DEVICE _Integer __plw_clamp_to(float __whole)
{
    constexpr _Integer __top_bit = _Integer(1ull << (8 * sizeof(_Integer) - 1));
    constexpr _Integer __lowest = __top_bit < 0 ? __top_bit : 0, __highest = ~__lowest;
    if (__whole != __whole)
        return sizeof(_Integer) == 8 ? __top_bit : 0;
    if (__whole <= float(__lowest))
        return __lowest;
    return __whole >= float(__highest) ? __highest : _Integer(__whole);
}
