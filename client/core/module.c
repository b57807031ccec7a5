#include "client/core/module.h"

#include "client/core/tensor.h"

#include <ctype.h>
#include <stdlib.h>

void plw_module_forget_writes(plw_module_contents *contents)
{
    for (uint32_t i = 0; contents->unwritten && i < contents->signatures.global_count; i++)
        plw_unwritten_free(contents->unwritten[i]);
    free((void *)contents->unwritten);
    contents->unwritten = NULL;
}

static void free_contents(plw_session *session, plw_object *module)
{
    (void)session;
    plw_module_contents *contents = module->module;
    plw_module_forget_writes(contents);
    plw_signatures_free(&contents->signatures);
    free((void *)contents->kernel_names);
    free((void *)contents->global_names);
    free(contents->resources);
    free(contents->log);
    free(contents);
}

plw_status plw_module_read(plw_session *session, plw_object *module, const plw_buffer *result)
{
    plw_module_contents *contents = calloc(1, sizeof *contents);
    if (!contents)
        return plw_fail_memory(&session->error);
    module->module = contents;
    module->clean_up = free_contents;

    plw_record log = plw_find_part(result->bytes, result->size, PLW_PART_LOG);
    plw_record signatures = plw_find_part(result->bytes, result->size, PLW_PART_SIGNATURES);
    PLW_TRY(plw_signatures_decode(signatures.payload, signatures.payload_size,
                                  &contents->signatures, &session->error));

    const plw_signatures *read = &contents->signatures;
    contents->log = strndup(log.payload, log.payload_size);
    contents->kernel_names = calloc((size_t)read->kernel_count + 1, sizeof(char *));
    contents->global_names = calloc((size_t)read->global_count + 1, sizeof(char *));
    contents->resources = calloc((size_t)read->kernel_count + 1, sizeof(plw_msg_resources));
    if (!contents->log || !contents->kernel_names || !contents->global_names ||
        !contents->resources)
        return plw_fail_memory(&session->error);

    plw_record resources = plw_find_part(result->bytes, result->size, PLW_PART_RESOURCES);
    plw_reader reader = {resources.payload, resources.payload_size};
    for (uint32_t i = 0; i < read->kernel_count; i++) {
        contents->kernel_names[i] = read->kernels[i].name;
        if (plw_reader_next(&reader, &resources))
            contents->resources[i] = plw_decode_resources(&resources);
    }
    for (uint32_t i = 0; i < read->global_count; i++)
        contents->global_names[i] = read->globals[i].name;
    return PLW_OK;
}

plw_status plw_module_free(plw_module module)
{
    return plw_object_free(module.session, PLW_OBJECT_MODULE, module.id);
}

plw_status plw_module_find(plw_module module, plw_object **out)
{
    PLW_TRY(plw_object_find(module.session, PLW_OBJECT_MODULE, module.session, module.id, out));
    return (*out)->module ? PLW_OK : plw_invalid(module.session, "the module is not compiled yet");
}

plw_status plw_module_log(plw_module module, const char **out)
{
    plw_object *object;
    PLW_TRY(plw_module_find(module, &object));
    PLW_REQUIRE(module.session, out);
    *out = object->module->log;
    return PLW_OK;
}

plw_status plw_module_kernel_names(plw_module module, const char *const **out)
{
    plw_object *object;
    PLW_TRY(plw_module_find(module, &object));
    PLW_REQUIRE(module.session, out);
    *out = object->module->kernel_names;
    return PLW_OK;
}

plw_status plw_module_global_names(plw_module module, const char *const **out)
{
    plw_object *object;
    PLW_TRY(plw_module_find(module, &object));
    PLW_REQUIRE(module.session, out);
    *out = object->module->global_names;
    return PLW_OK;
}

void plw_append_parameters(const plw_signatures *signatures, const plw_kernel_signature *kernel,
                           plw_buffer *out)
{
    const plw_type *parameters = &signatures->types[kernel->parameters];
    plw_buffer_printf(out, "(");
    for (uint32_t i = 0; i < parameters->count; i++) {
        const plw_field *field = &signatures->fields[parameters->first_field + i];
        plw_buffer_printf(out, "%s%s%s%s", i > 0 ? ", " : "", signatures->types[field->type].name,
                          *field->name ? " " : "", field->name);
    }
    plw_buffer_printf(out, ")");
}

/* A module's kernels or its variables, to be searched by name. */
typedef struct directory {
    const plw_signatures *signatures;
    bool of_kernels;
    const char *const *names;
} directory;

static const char *symbol_at(const directory *in, uint32_t index)
{
    return in->of_kernels ? in->signatures->kernels[index].symbol
                          : in->signatures->globals[index].symbol;
}

