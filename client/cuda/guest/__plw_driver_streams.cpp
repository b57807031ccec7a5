/* The driver API's streams and events. */
#include "__plw_driver.h"

using namespace __plw;

static cudaError_t get_context(CUstream stream, CUcontext *out)
{
    __plw_stream_facts facts;
    __PLW_TRY(__plw_note(__plw_cuda_stream_describe(&facts, stream)));
    return __plw_give(out, context_of(nullptr, facts.device));
}

/* The runtime calls back before it returns, so the two can lie on the stack. */
static cudaError_t add_callback(CUstream stream, CUstreamCallback callback, void *data,
                                unsigned flags)
{
    struct Own {
        CUstreamCallback callback;
        void *data;
    } own = {callback, data};
    __PLW_TRY(require(callback && flags == 0));
    const cudaStreamCallback_t relay = [](cudaStream_t stream, cudaError_t error, void *given) {
        const Own *own = static_cast<const Own *>(given);
        own->callback(stream, driver_result(error), own->data);
    };
    return cudaStreamAddCallback(stream, relay, &own, 0);
}

/* clang-format off */
IN_CONTEXT(cuStreamCreate, (CUstream *out, unsigned flags), cudaStreamCreateWithFlags(out, flags))
IN_CONTEXT(cuStreamCreateWithPriority, (CUstream *out, unsigned flags, int priority),
           cudaStreamCreateWithPriority(out, flags, priority))
AFTER_INIT(cuStreamDestroy, (CUstream stream), cudaStreamDestroy(stream))
AFTER_INIT(cuStreamGetCtx, (CUstream stream, CUcontext *out), get_context(stream, out))
AFTER_INIT(cuStreamGetDevice, (CUstream stream, CUdevice *out), cudaStreamGetDevice(stream, out))
AFTER_INIT(cuStreamGetFlags, (CUstream stream, unsigned *out), cudaStreamGetFlags(stream, out))
AFTER_INIT(cuStreamGetId, (CUstream stream, unsigned long long *out), cudaStreamGetId(stream, out))
AFTER_INIT(cuStreamGetPriority, (CUstream stream, int *out), cudaStreamGetPriority(stream, out))
AFTER_INIT(cuStreamQuery, (CUstream stream), cudaStreamQuery(stream))
AFTER_INIT(cuStreamSynchronize, (CUstream stream), cudaStreamSynchronize(stream))
AFTER_INIT(cuStreamWaitEvent, (CUstream stream, CUevent event, unsigned flags),
           cudaStreamWaitEvent(stream, event, flags))
AFTER_INIT(cuStreamAddCallback,
           (CUstream stream, CUstreamCallback callback, void *data, unsigned flags),
           add_callback(stream, callback, data, flags))
AFTER_INIT(cuLaunchHostFunc, (CUstream stream, CUhostFn function, void *data),
           cudaLaunchHostFunc(stream, function, data))

IN_CONTEXT(cuEventCreate, (CUevent *out, unsigned flags), cudaEventCreateWithFlags(out, flags))
AFTER_INIT(cuEventDestroy, (CUevent event), cudaEventDestroy(event))
AFTER_INIT(cuEventRecord, (CUevent event, CUstream stream), cudaEventRecord(event, stream))
AFTER_INIT(cuEventRecordWithFlags, (CUevent event, CUstream stream, unsigned flags),
           cudaEventRecordWithFlags(event, stream, flags))
AFTER_INIT(cuEventQuery, (CUevent event), cudaEventQuery(event))
AFTER_INIT(cuEventSynchronize, (CUevent event), cudaEventSynchronize(event))
AFTER_INIT(cuEventElapsedTime, (float *milliseconds, CUevent start, CUevent end),
           cudaEventElapsedTime(milliseconds, start, end))
/* clang-format on */
