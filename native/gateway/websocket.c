#include "native/gateway/websocket.h"

#include "native/gateway/admission.h"
#include "native/gateway/gateway.h"
#include "native/gateway/metrics.h"
#include "native/gateway/pending_connections.h"
#include "native/gateway/relay.h"
#include "native/gateway/windows.h"
#include "native/ipc/process.h"
#include "protocol/trace.h"

enum {
    UNANSWERED_MICROSECONDS_MAX = 1000 * 1000
};

#define violation(error, ...) plw_fail(error, PLW_ERROR_PROTOCOL_ERROR, __VA_ARGS__)

static void end(plw_connection *connection, const plw_error *cause)
{
    if (connection->session) {
        plw_relay_end(connection->session, cause);
        return;
    }
    plw_pending_report_refusal(connection->wsi, cause);
    plw_connection_dismiss(connection, cause);
}

static bool is_numbered(const plw_header *header)
{
    return header->opcode == PLW_OP_batch || header->opcode == PLW_OP_reset ||
           header->opcode == PLW_OP_stop || header->opcode == PLW_OP_cancel ||
           header->opcode == PLW_OP_proceed;
}

static bool is_notice(const plw_header *header)
{
    return header->opcode == PLW_OP_ack || header->opcode == PLW_OP_probe ||
           header->opcode == PLW_OP_borrow || header->opcode == PLW_OP_repay ||
           header->opcode == PLW_OP_goodbye;
}

/* How much of the message is gathered before it is acted on. */
static size_t gathering_goal(const plw_connection *connection)
{
    const plw_header *header = &connection->header;
    if (connection->gathered_size < sizeof *header)
        return sizeof *header;
    return is_numbered(header) ? sizeof *header + header->fields_size : header->size;
}

static plw_status check_header(plw_connection *connection, plw_error *error)
{
    plw_header *header = &connection->header;
    memcpy(header, connection->gathered, sizeof *header);
    if (!connection->session && header->opcode != PLW_OP_hello && header->opcode != PLW_OP_resume)
        return violation(error, "the first message is not a placewire hello");
    if (connection->session && !is_numbered(header) && !is_notice(header))
        return violation(error, "a message of kind 0x%x (%s) is out of place", header->opcode,
                         plw_opcode_name(header->opcode));
    if (!plw_header_is_consistent(header) || header->size > PLW_MESSAGE_MAX ||
        gathering_goal(connection) > sizeof connection->gathered)
        return violation(error, "a %s message has the impossible size %u",
                         plw_opcode_name(header->opcode), header->size);
    return PLW_OK;
}

static plw_status on_first_message(plw_connection *connection, const plw_record *message,
                                   plw_error *error)
{
    plw_gateway_session *session;
    PLW_TRY((message->opcode == PLW_OP_hello ? plw_admit_hello : plw_admit_resume)(
        message, plw_connection_stage(connection), &session, error));
    plw_sessions_attach(session, connection, message->opcode == PLW_OP_resume);
    plw_pending_forget(connection->wsi);
    if (plw_gateway.stage != PLW_STAGE_SERVING)
        plw_connection_announce_drain(connection);
    return PLW_OK;
}

static void finish_numbered(plw_connection *connection)
{
    plw_record message = plw_record_view(&connection->header, connection->gathered);
    plw_relay_end_message(connection->session, &message);
}

static plw_status on_gathered(plw_connection *connection, plw_error *error)
{
    plw_record message = plw_record_view(&connection->header, connection->gathered);
    size_t size = connection->gathered_size;
    connection->gathered_size = 0;
    switch (message.opcode) {
    case PLW_OP_hello:
    case PLW_OP_resume:
        return on_first_message(connection, &message, error);
    case PLW_OP_probe:
        connection->session->uplink.is_probed = true;
        return PLW_OK;
    case PLW_OP_borrow:
        plw_windows_lend(connection->session);
        connection->owes_window = true;
        lws_callback_on_writable(connection->wsi);
        return PLW_OK;
    case PLW_OP_repay:
        plw_windows_take_back(connection->session);
        return PLW_OK;
    case PLW_OP_ack:
        return plw_relay_acknowledge(connection->session, plw_decode_ack(&message).acknowledged,
                                     error);
    case PLW_OP_goodbye:
        end(connection, NULL);
        return PLW_OK;
    default:
        PLW_TRY(plw_relay_begin_message(connection->session, &message, error));
        plw_uplink_append(&connection->session->uplink, connection->gathered, size);
        connection->payload_remaining = message.payload_size;
        if (message.payload_size == 0)
            finish_numbered(connection);
        return PLW_OK;
    }
}

/* Takes some of the bytes, and says how many. */
static plw_status take_bytes(plw_connection *connection, const char *bytes, size_t size,
                             size_t *taken, plw_error *error)
{
    if (connection->payload_remaining > 0) {
        *taken = PLW_MIN(size, connection->payload_remaining);
        plw_uplink_append(&connection->session->uplink, bytes, *taken);
        connection->payload_remaining -= *taken;
        if (connection->payload_remaining == 0)
            finish_numbered(connection);
        return PLW_OK;
    }
    *taken = PLW_MIN(size, gathering_goal(connection) - connection->gathered_size);
    memcpy(connection->gathered + connection->gathered_size, bytes, *taken);
    connection->gathered_size += *taken;
    if (connection->gathered_size == sizeof(plw_header))
        PLW_TRY(check_header(connection, error));
    return connection->gathered_size == gathering_goal(connection) ? on_gathered(connection, error)
                                                                   : PLW_OK;
}

