/* The CUDA runtime API. Its C++ forms save their callers a cast, or are those of an older CUDA. */
#pragma once
#define __CUDA_RUNTIME_H__

#include "cuda_runtime_api.h"
#include "library_types.h"
#include "vector_functions.h"

/* clang-format off */
__PLW_BOTH(cudaPos, make_cudaPos, (size_t x, size_t y, size_t z), __PLW_MAKE(cudaPos){x, y, z})
__PLW_BOTH(cudaExtent, make_cudaExtent, (size_t width, size_t height, size_t depth),
           __PLW_MAKE(cudaExtent){width, height, depth})
__PLW_BOTH(cudaPitchedPtr, make_cudaPitchedPtr,
           (void *pointer, size_t pitch, size_t width, size_t height),
           __PLW_MAKE(cudaPitchedPtr){pointer, pitch, width, height})
/* clang-format on */

#ifdef __cplusplus
#include "placewire/channels.h"

inline cudaMemLocation __plw_location(int device)
{
    return {device == cudaCpuDeviceId ? cudaMemLocationTypeHost : cudaMemLocationTypeDevice,
            device};
}

#define __PLW_FORWARD(name, parameters, ...)                                                       \
    inline cudaError_t name parameters                                                             \
    {                                                                                              \
        return __VA_ARGS__;                                                                        \
    }
/* A form with a parameter of any type, _Any. */
#define __PLW_TYPED(name, parameters, ...)                                                         \
    template <class _Any> __PLW_FORWARD(name, parameters, name(__VA_ARGS__))

/* clang-format off */
__PLW_FORWARD(cudaEventCreate, (cudaEvent_t *event, unsigned flags),
              cudaEventCreateWithFlags(event, flags))
__PLW_FORWARD(cudaMallocHost, (void **out, size_t size, unsigned flags),
              cudaHostAlloc(out, size, flags))
__PLW_FORWARD(cudaMallocAsync, (void **out, size_t size, cudaMemPool_t pool, cudaStream_t stream),
              cudaMallocFromPoolAsync(out, size, pool, stream))

__PLW_TYPED(cudaMalloc, (_Any **out, size_t size), (void **)out, size)
__PLW_TYPED(cudaMallocAsync, (_Any **out, size_t size, cudaStream_t stream),
            (void **)out, size, stream)
__PLW_TYPED(cudaMallocAsync, (_Any **out, size_t size, cudaMemPool_t pool, cudaStream_t stream),
            (void **)out, size, pool, stream)
__PLW_TYPED(cudaMallocFromPoolAsync,
            (_Any **out, size_t size, cudaMemPool_t pool, cudaStream_t stream),
            (void **)out, size, pool, stream)
__PLW_TYPED(cudaMallocPitch, (_Any **out, size_t *pitch, size_t width, size_t height),
            (void **)out, pitch, width, height)
__PLW_TYPED(cudaMallocManaged, (_Any **out, size_t size, unsigned flags = cudaMemAttachGlobal),
            (void **)out, size, flags)
__PLW_TYPED(cudaMallocHost, (_Any **out, size_t size, unsigned flags = 0),
            (void **)out, size, flags)
__PLW_TYPED(cudaHostAlloc, (_Any **out, size_t size, unsigned flags), (void **)out, size, flags)
__PLW_TYPED(cudaHostGetDevicePointer, (_Any **out, void *host, unsigned flags),
            (void **)out, host, flags)

__PLW_TYPED(cudaMemcpyToSymbol,
            (const _Any &symbol, const void *from, size_t size, size_t offset = 0,
             cudaMemcpyKind kind = cudaMemcpyHostToDevice),
            (const void *)&symbol, from, size, offset, kind)
__PLW_TYPED(cudaMemcpyFromSymbol,
            (void *to, const _Any &symbol, size_t size, size_t offset = 0,
             cudaMemcpyKind kind = cudaMemcpyDeviceToHost),
            to, (const void *)&symbol, size, offset, kind)
__PLW_TYPED(cudaMemcpyToSymbolAsync,
            (const _Any &symbol, const void *from, size_t size, size_t offset = 0,
             cudaMemcpyKind kind = cudaMemcpyHostToDevice, cudaStream_t stream = 0),
            (const void *)&symbol, from, size, offset, kind, stream)
__PLW_TYPED(cudaMemcpyFromSymbolAsync,
            (void *to, const _Any &symbol, size_t size, size_t offset = 0,
             cudaMemcpyKind kind = cudaMemcpyDeviceToHost, cudaStream_t stream = 0),
            to, (const void *)&symbol, size, offset, kind, stream)
__PLW_TYPED(cudaGetSymbolAddress, (void **out, const _Any &symbol), out, (const void *)&symbol)
__PLW_TYPED(cudaGetSymbolSize, (size_t *out, const _Any &symbol), out, (const void *)&symbol)

