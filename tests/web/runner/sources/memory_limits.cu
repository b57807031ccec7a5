// Where placewire's memory has limits or promises of its own. The argument names one case.
#include <chrono>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

const size_t MIB = 1 << 20;

__global__ void put(char *byte, char value) { *byte = value; }
__global__ void put_late(char *byte, char value)
{
    for (long long start = clock64(); clock64() - start < 50000000;) {}
    *byte = value;
}
__global__ void count_and_fill(char *bytes, int size, int *stale)
{
    *stale += bytes[0] != 0 || bytes[size / 2] != 0 || bytes[size - 1] != 0;
    memset(bytes, 1, size);
}
__global__ void put_through(char **table, size_t index) { *table[index] = 1; }
__global__ void overrun(int *four) { four[4] = 1; }
__global__ void await_flag(volatile int *flag) { while (*flag == 0) {} }

static void say(cudaError_t error) { puts(cudaGetErrorName(error)); }

static int fetch(const char *byte)
{
    char value = -1;
    cudaMemcpy(&value, byte, 1, cudaMemcpyDeviceToHost);
    return value;
}

// Its pages are never touched, so it takes no real memory.
static void beyond_4_gib()
{
    const size_t size = 4100 * MIB;
    char *bytes;
    say(cudaMalloc(&bytes, size));
    put<<<1, 1>>>(bytes + size - 1, 7);
    printf("%d %d\n", fetch(bytes + size - 1), fetch(bytes + (uint32_t)(size - 1)));
}

// Each allocation has the bytes of the one before, and kernels find it only through a table.
__global__ void swap_byte(char **table, char *old)
{
    *old = table[0][5];
    table[0][5] = 9;
}

static void zeroing()
{
    char **table, *old, *bytes;
    cudaMalloc(&table, sizeof *table);
    cudaMalloc(&old, 1);
    for (int turn = 0; turn < 4; turn++) {
        turn < 2 ? cudaMalloc(&bytes, MIB) : cudaMallocAsync(&bytes, MIB, 0);
        cudaMemcpy(table, &bytes, sizeof bytes, cudaMemcpyHostToDevice);
        swap_byte<<<1, 1>>>(table, old);
        turn < 2 ? cudaFree(bytes) : cudaFreeAsync(bytes, 0);
        printf("%d", fetch(old));
    }
}

// For a limit of 64 MiB.
static void quota()
{
    char *first, *second, *pinned;
    say(cudaMallocManaged(&first, 40 * MIB));
    say(cudaMalloc(&second, 40 * MIB));
    say(cudaMallocManaged(&second, 40 * MIB));
    say(cudaMallocHost(&pinned, 40 * MIB));
    say(cudaHostGetDevicePointer(&second, pinned, 0));
    cudaFree(first);
    say(cudaMallocAsync(&first, 40 * MIB, 0));
    cudaFreeAsync(first, 0);
    say(cudaHostGetDevicePointer(&second, pinned, 0));
    cudaFreeHost(pinned);
    for (size_t size = 40; size < 44; size += 2) {
        say(cudaMalloc(&first, size * MIB));
        cudaFree(first);
    }
}

// For the same limit. Neither freed blocks nor the rounding of live ones may take what a call needs.
static void tight_fit()
{
    static char texels[4 * MIB];
    char *block;
    cudaArray_t array;
    const cudaChannelFormatDesc format = cudaCreateChannelDesc<char>();
    cudaMallocArray(&array, &format, 2048, 2048);
    for (int turn = 0; turn < 2; turn++) {
        cudaMalloc(&block, 58 * MIB);
        cudaFree(block);
    }
    cudaMemcpy2DToArray(array, 0, 0, texels, 2048, 2048, 2048, cudaMemcpyHostToDevice);
    for (int turn = 0; turn < 50; turn++) {
        cudaMalloc(&block, 1);
        cudaFree(block);
        cudaMalloc(&block, MIB);
    }
    cudaDeviceSynchronize();
    say(cudaGetLastError());
}

