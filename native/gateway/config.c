#include "native/gateway/config.h"

#include "native/backends/names.h"

#include <ctype.h>
#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum {
    CONFIG_VERSION = 1
};

#define QUOTE(name) #name,
const char *const plw_backend_names[] = {PLW_EACH_BACKEND(QUOTE) NULL};

plw_config plw_config_defaults(void)
{
    return (plw_config){.version = 1, .limits = plw_limits_defaults(), .spin = true};
}

void plw_config_free(plw_config *config)
{
    plw_strings_free(&config->backends);
    plw_strings_free(&config->plugins);
    plw_strings_free(&config->allowed_origins);
    plw_strings_free(&config->file_names);
    plw_strings_free(&config->file_paths);
    plw_strings_free(&config->confinement.read_paths);
    plw_strings_free(&config->confinement.write_paths);
    plw_strings_free(&config->confinement.variables);
    free(config->tokens);
    free(config->site);
    free(config->compile_cache);
    free(config->tls.certificate);
    free(config->tls.key);
}

bool plw_config_enables(const plw_config *config, const char *backend)
{
    for (size_t i = 0; i < config->backends.count; i++) {
        if (strcasecmp(config->backends.items[i], backend) == 0)
            return true;
    }
    return config->backends.count == 0 || strcmp(backend, "cpu") == 0;
}

/* A browser leaves the default port out of its Origin. */
static size_t length_without_default_port(const char *origin, size_t length)
{
    const char *port = strncasecmp(origin, "https:", strlen("https:")) == 0 ? ":443" : ":80";
    size_t kept = length - PLW_MIN(length, strlen(port));
    return strncmp(origin + kept, port, strlen(port)) == 0 ? kept : length;
}

plw_status plw_config_allow_origin(plw_config *config, const char *origin, plw_error *error)
{
    const char *host = strstr(origin, "://");
    const char *end = host ? host + 3 + strcspn(host + 3, "/") : NULL;
    if (!host || end == host + 3 || strlen(end) > 1 || strchr(origin, '*'))
        return plw_fail_invalid(
            error,
            "\"%.200s\" is not an origin, which is a scheme, a host and perhaps a port: "
            "https://example.org",
            origin);
    size_t length = length_without_default_port(origin, (size_t)(end - origin));
    return plw_strings_add(&config->allowed_origins, origin, length, error);
}

plw_status plw_config_set_server_id(plw_config *config, const char *id, plw_error *error)
{
    size_t length = 0;
    while (id && isalnum((unsigned char)id[length]))
        length++;
    if (length == 0 || length > PLW_SERVER_ID_MAX || id[length])
        return plw_fail_invalid(error, "a server's id is 1 to %d letters and digits, such as gpu0",
                                PLW_SERVER_ID_MAX);
    memcpy(config->server_id, id, length + 1);
    return PLW_OK;
}

plw_status plw_config_set_log_format(plw_config *config, const char *name, plw_error *error)
{
    size_t index;
    PLW_TRY(plw_read_choice(&(plw_reading){.error = error}, name, "log format",
                            plw_log_format_names, &index));
    config->log.format = (plw_log_format)index;
    return PLW_OK;
}

plw_status plw_config_set_log_level(plw_config *config, const char *name, plw_error *error)
{
    size_t index;
    PLW_TRY(plw_read_choice(&(plw_reading){.error = error}, name, "log level", plw_severity_names,
                            &index));
    config->log.level = (plw_severity)index;
    return PLW_OK;
}

static plw_status read_server_id(const plw_reading *from, const cJSON *value, void *config)
{
    return plw_config_set_server_id(config, cJSON_GetStringValue(value), from->error);
}

static plw_status read_log_format(const plw_reading *from, const cJSON *value, void *config)
{
    return plw_config_set_log_format(config, cJSON_GetStringValue(value), from->error);
}

static plw_status read_log_level(const plw_reading *from, const cJSON *value, void *config)
{
    return plw_config_set_log_level(config, cJSON_GetStringValue(value), from->error);
}

static plw_status read_log(const plw_reading *from, const cJSON *value, void *config)
{
    static const plw_setting settings[] = {
        {"format", 0, read_log_format},
        {"level", 0, read_log_level},
        {0},
    };
    return plw_read_into(config, from, value, settings);
}

static plw_status read_backends(const plw_reading *from, const cJSON *value, void *field)
{
    plw_strings *backends = field;
    PLW_TRY(plw_strings_add(backends, "cpu", SIZE_MAX, from->error));
    PLW_TRY(plw_read_strings(from, value, backends));
    size_t index;
    for (size_t i = 0; i < backends->count; i++)
        PLW_TRY(plw_read_choice(from, backends->items[i], "backend", plw_backend_names, &index));
    return PLW_OK;
}

static plw_status read_origins(const plw_reading *from, const cJSON *value, void *config)
{
    plw_strings origins = {0};
    plw_status status = plw_read_strings(from, value, &origins);
    for (size_t i = 0; status == PLW_OK && i < origins.count; i++)
        status = plw_config_allow_origin(config, origins.items[i], from->error);
    plw_strings_free(&origins);
    return status;
}

