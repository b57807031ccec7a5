/* Compilers' outputs as files, which several servers can share.
 *
 * A file's name is a digest of the input, the device, the processor, this program and the
 * compilers' environment. Its first digit chooses one of sixteen folders, each with an equal share
 * of the space, so that making room reads only one. A file carries a checksum in place of being
 * synced: one that a crash has cut short is not found, and is written again. */
#ifndef PLW_GATEWAY_DISK_CACHE_H
#define PLW_GATEWAY_DISK_CACHE_H

#include "protocol/support/buffer.h"

typedef struct plw_compile_key {
    uint8_t digest[32];
    uint32_t device;
} plw_compile_key;

/* Fails only if the configuration names a directory. Otherwise the server does without. */
plw_status plw_disk_cache_open(plw_error *error);
void plw_disk_cache_close(void);
bool plw_disk_cache_is_open(void);

/* These two wait for the disk, so they are for the second thread. */

/* Gives the output as a sealed file in memory, or -1. `size_max` bounds what is read. */
int plw_disk_cache_read(const plw_compile_key *key, uint64_t size_max, plw_buffer *manifest);

/* Then removes the least recently used files that exceed `space`. */
void plw_disk_cache_write(const plw_compile_key *key, int output, const plw_buffer *manifest,
                          uint64_t space);

#endif
