/* What the client has to send: it gathers commands into batches, numbers them as credit allows,
 * and keeps them until they are acknowledged. */
#ifndef PLW_CLIENT_OUTBOX_H
#define PLW_CLIENT_OUTBOX_H

#include "protocol/support/list.h"
#include "protocol/wire.h"

typedef struct plw_outgoing plw_outgoing;

typedef enum plw_loan_state {
    PLW_LOAN_NONE,
    PLW_LOAN_ASKED,
    PLW_LOAN_ANSWERED, /* so the server may hold something for this client */
} plw_loan_state;

typedef struct plw_outbox {
    plw_outgoing *open; /* the batch that takes new commands */
    plw_list unsent;
    plw_list unacknowledged;
    plw_outgoing *resend; /* the first of those that a new stream has yet to carry */
    plw_list spare;       /* full-size blocks, the warmest first */
    size_t spare_count;

    const char *sending; /* the rest of the message that has begun to go */
    size_t sending_size;
    plw_outgoing *sending_unnumbered;
    char notice[sizeof(plw_header) + sizeof(plw_msg_resume) + PLW_SECRET_SIZE];
    bool owes_resume; /* which lies in `notice` */
    bool owes_probe;
    bool is_suspended;

    uint32_t epoch;
    uint64_t window;
    uint64_t own_window; /* to which it goes back after a transfer */
    bool may_borrow;
    plw_loan_state loan;
    uint64_t stalls_when_asked;
    uint64_t last_number;
    uint64_t bytes_in_flight;
    uint64_t bytes_queued;
    bool is_stalled;
    uint64_t stalls;

    /* What has come from the server, and how much of that it has not been told of. */
    uint64_t received_number;
    size_t untold_bytes;
    size_t untold_messages;
} plw_outbox;

void plw_outbox_init(plw_outbox *outbox);
void plw_outbox_free(plw_outbox *outbox);

/* Whether a command of this size would begin a new batch because the open one is full. */
bool plw_outbox_is_full_for(const plw_outbox *outbox, size_t size);

/* Adds a command to the open batch. Returns where its payload lies, or NULL without memory. */
void *plw_outbox_add_command(plw_outbox *outbox, const plw_record *command);

/* Drops everything that has not begun to go, and queues a hello, reset or goodbye. */
bool plw_outbox_replace_unsent(plw_outbox *outbox, plw_record message);
void plw_outbox_drop_unsent_batches(plw_outbox *outbox);

/* Leaves only the rest of the message that has begun to go. */
void plw_outbox_end(plw_outbox *outbox);

/* Starts on a new stream, which carries `resume` and then nothing until plw_outbox_resume(). */
void plw_outbox_suspend(plw_outbox *outbox, plw_record resume);

/* Goes on with the message after `received`. False if the server cannot have those. */
bool plw_outbox_resume(plw_outbox *outbox, uint64_t received, uint64_t acknowledged);

/* Queues a message that needs no credit, ahead of the batches. */
bool plw_outbox_add_urgent(plw_outbox *outbox, plw_record message);

/* Chooses the next message to send. False if there is none, or one is still going. */
bool plw_outbox_begin_message(plw_outbox *outbox);
void plw_outbox_sent(plw_outbox *outbox, size_t size);

/* Takes the answer to a `borrow`. False if there was none, or the window has shrunk. */
bool plw_outbox_take_loan(plw_outbox *outbox, uint64_t window);

/* False if the server acknowledges what it cannot have received. */
bool plw_outbox_acknowledge(plw_outbox *outbox, uint64_t number);

/* Counts a whole numbered message from the server. */
void plw_outbox_note_received(plw_outbox *outbox, size_t size);

#endif
