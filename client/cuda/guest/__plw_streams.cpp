/* The runtime API's streams and events. */
#include "__plw_capture.h"

cudaError_t cudaStreamCreateWithPriority(cudaStream_t *stream, unsigned flags, int priority)
{
    return __plw_note(__plw_cuda_stream_create(stream, flags, priority));
}
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *stream, unsigned flags)
{
    return cudaStreamCreateWithPriority(stream, flags, 0);
}
cudaError_t cudaStreamCreate(cudaStream_t *stream)
{
    return cudaStreamCreateWithFlags(stream, cudaStreamDefault);
}
cudaError_t cudaStreamDestroy(cudaStream_t stream)
{
    if (__plw_is_captured(stream))
        __plw_capture_forget_stream(stream);
    return __plw_note(__plw_cuda_stream_destroy(stream));
}
cudaError_t cudaStreamSynchronize(cudaStream_t stream)
{
    return __plw_note(__plw_cuda_stream_synchronize(stream, 0));
}
cudaError_t cudaStreamQuery(cudaStream_t stream)
{
    return __plw_note(__plw_cuda_stream_synchronize(stream, 1));
}
cudaError_t cudaStreamWaitEvent(cudaStream_t stream, cudaEvent_t event, unsigned flags)
{
    if (flags > cudaEventWaitExternal)
        return __plw_note(cudaErrorInvalidValue);
    if (__plw_capture_wait)
        return __plw_capture_wait(stream, event, flags);
    return __plw_note(__plw_cuda_stream_wait_event(stream, event));
}

template <class Fact>
static cudaError_t tell(cudaStream_t stream, Fact __plw_stream_facts::*wanted, Fact *out)
{
    __plw_stream_facts facts;
    __PLW_TRY(__plw_note(__plw_cuda_stream_describe(&facts, stream)));
    return __plw_give(out, facts.*wanted);
}

cudaError_t cudaStreamGetId(cudaStream_t stream, unsigned long long *id)
{
    return tell(stream, &__plw_stream_facts::id, id);
}
cudaError_t cudaStreamGetDevice(cudaStream_t stream, int *device)
{
    return tell(stream, &__plw_stream_facts::device, device);
}
cudaError_t cudaStreamGetFlags(cudaStream_t stream, unsigned *flags)
{
    return tell(stream, &__plw_stream_facts::flags, flags);
}
cudaError_t cudaStreamGetPriority(cudaStream_t stream, int *priority)
{
    return tell(stream, &__plw_stream_facts::priority, priority);
}

/* The runtime has no thread of its own, so these two wait for the stream and then call. */
cudaError_t cudaLaunchHostFunc(cudaStream_t stream, cudaHostFn_t function, void *data)
{
    if (__plw_is_captured(stream))
        return __plw_capture_host_call(stream, function, data);
    cudaError_t error = cudaStreamSynchronize(stream);
    if (error == cudaSuccess)
        function(data);
    return error;
}

cudaError_t cudaStreamAddCallback(cudaStream_t stream, cudaStreamCallback_t callback, void *data,
                                  unsigned)
{
    __PLW_TRY(__plw_note(__plw_cuda_check_uncaptured.despite_fault(stream)));
    cudaError_t error = cudaStreamSynchronize(stream);
    callback(stream, error, data);
    return error;
}

cudaError_t cudaEventCreateWithFlags(cudaEvent_t *event, unsigned flags)
{
    return __plw_note(__plw_cuda_event_create(event, flags));
}
cudaError_t cudaEventCreate(cudaEvent_t *event)
{
    return cudaEventCreateWithFlags(event, cudaEventDefault);
}
cudaError_t cudaEventDestroy(cudaEvent_t event)
{
    return __plw_note(__plw_cuda_event_destroy(event));
}
cudaError_t cudaEventRecord(cudaEvent_t event, cudaStream_t stream)
{
    return cudaEventRecordWithFlags(event, stream, cudaEventRecordDefault);
}
cudaError_t cudaEventRecordWithFlags(cudaEvent_t event, cudaStream_t stream, unsigned flags)
{
    if (flags > cudaEventRecordExternal)
        return __plw_note(cudaErrorInvalidValue);
    if (__plw_is_captured(stream))
        return __plw_capture_record(event, stream, flags);
    return __plw_note(__plw_cuda_event_record(event, stream));
}
cudaError_t cudaEventSynchronize(cudaEvent_t event)
{
    return __plw_note(__plw_cuda_event_synchronize(event, 0));
}
cudaError_t cudaEventQuery(cudaEvent_t event)
{
    return __plw_note(__plw_cuda_event_synchronize(event, 1));
}
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end)
{
    return __plw_note(__plw_cuda_event_elapsed_time(milliseconds, start, end));
}
