#include "native/gateway/limits.h"

#include "native/support/log.h"
#include "native/support/machine.h"
#include "protocol/wire.h"

#include <inttypes.h>
#include <sys/resource.h>
#include <unistd.h>

#define GIB (UINT64_C(1) << 30)
#define HOUR 3600.0

plw_limits plw_limits_defaults(void)
{
    return (plw_limits){
        .sessions = 256,
        .pending_connections = 512,
        .compilers = plw_machine_usable_cores() + 1,
        .lent_queue_bytes = 1 << 30,
        .compile_cache_bytes = 256 << 20,
        .compile_cache_disk_bytes = 1 << 30,
        .hello_seconds = 10,
        .probe_seconds = 20,
        .drain_seconds = 30,
        .retire_seconds = 4 * HOUR,
        .exclusive_seconds = 10,
        .per_device.warm_spare = true,
        .host_memory_bytes = 8 * GIB,
        .handles = 1 << 20,
        .threads = 2048,
        .source_bytes = PLW_COMPILE_INPUT_MAX,
        .output_bytes = 1 << 20,
        .compile_memory_bytes = 4 * GIB,
        .kernel_seconds = 60,
        .cpu_seconds = 4 * HOUR * (double)sysconf(_SC_NPROCESSORS_ONLN),
        .compile_seconds = 60,
        .idle_seconds = 4 * HOUR,
        .resume_seconds = 120,
    };
}

static plw_status read_queued_bytes(const plw_reading *from, const cJSON *value, void *field)
{
    PLW_TRY(plw_read_size(from, value, field));
    return *(uint64_t *)field >= PLW_WINDOW_MIN ? PLW_OK
                                                : plw_misread(from, "it must be at least 1MiB");
}

static plw_status read_source_bytes(const plw_reading *from, const cJSON *value, void *field)
{
    PLW_TRY(plw_read_size(from, value, field));
    return *(uint64_t *)field <= PLW_COMPILE_INPUT_MAX
               ? PLW_OK
               : plw_misread(from, "it must be at most 16MiB");
}

static plw_status read_per_token(const plw_reading *from, const cJSON *value, void *field)
{
    static const plw_setting settings[] = {
        {PLW_SETTING(plw_token_limits, sessions), plw_read_count},
        {PLW_SETTING(plw_token_limits, memory_bytes), plw_read_size},
        {PLW_SETTING(plw_token_limits, host_memory_bytes), plw_read_size},
        {PLW_SETTING(plw_token_limits, handles), plw_read_count},
        {PLW_SETTING(plw_token_limits, queued_bytes), read_queued_bytes},
        {PLW_SETTING(plw_token_limits, kernel_seconds_per_hour), plw_read_seconds},
        {PLW_SETTING(plw_token_limits, compile_seconds_per_hour), plw_read_seconds},
        {0},
    };
    return plw_read_into(field, from, value, settings);
}

static plw_status read_per_device(const plw_reading *from, const cJSON *value, void *field)
{
    static const plw_setting settings[] = {
        {PLW_SETTING(plw_device_limits, sessions), plw_read_count},
        {PLW_SETTING(plw_device_limits, memory_bytes), plw_read_size},
        {PLW_SETTING(plw_device_limits, context_bytes), plw_read_size},
        {PLW_SETTING(plw_device_limits, warm_spare), plw_read_flag},
        {0},
    };
    return plw_read_into(field, from, value, settings);
}

#define LIMIT(name) PLW_SETTING(plw_limits, name)

/* The server's own come first. From memory_bytes on, a token can have its own. */
static const plw_setting settings[] = {
    {LIMIT(sessions), plw_read_count},
    {LIMIT(pending_connections), plw_read_count},
    {LIMIT(server_memory_bytes), plw_read_size},
    {LIMIT(lent_queue_bytes), plw_read_size},
    {LIMIT(compilers), plw_read_count},
    {LIMIT(compile_cache_bytes), plw_read_size},
    {LIMIT(compile_cache_disk_bytes), plw_read_size},
    {LIMIT(hello_seconds), plw_read_seconds},
    {LIMIT(probe_seconds), plw_read_seconds},
    {LIMIT(drain_seconds), plw_read_seconds},
    {LIMIT(retire_seconds), plw_read_seconds},
    {LIMIT(exclusive_seconds), plw_read_seconds},
    {LIMIT(per_device), read_per_device},

    {LIMIT(memory_bytes), plw_read_size},
    {LIMIT(host_memory_bytes), plw_read_size},
    {LIMIT(handles), plw_read_count},
    {LIMIT(threads), plw_read_count},
    {LIMIT(queued_bytes), read_queued_bytes},
    {LIMIT(source_bytes), read_source_bytes},
    {LIMIT(output_bytes), plw_read_size},
    {LIMIT(compile_memory_bytes), plw_read_size},
    {LIMIT(kernel_seconds), plw_read_seconds},
    {LIMIT(cpu_seconds), plw_read_seconds},
    {LIMIT(compile_seconds), plw_read_seconds},
    {LIMIT(idle_seconds), plw_read_seconds},
    {LIMIT(resume_seconds), plw_read_seconds},
    {LIMIT(per_token), read_per_token},
    {0},
};

