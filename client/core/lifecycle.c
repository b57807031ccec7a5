/* A session from its creation to its close, and the calls with which its host keeps it going. */
#include "client/core/object.h"
#include "client/core/replay.h"

#include <stdlib.h>

enum {
    DEFAULT_MAX_QUEUED_BYTES = 256 * 1024 * 1024,
    /* Replies go straight to their places, so it is the server that sets the bound. */
    OFFERED_WINDOW = 1024 * 1024 * 1024,
    TOKEN_MAX = 1024,
};

plw_status plw_session_queue_hello(plw_session *session, const char *token, bool is_cpu_only)
{
    if (strlen(token) > TOKEN_MAX)
        return plw_invalid(session, "the token is longer than %d characters", TOKEN_MAX);
    plw_record hello = PLW_MESSAGE(hello, PLW_MAGIC, PLW_OLDEST_VERSION, PLW_NEWEST_VERSION,
                                   OFFERED_WINDOW, is_cpu_only);
    if (!plw_outbox_replace_unsent(&session->outbox, plw_with_text(hello, token)))
        return plw_fail_memory(&session->error);
    return PLW_OK;
}

plw_status plw_session_create(const plw_host *host, plw_session **out, plw_request *connected)
{
    if (!host || host->size < sizeof host->size || !out || !connected)
        return PLW_ERROR_INVALID_ARGUMENT;
    plw_session *session = calloc(1, sizeof *session);
    *out = session;
    if (!session)
        return PLW_ERROR_OUT_OF_MEMORY;

    plw_outbox_init(&session->outbox);
    plw_requests_init(&session->requests);
    plw_list_init(&session->limited_replays);
    memcpy(&session->host, host, PLW_MIN(host->size, sizeof *host));
    if (session->host.max_queued_bytes == 0)
        session->host.max_queued_bytes = DEFAULT_MAX_QUEUED_BYTES;
    session->waits_for_room = session->host.wait != NULL;
    const char *trace = plw_session_getenv(session, "PLW_TRACE");
    session->traces = session->host.log && trace && strcmp(trace, "1") == 0;

    const char *token = session->host.token ? session->host.token : "";
    session->host.token = NULL;
    PLW_TRY(plw_session_queue_hello(session, token, false));

    plw_pending *pending;
    PLW_TRY(plw_pending_create(session, &pending, connected));
    session->inbox.connect_request = pending->id;
    return PLW_OK;
}

static void trace_output(plw_session *session)
{
    plw_reader messages = {session->outbox.sending, session->outbox.sending_size};
    plw_record message;
    if (!plw_reader_next(&messages, &message))
        return;
    plw_session_trace(session, "-> ", &message);

    plw_reader commands = {message.payload, message.payload_size};
    plw_record command;
    while (message.opcode == PLW_OP_batch && plw_reader_next(&commands, &command))
        plw_session_trace(session, "->   ", &command);
}

size_t plw_session_output(plw_session *session, const void **bytes)
{
    /* The first attempt may find the queue stalled, which is a reason to let a replay go on. */
    bool has_begun = plw_outbox_begin_message(&session->outbox) ||
                     (plw_replay_allow_more(session) && plw_outbox_begin_message(&session->outbox));
    if (has_begun && session->traces)
        trace_output(session);
    *bytes = session->outbox.sending;
    return session->outbox.sending_size;
}

void plw_session_output_sent(plw_session *session, size_t size)
{
    size = PLW_MIN(size, session->outbox.sending_size);
    if (size == 0)
        return;
    session->bytes_sent += size;
    plw_outbox_sent(&session->outbox, size);
}

plw_status plw_session_poll(plw_session *session, uint32_t timeout_ms)
{
    if (plw_session_has_ended(session))
        return plw_session_check(session);
    if (!session->host.wait)
        return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED, "this session's host cannot block");
    session->host.wait(session->host.data, session, timeout_ms);
    return plw_session_has_ended(session) ? plw_session_check(session) : PLW_OK;
}

plw_watch plw_session_watch(plw_session *session)
{
    if (plw_session_has_ended(session) || !session->host.watch)
        return (plw_watch){.descriptor = -1};
    return session->host.watch(session->host.data);
}

bool plw_session_stream_is_alive(plw_session *session, uint64_t now_ms)
{
    if (plw_session_has_ended(session))
        return true;
    plw_replay_watch_reader(session, now_ms);
    return plw_connection_is_alive(session, now_ms);
}

plw_status plw_session_traffic(plw_session *session, plw_traffic *out)
{
    if (!session)
        return PLW_ERROR_INVALID_ARGUMENT;
    plw_traffic traffic = {
        .waits = session->requests.waits,
        .stalls = session->outbox.stalls,
        .bytes_sent = session->bytes_sent,
        .bytes_received = session->bytes_received,
        .bytes_queued = session->outbox.bytes_queued,
    };
    return plw_session_write_sized(session, &traffic, out, sizeof traffic);
}

void plw_session_close(plw_session *session)
{
    if (!session)
        return;
    plw_session_shut_down(session);
    if (session->host.close)
        session->host.close(session->host.data, session);

    plw_requests_free(session);
    plw_handles_clear(&session->tensors);
    plw_objects_clear(session);
    for (size_t i = 0; i < PLW_LOSSES_KEPT; i++)
        free(session->losses[i].cause);
    plw_devices_free(&session->devices);
    plw_outbox_free(&session->outbox);
    plw_buffer_free(&session->inbox.gathered);
    plw_buffer_free(&session->long_error);
    plw_buffer_free(&session->launch.arguments);
    plw_buffer_free(&session->launch.relocations);
    plw_buffer_free(&session->launch.noted);
    free(session);
}
