/* What a kind of device must supply. Backends translate and do not validate: the worker has
 * checked every handle, range and launch shape, pools memory, and orders streams.
 *
 * One thread makes all calls, though for several devices in turn. No call waits for earlier work
 * unless the runtime leaves no choice, and a device's traits say where that is. The worker ends by
 * exiting, so a device that has been used is never closed.
 * What kernels print goes to this process's standard output, before a later event is seen as done.
 * PLW_ERROR_DEVICE_FAULT from any call means that the device's state is lost, and ends the worker.
 */
#ifndef PLW_BACKENDS_BACKEND_H
#define PLW_BACKENDS_BACKEND_H

#include "native/backends/textures.h"
#include "protocol/attributes.h"
#include "protocol/routines/survey.h"
#include "protocol/signature.h"
#include "protocol/support/error.h"

/* Each backend casts these to and from types of its own. Any of them may be NULL. */
typedef struct plw_native_runtime plw_native_runtime;
typedef struct plw_native_device plw_native_device;
typedef struct plw_native_memory plw_native_memory;
typedef struct plw_native_stream plw_native_stream;
typedef struct plw_native_event plw_native_event;
typedef struct plw_native_module plw_native_module;
typedef struct plw_native_kernel plw_native_kernel;
typedef struct plw_native_graph plw_native_graph;

typedef struct plw_runtime_info {
    char type[PLW_TYPE_NAME_SIZE]; /* of its places: "gpu" */
    char version[64];              /* for people: "CUDA 13.0" */
    uint32_t device_count;         /* a runtime without devices has still loaded */
} plw_runtime_info;

/* Arrives zeroed; what a runtime cannot tell stays zero. */
typedef struct plw_device_info {
    char name[256];
    char architecture[64]; /* what its compiler is told: "sm_90" */
    char language[16];     /* "cuda" or "opencl"; empty if it runs no kernels */
    uint64_t total_memory;
    uint32_t major;
    uint32_t minor;
    uint32_t multi_processor_count;
    uint32_t warp_size;
    uint32_t max_threads_per_block;
    uint32_t max_block[3];
    uint32_t max_grid[3];
    uint32_t max_shared_bytes;
    bool times_events;
    uint32_t attributes[PLW_ATTRIBUTE_COUNT]; /* by CUDA's numbers for them */
    bool tells_occupancy;
    /* Its context is slow to make, keeps no other process out, and can be closed. */
    bool is_worth_warming;
    bool is_integrated; /* it has no memory of its own, and takes the host's */
    bool is_cpu;        /* its kernels are native code in the worker */
} plw_device_info;

/* A position inside one allocation. */
typedef struct plw_memory_ref {
    plw_native_memory *memory;
    uint64_t offset;
} plw_memory_ref;

/* What the worker offers to a device. The first two are safe in any thread and in a signal handler.
 */
typedef struct plw_backend_host {
    /* Says that an event may have completed. */
    void (*wake)(void);
    /* Ends the worker with `device_fault` and this sentence. Does not return. */
    void (*fault)(plw_reason reason, const char *message);

    /* Says, in any thread and before a later event is done, that the launch with this ticket was
     * given up and has harmed nothing. The client hears of it, and all other work goes on. */
    void (*abandon)(uint64_t ticket, const plw_error *failure);
    /* These two are for `launch` and `run_call`. The first visits the live storages that the host
     * can address, and the second gives what the worker may hold beside them, in bytes. */
    void (*list_tensors)(void (*visit)(void *context, plw_memory_ref start, uint64_t size),
                         void *context);
    uint64_t (*memory_limit)(void);
} plw_backend_host;

