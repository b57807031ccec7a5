// Complex numbers. They are ordered by their real parts and then by the others, as in NumPy.

template <class T> struct alignas(2 * sizeof(T)) complex {
    T re, im;

    complex() = default;
    __device__ complex(T re, T im = 0) : re(re), im(im)
    {
    }
    template <class U> __device__ complex(complex<U> z) : re(z.re), im(z.im)
    {
    }

    __device__ T real() const
    {
        return re;
    }
    __device__ T imag() const
    {
        return im;
    }

    friend __device__ complex operator-(complex z)
    {
        return {-z.re, -z.im};
    }
    friend __device__ complex operator+(complex a, complex b)
    {
        return {a.re + b.re, a.im + b.im};
    }
    friend __device__ complex operator-(complex a, complex b)
    {
        return {a.re - b.re, a.im - b.im};
    }

    friend __device__ complex operator*(complex a, complex b)
    {
        return {a.re * b.re - a.im * b.im, a.re * b.im + a.im * b.re};
    }

    // Smith's method, which does not square the divisor.
    friend __device__ complex operator/(complex a, complex b)
    {
        if (b.re == 0 && b.im == 0)
            return {a.re / fabs(b.re), a.im / fabs(b.re)};
        if (fabs(b.re) < fabs(b.im)) {
            a = {a.im, -a.re};
            b = {b.im, -b.re};
        }
        T ratio = b.im / b.re;
        T divisor = b.re + b.im * ratio;
        return {(a.re + a.im * ratio) / divisor, (a.im - a.re * ratio) / divisor};
    }

    __device__ complex &operator+=(complex z)
    {
        return *this = *this + z;
    }
    __device__ complex &operator-=(complex z)
    {
        return *this = *this - z;
    }
    __device__ complex &operator*=(complex z)
    {
        return *this = *this * z;
    }
    __device__ complex &operator/=(complex z)
    {
        return *this = *this / z;
    }

    friend __device__ bool operator==(complex a, complex b)
    {
        return a.re == b.re && a.im == b.im;
    }
    friend __device__ bool operator!=(complex a, complex b)
    {
        return !(a == b);
    }
    friend __device__ bool operator>(complex a, complex b)
    {
        return b < a;
    }
    friend __device__ bool operator<=(complex a, complex b)
    {
        return a < b || a == b;
    }
    friend __device__ bool operator>=(complex a, complex b)
    {
        return b <= a;
    }

    friend __device__ bool operator<(complex a, complex b)
    {
        return a.re == b.re ? a.im < b.im : a.re < b.re && !is_nan(a.im) && !is_nan(b.im);
    }
};

template <class T> constexpr bool is_complex<complex<T>> = true;

template <class T> __device__ T abs(complex<T> z)
{
    return hypot(z.re, z.im);
}

template <class T> __device__ T arg(complex<T> z)
{
    return atan2(z.im, z.re);
}

template <class T> __device__ complex<T> conj(complex<T> z)
{
    return {z.re, -z.im};
}

template <class T> __device__ complex<T> times_i(complex<T> z)
{
    return {-z.im, z.re};
}

template <class T> __device__ complex<T> over_i(complex<T> z)
{
    return {z.im, -z.re};
}

// A product in which zero times infinity is zero.
template <class T> __device__ T scale_part(T part, T factor)
{
    return part == 0 ? part : part * factor;
}

template <class T> __device__ complex<T> sqrt(complex<T> z)
{
    if (isinf(z.im))
        return {fabs(z.im), z.im};
    if (z.re == 0 && z.im == 0)
        return {0, z.im};
    // Scaled, so that the sum neither overflows nor is subnormal.
    T scale = fmax(fabs(z.re), fabs(z.im)) > 1 ? T(0.25) : T(0x1p30);
    T re = z.re * scale * scale;
    T im = z.im * scale * scale;
    T larger = sqrt((fabs(re) + hypot(re, im)) / 2) / scale;
    T smaller = fabs(z.im) / (2 * larger);
    if (z.re >= 0)
        return {larger, copysign(smaller, z.im)};
    return {smaller, copysign(larger, z.im)};
}

template <class T> __device__ complex<T> exp(complex<T> z)
{
    if (isinf(z.re) && !isfinite(z.im))
        return z.re < 0 ? complex<T>(0) : complex<T>(z.re, plw_nan());
    // In two halves, since the whole may overflow where the result does not.
    T root = exp(z.re / 2);
    return {cos(z.im) * root * root, scale_part(scale_part(sin(z.im), root), root)};
}

template <class T> __device__ complex<T> exp2(complex<T> z)
{
    return exp(complex<T>(z.re * log(T(2)), z.im * log(T(2))));
}

template <class T> __device__ complex<T> expm1(complex<T> z)
{
    if (!(fabs(z.re) < 1))
        return exp(z) - T(1);
    T half_sine = sin(z.im / 2);
    return {expm1(z.re) * cos(z.im) - 2 * half_sine * half_sine, exp(z.re) * sin(z.im)};
}

template <class T> __device__ complex<T> log(complex<T> z)
{
    T length = abs(z);
    if (isinf(length))
        return {log(hypot(z.re / 2, z.im / 2)) + log(T(2)), arg(z)};
    return {log(length), arg(z)};
}

template <class T> __device__ complex<T> log1p(complex<T> z)
{
    if (!(abs(z) < T(0.5)))
        return log(complex<T>(1 + z.re, z.im));
    return {log1p(z.re * (2 + z.re) + z.im * z.im) / 2, atan2(z.im, 1 + z.re)};
}

