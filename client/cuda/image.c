#include "client/cuda/image.h"

#include "client/cuda/mangling.h"
#include "client/cuda/section.h"
#include "client/cuda/spares.h"

#include <stdio.h>
#include <stdlib.h>

static plw_unit *units;
static size_t unit_count;
static const char **defines;
static size_t define_count;
static const char **flags;
static size_t flag_count;
static plw_source_file *headers;
static size_t header_count;
/* Then the first unit's compile takes in the others, and they all share its module. */
static bool is_linked;

static _Noreturn void fail_on_damage(void)
{
    plw_cudart_fail(PLW_ERROR_INVALID_ARGUMENT, "the program is damaged; build it again");
}

static void read_part(const plw_record *part)
{
    plw_part_kind kind = plw_decode_part(part).kind;
    if (kind == PLW_PART_UNIT_NAME || kind == PLW_PART_UNIT_TEXT)
        return;
    char *text = plw_cudart_allocate(part->payload_size + 1);
    memcpy(text, part->payload, part->payload_size);
    plw_unit *unit = unit_count > 0 ? &units[unit_count - 1] : NULL;
    plw_error ignored;
    if (kind == PLW_PART_DEFINE)
        *PLW_APPEND(defines, define_count) = text;
    else if (kind == PLW_PART_FLAG)
        *PLW_APPEND(flags, flag_count) = text;
    else if (kind == PLW_PART_HEADER_NAME)
        PLW_APPEND(headers, header_count)->name = text;
    else if (kind == PLW_PART_HEADER_TEXT && header_count > 0)
        headers[header_count - 1].text = text;
    else if (kind == PLW_PART_FILE_NAME)
        PLW_APPEND(units, unit_count)->name = text;
    else if (kind == PLW_PART_SOURCE && unit)
        unit->text = text;
    else if (kind == PLW_PART_SIGNATURES && unit &&
             plw_signatures_decode(text, part->payload_size, &unit->host, &ignored) == PLW_OK)
        free(text);
    else
        fail_on_damage();
}

static void link_with_first(const plw_unit *unit)
{
    size_t size = sizeof PLW_LINK_WITH_FLAG "=" + strlen(unit->name);
    char *flag = plw_cudart_allocate(size);
    snprintf(flag, size, PLW_LINK_WITH_FLAG "=%s", unit->name);
    *PLW_APPEND(flags, flag_count) = flag;
    for (size_t i = 0; i < header_count; i++) {
        if (strcmp(headers[i].name, unit->name) == 0)
            return;
    }
    *PLW_APPEND(headers, header_count) = (plw_source_file){unit->name, unit->text};
}

void plw_image_read(const void *section, size_t size)
{
    plw_reader reader = {section, size};
    plw_record record;
    if (!plw_reader_next(&reader, &record) || record.opcode != PLW_OP_program)
        fail_on_damage();
    plw_msg_program program = plw_decode_program(&record);
    if (program.version > PLW_PROGRAM_VERSION)
        plw_cudart_fail(
            PLW_ERROR_UNSUPPORTED,
            "the program has format %u, and this client runs up to %d; upgrade the client",
            (unsigned)program.version, PLW_PROGRAM_VERSION);
    while (plw_reader_next(&reader, &record))
        read_part(&record);
    if (reader.remaining > 0)
        fail_on_damage();
    cudart.has_stream_per_thread = program.has_stream_per_thread;
    is_linked = program.is_relocatable;
    *PLW_APPEND(flags, flag_count) = PLW_LIBRARY_KERNELS_FLAG;
    for (size_t i = 1; is_linked && i < unit_count; i++)
        link_with_first(&units[i]);
}

plw_unit *plw_image_unit(plw_address name)
{
    char *text = plw_cudart_take_text(name);
    unsigned long position = strtoul(text, NULL, 10);
    free(text);
    return position < unit_count ? &units[position] : NULL;
}

/* A kernel or a variable. */
typedef struct identity {
    const char *name;
    const char *symbol;
} identity;

/* Where to look for one. */
typedef struct scope {
    const plw_signatures *all;
    bool is_kernel;
    const plw_unit *owner; /* only among what is private to this linked unit; or among the rest */
} scope;

static identity identify(scope in, uint32_t index)
{
    return in.is_kernel ? (identity){in.all->kernels[index].name, in.all->kernels[index].symbol}
                        : (identity){in.all->globals[index].name, in.all->globals[index].symbol};
}

