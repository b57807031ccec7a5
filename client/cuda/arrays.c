#include "client/cuda/arrays.h"

#include "client/cuda/spares.h"
#include "client/cuda/streams.h"
#include "client/cuda/transfers.h"

#include <stdlib.h>

enum {
    /* A handle is a serial number times this. Beyond that come the handles of its levels. */
    HANDLE_STEP = 2 * PLW_ARRAY_LEVELS_MAX
};

typedef struct array_record {
    uint64_t serial;
    plw_cuda_array array;
} array_record;

/* In order of their serials, which are never used again. */
static array_record *records;
static size_t record_count, capacity;
static uint64_t last_serial;

static const struct channel_type {
    cudaChannelFormatKind kind;
    int bits;
    plw_dtype dtype;
} channel_types[] = {
    {cudaChannelFormatKindSigned, 8, PLW_DTYPE_INT8},
    {cudaChannelFormatKindSigned, 16, PLW_DTYPE_INT16},
    {cudaChannelFormatKindSigned, 32, PLW_DTYPE_INT32},
    {cudaChannelFormatKindUnsigned, 8, PLW_DTYPE_UINT8},
    {cudaChannelFormatKindUnsigned, 16, PLW_DTYPE_UINT16},
    {cudaChannelFormatKindUnsigned, 32, PLW_DTYPE_UINT32},
    {cudaChannelFormatKindFloat, 16, PLW_DTYPE_FLOAT16},
    {cudaChannelFormatKindFloat, 32, PLW_DTYPE_FLOAT32},
};

static cudaChannelFormatDesc format_of(const struct channel_type *type, unsigned channels)
{
    int second = channels > 1 ? type->bits : 0, later = channels > 2 ? type->bits : 0;
    return (cudaChannelFormatDesc){type->bits, second, later, later, type->kind};
}

int plw_channels_read(cudaChannelFormatDesc format, plw_msg_array *shape)
{
    shape->channels = format.z != 0 ? 4 : 1 + (format.y != 0);
    for (size_t i = 0; i < PLW_COUNT(channel_types); i++) {
        cudaChannelFormatDesc valid = format_of(&channel_types[i], shape->channels);
        shape->dtype = (uint8_t)channel_types[i].dtype;
        if (memcmp(&valid, &format, sizeof format) == 0)
            return cudaSuccess;
    }
    return cudaErrorInvalidChannelDescriptor;
}

int plw_cudart_await_creation(plw_object *object, plw_record request, plw_deliver_function *deliver,
                              void *result)
{
    plw_object created = *object;
    plw_request sent;
    plw_status status = plw_request_ask(cudart.session, request, deliver, result, &sent);
    if (status != PLW_OK) {
        int error = plw_cudart_check(status);
        if (plw_handles_find(&cudart.session->objects, created.id))
            plw_object_forget(cudart.session, object);
        return error;
    }
    int error = plw_cudart_check(plw_request_wait(sent));
    if (error != cudaSuccess)
        plw_object_free(cudart.session, created.kind, created.id);
    return error;
}

static int create_on_server(plw_cuda_array *array)
{
    uint32_t position;
    plw_object *object;
    plw_spares_release();
    CUDA_TRY(plw_cudart_check(plw_context_device(cudart.devices[array->device], &position)));
    CUDA_TRY(
        plw_cudart_check(plw_object_create(cudart.session, PLW_OBJECT_ARRAY, position, &object)));
    array->object = object->id;
    plw_record request = PLW_MESSAGE(create_array, 0, position, object->id);
    return plw_cudart_await_creation(
        object, plw_with_payload(request, &array->shape, sizeof array->shape), NULL, NULL);
}

