#include "native/gateway/admission.h"

#include "native/gateway/gateway.h"
#include "native/gateway/greeting.h"
#include "native/gateway/host_memory.h"
#include "native/gateway/relay.h"
#include "native/gateway/token_watch.h"
#include "native/gateway/windows.h"

#include <inttypes.h>
#include <stdlib.h>

#define violation(error, ...) plw_fail(error, PLW_ERROR_PROTOCOL_ERROR, __VA_ARGS__)

/* A worker, and its rings once they have been used. */
enum {
    NEW_SESSION_BYTES = 2 * PLW_RING_SIZE + (4 << 20)
};

static plw_status check_version(plw_msg_hello hello, plw_error *error)
{
    if (hello.magic != PLW_MAGIC)
        return violation(error, "the hello is not that of a placewire client");
    if (hello.oldest_version > PLW_NEWEST_VERSION || hello.newest_version < PLW_OLDEST_VERSION)
        return violation(error,
                         "the client speaks protocol versions %u to %u, and this server (placewire "
                         "%s) speaks %d to %d; upgrade the %s",
                         hello.oldest_version, hello.newest_version, PLW_VERSION,
                         PLW_OLDEST_VERSION, PLW_NEWEST_VERSION,
                         hello.oldest_version > PLW_NEWEST_VERSION ? "server" : "client");
    if (hello.window < PLW_WINDOW_MIN)
        return violation(error, "the client's window is below %d bytes", PLW_WINDOW_MIN);
    return PLW_OK;
}

/* A new session's window: its own limit, or what is left of its token's. */
static uint64_t window_for(const plw_account *account)
{
    const plw_limits *limits = &account->token.limits;
    uint64_t own = limits->queued_bytes > 0 ? limits->queued_bytes : PLW_WINDOW_DEFAULT;
    uint64_t left = limits->per_token.queued_bytes;
    if (left == 0)
        return own;
    PLW_LIST_EACH (at, &account->sessions) {
        plw_window window = PLW_CONTAINER(at, plw_gateway_session, account_link)->uplink.window;
        left -= PLW_MIN(plw_window_size(window), left);
    }
    return PLW_MIN(own, left);
}

static plw_status check_room(const plw_account *account, plw_error *error)
{
    const plw_token_limits *totals = &account->token.limits.per_token;
    if (totals->sessions > 0 && account->session_count >= totals->sessions)
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "the token has its limit of %" PRIu64
                        " sessions (limits.per_token.sessions); close one",
                        totals->sessions);
    if (window_for(account) < PLW_WINDOW_MIN)
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "the token's sessions may already queue its limit of %" PRIu64
                        " bytes (limits.per_token.queued_bytes); close one",
                        totals->queued_bytes);
    if (plw_sessions.count >= plw_gateway.config->limits.sessions)
        return plw_fail(error, PLW_ERROR_SERVER_BUSY,
                        "the server has its limit of %" PRIu64 " sessions (limits.sessions)",
                        plw_gateway.config->limits.sessions);
    return PLW_OK;
}

static plw_gateway_session *longest_detached(const plw_account *account)
{
    plw_gateway_session *found = NULL;
    PLW_LIST_EACH (at, &account->sessions) {
        plw_gateway_session *session = PLW_CONTAINER(at, plw_gateway_session, account_link);
        if (!session->connection && (!found || session->detached_at < found->detached_at))
            found = session;
    }
    return found;
}

/* A reloaded tab leaves a detached session behind, which must not lock its user out. */
static plw_status make_room(plw_account *account, plw_error *error)
{
    while (check_room(account, error) != PLW_OK) {
        plw_gateway_session *replaced = longest_detached(account);
        if (!replaced)
            return error->status;
        plw_error_prefix(error, "a newer session of the token replaced this one while it was away");
        error->status = PLW_ERROR_DISCONNECTED;
        plw_relay_end(replaced, error);
    }
    return PLW_OK;
}

/* Its worker is confined as if there were no accelerator, so it needs no grant for native code. */
static plw_view view_of_cpu(const plw_account *account)
{
    const plw_inventory *inventory = plw_gateway.inventory;
    plw_view view = {.runs_kernels = account->view.runs_kernels,
                     .runs_cpu_kernels = account->view.runs_cpu_kernels_apart};
    for (uint32_t i = 0; i < inventory->device_count; i++)
        view.has_device[i] = inventory->devices[i].place.kind == PLW_PLACE_CPU;
    return view;
}

