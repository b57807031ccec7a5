/* The classes of cuda_fp8.h and cuda_fp4.h, for one, two and four numbers. They saturate. */
#pragma once

#ifndef __CUDA_NO_FP8_CONVERSIONS__
#define __PLW_TO_FP8_TYPES
#ifndef __CUDA_NO_FP8_CONVERSION_OPERATORS__
#define __PLW_FROM_FP8_TYPES
#endif
#endif

#define __PLW_EXPLICIT __host__ __device__ __PLW_INLINE explicit

template <class _Format, class... _Values>
__PLW_HOST_DEVICE unsigned __plw_pack_fp8(_Values... __values)
{
    const double __sources[] = {__plw_fp8_source(__values)...};
    unsigned __codes = 0;
    for (unsigned __i = 0; __i < sizeof...(_Values); __i++)
        __codes |= unsigned(_Format::__narrow(__sources[__i])) << _Format::__width * __i;
    return __codes;
}

template <class _Type>
using __plw_if_integer = typename __plw_enable_if<__is_integral(_Type) || __is_enum(_Type)>::type;

/* clang-format off */
template <class _Format> struct __plw_fp8 {
    __nv_fp8_storage_t __x;

    __plw_fp8() = default;
#ifdef __PLW_TO_FP8_TYPES
    __PLW_EXPLICIT __plw_fp8(double __a) : __x(__plw_pack_fp8<_Format>(__a)) {}
    __PLW_EXPLICIT __plw_fp8(float __a) : __x(__plw_pack_fp8<_Format>(__a)) {}
    __PLW_EXPLICIT __plw_fp8(__half __a) : __x(__plw_pack_fp8<_Format>(__a)) {}
    __PLW_EXPLICIT __plw_fp8(__nv_bfloat16 __a) : __x(__plw_pack_fp8<_Format>(__a)) {}
    template <class _Integer, class = __plw_if_integer<_Integer>>
    __PLW_EXPLICIT __plw_fp8(_Integer __a) : __plw_fp8(__plw_sticky_double(+__a)) {}
#endif
#ifdef __PLW_FROM_FP8_TYPES
    __PLW_EXPLICIT operator float() const { return _Format::__widen(__x); }
    __PLW_EXPLICIT operator double() const { return _Format::__widen(__x); }
    __PLW_EXPLICIT operator __half() const { return __float2half(_Format::__widen(__x)); }
    __PLW_EXPLICIT operator __nv_bfloat16() const { return __float2bfloat16(_Format::__widen(__x)); }
    __PLW_EXPLICIT operator bool() const { return _Format::__widen(__x) != 0; }
    template <class _Integer, class = typename __plw_enable_if<__is_integral(_Integer)>::type>
    __PLW_EXPLICIT operator _Integer() const { return __plw_clamp_to<_Integer>(_Format::__widen(__x)); }
#endif
};

template <class _Format> struct __plw_fp8x2 {
    typename _Format::_Two __x;

    __plw_fp8x2() = default;
#ifdef __PLW_TO_FP8_TYPES
    __PLW_EXPLICIT __plw_fp8x2(double2 __a) : __x(__plw_pack_fp8<_Format>(__a.x, __a.y)) {}
    __PLW_EXPLICIT __plw_fp8x2(float2 __a) : __x(__plw_pack_fp8<_Format>(__a.x, __a.y)) {}
    __PLW_EXPLICIT __plw_fp8x2(__half2 __a) : __x(__plw_pack_fp8<_Format>(__a.x, __a.y)) {}
    __PLW_EXPLICIT __plw_fp8x2(__nv_bfloat162 __a) : __x(__plw_pack_fp8<_Format>(__a.x, __a.y)) {}
#endif
#ifdef __PLW_FROM_FP8_TYPES
    __PLW_EXPLICIT operator float2() const { return {_Format::__widen(__x), _Format::__widen(__x >> _Format::__width)}; }
    __PLW_EXPLICIT operator __half2() const { return __float22half2_rn(operator float2()); }
    __PLW_EXPLICIT operator __nv_bfloat162() const { return __float22bfloat162_rn(operator float2()); }
#endif
};
/* clang-format on */

#define __PLW_FP8_FROM_VECTOR(Vector)                                                              \
    __PLW_EXPLICIT __plw_fp8x4(Vector __a)                                                         \
        : __x(__plw_pack_fp8<_Format>(__a.x, __a.y, __a.z, __a.w))                                 \
    {                                                                                              \
    }
#define __PLW_FP8_FROM_PAIRS(Pair)                                                                 \
    __PLW_EXPLICIT __plw_fp8x4(Pair __low, Pair __high)                                            \
        : __x(__plw_pack_fp8<_Format>(__low.x, __low.y, __high.x, __high.y))                       \
    {                                                                                              \
    }

template <class _Format> struct __plw_fp8x4 {
    typename _Format::_Four __x;

    __plw_fp8x4() = default;
#ifdef __PLW_TO_FP8_TYPES
    __PLW_FP8_FROM_VECTOR(float4)
    __PLW_FP8_FROM_VECTOR(double4)
    __PLW_FP8_FROM_VECTOR(double4_16a)
    __PLW_FP8_FROM_VECTOR(double4_32a)
    __PLW_FP8_FROM_PAIRS(__half2)
    __PLW_FP8_FROM_PAIRS(__nv_bfloat162)
#endif
#ifdef __PLW_FROM_FP8_TYPES
    __PLW_EXPLICIT operator float4() const
    {
        const auto __at = [&](int __i) { return _Format::__widen(__x >> _Format::__width * __i); };
        return {__at(0), __at(1), __at(2), __at(3)};
    }
#endif
};

/* Libraries declare these as structs, so they cannot be aliases. */
#define __PLW_FP8_TYPE(name, Base, Format)                                                         \
    struct name : Base<Format> {                                                                   \
        using Base::Base;                                                                          \
    };
#define __PLW_FP8_TYPES(size, name, Format)                                                        \
    __PLW_FP8_TYPE(__nv_##size##_##name, __plw_fp8, Format)                                        \
    __PLW_FP8_TYPE(__nv_##size##x2_##name, __plw_fp8x2, Format)                                    \
    __PLW_FP8_TYPE(__nv_##size##x4_##name, __plw_fp8x4, Format)

__PLW_FP8_TYPES(fp8, e4m3, __plw_fp8_format<4>)
__PLW_FP8_TYPES(fp8, e5m2, __plw_fp8_format<5>)
__PLW_FP8_TYPES(fp8, e8m0, __plw_e8m0_format)
