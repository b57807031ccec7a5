#include "native/gateway/http.h"

#include "native/gateway/admin.h"
#include "native/gateway/assets.h"
#include "native/gateway/gateway.h"
#include "native/gateway/pending_connections.h"
#include "native/gateway/prometheus.h"
#include "native/gateway/session.h"
#include "native/gateway/token_watch.h"
#include "native/gateway/websocket.h"
#include "native/ipc/process.h"

#include <ctype.h>
#include <netinet/in.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

#define PLAIN_TEXT "text/plain; charset=utf-8"

enum {
    HEADER_VALUE_MAX = 512,
    LOCATION_MAX = 8192,
    HEADERS_MAX = LOCATION_MAX + 2048,
};

typedef struct header {
    const char *name;
    const char *value;
} header;

/* Each list ends with a zeroed header. */
static const header common_headers[] = {
    {"x-content-type-options:", "nosniff"},
    {"referrer-policy:", "no-referrer"},
    {"cache-control:", "no-cache"},
    {0},
};

static const header public_headers[] = {{"access-control-allow-origin:", "*"}, {0}};

static const header page_headers[] = {
    {"content-security-policy:",
     "default-src 'self'; script-src 'self' 'wasm-unsafe-eval'; worker-src blob:; "
     "img-src 'self' data:; object-src 'none'; base-uri 'none'; form-action 'none'; "
     "frame-ancestors 'none'"},
    /* A browser without JSPI runs programs only in an isolated page. This one embeds nothing. */
    {"cross-origin-opener-policy:", "same-origin"},
    {"cross-origin-embedder-policy:", "require-corp"},
    {"access-control-allow-origin:", "*"},
    {0},
};

/* JupyterLite needs inline scripts and eval, and its notebooks are not for other origins. */
static const header site_headers[] = {{0}};

/* For the routes that need a token. A kept connection could reach the end of its stay in the middle
 * of the next request. */
static const header guarded_headers[] = {
    {"connection:", "close"},
    {"www-authenticate:", "Bearer"},
    {0},
};

/* Browsers differ in what they send for a page that was opened from disk. */
static bool is_local_file(const char *origin)
{
    return strcmp(origin, "null") == 0 || strcmp(origin, "file://") == 0;
}

static bool is_own(const char *origin, const char *host)
{
    const char *scheme_end = strstr(origin, "://");
    return scheme_end && *host && strcasecmp(scheme_end + 3, host) == 0;
}

static bool is_listed(const plw_strings *allowed, const char *origin)
{
    for (size_t i = 0; i < allowed->count; i++) {
        if (strcasecmp(origin, allowed->items[i]) == 0)
            return true;
    }
    return false;
}

/* A stranger chooses the Origin, and an operator may paste our advice into a shell. */
static bool is_safe_in_command(const char *origin)
{
    for (const char *at = origin; *at; at++) {
        if (!isalnum((unsigned char)*at) && !strchr(":/.-_[]", *at))
            return false;
    }
    return strstr(origin, "://") != NULL;
}

/* Which pages may open a WebSocket. A token is needed as well, whatever the origin. A client that
 * is no browser has an empty one. */
static plw_status check_origin_against_host(struct lws *wsi, const char *origin, plw_error *error)
{
    char host[HEADER_VALUE_MAX];
    if (lws_hdr_copy(wsi, host, sizeof host, WSI_TOKEN_HOST) <= 0)
        *host = '\0';
    if (!*origin || is_local_file(origin) || is_own(origin, host) ||
        is_listed(&plw_gateway.config->allowed_origins, origin))
        return PLW_OK;
    if (!is_safe_in_command(origin))
        return plw_fail(error, PLW_ERROR_UNAUTHORIZED,
                        "the Origin \"%.300s\" is no page's, so --allow-origin cannot help",
                        origin);
    return plw_fail(error, PLW_ERROR_UNAUTHORIZED,
                    "the Origin %.300s is not that of the request's Host, \"%.100s\"; if that page "
                    "is yours, or a proxy changes Host, start the server with "
                    "--allow-origin %.300s",
                    origin, host, origin);
}

static plw_status check_origin(struct lws *wsi, plw_error *error)
{
    char origin[HEADER_VALUE_MAX] = "";
    if (lws_hdr_copy(wsi, origin, sizeof origin, WSI_TOKEN_ORIGIN) < 0)
        return plw_fail(error, PLW_ERROR_UNAUTHORIZED,
                        "the Origin is no page's, so --allow-origin cannot help: it is too long");
    return check_origin_against_host(wsi, origin, error);
}

