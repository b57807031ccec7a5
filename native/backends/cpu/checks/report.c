#include "native/backends/cpu/checks/report.h"

#include "native/backends/cpu/fault.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>

enum {
    NULL_PAGE_BYTES = 64 << 10,
};

typedef struct phrase {
    char text[280];
} phrase;

PLW_PRINTF(1) static phrase say(const char *format, ...)
{
    phrase said;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(said.text, sizeof said.text, format, arguments);
    va_end(arguments);
    return said;
}

PLW_PRINTF(4)
static _Noreturn void stop(plw_cpu_block_checks *block, plw_status status, plw_reason reason,
                           const char *format, ...)
{
    char cause[sizeof(plw_error)];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);

    plw_error failure;
    plw_error_set(&failure, status, "kernel %.200s %s", block->launch->kernel->name, cause);
    atomic_compare_exchange_strong(&block->launch->stop_status, &(plw_status){PLW_OK}, status);
    plw_drop_locks(block);
    plw_cpu_stop_launch(reason, failure.message);
}

static phrase name_index(uint64_t position, const uint32_t extent[3])
{
    uint64_t row = position / extent[0];
    return say("(%" PRIu64 ", %" PRIu64 ", %" PRIu64 ")", position % extent[0], row % extent[1],
               row / extent[1]);
}

static phrase name_thread(const plw_cpu_checks *launch, plw_stamp stamp, uint32_t rank)
{
    uint64_t block_number = (stamp >> launch->block_shift) - 1;
    return say("in block %s, thread %s", name_index(block_number, launch->grid).text,
               name_index(rank, launch->block).text);
}

static phrase name_whereabouts(const plw_cpu_block_checks *block, plw_stamp stamp)
{
    const plw_cpu_site *site = plw_site_of(block, stamp);
    phrase thread = name_thread(block->launch, stamp, plw_rank_of(stamp));
    return site->line == 0 ? thread : say("at %.160s:%u %s", site->file, site->line, thread.text);
}

static phrase name_object(const plw_object *object)
{
    switch (object->space) {
    case PLW_CPU_SHARED_VARIABLE:
        return say("the shared variable %.100s", object->name);
    case PLW_CPU_DYNAMIC_SHARED:
        return say("the dynamic shared memory");
    case PLW_CPU_LOCAL_ARRAY:
        return *object->name ? say("the local variable %.100s", object->name)
                             : say("a local variable");
    case PLW_CPU_ARGUMENT:
        return say("the argument %.100s", object->name);
    case PLW_CPU_TENSOR:
        return say("a tensor");
    case PLW_CPU_ALLOCATION:
        return say("a block from malloc");
    case PLW_CPU_OTHER_MODULE:
        return say("another module's variables");
    default:
        return *object->name ? say("the variable %.100s", object->name) : say("a constant");
    }
}

static phrase name_position(const plw_object *object, uintptr_t address)
{
    return say("byte offset %" PRId64 " of %s, whose size is %" PRIu64,
               (int64_t)(address - object->start), name_object(object).text, object->size);
}

static const char *name_verb(const plw_cpu_site *site)
{
    return site->flags & PLW_CPU_WRITES ? "wrote" : "read";
}

static _Noreturn void stop_access(plw_cpu_block_checks *block, const plw_access *access,
                                  plw_reason reason, const char *how, phrase detail)
{
    plw_stamp stamp = block->now | access->who;
    stop(block, PLW_ERROR_DEVICE_FAULT, reason, "%s %" PRIu64 " byte%s %s (%s) %s",
         name_verb(plw_site_of(block, stamp)), access->size, access->size == 1 ? "" : "s", how,
         detail.text, name_whereabouts(block, stamp).text);
}

void plw_report_bad_address(plw_cpu_block_checks *block, const plw_object *object,
                            const plw_access *access)
{
    phrase address = say("address 0x%" PRIxPTR, access->address);
    if (object && object->start == 0)
        stop_access(block, access, PLW_REASON_NONE, "through a null pointer",
                    say("%s is null or an empty tensor", name_object(object).text));
    if (access->address < NULL_PAGE_BYTES)
        stop_access(block, access, PLW_REASON_NONE, "through a null pointer", address);
    if (object)
        stop_access(block, access, PLW_REASON_OUT_OF_BOUNDS, "out of bounds",
                    name_position(object, access->address));
    uint64_t shared_offset = access->address - (uintptr_t)block->shared;
    uint64_t dynamic_offset = block->launch->kernel->entry->dynamic_shared_offset;
    if (shared_offset < dynamic_offset + PLW_CPU_MAX_SHARED_BYTES)
        stop_access(block, access, PLW_REASON_OUT_OF_BOUNDS, "out of bounds",
                    say("shared address %" PRIu64 ", which is in no variable", shared_offset));
    stop_access(block, access, PLW_REASON_NONE, "through a wild pointer, or one to freed memory",
                address);
}

