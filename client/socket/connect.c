#include "client/socket/connect.h"

#include "client/socket/proxy.h"
#include "protocol/support/buffer.h"

#include <openssl/evp.h>
#include <stdlib.h>
#include <string.h>

#define disconnected(error, ...) plw_fail(error, PLW_ERROR_DISCONNECTED, __VA_ARGS__)

enum {
    ANSWER_MAX = 16 * 1024,
    PROXY_AUTHENTICATION_REQUIRED = 407,
};

static plw_status ask_for_tunnel(plw_socket *socket, const plw_url *url, const plw_proxy *proxy,
                                 uint64_t deadline, plw_error *error)
{
    const char *authority = url->authority_text, *port = *url->authority.port ? "" : ":443";
    plw_buffer request = {0};
    plw_buffer_printf(&request, "CONNECT %s%s HTTP/1.1\r\nHost: %s%s\r\n", authority, port,
                      authority, port);
    if (*proxy->credentials) {
        unsigned char encoded[2 * PLW_PROXY_CREDENTIALS_SIZE];
        EVP_EncodeBlock(encoded, (const unsigned char *)proxy->credentials,
                        (int)strlen(proxy->credentials));
        plw_buffer_printf(&request, "Proxy-Authorization: Basic %s\r\n", (const char *)encoded);
    }
    plw_buffer_printf(&request, "\r\n");
    plw_status status =
        request.failed ? plw_fail_memory(error)
                       : plw_socket_send_all(socket, request.bytes, request.size, deadline, error);
    plw_buffer_free(&request);
    return status;
}

/* Under TLS the client speaks first, so nothing of the server's can follow the headers. */
static plw_status await_tunnel(plw_socket *socket, uint64_t deadline, plw_error *error)
{
    static const char version[] = "HTTP/1.";
    char answer[ANSWER_MAX] = "";
    for (size_t size = 0, received; !strstr(answer, "\r\n\r\n"); size += received) {
        struct iovec room = {answer + size, sizeof answer - 1 - size};
        if (room.iov_len == 0)
            return disconnected(error, "its headers do not end");
        PLW_TRY(plw_socket_await(socket, false, deadline, error));
        PLW_TRY(plw_socket_receive(socket, &room, 1, false, &received, error));
        if (strncmp(answer, version, PLW_MIN(size + received, strlen(version))) != 0)
            return disconnected(error, "its answer is not HTTP");
    }
    long code = strtol(answer + strcspn(answer, " "), NULL, 10);
    if (code / 100 == 2)
        return PLW_OK;
    return disconnected(error, "it answered with HTTP status %ld; %s", code,
                        code == PROXY_AUTHENTICATION_REQUIRED
                            ? "give https_proxy a valid USER:PASSWORD@ before its host"
                            : "the server may be down, or the proxy may allow only port 443");
}

static plw_status open_tunnel(plw_socket *socket, const plw_url *url, const plw_proxy *proxy,
                              uint64_t deadline, plw_error *error)
{
    PLW_TRY(plw_socket_open(socket, &proxy->first_hop, deadline, error));
    /* The proxy may be on this machine, but the server is not. */
    socket->is_loopback = false;
    PLW_TRY(ask_for_tunnel(socket, url, proxy, deadline, error));
    return await_tunnel(socket, deadline, error);
}

plw_status plw_socket_connect(plw_socket *socket, const plw_url *url, const char *ca_file,
                              uint64_t deadline, plw_error *error)
{
    *socket = (plw_socket){.descriptor = -1};
    plw_proxy proxy;
    PLW_TRY(plw_proxy_choose(url, &proxy, error));
    if (!proxy.setting)
        PLW_TRY(plw_socket_open(socket, &proxy.first_hop, deadline, error));
    else if (open_tunnel(socket, url, &proxy, deadline, error) != PLW_OK)
        return plw_error_prefix(error, "the proxy %s:%s of https_proxy", proxy.first_hop.host,
                                proxy.first_hop.port);
    return url->is_secure ? plw_socket_secure(socket, url->authority.host, ca_file, deadline, error)
                          : PLW_OK;
}
