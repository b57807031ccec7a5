/* Rounding to and from the 8-bit formats. A double holds each of their values exactly. */
#pragma once

#include "qualifiers.h"

/* The bits of one number, and what holds several. */
struct __plw_byte_format {
    static constexpr int __width = 8;
    typedef unsigned short _Two;
    typedef unsigned _Four;
};

/* Only e5m2 has infinities. In e4m3, the one code above the largest number is NaN. */
template <int __exponent_bits> struct __plw_fp8_format : __plw_byte_format {
    static constexpr int __fraction_bits = 7 - __exponent_bits;
    static constexpr int __bias = (1 << (__exponent_bits - 1)) - 1;
    static constexpr bool __has_infinity = __exponent_bits == 5;
    static constexpr unsigned __largest = __has_infinity ? 0x7b : 0x7e;

    __PLW_HOST_DEVICE unsigned char __narrow(double __value, bool __saturates = true)
    {
        typedef unsigned long long _Wide;
        const _Wide __bits = __builtin_bit_cast(_Wide, __value);
        const unsigned __sign = __bits >> 56 & 0x80;
        if (__value != __value)
            return __sign | (__has_infinity ? 0x7e | (__bits >> 50 & 1) : 0x7f);

        const int __exponent = int(__bits >> 52 & 0x7ff) - 1023 + __bias;
        if (__exponent < -__fraction_bits)
            return __sign;
        const _Wide __digits = (__bits & ((1ull << 52) - 1)) | 1ull << 52;
        const int __shift = 52 - __fraction_bits + (__exponent < 1 ? 1 - __exponent : 0);
        const _Wide __nudge = (1ull << (__shift - 1)) - 1 + (__digits >> __shift & 1);
        const unsigned __base = __exponent < 1 ? 0 : (__exponent - 1) << __fraction_bits;
        const unsigned __code = __base + unsigned((__digits + __nudge) >> __shift);
        return __sign | (__code <= __largest ? __code : __largest + !__saturates);
    }

    __PLW_HOST_DEVICE float __widen(unsigned char __code)
    {
        const unsigned __magnitude = __code & 0x7f;
        if (__magnitude > __largest + __has_infinity)
            return __builtin_bit_cast(float, 0x7fffffff);
        const unsigned __normal = (__magnitude << (23 - __fraction_bits)) + ((127u - __bias) << 23);
        float __wide = __builtin_bit_cast(float, __normal);
        if (__magnitude > __largest)
            __wide = __builtin_inff();
        else if (__magnitude < 1 << __fraction_bits)
            __wide = float(__magnitude) / (1 << (__bias - 1 + __fraction_bits));
        return __code & 0x80 ? -__wide : __wide;
    }
};

/* A power of two, with no sign and no zero. */
struct __plw_e8m0_format : __plw_byte_format {
    __PLW_HOST_DEVICE unsigned char __narrow(double __value, bool __saturates = true,
                                             bool __rounds_up = true)
    {
        if (__value != __value)
            return 0xff;
        const unsigned long long __bits = __builtin_bit_cast(unsigned long long, __value);
        const int __code = int(__bits >> 52 & 0x7ff) - 1023 + 127 + (__rounds_up && __bits << 12);
        if (__code < 0xff)
            return __code < 0 ? 0 : __code;
        return __saturates || (!__rounds_up && !__builtin_isinf(__value)) ? 0xfe : 0xff;
    }

    __PLW_HOST_DEVICE float __widen(unsigned char __code)
    {
        if (__code == 0)
            return 0x1p-127f;
        return __builtin_bit_cast(float, __code == 0xff ? 0x7fff0000 : __code << 23);
    }
};

/* Only a double's NaN hands its sign on. */
__PLW_HOST_DEVICE double __plw_fp8_source(float __value)
{
    return __value != __value ? __builtin_bit_cast(double, ~0ull >> 1) : __value;
}
