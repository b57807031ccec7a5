/* The HTTP side: the page, the site, /health, /metrics, /sessions, and the checks before a
 * WebSocket opens. */
#ifndef PLW_GATEWAY_HTTP_H
#define PLW_GATEWAY_HTTP_H

#include <libwebsockets.h>

/* Where the configuration's `site` is served. */
#define PLW_SITE_ROUTE "/lab"

/* The callback of protocol 0, which also gets every WebSocket. */
int plw_http_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                      size_t size);

#endif