plw_status plw_read_limits(const plw_reading *from, const cJSON *value, void *limits)
{
    return plw_read_into(limits, from, value, settings);
}

plw_status plw_read_token_limits(const plw_reading *from, const cJSON *value, void *limits)
{
    if (cJSON_GetObjectItemCaseSensitive(value, "sessions"))
        return plw_misread(from,
                           "\"sessions\" is the whole server's; a token's is per_token.sessions");
    const plw_setting *first = settings;
    while (first->offset != offsetof(plw_limits, memory_bytes))
        first++;
    return plw_read_into(limits, from, value, first);
}

plw_status plw_limits_check_units(const plw_limits *limits, plw_error *error)
{
    static const uint64_t USEFUL_BYTES_MIN = 1024;
    const struct {
        const char *key;
        uint64_t bytes;
    } sizes[] = {
        {"server_memory_bytes", limits->server_memory_bytes},
        {"memory_bytes", limits->memory_bytes},
        {"host_memory_bytes", limits->host_memory_bytes},
        {"compile_memory_bytes", limits->compile_memory_bytes},
        {"per_token.memory_bytes", limits->per_token.memory_bytes},
        {"per_token.host_memory_bytes", limits->per_token.host_memory_bytes},
        {"per_device.memory_bytes", limits->per_device.memory_bytes},
    };
    for (size_t i = 0; i < PLW_COUNT(sizes); i++) {
        uint64_t bytes = sizes[i].bytes;
        if (bytes > 0 && bytes < USEFUL_BYTES_MIN)
            return plw_fail_invalid(error,
                                    "%s is only %" PRIu64 " bytes; give a unit, as in %" PRIu64
                                    "GiB or %" PRIu64 "MiB",
                                    sizes[i].key, bytes, bytes, bytes);
    }
    return PLW_OK;
}

/* Counts of open files. */
enum {
    /* libwebsockets sizes its tables by the limit, so it is not raised without end. */
    AMPLE = 16384,
    MOST = 1 << 20,
    /* A socket, a worker's control socket and output, and a source that waits for a compiler. */
    FOR_EACH_SESSION = 4,
    FOR_THE_SERVER = 64,
    CACHE_MAX = 512,
    CACHE_SHARE_DIVISOR = 8,
};

size_t plw_descriptors_for_cache(void)
{
    return (size_t)PLW_MIN(sysconf(_SC_OPEN_MAX) / CACHE_SHARE_DIVISOR, CACHE_MAX);
}

static uint64_t descriptors_needed(const plw_limits *limits)
{
    return FOR_EACH_SESSION * limits->sessions + limits->pending_connections + FOR_THE_SERVER +
           CACHE_MAX;
}

void plw_descriptors_raise_limit(const plw_limits *limits)
{
    uint64_t wanted = PLW_MIN(PLW_MAX(descriptors_needed(limits), AMPLE), MOST);
    struct rlimit limit = {0};
    getrlimit(RLIMIT_NOFILE, &limit);
    limit.rlim_cur = PLW_MIN(limit.rlim_max, wanted);
    setrlimit(RLIMIT_NOFILE, &limit);
    plw_descriptors_check_limit(limits);
}

void plw_descriptors_check_limit(const plw_limits *limits)
{
    uint64_t needed = descriptors_needed(limits), allowed = (uint64_t)sysconf(_SC_OPEN_MAX);
    if (allowed >= needed)
        return;
    uint64_t left = allowed - PLW_MIN(FOR_THE_SERVER + plw_descriptors_for_cache(), allowed);
    plw_log_warning("few_descriptors",
                    "the server may open only %" PRIu64 " files, which is enough for about %" PRIu64
                    " sessions; limits.sessions and limits.pending_connections need %" PRIu64
                    ", so raise `ulimit -n` (LimitNOFILE under systemd) and restart, or lower them",
                    allowed, left / FOR_EACH_SESSION, needed);
}
