#include "tests/fuzz/server.h"

#include "native/gateway/gateway.h"
#include "native/gateway/pending_connections.h"
#include "native/gateway/relay.h"
#include "native/gateway/spares.h"
#include "native/gateway/websocket.h"

#include <unistd.h>

plw_connection connection;
plw_channel worker_side;

static plw_catalog catalog = {.users = 1};
static plw_config config;
static plw_account account;
static plw_worker_link worker;
static bool wants_to_write;

/* These stand for libwebsockets, which is a shared library and so gives way. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

int lws_frame_is_binary(struct lws *wsi)
{
    return true;
}
int lws_partial_buffered(struct lws *wsi)
{
    return false;
}
const char *lws_get_peer_simple(struct lws *wsi, char *name, size_t namelen)
{
    return "";
}
void lws_set_timer_usecs(struct lws *wsi, lws_usec_t usecs)
{
}
void lws_set_timeout(struct lws *wsi, enum pending_timeout reason, int secs)
{
}
void lws_close_reason(struct lws *wsi, enum lws_close_status status, unsigned char *buf, size_t len)
{
}

int lws_callback_on_writable(struct lws *wsi)
{
    wants_to_write = true;
    return 0;
}

int lws_write(struct lws *wsi, unsigned char *buf, size_t len, enum lws_write_protocol protocol)
{
    memset(buf - LWS_PRE, 0, LWS_PRE);
    touch(buf, len);
    return (int)len;
}

REPLACEMENT(void, plw_pending_forget, struct lws *wsi)
{
}

REPLACEMENT(plw_status, plw_account_authorize, const char *token, size_t size, plw_account **out,
            plw_error *error)
{
    touch(token, size);
    *out = &account;
    return PLW_OK;
}

REPLACEMENT(plw_worker_link *, plw_spares_take, plw_gateway_session *session)
{
    worker = (plw_worker_link){.session = session, .output.descriptor = -1};
    close(plw_channel_create(&worker.channel));
    worker_side = worker.channel;
    memset(session->secret, 0, sizeof session->secret);
    return &worker;
}

REPLACEMENT(void, plw_worker_dismiss, plw_worker_link *dismissed)
{
    plw_channel_unmap(&dismissed->channel);
    worker_side.memory = NULL;
}

static int call_back(enum lws_callback_reasons reason, const void *bytes, size_t size)
{
    return plw_websocket_callback(NULL, reason, &connection, bytes, size);
}

static void let_it_write(void)
{
    while (wants_to_write) {
        wants_to_write = false;
        if (call_back(LWS_CALLBACK_SERVER_WRITEABLE, NULL, 0) != 0)
            return;
    }
}

void server_receive(const void *bytes, size_t size)
{
    call_back(LWS_CALLBACK_RECEIVE, bytes, size);
    let_it_write();
}

void server_wake(void)
{
    if (worker_side.memory)
        plw_relay_on_wake(worker.session);
    let_it_write();
}

void server_reconnect(void)
{
    call_back(LWS_CALLBACK_CLOSED, NULL, 0);
    connection = (plw_connection){0};
}

void server_begin(void)
{
    plw_log_configure((plw_log_settings){.level = PLW_SEVERITY_ERROR});
    config = plw_config_defaults();
    config.limits.sessions = 1;
    plw_gateway.config = &config;
    plw_gateway.inventory = &catalog.inventory;
    plw_gateway.catalog = &catalog;
    plw_sessions.ending_count = 0;
    account.token.limits = config.limits;
    plw_list_init(&account.sessions);
}

void server_end(void)
{
    server_reconnect();
    PLW_LIST_EACH (at, &plw_sessions.list)
        plw_relay_end(PLW_CONTAINER(at, plw_gateway_session, link), NULL);
}
