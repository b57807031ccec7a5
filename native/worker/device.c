#include "native/worker/device.h"

#include "native/backends/registry.h"
#include "native/worker/failure.h"

#include <unistd.h>

static struct devices {
    plw_native_runtime *runtimes[PLW_RUNTIMES_MAX];
    bool runtime_is_loaded[PLW_RUNTIMES_MAX];
    plw_worker_device *opened[PLW_DEVICES_MAX];
    bool need_polling;
    plw_list live_ranges; /* that the host can address */
    /* A context that was made before there was a session. NULL once it has been given up. */
    const plw_backend *warm_backend;
    plw_native_device *warm_device;
} devices;

void plw_devices_init(void)
{
    devices = (struct devices){0};
    plw_list_init(&devices.live_ranges);
}

plw_worker_device *plw_device_at(uint32_t position)
{
    return devices.opened[position];
}

void plw_device_add(plw_worker_device *device)
{
    devices.opened[device->position] = device;
    devices.need_polling |= !device->traits.wakes;
}

void plw_device_note_range(const plw_worker_device *device, plw_live_range *range)
{
    plw_list_init(&range->link);
    if (device->traits.host_addressable)
        plw_list_append(&devices.live_ranges, &range->link);
}

bool plw_devices_need_polling(void)
{
    return devices.need_polling;
}

const plw_backend *plw_device_backend(const plw_device_entry *entry)
{
    return plw_backend_find(plw_assignment.inventory->runtimes[entry->runtime].backend);
}

plw_status plw_device_load_runtime(const plw_device_entry *entry)
{
    uint32_t position = entry->runtime;
    if (devices.runtime_is_loaded[position])
        return PLW_OK;
    const plw_runtime_entry *runtime = &plw_assignment.inventory->runtimes[position];
    plw_runtime_info info = {0};
    PLW_TRY(plw_device_backend(entry)->load(*runtime->path ? runtime->path : NULL,
                                            &devices.runtimes[position], &info,
                                            &plw_command_error));
    if (info.device_count < runtime->info.device_count)
        return plw_fail(&plw_command_error, PLW_ERROR_NO_SUCH_DEVICE,
                        "the %s backend has fewer devices than when the server started",
                        runtime->backend);
    devices.runtime_is_loaded[position] = true;
    return PLW_OK;
}

static void wake(void)
{
    plw_channel_wake_worker(&plw_assignment.channel);
}

static void fault(plw_reason reason, const char *message)
{
    plw_worker_abort_because(reason, PLW_ERROR_DEVICE_FAULT, message);
}

static void list_tensors(void (*visit)(void *, plw_memory_ref, uint64_t), void *context)
{
    PLW_LIST_EACH (at, &devices.live_ranges) {
        const plw_live_range *range = PLW_CONTAINER(at, plw_live_range, link);
        visit(context, range->start, range->size);
    }
}

static uint64_t memory_limit(void)
{
    return plw_assignment.limits->host_memory_bytes;
}

plw_status plw_device_make_context(const plw_device_entry *entry, plw_native_device **out,
                                   plw_device_traits *traits)
{
    static const plw_backend_host host = {
        .wake = wake,
        .fault = fault,
        .abandon = plw_failure_note_abandoned,
        .list_tensors = list_tensors,
        .memory_limit = memory_limit,
    };
    return plw_device_backend(entry)->open(devices.runtimes[entry->runtime], entry->ordinal, &host,
                                           out, traits, &plw_command_error);
}

void plw_device_warm(const plw_device_entry *entry)
{
    if (plw_device_load_runtime(entry) == PLW_OK &&
        plw_device_make_context(entry, &devices.warm_device, &(plw_device_traits){0}) == PLW_OK)
        devices.warm_backend = plw_device_backend(entry);
}

void plw_device_drop_warm_if_asked(void)
{
    if (!devices.warm_backend || !plw_channel_must_cool(&plw_assignment.channel))
        return;
    devices.warm_backend->close(devices.warm_device);
    devices.warm_backend = NULL;
}

bool plw_devices_are_peers(const plw_worker_device *a, const plw_worker_device *b)
{
    return a == b || (a->entry->runtime == b->entry->runtime && a->backend->copy_peer);
}
