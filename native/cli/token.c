/* placewire token: reads the command line, and runs one command on the token file. */
#include "native/cli/cli.h"
#include "native/cli/token_changes.h"
#include "native/cli/token_commands.h"
#include "native/gateway/config.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: placewire token add NAME [OPTIONS]            Make a token\n"
    "       placewire token import ROSTER.csv [OPTIONS]   Make one for each new name, and print "
    "CSV\n"
    "       placewire token list [OPTIONS]                Show the tokens\n"
    "       placewire token update NAME [OPTIONS]         Change its settings\n"
    "       placewire token rotate NAME [OPTIONS]         Replace it, and keep its settings\n"
    "       placewire token suspend NAME [OPTIONS]        End its sessions, and refuse it for now\n"
    "       placewire token resume NAME [OPTIONS]         Accept it again\n"
    "       placewire token revoke NAME [OPTIONS]         End its sessions, and remove it\n"
    "\n"
    "Manages named tokens. A new one is printed once, and the file keeps only its hash.\n"
    "A running server follows the file by itself. A roster has a column `name`, and may\n"
    "have one `group`.\n"
    "\n"
    "Options:\n"
    "  --tokens FILE        The token file\n"
    "  --config FILE        Or a server's configuration, which names it\n"
    "  --group GROUP        In place of NAME, each token of that group\n"
    "  --url URL            Print new tokens as connection URLs of this server\n"
    "  --json               List as JSON\n"
    "  -h, --help           Print this text\n"
    "\n"
    "Settings, for add, import, update and rotate; the last three may be repeated:\n"
    "  --expires WHEN       12h, 30d, 1y, 2027-06-30, \"2027-06-30 17:00\" (UTC) or never (90d)\n"
    "  --group GROUP        After a name or a roster, the group to be in\n"
    "  --note TEXT          A remark\n"
    "  --device DEVICE      A device or a type that it may use, such as gpu:0, or all (all)\n"
    "  --grant GRANT        admin, cpu_kernels, exclusive_timing, metrics or none (none)\n"
    "  --limit KEY=VALUE    Such as memory_bytes=4GiB, per_token.sessions=2 or handles=default\n";

enum {
    TAKES_OPERAND = 1 << 0,
    TAKES_SETTINGS = 1 << 1,
    PRINTS_TOKENS = 1 << 2,
    ADDS_TOKENS = 1 << 3,
    PRINTS_JSON = 1 << 4,
};

typedef struct verb {
    const char *name;
    plw_token_command *run;
    unsigned traits;
} verb;

static const verb verbs[] = {
    {"add", plw_token_add, TAKES_OPERAND | TAKES_SETTINGS | PRINTS_TOKENS | ADDS_TOKENS},
    {"import", plw_token_import, TAKES_OPERAND | TAKES_SETTINGS | PRINTS_TOKENS | ADDS_TOKENS},
    {"list", plw_token_list, PRINTS_JSON},
    {"update", plw_token_update, TAKES_OPERAND | TAKES_SETTINGS},
    {"rotate", plw_token_rotate, TAKES_OPERAND | TAKES_SETTINGS | PRINTS_TOKENS},
    {"suspend", plw_token_suspend, TAKES_OPERAND},
    {"resume", plw_token_resume, TAKES_OPERAND},
    {"revoke", plw_token_revoke, TAKES_OPERAND},
};

typedef struct invocation {
    const verb *verb;
    const char *path;
    const char *group;
    plw_config config;
    plw_token_call call;
} invocation;

static plw_status read_option(invocation *self, int option, plw_error *error)
{
    cJSON *changes = self->call.changes;
    switch (option) {
    case 't':
        self->path = optarg;
        return PLW_OK;
    case 'c':
        return plw_config_read(&self->config, optarg, error);
    case 'j':
        self->call.as_json = true;
        return PLW_OK;
    case 'G':
        if (self->group)
            return plw_fail_invalid(error, "--group can be given only once");
        self->group = optarg;
        return PLW_OK;
    case 'u':
        return plw_handout_set_url(&self->call.handout, optarg, error);
    case 'e':
        return plw_changes_set_expiry(changes, optarg, error);
    case 'n':
        return plw_changes_set_text(changes, "note", optarg, error);
    case 'd':
        return plw_changes_add_device(changes, optarg, error);
    case 'g':
        return plw_changes_add_grant(changes, optarg, error);
    default:
        return plw_changes_add_limit(changes, optarg, error);
    }
}

static const verb *find_verb(const char *name)
{
    for (size_t i = 0; i < PLW_COUNT(verbs); i++) {
        if (strcmp(verbs[i].name, name) == 0)
            return &verbs[i];
    }
    plw_cli_fail_on_usage("unknown command", name, usage);
}

static void read_operand(invocation *self, const char *word)
{
    if (!self->verb)
        self->verb = find_verb(word);
    else if (!self->call.operand && (self->verb->traits & TAKES_OPERAND))
        self->call.operand = word;
    else
        plw_cli_fail_on_usage("unexpected argument", word, usage);
}

