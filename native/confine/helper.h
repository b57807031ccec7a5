/* How the server's workers, compilers and probes confine themselves: to what their backends
 * declare, and what the operator adds. The operator's part reaches them in their environment. */
#ifndef PLW_CONFINE_HELPER_H
#define PLW_CONFINE_HELPER_H

#include "native/confine/confine.h"

/* Each is set or not. */
#define PLW_UNCONFINED_VARIABLE "PLW_UNCONFINED"
#define PLW_PROGRAMS_VARIABLE "PLW_ALLOW_PROGRAMS"
/* The server's version. Every later release must read it too. */
#define PLW_VERSION_VARIABLE "PLW_SERVER_VERSION"
/* Lists like PATH. */
#define PLW_READ_PATHS_VARIABLE "PLW_READ_PATHS"
#define PLW_WRITE_PATHS_VARIABLE "PLW_WRITE_PATHS"

#define PLW_CONFINEMENT_ADVICE                                                                     \
    "grant what it needs with confinement.read_paths, write_paths, variables or allow_programs, "  \
    "or set confinement.mode to \"off\""

bool plw_helper_is_confined(void);

/* Exits if the server is of another version. */
void plw_helper_begin(plw_confinement *confinement);

/* Each does nothing if the operator has turned confinement off. */
/* `plugin` is a library's path, or NULL. */
void plw_helper_allow_runtime(plw_confinement *confinement, const char *backend,
                              const char *plugin);
void plw_helper_allow_compiler(plw_confinement *confinement, const char *backend);
plw_status plw_helper_enter(plw_confinement *confinement, plw_error *error);

#endif
