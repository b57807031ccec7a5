/* The life of a checked launch and of its blocks. */
#include "native/backends/cpu/checks/checks.h"

#include "native/backends/cpu/checks/arena.h"
#include "native/backends/cpu/checks/heap.h"
#include "native/backends/cpu/checks/objects.h"
#include "native/backends/cpu/checks/order.h"
#include "native/backends/cpu/checks/report.h"
#include "native/backends/cpu/checks/shadow.h"
#include "native/backends/cpu/checks/shared.h"

#include <stdio.h>
#include <stdlib.h>

enum {
    MIN_TIME_BITS = 4,
    /* Of the worker's limit, the rest is left for modules, stacks and what kernels malloc. */
    USABLE_QUARTERS = 3,
};

/* The states that this thread has done with, for the launch with that serial. */
static _Thread_local struct {
    uint64_t serial;
    plw_cpu_block_checks *first;
} idle;

static unsigned count_bits(uint64_t value)
{
    return value == 0 ? 0 : 64 - (unsigned)__builtin_clzll(value);
}

static void free_checks(plw_cpu_checks *checks)
{
    while (checks->blocks) {
        plw_cpu_block_checks *block = checks->blocks;
        checks->blocks = block->next;
        plw_arena_free(&block->arena);
        free(block);
    }
    pthread_mutex_destroy(&checks->mutex);
    free(checks->objects);
    free(checks->regions);
    free(checks);
}

static const plw_cpu_check_uses *find_uses(const plw_cpu_kernel *kernel)
{
    char *name;
    if (asprintf(&name, PLW_CPU_CHECK_USES_PREFIX "%s", kernel->symbol) < 0)
        return NULL;
    const plw_cpu_check_uses *uses = plw_cpu_module_symbol(kernel->module, name);
    free(name);
    return uses;
}

plw_status plw_cpu_checks_create(const plw_backend_host *host, const plw_cpu_kernel *kernel,
                                 const plw_launch *launch, plw_cpu_checks **checks,
                                 plw_error *error)
{
    static uint64_t last_serial;
    const plw_cpu_check_tables *tables =
        plw_cpu_module_symbol(kernel->module, PLW_CPU_CHECK_TABLES_SYMBOL);
    const plw_cpu_check_uses *uses = find_uses(kernel);
    if (!tables || !uses)
        return plw_fail(error, PLW_ERROR_LAUNCH_ERROR, "its module lacks the tables for checks");

    unsigned time_shift = PLW_CPU_SITE_SHIFT + count_bits(tables->site_count);
    unsigned block_bits = count_bits((uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2]);
    if (block_bits + MIN_TIME_BITS + time_shift > 64)
        return plw_fail(error, PLW_ERROR_LAUNCH_ERROR, "its grid is too large to be checked");

    plw_cpu_checks *created = malloc(sizeof *created);
    if (!created)
        return plw_fail_memory(error);
    *created = (plw_cpu_checks){
        .host = host,
        .kernel = kernel,
        .tables = tables,
        .serial = ++last_serial,
        .ticket = launch->ticket,
        .memory_limit = host->memory_limit() / 4 * USABLE_QUARTERS,
        .grid = {launch->grid[0], launch->grid[1], launch->grid[2]},
        .block = {launch->block[0], launch->block[1], launch->block[2]},
        .thread_count = launch->block[0] * launch->block[1] * launch->block[2],
        .arguments_size = launch->arguments_size,
        .time_shift = time_shift,
        .block_shift = 64 - block_bits,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
    };
    if (!plw_objects_list(created, launch, uses)) {
        free_checks(created);
        return plw_fail_memory(error);
    }
    *checks = created;
    return PLW_OK;
}

void plw_cpu_checks_end(plw_cpu_checks *checks, plw_reason reason, const char *failure)
{
    if (failure) {
        plw_status status = checks->stop_status;
        plw_error error;
        plw_error_set(&error, status != PLW_OK ? status : PLW_ERROR_DEVICE_FAULT, "%s", failure);
        error.reason = reason;
        checks->host->abandon(checks->ticket, &error);
    }
    free_checks(checks);
}

static plw_cpu_block_checks *take_state(plw_cpu_checks *checks, uint64_t block_number)
{
    if (idle.serial != checks->serial)
        idle.first = NULL;
    idle.serial = checks->serial;
    for (plw_cpu_block_checks **link = &idle.first; *link; link = &(*link)->next_idle) {
        plw_cpu_block_checks *block = *link;
        if (block->began >> checks->block_shift <= block_number) {
            *link = block->next_idle;
            return block;
        }
    }
    plw_cpu_block_checks *block = calloc(1, sizeof *block);
    if (!block)
        plw_report_exhaustion(&(plw_cpu_block_checks){.launch = checks}, PLW_ERROR_OUT_OF_MEMORY,
                              "the machine is out of memory");
    block->launch = checks;
    block->sites = checks->tables->sites;
    block->who_mask = (1ULL << checks->time_shift) - 1;
    plw_lock_launch(block);
    block->next = checks->blocks;
    checks->blocks = block;
    plw_unlock_launch(block);
    return block;
}

