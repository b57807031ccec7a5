#include "native/cli/cli.h"
#include "native/cli/files.h"
#include "native/cli/node.h"
#include "native/cli/program.h"
#include "native/gateway/values.h"

#include <fnmatch.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define MEMORY_MAX (UINT64_C(16) << 30)

enum {
    PROGRAM_MAX = 256 * 1024 * 1024,
    SECONDS_MAX = INT32_MAX / 1000,
};

static const char usage[] =
    "Usage: placewire run FILE... [OPTIONS] [-- ARGUMENTS...]\n"
    "\n"
    "Builds and runs a whole CUDA program, from .cu, .cpp and .c files, or one .wasm file of\n"
    "`placewire cc`. Its kernels run on the server, and the rest here, in a sandbox. It gets this\n"
    "command's input and output, and gives its exit status.\n"
    "\n"
    "Options:\n" PLW_TARGET_USAGE
    "  --dir DIRECTORY         Let it read and write there, as its working directory (no files)\n"
    "  --memory SIZE           The most that its host code may have (what Node allows)\n"
    "  --checked               On cpu, stop at a kernel's race or bad access, and say where\n"
    "  --timeout SECONDS       How long it may run, such as 90 or 30m (600)\n"
    "  -h, --help              Print this text\n" PLW_NVCC_FLAGS_USAGE;

static plw_status set_memory(plw_node_run *run, const char *text, plw_error *error)
{
    double size = plw_size_parse(text);
    if (!(size >= 1 && size <= MEMORY_MAX))
        return plw_fail_invalid(error, "--memory takes a size of up to 16GiB, not \"%s\"", text);
    return plw_node_set_number(run, "PLACEWIRE_MEMORY_BYTES", (uint64_t)size, error);
}

static plw_status set_timeout(plw_node_run *run, const char *text, plw_error *error)
{
    double seconds = plw_duration_parse(text);
    if (!(seconds > 0 && seconds <= SECONDS_MAX))
        return plw_fail_invalid(
            error, "--timeout takes a number of seconds, or a time like 30m, not \"%s\"", text);
    return plw_node_set_number(run, "PLACEWIRE_TIMEOUT_MS", (uint64_t)(seconds * 1000), error);
}

static plw_status set_directory(plw_node_run *run, const char *path, plw_error *error)
{
    struct stat status;
    if (run->directory)
        return plw_fail_invalid(error, "--dir can be given only once");
    if (stat(path, &status) != 0 || !S_ISDIR(status.st_mode))
        return plw_fail_invalid(error, "--dir takes a directory, and \"%s\" is none", path);
    run->directory = path;
    return plw_node_set(run, "PLACEWIRE_DIRECTORY", path, error);
}

static plw_status apply_option(int option, plw_cli_program *program, plw_node_run *run,
                               plw_error *error)
{
    switch (option) {
    case 'u':
        program->target.url = optarg;
        return PLW_OK;
    case 'd':
        program->target.device = optarg;
        return PLW_OK;
    case 'r':
        return set_directory(run, optarg, error);
    case 'k':
        return plw_node_set(run, "PLACEWIRE_CHECKED", "1", error);
    case 'm':
        return set_memory(run, optarg, error);
    case 't':
        return set_timeout(run, optarg, error);
    default:
        return plw_strings_add(&program->paths, optarg, strlen(optarg), error);
    }
}

static plw_status obtain(plw_cli_program *program, plw_error *error)
{
    const char *first = program->paths.items[0];
    if (program->flags.cc_only)
        return plw_fail_invalid(error, "%s is for `placewire cc`", program->flags.cc_only);
    if (program->paths.count == 1 && fnmatch("*.wasm", first, 0) == 0) {
        const plw_strings *settings = &program->flags.settings;
        if (settings->count > 0 || program->flags.first_headers.count > 0)
            return plw_fail_invalid(error, "%s is built already, so give %s to `placewire cc`",
                                    first, settings->count > 0 ? settings->items[0] : "-include");
        PLW_TRY(plw_read_file(first, PROGRAM_MAX, &program->bytes, error));
        return plw_target_find(&program->target, error);
    }
    PLW_TRY(plw_cli_program_read(program, error));
    PLW_TRY(plw_cli_program_build(program, error));
    plw_target_hand_over(&program->target);
    return PLW_OK;
}

static plw_status run_command(int argc, char **argv, plw_cli_program *program, plw_node_run *run,
                              plw_error *error)
{
    static const struct option options[] = {
        {"url", required_argument, NULL, 'u'},
        {"device", required_argument, NULL, 'd'},
        {"dir", required_argument, NULL, 'r'},
        {"memory", required_argument, NULL, 'm'},
        {"timeout", required_argument, NULL, 't'},
        {"checked", no_argument, NULL, 'k'},
        PLW_CLI_COMMON_OPTIONS,
    };
    PLW_TRY(plw_nvcc_flags_take(&argc, argv, &program->flags, error));
    for (int option; (option = plw_cli_next_argument(argc, argv, options, usage)) != -1;)
        PLW_TRY(apply_option(option, program, run, error));
    if (program->paths.count == 0)
        plw_cli_fail_on_usage("the command lacks", "FILE", usage);

    static plw_buffer script;
    PLW_TRY(obtain(program, error));
    PLW_TRY(plw_cli_program_embed(program, "program.js", &script, error));
    PLW_TRY(plw_node_set(run, "PLACEWIRE_DEVICE", program->target.device, error));
    /* The program's name goes before its arguments. */
    argv[optind - 1] = program->paths.items[0];
    run->arguments = argv + optind - 1;
    run->script = &script;
    run->url = program->target.url;
    return plw_node_become(run, error);
}

int plw_cli_run(int argc, char **argv)
{
    static plw_cli_program program;
    static plw_node_run run;
    plw_error error;
    run_command(argc, argv, &program, &run, &error);
    plw_cli_program_free(&program);
    plw_strings_free(&run.variables);
    return plw_cli_fail(&error);
}
