/* Allocating and freeing each kind of memory. */
#include "client/cuda/memory.h"
#include "client/cuda/mirrors.h"
#include "client/cuda/output.h"
#include "client/cuda/pauses.h"
#include "client/cuda/peers.h"
#include "client/cuda/pools.h"
#include "client/cuda/spares.h"
#include "client/cuda/transfers.h"

#include <inttypes.h>

enum {
    /* With this after each allocation, a checked kernel that overruns one is not in the next. */
    CHECKED_GAP = 256,
    /* Textures need it. The server's blocks of a multiple of this size have it. */
    ALIGNMENT = 512,
    /* What all live blocks together may have beyond what was asked for: one of a GPU's pages. */
    SLACK_BYTES_MAX = 2 << 20,
};

static uint64_t slack_bytes;

static const plw_region *add_device_memory(plw_region region)
{
    const plw_region *added = plw_region_add(region);
    if (!added)
        plw_cudart_fail(PLW_ERROR_UNSUPPORTED,
                        "the device's address 0x%" PRIx64 " is also that of pinned or managed "
                        "memory",
                        region.start);
    slack_bytes += region.slack;
    return added;
}

/* `stream` is the one that frees it, if its pool may keep it for that. */
static void remove_region(plw_region *region, const plw_stream *stream)
{
    if (region->pool)
        plw_pool_note_freed(region, stream);
    slack_bytes -= region->slack;
    plw_mirror_free(region);
    plw_region_remove(region);
}

static plw_status try_to_allocate(plw_region *region)
{
    PLW_TRY(plw_tensor_zeros(cudart.devices[region->device], PLW_DTYPE_UINT8, 1,
                             &(int64_t){(int64_t)region->capacity}, &region->tensor));
    return plw_tensor_expose(region->tensor, region->size, &region->start);
}

