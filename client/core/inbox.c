#include "client/core/inbox.h"

#include "client/core/replay.h"
#include "client/core/session.h"

enum {
    GATHERED_RESULT_MAX = 64 * 1024 * 1024
};

static void reject(plw_session *session, const char *what)
{
    plw_error error;
    plw_error_set(&error, PLW_ERROR_PROTOCOL_ERROR, "the server sent %s", what);
    plw_session_end(session, error.status, error.message);
}

static void run_out_of_memory(plw_session *session)
{
    plw_session_end(session, PLW_ERROR_OUT_OF_MEMORY, "out of host memory for the server's reply");
}

static bool acknowledge(plw_session *session, uint64_t number)
{
    if (plw_outbox_acknowledge(&session->outbox, number))
        return true;
    reject(session, "an acknowledgement of a message that was never sent");
    return false;
}

/* Counts a numbered message. False if it is not for this epoch, or not sound. */
static bool accept_envelope(plw_session *session, const plw_record *message)
{
    plw_envelope envelope = plw_decode_batch(message);
    if (envelope.number != session->outbox.received_number + 1) {
        reject(session, "a message out of order");
        return false;
    }
    plw_outbox_note_received(&session->outbox, plw_record_size(message));
    return acknowledge(session, envelope.acknowledged) && envelope.epoch == session->outbox.epoch;
}

static void on_welcome(plw_session *session, const plw_record *message)
{
    plw_msg_welcome welcome = plw_decode_welcome(message);
    if (welcome.version < PLW_OLDEST_VERSION || welcome.version > PLW_NEWEST_VERSION ||
        welcome.window < PLW_WINDOW_MIN) {
        reject(session, "a protocol version or a window that this client did not offer");
        return;
    }
    plw_error error;
    if (plw_devices_read(&session->devices, message, &error) != PLW_OK) {
        plw_session_end(session, error.status, error.message);
        return;
    }
    plw_connection_open(session, message);
    plw_pending *connecting = plw_pending_find(session, session->inbox.connect_request);
    if (connecting)
        plw_pending_succeed(session, connecting);
}

static void on_result(plw_session *session, const plw_record *message)
{
    plw_pending *pending = plw_pending_find(session, plw_decode_result(message).request);
    if (!pending)
        return;
    pending->received += message->payload_size;
    if (pending->is_replay)
        plw_replay_deliver_read(session, pending);
    else if (pending->received == pending->size)
        plw_pending_succeed(session, pending);
}

static void on_replayed(plw_session *session, const plw_record *message)
{
    plw_msg_replayed replayed = plw_decode_replayed(message);
    plw_pending *pending = plw_pending_find(session, replayed.request);
    if (pending && pending->is_replay) {
        pending->iterations = replayed.iterations;
        plw_pending_succeed(session, pending);
    }
}

static void on_output(plw_session *session, const plw_record *message)
{
    if (session->inbox.on_output)
        session->inbox.on_output(session->inbox.output_data, message->payload,
                                 message->payload_size);
}

static void on_request_failed(plw_session *session, const plw_record *message)
{
    plw_msg_request_failed failed = plw_decode_request_failed(message);
    plw_pending *pending = plw_pending_find(session, failed.request);
    if (pending)
        plw_pending_fail(session, pending, plw_status_from_wire(failed.status), failed.reason,
                         message->payload, message->payload_size);
}

static void on_call_failed(plw_session *session, const plw_record *message)
{
    plw_msg_call_failed failed = plw_decode_call_failed(message);
    if (!plw_requests_note_failed_call(session, failed.after_request,
                                       plw_status_from_wire(failed.status), failed.reason,
                                       message->payload, message->payload_size))
        plw_session_end(session, PLW_ERROR_OUT_OF_MEMORY, PLW_UNEXPLAINED_FAILURE);
}

