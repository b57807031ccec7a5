/* What a command's options say of a token. The changes are an object in the shape of an entry of
 * the token file, in which null removes a key. */
#ifndef PLW_CLI_TOKEN_CHANGES_H
#define PLW_CLI_TOKEN_CHANGES_H

#include "native/cli/token_file.h"

/* Each takes the text of its option. */
plw_status plw_changes_set_expiry(cJSON *changes, const char *when, plw_error *error);
plw_status plw_changes_add_device(cJSON *changes, const char *device, plw_error *error);
plw_status plw_changes_add_grant(cJSON *changes, const char *grant, plw_error *error);
plw_status plw_changes_add_limit(cJSON *changes, char *setting, plw_error *error);

/* Empty text removes the key. */
plw_status plw_changes_set_text(cJSON *changes, const char *key, const char *text,
                                plw_error *error);

plw_status plw_changes_apply(const cJSON *changes, cJSON *entry, plw_error *error);

#endif
