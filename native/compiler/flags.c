#include "native/compiler/flags.h"

#include "native/support/pattern.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

typedef enum value_need {
    NO_VALUE,
    /* It follows an equals sign or a flag of one letter, or is the next word. */
    VALUE,
} value_need;

typedef struct plw_flag_rule {
    plw_flag_kind kind;
    value_need need;
    const char *names; /* a shell pattern */
    plw_status (*apply)(const plw_flag *flag, plw_compile_job *job, plw_error *error);
} plw_flag_rule;

static plw_status append(const char *const **list, size_t *count, const char *item,
                         plw_error *error)
{
    const char **grown = plw_array_grow((void *)*list, *count, sizeof item);
    if (!grown)
        return plw_fail_memory(error);
    *list = grown;
    grown[(*count)++] = item;
    return PLW_OK;
}

static size_t identifier_size(const char *text)
{
    size_t size = 0;
    while (isalnum((unsigned char)text[size]) || text[size] == '_')
        size++;
    return isdigit((unsigned char)text[0]) ? 0 : size;
}

plw_status plw_job_add_define(plw_compile_job *job, const char *define, plw_error *error)
{
    size_t size = identifier_size(define);
    if (size > 0 && plw_matches("(*([[:alnum:]_,. ]))?(=*)", define + size))
        size += strcspn(define + size, "=");
    if (size == 0 || (define[size] && define[size] != '='))
        return plw_fail_invalid(error, "the define \"%.60s\" is not NAME or NAME=VALUE", define);
    if (define[strlen(define) - 1] == '\\')
        return plw_fail_invalid(error, "the define \"%.60s\" ends with a backslash", define);
    if (plw_matches("CUDA_API_PER_THREAD_DEFAULT_STREAM?(=*)", define))
        job->has_stream_per_thread = true;
    return append(&job->defines, &job->define_count, define, error);
}

static plw_status add_define(const char *define, plw_compile_job *job, plw_error *error)
{
    return plw_job_add_define(job, define, error);
}

static plw_status add_undefine(const char *name, plw_compile_job *job, plw_error *error)
{
    if (!*name || name[identifier_size(name)])
        return plw_fail_invalid(error, "-U takes a macro's name, not \"%.60s\"", name);
    return append(&job->undefines, &job->undefine_count, name, error);
}

static plw_status keep_option(const char *start, size_t size, plw_compile_job *job,
                              plw_error *error)
{
    char **grown = plw_array_grow((void *)job->tool_options, job->tool_option_count, sizeof *grown);
    if (!grown)
        return plw_fail_memory(error);
    job->tool_options = (const char *const *)grown;
    char *option = grown[job->tool_option_count++] = strndup(start, size);
    return option ? PLW_OK : plw_fail_memory(error);
}

typedef plw_status option_function(const char *option, plw_compile_job *job, plw_error *error);

/* nvcc splits a value at each comma that is not in quotes or after a backslash. */
static plw_status apply_list(const char *list, option_function *apply, plw_compile_job *job,
                             plw_error *error)
{
    PLW_TRY(keep_option(list, strlen(list), job, error));
    char *item = (char *)job->tool_options[job->tool_option_count - 1], *end = item;
    bool is_quoted = false;
    for (; *list; list++) {
        is_quoted ^= *list == '"';
        if (*list == ',' && !is_quoted) {
            *end++ = '\0';
            PLW_TRY(apply(item, job, error));
            item = end;
            continue;
        }
        list += list[0] == '\\' && list[1] == ',';
        *end++ = *list;
    }
    *end = '\0';
    return apply(item, job, error);
}

static plw_status define(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return apply_list(flag->value, add_define, job, error);
}

static plw_status undefine(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return apply_list(flag->value, add_undefine, job, error);
}

