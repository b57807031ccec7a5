#include "native/gateway/admin.h"

#include "native/gateway/device_history.h"
#include "native/gateway/gateway.h"
#include "native/gateway/greeting.h"
#include "native/gateway/relay.h"
#include "native/ipc/process.h"
#include "protocol/support/utf8.h"

#include <math.h>

static const double ACTIVE_SECONDS = 1;
static const double REPEATS_LOGGED_EVERY_SECONDS = 60;

static plw_log_event event_of(plw_admin admin, const char *name)
{
    return (plw_log_event){PLW_SEVERITY_INFO, name, .token_name = admin.account->token.name,
                           .peer = admin.peer};
}

static double to_thousandths(double value)
{
    return round(value * 1e3) / 1e3;
}

static const char *activity_of(const plw_gateway_session *session, uint64_t now)
{
    if (plw_sessions_is_busy(session))
        return "running";
    if (plw_sessions_is_compiling(session))
        return "compiling";
    if (!session->connection)
        return "detached";
    if (!session->worker)
        return "lost";
    return plw_seconds_between(session->active_at, now) < ACTIVE_SECONDS ? "active" : "idle";
}

static void add_used_devices(const plw_worker_link *worker, cJSON *list)
{
    char place[PLW_PLACE_TEXT_SIZE];
    for (uint32_t i = 0; worker && list && i < plw_gateway.inventory->device_count; i++) {
        if (worker->holdings.has_context[i])
            cJSON_AddItemToArray(list, cJSON_CreateString(plw_name_device(
                                           &plw_gateway.inventory->devices[i], place)));
    }
}

/* A token file may hold any bytes, and JSON may not. */
static void add_token_name(const char *name, cJSON *object)
{
    char text[PLW_TOKEN_NAME_MAX + 1];
    memcpy(text, name, sizeof text);
    for (const char *at = text; *at;) {
        size_t start = (size_t)(at - text);
        if (plw_utf8_take(&at) == PLW_NOT_UTF8)
            text[start] = '?';
    }
    cJSON_AddStringToObject(object, "token", text);
}

static void describe_session(const plw_gateway_session *session, uint64_t now, cJSON *object)
{
    plw_memory_use memory = plw_sessions_memory_of(session);
    cJSON_AddStringToObject(object, "id", session->id);
    add_token_name(session->account->token.name, object);
    cJSON_AddNumberToObject(object, "memory_bytes", (double)memory.reserved_bytes);
    cJSON_AddNumberToObject(object, "tensor_bytes", (double)memory.allocated_bytes);
    add_used_devices(session->worker, cJSON_AddArrayToObject(object, "devices"));
    cJSON_AddNumberToObject(object, "age_seconds",
                            to_thousandths(plw_seconds_between(session->opened_at, now)));
    cJSON_AddNumberToObject(object, "idle_seconds",
                            to_thousandths(plw_seconds_between(session->active_at, now)));
    cJSON_AddNumberToObject(object, "kernel_seconds", to_thousandths(session->kernel_seconds));
    cJSON_AddStringToObject(object, "activity", activity_of(session, now));
    cJSON_AddStringToObject(object, "server_id", plw_gateway.server_id);
}

static void describe_device(uint32_t position, cJSON *object)
{
    const plw_device_entry *device = &plw_gateway.inventory->devices[position];
    char place[PLW_PLACE_TEXT_SIZE];
    cJSON_AddStringToObject(object, "place", plw_name_device(device, place));
    cJSON_AddStringToObject(object, "name", device->info.name);
    cJSON_AddNumberToObject(object, "total_memory", (double)device->info.total_memory);
    cJSON *memory = cJSON_AddArrayToObject(object, "memory_bytes");
    cJSON *busy = cJSON_AddArrayToObject(object, "busy");
    for (size_t i = 0; memory && busy && i < plw_history_length(); i++) {
        plw_device_sample sample = plw_history_sample(position, i);
        cJSON_AddItemToArray(memory, cJSON_CreateNumber((double)sample.memory_bytes));
        cJSON_AddItemToArray(busy, cJSON_CreateNumber(to_thousandths(sample.busy_share)));
    }
}

static void describe_server(uint64_t now, cJSON *root)
{
    cJSON_AddStringToObject(root, "server_id", plw_gateway.server_id);
    cJSON_AddStringToObject(root, "version", PLW_VERSION);
    char time[PLW_TIME_TEXT_SIZE];
    if (plw_gateway.stage != PLW_STAGE_SERVING)
        cJSON_AddStringToObject(root, "deadline",
                                plw_time_text(plw_gateway.deadline.as_told, time));

    cJSON *sessions = cJSON_AddArrayToObject(root, "sessions");
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_gateway_session *session = PLW_CONTAINER(at, plw_gateway_session, link);
        if (session->worker)
            plw_sessions_collect_usage(session->worker);
        describe_session(session, now, plw_json_add_object(sessions));
    }

    cJSON_AddNumberToObject(root, "step_seconds", PLW_HISTORY_STEP_SECONDS);
    cJSON *devices = cJSON_AddArrayToObject(root, "devices");
    for (uint32_t position = 0; position < plw_gateway.inventory->device_count; position++)
        describe_device(position, plw_json_add_object(devices));
}

char *plw_admin_list_sessions(plw_admin admin, bool is_repeating)
{
    uint64_t now = plw_now_microseconds(), *logged_at = &admin.account->listing_logged_at;
    if (!is_repeating || *logged_at == 0 ||
        plw_seconds_between(*logged_at, now) > REPEATS_LOGGED_EVERY_SECONDS) {
        plw_log(event_of(admin, "admin_listed"), "an operator %s the %zu open sessions",
                is_repeating ? "is watching" : "listed", plw_sessions.count);
        *logged_at = now;
    }
    cJSON *root = cJSON_CreateObject();
    describe_server(now, root);
    char *text = cJSON_PrintUnformatted(root);
    cJSON_Delete(root);
    return text;
}

plw_status plw_admin_end_session(plw_admin admin, const char *id, plw_error *error)
{
    static const plw_error cause = {PLW_ERROR_DISCONNECTED,
                                    "the server's operator ended this session"};
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_gateway_session *session = PLW_CONTAINER(at, plw_gateway_session, link);
        if (strcmp(session->id, id) != 0)
            continue;
        plw_log_event event = event_of(admin, "admin_ended");
        event.level = PLW_SEVERITY_WARNING;
        event.session = id;
        const char *owner = session->account->token.name;
        plw_log(event, "an operator ended a session of %s", *owner ? owner : "the start-up token");
        plw_relay_end(session, &cause);
        return PLW_OK;
    }
    return plw_fail_invalid(error,
                            "this server has no session with that id; it may have just ended");
}
