// Adds to each offset what an index along one axis contributes. T is the index's type.

// The layout of _arrays/index_checks.py.
struct StrayIndex {
    unsigned long long sign, magnitude, axis, length;
};

__global__ void locate(long long *offsets, bool *has_stray, long long *record, const T *indices,
                       Walk walk, long long axis, long long length, long long stride)
{
    visit_run(walk, [&](long long to, long long from, long long) {
        T index = indices[from];
        bool is_negative = (T)-1 < (T)1 && (long long)index < 0;
        unsigned long long position = is_negative ? (long long)index + length : (long long)index;
        if (position < (unsigned long long)length) {
            offsets[to] += (long long)position * stride;
            return;
        }
        *has_stray = true;
        StrayIndex *stray = (StrayIndex *)record;
        if (atomicCAS(&stray->sign, 0ULL, is_negative ? ~0ULL : 1ULL) != 0)
            return;
        stray->magnitude = is_negative ? 0 - (unsigned long long)index : (unsigned long long)index;
        stray->axis = axis;
        stray->length = length;
    });
}
