/* A session's batches on their way to its worker. They land straight in the ring when it has room,
 * and else wait in a backlog that the client's credit bounds, so the socket never has to pause. */
#ifndef PLW_GATEWAY_UPLINK_H
#define PLW_GATEWAY_UPLINK_H

#include "native/ipc/channel.h"
#include "protocol/support/list.h"

typedef struct plw_backlogged plw_backlogged;

typedef struct plw_window {
    uint64_t own;
    uint64_t lent; /* by windows.c */
} plw_window;

static inline uint64_t plw_window_size(plw_window window)
{
    return window.own + window.lent;
}

typedef struct plw_uplink {
    plw_channel *channel; /* NULL without a worker: batches are then counted and dropped */
    plw_window window;
    uint64_t received; /* whole numbered messages */
    plw_list backlog;
    size_t backlog_bytes;

    char *incoming; /* where the message in progress goes on; NULL drops it */
    size_t incoming_size;
    plw_backlogged *incoming_backlogged;

    /* Consumed since the client was last told. */
    size_t untold_bytes;
    size_t untold_messages;
    bool is_probed;
} plw_uplink;

void plw_uplink_init(plw_uplink *uplink, uint64_t window);

/* Drops the backlog and the message in progress. */
void plw_uplink_connect(plw_uplink *uplink, plw_channel *channel);

/* A numbered message arrives as begin, any number of appends that add up to its size, and end.
 * Until its end it has no effect. */
plw_status plw_uplink_begin(plw_uplink *uplink, size_t size, bool is_for_worker, plw_error *error);
void plw_uplink_append(plw_uplink *uplink, const void *bytes, size_t size);
void plw_uplink_end(plw_uplink *uplink);

/* Moves what fits from the backlog to the ring. */
void plw_uplink_drain(plw_uplink *uplink);

bool plw_uplink_owes_ack(const plw_uplink *uplink);

/* The number to acknowledge, which the caller then sends. */
uint64_t plw_uplink_tell_consumed(plw_uplink *uplink);

#endif
