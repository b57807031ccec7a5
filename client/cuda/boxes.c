/* Copies in three dimensions, and those of arrays. Only its own device can reach an array, so what
 * comes from elsewhere or goes there passes through a buffer on that device, part by part. */
#include "client/cuda/arrays.h"
#include "client/cuda/copies.h"
#include "client/cuda/spares.h"
#include "client/cuda/transfers.h"

enum {
    BUFFER_BYTES = 4 << 20
};

typedef struct box_end {
    plw_copy_side side; /* of an array, only that it is on a device */
    uint64_t slice_rows;
    plw_cuda_array array; /* its object is zero for memory */
    plw_volume start;     /* in the array */
} box_end;

typedef struct box_copy {
    box_end to, from;
    plw_volume box;
} box_copy;

static bool is_array(const box_end *end)
{
    return end->array.object != 0;
}

static int device_of(const box_end *end)
{
    if (is_array(end))
        return end->array.device;
    return end->side.is_on_device ? end->side.region->device : -1;
}

static bool is_empty(plw_volume box)
{
    return box.width == 0 || box.height == 0 || box.depth == 0;
}

/* Gives the size of its texels, unless it is memory. Two arrays must agree on that. */
static int find_array(const __plw_box_end *given, box_end *out, uint32_t *texel_size)
{
    *out = (box_end){.side.is_on_device = true};
    if ((given->array != 0) == (given->pointer != 0))
        return cudaErrorInvalidValue;
    if (given->array == 0)
        return cudaSuccess;
    CUDA_TRY(plw_cuda_array_find(given->array, false, &out->array));
    uint32_t own = plw_texel_size(&out->array.shape);
    bool agrees = *texel_size == 0 || *texel_size == own;
    *texel_size = own;
    return agrees ? cudaSuccess : cudaErrorInvalidValue;
}

static int place_in_array(const __plw_box_end *given, plw_volume box, box_end *end)
{
    const plw_msg_array *shape = &end->array.shape;
    end->start = (plw_volume){given->position[0] * plw_texel_size(shape), given->position[1],
                              given->position[2]};
    bool is_inside = given->position[0] <= UINT32_MAX &&
                     plw_volume_holds(plw_array_volume(shape, end->array.level), end->start, box);
    return is_inside ? cudaSuccess : cudaErrorInvalidValue;
}

static int place_in_memory(const __plw_box_end *given, plw_volume box, int kind,
                           bool is_said_device, box_end *end)
{
    const __plw_size *at = given->position;
    /* A single row needs no pitch, and a single slice no height. */
    bool has_slices = box.depth > 1 || at[2] > 0;
    bool has_rows = has_slices || box.height > 1 || at[1] > 0;
    uint64_t pitch = has_rows ? given->pitch : box.width;
    end->slice_rows = has_slices ? given->slice_rows : box.height;
    if (has_rows && (pitch > INT32_MAX || pitch < box.width || at[0] > pitch - box.width))
        return cudaErrorInvalidPitchValue;
    if (has_slices && (end->slice_rows < box.height || at[1] > end->slice_rows - box.height))
        return cudaErrorInvalidValue;

    uint64_t offset;
    __plw_copy rows = {.width = box.width, .kind = kind};
    if (!plw_volume_span((plw_volume){at[0], at[1] + 1, at[2] + 1}, pitch, end->slice_rows,
                         &offset) ||
        !plw_volume_span((plw_volume){1, box.height, box.depth}, 1, end->slice_rows, &rows.height))
        return cudaErrorInvalidValue;
    return plw_copy_find_side(given->pointer + offset, pitch, &rows, is_said_device, &end->side);
}

static int place(const __plw_box_end *given, plw_volume box, int kind, int kind_for_device,
                 box_end *end)
{
    if (is_array(end))
        return place_in_array(given, box, end);
    bool is_said_device = kind == cudaMemcpyDeviceToDevice || kind == kind_for_device;
    return place_in_memory(given, box, kind, is_said_device, end);
}

