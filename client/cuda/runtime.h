/* The CUDA runtime API on our client: what a program's imports do. It has a session to itself. As
 * WebAssembly it is a 32-bit instance, and the program is a 64-bit one that is not trusted, so each
 * address is only a number here. A native program links it, and enters it one thread at a time.
 *
 * A call fails in one of two ways. What CUDA would report is its cudaError_t, a fault included.
 * What ends the session, or cannot be done right, ends the run with the reason. */
#ifndef PLW_CUDA_RUNTIME_H
#define PLW_CUDA_RUNTIME_H

#include "client/core/module.h"
#include "client/core/tensor.h"
#include "client/cuda/include/driver_types.h"

typedef uint64_t plw_address;
typedef plw_address __plw_address;
#include "client/cuda/guest/__plw_abi.h"

#ifdef __wasm__
#define PLW_TO_PROGRAM(name) __attribute__((export_name("cuda." #name)))
#define PLW_FROM_LOADER(name) __attribute__((import_module("loader"), import_name(#name)))
#else
#define PLW_TO_PROGRAM(name)
#define PLW_FROM_LOADER(name)
#endif

/* Declares plw_cuda_launch() and the rest, and exports each as "cuda.launch". */
#define PLW_IMPORT(module, result, name, parameters)                                               \
    PLW_TO_PROGRAM(name) result plw_cuda_##name parameters;
#include "client/cuda/guest/__plw_imports.def"

#define CUDA_TRY(call)                                                                             \
    do {                                                                                           \
        int cuda_try_error = (call);                                                               \
        if (cuda_try_error != cudaSuccess)                                                         \
            return cuda_try_error;                                                                 \
    } while (0)

static inline int plw_cudart_first_error(int earlier, int later)
{
    return earlier != cudaSuccess ? earlier : later;
}

enum {
    PLW_CUDART_DEVICES_MAX = 16
};

typedef struct plw_cudart {
    plw_session *session;
    plw_context devices[PLW_CUDART_DEVICES_MAX];
    bool has_work[PLW_CUDART_DEVICES_MAX];
    bool is_used[PLW_CUDART_DEVICES_MAX]; /* it has been current since its last reset */
    int device_count;
    /* The caller's current device, and a number for its thread. */
    int device;
    uint32_t thread;
    bool is_checked;
    bool has_stream_per_thread; /* it was built with -default-stream per-thread */
    /* A solution that is being evaluated, whose session also holds its arguments. */
    bool is_solution;
    bool is_recording_graph;
    /* Else a fault is an error code, and the program goes on. */
    bool ends_at_fault;
    /* What a fault has left, until cudaDeviceReset. The session's objects are then gone. */
    int sticky_error;
    /* A likely cause, to be added to the message of a fault. */
    plw_error suspicion;
    bool has_unmapped; /* pinned memory, at the last launch */
    /* For an evaluation: the first call that was refused, and whether device data was read. */
    plw_error refusal;
    bool has_read_back;
    uint64_t request_before_work; /* the latest request, when work was last queued */
} plw_cudart;

extern plw_cudart cudart;

/* The loader supplies these. The first three are false for a range outside the program's memory. */
PLW_FROM_LOADER(holds) bool plw_program_holds(plw_address start, uint64_t size);
PLW_FROM_LOADER(read) bool plw_program_read(plw_address from, void *to, size_t size);
PLW_FROM_LOADER(write) bool plw_program_write(plw_address to, const void *from, size_t size);
PLW_FROM_LOADER(print) void plw_program_print(const char *text, size_t size);
PLW_FROM_LOADER(warn) void plw_program_warn(const char *text);
PLW_FROM_LOADER(end)
_Noreturn void plw_program_end(plw_status status, plw_reason reason, const char *cause);

/* Each is cudaErrorInvalidValue for a pointer that is null or not the program's. */
int plw_cudart_take(plw_address from, void *to, size_t size);
int plw_cudart_give(plw_address to, const void *from, size_t size);
int plw_cudart_give_word(plw_address to, uint32_t word);
/* A pointer, a handle or a size_t. */
int plw_cudart_give_long(plw_address to, uint64_t value);

_Noreturn void plw_cudart_fail(plw_status status, const char *format, ...) PLW_PRINTF(2);

/* Copies a text from the program's memory. The caller frees it. */
char *plw_cudart_take_text(plw_address start);

/* Prints a line of ours on the program's standard error. */
void plw_cudart_warn(const char *format, ...) PLW_PRINTF(1);

/* The cause of a failure as a program's user is told it. It lasts until the next call. */
const char *plw_cudart_explain(plw_status status, const char *cause);

/* Turns the status of a call to the client into CUDA's, or ends the run. After a fault, each
 * failure is the sticky error. */
int plw_cudart_check(plw_status status);

/* Ends the run if a call failed for any cause but a fault, which the program's next call reports.
 * So it is not for a call whose result is needed. */
void plw_cudart_insist(plw_status status);

/* Each ends the run if memory has run out. The second adds a zeroed item to an array that grows
 * only by it. */
void *plw_cudart_allocate(size_t size);
void *plw_cudart_grow(void *items, size_t count, size_t item_size);
#define PLW_APPEND(items, count)                                                                   \
    ((items) = plw_cudart_grow((void *)(items), count, sizeof *(items)), &(items)[(count)++])

/* The session is open, and `device` names the program's first, or is NULL for the default place.
 * Kernels and variables may be registered before this, but for managed variables. */
void plw_cudart_begin(plw_session *session, const char *device, bool is_checked);

/* Waits for the work that the program left running, which may yet print or fault. */
void plw_cudart_end(void);

/* Defined in devices.c. */
void plw_cudart_choose_devices(const char *device);
int plw_cudart_check_device(int device);
const plw_device_properties *plw_cudart_properties(int device);
const plw_device *plw_cudart_device(int device);
uint32_t plw_cudart_attribute(int device, cudaDeviceAttr attribute);

/* Defined in limits.c. Gives a device the limits that a program starts with. */
void plw_cudart_begin_limits(int device);

#endif
