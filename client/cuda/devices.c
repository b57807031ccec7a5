/* The devices that a program sees: the chosen one, and then the others of its type. */
#include "client/cuda/runtime.h"

#include <stdio.h>

/* Among the session's, which stay known after a fault. */
static uint32_t positions[PLW_CUDART_DEVICES_MAX];

const plw_device *plw_cudart_device(int device)
{
    return &cudart.session->devices.list[positions[device]];
}

const plw_device_properties *plw_cudart_properties(int device)
{
    return &plw_cudart_device(device)->properties;
}

void plw_cudart_choose_devices(const char *device)
{
    plw_session *session = cudart.session;
    plw_cudart_insist(plw_session_context(session, device, &cudart.devices[0]));
    plw_cudart_insist(plw_context_device(cudart.devices[0], &positions[0]));
    cudart.device_count = 1;
    const plw_device_properties *first = plw_cudart_properties(0);
    char text[PLW_PLACE_TEXT_SIZE];
    if (strcmp(first->language, "opencl") == 0)
        plw_cudart_fail(PLW_ERROR_UNSUPPORTED, "%s runs OpenCL C, and no CUDA programs",
                        plw_place_text(&first->place, text));

    for (uint32_t i = 0; i < session->devices.count && cudart.device_count < PLW_CUDART_DEVICES_MAX;
         i++) {
        const plw_place *place = &session->devices.list[i].properties.place;
        if (!plw_place_same_class(place, &first->place) || plw_place_equal(place, &first->place))
            continue;
        positions[cudart.device_count] = i;
        cudart.devices[cudart.device_count++] = plw_context_of(session, i);
    }
}

int plw_cudart_check_device(int device)
{
    return device >= 0 && device < cudart.device_count ? cudaSuccess : cudaErrorInvalidDevice;
}

int plw_cuda_device_count(plw_address out)
{
    return plw_cudart_give_word(out, cudart.device_count);
}

int plw_cuda_set_device(int device)
{
    CUDA_TRY(plw_cudart_check_device(device));
    cudart.device = device;
    cudart.is_used[device] = true;
    return cudaSuccess;
}

uint32_t plw_cudart_attribute(int device, cudaDeviceAttr attribute)
{
    const plw_device *asked = plw_cudart_device(device);
    const plw_device_properties *own = &asked->properties;
    uint32_t told = (unsigned)attribute < PLW_ATTRIBUTE_COUNT ? asked->attributes[attribute] : 0;
    switch (attribute) {
    case cudaDevAttrMaxThreadsPerBlock:
        return own->max_threads_per_block;
    case cudaDevAttrMaxBlockDimX:
    case cudaDevAttrMaxBlockDimY:
    case cudaDevAttrMaxBlockDimZ:
        return own->max_block[attribute - cudaDevAttrMaxBlockDimX];
    case cudaDevAttrMaxGridDimX:
    case cudaDevAttrMaxGridDimY:
    case cudaDevAttrMaxGridDimZ:
        return own->max_grid[attribute - cudaDevAttrMaxGridDimX];
    case cudaDevAttrMaxSharedMemoryPerBlockOptin:
        return own->max_shared_bytes;
    case cudaDevAttrWarpSize:
        return own->warp_size;
    case cudaDevAttrMultiProcessorCount:
        return own->multi_processor_count;
    case cudaDevAttrComputeCapabilityMajor:
        return own->major;
    case cudaDevAttrComputeCapabilityMinor:
        return own->minor;
    case cudaDevAttrMaxPitch:
        return INT32_MAX;

    /* What a program can rely on here is for this runtime to say, whatever the hardware has. */
    case cudaDevAttrAsyncEngineCount:
        return PLW_MAX(told, 1);
    /* Hints about the cache are taken on every device. One without limits gets an A100's. */
    case cudaDevAttrMaxAccessPolicyWindowSize:
        return told > 0 ? told : (128 << 20) - 4096;
    case cudaDevAttrMaxPersistingL2CacheSize:
        return told > 0 ? told : asked->attributes[cudaDevAttrL2CacheSize] / 4 * 3;
    case cudaDevAttrCanMapHostMemory:
    case cudaDevAttrCanUseHostPointerForRegisteredMem:
    case cudaDevAttrConcurrentKernels:
    case cudaDevAttrConcurrentManagedAccess:
    case cudaDevAttrGpuOverlap:
    case cudaDevAttrHostRegisterSupported:
    case cudaDevAttrManagedMemory:
    case cudaDevAttrMemoryPoolsSupported:
    case cudaDevAttrStreamPrioritiesSupported:
    case cudaDevAttrUnifiedAddressing:
        return 1;
    case cudaDevAttrClusterLaunch:
    case cudaDevAttrDeferredMappingCudaArraySupported:
    case cudaDevAttrDirectManagedMemAccessFromHost:
    case cudaDevAttrHostNativeAtomicSupported:
    case cudaDevAttrHostRegisterReadOnlySupported:
    case cudaDevAttrMemoryPoolSupportedHandleTypes:
    case cudaDevAttrIpcEventSupport:
    case cudaDevAttrPageableMemoryAccess:
    case cudaDevAttrPageableMemoryAccessUsesHostPageTables:
    case cudaDevAttrSparseCudaArraySupported:
        return 0;
    default:
        return told;
    }
}

int plw_cuda_device_attribute(plw_address out, int attribute, int device)
{
    CUDA_TRY(plw_cudart_check_device(device));
    if (attribute <= 0)
        return cudaErrorInvalidValue;
    return plw_cudart_give_word(out, plw_cudart_attribute(device, (cudaDeviceAttr)attribute));
}

int plw_cuda_device_name(plw_address name, __plw_size capacity, plw_address memory, int device)
{
    CUDA_TRY(plw_cudart_check_device(device));
    const plw_device_properties *own = plw_cudart_properties(device);
    char text[256];
    snprintf(text, (size_t)PLW_MIN(capacity, sizeof text), "%s", own->name);
    CUDA_TRY(plw_cudart_give(name, text, capacity > 0 ? strlen(text) + 1 : 0));
    return plw_cudart_give_long(memory, own->total_memory);
}
