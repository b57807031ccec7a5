/* Names of tokens and groups, as people type and paste them. */
#ifndef PLW_CLI_TYPED_NAME_H
#define PLW_CLI_TYPED_NAME_H

#include "native/gateway/tokens.h"

typedef struct plw_typed_name {
    /* Composed (NFC), with no invisible marks, and with single spaces only between words. */
    char text[PLW_TOKEN_NAME_MAX + 1];
    /* The same for names that differ only in case or in the form of their letters. */
    char folded[2 * PLW_TOKEN_NAME_MAX + 1];
} plw_typed_name;

/* Blank text gives an empty name, and so does a failure. */
plw_status plw_typed_name_read(const char *typed, plw_typed_name *out, plw_error *error);

/* How many columns of a terminal the text takes. */
int plw_text_width(const char *text);

#endif
