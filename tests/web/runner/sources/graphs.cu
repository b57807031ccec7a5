// Checks graphs against what CUDA documents. It is plain CUDA, so a GPU can check the checks.
#include <cublas_v2.h>
#include <stdint.h>
#include <stdio.h>
#include <string.h>

#include <initializer_list>

#define CHECK(condition) ((condition) || printf("line %d: %s\n", __LINE__, #condition))
#define OK(call) CHECK((call) == cudaSuccess)
#define FAILS(call, error) (CHECK((call) == error), CHECK(cudaGetLastError() == error))

static cudaStream_t first, second;
static cudaEvent_t forked, joined;
// Kernels append digits to the first, so it shows their order.
static int *numbers;
__device__ int variable[2];

__global__ void append(int *digits, int digit) { *digits = 10 * *digits + digit; }
__global__ void add(int *to, int amount) { *to += amount; }
__global__ void sum(int *to, const int *a, const int *b) { *to = *a + *b; }

__global__ void slowly_append(volatile int *digits, int digit)
{
    int before = *digits;
    for (volatile int i = 0; i < 1000000; i = i + 1) {}
    *digits = 10 * before + digit;
}

// Gives what has been appended, and starts again.
static int take(int *digits = numbers)
{
    int value = -1;
    OK(cudaDeviceSynchronize());
    OK(cudaMemcpy(&value, digits, sizeof value, cudaMemcpyDeviceToHost));
    OK(cudaMemset(digits, 0, sizeof value));
    OK(cudaDeviceSynchronize());
    return value;
}

template <class Work> cudaGraph_t capture(Work work)
{
    cudaGraph_t graph;
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    work();
    OK(cudaStreamEndCapture(first, &graph));
    return graph;
}

static cudaGraphExec_t instantiate(cudaGraph_t graph, unsigned long long flags = 0)
{
    cudaGraphExec_t instance;
    OK(cudaGraphInstantiate(&instance, graph, flags));
    return instance;
}

static int run(cudaGraphExec_t instance, int times = 1)
{
    while (times-- > 0)
        OK(cudaGraphLaunch(instance, first));
    return take();
}

static cudaGraph_t create()
{
    cudaGraph_t graph;
    OK(cudaGraphCreate(&graph, 0));
    return graph;
}

static size_t count_nodes(cudaGraph_t graph)
{
    size_t count = 0;
    OK(cudaGraphGetNodes(graph, nullptr, &count));
    return count;
}

static cudaGraphNodeType type_of(cudaGraphNode_t node)
{
    cudaGraphNodeType type = cudaGraphNodeTypeEmpty;
    OK(cudaGraphNodeGetType(node, &type));
    return type;
}

struct Appending : cudaKernelNodeParams {
    explicit Appending(int digit, int *digits = numbers)
        : cudaKernelNodeParams{(void *)append, 1, 1, 0, arguments}, digits(digits), digit(digit)
    {
    }
    const cudaKernelNodeParams *operator&() const { return this; }

    int *digits, digit;
    void *arguments[2] = {&digits, &digit};
};

static cudaGraphNode_t add_appending(cudaGraph_t graph, int digit, cudaGraphNode_t after = nullptr)
{
    cudaGraphNode_t node;
    OK(cudaGraphAddKernelNode(&node, graph, &after, after ? 1 : 0, &Appending(digit)));
    return node;
}

static void fork_streams()
{
    OK(cudaEventRecord(forked, first));
    OK(cudaStreamWaitEvent(second, forked));
}

static void join_streams()
{
    OK(cudaEventRecord(joined, second));
    OK(cudaStreamWaitEvent(first, joined));
}

