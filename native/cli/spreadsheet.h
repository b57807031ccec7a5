/* Text files that spreadsheets save and open. */
#ifndef PLW_CLI_SPREADSHEET_H
#define PLW_CLI_SPREADSHEET_H

#include "native/support/string_list.h"
#include "protocol/support/buffer.h"

/* Appends the text of a file, whose bytes are followed by a terminator. The byte order mark is
 * dropped, and UTF-16 becomes UTF-8. */
plw_status plw_spreadsheet_decode(const char *bytes, size_t size, plw_buffer *text,
                                  plw_error *error);

/* Rows are numbered from 1, as a spreadsheet shows them. */
typedef plw_status plw_row_visitor(size_t row, const plw_strings *cells, void *data,
                                   plw_error *error);

/* Stops at the first failure, and puts the row's number before its message. */
plw_status plw_spreadsheet_each_row(const plw_buffer *text, char delimiter, plw_row_visitor *visit,
                                    void *data, plw_error *error);

/* Appends a row of CSV, in which no cell can become a formula. */
void plw_spreadsheet_write_row(plw_buffer *out, const char *const *cells, size_t count);

#endif
