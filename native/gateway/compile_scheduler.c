#include "native/gateway/compile_scheduler.h"

#include "native/gateway/gateway.h"
#include "native/gateway/host_memory.h"
#include "native/ipc/process.h"

#include <inttypes.h>

#define JOB(at) PLW_CONTAINER(at, plw_queued_compile, link)

enum {
    /* What a compile is expected to need until it has been seen to need more. */
    USUAL_BYTES = 128 << 20
};

static const double GUEST_SECONDS = 2;

/* A compiler that merely waits for a core makes some progress within this time. */
static const double PAUSE_MAX_SECONDS = 1;

/* What a compiler may have used since the launcher last measured it. */
static const double UNMEASURED_SECONDS = 0.05;

plw_list plw_compile_jobs = {&plw_compile_jobs, &plw_compile_jobs};
static plw_list running = {&running, &running}; /* oldest first */
static plw_queued_compile *guest;
static uint64_t last_turn;

plw_compile_clock plw_compile_clock_start(void)
{
    uint64_t now = plw_now_microseconds();
    return (plw_compile_clock){.started_at = now, .progressed_at = now};
}

static double blocked_seconds(const plw_compile_clock *clock, uint64_t now)
{
    double pause = plw_seconds_between(clock->progressed_at, now);
    return clock->blocked_seconds + PLW_MAX(pause - PAUSE_MAX_SECONDS, 0);
}

void plw_compile_clock_note(plw_compile_clock *clock, uint64_t cpu_microseconds)
{
    if (cpu_microseconds <= clock->cpu_microseconds)
        return;
    uint64_t now = plw_now_microseconds();
    *clock =
        (plw_compile_clock){clock->started_at, now, cpu_microseconds, blocked_seconds(clock, now)};
}

double plw_compile_clock_seconds(const plw_compile_clock *clock)
{
    uint64_t now = plw_now_microseconds();
    double computed = (double)clock->cpu_microseconds / 1e6 + UNMEASURED_SECONDS;
    /* Tools that run side by side compute for longer than the compile lasts. */
    return PLW_MIN(computed + blocked_seconds(clock, now),
                   plw_seconds_between(clock->started_at, now));
}

typedef struct compilers {
    size_t count;
    uint64_t bytes;
    uint64_t bytes_to_come;
    plw_queued_compile *youngest;
} compilers;

static uint64_t expected_of(const plw_queued_compile *job)
{
    return PLW_MAX(job->expected_bytes, USUAL_BYTES);
}

/* Those of one token or, for NULL, all. */
static compilers running_for(const plw_account *account)
{
    compilers found = {0};
    PLW_LIST_EACH (at, &running) {
        plw_queued_compile *job = PLW_CONTAINER(at, plw_queued_compile, running_link);
        if (account && plw_account_of_compile(job) != account)
            continue;
        found.count++;
        found.bytes += job->memory_bytes;
        found.bytes_to_come += expected_of(job) - PLW_MIN(job->memory_bytes, expected_of(job));
        found.youngest = job;
    }
    return found;
}

static uint64_t limit_of(const plw_account *account)
{
    return account->token.limits.per_token.host_memory_bytes;
}

static bool token_has_room(const plw_account *account, uint64_t for_compilers)
{
    uint64_t bytes = for_compilers;
    PLW_LIST_EACH (at, &account->sessions) {
        const plw_worker_link *worker =
            PLW_CONTAINER(at, plw_gateway_session, account_link)->worker;
        bytes += worker ? worker->holdings.host_memory : 0;
    }
    return bytes <= limit_of(account);
}

/* Several compilers leave half of the budget to the sessions. */
static bool exceeds_share(plw_host_budget budget, uint64_t for_compilers)
{
    return for_compilers > budget.total / 2;
}

/* Whether a waiting compile is likely to fit beside those that run. Alone it is always tried. */
static bool fits_token(const plw_queued_compile *job)
{
    const plw_account *account = plw_account_of_compile(job);
    if (limit_of(account) == 0)
        return true;
    compilers own = running_for(account);
    return own.count == 0 ||
           token_has_room(account, own.bytes + own.bytes_to_come + expected_of(job));
}