void plw_report_misalignment(plw_cpu_block_checks *block, const plw_object *object,
                             const plw_access *access)
{
    phrase how = say("at a misaligned address, which must be a multiple of %u",
                     plw_site_of(block, access->who)->alignment);
    stop_access(block, access, PLW_REASON_NONE, how.text, name_position(object, access->address));
}

void plw_report_constant_write(plw_cpu_block_checks *block, const plw_object *object,
                               const plw_access *access)
{
    stop_access(block, access, PLW_REASON_NONE, "of constant memory",
                name_position(object, access->address));
}

void plw_report_unwritten_read(plw_cpu_block_checks *block, const plw_object *object,
                               const plw_access *access)
{
    stop_access(block, access, PLW_REASON_NONE,
                "of uninitialized shared memory, which was never written",
                name_position(object, access->address));
}

static const char *name_racing_verb(const plw_cpu_site *site)
{
    bool is_atomic = (site->flags & (PLW_CPU_IS_STRONG | PLW_CPU_IS_VOLATILE)) == PLW_CPU_IS_STRONG;
    return is_atomic && site->flags & PLW_CPU_WRITES ? "wrote atomically" : name_verb(site);
}

static const char *name_remedy(const plw_cpu_block_checks *block, plw_stamp a, plw_stamp b)
{
    const plw_cpu_checks *launch = block->launch;
    if (plw_time_of(block, a) == plw_end_of_time(block))
        return "the first is an asynchronous copy that its thread has not waited for";
    bool is_between_blocks = a >> launch->block_shift != b >> launch->block_shift;
    unsigned flags = plw_site_of(block, a)->flags | plw_site_of(block, b)->flags;
    if (is_between_blocks && flags & PLW_CPU_IS_FOR_BLOCK)
        return "an atomic of a block's scope is not atomic between blocks";
    if (is_between_blocks)
        return "between blocks, only a fence and a flag do that";
    if (plw_rank_of(a) / PLW_CPU_WARP_SIZE != plw_rank_of(b) / PLW_CPU_WARP_SIZE)
        return "a __syncthreads() may be missing";
    return "even the lanes of a warp need __syncthreads() or __syncwarp()";
}

void plw_report_race(plw_cpu_block_checks *block, const plw_object *object, uint64_t offset,
                     plw_stamp earlier, plw_stamp later)
{
    stop(block, PLW_ERROR_DEVICE_FAULT, PLW_REASON_DATA_RACE,
         "has a race on byte offset %" PRIu64 " of %s: it %s %s, and %s %s, with nothing to order "
         "the two; %s",
         offset, name_object(object).text, name_racing_verb(plw_site_of(block, earlier)),
         name_whereabouts(block, earlier).text, name_racing_verb(plw_site_of(block, later)),
         name_whereabouts(block, later).text, name_remedy(block, earlier, later));
}

void plw_report_parted_barrier(plw_cpu_block_checks *block, const plw_cpu_point *others,
                               const plw_cpu_point *own, uint32_t rank)
{
    stop(block, PLW_ERROR_DEVICE_FAULT, PLW_REASON_NONE,
         "has a barrier that can never be met: other threads wait at %.200s:%u, and this one waits "
         "at %.200s:%u %s",
         others->file, others->line, own->file, own->line,
         name_thread(block->launch, block->now, rank).text);
}

void plw_report_bad_free(plw_cpu_block_checks *block)
{
    uint32_t rank = block->frame->indices[__PLW_THREAD_RANK];
    stop(block, PLW_ERROR_DEVICE_FAULT, PLW_REASON_NONE,
         "freed a pointer that malloc did not give, or freed it twice, %s",
         name_thread(block->launch, block->now, rank).text);
}

void plw_report_exhaustion(plw_cpu_block_checks *block, plw_status status, const char *why)
{
    stop(block, status, PLW_REASON_NONE,
         "is too large to be checked: %s; launch less, or compile it unchecked", why);
}
