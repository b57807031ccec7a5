#include "native/gateway/downlink.h"

#include "native/gateway/metrics.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    COALESCED_MAX = 64 * 1024,
    SMALL_MAX = COALESCED_MAX / 4
};

_Static_assert(LWS_PRE <= PLW_RING_HEADROOM, "a frame header must fit before a message");

/* One or more whole messages that are sent in one write. */
typedef struct parcel {
    plw_list link;
    plw_list borrowed_link;
    uint64_t ring_start;
    uint64_t first_number;
    uint64_t last_number;
    char *bytes;
    size_t size;
    char *copy; /* what `bytes` lies in, unless it is borrowed */
} parcel;

static char scratch[COALESCED_MAX];

void plw_downlink_init(plw_downlink *downlink, plw_uplink *uplink, uint64_t offered_window,
                       const plw_limits *limits)
{
    *downlink = (plw_downlink){
        .uplink = uplink,
        .limits = limits,
        .window = {.own = PLW_MIN(offered_window, uplink->window.own)},
        .offered_window = offered_window,
    };
    plw_list_init(&downlink->unsent);
    plw_list_init(&downlink->unacknowledged);
    plw_list_init(&downlink->borrowed);
}

static void free_first(plw_downlink *downlink, plw_list *list)
{
    parcel *first = PLW_CONTAINER(plw_list_pop(list), parcel, link);
    downlink->bytes_held -= sizeof *first + first->size;
    plw_list_remove(&first->borrowed_link);
    free(first->copy);
    free(first);
}

void plw_downlink_free(plw_downlink *downlink)
{
    while (!plw_list_is_empty(&downlink->unsent))
        free_first(downlink, &downlink->unsent);
    while (!plw_list_is_empty(&downlink->unacknowledged))
        free_first(downlink, &downlink->unacknowledged);
}

static void make_copy(plw_downlink *downlink, parcel *held)
{
    plw_list_remove(&held->borrowed_link);
    held->copy = malloc(PLW_RING_HEADROOM + held->size);
    if (held->copy)
        held->bytes = memcpy(held->copy + PLW_RING_HEADROOM, held->bytes, held->size);
    else
        downlink->has_failed = true;
}

/* Queues messages that are already stamped. They are copied unless they come with a ring entry. */
static void add_parcel(plw_downlink *downlink, char *bytes, size_t size,
                       const plw_ring_entry *entry)
{
    parcel *added = malloc(sizeof *added);
    if (!added) {
        downlink->has_failed = true;
        return;
    }
    *added = (parcel){
        .first_number = downlink->last_parcelled + 1,
        .last_number = downlink->last_number,
        .bytes = bytes,
        .size = size,
    };
    downlink->last_parcelled = downlink->last_number;
    downlink->bytes_held += sizeof *added + size;
    plw_list_append(&downlink->unsent, &added->link);
    plw_list_append(&downlink->borrowed, &added->borrowed_link);
    if (entry)
        added->ring_start = entry->start;
    else
        make_copy(downlink, added);
}

static void stamp(plw_downlink *downlink, char *message)
{
    plw_envelope_stamp(message,
                       (plw_envelope){++downlink->last_number,
                                      plw_uplink_tell_consumed(downlink->uplink), downlink->epoch});
}

void plw_downlink_add(plw_downlink *downlink, plw_record message)
{
    plw_record_write(&message, scratch);
    stamp(downlink, scratch);
    add_parcel(downlink, scratch, plw_record_size(&message), NULL);
}

/* Together these empty a pipe, and still leave a turn for other sessions during a flood. */
enum {
    READ_SIZE = 32 * 1024,
    READS_MAX = 2
};

static void add_output(plw_downlink *downlink, const char *text, size_t size)
{
    uint64_t limit = downlink->limits->output_bytes;
    uint64_t before = downlink->printed;
    downlink->printed += size;
    if (before < limit)
        plw_downlink_add(downlink, plw_with_payload(PLW_MESSAGE(output, 0), text,
                                                    PLW_MIN(size, limit - before)));
    if (before > limit || downlink->printed <= limit)
        return;
    char notice[160];
    snprintf(notice, sizeof notice,
             "\n[kernel output is cut: more than %" PRIu64
             " bytes between two results (limits.output_bytes)]\n",
             limit);
    plw_downlink_add(downlink, plw_with_text(PLW_MESSAGE(output, 0), notice));
}

bool plw_downlink_forward_output(plw_downlink *downlink)
{
    char text[READ_SIZE];
    ssize_t size = READ_SIZE;
    for (size_t reads = 0; reads < READS_MAX && size == READ_SIZE; reads++) {
        size = read(downlink->worker->output.descriptor, text, sizeof text);
        if (size > 0)
            add_output(downlink, text, (size_t)size);
    }
    return size != 0;
}

/* A worker can still change a message after this check, but only its own client would see it. */
static bool next_reply(plw_ring *ring, plw_ring_entry *entry)
{
    plw_header header;
    if (!plw_ring_next(ring, entry))
        return false;
    memcpy(&header, entry->bytes, sizeof header);
    bool is_reply = header.opcode == PLW_OP_result || header.opcode == PLW_OP_request_failed ||
                    header.opcode == PLW_OP_call_failed || header.opcode == PLW_OP_replayed;
    ring->is_corrupt = !is_reply || header.size != entry->size ||
                       !plw_header_is_consistent(&header) ||
                       header.fields_size < sizeof(plw_envelope);
    return !ring->is_corrupt;
}

