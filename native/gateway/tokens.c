#include "native/gateway/tokens.h"

#include "protocol/place.h"
#include "protocol/support/buffer.h"

#include <ctype.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/random.h>

static const char DIGITS[] = "0123456789";

void plw_write_hex(const uint8_t *bytes, size_t size, char *text)
{
    for (size_t i = 0; i < size; i++)
        snprintf(text + 2 * i, 3, "%02x", bytes[i]);
}

bool plw_make_random_hex(char *text, size_t length)
{
    uint8_t bytes[PLW_TOKEN_LENGTH / 2];
    if (getentropy(bytes, length / 2) != 0)
        return false;
    plw_write_hex(bytes, length / 2, text);
    return true;
}

const char *plw_time_text(time_t time, char text[PLW_TIME_TEXT_SIZE])
{
    struct tm parts;
    strftime(text, PLW_TIME_TEXT_SIZE, "%Y-%m-%dT%H:%M:%SZ", gmtime_r(&time, &parts));
    return text;
}

/* RFC 3339 lets a space stand for the T, and seconds have a fraction, which is dropped. */
static const char *parse_time_of_day(const char *text, struct tm *parts)
{
    const char *rest = *text == 'T' || *text == ' ' ? strptime(text + 1, "%H:%M:%S", parts) : NULL;
    if (rest && *rest == '.')
        rest += 1 + strspn(rest + 1, DIGITS);
    return rest ? strptime(rest, "%z", parts) : NULL;
}

bool plw_time_parse(const char *text, time_t *out)
{
    struct tm parts = {.tm_hour = 23, .tm_min = 59, .tm_sec = 59};
    const char *rest = strptime(text, "%Y-%m-%d", &parts);
    if (rest && *rest)
        rest = parse_time_of_day(rest, &parts);
    if (!rest || *rest)
        return false;
    /* timegm() would make the 30th of February a day in March. */
    struct tm given = parts;
    *out = timegm(&parts) - given.tm_gmtoff;
    return parts.tm_mday == given.tm_mday && *out > 0;
}

bool plw_token_has_expired(const plw_token *token)
{
    return token->expires != 0 && time(NULL) >= token->expires;
}

bool plw_device_entry_matches(const char *entry, const plw_place *place)
{
    char type[PLW_TYPE_NAME_SIZE];
    size_t length = strcspn(entry, ":");
    snprintf(type, sizeof type, "%.*s", (int)length, entry);
    const char *builtin = plw_builtin_type(type);
    return strcmp(builtin ? builtin : type, place->type) == 0 &&
           (!entry[length] || strtol(entry + length + 1, NULL, 10) == place->index);
}

static plw_status read_name(const plw_reading *from, const cJSON *value, void *field)
{
    const char *name = cJSON_GetStringValue(value);
    bool is_sound = name && *name && strlen(name) <= PLW_TOKEN_NAME_MAX;
    for (const char *at = name; is_sound && *at; at++)
        is_sound = !iscntrl((unsigned char)*at);
    if (!is_sound)
        return plw_misread(from, "it must be one line of 1 to %d bytes", PLW_TOKEN_NAME_MAX);
    memcpy(field, name, strlen(name) + 1);
    return PLW_OK;
}

static plw_status read_digest(const plw_reading *from, const cJSON *value, void *field)
{
    const char *text = cJSON_GetStringValue(value);
    long size = 0;
    unsigned char *bytes = text && *text ? OPENSSL_hexstr2buf(text, &size) : NULL;
    bool is_sound = bytes && size == PLW_DIGEST_SIZE;
    if (is_sound)
        memcpy(field, bytes, PLW_DIGEST_SIZE);
    OPENSSL_free(bytes);
    return is_sound ? PLW_OK : plw_misread(from, "it must be 64 hexadecimal digits");
}

static plw_status read_expiry(const plw_reading *from, const cJSON *value, void *field)
{
    if (cJSON_IsNull(value) || (cJSON_IsString(value) && plw_time_parse(value->valuestring, field)))
        return PLW_OK;
    return plw_misread(from, "it must be null, a day like \"2027-06-30\", or a time like "
                             "\"2027-06-30T12:00:00Z\"");
}

static bool is_device_entry(const char *entry)
{
    size_t length = 0;
    while (isalnum((unsigned char)entry[length]) || entry[length] == '_')
        length++;
    const char *rest = entry + length;
    bool has_index = rest[0] == ':' && rest[1] && !rest[1 + strspn(rest + 1, DIGITS)];
    return length > 0 && length < PLW_TYPE_NAME_SIZE && (!*rest || has_index);
}

static plw_status read_devices(const plw_reading *from, const cJSON *value, void *field)
{
    plw_strings *devices = field;
    PLW_TRY(plw_read_strings(from, value, devices));
    if (devices->count == 0)
        return plw_misread(from, "it is empty; leave it out for all devices, or list \"cpu\"");
    for (size_t i = 0; i < devices->count; i++) {
        if (!is_device_entry(devices->items[i]))
            return plw_misread(from,
                               "\"%.60s\" is not a device like \"gpu:0\", or a type like \"gpu\"",
                               devices->items[i]);
    }
    return PLW_OK;
}

