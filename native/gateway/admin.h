/* What a token with the grant admin may do: see everyone's sessions, and end them. Each call is
 * logged with the token's name and its peer. docs/deploying.md describes a listed session. */
#ifndef PLW_GATEWAY_ADMIN_H
#define PLW_GATEWAY_ADMIN_H

#include "native/gateway/account.h"

typedef struct plw_admin {
    plw_account *account;
    const char *peer;
} plw_admin;

/* JSON for cJSON_free(), or NULL if memory ran out. A view that keeps itself fresh says that it is
 * repeating, and is then logged only now and then. */
char *plw_admin_list_sessions(plw_admin admin, bool is_repeating);

plw_status plw_admin_end_session(plw_admin admin, const char *id, plw_error *error);

#endif
