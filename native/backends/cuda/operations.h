/* The entries of plw_cuda_backend that the adapter does not supply. Memory, streams and events are
 * the driver's own addresses and handles. */
#ifndef PLW_BACKENDS_CUDA_OPERATIONS_H
#define PLW_BACKENDS_CUDA_OPERATIONS_H

#include "native/backends/adapter.h"
#include "native/backends/cuda/driver.h"

typedef struct plw_cuda_device {
    plw_vendor_device adapted;
    CUcontext context;
    CUdevice handle;
    uint32_t architecture; /* 90 for sm_90 */
    uint32_t max_shared_bytes;
    uint32_t resident_threads; /* how many it can run at once, each with its own stack */
    size_t stack_bytes;        /* that each of those has now */
    size_t heap_bytes;
    /* Of each limit, what the session has been charged for or has for free. */
    uint64_t counted[PLW_LIMIT_COUNT];
    uint32_t printing_modules; /* how many of those that are loaded call printf */
    void *sparse_handle;       /* made at its first use */
} plw_cuda_device;

extern const plw_vendor plw_cuda_vendor;
extern const plw_texture_backend plw_cuda_textures;

/* The device must be open. */
const plw_cuda_device *plw_cuda_device_at(int ordinal);

/* Declares a function with the type of one of plw_backend's entries. */
#define PLW_CUDA_OPERATION(entry) __typeof__(*((plw_backend *)0)->entry) plw_cuda_##entry

/* devices.c */
PLW_CUDA_OPERATION(load);
PLW_CUDA_OPERATION(describe);
PLW_CUDA_OPERATION(dnn_version);
PLW_CUDA_OPERATION(open);
PLW_CUDA_OPERATION(close);

/* sharing.c */
PLW_CUDA_OPERATION(reach_peer);
PLW_CUDA_OPERATION(share_host);
PLW_CUDA_OPERATION(unshare_host);

/* modules.c */
PLW_CUDA_OPERATION(load_module);
PLW_CUDA_OPERATION(unload_module);
PLW_CUDA_OPERATION(find_kernel);
PLW_CUDA_OPERATION(describe_kernel);
PLW_CUDA_OPERATION(find_global);

/* launch.c */
PLW_CUDA_OPERATION(launch);
PLW_CUDA_OPERATION(check_launch);
PLW_CUDA_OPERATION(occupancy);

/* routines/ */
PLW_CUDA_OPERATION(plan_call);
PLW_CUDA_OPERATION(run_call);
PLW_CUDA_OPERATION(plans_size);
uint64_t plw_cuda_blas_lacked(const plw_cuda_device *device, plw_native_stream *stream);
plw_status plw_cuda_add_blas(plw_native_device *device, plw_native_stream *stream,
                             plw_error *error);

/* workspace.c */
PLW_CUDA_OPERATION(workspace_lacked);
PLW_CUDA_OPERATION(add_workspace);
PLW_CUDA_OPERATION(get_limit);
PLW_CUDA_OPERATION(set_limit);
PLW_CUDA_OPERATION(limit_cost);

/* graphs.c */
PLW_CUDA_OPERATION(create_graph);
PLW_CUDA_OPERATION(set_graph_launch);
PLW_CUDA_OPERATION(run_graph);
PLW_CUDA_OPERATION(destroy_graph);

#endif
