/* The gateway's side of the launcher, which starts and ends processes for it. */
#ifndef PLW_GATEWAY_LAUNCHER_LINK_H
#define PLW_GATEWAY_LAUNCHER_LINK_H

#include "native/gateway/config.h"
#include "protocol/support/list.h"
#include "protocol/wire.h"

typedef struct plw_process {
    plw_list link;
    uint64_t name; /* zero unless it is running */
    /* `ending` completes the sentence "The process ...". */
    void (*on_exit)(struct plw_process *process, plw_msg_exited outcome, const char *ending);
    void (*on_usage)(struct plw_process *process, plw_msg_usage usage);
} plw_process;

/* To be called before this process holds any secret. */
plw_status plw_launcher_start(const plw_config *config, plw_error *error);
bool plw_launcher_attach(void);
bool plw_launcher_is_gone(void);

/* It writes some of the log's lines itself. */
void plw_launcher_set_log(plw_log_settings settings);

/* Returns when every process has ended. */
void plw_launcher_stop(void);

/* `arguments` begin with a helper's name and end with NULL. The descriptors stay the caller's. */
bool plw_process_start(plw_process *process, const char *const *arguments, const int *descriptors,
                       size_t descriptor_count);

/* Its `on_exit` follows. */
void plw_process_kill(const plw_process *process);

/* Stops all of its threads, or lets them go on. */
void plw_process_pause(const plw_process *process, bool is_paused);

/* Kills it, if it is running, and calls nothing back. */
void plw_process_abandon(plw_process *process);

#endif
