/* The driver API's arrays, textures and surfaces, and its copies in two and three dimensions. */
#include "__plw_driver.h"

#include <initializer_list>
#include <string.h>

using namespace __plw;

namespace
{

cudaArray_t runtimes(CUarray array)
{
    return reinterpret_cast<cudaArray_t>(array);
}

cudaChannelFormatDesc channels_of(CUarray_format format, unsigned count)
{
    int bits = 0;
    cudaChannelFormatKind kind = cudaChannelFormatKindFloat;
    if (format >= CU_AD_FORMAT_UNSIGNED_INT8 && format <= CU_AD_FORMAT_UNSIGNED_INT32) {
        bits = 8 << (format - CU_AD_FORMAT_UNSIGNED_INT8);
        kind = cudaChannelFormatKindUnsigned;
    } else if (format >= CU_AD_FORMAT_SIGNED_INT8 && format <= CU_AD_FORMAT_SIGNED_INT32) {
        bits = 8 << (format - CU_AD_FORMAT_SIGNED_INT8);
        kind = cudaChannelFormatKindSigned;
    } else if (format == CU_AD_FORMAT_HALF || format == CU_AD_FORMAT_FLOAT) {
        bits = format == CU_AD_FORMAT_HALF ? 16 : 32;
    }
    const auto bits_of = [=](unsigned channel) { return channel < count && count <= 4 ? bits : 0; };
    return {bits_of(0), bits_of(1), bits_of(2), bits_of(3), kind};
}

cudaError_t free_array(void *array)
{
    return cudaFreeArray(static_cast<cudaArray_t>(array));
}

cudaError_t create_array(CUarray *out, const CUDA_ARRAY3D_DESCRIPTOR *given)
{
    __PLW_TRY(require(out && given));
    const cudaChannelFormatDesc channels = channels_of(given->Format, given->NumChannels);
    __PLW_TRY(cudaMalloc3DArray(reinterpret_cast<cudaArray_t *>(out), &channels,
                                {given->Width, given->Height, given->Depth}, given->Flags));
    give_to_context(*out, free_array);
    return cudaSuccess;
}

cudaError_t create_flat_array(CUarray *out, const CUDA_ARRAY_DESCRIPTOR *given)
{
    __PLW_TRY(require(given));
    const CUDA_ARRAY3D_DESCRIPTOR own = {given->Width, given->Height, 0, given->Format,
                                         given->NumChannels};
    return create_array(out, &own);
}

cudaError_t destroy_array(CUarray array)
{
    take_from_context(array);
    return free_array(array);
}

cudaError_t resource_of(const CUDA_RESOURCE_DESC *given, cudaResourceDesc *out,
                        cudaChannelFormatDesc *channels)
{
    __PLW_TRY(require(given));
    const auto &linear = given->res.linear;
    const auto &pitched = given->res.pitch2D;
    *out = {static_cast<cudaResourceType>(given->resType)};
    switch (given->resType) {
    case CU_RESOURCE_TYPE_ARRAY:
        out->res.array.array = runtimes(given->res.array.hArray);
        return cudaGetChannelDesc(channels, out->res.array.array);
    case CU_RESOURCE_TYPE_LINEAR:
        *channels = channels_of(linear.format, linear.numChannels);
        out->res.linear = {pointer_to(linear.devPtr), *channels, linear.sizeInBytes};
        return cudaSuccess;
    case CU_RESOURCE_TYPE_PITCH2D:
        *channels = channels_of(pitched.format, pitched.numChannels);
        out->res.pitch2D = {pointer_to(pitched.devPtr), *channels, pitched.width, pitched.height,
                            pitched.pitchInBytes};
        return cudaSuccess;
    default:
        return __plw_note(cudaErrorInvalidValue);
    }
}

cudaError_t create_texture(CUtexObject *out, const CUDA_RESOURCE_DESC *given_resource,
                           const CUDA_TEXTURE_DESC *given, const CUDA_RESOURCE_VIEW_DESC *view)
{
    cudaResourceDesc resource;
    cudaChannelFormatDesc channels;
    __PLW_TRY(require(given));
    __PLW_TRY(resource_of(given_resource, &resource, &channels));
    cudaTextureDesc own = {};
    for (int axis = 0; axis < 3; axis++)
        own.addressMode[axis] = static_cast<cudaTextureAddressMode>(given->addressMode[axis]);
    own.filterMode = static_cast<cudaTextureFilterMode>(given->filterMode);
    /* Unlike the runtime API, it turns small integers into fractions unless told not to. */
    const bool is_promoted = channels.f != cudaChannelFormatKindFloat && channels.x < 32 &&
                             !(given->flags & CU_TRSF_READ_AS_INTEGER);
    own.readMode = is_promoted ? cudaReadModeNormalizedFloat : cudaReadModeElementType;
    own.sRGB = (given->flags & CU_TRSF_SRGB) != 0;
    own.normalizedCoords = (given->flags & CU_TRSF_NORMALIZED_COORDINATES) != 0;
    own.seamlessCubemap = (given->flags & CU_TRSF_SEAMLESS_CUBEMAP) != 0;
    own.maxAnisotropy = given->maxAnisotropy;
    memcpy(own.borderColor, given->borderColor, sizeof own.borderColor);
    return cudaCreateTextureObject(out, &resource, &own,
                                   reinterpret_cast<const cudaResourceViewDesc *>(view));
}

cudaError_t create_surface(CUsurfObject *out, const CUDA_RESOURCE_DESC *given)
{
    cudaResourceDesc resource;
    cudaChannelFormatDesc channels;
    __PLW_TRY(resource_of(given, &resource, &channels));
    return cudaCreateSurfaceObject(out, &resource);
}

/* One end of a copy, as the driver API describes it. */
struct End {
    CUmemorytype type;
    const void *host;
    CUdeviceptr device;
    CUarray array;
    size_t pitch, height;
    cudaPos corner;
};

/* The runtime API counts in an array's elements, and the driver API always in bytes. */
cudaError_t convert(const End &end, cudaArray_t *array, cudaPitchedPtr *memory, cudaPos *corner,
                    size_t *element_size)
{
    __PLW_TRY(require(end.type >= CU_MEMORYTYPE_HOST && end.type <= CU_MEMORYTYPE_UNIFIED));
    *corner = end.corner;
    if (end.type != CU_MEMORYTYPE_ARRAY) {
        const void *start = end.type == CU_MEMORYTYPE_HOST ? end.host : pointer_to(end.device);
        *memory = {const_cast<void *>(start), end.pitch, end.pitch, end.height};
        return cudaSuccess;
    }
    cudaChannelFormatDesc channels;
    *array = runtimes(end.array);
    __PLW_TRY(cudaGetChannelDesc(&channels, *array));
    *element_size = (channels.x + channels.y + channels.z + channels.w) / 8;
    corner->x /= *element_size;
    return require(end.corner.x % *element_size == 0);
}

cudaMemcpyKind direction_of(CUmemorytype to, CUmemorytype from)
{
    if (to == CU_MEMORYTYPE_UNIFIED || from == CU_MEMORYTYPE_UNIFIED)
        return cudaMemcpyDefault;
    if (from == CU_MEMORYTYPE_HOST)
        return to == CU_MEMORYTYPE_HOST ? cudaMemcpyHostToHost : cudaMemcpyHostToDevice;
    return to == CU_MEMORYTYPE_HOST ? cudaMemcpyDeviceToHost : cudaMemcpyDeviceToDevice;
}

cudaError_t copy_between(End to, End from, cudaExtent extent, cudaMemcpy3DParms *out)
{
    /* A pitch or a height that no address depends on may be left zero. */
    for (End *end : {&to, &from}) {
        const bool is_one_slice = extent.depth == 1 && end->corner.z == 0;
        if (is_one_slice)
            end->height = end->corner.y + extent.height;
        if (is_one_slice && end->height == 1 && end->pitch == 0)
            end->pitch = end->corner.x + extent.width;
    }
    size_t element_size = 1;
    *out = {};
    __PLW_TRY(convert(to, &out->dstArray, &out->dstPtr, &out->dstPos, &element_size));
    __PLW_TRY(convert(from, &out->srcArray, &out->srcPtr, &out->srcPos, &element_size));
    out->extent = {extent.width / element_size, extent.height, extent.depth};
    out->kind = direction_of(to.type, from.type);
    return require(extent.width % element_size == 0);
}

cudaError_t copy_of(const CUDA_MEMCPY2D *own, cudaMemcpy3DParms *out)
{
    __PLW_TRY(require(own));
    const End to = {
        own->dstMemoryType,           own->dstHost, own->dstDevice, own->dstArray, own->dstPitch, 0,
        {own->dstXInBytes, own->dstY}};
    const End from = {
        own->srcMemoryType,           own->srcHost, own->srcDevice, own->srcArray, own->srcPitch, 0,
        {own->srcXInBytes, own->srcY}};
    return copy_between(to, from, {own->WidthInBytes, own->Height, 1}, out);
}

using __plw::copy_of;

template <class Description> cudaError_t copy(const Description *given)
{
    cudaMemcpy3DParms own;
    __PLW_TRY(copy_of(given, &own));
    return cudaMemcpy3D(&own);
}

template <class Description> cudaError_t copy(const Description *given, CUstream stream)
{
    cudaMemcpy3DParms own;
    __PLW_TRY(copy_of(given, &own));
    return cudaMemcpy3DAsync(&own, stream);
}

} // namespace

