#include "native/worker/mapping.h"

#include "native/worker/allocator.h"
#include "native/worker/commands.h"
#include "native/worker/device_open.h"
#include "native/worker/failure.h"
#include "native/worker/host_pages.h"
#include "native/worker/reply.h"
#include "native/worker/streams.h"
#include "native/worker/task.h"
#include "native/worker/wait.h"
#include "protocol/fingerprint.h"

#include <stdlib.h>

struct plw_mapping {
    plw_task unmapping;
    plw_list link;
    char *bytes;
    uint64_t size;
    plw_worker_device *device;
    uint64_t charge;
    plw_buffer runs;
    uint64_t searched;              /* by the search for changes that is under way */
    plw_fingerprint fingerprints[]; /* of each page as the client has it */
};

static plw_list mappings;

void plw_mappings_init(void)
{
    plw_list_init(&mappings);
    plw_host_pages_init();
}

static void unmap(plw_task *task)
{
    plw_mapping *mapping = (plw_mapping *)task;
    plw_host_pages_give_back(&mapping->runs);
    plw_pool_release_runtime(mapping->device, mapping->charge);
}

static plw_status take_pages(plw_worker_device *device, uint64_t address, uint64_t size,
                             uint64_t charge, plw_buffer *runs)
{
    PLW_TRY(plw_pool_charge_runtime(device, charge, &plw_command_error));
    plw_status status = plw_host_pages_take(device, address, size, runs);
    if (status != PLW_OK) {
        plw_pool_uncharge_runtime(device, charge);
    }
    return status;
}

plw_status plw_mapping_create(plw_worker_device *device, uint64_t address, uint64_t size,
                              plw_mapping **out)
{
    uint64_t charge;
    PLW_TRY(plw_host_pages_check(device, address, size, &charge));
    PLW_TRY(plw_pool_check_size(device, charge, &plw_command_error));
    if (device->traits.synchronizes)
        plw_device_await(device);
    plw_buffer runs = {0};
    plw_status status = take_pages(device, address, size, charge, &runs);
    if (status == PLW_ERROR_QUOTA_EXCEEDED || status == PLW_ERROR_OUT_OF_MEMORY) {
        plw_empty_all_caches();
        status = take_pages(device, address, size, charge, &runs);
    }
    PLW_TRY(status);
    plw_mapping *mapping =
        plw_worker_allocate(sizeof *mapping + plw_page_count(size) * sizeof(plw_fingerprint));
    mapping->unmapping.run = unmap;
    mapping->bytes = (char *)(uintptr_t)address;
    mapping->size = size;
    mapping->device = device;
    mapping->charge = charge;
    mapping->runs = runs;
    plw_fingerprint_zeros(mapping->fingerprints, size);
    plw_list_append(&mappings, &mapping->link);
    *out = mapping;
    return PLW_OK;
}

void plw_mapping_release(plw_mapping *mapping)
{
    plw_list_remove(&mapping->link);
    plw_pool_refund_runtime(mapping->device, mapping->charge);
    plw_task_follow_all_devices(&mapping->unmapping);
    plw_task_start(&mapping->unmapping);
}

static bool update_page(plw_mapping *mapping, uint64_t offset)
{
    return plw_fingerprint_update(&mapping->fingerprints[offset / PLW_PAGE_SIZE],
                                  mapping->bytes + offset, plw_page_size_at(offset, mapping->size));
}

void plw_mapping_write(plw_mapping *mapping, uint64_t offset, const void *bytes, size_t size)
{
    if (size == 0)
        return;
    memcpy(mapping->bytes + offset, bytes, size);
    for (uint64_t page = offset - offset % PLW_PAGE_SIZE; page < offset + size;
         page += PLW_PAGE_SIZE)
        update_page(mapping, page);
}

static void find_changes(plw_mapping *mapping, plw_buffer *changes)
{
    for (; mapping->searched < mapping->size && changes->size < PLW_CHANGES_MAX;
         mapping->searched += PLW_PAGE_SIZE) {
        const char *page = mapping->bytes + mapping->searched;
        size_t size = plw_page_size_at(mapping->searched, mapping->size);
        if (update_page(mapping, mapping->searched))
            plw_record_append(changes,
                              plw_with_payload(PLW_MESSAGE(change, (uintptr_t)page), page, size));
    }
}

typedef struct search {
    plw_task task;
    uint64_t request;
    bool continues;
} search;

static void answer_changes(plw_task *task)
{
    const search *asked = (const search *)task;
    plw_buffer changes = {0};
    PLW_LIST_EACH (at, &mappings) {
        plw_mapping *mapping = PLW_CONTAINER(at, plw_mapping, link);
        if (!asked->continues)
            mapping->searched = 0;
        find_changes(mapping, &changes);
    }
    if (changes.failed)
        plw_worker_insist(plw_fail_memory(&plw_command_error));
    plw_reply_result(asked->request, changes.bytes, changes.size);
    plw_buffer_free(&changes);
}

plw_status plw_on_read_changes(const plw_record *command)
{
    plw_msg_read_changes ask = plw_decode_read_changes(command);
    plw_worker_device *device;
    plw_queue *queue;
    PLW_TRY(plw_device_get(ask.device, &device));
    PLW_TRY(plw_stream_find(device, ask.stream, &queue));
    search *later = plw_worker_allocate(sizeof *later);
    *later = (search){{.run = answer_changes}, ask.request, ask.continues};
    plw_task_follow(&later->task, plw_queue_end(queue));
    plw_task_start(&later->task);
    return PLW_OK;
}
