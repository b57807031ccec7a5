/* Parses the JSON files that people write. A failure gives the line, but does not name the file. */
#ifndef PLW_GATEWAY_JSON_FILE_H
#define PLW_GATEWAY_JSON_FILE_H

#include "protocol/support/error.h"

#include <cJSON.h>

enum {
    PLW_JSON_FILE_MAX = 4 * 1024 * 1024
};

typedef enum plw_json_dialect {
    PLW_JSON_RELAXED, /* with comments and trailing commas */
    PLW_JSON_STRICT,  /* for the token file, whose comments the commands would lose */
} plw_json_dialect;

/* A terminator follows the text. The caller deletes the result. */
plw_status plw_json_parse(const char *text, size_t size, plw_json_dialect dialect, cJSON **out,
                          plw_error *error);
plw_status plw_json_parse_file(const char *path, plw_json_dialect dialect, cJSON **out,
                               plw_error *error);

#endif
