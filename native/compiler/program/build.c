#include "native/compiler/program/build.h"

#include "client/cuda/section.h"
#include "native/backends/compile/files.h"
#include "native/backends/compile/tool.h"
#include "native/compiler/program/image.h"
#include "native/compiler/program/imports.h"
#include "native/compiler/program/link.h"
#include "native/compiler/program/system.h"
#include "native/compiler/program/wasm_sections.h"

#include <stdio.h>
#include <stdlib.h>

/* It holds a source's position among the CUDA ones, under which it registers its kernels. */
#define MARKER_FILE "__plw_marker"

static plw_status list_sources(plw_program_sources *sources, plw_error *error)
{
    const plw_compile_job *job = sources->job;
    sources->items = calloc(job->unit_count + 1, sizeof *sources->items);
    if (!sources->items)
        return plw_fail_memory(error);
    sources->count = job->unit_count + 1;
    for (size_t i = 0; i < sources->count; i++) {
        plw_program_source *source = &sources->items[i];
        source->job = job->of_sources[i];
        snprintf(source->object, sizeof source->object, "__plw_object_%zu.o", i);
    }
    return PLW_OK;
}

/* The runtime has one default stream for the whole program. */
static plw_status choose_default_stream(plw_program_sources *sources, plw_error *error)
{
    const char *per_thread = NULL, *legacy = NULL;
    for (size_t i = 0; i < sources->count; i++) {
        const plw_compile_job *job = &sources->items[i].job;
        if (job->has_stream_per_thread)
            per_thread = job->file_name;
        else if (job->language == PLW_LANGUAGE_CUDA)
            legacy = job->file_name;
    }
    sources->has_stream_per_thread = per_thread != NULL;
    if (per_thread && legacy)
        return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                        "%s has -default-stream per-thread and %s does not; give it to both",
                        per_thread, legacy);
    return PLW_OK;
}

typedef struct build {
    plw_program_sources sources;
    char system[PATH_MAX]; /* empty for a native program */
    plw_buffer image;
    plw_buffer warnings; /* of the steps that succeeded, which would bury an error */
    plw_compile_output *output;
    plw_error *error;
} build;

static void add_callees(const build *state, plw_program_source *source)
{
    plw_buffer *words = &source->run.options;
    for (size_t i = 0; i < state->sources.count; i++) {
        if (&state->sources.items[i] != source)
            plw_tool_add_word(words, "--fit-to=", state->sources.items[i].object);
    }
    plw_buffer_printf(words, "--fit-to=%s", state->system);
    plw_tool_add_word(words, "/" PLW_SYSTEM_ARCHIVE, "");
}

static plw_status compile_source(build *state, plw_program_source *source, size_t marker)
{
    static const char *const languages[] = {
        [PLW_LANGUAGE_CUDA] = "cuda", [PLW_LANGUAGE_CPP] = "c++", [PLW_LANGUAGE_C] = "c"};
    const plw_compile_job *job = &source->job;
    char text[32];
    snprintf(text, sizeof text, "%zu", marker);
    PLW_TRY(plw_job_write_file(job->directory, MARKER_FILE, text, state->error));

    plw_buffer *words = &source->run.options, *log = &state->output->log;
    plw_tool_add_word(words, "-o=", source->object);
    plw_tool_add_word(words, "--host=", languages[job->language]);
    plw_tool_add_word(words, "--system=", state->system);
    plw_tool_add_word(words, "--marker=", MARKER_FILE);
    plw_tool_add_word(words, "--openmp=", job->has_openmp ? "true" : "false");
    plw_tool_add_word(words, "--rdc=", job->is_relocatable ? "true" : "false");
    PLW_TRY(plw_llvm_compile(job, &source->run, log, state->error));
    plw_buffer_append(&state->warnings, log->bytes, log->size);
    plw_buffer_clear(log);
    return PLW_OK;
}

/* Calls can be fitted to their functions only once every source has an object. */
static plw_status compile_sources(build *state, bool fits_calls)
{
    plw_buffer_clear(&state->warnings);
    plw_buffer_clear(&state->output->log);
    for (size_t i = 0, cuda_count = 0; i < state->sources.count; i++) {
        plw_program_source *source = &state->sources.items[i];
        plw_buffer_clear(&source->run.options);
        if (fits_calls)
            add_callees(state, source);
        PLW_TRY(compile_source(state, source, cuda_count));
        cuda_count += source->job.language == PLW_LANGUAGE_CUDA;
    }
    return PLW_OK;
}

static plw_status link_module(build *state)
{
    const plw_program_sources *sources = &state->sources;
    plw_compile_output *output = state->output;
    plw_status status = plw_program_link_module(sources, state->system, output, state->error);
    if (status == PLW_ERROR_COMPILE_ERROR) {
        PLW_TRY(compile_sources(state, true));
        status = plw_program_link_module(sources, state->system, output, state->error);
    }
    PLW_TRY(status);
    PLW_TRY(plw_program_check_imports(sources, &output->code, &output->log, state->error));
    plw_wasm_append_section(&output->code, PLW_PROGRAM_SECTION, &state->image);
    return PLW_OK;
}

static plw_status build_program(build *state)
{
    plw_program_sources *sources = &state->sources;
    PLW_TRY(list_sources(sources, state->error));
    PLW_TRY(choose_default_stream(sources, state->error));
    const plw_compile_job *first = &sources->items[0].job;
    if (!first->is_native)
        PLW_TRY(plw_program_find_system(first, state->system, state->error));
    PLW_TRY(plw_job_write_headers(first, state->error));
    PLW_TRY(compile_sources(state, false));

    plw_program_write_image(sources, &state->image);
    if (state->image.failed)
        return plw_fail_memory(state->error);
    if (first->links_nothing) {
        plw_buffer_append(&state->output->code, state->image.bytes, state->image.size);
        return PLW_OK;
    }
    if (first->is_native)
        return plw_program_link_object(sources, &state->image, state->output, state->error);
    return link_module(state);
}

plw_status plw_program_build_host(const plw_compile_job *job, plw_compile_output *output,
                                  plw_error *error)
{
    build state = {.sources.job = job, .output = output, .error = error};
    plw_status status = build_program(&state);
    if (status == PLW_OK)
        plw_buffer_append(&output->log, state.warnings.bytes, state.warnings.size);
    for (size_t i = 0; i < state.sources.count; i++)
        plw_llvm_run_free(&state.sources.items[i].run);
    free(state.sources.items);
    plw_buffer_free(&state.image);
    plw_buffer_free(&state.warnings);
    return status;
}
