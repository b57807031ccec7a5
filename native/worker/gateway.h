/* The worker's link to the gateway: its session, waking and sleeping, and asking for leave. */
#ifndef PLW_WORKER_GATEWAY_H
#define PLW_WORKER_GATEWAY_H

#include "native/ipc/channel.h"
#include "native/ipc/inventory.h"

/* Filled in before the first command, and only read after that. */
extern struct plw_assignment {
    plw_channel channel;
    const plw_inventory *inventory; /* narrowed to the view */
    plw_view view;
    const plw_worker_limits *limits; /* in the channel */
} plw_assignment;

void plw_gateway_init(void);
void plw_gateway_wake(void);

/* Until the worker is woken or, unless it is zero, the time has passed. */
void plw_gateway_sleep(uint32_t microseconds);

/* Call it before each batch or reply, with its size. */
void plw_gateway_note_traffic(size_t size);

typedef struct plw_worker_device plw_worker_device;

/* What the gateway has granted. Starts zeroed. */
typedef struct plw_allowance {
    bool is_granted;
    uint64_t amount;
    uint64_t margin; /* by which that was more than was claimed */
} plw_allowance;

/* A claim asks leave to hold what also counts against a token's or a device's total. Each takes the
 * whole amount that the worker is to hold. Lowering it cannot fail. */
plw_status plw_claim_memory(plw_worker_device *device, uint64_t bytes, plw_error *error);
plw_status plw_claim_handles(plw_allowance *allowance, uint64_t count);

/* How much more the gateway would grant on the device, as far as the host's memory goes. */
uint64_t plw_claim_room(const plw_worker_device *device);

/* Asks about a device that sessions share, and waits for the answer. */
const plw_grant *plw_claim_turn(const plw_worker_device *device, plw_share_action action);

/* The same about joint storage. It fills in the serial. */
const plw_grant *plw_claim_joint(plw_msg_joint asked);

#endif
