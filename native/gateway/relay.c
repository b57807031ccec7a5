#include "native/gateway/relay.h"

#include "native/gateway/host_memory.h"
#include "native/gateway/metrics.h"
#include "native/gateway/quota.h"
#include "native/gateway/reservations.h"
#include "native/gateway/spares.h"
#include "native/gateway/windows.h"
#include "native/gateway/worker_requests.h"
#include "native/ipc/process.h"

#include <errno.h>
#include <inttypes.h>
#include <signal.h>

#define violation(error, ...) plw_fail(error, PLW_ERROR_PROTOCOL_ERROR, __VA_ARGS__)

enum {
    /* Each reset starts a process. Supervision forgives a few at each of its rounds. */
    RECENT_RESETS_MAX = 200,
    LAST_WORDS_MAX = 1024
};

static plw_error fault_of(const plw_record *record)
{
    plw_msg_fault fault = plw_decode_fault(record);
    return plw_record_error(record, fault.status, fault.reason);
}

/* Its exit may be reported before its last words have been read. */
static void read_last_words(plw_worker_link *worker, plw_error *cause)
{
    plw_control_message message;
    for (size_t i = 0; i < LAST_WORDS_MAX; i++) {
        if (plw_control_receive(worker->control.descriptor, &message, false) !=
            PLW_CONTROL_RECEIVED)
            return;
        plw_control_close_descriptors(&message);
        if (message.record.opcode == PLW_OP_fault) {
            *cause = fault_of(&message.record);
            return;
        }
    }
}

static void on_process_exit(plw_process *process, plw_msg_exited outcome, const char *ending)
{
    plw_worker_link *worker = PLW_CONTAINER(process, plw_worker_link, process);
    bool was_killed = outcome.exit_status == PLW_EXIT_SIGNAL + SIGKILL ||
                      outcome.exit_status == PLW_EXIT_SIGNAL + SIGTERM ||
                      outcome.exit_status == PLW_EXIT_NOT_STARTED;
    plw_error cause;
    plw_error_set(&cause, was_killed ? PLW_ERROR_DEVICE_LOST : PLW_ERROR_DEVICE_FAULT,
                  "the session's worker %s", ending);
    read_last_words(worker, &cause);
    plw_relay_lose_worker(worker->session, &cause);
}

static void on_control(plw_watch *watch)
{
    plw_worker_link *worker = PLW_CONTAINER(watch, plw_worker_link, control);
    plw_control_message message;
    if (!plw_worker_receive(worker, &message))
        return;
    plw_error cause = {PLW_ERROR_DEVICE_FAULT, "the session's worker broke the server's rules"};
    if (message.record.opcode == PLW_OP_fault)
        cause = fault_of(&message.record);
    bool is_sound = message.record.opcode == PLW_OP_wake || plw_requests_answer(worker, &message);
    plw_control_close_descriptors(&message);
    if (is_sound)
        plw_relay_on_wake(worker->session);
    else
        plw_relay_lose_worker(worker->session, &cause);
}

static void on_usage(plw_process *process, plw_msg_usage usage)
{
    plw_worker_link *worker = PLW_CONTAINER(process, plw_worker_link, process);
    plw_error cause;
    if (plw_host_memory_check_usage(worker, usage, &cause) != PLW_OK ||
        plw_quota_check_usage(worker, usage, &cause) != PLW_OK)
        plw_relay_lose_worker(worker->session, &cause);
}

static void on_output(plw_watch *watch)
{
    plw_gateway_session *session = PLW_CONTAINER(watch, plw_worker_link, output)->session;
    if (!plw_downlink_forward_output(&session->downlink))
        plw_loop_unwatch(watch);
    /* Prompting may end the worker, and so waits for the loop. */
    if (session->connection)
        lws_callback_on_writable(session->connection->wsi);
}

static void replace_worker(plw_gateway_session *session, plw_worker_link *worker,
                           bool keeps_replies)
{
    plw_uplink_connect(&session->uplink, worker ? &worker->channel : NULL);
    plw_downlink_connect(&session->downlink, worker, session->epoch, keeps_replies);
    if (session->worker) {
        plw_sessions_collect_usage(session->worker);
        plw_host_memory_forget(session->worker);
        plw_requests_forget(session->worker);
        plw_worker_dismiss(session->worker);
    }
    session->worker = worker;
}

static plw_status start_epoch(plw_gateway_session *session, plw_error *error)
{
    /* The old worker goes first, so that its memory is on its way back. */
    replace_worker(session, NULL, false);
    plw_worker_link *worker = plw_spares_take(session);
    if (!worker)
        return plw_fail(error, PLW_ERROR_SERVER_BUSY, "the server cannot start a worker: %s",
                        strerror(errno));
    worker->process.on_exit = on_process_exit;
    worker->process.on_usage = on_usage;
    worker->control.on_readable = on_control;
    worker->output.on_readable = on_output;
    plw_reservations_admit(worker);
    worker->counted.assigned_at = plw_now_microseconds();
    replace_worker(session, worker, false);
    return PLW_OK;
}

