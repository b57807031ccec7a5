#include "native/worker/joint.h"

#include "native/ipc/control.h"
#include "native/worker/allocator.h"
#include "native/worker/failure.h"
#include "native/worker/module.h"
#include "native/worker/wait.h"

#include <sys/mman.h>
#include <unistd.h>

/* Linux has had it since 6.1, and some C libraries do not name it yet. */
#ifndef MADV_COLLAPSE
#define MADV_COLLAPSE 25
#endif

enum {
    HUGE_PAGE_BYTES = 2 << 20
};

static void touch(const volatile char *bytes, uint64_t size, uint64_t step)
{
    for (uint64_t offset = 0; offset < size; offset += step)
        (void)bytes[offset];
}

/* With huge pages, as cpu's other memory has, and with no fault left for the first kernel. Shared
 * memory gets them only when asked, at an aligned address, and where it has some page already. */
static void *map_whole(int file, uint64_t size)
{
    uint64_t page = (uint64_t)getpagesize(), length = (size + page - 1) / page * page;
    char *room =
        mmap(NULL, length + HUGE_PAGE_BYTES, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    if (room == MAP_FAILED)
        return MAP_FAILED;
    uint64_t head = -(uintptr_t)room % HUGE_PAGE_BYTES;
    char *bytes =
        mmap(room + head, length, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_FIXED, file, 0);
    if (bytes == MAP_FAILED) {
        munmap(room, length + HUGE_PAGE_BYTES);
        return MAP_FAILED;
    }
    munmap(room, head);
    munmap(bytes + length, HUGE_PAGE_BYTES - head);
    touch(bytes, size, HUGE_PAGE_BYTES);
    madvise(bytes, length, MADV_COLLAPSE);
    touch(bytes, size, page);
    return bytes;
}

static void let_go(uint64_t key)
{
    plw_claim_joint((plw_msg_joint){.action = PLW_JOINT_LET_GO, .key = key});
}

static plw_status map(plw_msg_create_joint asked, void **out)
{
    /* Their code comes by the same socket. */
    while (plw_modules_compiling() > 0)
        plw_worker_idle(false);
    const plw_grant *grant =
        plw_claim_joint((plw_msg_joint){0, asked.is_lender ? PLW_JOINT_JOIN : PLW_JOINT_CREATE,
                                        asked.key, asked.size, asked.stops_borrower});
    if (grant->refusal.status != PLW_OK) {
        plw_command_error = grant->refusal;
        return grant->refusal.status;
    }
    plw_control_message message;
    if (plw_control_receive(PLW_WORKER_CONTROL_FD, &message, true) != PLW_CONTROL_RECEIVED)
        plw_worker_abort(PLW_ERROR_DEVICE_LOST, "the session's worker cannot reach the server");
    *out = map_whole(message.descriptors[0], asked.size);
    plw_control_close_descriptors(&message);
    if (*out != MAP_FAILED)
        return PLW_OK;
    let_go(asked.key);
    return plw_fail_memory(&plw_command_error);
}

static void unmap(plw_task *task)
{
    const plw_joint *joint = (const plw_joint *)task;
    munmap(joint->bytes, joint->size);
    plw_pool_release_runtime(joint->device, joint->size);
}

static plw_status charge(plw_worker_device *device, uint64_t size)
{
    PLW_TRY(plw_pool_check_size(device, size, &plw_command_error));
    if (plw_pool_charge_runtime(device, size, &plw_command_error) == PLW_OK)
        return PLW_OK;
    plw_empty_all_caches();
    return plw_pool_charge_runtime(device, size, &plw_command_error);
}

plw_status plw_joint_create(plw_worker_device *device, plw_msg_create_joint asked, plw_joint **out)
{
    if (device->entry->place.kind != PLW_PLACE_CPU || asked.size == 0)
        return plw_fail_argument("joint storage lies on cpu, and is not empty");
    void *bytes;
    PLW_TRY(charge(device, asked.size));
    plw_status status = map(asked, &bytes);
    if (status != PLW_OK) {
        plw_pool_uncharge_runtime(device, asked.size);
        return status;
    }
    *out = plw_worker_allocate(sizeof **out);
    **out = (plw_joint){{.run = unmap}, device, bytes, asked.size, asked.key, asked.is_lender};
    return PLW_OK;
}

void plw_joint_release(plw_joint *joint)
{
    let_go(joint->key);
    plw_pool_refund_runtime(joint->device, joint->size);
    plw_task_follow_all_devices(&joint->unmapping);
    plw_task_start(&joint->unmapping);
}