static void check_usage(const invocation *self)
{
    if (!self->verb)
        plw_cli_fail_on_usage("a command must follow", "token", usage);
    const plw_token_call *call = &self->call;
    const char *name = self->verb->name;
    unsigned traits = self->verb->traits;
    if (!call->operand && (traits & ADDS_TOKENS))
        plw_cli_fail_on_usage("a name must follow", name, usage);
    if (!call->operand && !self->group && (traits & TAKES_OPERAND))
        plw_cli_fail_on_usage("a name or --group must follow", name, usage);
    if (call->operand && self->group && !(traits & TAKES_SETTINGS))
        plw_cli_fail_on_usage("give a name or --group, but not both, to", name, usage);
    if (call->changes->child && !(traits & TAKES_SETTINGS))
        plw_cli_fail_on_usage("settings do not go with", name, usage);
    if (call->handout.prefix.size > 0 && !(traits & PRINTS_TOKENS))
        plw_cli_fail_on_usage("--url does not go with", name, usage);
    if (call->as_json && !(traits & PRINTS_JSON))
        plw_cli_fail_on_usage("--json does not go with", name, usage);
}

/* After an operand it is a setting. Otherwise it chooses the tokens. */
static plw_status read_group(invocation *self, plw_error *error)
{
    plw_typed_name group;
    if (plw_typed_name_read(self->group, &group, error) != PLW_OK)
        return plw_error_prefix(error, "--group");
    if (self->call.operand)
        return plw_changes_set_text(self->call.changes, "group", group.text, error);
    self->call.group = group;
    return *group.text ? PLW_OK : plw_fail_invalid(error, "--group is empty");
}

static plw_status read_arguments(int argc, char **argv, invocation *self, plw_error *error)
{
    static const struct option options[] = {
        {"tokens", required_argument, NULL, 't'},
        {"config", required_argument, NULL, 'c'},
        {"expires", required_argument, NULL, 'e'},
        {"device", required_argument, NULL, 'd'},
        {"grant", required_argument, NULL, 'g'},
        {"limit", required_argument, NULL, 'l'},
        {"group", required_argument, NULL, 'G'},
        {"note", required_argument, NULL, 'n'},
        {"url", required_argument, NULL, 'u'},
        {"json", no_argument, NULL, 'j'},
        PLW_CLI_COMMON_OPTIONS,
    };
    for (int option; (option = plw_cli_next_argument(argc, argv, options, usage)) != -1;) {
        if (option == PLW_CLI_OPERAND)
            read_operand(self, optarg);
        else
            PLW_TRY(read_option(self, option, error));
    }
    /* A name that begins with a dash comes after "--". */
    while (optind < argc)
        read_operand(self, argv[optind++]);
    check_usage(self);
    return self->group ? read_group(self, error) : PLW_OK;
}

/* A token that nobody has seen is of no use, and would stand in the way of the next attempt. */
static plw_status print_or_undo(const invocation *self, plw_error *error)
{
    const plw_token_call *call = &self->call;
    bool has_tokens = self->verb->traits & PRINTS_TOKENS;
    if (has_tokens)
        signal(SIGPIPE, SIG_IGN);
    fputs(plw_buffer_text(&call->handout.text), stdout);
    if (plw_cli_flush(error) == PLW_OK)
        return PLW_OK;
    if (has_tokens && plw_token_file_undo(&call->file, &(plw_error){0}) == PLW_OK)
        return plw_error_prefix(error, "no token was made");
    return error->status;
}

static plw_status run(invocation *self, plw_error *error)
{
    plw_token_call *call = &self->call;
    const char *path = self->path ? self->path : self->config.tokens;
    if (!path)
        return plw_fail_invalid(error, "give --tokens FILE, or a --config that has \"tokens\"");
    PLW_TRY(plw_token_file_open(&call->file, path, self->verb->traits & ADDS_TOKENS, error));
    PLW_TRY(self->verb->run(call, error));
    if (call->handout.text.failed)
        return plw_fail_memory(error);
    PLW_TRY(plw_token_file_save(&call->file, error));
    PLW_TRY(print_or_undo(self, error));
    fputs(plw_buffer_text(&call->report), stderr);
    /* In the wrong directory, a command makes tokens that no server knows. */
    char whole_path[PATH_MAX];
    if (call->file.is_new && realpath(path, whole_path))
        fprintf(stderr, "placewire: %s is a new token file; a server must be given it.\n",
                whole_path);
    return PLW_OK;
}

int plw_cli_token(int argc, char **argv)
{
    invocation self = {.config = plw_config_defaults(), .call.changes = cJSON_CreateObject()};
    plw_error error;
    plw_status status =
        self.call.changes ? read_arguments(argc, argv, &self, &error) : plw_fail_memory(&error);
    if (status == PLW_OK)
        status = run(&self, &error);
    plw_token_file_close(&self.call.file);
    plw_handout_free(&self.call.handout);
    plw_buffer_free(&self.call.report);
    cJSON_Delete(self.call.changes);
    plw_config_free(&self.config);
    return status == PLW_OK ? EXIT_SUCCESS : plw_cli_fail(&error);
}
