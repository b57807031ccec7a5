/* A run's beginning and end, and cudaDeviceReset, which begins again. */
#include "client/cuda/arrays.h"
#include "client/cuda/image.h"
#include "client/cuda/memory.h"
#include "client/cuda/modules.h"
#include "client/cuda/output.h"
#include "client/cuda/symbols.h"
#include "client/cuda/textures.h"

void plw_cudart_begin(plw_session *session, const char *device, bool is_checked)
{
    if (session->version < PLW_VERSION_WITH_LIMITS)
        plw_cudart_fail(PLW_ERROR_PROTOCOL_ERROR,
                        "the server is too old for this program; upgrade it");
    cudart.session = session;
    cudart.is_checked = cudart.ends_at_fault = is_checked;
    plw_output_begin();
    plw_cudart_choose_devices(device);
    cudart.is_used[0] = true;
    plw_cudart_begin_limits(0);
    plw_image_load(0);
    plw_symbols_share_managed();
}

void plw_cudart_end(void)
{
    /* No call is left that could tell the program. */
    cudart.ends_at_fault = true;
    plw_output_release();
    for (int i = 0; i < cudart.device_count; i++) {
        if (cudart.has_work[i])
            plw_cudart_check(plw_context_synchronize(cudart.devices[i]));
    }
}

static void forget_device(int device)
{
    plw_modules_forget_device(device);
    plw_textures_forget_device(device);
    plw_arrays_forget_device(device);
    plw_memory_reset(device);
    plw_streams_free_device(device);
    plw_symbols_forget_device(device);
    plw_image_unload(device);
    cudart.has_work[device] = false;
    cudart.is_used[device] = device == cudart.device;
}

static bool is_another_device_used(void)
{
    for (int i = 0; i < cudart.device_count; i++) {
        if (i != cudart.device && cudart.is_used[i])
            return true;
    }
    return false;
}

/* Only a new worker is sure to have no fault, an empty heap and the first limits. Most programs
 * reset just before they end, so this does not wait for it. */
static void replace_worker(void)
{
    for (int i = 0; i < cudart.device_count; i++)
        forget_device(i);
    cudart.sticky_error = cudaSuccess;
    cudart.suspicion = (plw_error){0};
    /* Nothing outlives a reset in CUDA. */
    plw_objects_clear(cudart.session);
    plw_request request;
    plw_cudart_insist(plw_session_reset_start(cudart.session, &request));
    plw_request_abandon(request);
    plw_cudart_begin_limits(0);
}

int plw_cuda_device_reset(void)
{
    int error = cudart.has_work[cudart.device] ? plw_cuda_device_synchronize() : cudaSuccess;
    /* A reset would take a solution's arguments with it. */
    if (cudart.is_solution)
        return error;
    if (cudart.sticky_error != cudaSuccess || !is_another_device_used())
        replace_worker();
    else
        forget_device(cudart.device);
    plw_symbols_share_managed();
    return cudaSuccess;
}
