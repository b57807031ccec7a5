// Floats of 16 bits. They are only stored: arithmetic is float's.

struct HalfFormat {
    static __device__ __forceinline__ float widen(unsigned bits)
    {
        unsigned magnitude = (bits & 0x7fff) << 13;
        unsigned finite = __float_as_uint(__uint_as_float(magnitude) * 0x1p112f);
        unsigned wide = magnitude >= 0x0f800000 ? magnitude | 0x7f800000 : finite;
        return __uint_as_float(wide | (bits & 0x8000) << 16);
    }

    static __device__ __forceinline__ unsigned narrow(float x)
    {
        unsigned sign = __float_as_uint(x) >> 16 & 0x8000;
        unsigned magnitude = __float_as_uint(x) & 0x7fffffff;
        if (magnitude > 0x7f800000)
            return sign | 0x7e00;
        if (magnitude >= 0x477ff000)
            return sign | 0x7c00;
        // Beside one half, a float's last bit is worth that of a subnormal result.
        if (magnitude < 0x38800000)
            return sign | (__float_as_uint(__uint_as_float(magnitude) + 0.5f) - 0x3f000000);
        return sign | (magnitude - 0x38000000 + 0xfff + (magnitude >> 13 & 1)) >> 13;
    }
};

struct BrainFormat {
    static __device__ __forceinline__ float widen(unsigned bits)
    {
        return __uint_as_float(bits << 16);
    }

    static __device__ __forceinline__ unsigned narrow(float x)
    {
        unsigned bits = __float_as_uint(x);
        return is_nan(x) ? 0x7fc0 : (bits + 0x7fff + (bits >> 16 & 1)) >> 16;
    }
};

// Rounding this again gives what rounding the double once would.
__device__ __forceinline__ float round_to_odd(double x)
{
    float nearest = float(x);
    if (nearest == x)
        return nearest;
    return __uint_as_float((__float_as_uint(nearest) - (fabs(double(nearest)) > fabs(x))) | 1);
}

template <class Format> struct ShortFloat {
    unsigned short bits;

    ShortFloat() = default;
    __device__ ShortFloat(float x) : bits(Format::narrow(x))
    {
    }
    template <class T> __device__ ShortFloat(T x) : ShortFloat(round_to_odd(double(x)))
    {
    }

    __device__ operator float() const
    {
        return Format::widen(bits);
    }
    __device__ ShortFloat &operator+=(float x)
    {
        return *this = *this + x;
    }
    __device__ ShortFloat &operator-=(float x)
    {
        return *this = *this - x;
    }
    __device__ ShortFloat &operator*=(float x)
    {
        return *this = *this * x;
    }
    __device__ ShortFloat &operator/=(float x)
    {
        return *this = *this / x;
    }
};

template <class Format> constexpr bool is_short_float<ShortFloat<Format>> = true;

using float16 = ShortFloat<HalfFormat>;
using bfloat16 = ShortFloat<BrainFormat>;
