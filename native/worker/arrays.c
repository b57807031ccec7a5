#include "native/worker/arrays.h"

#include "native/worker/allocator.h"
#include "native/worker/commands.h"
#include "native/worker/device_open.h"
#include "native/worker/failure.h"
#include "native/worker/objects.h"
#include "native/worker/reply.h"
#include "native/worker/submit.h"

enum {
    /* An array is zeroed from a block of at most this many zeros, or of one row. */
    ZEROS_MAX = 1 << 20
};

/* A kind of array, and the first of the attributes that limit it in each use, or zero. */
typedef struct array_kind {
    const char *name;
    unsigned limits;
    unsigned surface_limits;
    unsigned mipmap_limits;
} array_kind;

static const array_kind kinds[] = {
    {"1D", PLW_ATTRIBUTE_TEXTURE_1D, PLW_ATTRIBUTE_SURFACE_1D, PLW_ATTRIBUTE_MIPMAP_1D},
    {"2D", PLW_ATTRIBUTE_TEXTURE_2D, PLW_ATTRIBUTE_SURFACE_2D, PLW_ATTRIBUTE_MIPMAP_2D},
    {"3D", PLW_ATTRIBUTE_TEXTURE_3D, PLW_ATTRIBUTE_SURFACE_3D},
    {"layered 1D", PLW_ATTRIBUTE_TEXTURE_1D_LAYERED, PLW_ATTRIBUTE_SURFACE_1D_LAYERED},
    {"layered 2D", PLW_ATTRIBUTE_TEXTURE_2D_LAYERED, PLW_ATTRIBUTE_SURFACE_2D_LAYERED},
    {"cubemap", PLW_ATTRIBUTE_TEXTURE_CUBEMAP, PLW_ATTRIBUTE_SURFACE_CUBEMAP},
    {"layered cubemap", PLW_ATTRIBUTE_TEXTURE_CUBEMAP_LAYERED,
     PLW_ATTRIBUTE_SURFACE_CUBEMAP_LAYERED},
};

enum {
    KIND_1D,
    KIND_2D,
    KIND_3D,
    KIND_1D_LAYERED,
    KIND_2D_LAYERED,
    KIND_CUBEMAP,
    KIND_CUBEMAP_LAYERED,
};

plw_status plw_device_require_textures(const plw_worker_device *device)
{
    if (device->backend->textures)
        return PLW_OK;
    return plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED,
                    "%s has no arrays, textures or 3D copies; cpu and CUDA devices have",
                    device->text);
}

plw_status plw_texels_check_format(const plw_msg_array *shape)
{
    static const plw_dtype dtypes[] = {PLW_DTYPE_INT8,    PLW_DTYPE_UINT8,  PLW_DTYPE_INT16,
                                       PLW_DTYPE_UINT16,  PLW_DTYPE_INT32,  PLW_DTYPE_UINT32,
                                       PLW_DTYPE_FLOAT16, PLW_DTYPE_FLOAT32};
    if (shape->channels != 1 && shape->channels != 2 && shape->channels != 4)
        return plw_fail_argument("a texel has 1, 2 or 4 channels, not %u", shape->channels);
    for (size_t i = 0; i < PLW_COUNT(dtypes); i++) {
        if (shape->dtype == dtypes[i])
            return PLW_OK;
    }
    return plw_fail_argument(
        "a texel's channels are integers of up to 32 bits, float16 or float32");
}

static plw_status find_kind(const plw_msg_array *shape, unsigned *kind)
{
    bool is_layered = shape->flags & PLW_ARRAY_LAYERED;
    if (shape->width == 0 || (is_layered && shape->depth == 0) ||
        (!is_layered && shape->height == 0 && shape->depth > 0))
        return plw_fail_argument("%u by %u by %u is not the shape of %s array", shape->width,
                                 shape->height, shape->depth, is_layered ? "a layered" : "an");
    if (shape->flags & PLW_ARRAY_CUBEMAP) {
        *kind = is_layered ? KIND_CUBEMAP_LAYERED : KIND_CUBEMAP;
        bool has_faces =
            is_layered ? shape->depth % PLW_CUBE_FACES == 0 : shape->depth == PLW_CUBE_FACES;
        if (shape->width != shape->height || !has_faces)
            return plw_fail_argument("a cubemap has six square faces, and this is %u by %u by %u",
                                     shape->width, shape->height, shape->depth);
    } else if (is_layered) {
        *kind = shape->height > 0 ? KIND_2D_LAYERED : KIND_1D_LAYERED;
    } else {
        *kind = (shape->height > 0) + (shape->depth > 0);
    }
    return PLW_OK;
}

