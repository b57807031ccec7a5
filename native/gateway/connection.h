/* The sending side of a client's WebSocket: frames, and the goodbye. websocket.c drives it. */
#ifndef PLW_GATEWAY_CONNECTION_H
#define PLW_GATEWAY_CONNECTION_H

#include "protocol/support/buffer.h"
#include "protocol/wire.h"

#include <libwebsockets.h>

/* Whether a connection has lately shown itself fast. A browser sees nothing of a WebSocket message
 * until it is whole, so on a slow link a large one looks like a server that stopped answering.
 * A trial is passed if the bytes sent since its start are acknowledged in time. */
typedef struct plw_link_speed {
    uint64_t bytes_sent;
    uint64_t trial_goal; /* in acknowledged bytes */
    uint64_t trial_ends_at;
    uint64_t fast_until;
} plw_link_speed;

/* libwebsockets allocates it, zeroed. */
typedef struct plw_connection {
    struct lws *wsi;
    struct plw_gateway_session *session; /* NULL before the hello, and after the end */
    bool owes_window;                    /* in answer to a `borrow` */
    bool is_ending;
    bool is_farewell;  /* it had a session, and is saying why that ended */
    bool is_lingering; /* until the client stops sending */

    /* Headroom, then what goes in small frames: unnumbered messages, and a slow link's replies. */
    plw_buffer staged;
    size_t staged_written;
    plw_link_speed speed;
    uint64_t unanswered_since; /* when work first came after the latest write, or zero */

    /* websocket.c's message in progress: all of it or, if it is numbered, its header and fields. */
    char gathered[PLW_HELLO_MAX];
    size_t gathered_size;
    plw_header header;
    size_t payload_remaining;
} plw_connection;

/* Connections that are being told why their session ended. */
extern size_t plw_farewell_count;

/* Where to append an unnumbered message. Asks for a turn to write it. */
plw_buffer *plw_connection_stage(plw_connection *connection);

void plw_connection_announce_drain(plw_connection *connection);

/* Each writes one frame, whose bytes have headroom, and is false if the socket must close. */
bool plw_connection_write_frame(plw_connection *connection, char *bytes, size_t size);
bool plw_connection_write_staged(plw_connection *connection);
bool plw_connection_write_replies(plw_connection *connection, char *bytes, size_t size,
                                  uint64_t in_flight);

/* Forgets its session, and closes the socket after a goodbye with the cause, if there is one. */
void plw_connection_dismiss(plw_connection *connection, const plw_error *cause);

/* Puts off closing until the client is quiet. Closing a socket that still has input resets it, and
 * the client would lose the goodbye. */
void plw_connection_linger(plw_connection *connection);

void plw_connection_free(plw_connection *connection);

#endif
