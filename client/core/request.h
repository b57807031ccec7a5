/* Calls that wait, and the failures of queued calls, which those waits must report. */
#ifndef PLW_CLIENT_REQUEST_H
#define PLW_CLIENT_REQUEST_H

#include "client/core/handle_table.h"
#include "protocol/support/list.h"

#include <placewire/core.h>

typedef struct plw_failure plw_failure;
typedef struct plw_pending plw_pending;

/* Turns a successful result into what the caller asked for, in `pending->out`. */
typedef plw_status plw_deliver_function(plw_session *session, plw_pending *pending);

/* How far a replay may run; see replay.h. */
typedef struct plw_read_ahead {
    plw_list link;
    uint64_t count;
    uint64_t allowed;
    uint64_t taken;
    uint64_t stuck_since_ms; /* or zero */
} plw_read_ahead;

struct plw_pending {
    uint64_t id;
    plw_list link;
    plw_list done_link;
    bool is_done;
    plw_failure *own_failure;
    plw_failure *earlier_failure; /* of a queued call before it */

    /* A read's result goes to `destination` or `sink`. Any other is gathered. */
    bool is_read;
    uint64_t size;
    uint64_t received;
    void *destination;
    plw_sink_function *sink;
    void *sink_data;
    plw_buffer gathered;

    /* A replay's pieces are each gathered whole, and a `replayed` message ends it. */
    bool is_replay;
    bool is_stopped;
    plw_replay_function *on_read;
    uint64_t iterations;
    plw_read_ahead read_ahead;

    plw_deliver_function *deliver; /* optional */
    void *out;
    /* An object made for the request, which is released unless it is delivered. */
    uint64_t object;
    uint64_t tensor;
    plw_dtype dtype;
};

typedef struct plw_requests {
    plw_handle_table table;
    plw_list all;        /* oldest first */
    plw_list done;       /* in the order in which they were done */
    plw_list unreported; /* failures of queued calls that no wait has returned */
    uint64_t waits;
    uint64_t launches_since_wait;
    /* If so, each request waits for all earlier work on `lockstep_device`. */
    bool is_in_lockstep;
    uint32_t lockstep_device;
    uint64_t latest; /* of those that were sent */
} plw_requests;

void plw_requests_init(plw_requests *requests);
void plw_requests_free(plw_session *session);

/* Ends every request that is not done, and forgets the failures of queued calls. */
void plw_requests_fail_all(plw_session *session, const plw_error *cause);

/* A queued call failed after the request `after`, and before the next. False without memory, when
 * the failure can be reported only by ending the session with this text. */
#define PLW_UNEXPLAINED_FAILURE "a call failed, and there was no host memory to say why"
bool plw_requests_note_failed_call(plw_session *session, uint64_t after, plw_status status,
                                   plw_reason reason, const char *text, size_t text_size);

plw_status plw_pending_create(plw_session *session, plw_pending **pending, plw_request *out);

/* Queues the request's command. After a failure the request is gone. */
plw_status plw_pending_send(plw_session *session, plw_pending *pending, plw_record command);

/* Both of those. It fills in the command's first field, which is its `request`. */
plw_status plw_request_ask(plw_session *session, plw_record command, plw_deliver_function *deliver,
                           void *result, plw_request *out);

/* NULL if the request is done or gone. */
plw_pending *plw_pending_find(plw_session *session, uint64_t id);

/* Ends a request that turned out to need no server, and so is no wait and reports no failure. */
void plw_pending_answer_locally(plw_session *session, plw_pending *pending);

void plw_pending_succeed(plw_session *session, plw_pending *pending);
void plw_pending_fail(plw_session *session, plw_pending *pending, plw_status status,
                      plw_reason reason, const char *text, size_t text_size);

/* Asks the server to end a replay between two iterations. */
plw_status plw_pending_stop(plw_session *session, plw_pending *replay);

/* Copies a gathered result that must have exactly this size. */
plw_status plw_pending_result(plw_session *session, const plw_pending *pending, void *out,
                              size_t size);

/* Delivers a result that is one u64. */
plw_status plw_deliver_u64(plw_session *session, plw_pending *pending);

/* A blocking caller may go off to compute, so its launches are sent without waiting for a wait:
 * the 1st, 2nd, 4th and so on, which starts the device early and still batches a long burst. */
void plw_session_send_early(plw_session *session);

#endif