static void check_capture()
{
    cudaStreamCaptureStatus status;
    cudaGraph_t graph = capture([&] {
        OK(cudaMemsetAsync(numbers + 1, 0, 2 * sizeof(int), first));
        fork_streams();
        OK(cudaStreamIsCapturing(second, &status));
        CHECK(status == cudaStreamCaptureStatusActive);
        add<<<1, 1, 0, first>>>(numbers + 1, 3);
        add<<<1, 1, 0, second>>>(numbers + 2, 4);
        join_streams();
        sum<<<1, 1, 0, first>>>(numbers + 3, numbers + 1, numbers + 2);
        append<<<1, 1, 0, first>>>(numbers, 5);
    });
    OK(cudaStreamIsCapturing(second, &status));
    CHECK(status == cudaStreamCaptureStatusNone && take() == 0);

    size_t edges, roots = 2;
    cudaGraphNode_t root[2];
    OK(cudaGraphGetEdges(graph, nullptr, nullptr, nullptr, &edges));
    OK(cudaGraphGetRootNodes(graph, root, &roots));
    CHECK(count_nodes(graph) == 5 && edges == 5 && roots == 1 && !root[1]);
    CHECK(type_of(root[0]) == cudaGraphNodeTypeMemset);

    cudaGraphExec_t instance = instantiate(graph);
    OK(cudaGraphDestroy(graph));
    CHECK(run(instance, 3) == 555 && take(numbers + 3) == 7);
    OK(cudaGraphLaunch(instance, first));
    OK(cudaGraphExecDestroy(instance));
    CHECK(take() == 5);
}

static void check_order_of_launches()
{
    cudaGraphExec_t instance = instantiate(capture([] {
        slowly_append<<<1, 1, 0, first>>>(numbers, 1);
        append<<<1, 1, 0, first>>>(numbers, 2);
    }));
    cudaStream_t passing;
    OK(cudaStreamCreateWithFlags(&passing, cudaStreamNonBlocking));
    for (cudaStream_t stream : {passing, passing, second})
        OK(cudaGraphLaunch(instance, stream));
    CHECK(take() == 121212);

    // The new stream may get the old one's handle.
    OK(cudaStreamDestroy(passing));
    OK(cudaStreamCreate(&passing));
    for (int i = 0; i < 3; i++) {
        slowly_append<<<1, 1>>>(numbers, 7);
        OK(cudaGraphLaunch(instance, passing));
    }
    CHECK(take() == 712712712);
    for (int i = 0; i < 3; i++) {
        slowly_append<<<1, 1, 0, passing>>>(numbers, 8);
        OK(cudaGraphLaunch(instance, 0));
    }
    CHECK(take() == 812812812);
}

// Copies and host functions use the host's memory as it is at each launch.
static void check_host()
{
    int *pinned;
    OK(cudaMallocHost(&pinned, 2 * sizeof(int)));
    cudaGraphExec_t instance = instantiate(capture([&] {
        OK(cudaMemcpyAsync(numbers, pinned, sizeof(int), cudaMemcpyHostToDevice, first));
        append<<<1, 1, 0, first>>>(numbers, 1);
        append<<<1, 1, 0, first>>>(numbers, 2);
        OK(cudaMemcpyAsync(pinned + 1, numbers, sizeof(int), cudaMemcpyDefault, first));
        OK(cudaLaunchHostFunc(first, [](void *own) { *(int *)own = ((int *)own)[1] + 1; }, pinned));
    }));
    *pinned = 5;
    CHECK(run(instance, 3) == 5131312 && *pinned == 5131313);

    volatile int *arriving = pinned + 1;
    instance = instantiate(capture([&] {
        slowly_append<<<1, 1, 0, first>>>(numbers, 4);
        OK(cudaMemcpyAsync(pinned + 1, numbers, sizeof(int), cudaMemcpyDeviceToHost, first));
    }));
    OK(cudaGraphLaunch(instance, first));
    while (*arriving != 4) {}
    take();

    cudaGraphExec_t mapped = instantiate(capture([&] {
        append<<<1, 1, 0, first>>>(pinned, 1);
        append<<<1, 1, 0, first>>>(pinned, 2);
    }));
    for (int digit = 3; digit < 6; digit++) {
        *pinned = digit;
        run(mapped);
        CHECK(*pinned == 100 * digit + 12);
    }
    OK(cudaFreeHost(pinned));
}