static plw_status read_files(const plw_reading *from, const cJSON *files, void *field)
{
    plw_config *config = field;
    if (!cJSON_IsObject(files))
        return plw_misread(from, "it must be an object from names to paths");
    const cJSON *file;
    cJSON_ArrayForEach (file, files) {
        if (!*file->string || !cJSON_IsString(file) || !*file->valuestring)
            return plw_misread(from, "\"%.60s\" must be a name, and its value a path",
                               file->string);
        char *path = NULL;
        plw_status status = plw_read_path(from, file, (void *)&path);
        if (status == PLW_OK)
            status = plw_strings_add(&config->file_paths, path, SIZE_MAX, from->error);
        free(path);
        PLW_TRY(status);
        PLW_TRY(plw_strings_add(&config->file_names, file->string, SIZE_MAX, from->error));
    }
    return PLW_OK;
}

static plw_status read_compile_cache(const plw_reading *from, const cJSON *value, void *field)
{
    plw_config *config = field;
    bool is_true;
    bool is_flag = plw_read_flag(from, value, &is_true) == PLW_OK;
    config->compiles_stay_in_memory = is_flag && !is_true;
    if (config->compiles_stay_in_memory)
        return PLW_OK;
    if (is_flag || !cJSON_IsString(value))
        return plw_misread(from, "it must be a directory's path, or false");
    return plw_read_path(from, value, (void *)&config->compile_cache);
}

static plw_status read_tls(const plw_reading *from, const cJSON *value, void *field)
{
    static const plw_setting settings[] = {
        {PLW_SETTING(plw_tls_config, certificate), plw_read_path},
        {PLW_SETTING(plw_tls_config, key), plw_read_path},
        {0},
    };
    return plw_read_into(field, from, value, settings);
}

static plw_status read_mode(const plw_reading *from, const cJSON *value, void *field)
{
    static const char *const modes[] = {"auto", "best_effort", "off", NULL};
    size_t mode;
    PLW_TRY(plw_read_choice(from, cJSON_GetStringValue(value), "mode", modes, &mode));
    *(plw_confinement_mode *)field = (plw_confinement_mode)mode;
    return PLW_OK;
}

/* Helpers get them as a list like PATH. */
static plw_status read_granted_paths(const plw_reading *from, const cJSON *value, void *field)
{
    plw_strings *paths = field;
    PLW_TRY(plw_read_paths(from, value, paths));
    for (char **path = paths->items; path && *path; path++) {
        char *absolute = realpath(*path, NULL);
        if (!absolute)
            return plw_misread(from, "%.300s: %s", *path, strerror(errno));
        free(*path);
        *path = absolute;
        if (strchr(absolute, ':'))
            return plw_misread(from, "%.300s has a colon, which is not supported", absolute);
    }
    return PLW_OK;
}

static plw_status read_confinement(const plw_reading *from, const cJSON *value, void *field)
{
    static const plw_setting settings[] = {
        {PLW_SETTING(plw_confinement_config, mode), read_mode},
        {PLW_SETTING(plw_confinement_config, read_paths), read_granted_paths},
        {PLW_SETTING(plw_confinement_config, write_paths), read_granted_paths},
        {PLW_SETTING(plw_confinement_config, variables), plw_read_strings},
        {PLW_SETTING(plw_confinement_config, allow_programs), plw_read_flag},
        {0},
    };
    return plw_read_into(field, from, value, settings);
}

plw_status plw_config_read_json(const plw_reading *from, const cJSON *root)
{
    static const plw_setting settings[] = {
        {PLW_SETTING(plw_config, limits), plw_read_limits},
        {PLW_SETTING(plw_config, backends), read_backends},
        {PLW_SETTING(plw_config, plugins), plw_read_paths},
        {"files", 0, read_files},
        {"allowed_origins", 0, read_origins},
        {PLW_SETTING(plw_config, tokens), plw_read_path},
        {PLW_SETTING(plw_config, site), plw_read_path},
        {"compile_cache", 0, read_compile_cache},
        {PLW_SETTING(plw_config, tls), read_tls},
        {PLW_SETTING(plw_config, allow_plaintext), plw_read_flag},
        {PLW_SETTING(plw_config, spin), plw_read_flag},
        {PLW_SETTING(plw_config, confinement), read_confinement},
        {"log", 0, read_log},
        {"server_id", 0, read_server_id},
        {PLW_SETTING(plw_config, version), plw_read_count},
        {0},
    };
    PLW_TRY(plw_check_version(from, root, CONFIG_VERSION));
    return plw_read_into(from->target, from, root, settings);
}

plw_status plw_config_read(plw_config *config, const char *path, plw_error *error)
{
    cJSON *root = NULL;
    plw_status status = plw_json_parse_file(path, PLW_JSON_RELAXED, &root, error);
    if (status == PLW_OK)
        status = plw_config_read_json(&(plw_reading){config, path, error}, root);
    cJSON_Delete(root);
    return status == PLW_OK ? PLW_OK : plw_error_prefix(error, "%s", path);
}
