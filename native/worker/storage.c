#include "native/worker/storage.h"

#include "native/worker/allocator.h"
#include "native/worker/commands.h"
#include "native/worker/compile.h"
#include "native/worker/device_open.h"
#include "native/worker/failure.h"
#include "native/worker/joint.h"
#include "native/worker/mapping.h"
#include "native/worker/module.h"
#include "native/worker/reply.h"
#include "native/worker/streams.h"
#include "native/worker/submit.h"

#include <inttypes.h>
#include <stdlib.h>

static void release_storage(void *object)
{
    plw_storage *storage = object;
    plw_list_remove(&storage->live.link);
    plw_list_remove(&storage->unready_link);
    if (storage->mapping) {
        plw_mapping_release(storage->mapping);
        free(storage->block);
    } else if (storage->joint) {
        plw_joint_release(storage->joint);
        free(storage->block);
    } else if (storage->module) {
        plw_worker_module_release(storage->module);
        free(storage->block);
    } else if (storage->block) {
        storage->block->is_zeroed &= !storage->was_used;
        plw_pool_give_back(storage->device, storage->block, storage->size,
                           storage->was_shared || storage->is_exposed);
    }
    free(storage);
}

static const plw_object_class storage_class = {"tensor", release_storage};

static void bind_storage(plw_wire_handle handle, plw_storage *storage)
{
    plw_list_init(&storage->unready_link);
    storage->live.start = plw_range_start((plw_range){storage});
    storage->live.size = storage->size;
    plw_device_note_range(storage->device, &storage->live);
    plw_objects_bind(handle, &storage_class, storage);
}

plw_status plw_on_allocate(const plw_record *command)
{
    plw_msg_allocate allocate = plw_decode_allocate(command);
    plw_worker_device *device;
    plw_queue *queue;
    plw_block *block = NULL;
    PLW_TRY(plw_objects_claim(allocate.storage));
    PLW_TRY(plw_device_get(allocate.device, &device));
    PLW_TRY(plw_stream_find(device, allocate.stream, &queue));
    if (allocate.size > 0)
        PLW_TRY(plw_allocate_block(queue, allocate.size, &block));

    plw_storage *storage = plw_worker_allocate(sizeof *storage);
    storage->device = device;
    storage->block = block;
    storage->size = allocate.size;
    if (block)
        storage->ready = block->busy_until;
    bind_storage(allocate.storage, storage);
    return PLW_OK;
}

plw_status plw_on_bind_global(const plw_record *command)
{
    plw_msg_bind_global bind = plw_decode_bind_global(command);
    plw_worker_module *module;
    PLW_TRY(plw_objects_claim(bind.storage));
    PLW_TRY(plw_worker_module_await(bind.module, &module));
    const plw_worker_device *device = module->device;
    if (bind.global >= module->signatures.global_count || !device->backend->find_global)
        return plw_fail_argument("the module has no variable at position %u", bind.global);
    plw_block found = {0};
    PLW_TRY(device->backend->find_global(device->native, module->native,
                                         &module->signatures.globals[bind.global], &found.start,
                                         &found.size, &plw_command_error));

    plw_storage *storage = plw_worker_allocate(sizeof *storage);
    *storage = (plw_storage){module->device, plw_worker_allocate(sizeof found), module, found.size,
                             .initialized = found.size};
    *storage->block = found;
    module->references++;
    bind_storage(bind.storage, storage);
    return PLW_OK;
}

/* For zeroed memory that is not the pool's. */
static plw_storage *storage_at(plw_worker_device *device, uintptr_t address, uint64_t size)
{
    plw_storage *storage = plw_worker_allocate(sizeof *storage);
    *storage = (plw_storage){device, plw_worker_allocate(sizeof(plw_block)), .size = size,
                             .initialized = size};
    storage->block->start.memory = (plw_native_memory *)address;
    return storage;
}

plw_status plw_on_map_host(const plw_record *command)
{
    plw_msg_map_host map = plw_decode_map_host(command);
    plw_worker_device *device;
    plw_mapping *mapping;
    PLW_TRY(plw_objects_claim(map.storage));
    PLW_TRY(plw_device_get(map.device, &device));
    if (map.size == 0)
        return plw_fail_argument("the size is zero");
    PLW_TRY(plw_mapping_create(device, map.address, map.size, &mapping));

    plw_storage *storage = storage_at(device, map.address, map.size);
    storage->mapping = mapping;
    bind_storage(map.storage, storage);
    return PLW_OK;
}

