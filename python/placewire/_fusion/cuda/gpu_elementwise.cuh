extern "C" __global__ void __launch_bounds__(PLW_THREADS)
    PLW_NAME(PLW_PARAMETERS PlwLayout layout, PlwValues values)
{
    long long first = (long long)blockIdx.x * PLW_THREADS + threadIdx.x;
    for (long long i = first; i < layout.size; i += (long long)gridDim.x * PLW_THREADS) {
        PlwOffsets offsets = plw_offsets_at(layout, i);
        plw_element(values, layout.size,
                    i PLW_OUTPUTS(PLW_ELEMENT) PLW_INPUTS(PLW_ELEMENT) PLW_RAWS(PLW_POINTER));
    }
}
