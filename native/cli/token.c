/* placewire token: edits the token file. It works on the JSON itself, so that what people have
 * written there stays as they wrote it. */
#include "native/cli/cli.h"
#include "native/cli/files.h"
#include "native/gateway/config.h"
#include "native/gateway/tokens.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

#define invalid(error, ...) plw_fail(error, PLW_ERROR_INVALID_ARGUMENT, __VA_ARGS__)

static const char usage[] =
    "Usage: placewire token add NAME [OPTIONS]\n"
    "       placewire token list [--json] [OPTIONS]\n"
    "       placewire token revoke NAME [OPTIONS]\n"
    "\n"
    "Manages named tokens. `add` prints the new token, of which the file keeps only a hash.\n"
    "A running server reads the file again on SIGHUP.\n"
    "\n"
    "Options:\n"
    "  --tokens FILE        The token file\n"
    "  --config FILE        Or a server's configuration, which names it\n"
    "  -h, --help           Print this text\n"
    "\n"
    "Options of add; the last three may be repeated:\n"
    "  --expires WHEN       12h, 30d, 2027-06-30, 2027-06-30T12:00:00Z or never (90d)\n"
    "  --device DEVICE      A device or a type that it may use, such as gpu:0 (all)\n"
    "  --grant GRANT        admin, cpu_kernels, exclusive_timing or metrics\n"
    "  --limit KEY=VALUE    Such as memory_bytes=4GiB or per_token.sessions=2\n";

typedef struct invocation {
    const char *verb;
    const char *name;
    const char *path;
    const char *expires;
    bool as_json;
    plw_config config;
    cJSON *entry; /* what the options say of a new token */
} invocation;

static cJSON *member(const cJSON *object, const char *key)
{
    return cJSON_GetObjectItemCaseSensitive(object, key);
}

static cJSON *ensure_member(cJSON *object, const char *key, cJSON *(*create)(void))
{
    if (!member(object, key))
        cJSON_AddItemToObject(object, key, create());
    return member(object, key);
}

static plw_status add_limit(cJSON *entry, char *setting, plw_error *error)
{
    char *value = strchr(setting, '=');
    if (!value)
        return invalid(error, "--limit takes KEY=VALUE, and not \"%.60s\"", setting);
    *value++ = '\0';
    cJSON *object = ensure_member(entry, "limits", cJSON_CreateObject);
    while (strchr(setting, '.'))
        object = ensure_member(object, strsep(&setting, "."), cJSON_CreateObject);
    char *end;
    double number = strtod(value, &end);
    bool is_number = end != value && !*end;
    cJSON_AddItemToObject(object, setting,
                          is_number ? cJSON_CreateNumber(number) : cJSON_CreateString(value));
    return PLW_OK;
}

static plw_status read_option(invocation *call, int option, plw_error *error)
{
    switch (option) {
    case 't':
        call->path = optarg;
        return PLW_OK;
    case 'c':
        return plw_config_read(&call->config, optarg, error);
    case 'j':
        call->as_json = true;
        return PLW_OK;
    case 'e':
        call->expires = optarg;
        return PLW_OK;
    case 'l':
        return add_limit(call->entry, optarg, error);
    default:
        cJSON_AddItemToArray(
            ensure_member(call->entry, option == 'd' ? "devices" : "grants", cJSON_CreateArray),
            cJSON_CreateString(optarg));
        return PLW_OK;
    }
}

static plw_status read_arguments(int argc, char **argv, invocation *call, plw_error *error)
{
    static const struct option options[] = {
        {"tokens", required_argument, NULL, 't'},  {"config", required_argument, NULL, 'c'},
        {"expires", required_argument, NULL, 'e'}, {"device", required_argument, NULL, 'd'},
        {"grant", required_argument, NULL, 'g'},   {"limit", required_argument, NULL, 'l'},
        {"json", no_argument, NULL, 'j'},          PLW_CLI_COMMON_OPTIONS,
    };
    size_t operands = 0;
    for (int option; (option = plw_cli_next_argument(argc, argv, options, usage)) != -1;) {
        if (option != PLW_CLI_OPERAND)
            PLW_TRY(read_option(call, option, error));
        else if (++operands == 1)
            call->verb = optarg;
        else if (operands == 2 && strcmp(call->verb, "list") != 0)
            call->name = optarg;
        else
            plw_cli_fail_on_usage("unexpected argument", optarg, usage);
    }
    return PLW_OK;
}

