// The 8-bit floating-point types. Launched as 2 blocks of 64 threads.
#include "expect.cuh"

#include <cuda_fp4.h>
#include <cuda_fp8.h>

// Of a code without its sign, as if none stood for infinity or NaN.
__device__ double value_of(int fraction_bits, int code)
{
    const int steps = 1 << fraction_bits, field = code / steps, bias = 64 / steps - 1;
    return ldexp((field > 0) + 1.0 * (code % steps) / steps, max(field, 1) - bias);
}

template <class Type> __device__ Type from_code(int code)
{
    Type number;
    number.__x = code;
    return number;
}

template <class Type, __nv_fp8_interpretation_t format>
__device__ void try_code(int code, int sign, int *failed_line)
{
    const int fraction_bits = format == __NV_E4M3 ? 3 : 2,
              largest = format == __NV_E4M3 ? 126 : 123;
    const Type number = from_code<Type>(sign | code);
    if (code > largest) {
        const bool is_infinite = format == __NV_E5M2 && code == largest + 1;
        EXPECT(is_infinite ? float(number) == (sign ? -INFINITY : INFINITY) : isnan(float(number)));
        EXPECT(is_infinite ||
               (__nv_cvt_fp8_to_halfraw(number.__x, format).x == 0x7fff && int(number) == 0));
        return;
    }
    const double direction = sign ? -1 : 1, value = direction * value_of(fraction_bits, code);
    EXPECT(double(number) == value && bool(signbit(float(number))) == bool(sign));
    EXPECT(float(__half(number)) == value && float(__nv_bfloat16(number)) == value);
    EXPECT(int(number) == int(value) && bool(number) == (code > 0));
    EXPECT((signed char)number == max(-128, min(int(value), 127)));
    EXPECT(Type(value).__x == number.__x && Type(__half(number)).__x == number.__x);
    EXPECT(Type(__nv_bfloat16(number)).__x == number.__x);

    // Halfway to the next. A double that is just off it must not be rounded to a float first.
    const double tie = (value + direction * value_of(fraction_bits, code + 1)) / 2;
    EXPECT(__nv_cvt_double_to_fp8(tie * (1 - 0x1p-50), __NV_NOSAT, format) == (sign | code));
    EXPECT(__nv_cvt_double_to_fp8(tie * (1 + 0x1p-50), __NV_NOSAT, format) == (sign | code + 1));
    EXPECT(__nv_cvt_float_to_fp8(tie, __NV_NOSAT, format) == (sign | code + code % 2));
    EXPECT(Type(tie * (1 + 0x1p-50)).__x == (sign | min(code + 1, largest)));
}

KERNEL(all_codes)
{
    for (int sign = 0; sign < 256; sign += 128) {
        try_code<__nv_fp8_e4m3, __NV_E4M3>(blockIdx.x * 64 + thread_id(), sign, failed_line);
        try_code<__nv_fp8_e5m2, __NV_E5M2>(blockIdx.x * 64 + thread_id(), sign, failed_line);
    }
}

KERNEL(extremes)
{
    EXPECT(__nv_fp8_e4m3(INFINITY).__x == 0x7e && __nv_fp8_e5m2(-1e300).__x == 0xfb);
    EXPECT(__nv_cvt_float_to_fp8(-INFINITY, __NV_NOSAT, __NV_E4M3) == 0xff);
    EXPECT(__nv_cvt_float_to_fp8(1e9f, __NV_NOSAT, __NV_E5M2) == 0x7c);
    EXPECT(__nv_fp8_e4m3(-nanf("")).__x == 0x7f && __nv_fp8_e5m2(nanf("")).__x == 0x7f);
    EXPECT(__nv_fp8_e4m3(-1e-300).__x == 0x80 && __nv_fp8_e4m3(~0ull).__x == 0x7e);
    EXPECT(int(__nv_fp8_e4m3(-19)) == -20 && unsigned(__nv_fp8_e5m2(-3)) == 0);
}

KERNEL(vectors)
{
    const __nv_fp8x4_e4m3 four(make_float4(1, -2, 0.5f, 1000));
    EXPECT(four.__x == 0x7e30c038 && float4(four).y == -2 && float4(four).w == 448);
    const __half2 low = __floats2half2_rn(1, -2), high = __floats2half2_rn(0.5f, 1000);
    EXPECT(__nv_fp8x4_e4m3(low, high).__x == four.__x);
    const __nv_fp8x2_e5m2 two(make_double2(3, -0.25));
    EXPECT(two.__x == 0xb442 && float2(two).x == 3 && float(__half2(two).y) == -0.25f);
    EXPECT(__nv_cvt_halfraw2_to_fp8x2(high, __NV_NOSAT, __NV_E4M3) == 0x7f30);
    EXPECT(__nv_cvt_fp8x2_to_halfraw2(0xb442, __NV_E5M2).y == 0xb400);
    static_assert(sizeof four == 4 && alignof(__nv_fp8x4_e4m3) == 4 && sizeof(__nv_fp8_e5m2) == 1,
                  "");
}

KERNEL(four_bits)
{
    const float magnitudes[] = {0, 0.5f, 1, 1.5f, 2, 3, 4, 6, 8};
    for (int code = 0; code < 8; code++) {
        const float tie = (magnitudes[code] + magnitudes[code + 1]) / 2;
        EXPECT(float(from_code<__nv_fp4_e2m1>(code | 8)) == -magnitudes[code]);
        EXPECT(__nv_fp4_e2m1(tie - 0.01f).__x == code);
        EXPECT(__nv_fp4_e2m1(-tie).__x == (8 | min(code + code % 2, 7)));
    }
    const __nv_fp4x4_e2m1 four(make_float4(1, -2, 0.5f, nanf("")));
    EXPECT(four.__x == 0x71c2 && float4(four).y == -2 && float4(four).w == 6);
    EXPECT(float2(__nv_fp4x2_e2m1(make_float2(3, -100))).y == -6);
    static_assert(sizeof four == 2 && sizeof(__nv_fp4x2_e2m1) == 1, "");
}

KERNEL(powers_of_two)
{
    for (int code = blockIdx.x * 64 + thread_id(); code < 255; code += 128) {
        const double value = ldexp(1.0, code - 127), above = -value * (1 + 0x1p-50);
        EXPECT(float(from_code<__nv_fp8_e8m0>(code)) == value && __nv_fp8_e8m0(value).__x == code);
        EXPECT(__nv_fp8_e8m0(above).__x == min(code + 1, 254));
        EXPECT(__nv_cvt_double_to_e8m0(above, __NV_NOSAT, cudaRoundPosInf) == code + 1);
        EXPECT(__nv_cvt_float_to_e8m0(value * 1.9, __NV_NOSAT, cudaRoundZero) == code);
    }
    EXPECT(__nv_fp8_e8m0(0).__x == 0 && __nv_cvt_e8m0_to_bf16raw(255).x == 0x7fff);
}