static bool is_equal_but_for_spaces(const char *a, const char *b)
{
    for (;; a++, b++) {
        while (isspace((unsigned char)*a))
            a++;
        while (isspace((unsigned char)*b))
            b++;
        if (*a != *b || !*a)
            return *a == *b;
    }
}

typedef enum match {
    NO_MATCH,
    WITHIN_NAMESPACE,
    WHOLE_NAME
} match;

static match match_at(const directory *in, uint32_t index, const char *name)
{
    if (is_equal_but_for_spaces(in->names[index], name) || strcmp(symbol_at(in, index), name) == 0)
        return WHOLE_NAME;
    for (const char *scope = in->names[index]; (scope = strstr(scope, "::")); scope += 2) {
        if (is_equal_but_for_spaces(scope + 2, name))
            return WITHIN_NAMESPACE;
    }
    return NO_MATCH;
}

static void describe_candidate(const directory *in, uint32_t index, const char *separator,
                               plw_buffer *out)
{
    plw_buffer_printf(out, "%s%s", separator, in->names[index]);
    if (in->of_kernels)
        plw_append_parameters(in->signatures, &in->signatures->kernels[index], out);
    plw_buffer_printf(out, " is %s", symbol_at(in, index));
}

static plw_status fail_to_find(plw_session *session, const directory *in, const char *name,
                               match best)
{
    const char *noun = in->of_kernels ? "kernel" : "variable";
    plw_buffer names = {0};
    for (uint32_t i = 0; in->names[i]; i++) {
        const char *separator = names.size > 0 ? ", " : "";
        if (best == NO_MATCH)
            plw_buffer_printf(&names, "%s%s", separator, in->names[i]);
        else if (match_at(in, i, name) == best)
            describe_candidate(in, i, separator, &names);
    }
    if (best != NO_MATCH)
        plw_error_set(&session->error, PLW_ERROR_INVALID_ARGUMENT,
                      "several %ss are named \"%.100s\"; give its namespace or its symbol: %s",
                      noun, name, plw_buffer_text(&names));
    else
        plw_error_set(&session->error, PLW_ERROR_INVALID_ARGUMENT,
                      "the module has no %s \"%.100s\"%s; it has: %s", noun, name,
                      in->of_kernels ? " (a template must be listed when compiling)" : "",
                      names.size > 0 ? plw_buffer_text(&names) : "none");
    plw_buffer_free(&names);
    return PLW_ERROR_INVALID_ARGUMENT;
}

static plw_status look_up(plw_module module, bool of_kernels, const char *name, plw_object **object,
                          uint32_t *index)
{
    PLW_TRY(plw_module_find(module, object));
    PLW_REQUIRE(module.session, name);
    const plw_module_contents *contents = (*object)->module;
    directory in = {&contents->signatures, of_kernels,
                    of_kernels ? contents->kernel_names : contents->global_names};

    match best = NO_MATCH;
    bool is_unique = false;
    for (uint32_t i = 0; in.names[i]; i++) {
        match found = match_at(&in, i, name);
        if (found == NO_MATCH || found < best)
            continue;
        is_unique = found > best;
        best = found;
        *index = i;
    }
    return is_unique ? PLW_OK : fail_to_find(module.session, &in, name, best);
}

plw_status plw_module_kernel(plw_module module, const char *name, plw_kernel *out)
{
    plw_object *object;
    uint32_t index = 0;
    PLW_TRY(look_up(module, true, name, &object, &index));
    PLW_REQUIRE(module.session, out);
    *out = (plw_kernel){module, index};
    return PLW_OK;
}

static bool has_elements(const plw_type *type)
{
    return type->kind == PLW_TYPE_VECTOR || type->kind == PLW_TYPE_ARRAY;
}

const plw_type *plw_type_innermost(const plw_signatures *signatures, const plw_type *type)
{
    for (uint32_t depth = 0; depth < signatures->type_count && has_elements(type); depth++)
        type = &signatures->types[type->element];
    return type;
}

/* A variable that is not plain numbers throughout is shown as its bytes. */
static plw_dtype shape_of(const plw_signatures *signatures, const plw_type *whole, size_t *rank,
                          int64_t shape[PLW_MAX_RANK])
{
    const plw_type *type = whole;
    uint64_t count = 1;
    for (*rank = 0; *rank < PLW_MAX_RANK && has_elements(type); (*rank)++) {
        shape[*rank] = type->count;
        count *= type->count;
        type = &signatures->types[type->element];
    }
    if (type->kind == PLW_TYPE_SCALAR && count * type->size == whole->size)
        return type->dtype;
    *rank = 1;
    shape[0] = whole->size;
    return PLW_DTYPE_UINT8;
}

static const plw_type *type_of_global(const plw_signatures *signatures, uint32_t index)
{
    return &signatures->types[signatures->globals[index].type];
}

