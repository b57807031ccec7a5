#include "native/gateway/quota.h"

#include "native/backends/needs.h"
#include "native/gateway/gateway.h"
#include "native/gateway/host_memory.h"
#include "native/ipc/process.h"

#include <inttypes.h>

#define exceeded(error, ...) plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED, __VA_ARGS__)

/* What is granted beyond a claim, where nobody else loses by it. */
enum {
    MEMORY_MARGIN = 64 << 20,
    HANDLE_MARGIN = 1024
};

static uint64_t memory_of(const plw_worker_link *worker)
{
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < plw_gateway.inventory->device_count; i++)
        bytes += worker->holdings.memory[i];
    return bytes;
}

static uint64_t handles_of(const plw_worker_link *worker)
{
    return worker->holdings.handles;
}

static uint64_t host_memory_of(const plw_worker_link *worker)
{
    return worker->holdings.host_memory;
}

static uint64_t token_total(const plw_account *account, uint64_t (*amount)(const plw_worker_link *))
{
    uint64_t total = 0;
    PLW_LIST_EACH (at, &account->sessions) {
        const plw_worker_link *worker =
            PLW_CONTAINER(at, plw_gateway_session, account_link)->worker;
        total += worker ? amount(worker) : 0;
    }
    return total;
}

/* Whether a total applies to the session's memory, so that what it caches is denied to others. */
static bool is_rationed(const plw_gateway_session *session)
{
    const plw_limits *limits = plw_limits_of(session);
    return limits->per_token.memory_bytes > 0 || limits->per_device.memory_bytes > 0;
}

void plw_quota_post_limits(const plw_worker_link *worker)
{
    const plw_limits *limits = plw_limits_of(worker->session);
    plw_worker_limits *posted = plw_channel_limits(&worker->channel);
    posted->memory_bytes = limits->memory_bytes;
    posted->source_bytes = limits->source_bytes;
    posted->host_memory_bytes = limits->host_memory_bytes;
    posted->is_rationed = is_rationed(worker->session);
    posted->may_spin = plw_gateway.config->spin;
    const plw_catalog *catalog = worker->session->catalog;
    for (uint32_t i = 0; i < catalog->inventory.file_count; i++)
        posted->is_file_withdrawn[i] = plw_catalog_has_lost(catalog, i);
}

void plw_quota_post_all_limits(void)
{
    PLW_LIST_EACH (at, &plw_sessions.list) {
        const plw_worker_link *worker = PLW_CONTAINER(at, plw_gateway_session, link)->worker;
        if (worker)
            plw_quota_post_limits(worker);
    }
}

/* Whether the device has room for this much beside the contexts that sessions have been granted. */
static plw_status check_device_totals(uint32_t position, uint64_t more_contexts, uint64_t more,
                                      plw_error *error)
{
    const plw_device_limits *limits = &plw_gateway.config->limits.per_device;
    const plw_device_entry *device = &plw_gateway.inventory->devices[position];
    uint64_t context_bytes =
        plw_backend_needs_of(plw_gateway.inventory->runtimes[device->runtime].backend)
            ->context_bytes;
    if (limits->context_bytes > 0 && device->place.kind != PLW_PLACE_CPU)
        context_bytes = limits->context_bytes;

    uint64_t contexts = 0, bytes = 0;
    PLW_LIST_EACH (at, &plw_sessions.list) {
        const plw_worker_link *other = PLW_CONTAINER(at, plw_gateway_session, link)->worker;
        if (other && other->holdings.has_context[position]) {
            contexts++;
            bytes += context_bytes + other->holdings.memory[position];
        }
    }
    if (more_contexts > 0 && limits->sessions > 0 && contexts + more_contexts > limits->sessions &&
        device->place.kind != PLW_PLACE_CPU)
        return plw_fail_because(error, PLW_REASON_SHARED_LIMIT, PLW_ERROR_QUOTA_EXCEEDED,
                                "it has its limit of %" PRIu64
                                " sessions (limits.per_device.sessions)",
                                limits->sessions);
    more += more_contexts * context_bytes;
    if (limits->memory_bytes > 0 && bytes + more > limits->memory_bytes)
        return exceeded(
            error,
            "%" PRIu64 " bytes more, with the %" PRIu64 " that sessions and their contexts "
            "hold, would pass the device's limit of %" PRIu64 " (limits.per_device.memory_bytes)",
            more, bytes, limits->memory_bytes);
    return PLW_OK;
}

bool plw_quota_fits_contexts(uint32_t position, uint64_t count)
{
    plw_error refusal;
    return check_device_totals(position, count, 0, &refusal) == PLW_OK;
}

