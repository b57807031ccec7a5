// What the libraries do beside arithmetic. The argument chooses a case.
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cufft.h>
#include <curand.h>
#include <cusparse.h>
#include <stdio.h>
#include <string.h>

static cublasHandle_t blas;
static const float one = 1, zero = 0;

template <class Element, size_t count> static Element *upload(const Element (&values)[count])
{
    Element *copy;
    cudaMalloc(&copy, sizeof values);
    cudaMemcpy(copy, values, sizeof values, cudaMemcpyHostToDevice);
    return copy;
}

static void print(const float *numbers)
{
    float copy[2] = {};
    const cudaError_t error = cudaMemcpy(copy, numbers, sizeof copy, cudaMemcpyDefault);
    printf("%s %g %g\n", cudaGetErrorName(error), copy[0], copy[1]);
}

// Nothing runs while it is captured, and each launch has the alpha of that time.
static void in_a_graph()
{
    float *x = upload({1.f, 0.f, 2.f, 0.f}), *y = upload({0.f, 0.f, 0.f, 0.f}), alpha = 2;
    cudaStream_t stream;
    cufftHandle plan;
    cudaGraph_t graph;
    cudaGraphExec_t launchable;
    cudaStreamCreate(&stream);
    cufftPlan1d(&plan, 2, CUFFT_C2C, 1);
    cufftSetStream(plan, stream);
    cublasSetStream(blas, stream);
    cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal);
    cublasSaxpy(blas, 4, &alpha, x, 1, y, 1);
    cufftExecC2C(plan, (cufftComplex *)y, (cufftComplex *)y, CUFFT_FORWARD);
    cudaStreamEndCapture(stream, &graph);
    alpha = 100;
    print(y);
    cudaGraphInstantiate(&launchable, graph, nullptr, nullptr, 0);
    for (int i = 0; i < 3; i++) {
        cudaGraphLaunch(launchable, stream);
        print(y);
    }
}

static void in_managed_memory()
{
    float *numbers, **table;
    cudaMallocManaged(&numbers, 2 * sizeof *numbers);
    cudaMallocManaged(&table, 2 * sizeof *table);
    numbers[0] = 3;
    table[0] = numbers;
    table[1] = numbers + 1;
    cublasSgemmBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, table, 1, table, 1, &zero,
                       table + 1, 1, 1);
    cudaDeviceSynchronize();
    numbers[0] = 4;
    cublasSaxpy(blas, 1, &one, numbers + 1, 1, numbers, 1);
    cudaDeviceSynchronize();
    printf("%g %g\n", numbers[0], numbers[1]);
}

static void with_a_stray_table()
{
    float *x = upload({1.f, 2.f, 3.f, 4.f});
    float **table = upload({x, x + 1});
    cublasSgemmBatched(blas, CUBLAS_OP_N, CUBLAS_OP_N, 2, 2, 2, &one, table, 2, table, 2, &zero,
                       table, 2, 2);
    print(x);
}

static void with_a_stray_index()
{
    cusparseHandle_t handle;
    cusparseSpMatDescr_t a;
    cusparseDnVecDescr_t x, y;
    float *values = upload({1.f, 2.f});
    cusparseCreate(&handle);
    cusparseCreateCsr(&a, 2, 2, 2, upload({0, 1, 2}), upload({0, 2}), values, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&x, 2, values, CUDA_R_32F);
    cusparseCreateDnVec(&y, 2, upload({0.f, 0.f}), CUDA_R_32F);
    cusparseSpMV(handle, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, a, x, &zero, y, CUDA_R_32F,
                 CUSPARSE_SPMV_ALG_DEFAULT, nullptr);
    print(values);
}

// More of them than a server keeps.
static void with_many_plans()
{
    cufftComplex *signal;
    cudaMalloc(&signal, 80 * sizeof *signal);
    for (int size = 1; size <= 80; size++) {
        cufftHandle plan;
        cudaMemset(signal, 0, size * sizeof *signal);
        cudaMemcpy(signal, &one, sizeof one, cudaMemcpyHostToDevice);
        cufftPlan1d(&plan, size, CUFFT_C2C, 1);
        cufftExecC2C(plan, signal, signal, CUFFT_FORWARD);
        cufftDestroy(plan);
    }
    print(&signal[79].x);
}

// The signal takes 1 MiB, and the tables of each plan about as much.
static void with_large_plans()
{
    cufftComplex *signal;
    cudaMalloc(&signal, 128 * 1024 * sizeof *signal);
    for (int size = 128; size > 116; size--) {
        cufftHandle plan;
        cufftPlan1d(&plan, size * 1024, CUFFT_C2C, 1);
        cufftExecC2C(plan, signal, signal, CUFFT_FORWARD);
    }
    print(&signal->x);
}

int main(int, char **arguments)
{
    const auto is = [&](const char *name) { return strcmp(arguments[1], name) == 0; };
    float on_host[2] = {};
    curandGenerator_t generator;
    cublasCreate(&blas);
    if (is("graph"))
        in_a_graph();
    if (is("managed"))
        in_managed_memory();
    if (is("plans"))
        with_many_plans();
    if (is("large plans"))
        with_large_plans();
    if (is("table"))
        with_a_stray_table();
    if (is("index"))
        with_a_stray_index();
    if (is("overrun"))
        cublasSscal(blas, 2, &one, upload({1.f, 2.f}), 2);
    if (is("host"))
        cublasSscal(blas, 2, &one, on_host, 1);
    if (is("invalid"))
        printf("%d\n", cublasSgemv(blas, CUBLAS_OP_N, 3, 1, &one, 0, 2, 0, 1, &one, 0, 1));
    if (is("twister"))
        curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_MTGP32);
    if (is("dimensions")) {
        curandCreateGenerator(&generator, CURAND_RNG_QUASI_SOBOL32);
        curandSetQuasiRandomGeneratorDimensions(generator, 17);
    }
}
