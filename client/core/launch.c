/* Turns a launch's values into argument bytes and relocations, by the kernel's signature. */
#include "client/core/module.h"
#include "client/core/recording.h"
#include "client/core/tensor.h"
#include "client/core/value.h"

#include <inttypes.h>

enum {
    NESTING_MAX = 32
};

typedef struct packing {
    plw_session *session;
    const plw_signatures *signatures;
    uint32_t device;
    char *arguments;
    bool is_in_record;
} packing;

/* Inside a recording: an argument that is noted once its launch has been queued. */
typedef struct noted_argument {
    bool is_pointer;
    uint32_t position; /* among the relocations, or among the argument bytes */
    plw_extent extent;
    plw_value variable;
    plw_dtype dtype;
} noted_argument;

/* The integer dtype of the same size and the other sign. */
static plw_dtype with_other_sign(plw_dtype dtype)
{
    const int distance = PLW_DTYPE_INT8 - PLW_DTYPE_UINT8;
    return (plw_dtype)(dtype >= PLW_DTYPE_INT8 ? dtype - distance : dtype + distance);
}

/* cuComplex is float2. Undefined for any other type. */
static plw_dtype complex_dtype_of(const plw_type *type, const plw_type *scalar)
{
    if (type->kind != PLW_TYPE_VECTOR || type->count != 2)
        return PLW_DTYPE_UNDEFINED;
    if (scalar->dtype == PLW_DTYPE_FLOAT32)
        return PLW_DTYPE_COMPLEX64;
    return scalar->dtype == PLW_DTYPE_FLOAT64 ? PLW_DTYPE_COMPLEX128 : PLW_DTYPE_UNDEFINED;
}

static bool can_point_to(const plw_type *target, const plw_type *scalar, plw_dtype dtype)
{
    if (scalar->kind != PLW_TYPE_SCALAR || scalar->dtype == dtype)
        return true;
    /* Plain char is how C spells "bytes", whatever its sign. */
    if (scalar->size == 1 && strcmp(scalar->name, "char") == 0)
        return dtype == PLW_DTYPE_INT8 || dtype == PLW_DTYPE_UINT8;
    if (scalar->has_either_sign)
        return dtype == with_other_sign(scalar->dtype);
    return dtype != PLW_DTYPE_UNDEFINED && dtype == complex_dtype_of(target, scalar);
}

static plw_status check_target(const packing *pack, const plw_type *pointer,
                               const plw_extent *extent)
{
    plw_session *session = pack->session;
    const plw_type *target = &pack->signatures->types[pointer->element];
    const plw_type *scalar = plw_type_innermost(pack->signatures, target);
    char own[PLW_PLACE_TEXT_SIZE], wanted[PLW_PLACE_TEXT_SIZE];
    if (extent->device != pack->device)
        return plw_invalid(session, "the tensor is on %s, and the kernel is on %s",
                           plw_device_text(session, extent->device, own),
                           plw_device_text(session, pack->device, wanted));
    if (scalar->kind == PLW_TYPE_POINTER)
        return plw_invalid(session, "a tensor cannot hold pointers");
    if (!can_point_to(target, scalar, extent->dtype))
        return plw_invalid(session, "the tensor is %s, and must be %s",
                           plw_dtype_name(extent->dtype), plw_dtype_name(scalar->dtype));
    if (target->alignment > 1 && extent->shift.stride % target->alignment != 0)
        return plw_invalid(session, "the view moves in steps that are not multiples of %u bytes",
                           (unsigned)target->alignment);
    if (target->alignment > 1 && extent->offset % target->alignment != 0)
        return plw_invalid(session,
                           "the view begins at byte %" PRIu64 ", which is not a multiple of %u",
                           extent->offset, (unsigned)target->alignment);
    return PLW_OK;
}

static void add_relocation(plw_session *session, uint32_t position, plw_extent extent)
{
    plw_buffer *relocations = &session->launch.relocations;
    if (session->recording) {
        noted_argument noted = {true, relocations->size + offsetof(plw_msg_relocation, offset),
                                .extent = extent};
        plw_buffer_append(&session->launch.noted, &noted, sizeof noted);
    }
    plw_msg_relocation relocation = {position, extent.storage, extent.offset, extent.size};
    plw_buffer_append(relocations, &relocation, sizeof relocation);
}

static plw_status pack_pointer(const packing *pack, const plw_type *type, uint32_t position,
                               const plw_value *value)
{
    if (value->kind == PLW_VALUE_NULL)
        return PLW_OK;
    char text[40];
    if (value->kind != PLW_VALUE_TENSOR)
        return plw_invalid(pack->session, "%s is not a tensor", plw_value_text(value, text));

    plw_extent extent;
    PLW_TRY(plw_tensor_locate_to_use(pack->session, value->as.tensor, &extent));
    PLW_TRY(check_target(pack, type, &extent));
    add_relocation(pack->session, position, extent);
    return PLW_OK;
}

