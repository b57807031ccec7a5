/* The native client's transport: carries the core's bytes over a WebSocket. */
#include "client/blocking/connect.h"
#include "client/socket/connect.h"
#include "client/socket/frame.h"
#include "client/socket/handshake.h"
#include "client/socket/spin.h"
#include "protocol/wire.h"

#include <poll.h>
#include <stdlib.h>
#include <sys/random.h>

enum {
    /* Headers and small replies are read through this. Bulk data goes straight to its place. */
    READ_BUFFER_SIZE = 16 * 1024,
    READ_AHEAD_OF_BULK = 256,
    CLOSE_TIMEOUT_MS = 1000,
};

typedef struct outgoing_frame {
    uint8_t header[PLW_FRAME_HEADER_MAX];
    struct iovec pieces[2]; /* what is left of the header and the payload */
    size_t core_bytes;      /* to be reported as sent when it has gone */
} outgoing_frame;

typedef struct websocket {
    plw_socket socket;
    bool masks;
    uint8_t keys[256];
    size_t keys_used;

    outgoing_frame frame;
    plw_frame_opcode owed; /* a pong or a close to send next, or zero */
    uint8_t owed_payload[PLW_FRAME_CONTROL_MAX];
    size_t owed_size;
    bool has_sent_close;

    plw_spin spin;
    bool is_in_bulk; /* the last frame sent, or the last bytes received, were a large transfer's */
    plw_frame_reader reader;
    uint8_t input[READ_BUFFER_SIZE];
    uint8_t masked[PLW_MESSAGE_MAX];
} websocket;

static bool is_sending(websocket *link)
{
    return link->frame.pieces[0].iov_len + link->frame.pieces[1].iov_len > 0 ||
           plw_socket_holds_output(&link->socket);
}

static const uint8_t *next_key(websocket *link)
{
    /* The keys stay zero unless it masks. */
    if (link->masks && link->keys_used == 0)
        link->masks = getentropy(link->keys, sizeof link->keys) == 0;
    const uint8_t *key = link->keys + link->keys_used;
    link->keys_used = (link->keys_used + PLW_FRAME_KEY_SIZE) % sizeof link->keys;
    return key;
}

static void note_traffic(websocket *link, bool is_bulk)
{
    link->is_in_bulk = is_bulk;
    if (is_bulk && link->socket.is_loopback)
        plw_spin_give_way(&link->spin);
}

static void start_frame(websocket *link, plw_frame_opcode opcode, const void *payload, size_t size)
{
    outgoing_frame *frame = &link->frame;
    const uint8_t *key = next_key(link);
    if (opcode != PLW_FRAME_BINARY || memcmp(key, "\0\0\0", PLW_FRAME_KEY_SIZE) != 0) {
        plw_frame_mask(link->masked, payload, size, key);
        payload = link->masked;
    }
    frame->pieces[0] =
        (struct iovec){frame->header, plw_frame_write_header(frame->header, opcode, size, key)};
    frame->pieces[1] = (struct iovec){(void *)payload, size};
    note_traffic(link, size >= PLW_PIECE_SIZE);
    frame->core_bytes = opcode == PLW_FRAME_BINARY ? size : 0;
}

static bool start_next_frame(websocket *link, plw_session *session)
{
    if (link->has_sent_close)
        return false;
    const void *bytes = NULL;
    size_t size = link->owed == PLW_FRAME_PONG ? 0 : plw_session_output(session, &bytes);
    if (size > 0) {
        start_frame(link, PLW_FRAME_BINARY, bytes, size);
    } else if (link->owed != 0) {
        start_frame(link, link->owed, link->owed_payload, link->owed_size);
        link->has_sent_close = link->owed == PLW_FRAME_CLOSE;
        link->owed = 0;
    }
    return is_sending(link);
}

static void owe(websocket *link, plw_frame_opcode opcode, const void *payload, size_t size)
{
    if (link->owed == PLW_FRAME_CLOSE)
        return;
    link->owed = opcode;
    link->owed_size = size;
    memcpy(link->owed_payload, payload, size);
}

/* Sends until there is nothing more, or the socket is full. */
static plw_status send_frames(websocket *link, plw_session *session, bool *has_moved,
                              plw_error *error)
{
    while (is_sending(link) || start_next_frame(link, session)) {
        size_t sent;
        PLW_TRY(plw_socket_send(&link->socket, link->frame.pieces, 2, &sent, error));
        *has_moved |= sent > 0;
        for (size_t i = 0; i < 2; i++) {
            struct iovec *piece = &link->frame.pieces[i];
            size_t taken = PLW_MIN(sent, piece->iov_len);
            *piece = (struct iovec){(char *)piece->iov_base + taken, piece->iov_len - taken};
            sent -= taken;
        }
        if (is_sending(link))
            return PLW_OK;
        plw_session_output_sent(session, link->frame.core_bytes);
        link->frame.core_bytes = 0;
    }
    return PLW_OK;
}