static void release_ring(plw_downlink *downlink)
{
    plw_ring *ring = &downlink->worker->channel.replies;
    parcel *oldest;
    while ((oldest = PLW_LIST_FIRST(&downlink->borrowed, parcel, borrowed_link)) &&
           oldest->last_number <= downlink->last_sent &&
           ring->position - oldest->ring_start > PLW_RING_SIZE / 2)
        make_copy(downlink, oldest);
    if (plw_ring_release(ring, oldest ? oldest->ring_start : ring->position))
        plw_channel_wake_worker(&downlink->worker->channel);
}

/* Takes a run of small replies, and the large one that ends it, if any. False if there was none. */
static bool pull(plw_downlink *downlink)
{
    plw_ring *ring = &downlink->worker->channel.replies;
    uint64_t unread = plw_ring_unread(ring);
    if (unread == 0)
        return false;
    uint64_t first = ring->position;
    if (downlink->worker->has_kernels)
        plw_downlink_forward_output(downlink);
    downlink->printed = 0;

    plw_ring_entry entry;
    size_t gathered = 0;
    bool found_large = false;
    while (!found_large && gathered + SMALL_MAX <= COALESCED_MAX &&
           ring->position - first < unread && next_reply(ring, &entry)) {
        found_large = entry.size > SMALL_MAX;
        if (!found_large) {
            stamp(downlink, memcpy(scratch + gathered, entry.bytes, entry.size));
            plw_metrics_count_reply(scratch + gathered, entry.size);
            gathered += entry.size;
        }
    }
    if (gathered > 0)
        add_parcel(downlink, scratch, gathered, NULL);
    if (found_large) {
        stamp(downlink, entry.bytes);
        add_parcel(downlink, entry.bytes, entry.size, &entry);
    }
    return gathered > 0 || found_large;
}

void plw_downlink_connect(plw_downlink *downlink, plw_worker_link *worker, uint32_t epoch,
                          bool keeps_unread)
{
    if (downlink->worker && keeps_unread) {
        /* The worker may not be dead yet, and must not keep this going. */
        uint64_t limit = downlink->worker->channel.replies.position + PLW_RING_SIZE;
        while (downlink->worker->channel.replies.position < limit && pull(downlink))
            continue;
    }
    PLW_LIST_EACH (at, &downlink->borrowed)
        make_copy(downlink, PLW_CONTAINER(at, parcel, borrowed_link));
    downlink->worker = worker;
    downlink->printed = 0;
    downlink->epoch = epoch;
}

bool plw_downlink_is_ready(plw_downlink *downlink)
{
    if (downlink->worker && plw_list_is_empty(&downlink->unsent) && pull(downlink))
        release_ring(downlink);
    const parcel *next = PLW_LIST_FIRST(&downlink->unsent, parcel, link);
    return next && !downlink->has_failed &&
           downlink->bytes_in_flight + next->size <= plw_window_size(downlink->window);
}

bool plw_downlink_has_unsent(plw_downlink *downlink)
{
    return !plw_list_is_empty(&downlink->unsent) ||
           (downlink->worker && plw_ring_unread(&downlink->worker->channel.replies) > 0);
}

char *plw_downlink_take(plw_downlink *downlink, size_t *size)
{
    parcel *next = PLW_CONTAINER(plw_list_pop(&downlink->unsent), parcel, link);
    plw_list_append(&downlink->unacknowledged, &next->link);
    downlink->last_sent = next->last_number;
    downlink->bytes_in_flight += next->size;
    *size = next->size;
    return next->bytes;
}

bool plw_downlink_acknowledge(plw_downlink *downlink, uint64_t number)
{
    if (number > downlink->last_sent)
        return false;
    downlink->was_out_of_credit |=
        number > downlink->last_acknowledged &&
        downlink->bytes_in_flight + PLW_MESSAGE_MAX > plw_window_size(downlink->window);
    downlink->last_acknowledged = PLW_MAX(downlink->last_acknowledged, number);
    bool had_borrowed = !plw_list_is_empty(&downlink->borrowed);
    const parcel *oldest;
    while ((oldest = PLW_LIST_FIRST(&downlink->unacknowledged, parcel, link)) &&
           oldest->last_number <= number) {
        downlink->bytes_in_flight -= oldest->size;
        free_first(downlink, &downlink->unacknowledged);
    }
    if (had_borrowed)
        release_ring(downlink);
    return true;
}

static void drop_received(plw_downlink *downlink, parcel *partial, uint64_t received)
{
    plw_reader rest = {partial->bytes, partial->size};
    plw_record message;
    while (partial->first_number <= received && plw_reader_next(&rest, &message))
        partial->first_number++;
    downlink->bytes_held -= partial->size - rest.remaining;
    partial->bytes += partial->size - rest.remaining;
    partial->size = rest.remaining;
}

bool plw_downlink_rewind(plw_downlink *downlink, uint64_t received)
{
    if (received < downlink->last_acknowledged || !plw_downlink_acknowledge(downlink, received))
        return false;
    while (!plw_list_is_empty(&downlink->unacknowledged)) {
        plw_list *newest = downlink->unacknowledged.previous;
        plw_list_remove(newest);
        plw_list_insert_after(&downlink->unsent, newest);
    }
    parcel *first = PLW_LIST_FIRST(&downlink->unsent, parcel, link);
    if (first)
        drop_received(downlink, first, received);
    downlink->last_sent = received;
    downlink->bytes_in_flight = 0;
    return true;
}
