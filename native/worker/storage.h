/* Device memory that a client holds.
 *
 * It is zeroed at first use and not at allocation, and only where that use does not overwrite it,
 * so that storage which is uploaded to, or never used, costs no fill. Every queue waits for that
 * first work, whichever queue it ran on.
 *
 * Once its address is known, it is exposed: any kernel may use it without naming it. */
#ifndef PLW_WORKER_STORAGE_H
#define PLW_WORKER_STORAGE_H

#include "native/worker/device.h"

typedef struct plw_storage {
    plw_worker_device *device;
    plw_block *block;                 /* NULL if the size is zero */
    struct plw_worker_module *module; /* whose variable it is, or NULL for the pool's memory */
    uint64_t size;
    uint64_t initialized; /* the bytes before this have their first contents on the way */
    plw_point ready;      /* when they have them */
    bool was_used;
    bool was_shared; /* by queues whose work may overlap */
    bool is_exposed;
    plw_list unready_link;
    plw_live_range live;
    struct plw_mapping *mapping; /* if it mirrors the client's memory */
    struct plw_joint *joint;     /* if another session has it too */
} plw_storage;

/* A checked range of a storage. */
typedef struct plw_range {
    plw_storage *storage;
    uint64_t offset;
    uint64_t size;
} plw_range;

plw_status plw_range_find(plw_wire_handle storage, uint64_t offset, uint64_t size, plw_range *out);

static inline plw_memory_ref plw_range_start(plw_range range)
{
    const plw_block *block = range.storage->block;
    if (!block)
        return (plw_memory_ref){0};
    return (plw_memory_ref){block->start.memory, block->start.offset + range.offset};
}

bool plw_ranges_overlap(plw_range a, plw_range b);

/* Makes the storage as if newly allocated. All of its earlier work must be ordered before the last.
 */
void plw_storage_renew(plw_storage *storage);

/* For a range that a kernel is about to write. That kernel could reach what the block held anyway.
 */
void plw_storage_forgo_zeroing(plw_range range);

void plw_storage_expose(plw_range range);

/* Orders the queue after the first contents of every exposed storage, for a kernel. */
plw_status plw_storages_begin_unnamed_use(plw_queue *queue);

/* Work on a storage goes between one of the first two and the matching one of the last two. */
plw_status plw_storage_begin_use(plw_storage *storage, plw_queue *queue);
plw_status plw_storage_begin_overwrite(plw_range range, plw_queue *queue);
void plw_storage_end_use(plw_storage *storage, plw_queue *queue);
void plw_storage_end_overwrite(plw_range range, plw_queue *queue);

#endif
