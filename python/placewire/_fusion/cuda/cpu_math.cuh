// On cpu, the C library's functions take one element at a time. These have no calls and no
// branches, so a loop of them is vectorised. They are within three units in the last place.

#define PLW_VECTOR(name) plw::vector_##name

namespace plw
{

template <class T> struct Format {
    static constexpr bool is_single = sizeof(T) == 4;
    using Bits = decltype(wrapping(T()));
    static constexpr int fraction_bits = is_single ? 23 : 52;
    static constexpr int bias = is_single ? 127 : 1023;
    // Adding this leaves a whole number in the low bits.
    static constexpr T rounder = is_single ? 0x1.8p23 : 0x1.8p52;
    static constexpr T ln2 = 0x1.62e42fefa39efp-1;
    static constexpr T ln2_rest = is_single ? 0x1.62e42fefa39efp-1 - ln2 : 0x1.abc9e3b39803fp-56;

    static __device__ Bits bits(T x)
    {
        return __builtin_bit_cast(Bits, x);
    }
    static __device__ T value(Bits bits)
    {
        return __builtin_bit_cast(T, bits);
    }
    static __device__ T two_to(int n)
    {
        return value(Bits(n + bias) << fraction_bits);
    }
};

// 1/n! + r/(n+1)! + ..., as far as T can tell for an r within ln(2)/2.
template <class T, int n, long long factorial> __device__ __forceinline__ T exp_series(T r)
{
    if constexpr (n == (sizeof(T) == 4 ? 7 : 13))
        return T(1.0 / factorial);
    else
        return fma(exp_series<T, n + 1, factorial *(n + 1)>(r), r, T(1.0 / factorial));
}

// Gives q and n, where e^x is (1 + q) 2^n.
template <class T> __device__ __forceinline__ T split_exp(T x, int *n)
{
    using F = Format<T>;
    T shifted = fma(x, T(1.4426950408889634), F::rounder);
    T whole = shifted - F::rounder;
    T r = fma(whole, -F::ln2_rest, fma(whole, -F::ln2, x));
    *n = short(F::bits(shifted));
    return fma(exp_series<T, 2, 2>(r), r * r, r);
}

template <class T> __device__ __forceinline__ T vector_exp(T x)
{
    constexpr T limit = sizeof(T) == 4 ? 110 : 750;
    int n;
    T q = split_exp(x > limit ? limit : x < -limit ? -limit : x, &n);
    // In two factors, so that the result can be subnormal or infinite.
    return (1 + q) * Format<T>::two_to(n >> 1) * Format<T>::two_to(n - (n >> 1));
}

template <class T> __device__ __forceinline__ T vector_tanh(T x)
{
    int n;
    T q = split_exp(fabs(x) > 20 ? T(40) : 2 * fabs(x), &n);
    T scale = Format<T>::two_to(n);
    T grown = fma(q, scale, scale - 1);
    return copysign(grown / (grown + 2), x);
}

// 2/n + 2z/(n+2) + ..., of the series of 2 atanh.
template <class T, int n> __device__ __forceinline__ T log_series(T z)
{
    if constexpr (n == (sizeof(T) == 4 ? 9 : 21))
        return T(2.0 / n);
    else
        return fma(log_series<T, n + 2>(z), z, T(2.0 / n));
}

template <class T> __device__ __forceinline__ T vector_log(T x)
{
    using F = Format<T>;
    // x is (1 + f) 2^n, with 1 + f within a factor of sqrt(2) from 1.
    bool is_subnormal = x < F::two_to(1 - F::bias);
    auto bits = F::bits(is_subnormal ? x * T(0x1p60) : x);
    auto exponent = (bits + F::bits(1) - F::bits(0.7071067811865476)) >> F::fraction_bits;
    T f = F::value(bits - ((exponent - F::bias) << F::fraction_bits)) - 1;
    T n = int(exponent) - F::bias - (is_subnormal ? 60 : 0);
    T s = f / (2 + f);
    T fraction = fma(s, s * s * log_series<T, 3>(s * s) - f, f);
    T finite = fma(n, F::ln2, fma(n, F::ln2_rest, fraction));
    T special = x == 0 ? -plw_infinity() : x < 0 ? plw_nan() : x;
    return (x > 0) & (x < plw_infinity()) ? finite : special;
}

// The sine of x and so many half turns more.
__device__ __forceinline__ float turned_sine(float x, double half_turns)
{
    // 1/(2 pi) in pieces of 29 bits. A float times one is exact, so whole turns drop out exactly.
    constexpr double pieces[] = {0x1.45f306d0p-3,  0x1.93910540p-32,  0x1.4fe13ab0p-61,
                                 0x1.d1f534d0p-90, 0x1.b81b6c50p-119, 0x1.5993c400p-150,
                                 0x1.c820ff20p-177};
    double turns = 0;
#pragma unroll
    for (double piece : pieces)
        turns += x * piece - rint(x * piece);
    double shifted = 2 * turns + half_turns + Format<double>::rounder;
    double r = (2 * turns + (half_turns - (shifted - Format<double>::rounder))) * 3.141592653589793;
    double series = 1;
#pragma unroll
    for (int n = 13; n > 1; n -= 2)
        series = fma(series * (-1.0 / (n * (n - 1))), r * r, 1.0);
    return Format<double>::bits(shifted) & 1 ? -r * series : r * series;
}

template <class T> __device__ __forceinline__ T vector_sin(T x)
{
    if constexpr (sizeof(T) == 4)
        return x == 0 ? x : turned_sine(x, 0);
    else
        return sin(x);
}

template <class T> __device__ __forceinline__ T vector_cos(T x)
{
    if constexpr (sizeof(T) == 4)
        return turned_sine(x, 0.5);
    else
        return cos(x);
}

} // namespace plw
