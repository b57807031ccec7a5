#include "native/gateway/tokens.h"

#include "protocol/place.h"
#include "protocol/support/buffer.h"

#include <ctype.h>
#include <openssl/crypto.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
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
    return strcasecmp(builtin ? builtin : type, place->type) == 0 &&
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

/* Groups and notes are for the commands and for people. A server keeps neither. */
static plw_status read_group(const plw_reading *from, const cJSON *value, void *field)
{
    (void)field;
    char group[PLW_TOKEN_NAME_MAX + 1];
    return read_name(from, value, group);
}

static plw_status read_note(const plw_reading *from, const cJSON *value, void *field)
{
    (void)field;
    return cJSON_IsString(value) ? PLW_OK : plw_misread(from, "it must be text");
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
    const char *text = cJSON_IsString(value) ? value->valuestring : "";
    if (cJSON_IsNull(value) || strcasecmp(text, "never") == 0 || plw_time_parse(text, field))
        return PLW_OK;
    return plw_misread(from, "it must be null, a day like \"2027-06-30\", or a time like "
                             "\"2027-06-30 17:00\", which is in UTC");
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
        {PLW_SETTING(plw_token, suspended), plw_read_flag},
        {"group", 0, read_group},
        {"note", 0, read_note},
        {0},
    };
    PLW_TRY(plw_read_into(token, from, entry, settings));
    if (!*token->name || !cJSON_HasObjectItem(entry, "sha256"))
        return plw_misread(from, "it needs a \"name\" and a \"sha256\"");
    return PLW_OK;
}

typedef int comparison(const void *one, const void *other);

static int compare_names(const void *one, const void *other)
{
    return strcmp((*(const plw_token *const *)one)->name, (*(const plw_token *const *)other)->name);
}

static int compare_digests(const void *one, const void *other)
{
    return memcmp((*(const plw_token *const *)one)->sha256,
                  (*(const plw_token *const *)other)->sha256, PLW_DIGEST_SIZE);
}

static const plw_token *find(const plw_token **sorted, size_t count, const plw_token *like,
                             comparison *compare)
{
    if (count == 0)
        return NULL;
    const plw_token **found = bsearch(&like, sorted, count, sizeof(plw_token *), compare);
    return found ? *found : NULL;
}

const plw_token *plw_tokens_find_name(const plw_tokens *tokens, const plw_token *like)
{
    return find(tokens->by_name, tokens->count, like, compare_names);
}

const plw_token *plw_tokens_find_digest(const plw_tokens *tokens, const plw_token *like)
{
    return find(tokens->by_digest, tokens->count, like, compare_digests);
}

static const plw_token **sort(const plw_tokens *tokens, comparison *compare)
{
    const plw_token **sorted = calloc(tokens->count + 1, sizeof(plw_token *));
    if (!sorted)
        return NULL;
    for (size_t i = 0; i < tokens->count; i++)
        sorted[i] = &tokens->items[i];
    qsort(sorted, tokens->count, sizeof(plw_token *), compare);
    return sorted;
}

static plw_status index_tokens(const plw_reading *from, plw_tokens *tokens)
{
    const plw_token **by_name = tokens->by_name = sort(tokens, compare_names);
    const plw_token **by_digest = tokens->by_digest = sort(tokens, compare_digests);
    if (!by_name || !by_digest)
        return plw_fail_memory(from->error);
    for (size_t i = 1; i < tokens->count; i++) {
        if (compare_names(&by_name[i - 1], &by_name[i]) == 0)
            return plw_misread(from, "\"%s\": another token has that name", by_name[i]->name);
        if (compare_digests(&by_digest[i - 1], &by_digest[i]) == 0)
            return plw_misread(from, "\"%s\": \"%s\" has the same hash", by_digest[i]->name,
                               by_digest[i - 1]->name);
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
        if (read_token(from, entry, token) == PLW_OK)
            continue;
        return *token->name ? plw_error_prefix(from->error, "\"%s\"", token->name)
                            : plw_error_prefix(from->error, "entry %zu", tokens->count);
    }
    return index_tokens(from, tokens);
}

plw_status plw_tokens_read_json(const cJSON *root, const plw_limits *limits, plw_tokens *out,
                                plw_error *error)
{
    static const plw_setting settings[] = {
        {PLW_SETTING(token_file, version), plw_read_count},
        {"tokens", 0, read_tokens},
        {"note", 0, read_note},
        {0},
    };
    token_file file = {out, limits, 0};
    plw_reading from = {&file, "", error};
    PLW_TRY(plw_check_version(&from, root, PLW_TOKEN_FILE_VERSION));
    if (!cJSON_HasObjectItem(root, "version") || !cJSON_HasObjectItem(root, "tokens"))
        return plw_misread(&from,
                           "it is no token file, which is {\"version\": %d, \"tokens\": [...]}",
                           PLW_TOKEN_FILE_VERSION);
    return plw_read_into(&file, &from, root, settings);
}

plw_status plw_tokens_read(const char *path, const plw_limits *limits, plw_tokens *out,
                           plw_error *error)
{
    cJSON *root = NULL;
    plw_status status = plw_json_parse_file(path, PLW_JSON_STRICT, &root, error);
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
    free(tokens->by_name);
    free(tokens->by_digest);
    *tokens = (plw_tokens){0};
}
