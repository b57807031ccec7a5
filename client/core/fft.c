#include "client/core/fft.h"

#include "client/core/recording.h"
#include "client/core/tensor.h"
#include "protocol/routines/call.h"

typedef struct side {
    plw_extent extent;
    plw_tensor_record *tensor;
} side;

static const struct kind {
    plw_dtype in, out;
    int type;
} kinds[] = {
    {PLW_DTYPE_COMPLEX64, PLW_DTYPE_COMPLEX64, PLW_FFT_C2C},
    {PLW_DTYPE_FLOAT32, PLW_DTYPE_COMPLEX64, PLW_FFT_R2C},
    {PLW_DTYPE_COMPLEX64, PLW_DTYPE_FLOAT32, PLW_FFT_C2R},
    {PLW_DTYPE_COMPLEX128, PLW_DTYPE_COMPLEX128, PLW_FFT_C2C | PLW_FFT_DOUBLE},
    {PLW_DTYPE_FLOAT64, PLW_DTYPE_COMPLEX128, PLW_FFT_R2C | PLW_FFT_DOUBLE},
    {PLW_DTYPE_COMPLEX128, PLW_DTYPE_FLOAT64, PLW_FFT_C2R | PLW_FFT_DOUBLE},
};

static plw_status find_side(plw_session *session, plw_tensor tensor, side *out)
{
    PLW_TRY(plw_tensor_locate_to_use(session, tensor, &out->extent));
    return plw_tensor_find(session, tensor, &out->tensor);
}

static plw_status find_type(plw_session *session, plw_dtype in, plw_dtype out, int64_t *type)
{
    for (size_t i = 0; i < PLW_COUNT(kinds); i++) {
        if (kinds[i].in == in && kinds[i].out == out) {
            *type = kinds[i].type;
            return PLW_OK;
        }
    }
    return plw_invalid(session, "no transform takes %s to %s", plw_dtype_name(in),
                       plw_dtype_name(out));
}

/* False if the two shapes are not those of a signal and its spectrum. */
static bool measure(const side *in, const side *out, plw_fft_form *fft)
{
    int64_t kind = fft->type & ~PLW_FFT_DOUBLE;
    const plw_tensor_record *signal = kind == PLW_FFT_C2R ? out->tensor : in->tensor;
    const plw_tensor_record *spectrum = kind == PLW_FFT_C2R ? in->tensor : out->tensor;
    size_t rank = (size_t)fft->rank;
    if (rank < 1 || rank > PLW_COUNT(fft->sizes) || rank > signal->rank ||
        signal->rank != spectrum->rank)
        return false;
    size_t first = signal->rank - rank;
    for (size_t axis = 0; axis < signal->rank; axis++) {
        int64_t length = signal->shape[axis];
        bool is_halved = kind != PLW_FFT_C2C && axis == signal->rank - 1;
        if (spectrum->shape[axis] != (is_halved ? length / 2 + 1 : length))
            return false;
        if (axis < first)
            fft->batch *= length;
        else
            fft->sizes[axis - first] = length;
    }
    return true;
}

plw_status plw_tensor_fft(plw_tensor output, plw_tensor input, plw_stream stream, size_t rank,
                          bool is_inverse)
{
    plw_session *session = output.session;
    plw_fft_form fft = {
        .direction = is_inverse ? 1 : -1, .rank = (int64_t)rank, .batch = 1, .is_packed = true};
    side in, out;
    uint64_t handle;
    PLW_TRY(find_side(session, input, &in));
    PLW_TRY(find_side(session, output, &out));
    if (session->version < PLW_VERSION_WITH_CALLS)
        return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED,
                        "this server is too old to have Fourier transforms");
    PLW_TRY(find_type(session, in.extent.dtype, out.extent.dtype, &fft.type));
    if (!measure(&in, &out, &fft))
        return plw_invalid(session, "the shapes do not suit a transform of %zu axes", rank);
    PLW_TRY(plw_stream_resolve(session, stream, out.extent.device, &handle));

    fft.in.start = (plw_pointer){in.extent.storage, in.extent.offset};
    fft.out.start = (plw_pointer){out.extent.storage, out.extent.offset};
    plw_record call = PLW_MESSAGE(call, out.extent.device, handle, PLW_ROUTINE_fft);
    size_t form = plw_record_size(&call);
    PLW_TRY(plw_session_queue(session, plw_with_payload(call, &fft, sizeof fft)));
    PLW_TRY(plw_recording_note_extent(session, &in.extent,
                                      form + offsetof(plw_fft_form, in.start.position)));
    PLW_TRY(plw_recording_note_extent(session, &out.extent,
                                      form + offsetof(plw_fft_form, out.start.position)));
    plw_session_send_early(session);
    return PLW_OK;
}
