#include "native/cli/cli.h"
#include "native/cli/make_rules.h"
#include "native/cli/module_text.h"
#include "native/cli/native_link.h"
#include "native/support/pattern.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char usage[] =
    "Usage: placewire cc FILE... [-o OUT] [OPTIONS]\n"
    "\n"
    "Builds a whole CUDA program, from .cu, .cpp and .c files and its own objects. It can stand\n"
    "in for nvcc, as in: make NVCC=\"placewire cc\". OUT's suffix says what it becomes:\n"
    "  .wasm    a module, for `placewire run` and session.run()\n"
    "  .html    a page that asks for a server\n"
    "  else     a script for Node, which runs on the server in PLACEWIRE_URL\n"
    "\n"
    "Options:\n"
    "  -o, --output OUT        What to write (a.out); nvcc's --output-file is the same\n"
    "  -c                      Make an object of each source, for a later step to link\n"
    "  -ptx, -cubin, -fatbin   Make a module of one source's kernels, for cuModuleLoad\n"
    "  --native                Make an executable for this machine, with no sandbox. It can have\n"
    "                          threads and any library\n" PLW_TARGET_USAGE
    "  -h, --help              Print this text\n" PLW_NVCC_FLAGS_USAGE;

static plw_status check_output_name(const char *path, plw_error *error)
{
    if (path && plw_matches("*.@(c|cc|cpp|cxx|cu|cuh|h)", path))
        return plw_fail_invalid(error, "%s is named like a source, and is not overwritten", path);
    return PLW_OK;
}

/* An old file goes first, since it would keep its mode. */
static plw_status write_output(const char *path, const plw_buffer *contents, mode_t mode,
                               plw_error *error)
{
    struct stat old;
    if (contents->failed)
        return plw_fail_memory(error);
    if (lstat(path, &old) == 0 && S_ISREG(old.st_mode))
        unlink(path);
    int descriptor = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, mode);
    FILE *file = descriptor >= 0 ? fdopen(descriptor, "w") : NULL;
    bool is_written = file && fwrite(contents->bytes, 1, contents->size, file) == contents->size;
    if ((file && fclose(file) != 0) || !is_written)
        return plw_fail_invalid(error, "cannot write %s: %s", path, strerror(errno));
    return PLW_OK;
}

static const char *with_suffix(const char *path, const char *suffix, char out[PATH_MAX])
{
    const char *dot = strrchr(basename(path), '.');
    snprintf(out, PATH_MAX, "%.*s%s", (int)(dot ? dot - path : PATH_MAX), path, suffix);
    return out;
}

static plw_status write_rules_beside(const plw_cli_program *program, const char *output,
                                     plw_error *error)
{
    const plw_rule_options *options = &program->flags.rules;
    if (!options->is_wanted)
        return PLW_OK;
    char usual[PATH_MAX];
    plw_buffer text = {0};
    plw_make_rules_write(&program->inputs.units, output, options, &text);
    const char *path = options->file ? options->file : with_suffix(output, ".d", usual);
    plw_status status = write_output(path, &text, 0666, error);
    plw_buffer_free(&text);
    return status;
}

static plw_status compile(plw_cli_program *program, const char *output, plw_error *error)
{
    PLW_TRY(plw_cli_program_read(program, error));
    PLW_TRY(plw_cli_program_build(program, error));
    PLW_TRY(plw_cli_program_check_kernels(program, error));
    return write_rules_beside(program, output, error);
}

static plw_status write_object(const plw_cli_units *units, const char *output, plw_error *error)
{
    plw_buffer object = {0};
    plw_inputs_make_object(units, &object);
    plw_status status = write_output(output, &object, 0666, error);
    plw_buffer_free(&object);
    return status;
}

static plw_status make_object(plw_cli_program *program, const char *output, plw_error *error)
{
    PLW_TRY(compile(program, output, error));
    if (program->inputs.machine_code.count > 0)
        return plw_fail_invalid(error,
                                "%s is another compiler's machine code: give it to the last link",
                                program->inputs.machine_code.items[0]);
    return write_object(&program->inputs.units, output, error);
}

static plw_status make_objects(plw_cli_program *program, const char *output, plw_error *error)
{
    plw_strings all = program->paths;
    if (output && all.count > 1)
        return plw_fail_invalid(error, "-o names one object, and there are %zu files", all.count);
    plw_status status = PLW_OK;
    for (size_t i = 0; status == PLW_OK && i < all.count; i++) {
        char usual[PATH_MAX];
        program->paths = (plw_strings){&all.items[i], 1};
        with_suffix(basename(all.items[i]), ".o", usual);
        status = make_object(program, output ? output : usual, error);
        plw_inputs_free(&program->inputs);
    }
    program->paths = all;
    return status;
}

