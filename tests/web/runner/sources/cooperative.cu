// Checks cooperative launches and the attributes of launches. It is plain CUDA, so a GPU can check
// the checks. An argument names a mistake to make instead.
#include <cooperative_groups.h>
#include <stdio.h>
#include <string.h>

#include <vector>

namespace cg = cooperative_groups;

#define CHECK(condition) ((condition) || printf("line %d: %s\n", __LINE__, #condition))
#define OK(call) CHECK((call) == cudaSuccess)
#define FAILS(call, error) (CHECK((call) == error), CHECK(cudaGetLastError() == error))

enum Mistake {
    NONE,
    LEFT_OUT,
    RETURNS
};
constexpr int THREADS = 40, ROUNDS = 5;

__device__ void wait_for(const cg::thread_group &group)
{
    group.sync();
}

// In each round, every thread takes the number of one in the next block, and adds one.
__global__ void pass_on(int *numbers, Mistake mistake)
{
    const cg::grid_group grid = cg::this_grid();
    const size_t own = grid.thread_rank();
    if (mistake == RETURNS && grid.block_rank() == 1)
        return;
    numbers[own] = grid.is_valid() ? (int)own : -1;
    for (int round = 0; round < ROUNDS; round++) {
        grid.sync();
        const int taken = numbers[(own + THREADS + 1) % grid.size()];
        if (round == 1)
            grid.barrier_wait(grid.barrier_arrive());
        else if (round != 3 || mistake != LEFT_OUT)
            wait_for(grid);
        numbers[own] = taken + 1;
    }
}

__global__ void tell_validity(int *out)
{
    *out = cg::this_grid().is_valid();
}

int *numbers;

void expect_passed_on(int blocks)
{
    const int count = blocks * THREADS;
    std::vector<int> found(count);
    OK(cudaMemcpy(found.data(), numbers, count * sizeof(int), cudaMemcpyDeviceToHost));
    int wrong = 0;
    for (int i = 0; i < count; i++)
        wrong += found[i] != (i + ROUNDS * (THREADS + 1)) % count + ROUNDS;
    CHECK(wrong == 0);
    OK(cudaMemset(numbers, 0, count * sizeof(int)));
}

cudaError_t launch(dim3 grid, Mistake mistake = NONE, cudaStream_t stream = 0)
{
    void *arguments[] = {&numbers, &mistake};
    return cudaLaunchCooperativeKernel((void *)pass_on, grid, THREADS, arguments, 0, stream);
}

void blocks_wait_for_each_other(int most)
{
    for (dim3 grid : {dim3(1), dim3(2, 3, 2), dim3(most)}) {
        OK(launch(grid));
        expect_passed_on(grid.x * grid.y * grid.z);
    }
    FAILS(launch(most + 1), cudaErrorCooperativeLaunchTooLarge);
    int is_valid = -1;
    tell_validity<<<1, 1>>>(numbers);
    OK(cudaMemcpy(&is_valid, numbers, sizeof is_valid, cudaMemcpyDeviceToHost));
    CHECK(is_valid == 0);
}

void a_graph_keeps_launches_cooperative(cudaStream_t stream)
{
    cudaGraph_t graph;
    cudaGraphExec_t instance;
    OK(cudaStreamBeginCapture(stream, cudaStreamCaptureModeGlobal));
    OK(launch(3, NONE, stream));
    OK(launch(5, NONE, stream));
    OK(cudaStreamEndCapture(stream, &graph));
    OK(cudaGraphInstantiate(&instance, graph, 0));
    for (int i = 0; i < 2; i++) {
        OK(cudaGraphLaunch(instance, stream));
        expect_passed_on(5);
    }
}

void attributes_take_effect_or_are_kept(cudaStream_t stream)
{
    cudaLaunchAttribute attributes[2] = {{cudaLaunchAttributePriority},
                                         {cudaLaunchAttributeCooperative}};
    attributes[1].val.cooperative = 1;
    const cudaLaunchConfig_t config = {4, THREADS, 0, stream, attributes, 2};
    OK(cudaLaunchKernelEx(&config, pass_on, numbers, NONE));
    expect_passed_on(4);
    attributes[0].id = (cudaLaunchAttributeID)999;
    FAILS(cudaLaunchKernelEx(&config, pass_on, numbers, NONE), cudaErrorInvalidValue);

    cudaStream_t other;
    cudaStreamAttrValue value = {};
    OK(cudaStreamCreate(&other));
    value.accessPolicyWindow = {numbers, 256, 0.5f, cudaAccessPropertyPersisting,
                                cudaAccessPropertyStreaming};
    OK(cudaStreamSetAttribute(stream, cudaStreamAttributeAccessPolicyWindow, &value));
    value.syncPolicy = cudaSyncPolicyYield;
    OK(cudaStreamSetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    OK(cudaStreamCopyAttributes(other, stream));
    OK(cudaStreamGetAttribute(other, cudaStreamAttributeAccessPolicyWindow, &value));
    CHECK(value.accessPolicyWindow.base_ptr == numbers &&
          value.accessPolicyWindow.hitRatio == 0.5f);
    OK(cudaStreamGetAttribute(stream, cudaStreamAttributeSynchronizationPolicy, &value));
    CHECK(value.syncPolicy == cudaSyncPolicyYield);
    FAILS(cudaStreamSetAttribute(stream, cudaLaunchAttributeCooperative, &value),
          cudaErrorInvalidValue);
    OK(cudaCtxResetPersistingL2Cache());
    cudaDeviceProp limits;
    OK(cudaGetDeviceProperties(&limits, 0));
    CHECK(limits.persistingL2CacheMaxSize > 0 && limits.accessPolicyMaxWindowSize > 0);

    cudaFuncAttributes kernel;
    OK(cudaFuncSetAttribute(pass_on, cudaFuncAttributePreferredSharedMemoryCarveout, 50));
    OK(cudaFuncGetAttributes(&kernel, pass_on));
    CHECK(kernel.preferredShmemCarveout == 50);
    size_t room;
    int blocks, fewer;
    OK(cudaOccupancyAvailableDynamicSMemPerBlock(&room, pass_on, 8, THREADS));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&blocks, pass_on, THREADS, room));
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&fewer, pass_on, THREADS, 2 * room));
    CHECK(blocks >= fewer && fewer < 8 && room > 4096);
}

int main(int count, char **arguments)
{
    cudaDeviceProp device;
    cudaStream_t stream;
    int each;
    OK(cudaGetDeviceProperties(&device, 0));
    CHECK(device.cooperativeLaunch);
    OK(cudaOccupancyMaxActiveBlocksPerMultiprocessor(&each, pass_on, THREADS, 0));
    const int most = each * device.multiProcessorCount;
    OK(cudaMalloc(&numbers, most * THREADS * sizeof(int)));
    OK(cudaStreamCreate(&stream));

    if (count == 1) {
        blocks_wait_for_each_other(most);
        a_graph_keeps_launches_cooperative(stream);
        attributes_take_effect_or_are_kept(stream);
    } else if (strcmp(arguments[1], "plain launch") == 0) {
        pass_on<<<2, THREADS>>>(numbers, NONE);
    } else {
        launch(4, strcmp(arguments[1], "returns") == 0 ? RETURNS : LEFT_OUT);
    }
    const cudaError_t error = cudaDeviceSynchronize();
    puts(error == cudaSuccess ? "checked" : cudaGetErrorName(error));
}
