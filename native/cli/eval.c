/* Checks the options of `placewire eval`, and hands over to web/eval/ in a confined Node. */
#include "native/cli/cli.h"
#include "native/cli/eval_problem.h"
#include "native/cli/node.h"
#include "native/cli/program.h"

#include <ctype.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    JOBS_MAX = 256,
    USUAL_JOBS_MAX = 8,
    CASES_MAX = 1000000,
    SECONDS_MAX = 86400,
};

static const uint64_t SEED_MAX = (UINT64_C(1) << 53) - 1;

static const char usage[] =
    "Usage: placewire eval PROBLEM SUBMISSION.cu... [OPTIONS]\n"
    "\n"
    "Checks and times each submission, and prints one JSON line for each, in order. The exit\n"
    "status is 0 whatever the verdicts, except 1 after a server_error and 2 for a bad problem.\n"
    "PROBLEM is a JSON file, or the folder of a LeetGPU challenge or a Tensara problem.\n"
    "\n"
    "Options:\n" PLW_TARGET_USAGE
    "  --jobs N                Submissions to work on at once (two for each core, up to 8)\n"
    "  -o, --output FILE       Also keep the lines there, and resume from those that it has\n"
    "  --seed N                Make the inputs that a line's seed stands for (a new one for each)\n"
    "  --stdin                 In place of files, read {\"submission\": NAME, \"source\": TEXT} "
    "lines\n"
    "  --builds DIR            Keep built host halves there, and use those that it has\n"
    "  --tests N               Keep only the problem's first N tests (all)\n"
    "  --benchmarks N          The same for its benchmarks\n"
    "  --seconds N             The limit of one call, in place of the problem's\n"
    "  --allow-trivial         Accept a problem that zeros, a constant or an input would pass\n"
    "  -h, --help              Print this text\n";

typedef struct evaluation {
    plw_cli_program program; /* its paths are the problem's and the submissions' */
    plw_node_run run;
    const char *output;
    uint64_t jobs;
    bool reads_stdin;
} evaluation;

static plw_status read_number(const char *option, uint64_t least, uint64_t most, uint64_t *out,
                              plw_error *error)
{
    char *end;
    *out = strtoull(optarg, &end, 10);
    if (!isdigit((unsigned char)*optarg) || *end || *out < least || *out > most)
        return plw_fail_invalid(
            error, "%s takes a whole number from %" PRIu64 " to %" PRIu64 ", not \"%s\"", option,
            least, most, optarg);
    return PLW_OK;
}

static plw_status pass_number(const char *option, uint64_t least, uint64_t most,
                              const char *variable, plw_node_run *run, plw_error *error)
{
    uint64_t number;
    PLW_TRY(read_number(option, least, most, &number, error));
    return plw_node_set_number(run, variable, number, error);
}

static plw_status apply_option(int option, evaluation *state, plw_error *error)
{
    plw_node_run *run = &state->run;
    switch (option) {
    case 'u':
        state->program.target.url = optarg;
        return PLW_OK;
    case 'd':
        state->program.target.device = optarg;
        return PLW_OK;
    case 'o':
        state->output = optarg;
        return PLW_OK;
    case 'b':
        run->directory = optarg;
        return PLW_OK;
    case 'i':
        state->reads_stdin = true;
        return PLW_OK;
    case 'j':
        return read_number("--jobs", 1, JOBS_MAX, &state->jobs, error);
    case 's':
        return pass_number("--seed", 0, SEED_MAX, "PLACEWIRE_SEED", run, error);
    case 'c':
        return pass_number("--tests", 1, CASES_MAX, "PLACEWIRE_TESTS", run, error);
    case 'n':
        return pass_number("--benchmarks", 0, CASES_MAX, "PLACEWIRE_BENCHMARKS", run, error);
    case 't':
        return pass_number("--seconds", 1, SECONDS_MAX, "PLACEWIRE_SECONDS", run, error);
    case 'a':
        return plw_node_set(run, "PLACEWIRE_ALLOW_TRIVIAL", "1", error);
    default:
        return plw_strings_add(&state->program.paths, optarg, strlen(optarg), error);
    }
}