static plw_status make_module(plw_cli_program *program, const char *output, plw_error *error)
{
    char suffix[16], usual[PATH_MAX];
    snprintf(suffix, sizeof suffix, ".%s", program->flags.module_suffix);
    if (!output)
        output = with_suffix(basename(program->paths.items[0]), suffix, usual);
    PLW_TRY(plw_cli_program_read(program, error));
    if (program->inputs.units.count != 1)
        return plw_fail_invalid(error, "-%s takes one source", program->flags.module_suffix);
    PLW_TRY(plw_target_connect(&program->target, error));
    PLW_TRY(plw_cli_program_check_kernels(program, error));
    PLW_TRY(plw_module_text_write(&program->inputs.units, &program->bytes, error));
    PLW_TRY(write_rules_beside(program, output, error));
    return write_output(output, &program->bytes, 0666, error);
}

static plw_status make_rules(plw_cli_program *program, const char *output, plw_error *error)
{
    const plw_rule_options *options = &program->flags.rules;
    plw_buffer *text = &program->bytes;
    for (size_t i = 0; i < program->paths.count; i++) {
        char object[PATH_MAX];
        const char *path = program->paths.items[i];
        PLW_TRY(plw_inputs_add(&program->inputs, path, &program->flags, error));
        with_suffix(basename(path), ".o", object);
        plw_make_rules_write(&program->inputs.units, object, options, text);
        plw_inputs_free(&program->inputs);
    }
    if (options->file || output)
        return write_output(options->file ? options->file : output, text, 0666, error);
    fputs(plw_buffer_text(text), stdout);
    return text->failed ? plw_fail_memory(error) : plw_cli_flush(error);
}

static plw_status make_program(plw_cli_program *program, const char *output, plw_error *error)
{
    if (program->flags.is_native && plw_matches("*.@(wasm|html)", output))
        return plw_fail_invalid(error, "--native makes an executable, which %s is not", output);
    PLW_TRY(compile(program, output, error));
    if (program->flags.is_native)
        return plw_native_link(program, output, error);
    if (plw_matches("*.wasm", output))
        return write_output(output, &program->bytes, 0666, error);

    bool is_page = plw_matches("*.html", output);
    plw_buffer text = {0};
    plw_status status =
        plw_cli_program_embed(program, is_page ? "program.html" : "program.js", &text, error);
    if (status == PLW_OK)
        status = write_output(output, &text, is_page ? 0666 : 0777, error);
    plw_buffer_free(&text);
    return status;
}

static plw_status take_step(plw_cli_program *program, const char *output, plw_error *error)
{
    PLW_TRY(check_output_name(output, error));
    PLW_TRY(check_output_name(program->flags.rules.file, error));
    if (program->flags.is_native && program->target.url)
        return plw_fail_invalid(error, "--native builds on this machine, so it takes no --url");
    program->target.ignores_environment = program->flags.is_native;
    switch (program->flags.step) {
    case PLW_STEP_OBJECTS:
        return make_objects(program, output, error);
    case PLW_STEP_LIBRARY:
        return make_object(program, output ? output : "a.a", error);
    case PLW_STEP_DEVICE_LINK:
        /* The last link joins the device code too, so this step has nothing to add to it. */
        PLW_TRY(plw_cli_program_read(program, error));
        return write_object(&(plw_cli_units){0}, output ? output : "a_dlink.o", error);
    case PLW_STEP_MODULE:
        return make_module(program, output, error);
    case PLW_STEP_RULES:
        return make_rules(program, output, error);
    default:
        return make_program(program, output ? output : "a.out", error);
    }
}

static plw_status run_command(int argc, char **argv, plw_cli_program *program, plw_error *error)
{
    static const struct option options[] = {
        {"output", required_argument, NULL, 'o'},
        {"output-file", required_argument, NULL, 'o'},
        {"url", required_argument, NULL, 'u'},
        {"device", required_argument, NULL, 'd'},
        PLW_CLI_COMMON_OPTIONS,
    };
    const char *output = NULL;
    PLW_TRY(plw_nvcc_flags_take(&argc, argv, &program->flags, error));
    for (int option; (option = plw_cli_next_argument(argc, argv, options, usage)) != -1;) {
        if (option == PLW_CLI_OPERAND)
            PLW_TRY(plw_strings_add_text(&program->paths, optarg, error));
        else if (option == 'o')
            output = optarg + (*optarg == '='); /* nvcc takes -o=OUT */
        else if (option == 'u')
            program->target.url = optarg;
        else
            program->target.device = optarg;
    }
    if (optind < argc)
        plw_cli_fail_on_usage("unexpected argument", argv[optind], usage);
    if (program->paths.count == 0)
        plw_cli_fail_on_usage("the command lacks", "FILE", usage);
    return take_step(program, output, error);
}

int plw_cli_cc(int argc, char **argv)
{
    static plw_cli_program program;
    plw_error error;
    plw_status status = run_command(argc, argv, &program, &error);
    plw_cli_program_free(&program);
    return status == PLW_OK ? EXIT_SUCCESS : plw_cli_fail(&error);
}
