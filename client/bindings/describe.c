/* Prints what JavaScript or Python must know of the core: the exports of the .def files, and the
 * constants of the headers. It runs on the core's own platform, so that sizes and offsets are
 * right.
 *
 * Usage: describe typescript|python
 */
#include "protocol/support/error.h"

#include <placewire/placewire.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct crossing_type {
    const char *c;
    const char *typescript;
    const char *letter; /* of Python's signatures */
} crossing_type;

static const crossing_type types[] = {
    {"void", "void", "v"},       {"bool", "number", "b"},          {"int32_t", "number", "i"},
    {"uint32_t", "number", "i"}, {"plw_dtype", "number", "i"},     {"uint64_t", "bigint", "q"},
    {"double", "number", "d"},   {"size_t", "number", "z"},        {"ssize_t", "number", "n"},
    {"*", "Pointer", "z"},       {"const char *", "Pointer", "t"},
};

static bool is_python;

static const crossing_type *find_type(const char *name)
{
    for (size_t i = 0; i < PLW_COUNT(types); i++) {
        if (strcmp(types[i].c, name) == 0)
            return &types[i];
    }
    if (strchr(name, '*'))
        return find_type("*");
    fprintf(stderr, "an export cannot take or return %s\n", name);
    exit(1);
}

/* `list` is "(TYPE NAME, TYPE *NAME)" or "(void)". */
static void print_parameters(const char *list)
{
    char *copy = strdup(list);
    for (char *text = strtok(copy, "(,)"); text; text = strtok(NULL, "(,)")) {
        char *gap = strrchr(text, ' ');
        if (!gap)
            break;
        *gap = '\0';
        bool is_pointer = gap[1] == '*';
        const crossing_type *type = find_type(is_pointer ? "*" : text + strspn(text, " "));
        if (is_python)
            printf("%s", type->letter);
        else
            printf("%s: %s, ", gap + 1 + is_pointer, type->typescript);
    }
    free(copy);
}

static void print_export(const char *group, const char *name, const char *parameters,
                         const char *typescript, const char *letter)
{
    if (is_python)
        printf("SIGNATURES[\"%s\"] = \"", name);
    else
        printf("export interface %s { %s(", group, name);
    print_parameters(parameters);
    if (is_python)
        printf(":%s\"\n", letter);
    else
        printf("): %s }\n", typescript);
}

static void print_result(const char *name, const char *pieces)
{
    if (!is_python)
        printf("export interface Results { %s: [%s] }\n", name, pieces);
}

#define NUMBER(number) "number, "
#define BIGINT(integer) "bigint, "
#define TEXT(text) "string, "
#define BYTES(bytes, size) "Uint8Array, "
#define ALSO(result, value) "..." RESULT(result) ", "
#define EACH(count, pieces) "...[" pieces "][number][], "
#define THEN(statement)
#define RESULT(name) "Results[\"" #name "\"]"

