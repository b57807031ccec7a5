#include "native/gateway/session.h"

#include "native/gateway/gateway.h"
#include "native/gateway/metrics.h"
#include "native/ipc/process.h"

#include <netinet/in.h>
#include <openssl/crypto.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    ENDINGS_KEPT = 256
};

/* Why a session ended, for a client that tries to resume it. */
typedef struct ending {
    char secret[PLW_SECRET_SIZE];
    plw_error cause;
} ending;

plw_session_list plw_sessions = {.list = {&plw_sessions.list, &plw_sessions.list}};
static ending endings[ENDINGS_KEPT];

plw_gateway_session *plw_sessions_add(plw_account *account, uint64_t window, uint64_t client_window)
{
    plw_gateway_session *session = calloc(1, sizeof *session);
    if (!session || getentropy(session->secret, sizeof session->secret) != 0 ||
        !plw_make_random_hex(session->id, PLW_SESSION_ID_LENGTH)) {
        free(session);
        return NULL;
    }
    session->account = account;
    session->catalog = plw_catalog_share(plw_gateway.catalog);
    session->opened_at = session->active_at = plw_now_microseconds();
    plw_list_append(&plw_sessions.list, &session->link);
    plw_list_append(&account->sessions, &session->account_link);
    plw_sessions.count++;
    account->session_count++;
    plw_uplink_init(&session->uplink, window);
    plw_downlink_init(&session->downlink, &session->uplink, client_window, plw_limits_of(session));
    return session;
}

void plw_sessions_remove(plw_gateway_session *session)
{
    plw_list_remove(&session->link);
    plw_list_remove(&session->account_link);
    plw_sessions.count--;
    session->account->session_count--;
    plw_catalog_release(session->catalog);
    free(session);
}

plw_status plw_sessions_find(const char *secret, plw_gateway_session **out, plw_error *error)
{
    PLW_LIST_EACH (at, &plw_sessions.list) {
        *out = PLW_CONTAINER(at, plw_gateway_session, link);
        if (CRYPTO_memcmp((*out)->secret, secret, PLW_SECRET_SIZE) == 0)
            return PLW_OK;
    }
    for (size_t i = 0; i < PLW_MIN(plw_sessions.ending_count, ENDINGS_KEPT); i++) {
        const ending *known = &endings[i];
        if (CRYPTO_memcmp(known->secret, secret, PLW_SECRET_SIZE) == 0)
            return plw_fail(error, known->cause.status, "%s", known->cause.message);
    }
    return plw_fail(
        error, PLW_ERROR_DISCONNECTED,
        "the server no longer has this session: it was restarted, or the connection was "
        "lost for longer than limits.resume_seconds");
}

plw_log_event plw_sessions_log_event(const plw_gateway_session *session, const char *name)
{
    return (plw_log_event){PLW_SEVERITY_INFO, name, session->id, session->account->token.name};
}

void plw_sessions_attach(plw_gateway_session *session, plw_connection *connection, bool is_resume)
{
    if (session->connection)
        plw_connection_dismiss(session->connection, NULL);
    session->connection = connection;
    session->has_gone_away = false;
    connection->session = session;

    plw_metrics.resumes += is_resume;
    plw_metrics.sessions_opened += !is_resume;
    char peer[INET6_ADDRSTRLEN] = "";
    plw_log_event event =
        plw_sessions_log_event(session, is_resume ? "session_resumed" : "session_opened");
    event.peer = lws_get_peer_simple(connection->wsi, peer, sizeof peer);
    plw_log(event, "%s", is_resume ? "the client is back" : "a client has connected");
}

void plw_sessions_detach(plw_gateway_session *session)
{
    plw_log(plw_sessions_log_event(session, "session_detached"),
            "the connection is lost; waiting %g seconds", plw_limits_of(session)->resume_seconds);
    session->connection->session = NULL;
    session->connection = NULL;
    session->detached_at = plw_now_microseconds();
}