cudaError_t __plw::copy_of(const CUDA_MEMCPY3D *own, cudaMemcpy3DParms *out)
{
    __PLW_TRY(require(own && own->srcLOD == 0 && own->dstLOD == 0));
    const End to = {own->dstMemoryType,
                    own->dstHost,
                    own->dstDevice,
                    own->dstArray,
                    own->dstPitch,
                    own->dstHeight,
                    {own->dstXInBytes, own->dstY, own->dstZ}};
    const End from = {own->srcMemoryType,
                      own->srcHost,
                      own->srcDevice,
                      own->srcArray,
                      own->srcPitch,
                      own->srcHeight,
                      {own->srcXInBytes, own->srcY, own->srcZ}};
    return copy_between(to, from, {own->WidthInBytes, own->Height, own->Depth}, out);
}

/* clang-format off */
IN_CONTEXT(cuArrayCreate, (CUarray *out, const CUDA_ARRAY_DESCRIPTOR *given),
           create_flat_array(out, given))
IN_CONTEXT(cuArray3DCreate, (CUarray *out, const CUDA_ARRAY3D_DESCRIPTOR *given),
           create_array(out, given))
IN_CONTEXT(cuArrayDestroy, (CUarray array), destroy_array(array))
IN_CONTEXT(cuTexObjectCreate,
           (CUtexObject *out, const CUDA_RESOURCE_DESC *resource, const CUDA_TEXTURE_DESC *given,
            const CUDA_RESOURCE_VIEW_DESC *view),
           create_texture(out, resource, given, view))
