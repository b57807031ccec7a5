#include "native/cli/handout.h"

#include "client/blocking/url.h"
#include "native/cli/spreadsheet.h"

#include <string.h>
#include <strings.h>

plw_status plw_handout_set_url(plw_handout *handout, const char *url, plw_error *error)
{
    plw_url parts;
    if (plw_url_parse(url, &parts, error) != PLW_OK)
        return plw_error_prefix(error, "--url");
    /* The page's address stays one, since it opens in a browser and clients take it too. */
    const char *scheme = strncasecmp(url, "http", strlen("http")) == 0 ? "http" : "ws";
    plw_buffer_clear(&handout->prefix);
    plw_buffer_printf(&handout->prefix, "%s%s://%s%s#token=", scheme, parts.is_secure ? "s" : "",
                      parts.authority_text, parts.target);
    return handout->prefix.failed ? plw_fail_memory(error) : PLW_OK;
}

void plw_handout_begin_table(plw_handout *handout)
{
    const char *headings[] = {"name", "group", handout->prefix.size > 0 ? "url" : "token"};
    plw_spreadsheet_write_row(&handout->text, headings, PLW_COUNT(headings));
    handout->is_table = true;
}

void plw_handout_add(plw_handout *handout, const char *name, const char *group, const char *token)
{
    plw_buffer key = {0};
    plw_buffer_printf(&key, "%s%s", plw_buffer_text(&handout->prefix), token);
    handout->text.failed |= key.failed;
    const char *cells[] = {name, group, plw_buffer_text(&key)};
    if (handout->is_table)
        plw_spreadsheet_write_row(&handout->text, cells, PLW_COUNT(cells));
    else
        plw_buffer_printf(&handout->text, "%s\n", plw_buffer_text(&key));
    plw_buffer_free(&key);
}

void plw_handout_free(plw_handout *handout)
{
    plw_buffer_free(&handout->prefix);
    plw_buffer_free(&handout->text);
}