static void on_lost(plw_session *session, const plw_record *message)
{
    plw_msg_lost lost = plw_decode_lost(message);
    plw_error cause = plw_record_error(message, lost.status, lost.reason);
    if (session->state == PLW_SESSION_OPEN)
        plw_connection_lose(session, &cause);
}

static void dispatch(plw_session *session, const plw_record *message)
{
    static void (*const on_numbered[])(plw_session *, const plw_record *) = {
        [PLW_OP_result] = on_result,           [PLW_OP_request_failed] = on_request_failed,
        [PLW_OP_call_failed] = on_call_failed, [PLW_OP_replayed] = on_replayed,
        [PLW_OP_output] = on_output,           [PLW_OP_lost] = on_lost,
    };
    plw_session_trace(session, "<- ", message);
    switch (message->opcode) {
    case PLW_OP_welcome:
        on_welcome(session, message);
        return;
    case PLW_OP_goodbye: {
        plw_error cause =
            plw_record_error(message, plw_decode_goodbye(message).status, PLW_REASON_NONE);
        plw_session_end(session, cause.status, cause.message);
        return;
    }
    case PLW_OP_resumed:
        if (!plw_connection_resume(session, plw_decode_resumed(message)))
            reject(session, "a count of messages that does not fit this session");
        return;
    case PLW_OP_draining:
        plw_connection_note_draining(session, message);
        return;
    case PLW_OP_lent:
        if (!plw_outbox_take_loan(&session->outbox, plw_decode_lent(message).window))
            reject(session, "a window that this client did not ask for");
        return;
    case PLW_OP_ack:
        acknowledge(session, plw_decode_ack(message).acknowledged);
        return;
    default:
        if (message->opcode >= PLW_COUNT(on_numbered) || !on_numbered[message->opcode])
            reject(session, "a message of an unknown kind");
        else if (accept_envelope(session, message))
            on_numbered[message->opcode](session, message);
    }
}

static void finish_message(plw_session *session)
{
    plw_inbox *inbox = &session->inbox;
    plw_record message = plw_record_view(&inbox->header, inbox->gathered.bytes);
    dispatch(session, &message);
    inbox->in_result = false;
    plw_buffer_clear(&inbox->gathered);
}

static void check_header(plw_session *session)
{
    plw_header *header = &session->inbox.header;
    memcpy(header, session->inbox.gathered.bytes, sizeof *header);
    bool is_connecting = session->state == PLW_SESSION_CONNECTING;
    bool is_in_turn = header->opcode == PLW_OP_goodbye ||
                      (is_connecting == (header->opcode == PLW_OP_welcome) &&
                       session->connection.is_resuming == (header->opcode == PLW_OP_resumed));
    if (!plw_header_is_consistent(header) || header->size > PLW_MESSAGE_MAX || !is_in_turn)
        reject(session, is_connecting ? "no welcome: it may not be a placewire server"
                                      : "a malformed message");
}

static void begin_result(plw_session *session)
{
    plw_inbox *inbox = &session->inbox;
    plw_record message = plw_record_view(&inbox->header, inbox->gathered.bytes);
    plw_msg_result result = plw_decode_result(&message);
    inbox->in_result = true;
    inbox->result = result;
    inbox->payload_size = message.payload_size;
    inbox->payload_placed = 0;

    plw_pending *pending = plw_pending_find(session, result.request);
    if (!pending)
        return;
    if (!pending->is_read && !pending->destination && result.total <= GATHERED_RESULT_MAX &&
        result.total > 0) {
        pending->size = result.total;
        pending->destination = plw_buffer_extend(&pending->gathered, (size_t)result.total);
        if (!pending->destination) {
            run_out_of_memory(session);
            return;
        }
    }
    if (result.total != pending->size || result.offset != pending->received ||
        message.payload_size > result.total - result.offset ||
        (pending->is_replay && message.payload_size != pending->gathered.size))
        reject(session, "a result that does not fit its request");
}

