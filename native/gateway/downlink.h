/* A session's replies on their way to its client: numbered, sent as credit allows, and kept until
 * they are acknowledged. Small ones are copied and sent together. A large one is sent from the ring
 * and stays there, unless the link is so long that the ring would run dry first. */
#ifndef PLW_GATEWAY_DOWNLINK_H
#define PLW_GATEWAY_DOWNLINK_H

#include "native/gateway/uplink.h"
#include "native/gateway/worker_link.h"

typedef struct plw_downlink {
    plw_uplink *uplink; /* whose acknowledgements ride along */
    const plw_limits *limits;
    plw_worker_link *worker;
    uint64_t printed; /* by kernels, since the last reply */
    uint32_t epoch;
    bool has_failed; /* for want of memory */

    plw_window window;
    uint64_t offered_window; /* by the client */
    bool was_out_of_credit;  /* when an acknowledgement came */
    uint64_t last_number;
    uint64_t last_parcelled;
    uint64_t last_sent;
    uint64_t last_acknowledged;
    uint64_t bytes_in_flight;
    uint64_t bytes_held; /* for all parcels, sent or not */
    plw_list unsent;
    plw_list unacknowledged;
    plw_list borrowed; /* those of both lists that lie in the ring */
} plw_downlink;

void plw_downlink_init(plw_downlink *downlink, plw_uplink *uplink, uint64_t offered_window,
                       const plw_limits *limits);
void plw_downlink_free(plw_downlink *downlink);

/* Copies out what must outlive the present worker, and goes on with another or none. With
 * `keeps_unread`, that includes the replies which have not been looked at. */
void plw_downlink_connect(plw_downlink *downlink, plw_worker_link *worker, uint32_t epoch,
                          bool keeps_unread);

/* Queues a numbered message of the gateway's own, of at most 64 KiB. */
void plw_downlink_add(plw_downlink *downlink, plw_record message);

/* Queues what the worker's standard output holds, which is where kernels print. The gateway does
 * this, and not the worker, so that what was printed before a fault still arrives. Past
 * limits.output_bytes it sends one notice, and discards the rest. False at the pipe's end. */
bool plw_downlink_forward_output(plw_downlink *downlink);

/* Whether there are bytes to send, and credit for them. */
bool plw_downlink_is_ready(plw_downlink *downlink);

/* Whether a reply waits for a connection or for credit. */
bool plw_downlink_has_unsent(plw_downlink *downlink);

/* After plw_downlink_is_ready(): the bytes, which have headroom, and stay until the next call. */
char *plw_downlink_take(plw_downlink *downlink, size_t *size);

/* False if that message was never sent. */
bool plw_downlink_acknowledge(plw_downlink *downlink, uint64_t number);

/* Starts again after that message, on a new stream. False if the client cannot be there. */
bool plw_downlink_rewind(plw_downlink *downlink, uint64_t received);

#endif
