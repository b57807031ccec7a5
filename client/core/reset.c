/* Starts a new epoch. Memory goes with the old worker, and modules, streams and events last. */
#include "client/core/module.h"

#include <stdlib.h>

/* Without memory for the cause, a lost tensor names only the reset. */
static void note_loss(plw_session *session)
{
    plw_loss loss = {
        .tensors_after = session->tensors.generation_at_clear,
        .tensors_last = session->tensors.generation,
        .objects_after = session->objects.generation_at_clear,
        .objects_last = session->objects.generation,
    };
    const char *message = session->cause.message;
    const char *advice = strstr(message, PLW_RESET_ADVICE);
    loss.cause = strndup(message, advice ? (size_t)(advice - message) : strlen(message));

    plw_loss *losses = session->losses;
    free(losses[PLW_LOSSES_KEPT - 1].cause);
    memmove(losses + 1, losses, (PLW_LOSSES_KEPT - 1) * sizeof *losses);
    losses[0] = loss;
}

static bool lasts(const plw_session *session, const plw_object *object)
{
    bool is_uncompiled =
        object->kind == PLW_OBJECT_MODULE && !object->module && !object->is_queued_module;
    return session->version >= PLW_VERSION_WITH_LASTING_OBJECTS && object->creation.size > 0 &&
           object->owner == 0 && !is_uncompiled;
}

static void forget_what_is_lost(plw_session *session)
{
    plw_handles_clear(&session->tensors);
    for (uint32_t slot = 0; slot < session->objects.count; slot++) {
        plw_object *object = session->objects.slots[slot].object;
        if (object && !lasts(session, object)) {
            plw_object_forget(session, object);
        } else if (object) {
            object->is_absent = true;
            if (object->kind == PLW_OBJECT_MODULE && object->module)
                plw_module_forget_writes(object->module);
        }
    }
    plw_handles_begin_epoch(&session->objects);
}

/* A module takes a compile, so it waits for its first use. */
static plw_status restore_what_lasts(plw_session *session)
{
    for (uint32_t slot = 0; slot < session->objects.count; slot++) {
        plw_object *object = session->objects.slots[slot].object;
        PLW_TRY(plw_session_queue_unchecked(session, PLW_MESSAGE(add_slot, 0), NULL));
        if (object && object->kind != PLW_OBJECT_MODULE)
            PLW_TRY(plw_object_restore(session, object));
    }
    return PLW_OK;
}

plw_status plw_session_reset_start(plw_session *session, plw_request *out)
{
    if (!session)
        return plw_session_check(session);
    bool was_lost = session->state == PLW_SESSION_LOST;
    if (!was_lost)
        PLW_TRY(plw_session_check(session));
    PLW_REQUIRE(session, out);
    PLW_TRY(plw_connection_reset(session));
    if (was_lost)
        note_loss(session);
    forget_what_is_lost(session);

    plw_status status = restore_what_lasts(session);
    /* The worker's slots are now not ours, which only another reset mends. */
    if (status != PLW_OK && session->state == PLW_SESSION_OPEN)
        plw_connection_lose(session, &session->error);
    PLW_TRY(status);
    return plw_session_ping_start(session, out);
}