template <class T> __device__ complex<T> log2(complex<T> z)
{
    complex<T> natural = log(z);
    return {natural.re / log(T(2)), natural.im / log(T(2))};
}

template <class T> __device__ complex<T> log10(complex<T> z)
{
    complex<T> natural = log(z);
    return {natural.re / log(T(10)), natural.im / log(T(10))};
}

template <class T> __device__ complex<T> pow(complex<T> base, complex<T> exponent)
{
    if (exponent.im == 0 && fabs(exponent.re) < 100 && exponent.re == rint(exponent.re)) {
        complex<T> result = T(1);
        for (int rest = int(fabs(exponent.re)); rest > 0; rest /= 2, base *= base)
            result = rest % 2 ? result * base : result;
        return exponent.re < 0 ? T(1) / result : result;
    }
    if (base == T(0))
        return exponent.re > 0 ? complex<T>(0) : complex<T>(plw_nan(), plw_nan());
    return exp(exponent * log(base));
}

template <class T> __device__ complex<T> sinh(complex<T> z)
{
    if (!isfinite(z.im) && (z.re == 0 || isinf(z.re)))
        return {z.re, plw_nan()};
    return {sinh(z.re) * cos(z.im), scale_part(sin(z.im), cosh(z.re))};
}

template <class T> __device__ complex<T> cosh(complex<T> z)
{
    if (!isfinite(z.im) && (z.re == 0 || isinf(z.re)))
        return z.re == 0 ? complex<T>(plw_nan(), 0) : complex<T>(plw_infinity(), plw_nan());
    T sine = sin(z.im);
    return {cosh(z.re) * cos(z.im), sine == 0 ? sine * copysign(T(1), z.re) : sine * sinh(z.re)};
}

// This and the inverse functions follow Kahan, "Branch Cuts for Complex Elementary Functions".
template <class T> __device__ complex<T> tanh(complex<T> z)
{
    if (fabs(z.re) > 20 && (isinf(z.re) || isfinite(z.im))) {
        T rest = 4 * sin(z.im) * cos(z.im) * exp(-2 * fabs(z.re));
        return {copysign(T(1), z.re), is_nan(rest) ? 0 : rest};
    }
    if (z.im == 0 || (z.re == 0 && !isfinite(z.im)))
        return {tanh(z.re), tan(z.im)};
    T tangent = tan(z.im);
    T sine = sinh(z.re);
    T secant_squared = 1 + tangent * tangent;
    T divisor = 1 + secant_squared * sine * sine;
    return {secant_squared * cosh(z.re) * sine / divisor, tangent / divisor};
}

// Beside such a number, 1 is lost in rounding.
template <class T> __device__ bool is_huge(complex<T> z)
{
    return abs(z) > T(1e9);
}

template <class T> __device__ complex<T> acosh(complex<T> z)
{
    if (is_huge(z))
        return {log(z).re + log(T(2)), arg(z)};
    if (z.re == 0 && is_nan(z.im))
        return {z.im, acos(z.re)};
    complex<T> below = sqrt(complex<T>(z.re - 1, z.im));
    complex<T> above = sqrt(complex<T>(z.re + 1, z.im));
    return {asinh(below.re * above.re + below.im * above.im), 2 * atan2(below.im, above.re)};
}

template <class T> __device__ complex<T> acos(complex<T> z)
{
    complex<T> turned = acosh(z);
    return {fabs(turned.im), copysign(turned.re, -z.im)};
}

template <class T> __device__ complex<T> asin(complex<T> z)
{
    if (is_huge(z))
        return {atan2(z.re, fabs(z.im)), copysign(log(z).re + log(T(2)), z.im)};
    if (z.re == 0)
        return {z.re, asinh(z.im)};
    complex<T> below = sqrt(complex<T>(1 - z.re, -z.im));
    complex<T> above = sqrt(complex<T>(1 + z.re, z.im));
    return {atan2(z.re, below.re * above.re - below.im * above.im),
            asinh(below.re * above.im - below.im * above.re)};
}

template <class T> __device__ complex<T> atanh(complex<T> z)
{
    if (is_huge(z)) {
        T length = abs(z);
        T re = isinf(length) ? copysign(T(0), z.re) : z.re / length / length;
        return {re, is_nan(z.im) ? z.im : copysign(acos(T(0)), z.im)};
    }
    if (z.re == 0)
        return {z.re, atan(z.im)};
    T x = fabs(z.re);
    T distance = hypot(1 - x, z.im);
    T re = distance < T(0.5) ? (log(hypot(1 + x, z.im)) - log(distance)) / 2
                             : log1p(4 * x / distance / distance) / 4;
    return {copysign(re, z.re), atan2(2 * z.im, (1 - x) * (1 + x) - z.im * z.im) / 2};
}

template <class T> __device__ complex<T> sin(complex<T> z)
{
    return over_i(sinh(times_i(z)));
}

template <class T> __device__ complex<T> cos(complex<T> z)
{
    return cosh(times_i(z));
}

template <class T> __device__ complex<T> tan(complex<T> z)
{
    return over_i(tanh(times_i(z)));
}

template <class T> __device__ complex<T> asinh(complex<T> z)
{
    return times_i(asin(over_i(z)));
}

template <class T> __device__ complex<T> atan(complex<T> z)
{
    return over_i(atanh(times_i(z)));
}

template <class T> __device__ complex<T> direction(complex<T> z)
{
    T larger = fmax(fabs(z.re), fabs(z.im));
    if (z == T(0))
        return T(0);
    complex<T> scaled = {z.re / larger, z.im / larger};
    return {scaled.re / abs(scaled), scaled.im / abs(scaled)};
}
