/* The command's side of /sessions, on one server or on each of a pool's. */
#ifndef PLW_CLI_ADMIN_CLIENT_H
#define PLW_CLI_ADMIN_CLIENT_H

#include "client/blocking/url.h"
#include "native/support/string_list.h"

#include <cJSON.h>

/* Starts zeroed. Free it even after a failure. */
typedef struct plw_census {
    cJSON *sessions; /* of all the servers, with the most memory first */
    bool is_of_pool;
    size_t servers_heard; /* of a pool's */
    plw_strings remarks;  /* on servers that are shutting down, or did not answer */
} plw_census;

/* `is_repeating` spares the server's log, when one census follows another. */
plw_status plw_census_take(const plw_url *url, bool is_repeating, plw_census *out,
                           plw_error *error);
void plw_census_free(plw_census *census);

/* Ends one of a census's sessions. It is no failure if that has ended meanwhile. */
plw_status plw_census_end(const plw_url *url, const cJSON *session, plw_error *error);

/* A member of an answer's object. "" or zero if it is missing. */
const char *plw_text_at(const cJSON *object, const char *key);
double plw_number_at(const cJSON *object, const char *key);

#endif
