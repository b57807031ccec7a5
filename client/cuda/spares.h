/* Blocks that cudaFree has taken back. The session still holds them, zeroed again, so cudaMalloc
 * can give one out without asking the server. */
#ifndef PLW_CUDA_SPARES_H
#define PLW_CUDA_SPARES_H

#include "client/cuda/addresses.h"

/* May take the tensor of a region that cudaMalloc made. The device's streams must have been joined.
 */
void plw_spares_offer(plw_region *region);

/* Gives a region the start and the tensor of a spare that has its capacity. If there is none, this
 * may raise the capacity, for a program that seems to allocate a little more each time. Either way
 * the capacity grows by at most `slack_max`. */
bool plw_spares_reuse(plw_region *region, uint64_t slack_max);

/* Gives all back to the server. True if there were any. Call it before whatever may take device
 * memory and cannot be tried again. */
bool plw_spares_release(void);

/* Other devices' kernels would not wait for the zeroing, so this waits for it, and keeps no more of
 * the device's blocks. */
int plw_spares_prepare_for_peers(int device);

void plw_spares_reset(int device);

#endif
