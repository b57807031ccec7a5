/* Stream capture. The runtime knows which capture each stream and event is in, and refuses all work
 * on them. The calls that can become nodes come here first. */
#include "__plw_graph_operations.h"

#include <algorithm>
#include <map>
#include <set>

using namespace __plw;

namespace
{

struct Capture {
    cudaGraph_t graph;
    bool owns_graph;
    cudaStreamCaptureMode mode;
    const void *thread;
    unsigned long long first_stream;
    int device;
    /* What the next node depends on, by the id of a stream, and after a wait for an event. */
    std::map<unsigned long long, Nodes> stream_ends;
    std::map<cudaEvent_t, Nodes> event_ends;
    std::vector<cudaGraphEdgeData> described_edges;
};

/* By their numbers. It is never destroyed, since the program's own destructors may use streams. */
std::map<unsigned long long, Capture> *captures;
unsigned long long capture_count;

/* Its address also tells the threads apart. */
thread_local cudaStreamCaptureMode thread_mode = cudaStreamCaptureModeGlobal;

/* A stream and the capture that it is in, if any. No other thread changes those meanwhile. */
class Member
{
  public:
    explicit Member(cudaStream_t stream)
        : error(__plw_note(__plw_cuda_stream_describe(&facts, stream)))
    {
        if (facts.capture != 0)
            capture = &captures->at(facts.capture);
    }

    Nodes &ends() const
    {
        return capture->stream_ends[facts.id];
    }

    cudaError_t check_active() const
    {
        __PLW_TRY(error);
        __PLW_TRY(require(capture, cudaErrorIllegalState));
        return require(!facts.is_capture_invalid, cudaErrorStreamCaptureInvalidated);
    }

    cudaError_t invalidate(cudaError_t cause) const
    {
        __plw_cuda_invalidate_capture(facts.capture);
        return __plw_note(cause);
    }

    /* `add` has the parameters that cudaGraphAddEmptyNode has. */
    template <class Add> cudaError_t extend(const Add &add) const
    {
        __PLW_TRY(check_active());
        const OnDevice on(facts.device);
        cudaGraphNode_t node;
        if (cudaError_t failure = add(&node, capture->graph, ends().data(), ends().size()))
            return invalidate(failure);
        ends() = {node};
        return cudaSuccess;
    }

    const __plw_turn turn;
    __plw_stream_facts facts = {};
    const cudaError_t error;
    Capture *capture = nullptr;
};

/* `make` is called with the stream's device current. */
template <class Make> cudaError_t capture_node(cudaStream_t stream, const Make &make)
{
    return Member(stream).extend(
        [&](__PLW_NEW_NODE) { return add_node(node, graph, after, after_count, make()); });
}

void merge(Nodes *ends, const cudaGraphNode_t *more, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (std::count(ends->begin(), ends->end(), more[i]) == 0)
            ends->push_back(more[i]);
    }
}

/* Whether the first stream has come to wait for the work of all the others. */
bool is_joined(Capture &capture)
{
    Nodes unvisited = capture.stream_ends[capture.first_stream];
    std::set<cudaGraphNode_t> awaited(unvisited.begin(), unvisited.end());
    while (!unvisited.empty()) {
        cudaGraphNode_t node = unvisited.back();
        unvisited.pop_back();
        for (cudaGraphNode_t earlier : node->dependencies) {
            if (awaited.insert(earlier).second)
                unvisited.push_back(earlier);
        }
    }
    for (const auto &[stream, ends] : capture.stream_ends) {
        if (!std::all_of(ends.begin(), ends.end(), [&](auto end) { return awaited.count(end); }))
            return false;
    }
    return true;
}

bool is_mode(cudaStreamCaptureMode mode)
{
    return static_cast<unsigned>(mode) <= cudaStreamCaptureModeRelaxed;
}

cudaError_t begin(cudaStream_t stream, cudaGraph_t graph, bool owns_graph,
                  const cudaGraphNode_t *after, size_t after_count, cudaStreamCaptureMode mode)
{
    const Member member(stream);
    __PLW_TRY(member.error);
    __PLW_TRY(require(is_mode(mode) && exists(graph) && graph->has_each_once(after, after_count)));
    __PLW_TRY(require(!member.capture && !graph->is_captured, cudaErrorIllegalState));
    __PLW_TRY(__plw_note(__plw_cuda_capture_stream(stream, ++capture_count)));
    if (!captures)
        captures = new std::map<unsigned long long, Capture>;
    Capture &capture = (*captures)[capture_count];
    capture = {graph, owns_graph, mode, &thread_mode, member.facts.id, member.facts.device};
    capture.stream_ends[member.facts.id].assign(after, after + after_count);
    graph->is_captured = true;
    return cudaSuccess;
}

