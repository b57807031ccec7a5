#include "client/core/connection.h"

#include "client/core/session.h"

#include <ctype.h>

enum {
    FIRST_DELAY_MS = 50,
    LONGEST_DELAY_MS = 2000,
    /* A stream that is silent for this long is probed, and then has twice as long to answer. */
    SILENCE_MS = 10000,
};

plw_connection_state plw_session_connection_state(const plw_session *session)
{
    if (plw_session_has_ended(session))
        return PLW_CONNECTION_CLOSED;
    if (session->connection.is_resuming)
        return PLW_CONNECTION_RECONNECTING;
    return session->connection.is_draining ? PLW_CONNECTION_DRAINING : PLW_CONNECTION_CONNECTED;
}

static void tell_state(plw_session *session)
{
    plw_server_connection *connection = &session->connection;
    plw_connection_state state = plw_session_connection_state(session);
    if (state == connection->told)
        return;
    connection->told = state;
    if (connection->observer)
        connection->observer(connection->observer_data, state);
}

plw_status plw_session_set_connection_observer(plw_session *session,
                                               plw_connection_function *observer, void *data)
{
    if (!session)
        return PLW_ERROR_INVALID_ARGUMENT;
    session->connection.observer = observer;
    session->connection.observer_data = data;
    return PLW_OK;
}

void plw_session_end(plw_session *session, plw_status status, const char *cause)
{
    if (!session || session->state == PLW_SESSION_ENDED)
        return;
    session->state = PLW_SESSION_ENDED;
    plw_error_set(&session->cause, status != PLW_OK ? status : PLW_ERROR_DISCONNECTED, "%s",
                  cause ? cause : "the connection ended");
    plw_outbox_end(&session->outbox);
    plw_requests_fail_all(session, &session->cause);
    tell_state(session);
}

void plw_connection_lose(plw_session *session, const plw_error *cause)
{
    session->state = PLW_SESSION_LOST;
    plw_error_set(&session->cause, cause->status, "%s" PLW_RESET_ADVICE, cause->message);
    session->cause.reason = cause->reason;
    plw_requests_fail_all(session, &session->cause);
}

void plw_session_shut_down(plw_session *session)
{
    if (!session || session->state == PLW_SESSION_ENDED)
        return;
    bool was_greeted = session->state != PLW_SESSION_CONNECTING;
    plw_session_end(session, PLW_ERROR_DISCONNECTED, "the session was closed");
    if (was_greeted)
        plw_outbox_replace_unsent(&session->outbox, PLW_MESSAGE(goodbye, PLW_OK));
}

plw_status plw_session_cancel(plw_session *session)
{
    if (!session)
        return PLW_ERROR_INVALID_ARGUMENT;
    if (session->state == PLW_SESSION_LOST)
        return PLW_OK;
    PLW_TRY(plw_session_check(session));
    if (!plw_outbox_add_urgent(&session->outbox, PLW_MESSAGE(cancel, 0)))
        return plw_fail_memory(&session->error);
    plw_outbox_drop_unsent_batches(&session->outbox);
    plw_connection_lose(session, &(plw_error){PLW_ERROR_CANCELLED, "the work was cancelled"});
    if (session->host.send)
        session->host.send(session->host.data, session);
    return PLW_OK;
}

plw_status plw_connection_reset(plw_session *session)
{
    if (!plw_outbox_replace_unsent(&session->outbox, PLW_MESSAGE(reset, 0)))
        return plw_fail_memory(&session->error);
    session->outbox.epoch++;
    session->state = PLW_SESSION_OPEN;
    plw_requests_fail_all(session, &(plw_error){PLW_ERROR_DEVICE_LOST, "the session was reset"});
    return PLW_OK;
}

/* Each resume brings the notice again, and the user is warned once of each deadline. */
void plw_connection_note_draining(plw_session *session, const plw_record *notice)
{
    plw_server_connection *connection = &session->connection;
    uint64_t deadline = plw_decode_draining(notice).deadline;
    if (notice->payload_size > 0 && deadline != connection->deadline && session->host.log) {
        char warning[512];
        plw_record_text(notice, warning, sizeof warning);
        session->host.log(session->host.data, PLW_LOG_WARNING, warning);
    }
    connection->deadline = deadline;
    connection->is_draining = true;
    tell_state(session);
}

uint64_t plw_session_deadline(const plw_session *session)
{
    return session ? session->connection.deadline : 0;
}

