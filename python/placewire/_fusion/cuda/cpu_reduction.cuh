__device__ __noinline__ void plw_merge(PlwTotal *totals, const PlwTotal *others, int count)
{
#pragma clang loop interleave(disable) unroll(disable)
    for (int j = 0; j < count; j++)
        totals[j] = plw_combine(totals[j], others[j]);
}

__device__ __noinline__ void plw_clear(PlwTotal *totals, int count)
{
#pragma clang loop interleave(disable) unroll(disable)
    for (int j = 0; j < count; j++)
        totals[j] = plw_identity();
}

extern "C" __global__ void PLW_NAME(PLW_REDUCTION_PARAMETERS)
{
    PLW_INPUTS(PLW_BUFFER)
    alignas(64) PlwTotal totals[PLW_TILE];
    long long begin = blockIdx.y * plan.part_length;
    long long end = plw_least(begin + plan.part_length, plan.reduced_count);
    long long rows_per_tile = PLW_TILE / (plan.width * plan.depth) * plan.depth;
    long long group = blockIdx.x * plan.groups_per_block;
    long long outputs_end =
        plw_least((group + plan.groups_per_block) * plan.width, plan.output_count);

#pragma nounroll
    for (long long first = group * plan.width; first < outputs_end; first += plan.width, group++) {
        int width = plw_least(plan.width, outputs_end - first);
        int lanes = width * plan.depth;
        plw_clear(totals, lanes);
        // The compiler drops this unless the index is used.
        int row_of_lane[PLW_TILE];
        for (int lane = 0; lane < lanes; lane++)
            row_of_lane[lane] = lane / width;
#pragma nounroll
        for (long long row = begin; row < end; row += rows_per_tile) {
            long long start = first * plan.output_step + row * plan.reduced_step;
            int count = plw_least(rows_per_tile, end - row) * width;
            PLW_INPUTS(PLW_GATHER)
#pragma nounroll
            for (int base = 0; base < count; base += lanes) {
                long long first_row = row + base / width;
                int stop = plw_least(base + lanes, count);
#pragma clang loop interleave_count(2)
                for (int j = base; j < stop; j++) {
                    PlwTotal mapped = plw_map(values, layout.size, plan.output_count,
                                              first_row + row_of_lane[j - base] PLW_INPUTS(
                                                              PLW_ELEMENT) PLW_RAWS(PLW_POINTER));
                    totals[j - base] = plw_combine(totals[j - base], mapped);
                }
            }
        }
#pragma nounroll
        for (int rows = plan.depth; rows > 1; rows -= rows / 2)
            plw_merge(totals, totals + (rows - rows / 2) * width, rows / 2 * width);

        if (gridDim.y > 1) {
            PlwTotal *own = partials + blockIdx.y * plan.output_count + first;
            __builtin_memcpy(own, totals, width * sizeof *totals);
            if (!plw_is_last_part(tickets + group))
                continue;
            plw_clear(totals, width);
#pragma nounroll
            for (unsigned part = 0; part < gridDim.y; part++)
                plw_merge(totals, partials + part * plan.output_count + first, width);
        }
#pragma clang loop vectorize(disable) unroll(disable)
        for (long long output = first; output < first + width; output++)
            plw_finish(values, layout.size, plan.output_count,
                       totals[output - first] PLW_OUTPUTS(PLW_RESULT) PLW_RAWS(PLW_POINTER));
    }
}
