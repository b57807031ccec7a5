__global__ void gather(T *items, const T *x, const long long *offsets, Walk walk)
{
    visit_run(walk, [&](long long item, long long base, long long which) {
        items[item] = x[base + offsets[which]];
    });
}
