/* A TCP connection, with or without TLS, that never blocks except where it is told to wait. */
#ifndef PLW_SOCKET_SOCKET_H
#define PLW_SOCKET_SOCKET_H

#include "client/blocking/url.h"
#include "client/socket/tls.h"

typedef struct plw_socket {
    int descriptor; /* -1 while closed */
    bool is_loopback;
    plw_tls tls;
} plw_socket;

/* The steps of connect.h, on a closed socket. Deadlines are by plw_now_ms(). */
plw_status plw_socket_open(plw_socket *socket, const plw_authority *peer, uint64_t deadline,
                           plw_error *error);
plw_status plw_socket_secure(plw_socket *socket, const char *host, const char *ca_file,
                             uint64_t deadline, plw_error *error);
void plw_socket_close(plw_socket *socket);

/* Waits until the socket can be read or, if `to_write`, written. False if the time ran out, or a
 * signal came. */
bool plw_socket_wait(plw_socket *socket, bool to_write, uint32_t timeout_ms);

/* The same, but it fails at the deadline, and outlasts signals. */
plw_status plw_socket_await(plw_socket *socket, bool to_write, uint64_t deadline, plw_error *error);

/* Each moves what it can, which may be nothing. The stream's end is a failure. A receive that may
 * block does so for at most PLW_WAIT_SLICE_MS. */
plw_status plw_socket_send(plw_socket *socket, const struct iovec *pieces, size_t count,
                           size_t *sent, plw_error *error);
plw_status plw_socket_receive(plw_socket *socket, const struct iovec *pieces, size_t count,
                              bool may_block, size_t *received, plw_error *error);

/* Waits until all the bytes have left. */
plw_status plw_socket_send_all(plw_socket *socket, const void *bytes, size_t size,
                               uint64_t deadline, plw_error *error);

/* Whether bytes that it took have yet to leave. Any send moves them on, even one of nothing. */
bool plw_socket_holds_output(plw_socket *socket);

#endif