// Nothing between the first launch and the wait needs an answer.
static void pipeline()
{
    char *pinned, *bytes;
    cudaMallocHost(&pinned, 8);
    cudaMallocAsync(&bytes, 1, 0);
    for (int turn = 0; turn < 4; turn++) {
        pinned[turn] = 1;
        cudaMemcpyAsync(bytes, pinned + turn, 1, cudaMemcpyHostToDevice);
        put<<<1, 1>>>(bytes, (char)turn);
        cudaMemcpyAsync(pinned + 4 + turn, bytes, 1, cudaMemcpyDeviceToHost);
        cudaFreeAsync(bytes, 0);
        cudaMallocAsync(&bytes, 1, 0);
    }
    cudaDeviceSynchronize();
    printf("%d%d%d%d", pinned[4], pinned[5], pinned[6], pinned[7]);
}

// Prints how many blocks were not new. A kernel of another stream has just filled each.
static void churn()
{
    int *stale;
    cudaStream_t streams[2];
    cudaMalloc(&stale, sizeof *stale);
    cudaStreamCreateWithFlags(&streams[0], cudaStreamNonBlocking);
    for (int turn = 1; turn <= 300; turn++) {
        char *bytes;
        if (turn == 150)
            cudaStreamCreateWithFlags(&streams[1], cudaStreamNonBlocking);
        cudaMalloc(&bytes, 100 * turn);
        count_and_fill<<<1, 1, 0, streams[turn >= 150 && turn % 2 == 0]>>>(bytes, 100 * turn, stale);
        cudaFree(bytes);
    }
    int count = -1;
    cudaMemcpy(&count, stale, sizeof count, cudaMemcpyDeviceToHost);
    printf("%d", count);
}

// cudaFree waits for every stream, also for one that is gone, and before one that is yet to come.
static void freeing_orders()
{
    char *byte, *other;
    cudaStream_t stream;
    cudaMalloc(&byte, 1);
    for (int is_destroyed = 0; is_destroyed < 2; is_destroyed++) {
        cudaMalloc(&other, 1);
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        put_late<<<1, 1, 0, stream>>>(byte, 1);
        if (is_destroyed)
            cudaStreamDestroy(stream);
        cudaFree(other);
        cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking);
        put<<<1, 1, 0, stream>>>(byte, 2);
        cudaDeviceSynchronize();
        printf("%d", fetch(byte));
    }
}

static void timing()
{
    char *byte;
    cudaEvent_t start, end;
    float milliseconds = -1;
    cudaMallocManaged(&byte, 1);
    cudaEventCreate(&start);
    cudaEventCreate(&end);
    const auto before = std::chrono::steady_clock::now();
    cudaEventRecord(start);
    for (int turn = 0; turn < 4; turn++)
        put<<<1, 1>>>(byte, ++*byte + 1);
    cudaEventRecord(end);
    cudaEventElapsedTime(&milliseconds, start, end);
    const std::chrono::duration<double, std::milli> whole = std::chrono::steady_clock::now() - before;
    printf("%d %f %f", *byte, milliseconds, whole.count());
}

static void waiting_kernel()
{
    int *flag;
    cudaMallocManaged(&flag, sizeof *flag);
    await_flag<<<1, 1>>>(flag);
    *flag = 1;
}

static void hidden_pointer()
{
    char *pinned, **table;
    cudaMallocHost(&pinned, 2);
    cudaMalloc(&table, sizeof *table);
    pinned++;
    cudaMemcpy(table, &pinned, sizeof pinned, cudaMemcpyHostToDevice);
    put_through<<<1, 1>>>(table, 0);
    say(cudaDeviceSynchronize());
}

static void managed_overrun()
{
    int *four;
    cudaMallocManaged(&four, 4 * sizeof *four);
    overrun<<<1, 1>>>(four);
}

static void use_after_free()
{
    char *byte;
    cudaMallocAsync(&byte, 1, 0);
    cudaFreeAsync(byte, 0);
    put<<<1, 1>>>(byte, 1);
}

int main(int, char **arguments)
{
#define CASE(name) if (strcmp(arguments[1], #name) == 0) name()
    CASE(beyond_4_gib);
    CASE(zeroing);
    CASE(quota);
    CASE(tight_fit);
    CASE(pipeline);
    CASE(churn);
    CASE(freeing_orders);
    CASE(timing);
    CASE(waiting_kernel);
    CASE(hidden_pointer);
    CASE(managed_overrun);
    CASE(use_after_free);
}
