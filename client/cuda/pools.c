#include "client/cuda/pools.h"

#include "client/cuda/spares.h"

#include <stdlib.h>

enum {
    REUSE_POLICY_COUNT = cudaMemPoolReuseAllowInternalDependencies,
    /* Between two waits, a pool keeps this much whatever its threshold. */
    BRIEFLY_KEPT_BYTES = 256 << 20,
    KEPT_BLOCKS_MAX = 1024,
};

typedef struct block {
    plw_list link;
    plw_address start;
    uint64_t size;
    plw_tensor tensor;
    uint64_t stream;
} block;

struct plw_cuda_pool {
    plw_list link;
    plw_address handle; /* zero once it is destroyed */
    int device;
    bool is_open_to[PLW_CUDART_DEVICES_MAX];
    uint64_t max_size;
    uint64_t release_threshold;
    /* They allow reuse between streams, which these pools do not need to make. */
    bool is_reuse_forbidden[REUSE_POLICY_COUNT];
    plw_list kept; /* the oldest first */
    size_t kept_count;
    uint64_t kept_bytes, used, used_high, reserved_high;
};

static plw_list pools = {&pools, &pools};
static plw_cuda_pool *default_pools[PLW_CUDART_DEVICES_MAX], *chosen_pools[PLW_CUDART_DEVICES_MAX];

static plw_cuda_pool *create(int device, uint64_t max_size)
{
    static plw_address last_handle;
    plw_cuda_pool *pool = plw_cudart_allocate(sizeof *pool);
    pool->handle = ++last_handle;
    pool->device = device;
    pool->is_open_to[device] = true;
    pool->max_size = max_size > 0 ? max_size : UINT64_MAX;
    plw_list_init(&pool->kept);
    plw_list_append(&pools, &pool->link);
    return pool;
}

static plw_cuda_pool *default_pool(int device)
{
    if (!default_pools[device])
        default_pools[device] = create(device, 0);
    return default_pools[device];
}

static plw_cuda_pool *current_pool(int device)
{
    return chosen_pools[device] ? chosen_pools[device] : default_pool(device);
}

int plw_pool_find(plw_address handle, plw_cuda_pool **out)
{
    PLW_LIST_EACH (at, &pools) {
        *out = PLW_CONTAINER(at, plw_cuda_pool, link);
        if (handle != 0 && (*out)->handle == handle)
            return cudaSuccess;
    }
    return cudaErrorInvalidValue;
}

static uint64_t reserved(const plw_cuda_pool *pool)
{
    return pool->used + pool->kept_bytes;
}

static void forget_block(plw_cuda_pool *pool, block *kept)
{
    pool->kept_bytes -= kept->size;
    pool->kept_count--;
    plw_list_remove(&kept->link);
    free(kept);
}

static void release_oldest(plw_cuda_pool *pool)
{
    block *oldest = PLW_CONTAINER(plw_list_pop(&pool->kept), block, link);
    plw_cudart_insist(plw_tensor_free(oldest->tensor));
    forget_block(pool, oldest);
}

static void trim(plw_cuda_pool *pool, uint64_t most_reserved)
{
    while (pool->kept_count > 0 && reserved(pool) > most_reserved)
        release_oldest(pool);
}

static void free_if_finished(plw_cuda_pool *pool)
{
    if (pool->handle != 0 || pool->used > 0)
        return;
    plw_list_remove(&pool->link);
    free(pool);
}

/* Its allocations outlive it. */
static void destroy(plw_cuda_pool *pool)
{
    if (chosen_pools[pool->device] == pool)
        chosen_pools[pool->device] = NULL;
    trim(pool, 0);
    pool->handle = 0;
    free_if_finished(pool);
}

int plw_pool_for_allocation(plw_address handle, int device, plw_cuda_pool **out)
{
    if (handle != 0)
        return plw_pool_find(handle, out);
    *out = current_pool(device);
    return cudaSuccess;
}

int plw_pool_device(const plw_cuda_pool *pool)
{
    return pool->device;
}

bool plw_pool_is_open_to(const plw_cuda_pool *pool, int device)
{
    return pool->is_open_to[device];
}

void plw_pool_set_open_to(plw_cuda_pool *pool, int device, bool is_open)
{
    pool->is_open_to[device] = is_open;
}

bool plw_pool_reuse(plw_cuda_pool *pool, plw_stream stream, plw_region *region)
{
    for (plw_list *at = pool->kept.previous; at != &pool->kept; at = at->previous) {
        block *kept = PLW_CONTAINER(at, block, link);
        if (kept->size != region->size || kept->stream != stream.id)
            continue;
        region->start = kept->start;
        region->tensor = kept->tensor;
        forget_block(pool, kept);
        return true;
    }
    return false;
}

bool plw_pool_make_room(plw_cuda_pool *pool, uint64_t size)
{
    if (size > pool->max_size - pool->used)
        return false;
    trim(pool, pool->max_size - size);
    trim(pool, PLW_MAX(pool->release_threshold, pool->used + BRIEFLY_KEPT_BYTES));
    return true;
}

void plw_pool_note_allocated(const plw_region *region)
{
    plw_cuda_pool *pool = region->pool;
    pool->used += region->size;
    pool->used_high = PLW_MAX(pool->used_high, pool->used);
    pool->reserved_high = PLW_MAX(pool->reserved_high, reserved(pool));
}

