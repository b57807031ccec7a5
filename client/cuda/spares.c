#include "client/cuda/spares.h"

#include "client/cuda/streams.h"

#include <string.h>

enum {
    SPARES_MAX = 64,
    SPARE_BYTES_MAX = 64 << 20,
};

typedef struct spare {
    int device;
    plw_address start;
    uint64_t size; /* as it was exposed */
    uint64_t capacity;
    plw_tensor tensor;
} spare;

static spare spares[SPARES_MAX]; /* the oldest first */
static size_t spare_count;
static uint64_t spare_bytes;
/* Many programs free only at their end, where zeroing would be wasted. */
static bool allocates_after_freeing;
static uint64_t just_freed_bytes; /* zero once there has been an allocation since */
static bool has_zeroed[PLW_CUDART_DEVICES_MAX], has_peers[PLW_CUDART_DEVICES_MAX];

static spare take(size_t position)
{
    spare taken = spares[position];
    memmove(&spares[position], &spares[position + 1], (--spare_count - position) * sizeof taken);
    spare_bytes -= taken.capacity;
    return taken;
}

static void release_oldest(void)
{
    plw_cudart_insist(plw_tensor_free(take(0).tensor));
}

void plw_spares_offer(plw_region *region)
{
    /* A checked kernel must find freed memory gone, and each run of a solution begins alike. */
    if (cudart.is_checked || cudart.is_solution || has_peers[region->device])
        return;
    just_freed_bytes = region->capacity;
    if (!allocates_after_freeing || region->capacity > SPARE_BYTES_MAX)
        return;
    while (spare_count == SPARES_MAX || spare_bytes + region->capacity > SPARE_BYTES_MAX)
        release_oldest();
    plw_stream stream = plw_stream_after_all(region->device);
    plw_cudart_insist(plw_tensor_fill(region->tensor, stream, plw_value_uint(0)));
    plw_streams_join_all(region->device);
    has_zeroed[region->device] = true;

    spares[spare_count++] =
        (spare){region->device, region->start, region->size, region->capacity, region->tensor};
    spare_bytes += region->capacity;
    region->tensor = (plw_tensor){0};
}

static size_t find_best_fit(int device, uint64_t size, uint64_t slack_max)
{
    size_t best = spare_count;
    for (size_t i = 0; i < spare_count; i++) {
        bool fits = spares[i].device == device && spares[i].capacity >= size &&
                    spares[i].capacity <= size + PLW_MIN(size, slack_max);
        if (fits && (best == spare_count || spares[i].capacity <= spares[best].capacity))
            best = i;
    }
    return best;
}

bool plw_spares_reuse(plw_region *region, uint64_t slack_max)
{
    uint64_t size = region->capacity;
    bool is_growing = just_freed_bytes > 0 && just_freed_bytes < size;
    allocates_after_freeing |= just_freed_bytes > 0;
    just_freed_bytes = 0;

    size_t best = find_best_fit(region->device, size, slack_max);
    if (best == spare_count) {
        if (is_growing && size <= slack_max)
            region->capacity = 2 * size;
        return false;
    }
    spare taken = take(best);
    region->start = taken.start;
    region->capacity = taken.capacity;
    region->tensor = taken.tensor;
    if (region->size != taken.size)
        plw_cudart_insist(plw_tensor_expose_again(taken.tensor, region->size));
    return true;
}

bool plw_spares_release(void)
{
    bool had_any = spare_count > 0;
    while (spare_count > 0)
        release_oldest();
    return had_any;
}

int plw_spares_prepare_for_peers(int device)
{
    has_peers[device] = true;
    if (!has_zeroed[device])
        return cudaSuccess;
    has_zeroed[device] = false;
    return plw_cudart_check(plw_context_synchronize(cudart.devices[device]));
}

void plw_spares_reset(int device)
{
    plw_spares_release();
    has_zeroed[device] = has_peers[device] = false;
}
