/* Sessions: connecting, errors, resets and the state of the connection. */
#ifndef PLACEWIRE_SESSION_H
#define PLACEWIRE_SESSION_H

#include <placewire/handles.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The library's version, as static text. */
PLW_API const char *plw_version(void);

typedef enum plw_masking {
    PLW_MASKING_AUTO = 0,   /* a zero key on loopback, and random keys elsewhere */
    PLW_MASKING_RANDOM = 1, /* as RFC 6455 requires */
    PLW_MASKING_ZERO = 2,   /* faster; only where no proxy lies between */
} plw_masking;

typedef struct plw_connect_options {
    size_t size;
    uint32_t timeout_ms; /* for connecting; zero means 30 seconds */
    plw_masking masking; /* ignored under Emscripten */
    /* For wss://, a PEM file of the authorities to trust in place of the system's. NULL means the
     * one that PLACEWIRE_CA_FILE names, if any. Ignored under Emscripten. */
    const char *ca_file;
} plw_connect_options;

/* Waits. Connects to `ws://HOST:PORT/#token=...` or `wss://...`, or to PLACEWIRE_URL if `url` is
 * NULL. `options` may be NULL. Even after a failure `*out` is a session, which holds the message
 * and must be closed; it is NULL only if memory ran out. */
PLW_API plw_status plw_session_connect(const char *url, const plw_connect_options *options,
                                       plw_session **out);

/* Abandons queued work, and frees the session with all that it holds. Accepts NULL. */
PLW_API void plw_session_close(plw_session *session);

/* Why the latest failed call failed. The session owns the text until its next call. */
PLW_API const char *plw_session_error(const plw_session *session);

/* Starts queued work on its way now, without waiting for it to run. */
PLW_API plw_status plw_session_flush(plw_session *session);

/* Waits. Stops all work and frees all memory. Older tensors and recordings then fail with
 * PLW_ERROR_DEVICE_LOST. Modules, streams and events go on working, as if they were new. */
PLW_API plw_status plw_session_reset(plw_session *session);

/* Stops all work at once, and frees the session's memory. Requests and later calls fail with
 * PLW_ERROR_CANCELLED until a reset. */
PLW_API plw_status plw_session_cancel(plw_session *session);

/* Waits for the server's worker, and for no device. */
PLW_API plw_status plw_session_ping(plw_session *session);

/* Moves what bytes it can, and reconnects if need be. It returns after `timeout_ms`, or sooner when
 * something has happened. With the `_start` calls of <placewire/core.h> it makes a bounded wait. */
PLW_API plw_status plw_session_poll(plw_session *session, uint32_t timeout_ms);

typedef enum plw_connection_state {
    PLW_CONNECTION_CONNECTED = 0,
    PLW_CONNECTION_RECONNECTING = 1, /* calls are queued meanwhile, and nothing is lost */
    PLW_CONNECTION_DRAINING = 2,     /* the server is shutting down, and lets work finish */
    PLW_CONNECTION_CLOSED = 3,
} plw_connection_state;

/* The state moves on only during calls that wait, flush or poll. */
PLW_API plw_connection_state plw_session_connection_state(const plw_session *session);

/* When a server that is draining will end the session at the latest, in seconds since 1970 by the
 * server's clock. Zero until a server has said so. */
PLW_API uint64_t plw_session_deadline(const plw_session *session);

/* Hears of each change of the state. It must not call the library. */
typedef void plw_connection_function(void *data, plw_connection_state state);

/* NULL stops the calls. `data` must outlive its use. */
PLW_API plw_status plw_session_set_connection_observer(plw_session *session,
                                                       plw_connection_function *observer,
                                                       void *data);

/* The server, its backends and its devices' properties, as JSON that the session owns. */
PLW_API const char *plw_session_greeting(const plw_session *session);

/* Takes what kernels print, in pieces that are not terminated. It must not call the library. */
typedef void plw_output_function(void *data, const char *text, size_t size);

/* Output arrives during waits, and before any result that follows it. A connected session starts by
 * writing it to the standard output. NULL discards it. `data` must outlive its use. */
PLW_API plw_status plw_session_set_output(plw_session *session, plw_output_function *output,
                                          void *data);

typedef struct plw_traffic {
    size_t size;
    uint64_t waits;  /* requests that needed the server's answer */
    uint64_t stalls; /* times that a message had to wait for credit */
    uint64_t bytes_sent;
    uint64_t bytes_received;
    uint64_t bytes_queued; /* not yet sent */
} plw_traffic;

PLW_API plw_status plw_session_traffic(plw_session *session, plw_traffic *out);

#ifdef __cplusplus
}
#endif

#endif
