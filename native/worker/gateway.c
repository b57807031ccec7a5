#include "native/worker/gateway.h"

#include "client/socket/spin.h"
#include "native/ipc/control.h"
#include "native/worker/device.h"
#include "native/worker/failure.h"

struct plw_assignment plw_assignment;

static struct pace {
    plw_spin spin;
    bool is_in_bulk; /* the last message either way was large, so the cores have better to do */
    bool was_woken;  /* by another, the last time that it slept */
} pace;

static uint64_t last_serial; /* of what it has asked */

void plw_gateway_init(void)
{
    pace = (struct pace){0};
    last_serial = 0;
}

void plw_gateway_wake(void)
{
    /* If the socket is full, the gateway is about to be woken anyway. */
    plw_control_send(PLW_WORKER_CONTROL_FD, PLW_MESSAGE(wake, 0), NULL, 0, false);
}

void plw_gateway_sleep(uint32_t microseconds)
{
    if (plw_assignment.limits->may_spin && pace.was_woken && !pace.is_in_bulk)
        plw_spin_renew(&pace.spin);
    while (!plw_channel_is_rung(&plw_assignment.channel) && plw_spin_again(&pace.spin))
        continue;
    pace.was_woken = plw_channel_sleep(&plw_assignment.channel, microseconds);
}

void plw_gateway_note_traffic(size_t size)
{
    pace.is_in_bulk = size >= PLW_PIECE_SIZE;
    if (pace.is_in_bulk && plw_assignment.limits->may_spin)
        plw_spin_give_way(&pace.spin);
}

/* Sends a message that holds the last serial, and waits for its answer. */
static const plw_grant *ask(plw_record message)
{
    if (!plw_control_send(PLW_WORKER_CONTROL_FD, message, NULL, 0, true))
        plw_worker_abort(PLW_ERROR_DEVICE_LOST, "the session's worker cannot reach the server");
    return plw_channel_await_grant(&plw_assignment.channel, last_serial);
}

/* The gateway grants more than is asked where it can, and most claims then stay in the worker. */
static plw_status claim(plw_allowance *allowance, plw_msg_claim wanted, plw_error *error)
{
    bool is_covered = wanted.amount <= allowance->amount &&
                      allowance->amount - wanted.amount <= 2 * allowance->margin;
    if (allowance->is_granted && is_covered)
        return PLW_OK;

    wanted.serial = ++last_serial;
    plw_record message = {PLW_OP_claim, &wanted, .fields_size = sizeof wanted};
    const plw_grant *grant = ask(message);
    if (grant->refusal.status != PLW_OK) {
        *error = grant->refusal;
        return error->status;
    }
    *allowance = (plw_allowance){true, grant->amount, grant->amount - wanted.amount};
    return PLW_OK;
}

plw_status plw_claim_memory(plw_worker_device *device, uint64_t bytes, plw_error *error)
{
    return claim(&device->allowance,
                 (plw_msg_claim){.is_memory = true, .device = device->position, .amount = bytes},
                 error);
}

uint64_t plw_claim_room(const plw_worker_device *device)
{
    if (!device->entry->info.is_cpu && !device->entry->info.is_integrated)
        return UINT64_MAX;
    /* It claims again what it has. */
    plw_record again =
        PLW_MESSAGE(claim, .serial = ++last_serial, .is_memory = true, .device = device->position,
                    .amount = device->allowance.amount - device->allowance.margin);
    return ask(again)->room;
}

plw_status plw_claim_handles(plw_allowance *allowance, uint64_t count)
{
    return claim(allowance, (plw_msg_claim){.amount = count}, &plw_command_error);
}

const plw_grant *plw_claim_turn(const plw_worker_device *device, plw_share_action action)
{
    return ask(PLW_MESSAGE(share, ++last_serial, device->position, action));
}

const plw_grant *plw_claim_joint(plw_msg_joint asked)
{
    asked.serial = ++last_serial;
    return ask((plw_record){PLW_OP_joint, &asked, .fields_size = sizeof asked});
}
