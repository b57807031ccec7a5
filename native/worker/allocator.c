#include "native/worker/allocator.h"

#include "native/worker/commands.h"
#include "native/worker/device_open.h"
#include "native/worker/failure.h"
#include "native/worker/reply.h"
#include "native/worker/task.h"
#include "native/worker/wait.h"

#include <inttypes.h>

/* Afterwards every block that was freed can be taken, by any queue. */
static void await_freed_blocks(plw_worker_device *device)
{
    if (device->is_reached_by_peers)
        plw_devices_await();
    plw_device_await(device);
    while (plw_tasks_progress())
        continue;
}

void plw_empty_cache(plw_worker_device *device)
{
    await_freed_blocks(device);
    plw_pool_release_unused(device);
}

void plw_empty_all_caches(void)
{
    for (uint32_t i = 0; i < plw_assignment.inventory->device_count; i++) {
        if (plw_device_at(i))
            plw_empty_cache(plw_device_at(i));
    }
}

static plw_status grow(plw_queue *queue, uint64_t size, plw_block **out)
{
    plw_worker_device *device = queue->device;
    /* A loop that allocates and frees would otherwise take as much memory as it is ahead. */
    if (plw_pool_is_far_ahead(&device->pool)) {
        await_freed_blocks(device);
        *out = plw_pool_take_cached(queue, size);
        if (*out)
            return PLW_OK;
    }
    plw_pool_trim_before_growing(device, size);
    plw_status status = plw_pool_take_new(device, size, out);
    if (status == PLW_ERROR_QUOTA_EXCEEDED)
        plw_empty_all_caches();
    else if (status == PLW_ERROR_OUT_OF_MEMORY)
        plw_empty_cache(device);
    else
        return status;
    *out = plw_pool_take_cached(queue, size);
    if (*out)
        return PLW_OK;
    uint64_t deadline = 0;
    do
        status = plw_pool_take_new(device, size, out);
    while (status == PLW_ERROR_OUT_OF_MEMORY && plw_device_await_memory(device, &deadline));
    if (status != PLW_OK)
        plw_pool_lower_claim(device);
    return status;
}

plw_status plw_allocate_block(plw_queue *queue, uint64_t size, plw_block **out)
{
    const plw_worker_device *device = queue->device;
    PLW_TRY(plw_pool_check_size(device, size, &plw_command_error));
    *out = plw_pool_take_cached(queue, size);
    if (*out || grow(queue, size, out) == PLW_OK)
        return PLW_OK;
    return plw_error_prefix(&plw_command_error,
                            "%" PRIu64 " bytes on %s, where this session holds %" PRIu64, size,
                            device->text, device->pool.allocated);
}

static plw_status add_workspace(plw_queue *queue, plw_native_kernel *kernel, uint64_t size)
{
    plw_worker_device *device = queue->device;
    if (plw_pool_charge_runtime(device, size, &plw_command_error) != PLW_OK)
        return plw_error_prefix(&plw_command_error,
                                kernel ? "its local memory and heap" : "the library's workspace");
    plw_status status =
        device->backend->add_workspace(device->native, queue->native, kernel, &plw_command_error);
    if (status != PLW_OK) {
        plw_pool_uncharge_runtime(device, size);
    }
    return status;
}

plw_status plw_workspace_provide(plw_queue *queue, plw_native_kernel *kernel)
{
    plw_worker_device *device = queue->device;
    if (!device->backend->workspace_lacked)
        return PLW_OK;
    uint64_t size = device->backend->workspace_lacked(device->native, queue->native, kernel);
    plw_status status = size > 0 ? add_workspace(queue, kernel, size) : PLW_OK;
    if (status != PLW_ERROR_QUOTA_EXCEEDED && status != PLW_ERROR_OUT_OF_MEMORY)
        return status;
    plw_empty_cache(device);
    return add_workspace(queue, kernel, size);
}

static plw_status set_limit(plw_worker_device *device, plw_kernel_limit kind, uint64_t value)
{
    const plw_backend *backend = device->backend;
    uint64_t cost = backend->limit_cost ? backend->limit_cost(device->native, kind, value) : 0;
    if (cost > 0) {
        plw_empty_cache(device);
        PLW_TRY(plw_pool_charge_runtime(device, cost, &plw_command_error));
    }
    plw_status status = backend->set_limit(device->native, kind, value, &plw_command_error);
    if (status != PLW_OK && cost > 0) {
        plw_pool_uncharge_runtime(device, cost);
    }
    return status;
}

plw_status plw_on_limit(const plw_record *command)
{
    plw_msg_limit ask = plw_decode_limit(command);
    plw_worker_device *device;
    PLW_TRY(plw_device_get(ask.device, &device));
    if (ask.kind >= PLW_LIMIT_COUNT)
        return plw_fail_argument("there is no limit %u", ask.kind);
    if (!device->backend->get_limit)
        return plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED,
                        "the limits of %s cannot be read or set", device->text);
    if (ask.sets)
        PLW_TRY(set_limit(device, ask.kind, ask.value));
    uint64_t value;
    PLW_TRY(device->backend->get_limit(device->native, ask.kind, &value, &plw_command_error));
    plw_reply_result(ask.request, &value, sizeof value);
    return PLW_OK;
}

plw_status plw_on_memory_stats(const plw_record *command)
{
    plw_msg_memory_stats ask = plw_decode_memory_stats(command);
    plw_worker_device *device;
    uint64_t device_free = 0;
    PLW_TRY(plw_device_get(ask.device, &device));
    if (device->backend->free_memory)
        PLW_TRY(device->backend->free_memory(device->native, &device_free, &plw_command_error));
    uint64_t room = plw_claim_room(device);
    device_free = PLW_MIN(device_free, room);

    const plw_pool *pool = &device->pool;
    char bytes[sizeof(plw_header) + sizeof(plw_msg_memory)];
    plw_record_write(&PLW_MESSAGE(memory, pool->allocated, pool->reserved, pool->peak_allocated,
                                  pool->peak_reserved, device_free,
                                  device->entry->info.total_memory),
                     bytes);
    plw_reply_result(ask.request, bytes, sizeof bytes);
    return PLW_OK;
}

plw_status plw_on_reset_peaks(const plw_record *command)
{
    plw_msg_reset_peaks reset = plw_decode_reset_peaks(command);
    plw_worker_device *device;
    PLW_TRY(plw_device_get(reset.device, &device));
    if (reset.allocated)
        device->pool.peak_allocated = device->pool.allocated;
    if (reset.reserved)
        device->pool.peak_reserved = device->pool.reserved;
    return PLW_OK;
}

plw_status plw_on_empty_cache(const plw_record *command)
{
    plw_worker_device *device;
    PLW_TRY(plw_device_get(plw_decode_empty_cache(command).device, &device));
    plw_empty_cache(device);
    return PLW_OK;
}

plw_status plw_on_trim_cache(const plw_record *command)
{
    plw_msg_trim_cache trim = plw_decode_trim_cache(command);
    plw_worker_device *device;
    PLW_TRY(plw_device_get(trim.device, &device));
    if (device->pool.reserved > trim.reserved) {
        await_freed_blocks(device);
        plw_pool_trim(device, trim.reserved);
    }
    return PLW_OK;
}
