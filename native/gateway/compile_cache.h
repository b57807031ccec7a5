/* Compilers' outputs, kept in memory with the least recently used going first, and on disk behind
 * that. A key covers the device and every byte of the input. Each output has a manifest of the
 * toolchain's files that made it, and is dropped once one of them has changed. */
#ifndef PLW_GATEWAY_COMPILE_CACHE_H
#define PLW_GATEWAY_COMPILE_CACHE_H

#include "native/gateway/background.h"
#include "native/gateway/disk_cache.h"

#include <openssl/evp.h>

/* Hashes an input, reads the disk and checks a manifest, off the gateway's thread. Its owner sets
 * the first three members, except for the digest, and keeps it and the input until `on_done`. */
typedef struct plw_cache_lookup {
    int input;
    plw_compile_key key;
    /* `output` is a descriptor that the cache owns, or -1. */
    void (*on_done)(struct plw_cache_lookup *lookup, int output);
    _Atomic bool is_cancelled; /* `on_done` then comes sooner */
    bool has_key;              /* false at the end if memory ran out */

    plw_background_job job;
    size_t position; /* in the input, and then in the manifest */
    EVP_MD_CTX *hash;
    uint64_t serial; /* of the entry whose manifest this is */
    plw_buffer manifest;
    bool is_current;
    bool has_tried_disk;
    uint64_t size_max; /* of what the disk may give */
    int from_disk;     /* an output that goes with `manifest`, or -1 */
} plw_cache_lookup;

/* An input must be sealed, so that what is compiled is what was hashed. Gives its size. */
bool plw_compile_input_is_sound(int input, uint64_t *size);

bool plw_compile_keys_are_equal(const plw_compile_key *a, const plw_compile_key *b);

uint64_t plw_compile_cache_size(void);
void plw_compile_cache_clear(void);

/* `on_done` is never called from within this. A lookup that is done can be made again. */
void plw_compile_cache_look_up(plw_cache_lookup *lookup);

/* Keeps a descriptor of its own for a sealed output, if it can and the manifest is not empty. */
bool plw_compile_cache_add(const plw_compile_key *key, int output, int manifest);

#endif
