// As in NumPy, one index out of range keeps all from being added.

template <class Element> __device__ inline void add_to(Element *total, Element item)
{
    atomicAdd(total, item);
}

// CUDA has it only without a sign, which gives the same bits.
__device__ inline void add_to(long long *total, long long item)
{
    atomicAdd((unsigned long long *)total, (unsigned long long)item);
}

__global__ void scatter_add(T *x, const T *items, const long long *offsets, const bool *has_stray,
                            Walk walk)
{
    if (*has_stray)
        return;
    visit_run(walk, [&](long long item, long long base, long long which) {
        add_to(x + base + offsets[which], items[item]);
    });
}
