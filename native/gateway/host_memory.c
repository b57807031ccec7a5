#include "native/gateway/host_memory.h"

#include "native/gateway/compile_cache.h"
#include "native/gateway/gateway.h"
#include "native/gateway/session.h"
#include "native/ipc/process.h"
#include "native/support/machine.h"

#include <inttypes.h>
#include <sys/sysinfo.h>
#include <unistd.h>

#define MIB (UINT64_C(1) << 20)

enum {
    /* A sixteenth of the host stays free, for the system and for growth between measurements. */
    RESERVE_DIVISOR = 16,
    SAMPLE_MICROSECONDS = 20 * 1000,
    SAMPLE_TOLERANCE_BYTES = 4 << 20,
    RETURN_MICROSECONDS = 1000 * 1000,
};

static const double PATIENCE_SECONDS = 1;
/* Pages that were touched since the last measurement look like another program's. */
static const double MEASUREMENT_PATIENCE_SECONDS = 0.3;
/* A loop of claims that fail then waits once, and not for each. */
static const double PATIENCE_RENEWAL_SECONDS = 5;

/* A session with no more tensors than this may take half of the headroom. */
static const uint64_t SMALL_SESSION_BYTES = 16 * MIB;

/* Sums over some workers, or over the whole server. */
typedef struct use {
    uint64_t held;
    uint64_t resident; /* the part that the system knows to be taken */
} use;

typedef struct tensors {
    uint64_t all;
    uint64_t in_worker; /* an integrated GPU's are the driver's, and are not measured with it */
} tensors;

/* The latest sample of the host. */
static struct {
    uint64_t sampled_at;
    uint64_t capacity;
    uint64_t available;
    uint64_t resident;  /* the server's own, at that time */
    uint64_t returning; /* from processes that were killed a moment ago */
    uint64_t returned_by;
} host;

plw_compile_totals plw_compiles;

bool plw_host_memory_backs(const plw_device_info *device)
{
    if (!device->is_integrated)
        return device->is_cpu;
    /* A larger one has memory that the firmware has set apart from the host's. */
    uint64_t installed = (uint64_t)get_phys_pages() * (uint64_t)getpagesize();
    return device->is_cpu || device->total_memory <= installed;
}

static tensors tensors_of(const plw_worker_link *worker)
{
    const plw_inventory *inventory = plw_gateway.inventory;
    tensors sum = {0};
    for (uint32_t i = 0; i < inventory->device_count; i++) {
        const plw_device_info *info = &inventory->devices[i].info;
        uint64_t bytes = worker->holdings.memory[i];
        sum.all += bytes > 0 && plw_host_memory_backs(info) ? bytes : 0;
        sum.in_worker += info->is_cpu ? bytes : 0;
    }
    return sum;
}

static void add_worker(const plw_worker_link *worker, use *sum)
{
    tensors own = tensors_of(worker);
    uint64_t in_worker = own.in_worker + worker->host_use.beside_tensors;
    uint64_t in_driver = own.all - own.in_worker;
    sum->held += in_worker + in_driver;
    sum->resident += PLW_MIN(worker->host_use.measured, in_worker) + in_driver;
}

static use use_of_server(void)
{
    uint64_t buffers =
        plw_compiles.compiler_bytes + plw_compiles.input_bytes + plw_compile_cache_size();
    use sum = {0};
    PLW_LIST_EACH (at, &plw_sessions.list) {
        const plw_gateway_session *session = PLW_CONTAINER(at, plw_gateway_session, link);
        buffers += session->uplink.backlog_bytes + session->downlink.bytes_held;
    }
    PLW_LIST_EACH (at, &plw_workers)
        add_worker(PLW_CONTAINER(at, plw_worker_link, link), &sum);
    return (use){sum.held + buffers, sum.resident + buffers};
}

