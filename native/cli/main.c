#include "native/cli/cli.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] = "Usage: placewire COMMAND [OPTIONS]\n"
                            "\n"
                            "Serves this machine's devices over WebSockets.\n"
                            "\n"
                            "Commands:\n"
                            "  serve      Start a server\n"
                            "  devices    List a machine's or a server's devices\n"
                            "  token      Add, import, change and revoke named tokens\n"
                            "  sessions   List a server's sessions, or end some\n"
                            "  run        Run a whole CUDA program\n"
                            "  cc         Build one, as nvcc would\n"
                            "  eval       Check and time submissions to a problem\n"
                            "  bridge     Give a sandbox one session, and keep the token from it\n"
                            "\n"
                            "Options:\n"
                            "  -h, --help       Print this text, or a command's\n"
                            "  -V, --version    Print the version\n";

static const struct {
    const char *name;
    int (*run)(int argc, char **argv);
} commands[] = {{"serve", plw_cli_serve},   {"devices", plw_cli_devices},
                {"token", plw_cli_token},   {"run", plw_cli_run},
                {"cc", plw_cli_cc},         {"eval", plw_cli_eval},
                {"bridge", plw_cli_bridge}, {"sessions", plw_cli_sessions}};

static _Noreturn void print_and_exit(const char *text)
{
    fputs(text, stdout);
    exit(EXIT_SUCCESS);
}

_Noreturn void plw_cli_fail_on_usage(const char *problem, const char *word, const char *help)
{
    fprintf(stderr, "placewire: %s \"%s\"\n\n%s", problem, word, help);
    exit(PLW_EXIT_USAGE);
}

/* The one option that has a short form too, as compilers do. */
static bool takes_output(const struct option *options)
{
    while (options->name && strncmp(options->name, "output", strlen("output")) != 0)
        options++;
    return options->name != NULL;
}

int plw_cli_next_argument(int argc, char **argv, const struct option *options, const char *help)
{
    const char *word = argv[PLW_MAX(optind, 1)];
    int option = getopt_long(argc, argv, takes_output(options) ? "-:hVo:" : "-:hV", options, NULL);
    if (option == 'h')
        print_and_exit(help);
    if (option == 'V')
        print_and_exit("placewire " PLW_VERSION "\n");
    if (option == ':')
        plw_cli_fail_on_usage("a value must follow", word, help);
    if (option == '?')
        plw_cli_fail_on_usage("unknown option", word, help);
    return option;
}

int plw_cli_next_option(int argc, char **argv, const struct option *options, const char *help)
{
    int option = plw_cli_next_argument(argc, argv, options, help);
    if (option == PLW_CLI_OPERAND || (option == -1 && optind < argc))
        plw_cli_fail_on_usage("unexpected argument", option == -1 ? argv[optind] : optarg, help);
    return option;
}

plw_status plw_cli_flush(plw_error *error)
{
    if (fflush(stdout) == 0 && !ferror(stdout))
        return PLW_OK;
    return plw_fail(error, PLW_ERROR_INVALID_ARGUMENT, "cannot write the output: %s",
                    strerror(errno));
}

int plw_cli_fail(const plw_error *error)
{
    fprintf(stderr, "placewire: %s: %s\n", plw_status_name(error->status), error->message);
    return EXIT_FAILURE;
}

int main(int argc, char **argv)
{
    static const struct option options[] = {PLW_CLI_COMMON_OPTIONS};
    if (plw_cli_next_argument(argc, argv, options, usage) != PLW_CLI_OPERAND) {
        fputs(usage, stderr);
        return PLW_EXIT_USAGE;
    }
    int first = optind - 1;
    optind = 0;
    for (size_t i = 0; i < PLW_COUNT(commands); i++) {
        if (strcmp(argv[first], commands[i].name) == 0)
            return commands[i].run(argc - first, argv + first);
    }
    plw_cli_fail_on_usage("unknown command", argv[first], usage);
}