static plw_status expiry_of(const char *when, cJSON **out, plw_error *error)
{
    static const struct {
        const char *name;
        double seconds;
    } units[] = {{"s", 1}, {"m", 60}, {"h", 3600}, {"d", 86400}, {"w", 7 * 86400}};
    static const double SECONDS_MAX = 100 * 365 * 86400.0;
    if (strcmp(when, "never") == 0) {
        *out = cJSON_CreateNull();
        return PLW_OK;
    }
    char *unit, text[PLW_TIME_TEXT_SIZE];
    double count = strtod(when, &unit);
    time_t now = time(NULL), end = 0;
    for (size_t i = 0; i < PLW_COUNT(units); i++) {
        double seconds = count * units[i].seconds;
        if (strcmp(unit, units[i].name) == 0 && seconds >= 1 && seconds <= SECONDS_MAX)
            end = now + (time_t)seconds;
    }
    if (end == 0 && !plw_time_parse(when, &end))
        return invalid(
            error,
            "--expires takes 12h, 30d, 2027-06-30, 2027-06-30T12:00:00Z or never, and not "
            "\"%.60s\"",
            when);
    if (end <= now)
        return invalid(error, "--expires %.60s is in the past", when);
    *out = cJSON_CreateString(plw_time_text(end, text));
    return PLW_OK;
}

static plw_status check(const cJSON *root, plw_error *error)
{
    plw_tokens tokens = {0};
    plw_limits limits = plw_limits_defaults();
    plw_status status = plw_tokens_read_json(root, &limits, &tokens, error);
    plw_tokens_free(&tokens);
    return status;
}

static plw_status save(const char *path, const cJSON *root, plw_error *error)
{
    PLW_TRY(check(root, error));
    char *text = cJSON_Print(root);
    plw_status status;
    if (!text)
        status = plw_fail_memory(error);
    else if (strlen(text) >= PLW_SETTINGS_FILE_MAX)
        status = invalid(error, "it would be larger than %d bytes", PLW_SETTINGS_FILE_MAX);
    else
        status = plw_replace_file(path, text, true, error);
    cJSON_free(text);
    return status == PLW_OK ? PLW_OK : plw_error_prefix(error, "cannot write %s", path);
}

static plw_status add(const invocation *call, cJSON *root, plw_error *error)
{
    char token[PLW_TOKEN_LENGTH + 1], hash[2 * PLW_DIGEST_SIZE + 1];
    uint8_t digest[PLW_DIGEST_SIZE];
    cJSON *expiry;
    if (!plw_make_random_hex(token, PLW_TOKEN_LENGTH))
        return plw_fail(error, PLW_ERROR_UNSUPPORTED, "the system gives no random bytes");
    plw_write_hex(SHA256((unsigned char *)token, PLW_TOKEN_LENGTH, digest), sizeof digest, hash);
    PLW_TRY(expiry_of(call->expires ? call->expires : "90d", &expiry, error));

    cJSON *entry = cJSON_CreateObject();
    cJSON_AddItemToArray(member(root, "tokens"), entry);
    cJSON_AddStringToObject(entry, "name", call->name);
    cJSON_AddStringToObject(entry, "sha256", hash);
    cJSON_AddItemToObject(entry, "expires", expiry);
    const cJSON *option;
    cJSON_ArrayForEach (option, call->entry)
        cJSON_AddItemToObject(entry, option->string, cJSON_Duplicate(option, true));
    PLW_TRY(save(call->path, root, error));

    puts(token);
    fprintf(stderr,
            "placewire: \"%s\" expires %s. Put the token after #token= in the server's URL; it is "
            "not shown again. A running server needs SIGHUP.\n",
            call->name, cJSON_IsString(expiry) ? expiry->valuestring : "never");
    return PLW_OK;
}

static plw_status revoke_token(const invocation *call, cJSON *root, plw_error *error)
{
    cJSON *tokens = member(root, "tokens"), *entry;
    cJSON_ArrayForEach (entry, tokens) {
        if (strcmp(cJSON_GetStringValue(member(entry, "name")), call->name) != 0)
            continue;
        cJSON_Delete(cJSON_DetachItemViaPointer(tokens, entry));
        PLW_TRY(save(call->path, root, error));
        fprintf(stderr, "placewire: \"%s\" is revoked. A running server needs SIGHUP.\n",
                call->name);
        return PLW_OK;
    }
    return invalid(error, "%s has no token \"%.200s\"", call->path, call->name);
}

