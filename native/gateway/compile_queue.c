#include "native/gateway/compile_queue.h"

#include "native/gateway/compile_scheduler.h"
#include "native/gateway/gateway.h"
#include "native/gateway/host_memory.h"
#include "native/gateway/metrics.h"
#include "native/ipc/process.h"
#include "native/support/memfile.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const double CHECK_SECONDS = 0.05;

static const plw_error exhausted = {PLW_ERROR_SERVER_BUSY,
                                    "the server is out of memory or descriptors"};

static void start_jobs(void);

/* Charges the token for the time since the job's last charge. */
static plw_status charge(plw_queued_compile *job, plw_error *error)
{
    plw_account *account = plw_account_of_compile(job);
    double budget = account->token.limits.per_token.compile_seconds_per_hour;
    double seconds = plw_compile_clock_seconds(&job->clock) - job->charged_seconds;
    job->charged_seconds += seconds;
    account->compile_seconds += seconds;
    if (plw_budget_spend(&account->compile_time, seconds, budget))
        return PLW_OK;
    return plw_fail_because(
        error, PLW_REASON_SHARED_LIMIT, PLW_ERROR_QUOTA_EXCEEDED,
        "the token has used up its %g seconds of compiling, which come back over an "
        "hour (limits.per_token.compile_seconds_per_hour)",
        budget);
}

/* The job is then waiting, and may be started again. */
static void stop_compiler(plw_queued_compile *job)
{
    plw_scheduler_release(job, job->process.name != 0);
    plw_process_abandon(&job->process);
    lws_sul_cancel(&job->next_check);
    if (job->output >= 0) {
        plw_error overdraft;
        charge(job, &overdraft);
        plw_metrics_count_compile(
            plw_seconds_between(job->clock.started_at, plw_now_microseconds()));
        close(job->output);
    }
    if (job->manifest >= 0)
        close(job->manifest);
    job->output = job->manifest = -1;
    job->state = PLW_COMPILE_WAITING;
}

/* Freeing a large input's pages takes milliseconds. */
static bool close_input(plw_background_job *disposal)
{
    close(PLW_CONTAINER(disposal, plw_queued_compile, disposal)->lookup.input);
    return true;
}

static void free_job(plw_background_job *disposal)
{
    plw_queued_compile *job = PLW_CONTAINER(disposal, plw_queued_compile, disposal);
    plw_compiles.input_bytes -= job->input_size;
    free(job);
}

static bool is_waiting_twin(const plw_queued_compile *other, const plw_queued_compile *job)
{
    return other->state == PLW_COMPILE_WAITING &&
           plw_compile_keys_are_equal(&other->lookup.key, &job->lookup.key);
}

/* Those that still wait got nothing from it, and would otherwise run one after the other. */
static void release_twins(const plw_queued_compile *job)
{
    PLW_LIST_EACH (at, &plw_compile_jobs) {
        plw_queued_compile *other = PLW_CONTAINER(at, plw_queued_compile, link);
        other->has_waited_in_vain |= is_waiting_twin(other, job);
    }
}

static void end_job(plw_queued_compile *job)
{
    if (job->state == PLW_COMPILE_RUNNING) {
        release_twins(job);
        stop_compiler(job);
    }
    job->worker->compile_jobs--;
    job->worker = NULL;
    plw_list_remove(&job->link);
    if (job->state == PLW_COMPILE_LOOKING_UP)
        job->lookup.is_cancelled = true;
    else
        plw_background_add(&job->disposal);
}

/* A worker has room for an answer to each of its jobs, so one that is not taken is its own loss. */
static void answer(plw_worker_link *worker, uint64_t name, const plw_error *failure, int output)
{
    plw_record compiled = PLW_MESSAGE(compiled, name, failure ? failure->status : PLW_OK,
                                      .reason = failure ? failure->reason : PLW_REASON_NONE);
    plw_control_send(worker->control.descriptor,
                     plw_with_text(compiled, failure ? failure->message : ""), &output,
                     failure ? 0 : 1, false);
    plw_channel_wake_worker(&worker->channel);
}

static void finish(plw_queued_compile *job, const plw_error *failure, int output)
{
    answer(job->worker, job->name, failure, output);
    end_job(job);
}

static void look_up(plw_queued_compile *job)
{
    job->state = PLW_COMPILE_LOOKING_UP;
    plw_compile_cache_look_up(&job->lookup);
}

static void on_looked_up(plw_cache_lookup *lookup, int output)
{
    plw_queued_compile *job = PLW_CONTAINER(lookup, plw_queued_compile, lookup);
    job->state = PLW_COMPILE_WAITING;
    if (!job->worker) {
        plw_background_add(&job->disposal);
    } else if (!lookup->has_key) {
        finish(job, &exhausted, -1);
    } else if (output >= 0) {
        plw_metrics.compile_cache_hits++;
        finish(job, NULL, output);
    } else {
        start_jobs();
    }
}

static void share_output(const plw_queued_compile *job)
{
    if (!plw_compile_cache_add(&job->lookup.key, job->output, job->manifest))
        return;
    PLW_LIST_EACH (at, &plw_compile_jobs) {
        plw_queued_compile *twin = PLW_CONTAINER(at, plw_queued_compile, link);
        if (is_waiting_twin(twin, job))
            look_up(twin);
    }
}

static void on_compiler_exit(plw_process *process, plw_msg_exited outcome, const char *ending)
{
    plw_queued_compile *job = PLW_CONTAINER(process, plw_queued_compile, process);
    plw_error failure;
    plw_error_set(&failure, PLW_ERROR_COMPILE_ERROR, "the compiler %s", ending);
    bool has_output =
        (outcome.exit_status == EXIT_SUCCESS || outcome.exit_status == PLW_EXIT_REFUSED) &&
        plw_memfile_seal(job->output);
    if (has_output && outcome.exit_status == EXIT_SUCCESS)
        share_output(job);
    finish(job, has_output ? NULL : &failure, job->output);
    start_jobs();
}