static plw_status check_memory(const plw_worker_link *worker, uint32_t position, uint64_t more,
                               plw_error *error)
{
    /* The worker holds tensors to the limit itself. This bounds what its pool adds to them. */
    const plw_limits *limits = plw_limits_of(worker->session);
    uint64_t own = limits->memory_bytes;
    if (own > 0 && memory_of(worker) + more > own + own / 4 + MEMORY_MARGIN)
        return exceeded(error,
                        "its tensors lie too scattered for the session's limit of %" PRIu64
                        " bytes (limits.memory_bytes)",
                        own);
    uint64_t total = limits->per_token.memory_bytes;
    uint64_t held = total > 0 ? token_total(worker->session->account, memory_of) : 0;
    if (total > 0 && more > 0 && held + more > total)
        return exceeded(error,
                        "%" PRIu64 " bytes more, with the %" PRIu64
                        " that the token's sessions hold, "
                        "would pass its limit of %" PRIu64 " (limits.per_token.memory_bytes)",
                        more, held, total);
    return check_device_totals(position, !worker->holdings.has_context[position], more, error);
}

plw_status plw_quota_grant_memory(plw_worker_link *worker, uint32_t position, plw_grant *grant)
{
    plw_holdings *holdings = &worker->holdings;
    uint64_t held = holdings->memory[position];
    if (grant->amount > held || !holdings->has_context[position])
        PLW_TRY(check_memory(worker, position, grant->amount - held, &grant->refusal));
    bool is_of_host = plw_host_memory_backs(&plw_gateway.inventory->devices[position].info);
    if (is_of_host && grant->amount > held)
        PLW_TRY(plw_host_memory_check_growth(worker, grant->amount - held, &grant->refusal));
    if (!is_of_host && !is_rationed(worker->session) &&
        plw_limits_of(worker->session)->memory_bytes == 0)
        grant->amount += MEMORY_MARGIN;
    if (grant->amount < held)
        holdings->lowered_at = plw_now_microseconds();
    holdings->has_context[position] = true;
    holdings->memory[position] = grant->amount;
    plw_host_memory_note_grant(worker);
    grant->room = is_of_host ? plw_host_memory_room(worker) : UINT64_MAX;
    holdings->recent_peak_memory = PLW_MAX(holdings->recent_peak_memory, memory_of(worker));
    return PLW_OK;
}

plw_status plw_quota_grant_handles(plw_worker_link *worker, plw_grant *grant)
{
    const plw_limits *limits = plw_limits_of(worker->session);
    uint64_t held = worker->holdings.handles, total = limits->per_token.handles;
    uint64_t most = limits->handles, margin = HANDLE_MARGIN;
    if (grant->amount > PLW_MAX(held, most))
        return exceeded(&grant->refusal,
                        "the session has its limit of %" PRIu64
                        " tensors, streams, events, modules "
                        "and recordings (limits.handles)",
                        most);
    if (total > 0) {
        uint64_t others = token_total(worker->session->account, handles_of) - held;
        most = PLW_MIN(most, total - PLW_MIN(others, total));
        margin = PLW_MIN(margin, total / HANDLE_MARGIN);
    }
    if (grant->amount > PLW_MAX(held, most))
        return exceeded(&grant->refusal,
                        "the token's sessions have its limit of %" PRIu64 " tensors, streams, "
                        "events, modules and recordings (limits.per_token.handles)",
                        total);
    grant->amount = PLW_MAX(grant->amount, PLW_MIN(grant->amount + margin, most));
    worker->holdings.handles = grant->amount;
    return PLW_OK;
}

plw_status plw_quota_check_usage(plw_worker_link *worker, plw_msg_usage usage, plw_error *error)
{
    const plw_limits *limits = plw_limits_of(worker->session);
    plw_holdings *holdings = &worker->holdings;
    /* Tensors on some devices are host memory. One freed since the measurement still shows in it.
     */
    uint64_t tensors = holdings->recent_peak_memory;
    uint64_t before = holdings->host_memory;
    if (usage.measured_at > holdings->lowered_at)
        holdings->recent_peak_memory = memory_of(worker);
    holdings->host_memory = usage.memory_bytes - PLW_MIN(tensors, usage.memory_bytes);

    if (holdings->host_memory > limits->host_memory_bytes)
        return exceeded(error,
                        "the session took more than %" PRIu64
                        " bytes of the server's memory, beside "
                        "its tensors (limits.host_memory_bytes)",
                        limits->host_memory_bytes);
    uint64_t total = limits->per_token.host_memory_bytes;
    if (total > 0 && holdings->host_memory > before &&
        token_total(worker->session->account, host_memory_of) > total)
        return exceeded(error,
                        "the token's sessions took more than %" PRIu64
                        " bytes of the server's memory, "
                        "beside their tensors (limits.per_token.host_memory_bytes)",
                        total);
    if (usage.threads > limits->threads)
        return exceeded(error, "the session had more than %" PRIu64 " threads (limits.threads)",
                        limits->threads);
    if ((double)usage.cpu_microseconds > limits->cpu_seconds * 1e6)
        return exceeded(error,
                        "the session took more than %g seconds of CPU time (limits.cpu_seconds)",
                        limits->cpu_seconds);
    return PLW_OK;
}