static plw_status include(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    if (!*flag->value || strpbrk(flag->value, "\"\\"))
        return plw_fail_invalid(error, "-include takes a header's name, not \"%.60s\"",
                                flag->value);
    return append(&job->includes, &job->include_count, flag->value, error);
}

/* Sets `out` if the flag's value is `when`. */
static plw_status read_truth(const plw_flag *flag, const char *when, bool *out, plw_error *error)
{
    if (!plw_matches("@(true|false)", flag->value)) {
        const char *name = flag->word + strspn(flag->word, "-");
        return plw_fail_invalid(error, "--%.*s takes true or false, not \"%.60s\"",
                                (int)strcspn(name, "="), name, flag->value);
    }
    *out = strcmp(flag->value, when) == 0;
    return PLW_OK;
}

static plw_status set_fusing(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return read_truth(flag, "false", &job->separates_products, error);
}

static plw_status set_flushing(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return read_truth(flag, "true", &job->flushes_subnormals, error);
}

static plw_status set_division(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return read_truth(flag, "false", &job->approximates_quotients, error);
}

static plw_status set_roots(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return read_truth(flag, "false", &job->approximates_roots, error);
}

static plw_status set_relocatable(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return read_truth(flag, "true", &job->is_relocatable, error);
}

static plw_status use_fast_math(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    (void)flag, (void)error;
    job->approximates_functions = job->flushes_subnormals = true;
    job->approximates_quotients = job->approximates_roots = true;
    return PLW_OK;
}

/* The headers need C++17, and what it accepts of older code means the same. So it is with C17. */
static plw_status set_standard(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    if (plw_matches("@(c|gnu)++@(98|03|0x|11|1y|14|1z|17)", flag->value))
        job->standard = 17;
    else if (plw_matches("@(c|gnu)++@(2a|20)", flag->value))
        job->standard = 20;
    else if (!plw_matches("@(c|gnu)@(99|11|17|18)", flag->value))
        return plw_fail_invalid(
            error, "-std takes c++03, c++11, c++14, c++17 or c++20, not \"%.60s\"", flag->value);
    return PLW_OK;
}

static plw_status set_language(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    if (strcmp(flag->value, "cu") == 0)
        job->language = PLW_LANGUAGE_CUDA;
    else if (strcmp(flag->value, "c++") == 0)
        job->language = PLW_LANGUAGE_CPP;
    else if (strcmp(flag->value, "c") == 0)
        job->language = PLW_LANGUAGE_C;
    else
        return plw_fail_invalid(error, "-x takes c, c++ or cu, not \"%.60s\"", flag->value);
    return PLW_OK;
}

static plw_status set_default_stream(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    if (!plw_matches("@(legacy|null|per-thread)", flag->value))
        return plw_fail_invalid(error, "-default-stream takes legacy or per-thread, not \"%.60s\"",
                                flag->value);
    job->has_stream_per_thread = strcmp(flag->value, "per-thread") == 0;
    return PLW_OK;
}

static plw_status refuse(const char *start, const char *word, plw_error *error)
{
    return plw_fail(error, PLW_ERROR_UNSUPPORTED, "the flag \"%s%.60s\" is not supported", start,
                    word);
}

static plw_status refuse_flag(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    (void)job;
    return refuse("", flag->word, error);
}

static plw_status set_build_step(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    job->links_nothing = true;
    return job->is_program ? PLW_OK : refuse("", flag->word, error);
}

static plw_status set_native(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    (void)flag, (void)error;
    job->is_native = true;
    return PLW_OK;
}

static plw_status keep_library_kernels(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    (void)flag, (void)error;
    job->keeps_library_kernels = true;
    return PLW_OK;
}