plw_status plw_on_create_joint(const plw_record *command)
{
    plw_msg_create_joint create = plw_decode_create_joint(command);
    plw_worker_device *device;
    plw_joint *joint;
    PLW_TRY(plw_objects_claim(create.storage));
    PLW_TRY(plw_device_get(create.device, &device));
    PLW_TRY(plw_joint_create(device, create, &joint));

    plw_storage *storage = storage_at(device, (uintptr_t)joint->bytes, create.size);
    storage->joint = joint;
    bind_storage(create.storage, storage);
    plw_storage_expose((plw_range){storage, 0, create.size});
    plw_reply_result(create.request, &(uint64_t){(uintptr_t)joint->bytes}, sizeof(uint64_t));
    return PLW_OK;
}

static void note_unready(plw_storage *storage)
{
    if (storage->is_exposed && plw_list_is_empty(&storage->unready_link))
        plw_list_append(&storage->device->unready, &storage->unready_link);
}

void plw_storage_expose(plw_range range)
{
    plw_storage *storage = range.storage;
    storage->is_exposed = true;
    storage->live.start = plw_range_start(range);
    storage->live.size = range.size;
    note_unready(storage);
}

plw_status plw_storages_begin_unnamed_use(plw_queue *queue)
{
    PLW_LIST_EACH (at, &queue->device->unready) {
        plw_storage *storage = PLW_CONTAINER(at, plw_storage, unready_link);
        PLW_TRY(plw_storage_begin_use(storage, queue));
        if (plw_point_is_known_reached(storage->ready))
            plw_list_remove(&storage->unready_link);
    }
    return PLW_OK;
}

void plw_storage_renew(plw_storage *storage)
{
    if (!storage->block)
        return;
    storage->block->is_zeroed &= !storage->was_used;
    storage->initialized = 0;
    storage->ready = storage->block->busy_until;
    note_unready(storage);
}

void plw_storage_forgo_zeroing(plw_range range)
{
    if (range.size == range.storage->size)
        range.storage->initialized = range.size;
}

plw_status plw_range_find(plw_wire_handle storage, uint64_t offset, uint64_t size, plw_range *out)
{
    plw_storage *found = plw_objects_find(storage, &storage_class);
    if (!found)
        return PLW_ERROR_INVALID_ARGUMENT;
    if (offset > found->size || size > found->size - offset)
        return plw_fail_argument("%" PRIu64 " bytes at offset %" PRIu64
                                 " are outside the storage, which has %" PRIu64,
                                 size, offset, found->size);
    *out = (plw_range){found, offset, size};
    return PLW_OK;
}

/* Two mirrors can be given the same addresses, and a variable can be bound twice. */
static bool may_share_bytes(const plw_storage *a, const plw_storage *b)
{
    return a == b || (a->mapping && b->mapping) || (a->module && a->module == b->module);
}

bool plw_ranges_overlap(plw_range a, plw_range b)
{
    if (a.size == 0 || b.size == 0 || !may_share_bytes(a.storage, b.storage))
        return false;
    uint64_t first = (uintptr_t)plw_memory_address(plw_range_start(a));
    uint64_t second = (uintptr_t)plw_memory_address(plw_range_start(b));
    return first < second + b.size && second < first + a.size;
}

plw_status plw_storage_begin_use(plw_storage *storage, plw_queue *queue)
{
    storage->was_used = true;
    PLW_TRY(plw_queue_follow(queue, storage->ready));
    if (storage->initialized == storage->size)
        return PLW_OK;

    plw_range rest = {storage, storage->initialized, storage->size - storage->initialized};
    if (storage->block->is_zeroed) {
        storage->initialized = storage->size;
        return PLW_OK;
    }
    PLW_TRY(plw_fill(queue, plw_range_start(rest), rest.size, "", 1));
    plw_storage_end_overwrite(rest, queue);
    return PLW_OK;
}

plw_status plw_storage_begin_overwrite(plw_range range, plw_queue *queue)
{
    if (range.offset > range.storage->initialized)
        return plw_storage_begin_use(range.storage, queue);
    range.storage->was_used = true;
    return plw_queue_follow(queue, range.storage->ready);
}

void plw_storage_end_use(plw_storage *storage, plw_queue *queue)
{
    plw_block *block = storage->block;
    if (!block)
        return;
    plw_point last = block->busy_until;
    bool is_ordered = last.queue == queue || plw_point_is_known_reached(last) ||
                      (last.queue == storage->ready.queue && last.count <= storage->ready.count);
    storage->was_shared |= !is_ordered;
    block->busy_until = plw_queue_end(queue);
}

void plw_storage_end_overwrite(plw_range range, plw_queue *queue)
{
    plw_storage *storage = range.storage;
    plw_storage_end_use(storage, queue);
    if (range.offset + range.size <= storage->initialized)
        return;
    storage->initialized = range.offset + range.size;
    storage->ready = plw_queue_end(queue);
    plw_queue_fence(queue);
}
