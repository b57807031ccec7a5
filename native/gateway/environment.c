#include "native/gateway/environment.h"

#include "native/backends/needs.h"
#include "native/confine/helper.h"
#include "protocol/support/buffer.h"

#include <string.h>
#include <unistd.h>

static bool is_named(const char *variable, const char *name)
{
    return name && strncmp(variable, name, strlen(name)) == 0 && variable[strlen(name)] == '=';
}

static bool is_among(const char *variable, const char *const *names)
{
    while (names && *names && !is_named(variable, *names))
        names++;
    return names && *names;
}

static bool is_root_of(const char *variable, const plw_location *locations)
{
    while (locations && locations->suffix && !is_named(variable, locations->root_variable))
        locations++;
    return locations && locations->suffix;
}

static bool is_wanted(const plw_config *config, const char *variable)
{
    for (const char *const *backend = plw_backend_names; *backend; backend++) {
        const plw_backend_needs *needs = plw_backend_needs_of(*backend);
        if (plw_config_enables(config, *backend) &&
            (is_among(variable, needs->variables) || is_named(variable, needs->root_variable) ||
             is_root_of(variable, needs->compiler_headers)))
            return true;
    }
    return is_among(variable, PLW_NAMES("PATH", "LD_LIBRARY_PATH", "TMPDIR")) ||
           is_among(variable, (const char *const *)config->confinement.variables.items);
}

static plw_status add_list(plw_strings *out, const char *name, const plw_strings *paths,
                           plw_error *error)
{
    plw_buffer text = {0};
    plw_buffer_printf(&text, "%s=", name);
    for (size_t i = 0; i < paths->count; i++)
        plw_buffer_printf(&text, "%s:", paths->items[i]);
    plw_status status =
        text.failed ? plw_fail_memory(error) : plw_strings_add(out, text.bytes, text.size, error);
    plw_buffer_free(&text);
    return status;
}

plw_status plw_helper_environment(const plw_config *config, bool is_confined, plw_strings *out,
                                  plw_error *error)
{
    const plw_confinement_config *confinement = &config->confinement;
    PLW_TRY(plw_strings_add_text(out, PLW_VERSION_VARIABLE "=" PLW_VERSION, error));
    for (char **variable = environ; *variable; variable++) {
        /* The URL holds the token of whichever server the operator's own clients use. */
        if (is_confined ? is_wanted(config, *variable) : !is_named(*variable, "PLACEWIRE_URL"))
            PLW_TRY(plw_strings_add(out, *variable, SIZE_MAX, error));
    }
    if (!is_confined)
        return plw_strings_add(out, PLW_UNCONFINED_VARIABLE "=1", SIZE_MAX, error);
    if (confinement->allow_programs)
        PLW_TRY(plw_strings_add(out, PLW_PROGRAMS_VARIABLE "=1", SIZE_MAX, error));
    PLW_TRY(add_list(out, PLW_READ_PATHS_VARIABLE, &confinement->read_paths, error));
    return add_list(out, PLW_WRITE_PATHS_VARIABLE, &confinement->write_paths, error);
}
