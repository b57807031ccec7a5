#include "client/cuda/streams.h"

#include "client/cuda/image.h"
#include "client/cuda/memory.h"
#include "client/cuda/output.h"
#include "client/cuda/pauses.h"

enum {
    /* Zero is one of these two, by the program's -default-stream. */
    LEGACY_HANDLE = 1,
    PER_THREAD_HANDLE = 2,
    FIRST_HANDLE = 3,
};

typedef struct cuda_event {
    plw_event own; /* zeroed in a free slot */
    int device;
    bool is_timed;
    bool is_recorded;
    size_t pauses_before;
    uint64_t capture; /* in which it was last recorded, or zero */
} cuda_event;

static plw_cuda_stream default_streams[PLW_CUDART_DEVICES_MAX];
/* Where the last join left each default stream. Recordings do without, since these outlast them. */
static plw_event joins[PLW_CUDART_DEVICES_MAX];
/* A non-blocking stream was destroyed since the last wait for the device, and may still be busy. */
static bool has_stray_work[PLW_CUDART_DEVICES_MAX];
static plw_cuda_stream *streams;
static size_t stream_count;
static cuda_event *events;
static size_t event_count;

#define EACH_STREAM_OF(wanted, stream)                                                             \
    for (plw_cuda_stream * (stream) = streams; (stream) < streams + stream_count; (stream)++)      \
        if ((stream)->own.id != 0 && (stream)->device == (wanted))

static plw_cuda_stream *default_stream(int device)
{
    plw_cuda_stream *stream = &default_streams[device];
    stream->device = device;
    if (!stream->own.session)
        plw_cudart_insist(plw_context_default_stream(cudart.devices[device], &stream->own));
    return stream;
}

static int create_stream(plw_cuda_stream wanted, plw_cuda_stream **out)
{
    size_t slot = 0;
    while (slot < stream_count && streams[slot].own.id != 0)
        slot++;
    if (slot == stream_count)
        PLW_APPEND(streams, stream_count);
    wanted.device = cudart.device;
    wanted.lags_default = true;
    int priority = wanted.is_urgent ? PLW_PRIORITY_HIGH : PLW_PRIORITY_NORMAL;
    CUDA_TRY(
        plw_cudart_check(plw_stream_create(cudart.devices[cudart.device], priority, &wanted.own)));
    if (joins[cudart.device].id != 0 && !cudart.session->recording)
        plw_cudart_insist(plw_stream_wait_event(wanted.own, joins[cudart.device]));
    streams[slot] = wanted;
    *out = &streams[slot];
    return cudaSuccess;
}

static int find_per_thread_stream(plw_cuda_stream **out)
{
    EACH_STREAM_OF(cudart.device, stream)
    {
        *out = stream;
        if (stream->is_per_thread && stream->thread == cudart.thread)
            return cudaSuccess;
    }
    return create_stream(
        (plw_cuda_stream){.is_blocking = true, .is_per_thread = true, .thread = cudart.thread},
        out);
}

static bool is_legacy(plw_address handle)
{
    return handle == LEGACY_HANDLE || (handle == 0 && !cudart.has_stream_per_thread);
}

static int find_stream(plw_address handle, plw_cuda_stream **out)
{
    if (is_legacy(handle)) {
        *out = default_stream(cudart.device);
        return cudart.sticky_error;
    }
    if (handle <= PER_THREAD_HANDLE)
        return find_per_thread_stream(out);
    uint64_t slot = handle - FIRST_HANDLE;
    if (slot >= stream_count || streams[slot].own.id == 0 || streams[slot].is_per_thread)
        return cudaErrorInvalidResourceHandle;
    *out = &streams[slot];
    return cudaSuccess;
}

int plw_cuda_invalidate_capture(unsigned long long capture)
{
    for (size_t i = 0; i < stream_count; i++)
        streams[i].is_capture_invalid |= capture != 0 && streams[i].capture == capture;
    return cudaSuccess;
}

/* Finds a captured stream that a wait for the device, or for its legacy stream, would wait for. */
static plw_cuda_stream *find_captured(int device, bool only_blocking)
{
    EACH_STREAM_OF(device, stream)
    {
        if (stream->capture != 0 && (stream->is_blocking || !only_blocking))
            return stream;
    }
    return NULL;
}

