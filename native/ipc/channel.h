/* The memory that a gateway shares with one worker: a ring each way, and the worker's doorbell.
 * The worker wakes the gateway through its control socket instead, because a descriptor that both
 * held would let the worker make the gateway block. */
#ifndef PLW_IPC_CHANNEL_H
#define PLW_IPC_CHANNEL_H

#include "native/ipc/inventory.h"
#include "native/ipc/ring.h"

/* Where a worker finds its descriptors, and how many compile jobs it may have out at once. */
enum {
    PLW_WORKER_CONTROL_FD = 3,
    PLW_WORKER_CHANNEL_FD = 4,
    PLW_WORKER_OUTPUT_FD = 5,
    PLW_WORKER_JOBS_MAX = 8
};

typedef struct plw_channel_memory plw_channel_memory;

typedef struct plw_channel {
    plw_channel_memory *memory;
    plw_ring commands;
    plw_ring replies;
} plw_channel;

/* Returns a descriptor for the worker, which cannot resize it, or -1 with errno. */
int plw_channel_create(plw_channel *channel);
bool plw_channel_map(plw_channel *channel, int descriptor);
void plw_channel_unmap(plw_channel *channel);

/* Ends the worker's present or next sleep. Safe in any thread, and in a signal handler. */
void plw_channel_wake_worker(const plw_channel *channel);

/* The limits that a worker keeps to by itself. The gateway may change them at any time. */
typedef struct plw_worker_limits {
    _Atomic uint64_t memory_bytes; /* zero for none */
    _Atomic uint64_t source_bytes;
    _Atomic uint64_t host_memory_bytes;
    _Atomic bool is_rationed; /* the memory that it caches counts against other sessions */
    _Atomic bool may_spin;    /* it may look for commands for a moment before it sleeps */
    _Atomic bool is_file_withdrawn[PLW_FILES_MAX]; /* by the positions in its inventory */
} plw_worker_limits;

plw_worker_limits *plw_channel_limits(const plw_channel *channel);

/* A stop goes around the ring, to reach a replay that is running or still queued. */
void plw_channel_post_stop(plw_channel *channel, uint64_t request);
bool plw_channel_is_stopped(const plw_channel *channel, uint64_t request);

/* So does the count of iterations that a replay is allowed. It is zero for any but the latest. */
void plw_channel_post_allowance(plw_channel *channel, uint64_t request, uint64_t iterations);
uint64_t plw_channel_allowance(const plw_channel *channel, uint64_t request);

/* What a call into a runtime may take, such as loading a library, on top of any wait for kernels.
 */
enum {
    PLW_SLOW_CALL_SECONDS = 20
};

/* What the worker has seen of its kernels. Times are by plw_now_microseconds(). */
typedef struct plw_kernel_report {
    _Atomic uint64_t looked_at;  /* zero while no kernel is unfinished */
    _Atomic uint64_t unfinished; /* at most; it is lowered only after `looked_at` is set */
    _Atomic uint64_t longest;    /* microseconds that one of them had run for by then, at least */
    _Atomic uint64_t loading_since; /* a module; or zero */
} plw_kernel_report;

plw_kernel_report *plw_channel_kernel_report(const plw_channel *channel);

static inline bool plw_kernel_report_is_busy(const plw_kernel_report *report)
{
    return report->looked_at != 0 || report->loading_since != 0;
}

/* Tells a worker to give up the context that it made as a spare. */
void plw_channel_ask_to_cool(const plw_channel *channel);
bool plw_channel_must_cool(const plw_channel *channel);

/* The worker writes the first three, and the gateway the others. */
typedef struct plw_device_use {
    _Atomic uint64_t work;        /* grows with each command and kernel */
    _Atomic uint32_t busy_queues; /* that have unfinished kernels */
    _Atomic bool awaits_turn;     /* it has work, and is held back */
    _Atomic bool is_held_back;
    _Atomic uint32_t other_busy_sessions; /* kept fresh only while this one is busy */
} plw_device_use;

/* By the device's position in the whole inventory. */
plw_device_use *plw_channel_device_use(const plw_channel *channel, uint32_t position);

typedef enum plw_share_action {
    PLW_SHARE_RESERVE,
    PLW_SHARE_RELEASE,
    PLW_SHARE_CENSUS,
    PLW_SHARE_MAKE_ROOM,
} plw_share_action;

typedef enum plw_joint_action {
    PLW_JOINT_CREATE,
    PLW_JOINT_JOIN,
    PLW_JOINT_LEND,
    PLW_JOINT_GIVE_BACK,
    PLW_JOINT_RECALL,
    PLW_JOINT_LET_GO,
} plw_joint_action;

/* A census's answer while another worker's kernel runs. */
#define PLW_CENSUS_BUSY UINT64_MAX

/* Asks the worker to give back the memory that its pools only cache. */
void plw_channel_ask_to_trim(plw_channel *channel);
bool plw_channel_take_trim_request(plw_channel *channel);

/* The gateway's answer to a `claim`, a `share` or a `joint`. */
typedef struct plw_grant {
    uint64_t amount; /* at least what was claimed */
    uint64_t room;   /* how much more of the host's memory it could claim for the device */
    plw_error refusal;
} plw_grant;

void plw_channel_post_grant(plw_channel *channel, uint64_t serial, const plw_grant *grant);
const plw_grant *plw_channel_await_grant(const plw_channel *channel, uint64_t serial);

/* Whether the next sleep would end at once. */
bool plw_channel_is_rung(const plw_channel *channel);

/* Zero microseconds means no limit. False if it was the limit that ended the sleep. */
bool plw_channel_sleep(const plw_channel *channel, uint32_t microseconds);

#endif