/* What is free and what the server has are added up, so they must be of the same moment. */
static void sample_host(uint64_t resident)
{
    uint64_t now = plw_now_microseconds();
    if (now >= host.returned_by)
        host.returning = 0;
    uint64_t change = plw_excess(resident, host.resident) + plw_excess(host.resident, resident);
    if (now - host.sampled_at >= SAMPLE_MICROSECONDS || change > SAMPLE_TOLERANCE_BYTES) {
        host.sampled_at = now;
        host.resident = resident;
        host.capacity = plw_machine_total_memory();
        host.available = plw_machine_available_memory();
    }
}

/* `obtainable` leaves out what other programs have taken. */
static uint64_t total_for(uint64_t obtainable)
{
    uint64_t usable = PLW_MIN(obtainable, host.capacity);
    uint64_t configured = plw_gateway.config->limits.server_memory_bytes;
    usable -= usable / RESERVE_DIVISOR;
    return configured > 0 ? PLW_MIN(usable, configured) : usable;
}

plw_host_budget plw_host_budget_now(void)
{
    use own = use_of_server();
    sample_host(own.resident);
    uint64_t obtainable = own.resident + host.available;
    uint64_t total = total_for(obtainable);
    return (plw_host_budget){
        .total = total,
        .total_soon = total_for(obtainable + host.returning),
        .total_at_best = total_for(own.held + host.available + host.returning),
        .held = own.held,
        .is_configured = total == plw_gateway.config->limits.server_memory_bytes,
    };
}

static plw_status refuse(plw_host_budget budget, const char *what, uint64_t bytes, uint64_t room,
                         plw_error *error)
{
    return plw_fail(
        error, PLW_ERROR_OUT_OF_MEMORY,
        "the server has %" PRIu64 " bytes of the host's memory left for %s, and %" PRIu64
        " are needed: its sessions and compilers hold %" PRIu64 " of the %" PRIu64 " that %s",
        room, what, bytes, budget.held, budget.total,
        budget.is_configured ? "it may use (limits.server_memory_bytes)" : "the host can spare");
}

plw_status plw_host_budget_refuse(plw_host_budget budget, const char *what, uint64_t bytes,
                                  uint64_t counted, plw_error *error)
{
    return refuse(budget, what, bytes, plw_excess(budget.total + counted, budget.held), error);
}

plw_status plw_host_memory_admit(const char *what, uint64_t bytes, plw_error *error)
{
    plw_host_budget budget = plw_host_budget_now();
    if (budget.held + bytes <= budget.total_soon)
        return PLW_OK;
    return plw_host_budget_refuse(budget, what, bytes, 0, error);
}

/* An eighth, but enough for a compiler on a small host, and not a waste of a large one. */
static uint64_t headroom_of(uint64_t total)
{
    uint64_t least = PLW_MIN(total / 4, 512 * MIB);
    return PLW_MIN(PLW_MAX(total / 8, least), 8192 * MIB);
}

static uint64_t room_for_tensors(const plw_worker_link *worker, uint64_t total, uint64_t held)
{
    uint64_t headroom = headroom_of(total);
    uint64_t while_small = PLW_MIN(plw_excess(total - headroom / 2, held),
                                   plw_excess(SMALL_SESSION_BYTES, tensors_of(worker).all));
    return PLW_MAX(plw_excess(total - headroom, held), while_small);
}

uint64_t plw_host_memory_room(plw_worker_link *worker)
{
    plw_host_budget budget = plw_host_budget_now();
    return room_for_tensors(worker, budget.total, budget.held);
}

plw_status plw_host_memory_check_growth(plw_worker_link *worker, uint64_t more, plw_error *error)
{
    plw_host_budget budget = plw_host_budget_now();
    uint64_t room = room_for_tensors(worker, budget.total, budget.held);
    if (more > room)
        return refuse(budget, "tensors", more, room, error);
    worker->host_use.awaits_others_since = worker->host_use.awaits_measurement_since = 0;
    return PLW_OK;
}

void plw_host_memory_note_grant(plw_worker_link *worker)
{
    uint64_t bytes = tensors_of(worker).in_worker;
    worker->host_use.recent_peak_tensors = PLW_MAX(worker->host_use.recent_peak_tensors, bytes);
}

