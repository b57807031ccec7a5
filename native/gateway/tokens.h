/* The token file: named tokens, each stored as a hash. docs/sharing.md has the format. */
#ifndef PLW_GATEWAY_TOKENS_H
#define PLW_GATEWAY_TOKENS_H

#include "native/gateway/limits.h"
#include "native/gateway/values.h"

enum {
    PLW_TOKEN_FILE_VERSION = 1,
    PLW_TOKEN_LENGTH = 48,
    PLW_TOKEN_NAME_MAX = 128,
    PLW_DIGEST_SIZE = 32,
};

/* Bits, in the order of their names. */
typedef enum plw_token_grant {
    PLW_GRANT_CPU_KERNELS = 1 << 0,
    PLW_GRANT_METRICS = 1 << 1,
    PLW_GRANT_EXCLUSIVE_TIMING = 1 << 2,
    PLW_GRANT_ADMIN = 1 << 3,
} plw_token_grant;

typedef struct plw_token {
    char name[PLW_TOKEN_NAME_MAX + 1];
    uint8_t sha256[PLW_DIGEST_SIZE];
    time_t expires;      /* zero for never */
    plw_strings devices; /* none means all */
    unsigned grants;
    bool suspended;
    plw_limits limits; /* the server's, with its own over them */
} plw_token;

/* Starts zeroed. */
typedef struct plw_tokens {
    plw_token *items;
    size_t count;
    const plw_token **by_name; /* the items, sorted */
    const plw_token **by_digest;
} plw_tokens;

/* Free the tokens even after a failure. */
plw_status plw_tokens_read_json(const cJSON *root, const plw_limits *limits, plw_tokens *out,
                                plw_error *error);
plw_status plw_tokens_read(const char *path, const plw_limits *limits, plw_tokens *out,
                           plw_error *error);
void plw_tokens_free(plw_tokens *tokens);

/* Each gives the token of that file which has the same name or digest as `like`, or NULL. */
const plw_token *plw_tokens_find_name(const plw_tokens *tokens, const plw_token *like);
const plw_token *plw_tokens_find_digest(const plw_tokens *tokens, const plw_token *like);

/* Whether an entry of a token's `devices`, such as "gpu" or "cuda:1", stands for this place. */
bool plw_device_entry_matches(const char *entry, const plw_place *place);

bool plw_token_has_expired(const plw_token *token);

/* `length` is even, and at most PLW_TOKEN_LENGTH. */
bool plw_make_random_hex(char *text, size_t length);
void plw_write_hex(const uint8_t *bytes, size_t size, char *text);

#endif
