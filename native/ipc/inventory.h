/* What a server has: each backend it tried, the devices that it found, and the files that it
 * publishes. Probes write it and workers map it, as plain structs, since all of them come from one
 * build. */
#ifndef PLW_IPC_INVENTORY_H
#define PLW_IPC_INVENTORY_H

#include "native/backends/backend.h"

#include <limits.h>

enum {
    PLW_RUNTIMES_MAX = 48,
    PLW_DEVICES_MAX = 128,
    PLW_FILES_MAX = 256,
    PLW_FILE_NAME_MAX = 200
};

typedef struct plw_runtime_entry {
    char backend[16];
    char path[PATH_MAX]; /* a plugin's */
    plw_error failure;   /* why it is unavailable */
    plw_error trouble;   /* why one of its devices could not be opened at the start */
    plw_runtime_info info;
    uint32_t dnn_version;
} plw_runtime_entry;

typedef struct plw_device_entry {
    uint32_t runtime;
    uint32_t ordinal; /* among its runtime's */
    plw_place place;
    plw_device_info info;
} plw_device_entry;

typedef struct plw_file_entry {
    char name[PLW_FILE_NAME_MAX + 1];
    char path[PATH_MAX];
    uint64_t size;
} plw_file_entry;

typedef struct plw_inventory {
    uint32_t runtime_count;
    uint32_t device_count;
    uint32_t file_count;
    plw_runtime_entry runtimes[PLW_RUNTIMES_MAX];
    plw_device_entry devices[PLW_DEVICES_MAX];
    plw_file_entry files[PLW_FILES_MAX];
} plw_inventory;

/* What one token may use of an inventory. */
typedef struct plw_view {
    bool has_device[PLW_DEVICES_MAX];
    bool runs_kernels;
    bool runs_cpu_kernels;
    bool runs_cpu_kernels_apart; /* in a session that keeps to cpu */
} plw_view;

/* Leaves the view's devices, numbered afresh. One that may run no kernels has no language. */
void plw_inventory_narrow(plw_inventory *inventory, const plw_view *view);

/* Where a device of the narrowed inventory lies in the whole one. False if there is none. */
bool plw_view_find(const plw_view *view, uint32_t narrowed, uint32_t *position);

bool plw_view_runs_kernels_on(const plw_view *view, const plw_device_entry *device);

/* What a probe writes. */
typedef struct plw_probe_report {
    plw_error failure;
    plw_error trouble;
    plw_runtime_info info;
    uint32_t dnn_version;
    plw_device_info devices[PLW_DEVICES_MAX];
} plw_probe_report;

#endif
