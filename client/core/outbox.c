#include "client/core/outbox.h"

#include <stdlib.h>

enum {
    FIRST_CAPACITY = 256,
    SPARE_MAX = 16
};

struct plw_outgoing {
    plw_list link;
    uint16_t opcode;
    uint64_t number;
    size_t size;
    size_t capacity;
    char bytes[];
};

static plw_outgoing *pop(plw_list *list)
{
    return PLW_CONTAINER(plw_list_pop(list), plw_outgoing, link);
}

static plw_outgoing *take_block(plw_outbox *outbox, size_t needed)
{
    size_t capacity = FIRST_CAPACITY;
    while (capacity < needed)
        capacity *= 4;
    if (capacity >= PLW_PIECE_SIZE)
        capacity = PLW_MESSAGE_MAX;

    if (capacity == PLW_MESSAGE_MAX && outbox->spare_count > 0) {
        outbox->spare_count--;
        return pop(&outbox->spare);
    }
    plw_outgoing *block = malloc(sizeof *block + capacity);
    if (block)
        block->capacity = capacity;
    return block;
}

static void recycle(plw_outbox *outbox, plw_outgoing *block)
{
    if (block && block->capacity == PLW_MESSAGE_MAX && outbox->spare_count < SPARE_MAX) {
        plw_list_insert_after(&outbox->spare, &block->link);
        outbox->spare_count++;
    } else {
        free(block);
    }
}

static plw_outgoing *start_message(plw_outbox *outbox, const plw_record *record, size_t room)
{
    size_t size = plw_record_size(record);
    plw_outgoing *message = take_block(outbox, size + room);
    if (!message)
        return NULL;
    message->opcode = record->opcode;
    message->size = size;
    plw_record_write(record, message->bytes);
    outbox->bytes_queued += size;
    return message;
}

static void seal(plw_outbox *outbox)
{
    uint32_t size = (uint32_t)outbox->open->size;
    memcpy(outbox->open->bytes + offsetof(plw_header, size), &size, sizeof size);
    plw_list_append(&outbox->unsent, &outbox->open->link);
    outbox->open = NULL;
}

static bool make_room(plw_outbox *outbox, size_t size)
{
    if (plw_outbox_is_full_for(outbox, size))
        seal(outbox);
    plw_outgoing *open = outbox->open;
    if (!open) {
        outbox->open = start_message(outbox, &PLW_MESSAGE(batch, 0), size);
        return outbox->open != NULL;
    }
    if (open->size + size <= open->capacity)
        return true;

    plw_outgoing *larger = take_block(outbox, open->size + size);
    if (!larger)
        return false;
    larger->opcode = open->opcode;
    larger->size = open->size;
    memcpy(larger->bytes, open->bytes, open->size);
    recycle(outbox, open);
    outbox->open = larger;
    return true;
}

void plw_outbox_init(plw_outbox *outbox)
{
    *outbox = (plw_outbox){0};
    plw_list_init(&outbox->unsent);
    plw_list_init(&outbox->unacknowledged);
    plw_list_init(&outbox->spare);
}

static void drop_unsent(plw_outbox *outbox)
{
    recycle(outbox, outbox->open);
    outbox->open = NULL;
    while (!plw_list_is_empty(&outbox->unsent))
        recycle(outbox, pop(&outbox->unsent));
    outbox->bytes_queued = 0;
}

void plw_outbox_free(plw_outbox *outbox)
{
    drop_unsent(outbox);
    free(outbox->sending_unnumbered);
    while (!plw_list_is_empty(&outbox->unacknowledged))
        free(pop(&outbox->unacknowledged));
    while (!plw_list_is_empty(&outbox->spare))
        free(pop(&outbox->spare));
}

bool plw_outbox_is_full_for(const plw_outbox *outbox, size_t size)
{
    return outbox->open && outbox->open->size + size > PLW_MESSAGE_MAX;
}

void *plw_outbox_add_command(plw_outbox *outbox, const plw_record *command)
{
    size_t size = plw_record_size(command);
    if (!make_room(outbox, size))
        return NULL;
    void *payload = plw_record_write(command, outbox->open->bytes + outbox->open->size);
    outbox->open->size += size;
    outbox->bytes_queued += size;
    return payload;
}

