/* A session, which is made of the parts' states, and what every call needs of it: checks, errors,
 * tracing, and the queue of commands. Any file may read a part's state; its own file changes it. */
#ifndef PLW_CLIENT_SESSION_H
#define PLW_CLIENT_SESSION_H

#include "client/core/connection.h"
#include "client/core/devices.h"
#include "client/core/handle_table.h"
#include "client/core/inbox.h"
#include "client/core/outbox.h"
#include "client/core/request.h"

#include <placewire/core.h>

/* It ends the message of each failure in a lost session. */
#define PLW_RESET_ADVICE "; reset the session to go on"

typedef enum plw_session_state {
    PLW_SESSION_CONNECTING,
    PLW_SESSION_OPEN,
    PLW_SESSION_LOST, /* until a reset */
    PLW_SESSION_ENDED,
} plw_session_state;

/* What the open recording has gathered: session.c adds its bytes, and object.c its handles. */
typedef struct plw_recorded {
    uint64_t id;
    uint64_t byte_count;
    plw_buffer used;
    plw_buffer owned;
} plw_recorded;

/* A failure that a reset followed, and the generations of the handles that it took. */
typedef struct plw_loss {
    uint64_t tensors_after, tensors_last;
    uint64_t objects_after, objects_last;
    char *cause;
} plw_loss;

enum {
    PLW_LOSSES_KEPT = 16
};

struct plw_session {
    plw_host host;
    bool traces;
    bool waits_for_room;   /* in a full queue; else the host's cap applies */
    plw_error error;       /* of the latest failed call */
    plw_buffer long_error; /* the whole message, when that is longer; begins with the short one */
    uint64_t bytes_sent;
    uint64_t bytes_received;

    /* These four are connection.c's. */
    plw_session_state state;
    plw_error cause;  /* of being lost or ended */
    uint16_t version; /* of the protocol, as the welcome settled it */
    plw_server_connection connection;

    plw_outbox outbox;
    plw_devices devices;
    plw_handle_table objects;
    plw_requests requests;
    plw_recorded *recording; /* the open one, or NULL */
    plw_handle_table tensors;
    plw_loss losses[PLW_LOSSES_KEPT]; /* the latest first */
    struct {
        plw_buffer arguments;
        plw_buffer relocations;
        plw_buffer noted;     /* the arguments that the open recording must hear of */
    } launch;                 /* scratch, kept so that no launch allocates */
    plw_list limited_replays; /* those that wait for their readers, oldest first */
    plw_inbox inbox;
};

#define plw_invalid(session, ...)                                                                  \
    plw_fail(&(session)->error, PLW_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

/* Fails if `pointer`, a parameter, is NULL. */
#define PLW_REQUIRE(session, pointer)                                                              \
    do {                                                                                           \
        if (!(pointer))                                                                            \
            return plw_invalid(session, "`" #pointer "` is NULL");                                 \
    } while (0)

/* Fails unless the session is open, with the reason why it is not. */
plw_status plw_session_check(plw_session *session);

/* Fails unless the devices are known, which they stay after a fault. */
plw_status plw_session_check_greeted(plw_session *session);

/* Fails if a host that cannot block would go past its cap by queuing `size` more bytes. */
plw_status plw_session_check_room(plw_session *session, uint64_t size);

/* Queues a command without that check. With `payload`, the caller fills its payload in there. */
plw_status plw_session_queue_unchecked(plw_session *session, plw_record command, void **payload);

/* Queues a whole command, if there is room for it. */
plw_status plw_session_queue(plw_session *session, plw_record command);

/* lifecycle.c's. It replaces the one that a new session has queued. */
plw_status plw_session_queue_hello(plw_session *session, const char *token, bool is_cpu_only);

/* Copies a struct that begins with its size, to or from a caller of another version. */
plw_status plw_session_read_sized(plw_session *session, const void *from, void *to, size_t size);
plw_status plw_session_write_sized(plw_session *session, const void *from, void *to, size_t size);

void plw_session_trace(plw_session *session, const char *prefix, const plw_record *record);
const char *plw_session_getenv(plw_session *session, const char *name);

#endif
