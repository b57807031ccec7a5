/* How much of each device the sessions have used over the last minutes. */
#ifndef PLW_GATEWAY_DEVICE_HISTORY_H
#define PLW_GATEWAY_DEVICE_HISTORY_H

#include "native/ipc/inventory.h"

enum {
    PLW_HISTORY_STEP_SECONDS = 2,
    PLW_HISTORY_SAMPLES = 150,
};

typedef struct plw_device_sample {
    uint64_t memory_bytes; /* that the sessions' pools held at the step's end */
    double busy_share;     /* of the step, in which some session had a kernel there */
} plw_device_sample;

/* For each of supervision's rounds. `is_busy` is by the devices' positions. */
void plw_history_note_round(const bool is_busy[PLW_DEVICES_MAX], uint64_t now);

/* Every device has this many samples. The first is the oldest. */
size_t plw_history_length(void);
plw_device_sample plw_history_sample(uint32_t position, size_t index);

#endif
