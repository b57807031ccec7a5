/* What the rest of the runtime needs of a program's memory. Each int is a cudaError_t. */
#ifndef PLW_CUDA_MEMORY_H
#define PLW_CUDA_MEMORY_H

#include "client/cuda/streams.h"

/* Takes over a tensor of bytes that cudaFree must refuse, and gives its address on the device. */
int plw_memory_add_variable(plw_tensor bytes, uint64_t size, int device, plw_address *out);
/* The same for one within an exposed tensor, whose address is known. */
void plw_memory_add_view(plw_tensor bytes, plw_address start, uint64_t size, int device);
void plw_memory_remove_variable(plw_address start);

/* The same for a __managed__ variable of device 0. Its shadow gets the value that the device's code
 * begins with. */
int plw_memory_add_managed_variable(plw_address shadow, plw_tensor bytes, uint64_t size);

/* Readies the memory that a kernel may use, and appends a plw_msg_relocation for each argument
 * whose allocation the server should know. */
int plw_memory_before_launch(const plw_cuda_stream *stream, const plw_signatures *signatures,
                             uint32_t kernel, const void *arguments, plw_buffer *relocations);

/* The same for the launches of a graph's recording, which do nothing of this while it is made. */
int plw_memory_before_replay(const plw_cuda_stream *stream);

/* The same for a library's operand. It is cudaErrorInvalidValue if no device can reach it. */
int plw_memory_find_operand(plw_address start, const plw_cuda_stream *stream, plw_extent *out);
/* And for what its tables of pointers lead to. */
int plw_memory_before_unnamed_use(const plw_cuda_stream *stream);

/* For once the work is queued. It waits if the program has managed or mapped memory. */
int plw_memory_after_launch(const plw_cuda_stream *stream);

/* Takes in the asynchronous copies that are done, and trims the pools. */
int plw_memory_after_wait(void);

/* Forgets all of a device's memory, variables included. The session may have been lost. */
void plw_memory_reset(int device);

#endif
