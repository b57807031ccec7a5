/* The driver API's graphs. */
#include "__plw_driver.h"

using namespace __plw;

namespace
{

/* Calls `use` with the runtime API's form of them. */
template <class Use> cudaError_t with_kernel(const CUDA_KERNEL_NODE_PARAMS *given, const Use &use)
{
    __PLW_TRY(require(given));
    const cudaKernelNodeParams own = {given->func ? static_cast<void *>(given->func) : given->kern,
                                      {given->gridDimX, given->gridDimY, given->gridDimZ},
                                      {given->blockDimX, given->blockDimY, given->blockDimZ},
                                      given->sharedMemBytes,
                                      given->kernelParams,
                                      given->extra};
    return use(&own);
}

cudaError_t get_kernel(CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *out)
{
    cudaKernelNodeParams own;
    __PLW_TRY(cudaGraphKernelNodeGetParams(node, &own));
    const dim3 grid = own.gridDim, block = own.blockDim;
    return __plw_give(out, {static_cast<CUfunction>(own.func), grid.x, grid.y, grid.z, block.x,
                            block.y, block.z, own.sharedMemBytes, own.kernelParams});
}

cudaError_t add_copy(__PLW_NEW_NODE, const CUDA_MEMCPY3D *given)
{
    cudaMemcpy3DParms own;
    __PLW_TRY(copy_of(given, &own));
    return cudaGraphAddMemcpyNode(node, graph, after, after_count, &own);
}

cudaError_t add_fill(__PLW_NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *given)
{
    __PLW_TRY(require(given));
    const cudaMemsetParams own = {pointer_to(given->dst), given->pitch, given->value,
                                  given->elementSize,     given->width, given->height};
    return cudaGraphAddMemsetNode(node, graph, after, after_count, &own);
}

cudaError_t add_host_call(__PLW_NEW_NODE, const CUDA_HOST_NODE_PARAMS *given)
{
    __PLW_TRY(require(given));
    const cudaHostNodeParams own = {given->fn, given->userData};
    return cudaGraphAddHostNode(node, graph, after, after_count, &own);
}

} // namespace

#define PLACE node, graph, after, after_count

/* clang-format off */
AFTER_INIT(cuStreamBeginCapture, (CUstream stream, CUstreamCaptureMode mode),
           cudaStreamBeginCapture(stream, static_cast<cudaStreamCaptureMode>(mode)))
AFTER_INIT(cuStreamEndCapture, (CUstream stream, CUgraph *out), cudaStreamEndCapture(stream, out))
AFTER_INIT(cuStreamIsCapturing, (CUstream stream, CUstreamCaptureStatus *out),
           cudaStreamIsCapturing(stream, reinterpret_cast<cudaStreamCaptureStatus *>(out)))
AFTER_INIT(cuGraphCreate, (CUgraph *out, unsigned flags), cudaGraphCreate(out, flags))
AFTER_INIT(cuGraphClone, (CUgraph *out, CUgraph graph), cudaGraphClone(out, graph))
AFTER_INIT(cuGraphDestroy, (CUgraph graph), cudaGraphDestroy(graph))
AFTER_INIT(cuGraphGetNodes, (CUgraph graph, CUgraphNode *out, size_t *count),
           cudaGraphGetNodes(graph, out, count))
AFTER_INIT(cuGraphGetRootNodes, (CUgraph graph, CUgraphNode *out, size_t *count),
           cudaGraphGetRootNodes(graph, out, count))
AFTER_INIT(cuGraphAddEmptyNode, (__PLW_NEW_NODE), cudaGraphAddEmptyNode(PLACE))
AFTER_INIT(cuGraphAddChildGraphNode, (__PLW_NEW_NODE, CUgraph child),
           cudaGraphAddChildGraphNode(PLACE, child))
AFTER_INIT(cuGraphAddKernelNode, (__PLW_NEW_NODE, const CUDA_KERNEL_NODE_PARAMS *given),
           with_kernel(given, [&](auto own) { return cudaGraphAddKernelNode(PLACE, own); }))
AFTER_INIT(cuGraphAddMemcpyNode, (__PLW_NEW_NODE, const CUDA_MEMCPY3D *given, CUcontext),
           add_copy(PLACE, given))
AFTER_INIT(cuGraphAddMemsetNode, (__PLW_NEW_NODE, const CUDA_MEMSET_NODE_PARAMS *given, CUcontext),
           add_fill(PLACE, given))
AFTER_INIT(cuGraphAddHostNode, (__PLW_NEW_NODE, const CUDA_HOST_NODE_PARAMS *given),
           add_host_call(PLACE, given))
AFTER_INIT(cuGraphKernelNodeGetParams, (CUgraphNode node, CUDA_KERNEL_NODE_PARAMS *out),
           get_kernel(node, out))
AFTER_INIT(cuGraphKernelNodeSetParams, (CUgraphNode node, const CUDA_KERNEL_NODE_PARAMS *given),
           with_kernel(given, [&](auto own) { return cudaGraphKernelNodeSetParams(node, own); }))
AFTER_INIT(cuGraphKernelNodeSetAttribute,
           (CUgraphNode node, CUkernelNodeAttrID attribute, const CUkernelNodeAttrValue *value),
           cudaGraphKernelNodeSetAttribute(node, static_cast<cudaKernelNodeAttrID>(attribute),
                                           reinterpret_cast<const cudaKernelNodeAttrValue *>(value)))
AFTER_INIT(cuGraphExecKernelNodeSetParams,
           (__PLW_INSTANCE_NODE, const CUDA_KERNEL_NODE_PARAMS *given),
           with_kernel(given, [&](auto own) {
               return cudaGraphExecKernelNodeSetParams(instance, node, own);
           }))
AFTER_INIT(cuGraphInstantiate, (CUgraphExec *out, CUgraph graph, unsigned long long flags),
           cudaGraphInstantiateWithFlags(out, graph, flags))
AFTER_INIT(cuGraphInstantiateWithFlags, (CUgraphExec *out, CUgraph graph, unsigned long long flags),
           cudaGraphInstantiateWithFlags(out, graph, flags))
AFTER_INIT(cuGraphUpload, (CUgraphExec instance, CUstream stream), cudaGraphUpload(instance, stream))
AFTER_INIT(cuGraphLaunch, (CUgraphExec instance, CUstream stream), cudaGraphLaunch(instance, stream))
AFTER_INIT(cuGraphExecDestroy, (CUgraphExec instance), cudaGraphExecDestroy(instance))
/* clang-format on */
