/* Asks one of a server's HTTP routes, over the socket that sessions use, so that the same
 * authorities are trusted and the same proxy is taken. */
#ifndef PLW_CLI_HTTP_CLIENT_H
#define PLW_CLI_HTTP_CLIENT_H

#include "client/blocking/url.h"
#include "protocol/support/buffer.h"

/* Starts zeroed. Free its text even after a failure. */
typedef struct plw_http_answer {
    plw_buffer text;
    long status;
    const char *body; /* in the text */
} plw_http_answer;

/* `route`, with any query, is taken from the URL's path. The URL's token goes as the bearer. Any
 * status counts as an answer. */
plw_status plw_http_ask(const plw_url *url, const char *method, const char *route,
                        plw_http_answer *out, plw_error *error);

/* The value, which ends at a carriage return, or NULL. */
const char *plw_http_find_header(const plw_http_answer *answer, const char *name);

#endif