cudaError_t judge(const Member &member)
{
    Capture &capture = *member.capture;
    __PLW_TRY(member.check_active());
    __PLW_TRY(
        require(capture.mode == cudaStreamCaptureModeRelaxed || capture.thread == &thread_mode,
                cudaErrorStreamCaptureWrongThread));
    return require(is_joined(capture), cudaErrorStreamCaptureUnjoined);
}

void end(unsigned long long number)
{
    const Capture &capture = captures->at(number);
    capture.graph->is_captured = false;
    if (capture.owns_graph)
        delete capture.graph;
    __plw_cuda_end_capture.despite_fault(number);
    captures->erase(number);
}

bool forbids_unsafe_calls(const Capture &capture)
{
    if (thread_mode == cudaStreamCaptureModeRelaxed)
        return false;
    if (capture.thread == &thread_mode)
        return capture.mode != cudaStreamCaptureModeRelaxed;
    return thread_mode == cudaStreamCaptureModeGlobal && capture.mode == thread_mode;
}

cudaError_t wait_for_uncaptured(const Member &member, const __plw_event_facts &facts)
{
    __PLW_TRY(member.check_active());
    if (facts.capture != 0)
        return member.invalidate(cudaErrorCapturedEvent);
    return facts.is_recorded ? member.invalidate(cudaErrorStreamCaptureIsolation) : cudaSuccess;
}

} // namespace

cudaError_t cudaStreamBeginCapture(cudaStream_t stream, cudaStreamCaptureMode mode)
{
    auto graph = std::make_unique<CUgraph_st>();
    __PLW_TRY(begin(stream, graph.get(), true, nullptr, 0, mode));
    graph.release();
    return cudaSuccess;
}

cudaError_t cudaStreamBeginCaptureToGraph(cudaStream_t stream, cudaGraph_t graph,
                                          const cudaGraphNode_t *after, const cudaGraphEdgeData *,
                                          size_t after_count, cudaStreamCaptureMode mode)
{
    return begin(stream, graph, false, after, after_count, mode);
}

cudaError_t cudaStreamEndCapture(cudaStream_t stream, cudaGraph_t *out)
{
    const Member member(stream);
    give_if_wanted<cudaGraph_t>(out, nullptr);
    __PLW_TRY(member.error);
    __PLW_TRY(require(member.capture, cudaErrorIllegalState));
    if (member.facts.id != member.capture->first_stream)
        return member.invalidate(cudaErrorStreamCaptureUnmatched);

    const cudaError_t error = judge(member);
    if (error == cudaSuccess && out) {
        *out = member.capture->graph;
        member.capture->owns_graph = false;
    }
    end(member.facts.capture);
    return error;
}

cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **after, const cudaGraphEdgeData **edges,
                                     size_t *after_count)
{
    const Member member(stream);
    __PLW_TRY(member.error);
    __PLW_TRY(require(status && (after || !edges)));
    __PLW_TRY(require(!member.facts.awaits_capture, cudaErrorStreamCaptureImplicit));
    if (!member.capture)
        return __plw_give(status, cudaStreamCaptureStatusNone);
    if (member.facts.is_capture_invalid)
        return __plw_give(status, cudaStreamCaptureStatusInvalidated);

    member.capture->described_edges.resize(member.ends().size());
    give_if_wanted(id, member.facts.capture);
    give_if_wanted(graph, member.capture->graph);
    give_if_wanted<const cudaGraphNode_t *>(after, member.ends().data());
    give_if_wanted<const cudaGraphEdgeData *>(edges, member.capture->described_edges.data());
    give_if_wanted(after_count, member.ends().size());
    return __plw_give(status, cudaStreamCaptureStatusActive);
}

cudaError_t cudaStreamIsCapturing(cudaStream_t stream, cudaStreamCaptureStatus *status)
{
    return cudaStreamGetCaptureInfo(stream, status);
}

cudaError_t cudaStreamUpdateCaptureDependencies(cudaStream_t stream, cudaGraphNode_t *after,
                                                const cudaGraphEdgeData *, size_t after_count,
                                                unsigned flags)
{
    const Member member(stream);
    __PLW_TRY(member.check_active());
    __PLW_TRY(require(flags <= cudaStreamSetCaptureDependencies &&
                      member.capture->graph->has_each_once(after, after_count)));
    /* The array may be the stream's own. */
    Nodes ends = flags == cudaStreamAddCaptureDependencies ? member.ends() : Nodes();
    merge(&ends, after, after_count);
    member.ends() = ends;
    return cudaSuccess;
}

cudaError_t cudaThreadExchangeStreamCaptureMode(cudaStreamCaptureMode *mode)
{
    __PLW_TRY(require(mode && is_mode(*mode)));
    std::swap(*mode, thread_mode);
    return cudaSuccess;
}

bool __plw_capture_has(cudaStream_t stream)
{
    const __plw_turn turn;
    __plw_stream_facts facts = {};
    if (captures && !captures->empty())
        __plw_cuda_stream_describe(&facts, stream);
    return facts.capture != 0;
}

