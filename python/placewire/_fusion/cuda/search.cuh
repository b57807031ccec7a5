// Binary searches, in the order that sorting gives: NaNs come last.

template <class Number> __device__ inline bool precedes(Number a, Number b)
{
    if constexpr (is_complex<Number>) {
        int a_nans = 2 * is_nan(a.re) + is_nan(a.im), b_nans = 2 * is_nan(b.re) + is_nan(b.im);
        if (a_nans != b_nans)
            return a_nans < b_nans;
        return a.re < b.re || (!(b.re < a.re) && a.im < b.im);
    } else {
        return (a < b) | (is_nan(b) & !is_nan(a));
    }
}

__global__ void search(long long *places, const T *sorted, const T *values, Walk walk,
                       long long length, long long stride, long long is_right)
{
    visit_run(walk, [&](long long to, long long from, long long) {
        T value = values[from];
        long long low = 0;
        for (long long count = length; count > 0; count /= 2) {
            T middle = sorted[(low + count / 2) * stride];
            bool is_after = is_right ? !precedes(value, middle) : precedes(middle, value);
            low += is_after ? count - count / 2 : 0;
        }
        places[to] = low;
    });
}
