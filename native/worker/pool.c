#include "native/worker/pool.h"

#include "native/ipc/process.h"
#include "native/worker/counters.h"
#include "native/worker/failure.h"
#include "native/worker/task.h"

#include <inttypes.h>
#include <stdlib.h>

#define MIB (UINT64_C(1) << 20)

enum {
    GRANULE = 256,
    CLASSES_PER_DOUBLING = 4,
    SLAB_BLOCKS_MAX = 64,
    CANDIDATES_MAX = 16,
    BRIEF_CACHING_MICROSECONDS = 200 * 1000,
};

static const uint64_t SLAB_SIZE = 2 * MIB;
/* Above this, rounding up to a class would waste too much, and sizes are multiples of a slab. */
static const uint64_t CLASS_ROUNDING_MAX = 8 * MIB;
/* A pool may always cache this much, and as much as its tensors have ever held. */
static const uint64_t CACHE_ALLOWANCE = 256 * MIB;

typedef struct plw_segment {
    plw_list link;
    uint64_t size;
    size_t block_count;
    size_t blocks_in_use;
    plw_block blocks[];
} plw_segment;

static uint64_t round_up(uint64_t size, uint64_t step)
{
    return (size + step - 1) / step * step;
}

static unsigned floor_log2(uint64_t value)
{
    return 63 - (unsigned)__builtin_clzll(value);
}

static uint64_t class_step(uint64_t size)
{
    return (UINT64_C(1) << floor_log2(size)) / CLASSES_PER_DOUBLING;
}

static uint64_t block_size_for(uint64_t size)
{
    return round_up(size,
                    size > CLASS_ROUNDING_MAX ? SLAB_SIZE : PLW_MAX(class_step(size), GRANULE));
}

static plw_list *free_list(plw_pool *pool, uint64_t block_size)
{
    uint64_t step_in_doubling = block_size / class_step(block_size) - CLASSES_PER_DOUBLING;
    return &pool->free_blocks[floor_log2(block_size) * CLASSES_PER_DOUBLING + step_in_doubling];
}

/* When memory was last freed that should not go on being cached, or zero. */
static uint64_t freed_at;

void plw_pools_init(void)
{
    freed_at = 0;
}

void plw_pool_init(plw_pool *pool)
{
    plw_list_init(&pool->segments);
    for (size_t i = 0; i < PLW_POOL_CLASSES; i++)
        plw_list_init(&pool->free_blocks[i]);
}

static plw_block *find_cached(plw_queue *queue, uint64_t block_size)
{
    size_t tried = 0;
    PLW_LIST_EACH (at, free_list(&queue->device->pool, block_size)) {
        plw_block *block = PLW_CONTAINER(at, plw_block, link);
        if (block->size >= block_size &&
            (block->busy_until.queue == queue || plw_point_is_reached(block->busy_until)))
            return block;
        if (++tried == CANDIDATES_MAX)
            break;
    }
    return NULL;
}

static bool is_unused(const plw_segment *segment)
{
    for (size_t i = 0; segment->blocks_in_use == 0 && i < segment->block_count; i++) {
        if (!plw_point_is_reached(segment->blocks[i].busy_until))
            return false;
    }
    return segment->blocks_in_use == 0;
}

static plw_status claim(plw_worker_device *device, uint64_t more, plw_error *error)
{
    const plw_pool *pool = &device->pool;
    return plw_claim_memory(device, pool->reserved + pool->runtime_held + more, error);
}

void plw_pool_lower_claim(plw_worker_device *device)
{
    plw_error impossible;
    claim(device, 0, &impossible);
}

void plw_pool_trim(plw_worker_device *device, uint64_t reserved)
{
    if (device->traits.synchronizes && !plw_device_is_idle(device)) {
        freed_at = plw_now_microseconds();
        return;
    }
    PLW_LIST_EACH (at, &device->pool.segments) {
        plw_segment *segment = PLW_CONTAINER(at, plw_segment, link);
        if (device->pool.reserved <= reserved || !is_unused(segment))
            continue;
        for (size_t i = 0; i < segment->block_count; i++)
            plw_list_remove(&segment->blocks[i].link);
        device->backend->release(device->native, segment->blocks[0].start.memory, segment->size);
        device->pool.reserved -= segment->size;
        plw_list_remove(&segment->link);
        free(segment);
    }
    plw_pool_lower_claim(device);
    plw_count_memory(device);
}

