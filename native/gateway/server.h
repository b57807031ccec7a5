/* Brings the gateway up, runs it, and takes it down. */
#ifndef PLW_GATEWAY_SERVER_H
#define PLW_GATEWAY_SERVER_H

#include "native/gateway/config.h"
#include "native/ipc/inventory.h"

/* What the operator needs to know once the server is listening. */
typedef struct plw_server_address {
    const char *authority; /* HOST:PORT */
    const char *token;
    bool is_loopback;
    bool is_secure;
    bool runs_kernels;
    const plw_inventory *inventory;
} plw_server_address;

typedef struct plw_server_options {
    plw_config *config; /* SIGHUP changes it */
    const char *listen;
    bool has_config_file;
    /* Fills a default configuration from the files and options that gave `config`. */
    plw_status (*read_again)(plw_config *config, void *data, plw_error *error);
    /* A failure stops the server. */
    plw_status (*on_listening)(const plw_server_address *address, void *data, plw_error *error);
    void *data;
} plw_server_options;

/* Serves until SIGINT, or until its sessions have ended after SIGTERM or SIGUSR1. */
plw_status plw_server_run(const plw_server_options *options, plw_error *error);

/* Does all that a start does, up to `on_listening`, but binds no port and serves nobody. */
plw_status plw_server_check(const plw_server_options *options, plw_error *error);

#endif
