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

/* The variable at a valid position among the module's signatures, as a tensor of bytes. */
plw_status plw_module_global_bytes(plw_module module, uint32_t index, plw_tensor *out);

#endif
