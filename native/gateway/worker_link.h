/* The gateway's side of a worker process. */
#ifndef PLW_GATEWAY_WORKER_LINK_H
#define PLW_GATEWAY_WORKER_LINK_H

#include "native/gateway/launcher_link.h"
#include "native/gateway/loop.h"
#include "native/ipc/control.h"
#include "native/ipc/usage.h"

/* What a worker has been granted, by the devices' positions in the whole inventory. */
typedef struct plw_holdings {
    bool has_context[PLW_DEVICES_MAX];
    uint64_t memory[PLW_DEVICES_MAX];
    uint64_t recent_peak_memory; /* on all devices: the most that a measurement may still show */
    uint64_t lowered_at;         /* when it last gave some back */
    uint64_t handles;
    uint64_t host_memory; /* as measured */
} plw_holdings;

/* A context that a worker made as a spare, until its session uses it or it is given up. */
typedef struct plw_warm_context {
    bool has_context;
    bool is_ready;
    uint32_t position; /* of the device */
    uint64_t runtimes; /* that the worker is confined to, a bit for each */
} plw_warm_context;

/* What a worker takes of the host's memory. */
typedef struct plw_host_use {
    uint64_t measured;
    uint64_t recent_peak_tensors; /* the most that a measurement may still show */
    uint64_t beside_tensors;
    uint64_t beside_tensors_in_budget; /* as it was when the budget last held */

    uint64_t awaits_others_since;
    uint64_t awaits_measurement_since;
} plw_host_use;

/* A device that a worker is waiting to have to itself. */
typedef struct plw_reservation_request {
    uint64_t serial; /* of the answer that it is owed, or zero */
    uint32_t position;
    uint64_t made_at;
} plw_reservation_request;

/* The joint storage that a worker borrows, and its turns. */
typedef struct plw_loan {
    uint64_t size; /* zero for none */
    uint64_t key;
    int memory;                     /* until it has a lender */
    struct plw_worker_link *lender; /* or NULL */
    bool stops_borrower;
    bool is_lent;
    uint64_t turns_begun;
    uint64_t turns_given_back; /* with the one that comes before the first */
    uint64_t lent_at;
    uint64_t lent_microseconds; /* in the last turn */
    uint64_t waiting_serial;    /* of the answer that it is owed, or zero */
} plw_loan;

/* How much of a worker's usage has been counted. */
typedef struct plw_counted_usage {
    uint64_t calls[PLW_COMMAND_KINDS];
    uint64_t calls_possible; /* what the bytes that it was sent leave room for */
    uint64_t kernel_microseconds;
    uint64_t assigned_at;
} plw_counted_usage;

typedef struct plw_worker_link {
    plw_list link;
    plw_channel channel;

    /* Its events. Whoever has the worker sets their handlers: spares.c, and then relay.c. */
    plw_process process;
    plw_watch control;
    plw_watch output; /* the worker's standard output */

    /* The rest starts zeroed, and belongs to the files that are named. */
    struct plw_gateway_session *session; /* spares.c; NULL while it is a spare */
    plw_list spare_link;
    plw_warm_context warm;
    plw_counted_usage counted;           /* session.c and relay.c */
    plw_host_use host_use;               /* host_memory.c */
    plw_holdings holdings;               /* quota.c */
    plw_reservation_request reservation; /* reservations.c */
    plw_loan loan;                       /* loans.c */
    size_t seated_compiles;              /* compile_scheduler.c */
    size_t compile_jobs;                 /* compile_queue.c */
    bool has_kernels;                    /* and so may print */
    plw_msg_claim postponed_claim;       /* worker_requests.c */
    lws_sorted_usec_list_t claim_retry;
} plw_worker_link;

/* Spares and sessions' workers alike. */
extern plw_list plw_workers;

/* A worker without a session, or NULL with errno. */
plw_worker_link *plw_worker_start(void);

/* False if there is no message. The caller closes its descriptors. */
bool plw_worker_receive(plw_worker_link *worker, plw_control_message *message);

/* Kills the process and frees the link. */
void plw_worker_dismiss(plw_worker_link *worker);

#endif
