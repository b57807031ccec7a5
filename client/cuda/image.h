/* A program's device half, from its custom section, and how its kernels meet the host half's. */
#ifndef PLW_CUDA_IMAGE_H
#define PLW_CUDA_IMAGE_H

#include "client/cuda/runtime.h"

#define PLW_NOT_FOUND UINT32_MAX

typedef struct plw_loaded_kernel {
    uint32_t index; /* among the device's signatures */
    bool was_launched;
    /* What the program has allowed in place of the usual limit. */
    bool has_shared_limit;
    uint32_t shared_limit;
    bool has_carveout;
    int carveout;
    /* The server's latest answer, by a block's warps. */
    bool knows_occupancy;
    uint32_t occupancy_shared_bytes;
    uint32_t occupancy[PLW_BLOCK_WARPS_MAX];
} plw_loaded_kernel;

/* A CUDA source, as one device has compiled it. */
typedef struct plw_unit_module {
    plw_module module;
    const plw_signatures *signatures; /* NULL until then */
    plw_loaded_kernel *kernels;       /* one for each of the host's */
} plw_unit_module;

typedef struct plw_unit {
    const char *name;
    const char *text;
    plw_signatures host;
    bool has_shown_log;
    plw_unit_module on[PLW_CUDART_DEVICES_MAX];
} plw_unit;

void plw_image_read(const void *section, size_t size);

/* Compiles every unit that the device lacks, and drops them all. */
int plw_image_load(int device);
void plw_image_unload(int device);

/* The unit that a text in the program's memory names, or NULL. */
plw_unit *plw_image_unit(plw_address name);

/* Compiles the unit if this is its first use there. */
int plw_unit_load(plw_unit *unit, int device, plw_unit_module **out);

/* The position among the host's kernels or variables of a symbol in the program's memory. */
uint32_t plw_unit_take_symbol(const plw_unit *unit, bool is_kernel, plw_address symbol);

/* The position among the device's for such a one. Both may give PLW_NOT_FOUND. */
uint32_t plw_unit_find(const plw_unit *unit, const plw_signatures *device, bool is_kernel,
                       uint32_t index);

/* Ends the program, since the device lacks one of the host's kernels. */
_Noreturn void plw_unit_fail_to_find(const plw_unit *unit, uint32_t kernel);

#endif
