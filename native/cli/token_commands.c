#include "native/cli/token_commands.h"

#include "native/cli/files.h"
#include "native/cli/roster.h"
#include "native/cli/token_changes.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define DEFAULT_EXPIRY "90d"

typedef plw_status entry_action(plw_token_call *call, cJSON *entry, plw_error *error);

static const char *expiry_of(const cJSON *entry)
{
    const char *expires = plw_entry_text(entry, "expires");
    return *expires ? expires : "never";
}

static void report(plw_token_call *call, const cJSON *entry, const char *news)
{
    plw_buffer_printf(&call->report, "placewire: \"%s\" %s.\n", plw_entry_text(entry, "name"),
                      news);
}

/* A token that does not work is a surprise after `import`, `rotate` or `resume`. */
static void report_if_unusable(plw_token_call *call, const cJSON *entry)
{
    const char *state = plw_entry_state(entry);
    if (strcmp(state, "suspended") == 0)
        report(call, entry, "is still suspended; `token resume` changes that");
    if (strcmp(state, "expired") == 0)
        report(call, entry, "has expired; `token update --expires` changes that");
}

static void report_secrecy(plw_token_call *call)
{
    const char *advice =
        call->handout.prefix.size > 0 ? "" : " It goes after #token= in the server's URL.";
    plw_buffer_printf(&call->report, "placewire: a token is shown only this once.%s\n", advice);
}

/* Acts on the token that the call names, or on each of its group. */
static plw_status act_on_chosen(plw_token_call *call, entry_action *act, plw_error *error)
{
    if (call->operand) {
        cJSON *entry = plw_token_file_find(&call->file, call->operand);
        if (!entry)
            return plw_fail_invalid(error, "%s has no token \"%.200s\"", call->file.path,
                                    call->operand);
        return act(call, entry, error);
    }
    bool is_for_all = !*call->group.text, has_acted = false;
    for (cJSON *entry = call->file.entries->child, *next; entry; entry = next) {
        next = entry->next;
        if (is_for_all || strcmp(plw_entry_name(entry, "group").folded, call->group.folded) == 0) {
            PLW_TRY(act(call, entry, error));
            has_acted = true;
        }
    }
    if (!has_acted && !is_for_all)
        return plw_fail_invalid(error, "%s has no token in the group \"%s\"", call->file.path,
                                call->group.text);
    return PLW_OK;
}

static plw_status hand_out(plw_token_call *call, cJSON *entry, plw_error *error)
{
    char token[PLW_TOKEN_LENGTH + 1];
    PLW_TRY(plw_entry_issue(entry, token, error));
    plw_handout_add(&call->handout, plw_entry_text(entry, "name"), plw_entry_text(entry, "group"),
                    token);
    return PLW_OK;
}

/* The person's own group wins over that of the options. */
static plw_status create_entry(plw_token_call *call, const plw_person *person, plw_error *error)
{
    cJSON *entry = cJSON_CreateObject();
    if (!cJSON_AddItemToArray(call->file.entries, entry) ||
        !cJSON_AddStringToObject(entry, "name", person->name.text))
        return plw_fail_memory(error);
    PLW_TRY(plw_changes_apply(call->changes, entry, error));
    if (*person->group.text)
        PLW_TRY(plw_changes_set_text(entry, "group", person->group.text, error));
    return hand_out(call, entry, error);
}

static plw_status ensure_expiry(plw_token_call *call, plw_error *error)
{
    if (plw_entry_get(call->changes, "expires"))
        return PLW_OK;
    return plw_changes_set_expiry(call->changes, DEFAULT_EXPIRY, error);
}

plw_status plw_token_add(plw_token_call *call, plw_error *error)
{
    plw_person person = {0};
    if (plw_typed_name_read(call->operand, &person.name, error) != PLW_OK)
        return plw_error_prefix(error, "name");
    if (plw_token_file_find(&call->file, person.name.text))
        return plw_fail_invalid(error, "\"%s\": another token has that name", person.name.text);
    PLW_TRY(ensure_expiry(call, error));
    PLW_TRY(create_entry(call, &person, error));
    plw_buffer_printf(&call->report, "placewire: \"%s\" expires %s.\n", person.name.text,
                      expiry_of(call->changes));
    report_secrecy(call);
    return PLW_OK;
}