void plw_sessions_report_end(plw_gateway_session *session, const plw_error *cause)
{
    plw_log_event event = plw_sessions_log_event(session, "session_ended");
    if (cause) {
        plw_metrics_report_failure(event, cause);
        ending *kept = &endings[plw_sessions.ending_count++ % ENDINGS_KEPT];
        memcpy(kept->secret, session->secret, sizeof kept->secret);
        kept->cause = *cause;
    } else {
        plw_log(event, "the client closed it");
    }
    if (session->connection)
        plw_connection_dismiss(session->connection, cause);
    session->connection = NULL;
}

/* Moves `counted` up toward `claimed`, by `most` at most, and says by how much. */
static uint64_t advance(uint64_t *counted, uint64_t claimed, uint64_t most)
{
    uint64_t step = claimed > *counted ? PLW_MIN(claimed - *counted, most) : 0;
    *counted += step;
    return step;
}

static void collect_calls(const plw_usage *usage, plw_counted_usage *mark)
{
    for (size_t kind = 0; kind < PLW_COMMAND_KINDS; kind++) {
        uint64_t calls =
            advance(&mark->calls[kind], plw_usage_read(&usage->calls[kind]), mark->calls_possible);
        mark->calls_possible -= calls;
        plw_metrics.calls[kind] += calls;
    }
}

static double collect_kernel_seconds(const plw_usage *usage, plw_counted_usage *mark)
{
    uint64_t claimed = plw_usage_read(&usage->past_spells);
    uint64_t began = plw_usage_read(&usage->spell_began);
    uint64_t now = plw_now_microseconds();
    if (began != 0 && began < now)
        claimed += now - began;
    uint64_t uncounted_life = now - mark->assigned_at - mark->kernel_microseconds;
    return (double)advance(&mark->kernel_microseconds, claimed, uncounted_life) / 1e6;
}

void plw_sessions_collect_usage(plw_worker_link *worker)
{
    const plw_usage *usage = plw_channel_usage(&worker->channel);
    collect_calls(usage, &worker->counted);
    double seconds = collect_kernel_seconds(usage, &worker->counted);
    plw_metrics.kernel_seconds += seconds;
    worker->session->kernel_seconds += seconds;
    worker->session->account->kernel_seconds += seconds;
}

void plw_sessions_add_memory(const plw_gateway_session *session,
                             plw_memory_use uses[PLW_DEVICES_MAX])
{
    const plw_worker_link *worker = session->worker;
    if (!worker)
        return;
    const plw_usage *usage = plw_channel_usage(&worker->channel);
    const plw_view *view = &session->view;
    uint32_t position;
    for (uint32_t seen = 0; plw_view_find(view, seen, &position); seen++) {
        uint64_t granted = worker->holdings.memory[position];
        uint64_t capacity = plw_gateway.inventory->devices[position].info.total_memory;
        uint64_t most = capacity > 0 ? PLW_MIN(granted, capacity) : granted;
        uint64_t allocated = plw_usage_read(&usage->allocated_bytes[seen]);
        uint64_t reserved = plw_usage_read(&usage->reserved_bytes[seen]);
        uses[position].allocated_bytes += PLW_MIN(allocated, most);
        uses[position].reserved_bytes += PLW_MIN(reserved, most);
    }
}

void plw_sessions_add_all_memory(plw_memory_use uses[PLW_DEVICES_MAX])
{
    PLW_LIST_EACH (at, &plw_sessions.list)
        plw_sessions_add_memory(PLW_CONTAINER(at, plw_gateway_session, link), uses);
}

plw_memory_use plw_sessions_memory_of(const plw_gateway_session *session)
{
    plw_memory_use uses[PLW_DEVICES_MAX] = {0}, total = {0};
    plw_sessions_add_memory(session, uses);
    for (uint32_t i = 0; i < plw_gateway.inventory->device_count; i++) {
        total.allocated_bytes += uses[i].allocated_bytes;
        total.reserved_bytes += uses[i].reserved_bytes;
    }
    return total;
}
