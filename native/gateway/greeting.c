#include "native/gateway/greeting.h"

#include "protocol/wire.h"

#include <stdio.h>

#define COPY_TEXT(to, from) snprintf(to, sizeof(to), "%s", from)

cJSON *plw_json_add_object(cJSON *list)
{
    cJSON *object = cJSON_CreateObject();
    if (cJSON_AddItemToArray(list, object))
        return object;
    cJSON_Delete(object);
    return NULL;
}

static void add_extent(cJSON *object, const char *key, const uint32_t extent[3])
{
    cJSON *list = cJSON_AddArrayToObject(object, key);
    for (size_t axis = 0; list && axis < 3; axis++)
        cJSON_AddItemToArray(list, cJSON_CreateNumber(extent[axis]));
}

static void describe_runtime(const plw_runtime_entry *runtime, cJSON *object)
{
    bool is_available = runtime->failure.status == PLW_OK;
    cJSON_AddStringToObject(object, "name", runtime->backend);
    if (*runtime->path)
        cJSON_AddStringToObject(object, "library", basename(runtime->path));
    cJSON_AddBoolToObject(object, "available", is_available);
    if (!is_available) {
        cJSON_AddStringToObject(object, "reason", runtime->failure.message);
        return;
    }
    char reason[160 + sizeof runtime->trouble.message];
    uint32_t count = runtime->info.device_count;
    if (count == 0)
        snprintf(
            reason, sizeof reason,
            "%s is loaded and finds no device; check the driver, and access to its device files",
            runtime->info.version);
    else
        snprintf(reason, sizeof reason, "%s is loaded, with %u device%s%s%s", runtime->info.version,
                 count, count == 1 ? "" : "s", *runtime->trouble.message ? ", but " : "",
                 runtime->trouble.message);
    cJSON_AddStringToObject(object, "reason", reason);
    cJSON_AddStringToObject(object, "type", runtime->info.type);
    cJSON_AddStringToObject(object, "version", runtime->info.version);
    cJSON_AddNumberToObject(object, "device_count", count);
}

const char *plw_name_device(const plw_device_entry *device, char name[PLW_PLACE_TEXT_SIZE])
{
    if (device->place.kind == PLW_PLACE_CPU)
        return "cpu";
    snprintf(name, PLW_PLACE_TEXT_SIZE, "%s:%d", device->place.type, device->place.index);
    return name;
}

/* What a device cannot tell is left out. */
static void add_attributes(cJSON *object, const plw_device_info *info)
{
    static const char *const keys[] = {
        [PLW_ATTRIBUTE_CLOCK_KHZ] = "clock_khz",
        [PLW_ATTRIBUTE_MEMORY_CLOCK_KHZ] = "memory_clock_khz",
        [PLW_ATTRIBUTE_MEMORY_BUS_BITS] = "memory_bus_bits",
        [PLW_ATTRIBUTE_L2_CACHE_BYTES] = "l2_cache_bytes",
        [PLW_ATTRIBUTE_THREADS_PER_MULTIPROCESSOR] = "max_threads_per_multi_processor",
    };
    for (size_t i = 0; i < PLW_COUNT(keys); i++) {
        if (keys[i] && info->attributes[i] != 0)
            cJSON_AddNumberToObject(object, keys[i], info->attributes[i]);
    }
}

static void describe_device(const plw_inventory *inventory, const plw_device_entry *device,
                            cJSON *object)
{
    const plw_device_info *info = &device->info;
    char place[PLW_PLACE_TEXT_SIZE];
    cJSON_AddStringToObject(object, "place", plw_name_device(device, place));
    cJSON_AddStringToObject(object, "name", info->name);
    cJSON_AddStringToObject(object, "backend", inventory->runtimes[device->runtime].backend);
    cJSON_AddStringToObject(object, "architecture", info->architecture);
    cJSON_AddStringToObject(object, "language", info->language);
    cJSON_AddNumberToObject(object, "total_memory", (double)info->total_memory);
    cJSON_AddNumberToObject(object, "major", info->major);
    cJSON_AddNumberToObject(object, "minor", info->minor);
    cJSON_AddNumberToObject(object, "multi_processor_count", info->multi_processor_count);
    cJSON_AddNumberToObject(object, "warp_size", info->warp_size);
    cJSON_AddNumberToObject(object, "max_threads_per_block", info->max_threads_per_block);
    add_extent(object, "max_block", info->max_block);
    add_extent(object, "max_grid", info->max_grid);
    cJSON_AddNumberToObject(object, "max_shared_bytes", info->max_shared_bytes);
    cJSON_AddBoolToObject(object, "times_events", info->times_events);
    add_attributes(object, info);
}