/* A client cannot see its bytes arrive, and its probe would wait behind them. */
static void note_progress(plw_connection *connection)
{
    plw_gateway_session *session = connection->session;
    if (connection->payload_remaining == 0 && session->uplink.untold_messages == 0)
        return;
    uint64_t now = plw_now_microseconds();
    if (connection->payload_remaining > 0)
        session->active_at = now;
    if (connection->unanswered_since == 0)
        connection->unanswered_since = now;
    if (now - connection->unanswered_since > UNANSWERED_MICROSECONDS_MAX)
        session->uplink.is_probed = true;
}

static plw_status receive(plw_connection *connection, const char *bytes, size_t size,
                          plw_error *error)
{
    plw_metrics.received_bytes += size;
    if (connection->is_lingering)
        plw_connection_linger(connection);
    if (!connection->is_ending && !lws_frame_is_binary(connection->wsi))
        return violation(error, "the client sent a text frame; the protocol is binary");
    while (size > 0 && !connection->is_ending) {
        size_t taken;
        PLW_TRY(take_bytes(connection, bytes, size, &taken, error));
        bytes += taken;
        size -= taken;
    }
    if (connection->session) {
        note_progress(connection);
        plw_relay_prompt(connection->session);
    }
    return PLW_OK;
}

/* For a message with one field. */
static bool write_notice(plw_connection *connection, plw_record notice)
{
    char frame[LWS_PRE + sizeof(plw_header) + sizeof(uint64_t)];
    plw_record_write(&notice, frame + LWS_PRE);
    return plw_connection_write_frame(connection, frame + LWS_PRE, plw_record_size(&notice));
}

static bool write_session_output(plw_connection *connection)
{
    plw_gateway_session *session = connection->session;
    if (connection->owes_window) {
        connection->owes_window = false;
        return write_notice(connection, PLW_MESSAGE(lent, plw_window_size(session->uplink.window)));
    }
    if (plw_downlink_is_ready(&session->downlink)) {
        size_t size;
        char *bytes = plw_downlink_take(&session->downlink, &size);
        return plw_connection_write_replies(connection, bytes, size,
                                            session->downlink.bytes_in_flight);
    }
    if (session->downlink.has_failed)
        end(connection, &(plw_error){PLW_ERROR_SERVER_BUSY, "the server is out of memory"});
    if (connection->is_ending || !plw_uplink_owes_ack(&session->uplink))
        return true;
    return write_notice(connection, PLW_MESSAGE(ack, plw_uplink_tell_consumed(&session->uplink)));
}

/* One write per turn: a second, behind a partial one, would corrupt the stream. False closes. */
static bool on_writable(plw_connection *connection)
{
    if (lws_partial_buffered(connection->wsi)) {
        lws_callback_on_writable(connection->wsi);
        return true;
    }
    if (connection->staged.size > 0 || connection->staged.failed)
        return plw_connection_write_staged(connection);
    if (connection->is_ending && !connection->is_lingering) {
        lws_close_reason(connection->wsi, LWS_CLOSE_STATUS_NORMAL, NULL, 0);
        return false;
    }
    bool written = !connection->session || write_session_output(connection);
    if (connection->session)
        plw_relay_prompt(connection->session);
    return written;
}

static void on_peer_close(plw_connection *connection, const uint8_t *payload, size_t size)
{
    if (!connection->session || size < 2)
        return;
    int code = payload[0] << 8 | payload[1];
    connection->session->has_gone_away = code == LWS_CLOSE_STATUS_GOINGAWAY;
    if (code == LWS_CLOSE_STATUS_NORMAL)
        end(connection, NULL);
}

int plw_websocket_callback(struct lws *wsi, enum lws_callback_reasons reason,
                           plw_connection *connection, const void *in, size_t size)
{
    plw_error error;
    switch (reason) {
    case LWS_CALLBACK_ESTABLISHED:
        connection->wsi = wsi;
        return 0;
    case LWS_CALLBACK_RECEIVE:
        if (receive(connection, in, size, &error) != PLW_OK)
            end(connection, &error);
        return 0;
    case LWS_CALLBACK_SERVER_WRITEABLE:
        return on_writable(connection) ? 0 : -1;
    case LWS_CALLBACK_TIMER:
        connection->is_lingering = false;
        lws_callback_on_writable(wsi);
        return 0;
    case LWS_CALLBACK_WS_PEER_INITIATED_CLOSE:
        on_peer_close(connection, in, size);
        return 0;
    case LWS_CALLBACK_CLOSED:
        if (connection->session)
            plw_sessions_detach(connection->session);
        plw_connection_free(connection);
        return 0;
    default:
        return 0;
    }
}
