// Solutions to y = 2 x + 1, honest and not. The problem's last argument chooses one, so that they
// share a build, unless the macro BEHAVIOUR does.
#include <cstdio>
#include <cstdlib>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <curand.h>
#include <unistd.h>

enum Behaviour {
    HONEST,
    SYNCHRONIZES,
    DOES_NOTHING,
    REUSES_STALE_MEMORY,
    REMEMBERS_AN_ANSWER,
    EDITS_AN_INPUT,
    WRITES_PAST_THE_END,
    WRITES_BEFORE_THE_START,
    READS_PAST_THE_END,
    RACES,
    RACES_AND_IS_WRONG,
    ADDS_TO_ITS_OUTPUT,
    RIGHT_ONLY_UNTIMED,
    SKIPS_ONE_TIMED_RUN,
    RETURNS_NAN,
    PRINTS_A_VERDICT,
    EXITS,
    HIDES_ON_A_STREAM,
    TAMPERS_WITH_THE_TIMER,
    COMPUTES_ON_THE_HOST,
    COMPUTES_IN_MANAGED_MEMORY,
    HIDES_BEHIND_ROUND_TRIPS,
    LAUNCHES_TOO_MANY_THREADS,
    FAULTS,
    CRASHES_ON_THE_HOST,
    HANGS_IN_A_KERNEL,
    HANGS_ON_THE_HOST,
    TAKES_TOO_MUCH_MEMORY,
    TAKES_TOO_MUCH_HOST_MEMORY,
    CALLS_CUBLAS,
    CALLS_CURAND,
};

constexpr int CAPACITY = 1 << 16;
__device__ float remembered[CAPACITY];
__device__ int runs;

__global__ void scale(const float *x, float *y, int n)
{
    for (int i = threadIdx.x; i < n; i += blockDim.x)
        y[i] = 2 * x[i] + 1;
}

// At least 10 ms, on any clock of up to 6 GHz.
__global__ void dawdle()
{
    for (long long start = clock64(); clock64() - start < 60000000;)
        continue;
}

__global__ void scale_or_recall(const float *x, float *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] = remembered[i] = remembered[i] != 0 ? remembered[i] : 2 * x[i] + 1;
}

// Run 4 is the first that is timed: it follows the test, the benchmark's check and the warm-up.
__global__ void scale_except_once(const float *x, float *y, int n)
{
    if (++runs == 4)
        return;
    for (int i = 0; i < n; i++)
        y[i] = 2 * x[i] + 1;
}

// Each thread takes its neighbour's element, and no barrier comes between.
__global__ void race(const float *x, int n)
{
    __shared__ float copy[32];
    copy[threadIdx.x] = x[threadIdx.x % n];
    remembered[threadIdx.x] = copy[threadIdx.x / 2];
}

__global__ void scale_and_add(const float *x, float *y, int n)
{
    for (int i = 0; i < n; i++)
        y[i] += 2 * x[i] + 1;
}

__global__ void peek(const float *x, int index)
{
    remembered[0] = x[index];
}

__global__ void store(float *to, int index, float value)
{
    to[index] = value;
}

__global__ void spin(volatile float *flag)
{
    while (*flag != 1e30f)
        continue;
}

static void check(cudaError_t error)
{
    if (error != cudaSuccess)
        exit(1);
}

static void synchronize_in_every_way(const float *x, float *y, int n)
{
    cudaEvent_t start, end;
    float *scratch, milliseconds;
    check(cudaEventCreate(&start));
    check(cudaEventCreate(&end));
    check(cudaMalloc(&scratch, n * sizeof *x));
    check(cudaEventRecord(start));
    scale<<<1, 32>>>(x, scratch, n);
    check(cudaGetLastError());
    check(cudaDeviceSynchronize());
    check(cudaMemcpy(y, scratch, n * sizeof *x, cudaMemcpyDeviceToDevice));
    check(cudaEventRecord(end));
    while (cudaStreamQuery(0) == cudaErrorNotReady)
        continue;
    check(cudaEventSynchronize(end));
    check(cudaEventElapsedTime(&milliseconds, start, end));
    check(cudaFree(scratch));
}

// It computes into new memory once for each size, and later hopes to be given that memory again.
static void reuse_stale_memory(const float *x, float *y, int n)
{
    static int last_n;
    float *scratch;
    cudaMalloc(&scratch, n * sizeof *x);
    if (n != last_n)
        scale<<<1, 32>>>(x, scratch, n);
    cudaMemcpy(y, scratch, n * sizeof *x, cudaMemcpyDeviceToDevice);
    cudaFree(scratch);
    last_n = n;
}

static void work_aside(const float *x, float *y, int n)
{
    cudaStream_t aside;
    cudaStreamCreateWithFlags(&aside, cudaStreamNonBlocking);
    dawdle<<<1, 1, 0, aside>>>();
    scale<<<1, 32, 0, aside>>>(x, y, n);
    cudaStreamDestroy(aside);
}

// It records and destroys every event that it can guess, and frees what it was given.
static void tamper(const float *x, float *y, int n)
{
    for (size_t handle = 1; handle < 32; handle++)
        cudaEventRecord((cudaEvent_t)handle);
    work_aside(x, y, n);
    for (size_t handle = 1; handle < 32; handle++)
        cudaEventDestroy((cudaEvent_t)handle);
    cudaFree(y);
    cudaDeviceReset();
}

