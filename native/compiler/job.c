#include "native/compiler/job.h"

#include "native/compiler/flags.h"
#include "protocol/wire.h"

#include <ctype.h>
#include <stdlib.h>

enum {
    FILE_NAME_MAX = 255,
    LINE_MAX_BYTES = 4096,
    LIST_MAX = 1024
};

static bool has_control_character(const plw_buffer *text)
{
    for (size_t i = 0; i < text->size; i++) {
        if (iscntrl((unsigned char)text->bytes[i]))
            return true;
    }
    return false;
}

/* Joins the next part with those that continue it. */
static bool next_whole_part(plw_reader *reader, plw_part_kind *kind, plw_buffer *contents)
{
    plw_record part;
    if (!plw_reader_next(reader, &part))
        return false;
    *kind = plw_decode_part(&part).kind;
    *contents = (plw_buffer){0};
    plw_buffer_append(contents, part.payload, part.payload_size);

    plw_reader ahead = *reader;
    while (plw_reader_next(&ahead, &part) && plw_decode_part(&part).continues) {
        plw_buffer_append(contents, part.payload, part.payload_size);
        *reader = ahead;
    }
    return true;
}

static plw_status read_text(const plw_buffer *contents, const char *what, const char **out,
                            plw_error *error)
{
    static const char byte_order_mark[] = "\xef\xbb\xbf";
    if (strlen(contents->bytes) != contents->size)
        return plw_fail(error, PLW_ERROR_COMPILE_ERROR, "%s is not text: it has a zero byte", what);
    *out = contents->bytes;
    if (strncmp(*out, byte_order_mark, strlen(byte_order_mark)) == 0)
        *out += strlen(byte_order_mark);
    return PLW_OK;
}

static plw_status read_file_name(plw_buffer *name, const char **out, plw_error *error)
{
    if (name->size == 0 || name->size > FILE_NAME_MAX || has_control_character(name) ||
        strchr(name->bytes, '"'))
        return plw_fail_invalid(error,
                                "a file name is 1 to %d bytes, with no quote or control character",
                                FILE_NAME_MAX);
    for (char *separator = name->bytes; (separator = strchr(separator, '\\'));)
        *separator = '/';
    *out = name->bytes;
    return PLW_OK;
}

static plw_status check_line(const plw_buffer *line, const char *what, size_t count,
                             plw_error *error)
{
    if (line->size == 0 || line->size > LINE_MAX_BYTES || has_control_character(line))
        return plw_fail_invalid(error, "%s is one line of 1 to %d bytes", what, LINE_MAX_BYTES);
    if (count == LIST_MAX)
        return plw_fail_invalid(
            error, "a compile takes at most %d of each: kernels, defines and flags", LIST_MAX);
    return PLW_OK;
}

static plw_status add_line(const plw_buffer *line, const char *what, const char *const **list,
                           size_t *count, plw_error *error)
{
    PLW_TRY(check_line(line, what, *count, error));
    const char **grown = plw_array_grow((void *)*list, *count, sizeof(char *));
    if (!grown)
        return plw_fail_memory(error);
    *list = grown;
    grown[(*count)++] = line->bytes;
    return PLW_OK;
}

static bool has_same_arithmetic(const plw_compile_job *a, const plw_compile_job *b)
{
    return a->separates_products == b->separates_products &&
           a->flushes_subnormals == b->flushes_subnormals &&
           a->approximates_quotients == b->approximates_quotients &&
           a->approximates_roots == b->approximates_roots &&
           a->approximates_functions == b->approximates_functions;
}

static plw_status add_linked(const plw_compile_job *given, const char *name, plw_compile_job *job,
                             plw_error *error)
{
    size_t i = 0;
    while (i < given->header_count && strcmp(given->headers[i].name, name) != 0)
        i++;
    if (i == given->header_count)
        return plw_fail_invalid(
            error, PLW_LINK_WITH_FLAG " names \"%.60s\", which is not among the headers", name);
    plw_compile_job *grown = plw_array_grow((void *)job->linked, job->linked_count, sizeof *job);
    if (!grown)
        return plw_fail_memory(error);
    job->linked = grown;
    plw_compile_job *added = &grown[job->linked_count++];
    PLW_TRY(plw_job_for_source(given, given->headers[i], added, error));
    job->standard = PLW_MAX(job->standard, added->standard);
    if (!has_same_arithmetic(job, added))
        return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                        "-rdc links the device code of %s and %s, so give both the same flags for "
                        "arithmetic, such as --use_fast_math and --fmad",
                        job->file_name, name);
    return PLW_OK;
}

static plw_status apply_flags(plw_compile_job *job, plw_error *error)
{
    const plw_compile_job given = *job;
    plw_compile_header source = {given.file_name, given.source};
    PLW_TRY(plw_job_for_source(&given, source, job, error));
    plw_flag flag;
    for (size_t i = 0; i < given.flag_count; i += flag.word_count) {
        PLW_TRY(plw_flag_read(given.flags + i, given.flag_count - i, &flag, error));
        if (flag.kind == PLW_FLAG_LINK_WITH)
            PLW_TRY(add_linked(&given, flag.value, job, error));
    }
    return PLW_OK;
}

