#include "client/cuda/addresses.h"

#include "client/core/request.h"

#include <stdlib.h>

static plw_region **regions;
static size_t region_count, capacity;
static plw_host_regions of_host = {.start = UINT64_MAX};

/* How many regions start at or before an address. */
static size_t count_up_to(plw_address address)
{
    size_t low = 0, high = region_count;
    while (low < high) {
        size_t middle = low + (high - low) / 2;
        if (regions[middle]->start <= address)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

plw_region *plw_region_find(plw_address address)
{
    size_t count = count_up_to(address);
    plw_region *region = count > 0 ? regions[count - 1] : NULL;
    return region && address - region->start <= region->size ? region : NULL;
}

plw_region *plw_region_holding(plw_address address)
{
    plw_region *region = plw_region_find(address);
    return region && address - region->start < region->size ? region : NULL;
}

plw_region *const *plw_regions(size_t *count)
{
    *count = region_count;
    return regions;
}

plw_host_regions plw_regions_of_host(void)
{
    return of_host;
}

plw_region *plw_region_add(plw_region region)
{
    size_t position = count_up_to(region.start + PLW_MAX(region.size, 1) - 1);
    const plw_region *before = position > 0 ? regions[position - 1] : NULL;
    if (before && before->start + PLW_MAX(before->size, 1) > region.start)
        return NULL;
    if (region_count == capacity)
        regions = plw_cudart_grow((void *)regions, capacity++, sizeof(plw_region *));
    memmove((void *)&regions[position + 1], (void *)&regions[position],
            (region_count++ - position) * sizeof(plw_region *));
    regions[position] = plw_cudart_allocate(sizeof region);
    *regions[position] = region;
    if (plw_region_is_hosts(&region)) {
        of_host.count++;
        of_host.start = PLW_MIN(of_host.start, region.start);
        of_host.end = PLW_MAX(of_host.end, region.start + region.size);
    }
    return regions[position];
}

void plw_region_remove(plw_region *region)
{
    size_t position = count_up_to(region->start) - 1;
    memmove((void *)&regions[position], (void *)&regions[position + 1],
            (--region_count - position) * sizeof(plw_region *));
    of_host.count -= plw_region_is_hosts(region);
    if (region->tensor.id != 0)
        plw_cudart_insist(plw_tensor_free(region->tensor));
    free(region->advice);
    free(region);
}

int plw_region_extent(const plw_region *region, plw_address from, plw_extent *out)
{
    uint64_t offset = from - region->start;
    CUDA_TRY(plw_cudart_check(
        plw_tensor_locate_range(region->tensor, offset, region->size - offset, out)));
    plw_object_note_use(cudart.session, out->storage);
    return cudaSuccess;
}

static plw_status ask_address(plw_tensor tensor, uint64_t size, plw_address *out,
                              plw_request *request)
{
    plw_extent extent;
    PLW_TRY(plw_tensor_locate_range(tensor, 0, size, &extent));
    return plw_request_ask(cudart.session,
                           PLW_MESSAGE(expose, 0, extent.storage, extent.offset, extent.size),
                           plw_deliver_u64, out, request);
}

plw_status plw_tensor_expose_again(plw_tensor tensor, uint64_t size)
{
    plw_request request;
    PLW_TRY(ask_address(tensor, size, NULL, &request));
    plw_request_abandon(request);
    return PLW_OK;
}

plw_status plw_tensor_expose(plw_tensor tensor, uint64_t size, plw_address *out)
{
    plw_request request;
    plw_status status = ask_address(tensor, size, out, &request);
    if (status == PLW_OK)
        status = plw_request_wait(request);
    if (status != PLW_OK) {
        plw_error cause = cudart.session->error;
        plw_tensor_free(tensor);
        cudart.session->error = cause;
    }
    return status;
}