static plw_status read_options(int argc, char **argv, evaluation *state, plw_error *error)
{
    static const struct option options[] = {
        {"url", required_argument, NULL, 'u'},
        {"device", required_argument, NULL, 'd'},
        {"jobs", required_argument, NULL, 'j'},
        {"output", required_argument, NULL, 'o'},
        {"seed", required_argument, NULL, 's'},
        {"builds", required_argument, NULL, 'b'},
        {"stdin", no_argument, NULL, 'i'},
        {"tests", required_argument, NULL, 'c'},
        {"benchmarks", required_argument, NULL, 'n'},
        {"seconds", required_argument, NULL, 't'},
        {"allow-trivial", no_argument, NULL, 'a'},
        PLW_CLI_COMMON_OPTIONS,
    };
    plw_strings *paths = &state->program.paths;
    /* A submission spends part of its time waiting for others' benchmarks. */
    state->jobs = PLW_MIN(2 * PLW_MAX(sysconf(_SC_NPROCESSORS_ONLN), 1), USUAL_JOBS_MAX);
    for (int option; (option = plw_cli_next_argument(argc, argv, options, usage)) != -1;)
        PLW_TRY(apply_option(option, state, error));
    for (; optind < argc; optind++)
        PLW_TRY(plw_strings_add(paths, argv[optind], strlen(argv[optind]), error));
    if (paths->count == 0)
        plw_cli_fail_on_usage("the command lacks", "PROBLEM", usage);
    if (paths->count == 1 && !state->reads_stdin)
        plw_cli_fail_on_usage("the command lacks", "SUBMISSION.cu", usage);
    if (paths->count > 1 && state->reads_stdin)
        plw_cli_fail_on_usage("--stdin leaves no place for", paths->items[1], usage);
    return PLW_OK;
}

/* What is wrong with any other path is for the script to say. */
static plw_status allow_submissions(evaluation *state, plw_error *error)
{
    const plw_strings *paths = &state->program.paths;
    for (size_t i = 1; i < paths->count; i++) {
        struct stat status;
        if (stat(paths->items[i], &status) == 0 && S_ISREG(status.st_mode))
            PLW_TRY(plw_strings_add_text(&state->run.readable, paths->items[i], error));
    }
    return PLW_OK;
}

/* The script inherits the descriptor, and with it the lock. */
static plw_status open_output(evaluation *state, plw_error *error)
{
    struct stat status;
    int file = open(state->output, O_RDWR | O_CREAT, 0666);
    if (file < 0 || fstat(file, &status) != 0)
        return plw_fail_invalid(error, "%s: %s", state->output, strerror(errno));
    if (!S_ISREG(status.st_mode))
        return plw_fail_invalid(error, "%s: --output takes a regular file", state->output);
    if (flock(file, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
        return plw_fail_invalid(error, "%s: another evaluation is writing to it", state->output);
    PLW_TRY(plw_node_set(&state->run, "PLACEWIRE_OUTPUT", state->output, error));
    return plw_node_set_number(&state->run, "PLACEWIRE_OUTPUT_DESCRIPTOR", file, error);
}

static plw_status open_builds(plw_node_run *run, plw_error *error)
{
    struct stat status;
    if ((mkdir(run->directory, 0777) != 0 && errno != EEXIST) || stat(run->directory, &status) != 0)
        return plw_fail_invalid(error, "%s: %s", run->directory, strerror(errno));
    if (!S_ISDIR(status.st_mode))
        return plw_fail_invalid(error, "%s: --builds takes a directory", run->directory);
    return plw_node_set(run, "PLACEWIRE_BUILDS", run->directory, error);
}

static plw_status evaluate(int argc, char **argv, evaluation *state, plw_error *error)
{
    static plw_buffer script;
    plw_target *target = &state->program.target;
    plw_node_run *run = &state->run;
    PLW_TRY(read_options(argc, argv, state, error));
    PLW_TRY(allow_submissions(state, error));
    PLW_TRY(plw_eval_prepare_problem(state->program.paths.items[0], run, error));
    PLW_TRY(plw_cli_read_template("eval.js", &script, error));
    /* A bad URL, token or device gets the same message as from the other commands. */
    PLW_TRY(plw_target_connect(target, error));
    plw_target_hand_over(target);
    if (state->output)
        PLW_TRY(open_output(state, error));
    if (run->directory)
        PLW_TRY(open_builds(run, error));
    PLW_TRY(plw_node_set(run, "PLACEWIRE_DEVICE", target->device, error));
    PLW_TRY(plw_node_set_number(run, "PLACEWIRE_JOBS", state->jobs, error));
    run->arguments = state->program.paths.items;
    run->script = &script;
    run->url = target->url;
    return plw_node_become(run, error);
}

int plw_cli_eval(int argc, char **argv)
{
    static evaluation state;
    plw_error error;
    evaluate(argc, argv, &state, &error);
    plw_cli_program_free(&state.program);
    plw_strings_free(&state.run.variables);
    plw_strings_free(&state.run.readable);
    int status = plw_cli_fail(&error);
    return error.status == PLW_ERROR_INVALID_ARGUMENT ? PLW_EXIT_USAGE : status;
}
