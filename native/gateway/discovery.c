#include "native/gateway/discovery.h"

#include "native/confine/helper.h"
#include "native/gateway/environment.h"
#include "native/ipc/process.h"
#include "native/support/memfile.h"
#include "native/support/tempdir.h"
#include "protocol/place.h"

#include <dirent.h>
#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define unavailable(runtime, ...)                                                                  \
    plw_error_set(&(runtime)->failure, PLW_ERROR_BACKEND_UNAVAILABLE, __VA_ARGS__)

typedef struct probe {
    pid_t process; /* zero if it was not started */
    int report;
    uint64_t deadline;
    plw_tempdir directory;
} probe;

static plw_status add_runtime(plw_inventory *inventory, const char *backend, const char *path,
                              plw_error *error)
{
    char resolved[PATH_MAX];
    if (*path && realpath(path, resolved))
        path = resolved;
    for (uint32_t i = 0; *path && i < inventory->runtime_count; i++) {
        if (strcmp(inventory->runtimes[i].path, path) == 0)
            return PLW_OK;
    }
    if (inventory->runtime_count == PLW_RUNTIMES_MAX)
        return plw_fail(error, PLW_ERROR_INVALID_ARGUMENT,
                        "there are more than %d backends and plugins", PLW_RUNTIMES_MAX);
    plw_runtime_entry *runtime = &inventory->runtimes[inventory->runtime_count++];
    snprintf(runtime->backend, sizeof runtime->backend, "%s", backend);
    snprintf(runtime->path, sizeof runtime->path, "%s", path);
    return PLW_OK;
}

static plw_status add_plugins_in(const char *directory, plw_inventory *inventory, plw_error *error)
{
    char pattern[PATH_MAX];
    snprintf(pattern, sizeof pattern, "%s/*.so", directory);
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    plw_status status = PLW_OK;
    for (size_t i = 0; i < found.gl_pathc && status == PLW_OK; i++)
        status = add_runtime(inventory, "plugin", found.gl_pathv[i], error);
    globfree(&found);
    return status;
}

static plw_status add_plugins(const plw_config *config, plw_inventory *inventory, plw_error *error)
{
    uint32_t before = inventory->runtime_count;
    for (size_t i = 0; i < config->plugins.count; i++)
        PLW_TRY(add_runtime(inventory, "plugin", config->plugins.items[i], error));
    const char *root = getenv("CUSTOM_DEVICE_ROOT");
    if (root && *root)
        PLW_TRY(add_plugins_in(root, inventory, error));
    if (inventory->runtime_count > before)
        return PLW_OK;

    PLW_TRY(add_runtime(inventory, "plugin", "", error));
    unavailable(&inventory->runtimes[before],
                "there are no plugins; list them in the configuration's `plugins`, or set "
                "CUSTOM_DEVICE_ROOT to a directory of them");
    return PLW_OK;
}

static plw_status list_runtimes(const plw_config *config, plw_inventory *inventory,
                                plw_error *error)
{
    for (const char *const *name = plw_backend_names; *name; name++) {
        bool is_enabled = plw_config_enables(config, *name);
        if (is_enabled && strcmp(*name, "plugin") == 0) {
            PLW_TRY(add_plugins(config, inventory, error));
            continue;
        }
        PLW_TRY(add_runtime(inventory, *name, "", error));
        if (!is_enabled)
            unavailable(&inventory->runtimes[inventory->runtime_count - 1],
                        "it is left out of the configuration's `backends`");
    }
    return PLW_OK;
}

static probe start_probe(const plw_config *config, plw_runtime_entry *runtime, bool is_confined)
{
    probe started = {
        .report = plw_memfile_create("placewire-probe"),
        .deadline = plw_now_microseconds() + (uint64_t)(config->limits.probe_seconds * 1e6),
    };
    if (started.report < 0) {
        unavailable(runtime, "cannot probe it: %s", strerror(errno));
        return started;
    }
    char program[PATH_MAX];
    plw_path_from_program(PLW_HELPERS_FROM_BIN "/placewire-probe", program);
    const char *arguments[] = {program, runtime->backend, *runtime->path ? runtime->path : NULL,
                               NULL};
    /* Drivers leave their caches there. A probe goes on without one, since most need none. */
    plw_tempdir_create(&started.directory, &(plw_error){0});
    plw_strings variables = {0};
    plw_status status = plw_helper_environment(config, is_confined, &variables, &runtime->failure);
    plw_spawn_options options = {arguments, &started.report, 1, .environment = variables.items,
                                 .temporary_directory = started.directory.path};
    if (status != PLW_OK || plw_spawn(&options, &started.process, &runtime->failure) != PLW_OK) {
        close(started.report);
        plw_tempdir_destroy(&started.directory);
        started.process = 0;
    }
    plw_strings_free(&variables);
    return started;
}

