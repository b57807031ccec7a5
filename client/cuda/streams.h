/* A program's streams. Ours run apart from each other, so the waits of CUDA's legacy default stream
 * are added here. */
#ifndef PLW_CUDA_STREAMS_H
#define PLW_CUDA_STREAMS_H

#include "client/cuda/runtime.h"

typedef struct plw_cuda_stream {
    plw_stream own; /* zeroed in a free slot */
    int device;
    bool is_blocking;  /* it takes turns with the default stream */
    bool has_new_work; /* that the default stream has not waited for */
    bool lags_default; /* which has work that this has not waited for */
    bool is_urgent;
    bool is_per_thread; /* it is cudaStreamPerThread to `thread` */
    bool is_capture_invalid;
    uint32_t thread;
    uint64_t capture; /* the number of the one that it is in, or zero */
    __plw_stream_hints hints;
} plw_cuda_stream;

/* Finds the stream of a handle, and readies it for new work. It fails for one that is captured.
 * Creating a stream moves the others. */
int plw_stream_begin_work(plw_address handle, plw_cuda_stream **out);

/* The stream to use for a device's memory: this one or, if it is another device's, one that has
 * waited for it. plw_stream_rejoin() then makes it wait for that one in turn. */
plw_stream plw_stream_for(const plw_cuda_stream *stream, int device);
void plw_stream_rejoin(const plw_cuda_stream *stream, plw_stream used);

/* A device's default stream, once it has been made to wait for all the others. */
plw_stream plw_stream_after_all(int device);

/* Whatever a device's streams are given from now on comes after all that they have. That
 * holds for streams that were destroyed, and those yet to be made. */
int plw_streams_join_all(int device);

void plw_streams_free_device(int device);

#endif
