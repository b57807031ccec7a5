/* A session's standing with its server: opened, lost, reset or ended, and carried from one byte
 * stream to the next. */
#ifndef PLW_CLIENT_CONNECTION_H
#define PLW_CLIENT_CONNECTION_H

#include "protocol/wire.h"

#include <placewire/placewire.h>

/* Starts zeroed. */
typedef struct plw_server_connection {
    bool has_ticket;
    char secret[PLW_SECRET_SIZE];
    char server_id[sizeof((plw_msg_ticket){0}.server_id) + 1];
    uint64_t patience_ms;

    bool is_resuming;
    uint64_t attempts; /* over the session's life */
    uint32_t failures; /* since the stream broke */
    uint64_t broke_at_ms;

    uint64_t bytes_heard;
    uint64_t silent_since_ms; /* these two are zero while it does not apply */
    uint64_t probed_at_ms;

    bool is_draining;
    uint64_t deadline;
    plw_connection_state told;
    plw_connection_function *observer;
    void *observer_data;
} plw_server_connection;

void plw_connection_open(plw_session *session, const plw_record *welcome);
void plw_connection_note_draining(plw_session *session, const plw_record *notice);

/* After the first, calls fail with the cause until the second. Each fails the requests in hand. */
void plw_connection_lose(plw_session *session, const plw_error *cause);
plw_status plw_connection_reset(plw_session *session);

/* The connection's share of plw_session_stream_broke() and of plw_session_stream_is_alive(). */
bool plw_connection_suspend(plw_session *session, const char *cause, uint64_t now_ms,
                            uint32_t *delay_ms);
bool plw_connection_is_alive(plw_session *session, uint64_t now_ms);

/* False if the server claims what cannot be. */
bool plw_connection_resume(plw_session *session, plw_msg_resumed resumed);

/* Bytes have come that the host cannot hand over yet. */
void plw_connection_end_silence(plw_session *session);

#endif