/* nvcc preprocesses both halves with the host's compiler, so its macros count for both. */
static plw_status apply_host_option(const char *option, plw_compile_job *job, plw_error *error)
{
    static const char harmless[] =
        "-@(O?([0-3sg])|g*|w|W!([lpa],*|[lpa])|pedantic|pipe|pthread|rdynamic|m64|mtune=*|"
        "march=*|mavx*|msse*|mfma|mf16c|f?(no-)@(PIC|pic|PIE|pie|strict-aliasing|unroll-loops|"
        "omit-frame-pointer|tree-vectorize|stack-protector*|diagnostics-*|lto)|fvisibility=*|"
        "fexceptions|fmessage-length=*)";
    plw_flag inner = {.word = option, .value = option + strnlen(option, strlen("-D"))};
    if (plw_matches("-D*", option))
        return define(&inner, job, error);
    if (plw_matches("-U*", option))
        return undefine(&inner, job, error);
    if (plw_matches("-std=*", option))
        return set_standard(&(plw_flag){.value = option + strlen("-std=")}, job, error);
    if (strcmp(option, "-fopenmp") == 0) {
        job->has_openmp = true;
        /* The version that gcc claims. */
        return plw_job_add_define(job, "_OPENMP=201511", error);
    }
    return plw_matches(harmless, option) ? PLW_OK : refuse("-Xcompiler ", option, error);
}

static plw_status apply_assembler_option(const char *option, plw_compile_job *job, plw_error *error)
{
    (void)job;
    static const char harmless[] = "-?(-)@(v|verbose|O[0-4]|opt-level=*|w|warn-*|maxrregcount=*|"
                                   "dlcm=*|def-load-cache=*|dscm=*|lineinfo)";
    return plw_matches(harmless, option) ? PLW_OK : refuse("-Xptxas ", option, error);
}

/* The options of another tool have commas or spaces between them. */
static plw_status apply_each(const plw_flag *flag, option_function *apply, plw_compile_job *job,
                             plw_error *error)
{
    static const char separators[] = ", \"'";
    for (const char *rest = flag->value; *(rest += strspn(rest, separators));) {
        /* A define's value may be in quotes. */
        size_t size = strcspn(rest, plw_matches("-D*=\"*", rest) ? ", " : separators);
        PLW_TRY(keep_option(rest, size, job, error));
        PLW_TRY(apply(job->tool_options[job->tool_option_count - 1], job, error));
        rest += size;
    }
    return PLW_OK;
}

static plw_status pass_to_host(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return apply_each(flag, apply_host_option, job, error);
}

static plw_status forward_to_host(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return apply_host_option(flag->word, job, error);
}

/* gcc's -Werror takes no value, so the word after it must not be dropped as one. */
static plw_status check_warning_kinds(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    (void)job;
    if (plw_matches("[a-z]+([a-z,=-])", flag->value))
        return PLW_OK;
    return plw_fail_invalid(
        error, "-Werror takes kinds of warnings, such as all-warnings, not \"%.60s\"", flag->value);
}

static plw_status pass_to_assembler(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    return apply_each(flag, apply_assembler_option, job, error);
}

