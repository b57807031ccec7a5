#include "native/backends/cuda/routines/cufft.h"

#include <cufft.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define CUFFT_FUNCTIONS(X)                                                                         \
    X(cufftCreate)                                                                                 \
    X(cufftDestroy)                                                                                \
    X(cufftSetAutoAllocation)                                                                      \
    X(cufftMakePlanMany64)                                                                         \
    X(cufftSetStream)                                                                              \
    X(cufftSetWorkArea)                                                                            \
    X(cufftExecC2C)                                                                                \
    X(cufftExecR2C)                                                                                \
    X(cufftExecC2R)                                                                                \
    X(cufftExecZ2Z)                                                                                \
    X(cufftExecD2Z)                                                                                \
    X(cufftExecZ2D)

typedef struct cufft_library {
    CUFFT_FUNCTIONS(PLW_CUDA_MEMBER)
} cufft_library;

#define REQUIRED(function) PLW_CUDA_SYMBOL(cufft_library, function)

/* Plans are slow to make and hold device memory, so the latest few are kept. */
enum {
    PLANS_MAX = 32,
    RADIX_MAX = 127,
    POLL_MICROSECONDS = 100
};

typedef struct kept_plan {
    plw_native_stream *stream;
    CUcontext context;
    plw_fft_form shape; /* without pointers and direction */
    cufftHandle handle;
    size_t work_size;
    uint64_t tables_size;
    uint64_t last_use; /* zero in a free slot */
} kept_plan;

static cufft_library cufft;
static bool is_open;
static kept_plan plans[PLANS_MAX];
static uint64_t use_count;

static plw_status check(cufftResult result, plw_native_stream *stream, plw_error *error)
{
    if (result == CUFFT_SUCCESS)
        return PLW_OK;
    plw_status status = PLW_ERROR_LAUNCH_ERROR;
    if (result == CUFFT_ALLOC_FAILED)
        status = PLW_ERROR_OUT_OF_MEMORY;
    else if (result == CUFFT_NOT_SUPPORTED || result == CUFFT_INVALID_SIZE)
        status = PLW_ERROR_UNSUPPORTED;
    char text[32];
    snprintf(text, sizeof text, "its result %d", (int)result);
    return plw_cuda_library_failed(stream, status, "cuFFT", text, error);
}

/* Its work may still be running, and it must be destroyed in its own context. Destroying it frees
 * memory, so the driver would wait for that work in any case. */
static plw_status discard(kept_plan *plan, const plw_cuda_device *current, plw_error *error)
{
    CUresult result = plw_cuda.cuCtxSetCurrent(plan->context);
    while (result == CUDA_SUCCESS &&
           plw_cuda.cuStreamQuery((CUstream)plan->stream) == CUDA_ERROR_NOT_READY)
        usleep(POLL_MICROSECONDS);
    if (result == CUDA_SUCCESS)
        cufft.cufftDestroy(plan->handle);
    plan->last_use = 0;
    plw_cuda.cuCtxSetCurrent(current->context);
    return plw_cuda_check(result, "freeing an old plan of cuFFT's", error);
}

static cufftResult make(kept_plan *plan)
{
    const plw_fft_form *fft = &plan->shape;
    long long sizes[3], in_room[3], out_room[3];
    for (int i = 0; i < fft->rank; i++) {
        sizes[i] = fft->sizes[i];
        /* The first room moves nothing, but cuFFT wants it to be large enough. */
        in_room[i] = i == 0 ? sizes[0] : fft->in.room[i];
        out_room[i] = i == 0 ? sizes[0] : fft->out.room[i];
    }
    cufftResult result = cufft.cufftCreate(&plan->handle);
    if (result != CUFFT_SUCCESS)
        return result;
    result = cufft.cufftSetAutoAllocation(plan->handle, false);
    if (result == CUFFT_SUCCESS)
        result = cufft.cufftMakePlanMany64(
            plan->handle, (int)fft->rank, sizes, fft->is_packed ? NULL : in_room, fft->in.stride,
            fft->in.distance, fft->is_packed ? NULL : out_room, fft->out.stride, fft->out.distance,
            (cufftType)fft->type, fft->batch, &plan->work_size);
    if (result == CUFFT_SUCCESS)
        result = cufft.cufftSetStream(plan->handle, (cudaStream_t)plan->stream);
    if (result != CUFFT_SUCCESS)
        cufft.cufftDestroy(plan->handle);
    return result;
}

/* cuFFT cannot be asked. An axis is given a factor for each element or, if it may need Bluestein's
 * method, a chirp and a filter of up to four times its length. */
