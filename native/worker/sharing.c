#include "native/worker/sharing.h"

#include "native/worker/commands.h"
#include "native/worker/device_open.h"
#include "native/worker/failure.h"
#include "native/worker/reply.h"
#include "native/worker/wait.h"

void plw_sharing_await_turn(plw_worker_device *device)
{
    while (device->use->is_held_back || device->idle_requests > 0) {
        device->use->awaits_turn = device->use->is_held_back;
        plw_worker_idle(false);
    }
    if (device->use->awaits_turn)
        device->use->awaits_turn = false;
    device->use->work++;
}

plw_status plw_sharing_reserve(plw_worker_device *device)
{
    /* While it waits in line it reports no progress, so none may be due. */
    plw_devices_await();
    plw_worker_progress();
    const plw_grant *grant = plw_claim_turn(device, PLW_SHARE_RESERVE);
    if (grant->refusal.status != PLW_OK)
        plw_command_error = grant->refusal;
    device->is_reserved = grant->refusal.status == PLW_OK;
    return grant->refusal.status;
}

void plw_sharing_release(plw_worker_device *device)
{
    plw_claim_turn(device, PLW_SHARE_RELEASE);
    device->is_reserved = false;
}

uint64_t plw_sharing_others_work(plw_worker_device *device)
{
    return plw_claim_turn(device, PLW_SHARE_CENSUS)->amount;
}

plw_status plw_on_reserve(const plw_record *command)
{
    plw_msg_reserve reserve = plw_decode_reserve(command);
    plw_worker_device *device;
    PLW_TRY(plw_device_get(reserve.device, &device));
    if (reserve.is_reserved)
        PLW_TRY(plw_sharing_reserve(device));
    else
        plw_sharing_release(device);
    plw_reply_result(reserve.request, NULL, 0);
    return PLW_OK;
}