static int refuse_capture(const plw_cuda_stream *captured, int error)
{
    if (!captured || captured->capture == 0)
        return cudaSuccess;
    plw_cuda_invalidate_capture(captured->capture);
    return error;
}

static int find_uncaptured(plw_address handle, plw_cuda_stream **out)
{
    CUDA_TRY(find_stream(handle, out));
    if (is_legacy(handle))
        return refuse_capture(find_captured(cudart.device, true), cudaErrorStreamCaptureImplicit);
    return refuse_capture(*out, (*out)->is_capture_invalid ? cudaErrorStreamCaptureInvalidated
                                                           : cudaErrorStreamCaptureUnsupported);
}

int plw_cuda_check_uncaptured(plw_address handle)
{
    plw_cuda_stream *stream;
    return find_uncaptured(handle, &stream);
}

int plw_cuda_capture_stream(plw_address handle, unsigned long long capture)
{
    plw_cuda_stream *stream;
    CUDA_TRY(is_legacy(handle) ? cudaErrorStreamCaptureUnsupported : find_stream(handle, &stream));
    for (size_t i = 0; i < stream_count; i++)
        stream->is_capture_invalid |=
            streams[i].capture == capture && streams[i].is_capture_invalid;
    stream->capture = capture;
    return cudaSuccess;
}

int plw_cuda_end_capture(unsigned long long capture)
{
    for (size_t i = 0; i < stream_count; i++) {
        if (streams[i].capture == capture)
            streams[i].capture = streams[i].is_capture_invalid = 0;
    }
    return cudaSuccess;
}

static void wait_for(const plw_cuda_stream *waiting, const plw_cuda_stream *awaited)
{
    plw_cudart_insist(plw_stream_wait_stream(waiting->own, awaited->own));
}

static void join_default(plw_cuda_stream *stream)
{
    if (stream->is_blocking && stream->has_new_work)
        wait_for(default_stream(stream->device), stream);
    stream->has_new_work = false;
}

int plw_stream_begin_work(plw_address handle, plw_cuda_stream **out)
{
    CUDA_TRY(find_uncaptured(handle, out));
    plw_cuda_stream *stream = *out;
    cudart.has_work[stream->device] = true;
    cudart.request_before_work = cudart.session->requests.latest;
    if (is_legacy(handle)) {
        EACH_STREAM_OF(stream->device, other)
        {
            join_default(other);
            other->lags_default = true;
        }
        return cudaSuccess;
    }
    if (stream->is_blocking && stream->lags_default)
        wait_for(stream, default_stream(stream->device));
    stream->lags_default = false;
    stream->has_new_work = true;
    return cudaSuccess;
}

plw_stream plw_stream_for(const plw_cuda_stream *stream, int device)
{
    if (stream->device == device)
        return stream->own;
    plw_stream other = plw_stream_after_all(device);
    plw_cudart_insist(plw_stream_wait_stream(other, stream->own));
    return other;
}

void plw_stream_rejoin(const plw_cuda_stream *stream, plw_stream used)
{
    if (used.id != stream->own.id)
        plw_cudart_insist(plw_stream_wait_stream(stream->own, used));
}

plw_stream plw_stream_after_all(int device)
{
    EACH_STREAM_OF(device, stream)
    {
        wait_for(default_stream(device), stream);
        stream->lags_default = true;
    }
    return default_stream(device)->own;
}

static plw_status await_device(int device)
{
    has_stray_work[device] = false;
    return plw_context_synchronize(cudart.devices[device]);
}

static plw_status mark_join(int device, plw_stream stream)
{
    if (cudart.session->recording)
        return PLW_OK;
    if (joins[device].id == 0)
        PLW_TRY(plw_event_create(cudart.devices[device], 0, &joins[device]));
    return plw_event_record(joins[device], stream);
}

int plw_streams_join_all(int device)
{
    if (has_stray_work[device])
        CUDA_TRY(plw_cudart_check(await_device(device)));
    plw_cudart_insist(mark_join(device, plw_stream_after_all(device)));
    EACH_STREAM_OF(device, stream)
    {
        wait_for(stream, default_stream(device));
        stream->lags_default = false;
    }
    return cudaSuccess;
}