cJSON *plw_describe_inventory(const plw_inventory *inventory)
{
    cJSON *root = cJSON_CreateObject();
    cJSON_AddStringToObject(root, "version", PLW_VERSION);
    cJSON *devices = cJSON_AddArrayToObject(root, "devices");
    for (uint32_t i = 0; i < inventory->device_count; i++)
        describe_device(inventory, &inventory->devices[i], plw_json_add_object(devices));
    cJSON *backends = cJSON_AddArrayToObject(root, "backends");
    for (uint32_t i = 0; i < inventory->runtime_count; i++)
        describe_runtime(&inventory->runtimes[i], plw_json_add_object(backends));
    return root;
}

static void add_memory_limit(cJSON *object, uint64_t bytes)
{
    if (bytes > 0)
        cJSON_AddNumberToObject(object, "memory_bytes", (double)bytes);
}

static void append_greeting(const plw_inventory *inventory, const plw_token *token,
                            const char *server_id, plw_buffer *out)
{
    const plw_limits *limits = &token->limits;
    cJSON *root = plw_describe_inventory(inventory);
    cJSON_AddStringToObject(root, "server_id", server_id);
    cJSON_AddBoolToObject(root, "admin", (token->grants & PLW_GRANT_ADMIN) != 0);
    cJSON_AddNumberToObject(root, "resume_seconds", limits->resume_seconds);
    cJSON *shown = cJSON_AddObjectToObject(root, "limits");
    cJSON_AddNumberToObject(shown, "kernel_seconds", limits->kernel_seconds);
    cJSON_AddNumberToObject(shown, "idle_seconds", limits->idle_seconds);
    cJSON_AddNumberToObject(shown, "compile_seconds", limits->compile_seconds);
    cJSON_AddNumberToObject(shown, "output_bytes", (double)limits->output_bytes);
    add_memory_limit(shown, limits->memory_bytes);
    add_memory_limit(cJSON_AddObjectToObject(shown, "per_token"), limits->per_token.memory_bytes);
    add_memory_limit(cJSON_AddObjectToObject(shown, "per_device"), limits->per_device.memory_bytes);

    char *text = cJSON_PrintUnformatted(root);
    if (text)
        plw_record_append(out, plw_with_text(PLW_MESSAGE(greeting, 0), text));
    out->failed |= !text;
    cJSON_free(text);
    cJSON_Delete(root);
}

static void append_device(const plw_device_entry *device, uint32_t runtime, plw_buffer *out)
{
    const plw_device_info *info = &device->info;
    plw_msg_device fields = {
        .runtime = runtime,
        .index = (uint32_t)device->place.index,
        .total_memory = info->total_memory,
        .major = info->major,
        .minor = info->minor,
        .multi_processor_count = info->multi_processor_count,
        .warp_size = info->warp_size,
        .max_threads_per_block = info->max_threads_per_block,
        .max_block = {info->max_block[0], info->max_block[1], info->max_block[2]},
        .max_grid = {info->max_grid[0], info->max_grid[1], info->max_grid[2]},
        .max_shared_bytes = info->max_shared_bytes,
        .times_events = info->times_events,
        .tells_occupancy = info->tells_occupancy,
    };
    COPY_TEXT(fields.name, info->name);
    COPY_TEXT(fields.language, info->language);
    size_t count = PLW_ATTRIBUTE_COUNT;
    while (count > 0 && info->attributes[count - 1] == 0)
        count--;
    plw_record_append(out, (plw_record){PLW_OP_device, &fields, sizeof fields, info->attributes,
                                        count * sizeof *info->attributes});
}

/* Devices lie in the inventory in the order of their runtimes, so their positions are kept. */
static void append_runtimes(const plw_inventory *inventory, plw_buffer *out)
{
    uint32_t loaded = 0;
    for (uint32_t position = 0; position < inventory->runtime_count; position++) {
        const plw_runtime_entry *runtime = &inventory->runtimes[position];
        if (runtime->failure.status != PLW_OK)
            continue;
        plw_msg_runtime fields = {.dnn_version = runtime->dnn_version};
        COPY_TEXT(fields.backend, runtime->backend);
        COPY_TEXT(fields.type, runtime->info.type);
        plw_record_append(out, (plw_record){PLW_OP_runtime, &fields, .fields_size = sizeof fields});
        for (uint32_t i = 0; i < inventory->device_count; i++) {
            if (inventory->devices[i].runtime == position)
                append_device(&inventory->devices[i], loaded, out);
        }
        loaded++;
    }
}

void plw_build_greeting(const plw_inventory *inventory, const plw_token *token,
                        const char *server_id, plw_buffer *out)
{
    append_greeting(inventory, token, server_id, out);
    append_runtimes(inventory, out);
    for (uint32_t i = 0; i < inventory->file_count; i++) {
        const plw_file_entry *file = &inventory->files[i];
        plw_record_append(out, plw_with_text(PLW_MESSAGE(file, file->size), file->name));
    }
}
