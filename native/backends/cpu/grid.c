/* Host threads take the blocks in order, so a block can always wait for an earlier one. While one
 * spins, its host thread starts others, as a multiprocessor would have. */
#include "native/backends/cpu/grid.h"

#include "native/backends/cpu/fault.h"
#include "native/backends/cpu/properties.h"
#include "native/backends/cpu/threads/grid_barrier.h"
#include "native/backends/cpu/threads/scheduler.h"
#include "protocol/support/clock.h"

#include <sched.h>
#include <stdlib.h>

enum {
    /* Work shorter than this ends before a sleeping helper has repaid its waking. */
    BRIEF_NANOSECONDS = 50000,
    /* Several, so that the cores end together when the blocks differ in cost. */
    SHARES_PER_CORE = 16,
    /* More than occupancy promises, since the blocks are not shared out evenly. */
    MAX_PAUSED_BLOCKS = 2 * PLW_CPU_BLOCKS_PER_MULTIPROCESSOR,
    /* Helpers that have not come by then are busy with another stream. */
    LATE_HELPER_NANOSECONDS = 5000000,
};

/* What the host threads of a launch share. */
typedef struct shared_run {
    const plw_cpu_grid *launch;
    uint64_t block_count;
    uint64_t share;
    _Atomic uint64_t next_block;
    atomic_uint runner_count;
    plw_cpu_stop stop;
    plw_cpu_job job;
    /* For a cooperative launch. */
    plw_cpu_grid_barrier barrier;
    uint64_t helpers_due;
} shared_run;

/* One host thread's part. */
typedef struct runner {
    shared_run *run;
    uint32_t multiprocessor;
    /* Until then it works alone. Zero once helpers have been invited, and for those. */
    uint64_t alone_until;
    /* The blocks that it has taken and not started. */
    uint64_t left_count;
    uint32_t next_index[3];
    uint64_t started_count;
    plw_cpu_block *ready; /* prepared for this launch, and not in use */
    plw_cpu_block *paused;
    uint32_t paused_count;
} runner;

static _Thread_local plw_cpu_block *spare_blocks;

static void push(plw_cpu_block **list, plw_cpu_block *block)
{
    block->next = *list;
    *list = block;
}

static plw_cpu_block *pop(plw_cpu_block **list)
{
    plw_cpu_block *block = *list;
    if (block)
        *list = block->next;
    return block;
}

static uint32_t count_cores(const plw_cpu_grid *launch)
{
    return launch->frame.indices[__PLW_MULTIPROCESSOR_COUNT];
}

static void invite_helpers(runner *own)
{
    shared_run *run = own->run;
    own->alone_until = 0;
    uint64_t cores = PLW_MIN(run->block_count, count_cores(run->launch));
    plw_cpu_pool_post(run->launch->pool, &run->job, (unsigned)cores - 1);
}

static bool take_blocks(runner *own)
{
    shared_run *run = own->run;
    if (atomic_load(&run->next_block) >= run->block_count)
        return false;
    if (own->alone_until && (own->paused || plw_now_nanoseconds() >= own->alone_until))
        invite_helpers(own);
    uint64_t wanted = own->alone_until ? own->started_count + 1 : run->share;
    /* The paused ones may be waiting for a block that it would take and have no room to start. */
    if (own->paused)
        wanted = 1;
    uint64_t first = atomic_fetch_add(&run->next_block, wanted);
    if (first >= run->block_count)
        return false;
    own->left_count = PLW_MIN(wanted, run->block_count - first);
    const uint32_t *extent = &run->launch->frame.indices[__PLW_GRID_DIM_X];
    uint64_t row = first / extent[0];
    own->next_index[0] = (uint32_t)(first % extent[0]);
    own->next_index[1] = (uint32_t)(row % extent[1]);
    own->next_index[2] = (uint32_t)(row / extent[1]);
    return true;
}

static plw_cpu_block *prepare_block(runner *own)
{
    const plw_cpu_grid *launch = own->run->launch;
    plw_cpu_block *block = spare_blocks ? pop(&spare_blocks) : calloc(1, sizeof *block);
    plw_cpu_current_block = block;
    if (!block || !plw_cpu_block_prepare(block, launch->kernel, &launch->frame))
        plw_cpu_fault_of_kernel(launch->kernel, "could not get memory for its threads");
    block->frame.indices[__PLW_MULTIPROCESSOR] = own->multiprocessor;
    block->grid_barrier = launch->is_cooperative ? &own->run->barrier : NULL;
    return block;
}