/* Gives each person the entry that has their name or, failing that, has it in another case. */
static void match_entries(const plw_token_file *file, const plw_roster *roster,
                          const cJSON **matches)
{
    const cJSON *entry;
    cJSON_ArrayForEach (entry, file->entries) {
        plw_typed_name name = plw_entry_name(entry, "name");
        const plw_person *person = plw_roster_find(roster, &name);
        const cJSON **match = person ? &matches[person - roster->people] : NULL;
        if (match && (!*match || strcmp(name.text, person->name.text) == 0))
            *match = entry;
    }
}

static plw_status pass_over(plw_token_call *call, const plw_person *person, const cJSON *entry,
                            plw_error *error)
{
    if (strcmp(plw_entry_name(entry, "name").text, person->name.text) != 0)
        return plw_fail_invalid(
            error,
            "%s: row %zu: \"%s\" may or may not be the token \"%s\"; spell it the same, "
            "or give it another name",
            call->operand, person->row, person->name.text, plw_entry_text(entry, "name"));
    if (*person->group.text &&
        strcmp(plw_entry_name(entry, "group").folded, person->group.folded) != 0)
        report(call, entry,
               "was not moved to the roster's group; `token update --group` does that");
    report_if_unusable(call, entry);
    return PLW_OK;
}

static plw_status import_people(plw_token_call *call, const plw_roster *roster, plw_error *error)
{
    static const cJSON *matches[PLW_ROSTER_NAMES_MAX];
    match_entries(&call->file, roster, matches);
    PLW_TRY(ensure_expiry(call, error));
    plw_handout_begin_table(&call->handout);
    size_t made = 0;
    for (size_t i = 0; i < roster->count; i++) {
        const plw_person *person = &roster->people[i];
        PLW_TRY(matches[i] ? pass_over(call, person, matches[i], error)
                           : create_entry(call, person, error));
        made += !matches[i];
    }
    if (made < roster->count)
        plw_buffer_printf(&call->report,
                          "placewire: %zu of %zu had a token already, and are left out; `token "
                          "rotate` replaces a lost one.\n",
                          roster->count - made, roster->count);
    if (made > 0) {
        plw_buffer_printf(&call->report, "placewire: made %zu, to expire %s.\n", made,
                          expiry_of(call->changes));
        report_secrecy(call);
    }
    return PLW_OK;
}

plw_status plw_token_import(plw_token_call *call, plw_error *error)
{
    if (call->handout.prefix.size == 0)
        return plw_fail_invalid(error, "give --url, the server's address as its users reach it");
    plw_buffer bytes = {0};
    plw_roster roster = {0};
    plw_status status = plw_read_file(call->operand, PLW_ROSTER_BYTES_MAX, &bytes, error);
    if (status == PLW_OK && plw_roster_read(bytes.bytes, bytes.size, &roster, error) != PLW_OK)
        status = plw_error_prefix(error, "%s", call->operand);
    if (status == PLW_OK)
        status = import_people(call, &roster, error);
    plw_roster_free(&roster);
    plw_buffer_free(&bytes);
    return status;
}

/* A width of zero is for the last cell. */
static void write_cell(plw_buffer *out, const char *text, int width)
{
    int padding = width > 0 ? PLW_MAX(width - plw_text_width(text), 0) + 2 : 0;
    plw_buffer_printf(out, "%s%*s", text, padding, "");
}

static void write_json(plw_buffer *out, const cJSON *value, const char *absent, int width)
{
    char *text = value ? cJSON_PrintUnformatted(value) : NULL;
    out->failed |= value && !text;
    write_cell(out, text ? text : absent, width);
    cJSON_free(text);
}

static void write_row(plw_buffer *out, const cJSON *entry)
{
    const char *group = plw_entry_text(entry, "group");
    write_cell(out, plw_entry_text(entry, "name"), 20);
    write_cell(out, expiry_of(entry), 20);
    write_cell(out, plw_entry_state(entry), 9);
    write_json(out, plw_entry_get(entry, "devices"), "all", 16);
    write_json(out, plw_entry_get(entry, "grants"), "none", 16);
    write_cell(out, *group ? group : "none", 12);
    write_json(out, plw_entry_get(entry, "limits"), "the server's", 0);
    plw_buffer_printf(out, "\n");
}

