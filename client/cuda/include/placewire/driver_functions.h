/* The functions of the driver API. <cuda.h> includes this. */
#pragma once

#define __PLW_DRIVER_NODE                                                                          \
    CUgraphNode *node, CUgraph graph, const CUgraphNode *after, size_t after_count
#define __PLW_JIT_OPTIONS unsigned option_count, CUjit_option *options, void **values
#define __PLW_LIBRARY_OPTIONS                                                                      \
    CUjit_option *options, void **values, unsigned option_count, CUlibraryOption *, void **,       \
        unsigned
#define __PLW_DRIVER_SHAPE                                                                         \
    unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x, unsigned block_y,         \
        unsigned block_z, unsigned shared_bytes

__PLW_BEGIN_C
CUresult cuInit(unsigned flags);
CUresult cuDriverGetVersion(int *);
CUresult cuGetErrorName(CUresult, const char **);
CUresult cuGetErrorString(CUresult, const char **);
CUresult cuProfilerStart(void);
CUresult cuProfilerStop(void);

/* Devices. */
CUresult cuDeviceGet(CUdevice *, int ordinal);
CUresult cuDeviceGetCount(int *);
CUresult cuDeviceGetName(char *, int size, CUdevice);
CUresult cuDeviceGetUuid(CUuuid *, CUdevice);
CUresult cuDeviceGetPCIBusId(char *, int size, CUdevice);
CUresult cuDeviceGetByPCIBusId(CUdevice *, const char *);
CUresult cuDeviceGetAttribute(int *, CUdevice_attribute, CUdevice);
CUresult cuDeviceComputeCapability(int *major, int *minor, CUdevice);
CUresult cuDeviceTotalMem(size_t *, CUdevice);
CUresult cuDeviceCanAccessPeer(int *, CUdevice, CUdevice peer);

/* Contexts. */
CUresult cuDevicePrimaryCtxRetain(CUcontext *, CUdevice);
CUresult cuDevicePrimaryCtxRelease(CUdevice);
CUresult cuDevicePrimaryCtxReset(CUdevice);
CUresult cuDevicePrimaryCtxGetState(CUdevice, unsigned *flags, int *is_active);
CUresult cuDevicePrimaryCtxSetFlags(CUdevice, unsigned flags);
CUresult cuCtxCreate(CUcontext *, CUctxCreateParams *, unsigned flags, CUdevice);
CUresult cuCtxCreate_v2(CUcontext *, unsigned flags, CUdevice);
CUresult cuCtxDestroy(CUcontext);
CUresult cuCtxDetach(CUcontext);
CUresult cuCtxGetCurrent(CUcontext *);
CUresult cuCtxSetCurrent(CUcontext);
CUresult cuCtxPushCurrent(CUcontext);
CUresult cuCtxPopCurrent(CUcontext *);
CUresult cuCtxGetDevice(CUdevice *);
CUresult cuCtxGetFlags(unsigned *);
CUresult cuCtxGetId(CUcontext, unsigned long long *);
CUresult cuCtxGetApiVersion(CUcontext, unsigned *);
CUresult cuCtxGetLimit(size_t *, CUlimit);
CUresult cuCtxSetLimit(CUlimit, size_t);
CUresult cuCtxGetCacheConfig(CUfunc_cache *);
CUresult cuCtxSetCacheConfig(CUfunc_cache);
CUresult cuCtxGetStreamPriorityRange(int *least, int *greatest);
CUresult cuCtxEnablePeerAccess(CUcontext peer, unsigned flags);
CUresult cuCtxDisablePeerAccess(CUcontext peer);
CUresult cuCtxSynchronize(void);

/* Modules. */
CUresult cuModuleLoad(CUmodule *, const char *path);
CUresult cuModuleLoadData(CUmodule *, const void *image);
CUresult cuModuleLoadDataEx(CUmodule *, const void *image, __PLW_JIT_OPTIONS);
CUresult cuModuleLoadFatBinary(CUmodule *, const void *image);
CUresult cuModuleUnload(CUmodule);
CUresult cuModuleGetFunction(CUfunction *, CUmodule, const char *symbol);
CUresult cuModuleGetGlobal(CUdeviceptr *, size_t *, CUmodule, const char *symbol);
CUresult cuLibraryLoadData(CUlibrary *, const void *image, __PLW_LIBRARY_OPTIONS);
CUresult cuLibraryLoadFromFile(CUlibrary *, const char *path, __PLW_LIBRARY_OPTIONS);
CUresult cuLibraryUnload(CUlibrary);
CUresult cuLibraryGetModule(CUmodule *, CUlibrary);
CUresult cuLibraryGetKernel(CUkernel *, CUlibrary, const char *symbol);
CUresult cuLibraryGetGlobal(CUdeviceptr *, size_t *, CUlibrary, const char *symbol);
CUresult cuKernelGetFunction(CUfunction *, CUkernel);
CUresult cuLinkCreate(__PLW_JIT_OPTIONS, CUlinkState *);
CUresult cuLinkAddData(CUlinkState, CUjitInputType, void *image, size_t, const char *name,
                       __PLW_JIT_OPTIONS);