#define __PLW_TYPED_SYMBOL_NODE(to_name, from_name, parameters, ...)                               \
    __PLW_TYPED(to_name,                                                                           \
                (parameters, const _Any &symbol, const void *from, size_t size, size_t offset,     \
                 cudaMemcpyKind kind),                                                             \
                __VA_ARGS__, (const void *)&symbol, from, size, offset, kind)                      \
    __PLW_TYPED(from_name,                                                                         \
                (parameters, void *to, const _Any &symbol, size_t size, size_t offset,             \
                 cudaMemcpyKind kind),                                                             \
                __VA_ARGS__, to, (const void *)&symbol, size, offset, kind)

__PLW_TYPED_SYMBOL_NODE(cudaGraphAddMemcpyNodeToSymbol, cudaGraphAddMemcpyNodeFromSymbol,
                        __PLW_NEW_NODE, node, graph, after, after_count)
__PLW_TYPED_SYMBOL_NODE(cudaGraphMemcpyNodeSetParamsToSymbol,
                        cudaGraphMemcpyNodeSetParamsFromSymbol, cudaGraphNode_t node, node)
__PLW_TYPED_SYMBOL_NODE(cudaGraphExecMemcpyNodeSetParamsToSymbol,
                        cudaGraphExecMemcpyNodeSetParamsFromSymbol, __PLW_INSTANCE_NODE,
                        instance, node)

#define __PLW_TYPED_LAUNCH(name)                                                                   \
    __PLW_TYPED(name,                                                                              \
                (_Any *kernel, dim3 grid, dim3 block, void **arguments, size_t shared_bytes = 0,   \
                 cudaStream_t stream = 0),                                                         \
                (const void *)kernel, grid, block, arguments, shared_bytes, stream)

__PLW_TYPED_LAUNCH(cudaLaunchKernel)
__PLW_TYPED_LAUNCH(cudaLaunchCooperativeKernel)
__PLW_TYPED(cudaFuncGetAttributes, (cudaFuncAttributes *out, _Any *kernel),
            out, (const void *)kernel)
__PLW_TYPED(cudaFuncSetAttribute, (_Any *kernel, cudaFuncAttribute attribute, int value),
            (const void *)kernel, attribute, value)
__PLW_TYPED(cudaFuncSetCacheConfig, (_Any *kernel, cudaFuncCache preference),
            (const void *)kernel, preference)
__PLW_TYPED(cudaFuncSetSharedMemConfig, (_Any *kernel, cudaSharedMemConfig banks),
            (const void *)kernel, banks)
__PLW_TYPED(cudaOccupancyMaxActiveBlocksPerMultiprocessor,
            (int *out, _Any kernel, int block_size, size_t shared_bytes),
            out, (const void *)kernel, block_size, shared_bytes)
__PLW_TYPED(cudaOccupancyMaxActiveBlocksPerMultiprocessorWithFlags,
            (int *out, _Any kernel, int block_size, size_t shared_bytes, unsigned flags),
            out, (const void *)kernel, block_size, shared_bytes, flags)
__PLW_TYPED(cudaOccupancyAvailableDynamicSMemPerBlock,
            (size_t *out, _Any *kernel, int block_count, int block_size),
            out, (const void *)kernel, block_count, block_size)

/* Before CUDA 13. */
__PLW_FORWARD(cudaMemPrefetchAsync,
              (const void *pointer, size_t size, int device, cudaStream_t stream = 0),
              cudaMemPrefetchAsync(pointer, size, __plw_location(device), 0, stream))
__PLW_FORWARD(cudaMemAdvise,
              (const void *pointer, size_t size, cudaMemoryAdvise advice, int device),
              cudaMemAdvise(pointer, size, advice, __plw_location(device)))
#define cudaMemPrefetchAsync_v2 cudaMemPrefetchAsync
#define cudaMemAdvise_v2 cudaMemAdvise
__PLW_FORWARD(cudaGraphAddDependencies,
              (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
               size_t count),
              cudaGraphAddDependencies(graph, from, to, nullptr, count))
__PLW_FORWARD(cudaGraphRemoveDependencies,
              (cudaGraph_t graph, const cudaGraphNode_t *from, const cudaGraphNode_t *to,
               size_t count),
              cudaGraphRemoveDependencies(graph, from, to, nullptr, count))
__PLW_FORWARD(cudaGraphGetEdges,
              (cudaGraph_t graph, cudaGraphNode_t *from, cudaGraphNode_t *to, size_t *count),
              cudaGraphGetEdges(graph, from, to, nullptr, count))
__PLW_FORWARD(cudaGraphNodeGetDependencies,
              (cudaGraphNode_t node, cudaGraphNode_t *out, size_t *count),
              cudaGraphNodeGetDependencies(node, out, nullptr, count))
__PLW_FORWARD(cudaGraphNodeGetDependentNodes,
              (cudaGraphNode_t node, cudaGraphNode_t *out, size_t *count),
              cudaGraphNodeGetDependentNodes(node, out, nullptr, count))
__PLW_FORWARD(cudaGraphAddNode,
              (cudaGraphNode_t *out, cudaGraph_t graph, const cudaGraphNode_t *after, size_t count,
               cudaGraphNodeParams *parameters),
              cudaGraphAddNode(out, graph, after, nullptr, count, parameters))