static bool wait_until(pid_t process, uint64_t deadline, int *wait_status)
{
    while (waitpid(process, wait_status, WNOHANG) == 0) {
        if (plw_now_microseconds() > deadline) {
            plw_kill_group(process);
            waitpid(process, wait_status, 0);
            return false;
        }
        usleep(1000);
    }
    return true;
}

static bool check_plugin_type(const plw_inventory *inventory, plw_runtime_entry *runtime)
{
    const char *type = runtime->info.type;
    if (!plw_type_is_free_for_plugins(type)) {
        unavailable(runtime,
                    "its device type \"%s\" is reserved or malformed; name it with letters, digits "
                    "and underscores, and unlike any built-in type",
                    type);
        return false;
    }
    for (const plw_runtime_entry *earlier = inventory->runtimes; earlier < runtime; earlier++) {
        if (earlier->failure.status == PLW_OK && strcmp(earlier->info.type, type) == 0) {
            unavailable(runtime, "an earlier plugin serves the type \"%s\"; remove one of them",
                        type);
            return false;
        }
    }
    return true;
}

static void add_devices(plw_inventory *inventory, uint32_t position, const plw_probe_report *report)
{
    plw_runtime_entry *runtime = &inventory->runtimes[position];
    runtime->info = report->info;
    runtime->trouble = report->trouble;
    runtime->dnn_version = report->dnn_version;
    if (*runtime->path && !check_plugin_type(inventory, runtime))
        return;
    if (inventory->device_count + report->info.device_count > PLW_DEVICES_MAX) {
        unavailable(runtime, "its devices would make more than %d", PLW_DEVICES_MAX);
        return;
    }

    /* CUDA and HIP devices share the type gpu, and are numbered on from each other. */
    int32_t index = 0;
    for (uint32_t i = 0; i < inventory->device_count; i++)
        index += strcmp(inventory->devices[i].place.type, runtime->info.type) == 0;
    for (uint32_t ordinal = 0; ordinal < report->info.device_count; ordinal++) {
        plw_device_entry *device = &inventory->devices[inventory->device_count++];
        *device = (plw_device_entry){position, ordinal, .info = report->devices[ordinal]};
        plw_place_make(runtime->info.type, index++, &device->place);
    }
}

/* False if it hung. */
static bool read_report(probe running, plw_probe_report *report)
{
    int wait_status = 0;
    char ending[64];
    bool has_ended = wait_until(running.process, running.deadline, &wait_status);
    bool has_report = pread(running.report, report, sizeof *report, 0) == sizeof *report;
    if (!has_report && !has_ended)
        unavailable(report, "it hung while loading; mend or remove it, or raise "
                            "limits.probe_seconds if it is only slow");
    else if (!has_report)
        unavailable(report, "it %s while loading; mend or remove it",
                    plw_describe_exit(wait_status, ending));
    close(running.report);
    plw_tempdir_destroy(&running.directory);
    return has_ended;
}

static bool has_devices(const plw_probe_report *report)
{
    return report->failure.status == PLW_OK && report->info.device_count > 0;
}

static void blame_confinement_if_due(const plw_config *config, plw_runtime_entry runtime,
                                     plw_probe_report *confined)
{
    static plw_probe_report unconfined;
    probe second = start_probe(config, &runtime, false);
    if (second.process == 0 || !read_report(second, &unconfined) || !has_devices(&unconfined))
        return;
    plw_error cause = confined->failure;
    unavailable(confined, "confinement stops it from starting (%.600s); " PLW_CONFINEMENT_ADVICE,
                cause.status != PLW_OK ? cause.message : "it finds no device");
}

