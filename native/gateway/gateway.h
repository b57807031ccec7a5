/* The gateway: the one process that clients reach. It serves on one thread, loads no vendor
 * library, reads only the envelopes of messages, and trusts neither clients nor workers.
 *
 *   connection ── session ── uplink ──▶ ring ──▶ worker process
 *   (a socket)    (epochs)   downlink ◀── ring ◀──┘   │ control socket
 *                                     compile queue ◀─┘
 *
 * A process has one gateway, so each part keeps its state in its own file. meson.build lists the
 * parts by layer. This header has what they all read, and only a start or a signal changes. */
#ifndef PLW_GATEWAY_GATEWAY_H
#define PLW_GATEWAY_GATEWAY_H

#include "native/gateway/catalog.h"
#include "native/gateway/certificate.h"
#include "native/ipc/inventory.h"

#include <time.h>

typedef enum plw_stage {
    PLW_STAGE_SERVING,
    PLW_STAGE_RETIRING, /* it takes no new session, and keeps those that it has, even idle ones */
    PLW_STAGE_DRAINING, /* it also ends each session as soon as its work has finished */
} plw_stage;

/* When the sessions that are left must end. */
typedef struct plw_deadline {
    double seconds; /* that they were given */
    uint64_t at;    /* by plw_now_microseconds() */
    time_t as_told;
} plw_deadline;

typedef struct plw_gateway_state {
    const plw_config *config;
    const plw_inventory *inventory; /* without files */
    plw_catalog *catalog;           /* the newest */
    char server_id[PLW_SERVER_ID_MAX + 1];
    bool runs_kernels;
    plw_certificate certificate;
    plw_stage stage;
    plw_deadline deadline; /* zeros while it is serving */
} plw_gateway_state;

extern plw_gateway_state plw_gateway;

/* By how much an amount is over another, or zero. */
static inline uint64_t plw_excess(uint64_t amount, uint64_t over)
{
    return amount - PLW_MIN(over, amount);
}

#endif
