#include "native/cli/token_file.h"

#include "native/cli/files.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/file.h>
#include <sys/stat.h>

static plw_status check(const cJSON *root, plw_error *error)
{
    plw_tokens tokens = {0};
    plw_limits limits = plw_limits_defaults();
    plw_status status = plw_tokens_read_json(root, &limits, &tokens, error);
    plw_tokens_free(&tokens);
    return status;
}

/* The directory is locked, since the file itself is replaced. The lock goes with the process. */
static void lock_directory_of(const char *path)
{
    char copy[PATH_MAX];
    if (!realpath(path, copy))
        snprintf(copy, sizeof copy, "%s", path);
    flock(open(dirname(copy), O_RDONLY | O_CLOEXEC), LOCK_EX);
}

/* People make the file first, to give it an owner and a mode. */
static bool is_absent_or_empty(const char *path)
{
    struct stat file;
    return stat(path, &file) == 0 ? file.st_size == 0 : errno == ENOENT;
}

plw_status plw_token_file_open(plw_token_file *file, const char *path, bool may_be_new,
                               plw_error *error)
{
    file->path = path;
    lock_directory_of(path);
    file->is_new = may_be_new && is_absent_or_empty(path);
    if (file->is_new) {
        file->root = cJSON_CreateObject();
        cJSON_AddNumberToObject(file->root, "version", PLW_TOKEN_FILE_VERSION);
        cJSON_AddArrayToObject(file->root, "tokens");
    } else if (plw_json_parse_file(path, PLW_JSON_STRICT, &file->root, error) != PLW_OK) {
        return plw_error_prefix(error, "%s", path);
    }
    if (check(file->root, error) != PLW_OK)
        return plw_error_prefix(error, "%s", path);
    file->entries = plw_entry_get(file->root, "tokens");
    file->original = cJSON_Duplicate(file->root, true);
    return file->original ? PLW_OK : plw_fail_memory(error);
}

void plw_token_file_close(plw_token_file *file)
{
    cJSON_Delete(file->root);
    cJSON_Delete(file->original);
}

static plw_status write_json(const char *path, const cJSON *root, plw_error *error)
{
    char *text = cJSON_Print(root);
    plw_status status;
    if (!text)
        status = plw_fail_memory(error);
    else if (strlen(text) >= PLW_JSON_FILE_MAX)
        status = plw_fail_invalid(error, "it would be larger than %d bytes", PLW_JSON_FILE_MAX);
    else
        status = plw_replace_file(path, text, true, error);
    cJSON_free(text);
    return status == PLW_OK ? PLW_OK : plw_error_prefix(error, "cannot write %s", path);
}

plw_status plw_token_file_save(const plw_token_file *file, plw_error *error)
{
    if (cJSON_Compare(file->root, file->original, true))
        return PLW_OK;
    PLW_TRY(check(file->root, error));
    return write_json(file->path, file->root, error);
}

plw_status plw_token_file_undo(const plw_token_file *file, plw_error *error)
{
    return write_json(file->path, file->original, error);
}

cJSON *plw_token_file_find(const plw_token_file *file, const char *name)
{
    plw_typed_name wanted;
    plw_typed_name_read(name, &wanted, &(plw_error){0});
    cJSON *entry, *alike = NULL;
    cJSON_ArrayForEach (entry, file->entries) {
        const char *stored = plw_entry_text(entry, "name");
        if (strcmp(stored, name) == 0)
            return entry;
        if (!*wanted.text || strcmp(plw_entry_name(entry, "name").text, wanted.text) != 0)
            continue;
        if (!alike || strcmp(stored, wanted.text) == 0)
            alike = entry;
    }
    return alike;
}

bool plw_entry_set(cJSON *entry, const char *key, cJSON *value)
{
    bool is_set = plw_entry_get(entry, key)
                      ? cJSON_ReplaceItemInObjectCaseSensitive(entry, key, value)
                      : cJSON_AddItemToObject(entry, key, value);
    if (!is_set)
        cJSON_Delete(value);
    return is_set;
}

const char *plw_entry_text(const cJSON *entry, const char *key)
{
    const char *text = cJSON_GetStringValue(plw_entry_get(entry, key));
    return text ? text : "";
}

plw_typed_name plw_entry_name(const cJSON *entry, const char *key)
{
    plw_typed_name name;
    plw_typed_name_read(plw_entry_text(entry, key), &name, &(plw_error){0});
    return name;
}

const char *plw_entry_state(const cJSON *entry)
{
    bool is_suspended = false;
    plw_read_flag(&(plw_reading){.error = &(plw_error){0}}, plw_entry_get(entry, "suspended"),
                  &is_suspended);
    if (is_suspended)
        return "suspended";
    time_t end;
    bool has_expired = plw_time_parse(plw_entry_text(entry, "expires"), &end) && end <= time(NULL);
    return has_expired ? "expired" : "valid";
}

plw_status plw_entry_issue(cJSON *entry, char token[PLW_TOKEN_LENGTH + 1], plw_error *error)
{
    char hash[2 * PLW_DIGEST_SIZE + 1];
    uint8_t digest[PLW_DIGEST_SIZE];
    if (!plw_make_random_hex(token, PLW_TOKEN_LENGTH))
        return plw_fail(error, PLW_ERROR_UNSUPPORTED, "the system gives no random bytes");
    plw_write_hex(SHA256((unsigned char *)token, PLW_TOKEN_LENGTH, digest), sizeof digest, hash);
    return plw_entry_set(entry, "sha256", cJSON_CreateString(hash)) ? PLW_OK
                                                                    : plw_fail_memory(error);
}
