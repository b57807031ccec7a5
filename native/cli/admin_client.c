#include "native/cli/admin_client.h"

#include "native/cli/http_client.h"

#include <ctype.h>
#include <stdio.h>
#include <string.h>

enum {
    OK = 200,
    UNAUTHORIZED = 401,
    FORBIDDEN = 403,
    NOT_FOUND = 404,
    GONE = 410,
    FIRST_SERVER_ERROR = 500,

    ID_SIZE = 32,
    ROUTE_SIZE = 128,
};

const char *plw_text_at(const cJSON *object, const char *key)
{
    const char *text = cJSON_GetStringValue(cJSON_GetObjectItem(object, key));
    return text ? text : "";
}

double plw_number_at(const cJSON *object, const char *key)
{
    const cJSON *number = cJSON_GetObjectItem(object, key);
    return cJSON_IsNumber(number) ? number->valuedouble : 0;
}

/* Ids come from a server and go into a request line, so only letters and digits are taken. */
static size_t copy_id(const char *text, char id[ID_SIZE])
{
    size_t length = 0;
    for (; length < ID_SIZE - 1 && isalnum((unsigned char)text[length]); length++)
        id[length] = text[length];
    id[length] = '\0';
    return length;
}

static plw_status check_status(const plw_http_answer *answer, plw_error *error)
{
    static const char label[] = "unauthorized: ";
    if (answer->status == OK)
        return PLW_OK;
    if ((answer->status == UNAUTHORIZED || answer->status == FORBIDDEN) &&
        strncmp(answer->body, label, strlen(label)) == 0) {
        const char *cause = answer->body + strlen(label);
        int length = 0;
        while (isprint((unsigned char)cause[length]))
            length++;
        return plw_fail(error, PLW_ERROR_UNAUTHORIZED, "%.*s", length, cause);
    }
    if (answer->status == NOT_FOUND)
        return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                        "the server has no /sessions; upgrade it, or have its proxy pass that on");
    return plw_fail(error,
                    answer->status >= FIRST_SERVER_ERROR ? PLW_ERROR_DISCONNECTED
                                                         : PLW_ERROR_PROTOCOL_ERROR,
                    "the server, or its proxy, answered with HTTP status %ld", answer->status);
}

static void insert_by_memory(cJSON *sessions, cJSON *added)
{
    int position = 0;
    const cJSON *other;
    cJSON_ArrayForEach (other, sessions)
        position += plw_number_at(other, "memory_bytes") >= plw_number_at(added, "memory_bytes");
    if (!cJSON_InsertItemInArray(sessions, position, added))
        cJSON_Delete(added);
}

static plw_status add_listing(cJSON *listing, plw_census *census, plw_error *error)
{
    cJSON *sessions = cJSON_GetObjectItem(listing, "sessions");
    if (!cJSON_IsArray(sessions))
        return plw_fail(error, PLW_ERROR_PROTOCOL_ERROR,
                        "it is not a placewire server: its answer is no list of sessions");
    while (sessions->child)
        insert_by_memory(census->sessions, cJSON_DetachItemFromArray(sessions, 0));
    if (!cJSON_HasObjectItem(listing, "deadline"))
        return PLW_OK;
    return plw_strings_format(&census->remarks, error,
                              "%s takes no new sessions, and ends its own by %s",
                              plw_text_at(listing, "server_id"), plw_text_at(listing, "deadline"));
}

static plw_status add_answer(const plw_http_answer *answer, plw_census *census, plw_error *error)
{
    PLW_TRY(check_status(answer, error));
    cJSON *listing = cJSON_Parse(answer->body);
    plw_status status = add_listing(listing, census, error);
    cJSON_Delete(listing);
    return status;
}

/* `server` is "" for whichever answers. */
static plw_status ask_for_listing(const plw_url *url, const char *server, bool is_repeating,
                                  plw_http_answer *out, plw_error *error)
{
    char route[ROUTE_SIZE];
    snprintf(route, sizeof route, "/sessions?repeating=%d%s%s", is_repeating,
             *server ? "&server=" : "", server);
    return plw_http_ask(url, "GET", route, out, error);
}

/* One that is down, or of a release without the route, must not hide the others. */
static plw_status add_member(const plw_url *url, const char *server, bool is_repeating,
                             plw_census *census, plw_error *error)
{
    plw_http_answer answer = {0};
    plw_status status = ask_for_listing(url, server, is_repeating, &answer, error);
    if (status == PLW_OK)
        status = add_answer(&answer, census, error);
    plw_buffer_free(&answer.text);
    census->servers_heard += status == PLW_OK;
    if (status != PLW_ERROR_DISCONNECTED && status != PLW_ERROR_UNSUPPORTED)
        return status;
    if (status == PLW_ERROR_DISCONNECTED)
        return plw_strings_format(&census->remarks, error, "%s is not running, or does not answer",
                                  server);
    return plw_strings_format(&census->remarks, error, "%s is too old to list its sessions",
                              server);
}

static plw_status add_pool(const plw_url *url, const char *servers, bool is_repeating,
                           plw_census *census, plw_error *error)
{
    census->is_of_pool = true;
    for (char id[ID_SIZE]; copy_id(servers, id) > 0;) {
        PLW_TRY(add_member(url, id, is_repeating, census, error));
        servers += strlen(id);
        servers += strspn(servers, ", ");
    }
    if (census->servers_heard > 0)
        return PLW_OK;
    return plw_fail(error, PLW_ERROR_DISCONNECTED, "no server of the pool lists its sessions");
}

plw_status plw_census_take(const plw_url *url, bool is_repeating, plw_census *out, plw_error *error)
{
    if (!(out->sessions = cJSON_CreateArray()))
        return plw_fail_memory(error);
    plw_http_answer answer = {0};
    plw_status status = ask_for_listing(url, "", is_repeating, &answer, error);
    /* A pool's proxy answers by itself, with its servers' ids. */
    const char *servers = status == PLW_OK ? plw_http_find_header(&answer, "Placewire-Pool") : NULL;
    if (servers)
        status = add_pool(url, servers, is_repeating, out, error);
    else if (status == PLW_OK)
        status = add_answer(&answer, out, error);
    plw_buffer_free(&answer.text);
    return status;
}

void plw_census_free(plw_census *census)
{
    cJSON_Delete(census->sessions);
    plw_strings_free(&census->remarks);
}

plw_status plw_census_end(const plw_url *url, const cJSON *session, plw_error *error)
{
    char id[ID_SIZE], server[ID_SIZE], route[ROUTE_SIZE];
    copy_id(plw_text_at(session, "id"), id);
    copy_id(plw_text_at(session, "server_id"), server);
    snprintf(route, sizeof route, "/sessions/end?id=%s&server=%s", id, server);
    plw_http_answer answer = {0};
    plw_status status = plw_http_ask(url, "POST", route, &answer, error);
    if (status == PLW_OK && answer.status != GONE)
        status = check_status(&answer, error);
    plw_buffer_free(&answer.text);
    return status;
}