/* Gives a region its tensor and its start. */
static int allocate(plw_region *region)
{
    if (region->size > INT64_MAX / 2)
        return cudaErrorMemoryAllocation;
    uint64_t least = region->size + (cudart.is_checked ? CHECKED_GAP : 0);
    region->capacity = least = (least + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT;
    bool is_reused = !region->pool && plw_spares_reuse(region, SLACK_BYTES_MAX - slack_bytes);
    region->slack = region->capacity - least;
    if (is_reused)
        return cudart.sticky_error;
    plw_status status = try_to_allocate(region);
    if (plw_pools_relieve(status) || (status != PLW_OK && region->slack > 0)) {
        region->capacity = least;
        region->slack = 0;
        status = try_to_allocate(region);
    }
    return plw_cudart_check(status);
}

int plw_cuda_allocate(plw_address out, uint64_t size)
{
    CUDA_TRY(plw_cudart_give_long(out, 0));
    if (size == 0)
        return cudaSuccess;
    plw_region region = {.size = size, .kind = __PLW_DEVICE_MEMORY, .device = cudart.device};
    CUDA_TRY(allocate(&region));
    return plw_cudart_give_long(out, add_device_memory(region)->start);
}

static int take_from_pool(plw_region *region, const plw_cuda_stream *stream)
{
    if (region->device == stream->device && plw_pool_reuse(region->pool, stream->own, region))
        return plw_cudart_check(plw_tensor_fill(region->tensor, stream->own, plw_value_uint(0)));
    return plw_pool_make_room(region->pool, region->size) ? allocate(region)
                                                          : cudaErrorMemoryAllocation;
}

int plw_cuda_allocate_on_stream(plw_address out, __plw_size size, plw_address pool,
                                plw_address stream_handle)
{
    plw_cuda_stream *stream;
    plw_region region = {.size = size, .kind = __PLW_DEVICE_MEMORY};
    CUDA_TRY(plw_cudart_give_long(out, 0));
    CUDA_TRY(plw_stream_begin_work(stream_handle, &stream));
    CUDA_TRY(plw_pool_for_allocation(pool, stream->device, &region.pool));
    if (size == 0)
        return cudaSuccess;
    region.device = plw_pool_device(region.pool);
    CUDA_TRY(take_from_pool(&region, stream));
    plw_pool_note_allocated(add_device_memory(region));
    return plw_cudart_give_long(out, region.start);
}

void plw_memory_add_view(plw_tensor bytes, plw_address start, uint64_t size, int device)
{
    add_device_memory((plw_region){start, size, __PLW_DEVICE_MEMORY, .device = device,
                                   .tensor = bytes, .is_variable = true});
}

int plw_memory_add_variable(plw_tensor bytes, uint64_t size, int device, plw_address *out)
{
    CUDA_TRY(plw_cudart_check(plw_tensor_expose(bytes, size, out)));
    plw_memory_add_view(bytes, *out, size, device);
    return cudaSuccess;
}

void plw_memory_remove_variable(plw_address start)
{
    plw_region *region = plw_region_find(start);
    if (region)
        remove_region(region, NULL);
}

int plw_cuda_add_host_memory(plw_address start, uint64_t size, int kind, unsigned flags)
{
    if (start == 0 || size == 0 || !plw_program_holds(start, size) || kind < __PLW_PINNED_MEMORY ||
        kind > __PLW_MANAGED_MEMORY)
        return cudaErrorInvalidValue;
    plw_region *region = plw_region_add((plw_region){start, size, kind, flags, cudart.device});
    if (!region)
        return cudaErrorHostMemoryAlreadyRegistered;
    int error = kind == __PLW_MANAGED_MEMORY ? plw_mirror_create(region) : cudaSuccess;
    if (error != cudaSuccess)
        remove_region(region, NULL);
    return error;
}

int plw_cuda_map(plw_address pointer)
{
    plw_region *region = plw_region_holding(pointer);
    return region && plw_region_is_hosts(region) ? plw_mirror_create(region)
                                                 : cudaErrorInvalidValue;
}

static int find_to_free(plw_address start, int kind, plw_region **out)
{
    const plw_region *region = *out = plw_region_holding(start);
    bool is_valid =
        region && region->start == start && (int)region->kind == kind && !region->is_variable;
    return is_valid ? cudaSuccess : cudaErrorInvalidValue;
}

int plw_cuda_release(plw_address start, int kind)
{
    plw_region *region;
    CUDA_TRY(find_to_free(start, kind, &region));
    /* CUDA waits for the device here. Its documents do not promise that, but programs count on it,
     * and this orders their work in the same way. */
    plw_output_release();
    int error = plw_downloads_await_all();
    if (error == cudaSuccess && !region->pool)
        error = plw_streams_join_all(region->device);
    if (error == cudaSuccess && !region->pool && kind == __PLW_DEVICE_MEMORY)
        plw_spares_offer(region);
    remove_region(region, NULL);
    return error;
}

int plw_cuda_release_on_stream(plw_address start, plw_address stream_handle)
{
    plw_region *region;
    plw_cuda_stream *stream;
    CUDA_TRY(find_to_free(start, __PLW_DEVICE_MEMORY, &region));
    CUDA_TRY(plw_stream_begin_work(stream_handle, &stream));
    remove_region(region, stream->device == region->device ? &stream->own : NULL);
    return cudaSuccess;
}

int plw_cuda_locate(plw_address out, plw_address pointer)
{
    const plw_region *region = plw_region_holding(pointer);
    __plw_allocation found = {.kind = __PLW_PAGEABLE_MEMORY};
    if (region)
        found = (__plw_allocation){region->start, region->size,
                                   region->kind,  region->device,
                                   region->flags, plw_peer_may_use(cudart.device, region)};
    return plw_cudart_give(out, &found, sizeof found);
}

int plw_cuda_memory_info(plw_address free_bytes, plw_address total_bytes)
{
    plw_memory_stats stats = {.size = sizeof stats};
    plw_spares_release();
    CUDA_TRY(plw_cudart_check(plw_context_memory_stats(cudart.devices[cudart.device], &stats)));
    uint64_t total = plw_cudart_properties(cudart.device)->total_memory;
    uint64_t cached = stats.reserved - stats.allocated;
    CUDA_TRY(plw_cudart_give_long(free_bytes, PLW_MIN(total, stats.device_free + cached)));
    return plw_cudart_give_long(total_bytes, total);
}

int plw_memory_after_wait(void)
{
    plw_pools_trim();
    plw_spares_release();
    return plw_downloads_take_finished();
}

void plw_memory_reset(int device)
{
    plw_downloads_await_all();
    plw_pauses_await();
    size_t count;
    plw_region *const *regions = plw_regions(&count);
    while (count-- > 0) {
        if (regions[count]->device == device)
            remove_region(regions[count], NULL);
    }
    plw_pools_reset(device);
    plw_spares_reset(device);
    plw_peers_reset(device);
}