void plw_outbox_drop_unsent_batches(plw_outbox *outbox)
{
    if (outbox->open)
        seal(outbox);
    PLW_LIST_EACH (at, &outbox->unsent) {
        plw_outgoing *message = PLW_CONTAINER(at, plw_outgoing, link);
        if (message->opcode != PLW_OP_batch)
            continue;
        outbox->bytes_queued -= message->size;
        plw_list_remove(at);
        recycle(outbox, message);
    }
}

void plw_outbox_end(plw_outbox *outbox)
{
    drop_unsent(outbox);
    outbox->resend = NULL;
    outbox->is_suspended = false;
    outbox->owes_probe = false;
    outbox->may_borrow = false;
}

bool plw_outbox_replace_unsent(plw_outbox *outbox, plw_record message)
{
    plw_outgoing *outgoing = start_message(outbox, &message, 0);
    if (!outgoing)
        return false;
    drop_unsent(outbox);
    plw_list_append(&outbox->unsent, &outgoing->link);
    outbox->bytes_queued = outgoing->size;
    return true;
}

bool plw_outbox_add_urgent(plw_outbox *outbox, plw_record message)
{
    plw_outgoing *outgoing = start_message(outbox, &message, 0);
    if (!outgoing)
        return false;
    plw_list *after = &outbox->unsent;
    while (after->next != &outbox->unsent &&
           PLW_CONTAINER(after->next, plw_outgoing, link)->opcode != PLW_OP_batch)
        after = after->next;
    plw_list_insert_after(after, &outgoing->link);
    return true;
}

static bool has_credit_for(plw_outbox *outbox, const plw_outgoing *message)
{
    bool has_credit = message->opcode != PLW_OP_batch ||
                      outbox->bytes_in_flight + message->size <= outbox->window;
    if (!has_credit && !outbox->is_stalled)
        outbox->stalls++;
    outbox->is_stalled = !has_credit;
    return has_credit;
}

static uint64_t tell_received(plw_outbox *outbox)
{
    outbox->untold_bytes = 0;
    outbox->untold_messages = 0;
    return outbox->received_number;
}

static void begin_sending(plw_outbox *outbox, plw_outgoing *message)
{
    outbox->bytes_queued -= message->size;
    outbox->sending = message->bytes;
    outbox->sending_size = message->size;
    if (message->opcode == PLW_OP_hello || message->opcode == PLW_OP_goodbye) {
        outbox->sending_unnumbered = message;
        return;
    }
    message->number = ++outbox->last_number;
    plw_envelope_stamp(message->bytes,
                       (plw_envelope){message->number, tell_received(outbox), outbox->epoch});
    outbox->bytes_in_flight += message->size;
    plw_list_append(&outbox->unacknowledged, &message->link);
}

static bool begin_notice(plw_outbox *outbox)
{
    plw_header header;
    memcpy(&header, outbox->notice, sizeof header);
    outbox->sending = outbox->notice;
    outbox->sending_size = header.size;
    return true;
}

static plw_outgoing *unacknowledged_after(plw_outbox *outbox, plw_list *link)
{
    return link->next != &outbox->unacknowledged ? PLW_CONTAINER(link->next, plw_outgoing, link)
                                                 : NULL;
}

/* Asks once at each stall, and repays when the transfer is over. */
static bool write_loan_notice(plw_outbox *outbox)
{
    if (!outbox->may_borrow || outbox->loan == PLW_LOAN_ASKED)
        return false;
    if (outbox->is_stalled && outbox->stalls != outbox->stalls_when_asked) {
        outbox->stalls_when_asked = outbox->stalls;
        outbox->loan = PLW_LOAN_ASKED;
        plw_record_write(&PLW_MESSAGE(borrow, 0), outbox->notice);
        return true;
    }
    if (outbox->loan == PLW_LOAN_NONE || outbox->bytes_in_flight > PLW_WINDOW_MIN)
        return false;
    outbox->loan = PLW_LOAN_NONE;
    outbox->window = outbox->own_window;
    plw_record_write(&PLW_MESSAGE(repay, 0), outbox->notice);
    return true;
}

