#include "client/core/request.h"

#include "client/core/object.h"

#include <stdlib.h>

enum {
    FLUSH_INTERVAL_MAX = 256
};

struct plw_failure {
    plw_list link; /* among the unreported */
    size_t references;
    uint64_t after_request;
    plw_status status;
    plw_reason reason;
    const char *text;
};

/* Stands in when there is no memory to describe a failure, which must still be reported. */
static const plw_failure unexplained = {
    .status = PLW_ERROR_OUT_OF_MEMORY,
    .text = PLW_UNEXPLAINED_FAILURE,
};

static plw_failure *failure_create(plw_status status, plw_reason reason, const char *text,
                                   size_t text_size)
{
    plw_failure *failure = malloc(sizeof *failure + text_size + 1);
    if (!failure)
        return (plw_failure *)&unexplained;
    char *copy = memcpy(failure + 1, text, text_size);
    copy[text_size] = '\0';
    *failure = (plw_failure){.references = 1, .status = status, .reason = reason, .text = copy};
    plw_list_init(&failure->link);
    return failure;
}

static plw_failure *failure_retain(plw_failure *failure)
{
    if (failure && failure != &unexplained)
        failure->references++;
    return failure;
}

static void failure_release(plw_failure *failure)
{
    if (failure && failure != &unexplained && --failure->references == 0)
        free(failure);
}

static plw_failure *oldest_unreported(plw_requests *requests)
{
    return PLW_LIST_FIRST(&requests->unreported, plw_failure, link);
}

static void drop_oldest_unreported(plw_requests *requests)
{
    failure_release(PLW_CONTAINER(plw_list_pop(&requests->unreported), plw_failure, link));
}

void plw_requests_init(plw_requests *requests)
{
    plw_list_init(&requests->all);
    plw_list_init(&requests->done);
    plw_list_init(&requests->unreported);
}

static void pending_free(plw_handle_table *table, plw_pending *pending)
{
    plw_list_remove(&pending->link);
    plw_list_remove(&pending->done_link);
    plw_list_remove(&pending->read_ahead.link);
    failure_release(pending->own_failure);
    failure_release(pending->earlier_failure);
    plw_buffer_free(&pending->gathered);
    plw_handles_remove(table, pending->id);
}

void plw_requests_free(plw_session *session)
{
    plw_handle_table *table = &session->requests.table;
    for (uint32_t slot = 0; slot < table->count; slot++) {
        if (table->slots[slot].object)
            pending_free(table, table->slots[slot].object);
    }
    plw_handles_clear(table);
}

static void pending_destroy(plw_session *session, plw_pending *pending)
{
    uint64_t undelivered = pending->object;
    pending_free(&session->requests.table, pending);

    plw_object *object = plw_handles_find(&session->objects, undelivered);
    if (object) {
        plw_error reported = session->error;
        plw_object_release(session, object);
        session->error = reported;
    }
}

plw_status plw_pending_create(plw_session *session, plw_pending **pending, plw_request *out)
{
    PLW_REQUIRE(session, out);
    plw_requests *requests = &session->requests;
    uint64_t id;
    PLW_TRY(plw_handles_add(&requests->table, &(plw_pending){0}, sizeof(plw_pending), &id,
                            &session->error));
    plw_pending *created = plw_handles_find(&requests->table, id);
    created->id = id;
    plw_list_append(&requests->all, &created->link);
    plw_list_init(&created->done_link);
    plw_list_init(&created->read_ahead.link);
    created->earlier_failure = failure_retain(oldest_unreported(requests));
    *pending = created;
    *out = (plw_request){session, created->id};
    return PLW_OK;
}

plw_status plw_pending_send(plw_session *session, plw_pending *pending, plw_record command)
{
    /* A wait is how a full queue empties, so the cap on queued bytes does not apply. */
    plw_status status = PLW_OK;
    if (session->requests.is_in_lockstep)
        status = plw_session_queue_unchecked(
            session, PLW_MESSAGE(hold, session->requests.lockstep_device, .whole_device = 1), NULL);
    if (status == PLW_OK)
        status = plw_session_queue_unchecked(session, command, NULL);
    if (status != PLW_OK) {
        pending_destroy(session, pending);
        return status;
    }
    session->requests.latest = pending->id;
    session->requests.waits++;
    session->requests.launches_since_wait = 0;
    return PLW_OK;
}

plw_status plw_request_ask(plw_session *session, plw_record command, plw_deliver_function *deliver,
                           void *result, plw_request *out)
{
    plw_pending *pending;
    PLW_TRY(plw_pending_create(session, &pending, out));
    pending->deliver = deliver;
    pending->out = result;
    memcpy((void *)command.fields, &pending->id, sizeof pending->id);
    return plw_pending_send(session, pending, command);
}

void plw_session_send_early(plw_session *session)
{
    uint64_t count = ++session->requests.launches_since_wait;
    bool is_due = (count & (count - 1)) == 0 || count % FLUSH_INTERVAL_MAX == 0;
    if (is_due && session->host.wait && session->host.send)
        session->host.send(session->host.data, session);
}

plw_pending *plw_pending_find(plw_session *session, uint64_t id)
{
    plw_pending *pending = plw_handles_find(&session->requests.table, id);
    return pending && !pending->is_done ? pending : NULL;
}

void plw_pending_succeed(plw_session *session, plw_pending *pending)
{
    pending->is_done = true;
    plw_list_append(&session->requests.done, &pending->done_link);
}

void plw_pending_answer_locally(plw_session *session, plw_pending *pending)
{
    failure_release(pending->earlier_failure);
    pending->earlier_failure = NULL;
    plw_list_remove(&pending->link);
    plw_pending_succeed(session, pending);
}

