// What NumPy defines and C++ lacks, or leaves undefined.

namespace plw
{

// Arithmetic on this wraps around.
template <class T> __device__ __forceinline__ auto wrapping(T x)
{
    if constexpr (sizeof(T) == 8)
        return (unsigned long long)x;
    else
        return (unsigned)x;
}

template <class T> __device__ __forceinline__ T maximum(T a, T b)
{
    return (a > b) | is_nan(a) ? a : b;
}

template <class T> __device__ __forceinline__ T minimum(T a, T b)
{
    return (a < b) | is_nan(a) ? a : b;
}

template <class T> __device__ __forceinline__ bool is_minus_one(T x)
{
    return x < T(1) && x == T(-1);
}

template <class T> __device__ T remainder(T a, T b)
{
    if constexpr (is_real<T>) {
        T rest = fmod(a, b);
        if (rest == 0)
            return copysign(T(0), b);
        return (rest < 0) != (b < 0) ? rest + b : rest;
    } else {
        if (b == 0 || is_minus_one(b))
            return 0;
        T rest = a % b;
        return rest != 0 && (rest ^ b) < T(1) ? rest + b : rest;
    }
}

template <class T> __device__ T floor_divide(T a, T b)
{
    if constexpr (is_real<T>) {
        // For infinities this is the standard's answer, and not Python's.
        if (b == 0 || isinf(a) || isinf(b))
            return a / b;
        T rest = fmod(a, b);
        T quotient = (a - rest) / b - (rest != 0 && (rest < 0) != (b < 0));
        return quotient == 0 ? copysign(T(0), a / b) : rint(quotient);
    } else {
        if (b == 0 || is_minus_one(b))
            return wrapping(a) * wrapping(b);
        return a / b - (a % b != 0 && (a < T(1)) != (b < T(1)));
    }
}

// Inlined, it would be computed even where it is not used.
template <class T> __device__ __noinline__ T any_power(T base, T exponent)
{
    return pow(base, exponent);
}

// The exponent is known only at the launch, and most often is 2.
template <class T> __device__ __forceinline__ T power(T base, T exponent)
{
    return exponent == 2 ? base * base : any_power(base, exponent);
}

template <class T> __device__ T integer_power(T base, T exponent)
{
    if (exponent < T(1) && exponent != 0)
        return base == 1 || is_minus_one(base) ? (exponent & 1 ? base : 1) : 0;
    auto result = wrapping(T(1));
    for (auto factor = wrapping(base); exponent != 0; exponent /= 2, factor *= factor)
        result *= exponent & 1 ? factor : 1;
    return result;
}

template <class T> __device__ __forceinline__ T shift_left(T a, T count)
{
    return wrapping(count) < 8 * sizeof(T) ? wrapping(a) << count : 0;
}

template <class T> __device__ __forceinline__ T shift_right(T a, T count)
{
    return wrapping(count) < 8 * sizeof(T) ? a >> count : a >> (8 * sizeof(T) - 1) >> 1;
}

template <class T> __device__ T log_add_exp(T a, T b)
{
    // Equal infinities have no difference.
    return maximum(a, b) + log1p(a == b ? T(1) : exp(-fabs(a - b)));
}

// The neighbour of a 16-bit float.
template <class T> __device__ T next_short_float(T from, float to)
{
    if (is_nan(from) || is_nan(to))
        return plw_nan();
    if (from == to)
        return to;
    if (from == 0.0f)
        from.bits = to < 0 ? 0x8001 : 1;
    else
        from.bits += (from < to) == (from > 0.0f) ? 1 : -1;
    return from;
}

template <class T> struct Indexed {
    T value;
    long long index; // negative for none
};

// The first NaN wins, and else the first of the best values.
template <bool seeks_largest, class T>
__device__ __forceinline__ Indexed<T> better(Indexed<T> a, Indexed<T> b)
{
    bool beats = seeks_largest ? b.value > a.value : b.value < a.value;
    bool ties = (b.value == a.value) | (is_nan(a.value) & is_nan(b.value));
    bool wins = ties ? b.index < a.index : !is_nan(a.value) & (beats | is_nan(b.value));
    bool is_taken = (a.index < 0) | ((b.index >= 0) & wins);
    return {is_taken ? b.value : a.value, is_taken ? b.index : a.index};
}

// The same choice for values and indices of 32 bits, as a number of which the larger wins.
template <bool seeks_largest, class T>
__device__ __forceinline__ unsigned long long merit(T value, long long index)
{
    unsigned order;
    if constexpr (is_real<T>) {
        // The sum makes both zeros one.
        unsigned bits = __float_as_uint(value + 0.0f);
        order = bits ^ (int(bits) >> 31 | 0x80000000);
    } else {
        order = unsigned(value) ^ (is_same_type<T, unsigned> ? 0 : 0x80000000);
    }
    order = is_nan(value) ? ~0u : seeks_largest ? order : ~order;
    return (unsigned long long)order << 32 | ~unsigned(index);
}

// What CuPy's kernels call `_ind`, and a `raw` argument.
struct Extent {
    long long count;
    __device__ long long size() const
    {
        return count;
    }
};

template <class T, int rank> struct Raw : Extent {
    static constexpr int ndim = rank;
    T *elements;
    long long lengths[rank + 1];
    long long steps[rank + 1]; // in bytes
    __device__ const long long *shape() const
    {
        return lengths;
    }
    __device__ const long long *strides() const
    {
        return steps;
    }
    __device__ T &operator[](long long index) const
    {
        return elements[index];
    }
};

} // namespace plw