static bool fits_host(const plw_queued_compile *job)
{
    compilers all = running_for(NULL);
    if (all.count == 0)
        return true;
    plw_host_budget budget = plw_host_budget_now();
    uint64_t more = all.bytes_to_come + expected_of(job);
    return budget.held + more <= budget.total && !exceeds_share(budget, all.bytes + more);
}

static plw_status check_token(const plw_queued_compile *job, plw_queued_compile **yielding,
                              plw_error *error)
{
    const plw_account *account = plw_account_of_compile(job);
    compilers own = running_for(account);
    if (limit_of(account) == 0 || token_has_room(account, own.bytes))
        return PLW_OK;
    if (own.count == 1)
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "with this compile, the token's sessions took more than %" PRIu64
                        " bytes of the server's memory, beside their tensors "
                        "(limits.per_token.host_memory_bytes)",
                        limit_of(account));
    *yielding = own.youngest;
    return PLW_OK;
}

static plw_status check_host(const plw_queued_compile *job, plw_queued_compile **yielding,
                             plw_error *error)
{
    compilers all = running_for(NULL);
    plw_host_budget budget = plw_host_budget_now();
    bool is_overdrawn = budget.held > budget.total_soon;
    if (is_overdrawn && all.count == 1)
        return plw_host_budget_refuse(budget, "compiling", job->memory_bytes, job->memory_bytes,
                                      error);
    if (all.count > 1 && (is_overdrawn || exceeds_share(budget, all.bytes)))
        *yielding = all.youngest;
    return PLW_OK;
}

plw_status plw_scheduler_check_memory(plw_queued_compile *job, uint64_t bytes,
                                      plw_queued_compile **yielding, plw_error *error)
{
    uint64_t limit = plw_limits_of(job->worker->session)->compile_memory_bytes;
    if (bytes > limit)
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "compiling took more than %" PRIu64
                        " bytes of memory (limits.compile_memory_bytes)",
                        limit);
    plw_compiles.compiler_bytes += bytes - job->memory_bytes;
    job->memory_bytes = bytes;

    *yielding = NULL;
    PLW_TRY(check_token(job, yielding, error));
    if (!*yielding)
        PLW_TRY(check_host(job, yielding, error));
    /* It had not finished growing. */
    if (*yielding)
        (*yielding)->expected_bytes =
            2 * PLW_MAX(expected_of(*yielding), (*yielding)->memory_bytes);
    return PLW_OK;
}

static bool has_free_seat(void)
{
    size_t seated = plw_compiles.running_count - (guest != NULL);
    return seated < PLW_MAX(plw_gateway.config->limits.compilers - 1, 1);
}

void plw_scheduler_add(plw_queued_compile *job)
{
    job->token_turn = job->session_turn = ++last_turn;
    PLW_LIST_EACH (at, &plw_compile_jobs) {
        if (plw_account_of_compile(JOB(at)) == plw_account_of_compile(job))
            job->token_turn = JOB(at)->token_turn;
        if (JOB(at)->worker == job->worker)
            job->session_turn = JOB(at)->session_turn;
    }
    plw_list_append(&plw_compile_jobs, &job->link);
}

/* Sends the token to the back of the line, and the session too if it has had its turn. */
static void pass_turn(const plw_queued_compile *job, bool has_had_turn)
{
    last_turn++;
    PLW_LIST_EACH (at, &plw_compile_jobs) {
        if (plw_account_of_compile(JOB(at)) == plw_account_of_compile(job))
            JOB(at)->token_turn = last_turn;
        if (JOB(at)->worker == job->worker && has_had_turn)
            JOB(at)->session_turn = last_turn;
    }
}

static size_t seats_of_token(const plw_queued_compile *job)
{
    return plw_account_of_compile(job)->seated_compiles;
}