void plw_connection_open(plw_session *session, const plw_record *welcome)
{
    session->state = PLW_SESSION_OPEN;
    plw_msg_welcome terms = plw_decode_welcome(welcome);
    session->version = terms.version;
    session->outbox.window = session->outbox.own_window = terms.window;
    session->outbox.may_borrow = terms.lends;

    plw_server_connection *connection = &session->connection;
    plw_reader records = {welcome->payload, welcome->payload_size};
    plw_record record;
    while (plw_reader_next(&records, &record)) {
        if (record.opcode != PLW_OP_ticket || record.payload_size != PLW_SECRET_SIZE)
            continue;
        plw_msg_ticket ticket = plw_decode_ticket(&record);
        connection->has_ticket = true;
        connection->patience_ms = ticket.milliseconds;
        memcpy(connection->secret, record.payload, PLW_SECRET_SIZE);
        /* It goes into a request line. */
        for (size_t i = 0; i < sizeof ticket.server_id && isalnum((uint8_t)ticket.server_id[i]);
             i++)
            connection->server_id[i] = ticket.server_id[i];
    }
}

const char *plw_session_server_id(const plw_session *session)
{
    return session ? session->connection.server_id : "";
}

/* The first attempt is at once. The jitter keeps a class that lost its link from coming back as
 * one. */
static uint32_t next_delay(const plw_session *session)
{
    const plw_server_connection *connection = &session->connection;
    if (connection->failures == 0)
        return 0;
    uint32_t longest =
        PLW_MIN(FIRST_DELAY_MS << PLW_MIN(connection->failures - 1, 8), LONGEST_DELAY_MS);
    uint64_t noise = (session->host.entropy + connection->attempts) * UINT64_C(0x9e3779b97f4a7c15);
    return longest - (uint32_t)(noise >> 32) % (longest / 2);
}

static void give_up(plw_session *session, const char *cause)
{
    plw_error failure;
    plw_error_set(&failure, PLW_ERROR_DISCONNECTED,
                  "the connection was lost, and did not come back within %g seconds "
                  "(limits.resume_seconds): %s",
                  (double)session->connection.patience_ms / 1000, cause);
    plw_session_end(session, failure.status, failure.message);
}

bool plw_connection_suspend(plw_session *session, const char *cause, uint64_t now_ms,
                            uint32_t *delay_ms)
{
    plw_server_connection *connection = &session->connection;
    cause = cause ? cause : "the connection broke";
    if (!connection->has_ticket || !delay_ms) {
        plw_session_end(session, PLW_ERROR_DISCONNECTED, cause);
        return false;
    }
    if (!connection->is_resuming) {
        connection->is_resuming = true;
        connection->failures = 0;
        connection->broke_at_ms = now_ms;
    }
    uint64_t waited = now_ms - connection->broke_at_ms;
    if (connection->failures > 0 && waited >= connection->patience_ms) {
        give_up(session, cause);
        return false;
    }
    *delay_ms = (uint32_t)PLW_MIN(next_delay(session), connection->patience_ms - waited);
    connection->failures++;
    connection->silent_since_ms = connection->probed_at_ms = 0;

    plw_record resume =
        PLW_MESSAGE(resume, PLW_MAGIC, ++connection->attempts, session->outbox.received_number);
    plw_outbox_suspend(&session->outbox,
                       plw_with_payload(resume, connection->secret, PLW_SECRET_SIZE));
    tell_state(session);
    return true;
}

bool plw_connection_resume(plw_session *session, plw_msg_resumed resumed)
{
    if (!plw_outbox_resume(&session->outbox, resumed.received, resumed.acknowledged))
        return false;
    session->connection.is_resuming = false;
    tell_state(session);
    return true;
}

static bool awaits_server(const plw_session *session)
{
    return session->connection.is_resuming || session->outbox.bytes_queued > 0 ||
           session->outbox.sending_size > 0 || !plw_list_is_empty(&session->requests.all);
}

void plw_connection_end_silence(plw_session *session)
{
    session->connection.silent_since_ms = 0;
}

bool plw_connection_is_alive(plw_session *session, uint64_t now_ms)
{
    if (!session->connection.has_ticket)
        return true;
    plw_server_connection *connection = &session->connection;
    if (connection->silent_since_ms == 0 || connection->bytes_heard != session->bytes_received ||
        !awaits_server(session)) {
        connection->bytes_heard = session->bytes_received;
        connection->silent_since_ms = now_ms;
        connection->probed_at_ms = 0;
    }
    if (now_ms - connection->silent_since_ms < SILENCE_MS)
        return true;
    if (connection->is_resuming)
        return false;
    if (connection->probed_at_ms == 0) {
        connection->probed_at_ms = now_ms;
        session->outbox.owes_probe = true;
    }
    return now_ms - connection->probed_at_ms < 2 * SILENCE_MS;
}