static plw_status pack_scalar(const packing *pack, plw_dtype dtype, uint32_t position,
                              const plw_value *value)
{
    /* Languages that lack 16-bit floats declare such members as integers. */
    bool is_short_float = dtype == PLW_DTYPE_FLOAT16 || dtype == PLW_DTYPE_BFLOAT16;
    bool is_integer = value->kind == PLW_VALUE_INT || value->kind == PLW_VALUE_UINT;
    if (pack->is_in_record && is_short_float && is_integer && value->as.natural != 0)
        return plw_invalid(pack->session,
                           "an integer there may be a value or the bits of a %s; give a "
                           "floating-point number, or the whole argument as bytes",
                           plw_dtype_name(dtype));
    PLW_TRY(plw_recording_convert(pack->session, value, dtype, pack->arguments + position));
    if (value->kind == PLW_VALUE_VARIABLE) {
        noted_argument noted = {false, position, .variable = *value, .dtype = dtype};
        plw_buffer_append(&pack->session->launch.noted, &noted, sizeof noted);
    }
    return PLW_OK;
}

/* An enum that may have either sign takes the values of both. */
static plw_dtype dtype_for(const plw_type *scalar, const plw_value *value)
{
    if (!scalar->has_either_sign)
        return scalar->dtype;
    char converted[PLW_SCALAR_MAX];
    plw_error ignored;
    plw_dtype other = with_other_sign(scalar->dtype);
    bool fits_other = plw_dtype_size(other) == scalar->size &&
                      plw_value_convert(value, other, converted, &ignored) == PLW_OK;
    return fits_other ? other : scalar->dtype;
}

static plw_status pack_value(const packing *pack, const plw_type *type, uint32_t position,
                             const plw_value *value, size_t depth);

static plw_status find_member(const packing *pack, const plw_value *list, const char *name,
                              const plw_value **out)
{
    for (size_t i = 0; i < list->as.list.count; i++) {
        if (list->as.list.names[i] && strcmp(list->as.list.names[i], name) == 0) {
            *out = &list->as.list.items[i];
            return PLW_OK;
        }
    }
    return plw_invalid(pack->session, "the member %s is missing", name);
}

/* A vector's members have CUDA's names. */
static plw_field member_of(const plw_signatures *signatures, const plw_type *type, uint32_t index)
{
    static const char *const axes[] = {"x", "y", "z", "w"};
    if (type->kind == PLW_TYPE_STRUCT)
        return signatures->fields[type->first_field + index];
    bool has_name = type->kind == PLW_TYPE_VECTOR && type->count <= PLW_COUNT(axes);
    return (plw_field){type->element, index * signatures->types[type->element].size,
                       has_name ? axes[index] : ""};
}

static plw_status pack_members(const packing *pack, const plw_type *type, uint32_t position,
                               const plw_value *list, size_t depth)
{
    plw_session *session = pack->session;
    if (depth == NESTING_MAX || (list->as.list.count > 0 && !list->as.list.items))
        return plw_invalid(session, "the list is NULL, or nested too deeply");
    if (list->as.list.names && type->count > 0 && !*member_of(pack->signatures, type, 0).name)
        return plw_invalid(session, "%s takes a list in order, not names", type->name);
    /* Too few names are better reported by the one that is missing. */
    if (list->as.list.count > type->count ||
        (list->as.list.count < type->count && !list->as.list.names))
        return plw_invalid(session, "%s has %u members, not %zu", type->name, (unsigned)type->count,
                           list->as.list.count);

    for (uint32_t i = 0; i < type->count; i++) {
        plw_field member = member_of(pack->signatures, type, i);
        const plw_value *item = NULL;
        if (list->as.list.names)
            PLW_TRY(find_member(pack, list, member.name, &item));
        else
            item = &list->as.list.items[i];
        if (pack_value(pack, &pack->signatures->types[member.type], position + member.offset, item,
                       depth + 1) != PLW_OK)
            return *member.name ? plw_error_prefix(&session->error, "member %s", member.name)
                                : plw_error_prefix(&session->error, "element %u", (unsigned)i);
    }
    return PLW_OK;
}