static int plan_copy(const __plw_box *wanted, box_copy *out)
{
    uint32_t texel_size = 0;
    if (wanted->kind < cudaMemcpyHostToHost || wanted->kind > cudaMemcpyDefault)
        return cudaErrorInvalidMemcpyDirection;
    *out = (box_copy){.box = {wanted->extent[0], wanted->extent[1], wanted->extent[2]}};
    if (is_empty(out->box))
        return cudaSuccess;
    CUDA_TRY(find_array(&wanted->to, &out->to, &texel_size));
    CUDA_TRY(find_array(&wanted->from, &out->from, &texel_size));
    if (__builtin_mul_overflow(out->box.width, PLW_MAX(texel_size, 1), &out->box.width))
        return cudaErrorInvalidValue;
    CUDA_TRY(place(&wanted->to, out->box, wanted->kind, cudaMemcpyHostToDevice, &out->to));
    return place(&wanted->from, out->box, wanted->kind, cudaMemcpyDeviceToHost, &out->from);
}

static box_end moved(box_end end, uint64_t rows, uint64_t slices)
{
    end.start.height += rows;
    end.start.depth += slices;
    end.side.start += (slices * end.slice_rows + rows) * end.side.pitch;
    return end;
}

static int corner_of(const box_end *end, plw_msg_corner *out)
{
    if (is_array(end)) {
        *out = (plw_msg_corner){true,
                                end->array.object,
                                end->start.width,
                                (uint32_t)end->start.height,
                                (uint32_t)end->start.depth,
                                (uint8_t)end->array.level};
        return cudaSuccess;
    }
    plw_extent extent;
    CUDA_TRY(plw_region_extent(end->side.region, end->side.start, &extent));
    *out = (plw_msg_corner){false, extent.storage, extent.offset, .pitch = end->side.pitch,
                            .slice_rows = end->slice_rows};
    return cudaSuccess;
}

static int copy_on_one_device(const box_copy *copy, const plw_cuda_stream *stream)
{
    plw_msg_corner corners[2];
    uint32_t position;
    uint64_t handle;
    CUDA_TRY(corner_of(&copy->to, &corners[0]));
    CUDA_TRY(corner_of(&copy->from, &corners[1]));
    plw_stream used = plw_stream_for(stream, device_of(&copy->to));
    CUDA_TRY(plw_cudart_check(plw_stream_locate(cudart.session, used, &position, &handle)));
    plw_object_note_use(cudart.session, corners[0].object);
    plw_object_note_use(cudart.session, corners[1].object);
    plw_record command =
        PLW_MESSAGE(copy_box, position, handle, copy->box.width, copy->box.height, copy->box.depth);
    CUDA_TRY(plw_cudart_check(
        plw_session_queue(cudart.session, plw_with_payload(command, corners, sizeof corners))));
    plw_stream_rejoin(stream, used);
    return cudaSuccess;
}

/* Neither end is an array. Rows and slices that follow each other at both ends go as one. */
static int copy_by_rows(box_copy copy, const plw_cuda_stream *stream)
{
    plw_volume *box = &copy.box;
    if (copy.to.slice_rows == box->height && copy.from.slice_rows == box->height)
        *box = (plw_volume){box->width, box->height * box->depth, 1};
    __plw_copy rows = {.width = box->width, .height = box->height};
    if (copy.to.side.pitch == box->width && copy.from.side.pitch == box->width)
        rows = (__plw_copy){.width = box->width * box->height, .height = 1};

    for (uint64_t z = 0; z < box->depth; z++) {
        plw_copy_side to = moved(copy.to, 0, z).side, from = moved(copy.from, 0, z).side;
        to.span = (rows.height - 1) * to.pitch + rows.width;
        from.span = (rows.height - 1) * from.pitch + rows.width;
        CUDA_TRY(plw_copy_queue_rows(&rows, &to, &from, stream));
    }
    return cudaSuccess;
}