static void on_usage(plw_process *process, plw_msg_usage usage)
{
    plw_queued_compile *job = PLW_CONTAINER(process, plw_queued_compile, process);
    plw_compile_clock_note(&job->clock, usage.cpu_microseconds);
    plw_queued_compile *yielding;
    plw_error failure;
    if (plw_scheduler_check_memory(job, usage.memory_bytes, &yielding, &failure) != PLW_OK)
        finish(job, &failure, -1);
    else if (yielding)
        stop_compiler(yielding);
    /* Less may be in use than before, too. */
    start_jobs();
}

static plw_status check_time(plw_queued_compile *job, plw_error *error)
{
    /* A token that runs out keeps one compile, so that the time which it has spent gives a result.
     */
    if (charge(job, error) != PLW_OK && !plw_scheduler_is_oldest_of_token(job))
        return error->status;
    double limit = plw_limits_of(job->worker->session)->compile_seconds;
    if (job->charged_seconds > limit)
        return plw_fail(error, PLW_ERROR_DEADLINE_EXCEEDED,
                        "compiling took more than %g seconds (limits.compile_seconds)", limit);
    return PLW_OK;
}

static void on_check_due(lws_sorted_usec_list_t *timer)
{
    plw_queued_compile *job = PLW_CONTAINER(timer, plw_queued_compile, next_check);
    plw_error failure;
    if (check_time(job, &failure) != PLW_OK) {
        finish(job, &failure, -1);
    } else if (plw_scheduler_dismiss_guest(job)) {
        stop_compiler(job);
    } else {
        plw_loop_schedule(timer, on_check_due, CHECK_SECONDS);
        return;
    }
    start_jobs();
}

static bool start_process(plw_queued_compile *job)
{
    job->output = plw_memfile_create("placewire-module");
    job->manifest = plw_memfile_create("placewire-manifest");
    if (job->output < 0 || job->manifest < 0)
        return false;
    const plw_device_entry *device = &plw_gateway.inventory->devices[job->lookup.key.device];
    char ordinal[16];
    snprintf(ordinal, sizeof ordinal, "%u", device->ordinal);
    const char *arguments[] = {"placewire-compiler",
                               plw_gateway.inventory->runtimes[device->runtime].backend,
                               device->info.architecture, ordinal, NULL};
    const int descriptors[] = {job->lookup.input, job->output, job->manifest};
    return plw_process_start(&job->process, arguments, descriptors, PLW_COUNT(descriptors));
}

static plw_status start_compiler(plw_queued_compile *job, plw_error *error)
{
    job->state = PLW_COMPILE_RUNNING;
    job->clock = plw_compile_clock_start();
    job->charged_seconds = 0;
    PLW_TRY(charge(job, error));
    if (!start_process(job))
        return plw_fail(error, PLW_ERROR_SERVER_BUSY, "the server cannot start a compiler: %s",
                        strerror(errno));
    plw_loop_schedule(&job->next_check, on_check_due, CHECK_SECONDS);
    return PLW_OK;
}

static void start_jobs(void)
{
    plw_error failure;
    for (plw_queued_compile *next; (next = plw_scheduler_admit_next());) {
        if (start_compiler(next, &failure) != PLW_OK)
            finish(next, &failure, -1);
    }
}

static plw_status add_job(plw_worker_link *worker, uint64_t name, uint32_t position,
                          plw_control_message *message, uint64_t input_size, plw_error *error)
{
    PLW_TRY(plw_host_memory_admit("the source", input_size, error));
    /* A descriptor is dropped on the way when this process has too many. */
    plw_queued_compile *job = message->descriptors[0] >= 0 ? malloc(sizeof *job) : NULL;
    if (!job) {
        *error = exhausted;
        return error->status;
    }
    *job = (plw_queued_compile){
        .worker = worker,
        .name = name,
        .lookup = {plw_control_take_descriptor(message, 0), {.device = position}, on_looked_up},
        .input_size = input_size,
        .disposal = {.step = close_input, .finish = free_job},
        .output = -1,
        .manifest = -1,
        .process = {.on_exit = on_compiler_exit, .on_usage = on_usage},
    };
    plw_scheduler_add(job);
    plw_compiles.input_bytes += input_size;
    worker->compile_jobs++;
    worker->has_kernels = true;
    look_up(job);
    return PLW_OK;
}

bool plw_compile_queue_add(plw_worker_link *worker, plw_control_message *message)
{
    plw_msg_compile_job request = plw_decode_compile_job(&message->record);
    const plw_view *view = &worker->session->view;
    uint32_t position;
    if (worker->compile_jobs == PLW_WORKER_JOBS_MAX ||
        !plw_view_find(view, request.device, &position) ||
        !plw_view_runs_kernels_on(view, &plw_gateway.inventory->devices[position]))
        return false;

    int input = message->descriptors[0];
    uint64_t input_size = 0;
    if (input >= 0 && !plw_compile_input_is_sound(input, &input_size))
        return false;
    plw_error failure;
    if (add_job(worker, request.job, position, message, input_size, &failure) != PLW_OK)
        answer(worker, request.job, &failure, -1);
    return true;
}

void plw_compile_queue_drop(plw_worker_link *worker)
{
    if (worker->compile_jobs == 0)
        return;
    PLW_LIST_EACH (at, &plw_compile_jobs) {
        plw_queued_compile *job = PLW_CONTAINER(at, plw_queued_compile, link);
        if (job->worker == worker)
            end_job(job);
    }
    start_jobs();
}
