#include "native/gateway/disk_cache.h"

#include "native/gateway/cache_directory.h"
#include "native/gateway/environment.h"
#include "native/gateway/gateway.h"
#include "native/gateway/tokens.h"
#include "native/ipc/manifest.h"
#include "native/support/memfile.h"
#include "native/support/pattern.h"

#include <dirent.h>
#include <fcntl.h>
#include <openssl/sha.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* An entry, or one that is being written. Nothing else is ever removed. */
#define OWN_FILES "+([0-9a-f]).compiled?(.+([0-9]))"

enum {
    FOLDER_COUNT = 16,
    NAME_SIZE = 96,
    STAT_BLOCK_BYTES = 512,
};

/* The manifest and the output follow. */
typedef struct header {
    uint8_t checksum[SHA256_DIGEST_LENGTH]; /* of all that comes after it */
    uint8_t identity[SHA256_DIGEST_LENGTH];
    uint64_t manifest_size;
} header;

typedef struct location {
    uint8_t identity[SHA256_DIGEST_LENGTH];
    char folder[2];
    char path[NAME_SIZE];
} location;

typedef struct listed_file {
    char name[NAME_SIZE];
    uint64_t size;
    uint64_t used_at;
} listed_file;

static int directory = -1;
/* What chooses the toolchain. A manifest only says that the one which was chosen is unchanged. */
static plw_buffer circumstances;

/* cpu's kernels use every instruction that the processor has. */
static void describe_processor(plw_buffer *out)
{
    FILE *file = fopen("/proc/cpuinfo", "re");
    char *line = NULL;
    size_t capacity = 0;
    while (file && getline(&line, &capacity, file) > 1) {
        if (plw_matches("@(model|flags|Features|CPU part)*", line))
            plw_buffer_printf(out, "%s", line);
    }
    free(line);
    if (file)
        fclose(file);
}

static plw_status describe_circumstances(plw_error *error)
{
    plw_strings variables = {0};
    plw_status status = plw_helper_environment(plw_gateway.config, true, &variables, error);
    for (size_t i = 0; i < variables.count; i++) {
        if (!plw_matches("TMPDIR=*", variables.items[i]))
            plw_buffer_append(&circumstances, variables.items[i], strlen(variables.items[i]) + 1);
    }
    plw_strings_free(&variables);
    plw_manifest_add(&circumstances, "/proc/self/exe");
    describe_processor(&circumstances);
    return circumstances.failed ? plw_fail_memory(error) : status;
}

plw_status plw_disk_cache_open(plw_error *error)
{
    const plw_config *config = plw_gateway.config;
    if (config->compiles_stay_in_memory)
        return PLW_OK;
    if (plw_cache_directory_open(config, &directory, error) == PLW_OK)
        return describe_circumstances(error);
    if (config->compile_cache)
        return plw_error_prefix(error, "compile_cache");
    plw_log_info("no_disk_cache", "the compile cache is kept only in memory: %s", error->message);
    return PLW_OK;
}

void plw_disk_cache_close(void)
{
    if (directory >= 0)
        close(directory);
    directory = -1;
    plw_buffer_free(&circumstances);
}

bool plw_disk_cache_is_open(void)
{
    return directory >= 0;
}

static bool locate(const plw_compile_key *key, location *out)
{
    const plw_device_entry *device = &plw_gateway.inventory->devices[key->device];
    plw_buffer facts = {0};
    plw_buffer_append(&facts, key->digest, sizeof key->digest);
    plw_buffer_printf(&facts, "%s\n%u\n%s\n%s\n",
                      plw_gateway.inventory->runtimes[device->runtime].backend, device->ordinal,
                      device->info.name, device->info.architecture);
    plw_buffer_append(&facts, circumstances.bytes, circumstances.size);
    bool is_known = !facts.failed && SHA256((uint8_t *)facts.bytes, facts.size, out->identity);
    plw_buffer_free(&facts);
    if (!is_known)
        return false;

    char digits[2 * sizeof out->identity + 1];
    plw_write_hex(out->identity, sizeof out->identity, digits);
    snprintf(out->folder, sizeof out->folder, "%c", digits[0]);
    snprintf(out->path, sizeof out->path, "%s/%s.compiled", out->folder, digits);
    return true;
}

static bool sum(const plw_buffer *entry, uint8_t checksum[SHA256_DIGEST_LENGTH])
{
    size_t skipped = offsetof(header, identity);
    return SHA256((uint8_t *)entry->bytes + skipped, entry->size - skipped, checksum);
}