static const plw_flag_rule rules[] = {
    {PLW_FLAG_SETTING, VALUE, "?(-)-fmad", set_fusing},
    {PLW_FLAG_SETTING, VALUE, "?(-)-ftz", set_flushing},
    {PLW_FLAG_SETTING, VALUE, "?(-)-prec-div", set_division},
    {PLW_FLAG_SETTING, VALUE, "?(-)-prec-sqrt", set_roots},
    {PLW_FLAG_SETTING, NO_VALUE, "?(-)-use_fast_math", use_fast_math},
    {PLW_FLAG_SETTING, VALUE, "?(-)-std", set_standard},
    {PLW_FLAG_SETTING, VALUE, "?(-)-x", set_language},
    {PLW_FLAG_SETTING, VALUE, "?(-)-default-stream", set_default_stream},
    {PLW_FLAG_SETTING, VALUE, "@(-rdc|--relocatable-device-code)", set_relocatable},
    {PLW_FLAG_SETTING, VALUE, "@(-D|--define-macro)", define},
    {PLW_FLAG_SETTING, VALUE, "@(-U|--undefine-macro)", undefine},
    {PLW_FLAG_SETTING, VALUE, "@(-Xcompiler|--compiler-options)", pass_to_host},
    {PLW_FLAG_SETTING, VALUE, "@(-Xptxas|--ptxas-options)", pass_to_assembler},
    {PLW_FLAG_SETTING, NO_VALUE, "--native", set_native},
    {PLW_FLAG_SETTING, NO_VALUE, PLW_LIBRARY_KERNELS_FLAG, keep_library_kernels},
    {PLW_FLAG_INCLUDE, VALUE, "@(-include|--pre-include)", include},
    {PLW_FLAG_FOR_FILE, VALUE, PLW_FOR_FILE_FLAG},
    {PLW_FLAG_LINK_WITH, VALUE, PLW_LINK_WITH_FLAG},

    {PLW_FLAG_HARMLESS, NO_VALUE, "@(-O*([0-9])|-g|--debug|-G|--device-debug|-m64|-pthread)"},
    {PLW_FLAG_HARMLESS, NO_VALUE, "@(-lineinfo|--generate-line-info|-v|?(-)-res?(ource)-usage)"},
    {PLW_FLAG_HARMLESS, NO_VALUE, "@(-w|-Wall|-Wextra|?(-)-Wno-deprecated-@(gpu-targets|decl*))"},
    {PLW_FLAG_HARMLESS, NO_VALUE, "?(-)-@(expt-relaxed-constexpr|?(expt-)extended-lambda)"},
    {PLW_FLAG_HARMLESS, NO_VALUE, "?(-)-@(forward-unknown-to-host-compiler|allow-unsupported-c*)"},
    /* Code is always built for the device that it runs on. */
    {PLW_FLAG_HARMLESS, VALUE,
     "@(-arch|--gpu-architecture|-code|--gpu-code|-gencode|--generate-code)"},
    {PLW_FLAG_HARMLESS, VALUE, "@(--optimize|-t|--threads|?(-)-maxrregcount|?(-)-cudart)"},
    {PLW_FLAG_HARMLESS, VALUE, "@(-Xfatbin|--fatbin-options|-Xnvlink|--nvlink-options)"},
    {PLW_FLAG_HARMLESS, NO_VALUE, "?(-)-@(keep|save-temps|objtemp|?(d)lto|dlink-time-opt)"},
    {PLW_FLAG_HARMLESS, VALUE, "@(-ccbin|--compiler-bindir)"},
    /* These only choose among the warnings of nvcc's own front end. */
    {PLW_FLAG_HARMLESS, VALUE, "@(-Xcudafe|?(-)-diag-suppress)"},
    {PLW_FLAG_SETTING, VALUE, "?(-)-Werror", check_warning_kinds},

    {PLW_FLAG_DIRECTORY, VALUE, "@(-I|--include-path|-isystem)"},
    {PLW_FLAG_LIBRARY, VALUE, "@(-l|--library)"},
    {PLW_FLAG_LINKING, VALUE, "@(-L|--library-path|-Xlinker|--linker-options)"},
    {PLW_FLAG_SEPARATE_STEP, NO_VALUE, "@(-c|--compile)", set_build_step},
    {PLW_FLAG_SEPARATE_STEP, NO_VALUE,
     "@(-dc|--device-c|-dlink|--device-link|-E|-M?(M)?(D)|-MP|?(-)-@(ptx|cubin|fatbin|lib|shared)"
     ")"},
    {PLW_FLAG_SEPARATE_STEP, VALUE, "@(-M[FT]|-odir|--output-directory|-optf|--options-file)"},
    /* These are flags of nvcc's own, and not -o or -l with a value. */
    {PLW_FLAG_SETTING, NO_VALUE, "-@(optix-ir|opt-info|ltoir|ldir)", refuse_flag},
    /* A Makefile's $(CC) and $(CXX) may be `placewire cc` too. */
    {PLW_FLAG_SETTING, NO_VALUE, "-@([fmW]?*|W|pedantic|pipe|rdynamic|O[sg])", forward_to_host},
};

