// Two uniform doubles are the 106 bits of a fraction, which picks one of `span` integers. So even
// the widest span has no bias above 2^-42. A span of zero is all 2^64.

__global__ void integers(T *out, const double *fractions, Walk walk, unsigned long long first,
                         unsigned long long span)
{
    visit_run(walk, [&](long long to, long long from, long long) {
        constexpr double SCALE = 1ULL << 53;
        unsigned long long leading = fractions[from] * SCALE,
                           trailing = fractions[from + 1] * SCALE;
        unsigned long long high = leading << 11 | trailing >> 42, low = trailing << 22;
        bool carries = high * span + __umul64hi(low, span) < high * span;
        out[to] = (T)(first + (span ? __umul64hi(high, span) + carries : high));
    });
}
