#include "native/cli/spreadsheet.h"

#include <csv.h>
#include <iconv.h>
#include <string.h>

static bool begins_with(const char *text, const char *prefix)
{
    return strncmp(text, prefix, strlen(prefix)) == 0;
}

/* Excel's "Unicode Text". */
static bool append_utf16(const char *bytes, size_t size, plw_buffer *text)
{
    size_t room = 2 * size;
    char *from = (char *)bytes, *to = plw_buffer_extend(text, room);
    iconv_t converter = iconv_open("UTF-8", "UTF-16");
    if ((intptr_t)converter == -1)
        return false;
    bool is_converted = to && iconv(converter, &from, &size, &to, &room) == 0;
    iconv_close(converter);
    if (is_converted) {
        text->size -= room;
        *to = '\0';
    }
    return is_converted;
}

plw_status plw_spreadsheet_decode(const char *bytes, size_t size, plw_buffer *text,
                                  plw_error *error)
{
    static const char mark[] = "\ufeff";
    bool is_text = true;
    if (begins_with(bytes, "\xff\xfe") || begins_with(bytes, "\xfe\xff")) {
        is_text = append_utf16(bytes, size, text);
    } else {
        size_t skipped = begins_with(bytes, mark) ? strlen(mark) : 0;
        plw_buffer_append(text, bytes + skipped, size - skipped);
    }
    if (text->failed)
        return plw_fail_memory(error);
    if (!is_text || strlen(plw_buffer_text(text)) != text->size)
        return plw_fail_invalid(error, "it is not a text file; save the sheet as \"CSV UTF-8\"");
    return PLW_OK;
}

typedef struct traversal {
    plw_row_visitor *visit;
    void *data;
    plw_error *error;
    plw_status status;
    size_t row;
    plw_strings cells;
    int last_terminator;
} traversal;

static void on_cell(void *cell, size_t size, void *data)
{
    traversal *self = data;
    if (self->status == PLW_OK)
        self->status = plw_strings_add(&self->cells, size > 0 ? cell : "", size, self->error);
}

static void on_row_end(int terminator, void *data)
{
    traversal *self = data;
    bool completes_crlf =
        self->last_terminator == '\r' && terminator == '\n' && self->cells.count == 0;
    self->last_terminator = terminator;
    if (self->status != PLW_OK || completes_crlf)
        return;
    self->status = self->visit(self->row, &self->cells, self->data, self->error);
    plw_strings_free(&self->cells);
    if (self->status == PLW_OK)
        self->row++;
}

/* By this delimiter or a usual one. If there is none, as in a file that was typed, a quote is a
 * letter like any other. */
static bool has_quoted_cell(const char *text, char delimiter)
{
    bool is_at_start = true;
    for (; *text; text++) {
        if (is_at_start && *text == '"')
            return true;
        if (*text != ' ')
            is_at_start = *text == delimiter || strchr(",;\t\r\n", *text);
    }
    return false;
}

plw_status plw_spreadsheet_each_row(const plw_buffer *text, char delimiter, plw_row_visitor *visit,
                                    void *data, plw_error *error)
{
    traversal self = {visit, data, error, PLW_OK, .row = 1};
    struct csv_parser parser;
    /* If it were lenient, a stray quote would swallow the rows after it. */
    csv_init(&parser, CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL | CSV_APPEND_NULL);
    csv_set_delim(&parser, (unsigned char)delimiter);
    if (!has_quoted_cell(plw_buffer_text(text), delimiter))
        csv_set_quote(&parser, '\0');
    csv_set_blk_size(&parser, text->size + 2);
    bool is_whole =
        csv_parse(&parser, text->bytes, text->size, on_cell, on_row_end, &self) == text->size &&
        csv_fini(&parser, on_cell, on_row_end, &self) == 0;
    if (self.status == PLW_OK && !is_whole)
        self.status =
            csv_error(&parser) == CSV_EPARSE
                ? plw_fail_invalid(error, "a quote is out of place or not closed; a cell that "
                                          "holds quotes is written \"Ada \"\"A\"\" King\"")
                : plw_fail_memory(error);
    csv_free(&parser);
    plw_strings_free(&self.cells);
    return self.status == PLW_OK ? PLW_OK : plw_error_prefix(error, "row %zu", self.row);
}

static bool begins_formula(const char *text)
{
    static const char *const signs[] = {"=", "+", "-", "@", "＝", "＋", "－", "＠"};
    text += strspn(text, " \"");
    for (size_t i = 0; i < PLW_COUNT(signs); i++) {
        if (begins_with(text, signs[i]))
            return true;
    }
    return false;
}

/* An apostrophe marks text. Where semicolons separate cells, one begins after each of those too. */
static void append_as_text(plw_buffer *out, const char *cell)
{
    for (const char *at = cell; *at; at++) {
        if ((at == cell || at[-1] == ';') && begins_formula(at))
            plw_buffer_append(out, "'", 1);
        plw_buffer_append(out, at, 1);
    }
}

static void write_cell(plw_buffer *out, const char *cell)
{
    if (!strpbrk(cell, ",;\"")) {
        append_as_text(out, cell);
        return;
    }
    plw_buffer text = {0};
    append_as_text(&text, cell);
    out->failed |= text.failed;
    size_t size = csv_write(NULL, 0, text.bytes, text.size);
    char *room = plw_buffer_extend(out, size);
    if (room)
        csv_write(room, size, text.bytes, text.size);
    plw_buffer_free(&text);
}

void plw_spreadsheet_write_row(plw_buffer *out, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        write_cell(out, cells[i]);
        plw_buffer_append(out, i + 1 < count ? "," : "\n", 1);
    }
}