static plw_status take_input(websocket *link, plw_session *session, size_t size, plw_error *error)
{
    plw_frame_event event;
    for (size_t done = 0; done < size; done += event.consumed) {
        PLW_TRY(plw_frame_read(&link->reader, link->input + done, size - done, &event, error));
        if (event.opcode == PLW_FRAME_BINARY)
            plw_session_input(session, event.bytes, event.size);
        if (event.opcode == PLW_FRAME_PING)
            owe(link, PLW_FRAME_PONG, event.bytes, event.size);
        /* It is not echoed, which would tell the server behind a proxy that the session is over. */
        if (event.opcode == PLW_FRAME_CLOSE)
            return plw_fail(error, PLW_ERROR_DISCONNECTED, "the server closed the connection");
    }
    return PLW_OK;
}

static plw_status receive(websocket *link, plw_session *session, bool may_block, plw_error *error)
{
    plw_input_target target = plw_session_input_target(session);
    size_t direct =
        target.bytes ? (size_t)PLW_MIN(target.byte_count, plw_frame_data_ahead(&link->reader)) : 0;
    struct iovec pieces[] = {
        {target.bytes, direct},
        {link->input, direct > sizeof link->input ? READ_AHEAD_OF_BULK : sizeof link->input},
    };
    size_t received;
    PLW_TRY(plw_socket_receive(&link->socket, pieces, 2, may_block, &received, error));

    size_t placed = PLW_MIN(received, direct);
    if (placed > 0) {
        note_traffic(link, true);
        plw_frame_skip_data(&link->reader, placed);
        plw_session_input_placed(session, placed);
    }
    return take_input(link, session, received - placed, error);
}

/* A server that ends a session says why before it closes, and that is the better message. */
static plw_status send_or_hear_why(websocket *link, plw_session *session, bool *has_moved,
                                   plw_error *error)
{
    plw_error ignored;
    plw_status status = send_frames(link, session, has_moved, error);
    if (status != PLW_OK)
        receive(link, session, false, &ignored);
    return status;
}

static plw_status send_now(void *state, plw_session *session, plw_error *error)
{
    bool has_moved = false;
    PLW_TRY(send_or_hear_why(state, session, &has_moved, error));
    /* Reading here returns credit early, so that sent blocks are reused while they are warm. */
    return receive(state, session, false, error);
}

/* Only a small answer from this machine comes soon enough to repay it. */
static bool spin_for_input(websocket *link)
{
    if (!link->socket.is_loopback || link->is_in_bulk)
        return false;
    plw_spin_renew(&link->spin);
    do {
        if (plw_socket_wait(&link->socket, false, 0))
            return true;
    } while (plw_spin_again(&link->spin));
    return false;
}

static plw_status exchange(void *state, plw_session *session, uint32_t timeout_ms, plw_error *error)
{
    websocket *link = state;
    bool has_moved = false;
    PLW_TRY(send_or_hear_why(link, session, &has_moved, error));
    bool is_blocked = is_sending(link);
    if (!is_blocked && has_moved)
        return PLW_OK;
    if (!is_blocked && timeout_ms > 0 && spin_for_input(link))
        return receive(link, session, false, error);
    if (!is_blocked && timeout_ms >= PLW_WAIT_SLICE_MS)
        return receive(link, session, true, error);
    bool is_ready = plw_socket_wait(&link->socket, is_blocked, timeout_ms);
    return is_ready ? receive(link, session, false, error) : PLW_OK;
}

static void drop(void *state)
{
    plw_socket_close(&((websocket *)state)->socket);
}

static plw_watch watch(void *state)
{
    websocket *link = state;
    return (plw_watch){link->socket.descriptor, is_sending(link), link->socket.tls.may_hold_input};
}

static void finish(void *state, plw_session *session)
{
    static const uint8_t normal_closure[] = {1000 >> 8, 1000 & 0xff};
    owe(state, PLW_FRAME_CLOSE, normal_closure, sizeof normal_closure);
    plw_error ending;
    uint64_t deadline = plw_now_ms() + CLOSE_TIMEOUT_MS;
    for (uint64_t now; (now = plw_now_ms()) < deadline;) {
        if (exchange(state, session, (uint32_t)(deadline - now), &ending) != PLW_OK)
            break;
    }
    drop(state);
}

static plw_status open_link(void *state, const plw_url *url, const plw_connect_options *options,
                            plw_error *error)
{
    websocket *link = state;
    memset(link, 0, offsetof(websocket, input));
    uint64_t deadline = plw_now_ms() + options->timeout_ms;
    if (plw_socket_connect(&link->socket, url, options->ca_file, deadline, error) != PLW_OK ||
        plw_websocket_handshake(&link->socket, url, deadline, error) != PLW_OK) {
        drop(link);
        return error->status;
    }
    link->masks = options->masking == PLW_MASKING_AUTO ? !link->socket.is_loopback
                                                       : options->masking != PLW_MASKING_ZERO;
    return PLW_OK;
}

static void sleep_for(uint32_t milliseconds)
{
    poll(NULL, 0, (int)milliseconds);
}

static const char *get_variable(void *state, const char *name)
{
    (void)state;
    return getenv(name);
}

plw_status plw_session_connect(const char *url, const plw_connect_options *options,
                               plw_session **out)
{
    static const plw_transport transport = {
        .state_size = sizeof(websocket),
        .open = open_link,
        .send = send_now,
        .wait = exchange,
        .finish = finish,
        .drop = drop,
        .watch = watch,
        .sleep = sleep_for,
        .get_variable = get_variable,
    };
    return plw_connect_through(&transport, url, options, out);
}