/* By the worker's own word, which only decides whether waiting is worth it. */
static uint64_t cached_by(const plw_worker_link *worker)
{
    const plw_inventory *inventory = plw_gateway.inventory;
    plw_memory_use uses[PLW_DEVICES_MAX] = {0};
    plw_sessions_add_memory(worker->session, uses);
    uint64_t bytes = 0;
    for (uint32_t i = 0; i < inventory->device_count; i++) {
        if (plw_host_memory_backs(&inventory->devices[i].info))
            bytes += plw_excess(worker->holdings.memory[i], uses[i].allocated_bytes);
    }
    return bytes;
}

/* Asks them too if `asks`. */
static uint64_t cached_by_others(const plw_worker_link *worker, bool asks)
{
    uint64_t total = 0;
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_worker_link *other = PLW_CONTAINER(at, plw_gateway_session, link)->worker;
        uint64_t bytes = other && other != worker ? cached_by(other) : 0;
        if (asks && bytes > 0)
            plw_channel_ask_to_trim(&other->channel);
        total += bytes;
    }
    return total;
}

static bool has_patience(uint64_t *waiting_since, double seconds)
{
    uint64_t now = plw_now_microseconds();
    if (plw_seconds_between(*waiting_since, now) > PATIENCE_RENEWAL_SECONDS)
        *waiting_since = now;
    return plw_seconds_between(*waiting_since, now) <= seconds;
}

bool plw_host_memory_is_worth_awaiting(plw_worker_link *worker, uint64_t more)
{
    plw_host_budget budget = plw_host_budget_now();
    if (more <= room_for_tensors(worker, budget.total, budget.held))
        return false;
    uint64_t held_soon = plw_excess(budget.held, cached_by_others(worker, false));
    if (more > room_for_tensors(worker, budget.total_at_best, held_soon))
        return false;

    plw_host_use *own = &worker->host_use;
    if (more <= room_for_tensors(worker, budget.total_soon, held_soon)) {
        cached_by_others(worker, true);
        if (!has_patience(&own->awaits_others_since, PATIENCE_SECONDS))
            return false;
    } else if (!has_patience(&own->awaits_measurement_since, MEASUREMENT_PATIENCE_SECONDS)) {
        return false;
    }
    return true;
}

plw_status plw_host_memory_check_usage(plw_worker_link *worker, plw_msg_usage usage,
                                       plw_error *error)
{
    /* A tensor that was freed since the measurement still shows in it, and in any that queued up
     * behind it. */
    plw_host_use *own = &worker->host_use;
    own->measured = usage.memory_bytes;
    own->beside_tensors = plw_excess(usage.memory_bytes, own->recent_peak_tensors);
    if (usage.measured_at > worker->holdings.lowered_at)
        own->recent_peak_tensors = tensors_of(worker).in_worker;

    /* Compilers give way, down to the last. */
    plw_host_budget budget = plw_host_budget_now();
    uint64_t yieldable = plw_compiles.running_count > 1 ? plw_compiles.compiler_bytes : 0;
    if (budget.held <= budget.total_soon + yieldable) {
        own->beside_tensors_in_budget = own->beside_tensors;
        return PLW_OK;
    }
    /* Every worker grows a little in the course of its work, and is not the one to blame. */
    uint64_t growth = plw_excess(own->beside_tensors, own->beside_tensors_in_budget);
    if (growth <= PLW_MIN(64 * MIB, budget.total / 32))
        return PLW_OK;
    return plw_host_budget_refuse(budget, "what the session takes beside its tensors",
                                  own->beside_tensors, own->beside_tensors, error);
}

void plw_host_memory_expect_back(uint64_t bytes)
{
    uint64_t now = plw_now_microseconds();
    if (now >= host.returned_by)
        host.returning = 0;
    /* Small ones do not put off the end, or a busy server would never reach it. */
    if (bytes >= host.returning / 2)
        host.returned_by = now + RETURN_MICROSECONDS;
    host.returning += bytes;
}

void plw_host_memory_forget(plw_worker_link *worker)
{
    use own = {0};
    add_worker(worker, &own);
    plw_host_memory_expect_back(own.resident);
}