/* Gives an end that stands in for an array, and leaves any other as it is. */
static int add_buffer(const box_end *end, plw_volume box, plw_region *buffer, box_end *out)
{
    *out = *end;
    if (!is_array(end))
        return cudaSuccess;
    int64_t size = (int64_t)plw_volume_size(box);
    *buffer = (plw_region){
        .size = (uint64_t)size, .kind = __PLW_DEVICE_MEMORY, .device = end->array.device};
    *out = (box_end){{.pitch = box.width, .region = buffer, .is_on_device = true}, box.height};
    return plw_cudart_check(plw_tensor_zeros(cudart.devices[buffer->device], PLW_DTYPE_UINT8, 1,
                                             &size, &buffer->tensor));
}

static int relay_part(const box_copy *part, plw_region buffers[2], const plw_cuda_stream *stream)
{
    box_copy between = {.box = part->box};
    CUDA_TRY(add_buffer(&part->to, part->box, &buffers[0], &between.to));
    CUDA_TRY(add_buffer(&part->from, part->box, &buffers[1], &between.from));
    if (is_array(&part->from))
        CUDA_TRY(copy_on_one_device(&(box_copy){between.from, part->from, part->box}, stream));
    CUDA_TRY(copy_by_rows(between, stream));
    if (is_array(&part->to))
        CUDA_TRY(copy_on_one_device(&(box_copy){part->to, between.to, part->box}, stream));
    return cudaSuccess;
}

static int copy_through_buffers(const box_copy *copy, const plw_cuda_stream *stream)
{
    const plw_volume box = copy->box, most = plw_volume_part(box, BUFFER_BYTES);
    plw_spares_release();
    for (uint64_t z = 0; z < box.depth; z += most.depth) {
        for (uint64_t y = 0; y < box.height; y += most.height) {
            const box_copy part = {
                moved(copy->to, y, z),
                moved(copy->from, y, z),
                {box.width, PLW_MIN(most.height, box.height - y),
                 PLW_MIN(most.depth, box.depth - z)},
            };
            plw_region buffers[2] = {{0}};
            int error = relay_part(&part, buffers, stream);
            plw_cudart_insist(plw_tensor_free(buffers[0].tensor));
            plw_cudart_insist(plw_tensor_free(buffers[1].tensor));
            CUDA_TRY(error);
        }
    }
    return cudaSuccess;
}

/* The one device that has both ends, or -1. */
static int common_device(const box_copy *copy)
{
    return !is_empty(copy->box) && device_of(&copy->to) == device_of(&copy->from)
               ? device_of(&copy->to)
               : -1;
}

static int queue_copy(const box_copy *copy, const plw_cuda_stream *stream)
{
    bool has_array = is_array(&copy->to) || is_array(&copy->from);
    bool is_one_row = copy->box.height == 1 && copy->box.depth == 1;
    if (common_device(copy) >= 0 && (has_array || !is_one_row))
        return copy_on_one_device(copy, stream);
    return has_array ? copy_through_buffers(copy, stream) : copy_by_rows(*copy, stream);
}

int plw_cuda_check_box(plw_address out, plw_address box)
{
    __plw_box wanted;
    box_copy copy;
    CUDA_TRY(plw_cudart_take(box, &wanted, sizeof wanted));
    CUDA_TRY(plan_copy(&wanted, &copy));
    return plw_cudart_give_word(out, (uint32_t)common_device(&copy));
}

int plw_cuda_copy_box(plw_address box)
{
    __plw_box wanted;
    box_copy copy;
    plw_cuda_stream *stream;
    CUDA_TRY(plw_cudart_take(box, &wanted, sizeof wanted));
    CUDA_TRY(plan_copy(&wanted, &copy));
    if (is_empty(copy.box))
        return cudaSuccess;
    CUDA_TRY(plw_stream_begin_work(wanted.stream, &stream));
    bool had_downloads = plw_downloads_are_pending();
    CUDA_TRY(queue_copy(&copy, stream));
    return plw_copy_finish(&copy.to.side, &copy.from.side, wanted.is_asynchronous, had_downloads,
                           stream);
}
