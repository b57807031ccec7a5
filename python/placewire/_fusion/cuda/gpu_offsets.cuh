// On a GPU each thread finds its own elements.

struct PlwOffsets {
    long long of[PLW_STRIDED_COUNT];
};

__device__ __forceinline__ PlwOffsets plw_offsets_at(const PlwLayout &layout, long long position)
{
    PlwOffsets offsets = {};
    // Constant indices keep the layout in the parameters' memory.
#pragma unroll
    for (int axis = PLW_RANK_MAX - 1; axis > 0; axis--) {
        if (axis >= layout.rank)
            continue;
        long long length = layout.shape[axis];
        // A GPU divides 32 bits several times faster.
        long long rest =
            layout.size >> 32 ? position / length : unsigned(position) / unsigned(length);
#pragma unroll
        for (int k = 0; k < PLW_STRIDED_COUNT; k++)
            offsets.of[k] += (position - rest * length) * layout.strides[k][axis];
        position = rest;
    }
#pragma unroll
    for (int k = 0; k < PLW_STRIDED_COUNT; k++)
        offsets.of[k] += position * layout.strides[k][0];
    return offsets;
}

#define PLW_ELEMENT(k, T) , pointer##k[offsets.of[k]]