/* The limits are consecutive attributes, one for each axis that is free to vary. */
static bool is_within(const plw_msg_array *shape, unsigned kind, const uint32_t *limits)
{
    if (shape->width > *limits++)
        return false;
    if (shape->height > 0 && kind < KIND_CUBEMAP && shape->height > *limits++)
        return false;
    return shape->depth == 0 || kind == KIND_CUBEMAP || shape->depth <= *limits;
}

static bool suits_device(const plw_msg_array *shape, unsigned kind, const uint32_t *attributes)
{
    const array_kind *known = &kinds[kind];
    if (shape->flags & PLW_ARRAY_FOR_SURFACES &&
        !is_within(shape, kind, attributes + known->surface_limits))
        return false;
    if (shape->flags & PLW_ARRAY_FOR_GATHER)
        return is_within(shape, kind, attributes + PLW_ATTRIBUTE_TEXTURE_GATHER);
    if (shape->levels > 0 && known->mipmap_limits != 0)
        return is_within(shape, kind, attributes + known->mipmap_limits);
    return is_within(shape, kind, attributes + known->limits) ||
           (kind == KIND_3D && is_within(shape, kind, attributes + PLW_ATTRIBUTE_TEXTURE_3D_DEEP));
}

static plw_status check_shape(const plw_worker_device *device, const plw_msg_array *shape)
{
    unsigned kind = 0;
    PLW_TRY(plw_texels_check_format(shape));
    if (shape->flags & ~PLW_ARRAY_ALL_FLAGS)
        return plw_fail_argument("an array has no flags 0x%x", shape->flags & ~PLW_ARRAY_ALL_FLAGS);
    PLW_TRY(find_kind(shape, &kind));
    if (shape->flags & PLW_ARRAY_FOR_GATHER && kind != KIND_2D)
        return plw_fail_argument("only a 2D array can be gathered from");
    if (shape->levels > plw_array_full_levels(shape))
        return plw_fail_argument("the array has room for %u mipmap levels, not %u",
                                 plw_array_full_levels(shape), shape->levels);
    if (!suits_device(shape, kind, device->entry->info.attributes))
        return plw_fail_argument("%u by %u by %u is larger than %s takes for a %s array",
                                 shape->width, shape->height, shape->depth, device->text,
                                 kinds[kind].name);
    return PLW_OK;
}

static void destroy(plw_task *task)
{
    const plw_worker_array *array = (const plw_worker_array *)task;
    array->device->backend->textures->destroy_array(array->device->native, array->native);
    plw_pool_release_runtime(array->device, array->charged_bytes);
}

static void release_array(void *object)
{
    plw_worker_array *array = object;
    plw_pool_refund_runtime(array->device, array->charged_bytes);
    if (array->device->traits.synchronizes) {
        plw_task_start_when_idle(&array->destruction, array->device, false);
        return;
    }
    plw_task_follow_device(&array->destruction, array->device);
    plw_task_start(&array->destruction);
}

static const plw_object_class array_class = {"array", release_array};

plw_status plw_array_find(plw_wire_handle handle, uint32_t level, plw_worker_array **out)
{
    *out = plw_objects_find(handle, &array_class);
    if (!*out)
        return PLW_ERROR_INVALID_ARGUMENT;
    if (level >= plw_array_level_count(&(*out)->shape))
        return plw_fail_argument("the array has no mipmap level %u", level);
    return PLW_OK;
}

