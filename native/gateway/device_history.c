#include "native/gateway/device_history.h"

#include "native/gateway/gateway.h"
#include "native/gateway/session.h"
#include "native/ipc/process.h"

static plw_device_sample samples[PLW_DEVICES_MAX][PLW_HISTORY_SAMPLES]; /* rings */
static size_t steps_taken;

/* The step that is under way. */
static struct step {
    uint64_t began_at;
    uint32_t rounds;
    uint32_t busy_rounds[PLW_DEVICES_MAX];
} step;

static void finish_step(void)
{
    plw_memory_use uses[PLW_DEVICES_MAX] = {0};
    plw_sessions_add_all_memory(uses);
    for (uint32_t i = 0; i < plw_gateway.inventory->device_count; i++)
        samples[i][steps_taken % PLW_HISTORY_SAMPLES] = (plw_device_sample){
            .memory_bytes = uses[i].reserved_bytes,
            .busy_share = (double)step.busy_rounds[i] / step.rounds,
        };
    steps_taken++;
}

void plw_history_note_round(const bool is_busy[PLW_DEVICES_MAX], uint64_t now)
{
    step.rounds++;
    for (uint32_t i = 0; i < plw_gateway.inventory->device_count; i++)
        step.busy_rounds[i] += is_busy[i];
    if (plw_seconds_between(step.began_at, now) < PLW_HISTORY_STEP_SECONDS)
        return;
    finish_step();
    step = (struct step){.began_at = now};
}

size_t plw_history_length(void)
{
    return PLW_MIN(steps_taken, PLW_HISTORY_SAMPLES);
}

plw_device_sample plw_history_sample(uint32_t position, size_t index)
{
    return samples[position][(steps_taken - plw_history_length() + index) % PLW_HISTORY_SAMPLES];
}
