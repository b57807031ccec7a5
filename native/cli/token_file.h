/* The token file as the commands edit it. They work on the JSON itself, so that what people have
 * written there stays as they wrote it. */
#ifndef PLW_CLI_TOKEN_FILE_H
#define PLW_CLI_TOKEN_FILE_H

#include "native/cli/typed_name.h"

/* Starts zeroed. Close it even after a failure. */
typedef struct plw_token_file {
    const char *path;
    cJSON *root;
    cJSON *entries;  /* its list of tokens */
    cJSON *original; /* the root as it was opened */
    bool is_new;
} plw_token_file;

/* Other commands wait from here until this process ends. */
plw_status plw_token_file_open(plw_token_file *file, const char *path, bool may_be_new,
                               plw_error *error);
void plw_token_file_close(plw_token_file *file);

/* Writes nothing that a server would refuse. */
plw_status plw_token_file_save(const plw_token_file *file, plw_error *error);
plw_status plw_token_file_undo(const plw_token_file *file, plw_error *error);

/* The entry that has exactly this name or, failing that, one that is the same when both are
 * tidied. NULL if there is none. */
cJSON *plw_token_file_find(const plw_token_file *file, const char *name);

static inline cJSON *plw_entry_get(const cJSON *entry, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(entry, key);
}

/* Takes the value, which keeps the place of any old one. False if it is NULL, or memory ran out. */
bool plw_entry_set(cJSON *entry, const char *key, cJSON *value);

/* "" if the key is absent. */
const char *plw_entry_text(const cJSON *entry, const char *key);

/* The text, tidied. It is empty if it cannot be. */
plw_typed_name plw_entry_name(const cJSON *entry, const char *key);

/* "valid", "expired" or "suspended". */
const char *plw_entry_state(const cJSON *entry);

/* Makes a new token, and puts its hash in the entry. */
plw_status plw_entry_issue(cJSON *entry, char token[PLW_TOKEN_LENGTH + 1], plw_error *error);

#endif
