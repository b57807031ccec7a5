#include "native/gateway/cache_directory.h"

#include "native/confine/helper.h"
#include "native/gateway/environment.h"
#include "native/ipc/process.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

static plw_status choose(const plw_config *config, char path[PATH_MAX], plw_error *error)
{
    const char *caches = getenv("XDG_CACHE_HOME"), *home = getenv("HOME");
    if (config->compile_cache)
        snprintf(path, PATH_MAX, "%s", config->compile_cache);
    else if (caches && *caches == '/')
        snprintf(path, PATH_MAX, "%s/placewire", caches);
    else if (home && *home == '/')
        snprintf(path, PATH_MAX, "%s/.cache/placewire", home);
    else
        return plw_fail_invalid(error, "neither XDG_CACHE_HOME nor HOME is set");
    return PLW_OK;
}

static bool make_with_parents(char *path)
{
    for (char *slash = path; (slash = strchr(slash + 1, '/'));) {
        *slash = '\0';
        mkdir(path, 0700);
        *slash = '/';
    }
    return mkdir(path, 0700) == 0 || errno == EEXIST;
}

/* Takes the rights of every kind of helper at once. */
static bool confine_as_helpers(const plw_config *config)
{
    plw_error error;
    plw_strings variables = {0};
    if (plw_helper_environment(config, true, &variables, &error) != PLW_OK)
        return false;
    environ = variables.items;
    /* The launcher gives each helper a new directory in its place. */
    unsetenv("TMPDIR");

    plw_confinement confinement;
    plw_helper_begin(&confinement);
    char helpers[PATH_MAX];
    plw_path_from_program(PLW_HELPERS_FROM_BIN, helpers);
    plw_confinement_allow(&confinement, PLW_PATH_READ, helpers);
    for (const char *const *backend = plw_backend_names; *backend; backend++) {
        if (plw_config_enables(config, *backend)) {
            plw_helper_allow_runtime(&confinement, *backend, NULL);
            plw_helper_allow_compiler(&confinement, *backend);
        }
    }
    for (size_t i = 0; i < config->file_paths.count; i++)
        plw_confinement_allow(&confinement, PLW_PATH_READ, config->file_paths.items[i]);
    plw_confinement_allow(&confinement, PLW_PATH_READ, config->site);
    return plw_helper_enter(&confinement, &error) == PLW_OK;
}

/* The kernel is asked, so that no second list of what helpers may open has to be kept true. */
static bool is_shut_to_helpers(const plw_config *config, const char *path)
{
    pid_t trial = fork();
    if (trial == 0) {
        bool is_shut = confine_as_helpers(config) && open(path, O_RDONLY) < 0 && errno == EACCES;
        _exit(is_shut ? EXIT_SUCCESS : EXIT_FAILURE);
    }
    int status;
    return trial > 0 && waitpid(trial, &status, 0) == trial && status == 0;
}

static plw_status check_access(const plw_config *config, const char *path, int directory,
                               plw_error *error)
{
    struct stat found;
    if (fstat(directory, &found) != 0 || faccessat(directory, ".", W_OK, 0) != 0)
        return plw_fail_invalid(error, "%.300s: %s", path, strerror(errno));
    if (found.st_uid != geteuid() || (found.st_mode & (S_IWGRP | S_IWOTH)))
        return plw_fail_invalid(error, "%.300s can be changed by another user", path);
    if (!is_shut_to_helpers(config, path))
        return plw_fail_invalid(error, "%.300s lies in a directory that sessions may read", path);
    return PLW_OK;
}

plw_status plw_cache_directory_open(const plw_config *config, int *descriptor, plw_error *error)
{
    if (!plw_config_confines(config) || !plw_mechanisms_suffice(plw_mechanisms_find()))
        return plw_fail_invalid(error, "without confinement, any session could change it");
    char path[PATH_MAX];
    PLW_TRY(choose(config, path, error));
    int directory = make_with_parents(path) ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
    if (directory < 0)
        return plw_fail_invalid(error, "%.300s: %s", path, strerror(errno));
    plw_status status = check_access(config, path, directory, error);
    if (status == PLW_OK)
        *descriptor = directory;
    else
        close(directory);
    return status;
}
