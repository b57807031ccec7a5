#include "native/cli/inputs.h"

#include "native/cli/files.h"
#include "native/support/pattern.h"

#include <ar.h>
#include <elf.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* After it come the lists of each unit. A list is its count and its items, each terminated. */
#define OBJECT_MAGIC "\177placewire object 1\n"
#define WASM_MAGIC "\0asm"
#define SCRIPT_MAGIC "#!"
#define THIN_ARCHIVE_MAGIC "!<thin>\n"
#define BEGINS(bytes, size, magic)                                                                 \
    ((size) >= sizeof(magic) - 1 && memcmp(bytes, magic, sizeof(magic) - 1) == 0)
#define LISTS_OF(unit)                                                                             \
    {                                                                                              \
        &(unit)->names, &(unit)->texts, &(unit)->first_headers, &(unit)->settings                  \
    }

enum {
    INPUT_MAX = 256 * 1024 * 1024
};

/* What programs may use of these is in the runtime. NVIDIA's own would look for a local GPU. */
static const char toolkit_libraries[] =
    "@(cublas?(Lt)|cuda|cudart|cudadevrt|cudnn|cufft?(w)|culibos|curand|cusolver|cusparse|nvrtc|"
    "nvToolsExt)?(_static)";

void plw_inputs_make_object(const plw_cli_units *units, plw_buffer *out)
{
    plw_buffer_printf(out, OBJECT_MAGIC);
    for (size_t i = 0; i < units->count; i++) {
        const plw_strings *lists[] = LISTS_OF(&units->items[i]);
        for (size_t j = 0; j < PLW_COUNT(lists); j++) {
            plw_buffer_printf(out, "%zu", lists[j]->count);
            plw_buffer_append(out, "", 1);
            for (size_t k = 0; k < lists[j]->count; k++)
                plw_buffer_append(out, lists[j]->items[k], strlen(lists[j]->items[k]) + 1);
        }
    }
}

static const char *next_text(const char **next, const char *end)
{
    const char *text = *next, *terminator = memchr(text, '\0', (size_t)(end - text));
    if (!terminator)
        return NULL;
    *next = terminator + 1;
    return text;
}

static bool read_list(const char **next, const char *end, plw_strings *list)
{
    plw_error ignored;
    const char *text = next_text(next, end);
    for (size_t count = text ? strtoul(text, NULL, 10) : 0; count > 0; count--) {
        text = next_text(next, end);
        if (!text || plw_strings_add_text(list, text, &ignored) != PLW_OK)
            return false;
    }
    return text != NULL;
}

static bool read_unit(const char **next, const char *end, plw_cli_unit *unit)
{
    plw_strings *lists[] = LISTS_OF(unit);
    for (size_t i = 0; i < PLW_COUNT(lists); i++) {
        if (!read_list(next, end, lists[i]))
            return false;
    }
    for (size_t i = 0; i < unit->names.count; i++) {
        if (unit->names.items[i][0] != '/')
            return false;
    }
    return unit->names.count > 0 && unit->names.count == unit->texts.count;
}

static plw_status add_object(plw_inputs *inputs, const char *path, const char *bytes, size_t size,
                             plw_error *error)
{
    for (const char *next = bytes + strlen(OBJECT_MAGIC); next < bytes + size;) {
        plw_cli_unit *unit = plw_cli_units_add(&inputs->units);
        if (!unit)
            return plw_fail_memory(error);
        if (!read_unit(&next, bytes + size, unit))
            return plw_fail_invalid(error, "%s is damaged; build it again", path);
    }
    return PLW_OK;
}

/* Takes every object of ours, needed or not, since it has no symbols to go by. */
static plw_status add_archive(plw_inputs *inputs, const char *path, const plw_buffer *file,
                              bool *has_machine_code, plw_error *error)
{
    for (size_t at = SARMAG; at + sizeof(struct ar_hdr) <= file->size;) {
        size_t size = strtoul(file->bytes + at + offsetof(struct ar_hdr, ar_size), NULL, 10);
        at += sizeof(struct ar_hdr);
        if (size > file->size - at)
            return plw_fail_invalid(error, "%s is damaged; build it again", path);
        const char *member = file->bytes + at;
        if (BEGINS(member, size, OBJECT_MAGIC))
            PLW_TRY(add_object(inputs, path, member, size, error));
        *has_machine_code |= BEGINS(member, size, ELFMAG);
        at += size + size % 2;
    }
    return PLW_OK;
}