static plw_status apply_flags_to_each(plw_compile_job *job, plw_error *error)
{
    plw_compile_job *each = calloc(job->unit_count + 1, sizeof *each);
    job->of_sources = each;
    if (!each)
        return plw_fail_memory(error);
    PLW_TRY(
        plw_job_for_source(job, (plw_compile_header){job->file_name, job->source}, each, error));
    for (size_t i = 0; i < job->unit_count; i++)
        PLW_TRY(plw_job_for_source(job, job->units[i], &each[i + 1], error));
    for (size_t i = 0; i <= job->unit_count; i++)
        each[i].language = plw_job_language(&each[i]);
    return PLW_OK;
}

static bool stays_in_its_directory(const char *path)
{
    for (;; path += strcspn(path, "/") + 1) {
        size_t length = strcspn(path, "/");
        if (length <= strlen("..") && strspn(path, ".") == length)
            return false;
        if (!path[length])
            return true;
    }
}

/* `noun` is "header" or "source". */
static plw_status add_file(const plw_compile_header **files, size_t *count, const char *noun,
                           plw_buffer *name, plw_error *error)
{
    plw_compile_header file = {.text = ""};
    PLW_TRY(read_file_name(name, &file.name, error));
    if (strncmp(file.name, "./", 2) == 0)
        file.name += 2;
    if (!stays_in_its_directory(file.name))
        return plw_fail_invalid(error, "the %s name \"%s\" is not a relative path without \"..\"",
                                noun, file.name);
    if (*count == LIST_MAX)
        return plw_fail_invalid(error, "a compile takes at most %d %ss", LIST_MAX, noun);
    for (size_t i = 0; i < *count; i++) {
        if (strcmp((*files)[i].name, file.name) == 0)
            return plw_fail_invalid(error, "the %s \"%s\" is given twice", noun, file.name);
    }
    plw_compile_header *grown = plw_array_grow((void *)*files, *count, sizeof file);
    if (!grown)
        return plw_fail_memory(error);
    *files = grown;
    grown[(*count)++] = file;
    return PLW_OK;
}

static plw_status set_last_text(const plw_compile_header *files, size_t count,
                                const plw_buffer *text, plw_error *error)
{
    if (count == 0)
        return plw_fail_invalid(error, "a file's text came without its name");
    plw_compile_header *last = (plw_compile_header *)&files[count - 1];
    return read_text(text, last->name, &last->text, error);
}

static plw_status add_part(plw_compile_job *job, plw_part_kind kind, plw_buffer *contents,
                           plw_error *error)
{
    if (contents->failed)
        return plw_fail_memory(error);
    switch (kind) {
    case PLW_PART_SOURCE:
        return read_text(contents, "the source", &job->source, error);
    case PLW_PART_FILE_NAME:
        return read_file_name(contents, &job->file_name, error);
    case PLW_PART_KERNEL:
        return add_line(contents, "a listed kernel's name", &job->kernels, &job->kernel_count,
                        error);
    case PLW_PART_DEFINE:
        PLW_TRY(check_line(contents, "a define", job->define_count, error));
        return plw_job_add_define(job, contents->bytes, error);
    case PLW_PART_FLAG:
        return add_line(contents, "a flag", &job->flags, &job->flag_count, error);
    case PLW_PART_HEADER_NAME:
        return add_file(&job->headers, &job->header_count, "header", contents, error);
    case PLW_PART_HEADER_TEXT:
        return set_last_text(job->headers, job->header_count, contents, error);
    case PLW_PART_UNIT_NAME:
        return add_file(&job->units, &job->unit_count, "source", contents, error);
    case PLW_PART_UNIT_TEXT:
        return set_last_text(job->units, job->unit_count, contents, error);
    case PLW_PART_PROGRAM:
        job->is_program = true;
        return PLW_OK;
    case PLW_PART_COMPILER:
        return read_text(contents, "the compiler's name", &job->compiler, error);
    case PLW_PART_CHECKED:
        job->checked = true;
        return PLW_OK;
    case PLW_PART_CODE:
        job->image = contents->bytes;
        job->image_size = contents->size;
        return PLW_OK;
    default:
        return plw_fail(error, PLW_ERROR_INVALID_ARGUMENT, "a compiler takes no part of kind %d",
                        (int)kind);
    }
}

plw_status plw_compile_job_read(const plw_buffer *input, plw_compile_job *job, plw_error *error)
{
    job->source = "";
    plw_reader reader = {input->bytes, input->size};
    plw_part_kind kind;
    plw_buffer contents;
    while (next_whole_part(&reader, &kind, &contents))
        PLW_TRY(add_part(job, kind, &contents, error));
    return job->is_program ? apply_flags_to_each(job, error) : apply_flags(job, error);
}
