/* The placewire command's subcommands, and what they share. */
#ifndef PLW_CLI_CLI_H
#define PLW_CLI_CLI_H

#include "protocol/support/error.h"

#include <cJSON.h>
#include <getopt.h>

enum {
    PLW_EXIT_USAGE = 2,
    PLW_CLI_OPERAND = 1
};

/* Ends every list of options. */
#define PLW_CLI_COMMON_OPTIONS                                                                     \
    {"help", no_argument, NULL, 'h'}, {"version", no_argument, NULL, 'V'},                         \
    {                                                                                              \
        0                                                                                          \
    }

/* Each takes the arguments from its own name on, and returns the exit status. */
int plw_cli_serve(int argc, char **argv);
int plw_cli_devices(int argc, char **argv);
int plw_cli_token(int argc, char **argv);
int plw_cli_sessions(int argc, char **argv);
int plw_cli_run(int argc, char **argv);
int plw_cli_cc(int argc, char **argv);
int plw_cli_eval(int argc, char **argv);
int plw_cli_bridge(int argc, char **argv);

/* The next of a subcommand's options, or -1. The common options, and a mistake, end the program
 * here. */
int plw_cli_next_option(int argc, char **argv, const struct option *options, const char *usage);

/* The same for one that has operands too. Each is PLW_CLI_OPERAND, with its text in `optarg`. After
 * "--" it gives -1, and `optind` is where the rest begin. */
int plw_cli_next_argument(int argc, char **argv, const struct option *options, const char *usage);

_Noreturn void plw_cli_fail_on_usage(const char *problem, const char *word, const char *usage);

/* Fails if the standard output could not be written. */
plw_status plw_cli_flush(plw_error *error);

/* Prints the error, and returns the exit status for it. */
int plw_cli_fail(const plw_error *error);

/* Prints a table of the devices in a greeting. */
void plw_cli_print_devices(const cJSON *greeting);

#endif
