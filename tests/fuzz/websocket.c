/* The native client's WebSocket. The first part answers its handshake, and the rest are frames. */
#include "client/socket/frame.h"
#include "client/socket/handshake.h"
#include "tests/fuzz/fuzz.h"

#include <unistd.h>

static fuzz_input response;

/* A constant key, so that an answer can be right. */
REPLACEMENT(int, getentropy, void *bytes, size_t size)
{
    memset(bytes, 0, size);
    return 0;
}

REPLACEMENT(plw_status, plw_socket_await, plw_socket *socket, bool to_write, uint64_t deadline,
            plw_error *error)
{
    (void)socket, (void)deadline;
    return to_write || response.size > 0 ? PLW_OK : plw_fail(error, PLW_ERROR_DISCONNECTED, "over");
}

REPLACEMENT(plw_status, plw_socket_send, plw_socket *socket, const struct iovec *pieces,
            size_t count, size_t *sent, plw_error *error)
{
    (void)socket, (void)count, (void)error;
    *sent = pieces->iov_len;
    return PLW_OK;
}

REPLACEMENT(plw_status, plw_socket_send_all, plw_socket *socket, const void *bytes, size_t size,
            uint64_t deadline, plw_error *error)
{
    (void)socket, (void)deadline, (void)error;
    touch(bytes, size);
    return PLW_OK;
}

REPLACEMENT(plw_status, plw_socket_receive, plw_socket *socket, const struct iovec *pieces,
            size_t count, bool may_block, size_t *received, plw_error *error)
{
    (void)socket, (void)count, (void)may_block, (void)error;
    fuzz_input piece = take_bytes(&response, PLW_MIN(pieces->iov_len, 1 + response.size % 509));
    memcpy(pieces->iov_base, piece.bytes, piece.size);
    *received = piece.size;
    return PLW_OK;
}

static bool read_frames(plw_frame_reader *reader, fuzz_input part)
{
    plw_frame_event event;
    plw_error error;
    size_t skipped = PLW_MIN(plw_frame_data_ahead(reader), part.size);
    if (skipped > 0)
        plw_frame_skip_data(reader, take_bytes(&part, skipped).size);
    for (; part.size > 0; take_bytes(&part, event.consumed)) {
        if (plw_frame_read(reader, part.bytes, part.size, &event, &error) != PLW_OK)
            return false;
        bool is_control = event.opcode >= PLW_FRAME_CLOSE;
        if (event.consumed == 0 || event.consumed > part.size ||
            (is_control && event.size > PLW_FRAME_CONTROL_MAX))
            abort();
        touch(event.bytes, event.size);
    }
    return true;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    static const plw_url url = {.authority_text = "host", .target = "/"};
    fuzz_input input = {bytes, size};
    plw_error error;
    response = take_part(&input);
    plw_websocket_handshake(&(plw_socket){.descriptor = -1}, &url, 0, &error);

    plw_frame_reader reader = {0};
    while (input.size > 0 && read_frames(&reader, take_part(&input)))
        continue;
    return 0;
}
