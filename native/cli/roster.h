/* A list of people, as a spreadsheet saves it. docs/sharing.md says what is accepted. */
#ifndef PLW_CLI_ROSTER_H
#define PLW_CLI_ROSTER_H

#include "native/cli/typed_name.h"

enum {
    PLW_ROSTER_BYTES_MAX = 2 * 1024 * 1024,
    PLW_ROSTER_NAMES_MAX = 10000,
};

typedef struct plw_person {
    plw_typed_name name;
    plw_typed_name group; /* may be empty */
    size_t row;
} plw_person;

/* Starts zeroed. */
typedef struct plw_roster {
    plw_person *people;
    size_t count;
    void *by_name; /* a tree of <search.h> */
} plw_roster;

/* A terminator follows the bytes. Free the roster even after a failure, whose message gives the
 * row but not the file. */
plw_status plw_roster_read(const char *bytes, size_t size, plw_roster *out, plw_error *error);
void plw_roster_free(plw_roster *roster);

/* Whoever has that name in any case, or NULL. */
const plw_person *plw_roster_find(const plw_roster *roster, const plw_typed_name *name);

#endif