/* What an open device can do. Arrives zeroed. */
typedef struct plw_device_traits {
    /* The sum of the pattern sizes that `fill` takes. Other fills are done by upload. */
    unsigned fill_widths;
    /* plw_memory_address() can be read and written by the host while no work uses it. */
    bool host_addressable;
    /* `allocate` gives zeroed memory. */
    bool allocates_zeroed;
    /* The backend calls `wake` after an event completes, so the worker need not poll. */
    bool wakes;
    /* `release`, `allocate_pinned`, `load_module` and `unload_module` may wait for all of the
     * device's work. */
    bool synchronizes;
    /* A stream takes this many launches, each with an event, before a call has to wait for room.
     * Zero if it takes any number. */
    uint32_t queue_depth;
} plw_device_traits;

/* For backends whose plw_native_memory is the device address itself. */
static inline void *plw_memory_address(plw_memory_ref ref)
{
    return (char *)ref.memory + ref.offset;
}

typedef struct plw_launch_pointer {
    uint32_t position;     /* in the argument bytes */
    plw_memory_ref target; /* its memory is NULL for an empty tensor */
    uint64_t size;         /* of the tensor that begins there */
} plw_launch_pointer;

/* Valid only during the call. No dimension is zero. */
typedef struct plw_launch {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t shared_bytes;
    /* Laid out by `parameters`, 16-byte aligned, with plw_memory_address() at each pointer. */
    const void *arguments;
    uint32_t arguments_size;
    const plw_field *parameters;
    uint32_t parameter_count;
    const plw_launch_pointer *pointers;
    uint32_t pointer_count;
    uint64_t ticket; /* for the host's `abandon` */
    /* Only on a device that has the attribute, with no more blocks than it holds, and in no graph.
     */
    bool is_cooperative;
} plw_launch;

/* Arrives zeroed; what a runtime cannot tell stays zero. */
typedef struct plw_kernel_resources {
    uint32_t registers; /* per thread */
    uint32_t static_shared_bytes;
    uint32_t local_bytes; /* per thread */
    uint32_t max_threads_per_block;
} plw_kernel_resources;

