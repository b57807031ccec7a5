#include "client/cuda/textures.h"

#include "client/cuda/arrays.h"
#include "client/cuda/mirrors.h"

typedef struct texture_record {
    uint64_t value;  /* that the program and its kernels have */
    uint64_t object; /* zero once it is revoked */
    uint64_t source; /* the object that it reads */
    int device;
    __plw_texture description;
} texture_record;

static texture_record *records;
static size_t record_count, capacity;

/* What the server is asked for, and where. */
typedef struct plan {
    plw_msg_create_texture request;
    plw_msg_array shape;
    int device;
} plan;

static int plan_for_array(const __plw_texture *wanted, plan *out)
{
    bool is_mipmapped = wanted->type == cudaResourceTypeMipmappedArray;
    plw_cuda_array array;
    CUDA_TRY(plw_cuda_array_find(wanted->source, is_mipmapped, &array));
    plw_texture_kind kind = is_mipmapped ? PLW_TEXTURE_OF_MIPMAPS : PLW_TEXTURE_OF_ARRAY;
    out->request = (plw_msg_create_texture){.kind = wanted->is_surface ? PLW_TEXTURE_SURFACE : kind,
                                            .source = array.object,
                                            .level = (uint8_t)array.level};
    out->shape = array.shape;
    out->device = array.device;
    return cudaSuccess;
}

static int plan_for_memory(const __plw_texture *wanted, plan *out)
{
    bool is_pitched = wanted->type == cudaResourceTypePitch2D;
    CUDA_TRY(plw_channels_read(wanted->format, &out->shape));
    plw_region *region = plw_region_holding(wanted->source);
    if (!region)
        return cudaErrorInvalidValue;
    /* A GPU lets a linear texture claim more than its allocation. Here the rest reads as zero. */
    uint64_t room = region->start + region->size - wanted->source;
    uint64_t width =
        is_pitched ? wanted->width : PLW_MIN(wanted->size, room) / plw_texel_size(&out->shape);
    plw_extent extent;
    if ((width | wanted->height) > UINT32_MAX)
        return cudaErrorInvalidValue;
    CUDA_TRY(plw_mirror_create(region));
    CUDA_TRY(plw_region_extent(region, wanted->source, &extent));
    out->request = (plw_msg_create_texture){
        .kind = is_pitched ? PLW_TEXTURE_OF_PITCHED : PLW_TEXTURE_OF_LINEAR,
        .source = extent.storage,
        .offset = extent.offset,
        .dtype = out->shape.dtype,
        .channels = out->shape.channels,
        .width = (uint32_t)width,
        .height = (uint32_t)wanted->height,
        .pitch = wanted->size,
    };
    out->device = region->device;
    return cudaSuccess;
}

static int make_plan(const __plw_texture *wanted, plan *out)
{
    if (wanted->is_surface && wanted->type != cudaResourceTypeArray)
        return cudaErrorInvalidValue;
    switch (wanted->type) {
    case cudaResourceTypeArray:
    case cudaResourceTypeMipmappedArray:
        return plan_for_array(wanted, out);
    case cudaResourceTypeLinear:
    case cudaResourceTypePitch2D:
        return plan_for_memory(wanted, out);
    default:
        return cudaErrorInvalidValue;
    }
}

