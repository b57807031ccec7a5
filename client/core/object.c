#include "client/core/object.h"

static const char *const nouns[] = {
    [PLW_OBJECT_STORAGE] = "storage",     [PLW_OBJECT_STREAM] = "stream",
    [PLW_OBJECT_EVENT] = "event",         [PLW_OBJECT_MODULE] = "module",
    [PLW_OBJECT_RECORDING] = "recording", [PLW_OBJECT_ARRAY] = "array",
    [PLW_OBJECT_TEXTURE] = "texture",
};

void plw_object_forget(plw_session *session, plw_object *object)
{
    if (object->clean_up)
        object->clean_up(session, object);
    plw_buffer_free(&object->creation);
    plw_handles_remove(&session->objects, object->id);
}

void plw_objects_clear(plw_session *session)
{
    for (uint32_t slot = 0; slot < session->objects.count; slot++) {
        if (session->objects.slots[slot].id != 0)
            plw_object_forget(session, session->objects.slots[slot].object);
    }
    plw_handles_clear(&session->objects);
}

plw_status plw_object_create(plw_session *session, plw_object_kind kind, uint32_t device,
                             plw_object **out)
{
    PLW_TRY(plw_session_check(session));
    plw_object object = {.kind = kind, .device = device};
    uint64_t id;
    PLW_TRY(plw_handles_add(&session->objects, &object, sizeof object, &id, &session->error));
    *out = plw_handles_find(&session->objects, id);
    (*out)->id = id;
    return PLW_OK;
}

void plw_object_note_use(plw_session *session, uint64_t id)
{
    plw_object *object = session->recording ? plw_handles_find(&session->objects, id) : NULL;
    if (!object || object->last_noted == session->recording->id)
        return;
    object->last_noted = session->recording->id;
    plw_buffer_append(&session->recording->used, &id, sizeof id);
}

/* A new object belongs to the open recording. */
static void give_to_recording(plw_session *session, plw_object *object)
{
    if (!session->recording)
        return;
    plw_buffer *owned = &session->recording->owned;
    plw_buffer_append(owned, &object->id, sizeof object->id);
    object->owner = owned->failed ? 0 : session->recording->id;
    plw_object_note_use(session, object->id);
}

plw_status plw_object_announce(plw_session *session, plw_object *object, plw_record command)
{
    plw_status status = plw_session_queue(session, command);
    if (status != PLW_OK)
        plw_object_forget(session, object);
    else
        give_to_recording(session, object);
    return status;
}

plw_status plw_object_announce_lasting(plw_session *session, plw_object *object, plw_record command)
{
    plw_record_append(&object->creation, command);
    if (!object->creation.failed)
        return plw_object_announce(session, object, command);
    plw_object_forget(session, object);
    return plw_fail_memory(&session->error);
}

plw_status plw_object_restore(plw_session *session, plw_object *object)
{
    if (!object->is_absent)
        return PLW_OK;
    plw_reader commands = {object->creation.bytes, object->creation.size};
    plw_record command;
    while (plw_reader_next(&commands, &command))
        PLW_TRY(plw_session_queue_unchecked(session, command, NULL));
    object->is_absent = false;
    return PLW_OK;
}

plw_status plw_object_release(plw_session *session, plw_object *object)
{
    if (object->owner != 0) {
        object->is_freed = true;
        return PLW_OK;
    }
    /* Freeing must work when the queue is at its cap, so the cap is not checked. */
    plw_status status = PLW_OK;
    if (session->state == PLW_SESSION_OPEN && !object->is_absent)
        status = plw_session_queue_unchecked(session, PLW_MESSAGE(release, object->id), NULL);
    if (status != PLW_OK && session->state == PLW_SESSION_OPEN)
        return status;
    plw_object_forget(session, object);
    return PLW_OK;
}

plw_status plw_objects_release_owned(plw_session *session, const plw_recorded *recorded)
{
    const uint64_t *owned = (const uint64_t *)recorded->owned.bytes;
    for (size_t i = 0; i < recorded->owned.size / sizeof *owned; i++) {
        plw_object *kept = plw_handles_find(&session->objects, owned[i]);
        if (!kept)
            continue;
        kept->owner = 0;
        PLW_TRY(plw_object_release(session, kept));
    }
    return PLW_OK;
}

