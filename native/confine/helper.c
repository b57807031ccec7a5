#include "native/confine/helper.h"

#include "native/backends/needs.h"
#include "native/ipc/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool plw_helper_is_confined(void)
{
    return !getenv(PLW_UNCONFINED_VARIABLE);
}

/* What a server and its helpers say to each other may change in any release. */
static void insist_on_own_server(void)
{
    const char *version = getenv(PLW_VERSION_VARIABLE);
    if (!version || strcmp(version, PLW_VERSION) == 0)
        return;
    fprintf(stderr,
            "placewire %s was installed over this running server of %s; restart it, and next "
            "time install the new version in another prefix\n",
            PLW_VERSION, version);
    exit(PLW_EXIT_NOT_STARTED);
}

void plw_helper_begin(plw_confinement *confinement)
{
    insist_on_own_server();
    *confinement = (plw_confinement){.ruleset = -1};
    if (!plw_helper_is_confined())
        return;
    plw_confinement_begin(confinement);
    plw_confinement_allow_system(confinement);
    plw_confinement_allow_list(confinement, PLW_PATH_READ, getenv(PLW_READ_PATHS_VARIABLE));
    plw_confinement_allow_list(confinement, PLW_PATH_WRITE, getenv(PLW_WRITE_PATHS_VARIABLE));
    confinement->forks = confinement->executes = getenv(PLW_PROGRAMS_VARIABLE) != NULL;

    char helpers[PATH_MAX];
    plw_path_from_program(".", helpers);
    plw_confinement_allow(confinement, PLW_PATH_READ, helpers);
}

static void allow_patterns(plw_confinement *confinement, plw_path_access access,
                           const char *const *patterns)
{
    for (; patterns && *patterns; patterns++)
        plw_confinement_allow_matches(confinement, access, *patterns);
}

static void allow_installation(plw_confinement *confinement, const plw_backend_needs *needs)
{
    const char *root = needs->root_variable ? getenv(needs->root_variable) : NULL;
    plw_confinement_allow(confinement, PLW_PATH_READ, root && *root ? root : needs->default_root);
    allow_patterns(confinement, PLW_PATH_READ, needs->readable);
}

static void allow_devices(plw_confinement *confinement, const plw_backend_needs *needs)
{
    if (!needs->device_files)
        return;
    allow_patterns(confinement, PLW_PATH_DEVICE, needs->device_files);
    /* Drivers read about their own process, and name their threads by writing there. */
    plw_confinement_allow(confinement, PLW_PATH_READ, "/proc/self");
    plw_confinement_allow(confinement, PLW_PATH_DEVICE, "/proc/self/task");
    confinement->names_sockets |= needs->names_sockets;
}

void plw_helper_allow_runtime(plw_confinement *confinement, const char *backend, const char *plugin)
{
    const plw_backend_needs *needs = plw_backend_needs_of(backend);
    allow_installation(confinement, needs);
    allow_devices(confinement, needs);
    plw_confinement_allow(confinement, PLW_PATH_READ, plugin);
    if (needs->worker_writes_files)
        plw_confinement_allow(confinement, PLW_PATH_WRITE, getenv("TMPDIR"));
    if (needs->worker_starts_programs)
        confinement->forks = confinement->executes = true;
}

void plw_helper_allow_compiler(plw_confinement *confinement, const char *backend)
{
    const plw_backend_needs *needs = plw_backend_needs_of(backend);
    allow_installation(confinement, needs);
    if (needs->compiler_opens_devices)
        allow_devices(confinement, needs);
    for (const char *const *name = needs->compiler_programs; name && *name; name++)
        plw_confinement_allow_program(confinement, *name);
    for (const plw_location *at = needs->compiler_headers; at && at->suffix; at++) {
        char path[PATH_MAX];
        if (plw_location_path(at, path))
            plw_confinement_allow(confinement, PLW_PATH_READ, path);
    }
    plw_confinement_allow(confinement, PLW_PATH_WRITE, getenv("TMPDIR"));
    confinement->forks = confinement->executes = true;
}

plw_status plw_helper_enter(plw_confinement *confinement, plw_error *error)
{
    return plw_helper_is_confined() ? plw_confinement_enter(confinement, error) : PLW_OK;
}