static bool prepare_greeting(const plw_account *account, const plw_view *view, plw_buffer *greeting)
{
    if (greeting->size > 0)
        return true;
    plw_inventory *narrowed = malloc(sizeof *narrowed);
    if (!narrowed)
        return false;
    *narrowed = plw_gateway.catalog->inventory;
    plw_inventory_narrow(narrowed, view);
    plw_build_greeting(narrowed, &account->token, plw_gateway.server_id, greeting);
    free(narrowed);
    if (greeting->failed)
        plw_buffer_free(greeting);
    return greeting->size > 0;
}

static void append_welcome(const plw_gateway_session *session, const plw_buffer *greeting,
                           uint16_t version, plw_buffer *reply)
{
    plw_msg_ticket fields = {.milliseconds =
                                 (uint64_t)(plw_limits_of(session)->resume_seconds * 1e3)};
    memcpy(fields.server_id, plw_gateway.server_id, PLW_SERVER_ID_MAX);
    plw_record ticket = {PLW_OP_ticket, &fields, sizeof fields, session->secret, PLW_SECRET_SIZE};

    plw_record welcome = PLW_MESSAGE(welcome, version, session->uplink.window.own,
                                     plw_windows_may_grow(plw_limits_of(session)));
    welcome.payload_size = greeting->size + plw_record_size(&ticket);
    char *room = plw_buffer_extend(reply, plw_record_size(&welcome));
    if (room)
        plw_record_write(
            &ticket, mempcpy(plw_record_write(&welcome, room), greeting->bytes, greeting->size));
}

plw_status plw_admit_hello(const plw_record *hello, plw_buffer *reply, plw_gateway_session **out,
                           plw_error *error)
{
    plw_account *account;
    PLW_TRY(check_version(plw_decode_hello(hello), error));
    plw_token_watch_look();
    PLW_TRY(plw_account_authorize(hello->payload, hello->payload_size, &account, error));
    if (plw_gateway.stage != PLW_STAGE_SERVING || plw_loop.is_stopping)
        return plw_fail(error, PLW_ERROR_SERVER_BUSY, "the server is shutting down");
    bool is_cpu_only = plw_decode_hello(hello).is_cpu_only;
    plw_view view = is_cpu_only ? view_of_cpu(account) : account->view;
    /* That view's is rare, and is not worth keeping for each token. */
    static plw_buffer cpu_greeting;
    plw_buffer_clear(&cpu_greeting);
    plw_buffer *greeting = is_cpu_only ? &cpu_greeting : &account->greeting;
    if (!prepare_greeting(account, &view, greeting))
        return plw_fail(error, PLW_ERROR_SERVER_BUSY, "the server is out of memory");
    PLW_TRY(make_room(account, error));
    if (plw_host_memory_admit("a new session", NEW_SESSION_BYTES, error) != PLW_OK)
        return error->status = PLW_ERROR_SERVER_BUSY;
    PLW_TRY(plw_relay_open(account, &view, window_for(account), plw_decode_hello(hello).window, out,
                           error));
    append_welcome(*out, greeting,
                   PLW_MIN(plw_decode_hello(hello).newest_version, PLW_NEWEST_VERSION), reply);
    return PLW_OK;
}

plw_status plw_admit_resume(const plw_record *resume, plw_buffer *reply, plw_gateway_session **out,
                            plw_error *error)
{
    plw_msg_resume fields = plw_decode_resume(resume);
    if (fields.magic != PLW_MAGIC || resume->payload_size != PLW_SECRET_SIZE)
        return violation(error, "the resume is not that of a placewire client");
    plw_gateway_session *session;
    PLW_TRY(plw_sessions_find(resume->payload, &session, error));
    /* One that the network held up must not displace the connection that the client now uses. */
    if (fields.attempt <= session->last_attempt)
        return violation(error, "a later attempt has resumed the session");
    if (!plw_downlink_rewind(&session->downlink, fields.received))
        return violation(error, "the client's count of messages does not fit the session");
    session->last_attempt = fields.attempt;
    plw_record_append(reply, PLW_MESSAGE(resumed, session->uplink.received,
                                         plw_uplink_tell_consumed(&session->uplink)));
    *out = session;
    return PLW_OK;
}
