#include "native/gateway/windows.h"

#include "native/gateway/gateway.h"
#include "native/gateway/host_memory.h"

enum {
    /* Each step takes a round trip, so they are large. */
    GROWTH_FACTOR = 4,
    /* One window can have this fraction of all that there is to lend. */
    SHARE_DIVISOR = 4,
};

bool plw_windows_may_grow(const plw_limits *limits)
{
    return limits->queued_bytes == 0 && limits->per_token.queued_bytes == 0;
}

static uint64_t lent_to_all(void)
{
    uint64_t sum = 0;
    PLW_LIST_EACH (at, &plw_sessions.list) {
        const plw_gateway_session *session = PLW_CONTAINER(at, plw_gateway_session, link);
        sum += session->uplink.window.lent + session->downlink.window.lent;
    }
    return sum;
}

static void grow(const plw_gateway_session *session, plw_window *window, uint64_t largest)
{
    if (!plw_windows_may_grow(plw_limits_of(session)))
        return;
    uint64_t budget = plw_gateway.config->limits.lent_queue_bytes;
    uint64_t size = plw_window_size(*window);
    uint64_t more = plw_excess(PLW_MIN(size * GROWTH_FACTOR, largest), size);
    more = PLW_MIN(more, plw_excess(budget / SHARE_DIVISOR, window->lent));
    if (more == 0)
        return;
    uint64_t lent = lent_to_all();
    more = PLW_MIN(more, plw_excess(budget, lent));
    plw_error refusal;
    if (more > 0 && plw_host_memory_admit("a larger window", lent + more, &refusal) == PLW_OK)
        window->lent += more;
}

void plw_windows_lend(plw_gateway_session *session)
{
    plw_uplink *uplink = &session->uplink;
    /* Otherwise it is the worker that holds the client up, and more would only wait here. */
    if (uplink->backlog_bytes < uplink->window.own / 2)
        grow(session, &uplink->window, UINT64_MAX);
}

void plw_windows_take_back(plw_gateway_session *session)
{
    /* A client that repays too early must not make room for others' loans. */
    if (session->uplink.backlog_bytes <= session->uplink.window.own)
        session->uplink.window.lent = 0;
}

void plw_windows_fit_replies(plw_gateway_session *session)
{
    plw_downlink *downlink = &session->downlink;
    if (downlink->was_out_of_credit)
        grow(session, &downlink->window, downlink->offered_window);
    else if (downlink->window.lent > 0 && downlink->bytes_held <= PLW_WINDOW_MIN &&
             !plw_downlink_has_unsent(downlink))
        downlink->window.lent = 0;
    downlink->was_out_of_credit = false;
}
