#include "native/gateway/connection.h"

#include "native/gateway/gateway.h"
#include "native/gateway/metrics.h"
#include "native/gateway/tokens.h"
#include "native/ipc/process.h"

#include <stdio.h>

enum {
    GOODBYE_SECONDS = 5,
    QUIET_MICROSECONDS = 200 * 1000,
    /* A TLS record's worth, which a link of 1 kB/s carries before a client gives up on it. */
    SMALL_FRAME_SIZE = 16 * 1024
};

size_t plw_farewell_count;

plw_buffer *plw_connection_stage(plw_connection *connection)
{
    if (connection->staged.size == 0)
        plw_buffer_extend(&connection->staged, LWS_PRE);
    lws_callback_on_writable(connection->wsi);
    return &connection->staged;
}

void plw_connection_linger(plw_connection *connection)
{
    connection->is_lingering = true;
    lws_set_timer_usecs(connection->wsi, QUIET_MICROSECONDS);
}

void plw_connection_dismiss(plw_connection *connection, const plw_error *cause)
{
    if (cause && connection->session) {
        connection->is_farewell = true;
        plw_farewell_count++;
        plw_connection_linger(connection);
    }
    connection->session = NULL;
    connection->is_ending = true;
    if (cause)
        plw_record_append(plw_connection_stage(connection),
                          plw_with_text(PLW_MESSAGE(goodbye, cause->status), cause->message));
    lws_set_timeout(connection->wsi, PENDING_TIMEOUT_CLOSE_SEND, GOODBYE_SECONDS);
    lws_callback_on_writable(connection->wsi);
}

void plw_connection_announce_drain(plw_connection *connection)
{
    const plw_deadline *deadline = &plw_gateway.deadline;
    char time[PLW_TIME_TEXT_SIZE], warning[256] = "";
    if (plw_gateway.stage == PLW_STAGE_RETIRING)
        snprintf(warning, sizeof warning,
                 "the server is being replaced, and keeps this session until %s; save what you "
                 "need before then, and connect again",
                 plw_time_text(deadline->as_told, time));
    uint64_t left = plw_excess(deadline->at, plw_now_microseconds());
    plw_record_append(
        plw_connection_stage(connection),
        plw_with_text(PLW_MESSAGE(draining, left / 1000, (uint64_t)deadline->as_told), warning));
}

bool plw_connection_write_frame(plw_connection *connection, char *bytes, size_t size)
{
    plw_metrics.sent_bytes += size;
    connection->unanswered_since = 0;
    return lws_write(connection->wsi, (unsigned char *)bytes, size, LWS_WRITE_BINARY) >= 0;
}

/* Each frame's header overwrites the end of the frame before. */
bool plw_connection_write_staged(plw_connection *connection)
{
    plw_buffer *staged = &connection->staged;
    if (staged->failed)
        return false;
    size_t start = LWS_PRE + connection->staged_written;
    size_t size = PLW_MIN(staged->size - start, SMALL_FRAME_SIZE);
    bool written = plw_connection_write_frame(connection, staged->bytes + start, size);
    connection->staged_written += size;
    if (start + size == staged->size) {
        plw_buffer_free(staged);
        connection->staged_written = 0;
    }
    lws_callback_on_writable(connection->wsi);
    return written;
}

/* Counts `size` bytes that are about to be sent, and which `in_flight` includes. */
static bool is_fast(plw_link_speed *speed, size_t size, uint64_t in_flight,
                    uint64_t now_microseconds)
{
    const uint64_t trial_microseconds = 2000000;
    uint64_t acknowledged = speed->bytes_sent + size - in_flight;
    bool is_late = now_microseconds >= speed->trial_ends_at;
    bool has_passed = !is_late && acknowledged >= speed->trial_goal;
    if (has_passed)
        speed->fast_until = now_microseconds + trial_microseconds;
    if (has_passed || is_late) {
        speed->trial_goal = speed->bytes_sent + PLW_PIECE_SIZE;
        speed->trial_ends_at = now_microseconds + trial_microseconds;
    }
    speed->bytes_sent += size;
    return now_microseconds < speed->fast_until;
}

bool plw_connection_write_replies(plw_connection *connection, char *bytes, size_t size,
                                  uint64_t in_flight)
{
    if (is_fast(&connection->speed, size, in_flight, plw_now_microseconds()) ||
        size <= SMALL_FRAME_SIZE)
        return plw_connection_write_frame(connection, bytes, size);
    plw_buffer_append(plw_connection_stage(connection), bytes, size);
    return plw_connection_write_staged(connection);
}

void plw_connection_free(plw_connection *connection)
{
    plw_farewell_count -= connection->is_farewell;
    plw_buffer_free(&connection->staged);
}
