#include "native/cli/admin_client.h"
#include "native/cli/cli.h"
#include "native/cli/typed_name.h"
#include "protocol/support/utf8.h"

#include <limits.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

#define CLEAR_SCREEN "\033[H\033[J"

static const char usage[] =
    "Usage: placewire sessions [OPTIONS]\n"
    "       placewire sessions end ID... [--url URL]\n"
    "       placewire sessions end --token NAME [--url URL]\n"
    "\n"
    "Lists a server's sessions, with the most memory first, or ends some. The URL must have the\n"
    "start-up token, or a token with the grant admin.\n"
    "\n"
    "Options:\n"
    "  --url URL       A server's connection URL (PLACEWIRE_URL)\n"
    "  --token NAME    Only the sessions of the token with this name\n"
    "  --json          Print a JSON array\n"
    "  --watch         List them again every second, until Ctrl-C\n"
    "  -h, --help      Print this text\n";

typedef struct request {
    plw_url url;
    bool ends;
    plw_strings ids;
    const char *token_name;
    bool as_json;
    bool watches;
} request;

enum {
    CELL_SIZE = 24,
    /* Beside its rows and remarks: the heading, the sum, a blank line and the cursor's. */
    OTHER_LINES = 4,
};

/* The text comes from a server, and must not drive the terminal. */
static void print_text(FILE *file, const char *text, int width)
{
    for (; *text; width--) {
        const char *start = text;
        int32_t character = plw_utf8_take(&text);
        if (character < ' ' || (character >= 0x7f && character < 0xa0))
            fputc('?', file);
        else
            fwrite(start, 1, (size_t)(text - start), file);
    }
    fprintf(file, "%*s", PLW_MAX(width, 0), "");
}

static const char *size_text(double bytes, char text[CELL_SIZE])
{
    static const char *const units[] = {"B", "KiB", "MiB", "GiB", "TiB"};
    size_t unit = 0;
    for (; bytes >= 1024 && unit + 1 < PLW_COUNT(units); unit++)
        bytes /= 1024;
    snprintf(text, CELL_SIZE, "%.*f %s", unit > 0, bytes, units[unit]);
    return text;
}

static const char *duration_text(double seconds, char text[CELL_SIZE])
{
    double minutes = floor(seconds / 60);
    if (minutes < 1)
        snprintf(text, CELL_SIZE, "%.1fs", floor(seconds * 10) / 10);
    else if (minutes < 60)
        snprintf(text, CELL_SIZE, "%.0fm%02.0fs", minutes, floor(fmod(seconds, 60)));
    else
        snprintf(text, CELL_SIZE, "%.0fh%02.0fm", floor(minutes / 60), fmod(minutes, 60));
    return text;
}

static const char *owner_of(const cJSON *session)
{
    const char *name = plw_text_at(session, "token");
    return *name ? name : "(start-up token)";
}

static void print_devices(const cJSON *session)
{
    plw_buffer text = {0};
    const cJSON *device;
    cJSON_ArrayForEach (device, cJSON_GetObjectItem(session, "devices")) {
        if (cJSON_IsString(device))
            plw_buffer_printf(&text, "%s%s", text.size > 0 ? "," : "", device->valuestring);
    }
    print_text(stdout, text.size > 0 ? text.bytes : "-", 10);
    plw_buffer_free(&text);
}

/* The name comes last, since its width on a screen is anyone's guess. */
static void print_row(const cJSON *session, bool has_server)
{
    static const char *const times[] = {"age_seconds", "idle_seconds", "kernel_seconds"};
    char cell[CELL_SIZE];
    print_text(stdout, plw_text_at(session, "id"), 12);
    printf(" %10s  ", size_text(plw_number_at(session, "memory_bytes"), cell));
    print_devices(session);
    for (size_t i = 0; i < PLW_COUNT(times); i++)
        printf(" %7s", duration_text(plw_number_at(session, times[i]), cell));
    fputs("  ", stdout);
    print_text(stdout, plw_text_at(session, "activity"), 10);
    if (has_server) {
        print_text(stdout, plw_text_at(session, "server_id"), 8);
        putchar(' ');
    }
    print_text(stdout, owner_of(session), 0);
    putchar('\n');
}