void plw_pool_release_unused(plw_worker_device *device)
{
    plw_pool_trim(device, 0);
}

static void release_all_unused(void)
{
    for (uint32_t i = 0; i < plw_assignment.inventory->device_count; i++) {
        if (plw_device_at(i))
            plw_pool_release_unused(plw_device_at(i));
    }
}

void plw_pools_trim_if_asked(void)
{
    if (!plw_channel_take_trim_request(&plw_assignment.channel))
        return;
    for (uint32_t i = 0; i < plw_assignment.inventory->device_count; i++) {
        const plw_device_info *info = &plw_assignment.inventory->devices[i].info;
        if (plw_device_at(i) && (info->is_cpu || info->is_integrated))
            plw_pool_release_unused(plw_device_at(i));
    }
}

uint32_t plw_pools_trim_when_due(void)
{
    if (freed_at == 0)
        return 0;
    uint64_t waited = plw_now_microseconds() - freed_at;
    if (waited < BRIEF_CACHING_MICROSECONDS)
        return (uint32_t)(BRIEF_CACHING_MICROSECONDS - waited);
    if (!plw_list_is_empty(plw_busy_queues()))
        return BRIEF_CACHING_MICROSECONDS;
    freed_at = 0;
    release_all_unused();
    return freed_at == 0 ? 0 : BRIEF_CACHING_MICROSECONDS;
}

static plw_status add_segment(plw_worker_device *device, uint64_t block_size, plw_block **first)
{
    plw_pool *pool = &device->pool;
    size_t count = PLW_MAX(PLW_MIN(SLAB_SIZE / block_size, SLAB_BLOCKS_MAX), 1);
    plw_native_memory *memory = NULL;
    PLW_TRY(claim(device, count * block_size, &plw_command_error));
    PLW_TRY(
        device->backend->allocate(device->native, count * block_size, &memory, &plw_command_error));

    plw_segment *segment = plw_worker_allocate(sizeof *segment + count * sizeof(plw_block));
    segment->size = count * block_size;
    segment->block_count = count;
    for (size_t i = 0; i < count; i++) {
        segment->blocks[i] = (plw_block){
            .segment = segment,
            .start = {memory, i * block_size},
            .size = block_size,
            .is_zeroed = device->traits.allocates_zeroed,
        };
        plw_list_insert_after(free_list(pool, block_size), &segment->blocks[i].link);
    }
    plw_list_append(&pool->segments, &segment->link);
    pool->reserved += segment->size;
    pool->peak_reserved = PLW_MAX(pool->peak_reserved, pool->reserved);
    *first = &segment->blocks[0];
    return PLW_OK;
}

typedef struct session_usage {
    uint64_t charged;
    uint64_t reserved;
} session_usage;

static session_usage usage_of(void)
{
    session_usage usage = {0};
    for (uint32_t i = 0; i < plw_assignment.inventory->device_count; i++) {
        if (plw_device_at(i)) {
            const plw_pool *pool = &plw_device_at(i)->pool;
            usage.charged += pool->charged + pool->runtime_charged;
            usage.reserved += pool->reserved + pool->runtime_held;
        }
    }
    return usage;
}

static uint64_t cache_allowance(const plw_pool *pool)
{
    return PLW_MAX(pool->peak_allocated, CACHE_ALLOWANCE);
}

static bool caches_too_much(const plw_pool *pool)
{
    return pool->reserved - pool->charged > cache_allowance(pool);
}

/* The memory that only unfinished work keeps from being reused or released. */
static uint64_t bytes_freed_under_work(plw_pool *pool)
{
    uint64_t size = pool->being_freed;
    PLW_LIST_EACH (at, &pool->segments) {
        const plw_segment *segment = PLW_CONTAINER(at, plw_segment, link);
        if (segment->blocks_in_use == 0 && !is_unused(segment))
            size += segment->size;
    }
    return size;
}

void plw_pool_trim_before_growing(plw_worker_device *device, uint64_t size)
{
    if (caches_too_much(&device->pool))
        plw_pool_release_unused(device);
    uint64_t limit = plw_assignment.limits->memory_bytes;
    if (limit > 0 && usage_of().reserved + block_size_for(size) > limit)
        release_all_unused();
}

