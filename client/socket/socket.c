#include "client/socket/socket.h"

#include "client/blocking/connect.h"
#include "client/socket/tcp.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <netdb.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

#define disconnected(error, ...) plw_fail(error, PLW_ERROR_DISCONNECTED, __VA_ARGS__)

/* These keep an idle connection known to the routers between. */
enum {
    KEEPALIVE_IDLE_SECONDS = 30,
    KEEPALIVE_INTERVAL_SECONDS = 5,
};

bool plw_socket_wait(plw_socket *socket, bool to_write, uint32_t timeout_ms)
{
    struct pollfd watched = {socket->descriptor, POLLIN | (to_write ? POLLOUT : 0), 0};
    return socket->tls.may_hold_input || poll(&watched, 1, (int)PLW_MIN(timeout_ms, INT_MAX)) > 0;
}

plw_status plw_socket_await(plw_socket *socket, bool to_write, uint64_t deadline, plw_error *error)
{
    for (uint64_t now; (now = plw_now_ms()) < deadline;) {
        if (plw_socket_wait(socket, to_write, (uint32_t)(deadline - now)))
            return PLW_OK;
    }
    return disconnected(error, "the server did not answer in time");
}

static plw_status count_moved(ssize_t result, size_t *moved, plw_error *error)
{
    *moved = result > 0 ? (size_t)result : 0;
    if (result >= 0 || errno == EAGAIN || errno == EINTR)
        return PLW_OK;
    return disconnected(error, "the connection to the server broke: %s", strerror(errno));
}

static plw_status send_raw(plw_socket *socket, const struct iovec *pieces, size_t count,
                           size_t *sent, plw_error *error)
{
    struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = count};
    return count_moved(sendmsg(socket->descriptor, &message, MSG_DONTWAIT | MSG_NOSIGNAL), sent,
                       error);
}

static plw_status receive_raw(plw_socket *socket, const struct iovec *pieces, size_t count,
                              bool may_block, size_t *received, plw_error *error)
{
    struct msghdr message = {.msg_iov = (struct iovec *)pieces, .msg_iovlen = count};
    ssize_t result = recvmsg(socket->descriptor, &message, may_block ? 0 : MSG_DONTWAIT);
    PLW_TRY(count_moved(result, received, error));
    return result == 0 ? disconnected(error, "the server closed the connection") : PLW_OK;
}

bool plw_socket_holds_output(plw_socket *socket)
{
    return socket->tls.ssl && plw_tls_output(&socket->tls).iov_len > 0;
}

static plw_status send_ciphertext(plw_socket *socket, plw_error *error)
{
    for (size_t sent = 1; sent > 0 && plw_socket_holds_output(socket);) {
        struct iovec output = plw_tls_output(&socket->tls);
        PLW_TRY(send_raw(socket, &output, 1, &sent, error));
        plw_tls_output_sent(&socket->tls, sent);
    }
    return PLW_OK;
}

static plw_status receive_ciphertext(plw_socket *socket, bool may_block, plw_error *error)
{
    size_t received;
    struct iovec room = plw_tls_input_room(&socket->tls);
    PLW_TRY(receive_raw(socket, &room, 1, may_block, &received, error));
    plw_tls_input_placed(&socket->tls, received);
    return PLW_OK;
}

plw_status plw_socket_send(plw_socket *socket, const struct iovec *pieces, size_t count,
                           size_t *sent, plw_error *error)
{
    if (!socket->tls.ssl)
        return send_raw(socket, pieces, count, sent, error);
    PLW_TRY(plw_tls_write(&socket->tls, pieces, count, sent, error));
    return send_ciphertext(socket, error);
}

plw_status plw_socket_send_all(plw_socket *socket, const void *bytes, size_t size,
                               uint64_t deadline, plw_error *error)
{
    struct iovec rest = {(void *)bytes, size};
    while (rest.iov_len > 0 || plw_socket_holds_output(socket)) {
        size_t sent;
        PLW_TRY(plw_socket_await(socket, true, deadline, error));
        PLW_TRY(plw_socket_send(socket, &rest, 1, &sent, error));
        rest = (struct iovec){(char *)rest.iov_base + sent, rest.iov_len - sent};
    }
    return PLW_OK;
}

plw_status plw_socket_receive(plw_socket *socket, const struct iovec *pieces, size_t count,
                              bool may_block, size_t *received, plw_error *error)
{
    if (!socket->tls.ssl)
        return receive_raw(socket, pieces, count, may_block, received, error);
    if (!socket->tls.may_hold_input)
        PLW_TRY(receive_ciphertext(socket, may_block, error));
    return plw_tls_read(&socket->tls, pieces, count, received, error);
}

static plw_status connect_to(plw_socket *connection, const struct addrinfo *address,
                             uint64_t deadline, plw_error *error)
{
    int descriptor = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    connection->descriptor = descriptor;
    if (descriptor < 0 ||
        (connect(descriptor, address->ai_addr, address->ai_addrlen) != 0 && errno != EINPROGRESS))
        return disconnected(error, "%s", strerror(errno));
    PLW_TRY(plw_socket_await(connection, true, deadline, error));
    int problem = 0;
    getsockopt(descriptor, SOL_SOCKET, SO_ERROR, &problem, &(socklen_t){sizeof problem});
    if (problem != 0)
        return disconnected(error, "%s", strerror(problem));

    /* From here each call says whether it may block, which saves a poll before most reads. */
    struct timeval slice = {.tv_sec = PLW_WAIT_SLICE_MS / 1000};
    fcntl(descriptor, F_SETFL, 0);
    setsockopt(descriptor, SOL_SOCKET, SO_RCVTIMEO, &slice, sizeof slice);
    plw_tune_tcp(descriptor, KEEPALIVE_IDLE_SECONDS, KEEPALIVE_INTERVAL_SECONDS);
    connection->is_loopback = plw_is_loopback(address->ai_addr);
    return PLW_OK;
}

plw_status plw_socket_open(plw_socket *socket, const plw_authority *peer, uint64_t deadline,
                           plw_error *error)
{
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int lookup = getaddrinfo(peer->host, peer->port, &hints, &found);
    if (lookup != 0)
        return disconnected(error, "%s", gai_strerror(lookup));

    plw_status status = PLW_ERROR_DISCONNECTED;
    for (const struct addrinfo *at = found; at && status != PLW_OK; at = at->ai_next) {
        plw_socket_close(socket);
        status = connect_to(socket, at, deadline, error);
    }
    freeaddrinfo(found);
    return status;
}

plw_status plw_socket_secure(plw_socket *socket, const char *host, const char *ca_file,
                             uint64_t deadline, plw_error *error)
{
    PLW_TRY(plw_tls_create(&socket->tls, host, ca_file, error));
    for (;;) {
        bool is_done;
        PLW_TRY(plw_tls_shake_hands(&socket->tls, &is_done, error));
        PLW_TRY(send_ciphertext(socket, error));
        if (is_done)
            return PLW_OK;
        socket->tls.may_hold_input = false;
        PLW_TRY(plw_socket_await(socket, plw_socket_holds_output(socket), deadline, error));
        if (receive_ciphertext(socket, false, error) != PLW_OK)
            return plw_error_prefix(error, "the TLS handshake failed (a server without TLS takes "
                                           "ws://)");
    }
}

void plw_socket_close(plw_socket *socket)
{
    if (socket->descriptor >= 0)
        close(socket->descriptor);
    socket->descriptor = -1;
    plw_tls_free(&socket->tls);
}
