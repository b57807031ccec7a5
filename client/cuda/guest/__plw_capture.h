/* Where the calls that queue work meet stream capture. The weak functions are linked only into a
 * program that begins a capture, or adds an allocation to a graph. */
#pragma once

#include "__plw_support.h"

#define __PLW_IF_LINKED __attribute__((weak))

/* `closure` is a copy of the bytes that were given with the function. */
typedef cudaError_t __plw_queue_function(const void *closure, cudaStream_t);

__PLW_IF_LINKED bool __plw_capture_has(cudaStream_t);

/* Each is for a stream that is captured. */
__PLW_IF_LINKED cudaError_t __plw_capture_launch(const void *kernel, const __plw_launch &,
                                                 void **arguments);
__PLW_IF_LINKED cudaError_t __plw_capture_copy(const __plw_copy &);
__PLW_IF_LINKED cudaError_t __plw_capture_box(const cudaMemcpy3DParms &, cudaStream_t);
__PLW_IF_LINKED cudaError_t __plw_capture_fill(const cudaMemsetParams &, cudaStream_t);
__PLW_IF_LINKED cudaError_t __plw_capture_host_call(cudaStream_t, cudaHostFn_t, void *data);
__PLW_IF_LINKED cudaError_t __plw_capture_record(cudaEvent_t, cudaStream_t, unsigned flags);
__PLW_IF_LINKED cudaError_t __plw_capture_allocation(void **, size_t, cudaStream_t);
__PLW_IF_LINKED cudaError_t __plw_capture_free(void *, cudaStream_t);
__PLW_IF_LINKED cudaError_t __plw_capture_call(cudaStream_t, __plw_queue_function *,
                                               const void *closure, size_t closure_size);

/* cudaStreamWaitEvent, which can draw any stream into a capture. */
__PLW_IF_LINKED cudaError_t __plw_capture_wait(cudaStream_t, cudaEvent_t, unsigned flags);

/* Fails, and invalidates them, if there are captures whose mode forbids calls like cudaMalloc. */
__PLW_IF_LINKED cudaError_t __plw_capture_check_unsafe_call();

/* Each ends the captures that nothing could end once the stream, or the device's streams, are gone.
 */
__PLW_IF_LINKED void __plw_capture_forget_stream(cudaStream_t);
__PLW_IF_LINKED void __plw_capture_forget_device();

__PLW_IF_LINKED bool __plw_is_graph_memory(const void *);
__PLW_IF_LINKED cudaError_t __plw_free_graph_memory(void *);

inline bool __plw_is_captured(cudaStream_t stream)
{
    return __plw_capture_has && __plw_capture_has(stream);
}

inline bool __plw_belongs_to_graph(const void *pointer)
{
    return __plw_is_graph_memory && __plw_is_graph_memory(pointer);
}

inline cudaError_t __plw_check_unsafe_call()
{
    return __plw_capture_check_unsafe_call ? __plw_capture_check_unsafe_call() : cudaSuccess;
}

/* Calls `work(stream)` now or, if the stream is captured, at each launch of its graph and with the
 * launch's stream. The work must only queue, and read nothing back. */
template <class Work> cudaError_t __plw_enqueue(cudaStream_t stream, const Work &work)
{
    static_assert(__is_trivially_copyable(Work), "a graph keeps a copy of its bytes");
    if (!__plw_is_captured(stream))
        return work(stream);
    __plw_queue_function *queue = [](const void *closure, cudaStream_t launched_on) -> cudaError_t {
        return (*static_cast<const Work *>(closure))(launched_on);
    };
    return __plw_capture_call(stream, queue, &work, sizeof work);
}