static plw_status pack_value(const packing *pack, const plw_type *type, uint32_t position,
                             const plw_value *value, size_t depth)
{
    char text[40];
    if (type->kind == PLW_TYPE_POINTER)
        return pack_pointer(pack, type, position, value);
    if (type->kind == PLW_TYPE_SCALAR)
        return pack_scalar(pack, dtype_for(type, value), position, value);
    if (value->kind == PLW_VALUE_COMPLEX && type->kind == PLW_TYPE_VECTOR) {
        plw_dtype dtype = complex_dtype_of(type, &pack->signatures->types[type->element]);
        if (dtype != PLW_DTYPE_UNDEFINED && plw_dtype_size(dtype) <= type->size)
            return pack_scalar(pack, dtype, position, value);
    }
    packing inner = *pack;
    if (value->kind == PLW_VALUE_RECORD) {
        if (value->as.list.count != 2 || !value->as.list.items)
            return plw_invalid(pack->session, "a record is a list of its members and its bytes");
        value = &value->as.list.items[type->kind == PLW_TYPE_OPAQUE];
        inner.is_in_record = true;
    }
    if (value->kind == PLW_VALUE_LIST && type->kind != PLW_TYPE_OPAQUE)
        return pack_members(&inner, type, position, value, depth);
    if (value->kind != PLW_VALUE_BYTES)
        return plw_invalid(pack->session, "%s takes %sits %u bytes, not %s", type->name,
                           type->kind == PLW_TYPE_OPAQUE ? "" : "its members or ",
                           (unsigned)type->size, plw_value_text(value, text));
    if (value->as.raw.size != type->size || !value->as.raw.bytes)
        return plw_invalid(pack->session, "%s has %u bytes, not %zu", type->name,
                           (unsigned)type->size, value->as.raw.bytes ? value->as.raw.size : 0);
    memcpy(pack->arguments + position, value->as.raw.bytes, type->size);
    return PLW_OK;
}

static plw_status fail_on_count(plw_session *session, const plw_signatures *signatures,
                                const plw_kernel_signature *kernel, size_t given)
{
    const plw_type *parameters = &signatures->types[kernel->parameters];
    plw_buffer list = {0};
    plw_append_parameters(signatures, kernel, &list);
    plw_error_set(&session->error, PLW_ERROR_INVALID_ARGUMENT, "%s%s takes %u arguments, not %zu",
                  kernel->name, plw_buffer_text(&list), (unsigned)parameters->count, given);
    plw_buffer_free(&list);
    return PLW_ERROR_INVALID_ARGUMENT;
}

/* Leaves the argument bytes and the relocations in the session's scratch buffers. */
static plw_status pack_arguments(plw_session *session, const plw_object *module,
                                 const plw_kernel_signature *kernel, const plw_value *values,
                                 size_t count)
{
    const plw_signatures *signatures = &module->module->signatures;
    const plw_type *parameters = &signatures->types[kernel->parameters];
    if (count != parameters->count)
        return fail_on_count(session, signatures, kernel, count);
    if (parameters->size > PLW_ARGUMENT_BYTES_MAX)
        return plw_fail(&session->error, PLW_ERROR_LAUNCH_ERROR,
                        "the parameters of %s take %u bytes, and the limit is %d", kernel->name,
                        (unsigned)parameters->size, PLW_ARGUMENT_BYTES_MAX);

    plw_buffer_clear(&session->launch.arguments);
    plw_buffer_clear(&session->launch.relocations);
    plw_buffer_clear(&session->launch.noted);
    packing pack = {session, signatures, module->device,
                    plw_buffer_extend(&session->launch.arguments, parameters->size)};
    if (!pack.arguments)
        return plw_fail_memory(&session->error);
    memset(pack.arguments, 0, parameters->size);

    for (uint32_t i = 0; i < parameters->count; i++) {
        const plw_field *field = &signatures->fields[parameters->first_field + i];
        const plw_type *type = &signatures->types[field->type];
        if (pack_value(&pack, type, field->offset, &values[i], 0) != PLW_OK)
            return plw_error_prefix(&session->error, "argument %u of %s (%s%s%s)", (unsigned)i + 1,
                                    kernel->name, type->name, *field->name ? " " : "", field->name);
    }
    return PLW_OK;
}

static plw_status note_arguments(plw_session *session, size_t relocations_size)
{
    const size_t payload = sizeof(plw_header) + sizeof(plw_msg_launch);
    const noted_argument *noted = (const noted_argument *)session->launch.noted.bytes;
    for (size_t i = 0; i < session->launch.noted.size / sizeof *noted; i++) {
        if (noted[i].is_pointer)
            PLW_TRY(
                plw_recording_note_extent(session, &noted[i].extent, payload + noted[i].position));
        else
            PLW_TRY(plw_recording_note_value(session, &noted[i].variable, noted[i].dtype,
                                             payload + relocations_size + noted[i].position));
    }
    return PLW_OK;
}

/* What a launch's message holds besides its options. */
typedef struct launch_details {
    uint32_t kernel;
    size_t relocations_size;
    bool is_cooperative;
    uint8_t overwritten_count;
} launch_details;

