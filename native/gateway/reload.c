#include "native/gateway/reload.h"

#include "native/gateway/cache_directory.h"
#include "native/gateway/disk_cache.h"
#include "native/gateway/gateway.h"
#include "native/gateway/quota.h"
#include "native/gateway/spares.h"
#include "native/gateway/token_watch.h"

#include <string.h>
#include <unistd.h>

/* All that can fail is made ready here first, so that a bad configuration changes nothing. */
typedef struct proposal {
    plw_config config;
    plw_catalog *catalog;
    plw_buffer restart_keys; /* that it would change, and that only a start reads */
} proposal;

static void swap_bytes(void *one, void *other, size_t size)
{
    for (char *left = one, *right = other; size > 0; size--, left++, right++) {
        char kept = *left;
        *left = *right;
        *right = kept;
    }
}

static bool bytes_match(const void *one, const void *other, size_t size)
{
    return memcmp(one, other, size) == 0;
}

static bool texts_match(const void *one, const void *other, size_t size)
{
    return strncmp(one, other, size) == 0;
}

static bool paths_match(const void *one, const void *other, size_t size)
{
    (void)size;
    const char *left = *(char *const *)one, *right = *(char *const *)other;
    return left && right ? strcmp(left, right) == 0 : left == right;
}

static bool lists_match(const void *one, const void *other, size_t size)
{
    (void)size;
    const plw_strings *left = one, *right = other;
    bool matches = left->count == right->count;
    for (size_t i = 0; matches && i < left->count; i++)
        matches = strcmp(left->items[i], right->items[i]) == 0;
    return matches;
}

/* Other files can be taken at any time, but TLS cannot be turned on or off. */
static bool schemes_match(const void *one, const void *other, size_t size)
{
    (void)size;
    const plw_tls_config *left = one, *right = other;
    return !left->certificate == !right->certificate && !left->key == !right->key;
}

#define FIELD(name) offsetof(plw_config, name), sizeof((plw_config){0}.name)
#define KEY(name) #name, FIELD(name)

static const struct {
    const char *name;
    size_t offset;
    size_t size;
    bool (*matches)(const void *one, const void *other, size_t size);
} start_keys[] = {
    {KEY(backends), lists_match},
    {KEY(plugins), lists_match},
    {KEY(tls), schemes_match},
    {KEY(allow_plaintext), bytes_match},
    {KEY(server_id), texts_match},
    {KEY(compile_cache), paths_match},
    {"compile_cache", FIELD(compiles_stay_in_memory), bytes_match},
    {KEY(confinement.mode), bytes_match},
    {KEY(confinement.read_paths), lists_match},
    {KEY(confinement.write_paths), lists_match},
    {KEY(confinement.variables), lists_match},
    {KEY(confinement.allow_programs), bytes_match},
    {KEY(limits.probe_seconds), bytes_match},
};

/* Exchanges the values of those keys where they differ, so a second call undoes the first. */
static void swap_start_keys(plw_config *one, plw_config *other, plw_buffer *names)
{
    for (size_t i = 0; i < PLW_COUNT(start_keys); i++) {
        char *left = (char *)one + start_keys[i].offset;
        char *right = (char *)other + start_keys[i].offset;
        if (start_keys[i].matches(left, right, start_keys[i].size))
            continue;
        swap_bytes(left, right, start_keys[i].size);
        if (names && !strstr(plw_buffer_text(names), start_keys[i].name))
            plw_buffer_printf(names, "%s%s", names->size > 0 ? ", " : "", start_keys[i].name);
    }
}

/* Exchanges everything but what only a start reads. */
static void swap_configs(plw_config *running, plw_config *other, plw_buffer *restart_keys)
{
    swap_bytes(running, other, sizeof *running);
    swap_start_keys(running, other, restart_keys);
}