CUresult cuLinkAddFile(CUlinkState, CUjitInputType, const char *path, __PLW_JIT_OPTIONS);
CUresult cuLinkComplete(CUlinkState, void **image, size_t *);
CUresult cuLinkDestroy(CUlinkState);

/* Kernels. */
CUresult cuFuncGetAttribute(int *, CUfunction_attribute, CUfunction);
CUresult cuFuncSetAttribute(CUfunction, CUfunction_attribute, int);
CUresult cuFuncSetCacheConfig(CUfunction, CUfunc_cache);
CUresult cuFuncGetParamInfo(CUfunction, size_t index, size_t *offset, size_t *size);
CUresult cuKernelGetAttribute(int *, CUfunction_attribute, CUkernel, CUdevice);
CUresult cuKernelSetAttribute(CUfunction_attribute, int, CUkernel, CUdevice);
CUresult cuOccupancyMaxActiveBlocksPerMultiprocessor(int *, CUfunction, int block_size,
                                                     size_t shared_bytes);
CUresult cuOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, CUfunction,
                                          CUoccupancyB2DSize, size_t shared_bytes, int limit);
CUresult cuLaunchKernel(CUfunction, __PLW_DRIVER_SHAPE, CUstream, void **arguments, void **extra);
CUresult cuLaunchCooperativeKernel(CUfunction, __PLW_DRIVER_SHAPE, CUstream, void **arguments);
CUresult cuLaunchHostFunc(CUstream, CUhostFn, void *data);

/* Memory. */
CUresult cuMemGetInfo(size_t *free_bytes, size_t *total_bytes);
CUresult cuMemGetAddressRange(CUdeviceptr *start, size_t *, CUdeviceptr);
CUresult cuMemAlloc(CUdeviceptr *, size_t);
CUresult cuMemAllocAsync(CUdeviceptr *, size_t, CUstream);
CUresult cuMemAllocPitch(CUdeviceptr *, size_t *pitch, size_t width, size_t height,
                         unsigned element_size);
CUresult cuMemAllocManaged(CUdeviceptr *, size_t, unsigned flags);
CUresult cuMemAllocHost(void **, size_t);
CUresult cuMemHostAlloc(void **, size_t, unsigned flags);
CUresult cuMemHostRegister(void *, size_t, unsigned flags);
CUresult cuMemHostUnregister(void *);
CUresult cuMemHostGetDevicePointer(CUdeviceptr *, void *host, unsigned flags);
CUresult cuMemHostGetFlags(unsigned *, void *host);
CUresult cuMemFree(CUdeviceptr);
CUresult cuMemFreeAsync(CUdeviceptr, CUstream);
CUresult cuMemFreeHost(void *);
CUresult cuMemPrefetchAsync(CUdeviceptr, size_t, CUmemLocation, unsigned flags, CUstream);
CUresult cuMemAdvise(CUdeviceptr, size_t, CUmem_advise, CUmemLocation);
CUresult cuPointerGetAttribute(void *, CUpointer_attribute, CUdeviceptr);
CUresult cuPointerGetAttributes(unsigned count, CUpointer_attribute *, void **, CUdeviceptr);

/* Copies and memsets. Each has a form that ends in Async, and takes a stream. */
#define __PLW_WITH_ASYNC(name, ...)                                                                \
    CUresult name(__VA_ARGS__);                                                                    \
    CUresult name##Async(__VA_ARGS__, CUstream)
__PLW_WITH_ASYNC(cuMemcpy, CUdeviceptr to, CUdeviceptr from, size_t);
__PLW_WITH_ASYNC(cuMemcpyHtoD, CUdeviceptr, const void *, size_t);
__PLW_WITH_ASYNC(cuMemcpyDtoH, void *, CUdeviceptr, size_t);
__PLW_WITH_ASYNC(cuMemcpyDtoD, CUdeviceptr to, CUdeviceptr from, size_t);
__PLW_WITH_ASYNC(cuMemcpyPeer, CUdeviceptr to, CUcontext, CUdeviceptr from, CUcontext, size_t);
__PLW_WITH_ASYNC(cuMemcpy2D, const CUDA_MEMCPY2D *);
__PLW_WITH_ASYNC(cuMemcpy3D, const CUDA_MEMCPY3D *);
__PLW_WITH_ASYNC(cuMemsetD8, CUdeviceptr, unsigned char, size_t count);
__PLW_WITH_ASYNC(cuMemsetD16, CUdeviceptr, unsigned short, size_t count);
__PLW_WITH_ASYNC(cuMemsetD32, CUdeviceptr, unsigned, size_t count);
__PLW_WITH_ASYNC(cuMemsetD2D8, CUdeviceptr, size_t pitch, unsigned char, size_t width, size_t);
__PLW_WITH_ASYNC(cuMemsetD2D16, CUdeviceptr, size_t pitch, unsigned short, size_t width, size_t);
__PLW_WITH_ASYNC(cuMemsetD2D32, CUdeviceptr, size_t pitch, unsigned, size_t width, size_t);
CUresult cuMemcpy2DUnaligned(const CUDA_MEMCPY2D *);

