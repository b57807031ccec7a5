#include "native/gateway/supervision.h"

#include "native/gateway/device_history.h"
#include "native/gateway/gateway.h"
#include "native/gateway/pending_connections.h"
#include "native/gateway/relay.h"
#include "native/gateway/spares.h"
#include "native/ipc/process.h"

#include <inttypes.h>

#define disconnected(error, ...) plw_fail(error, PLW_ERROR_DISCONNECTED, __VA_ARGS__)

static const double ROUND_SECONDS = 0.05;

/* In a drain, a session that does nothing for this long has finished its work. */
static const double QUIET_SECONDS = 2;
static const double DETACHED_QUIET_SECONDS = 5;

/* A browser says "going away" for a tab or a worker that it ends. So may a proxy that restarts,
 * whose clients need this long to come back. */
static const double GONE_AWAY_SECONDS = 3;

enum {
    RESETS_FORGIVEN_EACH_ROUND = 10
};

static lws_sorted_usec_list_t round_timer;
static uint64_t supervised_at;

static void note_activity(plw_gateway_session *session, uint64_t now)
{
    uint64_t messages = session->uplink.received + session->downlink.last_number +
                        session->downlink.last_acknowledged;
    /* In a drain, work is not finished until its client has the result. */
    bool owes_result =
        plw_gateway.stage == PLW_STAGE_DRAINING && plw_downlink_has_unsent(&session->downlink);
    if (messages != session->messages_then || plw_sessions_is_compiling(session) || owes_result ||
        plw_sessions_is_busy(session))
        session->active_at = now;
    session->messages_then = messages;
    session->recent_resets -= PLW_MIN(session->recent_resets, RESETS_FORGIVEN_EACH_ROUND);
}

static plw_status check_retirement(uint64_t now, plw_error *error)
{
    if (now < plw_gateway.deadline.at)
        return PLW_OK;
    return disconnected(error,
                        "the server has been replaced, and kept this session for %g seconds "
                        "(limits.retire_seconds); connect again",
                        plw_gateway.deadline.seconds);
}

static plw_status check_drain(const plw_gateway_session *session, uint64_t now, plw_error *error)
{
    if (now >= plw_gateway.deadline.at)
        return disconnected(error,
                            "the server has shut down, after waiting %g seconds for work to finish "
                            "(limits.drain_seconds)",
                            plw_gateway.deadline.seconds);
    double quiet = session->connection ? QUIET_SECONDS : DETACHED_QUIET_SECONDS;
    if (plw_seconds_between(session->active_at, now) > quiet)
        return disconnected(error, "the server has shut down");
    return PLW_OK;
}

static plw_status check_session(const plw_gateway_session *session, uint64_t now, plw_error *error)
{
    const plw_limits *limits = plw_limits_of(session);
    PLW_TRY(plw_account_check_expiry(session->account, error));
    if (!session->connection &&
        plw_seconds_between(session->detached_at, now) > limits->resume_seconds)
        return disconnected(error,
                            "the connection was lost for more than %g seconds, and the session was "
                            "freed (limits.resume_seconds)",
                            limits->resume_seconds);
    if (!session->connection && session->has_gone_away &&
        plw_seconds_between(session->detached_at, now) > GONE_AWAY_SECONDS)
        return disconnected(error, "the connection was closed as \"going away\", which a browser "
                                   "does when it ends a tab or a worker, so the session was freed");
    if (plw_seconds_between(session->active_at, now) > limits->idle_seconds)
        return disconnected(error,
                            "the session was idle for more than %g seconds, and was freed "
                            "(limits.idle_seconds)",
                            limits->idle_seconds);
    /* An honest client's replies fit in the window, one worker's ring and one burst of output. */
    uint64_t most =
        plw_window_size(session->downlink.window) + 2 * (PLW_RING_SIZE + limits->output_bytes);
    if (session->downlink.bytes_held > 2 * most)
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "the client left %" PRIu64 " bytes of replies unread (limits.queued_bytes)",
                        session->downlink.bytes_held);
    if (plw_gateway.stage == PLW_STAGE_RETIRING)
        return check_retirement(now, error);
    return plw_gateway.stage == PLW_STAGE_DRAINING ? check_drain(session, now, error) : PLW_OK;
}

