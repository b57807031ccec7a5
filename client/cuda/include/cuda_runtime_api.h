/* The functions of the CUDA runtime API, with those that CUDA 13 has dropped. */
#pragma once
#define __CUDA_RUNTIME_API_H__
#define CUDART_VERSION 12000

#include "placewire/graph_api.h"
#include "placewire/runtime_types.h"

__PLW_BEGIN_C
cudaError_t cudaGetLastError();
cudaError_t cudaPeekAtLastError();
const char *cudaGetErrorName(cudaError_t);
const char *cudaGetErrorString(cudaError_t);
cudaError_t cudaDriverGetVersion(int *);
cudaError_t cudaRuntimeGetVersion(int *);
cudaError_t cudaProfilerStart();
cudaError_t cudaProfilerStop();

/* Devices. */
cudaError_t cudaGetDeviceCount(int *);
cudaError_t cudaGetDevice(int *);
cudaError_t cudaSetDevice(int);
cudaError_t cudaInitDevice(int, unsigned device_flags, unsigned flags);
cudaError_t cudaChooseDevice(int *, const cudaDeviceProp *);
cudaError_t cudaGetDeviceFlags(unsigned *);
cudaError_t cudaSetDeviceFlags(unsigned);
cudaError_t cudaGetDeviceProperties(cudaDeviceProp *, int device);
cudaError_t cudaDeviceGetAttribute(int *, cudaDeviceAttr, int device);
cudaError_t cudaDeviceGetPCIBusId(char *, int size, int device);
cudaError_t cudaDeviceGetByPCIBusId(int *, const char *);
cudaError_t cudaDeviceGetLimit(size_t *, cudaLimit);
cudaError_t cudaDeviceSetLimit(cudaLimit, size_t);
cudaError_t cudaDeviceGetCacheConfig(cudaFuncCache *);
cudaError_t cudaDeviceSetCacheConfig(cudaFuncCache);
cudaError_t cudaDeviceGetSharedMemConfig(cudaSharedMemConfig *);
cudaError_t cudaDeviceSetSharedMemConfig(cudaSharedMemConfig);
cudaError_t cudaDeviceGetStreamPriorityRange(int *least, int *greatest);
cudaError_t cudaDeviceGetP2PAttribute(int *, cudaDeviceP2PAttr, int from, int to);
cudaError_t cudaDeviceCanAccessPeer(int *, int device, int peer);
cudaError_t cudaDeviceEnablePeerAccess(int peer, unsigned flags);
cudaError_t cudaDeviceDisablePeerAccess(int peer);
cudaError_t cudaDeviceSynchronize();
cudaError_t cudaDeviceReset();
cudaError_t cudaCtxResetPersistingL2Cache();
cudaError_t cudaThreadSynchronize();
cudaError_t cudaThreadExit();
cudaError_t cudaThreadGetLimit(size_t *, cudaLimit);
cudaError_t cudaThreadSetLimit(cudaLimit, size_t);
cudaError_t cudaThreadGetCacheConfig(cudaFuncCache *);
cudaError_t cudaThreadSetCacheConfig(cudaFuncCache);

