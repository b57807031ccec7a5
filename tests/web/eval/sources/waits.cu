// Solves affine.cu's problem with a wait after each of many launches, and times itself.
#include <cassert>

enum {
    PARTS = 100
};

__global__ void affine_part(const float *x, float *y, int n, float a, float b, int part)
{
    for (int i = part + threadIdx.x * PARTS; i < n; i += blockDim.x * PARTS)
        y[i] = a * x[i] + b;
}

extern "C" void solution(const float *x, float *y, int n, float a, float b, float)
{
    cudaEvent_t start, stop;
    cudaEventCreate(&start);
    cudaEventCreate(&stop);
    cudaEventRecord(start);
    for (int part = 0; part < PARTS; part++) {
        affine_part<<<1, 32>>>(x, y, n, a, b, part);
        assert(cudaDeviceSynchronize() == cudaSuccess);
    }
    cudaEventRecord(stop);
    cudaDeviceSynchronize();
    float milliseconds;
    assert(cudaEventElapsedTime(&milliseconds, start, stop) == cudaSuccess);
}
