/* The client's records of what it has made, and the checks on handles to them. */
#ifndef PLW_CLIENT_OBJECT_H
#define PLW_CLIENT_OBJECT_H

#include "client/core/session.h"

typedef enum plw_object_kind {
    PLW_OBJECT_STORAGE,
    PLW_OBJECT_STREAM,
    PLW_OBJECT_EVENT,
    PLW_OBJECT_MODULE,
    PLW_OBJECT_RECORDING,
    PLW_OBJECT_ARRAY,
    PLW_OBJECT_TEXTURE,
} plw_object_kind;

typedef struct plw_unwritten plw_unwritten;

/* Something that the server holds. Its id is its handle on the wire. */
typedef struct plw_object plw_object;
struct plw_object {
    uint64_t id;
    plw_object_kind kind;
    uint32_t device;
    uint64_t owner;        /* the recording in which it was created, or zero */
    bool is_freed;         /* by the caller, while its owner keeps it */
    uint64_t last_noted;   /* the latest recording known to use it */
    plw_buffer creation;   /* if it outlives a reset, the commands that make it again */
    bool is_queued_module; /* whose `module` stays NULL */
    bool is_absent;        /* from this epoch's worker, until plw_object_restore */

    /* The rest belongs to the file of its kind. */
    void (*clean_up)(plw_session *session, plw_object *object); /* optional */
    union {
        struct {
            uint64_t size;
            size_t tensor_count;
            plw_unwritten *unwritten;
            uint64_t module;                   /* whose variable it is, or zero */
            plw_unwritten **modules_unwritten; /* counts instead, while that module lives */
        } storage;
        struct plw_module_contents *module; /* NULL until it is compiled */
        struct plw_recording_contents *recording;
    };
};

/* How a view inside a recording moves: by `stride` bytes for each unit of a variable. */
typedef struct plw_shift {
    uint64_t recording; /* zero if it stays put */
    uint32_t variable;
    uint64_t stride;
} plw_shift;

/* The bytes that a tensor covers. */
typedef struct plw_extent {
    uint64_t storage;
    uint32_t device;
    plw_dtype dtype;
    uint64_t offset;
    uint64_t size;
    plw_shift shift;
} plw_extent;

/* Adds a record, for which the caller then queues the creating command with plw_object_announce. */
plw_status plw_object_create(plw_session *session, plw_object_kind kind, uint32_t device,
                             plw_object **out);

/* After a failure the record is gone. */
plw_status plw_object_announce(plw_session *session, plw_object *object, plw_record command);

/* The same, for an object that outlives resets unless a recording owns it. */
plw_status plw_object_announce_lasting(plw_session *session, plw_object *object,
                                       plw_record command);

/* Frees the record of an object that the server has not heard of. */
void plw_object_forget(plw_session *session, plw_object *object);

/* Frees the record and, if the session is open, the server's object, unless a recording owns it. */
plw_status plw_object_release(plw_session *session, plw_object *object);

/* Checks that the session is open and that the handle, which `owner` issued, is one of its own. */
plw_status plw_object_find(plw_session *session, plw_object_kind kind, const plw_session *owner,
                           uint64_t id, plw_object **out);

/* Frees by handle. One that a reset, a fault or a disconnection has already ended is no error. */
plw_status plw_object_free(plw_session *session, plw_object_kind kind, uint64_t id);

/* Says why a table does not hold a handle, in the session's error, and gives that status. */
plw_status plw_handle_explain(plw_session *session, const plw_handle_table *table, const char *noun,
                              const plw_session *owner, uint64_t id);

/* The same, in a form from which analysers see that it fails. */
static inline plw_status plw_handle_fail(plw_session *session, const plw_handle_table *table,
                                         const char *noun, const plw_session *owner, uint64_t id)
{
    plw_status status = plw_handle_explain(session, table, noun, owner, id);
    return status == PLW_ERROR_DEVICE_LOST ? PLW_ERROR_DEVICE_LOST : PLW_ERROR_INVALID_ARGUMENT;
}

/* Makes an object again in this epoch's worker, if that lacks it. */
plw_status plw_object_restore(plw_session *session, plw_object *object);

void plw_objects_clear(plw_session *session);

/* The open recording, if there is one, depends on the object. */
void plw_object_note_use(plw_session *session, uint64_t id);

/* Releases what was created in a recording. */
plw_status plw_objects_release_owned(plw_session *session, const plw_recorded *recorded);

/* A default stream has its context's id, which no table issues because its generation is zero. */
static inline bool plw_stream_is_default(plw_stream stream)
{
    return stream.id != 0 && plw_handle_generation(stream.id) == 0;
}

/* Each gives a stream's wire handle. The second takes PLW_CURRENT_STREAM too, and refuses a stream
 * of another device. */
plw_status plw_stream_locate(plw_session *session, plw_stream stream, uint32_t *device,
                             uint64_t *handle);
plw_status plw_stream_resolve(plw_session *session, plw_stream stream, uint32_t device,
                              uint64_t *out);

#endif