static void print_table(const plw_census *census, int rows_max)
{
    printf("%-12s %10s  %-10s %7s %7s %7s  %-10s%sTOKEN\n", "ID", "MEMORY", "DEVICES", "AGE",
           "IDLE", "KERNELS", "DOING", census->is_of_pool ? "SERVER   " : "");
    int count = 0;
    double bytes = 0;
    const cJSON *session;
    cJSON_ArrayForEach (session, census->sessions) {
        if (count++ < rows_max)
            print_row(session, census->is_of_pool);
        bytes += plw_number_at(session, "memory_bytes");
    }
    char cell[CELL_SIZE];
    printf("\n%d %s %s", count, count == 1 ? "session holds" : "sessions hold",
           size_text(bytes, cell));
    if (count > rows_max)
        printf("; the last %d do not fit on the screen", count - rows_max);
    puts(".");
}

static void print_remarks(const plw_census *census)
{
    for (size_t i = 0; i < census->remarks.count; i++) {
        fputs("placewire: ", stderr);
        print_text(stderr, census->remarks.items[i], 0);
        fputc('\n', stderr);
    }
}

/* A table that scrolled would lose its heaviest sessions. */
static int rows_that_fit(const plw_census *census)
{
    struct winsize screen = {0};
    if (ioctl(STDOUT_FILENO, TIOCGWINSZ, &screen) != 0 || screen.ws_row == 0)
        return INT_MAX;
    return PLW_MAX(screen.ws_row - OTHER_LINES - (int)census->remarks.count, 1);
}

static plw_status print_census(const request *asked, const plw_census *census, plw_error *error)
{
    if (asked->as_json) {
        char *text = (asked->watches ? cJSON_PrintUnformatted : cJSON_Print)(census->sessions);
        if (!text)
            return plw_fail_memory(error);
        puts(text);
        cJSON_free(text);
    } else if (asked->watches) {
        fputs(isatty(STDOUT_FILENO) ? CLEAR_SCREEN : "\n", stdout);
        print_table(census, rows_that_fit(census));
    } else {
        print_table(census, INT_MAX);
    }
    return plw_cli_flush(error);
}

static bool has_session_with(const cJSON *sessions, const char *key, const char *text)
{
    const cJSON *session;
    cJSON_ArrayForEach (session, sessions) {
        if (strcmp(plw_text_at(session, key), text) == 0)
            return true;
    }
    return false;
}

static bool is_wanted(const request *asked, const char *token_name, const cJSON *session)
{
    if (token_name)
        return strcmp(plw_text_at(session, "token"), token_name) == 0;
    return asked->ids.count == 0 || plw_strings_has(&asked->ids, plw_text_at(session, "id"));
}

static void keep_wanted(const request *asked, cJSON *sessions)
{
    /* As in the token commands, a name is tidied unless a token has it exactly. */
    const char *token_name = asked->token_name;
    plw_typed_name tidied;
    if (token_name && !has_session_with(sessions, "token", token_name) &&
        plw_typed_name_read(token_name, &tidied, &(plw_error){0}) == PLW_OK && *tidied.text)
        token_name = tidied.text;
    for (cJSON *session = sessions->child, *next; session; session = next) {
        next = session->next;
        if (!is_wanted(asked, token_name, session))
            cJSON_Delete(cJSON_DetachItemViaPointer(sessions, session));
    }
}

