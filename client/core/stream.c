/* Streams, events, and the guards that make a device or a stream current for a while. */
#include "client/core/recording.h"

static plw_stream stream_of(plw_session *session, uint32_t device, uint64_t handle)
{
    return (plw_stream){session, handle != 0 ? handle : plw_context_of(session, device).id};
}

static void stop_being_current(plw_session *session, plw_object *stream)
{
    plw_device *device = &session->devices.list[stream->device];
    if (device->current_stream == stream->id)
        device->current_stream = 0;
}

plw_status plw_stream_create(plw_context context, int priority, plw_stream *out)
{
    plw_session *session = context.session;
    uint32_t device;
    plw_object *stream;
    PLW_TRY(plw_context_device(context, &device));
    PLW_REQUIRE(session, out);
    PLW_TRY(plw_object_create(session, PLW_OBJECT_STREAM, device, &stream));
    stream->clean_up = stop_being_current;
    bool is_high = priority == 1 || priority == -1;
    PLW_TRY(plw_object_announce_lasting(session, stream,
                                        PLW_MESSAGE(create_stream, stream->id, device, is_high)));
    *out = (plw_stream){session, stream->id};
    return PLW_OK;
}

plw_status plw_stream_free(plw_stream stream)
{
    if (stream.session && plw_stream_is_default(stream))
        return plw_invalid(stream.session, "a default stream cannot be freed");
    PLW_TRY(plw_object_free(stream.session, PLW_OBJECT_STREAM, stream.id));
    /* A recording keeps the streams that were created in it. */
    plw_object *kept =
        stream.session ? plw_handles_find(&stream.session->objects, stream.id) : NULL;
    if (kept)
        stop_being_current(stream.session, kept);
    return PLW_OK;
}

plw_status plw_context_current_stream(plw_context context, plw_stream *out)
{
    uint32_t device;
    PLW_TRY(plw_context_device(context, &device));
    PLW_REQUIRE(context.session, out);
    *out = stream_of(context.session, device, context.session->devices.list[device].current_stream);
    return PLW_OK;
}

plw_status plw_context_default_stream(plw_context context, plw_stream *out)
{
    uint32_t device;
    PLW_TRY(plw_context_device(context, &device));
    PLW_REQUIRE(context.session, out);
    *out = stream_of(context.session, device, 0);
    return PLW_OK;
}

plw_status plw_stream_make_current(plw_stream stream, plw_stream *previous)
{
    uint32_t device;
    uint64_t handle;
    PLW_TRY(plw_stream_locate(stream.session, stream, &device, &handle));
    uint64_t *current = &stream.session->devices.list[device].current_stream;
    if (previous)
        *previous = stream_of(stream.session, device, *current);
    *current = handle;
    return PLW_OK;
}

plw_status plw_stream_context(plw_stream stream, plw_context *out)
{
    uint32_t device;
    uint64_t handle;
    PLW_TRY(plw_stream_locate(stream.session, stream, &device, &handle));
    PLW_REQUIRE(stream.session, out);
    *out = plw_context_of(stream.session, device);
    return PLW_OK;
}

static plw_status find_event(plw_session *session, plw_event event, plw_object **out)
{
    PLW_TRY(plw_object_find(session, PLW_OBJECT_EVENT, event.session, event.id, out));
    plw_object_note_use(session, event.id);
    return PLW_OK;
}

plw_status plw_stream_wait_event(plw_stream stream, plw_event event)
{
    plw_session *session = stream.session ? stream.session : event.session;
    plw_object *found;
    PLW_TRY(find_event(session, event, &found));
    if (!stream.session) {
        plw_context current;
        PLW_TRY(plw_session_current_context(session, &current));
        PLW_TRY(plw_context_current_stream(current, &stream));
    }
    uint32_t device;
    uint64_t handle;
    PLW_TRY(plw_stream_locate(session, stream, &device, &handle));
    return plw_session_queue(session, PLW_MESSAGE(wait_event, device, handle, event.id));
}

plw_status plw_stream_wait_stream(plw_stream stream, plw_stream other)
{
    uint32_t device;
    uint64_t handle;
    plw_event event;
    plw_session *session = stream.session ? stream.session : other.session;
    PLW_TRY(plw_stream_locate(session, other, &device, &handle));
    PLW_TRY(plw_event_create(plw_context_of(session, device), 0, &event));
    plw_status status = plw_event_record(event, other);
    if (status == PLW_OK)
        status = plw_stream_wait_event(stream, event);
    plw_event_free(event);
    return status;
}

static plw_status deliver_done(plw_session *session, plw_pending *pending)
{
    uint8_t done;
    PLW_TRY(plw_pending_result(session, pending, &done, sizeof done));
    if (pending->out)
        *(bool *)pending->out = done != 0;
    return PLW_OK;
}

/* With `done`, a query. */
static plw_status ask_about_stream(plw_stream stream, bool *done, plw_request *out)
{
    uint32_t device;
    uint64_t handle;
    PLW_TRY(plw_stream_locate(stream.session, stream, &device, &handle));
    if (stream.session->recording && !done)
        return plw_recording_hold(stream.session, PLW_MESSAGE(hold, device, .stream = handle), out);
    PLW_TRY(plw_recording_refuse(stream.session, "a query"));
    return plw_request_ask(
        stream.session, PLW_MESSAGE(synchronize_stream, 0, device, handle, .query = done != NULL),
        deliver_done, done, out);
}

