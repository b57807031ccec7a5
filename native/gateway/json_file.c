#include "native/gateway/json_file.h"

#include "native/gateway/relaxed_json.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static size_t line_at(const char *text, const char *place)
{
    size_t line = 1;
    for (const char *at = text; at < place; at++)
        line += *at == '\n';
    return line;
}

static plw_status parse_relaxed(const char *text, size_t size, cJSON **out, plw_error *error)
{
    plw_json_mistake mistake;
    char *strict = plw_json_make_strict(text, size, &mistake);
    if (!strict)
        return plw_fail_invalid(
            error,
            "line %zu: this is not valid JSON. %s Keys and text, such as \"2G\", go in "
            "straight double quotes",
            line_at(text, text + mistake.offset), mistake.sentence);
    *out = cJSON_Parse(strict);
    free(strict);
    return *out ? PLW_OK : plw_fail_invalid(error, "it is nested too deeply");
}

plw_status plw_json_parse(const char *text, size_t size, plw_json_dialect dialect, cJSON **out,
                          plw_error *error)
{
    if (strlen(text) != size)
        return plw_fail_invalid(error, "it is not UTF-8 text");
    if (strspn(text, " \t\r\n") == size)
        return plw_fail_invalid(error, "it is empty, and must hold a JSON object");
    const char *end = text;
    *out = cJSON_ParseWithOpts(text, &end, true);
    if (*out)
        return PLW_OK;
    if (dialect == PLW_JSON_RELAXED)
        return parse_relaxed(text, size, out, error);
    return plw_fail_invalid(
        error,
        "line %zu: this is not valid JSON. Commands rewrite this file, so it is strict "
        "JSON, with no comments, single quotes or trailing commas; put remarks in a "
        "\"note\" key",
        line_at(text, end));
}

static plw_status read_file(const char *path, char *text, size_t *size, plw_error *error)
{
    FILE *file = fopen(path, "re");
    if (!file)
        return plw_fail_invalid(error, "%s", strerror(errno));
    *size = fread(text, 1, PLW_JSON_FILE_MAX + 1, file);
    int problem = ferror(file) ? errno : 0;
    fclose(file);
    if (problem != 0)
        return plw_fail_invalid(error, "%s", strerror(problem));
    if (*size > PLW_JSON_FILE_MAX)
        return plw_fail_invalid(error, "it is larger than the limit of %d bytes",
                                PLW_JSON_FILE_MAX);
    return PLW_OK;
}

plw_status plw_json_parse_file(const char *path, plw_json_dialect dialect, cJSON **out,
                               plw_error *error)
{
    size_t size = 0;
    char *text = calloc(PLW_JSON_FILE_MAX + 2, 1);
    plw_status status = text ? read_file(path, text, &size, error) : plw_fail_memory(error);
    if (status == PLW_OK)
        status = plw_json_parse(text, size, dialect, out, error);
    free(text);
    return status;
}
