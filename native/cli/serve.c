#include "native/cli/cli.h"
#include "native/cli/files.h"
#include "native/confine/confine.h"
#include "native/gateway/assets.h"
#include "native/gateway/greeting.h"
#include "native/gateway/http.h"
#include "native/gateway/server.h"
#include "native/support/log.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define DEFAULT_LISTEN "127.0.0.1:8765"

static const char usage[] =
    "Usage: placewire serve [OPTIONS]\n"
    "\n"
    "Serves this machine's devices to whoever has the token that it prints, or a named one.\n"
    "SIGHUP reloads the configuration. SIGUSR1 stops new sessions and keeps those that are open,\n"
    "for an upgrade. SIGTERM lets work finish, and SIGINT does not.\n"
    "\n"
    "Options:\n"
    "  --listen HOST:PORT       Where to listen (" DEFAULT_LISTEN "); port 0 picks a free one\n"
    "  --config FILE            A JSON file of limits, backends and plugins\n"
    "  --check                  Try the configuration and the other options, and do not serve\n"
    "  --url-file FILE          Write the connection URL here, with mode 0600, once listening\n"
    "  --allow-origin ORIGIN    Let pages of this origin connect; may be repeated\n"
    "  --site DIR               Serve this JupyterLite build at " PLW_SITE_ROUTE "/\n"
    "  --tokens FILE            Named tokens, from `placewire token add`\n"
    "  --tls-certificate FILE   A PEM certificate and its chain, for wss:// and https://\n"
    "  --tls-key FILE           Its PEM key\n"
    "  --allow-plaintext        Serve ws:// off loopback, behind a proxy that does TLS\n"
    "  --server-id ID           Letters and digits, by which a proxy routes resumes (random)\n"
    "  --log-format FORMAT      plain or json, on the standard error (plain)\n"
    "  --log-level LEVEL        info, warning or error (info)\n"
    "  --no-banner              Print no devices and no URL, which holds the start-up token\n"
    "  -h, --help               Print this text\n";

/* The command line, which a reload applies again. */
typedef struct request {
    const char *given[CHAR_MAX]; /* the last value of each option, by its letter */
    plw_strings config_files;
    plw_strings origins;
    plw_config config;
} request;

static void warn_of_failed_plugins(const plw_inventory *inventory)
{
    for (uint32_t i = 0; i < inventory->runtime_count; i++) {
        const plw_runtime_entry *runtime = &inventory->runtimes[i];
        if (*runtime->path && runtime->failure.status != PLW_OK)
            plw_log_warning("plugin_failed", "the plugin %s is left out: %s", runtime->path,
                            runtime->failure.message);
    }
}

static void warn_of_confinement(plw_mechanisms found, const plw_server_address *address)
{
    if (!address->runs_kernels)
        plw_log_warning("unconfined",
                        "no kernels are served, because they cannot be confined here and this "
                        "server is open to the network; to serve them anyway, set "
                        "confinement.mode to \"best_effort\"");
    else if (!plw_mechanisms_suffice(found))
        plw_log_warning("unconfined", "kernels are not fully confined, so whoever has a token can "
                                      "act as this user");
}

static void print_banner(const plw_config *config, const plw_server_address *address,
                         plw_mechanisms found, const char *url)
{
    cJSON *description = plw_describe_inventory(address->inventory);
    plw_cli_print_devices(description);
    cJSON_Delete(description);

    printf("\nConfinement: ");
    if (found.landlock_abi > 0)
        printf("Landlock (ABI %d), ", found.landlock_abi);
    else
        printf("no Landlock, ");
    puts(found.has_seccomp ? "seccomp" : "no seccomp");
    printf("Page:        http%s\n", url + strlen("ws"));
    if (config->site)
        printf("Notebooks:   %s://%s" PLW_SITE_ROUTE "/\n", address->is_secure ? "https" : "http",
               address->authority);
    printf("Connection:  %s\n", url);
    fflush(stdout);
}

static void log_devices(const plw_inventory *inventory)
{
    char place[PLW_PLACE_TEXT_SIZE];
    for (uint32_t i = 0; i < inventory->device_count; i++) {
        const plw_device_entry *device = &inventory->devices[i];
        plw_log_info("device_found", "%s is %s", plw_name_device(device, place), device->info.name);
    }
}

static plw_mechanisms mechanisms_of(const plw_config *config)
{
    return plw_config_confines(config) ? plw_mechanisms_find() : (plw_mechanisms){0};
}

static plw_status announce(const plw_server_address *address, void *data, plw_error *error)
{
    const request *asked = data;
    const char *secure = address->is_secure ? "s" : "", *url_file = asked->given['u'];
    char url[512];
    snprintf(url, sizeof url, "ws%s://%s/#token=%s", secure, address->authority, address->token);
    if (url_file && plw_replace_file(url_file, url, false, error) != PLW_OK)
        return plw_error_prefix(error, "cannot write the URL to %s", url_file);

    plw_mechanisms found = mechanisms_of(&asked->config);
    warn_of_confinement(found, address);
    if (asked->given['b'])
        log_devices(address->inventory);
    else
        print_banner(&asked->config, address, found, url);
    warn_of_failed_plugins(address->inventory);
    return PLW_OK;
}

