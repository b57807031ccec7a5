#include "native/compiler/program/imports.h"

#include "native/compiler/program/wasm_sections.h"
#include "native/support/pattern.h"

#include <stdio.h>
#include <string.h>

#define UNDEFINED_PREFIX "env."
#define NEEDS_NATIVE "; `placewire cc --native` builds programs that have them"

enum {
    FUNCTION = 0,
    MEMORY = 2,
    HAS_MAXIMUM = 1,
    NAMES_MAX = 8,
};

/* What is missing goes under the first heading whose pattern fits its symbol. */
static const struct {
    const char *pattern;
    const char *start, *end;
    plw_reason reason;
} headings[] = {
    {"main", "the program has no ", " function", PLW_REASON_NONE},
    {"@(pthread_create|thrd_create)", "host threads (", ") are not supported" NEEDS_NATIVE,
     PLW_REASON_MISSING_FEATURE},
    {"@(?(v)fork|exec[lv]*|popen|posix_spawn*|wait?(pid))", "other processes (",
     ") are not supported" NEEDS_NATIVE, PLW_REASON_MISSING_FEATURE},
    {"@(cu?(da|blas|dnn|fft|rand|solver|sparse)|nccl|npp?([is])|nv@(jpeg|ml|rtc|tx))[A-Z]*",
     "placewire's CUDA lacks ", "", PLW_REASON_MISSING_FEATURE},
    {"@(__kmpc_*|omp_*)", "OpenMP here has a team of one, and lacks ", "",
     PLW_REASON_MISSING_FEATURE},
    {"*", "the sandbox's system lacks ", "; `placewire cc --native` uses this machine's",
     PLW_REASON_MISSING_FEATURE},
};

typedef struct lacks {
    const plw_program_sources *sources;
    plw_buffer *log;
    plw_error *error; /* the first that is logged */
    size_t undefined_count;
    plw_buffer names[PLW_COUNT(headings)];
    size_t name_counts[PLW_COUNT(headings)];
} lacks;

static bool is_allowed(const char *name)
{
    static const char *const allowed[] = {
#define PLW_IMPORT(module, result, name, parameters) #module "." #name,
#include "client/cuda/guest/__plw_imports.def"
#define PLW_IMPORT(module, result, name, parameters) #module "." #name,
#include "wasm/system/imports.def"
    };
    for (size_t i = 0; i < PLW_COUNT(allowed); i++) {
        if (strcmp(name, allowed[i]) == 0)
            return true;
    }
    return false;
}

static void log_error(lacks *found, const plw_error *cause)
{
    plw_buffer_printf(found->log, "%s\n", cause->message);
    if (found->error->status == PLW_OK)
        *found->error = *cause;
}

/* What a source has to say of a function that it declares itself, or NULL. */
static const char *find_complaint(const plw_program_sources *sources, const char *symbol)
{
    for (size_t i = 0; i < sources->count; i++) {
        const plw_llvm_run *run = &sources->items[i].run;
        for (const char *line = NULL; (line = plw_llvm_next_line(run, line));) {
            const char *text = plw_llvm_text_of(PLW_CPU_REPORT_NEEDED, line);
            if (text && (text = plw_llvm_text_of(symbol, text)) && *text == ' ')
                return text + 1;
        }
    }
    return NULL;
}

static void note_undefined(lacks *found, const char *symbol)
{
    const char *complaint = find_complaint(found->sources, symbol);
    if (complaint) {
        plw_error cause;
        plw_error_set(&cause, PLW_ERROR_COMPILE_ERROR, "%s", complaint);
        if (found->undefined_count++ < NAMES_MAX)
            log_error(found, &cause);
        return;
    }
    size_t i = 0;
    while (!plw_matches(headings[i].pattern, symbol))
        i++;
    if (found->name_counts[i]++ < NAMES_MAX)
        plw_buffer_printf(&found->names[i], "%s%s", found->names[i].size > 0 ? ", " : "", symbol);
}

static void check_import(lacks *found, plw_wasm_span *imports)
{
    plw_wasm_span module = plw_wasm_take_span(imports), field = plw_wasm_take_span(imports);
    char name[4096];
    snprintf(name, sizeof name, "%.*s.%.*s", (int)module.size, module.bytes, (int)field.size,
             field.bytes);
    uint32_t kind = plw_wasm_take_number(imports);
    uint32_t type_or_flags = plw_wasm_take_number(imports);
    if (kind == MEMORY) {
        plw_wasm_take_number(imports);
        if (type_or_flags & HAS_MAXIMUM)
            plw_wasm_take_number(imports);
    } else if (kind == FUNCTION && strncmp(name, UNDEFINED_PREFIX, strlen(UNDEFINED_PREFIX)) == 0) {
        note_undefined(found, name + strlen(UNDEFINED_PREFIX));
    } else if (kind != FUNCTION || !is_allowed(name)) {
        plw_error cause;
        plw_error_set(&cause, PLW_ERROR_COMPILE_ERROR,
                      "%s: error: the program imports %.100s; it runs in a sandbox, where it has "
                      "no JavaScript and only the runtime's own imports",
                      found->sources->job->file_name, name);
        log_error(found, &cause);
        imports->size = 0;
    }
}

static void log_heading(lacks *found, size_t i)
{
    if (found->name_counts[i] > NAMES_MAX)
        plw_buffer_printf(&found->names[i], " and %zu more", found->name_counts[i] - NAMES_MAX);
    plw_error cause;
    plw_error_set(&cause, PLW_ERROR_COMPILE_ERROR, "%s: error: %s%s%s",
                  found->sources->job->file_name, headings[i].start,
                  plw_buffer_text(&found->names[i]), headings[i].end);
    cause.reason = headings[i].reason;
    log_error(found, &cause);
    plw_buffer_free(&found->names[i]);
}

plw_status plw_program_check_imports(const plw_program_sources *sources, const plw_buffer *module,
                                     plw_buffer *log, plw_error *error)
{
    lacks found = {.sources = sources, .log = log, .error = error};
    error->status = PLW_OK;
    uint32_t id;
    plw_wasm_span imports;
    for (plw_wasm_span rest = plw_wasm_sections(module);
         plw_wasm_next_section(&rest, &id, &imports);) {
        uint32_t count = id == PLW_WASM_IMPORT_SECTION ? plw_wasm_take_number(&imports) : 0;
        for (uint32_t i = 0; i < count && imports.size > 0; i++)
            check_import(&found, &imports);
    }
    for (size_t i = 0; i < PLW_COUNT(headings); i++) {
        if (found.name_counts[i] > 0)
            log_heading(&found, i);
    }
    return error->status;
}
