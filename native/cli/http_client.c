#include "native/cli/http_client.h"

#include "client/socket/connect.h"
#include "protocol/support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define not_placewire(error, what)                                                                 \
    plw_fail(error, PLW_ERROR_PROTOCOL_ERROR, "it is not a placewire server: %s", what)

enum {
    TIMEOUT_MS = 15000,
    PIECE_SIZE = 16 * 1024,
    ANSWER_MAX = 16 << 20,
};

const char *plw_http_find_header(const plw_http_answer *answer, const char *name)
{
    char start[64];
    int length = snprintf(start, sizeof start, "\r\n%s:", name);
    const char *found = strcasestr(answer->text.bytes, start);
    return found && found < answer->body ? found + length + strspn(found + length, " \t") : NULL;
}

/* In HTTP/1.0 no proxy cuts the answer into chunks. */
static void write_request(const plw_url *url, const char *method, const char *route,
                          plw_buffer *out)
{
    size_t path_length = strcspn(url->target, "?");
    const char *query = url->target + path_length;
    path_length -= path_length > 0 && url->target[path_length - 1] == '/';
    plw_buffer_printf(out, "%s %.*s%s", method, (int)path_length, url->target, route);
    if (*query)
        plw_buffer_printf(out, "%c%s", strchr(route, '?') ? '&' : '?', query + 1);
    plw_buffer_printf(out, " HTTP/1.0\r\nHost: %s\r\nAuthorization: Bearer %s\r\n%s\r\n",
                      url->authority_text, url->token,
                      strcmp(method, "POST") == 0 ? "Content-Length: 0\r\n" : "");
}

static bool is_whole(plw_http_answer *answer)
{
    const char *blank_line = strstr(plw_buffer_text(&answer->text), "\r\n\r\n");
    if (!blank_line)
        return false;
    answer->body = blank_line + strlen("\r\n\r\n");
    const char *length = plw_http_find_header(answer, "Content-Length");
    size_t received = answer->text.size - (size_t)(answer->body - answer->text.bytes);
    return !length || received >= strtoull(length, NULL, 10);
}

static plw_status receive(plw_socket *socket, uint64_t deadline, plw_http_answer *answer,
                          plw_error *error)
{
    static const char version[] = "HTTP/1.";
    plw_buffer *text = &answer->text;
    while (!is_whole(answer)) {
        char piece[PIECE_SIZE];
        size_t size;
        PLW_TRY(plw_socket_await(socket, false, deadline, error));
        if (plw_socket_receive(socket, &(struct iovec){piece, sizeof piece}, 1, false, &size,
                               error) != PLW_OK)
            return plw_error_prefix(error, "no whole answer came%s",
                                    socket->tls.ssl ? "" : " (a server with TLS takes wss://)");
        plw_buffer_append(text, piece, size);
        if (text->failed)
            return plw_fail_memory(error);
        if (strncmp(plw_buffer_text(text), version, PLW_MIN(text->size, strlen(version))) != 0)
            return not_placewire(error, "its answer is not HTTP (a server with TLS takes wss://)");
        if (text->size > ANSWER_MAX)
            return not_placewire(error, "its answer does not end");
    }
    answer->status = strtol(text->bytes + strcspn(text->bytes, " "), NULL, 10);
    return PLW_OK;
}

static plw_status exchange(plw_socket *socket, const plw_url *url, const plw_buffer *request,
                           plw_http_answer *answer, plw_error *error)
{
    if (request->failed)
        return plw_fail_memory(error);
    uint64_t deadline = plw_now_ms() + TIMEOUT_MS;
    const char *ca_file = getenv("PLACEWIRE_CA_FILE");
    PLW_TRY(plw_socket_connect(socket, url, ca_file && *ca_file ? ca_file : NULL, deadline, error));
    PLW_TRY(plw_socket_send_all(socket, request->bytes, request->size, deadline, error));
    return receive(socket, deadline, answer, error);
}

plw_status plw_http_ask(const plw_url *url, const char *method, const char *route,
                        plw_http_answer *out, plw_error *error)
{
    plw_buffer request = {0};
    plw_socket socket = {.descriptor = -1};
    write_request(url, method, route, &request);
    plw_status status = exchange(&socket, url, &request, out, error);
    plw_socket_close(&socket);
    plw_buffer_free(&request);
    return status == PLW_OK ? PLW_OK
                            : plw_error_prefix(error, "cannot ask %s", url->authority_text);
}
