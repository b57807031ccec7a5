/* A device's cache of memory. Sizes fall into classes; a small class is cut from slabs, and a
 * large block is an allocation of its own. Freed blocks are kept until memory is wanted. */
#ifndef PLW_WORKER_POOL_H
#define PLW_WORKER_POOL_H

#include "native/worker/queue.h"

enum {
    PLW_POOL_CLASSES = 256
};

typedef struct plw_block {
    plw_list link;
    struct plw_segment *segment;
    plw_memory_ref start;
    uint64_t size;
    plw_point busy_until; /* its last user's work */
    bool is_zeroed;
} plw_block;

typedef struct plw_pool {
    plw_list segments;
    plw_list free_blocks[PLW_POOL_CLASSES];
    uint64_t allocated;
    uint64_t reserved;
    uint64_t peak_allocated;
    uint64_t peak_reserved;
    uint64_t charged; /* what counts against the session's limit */
    /* What the runtime takes beside the pool, such as modules' variables. Like a tensor, a module
     * is no longer charged once it is freed, but is held until its work is done. */
    uint64_t runtime_charged;
    uint64_t runtime_held;
    uint64_t plans_charged; /* the part of both that is for the plans of libraries */
    uint64_t being_freed;   /* in blocks that were freed, and wait for all of the device's queues */
} plw_pool;

void plw_pools_init(void);
void plw_pool_init(plw_pool *pool);

/* Fails if the session's limit or the device's size rules out so much more. */
plw_status plw_pool_check_size(const plw_worker_device *device, uint64_t size, plw_error *error);

/* NULL if no cached block is ready for the queue. */
plw_block *plw_pool_take_cached(plw_queue *queue, uint64_t size);

/* After the last of its failures, the claim that it made must be lowered. */
plw_status plw_pool_take_new(plw_worker_device *device, uint64_t size, plw_block **out);
void plw_pool_lower_claim(plw_worker_device *device);

/* Whether it caches too much that only unfinished work keeps from being used again. */
bool plw_pool_is_far_ahead(plw_pool *pool);

/* Each returns to the device what is neither in use nor busy: all of it, enough to leave at most
 * `reserved` bytes in the pool, and only if there is need. */
void plw_pool_release_unused(plw_worker_device *device);
void plw_pool_trim(plw_worker_device *device, uint64_t reserved);
void plw_pool_trim_before_growing(plw_worker_device *device, uint64_t size);

/* The block's last work is its `busy_until` or, with `on_any_queue`, all that the device has now.
 */
void plw_pool_give_back(plw_worker_device *device, plw_block *block, uint64_t size,
                        bool on_any_queue);

/* Counts memory that the runtime is about to take against the session's limits. It does not wait,
 * so after a refusal it may succeed once the device is idle. */
plw_status plw_pool_charge_runtime(plw_worker_device *device, uint64_t size, plw_error *error);
/* The two steps of giving such memory back. */
void plw_pool_refund_runtime(plw_worker_device *device, uint64_t size);
void plw_pool_release_runtime(plw_worker_device *device, uint64_t size);
/* Both at once, for memory that no work can be using. */
void plw_pool_uncharge_runtime(plw_worker_device *device, uint64_t size);

/* Gives back cached memory that counts against other sessions, or is too much, a moment after it
 * was freed. Returns the microseconds after which to call this again, or zero. */
uint32_t plw_pools_trim_when_due(void);

/* Gives back what is cached of the host's memory, if another session needs it. */
void plw_pools_trim_if_asked(void);

#endif
