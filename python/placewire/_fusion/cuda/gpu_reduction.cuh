// Combines the totals of an output's threads, which are `step` apart. Row 0 gets the result.
__device__ __forceinline__ PlwTotal plw_fold(PlwTotal total, int row, int depth, int step)
{
    __shared__ __align__(16) char memory[PLW_THREADS * sizeof(PlwTotal)];
    PlwTotal *own = (PlwTotal *)memory + threadIdx.x;
    *own = total;
    for (int half = depth / 2; half > 0; half /= 2) {
        __syncthreads();
        if (row < half)
            *own = total = plw_combine(total, own[half * step]);
    }
    return total;
}

extern "C" __global__ void __launch_bounds__(PLW_THREADS) PLW_NAME(PLW_REDUCTION_PARAMETERS)
{
    // Neighbouring threads take neighbouring positions.
    int width = plan.width;
    int depth = plan.depth;
    bool runs_along_rows = plan.reduced_step == 1;
    int step = runs_along_rows ? 1 : width;
    int row = threadIdx.x / step % depth;
    int column = runs_along_rows ? threadIdx.x / depth : threadIdx.x % width;
    long long output = (long long)blockIdx.x * width + column;
    bool has_output = output < plan.output_count;

    long long begin = blockIdx.y * plan.part_length;
    long long end = has_output ? plw_least(begin + plan.part_length, plan.reduced_count) : 0;
    PlwTotal total = plw_identity();
    for (long long index = begin + row; index < end; index += depth) {
        PlwOffsets offsets =
            plw_offsets_at(layout, output * plan.output_step + index * plan.reduced_step);
        total = plw_combine(total, plw_map(values, layout.size, plan.output_count,
                                           index PLW_INPUTS(PLW_ELEMENT) PLW_RAWS(PLW_POINTER)));
    }
    total = plw_fold(total, row, depth, step);

    if (gridDim.y > 1) {
        __shared__ bool is_last;
        if (has_output && row == 0)
            partials[blockIdx.y * plan.output_count + output] = total;
        __threadfence();
        __syncthreads();
        if (threadIdx.x == 0)
            is_last = plw_is_last_part(tickets + blockIdx.x);
        __syncthreads();
        if (!is_last)
            return;
        total = plw_identity();
        for (unsigned part = row; has_output && part < gridDim.y; part += depth)
            total = plw_combine(total, partials[part * plan.output_count + output]);
        total = plw_fold(total, row, depth, step);
    }
    if (has_output && row == 0)
        plw_finish(values, layout.size, plan.output_count,
                   total PLW_OUTPUTS(PLW_RESULT) PLW_RAWS(PLW_POINTER));
}
