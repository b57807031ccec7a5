/* The functions of protocol/routines/blas_forms.h. Each fills a call with its arguments. */
#include "__plw_blas.h"
#include "protocol/routines/prototypes.h"

namespace
{
/* The host's small arrays, as they lie in the handle's staging memory. */
struct staged_bytes {
    alignas(16) char bytes[128];
};

class blas_call
{
  public:
    plw_call call = {};

    blas_call(cublasHandle_t handle, plw_routine routine) : handle(handle)
    {
        call.routine = routine;
        call.has_device_scalars = handle->pointer_mode == CUBLAS_POINTER_MODE_DEVICE;
    }

    void add_scalar(plw_scalar &member, const void *given, size_t size)
    {
        lacks_scalar |= !__plw_set_scalar(call, member, given, size);
    }

    void add_array(plw_pointer &member, const void *given, plw_operand_use access, size_t size)
    {
        member = __plw_pointer_to(given);
        if (access < PLW_USE_READ_SCALARS || call.has_device_scalars)
            return;
        lacks_scalar |= !given;
        arrays[array_count++] = {&member, const_cast<void *>(given), used, size,
                                 access != PLW_USE_READ_SCALARS};
        if (given && access != PLW_USE_RESULT) {
            memcpy(staged.bytes + used, given, size);
            uploads = true;
        }
        downloads |= access != PLW_USE_READ_SCALARS;
        used += (size + 15) / 16 * 16;
    }

    cublasStatus_t run()
    {
        if (lacks_scalar)
            return CUBLAS_STATUS_INVALID_VALUE;
        if (array_count == 0)
            return __plw_blas_status(__plw_call(call, handle->stream));
        if (!handle->staging && cudaMalloc(&handle->staging, sizeof staged) != cudaSuccess)
            return CUBLAS_STATUS_ALLOC_FAILED;
        return __plw_blas_status(run_staged());
    }

  private:
    struct host_array {
        plw_pointer *member;
        void *host;
        size_t offset, size;
        bool is_written;
    };

    cublasHandle_t handle;
    host_array arrays[5];
    size_t array_count = 0, used = 0;
    staged_bytes staged = {};
    bool lacks_scalar = false, uploads = false, downloads = false;

    cudaError_t upload() const
    {
        char *to = handle->staging;
        const staged_bytes from = staged;
        return __plw_enqueue(handle->stream, [to, from](cudaStream_t stream) {
            return cudaMemcpyAsync(to, &from, sizeof from, cudaMemcpyHostToDevice, stream);
        });
    }

    cudaError_t run_staged()
    {
        call.has_device_scalars = true;
        for (size_t i = 0; i < array_count; i++)
            *arrays[i].member = __plw_pointer_to(handle->staging + arrays[i].offset);
        if (uploads)
            __PLW_TRY(upload());
        __PLW_TRY(__plw_call(call, handle->stream));
        handle->is_staging_busy = !downloads;
        if (!downloads)
            return cudaSuccess;
        /* A result cannot be waited for, and this fails as CUDA would have it. */
        if (__plw_is_captured(handle->stream))
            return cudaStreamSynchronize(handle->stream);
        /* A copy to pageable memory has arrived when it returns. */
        __PLW_TRY(cudaMemcpyAsync(&staged, handle->staging, used, cudaMemcpyDeviceToHost,
                                  handle->stream));
        for (size_t i = 0; i < array_count; i++) {
            if (arrays[i].is_written)
                memcpy(arrays[i].host, staged.bytes + arrays[i].offset, arrays[i].size);
        }
        return cudaSuccess;
    }
};

/* Each form's own rules, beyond those of its list. False refuses the call. */
template <class Form> bool adjust(const plw_call &, Form &)
{
    return true;
}

template <class Form> bool skip_unless_forward(Form &form)
{
    if (form.incx <= 0) {
        form.n = 0;
        form.incx = 1;
    }
    return true;
}

bool adjust(const plw_call &, plw_reduce_form &form)
{
    return skip_unless_forward(form);
}

bool adjust(const plw_call &, plw_scal_form &form)
{
    return skip_unless_forward(form);
}

/* A term whose factor is zero need have no matrix, and one that is also the output must lie as
 * that does. */
bool adjust_term(const plw_call &call, const plw_geam_form &form, const plw_scalar &factor,
                 plw_pointer &matrix, int64_t &operation, int64_t &leading)
{
    bool is_unused = call.has_device_scalars ? matrix.position == 0 : __plw_is_zero(factor);
    if (is_unused) {
        matrix = form.c;
        operation = PLW_AS_STORED;
        leading = form.ldc;
    }
    return matrix.position != form.c.position || form.m == 0 || form.n == 0 ||
           (operation == PLW_AS_STORED && leading == form.ldc);
}

bool adjust(const plw_call &call, plw_geam_form &form)
{
    return adjust_term(call, form, form.alpha, form.a, form.transa, form.lda) &&
           adjust_term(call, form, form.beta, form.b, form.transb, form.ldb);
}
} // namespace

/* Only the small arrays' extents are needed here. */
#define PLAIN(count) (count)
#define STEPS(...) 0
#define COLUMNS(...) 0
#define EACH(...) 0

/* clang-format off */
#define ADD(kind, ...) ADD_##kind(__VA_ARGS__);
#define ADD_INTEGER(rule, name) arguments.name = name
#define ADD_SCALAR(Type, name) made.add_scalar(arguments.name, name, sizeof(PLW_TYPE_##Type))
#define ADD_ARRAY(Type, access, name, extent) \
    made.add_array(arguments.name, name, PLW_USE_##access, sizeof(PLW_TYPE_##Type) * size_t(extent))

#define DEFINE(function, name, form, T, U) \
    cublasStatus_t function(cublasHandle_t handle PLW_FORM_##form(PLW_DECLARE, T, U)) \
    { \
        if (!handle) \
            return CUBLAS_STATUS_NOT_INITIALIZED; \
        blas_call made(handle, PLW_ROUTINE_##name); \
        plw_##form##_form &arguments = made.call.as.form; \
        PLW_FORM_##form(ADD, T, U) \
        return adjust(made.call, arguments) ? made.run() : CUBLAS_STATUS_INVALID_VALUE; \
    }
#define PLW_BLAS(name, fortran, form, T, U) extern "C" DEFINE(cublas##name, name, form, T, U)
#define PLW_BLAS_SHORT(name, form, T, U) DEFINE(__plw_##name, name, form, T, U)
#include "protocol/routines/routines.def"