static void free_session(plw_gateway_session *session)
{
    plw_downlink_free(&session->downlink);
    replace_worker(session, NULL, false);
    plw_sessions_remove(session);
}

plw_status plw_relay_open(plw_account *account, const plw_view *view, uint64_t window,
                          uint64_t client_window, plw_gateway_session **out, plw_error *error)
{
    plw_gateway_session *session = plw_sessions_add(account, window, client_window);
    if (!session)
        return plw_fail(error, PLW_ERROR_SERVER_BUSY, "the server is out of memory");
    session->view = *view;
    plw_status status = start_epoch(session, error);
    if (status == PLW_OK)
        *out = session;
    else
        free_session(session);
    return status;
}

void plw_relay_end(plw_gateway_session *session, const plw_error *cause)
{
    plw_sessions_report_end(session, cause);
    free_session(session);
}

static void announce_loss(plw_gateway_session *session, const plw_error *cause)
{
    plw_metrics_report_failure(plw_sessions_log_event(session, "worker_lost"), cause);
    if (session->worker)
        plw_downlink_forward_output(&session->downlink);
    replace_worker(session, NULL, true);
    plw_record lost = PLW_MESSAGE(lost, .status = cause->status, .reason = cause->reason);
    plw_downlink_add(&session->downlink, plw_with_text(lost, cause->message));
}

void plw_relay_lose_worker(plw_gateway_session *session, const plw_error *cause)
{
    if (cause->status == PLW_ERROR_PROTOCOL_ERROR) {
        plw_relay_end(session, cause);
        return;
    }
    announce_loss(session, cause);
    plw_relay_prompt(session);
}

plw_status plw_relay_acknowledge(plw_gateway_session *session, uint64_t number, plw_error *error)
{
    if (plw_downlink_acknowledge(&session->downlink, number))
        return PLW_OK;
    return violation(error, "the client acknowledged a message that was never sent");
}

plw_status plw_relay_begin_message(plw_gateway_session *session, const plw_record *message,
                                   plw_error *error)
{
    plw_envelope envelope = plw_decode_batch(message);
    bool is_batch = message->opcode == PLW_OP_batch;
    if (envelope.number != session->uplink.received + 1)
        return violation(error, "message %" PRIu64 " came where %" PRIu64 " was due",
                         envelope.number, session->uplink.received + 1);
    if (message->opcode == PLW_OP_reset ? envelope.epoch <= session->epoch
                                        : envelope.epoch != session->epoch)
        return violation(error, "a message of epoch %u came in epoch %u", envelope.epoch,
                         session->epoch);
    if (message->opcode == PLW_OP_reset && ++session->recent_resets > RECENT_RESETS_MAX)
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "the session was reset more than %d times in a second", RECENT_RESETS_MAX);
    PLW_TRY(plw_relay_acknowledge(session, envelope.acknowledged, error));
    return plw_uplink_begin(&session->uplink, plw_record_size(message), is_batch, error);
}

void plw_relay_end_message(plw_gateway_session *session, const plw_record *message)
{
    plw_uplink_end(&session->uplink);
    if (session->worker)
        session->worker->counted.calls_possible += message->payload_size / sizeof(plw_header);
    if (message->opcode == PLW_OP_stop && session->worker)
        plw_channel_post_stop(&session->worker->channel, plw_decode_stop(message).request);
    if (message->opcode == PLW_OP_proceed && session->worker) {
        plw_msg_proceed proceed = plw_decode_proceed(message);
        plw_channel_post_allowance(&session->worker->channel, proceed.request, proceed.allowed);
    }
    if (message->opcode == PLW_OP_cancel && session->worker) {
        plw_downlink_forward_output(&session->downlink);
        replace_worker(session, NULL, false);
    }
    if (message->opcode != PLW_OP_reset)
        return;
    session->epoch = plw_decode_reset(message).epoch;
    plw_error failure;
    if (start_epoch(session, &failure) != PLW_OK)
        announce_loss(session, &failure);
}

void plw_relay_prompt(plw_gateway_session *session)
{
    if (!session->connection)
        return;
    plw_windows_fit_replies(session);
    bool is_ready = plw_downlink_is_ready(&session->downlink);
    const plw_channel *channel = session->worker ? &session->worker->channel : NULL;
    if (channel && (channel->commands.is_corrupt || channel->replies.is_corrupt)) {
        announce_loss(session, &(plw_error){PLW_ERROR_DEVICE_FAULT,
                                            "a kernel overwrote the worker's own memory"});
        is_ready = plw_downlink_is_ready(&session->downlink);
    }
    if (is_ready || session->downlink.has_failed || plw_uplink_owes_ack(&session->uplink))
        lws_callback_on_writable(session->connection->wsi);
}

void plw_relay_on_wake(plw_gateway_session *session)
{
    plw_uplink_drain(&session->uplink);
    plw_relay_prompt(session);
}
