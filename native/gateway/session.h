/* The clients' sessions: what each is, which connection it has, and why the latest ones ended. A
 * session outlives its connection for a while. relay.c gives it workers and passes its messages. */
#ifndef PLW_GATEWAY_SESSION_H
#define PLW_GATEWAY_SESSION_H

#include "native/gateway/account.h"
#include "native/gateway/catalog.h"
#include "native/gateway/connection.h"
#include "native/gateway/downlink.h"
#include "native/support/log.h"

enum {
    PLW_SESSION_ID_LENGTH = 12
};

typedef struct plw_gateway_session {
    plw_list link;
    plw_account *account;
    plw_list account_link;
    plw_view view; /* its token's, unless it asked for cpu alone */
    plw_catalog *catalog;

    char id[PLW_SESSION_ID_LENGTH + 1]; /* for the log and the operator; no secret */
    char secret[PLW_SECRET_SIZE];
    uint64_t last_attempt;      /* to resume it */
    plw_connection *connection; /* NULL while it is detached */
    uint64_t opened_at;
    uint64_t detached_at;
    bool has_gone_away; /* as its last connection said when it closed */
    uint64_t active_at;
    uint64_t messages_then;
    double kernel_seconds; /* of all its workers, as far as collected */

    plw_worker_link *worker; /* NULL from a loss until the next reset */
    /* The first device with warm spares that it used, and will likely want after a reset. */
    bool has_used_warm_device;
    uint32_t warm_position;
    uint32_t epoch;
    size_t recent_resets;
    plw_uplink uplink;
    plw_downlink downlink;
} plw_gateway_session;

typedef struct plw_session_list {
    plw_list list; /* oldest first */
    size_t count;
    size_t ending_count; /* of those that ended with a cause */
} plw_session_list;

extern plw_session_list plw_sessions;

typedef struct plw_memory_use {
    uint64_t allocated_bytes;
    uint64_t reserved_bytes;
} plw_memory_use;

static inline const plw_limits *plw_limits_of(const plw_gateway_session *session)
{
    return &session->account->token.limits;
}

static inline bool plw_sessions_is_busy(const plw_gateway_session *session)
{
    return session->worker &&
           plw_kernel_report_is_busy(plw_channel_kernel_report(&session->worker->channel));
}

static inline bool plw_sessions_is_compiling(const plw_gateway_session *session)
{
    return session->worker && session->worker->compile_jobs > 0;
}

/* `window` is what the gateway holds of the client's messages, and `client_window` the reverse.
 * It has no worker or connection yet. NULL if memory ran out. */
plw_gateway_session *plw_sessions_add(plw_account *account, uint64_t window,
                                      uint64_t client_window);
void plw_sessions_remove(plw_gateway_session *session);

/* Fails with the reason why it ended, if that is still known. */
plw_status plw_sessions_find(const char *secret, plw_gateway_session **out, plw_error *error);

/* Whatever an earlier connection still brings is ignored from here. */
void plw_sessions_attach(plw_gateway_session *session, plw_connection *connection, bool is_resume);
void plw_sessions_detach(plw_gateway_session *session);

/* Tells the log, and the client: now, or when it tries to resume. There is no cause if the client
 * closed it. */
void plw_sessions_report_end(plw_gateway_session *session, const plw_error *cause);
plw_log_event plw_sessions_log_event(const plw_gateway_session *session, const char *name);

/* Counts what a session's worker has done since the last time, as far as that is possible. */
void plw_sessions_collect_usage(plw_worker_link *worker);

/* Each adds what sessions hold to `uses`, by the devices' positions in the whole inventory. */
void plw_sessions_add_memory(const plw_gateway_session *session,
                             plw_memory_use uses[PLW_DEVICES_MAX]);
void plw_sessions_add_all_memory(plw_memory_use uses[PLW_DEVICES_MAX]);

/* On all devices together. */
plw_memory_use plw_sessions_memory_of(const plw_gateway_session *session);

#endif
