#include "native/gateway/token_watch.h"

#include "native/gateway/gateway.h"
#include "native/gateway/loop.h"
#include "native/gateway/quota.h"
#include "native/gateway/relay.h"
#include "native/ipc/process.h"
#include "native/support/log.h"

/* inotify would miss a file on a network's disk, and one behind a link that is swapped. */
static const double LOOK_SECONDS = 0.5;

/* A failure may pass with no change to the file, as when descriptors had run out. */
static const double RETRY_SECONDS = 5;

static lws_sorted_usec_list_t look_timer;
static plw_file_stamp refused_stamp;
static uint64_t refused_at; /* zero if the last reload worked */

plw_status plw_tokens_reload(plw_error *error)
{
    plw_fresh_accounts fresh;
    PLW_TRY(plw_accounts_read(&fresh, error));
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_gateway_session *session = PLW_CONTAINER(at, plw_gateway_session, link);
        plw_error cause;
        if (plw_account_check_session(session->account, &session->view, &fresh, &cause) != PLW_OK)
            plw_relay_end(session, &cause);
    }
    plw_accounts_replace(&fresh);
    plw_quota_post_all_limits();
    refused_at = 0;
    return PLW_OK;
}

void plw_token_watch_look(void)
{
    if (!plw_gateway.config->tokens)
        return;
    plw_file_stamp stamp = plw_file_stamp_of(plw_gateway.config->tokens);
    if (stamp.is_stream || plw_file_stamps_match(&stamp, &plw_accounts_stamp))
        return;
    uint64_t now = plw_now_microseconds();
    bool was_refused = refused_at != 0 && plw_file_stamps_match(&stamp, &refused_stamp);
    if (was_refused && plw_seconds_between(refused_at, now) < RETRY_SECONDS)
        return;

    plw_error error;
    if (plw_tokens_reload(&error) == PLW_OK) {
        plw_log_info("reloaded", "reloaded the tokens, since their file has changed");
        return;
    }
    refused_stamp = stamp;
    refused_at = now;
    if (!was_refused)
        plw_log_warning("reload_failed", "kept the old tokens: %s", error.message);
}

static void on_timer(lws_sorted_usec_list_t *timer)
{
    (void)timer;
    plw_token_watch_look();
    plw_token_watch_start();
}

void plw_token_watch_start(void)
{
    plw_loop_schedule(&look_timer, on_timer, LOOK_SECONDS);
}

void plw_token_watch_stop(void)
{
    lws_sul_cancel(&look_timer);
}
