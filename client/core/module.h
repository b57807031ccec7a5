/* What a compiled module holds: its kernels and its variables. */
#ifndef PLW_CLIENT_MODULE_H
#define PLW_CLIENT_MODULE_H

#include "client/core/object.h"
#include "protocol/signature.h"

typedef struct plw_module_contents {
    plw_signatures signatures;
    const char **kernel_names;
    const char **global_names;
    plw_msg_resources *resources;
    char *log;
    plw_unwritten **unwritten; /* a list for each variable; NULL until one is asked for */
} plw_module_contents;

/* Gives a module its contents, from the result of its compile. */
plw_status plw_module_read(plw_session *session, plw_object *module, const plw_buffer *result);

/* Forgets which bytes of its variables are unwritten. No storage may be bound to them. */
void plw_module_forget_writes(plw_module_contents *contents);

/* They fail for a module that is not compiled. */
plw_status plw_module_find(plw_module module, plw_object **out);
plw_status plw_kernel_find(plw_kernel kernel, plw_object **module,
                           const plw_kernel_signature **signature);

/* Fails if a variable has unwritten bytes, since kernels reach those without being given them. */
plw_status plw_module_check_globals(plw_session *session, const plw_module_contents *module);

/* Appends "(int n, float a)". */
void plw_append_parameters(const plw_signatures *signatures, const plw_kernel_signature *kernel,
                           plw_buffer *out);

/* What a type consists of, through vectors and arrays. */
const plw_type *plw_type_innermost(const plw_signatures *signatures, const plw_type *type);

/* launch.c's, for a caller that packs the payload itself: relocations, then argument bytes. */
plw_status plw_kernel_launch_packed(plw_kernel kernel, const plw_launch_options *options,
                                    bool is_cooperative, const plw_buffer *payload);

/* compile.c's. Queues a compile, whose failure is that of each launch. The client never learns the
 * module's signatures, so only plw_queued_module_launch() can use it. */
plw_status plw_module_queue(plw_context context, const char *source, const char *flag,
                            plw_module *out);

/* A launch of such a module's one kernel. Hosts write it as it lies in memory. */
typedef struct plw_generated_launch {
    uint32_t grid[3];
    uint32_t block[3];
    uint32_t shared_bytes;
    uint32_t pointer_count;     /* the first parameters */
    uint32_t overwritten_count; /* the first of those, whose tensors the kernel only fills */
    uint32_t value_bytes;       /* of the other parameters, which follow the pointers */
    struct {
        uint64_t tensor;
        uint64_t offset; /* in bytes */
    } pointers[];
} plw_generated_launch;

/* launch.c's. It goes to the current stream. */
plw_status plw_queued_module_launch(plw_module module, const plw_generated_launch *launch);

/* The variable at a valid position among the module's signatures, as a tensor of bytes. */
plw_status plw_module_global_bytes(plw_module module, uint32_t index, plw_tensor *out);

#endif