typedef struct plw_backend {
    /* Opens the vendor's library. `path` is a plugin's, and NULL for other backends. A failure is
     * PLW_ERROR_BACKEND_UNAVAILABLE, with a sentence that says why and what to do. */
    plw_status (*load)(const char *path, plw_native_runtime **runtime, plw_runtime_info *info,
                       plw_error *error);
    plw_status (*describe)(plw_native_runtime *runtime, uint32_t ordinal, plw_device_info *info,
                           plw_error *error);
    /* Optional. cuDNN's or MIOpen's version in Paddle's encoding, or zero without the library. */
    uint32_t (*dnn_version)(plw_native_runtime *runtime);
    /* `host` outlives the device. */
    plw_status (*open)(plw_native_runtime *runtime, uint32_t ordinal, const plw_backend_host *host,
                       plw_native_device **device, plw_device_traits *traits, plw_error *error);
    /* Optional. Undoes one `open`; the device stays usable if it has had another. */
    void (*close)(plw_native_device *device);

    /* Sizes are multiples of 256 and not zero. Memory is released only when no work uses it. */
    plw_status (*allocate)(plw_native_device *device, uint64_t size, plw_native_memory **memory,
                           plw_error *error);
    void (*release)(plw_native_device *device, plw_native_memory *memory, uint64_t size);
    /* Optional. */
    plw_status (*free_memory)(plw_native_device *device, uint64_t *bytes, plw_error *error);
    /* Optional; without it, staging comes from malloc. Pinned memory is kept for good. */
    plw_status (*allocate_pinned)(plw_native_device *device, size_t size, void **bytes,
                                  plw_error *error);
    /* Optional, both or neither. Lets the kernels of all the runtime's devices use whole pages of
     * this process, at the address that they have here. A device that cannot is
     * PLW_ERROR_UNSUPPORTED. Pages are unshared as they were shared, when no work uses them. */
    plw_status (*share_host)(plw_native_device *device, void *pages, uint64_t size,
                             plw_error *error);
    void (*unshare_host)(plw_native_device *device, void *pages, uint64_t size);

    /* Streams run in order and apart from each other. They are kept for good, and reused. */
    plw_status (*create_stream)(plw_native_device *device, bool high_priority,
                                plw_native_stream **stream, plw_error *error);

    /* Queued on the stream. Sizes are not zero, and ranges do not overlap. Host bytes are staging
     * memory, which the worker leaves alone until an event recorded later has completed. */
    plw_status (*upload)(plw_native_device *device, plw_native_stream *stream, plw_memory_ref to,
                         const void *from, size_t size, plw_error *error);
    plw_status (*download)(plw_native_device *device, plw_native_stream *stream, void *to,
                           plw_memory_ref from, size_t size, plw_error *error);
    plw_status (*copy)(plw_native_device *device, plw_native_stream *stream, plw_memory_ref to,
                       plw_memory_ref from, uint64_t size, plw_error *error);
    /* Optional. The offset and size are multiples of `width`; `pattern` lasts for the call only. */
    plw_status (*fill)(plw_native_device *device, plw_native_stream *stream, plw_memory_ref to,
                       uint64_t size, const void *pattern, unsigned width, plw_error *error);
    /* Optional; without it, a copy from another device of the runtime goes through the host. The
     * worker has ordered the stream after the source's, with `wait_event` across the devices. */
    plw_status (*copy_peer)(plw_native_device *device, plw_native_stream *stream, plw_memory_ref to,
                            plw_native_device *source, plw_memory_ref from, uint64_t size,
                            plw_error *error);
    /* Optional. Says whether the device's kernels can use the memory of another of the runtime.
     * With `opens` they then may, for good. */
    plw_status (*reach_peer)(plw_native_device *device, plw_native_device *peer, bool opens,
                             bool *can, plw_error *error);

    /* Events are kept for good. One is recorded again only after it has completed, and is timed
     * only where the device `times_events`. */
    plw_status (*create_event)(plw_native_device *device, bool timed, plw_native_event **event,
                               plw_error *error);
    plw_status (*record_event)(plw_native_device *device, plw_native_stream *stream,
                               plw_native_event *event, plw_error *error);
    /* Polling this must be enough for the work to finish. A runtime that cannot query may wait. */
    plw_status (*query_event)(plw_native_device *device, plw_native_event *event, bool *done,
                              plw_error *error);
    /* Needed where failed work can look unfinished to `query_event`. The worker then waits here
     * for an event that is long in coming, to learn which it is. */
    plw_status (*await_event)(plw_native_device *device, plw_native_event *event, plw_error *error);
    /* Optional. A number that grows whenever the stream finishes any piece of work. With it each
     * kernel is timed by itself, and not as one of a group. */
    uint64_t (*count_finished)(plw_native_device *device, plw_native_stream *stream);
    /* Optional; without it the worker waits on the host. Holds the stream for the event's present
     * record, whatever is recorded later. The event is the device's own, unless the backend has
     * `copy_peer`: then it may be that of any device of the runtime. */
    plw_status (*wait_event)(plw_native_device *device, plw_native_stream *stream,
                             plw_native_event *event, plw_error *error);
    /* Needed where the device `times_events`. Both events have completed. */
    plw_status (*elapsed_time)(plw_native_device *device, plw_native_event *start,
                               plw_native_event *end, double *milliseconds, plw_error *error);

    /* Needed where the device has a language. `code` is what the backend's compiler made. It is
     * 16-byte aligned, followed by a zero byte, and lasts for the call only. */
    plw_status (*load_module)(plw_native_device *device, const void *code, size_t size,
                              plw_native_module **module, plw_error *error);
    /* Called when no work uses the module. Frees its kernels too. */
    void (*unload_module)(plw_native_device *device, plw_native_module *module);
    /* `signature` lasts as long as the module. */
    plw_status (*find_kernel)(plw_native_device *device, plw_native_module *module,
                              const plw_kernel_signature *signature, plw_native_kernel **kernel,
                              plw_error *error);
    /* A launch that the device refuses is PLW_ERROR_LAUNCH_ERROR. */
    plw_status (*launch)(plw_native_device *device, plw_native_stream *stream,
                         plw_native_kernel *kernel, const plw_launch *launch, plw_error *error);
    /* Needed where the device has a `queue_depth`. Refuses what `launch` would, and runs nothing.
     */
    plw_status (*check_launch)(plw_native_device *device, plw_native_kernel *kernel,
                               const plw_launch *launch, plw_error *error);
    /* Needed where the device `tells_occupancy`: how many such blocks a multiprocessor holds at
     * once. */
    plw_status (*occupancy)(plw_native_device *device, plw_native_kernel *kernel, uint32_t threads,
                            uint32_t shared_bytes, uint32_t *blocks, plw_error *error);
    /* Optional. */
    plw_status (*describe_kernel)(plw_native_device *device, plw_native_kernel *kernel,
                                  plw_kernel_resources *resources, plw_error *error);
    /* Needed where the compiler reports globals. The memory lasts as long as the module. */
    plw_status (*find_global)(plw_native_device *device, plw_native_module *module,
                              const plw_global_signature *signature, plw_memory_ref *memory,
                              uint64_t *size, plw_error *error);

    /* Optional, both or neither. The call has been surveyed, writes something, and has the device's
     * addresses. Planning says how much scratch memory it needs, which is not zeroed. Without the
     * library, or for what that lacks, it is PLW_ERROR_UNSUPPORTED, with a sentence that says what
     * to install. Running queues a call that was planned, though others may have been since. */
    plw_status (*plan_call)(plw_native_device *device, plw_native_stream *stream,
                            const plw_call *call, uint64_t *scratch_size, plw_error *error);
    plw_status (*run_call)(plw_native_device *device, plw_native_stream *stream,
                           const plw_call *call, void *scratch, plw_error *error);
    /* Optional. The device memory that all kept plans will hold, once this call is planned. */
    uint64_t (*plans_size)(plw_native_device *device, plw_native_stream *stream,
                           const plw_call *call);

    /* Optional, both or neither. The device memory that the runtime must take, and will then keep,
     * before it can run the kernel or, if that is NULL, BLAS on the stream. */
    uint64_t (*workspace_lacked)(plw_native_device *device, plw_native_stream *stream,
                                 plw_native_kernel *kernel);
    plw_status (*add_workspace)(plw_native_device *device, plw_native_stream *stream,
                                plw_native_kernel *kernel, plw_error *error);

    /* Optional, both or neither. */
    plw_status (*get_limit)(plw_native_device *device, plw_kernel_limit kind, uint64_t *value,
                            plw_error *error);
    plw_status (*set_limit)(plw_native_device *device, plw_kernel_limit kind, uint64_t value,
                            plw_error *error);
    /* Optional. The device memory that setting it would take, beyond what is counted already. */
    uint64_t (*limit_cost)(plw_native_device *device, plw_kernel_limit kind, uint64_t value);

    /* Optional, all or none. A graph is a chain of launches that is submitted in one call. Launches
     * are set in order from position zero; once the graph has run, a position may be set again,
     * with the same kernel, and that leaves runs which are already queued as they were. A graph is
     * destroyed when no work uses it. */
    plw_status (*create_graph)(plw_native_device *device, plw_native_graph **graph,
                               plw_error *error);
    plw_status (*set_graph_launch)(plw_native_device *device, plw_native_graph *graph,
                                   uint32_t position, plw_native_kernel *kernel,
                                   const plw_launch *launch, plw_error *error);
    plw_status (*run_graph)(plw_native_device *device, plw_native_stream *stream,
                            plw_native_graph *graph, plw_error *error);
    void (*destroy_graph)(plw_native_device *device, plw_native_graph *graph);

    /* Optional. The device's attributes then have the limits of arrays and textures. */
    const plw_texture_backend *textures;
} plw_backend;

#endif
