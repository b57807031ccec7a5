/* Fourier transforms through cuFFT. The device's context is current. */
#ifndef PLW_BACKENDS_CUDA_ROUTINES_CUFFT_H
#define PLW_BACKENDS_CUDA_ROUTINES_CUFFT_H

#include "native/backends/cuda/routines/vendor.h"

/* An estimate of the tables in the device's plans, with that of `next` unless it is NULL. */
uint64_t plw_cufft_plans_size(const plw_cuda_device *device, plw_native_stream *stream,
                              const plw_fft_form *next);
plw_status plw_cufft_plan(const plw_cuda_device *device, plw_native_stream *stream,
                          const plw_fft_form *fft, uint64_t *scratch_size, plw_error *error);
plw_status plw_cufft_run(const plw_cuda_device *device, plw_native_stream *stream,
                         const plw_fft_form *fft, void *scratch, plw_error *error);

#endif
