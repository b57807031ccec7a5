/* The server's settings, and the JSON file that gives them. */
#ifndef PLW_GATEWAY_CONFIG_H
#define PLW_GATEWAY_CONFIG_H

#include "native/gateway/limits.h"
#include "native/support/log.h"

enum {
    PLW_SERVER_ID_MAX = 31
};

typedef enum plw_confinement_mode {
    PLW_CONFINEMENT_AUTO,        /* off loopback, kernels run only if they can be fully confined */
    PLW_CONFINEMENT_BEST_EFFORT, /* they run with whatever the kernel offers */
    PLW_CONFINEMENT_OFF,
} plw_confinement_mode;

typedef struct plw_confinement_config {
    plw_confinement_mode mode;
    plw_strings read_paths;
    plw_strings write_paths;
    plw_strings variables;
    bool allow_programs;
} plw_confinement_config;

typedef struct plw_tls_config {
    char *certificate;
    char *key;
} plw_tls_config;

typedef struct plw_config {
    uint64_t version; /* of the file's format; a file that gives none is of the first */
    plw_limits limits;
    plw_strings backends; /* none means all */
    plw_strings plugins;
    plw_strings allowed_origins;
    plw_strings file_names;
    plw_strings file_paths;
    char *tokens;        /* the token file, or NULL */
    char *site;          /* a directory of static files, or NULL */
    char *compile_cache; /* a directory, or NULL for the user's own */
    bool compiles_stay_in_memory;
    plw_tls_config tls;
    bool allow_plaintext;
    bool spin;
    plw_confinement_config confinement;
    plw_log_settings log;
    char server_id[PLW_SERVER_ID_MAX + 1]; /* empty for a random one */
} plw_config;

/* Ends with NULL. */
extern const char *const plw_backend_names[];

plw_config plw_config_defaults(void);

/* A failure names the file, the line or key, and the cause. */
plw_status plw_config_read(plw_config *config, const char *path, plw_error *error);
plw_status plw_config_read_json(const plw_reading *from, const cJSON *root);
void plw_config_free(plw_config *config);

plw_status plw_config_allow_origin(plw_config *config, const char *origin, plw_error *error);
plw_status plw_config_set_server_id(plw_config *config, const char *id, plw_error *error);
plw_status plw_config_set_log_format(plw_config *config, const char *name, plw_error *error);
plw_status plw_config_set_log_level(plw_config *config, const char *name, plw_error *error);
bool plw_config_enables(const plw_config *config, const char *backend);

static inline bool plw_config_confines(const plw_config *config)
{
    return config->confinement.mode != PLW_CONFINEMENT_OFF;
}

#endif
