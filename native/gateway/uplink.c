#include "native/gateway/uplink.h"

#include <stdlib.h>

struct plw_backlogged {
    plw_list link;
    uint64_t number;
    size_t size;
    char bytes[];
};

void plw_uplink_init(plw_uplink *uplink, uint64_t window)
{
    *uplink = (plw_uplink){.window = {.own = window}};
    plw_list_init(&uplink->backlog);
}

static void count_consumed(plw_uplink *uplink, size_t size)
{
    uplink->untold_bytes += size;
    uplink->untold_messages++;
}

static void consume_oldest(plw_uplink *uplink)
{
    plw_backlogged *oldest = PLW_CONTAINER(plw_list_pop(&uplink->backlog), plw_backlogged, link);
    uplink->backlog_bytes -= oldest->size;
    count_consumed(uplink, oldest->size);
    free(oldest);
}

static void drop_incoming(plw_uplink *uplink)
{
    free(uplink->incoming_backlogged);
    uplink->incoming_backlogged = NULL;
    uplink->incoming = NULL;
}

void plw_uplink_connect(plw_uplink *uplink, plw_channel *channel)
{
    drop_incoming(uplink);
    while (!plw_list_is_empty(&uplink->backlog))
        consume_oldest(uplink);
    uplink->channel = channel;
}

plw_status plw_uplink_begin(plw_uplink *uplink, size_t size, bool is_for_worker, plw_error *error)
{
    drop_incoming(uplink);
    uplink->incoming_size = size;
    if (!is_for_worker || !uplink->channel)
        return PLW_OK;
    if (uplink->backlog_bytes + size > plw_window_size(uplink->window))
        return plw_fail(error, PLW_ERROR_PROTOCOL_ERROR,
                        "the client sent more than its credit (limits.queued_bytes)");

    if (plw_list_is_empty(&uplink->backlog))
        uplink->incoming = plw_ring_reserve(&uplink->channel->commands, size);
    if (uplink->incoming)
        return PLW_OK;
    uplink->incoming_backlogged = malloc(sizeof(plw_backlogged) + size);
    if (!uplink->incoming_backlogged)
        return plw_fail(error, PLW_ERROR_SERVER_BUSY, "the server is out of memory");
    uplink->incoming = uplink->incoming_backlogged->bytes;
    return PLW_OK;
}

void plw_uplink_append(plw_uplink *uplink, const void *bytes, size_t size)
{
    if (uplink->incoming)
        uplink->incoming = mempcpy(uplink->incoming, bytes, size);
}

static void commit(plw_uplink *uplink)
{
    if (plw_ring_commit(&uplink->channel->commands))
        plw_channel_wake_worker(uplink->channel);
}

void plw_uplink_end(plw_uplink *uplink)
{
    plw_backlogged *backlogged = uplink->incoming_backlogged;
    bool is_in_ring = uplink->incoming && !backlogged;
    uplink->incoming_backlogged = NULL;
    uplink->incoming = NULL;
    uplink->received++;
    if (is_in_ring)
        commit(uplink);
    if (!backlogged) {
        count_consumed(uplink, uplink->incoming_size);
        return;
    }
    backlogged->number = uplink->received;
    backlogged->size = uplink->incoming_size;
    plw_list_append(&uplink->backlog, &backlogged->link);
    uplink->backlog_bytes += backlogged->size;
    plw_uplink_drain(uplink);
}

void plw_uplink_drain(plw_uplink *uplink)
{
    const plw_backlogged *oldest;
    while ((oldest = PLW_LIST_FIRST(&uplink->backlog, plw_backlogged, link))) {
        char *room = plw_ring_reserve(&uplink->channel->commands, oldest->size);
        if (!room)
            return;
        memcpy(room, oldest->bytes, oldest->size);
        commit(uplink);
        consume_oldest(uplink);
    }
}

bool plw_uplink_owes_ack(const plw_uplink *uplink)
{
    return uplink->is_probed || uplink->untold_bytes >= PLW_ACK_BYTES ||
           uplink->untold_messages >= PLW_ACK_MESSAGES;
}

uint64_t plw_uplink_tell_consumed(plw_uplink *uplink)
{
    const plw_backlogged *oldest = PLW_LIST_FIRST(&uplink->backlog, plw_backlogged, link);
    uplink->untold_bytes = 0;
    uplink->untold_messages = 0;
    uplink->is_probed = false;
    return oldest ? oldest->number - 1 : uplink->received;
}