static bool add_headers(struct lws *wsi, const header *list, unsigned char **next,
                        unsigned char *end)
{
    for (const header *added = list; added->name; added++) {
        if (lws_add_http_header_by_name(wsi, (const unsigned char *)added->name,
                                        (const unsigned char *)added->value,
                                        (int)strlen(added->value), next, end))
            return false;
    }
    return true;
}

/* Writes a whole response at once. libwebsockets keeps what the socket does not take. */
static bool respond(struct lws *wsi, unsigned status, const header *headers, const char *type,
                    const char *body)
{
    size_t size = strlen(body);
    unsigned char *buffer = malloc(LWS_PRE + HEADERS_MAX + size);
    if (!buffer)
        return false;
    unsigned char *start = buffer + LWS_PRE, *next = start, *end = start + HEADERS_MAX;
    bool is_sent = !lws_add_http_common_headers(wsi, status, type, size, &next, end) &&
                   add_headers(wsi, common_headers, &next, end) &&
                   add_headers(wsi, headers, &next, end) &&
                   !lws_finalize_http_header(wsi, &next, end);
    if (lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI) == 0)
        next = mempcpy(next, body, size);
    is_sent = is_sent && lws_write(wsi, start, (size_t)(next - start), LWS_WRITE_HTTP_HEADERS) >= 0;
    free(buffer);
    return is_sent;
}

static int complete(struct lws *wsi, unsigned status, const header *headers, const char *type,
                    const char *body)
{
    bool is_sent = respond(wsi, status, headers, type, body);
    return !is_sent || lws_http_transaction_completed(wsi) ? -1 : 0;
}

static int complete_with_text(struct lws *wsi, unsigned status, const char *text)
{
    return complete(wsi, status, public_headers, PLAIN_TEXT, text);
}

static const char *health_of(void)
{
    if (plw_gateway.stage != PLW_STAGE_SERVING)
        return "draining";
    return plw_sessions.count >= plw_gateway.config->limits.sessions ? "full" : "ready";
}

/* A page cannot see why its WebSocket was refused, so it asks here. It names its origin in the
 * query, since a browser leaves the header out of a request to the page's own address. */
static int serve_health(struct lws *wsi)
{
    char argument[HEADER_VALUE_MAX];
    const char *origin = lws_get_urlarg_by_name(wsi, "origin=", argument, sizeof argument);
    plw_error error;
    plw_status verdict =
        origin ? check_origin_against_host(wsi, origin, &error) : check_origin(wsi, &error);
    char body[160];
    snprintf(body, sizeof body, "{\"status\":\"%s\",\"version\":\"%s\",\"origin_allowed\":%s}\n",
             health_of(), PLW_VERSION, verdict == PLW_OK ? "true" : "false");
    return complete(wsi,
                    plw_gateway.stage != PLW_STAGE_SERVING ? HTTP_STATUS_SERVICE_UNAVAILABLE
                                                           : HTTP_STATUS_OK,
                    public_headers, "application/json", body);
}

static plw_status authorize_bearer(struct lws *wsi, plw_account **out, plw_error *error)
{
    static const char scheme[] = "Bearer ";
    char value[HEADER_VALUE_MAX];
    if (lws_hdr_copy(wsi, value, sizeof value, WSI_TOKEN_HTTP_AUTHORIZATION) <= 0 ||
        strncasecmp(value, scheme, strlen(scheme)) != 0)
        return plw_fail(error, PLW_ERROR_UNAUTHORIZED,
                        "this route needs the header \"Authorization: Bearer TOKEN\"");
    const char *token = value + strlen(scheme);
    token += strspn(token, " ");
    plw_token_watch_look();
    return plw_account_authorize(token, strlen(token), out, error);
}

static bool refuse(struct lws *wsi, unsigned status, const header *headers, const plw_error *cause)
{
    char body[sizeof cause->message + 32];
    snprintf(body, sizeof body, "%s: %s\n", plw_status_name(cause->status), cause->message);
    plw_pending_report_refusal(wsi, cause);
    return respond(wsi, status, headers, PLAIN_TEXT, body);
}

/* NULL after it has sent a refusal. */
static plw_account *demand_grant(struct lws *wsi, plw_token_grant grant, const char *name)
{
    plw_account *account;
    plw_error error;
    if (authorize_bearer(wsi, &account, &error) != PLW_OK) {
        refuse(wsi, HTTP_STATUS_UNAUTHORIZED, guarded_headers, &error);
        return NULL;
    }
    if (account->token.grants & grant)
        return account;
    plw_error_set(&error, PLW_ERROR_UNAUTHORIZED,
                  "the token lacks the grant %s; make one with `placewire token add --grant %s`",
                  name, name);
    refuse(wsi, HTTP_STATUS_FORBIDDEN, guarded_headers, &error);
    return NULL;
}