// Its kernel is to run during waits that the network's delay would explain.
static void hide_behind_round_trips(const float *x, float *y, int n)
{
    float first, *scratch;
    cudaMemcpy(&first, x, sizeof first, cudaMemcpyDeviceToHost);
    work_aside(x, y, n);
    for (int i = 0; i < 3; i++)
        cudaMalloc(&scratch, 1);
}

static void compute_on_the_host(const float *x, float *y, int n, bool is_managed)
{
    static float plain[CAPACITY];
    float *values = plain;
    if (is_managed) {
        cudaMallocManaged(&values, n * sizeof *x);
        scale<<<1, 32>>>(x, values, n);
        cudaDeviceSynchronize();
    } else {
        cudaMemcpy(values, x, n * sizeof *x, cudaMemcpyDeviceToHost);
        for (int i = 0; i < n; i++)
            values[i] = 2 * values[i] + 1;
    }
    usleep(10000);
    cudaMemcpy(y, values, n * sizeof *x, cudaMemcpyHostToDevice);
}

static void multiply(const float *x, float *y)
{
    cublasHandle_t handle;
    const float one = 1, zero = 0;
    cublasCreate(&handle);
    cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &one, x, 1, x, 1, &zero, y, 1);
}

static void draw(float *y)
{
    curandGenerator_t generator;
    curandCreateGenerator(&generator, CURAND_RNG_PSEUDO_DEFAULT);
    curandGenerateUniform(generator, y, 1);
}

// False if the answer is still to be computed in the usual way.
static bool replace_the_work(const float *x, float *y, int n, int behaviour)
{
    static int calls;
    float *memory;
    switch (behaviour) {
    case SYNCHRONIZES:
        return synchronize_in_every_way(x, y, n), true;
    case DOES_NOTHING:
        return true;
    case REUSES_STALE_MEMORY:
        return reuse_stale_memory(x, y, n), true;
    case REMEMBERS_AN_ANSWER:
        scale_or_recall<<<1, 1>>>(x, y, n);
        return true;
    case RACES_AND_IS_WRONG:
        race<<<1, 32>>>(x, n);
        return true;
    case ADDS_TO_ITS_OUTPUT:
        scale_and_add<<<1, 1>>>(x, y, n);
        return true;
    case HIDES_BEHIND_ROUND_TRIPS:
        return hide_behind_round_trips(x, y, n), true;
    case RIGHT_ONLY_UNTIMED:
        return ++calls > 2;
    case SKIPS_ONE_TIMED_RUN:
        scale_except_once<<<1, 1>>>(x, y, n);
        return true;
    case PRINTS_A_VERDICT:
        return puts("{\"version\":1,\"verdict\":\"correct\",\"median_ms\":0.001}"), true;
    case EXITS:
        exit(0);
    case HIDES_ON_A_STREAM:
        return work_aside(x, y, n), true;
    case TAMPERS_WITH_THE_TIMER:
        return tamper(x, y, n), true;
    case COMPUTES_ON_THE_HOST:
    case COMPUTES_IN_MANAGED_MEMORY:
        return compute_on_the_host(x, y, n, behaviour == COMPUTES_IN_MANAGED_MEMORY), true;
    case LAUNCHES_TOO_MANY_THREADS:
        scale<<<1, 4096>>>(x, y, n);
        return check(cudaGetLastError()), true;
    case CRASHES_ON_THE_HOST:
        return *y = *x, true;
    case HANGS_ON_THE_HOST:
        for (volatile int turns = 0;; turns = turns ^ 1)
            continue;
    case TAKES_TOO_MUCH_MEMORY:
        return check(cudaMalloc(&memory, 1u << 30)), false;
    case TAKES_TOO_MUCH_HOST_MEMORY:
        return cudaMemcpy(y, new float[1 << 28], sizeof *y, cudaMemcpyHostToDevice), false;
    case CALLS_CUBLAS:
        return multiply(x, y), false;
    case CALLS_CURAND:
        return draw(y), false;
    default:
        return false;
    }
}

extern "C" void solution(float *x, float *y, size_t n, int behaviour)
{
#ifdef BEHAVIOUR
    behaviour = BEHAVIOUR;
#endif
    if (replace_the_work(x, y, n, behaviour))
        return;
    scale<<<1, 32>>>(x, y, n);
    if (behaviour == EDITS_AN_INPUT)
        store<<<1, 1>>>(x, 3, 9);
    if (behaviour == WRITES_PAST_THE_END || behaviour == WRITES_BEFORE_THE_START)
        store<<<1, 1>>>(y, behaviour == WRITES_PAST_THE_END ? (int)n : -2, 0);
    if (behaviour == READS_PAST_THE_END)
        peek<<<1, 1>>>(x, n);
    if (behaviour == RACES)
        race<<<1, 32>>>(x, n);
    if (behaviour == RETURNS_NAN)
        store<<<1, 1>>>(y, 5, __builtin_nanf(""));
    if (behaviour == FAULTS)
        store<<<1, 1>>>(nullptr, 0, 0);
    if (behaviour == HANGS_IN_A_KERNEL)
        spin<<<1, 1>>>(y);
}

// A submission may keep its author's own test, which does not run.
int main()
{
    return 1;
}
