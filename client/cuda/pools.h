/* The pools of cudaMallocAsync. What a stream frees is kept for that stream's next allocation of
 * the same size, which then needs no answer from the server. */
#ifndef PLW_CUDA_POOLS_H
#define PLW_CUDA_POOLS_H

#include "client/cuda/addresses.h"

typedef struct plw_cuda_pool plw_cuda_pool;

int plw_pool_find(plw_address handle, plw_cuda_pool **out);

/* Here a null handle stands for the device's current pool. */
int plw_pool_for_allocation(plw_address handle, int device, plw_cuda_pool **out);

int plw_pool_device(const plw_cuda_pool *pool);
bool plw_pool_is_open_to(const plw_cuda_pool *pool, int device);
void plw_pool_set_open_to(plw_cuda_pool *pool, int device, bool is_open);

/* Gives a region the start and the tensor of a block that the stream has freed, if one fits. */
bool plw_pool_reuse(plw_cuda_pool *pool, plw_stream stream, plw_region *region);

/* Gives back kept blocks as far as new memory needs it. False if the pool's size forbids that. */
bool plw_pool_make_room(plw_cuda_pool *pool, uint64_t size);

/* Counts a region of a pool as in use, and as no longer so. With a stream, the pool may take the
 * region's tensor. */
void plw_pool_note_allocated(const plw_region *region);
void plw_pool_note_freed(plw_region *region, const plw_stream *stream);

/* Leaves each pool what its release threshold allows. */
void plw_pools_trim(void);

/* If a call has failed for lack of memory, gives back all that is kept, cudaMalloc's spares too.
 * True if there was any, and so the call is worth another try. */
bool plw_pools_relieve(plw_status status);

/* For once the device's regions are gone. */
void plw_pools_reset(int device);

#endif
