/* Gives each call to the library that has its routine. */
#include "native/backends/cuda/routines/cublas.h"
#include "native/backends/cuda/routines/cufft.h"
#include "native/backends/cuda/routines/cusparse.h"

plw_status plw_cuda_plan_call(plw_native_device *device, plw_native_stream *stream,
                              const plw_call *call, uint64_t *scratch_size, plw_error *error)
{
    plw_cuda_device *gpu = (plw_cuda_device *)device;
    PLW_TRY(plw_adapter_enter(device, error));
    *scratch_size = 0;
    switch (call->routine) {
    case PLW_ROUTINE_lt_matmul:
        return plw_cublas_lt_plan(gpu, scratch_size, error);
    case PLW_ROUTINE_fft:
        return plw_cufft_plan(gpu, stream, &call->as.fft, scratch_size, error);
    case PLW_ROUTINE_spmv:
    case PLW_ROUTINE_spmm:
        return plw_cusparse_plan(gpu, stream, call, scratch_size, error);
    default:
        return PLW_OK;
    }
}

plw_status plw_cuda_run_call(plw_native_device *device, plw_native_stream *stream,
                             const plw_call *call, void *scratch, plw_error *error)
{
    const plw_cuda_device *gpu = (const plw_cuda_device *)device;
    PLW_TRY(plw_adapter_enter(device, error));
    switch (call->routine) {
    case PLW_ROUTINE_lt_matmul:
        return plw_cublas_lt_run(gpu, stream, call, scratch, error);
    case PLW_ROUTINE_fft:
        return plw_cufft_run(gpu, stream, &call->as.fft, scratch, error);
    case PLW_ROUTINE_spmv:
    case PLW_ROUTINE_spmm:
        return plw_cusparse_run(gpu, stream, call, scratch, error);
    default:
        return plw_cublas_run(stream, call, error);
    }
}

uint64_t plw_cuda_plans_size(plw_native_device *device, plw_native_stream *stream,
                             const plw_call *call)
{
    return plw_cufft_plans_size((const plw_cuda_device *)device, stream,
                                call->routine == PLW_ROUTINE_fft ? &call->as.fft : NULL);
}
