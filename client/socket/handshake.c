#include "client/socket/handshake.h"

#include <openssl/evp.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/random.h>

#define not_placewire(error, what)                                                                 \
    plw_fail(error, PLW_ERROR_PROTOCOL_ERROR, "it is not a placewire server: %s", what)

enum {
    NONCE_SIZE = 16,
    BASE64_SIZE = 32,
    RESPONSE_MAX = 16 * 1024,
    SWITCHING_PROTOCOLS = 101
};

static void expected_accept(const char *key, char accept[BASE64_SIZE])
{
    char joined[BASE64_SIZE + 40];
    unsigned char digest[SHA_DIGEST_LENGTH];
    snprintf(joined, sizeof joined, "%s258EAFA5-E914-47DA-95CA-C5AB0DC85B11", key);
    SHA1((const unsigned char *)joined, strlen(joined), digest);
    EVP_EncodeBlock((unsigned char *)accept, digest, sizeof digest);
}

static plw_status send_request(plw_socket *socket, const plw_url *url, const char *key,
                               uint64_t deadline, plw_error *error)
{
    char request[2048];
    int size = snprintf(request, sizeof request,
                        "GET %s HTTP/1.1\r\nHost: %s\r\nUpgrade: websocket\r\n"
                        "Connection: Upgrade\r\nSec-WebSocket-Key: %s\r\n"
                        "Sec-WebSocket-Version: 13\r\n\r\n",
                        url->target, url->authority_text, key);
    return plw_socket_send_all(socket, request, (size_t)size, deadline, error);
}

/* Reads up to the blank line, and counts what came after it. */
static plw_status read_response(plw_socket *socket, char response[RESPONSE_MAX], size_t *excess,
                                uint64_t deadline, plw_error *error)
{
    static const char version[] = "HTTP/1.";
    for (size_t size = 0; size < RESPONSE_MAX - 1;) {
        size_t received;
        struct iovec room = {response + size, RESPONSE_MAX - 1 - size};
        PLW_TRY(plw_socket_await(socket, false, deadline, error));
        if (plw_socket_receive(socket, &room, 1, false, &received, error) != PLW_OK)
            return plw_error_prefix(error, "no WebSocket was opened%s",
                                    socket->tls.ssl ? "" : " (a server with TLS takes wss://)");
        size += received;
        response[size] = '\0';
        if (strncmp(response, version, PLW_MIN(size, strlen(version))) != 0)
            return not_placewire(error, "its answer is not HTTP (a server with TLS takes wss://)");
        char *end = strstr(response, "\r\n\r\n");
        if (end) {
            *excess = size - (size_t)(end + 4 - response);
            end[2] = '\0';
            return PLW_OK;
        }
    }
    return not_placewire(error, "its headers do not end");
}

/* Copies a header's value, or "" if it is absent. */
static const char *header_value(const char *response, const char *name, char value[128])
{
    char prefix[64];
    snprintf(prefix, sizeof prefix, "\r\n%s:", name);
    const char *start = strcasestr(response, prefix);
    start = start ? start + strlen(prefix) : "";
    start += strspn(start, " \t");
    size_t length = strcspn(start, "\r");
    while (length > 0 && strchr(" \t", start[length - 1]))
        length--;
    snprintf(value, 128, "%.*s", (int)length, start);
    return value;
}

static plw_status check_status(const char *response, plw_error *error)
{
    long code = strtol(response + strcspn(response, " "), NULL, 10);
    if (code == SWITCHING_PROTOCOLS)
        return PLW_OK;
    plw_status status = PLW_ERROR_PROTOCOL_ERROR;
    if (code == 401 || code == 403)
        status = PLW_ERROR_UNAUTHORIZED;
    else if (code == 429 || code == 503)
        status = PLW_ERROR_SERVER_BUSY;
    else if (code >= 500)
        status = PLW_ERROR_DISCONNECTED;
    return plw_fail(error, status, "it answered with HTTP status %ld, and not with a WebSocket",
                    code);
}

plw_status plw_websocket_handshake(plw_socket *socket, const plw_url *url, uint64_t deadline,
                                   plw_error *error)
{
    unsigned char nonce[NONCE_SIZE];
    char key[BASE64_SIZE], accept[BASE64_SIZE], value[128], response[RESPONSE_MAX];
    if (getentropy(nonce, sizeof nonce) != 0)
        return plw_fail(error, PLW_ERROR_UNSUPPORTED, "the system gives no random bytes");
    EVP_EncodeBlock((unsigned char *)key, nonce, sizeof nonce);
    PLW_TRY(send_request(socket, url, key, deadline, error));
    expected_accept(key, accept);

    size_t excess = 0;
    PLW_TRY(read_response(socket, response, &excess, deadline, error));
    PLW_TRY(check_status(response, error));
    if (strcasecmp(header_value(response, "Upgrade", value), "websocket") != 0 ||
        !strcasestr(header_value(response, "Connection", value), "upgrade"))
        return not_placewire(error, "it does not upgrade to a WebSocket");
    if (strcmp(header_value(response, "Sec-WebSocket-Accept", value), accept) != 0)
        return not_placewire(error, "its Sec-WebSocket-Accept is wrong");
    if (*header_value(response, "Sec-WebSocket-Extensions", value) ||
        *header_value(response, "Sec-WebSocket-Protocol", value))
        return not_placewire(error, "it chose an extension or a subprotocol that was not offered");
    return excess > 0 ? not_placewire(error, "it spoke first") : PLW_OK;
}