/* How much of the message must be in hand before the next step. */
static size_t gathering_goal(const plw_inbox *inbox)
{
    if (inbox->gathered.size < sizeof(plw_header))
        return sizeof(plw_header);
    bool is_result = inbox->header.opcode == PLW_OP_result;
    return is_result ? sizeof(plw_header) + inbox->header.fields_size : inbox->header.size;
}

static size_t gather(plw_session *session, const char *bytes, size_t size)
{
    plw_inbox *inbox = &session->inbox;
    size_t taken = PLW_MIN(size, gathering_goal(inbox) - inbox->gathered.size);
    plw_buffer_append(&inbox->gathered, bytes, taken);
    if (inbox->gathered.failed)
        run_out_of_memory(session);
    else if (inbox->gathered.size == sizeof(plw_header))
        check_header(session);
    if (plw_session_has_ended(session) || inbox->gathered.size < gathering_goal(inbox))
        return taken;

    if (inbox->header.opcode == PLW_OP_result)
        begin_result(session);
    if (!plw_session_has_ended(session) && (!inbox->in_result || inbox->payload_size == 0))
        finish_message(session);
    return taken;
}

static void advance_result(plw_session *session, size_t size)
{
    plw_inbox *inbox = &session->inbox;
    inbox->payload_placed += size;
    if (inbox->payload_placed == inbox->payload_size)
        finish_message(session);
}

/* Where the next byte of the result in hand belongs. */
static uint64_t next_offset(const plw_inbox *inbox, const plw_pending *pending)
{
    return (pending->is_replay ? 0 : inbox->result.offset) + inbox->payload_placed;
}

static size_t place_result(plw_session *session, const char *bytes, size_t size)
{
    plw_inbox *inbox = &session->inbox;
    size_t taken = PLW_MIN(size, inbox->payload_size - inbox->payload_placed);
    plw_pending *pending = plw_pending_find(session, inbox->result.request);
    uint64_t offset = pending ? next_offset(inbox, pending) : 0;
    if (pending && pending->sink)
        pending->sink(pending->sink_data, offset, bytes, taken);
    else if (pending)
        memcpy((char *)pending->destination + offset, bytes, taken);
    advance_result(session, taken);
    return taken;
}

void plw_session_input(plw_session *session, const void *bytes, size_t size)
{
    const char *next = bytes;
    session->bytes_received += size;
    while (size > 0 && !plw_session_has_ended(session)) {
        size_t taken = session->inbox.in_result ? place_result(session, next, size)
                                                : gather(session, next, size);
        next += taken;
        size -= taken;
    }
}

plw_input_target plw_session_input_target(plw_session *session)
{
    const plw_inbox *inbox = &session->inbox;
    plw_pending *pending =
        inbox->in_result ? plw_pending_find(session, inbox->result.request) : NULL;
    if (!pending)
        return (plw_input_target){0};
    uint64_t offset = next_offset(inbox, pending);
    return (plw_input_target){
        .byte_count = inbox->payload_size - inbox->payload_placed,
        .bytes = pending->sink ? NULL : (char *)pending->destination + offset,
        .sink_data = pending->sink_data,
        .offset = offset,
    };
}

void plw_session_input_placed(plw_session *session, size_t size)
{
    size = PLW_MIN(size, plw_session_input_target(session).byte_count);
    session->bytes_received += size;
    if (size > 0)
        advance_result(session, size);
}

bool plw_session_stream_broke(plw_session *session, const char *cause, uint64_t now_ms,
                              uint32_t *delay_ms)
{
    if (plw_session_has_ended(session))
        return false;
    /* The server sends again whatever did not come whole. */
    session->inbox.in_result = false;
    plw_buffer_clear(&session->inbox.gathered);
    return plw_connection_suspend(session, cause, now_ms, delay_ms);
}

plw_status plw_session_set_output(plw_session *session, plw_output_function *output, void *data)
{
    if (!session)
        return PLW_ERROR_INVALID_ARGUMENT;
    session->inbox.on_output = output;
    session->inbox.output_data = data;
    return PLW_OK;
}