int plw_cuda_stream_create(plw_address out, unsigned flags, int priority)
{
    if (flags & ~(unsigned)cudaStreamNonBlocking)
        return cudaErrorInvalidValue;
    plw_cuda_stream wanted = {.is_blocking = flags == cudaStreamDefault, .is_urgent = priority < 0};
    plw_cuda_stream *stream;
    CUDA_TRY(plw_cudart_give_long(out, 0));
    CUDA_TRY(create_stream(wanted, &stream));
    return plw_cudart_give_long(out, FIRST_HANDLE + (uint64_t)(stream - streams));
}

int plw_cuda_stream_describe(plw_address out, plw_address handle)
{
    plw_cuda_stream *stream;
    CUDA_TRY(find_stream(handle, &stream));
    bool is_blocking = is_legacy(handle) || stream->is_blocking;
    __plw_stream_facts facts = {
        .id = stream->own.id,
        .flags = is_blocking ? cudaStreamDefault : cudaStreamNonBlocking,
        .priority = stream->is_urgent ? -1 : 0,
        .device = stream->device,
        .capture = stream->capture,
        .is_capture_invalid = stream->is_capture_invalid,
        .awaits_capture = is_legacy(handle) && find_captured(stream->device, true),
        .hints = stream->hints,
    };
    return plw_cudart_give(out, &facts, sizeof facts);
}

int plw_cuda_stream_keep_hints(plw_address handle, plw_address hints)
{
    plw_cuda_stream *stream;
    CUDA_TRY(find_stream(handle, &stream));
    return plw_cudart_take(hints, &stream->hints, sizeof stream->hints);
}

static void free_stream(plw_cuda_stream *stream)
{
    join_default(stream);
    has_stray_work[stream->device] |= !stream->is_blocking;
    plw_cudart_insist(plw_stream_free(stream->own));
    *stream = (plw_cuda_stream){0};
}

int plw_cuda_stream_destroy(plw_address handle)
{
    plw_cuda_stream *stream;
    CUDA_TRY(handle < FIRST_HANDLE ? cudaErrorInvalidResourceHandle : find_stream(handle, &stream));
    free_stream(stream);
    return cudaSuccess;
}

/* The outcome of a wait, or of a query that may have found the work done. */
static int finish_wait(plw_status status, const bool *is_done)
{
    int error = plw_cudart_check(status);
    if (error == cudaSuccess && !*is_done)
        return cudaErrorNotReady;
    int later = plw_memory_after_wait();
    return error != cudaSuccess ? error : later;
}

/* A recording cannot ask, so there a query waits, which makes "done" the true answer. */
static bool can_ask(void)
{
    return !cudart.session->recording;
}

int plw_cuda_device_synchronize(void)
{
    CUDA_TRY(
        refuse_capture(find_captured(cudart.device, false), cudaErrorStreamCaptureUnsupported));
    plw_output_release();
    return finish_wait(await_device(cudart.device), &(bool){true});
}

int plw_cuda_stream_synchronize(plw_address handle, int only_asks)
{
    plw_cuda_stream *stream;
    bool is_done = true;
    CUDA_TRY(is_legacy(handle) ? plw_stream_begin_work(handle, &stream)
                               : find_uncaptured(handle, &stream));
    plw_output_release();
    return finish_wait(only_asks && can_ask() ? plw_stream_query(stream->own, &is_done)
                                              : plw_stream_synchronize(stream->own),
                       &is_done);
}

static int find_event(plw_address handle, cuda_event **out)
{
    if (handle == 0 || handle > event_count || events[handle - 1].own.id == 0)
        return cudaErrorInvalidResourceHandle;
    *out = &events[handle - 1];
    return cudaSuccess;
}

/* For a use of the mark that it has. */
static int find_uncaptured_event(plw_address handle, cuda_event **out)
{
    CUDA_TRY(find_event(handle, out));
    plw_cuda_invalidate_capture((*out)->capture);
    return (*out)->capture != 0 ? cudaErrorCapturedEvent : cudaSuccess;
}

int plw_cuda_capture_event(plw_address handle, unsigned long long capture)
{
    cuda_event *event;
    CUDA_TRY(find_event(handle, &event));
    event->capture = capture;
    return cudaSuccess;
}

int plw_cuda_event_describe(plw_address out, plw_address handle)
{
    cuda_event *event;
    CUDA_TRY(find_event(handle, &event));
    __plw_event_facts facts = {event->capture, event->is_recorded};
    return plw_cudart_give(out, &facts, sizeof facts);
}