static void serve_metrics(struct lws *wsi)
{
    if (!demand_grant(wsi, PLW_GRANT_METRICS, "metrics"))
        return;
    plw_buffer text = {0};
    plw_prometheus_write(&text);
    if (!text.failed)
        respond(wsi, HTTP_STATUS_OK, guarded_headers, PLW_PROMETHEUS_CONTENT_TYPE, text.bytes);
    plw_buffer_free(&text);
}

static bool has_argument(struct lws *wsi, const char *wanted)
{
    char argument[LOCATION_MAX];
    for (int i = 0;
         lws_hdr_copy_fragment(wsi, argument, sizeof argument, WSI_TOKEN_HTTP_URI_ARGS, i) > 0;
         i++) {
        if (strcmp(argument, wanted) == 0)
            return true;
    }
    return false;
}

static void list_sessions(struct lws *wsi, plw_admin admin)
{
    char *text = plw_admin_list_sessions(admin, has_argument(wsi, "repeating=1"));
    if (text)
        respond(wsi, HTTP_STATUS_OK, guarded_headers, "application/json", text);
    cJSON_free(text);
}

static void end_session(struct lws *wsi, plw_admin admin)
{
    char argument[HEADER_VALUE_MAX];
    const char *id = lws_get_urlarg_by_name(wsi, "id=", argument, sizeof argument);
    plw_error error;
    if (plw_admin_end_session(admin, id ? id : "", &error) == PLW_OK)
        respond(wsi, HTTP_STATUS_OK, guarded_headers, PLAIN_TEXT, "The session has ended.\n");
    else
        refuse(wsi, HTTP_STATUS_GONE, guarded_headers, &error);
}

static void serve_admin(struct lws *wsi, void (*action)(struct lws *wsi, plw_admin admin))
{
    char peer[INET6_ADDRSTRLEN] = "";
    plw_account *account = demand_grant(wsi, PLW_GRANT_ADMIN, "admin");
    if (account)
        action(wsi, (plw_admin){account, lws_get_peer_simple(wsi, peer, sizeof peer)});
}

/* Appends `separator` and then the text, percent-encoded but for its first equals sign. */
static void append_encoded(char location[LOCATION_MAX], const char *separator, const char *text)
{
    size_t length = strlen(location);
    length += (size_t)snprintf(location + length, LOCATION_MAX - length, "%s", separator);
    const char *equals = strchr(text, '=');
    for (const char *at = text; *at && length < LOCATION_MAX; at++) {
        bool is_plain = at == equals || isalnum((unsigned char)*at) || strchr("-._", *at);
        length += (size_t)snprintf(location + length, LOCATION_MAX - length,
                                   is_plain ? "%c" : "%%%02X", (unsigned char)*at);
    }
}

/* The location is relative, so that it holds behind a proxy that adds a prefix. */
static int redirect_to_directory(struct lws *wsi, const char *route)
{
    char location[LOCATION_MAX] = "", argument[LOCATION_MAX];
    append_encoded(location, "", strrchr(route, '/') + 1);
    append_encoded(location, "/", "");
    for (int i = 0;
         lws_hdr_copy_fragment(wsi, argument, sizeof argument, WSI_TOKEN_HTTP_URI_ARGS, i) > 0; i++)
        append_encoded(location, i == 0 ? "?" : "&", argument);
    const header headers[] = {{"location:", location}, {0}};
    return complete(wsi, HTTP_STATUS_FOUND, headers, PLAIN_TEXT, "");
}

static bool is_cached(struct lws *wsi, const plw_asset *asset)
{
    char tags[HEADER_VALUE_MAX];
    return lws_hdr_copy(wsi, tags, sizeof tags, WSI_TOKEN_HTTP_IF_NONE_MATCH) > 0 &&
           strstr(tags, asset->tag);
}

static int complete_download(struct lws *wsi)
{
    return !plw_pending_end_download(wsi) || lws_http_transaction_completed(wsi) ? -1 : 0;
}

static int serve_asset(struct lws *wsi, const plw_asset *asset, const header *headers)
{
    if (is_cached(wsi, asset))
        return complete(wsi, HTTP_STATUS_NOT_MODIFIED, headers, asset->content_type, "");

    const header tag[] = {{"etag:", asset->tag}, {0}};
    unsigned char text[1024] = "", *next = text, *end = text + sizeof text - 1;
    if (!add_headers(wsi, common_headers, &next, end) || !add_headers(wsi, headers, &next, end) ||
        !add_headers(wsi, tag, &next, end))
        return -1;
    plw_pending_begin_download(wsi);
    int result = lws_serve_http_file(wsi, asset->path, asset->content_type, (const char *)text,
                                     (int)(next - text));
    return result > 0 ? complete_download(wsi) : PLW_MIN(result, 0);
}