static bool goes_before(const plw_queued_compile *a, const plw_queued_compile *b)
{
    if (seats_of_token(a) != seats_of_token(b))
        return seats_of_token(a) < seats_of_token(b);
    if (a->token_turn != b->token_turn)
        return a->token_turn < b->token_turn;
    if (a->worker->seated_compiles != b->worker->seated_compiles)
        return a->worker->seated_compiles < b->worker->seated_compiles;
    return a->session_turn < b->session_turn;
}

/* A class that all compile the same file then costs one compiler. */
static bool awaits_twin(const plw_queued_compile *job)
{
    if (job->has_waited_in_vain)
        return false;
    PLW_LIST_EACH (at, &running) {
        const plw_queued_compile *other = PLW_CONTAINER(at, plw_queued_compile, running_link);
        if (plw_compile_keys_are_equal(&other->lookup.key, &job->lookup.key))
            return true;
    }
    return false;
}

static bool may_be_guest(const plw_queued_compile *job)
{
    return !job->has_been_guest && job->worker->seated_compiles == 0 &&
           !(guest && guest->worker == job->worker);
}

/* The guest is in line for a seat too. */
static plw_queued_compile *first_in_line(bool is_for_seat)
{
    plw_queued_compile *first = is_for_seat ? guest : NULL;
    PLW_LIST_EACH (at, &plw_compile_jobs) {
        plw_queued_compile *job = JOB(at);
        if (job->state == PLW_COMPILE_WAITING && (is_for_seat || may_be_guest(job)) &&
            (!first || goes_before(job, first)) && !awaits_twin(job) && fits_token(job))
            first = job;
    }
    return first;
}

static void seat(plw_queued_compile *job)
{
    job->worker->seated_compiles++;
    plw_account_of_compile(job)->seated_compiles++;
    pass_turn(job, true);
}

plw_queued_compile *plw_scheduler_admit_next(void)
{
    if (guest && has_free_seat() && first_in_line(true) == guest) {
        seat(guest);
        guest = NULL;
    }
    if (plw_compiles.running_count >= plw_gateway.config->limits.compilers)
        return NULL;

    /* Nobody overtakes one that waits for memory, or a large compile would never start. */
    bool is_for_seat = has_free_seat();
    plw_queued_compile *next = first_in_line(is_for_seat);
    if (!next || !fits_host(next))
        return NULL;
    if (is_for_seat)
        seat(next);
    else
        guest = next;
    plw_list_append(&running, &next->running_link);
    plw_compiles.running_count++;
    return next;
}

void plw_scheduler_release(plw_queued_compile *job, bool was_killed)
{
    if (was_killed)
        plw_host_memory_expect_back(job->memory_bytes);
    plw_compiles.compiler_bytes -= job->memory_bytes;
    job->memory_bytes = 0;
    plw_list_remove(&job->running_link);
    plw_compiles.running_count--;
    if (job == guest) {
        guest = NULL;
        pass_turn(job, !job->has_been_guest);
    } else {
        job->worker->seated_compiles--;
        plw_account_of_compile(job)->seated_compiles--;
    }
}

bool plw_scheduler_dismiss_guest(plw_queued_compile *job)
{
    if (job != guest || plw_compile_clock_seconds(&job->clock) < GUEST_SECONDS)
        return false;
    const plw_queued_compile *next = first_in_line(false);
    if (!next || seats_of_token(next) > seats_of_token(job))
        return false;
    PLW_LIST_EACH (at, &plw_compile_jobs)
        JOB(at)->has_been_guest |= JOB(at)->worker == job->worker;
    return true;
}

bool plw_scheduler_is_oldest_of_token(const plw_queued_compile *job)
{
    PLW_LIST_EACH (at, &running) {
        const plw_queued_compile *other = PLW_CONTAINER(at, plw_queued_compile, running_link);
        if (plw_account_of_compile(other) == plw_account_of_compile(job))
            return other == job;
    }
    return false;
}