int plw_cuda_stream_wait_event(plw_address stream_handle, plw_address event_handle)
{
    plw_cuda_stream *stream;
    cuda_event *event;
    CUDA_TRY(find_uncaptured_event(event_handle, &event));
    CUDA_TRY(plw_stream_begin_work(stream_handle, &stream));
    return plw_cudart_check(plw_stream_wait_event(stream->own, event->own));
}

int plw_cuda_event_create(plw_address out, unsigned flags)
{
    if (flags & ~(unsigned)(cudaEventBlockingSync | cudaEventDisableTiming))
        return cudaErrorInvalidValue;
    size_t slot = 0;
    while (slot < event_count && events[slot].own.id != 0)
        slot++;
    if (slot == event_count)
        PLW_APPEND(events, event_count);
    CUDA_TRY(plw_cudart_give_long(out, slot + 1));
    cuda_event *event = &events[slot];
    *event = (cuda_event){.device = cudart.device, .is_timed = !(flags & cudaEventDisableTiming)};
    return plw_cudart_check(plw_event_create(cudart.devices[cudart.device],
                                             event->is_timed ? PLW_EVENT_TIMING : 0, &event->own));
}

int plw_cuda_event_destroy(plw_address handle)
{
    cuda_event *event;
    CUDA_TRY(find_event(handle, &event));
    plw_cudart_insist(plw_event_free(event->own));
    *event = (cuda_event){0};
    return cudaSuccess;
}

int plw_cuda_event_record(plw_address event_handle, plw_address stream_handle)
{
    plw_cuda_stream *stream;
    cuda_event *event;
    CUDA_TRY(find_event(event_handle, &event));
    CUDA_TRY(plw_stream_begin_work(stream_handle, &stream));
    if (stream->device != event->device)
        return cudaErrorInvalidResourceHandle;
    /* No compile may fall between two events. */
    if (event->is_timed)
        CUDA_TRY(plw_image_load(event->device));
    event->is_recorded = true;
    event->capture = 0;
    if (event->is_timed)
        event->pauses_before = plw_pauses_mark();
    CUDA_TRY(plw_cudart_check(plw_event_record(event->own, stream->own)));
    /* Programs also time their host code with events. */
    return event->is_timed ? plw_cudart_check(plw_session_flush(cudart.session)) : cudaSuccess;
}

int plw_cuda_event_synchronize(plw_address handle, int only_asks)
{
    cuda_event *event;
    bool is_done = true;
    CUDA_TRY(find_uncaptured_event(handle, &event));
    plw_output_release();
    return finish_wait(only_asks && can_ask() ? plw_event_query(event->own, &is_done)
                                              : plw_event_synchronize(event->own),
                       &is_done);
}

int plw_cuda_event_elapsed_time(plw_address out, plw_address start_handle, plw_address end_handle)
{
    cuda_event *start, *end;
    CUDA_TRY(find_uncaptured_event(start_handle, &start));
    CUDA_TRY(find_uncaptured_event(end_handle, &end));
    if (!start->is_timed || !end->is_timed || !start->is_recorded || !end->is_recorded ||
        start->device != end->device)
        return cudaErrorInvalidResourceHandle;
    double milliseconds = 0;
    CUDA_TRY(finish_wait(can_ask() ? plw_event_elapsed_time(start->own, end->own, &milliseconds)
                                   : plw_event_synchronize(end->own),
                         &(bool){true}));
    CUDA_TRY(plw_pauses_await());
    double paused = plw_pauses_between(start->pauses_before, end->pauses_before);
    /* A pause that overlaps another stream's work can seem longer than the whole. */
    milliseconds = paused > 0 ? PLW_MAX(milliseconds - paused, 0) : milliseconds - paused;
    return plw_cudart_give(out, &(float){(float)milliseconds}, sizeof(float));
}

void plw_streams_free_device(int device)
{
    EACH_STREAM_OF(device, stream)
    free_stream(stream);
    for (size_t i = 0; i < event_count; i++) {
        if (events[i].device == device)
            plw_cuda_event_destroy(i + 1);
    }
    if (joins[device].id != 0)
        plw_cudart_insist(plw_event_free(joins[device]));
    joins[device] = (plw_event){0};
    has_stray_work[device] = false;
    default_streams[device] = (plw_cuda_stream){0};
}
