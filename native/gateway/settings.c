#include "native/gateway/settings.h"

#include "native/gateway/values.h"
#include "protocol/support/buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    SECONDS_MAX = 365 * 24 * 3600
};

static const double LARGEST_EXACT_INTEGER = 9007199254740992.0;

static double quantity_of(const cJSON *value, double (*parse)(const char *text))
{
    return cJSON_IsString(value) ? parse(value->valuestring) : cJSON_GetNumberValue(value);
}

plw_status plw_read_count(const plw_reading *from, const cJSON *value, void *field)
{
    double count = quantity_of(value, plw_number_parse);
    if (!(count >= 1 && count <= LARGEST_EXACT_INTEGER) || count != floor(count))
        return plw_misread(from, "it must be a whole number above zero");
    *(uint64_t *)field = (uint64_t)count;
    return PLW_OK;
}

plw_status plw_check_version(const plw_reading *from, const cJSON *root, int newest)
{
    double version =
        quantity_of(cJSON_GetObjectItemCaseSensitive(root, "version"), plw_number_parse);
    if (version > newest)
        return plw_misread(from,
                           "its format is version %g, and this placewire reads %d; upgrade it",
                           version, newest);
    return PLW_OK;
}

plw_status plw_read_seconds(const plw_reading *from, const cJSON *value, void *field)
{
    double seconds = quantity_of(value, plw_duration_parse);
    if (!(seconds > 0 && seconds <= SECONDS_MAX))
        return plw_misread(from, "it must be a number of seconds, or a time like \"10s\" or "
                                 "\"30m\", above zero and up to a year");
    *(double *)field = seconds;
    return PLW_OK;
}

plw_status plw_read_size(const plw_reading *from, const cJSON *value, void *field)
{
    double size = quantity_of(value, plw_size_parse);
    if (!(size >= 1 && size <= LARGEST_EXACT_INTEGER) || size != floor(size))
        return plw_misread(
            from, "it must be a count of bytes above zero, or a size like \"4GiB\" or \"512M\"");
    *(uint64_t *)field = (uint64_t)size;
    return PLW_OK;
}

plw_status plw_read_flag(const plw_reading *from, const cJSON *value, void *field)
{
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    bool is_true = cJSON_IsTrue(value) || strcasecmp(text, "true") == 0;
    bool is_false = cJSON_IsFalse(value) || strcasecmp(text, "false") == 0;
    *(bool *)field = is_true;
    return is_true || is_false ? PLW_OK : plw_misread(from, "it must be true or false");
}

plw_status plw_read_path(const plw_reading *from, const cJSON *value, void *field)
{
    const char *path = cJSON_GetStringValue(value);
    if (!path || !*path)
        return plw_misread(from, "it must be a path");
    const char *slash = strrchr(from->path, '/');
    plw_buffer whole = {0};
    if (path[0] == '/')
        plw_buffer_printf(&whole, "%s", path);
    else if (slash)
        plw_buffer_printf(&whole, "%.*s/%s", (int)(slash - from->path), from->path, path);
    else
        plw_buffer_printf(&whole, "./%s", path);
    free(*(char **)field);
    *(char **)field = whole.bytes;
    return whole.failed ? plw_fail_memory(from->error) : PLW_OK;
}

static plw_status check_strings(const plw_reading *from, const cJSON *list)
{
    if (!cJSON_IsArray(list))
        return plw_misread(from, "it must be a list of strings");
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        if (!cJSON_IsString(item) || !*item->valuestring)
            return plw_misread(from, "it must be a list of strings, none of them empty");
    }
    return PLW_OK;
}

plw_status plw_read_strings(const plw_reading *from, const cJSON *list, void *field)
{
    PLW_TRY(check_strings(from, list));
    const cJSON *item;
    cJSON_ArrayForEach (item, list)
        PLW_TRY(plw_strings_add(field, item->valuestring, SIZE_MAX, from->error));
    return PLW_OK;
}

plw_status plw_read_paths(const plw_reading *from, const cJSON *list, void *field)
{
    PLW_TRY(check_strings(from, list));
    const cJSON *item;
    cJSON_ArrayForEach (item, list) {
        char *path = NULL;
        plw_status status = plw_read_path(from, item, (void *)&path);
        if (status == PLW_OK)
            status = plw_strings_add(field, path, SIZE_MAX, from->error);
        free(path);
        PLW_TRY(status);
    }
    return PLW_OK;
}

plw_status plw_read_choice(const plw_reading *from, const char *text, const char *noun,
                           const char *const *choices, size_t *index)
{
    for (*index = 0; text && choices[*index]; ++*index) {
        if (strcasecmp(choices[*index], text) == 0)
            return PLW_OK;
    }
    plw_buffer known = {0};
    for (const char *const *choice = choices; *choice; choice++)
        plw_buffer_printf(&known, "%s%s", known.size > 0 ? ", " : "", *choice);
    plw_error_set(from->error, PLW_ERROR_INVALID_ARGUMENT, "there is no %s \"%.60s\"; there are %s",
                  noun, text ? text : "", plw_buffer_text(&known));
    plw_buffer_free(&known);
    return PLW_ERROR_INVALID_ARGUMENT;
}

static plw_status fail_on_key(const plw_reading *from, const char *key, const plw_setting *settings)
{
    plw_buffer known = {0};
    for (const plw_setting *at = settings; at->key; at++)
        plw_buffer_printf(&known, "%s%s", known.size > 0 ? ", " : "", at->key);
    plw_error_set(from->error, PLW_ERROR_INVALID_ARGUMENT, "unknown key \"%.60s\"; the keys are %s",
                  key, plw_buffer_text(&known));
    plw_buffer_free(&known);
    return PLW_ERROR_INVALID_ARGUMENT;
}

plw_status plw_read_into(void *target, const plw_reading *from, const cJSON *object,
                         const plw_setting *settings)
{
    plw_reading inner = {target, from->path, from->error};
    if (!cJSON_IsObject(object))
        return plw_misread(from, "it must be a JSON object");
    const cJSON *member;
    cJSON_ArrayForEach (member, object) {
        const plw_setting *found = settings;
        while (found->key && strcmp(found->key, member->string) != 0)
            found++;
        if (!found->key)
            return fail_on_key(from, member->string, settings);
        if (cJSON_GetObjectItemCaseSensitive(object, found->key) != member)
            return plw_misread(from, "the key \"%s\" is given twice", found->key);
        if (found->read(&inner, member, (char *)target + found->offset) != PLW_OK)
            return plw_error_prefix(from->error, "%s", found->key);
    }
    return PLW_OK;
}