plw_status plw_pool_check_size(const plw_worker_device *device, uint64_t size, plw_error *error)
{
    uint64_t limit = plw_assignment.limits->memory_bytes;
    uint64_t charged = limit > 0 ? usage_of().charged : 0;
    if (limit > 0 && (size > limit || charged + round_up(size, GRANULE) > limit))
        return plw_fail(error, PLW_ERROR_QUOTA_EXCEEDED,
                        "%" PRIu64 " bytes, with the %" PRIu64 " in use, would pass this "
                        "session's limit of %" PRIu64 " (limits.memory_bytes)",
                        size, charged, limit);
    uint64_t total = device->entry->info.total_memory;
    if (size > (total > 0 ? total : INT64_MAX / 2))
        return plw_fail(error, PLW_ERROR_OUT_OF_MEMORY,
                        "%" PRIu64 " bytes are more than the memory of %s, which is %" PRIu64, size,
                        device->text, total);
    return PLW_OK;
}

bool plw_pool_is_far_ahead(plw_pool *pool)
{
    return caches_too_much(pool) && bytes_freed_under_work(pool) > cache_allowance(pool);
}

static plw_block *take(plw_worker_device *device, plw_block *block, uint64_t size)
{
    plw_pool *pool = &device->pool;
    plw_list_remove(&block->link);
    block->segment->blocks_in_use++;
    pool->allocated += size;
    pool->charged += round_up(size, GRANULE);
    pool->peak_allocated = PLW_MAX(pool->peak_allocated, pool->allocated);
    plw_count_memory(device);
    return block;
}

plw_block *plw_pool_take_cached(plw_queue *queue, uint64_t size)
{
    plw_block *block = find_cached(queue, block_size_for(size));
    return block ? take(queue->device, block, size) : NULL;
}

plw_status plw_pool_take_new(plw_worker_device *device, uint64_t size, plw_block **out)
{
    PLW_TRY(add_segment(device, block_size_for(size), out));
    take(device, *out, size);
    return PLW_OK;
}

static void mark_free(plw_pool *pool, plw_block *block)
{
    block->segment->blocks_in_use--;
    plw_list_insert_after(free_list(pool, block->size), &block->link);
}

typedef struct later_free {
    plw_task task;
    plw_pool *pool;
    plw_block *block;
} later_free;

static void mark_free_later(plw_task *task)
{
    later_free *later = (later_free *)task;
    later->pool->being_freed -= later->block->size;
    mark_free(later->pool, later->block);
}

void plw_pool_give_back(plw_worker_device *device, plw_block *block, uint64_t size,
                        bool on_any_queue)
{
    device->pool.allocated -= size;
    device->pool.charged -= round_up(size, GRANULE);
    plw_count_memory(device);
    if (plw_assignment.limits->is_rationed)
        freed_at = plw_now_microseconds();
    if (!on_any_queue) {
        mark_free(&device->pool, block);
        return;
    }
    device->pool.being_freed += block->size;
    later_free *later = plw_worker_allocate(sizeof *later);
    *later = (later_free){{.run = mark_free_later}, &device->pool, block};
    if (device->is_reached_by_peers)
        plw_task_follow_all_devices(&later->task);
    else
        plw_task_follow_device(&later->task, device);
    plw_task_start(&later->task);
}

plw_status plw_pool_charge_runtime(plw_worker_device *device, uint64_t size, plw_error *error)
{
    if (size == 0)
        return PLW_OK;
    PLW_TRY(plw_pool_check_size(device, size, error));
    if (claim(device, size, error) != PLW_OK) {
        release_all_unused();
        PLW_TRY(claim(device, size, error));
    }
    device->pool.runtime_charged += size;
    device->pool.runtime_held += size;
    return PLW_OK;
}

void plw_pool_refund_runtime(plw_worker_device *device, uint64_t size)
{
    device->pool.runtime_charged -= size;
}

void plw_pool_release_runtime(plw_worker_device *device, uint64_t size)
{
    device->pool.runtime_held -= size;
    plw_pool_lower_claim(device);
}

void plw_pool_uncharge_runtime(plw_worker_device *device, uint64_t size)
{
    plw_pool_refund_runtime(device, size);
    plw_pool_release_runtime(device, size);
}