static uint64_t tables_size(const plw_fft_form *fft)
{
    uint64_t count = 0;
    for (int i = 0; i < fft->rank; i++) {
        int64_t rest = fft->sizes[i];
        for (int64_t factor = 2; factor <= RADIX_MAX; factor++) {
            while (rest % factor == 0)
                rest /= factor;
        }
        count += (rest == 1 ? 1 : 5) * fft->sizes[i];
    }
    return count * plw_element_size(fft->type & PLW_FFT_DOUBLE ? PLW_ELEMENT_Z : PLW_ELEMENT_C);
}

static plw_fft_form shape_of(plw_fft_form fft)
{
    fft.in.start = fft.out.start = (plw_pointer){0};
    fft.direction = 0;
    return fft;
}

static bool is_for(const kept_plan *plan, const plw_native_stream *stream,
                   const plw_fft_form *shape)
{
    return plan->last_use && plan->stream == stream && !memcmp(&plan->shape, shape, sizeof *shape);
}

/* The shape's plan, or else the one that must give way to it. */
static kept_plan *slot_for(const plw_native_stream *stream, const plw_fft_form *shape)
{
    kept_plan *oldest = plans;
    for (kept_plan *plan = plans; plan < plans + PLANS_MAX; plan++) {
        if (is_for(plan, stream, shape))
            return plan;
        oldest = plan->last_use < oldest->last_use ? plan : oldest;
    }
    return oldest;
}

static plw_status find_plan(const plw_cuda_device *device, plw_native_stream *stream,
                            plw_fft_form fft, kept_plan **out, plw_error *error)
{
    const plw_fft_form shape = shape_of(fft);
    kept_plan *plan = *out = slot_for(stream, &shape);
    if (!is_for(plan, stream, &shape)) {
        if (plan->last_use)
            PLW_TRY(discard(plan, device, error));
        *plan = (kept_plan){stream, device->context, shape, .tables_size = tables_size(&shape)};
        PLW_TRY(check(make(plan), stream, error));
    }
    plan->last_use = ++use_count;
    return PLW_OK;
}

uint64_t plw_cufft_plans_size(const plw_cuda_device *device, plw_native_stream *stream,
                              const plw_fft_form *next)
{
    const kept_plan *replaced = NULL;
    uint64_t size = 0;
    if (next) {
        const plw_fft_form shape = shape_of(*next);
        replaced = slot_for(stream, &shape);
        size = tables_size(next);
    }
    for (const kept_plan *plan = plans; plan < plans + PLANS_MAX; plan++) {
        if (plan != replaced && plan->last_use && plan->context == device->context)
            size += plan->tables_size;
    }
    return size;
}

plw_status plw_cufft_plan(const plw_cuda_device *device, plw_native_stream *stream,
                          const plw_fft_form *fft, uint64_t *scratch_size, plw_error *error)
{
    static const plw_symbol symbols[] = {CUFFT_FUNCTIONS(REQUIRED)};
    static const plw_cuda_library library = {
        "cuFFT", {"libcufft.so.12", "libcufft.so.11"}, symbols, PLW_COUNT(symbols)};
    if (!is_open)
        PLW_TRY(plw_cuda_open_library(device, &library, &cufft, error));
    is_open = true;
    kept_plan *plan;
    PLW_TRY(find_plan(device, stream, *fft, &plan, error));
    *scratch_size = plan->work_size;
    return PLW_OK;
}

static cufftResult execute(cufftHandle plan, const plw_fft_form *fft)
{
    void *in = plw_pointer_address(fft->in.start), *out = plw_pointer_address(fft->out.start);
    switch (fft->type) {
    case CUFFT_C2C:
        return cufft.cufftExecC2C(plan, in, out, (int)fft->direction);
    case CUFFT_R2C:
        return cufft.cufftExecR2C(plan, in, out);
    case CUFFT_C2R:
        return cufft.cufftExecC2R(plan, in, out);
    case CUFFT_Z2Z:
        return cufft.cufftExecZ2Z(plan, in, out, (int)fft->direction);
    case CUFFT_D2Z:
        return cufft.cufftExecD2Z(plan, in, out);
    default:
        return cufft.cufftExecZ2D(plan, in, out);
    }
}

plw_status plw_cufft_run(const plw_cuda_device *device, plw_native_stream *stream,
                         const plw_fft_form *fft, void *scratch, plw_error *error)
{
    kept_plan *plan;
    PLW_TRY(find_plan(device, stream, *fft, &plan, error));
    if (scratch)
        PLW_TRY(check(cufft.cufftSetWorkArea(plan->handle, scratch), stream, error));
    return check(execute(plan->handle, fft), stream, error);
}