static void print_cell(const cJSON *value, const char *absent, int width)
{
    char *text = value ? cJSON_PrintUnformatted(value) : NULL;
    printf("%-*s", width, text ? text : absent);
    fputs(width > 0 ? "  " : "\n", stdout);
    cJSON_free(text);
}

static plw_status list(const invocation *call, cJSON *root, plw_error *error)
{
    (void)error;
    cJSON *tokens = member(root, "tokens"), *entry;
    cJSON_ArrayForEach (entry, tokens)
        cJSON_DeleteItemFromObjectCaseSensitive(entry, "sha256");
    if (call->as_json) {
        print_cell(tokens, "[]", 0);
        return PLW_OK;
    }
    printf("%-20s  %-20s  %-7s  %-16s  %-16s  LIMITS\n", "NAME", "EXPIRES", "STATE", "DEVICES",
           "GRANTS");
    cJSON_ArrayForEach (entry, tokens) {
        const char *expires = cJSON_GetStringValue(member(entry, "expires"));
        time_t end;
        bool has_expired = expires && plw_time_parse(expires, &end) && end <= time(NULL);
        printf("%-20s  %-20s  %-7s  ", cJSON_GetStringValue(member(entry, "name")),
               expires ? expires : "never", has_expired ? "expired" : "valid");
        print_cell(member(entry, "devices"), "all", 16);
        print_cell(member(entry, "grants"), "none", 16);
        print_cell(member(entry, "limits"), "the server's", 0);
    }
    return PLW_OK;
}

/* The directory is locked, since the file itself is replaced. The lock goes with the process. */
static void lock_directory_of(const char *path)
{
    char copy[PATH_MAX];
    if (!realpath(path, copy))
        snprintf(copy, sizeof copy, "%s", path);
    flock(open(dirname(copy), O_RDONLY | O_CLOEXEC), LOCK_EX);
}

/* People make the file first, to give it an owner and a mode. */
static bool is_absent_or_empty(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size == 0 : errno == ENOENT;
}

static plw_status load(const char *path, bool may_be_new, cJSON **root, plw_error *error)
{
    if (may_be_new && is_absent_or_empty(path)) {
        *root = cJSON_CreateObject();
        cJSON_AddNumberToObject(*root, "version", PLW_TOKEN_FILE_VERSION);
        cJSON_AddArrayToObject(*root, "tokens");
    } else if (plw_parse_settings_file(path, root, error) != PLW_OK) {
        return plw_error_prefix(error, "%s", path);
    }
    return check(*root, error) == PLW_OK ? PLW_OK : plw_error_prefix(error, "%s", path);
}

static plw_status run(invocation *call, plw_error *error)
{
    static const struct {
        const char *name;
        plw_status (*run)(const invocation *call, cJSON *root, plw_error *error);
    } verbs[] = {{"add", add}, {"list", list}, {"revoke", revoke_token}};
    size_t i = 0;
    if (!call->verb)
        plw_cli_fail_on_usage("add, list or revoke must follow", "token", usage);
    while (i < PLW_COUNT(verbs) && strcmp(verbs[i].name, call->verb) != 0)
        i++;
    if (i == PLW_COUNT(verbs))
        plw_cli_fail_on_usage("unknown command", call->verb, usage);
    if (!call->name && verbs[i].run != list)
        plw_cli_fail_on_usage("a name must follow", call->verb, usage);
    if (verbs[i].run != add && (call->expires || call->entry->child))
        plw_cli_fail_on_usage("the options of add do not go with", call->verb, usage);
    call->path = call->path ? call->path : call->config.tokens;
    if (!call->path)
        return invalid(error, "give --tokens FILE, or a --config that has \"tokens\"");

    lock_directory_of(call->path);
    cJSON *root = NULL;
    plw_status status = load(call->path, verbs[i].run == add, &root, error);
    if (status == PLW_OK)
        status = verbs[i].run(call, root, error);
    cJSON_Delete(root);
    return status == PLW_OK ? plw_cli_flush(error) : status;
}

int plw_cli_token(int argc, char **argv)
{
    invocation call = {.config = plw_config_defaults(), .entry = cJSON_CreateObject()};
    plw_error error;
    plw_status status =
        call.entry ? read_arguments(argc, argv, &call, &error) : plw_fail_memory(&error);
    if (status == PLW_OK)
        status = run(&call, &error);
    cJSON_Delete(call.entry);
    plw_config_free(&call.config);
    return status == PLW_OK ? EXIT_SUCCESS : plw_cli_fail(&error);
}
