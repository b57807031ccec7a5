/* The driver API's memory, with its simple copies and its memsets. */
#include "__plw_driver.h"

using namespace __plw;

namespace
{

/* Unlike the runtime API, the driver API refuses to allocate nothing. */
template <class Allocate>
cudaError_t allocate_owned(void **out, size_t size, Freeing free, const Allocate &allocate)
{
    __PLW_TRY(require(out && size > 0));
    __PLW_TRY(allocate());
    give_to_context(*out, free);
    return cudaSuccess;
}

cudaError_t allocate(void **out, size_t size)
{
    return allocate_owned(out, size, cudaFree, [&] { return cudaMalloc(out, size); });
}

cudaError_t allocate_pitched(void **out, size_t *pitch, size_t width, size_t height,
                             unsigned element_size)
{
    __PLW_TRY(
        require(height > 0 && (element_size == 4 || element_size == 8 || element_size == 16)));
    return allocate_owned(out, width, cudaFree,
                          [&] { return cudaMallocPitch(out, pitch, width, height); });
}

cudaError_t allocate_managed(void **out, size_t size, unsigned flags)
{
    return allocate_owned(out, size, cudaFree, [&] { return cudaMallocManaged(out, size, flags); });
}

cudaError_t allocate_pinned(void **out, size_t size, unsigned flags)
{
    return allocate_owned(out, size, cudaFreeHost, [&] { return cudaHostAlloc(out, size, flags); });
}

cudaError_t disown(void *pointer, cudaError_t freeing)
{
    if (freeing == cudaSuccess)
        take_from_context(pointer);
    return freeing;
}

cudaError_t locate(CUdeviceptr address, __plw_allocation *out)
{
    return __plw_note(__plw_cuda_locate(out, pointer_to(address)));
}

cudaError_t get_range(CUdeviceptr *start, size_t *size, CUdeviceptr address)
{
    __plw_allocation found;
    __PLW_TRY(locate(address, &found));
    __PLW_TRY(require(found.kind != __PLW_PAGEABLE_MEMORY, cudaErrorSymbolNotFound));
    give_if_wanted(start, reinterpret_cast<CUdeviceptr>(found.start));
    give_if_wanted<size_t>(size, found.size);
    return cudaSuccess;
}

template <class Value> cudaError_t give_as(void *out, Value value)
{
    return __plw_give(static_cast<Value *>(out), value);
}

/* Memory that CUDA does not know has a null for each. */
cudaError_t give_attribute(void *out, CUpointer_attribute attribute, CUdeviceptr address,
                           const __plw_allocation &found)
{
    const bool is_known = found.kind != __PLW_PAGEABLE_MEMORY;
    const bool is_managed = found.kind == __PLW_MANAGED_MEMORY;
    const bool is_devices = found.kind == __PLW_DEVICE_MEMORY;
    cudaPointerAttributes pointers = {};
    switch (attribute) {
    case CU_POINTER_ATTRIBUTE_CONTEXT:
        return give_as(out, is_known ? context_of(const_cast<void *>(found.start), found.device)
                                     : nullptr);
    case CU_POINTER_ATTRIBUTE_MEMORY_TYPE:
        if (!is_known)
            return give_as(out, 0);
        return give_as(out, is_devices || is_managed ? CU_MEMORYTYPE_DEVICE : CU_MEMORYTYPE_HOST);
    case CU_POINTER_ATTRIBUTE_DEVICE_POINTER:
        __PLW_TRY(cudaPointerGetAttributes(&pointers, pointer_to(address)));
        return give_as(out, pointers.devicePointer);
    case CU_POINTER_ATTRIBUTE_HOST_POINTER:
        return give_as(out, is_known && !is_devices ? address : 0);
    case CU_POINTER_ATTRIBUTE_IS_MANAGED:
        return give_as(out, unsigned{is_managed});
    case CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL:
        return give_as(out, is_known ? found.device : cudaInvalidDeviceId);
    case CU_POINTER_ATTRIBUTE_RANGE_START_ADDR:
        return give_as(out, found.start);
    case CU_POINTER_ATTRIBUTE_RANGE_SIZE:
        return give_as(out, found.size);
    case CU_POINTER_ATTRIBUTE_MAPPED:
        return give_as(out, is_known);
    default:
        return __plw_note(cudaErrorNotSupported);
    }
}

cudaError_t get_attribute(void *out, CUpointer_attribute attribute, CUdeviceptr address)
{
    __plw_allocation found;
    __PLW_TRY(locate(address, &found));
    __PLW_TRY(require(found.kind != __PLW_PAGEABLE_MEMORY));
    __PLW_TRY(require(attribute != CU_POINTER_ATTRIBUTE_HOST_POINTER ||
                      found.kind != __PLW_DEVICE_MEMORY));
    return give_attribute(out, attribute, address, found);
}

cudaError_t get_attributes(unsigned count, const CUpointer_attribute *attributes, void **outs,
                           CUdeviceptr address)
{
    __plw_allocation found;
    __PLW_TRY(require(attributes && outs));
    __PLW_TRY(locate(address, &found));
    for (unsigned i = 0; i < count; i++)
        __PLW_TRY(give_attribute(outs[i], attributes[i], address, found));
    return cudaSuccess;
}

cudaMemLocation runtimes(CUmemLocation location)
{
    return {static_cast<cudaMemLocationType>(location.type), location.id};
}

cudaError_t create_pool(CUmemoryPool *out, const CUmemPoolProps *given)
{
    __PLW_TRY(require(given));
    cudaMemPoolProps own = {static_cast<cudaMemAllocationType>(given->allocType),
                            static_cast<cudaMemAllocationHandleType>(given->handleTypes),
                            runtimes(given->location)};
    own.maxSize = given->maxSize;
    return cudaMemPoolCreate(out, &own);
}

} // namespace

