// As in NumPy, one index out of range keeps all from being written. The host defines SKIPPED.

__global__ void scatter(T *x, const T *items, const long long *offsets, const bool *has_stray,
                        Walk walk)
{
    if (*has_stray)
        return;
    visit_run(walk, [&](long long item, long long base, long long which) {
        if (offsets[which] != SKIPPED)
            x[base + offsets[which]] = items[item];
    });
}