static plw_status end_all(const request *asked, const plw_census *census, plw_error *error)
{
    for (size_t i = 0; i < asked->ids.count; i++) {
        if (!has_session_with(census->sessions, "id", asked->ids.items[i]))
            return plw_fail_invalid(
                error,
                "no session has the id \"%.60s\", so none was ended; `placewire "
                "sessions` lists the ids, and --token takes a name",
                asked->ids.items[i]);
    }
    if (!census->sessions->child)
        return plw_fail_invalid(error, "no session has a token named \"%.200s\"",
                                asked->token_name);
    const cJSON *session;
    cJSON_ArrayForEach (session, census->sessions) {
        PLW_TRY(plw_census_end(&asked->url, session, error));
        if (asked->as_json)
            continue;
        char cell[CELL_SIZE];
        printf("Ended ");
        print_text(stdout, plw_text_at(session, "id"), 0);
        printf(", which held %s, of ", size_text(plw_number_at(session, "memory_bytes"), cell));
        print_text(stdout, owner_of(session), 0);
        putchar('\n');
    }
    return asked->as_json ? print_census(asked, census, error) : plw_cli_flush(error);
}

static plw_status perform(const request *asked, bool is_repeating, plw_error *error)
{
    plw_census census = {0};
    plw_status status = plw_census_take(&asked->url, is_repeating, &census, error);
    if (status == PLW_OK) {
        keep_wanted(asked, census.sessions);
        status = (asked->ends ? end_all : print_census)(asked, &census, error);
    }
    print_remarks(&census);
    plw_census_free(&census);
    return status;
}

/* It outlasts a server's restart or a broken link, but not a refusal. */
static plw_status keep_watching(const request *asked, plw_error *error)
{
    for (;;) {
        sleep(1);
        plw_status status = perform(asked, true, error);
        if (status == PLW_ERROR_DISCONNECTED)
            plw_cli_fail(error);
        else if (status != PLW_OK)
            return status;
    }
}

static plw_status take_operand(request *asked, const char *word, plw_error *error)
{
    if (asked->ends)
        return plw_strings_add_text(&asked->ids, word, error);
    asked->ends = strcmp(word, "end") == 0;
    if (!asked->ends && strcmp(word, "list") != 0)
        plw_cli_fail_on_usage("unknown action", word, usage);
    return PLW_OK;
}

static plw_status read_request(int argc, char **argv, request *asked, plw_error *error)
{
    static const struct option options[] = {
        {"url", required_argument, NULL, 'u'},
        {"token", required_argument, NULL, 't'},
        {"json", no_argument, NULL, 'j'},
        {"watch", no_argument, NULL, 'w'},
        PLW_CLI_COMMON_OPTIONS,
    };
    const char *url = getenv("PLACEWIRE_URL");
    for (int option; (option = plw_cli_next_argument(argc, argv, options, usage)) != -1;) {
        if (option == PLW_CLI_OPERAND)
            PLW_TRY(take_operand(asked, optarg, error));
        if (option == 't' && asked->token_name)
            plw_cli_fail_on_usage("give only one name to", "--token", usage);
        if (option == 't')
            asked->token_name = optarg;
        if (option == 'u')
            url = optarg;
        asked->as_json |= option == 'j';
        asked->watches |= option == 'w';
    }
    while (optind < argc)
        PLW_TRY(take_operand(asked, argv[optind++], error));
    if (asked->ends && (asked->ids.count > 0) == (asked->token_name != NULL))
        plw_cli_fail_on_usage("either ids or --token NAME must follow", "end", usage);
    if (asked->ends && asked->watches)
        plw_cli_fail_on_usage("--watch does not go with", "end", usage);
    PLW_TRY(plw_url_parse(url, &asked->url, error));
    if (!*asked->url.token)
        return plw_fail(error, PLW_ERROR_UNAUTHORIZED,
                        "the URL has no #token= part; it needs the start-up token, or a token with "
                        "the grant admin");
    return PLW_OK;
}

int plw_cli_sessions(int argc, char **argv)
{
    request asked = {0};
    plw_error error;
    plw_status status = read_request(argc, argv, &asked, &error);
    if (status == PLW_OK)
        status = perform(&asked, false, &error);
    if (status == PLW_OK && asked.watches)
        status = keep_watching(&asked, &error);
    plw_strings_free(&asked.ids);
    return status == PLW_OK ? EXIT_SUCCESS : plw_cli_fail(&error);
}
