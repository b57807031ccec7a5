#include "native/gateway/compile_cache.h"

#include "native/gateway/gateway.h"
#include "native/ipc/manifest.h"
#include "native/support/memfile.h"
#include "protocol/wire.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    BYTES_EACH_STEP = 64 << 10,
    FILES_EACH_STEP = 128,
};

typedef struct entry {
    plw_list link; /* least recently used first */
    plw_compile_key key;
    uint64_t serial;
    int output;
    plw_buffer manifest;
    uint64_t size;
} entry;

/* A copy on its way to the disk, since the entry itself may be dropped meanwhile. */
typedef struct saving {
    plw_background_job job;
    entry entry;
    uint64_t space;
} saving;

static plw_list entries = {&entries, &entries};
static size_t entry_count;
static uint64_t total_size;
static uint64_t last_serial;

static uint64_t size_of(int descriptor)
{
    struct stat file;
    return fstat(descriptor, &file) == 0 ? (uint64_t)file.st_size : 0;
}

bool plw_compile_input_is_sound(int input, uint64_t *size)
{
    if (!plw_memfile_is_sealed(input))
        return false;
    *size = size_of(input);
    return *size <= PLW_COMPILE_INPUT_MAX + PLW_MESSAGE_MAX;
}

bool plw_compile_keys_are_equal(const plw_compile_key *a, const plw_compile_key *b)
{
    return memcmp(a, b, sizeof *a) == 0;
}

uint64_t plw_compile_cache_size(void)
{
    return total_size;
}

/* Empty it after a failure too. */
static bool fill(entry *filled, const plw_compile_key *key, int output, const plw_buffer *manifest)
{
    *filled = (entry){.key = *key, .output = fcntl(output, F_DUPFD_CLOEXEC, 0)};
    plw_buffer_append(&filled->manifest, manifest->bytes, manifest->size);
    return filled->output >= 0 && !filled->manifest.failed;
}

static void empty(entry *emptied)
{
    if (emptied->output >= 0)
        close(emptied->output);
    plw_buffer_free(&emptied->manifest);
}

static void free_entry(entry *dropped)
{
    empty(dropped);
    free(dropped);
}

static void drop(plw_list *unlinked)
{
    entry *dropped = PLW_CONTAINER(unlinked, entry, link);
    entry_count--;
    total_size -= dropped->size;
    free_entry(dropped);
}

void plw_compile_cache_clear(void)
{
    while (entry_count > 0)
        drop(plw_list_pop(&entries));
}

static entry *find(const plw_compile_key *key)
{
    PLW_LIST_EACH (at, &entries) {
        entry *candidate = PLW_CONTAINER(at, entry, link);
        if (plw_compile_keys_are_equal(&candidate->key, key))
            return candidate;
    }
    return NULL;
}

static bool keep(const plw_compile_key *key, int output, const plw_buffer *manifest)
{
    uint64_t size_limit = plw_gateway.config->limits.compile_cache_bytes;
    uint64_t size = size_of(output) + manifest->size;
    bool fits = manifest->size > 0 && !manifest->failed && size <= size_limit;
    entry *added = fits ? malloc(sizeof *added) : NULL;
    if (!added)
        return false;
    if (!fill(added, key, output, manifest)) {
        free_entry(added);
        return false;
    }
    added->serial = ++last_serial;
    added->size = size;
    plw_list_append(&entries, &added->link);
    entry_count++;
    total_size += size;
    while (entry_count > plw_descriptors_for_cache() || total_size > size_limit)
        drop(plw_list_pop(&entries));
    return true;
}

static bool write_to_disk(plw_background_job *job)
{
    const saving *copy = PLW_CONTAINER(job, saving, job);
    plw_disk_cache_write(&copy->entry.key, copy->entry.output, &copy->entry.manifest, copy->space);
    return true;
}

static void end_saving(plw_background_job *job)
{
    saving *copy = PLW_CONTAINER(job, saving, job);
    empty(&copy->entry);
    free(copy);
}

static void save(const plw_compile_key *key, int output, const plw_buffer *manifest)
{
    saving *copy = plw_disk_cache_is_open() ? malloc(sizeof *copy) : NULL;
    if (!copy)
        return;
    copy->job = (plw_background_job){.step = write_to_disk, .finish = end_saving};
    copy->space = plw_gateway.config->limits.compile_cache_disk_bytes;
    if (fill(&copy->entry, key, output, manifest))
        plw_background_add(&copy->job);
    else
        end_saving(&copy->job);
}

