/* The `limits` object of the configuration. docs/sharing.md says what each one means. */
#ifndef PLW_GATEWAY_LIMITS_H
#define PLW_GATEWAY_LIMITS_H

#include "native/gateway/settings.h"

/* Sums over the sessions of one token. Zero is no limit. */
typedef struct plw_token_limits {
    uint64_t sessions;
    uint64_t memory_bytes;
    uint64_t host_memory_bytes;
    uint64_t handles;
    uint64_t queued_bytes;
    double kernel_seconds_per_hour;
    double compile_seconds_per_hour;
} plw_token_limits;

/* Sums over the sessions that use one device. Zero is no limit. */
typedef struct plw_device_limits {
    uint64_t sessions;
    uint64_t memory_bytes;
    uint64_t context_bytes; /* zero for the backend's estimate */
    bool warm_spare;
} plw_device_limits;

typedef struct plw_limits {
    /* Of the whole server. */
    uint64_t sessions;
    uint64_t pending_connections;
    uint64_t server_memory_bytes; /* zero for what the host can spare */
    uint64_t lent_queue_bytes;
    uint64_t compilers;
    uint64_t compile_cache_bytes;
    uint64_t compile_cache_disk_bytes;
    double hello_seconds;
    double probe_seconds;
    double drain_seconds;
    double retire_seconds;
    double exclusive_seconds;
    plw_device_limits per_device;

    /* Of each session. */
    uint64_t memory_bytes; /* zero for none */
    uint64_t host_memory_bytes;
    uint64_t handles;
    uint64_t threads;
    uint64_t queued_bytes; /* zero for a window that grows with the link */
    uint64_t source_bytes;
    uint64_t output_bytes;
    uint64_t compile_memory_bytes;
    double kernel_seconds;
    double cpu_seconds;
    double compile_seconds;
    double idle_seconds;
    double resume_seconds;
    plw_token_limits per_token;
} plw_limits;

plw_limits plw_limits_defaults(void);

/* Each changes only the limits that are named. A token's own leave out those of the whole server.
 */
plw_status plw_read_limits(const plw_reading *from, const cJSON *value, void *limits);
plw_status plw_read_token_limits(const plw_reading *from, const cJSON *value, void *limits);

/* Fails if a limit on memory is so small that its unit must have been left out. Reading lets those
 * pass, since a stored file must open. */
plw_status plw_limits_check_units(const plw_limits *limits, plw_error *error);

/* Raises the limit on open files, which the launcher inherits, as far as these limits need and the
 * system allows. Warns if that is too low. */
void plw_descriptors_raise_limit(const plw_limits *limits);

/* Only warns, for a running server: libwebsockets has sized its tables by the limit. */
void plw_descriptors_check_limit(const plw_limits *limits);

/* How many open files the compile cache may hold. */
size_t plw_descriptors_for_cache(void);

#endif
