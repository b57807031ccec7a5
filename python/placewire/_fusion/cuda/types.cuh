// The dtypes, and conversions among them. Nothing is included, since NVRTC may have no headers.

template <class A, class B> constexpr bool is_same_type = false;
template <class A> constexpr bool is_same_type<A, A> = true;
template <class T> constexpr bool is_real = is_same_type<T, float> || is_same_type<T, double>;
template <class T>
constexpr bool is_wide_unsigned = is_same_type<T, unsigned> || is_same_type<T, unsigned long long>;
template <class T> constexpr bool is_complex = false;
template <class T> constexpr bool is_short_float = false;

template <class To, class From> __device__ __forceinline__ To convert(From x)
{
    if constexpr (is_same_type<To, From>)
        return x;
    else if constexpr (is_short_float<From>)
        return convert<To>(float(x));
    else if constexpr (is_same_type<To, bool>)
        return x != From(0);
    else if constexpr (is_complex<From> && !is_complex<To>)
        return convert<To>(x.re);
    else if constexpr (is_real<From> && sizeof(To) < sizeof(int) && !is_short_float<To>)
        return To(int(x)); // it wraps, as NumPy's does
    else if constexpr (is_real<From> && is_wide_unsigned<To>)
        return x < 0 ? To((long long)x) : To(x);
    else
        return To(x);
}

template <class T> __device__ __forceinline__ bool is_nan(T x)
{
    return x != x;
}

__device__ __forceinline__ float plw_infinity()
{
    return __uint_as_float(0x7f800000);
}

__device__ __forceinline__ float plw_nan()
{
    return __uint_as_float(0x7fc00000);
}
