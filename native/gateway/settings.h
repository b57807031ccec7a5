/* Reads JSON that people write into structs. A failure names the file, the line or key, and the
 * cause. */
#ifndef PLW_GATEWAY_SETTINGS_H
#define PLW_GATEWAY_SETTINGS_H

#include "native/gateway/json_file.h"
#include "native/support/string_list.h"

typedef struct plw_reading {
    void *target; /* the struct that is being filled */
    const char *path;
    plw_error *error;
} plw_reading;

#define plw_misread(from, ...) plw_fail((from)->error, PLW_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

/* A key of an object, and how to read its value into the field at `offset` of the target. */
typedef struct plw_setting {
    const char *key;
    size_t offset;
    plw_status (*read)(const plw_reading *from, const cJSON *value, void *field);
} plw_setting;

/* The first two members, for a field that is named like its key. */
#define PLW_SETTING(type, field) #field, offsetof(type, field)

/* `settings` end with a zeroed one. An unknown or repeated key is a failure. */
plw_status plw_read_into(void *target, const plw_reading *from, const cJSON *object,
                         const plw_setting *settings);

/* Seconds are a double, and counts and sizes a uint64_t. All are above zero. Each may be text,
 * as values.h reads it. */
plw_status plw_read_count(const plw_reading *from, const cJSON *value, void *field);
plw_status plw_read_seconds(const plw_reading *from, const cJSON *value, void *field);
plw_status plw_read_size(const plw_reading *from, const cJSON *value, void *field);
plw_status plw_read_flag(const plw_reading *from, const cJSON *value, void *field);

/* Fails if the `version` of `root` is above `newest`. Call it before reading the keys, or those of
 * the later version are blamed. */
plw_status plw_check_version(const plw_reading *from, const cJSON *root, int newest);

/* Into a `char *` that the caller frees. A relative path starts at the file's own directory. */
plw_status plw_read_path(const plw_reading *from, const cJSON *value, void *field);

/* Into plw_strings. */
plw_status plw_read_strings(const plw_reading *from, const cJSON *list, void *field);
plw_status plw_read_paths(const plw_reading *from, const cJSON *list, void *field);

/* Finds the text, in any case, among `choices`, which end with NULL. `noun` says what they are. */
plw_status plw_read_choice(const plw_reading *from, const char *text, const char *noun,
                           const char *const *choices, size_t *index);

#endif
