#define PLW_SCATTER(k, T)                                                                          \
    if (tile##k == buffer##k)                                                                      \
        plw_stage(pointer##k, layout, k, start, count, buffer##k, true);

extern "C" __global__ void PLW_NAME(PLW_PARAMETERS PlwLayout layout, PlwValues values)
{
    PLW_OUTPUTS(PLW_BUFFER)
    PLW_INPUTS(PLW_BUFFER)
    long long begin = (long long)blockIdx.x * PLW_CHUNK;
    long long end = plw_least(begin + PLW_CHUNK, layout.size);
#pragma nounroll
    for (long long start = begin; start < end; start += PLW_TILE) {
        int count = plw_least(PLW_TILE, end - start);
        PLW_OUTPUTS(PLW_GATHER)
        PLW_INPUTS(PLW_GATHER)
        // An output may be an input too, but only at the same positions.
#if PLW_IS_PURE
#pragma clang loop vectorize(assume_safety) interleave_count(2)
#endif
        for (int j = 0; j < count; j++)
            plw_element(values, layout.size,
                        start + j PLW_OUTPUTS(PLW_ELEMENT) PLW_INPUTS(PLW_ELEMENT)
                                    PLW_RAWS(PLW_POINTER));
        PLW_OUTPUTS(PLW_SCATTER)
    }
}