IN_CONTEXT(cuTexObjectDestroy, (CUtexObject texture), cudaDestroyTextureObject(texture))
IN_CONTEXT(cuSurfObjectCreate, (CUsurfObject *out, const CUDA_RESOURCE_DESC *resource),
           create_surface(out, resource))
IN_CONTEXT(cuSurfObjectDestroy, (CUsurfObject surface), cudaDestroySurfaceObject(surface))
IN_CONTEXT(cuMemcpyHtoA, (CUarray to, size_t offset, const void *from, size_t size),
           cudaMemcpyToArray(runtimes(to), offset, 0, from, size, cudaMemcpyHostToDevice))
IN_CONTEXT(cuMemcpyHtoAAsync,
           (CUarray to, size_t offset, const void *from, size_t size, CUstream stream),
           cudaMemcpyToArrayAsync(runtimes(to), offset, 0, from, size, cudaMemcpyHostToDevice,
                                  stream))
IN_CONTEXT(cuMemcpyAtoH, (void *to, CUarray from, size_t offset, size_t size),
           cudaMemcpyFromArray(to, runtimes(from), offset, 0, size, cudaMemcpyDeviceToHost))
IN_CONTEXT(cuMemcpyAtoHAsync, (void *to, CUarray from, size_t offset, size_t size, CUstream stream),
           cudaMemcpyFromArrayAsync(to, runtimes(from), offset, 0, size, cudaMemcpyDeviceToHost,
                                    stream))
IN_CONTEXT(cuMemcpyDtoA, (CUarray to, size_t offset, CUdeviceptr from, size_t size),
           cudaMemcpyToArray(runtimes(to), offset, 0, pointer_to(from), size,
                             cudaMemcpyDeviceToDevice))
IN_CONTEXT(cuMemcpyAtoD, (CUdeviceptr to, CUarray from, size_t offset, size_t size),
           cudaMemcpyFromArray(pointer_to(to), runtimes(from), offset, 0, size,
                               cudaMemcpyDeviceToDevice))
IN_CONTEXT(cuMemcpyAtoA,
           (CUarray to, size_t to_offset, CUarray from, size_t from_offset, size_t size),
           cudaMemcpyArrayToArray(runtimes(to), to_offset, 0, runtimes(from), from_offset, 0, size))
IN_CONTEXT(cuMemcpy2D, (const CUDA_MEMCPY2D *given), copy(given))
IN_CONTEXT(cuMemcpy2DUnaligned, (const CUDA_MEMCPY2D *given), copy(given))
IN_CONTEXT(cuMemcpy2DAsync, (const CUDA_MEMCPY2D *given, CUstream stream), copy(given, stream))
IN_CONTEXT(cuMemcpy3D, (const CUDA_MEMCPY3D *given), copy(given))
IN_CONTEXT(cuMemcpy3DAsync, (const CUDA_MEMCPY3D *given, CUstream stream), copy(given, stream))
/* clang-format on */