static bool has_same_symbol(identity host, identity device)
{
    return strcmp(host.symbol, device.symbol) == 0;
}

static bool has_same_symbol_on_device(identity host, identity device)
{
    return plw_symbols_are_same(host.symbol, device.symbol);
}

static bool has_agreeing_symbol(identity host, identity device)
{
    return plw_symbols_agree(host.symbol, device.symbol);
}

/* A name leaves out the version of CCCL, which must be the same in both halves. */
static bool has_same_name(identity host, identity device)
{
    return !plw_symbol_depends_on_cccl(host.symbol) && strcmp(host.name, device.name) == 0;
}

typedef bool likeness(identity host, identity device);

/* PLW_NOT_FOUND unless exactly one is alike. */
static uint32_t find_only(identity wanted, scope in, likeness *is_alike)
{
    uint32_t found = PLW_NOT_FOUND;
    for (uint32_t i = 0; i < (in.is_kernel ? in.all->kernel_count : in.all->global_count); i++) {
        identity each = identify(in, i);
        const char *unlinked = plw_unlinked_symbol(each.symbol);
        bool is_in_scope = in.owner ? plw_symbol_is_private_to(each.symbol, in.owner - units)
                                    : unlinked == each.symbol;
        if (!is_in_scope || !is_alike(wanted, (identity){each.name, unlinked}))
            continue;
        if (found != PLW_NOT_FOUND)
            return PLW_NOT_FOUND;
        found = i;
    }
    return found;
}

uint32_t plw_unit_find(const plw_unit *unit, const plw_signatures *device, bool is_kernel,
                       uint32_t index)
{
    static likeness *const likenesses[] = {has_same_symbol_on_device, has_agreeing_symbol,
                                           has_same_name};
    scope host = {&unit->host, is_kernel};
    identity wanted = identify(host, index);
    uint32_t found = PLW_NOT_FOUND;
    for (size_t i = 0; i < PLW_COUNT(likenesses) && found == PLW_NOT_FOUND; i++) {
        /* A name that the host half has twice could lead to the other overload. */
        if (likenesses[i] == has_same_name && find_only(wanted, host, has_same_name) != index)
            break;
        found = find_only(wanted, (scope){device, is_kernel, unit}, likenesses[i]);
        if (found == PLW_NOT_FOUND)
            found = find_only(wanted, (scope){device, is_kernel}, likenesses[i]);
    }
    return found;
}

uint32_t plw_unit_take_symbol(const plw_unit *unit, bool is_kernel, plw_address symbol)
{
    char *text = plw_cudart_take_text(symbol);
    uint32_t found =
        find_only((identity){"", text}, (scope){&unit->host, is_kernel}, has_same_symbol);
    free(text);
    return found;
}

static void find_kernels(const plw_unit *unit, plw_unit_module *on)
{
    for (uint32_t i = 0; i < unit->host.kernel_count; i++)
        on->kernels[i].index = plw_unit_find(unit, on->signatures, true, i);
}

static int compile(const plw_unit *unit, int device, const char **listed, size_t listed_count,
                   plw_unit_module *out)
{
    plw_compile_options options = {
        .size = sizeof options,
        .file_name = unit->name,
        .kernels = listed,
        .kernel_count = listed_count,
        .defines = defines,
        .define_count = define_count,
        .headers = headers,
        .header_count = header_count,
        .checked = cudart.is_checked,
        .flags = flags,
        .flag_count = flag_count,
    };
    plw_object *object;
    plw_spares_release();
    plw_cudart_insist(
        plw_module_compile(cudart.devices[device], unit->text, &options, &out->module));
    CUDA_TRY(cudart.sticky_error);
    CUDA_TRY(plw_cudart_check(plw_module_find(out->module, &object)));
    out->signatures = &object->module->signatures;
    find_kernels(unit, out);
    return cudaSuccess;
}

