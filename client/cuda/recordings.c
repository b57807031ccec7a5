/* The recordings into which a program's graphs turn their launches. */
#include "client/core/recording.h"
#include "client/cuda/memory.h"
#include "client/cuda/spares.h"

/* A handle is a position from 1. A free slot is zeroed. */
static plw_recording *recordings;
static size_t recording_count;

static int find_recording(plw_address handle, plw_recording **out)
{
    if (handle == 0 || handle > recording_count || recordings[handle - 1].id == 0)
        return cudaErrorInvalidResourceHandle;
    *out = &recordings[handle - 1];
    return cudaSuccess;
}

int plw_cuda_begin_recording(plw_address out, plw_address stream_handle)
{
    /* An evaluation records the solution's calls itself. */
    if (cudart.is_solution || cudart.session->recording)
        return cudaErrorNotSupported;
    size_t slot = 0;
    while (slot < recording_count && recordings[slot].id != 0)
        slot++;
    if (slot == recording_count)
        PLW_APPEND(recordings, recording_count);

    /* The waits that the legacy stream needs are made here, and not recorded. */
    plw_cuda_stream *stream;
    CUDA_TRY(plw_stream_begin_work(stream_handle, &stream));
    CUDA_TRY(plw_cudart_give_long(out, slot + 1));
    plw_spares_release();
    CUDA_TRY(plw_cudart_check(plw_recording_begin(cudart.session, &recordings[slot])));
    cudart.is_recording_graph = true;
    return cudaSuccess;
}

int plw_cuda_end_recording(plw_address handle)
{
    plw_recording *recording;
    CUDA_TRY(find_recording(handle, &recording));
    CUDA_TRY(plw_cudart_check(plw_recording_end(*recording)));
    cudart.is_recording_graph = false;
    return cudaSuccess;
}

int plw_cuda_replay(plw_address handle, plw_address stream_handle)
{
    plw_recording *recording;
    plw_cuda_stream *stream;
    CUDA_TRY(find_recording(handle, &recording));
    CUDA_TRY(plw_stream_begin_work(stream_handle, &stream));
    CUDA_TRY(plw_memory_before_replay(stream));
    plw_spares_release();
    plw_status status = plw_recording_launch(*recording, NULL);
    if (status == PLW_ERROR_INVALID_ARGUMENT)
        return cudaErrorInvalidResourceHandle;
    CUDA_TRY(plw_cudart_check(status));
    return plw_memory_after_launch(stream);
}

int plw_cuda_free_recording(plw_address handle)
{
    plw_recording *recording;
    CUDA_TRY(find_recording(handle, &recording));
    plw_cudart_insist(plw_recording_free(*recording));
    *recording = (plw_recording){0};
    cudart.is_recording_graph &= cudart.session->recording != NULL;
    return cudaSuccess;
}