static void check_library()
{
    cublasHandle_t library;
    float *matrices, values[3] = {2, 3, 0}, alpha = 1, beta = 1;
    CHECK(cublasCreate(&library) == CUBLAS_STATUS_SUCCESS);
    CHECK(cublasSetStream(library, first) == CUBLAS_STATUS_SUCCESS);
    OK(cudaMalloc(&matrices, sizeof values));
    OK(cudaMemcpy(matrices, values, sizeof values, cudaMemcpyHostToDevice));
    cudaGraphExec_t instance = instantiate(capture([&] {
        CHECK(cublasSgemm(library, CUBLAS_OP_N, CUBLAS_OP_N, 1, 1, 1, &alpha, matrices, 1,
                          matrices + 1, 1, &beta, matrices + 2, 1) == CUBLAS_STATUS_SUCCESS);
        append<<<1, 1, 0, first>>>(numbers, 1);
    }));
    alpha = 100;
    CHECK(run(instance, 4) == 1111);
    OK(cudaMemcpy(values, matrices, sizeof values, cudaMemcpyDeviceToHost));
    CHECK(values[2] == 24);
}

// Each of these ends a capture without a graph.
static void check_broken_captures()
{
    const auto breaks = [](auto mistake, cudaError_t ending = cudaErrorStreamCaptureInvalidated) {
        cudaGraph_t graph = create();
        OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
        append<<<1, 1, 0, first>>>(numbers, 1);
        mistake();
        FAILS(cudaStreamEndCapture(first, &graph), ending);
        CHECK(!graph && take() == 0);
    };
    constexpr cudaError_t unsupported = cudaErrorStreamCaptureUnsupported;
    void *memory;
    breaks([] { FAILS(cudaDeviceSynchronize(), unsupported); });
    breaks([&] { FAILS(cudaMalloc(&memory, 4), unsupported); });
    breaks([] { FAILS(cudaMemset(numbers, 1, 4), cudaErrorStreamCaptureImplicit); });
    breaks([] {
        cudaStreamCaptureStatus status;
        FAILS(cudaStreamSynchronize(first), unsupported);
        OK(cudaStreamIsCapturing(first, &status));
        CHECK(status == cudaStreamCaptureStatusInvalidated);
        FAILS(cudaMemsetAsync(numbers, 1, 4, first), cudaErrorStreamCaptureInvalidated);
    });
    breaks([] {
        OK(cudaEventRecord(forked, first));
        FAILS(cudaEventSynchronize(forked), cudaErrorCapturedEvent);
    });
    OK(cudaEventRecord(joined, second));
    breaks([] { FAILS(cudaStreamWaitEvent(first, joined), cudaErrorStreamCaptureIsolation); });
    breaks([] { fork_streams(), append<<<1, 1, 0, second>>>(numbers, 2); }, cudaErrorStreamCaptureUnjoined);
    breaks([] {
        cudaGraph_t other;
        OK(cudaStreamBeginCapture(second, cudaStreamCaptureModeGlobal));
        OK(cudaEventRecord(joined, second));
        FAILS(cudaStreamWaitEvent(first, joined), cudaErrorStreamCaptureMerge);
        cudaStreamEndCapture(second, &other);
    });

    cudaGraph_t graph;
    cudaStreamCaptureStatus status;
    FAILS(cudaStreamEndCapture(first, &graph), cudaErrorIllegalState);
    FAILS(cudaStreamBeginCapture(cudaStreamLegacy, cudaStreamCaptureModeGlobal), unsupported);
    capture([&] {
        FAILS(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal), cudaErrorIllegalState);
        FAILS(cudaStreamIsCapturing(cudaStreamLegacy, &status), cudaErrorStreamCaptureImplicit);
        cudaStreamCaptureMode mode = cudaStreamCaptureModeRelaxed;
        OK(cudaThreadExchangeStreamCaptureMode(&mode));
        OK(cudaMalloc(&memory, 4));
        OK(cudaThreadExchangeStreamCaptureMode(&mode));
        CHECK(mode == cudaStreamCaptureModeRelaxed);
    });
}