void __plw_capture_forget_stream(cudaStream_t stream)
{
    const Member member(stream);
    if (member.capture && member.facts.id == member.capture->first_stream)
        end(member.facts.capture);
}

void __plw_capture_forget_device()
{
    const __plw_turn turn;
    if (!captures)
        return;
    for (auto next = captures->begin(); next != captures->end();) {
        const auto &[number, capture] = *next++;
        if (capture.device == current_device())
            end(number);
    }
}

cudaError_t __plw_capture_check_unsafe_call()
{
    const __plw_turn turn;
    cudaError_t error = cudaSuccess;
    if (!captures)
        return error;
    for (const auto &[number, capture] : *captures) {
        if (forbids_unsafe_calls(capture)) {
            __plw_cuda_invalidate_capture(number);
            error = __plw_note(cudaErrorStreamCaptureUnsupported);
        }
    }
    return error;
}

cudaError_t __plw_capture_launch(const void *kernel, const __plw_launch &launch, void **arguments)
{
    return capture_node(__plw_stream_of(launch),
                        [&] { return Kernel::make(kernel, launch, arguments); });
}

cudaError_t __plw_capture_copy(const __plw_copy &rows)
{
    cudaStream_t stream = __plw_stream_of(rows);
    if (!rows.is_asynchronous)
        return Member(stream).invalidate(cudaErrorStreamCaptureUnsupported);
    if (rows.width == 0 || rows.height == 0)
        return cudaSuccess;
    return capture_node(stream, [&] { return Copy::make(rows); });
}

cudaError_t __plw_capture_box(const cudaMemcpy3DParms &parameters, cudaStream_t stream)
{
    return capture_node(stream, [&] { return Copy::make(&parameters); });
}

cudaError_t __plw_capture_fill(const cudaMemsetParams &parameters, cudaStream_t stream)
{
    if (parameters.width == 0 || parameters.height == 0)
        return cudaSuccess;
    return capture_node(stream, [&] { return Fill::make(&parameters); });
}

cudaError_t __plw_capture_host_call(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    const cudaHostNodeParams parameters = {function, data};
    return capture_node(stream, [&] { return HostCall::make(&parameters); });
}

cudaError_t __plw_capture_call(cudaStream_t stream, __plw_queue_function *function,
                               const void *closure, size_t closure_size)
{
    return capture_node(stream, [&] { return LibraryCall::make(function, closure, closure_size); });
}

cudaError_t __plw_capture_allocation(void **pointer, size_t size, cudaStream_t stream)
{
    __PLW_TRY(__plw_give<void *>(pointer, nullptr));
    if (size == 0)
        return cudaSuccess;
    return Member(stream).extend([&](__PLW_NEW_NODE) {
        cudaMemAllocNodeParams parameters = {};
        parameters.poolProps.allocType = cudaMemAllocationTypePinned;
        parameters.poolProps.location = __plw_location(current_device());
        parameters.bytesize = size;
        __PLW_TRY(cudaGraphAddMemAllocNode(node, graph, after, after_count, &parameters));
        return __plw_give(pointer, parameters.dptr);
    });
}

cudaError_t __plw_capture_free(void *pointer, cudaStream_t stream)
{
    if (!pointer)
        return cudaSuccess;
    return Member(stream).extend([&](__PLW_NEW_NODE) {
        return cudaGraphAddMemFreeNode(node, graph, after, after_count, pointer);
    });
}

cudaError_t __plw_capture_record(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    if (flags == cudaEventRecordExternal)
        return capture_node(stream, [&] { return EventRecord::make(event); });
    const Member member(stream);
    __PLW_TRY(member.check_active());
    __PLW_TRY(__plw_note(__plw_cuda_capture_event(event, member.facts.capture)));
    member.capture->event_ends[event] = member.ends();
    return cudaSuccess;
}

cudaError_t __plw_capture_wait(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    const Member member(stream);
    __plw_event_facts facts;
    __PLW_TRY(member.error);
    __PLW_TRY(__plw_note(__plw_cuda_event_describe(&facts, event)));
    if (member.capture && flags == cudaEventWaitExternal)
        return capture_node(stream, [&] { return EventWait::make(event); });
    if (!captures || captures->count(facts.capture) == 0)
        return member.capture ? wait_for_uncaptured(member, facts)
                              : __plw_note(__plw_cuda_stream_wait_event(stream, event));

    if (member.capture && member.facts.capture != facts.capture) {
        __plw_cuda_invalidate_capture(facts.capture);
        return member.invalidate(cudaErrorStreamCaptureMerge);
    }
    if (__plw_cuda_capture_stream(stream, facts.capture) != cudaSuccess) {
        __plw_cuda_invalidate_capture(facts.capture);
        return __plw_note(cudaErrorStreamCaptureImplicit);
    }
    const Member joined(stream);
    __PLW_TRY(joined.check_active());
    const Nodes &awaited = joined.capture->event_ends[event];
    merge(&joined.ends(), awaited.data(), awaited.size());
    return cudaSuccess;
}
