/* Takes the place of this folder in a build without the libraries' headers. */
#include "native/backends/cuda/operations.h"

uint64_t plw_cuda_blas_lacked(const plw_cuda_device *device, plw_native_stream *stream)
{
    (void)device, (void)stream;
    return 0;
}

plw_status plw_cuda_add_blas(plw_native_device *device, plw_native_stream *stream, plw_error *error)
{
    (void)device, (void)stream;
    return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                    "this build of placewire lacks cuBLAS, cuFFT and cuSPARSE; install the headers "
                    "of all three, and build again");
}

plw_status plw_cuda_plan_call(plw_native_device *device, plw_native_stream *stream,
                              const plw_call *call, uint64_t *scratch_size, plw_error *error)
{
    (void)call;
    *scratch_size = 0;
    return plw_cuda_add_blas(device, stream, error);
}

plw_status plw_cuda_run_call(plw_native_device *device, plw_native_stream *stream,
                             const plw_call *call, void *scratch, plw_error *error)
{
    (void)call, (void)scratch;
    return plw_cuda_add_blas(device, stream, error);
}

uint64_t plw_cuda_plans_size(plw_native_device *device, plw_native_stream *stream,
                             const plw_call *call)
{
    (void)device, (void)stream, (void)call;
    return 0;
}
