#include "native/gateway/listener.h"

#include "client/blocking/url.h"
#include "client/socket/tcp.h"
#include "native/gateway/gateway.h"
#include "native/gateway/pending_connections.h"

#include <errno.h>
#include <netdb.h>
#include <stdio.h>
#include <unistd.h>

/* A dead peer is found in about two minutes, with no help from the client's own code. */
enum {
    KEEPALIVE_IDLE_SECONDS = 60,
    KEEPALIVE_INTERVAL_SECONDS = 10,
    KEEPALIVE_PROBES = 6
};

static const double PAUSE_SECONDS = 0.1;

static plw_watch listening_socket;
static lws_sorted_usec_list_t pause_timer;

static int bind_to(const struct addrinfo *address)
{
    int listener = socket(address->ai_family, SOCK_STREAM | SOCK_NONBLOCK | SOCK_CLOEXEC, 0);
    if (listener < 0)
        return -1;
    /* Accepted sockets inherit all but the first. */
    plw_set_socket_option(listener, SOL_SOCKET, SO_REUSEADDR, 1);
    plw_tune_tcp(listener, KEEPALIVE_IDLE_SECONDS, KEEPALIVE_INTERVAL_SECONDS);
    plw_set_socket_option(listener, IPPROTO_TCP, TCP_KEEPCNT, KEEPALIVE_PROBES);
    if (bind(listener, address->ai_addr, address->ai_addrlen) == 0 &&
        listen(listener, SOMAXCONN) == 0)
        return listener;
    int problem = errno;
    close(listener);
    errno = problem;
    return -1;
}

static void describe(const char *asked_host, plw_listening *out)
{
    union {
        struct sockaddr any;
        struct sockaddr_in6 largest;
    } bound;
    memset(&bound, 0, sizeof bound);
    socklen_t size = sizeof bound;
    char host[256] = "", port[8] = "";
    getsockname(listening_socket.descriptor, &bound.any, &size);
    getnameinfo(&bound.any, size, host, sizeof host, port, sizeof port,
                NI_NUMERICHOST | NI_NUMERICSERV);
    out->is_loopback = plw_is_loopback(&bound.any);

    if (strcmp(host, "0.0.0.0") == 0 || strcmp(host, "::") == 0) {
        snprintf(host, sizeof host, "127.0.0.1");
        plw_certificate_choose_host(&plw_gateway.certificate, host, sizeof host);
    } else if (!out->is_loopback) {
        snprintf(host, sizeof host, "%s", asked_host);
    }
    snprintf(out->authority, sizeof out->authority, strchr(host, ':') ? "[%s]:%s" : "%s:%s", host,
             port);
}

static plw_status look_up(const char *address, plw_authority *wanted, struct addrinfo **found,
                          plw_error *error)
{
    if (!plw_authority_parse(address, strlen(address), wanted) || !*wanted->port)
        return plw_fail(error, PLW_ERROR_INVALID_ARGUMENT,
                        "\"%.100s\" is not HOST:PORT, such as 127.0.0.1:8765 or [::1]:0", address);
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM};
    int lookup = getaddrinfo(wanted->host, wanted->port, &hints, found);
    if (lookup != 0)
        return plw_fail(error, PLW_ERROR_INVALID_ARGUMENT, "cannot listen on %s: %s", address,
                        gai_strerror(lookup));
    return PLW_OK;
}

plw_status plw_listener_check(const char *address, plw_listening *out, plw_error *error)
{
    plw_authority wanted;
    struct addrinfo *found;
    PLW_TRY(look_up(address, &wanted, &found, error));
    snprintf(out->authority, sizeof out->authority, "%s", address);
    out->is_loopback = plw_is_loopback(found->ai_addr);
    freeaddrinfo(found);
    return PLW_OK;
}

plw_status plw_listener_open(const char *address, plw_listening *out, plw_error *error)
{
    plw_authority wanted;
    struct addrinfo *found;
    PLW_TRY(look_up(address, &wanted, &found, error));

    int listener = -1;
    int problem = 0;
    for (struct addrinfo *at = found; at && listener < 0 && problem != EADDRINUSE;
         at = at->ai_next) {
        listener = bind_to(at);
        problem = errno;
    }
    freeaddrinfo(found);
    if (listener < 0)
        return plw_fail(error, PLW_ERROR_INVALID_ARGUMENT, "cannot listen on %s: %s", address,
                        problem == EADDRINUSE
                            ? "the port is already in use; choose another with --listen HOST:PORT, "
                              "where port 0 picks a free one"
                            : strerror(problem));
    listening_socket.descriptor = listener;
    describe(wanted.host, out);
    return PLW_OK;
}

static void on_pause_over(lws_sorted_usec_list_t *timer)
{
    (void)timer;
    plw_listener_attach();
}

static void on_connection(plw_watch *watch)
{
    int accepted = accept4(watch->descriptor, NULL, NULL, SOCK_NONBLOCK | SOCK_CLOEXEC);
    if (accepted >= 0) {
        plw_pending_add(accepted);
    } else if (errno == EMFILE || errno == ENFILE || errno == ENOMEM || errno == ENOBUFS) {
        /* The connection stays in the backlog, and would wake the loop without end. */
        plw_loop_unwatch(watch);
        plw_loop_schedule(&pause_timer, on_pause_over, PAUSE_SECONDS);
    }
}

bool plw_listener_attach(void)
{
    listening_socket.on_readable = on_connection;
    return plw_loop_watch(&listening_socket);
}

void plw_listener_stop(void)
{
    lws_sul_cancel(&pause_timer);
}
