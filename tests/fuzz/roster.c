/* Rosters, as spreadsheets save them. */
#include "native/cli/roster.h"
#include "native/cli/spreadsheet.h"
#include "tests/fuzz/fuzz.h"

static void check_name(const plw_typed_name *name)
{
    plw_buffer row = {0};
    plw_spreadsheet_write_row(&row, (const char *[]){name->text}, 1);
    const char *cell = row.bytes + strspn(row.bytes, "\"");
    if (strchr("=+-@\t\r", *cell) || strchr(row.bytes, '\n') != row.bytes + row.size - 1)
        abort();
    plw_buffer_free(&row);
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = calloc(1, size + 1);
    memcpy(text, bytes, size);
    plw_roster roster = {0};
    if (plw_roster_read(text, size, &roster, &(plw_error){0}) == PLW_OK) {
        for (const plw_person *at = roster.people; at < roster.people + roster.count; at++) {
            if (plw_roster_find(&roster, &at->name) != at)
                abort();
            check_name(&at->name);
        }
    }
    plw_roster_free(&roster);
    free(text);
    return 0;
}