#define UNPACK(...) __VA_ARGS__
#define COPY(name, parameters, ...)                                                                \
    IN_CONTEXT(name, parameters, cudaMemcpy(__VA_ARGS__))                                          \
    IN_CONTEXT(name##Async, (UNPACK parameters, CUstream stream),                                  \
               cudaMemcpyAsync(__VA_ARGS__, stream))
#define FILL(name, parameters, ...)                                                                \
    IN_CONTEXT(name, parameters, __plw_fill({__VA_ARGS__}, nullptr))                               \
    IN_CONTEXT(name##Async, (UNPACK parameters, CUstream stream), __plw_fill({__VA_ARGS__}, stream))
#define FILLS(bits, Value)                                                                         \
    FILL(cuMemsetD##bits, (CUdeviceptr to, Value value, size_t count), pointer_to(to), 0, value,   \
         sizeof value, count, 1)                                                                   \
    FILL(cuMemsetD2D##bits,                                                                        \
         (CUdeviceptr to, size_t pitch, Value value, size_t width, size_t height), pointer_to(to), \
         pitch, value, sizeof value, width, height)

/* clang-format off */
IN_CONTEXT(cuMemGetInfo, (size_t *free_bytes, size_t *total), cudaMemGetInfo(free_bytes, total))
IN_CONTEXT(cuMemGetAddressRange, (CUdeviceptr *start, size_t *size, CUdeviceptr address),
           get_range(start, size, address))
IN_CONTEXT(cuMemAlloc, (CUdeviceptr *out, size_t size), allocate(as_pointer(out), size))
IN_CONTEXT(cuMemAllocAsync, (CUdeviceptr *out, size_t size, CUstream stream),
           cudaMallocAsync(as_pointer(out), size, stream))
IN_CONTEXT(cuMemAllocPitch,
           (CUdeviceptr *out, size_t *pitch, size_t width, size_t height, unsigned element_size),
           allocate_pitched(as_pointer(out), pitch, width, height, element_size))
IN_CONTEXT(cuMemAllocManaged, (CUdeviceptr *out, size_t size, unsigned flags),
           allocate_managed(as_pointer(out), size, flags))
IN_CONTEXT(cuMemAllocHost, (void **out, size_t size), allocate_pinned(out, size, 0))
IN_CONTEXT(cuMemHostAlloc, (void **out, size_t size, unsigned flags),
           allocate_pinned(out, size, flags))
IN_CONTEXT(cuMemHostRegister, (void *start, size_t size, unsigned flags),
           cudaHostRegister(start, size, flags))
IN_CONTEXT(cuMemHostUnregister, (void *start), cudaHostUnregister(start))
IN_CONTEXT(cuMemHostGetDevicePointer, (CUdeviceptr *out, void *host, unsigned flags),
           cudaHostGetDevicePointer(as_pointer(out), host, flags))
IN_CONTEXT(cuMemHostGetFlags, (unsigned *flags, void *host), cudaHostGetFlags(flags, host))
AFTER_INIT(cuMemFree, (CUdeviceptr start), disown(pointer_to(start), cudaFree(pointer_to(start))))
IN_CONTEXT(cuMemFreeAsync, (CUdeviceptr start, CUstream stream),
           disown(pointer_to(start), cudaFreeAsync(pointer_to(start), stream)))
AFTER_INIT(cuMemFreeHost, (void *start), disown(start, cudaFreeHost(start)))
AFTER_INIT(cuPointerGetAttribute, (void *out, CUpointer_attribute attribute, CUdeviceptr address),
           get_attribute(out, attribute, address))
AFTER_INIT(cuPointerGetAttributes,
           (unsigned count, CUpointer_attribute *attributes, void **outs, CUdeviceptr address),
           get_attributes(count, attributes, outs, address))

IN_CONTEXT(cuMemPrefetchAsync,
           (CUdeviceptr start, size_t size, CUmemLocation location, unsigned flags, CUstream stream),
           cudaMemPrefetchAsync(pointer_to(start), size, runtimes(location), flags, stream))
IN_CONTEXT(cuMemAdvise, (CUdeviceptr start, size_t size, CUmem_advise advice, CUmemLocation location),
           cudaMemAdvise(pointer_to(start), size, static_cast<cudaMemoryAdvise>(advice),
                         runtimes(location)))
IN_CONTEXT(cuStreamAttachMemAsync, (CUstream stream, CUdeviceptr start, size_t size, unsigned flags),
           cudaStreamAttachMemAsync(stream, pointer_to(start), size, flags))

AFTER_INIT(cuDeviceGetDefaultMemPool, (CUmemoryPool *out, CUdevice device),
           cudaDeviceGetDefaultMemPool(out, device))
AFTER_INIT(cuDeviceGetMemPool, (CUmemoryPool *out, CUdevice device), cudaDeviceGetMemPool(out, device))
AFTER_INIT(cuDeviceSetMemPool, (CUdevice device, CUmemoryPool pool), cudaDeviceSetMemPool(device, pool))
AFTER_INIT(cuMemPoolCreate, (CUmemoryPool *out, const CUmemPoolProps *given), create_pool(out, given))
AFTER_INIT(cuMemPoolDestroy, (CUmemoryPool pool), cudaMemPoolDestroy(pool))
AFTER_INIT(cuMemPoolTrimTo, (CUmemoryPool pool, size_t kept), cudaMemPoolTrimTo(pool, kept))
AFTER_INIT(cuMemPoolGetAttribute, (CUmemoryPool pool, CUmemPool_attribute attribute, void *out),
           cudaMemPoolGetAttribute(pool, static_cast<cudaMemPoolAttr>(attribute), out))
AFTER_INIT(cuMemPoolSetAttribute, (CUmemoryPool pool, CUmemPool_attribute attribute, void *value),
           cudaMemPoolSetAttribute(pool, static_cast<cudaMemPoolAttr>(attribute), value))
AFTER_INIT(cuMemPoolGetAccess, (CUmemAccess_flags *out, CUmemoryPool pool, CUmemLocation *location),
           cudaMemPoolGetAccess(reinterpret_cast<cudaMemAccessFlags *>(out), pool,
                                reinterpret_cast<cudaMemLocation *>(location)))
AFTER_INIT(cuMemPoolSetAccess, (CUmemoryPool pool, const CUmemAccessDesc *wishes, size_t count),
           cudaMemPoolSetAccess(pool, reinterpret_cast<const cudaMemAccessDesc *>(wishes), count))
IN_CONTEXT(cuMemAllocFromPoolAsync,
           (CUdeviceptr *out, size_t size, CUmemoryPool pool, CUstream stream),
           cudaMallocFromPoolAsync(as_pointer(out), size, pool, stream))

COPY(cuMemcpy, (CUdeviceptr to, CUdeviceptr from, size_t size),
     pointer_to(to), pointer_to(from), size, cudaMemcpyDefault)
COPY(cuMemcpyHtoD, (CUdeviceptr to, const void *from, size_t size),
     pointer_to(to), from, size, cudaMemcpyHostToDevice)
COPY(cuMemcpyDtoH, (void *to, CUdeviceptr from, size_t size),
     to, pointer_to(from), size, cudaMemcpyDeviceToHost)
COPY(cuMemcpyDtoD, (CUdeviceptr to, CUdeviceptr from, size_t size),
     pointer_to(to), pointer_to(from), size, cudaMemcpyDeviceToDevice)
COPY(cuMemcpyPeer, (CUdeviceptr to, CUcontext, CUdeviceptr from, CUcontext, size_t size),
     pointer_to(to), pointer_to(from), size, cudaMemcpyDeviceToDevice)
FILLS(8, unsigned char)
FILLS(16, unsigned short)
FILLS(32, unsigned)
/* clang-format on */
