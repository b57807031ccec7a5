/* Gathers a source's parts, and starts its compile when the gateway has room for another. */
#ifndef PLW_WORKER_COMPILE_H
#define PLW_WORKER_COMPILE_H

#include "native/worker/module.h"

void plw_compile_init(void);

/* Compiles source of the worker's own, and holds up the command loop until it is loaded. */
plw_status plw_worker_module_build(plw_worker_device *device, const char *source,
                                   plw_worker_module **out);

/* plw_worker_module_find(), which first waits for a queued compile. */
plw_status plw_worker_module_await(plw_wire_handle handle, plw_worker_module **out);

#endif