void plw_pending_fail(plw_session *session, plw_pending *pending, plw_status status,
                      plw_reason reason, const char *text, size_t text_size)
{
    pending->own_failure = failure_create(status, reason, text, text_size);
    plw_pending_succeed(session, pending);
}

plw_status plw_pending_result(plw_session *session, const plw_pending *pending, void *out,
                              size_t size)
{
    if (pending->gathered.size != size)
        return plw_fail(&session->error, PLW_ERROR_PROTOCOL_ERROR,
                        "the server's answer has the wrong size");
    memcpy(out, pending->gathered.bytes, size);
    return PLW_OK;
}

plw_status plw_deliver_u64(plw_session *session, plw_pending *pending)
{
    return plw_pending_result(session, pending, pending->out, sizeof(uint64_t));
}

void plw_requests_fail_all(plw_session *session, const plw_error *cause)
{
    plw_failure *failure =
        failure_create(cause->status, cause->reason, cause->message, strlen(cause->message));
    PLW_LIST_EACH (at, &session->requests.all) {
        plw_pending *pending = PLW_CONTAINER(at, plw_pending, link);
        if (pending->is_done)
            continue;
        failure_release(pending->earlier_failure);
        pending->earlier_failure = NULL;
        pending->own_failure = failure_retain(failure);
        plw_pending_succeed(session, pending);
    }
    failure_release(failure);
    while (oldest_unreported(&session->requests))
        drop_oldest_unreported(&session->requests);
}

bool plw_requests_note_failed_call(plw_session *session, uint64_t after, plw_status status,
                                   plw_reason reason, const char *text, size_t text_size)
{
    plw_requests *requests = &session->requests;
    plw_failure *failure = failure_create(status, reason, text, text_size);
    if (failure == &unexplained)
        return false;
    failure->after_request = after;
    plw_list_append(&requests->unreported, &failure->link);

    for (plw_list *at = requests->all.previous; at != &requests->all; at = at->previous) {
        plw_pending *pending = PLW_CONTAINER(at, plw_pending, link);
        if (pending->id <= after || pending->earlier_failure)
            break;
        pending->earlier_failure = failure_retain(failure);
    }
    return true;
}

/* Returning a failure also settles those that came between it and the wait. */
static plw_status report(plw_session *session, const plw_pending *pending,
                         const plw_failure *failure)
{
    plw_buffer *whole = &session->long_error;
    plw_buffer_clear(whole);
    plw_buffer_printf(whole, "%s", failure->text);

    bool named_another = false;
    plw_failure *other;
    while ((other = oldest_unreported(&session->requests)) && other->after_request < pending->id) {
        if (other != failure && !named_another) {
            plw_buffer_printf(whole, "; after that, %s", other->text);
            named_another = true;
        }
        drop_oldest_unreported(&session->requests);
    }
    return plw_fail_because(&session->error, failure->reason, failure->status, "%s",
                            whole->failed ? failure->text : plw_buffer_text(whole));
}

static plw_pending *find_request(plw_request request)
{
    return request.session ? plw_handles_find(&request.session->requests.table, request.id) : NULL;
}

bool plw_request_is_done(plw_request request)
{
    plw_pending *pending = find_request(request);
    return !pending || pending->is_done;
}

plw_status plw_request_finish(plw_request request)
{
    plw_session *session = request.session;
    plw_pending *pending = find_request(request);
    if (!session)
        return PLW_ERROR_INVALID_ARGUMENT;
    if (!pending || !pending->is_done)
        return plw_invalid(session, "the request %s", pending ? "is not done" : "no longer exists");

    plw_status status = PLW_OK;
    plw_failure *failure =
        pending->earlier_failure ? pending->earlier_failure : pending->own_failure;
    if (failure)
        status = report(session, pending, failure);
    else if (pending->deliver)
        status = pending->deliver(session, pending);
    if (status == PLW_OK)
        pending->object = 0;
    pending_destroy(session, pending);
    return status;
}

plw_status plw_pending_stop(plw_session *session, plw_pending *replay)
{
    if (!replay->is_stopped &&
        !plw_outbox_add_urgent(&session->outbox, PLW_MESSAGE(stop, .request = replay->id)))
        return plw_fail_memory(&session->error);
    replay->is_stopped = true;
    return PLW_OK;
}

plw_status plw_request_stop(plw_request replay)
{
    plw_pending *pending = replay.session ? plw_pending_find(replay.session, replay.id) : NULL;
    if (!pending)
        return PLW_OK;
    if (!pending->is_replay)
        return plw_invalid(replay.session, "only a replay can be stopped");
    PLW_TRY(plw_pending_stop(replay.session, pending));
    return plw_session_flush(replay.session);
}

void plw_request_abandon(plw_request request)
{
    plw_pending *pending = find_request(request);
    if (!pending)
        return;
    if (pending->is_replay)
        plw_request_stop(request);
    pending_destroy(request.session, pending);
}

plw_status plw_request_wait(plw_request request)
{
    plw_session *session = request.session;
    while (!plw_request_is_done(request)) {
        if (!session->host.wait) {
            plw_request_abandon(request);
            return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED,
                            "this session's host cannot block; use the call's _start twin");
        }
        session->host.wait(session->host.data, session, UINT32_MAX);
    }
    return plw_request_finish(request);
}

bool plw_session_next_done(plw_session *session, plw_request *out)
{
    plw_pending *pending = PLW_LIST_FIRST(&session->requests.done, plw_pending, done_link);
    if (pending)
        *out = (plw_request){session, pending->id};
    return pending != NULL;
}

plw_status plw_session_ping_start(plw_session *session, plw_request *out)
{
    PLW_TRY(plw_session_check(session));
    return plw_request_ask(session, PLW_MESSAGE(ping, 0), NULL, NULL, out);
}
