/* The runtime API's errors. */
#include "__plw_capture.h"

thread_local __plw_caller_state __plw_caller;
static int sticky_error;

static bool is_sticky(int error)
{
    return error == cudaErrorIllegalAddress || error == cudaErrorAssert ||
           (error >= cudaErrorHardwareStackError && error <= cudaErrorLaunchFailure);
}

cudaError_t __plw_note(int error)
{
    __plw_caller.has_called_runtime |= !__plw_caller.is_in_driver;
    if (is_sticky(error))
        __atomic_store_n(&sticky_error, error, __ATOMIC_RELAXED);
    else if (error != cudaSuccess && error != cudaErrorNotReady && !__plw_caller.is_in_driver)
        __plw_caller.last_error = static_cast<cudaError_t>(error);
    return static_cast<cudaError_t>(error);
}

cudaError_t __plw_sticky_error()
{
    return static_cast<cudaError_t>(__atomic_load_n(&sticky_error, __ATOMIC_RELAXED));
}

cudaError_t cudaPeekAtLastError()
{
    const cudaError_t sticky = __plw_sticky_error();
    return sticky != cudaSuccess ? sticky : __plw_caller.last_error;
}

cudaError_t cudaGetLastError()
{
    const cudaError_t error = cudaPeekAtLastError();
    __plw_caller.last_error = cudaSuccess;
    return error;
}

cudaError_t cudaDeviceReset()
{
    if (__plw_capture_forget_device)
        __plw_capture_forget_device();
    __atomic_store_n(&sticky_error, cudaSuccess, __ATOMIC_RELAXED);
    __plw_caller.last_error = cudaSuccess;
    return __plw_note(__plw_cuda_device_reset());
}

const char *cudaGetErrorName(cudaError_t error)
{
    switch (error) {
#define PLW_ERROR(name, value, text)                                                               \
    case name:                                                                                     \
        return #name;
#include <__plw_errors.def>
    }
    return "unrecognized error code";
}

const char *cudaGetErrorString(cudaError_t error)
{
    switch (error) {
#define PLW_ERROR(name, value, text)                                                               \
    case name:                                                                                     \
        return text;
#include <__plw_errors.def>
    }
    return cudaGetErrorName(error);
}
