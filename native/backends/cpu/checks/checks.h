/* Finds the mistakes of checked kernels. It only listens: the scheduler says what orders the
 * threads, and the compiled code what they touch. A mistake stops the launch. */
#ifndef PLW_CPU_CHECKS_CHECKS_H
#define PLW_CPU_CHECKS_CHECKS_H

#include "native/backends/backend.h"
#include "native/backends/cpu/abi.h"
#include "native/backends/cpu/module.h"

/* The state of one launch, and of one of its blocks. */
typedef struct plw_cpu_checks plw_cpu_checks;
typedef struct plw_cpu_block_checks plw_cpu_block_checks;

/* Called by the thread that queues the launch. */
plw_status plw_cpu_checks_create(const plw_backend_host *host, const plw_cpu_kernel *kernel,
                                 const plw_launch *launch, plw_cpu_checks **checks,
                                 plw_error *error);

/* Takes why the launch was stopped, or NULL. Frees `checks` and the blocks that have not ended. */
void plw_cpu_checks_end(plw_cpu_checks *checks, plw_reason reason, const char *failure);

/* The rest are called by the thread that runs the block, and may stop the launch. */

/* The frame has its indices and its shared memory, and keeps the result. */
plw_cpu_block_checks *plw_cpu_checks_begin_block(plw_cpu_checks *checks, plw_cpu_frame *frame);
void plw_cpu_checks_end_block(plw_cpu_block_checks *block);

/* Every thread that has not returned leaves a barrier. `lanes` has their mask for each warp, and
 * `points` each thread's point, or is NULL if they are all at the same one. */
void plw_cpu_checks_pass_barrier(plw_cpu_block_checks *block, const uint32_t *lanes,
                                 const uint16_t *points);

/* Lanes come to a named barrier and go on without waiting. */
void plw_cpu_checks_arrive(plw_cpu_block_checks *block, uint32_t barrier, uint32_t warp,
                           uint32_t lanes);
/* A named barrier is complete. `lanes` has, for each warp, those that have waited. */
void plw_cpu_checks_pass_named_barrier(plw_cpu_block_checks *block, uint32_t barrier,
                                       const uint32_t *lanes);

/* Lanes go on together from a wait of this __plw_wait_kind. */
void plw_cpu_checks_pass_in_warp(plw_cpu_block_checks *block, uint32_t warp, uint32_t lanes,
                                 uint32_t kind);

/* The block's first thread comes to the grid's barrier, just after one of the block, and goes on
 * once all have come in that round. */
void plw_cpu_checks_arrive_in_grid(plw_cpu_block_checks *block, uint64_t round);
void plw_cpu_checks_pass_grid(plw_cpu_block_checks *block, uint64_t round);

/* A kernel's malloc and free. These are for all kernels, since a checked one may be given another's
 * memory. `block` is NULL in one that is not checked. */
void *plw_cpu_checks_allocate(uint64_t size);
void plw_cpu_checks_release(plw_cpu_block_checks *block, void *bytes);

#endif
