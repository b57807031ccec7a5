/* What each command of `placewire token` does to the open file. None of them saves it. */
#ifndef PLW_CLI_TOKEN_COMMANDS_H
#define PLW_CLI_TOKEN_COMMANDS_H

#include "native/cli/handout.h"
#include "native/cli/token_file.h"

typedef struct plw_token_call {
    const char *operand;  /* a name or a roster; NULL if the call is for a group, or for all */
    plw_typed_name group; /* which it is for; empty for all */
    cJSON *changes;
    bool as_json;

    plw_token_file file;
    plw_handout handout; /* for the standard output, once the file is saved */
    plw_buffer report;   /* for the standard error, after that */
} plw_token_call;

typedef plw_status plw_token_command(plw_token_call *call, plw_error *error);

plw_token_command plw_token_add, plw_token_import, plw_token_list, plw_token_update,
    plw_token_rotate, plw_token_suspend, plw_token_resume, plw_token_revoke;

#endif
