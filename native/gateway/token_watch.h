/* Keeps the accounts in step with the token file, and ends the sessions that a change calls for. */
#ifndef PLW_GATEWAY_TOKEN_WATCH_H
#define PLW_GATEWAY_TOKEN_WATCH_H

#include "protocol/support/error.h"

/* Reads the file that the configuration now names. A failure changes nothing. */
plw_status plw_tokens_reload(plw_error *error);

/* Reloads if the file has changed. Call it before checking a token, so that one which was made or
 * revoked a moment ago is known as such. */
void plw_token_watch_look(void);

/* Looks twice a second. */
void plw_token_watch_start(void);
void plw_token_watch_stop(void);

#endif