static void collect(const plw_config *config, plw_inventory *inventory, uint32_t position,
                    probe running)
{
    static plw_probe_report report;
    plw_runtime_entry *runtime = &inventory->runtimes[position];
    if (read_report(running, &report) && !has_devices(&report) && plw_config_confines(config))
        blame_confinement_if_due(config, *runtime, &report);
    if (report.failure.status != PLW_OK)
        runtime->failure = report.failure;
    else
        add_devices(inventory, position, &report);
}

plw_status plw_discover_devices(const plw_config *config, plw_inventory *inventory,
                                plw_error *error)
{
    PLW_TRY(list_runtimes(config, inventory, error));
    uint32_t count = inventory->runtime_count;
    probe probes[PLW_RUNTIMES_MAX] = {0};
    for (uint32_t i = 0; i < count; i++) {
        if (inventory->runtimes[i].failure.status == PLW_OK)
            probes[i] = start_probe(config, &inventory->runtimes[i], plw_config_confines(config));
    }
    for (uint32_t i = 0; i < count; i++) {
        if (probes[i].process != 0)
            collect(config, inventory, i, probes[i]);
    }
    *error = inventory->runtimes[0].failure;
    return error->status == PLW_OK ? PLW_OK : plw_error_prefix(error, "the cpu backend failed");
}

static plw_status add_file(plw_inventory *inventory, const char *name, const char *path,
                           const struct stat *file, plw_error *error)
{
    if (inventory->file_count == PLW_FILES_MAX)
        return plw_fail_invalid(error, "a server publishes at most %d files", PLW_FILES_MAX);
    if (strlen(name) > PLW_FILE_NAME_MAX)
        return plw_fail_invalid(error, "a name has at most %d bytes", PLW_FILE_NAME_MAX);
    for (uint32_t i = 0; i < inventory->file_count; i++) {
        if (strcmp(inventory->files[i].name, name) == 0)
            return plw_fail_invalid(error, "the name \"%s\" is given twice", name);
    }
    plw_file_entry *entry = &inventory->files[inventory->file_count++];
    if (!realpath(path, entry->path) || access(entry->path, R_OK) != 0)
        return plw_fail_invalid(error, "%s: %s", path, strerror(errno));
    snprintf(entry->name, sizeof entry->name, "%s", name);
    entry->size = (uint64_t)file->st_size;
    return PLW_OK;
}

static int is_visible(const struct dirent *entry)
{
    return entry->d_name[0] != '.';
}

static plw_status add_directory(plw_inventory *inventory, const char *name, const char *path,
                                plw_error *error)
{
    struct dirent **entries;
    int count = scandir(path, &entries, is_visible, alphasort);
    if (count < 0)
        return plw_fail_invalid(error, "%s: %s", path, strerror(errno));
    plw_status status = PLW_OK;
    for (int i = 0; i < count; i++) {
        char inner_name[PATH_MAX], inner_path[PATH_MAX];
        struct stat file;
        snprintf(inner_name, sizeof inner_name, "%s/%s", name, entries[i]->d_name);
        snprintf(inner_path, sizeof inner_path, "%s/%s", path, entries[i]->d_name);
        if (status == PLW_OK && stat(inner_path, &file) == 0 && S_ISREG(file.st_mode))
            status = add_file(inventory, inner_name, inner_path, &file, error);
        free(entries[i]);
    }
    free((void *)entries);
    return status;
}

static plw_status publish(plw_inventory *inventory, const char *name, const char *path,
                          plw_error *error)
{
    struct stat file;
    if (stat(path, &file) != 0)
        return plw_fail_invalid(error, "%s: %s", path, strerror(errno));
    if (S_ISDIR(file.st_mode))
        return add_directory(inventory, name, path, error);
    if (!S_ISREG(file.st_mode))
        return plw_fail_invalid(error, "%s is neither a regular file nor a directory", path);
    return add_file(inventory, name, path, &file, error);
}

plw_status plw_publish_files(const plw_config *config, plw_inventory *inventory, plw_error *error)
{
    for (size_t i = 0; i < config->file_names.count; i++) {
        const char *name = config->file_names.items[i];
        if (publish(inventory, name, config->file_paths.items[i], error) != PLW_OK)
            return plw_error_prefix(error, "files: %.100s", name);
    }
    return PLW_OK;
}
