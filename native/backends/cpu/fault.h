/* Turns a crash or a mistake in a module's code into a sentence about it. That ends the worker,
 * unless the launch is checked and no harm can have been done. */
#ifndef PLW_CPU_FAULT_H
#define PLW_CPU_FAULT_H

#include "native/backends/backend.h"
#include "native/backends/cpu/module.h"

/* Signals belong to the process, so there is one host for all. A signal that arrives outside a
 * module's code goes to the handler that was there before. */
void plw_cpu_fault_install(const plw_backend_host *host);

/* Shared by the host threads of a checked launch. Starts zeroed. */
typedef struct plw_cpu_stop {
    atomic_bool is_wanted;
    char *message; /* the first thread's, for the launch's owner to free */
    plw_reason reason;
} plw_cpu_stop;

/* Calls a function that runs blocks. With a `stop`, the functions below return from here. */
void plw_cpu_run_guarded(void (*run)(void *), void *argument, plw_cpu_stop *stop);

/* Takes the whole sentence. */
_Noreturn void plw_cpu_stop_launch(plw_reason reason, const char *message);

/* These name the current block, and its running thread, none, or one that waits, with its line.
 * `cause` is a predicate: "hit a trap". */
_Noreturn void plw_cpu_fault(const char *cause);
_Noreturn void plw_cpu_fault_of_assertion(const char *cause);
_Noreturn void plw_cpu_fault_of_block(const char *cause);
_Noreturn void plw_cpu_fault_of_waiting(const char *cause, uint32_t rank);
/* Adds the line of the call that returns to `code`. */
_Noreturn void plw_cpu_fault_from(const char *cause, uintptr_t code);
_Noreturn void plw_cpu_fault_of_access(plw_reason reason, const char *cause, uintptr_t code);
/* For when there is no block yet. */
_Noreturn void plw_cpu_fault_of_kernel(const plw_cpu_kernel *kernel, const char *cause);

/* Starts a detached thread that is fit to run kernels: it has the stack that CUDA allows one, and
 * takes no signals but those of its own faults. */
plw_status plw_cpu_start_thread(void *(*run)(void *), void *argument, plw_error *error);

#endif