static void check_nodes_within_capture()
{
    cudaGraphNode_t added;
    cudaGraphExec_t instance = instantiate(capture([&] {
        cudaStreamCaptureStatus status;
        cudaGraph_t graph;
        const cudaGraphNode_t *after;
        size_t count;
        append<<<1, 1, 0, first>>>(numbers, 1);
        OK(cudaStreamGetCaptureInfo(first, &status, nullptr, &graph, &after, nullptr, &count));
        CHECK(count == 1);
        added = add_appending(graph, 2, *after);
        OK(cudaStreamUpdateCaptureDependencies(first, &added, nullptr, 1,
                                               cudaStreamSetCaptureDependencies));
        append<<<1, 1, 0, first>>>(numbers, 3);
    }));
    CHECK(run(instance) == 123);

    cudaGraph_t graph = create(), same;
    added = add_appending(graph, 4);
    OK(cudaStreamBeginCaptureToGraph(first, graph, &added, nullptr, 1, cudaStreamCaptureModeGlobal));
    append<<<1, 1, 0, first>>>(numbers, 5);
    OK(cudaStreamEndCapture(first, &same));
    CHECK(same == graph && run(instantiate(graph)) == 45);
}

static void check_edges()
{
    cudaGraph_t graph = create(), clone;
    cudaGraphExec_t instance;
    cudaGraphNode_t last = add_appending(graph, 3), middle, start = add_appending(graph, 1), found;
    OK(cudaGraphAddEmptyNode(&middle, graph, &start, 1));
    OK(cudaGraphAddDependencies(graph, &middle, &last, nullptr, 1));
    FAILS(cudaGraphAddDependencies(graph, &middle, &last, nullptr, 1), cudaErrorInvalidValue);
    FAILS(cudaGraphRemoveDependencies(graph, &start, &last, nullptr, 1), cudaErrorInvalidValue);
    CHECK(run(instantiate(graph), 2) == 1313);

    OK(cudaGraphClone(&clone, graph));
    OK(cudaGraphNodeFindInClone(&found, last, clone));
    OK(cudaGraphKernelNodeSetParams(found, &Appending(4)));
    FAILS(cudaGraphAddEmptyNode(&found, clone, &start, 1), cudaErrorInvalidValue);
    CHECK(run(instantiate(clone)) == 14 && run(instantiate(graph)) == 13);

    OK(cudaGraphAddDependencies(graph, &last, &start, nullptr, 1));
    FAILS(cudaGraphInstantiate(&instance, graph), cudaErrorInvalidValue);
    OK(cudaGraphDestroyNode(middle));
    CHECK(count_nodes(graph) == 2 && run(instantiate(graph)) == 31);

    cudaGraph_t parent = create();
    cudaGraphNode_t before = add_appending(parent, 7), child;
    OK(cudaGraphAddChildGraphNode(&child, parent, &before, 1, graph));
    add_appending(parent, 8, child);
    add_appending(graph, 9, start);
    CHECK(run(instantiate(parent), 2) == 73187318 && run(instantiate(create())) == 0);
    OK(cudaGraphChildGraphNodeGetGraph(child, &clone));
    CHECK(type_of(child) == cudaGraphNodeTypeGraph && count_nodes(clone) == 2);
}

