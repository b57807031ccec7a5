/* Modules: sent to the gateway to be compiled, and loaded when their code comes back. */
#ifndef PLW_WORKER_MODULE_H
#define PLW_WORKER_MODULE_H

#include "native/worker/objects.h"
#include "native/worker/task.h"

typedef struct plw_worker_module {
    plw_task unloading;
    plw_worker_device *device;

    plw_list job_link; /* while it is being compiled */
    bool is_pending;   /* until it is loaded, or has failed */
    uint64_t job;
    uint64_t request;  /* zero for a queued compile, and for a module of the worker's own */
    plw_error outcome; /* of those, with the start of a failure's log */
    size_t references;

    bool is_program; /* whose code goes to the client, and is not loaded */
    bool is_loaded;
    /* Its variables' size is the sum. */
    uint64_t charged_bytes;
    uint64_t uncharged_bytes;
    plw_native_module *native;
    plw_signatures signatures;
    plw_native_kernel **kernels; /* NULL until every kernel has been found */
} plw_worker_module;

extern const plw_object_class plw_module_class;

void plw_modules_init(void);
size_t plw_modules_compiling(void);

/* Sends the parts off. The module has a reference for the caller, and another for its job. */
plw_status plw_worker_module_start(plw_worker_device *device, const plw_buffer *input,
                                   plw_worker_module **out);

/* Fails unless the module is ready to launch. */
plw_status plw_worker_module_find(plw_wire_handle handle, plw_worker_module **out);

/* The code is unloaded after the last reference, and the work that may use it. */
void plw_worker_module_release(plw_worker_module *module);

/* Loads what the gateway has sent back. False if there was nothing. */
bool plw_modules_progress(void);

#endif