static bool is_site_route(const char *route)
{
    size_t length = strlen(PLW_SITE_ROUTE);
    return strncmp(route, PLW_SITE_ROUTE, length) == 0 && (!route[length] || route[length] == '/');
}

/* libwebsockets turns a path's plus signs, such as a wheel's version may have, into spaces. */
static plw_asset_lookup find_asset(const char *root, const char *route, plw_asset *out)
{
    plw_asset_lookup lookup = plw_asset_find(root, route, out);
    if (lookup != PLW_ASSET_ABSENT || !strchr(route, ' '))
        return lookup;
    char restored[PATH_MAX];
    snprintf(restored, sizeof restored, "%s", route);
    for (char *space = restored; (space = strchr(space, ' '));)
        *space = '+';
    return plw_asset_find(root, restored, out);
}

static int serve_file(struct lws *wsi, const char *route)
{
    const char *site = plw_gateway.config->site;
    bool is_site = is_site_route(route);
    if (is_site && !site)
        return complete_with_text(wsi, HTTP_STATUS_NOT_FOUND,
                                  "This placewire server was started without --site.\n");

    char page[PATH_MAX];
    plw_path_from_program(PLW_PAGE_FROM_BIN, page);
    plw_asset asset;
    plw_asset_lookup lookup = is_site ? find_asset(site, route + strlen(PLW_SITE_ROUTE), &asset)
                                      : find_asset(page, route, &asset);
    if (lookup == PLW_ASSET_FOUND)
        return serve_asset(wsi, &asset, is_site ? site_headers : page_headers);
    if (lookup == PLW_ASSET_NEEDS_SLASH)
        return redirect_to_directory(wsi, route);
    return complete_with_text(wsi, HTTP_STATUS_NOT_FOUND,
                              strcmp(route, "/") == 0
                                  ? "This placewire server was installed without its page, "
                                    "which `./dev web PREFIX` adds.\n"
                                  : "There is nothing here.\n");
}

static int serve(struct lws *wsi, const char *route)
{
    if (strcmp(route, "/sessions/end") == 0 && lws_hdr_total_length(wsi, WSI_TOKEN_POST_URI) > 0) {
        serve_admin(wsi, end_session);
        return -1;
    }
    if (lws_hdr_total_length(wsi, WSI_TOKEN_GET_URI) == 0 &&
        lws_hdr_total_length(wsi, WSI_TOKEN_HEAD_URI) == 0) {
        respond(wsi, HTTP_STATUS_METHOD_NOT_ALLOWED, public_headers, PLAIN_TEXT,
                "Only GET and HEAD are served here.\n");
        return -1;
    }
    if (route[0] != '/')
        return complete_with_text(wsi, HTTP_STATUS_BAD_REQUEST, "A path begins with a slash.\n");
    if (strcmp(route, "/metrics") == 0) {
        serve_metrics(wsi);
        return -1;
    }
    if (strcmp(route, "/sessions") == 0) {
        serve_admin(wsi, list_sessions);
        return -1;
    }
    return strcmp(route, "/health") == 0 ? serve_health(wsi) : serve_file(wsi, route);
}

/* A proxy asks for this, since it can try another server only before the upgrade. */
static bool needs_another_server(struct lws *wsi)
{
    return has_argument(wsi, "require=ready") && strcmp(health_of(), "ready") != 0;
}

static int confirm_upgrade(struct lws *wsi)
{
    plw_error error;
    bool is_answered;
    if (check_origin(wsi, &error) != PLW_OK)
        is_answered = refuse(wsi, HTTP_STATUS_FORBIDDEN, public_headers, &error);
    else if (needs_another_server(wsi))
        is_answered = respond(wsi, HTTP_STATUS_SERVICE_UNAVAILABLE, public_headers, PLAIN_TEXT,
                              "server_busy: this server is full or draining.\n");
    else
        return 0;
    return is_answered ? 1 : -1;
}

int plw_http_callback(struct lws *wsi, enum lws_callback_reasons reason, void *user, void *in,
                      size_t size)
{
    switch (reason) {
    case LWS_CALLBACK_OPENSSL_LOAD_EXTRA_SERVER_VERIFY_CERTS:
        plw_certificate_serve(&plw_gateway.certificate, user);
        return 0;
    case LWS_CALLBACK_WSI_DESTROY:
        plw_pending_forget(wsi);
        return 0;
    case LWS_CALLBACK_HTTP:
        return serve(wsi, in);
    case LWS_CALLBACK_HTTP_FILE_COMPLETION:
        return complete_download(wsi);
    case LWS_CALLBACK_HTTP_CONFIRM_UPGRADE:
        return confirm_upgrade(wsi);
    default:
        return plw_websocket_callback(wsi, reason, user, in, size);
    }
}