/* Arrays, textures and surfaces. */
CUresult cuArrayCreate(CUarray *, const CUDA_ARRAY_DESCRIPTOR *);
CUresult cuArray3DCreate(CUarray *, const CUDA_ARRAY3D_DESCRIPTOR *);
CUresult cuArrayDestroy(CUarray);
__PLW_WITH_ASYNC(cuMemcpyHtoA, CUarray, size_t offset, const void *, size_t);
__PLW_WITH_ASYNC(cuMemcpyAtoH, void *, CUarray, size_t offset, size_t);
CUresult cuMemcpyDtoA(CUarray, size_t offset, CUdeviceptr, size_t);
CUresult cuMemcpyAtoD(CUdeviceptr, CUarray, size_t offset, size_t);
CUresult cuMemcpyAtoA(CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t);
CUresult cuTexObjectCreate(CUtexObject *, const CUDA_RESOURCE_DESC *, const CUDA_TEXTURE_DESC *,
                           const CUDA_RESOURCE_VIEW_DESC *);
CUresult cuTexObjectDestroy(CUtexObject);
CUresult cuSurfObjectCreate(CUsurfObject *, const CUDA_RESOURCE_DESC *);
CUresult cuSurfObjectDestroy(CUsurfObject);

/* Streams and events. */
CUresult cuStreamCreate(CUstream *, unsigned flags);
CUresult cuStreamCreateWithPriority(CUstream *, unsigned flags, int priority);
CUresult cuStreamDestroy(CUstream);
CUresult cuStreamGetCtx(CUstream, CUcontext *);
CUresult cuStreamGetDevice(CUstream, CUdevice *);
CUresult cuStreamGetFlags(CUstream, unsigned *);
CUresult cuStreamGetId(CUstream, unsigned long long *);
CUresult cuStreamGetPriority(CUstream, int *);
CUresult cuStreamQuery(CUstream);
CUresult cuStreamSynchronize(CUstream);
CUresult cuStreamWaitEvent(CUstream, CUevent, unsigned flags);
CUresult cuStreamAddCallback(CUstream, CUstreamCallback, void *data, unsigned flags);
CUresult cuStreamAttachMemAsync(CUstream, CUdeviceptr, size_t, unsigned flags);
CUresult cuEventCreate(CUevent *, unsigned flags);
CUresult cuEventDestroy(CUevent);
CUresult cuEventRecord(CUevent, CUstream);
CUresult cuEventRecordWithFlags(CUevent, CUstream, unsigned flags);
CUresult cuEventQuery(CUevent);
CUresult cuEventSynchronize(CUevent);
CUresult cuEventElapsedTime(float *milliseconds, CUevent start, CUevent end);

/* Graphs. The runtime API's functions take the same handles. */
CUresult cuStreamBeginCapture(CUstream, CUstreamCaptureMode);
CUresult cuStreamEndCapture(CUstream, CUgraph *);
CUresult cuStreamIsCapturing(CUstream, CUstreamCaptureStatus *);
CUresult cuGraphCreate(CUgraph *, unsigned flags);
CUresult cuGraphClone(CUgraph *, CUgraph);
CUresult cuGraphDestroy(CUgraph);
CUresult cuGraphGetNodes(CUgraph, CUgraphNode *, size_t *count);
CUresult cuGraphGetRootNodes(CUgraph, CUgraphNode *, size_t *count);
CUresult cuGraphAddEmptyNode(__PLW_DRIVER_NODE);
CUresult cuGraphAddChildGraphNode(__PLW_DRIVER_NODE, CUgraph);
CUresult cuGraphAddKernelNode(__PLW_DRIVER_NODE, const CUDA_KERNEL_NODE_PARAMS *);
CUresult cuGraphAddMemcpyNode(__PLW_DRIVER_NODE, const CUDA_MEMCPY3D *, CUcontext);
CUresult cuGraphAddMemsetNode(__PLW_DRIVER_NODE, const CUDA_MEMSET_NODE_PARAMS *, CUcontext);
CUresult cuGraphAddHostNode(__PLW_DRIVER_NODE, const CUDA_HOST_NODE_PARAMS *);
CUresult cuGraphKernelNodeGetParams(CUgraphNode, CUDA_KERNEL_NODE_PARAMS *);
CUresult cuGraphKernelNodeSetParams(CUgraphNode, const CUDA_KERNEL_NODE_PARAMS *);
CUresult cuGraphExecKernelNodeSetParams(CUgraphExec, CUgraphNode, const CUDA_KERNEL_NODE_PARAMS *);
CUresult cuGraphInstantiate(CUgraphExec *, CUgraph, unsigned long long flags);
CUresult cuGraphInstantiateWithFlags(CUgraphExec *, CUgraph, unsigned long long flags);
CUresult cuGraphUpload(CUgraphExec, CUstream);
CUresult cuGraphLaunch(CUgraphExec, CUstream);
CUresult cuGraphExecDestroy(CUgraphExec);
__PLW_END_C