static plw_status try_to_allocate(plw_worker_array *array)
{
    plw_worker_device *device = array->device;
    PLW_TRY(plw_pool_charge_runtime(device, array->charged_bytes, &plw_command_error));
    plw_status status = device->backend->textures->create_array(device->native, &array->shape,
                                                                &array->native, &plw_command_error);
    if (status != PLW_OK) {
        plw_pool_uncharge_runtime(device, array->charged_bytes);
    }
    return status;
}

static plw_status allocate(plw_worker_array *array)
{
    plw_status status = try_to_allocate(array);
    if (status != PLW_ERROR_QUOTA_EXCEEDED && status != PLW_ERROR_OUT_OF_MEMORY)
        return status;
    plw_empty_cache(array->device);
    return try_to_allocate(array);
}

static plw_status zero_level(const plw_worker_array *array, uint32_t level, plw_queue *queue,
                             const plw_block *zeros, uint64_t size)
{
    plw_volume whole = plw_array_volume(&array->shape, level);
    plw_volume part = plw_volume_part(whole, size);
    for (uint64_t z = 0; z < whole.depth; z += part.depth) {
        for (uint64_t y = 0; y < whole.height; y += part.height) {
            plw_box_copy copy = {
                .to = {array->native, level, {0, y, z}},
                .from = {.address = plw_memory_address(zeros->start),
                         .pitch = part.width,
                         .slice_rows = part.height},
                .box = {part.width, PLW_MIN(part.height, whole.height - y),
                        PLW_MIN(part.depth, whole.depth - z)},
            };
            PLW_TRY(plw_queue_submit(queue, &(plw_work){PLW_WORK_BOX, .box = &copy}));
        }
    }
    return PLW_OK;
}

static plw_status zero(plw_worker_array *array)
{
    plw_volume first = plw_array_volume(&array->shape, 0);
    uint64_t size = plw_volume_size(plw_volume_part(first, ZEROS_MAX));
    plw_queue *queue;
    plw_block *zeros;
    PLW_TRY(plw_queue_find_idle(array->device, &queue));
    PLW_TRY(plw_allocate_block(queue, size, &zeros));
    plw_status status = plw_fill(queue, zeros->start, size, "", 1);
    for (uint32_t i = 0; status == PLW_OK && i < plw_array_level_count(&array->shape); i++)
        status = zero_level(array, i, queue, zeros, size);
    array->ready = zeros->busy_until = plw_queue_end(queue);
    plw_pool_give_back(array->device, zeros, size, false);
    return status;
}

typedef struct later_answer {
    plw_task task;
    uint64_t request;
} later_answer;

static void answer(plw_task *task)
{
    plw_reply_result(((const later_answer *)task)->request, NULL, 0);
}

plw_status plw_on_create_array(const plw_record *command)
{
    plw_msg_create_array create = plw_decode_create_array(command);
    plw_worker_array wanted = {.destruction.run = destroy};
    PLW_TRY(plw_objects_claim(create.array));
    PLW_TRY(plw_device_get(create.device, &wanted.device));
    PLW_TRY(plw_device_require_textures(wanted.device));
    if (command->payload_size != sizeof wanted.shape)
        return plw_fail_argument("the payload is not an array's shape");
    memcpy(&wanted.shape, command->payload, sizeof wanted.shape);
    PLW_TRY(check_shape(wanted.device, &wanted.shape));
    wanted.charged_bytes = wanted.device->backend->textures->measure_array(&wanted.shape);
    PLW_TRY(allocate(&wanted));

    plw_worker_array *array = plw_worker_allocate(sizeof *array);
    *array = wanted;
    plw_status status = array->device->traits.allocates_zeroed ? PLW_OK : zero(array);
    if (status != PLW_OK) {
        release_array(array);
        return status;
    }
    plw_objects_bind(create.array, &array_class, array);

    /* The zeroing is then over before the program can time anything. */
    later_answer *later = plw_worker_allocate(sizeof *later);
    *later = (later_answer){{.run = answer}, create.request};
    plw_task_follow(&later->task, array->ready);
    plw_task_start(&later->task);
    return PLW_OK;
}