/* Memory. */
cudaError_t cudaMalloc(void **, size_t);
cudaError_t cudaMallocPitch(void **, size_t *pitch, size_t width, size_t height);
cudaError_t cudaMalloc3D(cudaPitchedPtr *, cudaExtent);
cudaError_t cudaMallocManaged(void **, size_t, unsigned flags __PLW_DEFAULT(cudaMemAttachGlobal));
cudaError_t cudaMallocHost(void **, size_t);
cudaError_t cudaHostAlloc(void **, size_t, unsigned flags);
cudaError_t cudaHostRegister(void *, size_t, unsigned flags);
cudaError_t cudaHostUnregister(void *);
cudaError_t cudaHostGetDevicePointer(void **, void *host, unsigned flags);
cudaError_t cudaHostGetFlags(unsigned *, void *host);
cudaError_t cudaFree(void *);
cudaError_t cudaFreeHost(void *);
cudaError_t cudaMemGetInfo(size_t *free_bytes, size_t *total_bytes);
cudaError_t cudaPointerGetAttributes(cudaPointerAttributes *, const void *);
cudaError_t cudaMemPrefetchAsync(const void *, size_t, cudaMemLocation, unsigned flags,
                                 cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemAdvise(const void *, size_t, cudaMemoryAdvise, cudaMemLocation);
cudaError_t cudaMemRangeGetAttribute(void *data, size_t, cudaMemRangeAttribute, const void *,
                                     size_t);
cudaError_t cudaMemRangeGetAttributes(void **data, size_t *sizes, cudaMemRangeAttribute *,
                                      size_t count, const void *, size_t);
cudaError_t cudaIpcGetMemHandle(cudaIpcMemHandle_t *, void *);
cudaError_t cudaIpcOpenMemHandle(void **, cudaIpcMemHandle_t, unsigned flags);
cudaError_t cudaIpcCloseMemHandle(void *);

/* Memory pools. */
cudaError_t cudaMallocAsync(void **, size_t, cudaStream_t);
cudaError_t cudaMallocFromPoolAsync(void **, size_t, cudaMemPool_t, cudaStream_t);
cudaError_t cudaFreeAsync(void *, cudaStream_t);
cudaError_t cudaMemPoolCreate(cudaMemPool_t *, const cudaMemPoolProps *);
cudaError_t cudaMemPoolDestroy(cudaMemPool_t);
cudaError_t cudaMemPoolTrimTo(cudaMemPool_t, size_t);
cudaError_t cudaMemPoolGetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *);
cudaError_t cudaMemPoolSetAttribute(cudaMemPool_t, cudaMemPoolAttr, void *);
cudaError_t cudaMemPoolSetAccess(cudaMemPool_t, const cudaMemAccessDesc *, size_t count);
cudaError_t cudaMemPoolGetAccess(cudaMemAccessFlags *, cudaMemPool_t, cudaMemLocation *);
cudaError_t cudaDeviceGetDefaultMemPool(cudaMemPool_t *, int device);
cudaError_t cudaDeviceGetMemPool(cudaMemPool_t *, int device);
cudaError_t cudaDeviceSetMemPool(int device, cudaMemPool_t);