static const plw_flag_rule *find_rule(const char *word, size_t size)
{
    char name[64] = {0};
    memcpy(name, word, PLW_MIN(size, sizeof name - 1));
    for (size_t i = 0; i < PLW_COUNT(rules); i++) {
        if (plw_matches(rules[i].names, name))
            return &rules[i];
    }
    return NULL;
}

/* `value` is NULL unless the word holds one. */
static const plw_flag_rule *split_word(const char *word, const char **value)
{
    size_t size = strcspn(word, "=");
    const plw_flag_rule *rule = find_rule(word, size);
    *value = word[size] ? word + size + 1 : NULL;
    if (rule)
        return rule;
    size = strnlen(word, strlen("-D"));
    rule = find_rule(word, size);
    *value = word + size;
    return rule && rule->need == VALUE ? rule : NULL;
}

plw_status plw_flag_read(const char *const *words, size_t count, plw_flag *flag, plw_error *error)
{
    *flag = (plw_flag){.word = words[0]};
    flag->rule = split_word(flag->word, &flag->value);
    if (!flag->rule)
        return PLW_OK;
    flag->kind = flag->rule->kind;
    flag->word_count = flag->rule->need == VALUE && !flag->value ? 2 : 1;
    if (flag->word_count > count)
        return plw_fail_invalid(error, "a value must follow %s", flag->word);
    if (flag->word_count == 2)
        flag->value = words[1];
    return PLW_OK;
}

plw_status plw_flag_apply(const plw_flag *flag, plw_compile_job *job, plw_error *error)
{
    if (!flag->rule)
        return plw_fail_invalid(error, "the flag \"%.60s\" is not known", flag->word);
    if (flag->rule->apply)
        return flag->rule->apply(flag, job, error);
    /* A library that a program does use shows as its missing functions. */
    bool is_of_client = flag->kind == PLW_FLAG_DIRECTORY || flag->kind == PLW_FLAG_SEPARATE_STEP;
    return is_of_client ? refuse("", flag->word, error) : PLW_OK;
}

plw_language plw_job_language(const plw_compile_job *job)
{
    if (job->language != PLW_LANGUAGE_BY_SUFFIX)
        return job->language;
    if (plw_matches("*.c", job->file_name))
        return PLW_LANGUAGE_C;
    return plw_matches("*.@(cc|cpp|cxx)", job->file_name) ? PLW_LANGUAGE_CPP : PLW_LANGUAGE_CUDA;
}

plw_status plw_job_for_source(const plw_compile_job *given, plw_compile_header source,
                              plw_compile_job *out, plw_error *error)
{
    *out = *given;
    out->file_name = source.name;
    out->source = source.text;
    out->defines = NULL;
    out->define_count = 0;
    for (size_t i = 0; i < given->define_count; i++)
        PLW_TRY(plw_job_add_define(out, given->defines[i], error));

    bool counts = true;
    plw_compile_job others = {.is_program = given->is_program};
    plw_flag flag;
    for (size_t i = 0; i < given->flag_count; i += flag.word_count) {
        PLW_TRY(plw_flag_read(given->flags + i, given->flag_count - i, &flag, error));
        if (flag.kind == PLW_FLAG_FOR_FILE)
            counts = strcmp(flag.value, source.name) == 0;
        PLW_TRY(plw_flag_apply(&flag, counts ? out : &others, error));
    }
    /* These are about the whole program, wherever they stand. */
    out->keeps_library_kernels |= others.keeps_library_kernels;
    out->is_native |= others.is_native;
    out->links_nothing |= others.links_nothing;
    out->is_relocatable |= others.is_relocatable;
    return PLW_OK;
}