static void check_other_nodes()
{
    cudaGraph_t graph = create();
    cudaGraphNode_t fill, copy, store, load, mark;
    short *rows, host[2][2][4] = {};
    int through[2] = {};
    OK(cudaMalloc(&rows, sizeof host));
    OK(cudaMemset(rows, 0, sizeof host));
    cudaMemsetParams filling = {rows + 1, 8, 0x1234, 2, 2, 4}, told;
    OK(cudaGraphAddMemsetNode(&fill, graph, nullptr, 0, &filling));
    OK(cudaGraphMemsetNodeGetParams(fill, &told));
    CHECK(told.value == 0x1234 && told.height == 4);
    filling.elementSize = 3;
    FAILS(cudaGraphMemsetNodeSetParams(fill, &filling), cudaErrorInvalidValue);

    cudaMemcpy3DParms box = {};
    box.srcPtr = make_cudaPitchedPtr(rows, 8, 4, 2);
    box.dstPtr = make_cudaPitchedPtr(host, 8, 4, 2);
    box.srcPos = make_cudaPos(2, 0, 0);
    box.dstPos = make_cudaPos(0, 1, 0);
    box.extent = make_cudaExtent(6, 1, 2);
    box.kind = cudaMemcpyDeviceToHost;
    OK(cudaGraphAddMemcpyNode(&copy, graph, &fill, 1, &box));
    FAILS(cudaGraphAddMemcpyNode1D(&store, graph, nullptr, 0, host, rows, 1 << 24, box.kind),
          cudaErrorInvalidValue);
    OK(cudaGraphAddMemcpyNodeToSymbol(&store, graph, &fill, 1, variable, rows, 4, 4,
                                      cudaMemcpyDeviceToDevice));
    OK(cudaGraphAddMemcpyNodeFromSymbol(&load, graph, &store, 1, through, variable, 8, 0, box.kind));
    const cudaGraphNode_t ends[] = {copy, load};
    OK(cudaGraphAddEventRecordNode(&mark, graph, ends, 2, joined));
    FAILS(cudaGraphMemsetNodeGetParams(mark, &told), cudaErrorInvalidValue);

    OK(cudaDeviceSynchronize());
    OK(cudaGraphLaunch(instantiate(graph), first));
    OK(cudaEventSynchronize(joined));
    const short expected[2][2][4] = {{{}, {0x1234, 0x1234}}, {{}, {0x1234, 0x1234}}};
    CHECK(memcmp(host, expected, sizeof host) == 0 && through[1] == 0x12340000);

    cudaGraphExec_t waiting = instantiate(capture([] {
        OK(cudaStreamWaitEvent(first, joined, cudaEventWaitExternal));
        append<<<1, 1, 0, first>>>(numbers, 2);
    }));
    slowly_append<<<1, 1, 0, second>>>(numbers, 1);
    OK(cudaEventRecord(joined, second));
    CHECK(run(waiting) == 12);

    Appending wide(1);
    wide.blockDim = 4096;
    CHECK(cudaGraphAddKernelNode(&store, graph, nullptr, 0, &wide) != cudaSuccess);
    CHECK(cudaGetLastError() != cudaSuccess);
}

static void check_updates()
{
    cudaGraph_t graph = create();
    cudaGraphNode_t start = add_appending(graph, 1), end = add_appending(graph, 2, start);
    cudaGraphExec_t instance = instantiate(graph);
    OK(cudaGraphLaunch(instance, first));
    OK(cudaGraphExecKernelNodeSetParams(instance, end, &Appending(3)));
    CHECK(run(instance, 3) == 12131313);
    cudaKernelNodeParams told;
    OK(cudaGraphKernelNodeGetParams(end, &told));
    CHECK(told.func == (void *)append && *(int *)told.kernelParams[1] == 2);

    unsigned is_enabled;
    OK(cudaGraphNodeSetEnabled(instance, start, 0));
    OK(cudaGraphNodeGetEnabled(instance, start, &is_enabled));
    CHECK(!is_enabled && run(instance, 2) == 33);
    OK(cudaGraphNodeSetEnabled(instance, start, 1));

    cudaGraphExecUpdateResultInfo outcome;
    const auto refuses = [&](auto work, cudaGraphExecUpdateResult cause) {
        FAILS(cudaGraphExecUpdate(instance, capture(work), &outcome), cudaErrorGraphExecUpdateFailure);
        CHECK(outcome.result == cause && run(instance) == 13);
    };
    refuses([] { append<<<1, 1, 0, first>>>(numbers, 9); }, cudaGraphExecUpdateErrorTopologyChanged);
    refuses([] { cudaMemsetAsync(numbers, 0, 4, first), append<<<1, 1, 0, first>>>(numbers, 9); },
            cudaGraphExecUpdateErrorNodeTypeChanged);
    CHECK(type_of(outcome.errorNode) == cudaGraphNodeTypeMemset);
    cudaGraph_t next = capture([] {
        append<<<1, 1, 0, first>>>(numbers, 4);
        add<<<1, 1, 0, first>>>(numbers, 1);
    });
    OK(cudaGraphExecUpdate(instance, next, &outcome));
    OK(cudaGraphDestroy(next));
    CHECK(outcome.result == cudaGraphExecUpdateSuccess && run(instance, 3) == 555);

    cudaGraph_t parent = create(), other = create();
    cudaGraphNode_t child;
    add_appending(other, 7, add_appending(other, 6));
    OK(cudaGraphAddChildGraphNode(&child, parent, nullptr, 0, graph));
    instance = instantiate(parent);
    CHECK(run(instance) == 12);
    OK(cudaGraphExecChildGraphNodeSetParams(instance, child, other));
    CHECK(run(instance) == 67);
    FAILS(cudaGraphExecKernelNodeSetParams(instance, add_appending(parent, 1), &Appending(2)),
          cudaErrorInvalidValue);
}