static plw_status bind_global(plw_module module, plw_object *object, uint32_t index,
                              plw_object **out)
{
    plw_session *session = module.session;
    plw_module_contents *contents = object->module;
    PLW_TRY(plw_object_restore(session, object));
    if (!contents->unwritten)
        contents->unwritten =
            (plw_unwritten **)calloc(contents->signatures.global_count, sizeof(void *));
    if (!contents->unwritten)
        return plw_fail_memory(&session->error);
    uint64_t size = type_of_global(&contents->signatures, index)->size;
    PLW_TRY(plw_storage_create(session, object->device, size, out));
    plw_object *storage = *out;
    storage->storage.module = module.id;
    storage->storage.modules_unwritten = &contents->unwritten[index];
    return plw_object_announce(session, storage,
                               PLW_MESSAGE(bind_global, storage->id, module.id, index));
}

plw_status plw_module_global(plw_module module, const char *name, plw_tensor *out)
{
    plw_object *object, *storage;
    uint32_t index = 0;
    PLW_TRY(look_up(module, false, name, &object, &index));
    const plw_signatures *signatures = &object->module->signatures;
    size_t rank;
    int64_t shape[PLW_MAX_RANK];
    plw_dtype dtype = shape_of(signatures, type_of_global(signatures, index), &rank, shape);
    PLW_TRY(bind_global(module, object, index, &storage));
    return plw_tensor_adopt(module.session, storage, dtype, rank, shape, out);
}

plw_status plw_module_global_bytes(plw_module module, uint32_t index, plw_tensor *out)
{
    plw_object *object, *storage;
    PLW_TRY(plw_module_find(module, &object));
    int64_t size = (int64_t)type_of_global(&object->module->signatures, index)->size;
    PLW_TRY(bind_global(module, object, index, &storage));
    return plw_tensor_adopt(module.session, storage, PLW_DTYPE_UINT8, 1, &size, out);
}

plw_status plw_module_check_globals(plw_session *session, const plw_module_contents *module)
{
    static const plw_extent all = {.size = UINT64_MAX};
    for (uint32_t i = 0; module->unwritten && i < module->signatures.global_count; i++) {
        if (plw_unwritten_check(session, module->unwritten[i], &all, false) != PLW_OK)
            return plw_error_prefix(&session->error, "the module's variable %s",
                                    module->signatures.globals[i].name);
    }
    return PLW_OK;
}

plw_status plw_kernel_find(plw_kernel kernel, plw_object **module,
                           const plw_kernel_signature **signature)
{
    PLW_TRY(plw_module_find(kernel.module, module));
    const plw_signatures *signatures = &(*module)->module->signatures;
    if (kernel.index >= signatures->kernel_count)
        return plw_invalid(kernel.module.session, "the kernel is not one of its module's");
    *signature = &signatures->kernels[kernel.index];
    return PLW_OK;
}

plw_status plw_kernel_describe(plw_kernel kernel, plw_kernel_info *out)
{
    plw_object *module;
    const plw_kernel_signature *signature;
    PLW_TRY(plw_kernel_find(kernel, &module, &signature));
    const plw_msg_resources *resources = &module->module->resources[kernel.index];
    plw_kernel_info info = {
        .name = signature->name,
        .parameter_count = module->module->signatures.types[signature->parameters].count,
        .registers = resources->registers,
        .static_shared_bytes = resources->static_shared_bytes,
        .local_bytes = resources->local_bytes,
        .max_threads_per_block = resources->max_threads_per_block,
    };
    return plw_session_write_sized(kernel.module.session, &info, out, sizeof info);
}

plw_status plw_kernel_parameter(plw_kernel kernel, uint32_t index, plw_parameter_info *out)
{
    plw_object *module;
    const plw_kernel_signature *signature;
    PLW_TRY(plw_kernel_find(kernel, &module, &signature));
    const plw_signatures *signatures = &module->module->signatures;
    const plw_type *parameters = &signatures->types[signature->parameters];
    if (index >= parameters->count)
        return plw_invalid(kernel.module.session, "%s has %u parameters", signature->name,
                           (unsigned)parameters->count);

    const plw_field *field = &signatures->fields[parameters->first_field + index];
    const plw_type *type = &signatures->types[field->type];
    bool is_pointer = type->kind == PLW_TYPE_POINTER;
    const plw_type *held =
        plw_type_innermost(signatures, is_pointer ? &signatures->types[type->element] : type);
    plw_parameter_info info = {
        .name = field->name,
        .type = type->name,
        .dtype = held->kind == PLW_TYPE_SCALAR ? held->dtype : PLW_DTYPE_UNDEFINED,
        .is_pointer = is_pointer,
        .byte_count = type->size,
    };
    return plw_session_write_sized(kernel.module.session, &info, out, sizeof info);
}