void plw_pool_note_freed(plw_region *region, const plw_stream *stream)
{
    plw_cuda_pool *pool = region->pool;
    pool->used -= region->size;
    /* A checked kernel must find freed memory gone, and each run of a solution begins alike. */
    if (!stream || pool->handle == 0 || cudart.is_checked || cudart.is_solution) {
        free_if_finished(pool);
        return;
    }
    if (pool->kept_count == KEPT_BLOCKS_MAX)
        release_oldest(pool);
    block *kept = plw_cudart_allocate(sizeof *kept);
    *kept = (block){.start = region->start, region->size, region->tensor, stream->id};
    region->tensor = (plw_tensor){0};
    plw_list_append(&pool->kept, &kept->link);
    pool->kept_bytes += kept->size;
    pool->kept_count++;
}

void plw_pools_trim(void)
{
    PLW_LIST_EACH (at, &pools) {
        plw_cuda_pool *pool = PLW_CONTAINER(at, plw_cuda_pool, link);
        trim(pool, pool->release_threshold);
    }
}

bool plw_pools_relieve(plw_status status)
{
    if (status != PLW_ERROR_OUT_OF_MEMORY && status != PLW_ERROR_QUOTA_EXCEEDED)
        return false;
    bool had_any = plw_spares_release();
    PLW_LIST_EACH (at, &pools) {
        plw_cuda_pool *pool = PLW_CONTAINER(at, plw_cuda_pool, link);
        had_any |= pool->kept_count > 0;
        trim(pool, 0);
    }
    return had_any;
}

void plw_pools_reset(int device)
{
    default_pools[device] = NULL;
    PLW_LIST_EACH (at, &pools) {
        plw_cuda_pool *pool = PLW_CONTAINER(at, plw_cuda_pool, link);
        if (pool->device == device)
            destroy(pool);
    }
}

int plw_cuda_pool_create(plw_address out, int device, __plw_size max_size)
{
    if (plw_cudart_check_device(device) != cudaSuccess)
        return cudaErrorInvalidValue;
    CUDA_TRY(plw_cudart_give_long(out, 0));
    return plw_cudart_give_long(out, create(device, max_size)->handle);
}

int plw_cuda_pool_destroy(plw_address handle)
{
    plw_cuda_pool *pool;
    CUDA_TRY(plw_pool_find(handle, &pool));
    if (pool == default_pools[pool->device])
        return cudaErrorInvalidValue;
    destroy(pool);
    return cudaSuccess;
}

int plw_cuda_pool_of_device(plw_address out, int device, int is_default)
{
    CUDA_TRY(plw_cudart_check_device(device));
    return plw_cudart_give_long(out, (is_default ? default_pool : current_pool)(device)->handle);
}

int plw_cuda_pool_choose(int device, plw_address handle)
{
    plw_cuda_pool *pool;
    CUDA_TRY(plw_cudart_check_device(device));
    CUDA_TRY(plw_pool_find(handle, &pool));
    if (pool->device != device)
        return cudaErrorInvalidValue;
    chosen_pools[device] = pool;
    return cudaSuccess;
}

static bool is_reuse_policy(int attribute)
{
    return attribute >= 1 && attribute <= REUSE_POLICY_COUNT;
}

int plw_cuda_pool_get(plw_address out, plw_address handle, int attribute)
{
    plw_cuda_pool *pool;
    CUDA_TRY(plw_pool_find(handle, &pool));
    if (is_reuse_policy(attribute))
        return plw_cudart_give_word(out, !pool->is_reuse_forbidden[attribute - 1]);
    switch (attribute) {
    case cudaMemPoolAttrReleaseThreshold:
        return plw_cudart_give_long(out, pool->release_threshold);
    case cudaMemPoolAttrReservedMemCurrent:
        return plw_cudart_give_long(out, reserved(pool));
    case cudaMemPoolAttrReservedMemHigh:
        return plw_cudart_give_long(out, pool->reserved_high);
    case cudaMemPoolAttrUsedMemCurrent:
        return plw_cudart_give_long(out, pool->used);
    case cudaMemPoolAttrUsedMemHigh:
        return plw_cudart_give_long(out, pool->used_high);
    default:
        return cudaErrorInvalidValue;
    }
}

int plw_cuda_pool_set(plw_address handle, int attribute, plw_address value)
{
    plw_cuda_pool *pool;
    uint64_t number = 0;
    CUDA_TRY(plw_pool_find(handle, &pool));
    CUDA_TRY(
        plw_cudart_take(value, &number, is_reuse_policy(attribute) ? sizeof(int) : sizeof number));
    if (is_reuse_policy(attribute))
        pool->is_reuse_forbidden[attribute - 1] = number == 0;
    else if (attribute == cudaMemPoolAttrReleaseThreshold)
        pool->release_threshold = number;
    else if (attribute == cudaMemPoolAttrReservedMemHigh && number == 0)
        pool->reserved_high = reserved(pool);
    else if (attribute == cudaMemPoolAttrUsedMemHigh && number == 0)
        pool->used_high = pool->used;
    else
        return cudaErrorInvalidValue;
    return cudaSuccess;
}

int plw_cuda_pool_trim(plw_address handle, __plw_size kept)
{
    plw_cuda_pool *pool;
    CUDA_TRY(plw_pool_find(handle, &pool));
    while (pool->kept_count > 0 &&
           reserved(pool) - PLW_CONTAINER(pool->kept.next, block, link)->size >= kept)
        release_oldest(pool);
    return cudaSuccess;
}