static void write_headings(plw_buffer *out)
{
    plw_buffer_printf(out, "%-20s  %-20s  %-9s  %-16s  %-16s  %-12s  LIMITS\n", "NAME", "EXPIRES",
                      "STATE", "DEVICES", "GRANTS", "GROUP");
}

static plw_status list_as_row(plw_token_call *call, cJSON *entry, plw_error *error)
{
    (void)error;
    write_row(&call->handout.text, entry);
    return PLW_OK;
}

static plw_status list_as_json(plw_token_call *call, cJSON *entry, plw_error *error)
{
    plw_buffer *out = &call->handout.text;
    cJSON *shown = cJSON_Duplicate(entry, true);
    if (!shown)
        return plw_fail_memory(error);
    cJSON_DeleteItemFromObjectCaseSensitive(shown, "sha256");
    if (out->size > strlen("["))
        plw_buffer_printf(out, ",");
    write_json(out, shown, "", 0);
    cJSON_Delete(shown);
    return PLW_OK;
}

plw_status plw_token_list(plw_token_call *call, plw_error *error)
{
    plw_buffer *out = &call->handout.text;
    if (!call->as_json) {
        write_headings(out);
        return act_on_chosen(call, list_as_row, error);
    }
    plw_buffer_printf(out, "[");
    PLW_TRY(act_on_chosen(call, list_as_json, error));
    plw_buffer_printf(out, "]\n");
    return PLW_OK;
}

static plw_status update(plw_token_call *call, cJSON *entry, plw_error *error)
{
    PLW_TRY(plw_changes_apply(call->changes, entry, error));
    write_row(&call->report, entry);
    return PLW_OK;
}

plw_status plw_token_update(plw_token_call *call, plw_error *error)
{
    if (!call->changes->child)
        return plw_fail_invalid(error,
                                "say what to change: --expires, --device, --grant, --limit, --note "
                                "or, after a name, --group");
    write_headings(&call->report);
    return act_on_chosen(call, update, error);
}

static plw_status rotate(plw_token_call *call, cJSON *entry, plw_error *error)
{
    PLW_TRY(plw_changes_apply(call->changes, entry, error));
    report(call, entry, "has a new token, and the old one's sessions end");
    report_if_unusable(call, entry);
    return hand_out(call, entry, error);
}

plw_status plw_token_rotate(plw_token_call *call, plw_error *error)
{
    if (!call->operand)
        plw_handout_begin_table(&call->handout);
    PLW_TRY(act_on_chosen(call, rotate, error));
    report_secrecy(call);
    return PLW_OK;
}

static plw_status suspend(plw_token_call *call, cJSON *entry, plw_error *error)
{
    report(call, entry, "is suspended, and its sessions end");
    return plw_entry_set(entry, "suspended", cJSON_CreateTrue()) ? PLW_OK : plw_fail_memory(error);
}

plw_status plw_token_suspend(plw_token_call *call, plw_error *error)
{
    return act_on_chosen(call, suspend, error);
}

static plw_status resume(plw_token_call *call, cJSON *entry, plw_error *error)
{
    (void)error;
    report(call, entry, plw_entry_get(entry, "suspended") ? "is resumed" : "was not suspended");
    cJSON_DeleteItemFromObjectCaseSensitive(entry, "suspended");
    report_if_unusable(call, entry);
    return PLW_OK;
}

plw_status plw_token_resume(plw_token_call *call, plw_error *error)
{
    return act_on_chosen(call, resume, error);
}

static plw_status withdraw(plw_token_call *call, cJSON *entry, plw_error *error)
{
    (void)error;
    report(call, entry, "is revoked, and its sessions end");
    cJSON_Delete(cJSON_DetachItemViaPointer(call->file.entries, entry));
    return PLW_OK;
}

plw_status plw_token_revoke(plw_token_call *call, plw_error *error)
{
    return act_on_chosen(call, withdraw, error);
}