/* Some compilers make no instance of a template that is not listed. */
static int compile_with_instances(const plw_unit *unit, int device, plw_unit_module *out)
{
    CUDA_TRY(compile(unit, device, NULL, 0, out));
    const char **missing = plw_cudart_allocate(unit->host.kernel_count * sizeof *missing);
    size_t missing_count = 0;
    for (uint32_t i = 0; i < unit->host.kernel_count; i++) {
        const plw_kernel_signature *kernel = &unit->host.kernels[i];
        if (out->kernels[i].index == PLW_NOT_FOUND && !plw_symbol_depends_on_cccl(kernel->symbol))
            missing[missing_count++] = kernel->name;
    }
    int error = cudaSuccess;
    if (missing_count > 0) {
        plw_cudart_insist(plw_module_free(out->module));
        error = compile(unit, device, missing, missing_count, out);
    }
    free((void *)missing);
    return error;
}

static bool have_same_sizes(const plw_signatures *host, const plw_kernel_signature *host_kernel,
                            const plw_signatures *device, const plw_kernel_signature *device_kernel)
{
    const plw_type *given = &host->types[host_kernel->parameters];
    const plw_type *taken = &device->types[device_kernel->parameters];
    bool are_same = given->count == taken->count;
    for (uint32_t i = 0; i < given->count && are_same; i++)
        are_same = host->types[host->fields[given->first_field + i].type].size ==
                   device->types[device->fields[taken->first_field + i].type].size;
    return are_same;
}

_Noreturn void plw_unit_fail_to_find(const plw_unit *unit, uint32_t kernel)
{
    const plw_kernel_signature *host = &unit->host.kernels[kernel];
    const char *advice = plw_symbol_depends_on_cccl(host->symbol)
                             ? "both halves need one version of CCCL, which on a GPU is its "
                               "Toolkit's, and "
                             : "";
    plw_cudart_fail(PLW_ERROR_COMPILE_ERROR, "%s: error: %sthe device's code has no kernel %s",
                    unit->name, advice, host->name);
}

static void check_kernels(const plw_unit *unit, const plw_unit_module *on)
{
    for (uint32_t i = 0; i < unit->host.kernel_count; i++) {
        const plw_kernel_signature *host = &unit->host.kernels[i];
        uint32_t index = on->kernels[i].index;
        if (index == PLW_NOT_FOUND && plw_symbol_may_be_for_other_devices(host->symbol))
            continue;
        if (index == PLW_NOT_FOUND)
            plw_unit_fail_to_find(unit, i);
        if (!have_same_sizes(&unit->host, host, on->signatures, &on->signatures->kernels[index]))
            plw_cudart_fail(PLW_ERROR_COMPILE_ERROR,
                            "%s: error: a parameter of kernel %s has one size in host code and "
                            "another in device code",
                            unit->name, host->name);
    }
}

static bool shares_first_module(const plw_unit *unit)
{
    return is_linked && unit != units;
}

static int take_first_module(const plw_unit *unit, int device, plw_unit_module *out)
{
    plw_unit_module *first;
    CUDA_TRY(plw_unit_load(units, device, &first));
    out->module = first->module;
    out->signatures = first->signatures;
    find_kernels(unit, out);
    return cudaSuccess;
}

int plw_unit_load(plw_unit *unit, int device, plw_unit_module **out)
{
    plw_unit_module *on = *out = &unit->on[device];
    if (on->signatures)
        return cudaSuccess;
    plw_unit_module loaded = {
        .kernels = plw_cudart_allocate(unit->host.kernel_count * sizeof *loaded.kernels)};
    int error = shares_first_module(unit) ? take_first_module(unit, device, &loaded)
                                          : compile_with_instances(unit, device, &loaded);
    if (error != cudaSuccess) {
        free(loaded.kernels);
        return error;
    }
    const char *log = "";
    plw_cudart_insist(plw_module_log(loaded.module, &log));
    if (*log && !unit->has_shown_log && !shares_first_module(unit))
        plw_program_warn(log);
    unit->has_shown_log = true;
    check_kernels(unit, &loaded);
    *on = loaded;
    return cudaSuccess;
}

int plw_image_load(int device)
{
    plw_unit_module *on;
    for (size_t i = 0; i < unit_count; i++)
        CUDA_TRY(plw_unit_load(&units[i], device, &on));
    return cudaSuccess;
}

void plw_image_unload(int device)
{
    for (size_t i = 0; i < unit_count; i++) {
        plw_unit_module *on = &units[i].on[device];
        if (on->signatures && !shares_first_module(&units[i]))
            plw_cudart_insist(plw_module_free(on->module));
        free(on->kernels);
        *on = (plw_unit_module){0};
    }
}
