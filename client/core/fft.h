/* Fourier transforms of tensors, by the routine that programs' cuFFT calls. */
#ifndef PLW_CLIENT_FFT_H
#define PLW_CLIENT_FFT_H

#include "client/core/session.h"

/* Transforms the last `rank` axes, of which there may be three, and does not scale. The dtypes say
 * which side is real, if one is, and the other then has half of the spectrum. A transform to real
 * numbers may overwrite its input. */
plw_status plw_tensor_fft(plw_tensor output, plw_tensor input, plw_stream stream, size_t rank,
                          bool is_inverse);

#endif
