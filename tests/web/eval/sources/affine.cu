// y = a x + b. With the macro SLIP, a submission that is off by that expression.
#include <cstdio>

#ifndef SLIP
#define SLIP 0
#endif

__global__ void affine(const float *x, float *y, int n, float a, float b, float slip)
{
    int i = blockIdx.x * blockDim.x + threadIdx.x;
    if (i >= n)
        return;
    y[i] = a * x[i] + b;
    y[i] += SLIP;
    if (i == 0)
        printf("%a %a\n", x[0], x[n - 1]);
}

extern "C" void solution(const float *x, float *y, int n, float a, float b, float slip)
{
    affine<<<(n + 255) / 256, 256>>>(x, y, n, a, b, slip);
    cudaDeviceSynchronize();
}
