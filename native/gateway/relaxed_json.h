/* JSON with comments and trailing commas, which cJSON does not read. */
#ifndef PLW_GATEWAY_RELAXED_JSON_H
#define PLW_GATEWAY_RELAXED_JSON_H

#include <stddef.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct plw_json_mistake {
    size_t offset;
    const char *sentence;
} plw_json_mistake;

/* The same document as strict JSON, with its keys in order and any repeats kept. The caller frees
 * it. NULL after a mistake. */
char *plw_json_make_strict(const char *text, size_t size, plw_json_mistake *mistake);

#ifdef __cplusplus
}
#endif

#endif