/* Leaves out what CUDA ignores for the kind of source. */
static int make_sampler(const cudaTextureDesc *how, const plan *planned, plw_msg_sampler *out)
{
    bool is_linear = planned->request.kind == PLW_TEXTURE_OF_LINEAR;
    bool has_levels = planned->request.kind == PLW_TEXTURE_OF_MIPMAPS;
    *out = (plw_msg_sampler){
        .has_unit_coordinates = how->normalizedCoords && !is_linear,
        .interpolates = how->filterMode == cudaFilterModeLinear && !is_linear,
        .scales_integers = how->readMode == cudaReadModeNormalizedFloat,
        .is_srgb = how->sRGB != 0,
        .is_seamless = how->seamlessCubemap != 0,
        .anisotropy = (uint8_t)PLW_MIN(PLW_MAX(how->maxAnisotropy, 1), 16),
        .interpolates_levels = how->mipmapFilterMode == cudaFilterModeLinear && has_levels,
        .blends_all_levels = how->disableTrilinearOptimization != 0,
        .level_bias = how->mipmapLevelBias,
        .least_level = how->minMipmapLevelClamp,
        .most_level = how->maxMipmapLevelClamp,
    };
    memcpy(out->border, how->borderColor, sizeof out->border);
    for (size_t axis = 0; axis < 3 && !is_linear; axis++) {
        if ((unsigned)how->addressMode[axis] > cudaAddressModeBorder)
            return cudaErrorInvalidValue;
        out->address_modes[axis] = (uint8_t)how->addressMode[axis];
    }
    if ((unsigned)how->readMode > cudaReadModeNormalizedFloat ||
        ((unsigned)how->filterMode > cudaFilterModeLinear && !is_linear))
        return cudaErrorInvalidValue;
    if ((out->interpolates || out->interpolates_levels) &&
        !plw_texels_read_as_floats(&planned->shape, out))
        return cudaErrorInvalidFilterSetting;
    return cudaSuccess;
}

static int create_on_server(plan *planned, const plw_msg_sampler *sampler, texture_record *record)
{
    uint32_t position;
    plw_object *object;
    CUDA_TRY(plw_cudart_check(plw_context_device(cudart.devices[planned->device], &position)));
    CUDA_TRY(
        plw_cudart_check(plw_object_create(cudart.session, PLW_OBJECT_TEXTURE, position, &object)));
    record->object = planned->request.texture = object->id;
    record->source = planned->request.source;
    record->device = planned->device;
    const plw_record request = {PLW_OP_create_texture, &planned->request, sizeof planned->request,
                                sampler, sizeof *sampler};
    return plw_cudart_await_creation(object, request, plw_deliver_u64, &record->value);
}

int plw_cuda_texture_create(plw_address out, plw_address description)
{
    texture_record record = {0};
    plan planned = {0};
    plw_msg_sampler sampler;
    CUDA_TRY(plw_cudart_give_long(out, 0));
    CUDA_TRY(plw_cudart_take(description, &record.description, sizeof record.description));
    CUDA_TRY(make_plan(&record.description, &planned));
    CUDA_TRY(make_sampler(&record.description.sampling, &planned, &sampler));
    CUDA_TRY(create_on_server(&planned, &sampler, &record));
    if (record_count == capacity)
        PLW_APPEND(records, capacity);
    records[record_count++] = record;
    return plw_cudart_give_long(out, record.value);
}

/* Each GPU numbers its own, so the current device's come first. */
static texture_record *find_record(uint64_t value, bool is_surface)
{
    texture_record *found = NULL;
    for (size_t i = record_count; i-- > 0;) {
        if (records[i].value != value || (records[i].description.is_surface != 0) != is_surface)
            continue;
        found = &records[i];
        if (found->device == cudart.device)
            break;
    }
    return found;
}

int plw_cuda_texture_describe(plw_address out, __plw_size value, int is_surface)
{
    const texture_record *record = find_record(value, is_surface);
    return record ? plw_cudart_give(out, &record->description, sizeof record->description)
                  : cudaErrorInvalidValue;
}

static void revoke_record(texture_record *record)
{
    if (record->object != 0)
        plw_cudart_insist(plw_object_free(cudart.session, PLW_OBJECT_TEXTURE, record->object));
    record->object = 0;
}

static void remove_record(texture_record *record)
{
    revoke_record(record);
    *record = records[--record_count];
}

int plw_cuda_texture_destroy(__plw_size value, int is_surface)
{
    texture_record *record = find_record(value, is_surface);
    if (record)
        remove_record(record);
    return record || value == 0 ? cudaSuccess : cudaErrorInvalidValue;
}

void plw_textures_revoke_dangling(void)
{
    for (size_t i = 0; i < record_count; i++) {
        if (!plw_handles_find(&cudart.session->objects, records[i].source))
            revoke_record(&records[i]);
    }
}

void plw_textures_forget_device(int device)
{
    for (size_t i = record_count; i-- > 0;) {
        if (records[i].device == device)
            remove_record(&records[i]);
    }
}