static plw_status announce_check(const plw_server_address *address, void *data, plw_error *error)
{
    const request *asked = data;
    warn_of_confinement(mechanisms_of(&asked->config), address);
    warn_of_failed_plugins(address->inventory);
    printf("The configuration is good. A server would start at ws%s://%s/ with",
           address->is_secure ? "s" : "", address->authority);
    char place[PLW_PLACE_TEXT_SIZE];
    for (uint32_t i = 0; i < address->inventory->device_count; i++)
        printf("%s %s", i > 0 ? "," : "", plw_name_device(&address->inventory->devices[i], place));
    puts(".");
    return plw_cli_flush(error);
}

static plw_status set_path(char **field, const char *path, plw_error *error)
{
    if (!path)
        return PLW_OK;
    free(*field);
    *field = strdup(path);
    return *field ? PLW_OK : plw_fail_memory(error);
}

static plw_status read_request(int argc, char **argv, request *asked, plw_error *error)
{
    static const struct option options[] = {
        {"listen", required_argument, NULL, 'l'},
        {"config", required_argument, NULL, 'c'},
        {"check", no_argument, NULL, 'k'},
        {"url-file", required_argument, NULL, 'u'},
        {"allow-origin", required_argument, NULL, 'o'},
        {"site", required_argument, NULL, 's'},
        {"tokens", required_argument, NULL, 't'},
        {"tls-certificate", required_argument, NULL, 'C'},
        {"tls-key", required_argument, NULL, 'K'},
        {"allow-plaintext", no_argument, NULL, 'p'},
        {"server-id", required_argument, NULL, 'i'},
        {"log-format", required_argument, NULL, 'f'},
        {"log-level", required_argument, NULL, 'L'},
        {"no-banner", no_argument, NULL, 'b'},
        PLW_CLI_COMMON_OPTIONS,
    };
    for (int option; (option = plw_cli_next_option(argc, argv, options, usage)) != -1;) {
        asked->given[option] = optarg ? optarg : "";
        if (option == 'c')
            PLW_TRY(plw_strings_add_text(&asked->config_files, optarg, error));
        if (option == 'o')
            PLW_TRY(plw_strings_add_text(&asked->origins, optarg, error));
    }
    return PLW_OK;
}

/* Options win over the configuration, wherever they stand. */
static plw_status read_config(plw_config *config, const request *asked, plw_error *error)
{
    const char *const *given = asked->given;
    for (size_t i = 0; i < asked->config_files.count; i++)
        PLW_TRY(plw_config_read(config, asked->config_files.items[i], error));
    for (size_t i = 0; i < asked->origins.count; i++)
        PLW_TRY(plw_config_allow_origin(config, asked->origins.items[i], error));
    if (given['f'])
        PLW_TRY(plw_config_set_log_format(config, given['f'], error));
    if (given['L'])
        PLW_TRY(plw_config_set_log_level(config, given['L'], error));
    if (given['i'])
        PLW_TRY(plw_config_set_server_id(config, given['i'], error));
    config->allow_plaintext |= given['p'] != NULL;
    PLW_TRY(set_path(&config->site, given['s'], error));
    if (config->site && plw_assets_check(config->site, error) != PLW_OK)
        return plw_error_prefix(error, "site");
    PLW_TRY(set_path(&config->tokens, given['t'], error));
    PLW_TRY(set_path(&config->tls.certificate, given['C'], error));
    return set_path(&config->tls.key, given['K'], error);
}

/* A pipe has nothing more to give, and opening one could stop the server until it has a writer. */
static plw_status read_again(plw_config *config, void *data, plw_error *error)
{
    const request *asked = data;
    for (size_t i = 0; i < asked->config_files.count; i++) {
        const char *path = asked->config_files.items[i];
        struct stat file;
        if (stat(path, &file) == 0 && !S_ISREG(file.st_mode))
            return plw_fail_invalid(error, "%s: only a regular file can be read again", path);
    }
    return read_config(config, asked, error);
}

static plw_status perform(request *asked, plw_error *error)
{
    plw_status status = read_config(&asked->config, asked, error);
    plw_log_configure(asked->config.log);
    PLW_TRY(status);
    bool only_checks = asked->given['k'] != NULL;
    plw_server_options server = {
        .config = &asked->config,
        .listen = asked->given['l'],
        .has_config_file = asked->config_files.count > 0,
        .read_again = read_again,
        .on_listening = only_checks ? announce_check : announce,
        .data = asked,
    };
    return only_checks ? plw_server_check(&server, error) : plw_server_run(&server, error);
}

int plw_cli_serve(int argc, char **argv)
{
    request asked = {.given['l'] = DEFAULT_LISTEN, .config = plw_config_defaults()};
    plw_error error;
    plw_status status = read_request(argc, argv, &asked, &error);
    if (status == PLW_OK)
        status = perform(&asked, &error);
    plw_strings_free(&asked.config_files);
    plw_strings_free(&asked.origins);
    plw_config_free(&asked.config);
    if (status == PLW_OK)
        return EXIT_SUCCESS;
    if (asked.config.log.format == PLW_LOG_PLAIN)
        return plw_cli_fail(&error);
    plw_log((plw_log_event){PLW_SEVERITY_ERROR, "failed", .status = status}, "%s", error.message);
    return EXIT_FAILURE;
}