/* Copies. */
cudaError_t cudaMemcpy(void *to, const void *from, size_t, cudaMemcpyKind);
cudaError_t cudaMemcpyAsync(void *to, const void *from, size_t, cudaMemcpyKind,
                            cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpy2D(void *to, size_t, const void *from, size_t, size_t width, size_t height,
                         cudaMemcpyKind);
cudaError_t cudaMemcpy2DAsync(void *to, size_t, const void *from, size_t, size_t width,
                              size_t height, cudaMemcpyKind, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpy3D(const cudaMemcpy3DParms *);
cudaError_t cudaMemcpy3DAsync(const cudaMemcpy3DParms *, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpy3DPeer(const cudaMemcpy3DPeerParms *);
cudaError_t cudaMemcpy3DPeerAsync(const cudaMemcpy3DPeerParms *, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpyPeer(void *to, int, const void *from, int, size_t);
cudaError_t cudaMemcpyPeerAsync(void *to, int, const void *from, int, size_t,
                                cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemset(void *, int, size_t);
cudaError_t cudaMemsetAsync(void *, int, size_t, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemset2D(void *, size_t pitch, int, size_t width, size_t height);
cudaError_t cudaMemset2DAsync(void *, size_t pitch, int, size_t width, size_t height,
                              cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemset3D(cudaPitchedPtr, int, cudaExtent);
cudaError_t cudaMemset3DAsync(cudaPitchedPtr, int, cudaExtent, cudaStream_t __PLW_DEFAULT(0));

/* Variables. */
cudaError_t cudaMemcpyToSymbol(const void *symbol, const void *from, size_t,
                               size_t offset __PLW_DEFAULT(0),
                               cudaMemcpyKind __PLW_DEFAULT(cudaMemcpyHostToDevice));
cudaError_t cudaMemcpyFromSymbol(void *to, const void *symbol, size_t,
                                 size_t offset __PLW_DEFAULT(0),
                                 cudaMemcpyKind __PLW_DEFAULT(cudaMemcpyDeviceToHost));
cudaError_t cudaMemcpyToSymbolAsync(const void *symbol, const void *from, size_t, size_t offset,
                                    cudaMemcpyKind, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpyFromSymbolAsync(void *to, const void *symbol, size_t, size_t offset,
                                      cudaMemcpyKind, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaGetSymbolAddress(void **, const void *symbol);
cudaError_t cudaGetSymbolSize(size_t *, const void *symbol);

/* Arrays, textures and surfaces. */
cudaChannelFormatDesc cudaCreateChannelDesc(int x, int y, int z, int w, cudaChannelFormatKind);
cudaError_t cudaGetChannelDesc(cudaChannelFormatDesc *, cudaArray_const_t);
cudaError_t cudaMallocArray(cudaArray_t *, const cudaChannelFormatDesc *, size_t width,
                            size_t height __PLW_DEFAULT(0), unsigned flags __PLW_DEFAULT(0));
cudaError_t cudaMalloc3DArray(cudaArray_t *, const cudaChannelFormatDesc *, cudaExtent,
                              unsigned flags __PLW_DEFAULT(0));
cudaError_t cudaMallocMipmappedArray(cudaMipmappedArray_t *, const cudaChannelFormatDesc *,
                                     cudaExtent, unsigned levels, unsigned flags __PLW_DEFAULT(0));
cudaError_t cudaGetMipmappedArrayLevel(cudaArray_t *, cudaMipmappedArray_const_t, unsigned level);
cudaError_t cudaArrayGetInfo(cudaChannelFormatDesc *, cudaExtent *, unsigned *flags, cudaArray_t);
cudaError_t cudaFreeArray(cudaArray_t);
cudaError_t cudaFreeMipmappedArray(cudaMipmappedArray_t);
cudaError_t cudaMemcpyToArray(cudaArray_t, size_t x, size_t y, const void *, size_t,
                              cudaMemcpyKind);
cudaError_t cudaMemcpyFromArray(void *, cudaArray_const_t, size_t x, size_t y, size_t,
                                cudaMemcpyKind);
cudaError_t cudaMemcpy2DToArray(cudaArray_t, size_t x, size_t y, const void *, size_t pitch,
                                size_t width, size_t height, cudaMemcpyKind);
cudaError_t cudaMemcpy2DToArrayAsync(cudaArray_t, size_t x, size_t y, const void *, size_t pitch,
                                     size_t width, size_t height, cudaMemcpyKind,
                                     cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpy2DFromArray(void *, size_t pitch, cudaArray_const_t, size_t x, size_t y,
                                  size_t width, size_t height, cudaMemcpyKind);
cudaError_t cudaMemcpy2DFromArrayAsync(void *, size_t pitch, cudaArray_const_t, size_t x, size_t y,
                                       size_t width, size_t height, cudaMemcpyKind,
                                       cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpyToArrayAsync(cudaArray_t, size_t x, size_t y, const void *, size_t,
                                   cudaMemcpyKind, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpyFromArrayAsync(void *, cudaArray_const_t, size_t x, size_t y, size_t,
                                     cudaMemcpyKind, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaMemcpyArrayToArray(cudaArray_t, size_t x, size_t y, cudaArray_const_t,
                                   size_t from_x, size_t from_y, size_t,
                                   cudaMemcpyKind __PLW_DEFAULT(cudaMemcpyDeviceToDevice));
cudaError_t cudaMemcpy2DArrayToArray(cudaArray_t, size_t x, size_t y, cudaArray_const_t,
                                     size_t from_x, size_t from_y, size_t width, size_t height,
                                     cudaMemcpyKind __PLW_DEFAULT(cudaMemcpyDeviceToDevice));
cudaError_t cudaDeviceGetTexture1DLinearMaxWidth(size_t *, const cudaChannelFormatDesc *,
                                                 int device);
cudaError_t cudaCreateTextureObject(cudaTextureObject_t *, const cudaResourceDesc *,
                                    const cudaTextureDesc *, const cudaResourceViewDesc *);
cudaError_t cudaDestroyTextureObject(cudaTextureObject_t);
cudaError_t cudaGetTextureObjectResourceDesc(cudaResourceDesc *, cudaTextureObject_t);
cudaError_t cudaGetTextureObjectTextureDesc(cudaTextureDesc *, cudaTextureObject_t);
cudaError_t cudaCreateSurfaceObject(cudaSurfaceObject_t *, const cudaResourceDesc *);
cudaError_t cudaDestroySurfaceObject(cudaSurfaceObject_t);
cudaError_t cudaGraphicsMapResources(int count, cudaGraphicsResource_t *,
                                     cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaGraphicsUnmapResources(int count, cudaGraphicsResource_t *,
                                       cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaGetSurfaceObjectResourceDesc(cudaResourceDesc *, cudaSurfaceObject_t);
cudaError_t cudaGraphicsResourceGetMappedPointer(void **, size_t *, cudaGraphicsResource_t);
cudaError_t cudaGraphicsUnregisterResource(cudaGraphicsResource_t);

/* Streams. */
cudaError_t cudaStreamCreate(cudaStream_t *);
cudaError_t cudaStreamCreateWithFlags(cudaStream_t *, unsigned flags);
cudaError_t cudaStreamCreateWithPriority(cudaStream_t *, unsigned flags, int priority);
cudaError_t cudaStreamDestroy(cudaStream_t);
cudaError_t cudaStreamGetDevice(cudaStream_t, int *);
cudaError_t cudaStreamGetFlags(cudaStream_t, unsigned *);
cudaError_t cudaStreamGetId(cudaStream_t, unsigned long long *);
cudaError_t cudaStreamGetPriority(cudaStream_t, int *);
cudaError_t cudaStreamGetAttribute(cudaStream_t, cudaStreamAttrID, cudaStreamAttrValue *);
cudaError_t cudaStreamSetAttribute(cudaStream_t, cudaStreamAttrID, const cudaStreamAttrValue *);
cudaError_t cudaStreamCopyAttributes(cudaStream_t to, cudaStream_t from);
cudaError_t cudaStreamSynchronize(cudaStream_t);
cudaError_t cudaStreamQuery(cudaStream_t);
cudaError_t cudaStreamWaitEvent(cudaStream_t, cudaEvent_t, unsigned flags __PLW_DEFAULT(0));
cudaError_t cudaStreamAddCallback(cudaStream_t, cudaStreamCallback_t, void *data, unsigned flags);
cudaError_t cudaStreamAttachMemAsync(cudaStream_t, void *, size_t __PLW_DEFAULT(0),
                                     unsigned flags __PLW_DEFAULT(cudaMemAttachSingle));
cudaError_t cudaLaunchHostFunc(cudaStream_t, cudaHostFn_t, void *data);

/* Events. */
cudaError_t cudaEventCreate(cudaEvent_t *);
cudaError_t cudaEventCreateWithFlags(cudaEvent_t *, unsigned flags);
cudaError_t cudaEventDestroy(cudaEvent_t);
cudaError_t cudaEventRecord(cudaEvent_t, cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaEventRecordWithFlags(cudaEvent_t, cudaStream_t __PLW_DEFAULT(0),
                                     unsigned flags __PLW_DEFAULT(0));
cudaError_t cudaEventSynchronize(cudaEvent_t);
cudaError_t cudaEventQuery(cudaEvent_t);
cudaError_t cudaEventElapsedTime(float *milliseconds, cudaEvent_t start, cudaEvent_t end);
cudaError_t cudaIpcGetEventHandle(cudaIpcEventHandle_t *, cudaEvent_t);
cudaError_t cudaIpcOpenEventHandle(cudaEvent_t *, cudaIpcEventHandle_t);

/* Kernels. Clang makes a call of one of the first two from <<<>>>. */
cudaError_t cudaConfigureCall(dim3 grid, dim3 block, size_t shared_bytes __PLW_DEFAULT(0),
                              cudaStream_t __PLW_DEFAULT(0));
unsigned __cudaPushCallConfiguration(dim3 grid, dim3 block, size_t shared_bytes __PLW_DEFAULT(0),
                                     cudaStream_t __PLW_DEFAULT(0));
cudaError_t cudaLaunchKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                             size_t shared_bytes, cudaStream_t);
cudaError_t cudaLaunchCooperativeKernel(const void *kernel, dim3 grid, dim3 block, void **arguments,
                                        size_t shared_bytes, cudaStream_t);
cudaError_t cudaLaunchKernelExC(const cudaLaunchConfig_t *, const void *kernel, void **arguments);
cudaError_t cudaFuncGetAttributes(cudaFuncAttributes *, const void *kernel);
cudaError_t cudaFuncGetParamInfo(const void *kernel, size_t index, size_t *offset, size_t *size);
cudaError_t cudaFuncSetAttribute(const void *kernel, cudaFuncAttribute, int);
cudaError_t cudaFuncSetCacheConfig(const void *kernel, cudaFuncCache);
cudaError_t cudaFuncSetSharedMemConfig(const void *kernel, cudaSharedMemConfig);
cudaError_t cudaGetFuncBySymbol(cudaFunction_t *, const void *kernel);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessor(int *, const void *kernel, int block_size,
                                                          size_t shared_bytes);
cudaError_t cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags(int *, const void *kernel,
                                                                   int block_size,
                                                                   size_t shared_bytes,
                                                                   unsigned flags);
cudaError_t cudaOccupancyAvailableDynamicSMemPerBlock(size_t *, const void *kernel, int block_count,
                                                      int block_size);
__PLW_END_C