static plw_status queue_message(plw_session *session, plw_object *module,
                                const plw_launch_options *shape, launch_details details,
                                const plw_buffer *payload)
{
    uint64_t stream;
    PLW_TRY(plw_stream_resolve(session, shape->stream, module->device, &stream));
    size_t relocations_size = details.relocations_size;
    plw_record launch =
        PLW_MESSAGE(launch, .module = module->id, .kernel = details.kernel, .stream = stream,
                    .grid = {shape->grid[0], shape->grid[1], shape->grid[2]},
                    .block = {shape->block[0], shape->block[1], shape->block[2]},
                    .shared_bytes = shape->shared_bytes, .is_cooperative = details.is_cooperative,
                    .overwritten_count = details.overwritten_count,
                    .relocation_count = (uint32_t)(relocations_size / sizeof(plw_msg_relocation)));
    if (payload->failed || session->launch.noted.failed || payload->size > PLW_PIECE_SIZE)
        return plw_fail_memory(&session->error);
    PLW_TRY(plw_object_restore(session, module));
    PLW_TRY(plw_session_queue(session, plw_with_payload(launch, payload->bytes, payload->size)));
    if (!session->recording) {
        plw_session_send_early(session);
        return PLW_OK;
    }
    plw_object_note_use(session, module->id);
    return note_arguments(session, relocations_size);
}

static plw_status queue_launch(plw_kernel kernel, plw_object *module,
                               const plw_kernel_signature *signature,
                               const plw_launch_options *shape, bool is_cooperative,
                               const plw_buffer *payload)
{
    plw_session *session = kernel.module.session;
    PLW_TRY(plw_module_check_globals(session, module->module));
    size_t arguments_size = module->module->signatures.types[signature->parameters].size;
    launch_details details = {kernel.index, payload->size - arguments_size, is_cooperative};
    return queue_message(session, module, shape, details, payload);
}

static plw_status relocate_pointers(plw_session *session, const plw_generated_launch *launch)
{
    plw_buffer_clear(&session->launch.relocations);
    plw_buffer_clear(&session->launch.noted);
    for (uint32_t i = 0; i < launch->pointer_count; i++) {
        plw_tensor tensor = {session, launch->pointers[i].tensor};
        plw_extent extent;
        PLW_TRY(plw_tensor_locate_to_use(session, tensor, &extent));
        uint64_t offset = PLW_MIN(launch->pointers[i].offset, extent.size);
        extent.offset += offset;
        extent.size -= offset;
        add_relocation(session, i * sizeof(uint64_t), extent);
    }
    return PLW_OK;
}

plw_status plw_queued_module_launch(plw_module module, const plw_generated_launch *launch)
{
    plw_session *session = module.session;
    plw_object *object;
    PLW_TRY(plw_object_find(session, PLW_OBJECT_MODULE, session, module.id, &object));
    PLW_TRY(relocate_pointers(session, launch));

    plw_buffer *payload = &session->launch.relocations;
    launch_details details = {.relocations_size = payload->size,
                              .overwritten_count = PLW_MIN(launch->overwritten_count, UINT8_MAX)};
    for (uint32_t i = 0; i < launch->pointer_count; i++)
        plw_buffer_append(payload, &(uint64_t){0}, sizeof(uint64_t));
    plw_buffer_append(payload, &launch->pointers[launch->pointer_count], launch->value_bytes);
    plw_launch_options shape = {.shared_bytes = launch->shared_bytes};
    memcpy(shape.grid, launch->grid, sizeof shape.grid);
    memcpy(shape.block, launch->block, sizeof shape.block);
    return queue_message(session, object, &shape, details, payload);
}

plw_status plw_kernel_launch_packed(plw_kernel kernel, const plw_launch_options *options,
                                    bool is_cooperative, const plw_buffer *payload)
{
    plw_object *module;
    const plw_kernel_signature *signature;
    PLW_TRY(plw_kernel_find(kernel, &module, &signature));
    plw_buffer_clear(&kernel.module.session->launch.noted);
    return queue_launch(kernel, module, signature, options, is_cooperative, payload);
}

plw_status plw_kernel_launch(plw_kernel kernel, const plw_launch_options *options,
                             const plw_value *arguments, size_t argument_count)
{
    plw_session *session = kernel.module.session;
    plw_object *module;
    plw_launch_options shape;
    const plw_kernel_signature *signature;
    PLW_TRY(plw_kernel_find(kernel, &module, &signature));
    PLW_TRY(plw_session_read_sized(session, options, &shape, sizeof shape));
    if (argument_count > 0)
        PLW_REQUIRE(session, arguments);
    PLW_TRY(pack_arguments(session, module, signature, arguments, argument_count));
    plw_buffer *payload = &session->launch.relocations;
    plw_buffer_append(payload, session->launch.arguments.bytes, session->launch.arguments.size);
    return queue_launch(kernel, module, signature, &shape, false, payload);
}