#define PLW_RESULT(name, type, pieces) print_result(#name, "" pieces);
#define PLW_CALL(name, parameters, kind, expression)                                               \
    print_export(group, #name, #parameters, "Status<" RESULT(kind) ">", "");
#define PLW_GET PLW_CALL
#define PLW_START(name, parameters, kind, expression)                                              \
    print_export(group, #name, #parameters, "Started<" RESULT(kind) ">", "");
#define PLW_PLAIN(name, parameters, type, expression)                                              \
    print_export(group, #name, #parameters, find_type(#type)->typescript, find_type(#type)->letter);

/* Each group is an interface of TypeScript's. Python has one table. */
static void print_exports(void)
{
    const char *group = "Exports";
#include "client/bindings/results.def"

#include "client/bindings/calls.def"
#include "client/bindings/session.def"
    if (is_python) {
#include "client/bindings/cpython.def"
        return;
    }
#include "client/bindings/socket.def"
    group = "LoaderExports";
#include "client/bindings/program.def"
    group = "EvaluationExports";
#include "client/bindings/evaluation.def"
}

static const char *declaration(void)
{
    return is_python ? "" : "export const ";
}

static void print_number(const char *name, size_t number)
{
    printf("%s%s = %zu\n", declaration(), name, number);
}

/* Names, by their values. */
static void print_names(const char *list, const char *const *names, size_t count)
{
    printf("%s%s = [", declaration(), list);
    for (size_t i = 0; i < count; i++)
        printf("\"%s\", ", names[i]);
    printf("]%s\n", is_python ? "" : " as const");
}

#define PRINT_KIND(kind) printf("\"%s\": %d, ", #kind, PLW_VALUE_##kind)
#define PRINT_OFFSET(name, member) print_number(#name "_OFFSET", offsetof(plw_value, as.member))

_Static_assert(sizeof(plw_variable) == 2 * sizeof(plw_value), "the hosts write pairs of values");

static void print_value_layout(void)
{
    print_number("VALUE_SIZE", sizeof(plw_value));
    PRINT_OFFSET(UNION, truth);
    PRINT_OFFSET(IMAGINARY, parts[1]);
    PRINT_OFFSET(TENSOR_ID, tensor.id);
    PRINT_OFFSET(LIST_NAMES, list.names);
    PRINT_OFFSET(LIST_COUNT, list.count);
    PRINT_OFFSET(BYTES_SIZE, raw.size);
    printf("%sKINDS = {", declaration());
    PRINT_KIND(NULL);
    PRINT_KIND(BOOL);
    PRINT_KIND(INT);
    PRINT_KIND(UINT);
    PRINT_KIND(REAL);
    PRINT_KIND(COMPLEX);
    PRINT_KIND(TENSOR);
    PRINT_KIND(LIST);
    PRINT_KIND(BYTES);
    PRINT_KIND(VARIABLE);
    PRINT_KIND(RECORD);
    puts("}");
}

static void print_enums(void)
{
    static const char *const states[] = {
        [PLW_CONNECTION_CONNECTED] = "connected",
        [PLW_CONNECTION_RECONNECTING] = "reconnecting",
        [PLW_CONNECTION_DRAINING] = "draining",
        [PLW_CONNECTION_CLOSED] = "closed",
    };
    static const char *const maskings[] = {
        [PLW_MASKING_AUTO] = "auto",
        [PLW_MASKING_RANDOM] = "random",
        [PLW_MASKING_ZERO] = "zero",
    };
    static const char *const reasons[] = {
        [PLW_REASON_NONE] = "none",
        [PLW_REASON_MISSING_FEATURE] = "missing_feature",
        [PLW_REASON_SHARED_LIMIT] = "shared_limit",
        [PLW_REASON_FAILED_ASSERTION] = "failed_assertion",
        [PLW_REASON_ILLEGAL_ADDRESS] = "illegal_address",
        [PLW_REASON_MISALIGNED_ADDRESS] = "misaligned_address",
        [PLW_REASON_ILLEGAL_INSTRUCTION] = "illegal_instruction",
        [PLW_REASON_DATA_RACE] = "data_race",
        [PLW_REASON_OUT_OF_BOUNDS] = "out_of_bounds",
    };
    print_names("STATES", states, PLW_COUNT(states));
    print_names("MASKINGS", maskings, PLW_COUNT(maskings));
    print_names("REASONS", reasons, PLW_COUNT(reasons));

    const char *names[UINT8_MAX];
    size_t count;
    for (count = 0; count < PLW_STATUS_COUNT; count++)
        names[count] = plw_status_name((plw_status)count);
    print_names("STATUS_NAMES", names, count);
    for (count = 0; plw_dtype_name((plw_dtype)count); count++)
        names[count] = plw_dtype_name((plw_dtype)count);
    print_names("DTYPE_NAMES", names, count);
}

static const char python_opening[] = "# Generated by client/bindings/describe.c.\n"
                                     "SIGNATURES = {}";

static const char typescript_opening[] =
    "// Generated by client/bindings/describe.c.\n"
    "export type Pointer = number;\n"
    "/** A status, whose type carries what the export has given by the time it succeeds. */\n"
    "export type Status<Given extends unknown[] = []> = number & { readonly given?: Given };\n"
    "/** A request, whose type carries what finishing it gives. */\n"
    "export type Request<Given extends unknown[] = []> =\n"
    "  [id: bigint, answer: Pointer & { readonly given?: Given }];\n"
    "export type Started<Given extends unknown[] = []> = Status<Request<Given>>;\n"
    "export interface Exports { memory: WebAssembly.Memory; _initialize(): void }";

int main(int argc, char **argv)
{
    is_python = argc > 1 && strcmp(argv[1], "python") == 0;
    puts(is_python ? python_opening : typescript_opening);
    print_exports();
    print_value_layout();
    print_enums();
    return 0;
}