static plw_status add_built(plw_inputs *inputs, const char *path, const plw_buffer *file,
                            bool *has_machine_code, plw_error *error)
{
    if (BEGINS(file->bytes, file->size, OBJECT_MAGIC))
        return add_object(inputs, path, file->bytes, file->size, error);
    if (BEGINS(file->bytes, file->size, ARMAG))
        return add_archive(inputs, path, file, has_machine_code, error);
    *has_machine_code = true;
    return PLW_OK;
}

static bool is_built(const plw_buffer *file)
{
    return BEGINS(file->bytes, file->size, OBJECT_MAGIC) ||
           BEGINS(file->bytes, file->size, ARMAG) ||
           BEGINS(file->bytes, file->size, THIN_ARCHIVE_MAGIC) ||
           BEGINS(file->bytes, file->size, ELFMAG);
}

/* Most executables have the type of a shared library, so the name must tell them apart. */
static bool is_executable(const char *path, const plw_buffer *file)
{
    Elf64_Ehdr header = {0};
    memcpy(&header, file->bytes, PLW_MIN(file->size, sizeof header));
    return BEGINS(file->bytes, file->size, ELFMAG) && header.e_type != ET_REL &&
           !plw_matches("*.so?(.*)", path);
}

static plw_status add_contents(plw_inputs *inputs, const char *path, const plw_buffer *file,
                               const plw_nvcc_flags *flags, plw_error *error)
{
    if (is_executable(path, file))
        return plw_fail_invalid(
            error, "%s is an executable, and placewire needs the program's sources", path);
    if (BEGINS(file->bytes, file->size, SCRIPT_MAGIC))
        return plw_fail_invalid(error, "%s is an executable script: run it by itself", path);
    if (BEGINS(file->bytes, file->size, WASM_MAGIC))
        return plw_fail_invalid(
            error, "%s is a built program: give it alone to `placewire run`, as a .wasm", path);
    if (is_built(file)) {
        bool has_machine_code = false;
        PLW_TRY(add_built(inputs, path, file, &has_machine_code, error));
        return has_machine_code ? plw_strings_add_text(&inputs->machine_code, path, error) : PLW_OK;
    }
    inputs->has_source = true;
    plw_cli_unit *unit = plw_cli_units_add(&inputs->units);
    return unit ? plw_sources_gather(path, file, flags, unit, error) : plw_fail_memory(error);
}

plw_status plw_inputs_add(plw_inputs *inputs, const char *path, const plw_nvcc_flags *flags,
                          plw_error *error)
{
    plw_buffer file = {0};
    plw_status status = plw_read_file(path, INPUT_MAX, &file, error);
    if (status == PLW_OK)
        status = add_contents(inputs, path, &file, flags, error);
    plw_buffer_free(&file);
    return status;
}

static plw_status add_library(plw_inputs *inputs, const char *name, const plw_strings *directories,
                              bool *is_left, plw_error *error)
{
    char path[PATH_MAX];
    for (size_t i = 0; i < directories->count; i++) {
        snprintf(path, sizeof path, "%s/lib%s.a", directories->items[i], name);
        if (access(path, F_OK) != 0)
            continue;
        plw_buffer file = {0};
        plw_status status = plw_read_file(path, INPUT_MAX, &file, error);
        if (status == PLW_OK)
            status = add_built(inputs, path, &file, is_left, error);
        plw_buffer_free(&file);
        /* One of that size is not ours. */
        *is_left |= status == PLW_ERROR_QUOTA_EXCEEDED;
        return status == PLW_ERROR_QUOTA_EXCEEDED ? PLW_OK : status;
    }
    *is_left = true;
    return PLW_OK;
}

static bool is_repeated(const plw_strings *list, size_t position)
{
    for (size_t i = 0; i < position; i++) {
        if (strcmp(list->items[i], list->items[position]) == 0)
            return true;
    }
    return false;
}

plw_status plw_inputs_add_libraries(plw_inputs *inputs, const plw_nvcc_flags *flags,
                                    plw_strings *left, plw_error *error)
{
    for (size_t i = 0; i < flags->libraries.count; i++) {
        const char *name = flags->libraries.items[i];
        if (plw_matches(toolkit_libraries, name) || is_repeated(&flags->libraries, i))
            continue;
        bool is_left = false;
        PLW_TRY(add_library(inputs, name, &flags->library_directories, &is_left, error));
        if (is_left)
            PLW_TRY(plw_strings_add_text(left, name, error));
    }
    return PLW_OK;
}

void plw_inputs_free(plw_inputs *inputs)
{
    plw_cli_units_free(&inputs->units);
    plw_strings_free(&inputs->machine_code);
}