/* Files that it names for the first time are part of a configuration, and must be good. */
static plw_status check_new_certificate(const plw_tls_config *old, const plw_tls_config *fresh,
                                        plw_error *error)
{
    if (old->key && fresh->key && fresh->certificate && strcmp(old->key, fresh->key) == 0 &&
        strcmp(old->certificate, fresh->certificate) == 0)
        return PLW_OK;
    plw_certificate trial = {0};
    plw_status status = plw_certificate_load(&trial, fresh, error);
    plw_certificate_free(&trial);
    return status;
}

static plw_status prepare(const plw_server_options *options, proposal *fresh, plw_error *error)
{
    PLW_TRY(options->read_again(&fresh->config, options->data, error));
    PLW_TRY(plw_limits_check_units(&fresh->config.limits, error));
    if (options->config->tokens && !fresh->config.tokens)
        return plw_fail_invalid(error,
                                "the key \"tokens\" is gone, which would end the sessions of "
                                "every named token; put it back, or restart the server");
    PLW_TRY(check_new_certificate(&options->config->tls, &fresh->config.tls, error));
    return plw_catalog_make(&fresh->config, &fresh->catalog, error);
}

/* Other files, or another site, must not show users each other's compiled kernels. */
static plw_status check_cache_stays_private(const plw_config *config, const plw_config *old,
                                            plw_error *error)
{
    if (!plw_disk_cache_is_open() || (paths_match(&config->site, &old->site, 0) &&
                                      lists_match(&config->file_paths, &old->file_paths, 0)))
        return PLW_OK;
    int directory;
    if (plw_cache_directory_open(config, &directory, error) != PLW_OK)
        return plw_error_prefix(error, "compile_cache");
    close(directory);
    return PLW_OK;
}

/* A token's limits are the configuration's with its own over them, so the two go together. */
static plw_status adopt(plw_config *running, proposal *fresh, plw_error *error)
{
    swap_configs(running, &fresh->config, &fresh->restart_keys);
    if (check_cache_stays_private(running, &fresh->config, error) != PLW_OK ||
        plw_tokens_reload(error) != PLW_OK) {
        swap_configs(running, &fresh->config, NULL);
        return error->status;
    }
    plw_log_configure(running->log);
    plw_launcher_set_log(running->log);
    plw_catalog_adopt(fresh->catalog);
    plw_quota_post_all_limits();
    plw_spares_renew();
    plw_descriptors_check_limit(&running->limits);
    return PLW_OK;
}

static void report(const char *what, plw_status status, const plw_error *error)
{
    if (status == PLW_OK)
        plw_log_info("reloaded", "reloaded the %s", what);
    else
        plw_log_warning("reload_failed", "kept the old %s: %s", what, error->message);
}

void plw_reload(const plw_server_options *options)
{
    plw_config *running = options->config;
    proposal fresh = {plw_config_defaults()};
    plw_error error, own_error;
    plw_status status = prepare(options, &fresh, &error);
    if (status == PLW_OK)
        status = adopt(running, &fresh, &error);

    /* A bad configuration holds up neither a revocation nor a renewed certificate. */
    if (running->tokens)
        report("tokens", status == PLW_OK ? PLW_OK : plw_tokens_reload(&own_error), &own_error);
    if (plw_gateway.certificate.loaded)
        report("certificate",
               plw_certificate_load(&plw_gateway.certificate, &running->tls, &own_error),
               &own_error);
    if (status == PLW_OK && fresh.restart_keys.size > 0)
        plw_log_warning("restart_needed", "these keys keep their old values until a restart: %s",
                        fresh.restart_keys.bytes);
    if (options->has_config_file)
        report("configuration", status, &error);
    else if (!running->tokens && !plw_gateway.certificate.loaded)
        plw_log_warning("reload_failed", "there is nothing to reload: the server was started "
                                         "without --config, --tokens and TLS");

    plw_buffer_free(&fresh.restart_keys);
    plw_catalog_release(fresh.catalog);
    plw_config_free(&fresh.config);
}
