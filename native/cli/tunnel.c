#include "native/cli/tunnel.h"

#include "client/blocking/connect.h"
#include "client/socket/connect.h"
#include "client/socket/frame.h"
#include "client/socket/handshake.h"
#include "protocol/wire.h"

#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    PIECE_SIZE = 64 * 1024,
    CONNECT_TIMEOUT_MS = 30000,
    CLOSE_TIMEOUT_MS = 1000,
};

/* Each direction holds one piece, so neither side can make this process grow. */
typedef struct tunnel {
    plw_socket socket;
    int from_client;
    int to_client;
    bool has_client_ended;

    uint8_t frame[PLW_FRAME_HEADER_MAX + PIECE_SIZE];
    struct iovec unsent; /* of the frame */

    plw_frame_reader reader;
    uint8_t input[PIECE_SIZE];
    struct iovec unparsed;    /* of the input */
    struct iovec undelivered; /* a payload inside the input */
} tunnel;

static void advance(struct iovec *span, size_t size)
{
    *span = (struct iovec){(char *)span->iov_base + size, span->iov_len - size};
}

static plw_status start_frame(tunnel *self, plw_frame_opcode opcode, const void *payload,
                              size_t size, plw_error *error)
{
    /* The client chooses the bytes, so the key must be one that it cannot foresee. */
    uint8_t key[PLW_FRAME_KEY_SIZE];
    if (getentropy(key, sizeof key) != 0)
        return plw_fail(error, PLW_ERROR_UNSUPPORTED, "the system gives no random numbers");
    size_t header_size = plw_frame_write_header(self->frame, opcode, size, key);
    plw_frame_mask(self->frame + header_size, payload, size, key);
    self->unsent = (struct iovec){self->frame, header_size + size};
    return PLW_OK;
}

static bool read_exactly(int file, void *bytes, size_t size)
{
    for (ssize_t got; size > 0; size -= got, bytes = (char *)bytes + got) {
        if ((got = read(file, bytes, size)) <= 0)
            return false;
    }
    return true;
}

/* Anything but a hello is refused, since a resume could take up some other session. */
static plw_status take_hello(tunnel *self, const plw_url *url, plw_error *error)
{
    char bytes[PLW_HELLO_MAX];
    plw_header header;
    self->has_client_ended = !read_exactly(self->from_client, &header, sizeof header);
    if (self->has_client_ended)
        return PLW_OK;
    memcpy(bytes, &header, sizeof header);
    plw_reader reader = {bytes, header.size};
    plw_record hello;
    if (header.opcode != PLW_OP_hello || header.size < sizeof header ||
        header.size > sizeof bytes ||
        !read_exactly(self->from_client, bytes + sizeof header, header.size - sizeof header) ||
        !plw_reader_next(&reader, &hello))
        return plw_fail(error, PLW_ERROR_PROTOCOL_ERROR,
                        "the command's output does not begin with a client's hello; link it with "
                        "the flags of `pkg-config --libs placewire-wasi`");
    hello = plw_with_text(hello, url->token);
    plw_record_write(&hello, self->input);
    return start_frame(self, PLW_FRAME_BINARY, self->input, plw_record_size(&hello), error);
}

static bool is_sending(tunnel *self)
{
    return self->unsent.iov_len > 0 || plw_socket_holds_output(&self->socket);
}

static plw_status send_some(tunnel *self, plw_error *error)
{
    size_t sent = 0;
    if (is_sending(self))
        PLW_TRY(plw_socket_send(&self->socket, &self->unsent, 1, &sent, error));
    advance(&self->unsent, sent);
    return PLW_OK;
}

static plw_status take_from_client(tunnel *self, plw_error *error)
{
    uint8_t piece[PIECE_SIZE];
    ssize_t size = read(self->from_client, piece, sizeof piece);
    self->has_client_ended = size <= 0;
    return size > 0 ? start_frame(self, PLW_FRAME_BINARY, piece, (size_t)size, error) : PLW_OK;
}

