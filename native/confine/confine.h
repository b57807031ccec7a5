/* Confines the calling process, and all that it starts, with Landlock and seccomp.
 *
 * It can then open only the paths that it was allowed, and has no capabilities. It cannot reach the
 * network or a local socket, signal, trace or slow another process, change a file's mode, owner or
 * times, or leave its process group. A refused call fails, and does not kill. Open descriptors and
 * the environment stay as they are, so whoever starts the process cleans those.
 *
 * A mechanism that the kernel lacks is left out: ask plw_mechanisms_find() first. */
#ifndef PLW_CONFINE_CONFINE_H
#define PLW_CONFINE_CONFINE_H

#include "protocol/support/error.h"

typedef struct plw_mechanisms {
    int landlock_abi; /* zero without Landlock */
    bool has_seccomp;
} plw_mechanisms;

plw_mechanisms plw_mechanisms_find(void);

/* Whether all of the above holds. */
static inline bool plw_mechanisms_suffice(plw_mechanisms found)
{
    return found.landlock_abi > 0 && found.has_seccomp;
}

typedef enum plw_path_access {
    PLW_PATH_READ,   /* read, list and execute */
    PLW_PATH_DEVICE, /* also write and control files that exist */
    PLW_PATH_WRITE,  /* also make, rename and remove files and directories */
} plw_path_access;

/* Set the first four between `begin` and `enter`. */
typedef struct plw_confinement {
    bool forks;    /* may start processes; threads need no leave */
    bool executes; /* may call exec */
    /* May make a local socket and name it, though never connect or accept. Not with `tcp_port`. */
    bool names_sockets;
    bool has_no_timers; /* of POSIX, whose SIGCONT could end a pause */
    /* If not zero, it may connect to this TCP port of any host, by address: there is no DNS. Below
     * Landlock ABI 4 that opens every port. */
    uint16_t tcp_port;

    plw_mechanisms mechanisms;
    int ruleset;
    plw_error failure; /* the first one; `enter` returns it */
} plw_confinement;

/* The slow part, which can be done ahead of need. It already refuses the system calls that no
 * confined process gets. The process must have one thread, from here until `enter` returns. */
void plw_confinement_begin(plw_confinement *confinement);

/* Allows a file, or a directory and all below it. A path that is NULL or absent is skipped. */
void plw_confinement_allow(plw_confinement *confinement, plw_path_access access, const char *path);

/* The same for each match of a shell pattern, which may have braces. */
void plw_confinement_allow_matches(plw_confinement *confinement, plw_path_access access,
                                   const char *pattern);

/* The same for each absolute path in a list like PATH, which may be NULL. */
void plw_confinement_allow_list(plw_confinement *confinement, plw_path_access access,
                                const char *list);

/* What any program needs: the system's programs, libraries and headers, the directories of
 * LD_LIBRARY_PATH, /dev/null, and facts about the processor, the memory and this process. */
void plw_confinement_allow_system(plw_confinement *confinement);

/* Allows a program, by its path or its name on PATH. If it lies in PREFIX/bin, that also allows the
 * programs, libraries and headers of PREFIX. */
void plw_confinement_allow_program(plw_confinement *confinement, const char *program);

/* After a failure the process is partly confined, and must run nothing untrusted. */
plw_status plw_confinement_enter(plw_confinement *confinement, plw_error *error);

#endif