static int unpack(const plw_buffer *entry, const location *where, plw_buffer *manifest)
{
    const header *head = (const header *)entry->bytes;
    uint8_t checksum[SHA256_DIGEST_LENGTH];
    if (entry->size < sizeof *head || !sum(entry, checksum) ||
        memcmp(head->checksum, checksum, sizeof checksum) != 0 ||
        memcmp(head->identity, where->identity, sizeof where->identity) != 0 ||
        head->manifest_size > entry->size - sizeof *head)
        return -1;
    plw_buffer_append(manifest, head + 1, head->manifest_size);
    size_t start = sizeof *head + head->manifest_size;
    return plw_memfile_from("placewire-module", entry->bytes + start, entry->size - start);
}

int plw_disk_cache_read(const plw_compile_key *key, uint64_t size_max, plw_buffer *manifest)
{
    location where;
    int file = locate(key, &where) ? openat(directory, where.path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return -1;
    struct stat found;
    plw_buffer entry = {0};
    int output = -1;
    if (fstat(file, &found) == 0 && (uint64_t)found.st_size <= size_max &&
        plw_memfile_read(file, &entry))
        output = unpack(&entry, &where, manifest);
    futimens(file, NULL);
    close(file);
    plw_buffer_free(&entry);
    return output;
}

static int compare_newest_first(const void *a, const void *b)
{
    uint64_t first = ((const listed_file *)a)->used_at, second = ((const listed_file *)b)->used_at;
    return (first < second) - (first > second);
}

/* Gives an array of listed_file. */
static void list_files(DIR *folder, plw_buffer *out)
{
    for (const struct dirent *item; (item = readdir(folder));) {
        struct stat found;
        if (!plw_matches(OWN_FILES, item->d_name) ||
            fstatat(dirfd(folder), item->d_name, &found, AT_SYMLINK_NOFOLLOW) != 0)
            continue;
        listed_file file = {
            .size = (uint64_t)PLW_MAX(found.st_blocks * STAT_BLOCK_BYTES, found.st_size),
            .used_at = (uint64_t)found.st_mtime * 1000000000 + (uint64_t)found.st_mtim.tv_nsec,
        };
        snprintf(file.name, sizeof file.name, "%s", item->d_name);
        plw_buffer_append(out, &file, sizeof file);
    }
}

static void trim(const char *name, uint64_t share)
{
    int descriptor = openat(directory, name, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *folder = descriptor >= 0 ? fdopendir(descriptor) : NULL;
    if (!folder) {
        close(descriptor);
        return;
    }
    plw_buffer listing = {0};
    list_files(folder, &listing);
    listed_file *files = (listed_file *)listing.bytes;
    size_t count = listing.size / sizeof *files;
    if (count > 0)
        qsort(files, count, sizeof *files, compare_newest_first);
    uint64_t total = 0;
    for (size_t i = 0; i < count; i++) {
        total += files[i].size;
        if (total > share)
            unlinkat(descriptor, files[i].name, 0);
    }
    plw_buffer_free(&listing);
    closedir(folder);
}

static void store(const location *where, const plw_buffer *entry)
{
    char unfinished[2 * NAME_SIZE];
    snprintf(unfinished, sizeof unfinished, "%s.%d", where->path, getpid());
    mkdirat(directory, where->folder, 0700);
    int file = openat(directory, unfinished, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0600);
    if (file < 0)
        return;
    bool is_written = plw_memfile_append(file, entry->bytes, entry->size);
    if (close(file) != 0 || !is_written ||
        renameat(directory, unfinished, directory, where->path) != 0)
        unlinkat(directory, unfinished, 0);
}

void plw_disk_cache_write(const plw_compile_key *key, int output, const plw_buffer *manifest,
                          uint64_t space)
{
    location where;
    if (!locate(key, &where))
        return;
    header head = {.manifest_size = manifest->size};
    memcpy(head.identity, where.identity, sizeof head.identity);
    plw_buffer entry = {0};
    plw_buffer_append(&entry, &head, sizeof head);
    plw_buffer_append(&entry, manifest->bytes, manifest->size);
    uint64_t share = space / FOLDER_COUNT;
    if (plw_memfile_read(output, &entry) && !manifest->failed && entry.size <= share &&
        sum(&entry, ((header *)entry.bytes)->checksum))
        store(&where, &entry);
    plw_buffer_free(&entry);
    trim(where.folder, share);
}
