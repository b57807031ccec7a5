/* The 4-bit floating-point types. They only convert, and always saturate. */
#pragma once
#define __CUDA_FP4_H__

#include "cuda_fp8.h"

typedef __nv_fp8_storage_t __nv_fp4_storage_t, __nv_fp4x2_storage_t;
typedef __nv_fp8x2_storage_t __nv_fp4x4_storage_t;

struct __plw_e2m1_format {
    static constexpr int __width = 4;
    typedef __nv_fp4x2_storage_t _Two;
    typedef __nv_fp4x4_storage_t _Four;

    /* The magnitudes are 0, 0.5, 1, 1.5, 2, 3, 4 and 6. */
    __PLW_HOST_DEVICE float __widen(unsigned char __code)
    {
        const unsigned __exponent = __code >> 1 & 3, __fraction = __code & 1;
        const float __wide = (__exponent ? (2 + __fraction) << (__exponent - 1) : __fraction) / 2.f;
        return __code & 8 ? -__wide : __wide;
    }

    /* A tie goes to the even code, and NaN to the largest number. */
    __PLW_HOST_DEVICE unsigned char __narrow(double __value)
    {
        if (__value != __value)
            return 7;
        unsigned __code = 0;
        for (const double __size = __builtin_fabs(__value); __code < 7; __code++) {
            const double __tie = (__widen(__code) + __widen(__code + 1)) / 2;
            if (__size < __tie || (__size == __tie && __code % 2 == 0))
                break;
        }
        return __code | __builtin_bit_cast(unsigned long long, __value) >> 63 << 3;
    }
};

__PLW_FP8_TYPES(fp4, e2m1, __plw_e2m1_format)
