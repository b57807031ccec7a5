// On cpu a block is one thread, which works through tiles of consecutive positions. A tile whose
// elements lie apart is first gathered into a buffer, so one vectorised loop serves all layouts.

struct PlwRun {
    long long offset;
    long long column; // along the last axis
    long long rows;   // that are left along the axis before it
};

__device__ __noinline__ PlwRun plw_run_at(const PlwLayout &layout, int k, long long position)
{
    PlwRun run = {0, 0, 1};
#pragma nounroll
    for (long long axis = layout.rank - 1; axis >= 0; axis--) {
        long long index = axis == 0 ? position : position % layout.shape[axis];
        position = axis == 0 ? 0 : position / layout.shape[axis];
        run.offset += index * layout.strides[k][axis];
        if (axis == layout.rank - 1)
            run.column = index;
        if (axis == layout.rank - 2)
            run.rows = layout.shape[axis] - index;
    }
    return run;
}

template <class T>
__device__ __noinline__ void plw_copy_row(T *to, long long to_step, const T *from,
                                          long long from_step, long long count)
{
    if (to_step == 1 && from_step == 1 && count > 8) {
        __builtin_memcpy(to, from, count * sizeof(T));
    } else if (to_step == 1 && from_step == 0) {
        T value = *from;
#pragma clang loop interleave(disable) unroll(disable)
        for (long long j = 0; j < count; j++)
            to[j] = value;
    } else {
#pragma clang loop vectorize(disable) unroll(disable)
        for (long long j = 0; j < count; j++)
            to[j * to_step] = from[j * from_step];
    }
}

// Gives the tile's elements side by side: where they are, or in the buffer. With `scatters` it
// copies the buffer back instead.
template <class T>
__device__ __noinline__ T *plw_stage(T *pointer, const PlwLayout &layout, int k, long long start,
                                     int count, T *buffer, bool scatters)
{
    if (k < 64 && layout.dense_operands >> k & 1)
        return pointer + start;
    long long last = layout.rank - 1;
    long long length = layout.shape[last];
    long long step = layout.strides[k][last];
    PlwRun run = plw_run_at(layout, k, start);
    if (step == 1 && run.column + count <= length)
        return pointer + run.offset;

    for (long long done = 0;;) {
        long long taken = plw_least(length - run.column, count - done);
        if (scatters)
            plw_copy_row(pointer + run.offset, step, buffer + done, 1, taken);
        else
            plw_copy_row(buffer + done, 1, pointer + run.offset, step, taken);
        done += taken;
        if (done == count)
            return buffer;
        if (run.rows > 1)
            run = {run.offset - run.column * step + layout.strides[k][last - 1], 0, run.rows - 1};
        else
            run = plw_run_at(layout, k, start + done);
    }
}

#define PLW_BUFFER(k, T) alignas(64) T buffer##k[PLW_TILE];
#define PLW_GATHER(k, T)                                                                           \
    T *tile##k = plw_stage(pointer##k, layout, k, start, count, buffer##k, false);
#define PLW_ELEMENT(k, T) , tile##k[j]