plw_cpu_block_checks *plw_cpu_checks_begin_block(plw_cpu_checks *checks, plw_cpu_frame *frame)
{
    const uint32_t *index = &frame->indices[__PLW_BLOCK_X];
    uint64_t number =
        ((uint64_t)index[2] * checks->grid[1] + index[1]) * checks->grid[0] + index[0];
    plw_cpu_block_checks *block = take_state(checks, number);
    block->frame = frame;
    plw_order_begin(block, number);
    plw_objects_place(block);
    plw_shared_begin(block);
    return block;
}

void plw_cpu_checks_end_block(plw_cpu_block_checks *block)
{
    plw_shadow_flush(block);
    plw_shared_settle(block);
    block->next_idle = idle.first;
    idle.first = block;
}

/* The optimiser may copy a barrier, so it is lines that must agree, and not points. */
static void check_lines(plw_cpu_block_checks *block, const uint32_t *lanes, const uint16_t *points)
{
    const plw_cpu_point *first = NULL;
    for (uint32_t rank = 0; rank < block->launch->thread_count; rank++) {
        if (!(lanes[rank / PLW_CPU_WARP_SIZE] >> rank % PLW_CPU_WARP_SIZE & 1))
            continue;
        const plw_cpu_point *own = &block->launch->kernel->entry->points[points[rank]];
        if (own == first || own->line == 0)
            continue;
        if (!first)
            first = own;
        else if (own->line != first->line || strcmp(own->file, first->file) != 0)
            plw_report_parted_barrier(block, first, own, rank);
    }
}

void plw_cpu_checks_pass_barrier(plw_cpu_block_checks *block, const uint32_t *lanes,
                                 const uint16_t *points)
{
    if (points)
        check_lines(block, lanes, points);
    plw_shadow_flush(block);
    plw_shared_settle(block);
    plw_order_pass_barrier(block);
}

void plw_cpu_checks_arrive(plw_cpu_block_checks *block, uint32_t barrier, uint32_t warp,
                           uint32_t lanes)
{
    plw_shadow_flush(block);
    plw_order_arrive(block, barrier, warp, lanes);
}

void plw_cpu_checks_pass_named_barrier(plw_cpu_block_checks *block, uint32_t barrier,
                                       const uint32_t *lanes)
{
    plw_shadow_flush(block);
    plw_order_pass_named_barrier(block, barrier, lanes);
}

void plw_cpu_checks_pass_in_warp(plw_cpu_block_checks *block, uint32_t warp, uint32_t lanes,
                                 uint32_t kind)
{
    if (kind < __PLW_SYNC_WARP || kind > __PLW_WARP_FUNCTION)
        return;
    plw_shadow_flush(block);
    plw_order_pass_in_warp(block, warp, lanes);
}

/* The barrier counts as a flag, at an address that no kernel has. Rounds take turns with two, or a
 * slow block would also learn of what a quick one did before its next arrival. */
static plw_access flag_of_round(uint64_t round)
{
    return (plw_access){(1 + round % 2) * PLW_CPU_WORD_BYTES, PLW_CPU_WORD_BYTES, .who = 0};
}

void plw_cpu_checks_arrive_in_grid(plw_cpu_block_checks *block, uint64_t round)
{
    const plw_access flag = flag_of_round(round);
    plw_shadow_flush(block);
    plw_order_fence(block, 0, true);
    plw_order_release(block, &flag, false);
}

void plw_cpu_checks_pass_grid(plw_cpu_block_checks *block, uint64_t round)
{
    const plw_access flag = flag_of_round(round);
    plw_shadow_flush(block);
    plw_order_acquire(block, &flag, false);
}

void *plw_cpu_checks_allocate(uint64_t size)
{
    void *bytes = malloc(size);
    if (!bytes || plw_heap_add((uintptr_t)bytes, size))
        return bytes;
    free(bytes);
    return NULL;
}

void plw_cpu_checks_release(plw_cpu_block_checks *block, void *bytes)
{
    if (block)
        plw_shadow_flush(block);
    if (bytes && !plw_heap_remove((uintptr_t)bytes) && block)
        plw_report_bad_free(block);
    free(bytes);
}
