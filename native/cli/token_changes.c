#include "native/cli/token_changes.h"

#include <math.h>
#include <string.h>
#include <strings.h>

static plw_status set(cJSON *object, const char *key, cJSON *value, plw_error *error)
{
    return plw_entry_set(object, key, value) ? PLW_OK : plw_fail_memory(error);
}

plw_status plw_changes_set_text(cJSON *changes, const char *key, const char *text, plw_error *error)
{
    return set(changes, key, *text ? cJSON_CreateString(text) : cJSON_CreateNull(), error);
}

plw_status plw_changes_set_expiry(cJSON *changes, const char *when, plw_error *error)
{
    static const double SECONDS_MAX = 100 * 365 * 86400.0;
    if (strcasecmp(when, "never") == 0)
        return set(changes, "expires", cJSON_CreateNull(), error);
    /* A bare number could be of days as well as of seconds. */
    double seconds = isnan(plw_number_parse(when)) ? plw_duration_parse(when) : NAN;
    time_t now = time(NULL), end;
    if (seconds >= 1 && seconds <= SECONDS_MAX)
        end = now + (time_t)seconds;
    else if (!plw_time_parse(when, &end))
        return plw_fail_invalid(
            error,
            "--expires takes 12h, 30d, 1y, 2027-06-30, \"2027-06-30 17:00\" (UTC) or "
            "never, and not \"%.60s\"",
            when);
    if (end <= now)
        return plw_fail_invalid(error, "--expires %.60s is in the past", when);
    char text[PLW_TIME_TEXT_SIZE];
    return plw_changes_set_text(changes, "expires", plw_time_text(end, text), error);
}

/* `no_list` is the word that removes the list. */
static plw_status add_to_list(cJSON *changes, const char *key, const char *item,
                              const char *no_list, plw_error *error)
{
    bool removes = strcasecmp(item, no_list) == 0;
    if (!plw_entry_get(changes, key))
        PLW_TRY(set(changes, key, removes ? cJSON_CreateNull() : cJSON_CreateArray(), error));
    cJSON *list = plw_entry_get(changes, key);
    if (removes != (bool)cJSON_IsNull(list))
        return plw_fail_invalid(error, "\"%s\" does not go with other %s", no_list, key);
    bool is_added = removes || cJSON_AddItemToArray(list, cJSON_CreateString(item));
    return is_added ? PLW_OK : plw_fail_memory(error);
}

plw_status plw_changes_add_device(cJSON *changes, const char *device, plw_error *error)
{
    return add_to_list(changes, "devices", device, "all", error);
}

plw_status plw_changes_add_grant(cJSON *changes, const char *grant, plw_error *error)
{
    return add_to_list(changes, "grants", grant, "none", error);
}

static cJSON *ensure_object(cJSON *parent, const char *key)
{
    if (!cJSON_IsObject(plw_entry_get(parent, key)))
        plw_entry_set(parent, key, cJSON_CreateObject());
    return plw_entry_get(parent, key);
}

/* `section`, such as "per_token", may be NULL. */
static plw_status set_limit(cJSON *limits, const char *section, const char *key, cJSON *value,
                            plw_error *error)
{
    return set(section ? ensure_object(limits, section) : limits, key, value, error);
}

static plw_status check_limit(const char *section, const char *key, const char *value,
                              plw_error *error)
{
    plw_limits limits = plw_limits_defaults();
    cJSON *object = cJSON_CreateObject();
    plw_status status = set_limit(object, section, key, cJSON_CreateString(value), error);
    if (status == PLW_OK)
        status = plw_read_token_limits(&(plw_reading){.error = error}, object, &limits);
    if (status == PLW_OK)
        status = plw_limits_check_units(&limits, error);
    cJSON_Delete(object);
    return status == PLW_OK ? PLW_OK : plw_error_prefix(error, "--limit");
}

static cJSON *create_value(const char *text)
{
    double number = plw_number_parse(text);
    return isnan(number) ? cJSON_CreateString(text) : cJSON_CreateNumber(number);
}

plw_status plw_changes_add_limit(cJSON *changes, char *setting, plw_error *error)
{
    /* It stands in for "default" while the key is checked. */
    static const char FITS_EVERY_LIMIT[] = "1048576";
    if (!strchr(setting, '='))
        return plw_fail_invalid(error, "--limit takes KEY=VALUE, and not \"%.60s\"", setting);
    char *key = strsep(&setting, "=");
    const char *value = setting;
    const char *section = strchr(key, '.') ? strsep(&key, ".") : NULL;
    bool removes = strcasecmp(value, "default") == 0;
    PLW_TRY(check_limit(section, key, removes ? FITS_EVERY_LIMIT : value, error));
    return set_limit(ensure_object(changes, "limits"), section, key,
                     removes ? cJSON_CreateNull() : create_value(value), error);
}

// NOLINTNEXTLINE(misc-no-recursion): only `limits` and its sections are objects.
plw_status plw_changes_apply(const cJSON *changes, cJSON *entry, plw_error *error)
{
    const cJSON *change;
    cJSON_ArrayForEach (change, changes) {
        const char *key = change->string;
        /* The file says "never" outright. */
        bool removes = cJSON_IsNull(change) && strcmp(key, "expires") != 0;
        if (cJSON_IsObject(change)) {
            cJSON *inner = ensure_object(entry, key);
            PLW_TRY(inner ? plw_changes_apply(change, inner, error) : plw_fail_memory(error));
            removes = cJSON_GetArraySize(inner) == 0;
        } else if (!removes) {
            PLW_TRY(set(entry, key, cJSON_Duplicate(change, true), error));
        }
        if (removes)
            cJSON_DeleteItemFromObjectCaseSensitive(entry, key);
    }
    return PLW_OK;
}
