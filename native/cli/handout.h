/* What a command prints of new tokens: the one time that they are shown. */
#ifndef PLW_CLI_HANDOUT_H
#define PLW_CLI_HANDOUT_H

#include "protocol/support/buffer.h"

/* Starts zeroed. */
typedef struct plw_handout {
    plw_buffer prefix; /* a URL up to its token, if tokens are given as URLs */
    plw_buffer text;
    bool is_table;
} plw_handout;

/* Any token in the URL is dropped. */
plw_status plw_handout_set_url(plw_handout *handout, const char *url, plw_error *error);

/* Makes it CSV. Otherwise each token stands alone on a line. */
void plw_handout_begin_table(plw_handout *handout);

void plw_handout_add(plw_handout *handout, const char *name, const char *group, const char *token);
void plw_handout_free(plw_handout *handout);

#endif