bool plw_outbox_take_loan(plw_outbox *outbox, uint64_t window)
{
    if (outbox->loan != PLW_LOAN_ASKED || window < outbox->window)
        return false;
    outbox->loan = PLW_LOAN_ANSWERED;
    outbox->window = window;
    return true;
}

bool plw_outbox_begin_message(plw_outbox *outbox)
{
    if (outbox->sending_size > 0)
        return false;
    if (outbox->owes_resume) {
        outbox->owes_resume = false;
        return begin_notice(outbox);
    }
    if (outbox->is_suspended)
        return false;
    if (outbox->owes_probe) {
        outbox->owes_probe = false;
        plw_record_write(&PLW_MESSAGE(probe, 0), outbox->notice);
        return begin_notice(outbox);
    }
    if (outbox->resend) {
        outbox->sending = outbox->resend->bytes;
        outbox->sending_size = outbox->resend->size;
        outbox->resend = unacknowledged_after(outbox, &outbox->resend->link);
        return true;
    }

    /* The open batch stays open for as long as it cannot go, so that it fills up. */
    if (plw_list_is_empty(&outbox->unsent) && outbox->open && has_credit_for(outbox, outbox->open))
        seal(outbox);
    plw_outgoing *next = PLW_LIST_FIRST(&outbox->unsent, plw_outgoing, link);
    if (next && has_credit_for(outbox, next)) {
        begin_sending(outbox, pop(&outbox->unsent));
        return true;
    }
    if (write_loan_notice(outbox))
        return begin_notice(outbox);
    if (outbox->untold_bytes < PLW_ACK_BYTES && outbox->untold_messages < PLW_ACK_MESSAGES)
        return false;
    plw_record_write(&PLW_MESSAGE(ack, tell_received(outbox)), outbox->notice);
    return begin_notice(outbox);
}

void plw_outbox_sent(plw_outbox *outbox, size_t size)
{
    outbox->sending += size;
    outbox->sending_size -= size;
    if (outbox->sending_size == 0) {
        free(outbox->sending_unnumbered);
        outbox->sending_unnumbered = NULL;
    }
}

static bool is_being_sent(const plw_outbox *outbox, const plw_outgoing *message)
{
    return outbox->sending_size > 0 &&
           outbox->sending + outbox->sending_size == message->bytes + message->size;
}

bool plw_outbox_acknowledge(plw_outbox *outbox, uint64_t number)
{
    for (;;) {
        plw_outgoing *oldest = PLW_LIST_FIRST(&outbox->unacknowledged, plw_outgoing, link);
        if (!oldest || oldest->number > number)
            return number <= outbox->last_number;
        if (oldest == outbox->resend || is_being_sent(outbox, oldest))
            return false;
        outbox->bytes_in_flight -= oldest->size;
        recycle(outbox, pop(&outbox->unacknowledged));
    }
}

void plw_outbox_suspend(plw_outbox *outbox, plw_record resume)
{
    outbox->sending_size = 0;
    outbox->resend = NULL;
    outbox->owes_probe = false;
    outbox->owes_resume = outbox->is_suspended = true;
    /* A `borrow`, its answer or a `repay` may have been lost with the stream. */
    if (outbox->stalls_when_asked > 0)
        outbox->loan = PLW_LOAN_ANSWERED;
    plw_record_write(&resume, outbox->notice);
    tell_received(outbox);
}

bool plw_outbox_resume(plw_outbox *outbox, uint64_t received, uint64_t acknowledged)
{
    if (received > outbox->last_number || acknowledged > received ||
        !plw_outbox_acknowledge(outbox, acknowledged))
        return false;
    plw_outgoing *next = unacknowledged_after(outbox, &outbox->unacknowledged);
    while (next && next->number <= received)
        next = unacknowledged_after(outbox, &next->link);
    outbox->resend = next;
    outbox->is_suspended = false;
    return (next ? next->number - 1 : outbox->last_number) == received;
}

void plw_outbox_note_received(plw_outbox *outbox, size_t size)
{
    outbox->received_number++;
    outbox->untold_bytes += size;
    outbox->untold_messages++;
}
