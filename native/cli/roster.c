#include "native/cli/roster.h"

#include "native/cli/spreadsheet.h"

#include <search.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define DELIMITERS ",;\t"

typedef struct column {
    size_t index;
    size_t matches; /* how many cells of the row have this heading */
} column;

typedef struct header {
    size_t row;
    size_t width; /* zero until one is found */
    column name;
    column group;
} header;

typedef struct reading {
    header header;
    plw_roster *roster;
} reading;

static column find_column(const plw_strings *cells, const char *heading)
{
    column found = {0};
    for (size_t i = 0; i < cells->count; i++) {
        plw_typed_name cell;
        plw_typed_name_read(cells->items[i], &cell, &(plw_error){0});
        if (strcmp(cell.folded, heading) == 0)
            found = (column){i, found.matches + 1};
    }
    return found;
}

static plw_status note_header(size_t row, const plw_strings *cells, void *data, plw_error *error)
{
    (void)error;
    header *found = data;
    if (found->width > 0)
        return PLW_OK;
    column name = find_column(cells, "name");
    if (name.matches > 0)
        *found = (header){row, cells->count, name, find_column(cells, "group")};
    return PLW_OK;
}

static bool is_blank_from(const plw_strings *cells, size_t first)
{
    for (size_t i = first; i < cells->count; i++) {
        plw_typed_name cell;
        if (plw_typed_name_read(cells->items[i], &cell, &(plw_error){0}) != PLW_OK || *cell.text)
            return false;
    }
    return true;
}

static plw_status check_shape(const header *head, const plw_strings *cells, plw_error *error)
{
    if (find_column(cells, "name").matches > 0)
        return plw_fail_invalid(
            error, "it could be the header, and so could row %zu; keep only one", head->row);
    if (!is_blank_from(cells, head->width))
        return plw_fail_invalid(
            error,
            "it has more cells than the header in row %zu; put a name that holds a "
            "comma or a semicolon in double quotes",
            head->row);
    if (cells->count == 1 && head->width > 1 && strpbrk(cells->items[0], DELIMITERS))
        return plw_fail_invalid(
            error, "its cells are not separated as those of the header in row %zu are", head->row);
    return PLW_OK;
}

static plw_status read_cell(const plw_strings *cells, column from, const char *heading,
                            plw_typed_name *out, plw_error *error)
{
    bool is_present = from.matches > 0 && from.index < cells->count;
    if (plw_typed_name_read(is_present ? cells->items[from.index] : "", out, error) != PLW_OK)
        return plw_error_prefix(error, "%s", heading);
    return PLW_OK;
}

static int compare_people(const void *one, const void *other)
{
    return strcmp(((const plw_person *)one)->name.folded, ((const plw_person *)other)->name.folded);
}

const plw_person *plw_roster_find(const plw_roster *roster, const plw_typed_name *name)
{
    plw_person *const *found = tfind(&(plw_person){*name}, &roster->by_name, compare_people);
    return found ? *found : NULL;
}

static plw_status enrol(plw_roster *roster, const plw_person *person, plw_error *error)
{
    const plw_person *namesake = plw_roster_find(roster, &person->name);
    if (namesake)
        return plw_fail_invalid(error,
                                "\"%s\" is in row %zu too; give each person a name of their own",
                                person->name.text, namesake->row);
    if (roster->count == PLW_ROSTER_NAMES_MAX)
        return plw_fail_invalid(error, "a roster may have at most %d names", PLW_ROSTER_NAMES_MAX);
    plw_person *stored = &roster->people[roster->count++];
    *stored = *person;
    return tsearch(stored, &roster->by_name, compare_people) ? PLW_OK : plw_fail_memory(error);
}

static plw_status read_row(size_t row, const plw_strings *cells, void *data, plw_error *error)
{
    const reading *self = data;
    const header *head = &self->header;
    if (row == head->row && (head->name.matches > 1 || head->group.matches > 1))
        return plw_fail_invalid(error, "more than one column is headed \"%s\"",
                                head->name.matches > 1 ? "name" : "group");
    if (row <= head->row || is_blank_from(cells, 0))
        return PLW_OK;
    PLW_TRY(check_shape(head, cells, error));
    plw_person person = {.row = row};
    PLW_TRY(read_cell(cells, head->name, "name", &person.name, error));
    PLW_TRY(read_cell(cells, head->group, "group", &person.group, error));
    if (!*person.name.text)
        return plw_fail_invalid(
            error, "it has no name, but is not empty; fill in the name or clear the row");
    return enrol(self->roster, &person, error);
}

static plw_status read_people(const plw_buffer *text, char delimiter, header head, plw_roster *out,
                              plw_error *error)
{
    plw_roster_free(out);
    /* The tree points into it, so it cannot move. */
    out->people = calloc(PLW_MIN(text->size, PLW_ROSTER_NAMES_MAX), sizeof *out->people);
    if (!out->people)
        return plw_fail_memory(error);
    PLW_TRY(plw_spreadsheet_each_row(text, delimiter, read_row, &(reading){head, out}, error));
    if (out->count == 0)
        return plw_fail_invalid(error, "there are no names below the header in row %zu", head.row);
    return PLW_OK;
}

/* Excel takes it from a first line such as "sep=;". Zero if there is none. */
static char stated_delimiter(const char *text)
{
    static const char prefix[] = "sep=";
    size_t length = strlen(prefix);
    bool is_stated = strncasecmp(text, prefix, length) == 0 && strcspn(text, "\r\n") == length + 1;
    return is_stated ? text[length] : (char)0;
}

/* Unless the file states it, the delimiter is the one that splits the header into the most cells. A
 * single column leaves that open, so its rows must be sound by every delimiter. */
static plw_status read_text(const plw_buffer *text, plw_roster *out, plw_error *error)
{
    const char stated[] = {stated_delimiter(plw_buffer_text(text)), '\0'};
    const char *delimiters = *stated ? stated : DELIMITERS;
    header headers[sizeof DELIMITERS - 1] = {0};
    size_t widest = 0;
    bool is_well_formed = false;
    for (size_t i = 0; delimiters[i]; i++) {
        is_well_formed |= plw_spreadsheet_each_row(text, delimiters[i], note_header, &headers[i],
                                                   error) == PLW_OK;
        widest = PLW_MAX(widest, headers[i].width);
    }
    if (widest == 0 && !is_well_formed)
        return error->status;
    if (widest == 0)
        return plw_fail_invalid(error,
                                "no column is headed \"name\"; put that word above the names");
    for (size_t i = strlen(delimiters); i-- > 0;) {
        if (headers[i].width == widest)
            PLW_TRY(read_people(text, delimiters[i], headers[i], out, error));
    }
    return PLW_OK;
}

plw_status plw_roster_read(const char *bytes, size_t size, plw_roster *out, plw_error *error)
{
    plw_buffer text = {0};
    plw_status status = plw_spreadsheet_decode(bytes, size, &text, error);
    if (status == PLW_OK)
        status = read_text(&text, out, error);
    plw_buffer_free(&text);
    return status;
}

static void keep(void *person)
{
    (void)person;
}

void plw_roster_free(plw_roster *roster)
{
    tdestroy(roster->by_name, keep);
    free(roster->people);
    *roster = (plw_roster){0};
}