int plw_cuda_array_create(plw_address out, plw_address description)
{
    __plw_array wanted;
    CUDA_TRY(plw_cudart_give_long(out, 0));
    CUDA_TRY(plw_cudart_take(description, &wanted, sizeof wanted));
    const __plw_size *extent = wanted.extent;
    plw_cuda_array array = {.device = cudart.device,
                            .shape = {.flags = (uint8_t)wanted.flags,
                                      .width = (uint32_t)extent[0],
                                      .height = (uint32_t)extent[1],
                                      .depth = (uint32_t)extent[2]}};
    CUDA_TRY(plw_channels_read(wanted.format, &array.shape));
    if ((extent[0] | extent[1] | extent[2]) > UINT32_MAX || wanted.flags > PLW_ARRAY_ALL_FLAGS)
        return cudaErrorInvalidValue;
    array.shape.levels = (uint8_t)PLW_MIN(wanted.levels, plw_array_full_levels(&array.shape));
    CUDA_TRY(create_on_server(&array));

    if (record_count == capacity)
        PLW_APPEND(records, capacity);
    records[record_count++] = (array_record){++last_serial, array};
    return plw_cudart_give_long(out, last_serial * HANDLE_STEP + (wanted.levels == 0));
}

static int compare_serials(const void *serial, const void *record)
{
    uint64_t wanted = *(const uint64_t *)serial, own = ((const array_record *)record)->serial;
    return (wanted > own) - (wanted < own);
}

static array_record *record_of(plw_address handle)
{
    uint64_t serial = handle / HANDLE_STEP;
    return records ? bsearch(&serial, records, record_count, sizeof *records, compare_serials)
                   : NULL;
}

int plw_cuda_array_find(plw_address handle, bool is_mipmapped, plw_cuda_array *out)
{
    const array_record *record = record_of(handle);
    uint32_t part = handle % HANDLE_STEP;
    if (!record || (part == 0) != is_mipmapped ||
        part > plw_array_level_count(&record->array.shape) ||
        (is_mipmapped && record->array.shape.levels == 0))
        return cudaErrorInvalidResourceHandle;
    *out = record->array;
    out->level = is_mipmapped ? 0 : part - 1;
    return cudaSuccess;
}

int plw_cuda_array_level(plw_address out, plw_address mipmapped, unsigned level)
{
    plw_cuda_array array;
    CUDA_TRY(plw_cuda_array_find(mipmapped, true, &array));
    if (level >= array.shape.levels)
        return cudaErrorInvalidValue;
    return plw_cudart_give_long(out, mipmapped + 1 + level);
}

int plw_cuda_array_describe(plw_address out, plw_address handle)
{
    plw_cuda_array array;
    CUDA_TRY(plw_cuda_array_find(handle, false, &array));
    const plw_msg_array *shape = &array.shape;
    const struct channel_type *type = channel_types;
    while (type->dtype != shape->dtype)
        type++;
    plw_volume volume = plw_array_volume(shape, array.level);
    const __plw_array found = {
        {volume.width / plw_texel_size(shape), shape->height > 0 ? volume.height : 0,
         shape->depth > 0 ? volume.depth : 0},
        format_of(type, shape->channels),
        shape->flags,
    };
    return plw_cudart_give(out, &found, sizeof found);
}

static void remove_record(array_record *record)
{
    plw_cudart_insist(plw_object_free(cudart.session, PLW_OBJECT_ARRAY, record->array.object));
    memmove(record, record + 1, (size_t)(&records[--record_count] - record) * sizeof *record);
}

int plw_cuda_array_destroy(plw_address handle, int is_mipmapped)
{
    plw_cuda_array array;
    CUDA_TRY(plw_cuda_array_find(handle, is_mipmapped, &array));
    if (!is_mipmapped && array.shape.levels > 0)
        return cudaErrorInvalidValue;
    /* It orders the device's work as cudaFree does. */
    int error = plw_downloads_await_all();
    if (error == cudaSuccess)
        error = plw_streams_join_all(array.device);
    remove_record(record_of(handle));
    return error;
}

void plw_arrays_forget_device(int device)
{
    for (size_t i = record_count; i-- > 0;) {
        if (records[i].array.device == device)
            remove_record(&records[i]);
    }
}