bool plw_compile_cache_add(const plw_compile_key *key, int output, int manifest_file)
{
    plw_buffer manifest = {0};
    bool is_kept = plw_memfile_seal(manifest_file) && size_of(manifest_file) <= PLW_MANIFEST_MAX &&
                   plw_memfile_read(manifest_file, &manifest) && keep(key, output, &manifest);
    if (is_kept)
        save(key, output, &manifest);
    plw_buffer_free(&manifest);
    return is_kept;
}

static bool hash_some(plw_background_job *job)
{
    plw_cache_lookup *lookup = PLW_CONTAINER(job, plw_cache_lookup, job);
    if (lookup->has_key || lookup->is_cancelled)
        return true;
    if (!lookup->hash) {
        lookup->hash = EVP_MD_CTX_new();
        if (!lookup->hash || !EVP_DigestInit(lookup->hash, EVP_sha256()))
            return true;
    }
    char bytes[BYTES_EACH_STEP];
    ssize_t size = pread(lookup->input, bytes, sizeof bytes, (off_t)lookup->position);
    if (size < 0 || !EVP_DigestUpdate(lookup->hash, bytes, (size_t)size))
        return true;
    lookup->position += (size_t)size;
    if (size == sizeof bytes)
        return false;
    lookup->has_key = EVP_DigestFinal(lookup->hash, lookup->key.digest, NULL);
    return true;
}

static bool check_some(plw_background_job *job)
{
    plw_cache_lookup *lookup = PLW_CONTAINER(job, plw_cache_lookup, job);
    for (size_t i = 0; i < FILES_EACH_STEP && !lookup->is_current; i++) {
        if (lookup->is_cancelled || !plw_manifest_check_next(&lookup->manifest, &lookup->position))
            return true;
        lookup->is_current = lookup->position == lookup->manifest.size;
    }
    return lookup->is_current;
}

static bool read_from_disk(plw_background_job *job)
{
    plw_cache_lookup *lookup = PLW_CONTAINER(job, plw_cache_lookup, job);
    lookup->from_disk = plw_disk_cache_read(&lookup->key, lookup->size_max, &lookup->manifest);
    return true;
}

static void start_job(plw_cache_lookup *lookup, plw_background_job job)
{
    lookup->job = job;
    lookup->position = 0;
    plw_background_add(&lookup->job);
}

static void consult(plw_background_job *job);

/* Its manifest is then checked like that of any other entry. */
static void take_from_disk(plw_background_job *job)
{
    plw_cache_lookup *lookup = PLW_CONTAINER(job, plw_cache_lookup, job);
    if (lookup->from_disk >= 0) {
        if (!find(&lookup->key))
            keep(&lookup->key, lookup->from_disk, &lookup->manifest);
        close(lookup->from_disk);
    }
    consult(job);
}

/* After each job. Meanwhile the entry may have been dropped or replaced. */
static void consult(plw_background_job *job)
{
    plw_cache_lookup *lookup = PLW_CONTAINER(job, plw_cache_lookup, job);
    EVP_MD_CTX_free(lookup->hash);
    lookup->hash = NULL;
    plw_buffer_free(&lookup->manifest);

    bool is_wanted = lookup->has_key && !lookup->is_cancelled;
    entry *found = is_wanted ? find(&lookup->key) : NULL;
    if (!found && is_wanted && !lookup->has_tried_disk && plw_disk_cache_is_open()) {
        lookup->has_tried_disk = true;
        lookup->size_max = plw_gateway.config->limits.compile_cache_bytes;
        start_job(lookup, (plw_background_job){.step = read_from_disk, .finish = take_from_disk});
    } else if (!found) {
        lookup->on_done(lookup, -1);
    } else if (found->serial != lookup->serial) {
        lookup->serial = found->serial;
        lookup->is_current = false;
        plw_buffer_append(&lookup->manifest, found->manifest.bytes, found->manifest.size);
        start_job(lookup, (plw_background_job){.step = check_some, .finish = consult});
    } else if (lookup->is_current) {
        plw_list_remove(&found->link);
        plw_list_append(&entries, &found->link);
        lookup->on_done(lookup, found->output);
    } else {
        plw_list_remove(&found->link);
        drop(&found->link);
        lookup->on_done(lookup, -1);
    }
}

void plw_compile_cache_look_up(plw_cache_lookup *lookup)
{
    start_job(lookup, (plw_background_job){.step = hash_some, .finish = consult});
}