plw_status plw_stream_synchronize_start(plw_stream stream, plw_request *out)
{
    return ask_about_stream(stream, NULL, out);
}

plw_status plw_stream_query_start(plw_stream stream, bool *done, plw_request *out)
{
    PLW_TRY(plw_session_check(stream.session));
    PLW_REQUIRE(stream.session, done);
    return ask_about_stream(stream, done, out);
}

plw_status plw_event_create(plw_context context, unsigned flags, plw_event *out)
{
    plw_session *session = context.session;
    uint32_t device;
    PLW_TRY(plw_context_device(context, &device));
    PLW_REQUIRE(session, out);
    if (flags & ~(unsigned)(PLW_EVENT_TIMING | PLW_EVENT_BLOCKING | PLW_EVENT_INTERPROCESS))
        return plw_invalid(session, "the event flags 0x%x include an unknown one", flags);
    if (flags & PLW_EVENT_INTERPROCESS)
        return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED,
                        "there are no interprocess events: nothing leaves its session");
    bool is_timed = flags & PLW_EVENT_TIMING;
    char place[PLW_PLACE_TEXT_SIZE];
    if (is_timed && !session->devices.list[device].properties.times_events)
        return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED, "%s cannot time events",
                        plw_device_text(session, device, place));

    plw_object *event;
    PLW_TRY(plw_object_create(session, PLW_OBJECT_EVENT, device, &event));
    PLW_TRY(plw_object_announce_lasting(session, event,
                                        PLW_MESSAGE(create_event, event->id, device, is_timed)));
    *out = (plw_event){session, event->id};
    return PLW_OK;
}

plw_status plw_event_free(plw_event event)
{
    return plw_object_free(event.session, PLW_OBJECT_EVENT, event.id);
}

plw_status plw_event_record(plw_event event, plw_stream stream)
{
    plw_object *found;
    uint64_t handle;
    PLW_TRY(find_event(event.session, event, &found));
    PLW_TRY(plw_stream_resolve(event.session, stream, found->device, &handle));
    return plw_session_queue(event.session, PLW_MESSAGE(record_event, event.id, handle));
}

static plw_status ask_about_event(plw_event event, bool *done, plw_request *out)
{
    plw_object *found;
    PLW_TRY(find_event(event.session, event, &found));
    if (event.session->recording && !done)
        return plw_recording_hold(event.session,
                                  PLW_MESSAGE(hold, found->device, .event = event.id), out);
    PLW_TRY(plw_recording_refuse(event.session, "a query"));
    return plw_request_ask(event.session,
                           PLW_MESSAGE(synchronize_event, 0, event.id, .query = done != NULL),
                           deliver_done, done, out);
}

plw_status plw_event_synchronize_start(plw_event event, plw_request *out)
{
    return ask_about_event(event, NULL, out);
}

plw_status plw_event_query_start(plw_event event, bool *done, plw_request *out)
{
    PLW_TRY(plw_session_check(event.session));
    PLW_REQUIRE(event.session, done);
    return ask_about_event(event, done, out);
}

static plw_status deliver_milliseconds(plw_session *session, plw_pending *pending)
{
    return plw_pending_result(session, pending, pending->out, sizeof(double));
}

plw_status plw_event_elapsed_time_start(plw_event start, plw_event end, double *milliseconds,
                                        plw_request *out)
{
    plw_session *session = start.session;
    plw_object *found;
    PLW_TRY(find_event(session, start, &found));
    PLW_TRY(find_event(session, end, &found));
    PLW_REQUIRE(session, milliseconds);
    PLW_TRY(plw_recording_refuse(session, "asking for elapsed time"));
    return plw_request_ask(session, PLW_MESSAGE(elapsed_time, 0, start.id, end.id),
                           deliver_milliseconds, milliseconds, out);
}

static plw_status make_context_current(plw_context context)
{
    const plw_device_properties *properties;
    PLW_TRY(plw_context_properties(context, &properties));
    return plw_session_set_place(context.session, &properties->place);
}

plw_status plw_guard_enter_device(plw_context context, plw_guard *out)
{
    plw_guard guard = {0};
    PLW_TRY(plw_session_current_context(context.session, &guard.context));
    PLW_REQUIRE(context.session, out);
    PLW_TRY(make_context_current(context));
    *out = guard;
    return PLW_OK;
}

plw_status plw_guard_enter_stream(plw_stream stream, plw_guard *out)
{
    plw_context context;
    PLW_TRY(plw_stream_context(stream, &context));
    PLW_TRY(plw_guard_enter_device(context, out));
    out->stream_context = context;
    return plw_stream_make_current(stream, &out->stream);
}

plw_status plw_guard_exit(plw_guard guard)
{
    PLW_TRY(make_context_current(guard.context));
    if (!guard.stream.session || plw_stream_make_current(guard.stream, NULL) == PLW_OK)
        return PLW_OK;
    PLW_TRY(plw_context_default_stream(guard.stream_context, &guard.stream));
    return plw_stream_make_current(guard.stream, NULL);
}