/* A worker that is held up in a runtime's call sees nothing. Its kernels are then late only when
 * each of them could have had the whole limit. */
static bool has_late_kernel(const plw_kernel_report *report, uint64_t now, double limit)
{
    double unfinished = (double)report->unfinished;
    uint64_t looked_at = report->looked_at, loading_since = report->loading_since;
    return (double)report->longest > limit * 1e6 ||
           (loading_since != 0 && plw_seconds_between(loading_since, now) > limit) ||
           (looked_at != 0 &&
            plw_seconds_between(looked_at, now) > unfinished * limit + PLW_SLOW_CALL_SECONDS);
}

static plw_status check_kernels(const plw_gateway_session *session, uint64_t now, plw_error *error)
{
    const plw_limits *limits = plw_limits_of(session);
    if (!plw_sessions_is_busy(session))
        return PLW_OK;
    if (has_late_kernel(plw_channel_kernel_report(&session->worker->channel), now,
                        limits->kernel_seconds))
        return plw_fail(error, PLW_ERROR_DEADLINE_EXCEEDED,
                        "a kernel ran for more than %g seconds (limits.kernel_seconds)",
                        limits->kernel_seconds);
    double budget = limits->per_token.kernel_seconds_per_hour;
    double round = plw_seconds_between(supervised_at, now);
    if (!plw_budget_spend(&session->account->kernel_time, round, budget))
        return plw_fail_because(
            error, PLW_REASON_SHARED_LIMIT, PLW_ERROR_QUOTA_EXCEEDED,
            "the token has used up its %g seconds of kernels, which come back over an "
            "hour (limits.per_token.kernel_seconds_per_hour)",
            budget);
    return PLW_OK;
}

static plw_device_use *busy_use(plw_list *session_link, uint32_t position)
{
    const plw_gateway_session *session = PLW_CONTAINER(session_link, plw_gateway_session, link);
    plw_device_use *use = plw_sessions_is_busy(session)
                              ? plw_channel_device_use(&session->worker->channel, position)
                              : NULL;
    return use && use->busy_queues > 0 ? use : NULL;
}

/* A session's kernels get only their share of a device that others use too. */
static uint32_t count_busy_sessions(uint32_t position)
{
    uint32_t count = 0;
    PLW_LIST_EACH (at, &plw_sessions.list)
        count += busy_use(at, position) != NULL;
    if (count == 0)
        return 0;
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_device_use *use = busy_use(at, position);
        if (use)
            use->other_busy_sessions = count - 1;
    }
    return count;
}

static void supervise(lws_sorted_usec_list_t *timer)
{
    (void)timer;
    uint64_t now = plw_now_microseconds();
    plw_pending_dismiss_late(now);
    bool is_device_busy[PLW_DEVICES_MAX] = {0};
    for (uint32_t position = 0; position < plw_gateway.inventory->device_count; position++)
        is_device_busy[position] = count_busy_sessions(position) > 0;
    plw_history_note_round(is_device_busy, now);
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_gateway_session *session = PLW_CONTAINER(at, plw_gateway_session, link);
        plw_error cause;
        note_activity(session, now);
        if (session->worker)
            plw_spares_cool_if_due(session->worker, now);
        if (check_session(session, now, &cause) != PLW_OK)
            plw_relay_end(session, &cause);
        else if (check_kernels(session, now, &cause) != PLW_OK)
            plw_relay_lose_worker(session, &cause);
    }
    if (plw_gateway.stage != PLW_STAGE_SERVING && plw_sessions.count == 0)
        plw_loop_stop();
    /* A timer alone does not make the loop return. */
    if (plw_loop.is_stopping)
        lws_cancel_service(plw_loop.context);
    plw_supervision_start();
}

void plw_supervision_start(void)
{
    supervised_at = plw_now_microseconds();
    plw_loop_schedule(&round_timer, supervise, ROUND_SECONDS);
}

void plw_supervision_stop(void)
{
    lws_sul_cancel(&round_timer);
}