static void give_next_index(runner *own, plw_cpu_frame *frame)
{
    bool carries = true;
    for (int axis = 0; axis < 3; axis++) {
        uint32_t *index = &own->next_index[axis];
        frame->indices[__PLW_BLOCK_X + axis] = *index;
        if (!carries)
            continue;
        carries = ++*index == frame->indices[__PLW_GRID_DIM_X + axis];
        if (carries)
            *index = 0;
    }
    own->left_count--;
    own->started_count++;
}

static void put_away(runner *own, plw_cpu_block *block, bool has_ended)
{
    if (has_ended && block->frame.checks)
        plw_cpu_checks_end_block(block->frame.checks);
    if (has_ended && block->grid_barrier)
        plw_cpu_grid_barrier_leave(block);
    push(has_ended ? &own->ready : &own->paused, block);
    own->paused_count += !has_ended;
    plw_cpu_current_block = NULL;
}

static void start_next_block(runner *own)
{
    plw_cpu_block *block = own->ready ? pop(&own->ready) : prepare_block(own);
    plw_cpu_current_block = block;
    give_next_index(own, &block->frame);
    block->grid_arrivals = 0;
    if (own->run->launch->checks)
        block->frame.checks = plw_cpu_checks_begin_block(own->run->launch->checks, &block->frame);
    put_away(own, block, plw_cpu_start_block(block));
}

/* Gives each a turn, oldest first. */
static void continue_paused_blocks(runner *own)
{
    for (uint32_t turns = own->paused_count; turns > 0 && own->paused; turns--) {
        plw_cpu_block **oldest = &own->paused;
        while ((*oldest)->next)
            oldest = &(*oldest)->next;
        plw_cpu_block *block = pop(oldest);
        own->paused_count--;
        plw_cpu_current_block = block;
        put_away(own, block, plw_cpu_continue_block(block));
    }
}

/* All the blocks of a cooperative launch must start, and each stays with the thread that takes it.
 */
static bool has_room(const runner *own)
{
    const shared_run *run = own->run;
    if (!run->launch->is_cooperative)
        return own->paused_count < MAX_PAUSED_BLOCKS;
    return (uint64_t)own->paused_count * count_cores(run->launch) < run->block_count ||
           plw_now_nanoseconds() >= run->helpers_due;
}

static void run_blocks(void *argument)
{
    runner *own = argument;
    while (!atomic_load_explicit(&own->run->stop.is_wanted, memory_order_relaxed)) {
        if (has_room(own) && (own->left_count > 0 || take_blocks(own)))
            start_next_block(own);
        else if (own->paused)
            sched_yield();
        else
            return;
        continue_paused_blocks(own);
    }
}

static void run_part(runner *own)
{
    shared_run *run = own->run;
    own->multiprocessor = atomic_fetch_add(&run->runner_count, 1) % count_cores(run->launch);
    plw_cpu_run_guarded(run_blocks, own, run->launch->checks ? &run->stop : NULL);

    if (plw_cpu_current_block)
        push(&own->ready, plw_cpu_current_block);
    plw_cpu_current_block = NULL;
    while (own->paused || own->ready) {
        plw_cpu_block *block = pop(own->paused ? &own->paused : &own->ready);
        plw_cpu_block_trim(block);
        push(&spare_blocks, block);
    }
}

static void help(void *run)
{
    run_part(&(runner){.run = run});
}

void plw_cpu_grid_run(const plw_cpu_grid *launch)
{
    const uint32_t *extent = &launch->frame.indices[__PLW_GRID_DIM_X];
    shared_run run = {
        .launch = launch,
        .block_count = (uint64_t)extent[0] * extent[1] * extent[2],
        .job = {.work = help, .context = &run},
    };
    run.share = PLW_MAX(run.block_count / count_cores(launch) / SHARES_PER_CORE, 1);

    uint64_t start = plw_now_nanoseconds();
    run.helpers_due = start + LATE_HELPER_NANOSECONDS;
    plw_cpu_grid_barrier_init(&run.barrier, run.block_count);
    runner own = {.run = &run, .alone_until = start + BRIEF_NANOSECONDS};
    if (run.block_count == 1)
        own.alone_until = UINT64_MAX;
    else if (!launch->kernel->was_brief || launch->is_cooperative)
        invite_helpers(&own);
    run_part(&own);
    if (run.block_count > 1 && own.started_count > 0) {
        double each = (double)(plw_now_nanoseconds() - start) / (double)own.started_count;
        launch->kernel->was_brief = each * (double)run.block_count < BRIEF_NANOSECONDS;
    }
    if (own.alone_until == 0)
        plw_cpu_pool_withdraw(launch->pool, &run.job);

    if (launch->checks)
        plw_cpu_checks_end(launch->checks, run.stop.reason, run.stop.message);
    free(run.stop.message);
}
