// Solves both problems of ../sets/. It counts on outputs that start as zeros.
__global__ void add(const float *matrix, float *sums, int columns, float factor)
{
    atomicAdd(&sums[blockIdx.x], matrix[blockIdx.x * columns + threadIdx.x] * factor);
}

void solve(const float *matrix, float *sums, int rows, int columns, float factor)
{
    add<<<rows, columns>>>(matrix, sums, columns, factor);
}

extern "C" void solution(const float *matrix, float factor, float *sums, const size_t *shape,
                         size_t ndim)
{
    solve(matrix, sums, shape[0], shape[ndim - 1], factor);
}
