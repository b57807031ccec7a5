/* The exports of calls.def, and what those need that do more than call the client. */
#include "client/bindings/exports.h"

#include "client/core/fft.h"
#include "client/core/module.h"
#include "client/core/random.h"
#include "client/core/recording.h"
#include "client/core/replay.h"
#include "client/core/tensor.h"
#include "client/core/value.h"

typedef char place_text[PLW_PLACE_TEXT_SIZE];

typedef struct preference {
    const char *name;
    plw_device_mapping has;
} preference;

static plw_status places_key(const plw_place *places, size_t count, char **out)
{
    size_t capacity = plw_places_key(places, count, NULL, 0) + 1;
    *out = malloc(capacity);
    if (!*out)
        return plw_fail_memory(&the_session->error);
    plw_places_key(places, count, *out, capacity);
    return PLW_OK;
}

static plw_status set_generator_state(plw_context context, const plw_generator_state *state,
                                      size_t size)
{
    if (size != sizeof *state)
        return plw_invalid(the_session, "a generator's state has %zu bytes, not %zu", sizeof *state,
                           size);
    return plw_context_set_generator_state(context, state);
}

static unsigned event_flags(bool timing, bool blocking, bool interprocess)
{
    return (timing ? PLW_EVENT_TIMING : 0) | (blocking ? PLW_EVENT_BLOCKING : 0) |
           (interprocess ? PLW_EVENT_INTERPROCESS : 0);
}

/* Packs elements over the values that they come from, none of which is smaller. */
static plw_status convert_values(plw_dtype dtype, plw_value *values, size_t count,
                                 size_t first_index)
{
    for (size_t i = 0; i < count; i++) {
        plw_value value = values[i];
        char *element = (char *)values + i * plw_dtype_size(dtype);
        if (plw_value_convert(&value, dtype, element, &the_session->error) != PLW_OK)
            return plw_error_prefix(&the_session->error, "element %zu", first_index + i);
    }
    return PLW_OK;
}

/* The host gives a tensor by its id alone. It also bounds the nesting. */
static plw_value *adopt_values(plw_value *values, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        if (values[i].kind == PLW_VALUE_TENSOR)
            values[i].as.tensor.session = the_session;
        else if (values[i].kind == PLW_VALUE_LIST)
            adopt_values((plw_value *)values[i].as.list.items, values[i].as.list.count);
    }
    return values;
}

static void copy_source(void *data, uint64_t offset, void *bytes, size_t size)
{
    (void)data;
    host_copy_source((double)offset, bytes, size);
}

/* The host looks at a read only once the core has returned, so it stops with stopReplay. */
static bool take_read(void *reader, uint64_t iteration, const void *bytes, size_t size)
{
    host_take_read(reader, (double)iteration, bytes, size);
    return true;
}

/* Steps through texts that lie one after another. */
static const char *take_text(const char **texts)
{
    const char *text = *texts;
    *texts += strlen(text) + 1;
    return text;
}

static const char *take_optional_text(const char **texts)
{
    const char *text = take_text(texts);
    return *text ? text : NULL;
}

/* The caller frees the lists, which are NULL if memory ran out. */
static const char **take_texts(const char **texts, size_t count)
{
    const char **list = calloc(count + 1, sizeof *list);
    for (size_t i = 0; list && i < count; i++)
        list[i] = take_text(texts);
    return list;
}

static plw_source_file *take_files(const char **texts, size_t count)
{
    plw_source_file *files = calloc(count + 1, sizeof *files);
    for (size_t i = 0; files && i < count; i++) {
        files[i].name = take_text(texts);
        files[i].text = take_text(texts);
    }
    return files;
}

static plw_status start_compile(plw_context context, const char *texts,
                                plw_compile_options *options, plw_module *out, plw_request *request)
{
    const char *source = take_text(&texts);
    options->file_name = take_optional_text(&texts);
    options->compiler = take_optional_text(&texts);
    const char **names =
        take_texts(&texts, options->kernel_count + options->define_count + options->flag_count);
    plw_source_file *headers = take_files(&texts, options->header_count);
    plw_status status;
    if (names && headers) {
        options->kernels = names;
        options->defines = names + options->kernel_count;
        options->flags = options->defines + options->define_count;
        options->headers = headers;
        status = plw_module_compile_start(context, source, options, out, request);
    } else {
        status = plw_fail_memory(&the_session->error);
    }
    free((void *)names);
    free(headers);
    return status;
}

static plw_status start_build(plw_context context, const char *texts, plw_build_options *options,
                              plw_program **out, plw_request *request)
{
    const char *source = take_text(&texts);
    options->file_name = take_optional_text(&texts);
    const char **words = take_texts(&texts, options->define_count + options->flag_count);
    plw_source_file *files = take_files(&texts, options->header_count + options->source_count);
    plw_status status;
    if (words && files) {
        options->defines = words;
        options->flags = words + options->define_count;
        options->headers = files;
        options->sources = files + options->header_count;
        status = plw_program_build_start(context, source, options, out, request);
    } else {
        status = plw_fail_memory(&the_session->error);
    }
    free((void *)words);
    free(files);
    return status;
}

#include "client/bindings/calls.def"