static plw_status read_grants(const plw_reading *from, const cJSON *value, void *field)
{
    static const char *const names[] = {"cpu_kernels", "metrics", "exclusive_timing", "admin",
                                        NULL};
    if (!cJSON_IsArray(value))
        return plw_misread(from, "it must be a list of strings");
    const cJSON *grant;
    cJSON_ArrayForEach (grant, value) {
        size_t bit;
        PLW_TRY(plw_read_choice(from, cJSON_GetStringValue(grant), "grant", names, &bit));
        *(unsigned *)field |= 1U << bit;
    }
    return PLW_OK;
}

static plw_status read_token(const plw_reading *from, const cJSON *entry, plw_token *token)
{
    static const plw_setting settings[] = {
        {PLW_SETTING(plw_token, name), read_name},
        {PLW_SETTING(plw_token, sha256), read_digest},
        {PLW_SETTING(plw_token, expires), read_expiry},
        {PLW_SETTING(plw_token, devices), read_devices},
        {PLW_SETTING(plw_token, grants), read_grants},
        {PLW_SETTING(plw_token, limits), plw_read_token_limits},
        {0},
    };
    PLW_TRY(plw_read_into(token, from, entry, settings));
    if (!*token->name || !cJSON_HasObjectItem(entry, "sha256"))
        return plw_misread(from, "it needs a \"name\" and a \"sha256\"");
    return PLW_OK;
}

static plw_status check_last_is_new(const plw_reading *from, const plw_tokens *tokens)
{
    const plw_token *last = &tokens->items[tokens->count - 1];
    for (const plw_token *other = tokens->items; other < last; other++) {
        if (strcmp(other->name, last->name) == 0)
            return plw_misread(from, "another token has that name");
        if (memcmp(other->sha256, last->sha256, PLW_DIGEST_SIZE) == 0)
            return plw_misread(from, "\"%s\" has the same hash", other->name);
    }
    return PLW_OK;
}

typedef struct token_file {
    plw_tokens *tokens;
    const plw_limits *limits;
    uint64_t version;
} token_file;

static plw_status read_tokens(const plw_reading *from, const cJSON *list, void *field)
{
    const token_file *file = field;
    plw_tokens *tokens = file->tokens;
    if (!cJSON_IsArray(list))
        return plw_misread(from, "it must be a list");
    const cJSON *entry;
    cJSON_ArrayForEach (entry, list) {
        plw_token *items = plw_array_grow(tokens->items, tokens->count, sizeof *items);
        if (!items)
            return plw_fail_memory(from->error);
        tokens->items = items;
        plw_token *token = &items[tokens->count++];
        *token = (plw_token){.limits = *file->limits};
        if (read_token(from, entry, token) == PLW_OK && check_last_is_new(from, tokens) == PLW_OK)
            continue;
        return *token->name ? plw_error_prefix(from->error, "\"%s\"", token->name)
                            : plw_error_prefix(from->error, "entry %zu", tokens->count);
    }
    return PLW_OK;
}

plw_status plw_tokens_read_json(const cJSON *root, const plw_limits *limits, plw_tokens *out,
                                plw_error *error)
{
    static const plw_setting settings[] = {
        {PLW_SETTING(token_file, version), plw_read_count},
        {"tokens", 0, read_tokens},
        {0},
    };
    token_file file = {out, limits, 0};
    plw_reading from = {&file, "", error};
    PLW_TRY(plw_check_version(&from, root, PLW_TOKEN_FILE_VERSION));
    double version = cJSON_GetNumberValue(cJSON_GetObjectItemCaseSensitive(root, "version"));
    if (version != PLW_TOKEN_FILE_VERSION || !cJSON_HasObjectItem(root, "tokens"))
        return plw_misread(&from,
                           "it is no token file, which is {\"version\": %d, \"tokens\": [...]}",
                           PLW_TOKEN_FILE_VERSION);
    return plw_read_into(&file, &from, root, settings);
}

plw_status plw_tokens_read(const char *path, const plw_limits *limits, plw_tokens *out,
                           plw_error *error)
{
    cJSON *root = NULL;
    plw_status status = plw_parse_settings_file(path, &root, error);
    if (status == PLW_OK)
        status = plw_tokens_read_json(root, limits, out, error);
    cJSON_Delete(root);
    return status == PLW_OK ? PLW_OK : plw_error_prefix(error, "%s", path);
}

void plw_tokens_free(plw_tokens *tokens)
{
    for (size_t i = 0; i < tokens->count; i++)
        plw_strings_free(&tokens->items[i].devices);
    free(tokens->items);
    *tokens = (plw_tokens){0};
}
