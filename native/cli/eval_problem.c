#include "native/cli/eval_problem.h"

#include "native/cli/program.h"
#include "native/ipc/process.h"
#include "native/support/memfile.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The strings of web/eval/survey.ts. */
enum {
    PYTHON_KIND,
    PYTHON_FILE,
    FIRST_READABLE
};

/* The working directory leaves the path, since it may hold submissions. */
static const char python_start[] = "import sys\n"
                                   "sys.path[:] = [sys.argv[1], *filter(None, sys.path)]\n"
                                   "from placewire_author.main import main\n"
                                   "main()";

/* Gives an errno. Ctrl-C is for the harness alone, so the program has a session of its own. */
static int start(const char *const *words, int input, int channel, pid_t *out)
{
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    posix_spawn_file_actions_adddup2(&actions, STDERR_FILENO, STDOUT_FILENO);
    posix_spawn_file_actions_adddup2(&actions, channel, PLW_FIRST_INHERITED_FD);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSID);
    int failure = posix_spawnp(out, words[0], &actions, &attributes, (char *const *)words, environ);
    posix_spawnattr_destroy(&attributes);
    posix_spawn_file_actions_destroy(&actions);
    return failure;
}

static plw_status run_survey(const char *path, int script, int report, plw_buffer *out,
                             plw_error *error)
{
    if (script < 0 || report < 0 || lseek(script, 0, SEEK_SET) != 0)
        return plw_fail_memory(error);
    pid_t node;
    int failure = start((const char *[]){"node", "-", path, NULL}, script, report, &node);
    if (failure != 0)
        return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                        "evaluation needs Node 18 or later, and `node` cannot be started: %s",
                        strerror(failure));
    int ending = 0;
    waitpid(node, &ending, 0);
    if (!plw_memfile_read(report, out))
        return plw_fail_memory(error);
    if (ending == 0)
        return PLW_OK;
    if (out->size > 0)
        return plw_fail_invalid(error, "%s", plw_buffer_text(out));
    return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                    "evaluation needs Node 18 or later, and `node` %s",
                    plw_describe_exit(ending, (char[64]){0}));
}

/* The problem's format is known only to the scripts. */
static plw_status survey(const char *path, plw_strings *out, plw_error *error)
{
    plw_buffer text = {0};
    PLW_TRY(plw_cli_read_template("eval_survey.js", &text, error));
    int script = plw_memfile_from("placewire-script", text.bytes, text.size);
    int report = plw_memfile_create("placewire-survey");
    plw_buffer_clear(&text);
    plw_status status = run_survey(path, script, report, &text, error);
    for (size_t at = 0; status == PLW_OK && at < text.size; at += strlen(text.bytes + at) + 1)
        status = plw_strings_add_text(out, text.bytes + at, error);
    close(script);
    close(report);
    plw_buffer_free(&text);
    return status;
}

/* It is the author's code, and so not confined. It ends when its socket is closed. */
static plw_status start_python(const char *kind, const char *file, plw_node_run *run,
                               plw_error *error)
{
    const char *named = getenv("PLACEWIRE_PYTHON"), *python = named && *named ? named : "python3";
    char packages[PATH_MAX];
    plw_path_from_program(PLW_PAGE_FROM_BIN "/..", packages);
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends) != 0)
        return plw_fail(error, PLW_ERROR_OUT_OF_MEMORY, "cannot make a socket: %s",
                        strerror(errno));
    const char *words[] = {python, "-B", "-c", python_start, packages, kind, file, NULL};
    int nothing = open("/dev/null", O_RDONLY | O_CLOEXEC);
    pid_t process;
    int failure = start(words, nothing, ends[1], &process);
    close(nothing);
    close(ends[1]);
    if (failure != 0)
        return plw_fail_invalid(error,
                                "%s needs Python, and `%s` cannot be started: %s; name one in "
                                "PLACEWIRE_PYTHON",
                                file, python, strerror(failure));
    fcntl(ends[0], F_SETFD, 0);
    return plw_node_set_number(run, "PLACEWIRE_PYTHON_DESCRIPTOR", ends[0], error);
}

plw_status plw_eval_prepare_problem(const char *path, plw_node_run *run, plw_error *error)
{
    plw_strings needs = {0};
    plw_status status = survey(path, &needs, error);
    for (size_t i = FIRST_READABLE; status == PLW_OK && i < needs.count; i++)
        status = plw_strings_add_text(&run->readable, needs.items[i], error);
    if (status == PLW_OK && needs.count > PYTHON_FILE && *needs.items[PYTHON_FILE])
        status = start_python(needs.items[PYTHON_KIND], needs.items[PYTHON_FILE], run, error);
    plw_strings_free(&needs);
    return status;
}