static const char *cause_of_loss(const plw_session *session, const plw_handle_table *table,
                                 uint64_t id)
{
    bool is_tensor = table == &session->tensors;
    uint64_t generation = plw_handle_generation(id);
    for (size_t i = 0; i < PLW_LOSSES_KEPT; i++) {
        const plw_loss *loss = &session->losses[i];
        uint64_t after = is_tensor ? loss->tensors_after : loss->objects_after;
        uint64_t last = is_tensor ? loss->tensors_last : loss->objects_last;
        if (after < generation && generation <= last)
            return loss->cause;
    }
    return NULL;
}

plw_status plw_handle_explain(plw_session *session, const plw_handle_table *table, const char *noun,
                              const plw_session *owner, uint64_t id)
{
    if (!owner || id == 0)
        return plw_invalid(session, "no %s was given", noun);
    if (owner != session)
        return plw_invalid(session, "the %s belongs to another session", noun);
    if (!plw_handles_predate_clear(table, id))
        return plw_invalid(session, "the %s was freed", noun);
    const char *cause = cause_of_loss(session, table, id);
    return plw_fail(&session->error, PLW_ERROR_DEVICE_LOST,
                    "the %s is from before the session was reset%s%s", noun,
                    cause ? ", and was lost to this failure: " : ", which frees all memory",
                    cause ? cause : "");
}

plw_status plw_object_find(plw_session *session, plw_object_kind kind, const plw_session *owner,
                           uint64_t id, plw_object **out)
{
    PLW_TRY(plw_session_check(session));
    *out = owner == session ? plw_handles_find(&session->objects, id) : NULL;
    if (*out && (*out)->kind == kind && !(*out)->is_freed)
        return PLW_OK;
    bool outlives_resets =
        session->version >= PLW_VERSION_WITH_LASTING_OBJECTS &&
        (kind == PLW_OBJECT_MODULE || kind == PLW_OBJECT_STREAM || kind == PLW_OBJECT_EVENT);
    if (outlives_resets && owner == session && id != 0)
        return plw_invalid(session, "the %s was freed", nouns[kind]);
    return plw_handle_fail(session, &session->objects, nouns[kind], owner, id);
}

plw_status plw_object_free(plw_session *session, plw_object_kind kind, uint64_t id)
{
    plw_object *object = session ? plw_handles_find(&session->objects, id) : NULL;
    if (!session || (!object && plw_handles_predate_clear(&session->objects, id)))
        return PLW_OK;
    if (!object || object->kind != kind || object->is_freed)
        return plw_handle_fail(session, &session->objects, nouns[kind], session, id);
    return plw_object_release(session, object);
}

plw_status plw_stream_locate(plw_session *session, plw_stream stream, uint32_t *device,
                             uint64_t *handle)
{
    if (stream.session == session && plw_stream_is_default(stream)) {
        *handle = 0;
        return plw_context_device((plw_context){session, stream.id}, device);
    }
    plw_object *object;
    PLW_TRY(plw_object_find(session, PLW_OBJECT_STREAM, stream.session, stream.id, &object));
    *device = object->device;
    *handle = object->id;
    plw_object_note_use(session, object->id);
    return PLW_OK;
}

plw_status plw_stream_resolve(plw_session *session, plw_stream stream, uint32_t device,
                              uint64_t *out)
{
    if (!stream.session) {
        *out = session->devices.list[device].current_stream;
        plw_object_note_use(session, *out);
        return PLW_OK;
    }
    uint32_t own_device;
    PLW_TRY(plw_stream_locate(session, stream, &own_device, out));
    if (own_device == device)
        return PLW_OK;
    char own[PLW_PLACE_TEXT_SIZE], wanted[PLW_PLACE_TEXT_SIZE];
    return plw_invalid(session, "the stream is on %s, and the work is on %s",
                       plw_device_text(session, own_device, own),
                       plw_device_text(session, device, wanted));
}
