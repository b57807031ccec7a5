/* What a program's pointers point to. Device memory has the device's own addresses, and pinned and
 * managed memory the host's. */
#ifndef PLW_CUDA_ADDRESSES_H
#define PLW_CUDA_ADDRESSES_H

#include "client/cuda/runtime.h"

typedef struct plw_region {
    plw_address start;
    uint64_t size;
    __plw_memory_kind kind;
    unsigned flags; /* that the program gave for it */
    int device;
    plw_tensor tensor;              /* of bytes; pinned memory has none until it is mapped */
    uint64_t capacity;              /* the tensor's size, if it came from an allocation */
    uint64_t slack;                 /* the part of that which it could have done without */
    bool is_variable;               /* so it cannot be freed */
    struct plw_mirror *mirror;      /* if it is host memory that kernels can use */
    struct plw_cuda_pool *pool;     /* that it came from, if any */
    struct plw_page_advice *advice; /* once the program has given any */
} plw_region;

/* The region that holds an address, or NULL. The second also takes the address just past one. */
plw_region *plw_region_holding(plw_address address);
plw_region *plw_region_find(plw_address address);

/* NULL if it overlaps another. */
plw_region *plw_region_add(plw_region region);

/* Frees its tensor too, if it has one. */
void plw_region_remove(plw_region *region);

/* All of them, by address. */
plw_region *const *plw_regions(size_t *count);

static inline bool plw_region_is_hosts(const plw_region *region)
{
    return region->kind != __PLW_DEVICE_MEMORY;
}

/* How many regions are the host's, and bounds that hold them all. */
typedef struct plw_host_regions {
    size_t count;
    plw_address start, end;
} plw_host_regions;

plw_host_regions plw_regions_of_host(void);

/* The bytes of a region that has a tensor, from an address on. */
int plw_region_extent(const plw_region *region, plw_address from, plw_extent *out);

/* Waits for the address of a tensor's first bytes, which any later kernel may then use. A failure
 * frees the tensor. */
plw_status plw_tensor_expose(plw_tensor tensor, uint64_t size, plw_address *out);

/* Changes how many bytes that is, without waiting. Libraries' tables of pointers are held to it. */
plw_status plw_tensor_expose_again(plw_tensor tensor, uint64_t size);

#endif
