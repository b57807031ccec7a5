#include "native/cli/typed_name.h"

#include "protocol/support/buffer.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <utf8proc.h>

#define misnamed(error)                                                                            \
    plw_fail_invalid(error, "it must be one line of 1 to %d bytes", PLW_TOKEN_NAME_MAX)

enum {
    /* These two are part of the spelling of Persian and Indic names. */
    ZERO_WIDTH_NON_JOINER = 0x200c,
    ZERO_WIDTH_JOINER = 0x200d,
    /* Tidying shortens a name, but no real one by this much. */
    TYPED_MAX = 8 * PLW_TOKEN_NAME_MAX,
};

static bool is_invisible(utf8proc_int32_t letter)
{
    return utf8proc_category(letter) == UTF8PROC_CATEGORY_CF && letter != ZERO_WIDTH_NON_JOINER &&
           letter != ZERO_WIDTH_JOINER;
}

static bool is_space(utf8proc_int32_t letter)
{
    return utf8proc_category(letter) == UTF8PROC_CATEGORY_ZS || letter == '\t';
}

static bool is_line_end(utf8proc_int32_t letter)
{
    utf8proc_category_t category = utf8proc_category(letter);
    return letter == '\r' || letter == '\n' || category == UTF8PROC_CATEGORY_ZL ||
           category == UTF8PROC_CATEGORY_ZP;
}

static plw_status tidy(const char *typed, plw_buffer *out, plw_error *error)
{
    bool follows_space = false, follows_line_end = false;
    for (utf8proc_ssize_t size; *typed; typed += size) {
        utf8proc_int32_t letter;
        size = utf8proc_iterate((const utf8proc_uint8_t *)typed, -1, &letter);
        if (size < 0)
            return plw_fail_invalid(
                error, "it is not UTF-8 text; in a spreadsheet, save it as \"CSV UTF-8\"");
        if (is_space(letter)) {
            follows_space = out->size > 0;
        } else if (is_line_end(letter)) {
            follows_line_end = out->size > 0;
        } else if (follows_line_end || utf8proc_category(letter) == UTF8PROC_CATEGORY_CC) {
            return misnamed(error);
        } else if (!is_invisible(letter)) {
            plw_buffer_printf(out, "%s%.*s", follows_space ? " " : "", (int)size, typed);
            follows_space = false;
        }
    }
    return out->failed ? plw_fail_memory(error) : PLW_OK;
}

static plw_status normalize(const char *text, plw_typed_name *out, plw_error *error)
{
    char *composed = (char *)utf8proc_NFC((const utf8proc_uint8_t *)text);
    char *folded = (char *)utf8proc_NFKC_Casefold((const utf8proc_uint8_t *)text);
    plw_status status = PLW_OK;
    if (!composed || !folded) {
        status = plw_fail_memory(error);
    } else if (strlen(composed) > PLW_TOKEN_NAME_MAX) {
        status = misnamed(error);
    } else {
        snprintf(out->text, sizeof out->text, "%s", composed);
        snprintf(out->folded, sizeof out->folded, "%s", folded);
    }
    free(composed);
    free(folded);
    return status;
}

plw_status plw_typed_name_read(const char *typed, plw_typed_name *out, plw_error *error)
{
    out->text[0] = out->folded[0] = '\0';
    if (strlen(typed) > TYPED_MAX)
        return misnamed(error);
    plw_buffer tidied = {0};
    plw_status status = tidy(typed, &tidied, error);
    if (status == PLW_OK && tidied.size > 0)
        status = normalize(tidied.bytes, out, error);
    plw_buffer_free(&tidied);
    return status;
}

int plw_text_width(const char *text)
{
    int width = 0;
    for (utf8proc_ssize_t size; *text; text += PLW_MAX(size, 1)) {
        utf8proc_int32_t letter;
        size = utf8proc_iterate((const utf8proc_uint8_t *)text, -1, &letter);
        width += size > 0 ? utf8proc_charwidth(letter) : 1;
    }
    return width;
}