static plw_status parse_input(tunnel *self, plw_error *error)
{
    plw_frame_event event;
    PLW_TRY(plw_frame_read(&self->reader, self->unparsed.iov_base, self->unparsed.iov_len, &event,
                           error));
    advance(&self->unparsed, event.consumed);
    if (event.opcode == PLW_FRAME_BINARY)
        self->undelivered = (struct iovec){(void *)event.bytes, event.size};
    if (event.opcode == PLW_FRAME_PING && !is_sending(self))
        return start_frame(self, PLW_FRAME_PONG, event.bytes, event.size, error);
    if (event.opcode == PLW_FRAME_CLOSE)
        return plw_fail(error, PLW_ERROR_DISCONNECTED, "the server closed the connection");
    return PLW_OK;
}

/* Goes on until the server has nothing more, or the client's pipe is full. */
static plw_status deliver(tunnel *self, plw_error *error)
{
    for (;;) {
        if (self->undelivered.iov_len > 0) {
            ssize_t written = writev(self->to_client, &self->undelivered, 1);
            if (written < 0 && errno == EAGAIN)
                return PLW_OK;
            advance(&self->undelivered, written < 0 ? self->undelivered.iov_len : (size_t)written);
        } else if (self->unparsed.iov_len > 0) {
            PLW_TRY(parse_input(self, error));
        } else {
            struct iovec room = {self->input, sizeof self->input};
            PLW_TRY(plw_socket_receive(&self->socket, &room, 1, false, &room.iov_len, error));
            self->unparsed = room;
            if (room.iov_len == 0)
                return PLW_OK;
        }
    }
}

static plw_status pump(tunnel *self, plw_error *error)
{
    while (!self->has_client_ended) {
        PLW_TRY(deliver(self, error));
        PLW_TRY(send_some(self, error));
        bool is_full = self->undelivered.iov_len > 0, sends = is_sending(self);
        struct pollfd waits[] = {
            {sends ? -1 : self->from_client, POLLIN},
            {is_full ? self->to_client : -1, POLLOUT},
            {is_full ? -1 : self->socket.descriptor, POLLIN},
            {sends ? self->socket.descriptor : -1, POLLOUT},
        };
        if (poll(waits, PLW_COUNT(waits), -1) > 0 && waits[0].revents != 0)
            PLW_TRY(take_from_client(self, error));
    }
    return PLW_OK;
}

/* This frees the session at once, also for a client that crashed. */
static plw_status close_in_order(tunnel *self, plw_error *error)
{
    static const uint8_t normal_closure[] = {1000 >> 8, 1000 & 0xff};
    uint64_t deadline = plw_now_ms() + CLOSE_TIMEOUT_MS;
    PLW_TRY(start_frame(self, PLW_FRAME_CLOSE, normal_closure, sizeof normal_closure, error));
    for (;;) {
        PLW_TRY(send_some(self, error));
        PLW_TRY(plw_socket_await(&self->socket, is_sending(self), deadline, error));
        struct iovec room = {self->input, sizeof self->input};
        PLW_TRY(plw_socket_receive(&self->socket, &room, 1, false, &room.iov_len, error));
    }
}

plw_status plw_tunnel_run(const plw_url *url, int from_client, int to_client, plw_error *error)
{
    static tunnel self;
    self = (tunnel){.from_client = from_client, .to_client = to_client};
    PLW_TRY(take_hello(&self, url, error));
    if (self.has_client_ended)
        return PLW_OK;

    uint64_t deadline = plw_now_ms() + CONNECT_TIMEOUT_MS;
    const char *ca_file = getenv("PLACEWIRE_CA_FILE");
    plw_status status = plw_socket_connect(&self.socket, url, ca_file && *ca_file ? ca_file : NULL,
                                           deadline, error);
    if (status == PLW_OK)
        status = plw_websocket_handshake(&self.socket, url, deadline, error);
    /* How an open session ends is for its client to tell: mostly it has said goodbye. */
    plw_error ending;
    if (status != PLW_OK)
        plw_error_prefix(error, "cannot connect to %s", url->authority_text);
    else if (pump(&self, &ending) == PLW_OK)
        close_in_order(&self, &ending);
    plw_socket_close(&self.socket);
    return status;
}