// A kernel may be given a pointer that it does not use, to memory that is then freed.
__global__ void ignore(int *digits, int *) { *digits += 1; }

static void check_memory()
{
    int *own;
    OK(cudaMalloc(&own, 4));
    cudaGraphExec_t instance = instantiate(capture([&] { ignore<<<1, 1, 0, first>>>(numbers, own); }));
    CHECK(run(instance, 2) == 2);
    OK(cudaFree(own));
    CHECK(run(instance, 2) == 2);

    cudaGraph_t graph = capture([&] {
        OK(cudaMallocAsync(&own, 4, first));
        OK(cudaMemsetAsync(own, 0, 4, first));
        add<<<1, 1, 0, first>>>(own, 6);
        sum<<<1, 1, 0, first>>>(numbers, numbers, own);
        OK(cudaFreeAsync(own, first));
    }), clone;
    instance = instantiate(graph);
    CHECK(count_nodes(graph) == 5 && run(instance, 3) == 18);
    CHECK(cudaGraphClone(&clone, graph) != cudaSuccess && cudaGetLastError() != cudaSuccess);
    OK(cudaGraphExecDestroy(instance));
    OK(cudaGraphDestroy(graph));

    graph = capture([&] {
        OK(cudaMallocAsync(&own, 4, first));
        OK(cudaMemsetAsync(own, 1, 4, first));
    });
    instance = instantiate(graph);
    run(instance);
    FAILS(cudaGraphLaunch(instance, first), cudaErrorInvalidValue);
    OK(cudaFreeAsync(own, first));
    run(instance);
    OK(cudaGraphExecDestroy(instance));
    OK(cudaFree(own));
    instance = instantiate(graph, cudaGraphInstantiateFlagAutoFreeOnLaunch);
    run(instance, 2);
    OK(cudaGraphExecDestroy(instance));
    OK(cudaGraphDestroy(graph));
    CHECK(take(own) == 0x01010101);
    OK(cudaFree(own));

    uint64_t reserved = 1;
    OK(cudaDeviceGraphMemTrim(0));
    OK(cudaDeviceGetGraphMemAttribute(0, cudaGraphMemAttrReservedMemCurrent, &reserved));
    CHECK(reserved == 0);
}

static void check_user_objects()
{
    static volatile bool is_destroyed;
    cudaUserObject_t object;
    cudaGraph_t graph = create();
    OK(cudaUserObjectCreate(&object, graph, [](void *) { is_destroyed = true; }, 1,
                            cudaUserObjectNoDestructorSync));
    OK(cudaGraphRetainUserObject(graph, object, 1, cudaGraphUserObjectMove));
    cudaGraphExec_t instance = instantiate(graph);
    OK(cudaGraphDestroy(graph));
    CHECK(!is_destroyed);
    OK(cudaGraphExecDestroy(instance));
    // CUDA calls the destructor on a thread of its own.
    for (long tries = 0; tries < 2000000000 && !is_destroyed; tries++) {}
    CHECK(is_destroyed);
}

// A capture that outlived its stream would forbid every later allocation.
static void check_abandoned_captures()
{
    void *memory;
    OK(cudaStreamBeginCapture(second, cudaStreamCaptureModeGlobal));
    cudaStreamDestroy(second);
    OK(cudaMalloc(&memory, 4));
    OK(cudaStreamBeginCapture(first, cudaStreamCaptureModeGlobal));
    cudaDeviceReset();
    OK(cudaMalloc(&memory, 4));
}

int main()
{
    OK(cudaStreamCreate(&first));
    OK(cudaStreamCreateWithFlags(&second, cudaStreamNonBlocking));
    OK(cudaEventCreate(&forked));
    OK(cudaEventCreate(&joined));
    OK(cudaMalloc(&numbers, 4 * sizeof(int)));
    take();
    check_capture();
    check_order_of_launches();
    check_host();
    check_library();
    check_broken_captures();
    check_nodes_within_capture();
    check_edges();
    check_other_nodes();
    check_updates();
    check_memory();
    check_user_objects();
    OK(cudaGetLastError());
    check_abandoned_captures();
    puts("checked");
}