__PLW_FORWARD(cudaStreamUpdateCaptureDependencies,
              (cudaStream_t stream, cudaGraphNode_t *after, size_t count, unsigned flags = 0),
              cudaStreamUpdateCaptureDependencies(stream, after, nullptr, count, flags))
__PLW_FORWARD(cudaStreamGetCaptureInfo_v2,
              (cudaStream_t stream, cudaStreamCaptureStatus *status, unsigned long long *id = 0,
               cudaGraph_t *graph = 0, const cudaGraphNode_t **after = 0, size_t *count = 0),
              cudaStreamGetCaptureInfo(stream, status, id, graph, after, nullptr, count))
/* A template, so that a null in the last place means the present form. */
template <class _Size>
cudaError_t cudaStreamGetCaptureInfo(cudaStream_t stream, cudaStreamCaptureStatus *status,
                                     unsigned long long *id, cudaGraph_t *graph,
                                     const cudaGraphNode_t **after, _Size *count)
{
    return cudaStreamGetCaptureInfo_v2(stream, status, id, graph, after, count);
}
__PLW_FORWARD(cudaGraphInstantiate,
              (cudaGraphExec_t *out, cudaGraph_t graph, cudaGraphNode_t *, char *, size_t),
              cudaGraphInstantiate(out, graph))
/* clang-format on */

/* Before CUDA 12. */
inline cudaError_t cudaGraphExecUpdate(cudaGraphExec_t instance, cudaGraph_t graph,
                                       cudaGraphNode_t *error_node,
                                       cudaGraphExecUpdateResult *result)
{
    cudaGraphExecUpdateResultInfo details = {};
    const cudaError_t error = cudaGraphExecUpdate(instance, graph, &details);
    if (error_node)
        *error_node = details.errorNode;
    if (result)
        *result = details.result;
    return error;
}

template <class _Any>
cudaError_t cudaUserObjectCreate(cudaUserObject_t *out, _Any *object, unsigned references,
                                 unsigned flags)
{
    const cudaHostFn_t destroy = [](void *own) { delete static_cast<_Any *>(own); };
    return cudaUserObjectCreate(out, object, destroy, references, flags);
}

template <class... _Parameters, class... _Arguments>
cudaError_t cudaLaunchKernelEx(const cudaLaunchConfig_t *config, void (*kernel)(_Parameters...),
                               _Arguments &&...arguments)
{
    const auto launch = [&](_Parameters... converted) {
        void *addresses[] = {(void *)&converted..., nullptr};
        return cudaLaunchKernelExC(config, (const void *)kernel, addresses);
    };
    return launch(static_cast<_Arguments &&>(arguments)...);
}

/* The largest block that keeps the most threads at work, and the grid that fills the device. */
template <class _Kernel, class _Function>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMem(int *grid_size, int *block_size,
                                                           _Kernel kernel,
                                                           _Function shared_bytes_of, int limit = 0)
{
    cudaFuncAttributes attributes;
    int device, multiprocessors;
    if (cudaError_t error = cudaFuncGetAttributes(&attributes, kernel))
        return error;
    if (cudaError_t error = cudaGetDevice(&device))
        return error;
    if (cudaError_t error =
            cudaDeviceGetAttribute(&multiprocessors, cudaDevAttrMultiProcessorCount, device))
        return error;

    int most_threads = *grid_size = *block_size = 0;
    if (limit <= 0 || limit > attributes.maxThreadsPerBlock)
        limit = attributes.maxThreadsPerBlock;
    for (int size = limit; size > 0; size = (size - 1) / 32 * 32) {
        int blocks;
        if (cudaError_t error = cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                &blocks, kernel, size, shared_bytes_of(size)))
            return error;
        if (blocks * size > most_threads) {
            most_threads = blocks * size;
            *grid_size = blocks * multiprocessors;
            *block_size = size;
        }
    }
    return cudaSuccess;
}

template <class _Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSize(int *grid_size, int *block_size, _Kernel kernel,
                                               size_t shared_bytes = 0, int limit = 0)
{
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(
        grid_size, block_size, kernel, [=](int) { return shared_bytes; }, limit);
}

/* The only flag concerns a cache of GPUs that CUDA has dropped. */
template <class _Kernel>
cudaError_t cudaOccupancyMaxPotentialBlockSizeWithFlags(int *grid_size, int *block_size,
                                                        _Kernel kernel, size_t shared_bytes = 0,
                                                        int limit = 0, unsigned = 0)
{
    return cudaOccupancyMaxPotentialBlockSize(grid_size, block_size, kernel, shared_bytes, limit);
}

template <class _Kernel, class _Function>
cudaError_t cudaOccupancyMaxPotentialBlockSizeVariableSMemWithFlags(int *grid_size, int *block_size,
                                                                    _Kernel kernel,
                                                                    _Function shared_bytes_of,
                                                                    int limit = 0, unsigned = 0)
{
    return cudaOccupancyMaxPotentialBlockSizeVariableSMem(grid_size, block_size, kernel,
                                                          shared_bytes_of, limit);
}
#endif
