#include "native/cli/nvcc_flags.h"

#include "native/compiler/flags.h"
#include "native/support/pattern.h"

#include <string.h>

#define MODULE_FLAGS "?(-)-@(ptx|cubin|fatbin)"

static const struct {
    const char *names;
    plw_step step;
} steps[] = {
    {"@(-c|--compile|-dc|--device-c)", PLW_STEP_OBJECTS},
    {"?(-)-lib", PLW_STEP_LIBRARY},
    {"@(-dlink|--device-link)", PLW_STEP_DEVICE_LINK},
    {MODULE_FLAGS, PLW_STEP_MODULE},
    {"-M?(M)", PLW_STEP_RULES},
};

/* A bad value is refused here too, so that no server is started for it. */
static plw_status add_setting(const plw_flag *flag, plw_nvcc_flags *flags, plw_error *error)
{
    static plw_compile_job trial;
    PLW_TRY(plw_flag_apply(flag, &trial, error));
    if (strcmp(flag->word, "--native") == 0) {
        flags->is_native = true;
        flags->cc_only = flag->word;
        return PLW_OK;
    }
    PLW_TRY(plw_strings_add_text(&flags->settings, flag->word, error));
    return flag->word_count > 1 ? plw_strings_add_text(&flags->settings, flag->value, error)
                                : PLW_OK;
}

static plw_status add_each(plw_strings *list, const char *values, plw_error *error)
{
    while (*(values += strspn(values, ", "))) {
        size_t size = strcspn(values, ", ");
        PLW_TRY(plw_strings_add(list, values, size, error));
        values += size;
    }
    return PLW_OK;
}

static plw_status choose_step(const plw_flag *flag, plw_nvcc_flags *flags, plw_error *error)
{
    flags->cc_only = flag->word;
    if (plw_matches("@(-dc|--device-c)", flag->word))
        PLW_TRY(plw_strings_add_text(&flags->settings, "-rdc=true", error));
    if (plw_matches(MODULE_FLAGS, flag->word))
        flags->module_suffix = flag->word + strspn(flag->word, "-");
    for (size_t i = 0; i < PLW_COUNT(steps); i++) {
        if (plw_matches(steps[i].names, flag->word)) {
            flags->step = PLW_MAX(flags->step, steps[i].step);
            return PLW_OK;
        }
    }
    if (plw_matches("-M?(M)D", flag->word))
        flags->rules.is_wanted = true;
    else if (plw_matches("-MP", flag->word))
        flags->rules.has_header_targets = true;
    else if (plw_matches("-MF*", flag->word))
        flags->rules.file = flag->value;
    else if (plw_matches("-MT*", flag->word))
        flags->rules.target = flag->value;
    else
        return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                        "the flag \"%s\" is not supported: placewire makes programs, objects, "
                        "modules and static libraries",
                        flag->word);
    return PLW_OK;
}

static plw_status apply(const plw_flag *flag, plw_nvcc_flags *flags, plw_error *error)
{
    switch (flag->kind) {
    case PLW_FLAG_HARMLESS:
        return PLW_OK;
    case PLW_FLAG_SETTING:
        return add_setting(flag, flags, error);
    case PLW_FLAG_INCLUDE:
        return plw_strings_add_text(&flags->first_headers, flag->value, error);
    case PLW_FLAG_DIRECTORY:
        return plw_strings_add_text(&flags->directories, flag->value, error);
    case PLW_FLAG_LIBRARY:
        return add_each(&flags->libraries, flag->value, error);
    case PLW_FLAG_LINKING:
        if (plw_matches("@(-L|--library-path)*", flag->word))
            return plw_strings_add_text(&flags->library_directories, flag->value, error);
        return add_each(&flags->linker_options, flag->value, error);
    case PLW_FLAG_SEPARATE_STEP:
        return choose_step(flag, flags, error);
    default:
        return plw_fail(error, PLW_ERROR_INVALID_ARGUMENT, "the flag \"%s\" is not one of nvcc's",
                        flag->word);
    }
}

plw_status plw_nvcc_flags_take(int *argc, char **argv, plw_nvcc_flags *flags, plw_error *error)
{
    int kept = 1;
    bool is_past_flags = false;
    for (int i = 1; i < *argc;) {
        plw_flag flag = {0};
        is_past_flags |= strcmp(argv[i], "--") == 0;
        if (!is_past_flags)
            PLW_TRY(plw_flag_read((const char *const *)argv + i, *argc - i, &flag, error));
        if (flag.word_count == 0) {
            argv[kept++] = argv[i++];
            continue;
        }
        PLW_TRY(apply(&flag, flags, error));
        i += (int)flag.word_count;
    }
    argv[kept] = NULL;
    *argc = kept;
    return PLW_OK;
}

plw_status plw_nvcc_flags_check_linker(const plw_nvcc_flags *flags, plw_error *error)
{
    static const char harmless[] = "?(-)-@(rpath*|?(no-)as-needed|gc-sections|@(start|end)-group|"
                                   "export-dynamic|s|O[0-2]|L*)";
    for (size_t i = 0; i < flags->linker_options.count; i++) {
        const char *option = flags->linker_options.items[i];
        /* What is no option is the value of the one before. */
        if (*option == '-' && !plw_matches(harmless, option))
            return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                            "the flag \"-Xlinker %.60s\" needs `placewire cc --native`", option);
    }
    return PLW_OK;
}

bool plw_nvcc_flags_give_own_kernels(const plw_strings *settings, const char *file_name)
{
    /* What flags add to a job's lists is never freed, so the same lists serve each time. */
    static plw_compile_job job;
    job.language = PLW_LANGUAGE_BY_SUFFIX;
    job.is_relocatable = false;
    job.file_name = file_name;
    const char *const *words = (const char *const *)settings->items;
    plw_flag flag;
    plw_error ignored;
    for (size_t i = 0; i < settings->count; i += flag.word_count) {
        if (plw_flag_read(words + i, settings->count - i, &flag, &ignored) != PLW_OK ||
            plw_flag_apply(&flag, &job, &ignored) != PLW_OK)
            return false;
    }
    return plw_job_language(&job) == PLW_LANGUAGE_CUDA && !job.is_relocatable;
}

void plw_nvcc_flags_free(plw_nvcc_flags *flags)
{
    plw_strings_free(&flags->directories);
    plw_strings_free(&flags->first_headers);
    plw_strings_free(&flags->settings);
    plw_strings_free(&flags->library_directories);
    plw_strings_free(&flags->libraries);
    plw_strings_free(&flags->linker_options);
}
