#include "client/core/tensor.h"

#include "client/core/recording.h"

#include <inttypes.h>
#include <stdio.h>

plw_status plw_tensor_find(plw_session *session, plw_tensor tensor, plw_tensor_record **out)
{
    PLW_TRY(plw_session_check(session));
    *out = tensor.session == session ? plw_handles_find(&session->tensors, tensor.id) : NULL;
    if (*out)
        return PLW_OK;
    return plw_handle_fail(session, &session->tensors, "tensor", tensor.session, tensor.id);
}

static plw_object *storage_of(plw_session *session, const plw_tensor_record *tensor)
{
    plw_object *storage = plw_handles_find(&session->objects, tensor->storage);
    return storage && !storage->is_freed ? storage : NULL;
}

static uint64_t byte_count(const plw_tensor_record *tensor)
{
    return tensor->element_count * plw_dtype_size(tensor->dtype);
}

static plw_status set_dtype(plw_session *session, plw_tensor_record *tensor, plw_dtype dtype)
{
    if (!plw_dtype_name(dtype))
        return plw_invalid(session, "%d is not a dtype", (int)dtype);
    if (tensor->element_count > INT64_MAX / PLW_MAX(plw_dtype_size(dtype), 1))
        return plw_invalid(session, "the size of %" PRIu64 " %s elements overflows",
                           tensor->element_count, plw_dtype_name(dtype));
    tensor->dtype = dtype;
    return PLW_OK;
}

/* After a failure the record is half changed. */
static plw_status set_layout(plw_session *session, plw_tensor_record *tensor, plw_dtype dtype,
                             size_t rank, const int64_t *shape)
{
    if (rank > PLW_MAX_RANK)
        return plw_invalid(session, "a tensor has at most %d axes, not %zu", PLW_MAX_RANK, rank);
    if (rank > 0)
        PLW_REQUIRE(session, shape);

    /* Empty axes are left out of the product, so that no view of the shape can overflow either. */
    uint64_t product = 1;
    bool is_empty = false;
    for (size_t axis = 0; axis < rank; axis++) {
        if (shape[axis] < 0)
            return plw_invalid(session, "axis %zu has the negative length %" PRId64, axis,
                               shape[axis]);
        uint64_t factor = PLW_MAX((uint64_t)shape[axis], 1);
        if (product > INT64_MAX / factor)
            return plw_invalid(session, "the shape's count of elements overflows");
        product *= factor;
        is_empty |= shape[axis] == 0;
        tensor->shape[axis] = shape[axis];
    }
    tensor->rank = rank;
    tensor->element_count = is_empty ? 0 : product;
    return set_dtype(session, tensor, dtype);
}

static plw_status require_dtype(plw_session *session, plw_dtype dtype)
{
    return dtype == PLW_DTYPE_UNDEFINED ? plw_invalid(session, "the tensor needs a dtype") : PLW_OK;
}

static plw_status add_tensor(plw_session *session, const plw_tensor_record *record, plw_tensor *out)
{
    PLW_REQUIRE(session, out);
    uint64_t id;
    PLW_TRY(plw_handles_add(&session->tensors, record, sizeof *record, &id, &session->error));
    plw_object *storage = storage_of(session, record);
    if (storage)
        storage->storage.tensor_count++;
    *out = (plw_tensor){session, id};
    return PLW_OK;
}

static plw_status allocate_storage(plw_session *session, uint32_t device, uint64_t size,
                                   plw_object **out)
{
    PLW_TRY(plw_storage_create(session, device, size, out));
    uint64_t stream = session->devices.list[device].current_stream;
    return plw_object_announce(session, *out,
                               PLW_MESSAGE(allocate, (*out)->id, device, stream, size));
}

/* Takes the tensor off its storage, which goes when `at_once` or when no other tensor is on it. */
static plw_status leave_storage(plw_session *session, const plw_tensor_record *tensor, bool at_once)
{
    plw_object *storage = storage_of(session, tensor);
    if (!storage)
        return PLW_OK;
    if (at_once || storage->storage.tensor_count == 1)
        return plw_object_release(session, storage);
    storage->storage.tensor_count--;
    return PLW_OK;
}

plw_status plw_tensor_locate(plw_session *session, plw_tensor tensor, plw_extent *out)
{
    plw_tensor_record *record;
    PLW_TRY(plw_tensor_find(session, tensor, &record));
    if (record->storage == 0)
        return plw_invalid(session, "the tensor has no storage; allocate it through a context");
    const plw_object *storage = storage_of(session, record);
    if (!storage)
        return plw_invalid(session, record->is_view
                                        ? "the tensor is a view of one that was freed"
                                        : "the tensor belonged to a recording that was freed");
    if (record->shift.recording != 0 && !plw_recording_is_open(session, record->shift.recording))
        return plw_invalid(session, "a view at a variable is for use inside its own recording");
    uint64_t size = byte_count(record);
    if (size > storage->storage.size - record->offset)
        return plw_invalid(session,
                           "the tensor needs %" PRIu64 " bytes and its storage has %" PRIu64
                           "; allocate it again",
                           size, storage->storage.size - record->offset);
    *out = (plw_extent){storage->id, storage->device, record->dtype, record->offset,
                        size,        record->shift};
    return PLW_OK;
}

plw_status plw_tensor_whereabouts(plw_tensor tensor, plw_whereabouts *out)
{
    plw_session *session = tensor.session;
    plw_extent extent;
    PLW_TRY(plw_tensor_locate(session, tensor, &extent));
    const plw_object *storage = plw_handles_find(&session->objects, extent.storage);
    if (storage->storage.module != 0)
        *out = (plw_whereabouts){storage->storage.module, -1};
    else
        *out = (plw_whereabouts){storage->id, extent.shift.recording ? -1 : (int64_t)extent.offset};
    return PLW_OK;
}

plw_status plw_tensor_locate_range(plw_tensor tensor, uint64_t offset, uint64_t size,
                                   plw_extent *out)
{
    PLW_TRY(plw_tensor_locate(tensor.session, tensor, out));
    if (offset > out->size || size > out->size - offset)
        return plw_invalid(tensor.session,
                           "%" PRIu64 " bytes at offset %" PRIu64
                           " are outside the tensor, which has %" PRIu64,
                           size, offset, out->size);
    out->offset += offset;
    out->size = size;
    return PLW_OK;
}

plw_status plw_tensor_locate_to_overwrite(plw_session *session, plw_tensor tensor, plw_extent *out)
{
    PLW_TRY(plw_tensor_locate(session, tensor, out));
    return plw_storage_check_overwrite(session, out);
}

plw_status plw_tensor_locate_to_use(plw_session *session, plw_tensor tensor, plw_extent *out)
{
    PLW_TRY(plw_tensor_locate(session, tensor, out));
    return plw_storage_check_use(session, out);
}

plw_status plw_tensor_create(plw_session *session, plw_dtype dtype, size_t rank,
                             const int64_t *shape, plw_tensor *out)
{
    plw_tensor_record record = {0};
    PLW_TRY(plw_session_check(session));
    PLW_TRY(set_layout(session, &record, dtype, rank, shape));
    return add_tensor(session, &record, out);
}

plw_status plw_tensor_adopt(plw_session *session, plw_object *storage, plw_dtype dtype, size_t rank,
                            const int64_t *shape, plw_tensor *out)
{
    plw_tensor_record record = {.storage = storage->id};
    plw_status status = set_layout(session, &record, dtype, rank, shape);
    if (status == PLW_OK)
        status = add_tensor(session, &record, out);
    if (status != PLW_OK)
        plw_object_release(session, storage);
    return status;
}

/* With `will_be_written`, fails early if the queue has no room for the contents too. */
static plw_status create_with_storage(plw_context context, plw_dtype dtype, size_t rank,
                                      const int64_t *shape, bool will_be_written, plw_tensor *out)
{
    plw_session *session = context.session;
    plw_tensor_record record = {0};
    uint32_t device;
    PLW_TRY(plw_context_device(context, &device));
    PLW_TRY(require_dtype(session, dtype));
    PLW_TRY(set_layout(session, &record, dtype, rank, shape));
    if (will_be_written)
        PLW_TRY(plw_session_check_room(session, byte_count(&record)));

    plw_object *storage;
    PLW_TRY(allocate_storage(session, device, byte_count(&record), &storage));
    return plw_tensor_adopt(session, storage, dtype, rank, shape, out);
}

plw_status plw_tensor_zeros(plw_context context, plw_dtype dtype, size_t rank, const int64_t *shape,
                            plw_tensor *out)
{
    return create_with_storage(context, dtype, rank, shape, false, out);
}

plw_status plw_tensor_array_from(plw_context context, plw_dtype dtype, size_t rank,
                                 const int64_t *shape, plw_source_function *source, void *data,
                                 plw_tensor *out)
{
    plw_extent extent;
    PLW_TRY(create_with_storage(context, dtype, rank, shape, true, out));
    plw_status status = plw_tensor_locate_to_use(context.session, *out, &extent);
    if (status == PLW_OK)
        status = plw_storage_write(context.session, &extent, PLW_CURRENT_STREAM, source, data);
    if (status != PLW_OK) {
        plw_tensor_free(*out);
        *out = (plw_tensor){0};
    }
    return status;
}

plw_status plw_upload_begin(plw_tensor tensor, plw_upload *out)
{
    plw_extent extent;
    PLW_TRY(plw_tensor_locate(tensor.session, tensor, &extent));
    PLW_TRY(plw_recording_refuse(tensor.session, "an upload, unlike a write,"));
    return plw_storage_begin_upload(tensor.session, &extent, out);
}

plw_status plw_upload_write(plw_tensor tensor, plw_stream stream, uint64_t offset, uint64_t size,
                            plw_source_function *source, void *data)
{
    plw_extent piece;
    PLW_TRY(plw_tensor_locate_range(tensor, offset, size, &piece));
    PLW_TRY(plw_storage_check_piece(tensor.session, &piece));
    PLW_TRY(plw_session_check_room(tensor.session, size));
    return plw_storage_write(tensor.session, &piece, stream, source, data);
}

plw_status plw_tensor_resize(plw_tensor tensor, size_t rank, const int64_t *shape)
{
    plw_tensor_record *record;
    PLW_TRY(plw_tensor_find(tensor.session, tensor, &record));
    plw_tensor_record resized = *record;
    PLW_TRY(set_layout(tensor.session, &resized, record->dtype, rank, shape));
    *record = resized;
    return PLW_OK;
}

static plw_status adopt_storage(plw_session *session, plw_pending *pending)
{
    plw_tensor_record *record;
    PLW_TRY(plw_tensor_find(session, (plw_tensor){session, pending->tensor}, &record));
    plw_tensor_record adopted = *record;
    PLW_TRY(set_dtype(session, &adopted, pending->dtype));
    PLW_TRY(leave_storage(session, record, false));
    adopted.storage = pending->object;
    adopted.offset = 0;
    adopted.is_view = false;
    adopted.shift = (plw_shift){0};
    storage_of(session, &adopted)->storage.tensor_count = 1;
    *record = adopted;
    return PLW_OK;
}

/* Checks the arguments of an allocation through a context, and settles its dtype and size. */
static plw_status plan_allocation(plw_session *session, bool has_context,
                                  plw_tensor_record *planned, plw_dtype dtype, uint64_t *size)
{
    if (has_context && dtype == PLW_DTYPE_UNDEFINED) {
        dtype = planned->dtype;
        PLW_TRY(require_dtype(session, dtype));
    }
    PLW_TRY(set_dtype(session, planned, dtype));
    uint64_t needed = byte_count(planned);
    if (*size > INT64_MAX)
        return plw_invalid(session, "the size %" PRIu64 " overflows", *size);
    if (*size > 0 && *size < needed)
        return plw_invalid(session, "the tensor needs %" PRIu64 " bytes, and the size is %" PRIu64,
                           needed, *size);
    *size = PLW_MAX(*size, needed);
    return PLW_OK;
}

plw_status plw_context_allocate_tensor_start(plw_context context, plw_tensor tensor, uint64_t size,
                                             plw_dtype dtype, plw_request *out)
{
    bool has_context = context.session != NULL;
    plw_session *session = has_context ? context.session : tensor.session;
    plw_tensor_record *record;
    uint32_t device;
    PLW_TRY(plw_tensor_find(session, tensor, &record));
    PLW_TRY(plw_recording_refuse(session, "allocating through a context"));
    if (!has_context)
        PLW_TRY(plw_session_context(session, "cpu", &context));
    PLW_TRY(plw_context_device(context, &device));
    plw_tensor_record planned = *record;
    PLW_TRY(plan_allocation(session, has_context, &planned, dtype, &size));

    plw_pending *pending;
    PLW_TRY(plw_pending_create(session, &pending, out));
    plw_object *storage = storage_of(session, record);
    bool is_aligned = record->offset % PLW_MAX(plw_dtype_size(planned.dtype), 1) == 0;
    if (storage && storage->device == device && is_aligned && record->shift.recording == 0 &&
        storage->storage.size - record->offset >= size) {
        *record = planned;
        plw_pending_answer_locally(session, pending);
        return PLW_OK;
    }

    plw_status status = allocate_storage(session, device, size, &storage);
    if (status != PLW_OK) {
        plw_request_abandon(*out);
        return status;
    }
    pending->deliver = adopt_storage;
    pending->object = storage->id;
    pending->tensor = tensor.id;
    pending->dtype = planned.dtype;
    return plw_pending_send(session, pending, PLW_MESSAGE(ping, pending->id));
}

plw_status plw_tensor_free(plw_tensor tensor)
{
    plw_session *session = tensor.session;
    if (!session || plw_handles_predate_clear(&session->tensors, tensor.id))
        return PLW_OK;
    plw_tensor_record *record = plw_handles_find(&session->tensors, tensor.id);
    if (!record)
        return plw_handle_fail(session, &session->tensors, "tensor", session, tensor.id);
    PLW_TRY(leave_storage(session, record, !record->is_view));
    plw_handles_remove(&session->tensors, tensor.id);
    return PLW_OK;
}

plw_status plw_tensor_describe(plw_tensor tensor, plw_tensor_info *out)
{
    plw_session *session = tensor.session;
    plw_tensor_record *record;
    PLW_TRY(plw_tensor_find(session, tensor, &record));
    plw_tensor_info info = {
        .dtype = record->dtype,
        .rank = record->rank,
        .element_count = record->element_count,
        .byte_count = byte_count(record),
    };
    memcpy(info.shape, record->shape, record->rank * sizeof *info.shape);
    const plw_object *storage = storage_of(session, record);
    if (storage) {
        info.context = plw_context_of(session, storage->device);
        info.storage_bytes = storage->storage.size;
        info.storage_offset = record->offset;
    }
    return plw_session_write_sized(session, &info, out, sizeof info);
}

/* A copy of a usable tensor's record, from which to make a view. */
static plw_status start_view(plw_tensor tensor, plw_tensor_record *view)
{
    plw_extent extent;
    plw_tensor_record *record;
    PLW_TRY(plw_tensor_locate(tensor.session, tensor, &extent));
    PLW_TRY(plw_tensor_find(tensor.session, tensor, &record));
    *view = *record;
    view->is_view = true;
    return PLW_OK;
}

static plw_status cut_rows(plw_session *session, plw_tensor_record *view, int64_t begin,
                           int64_t end, uint64_t *row_size)
{
    if (view->rank == 0)
        return plw_invalid(session, "a scalar tensor has no axis to slice");
    int64_t rows = view->shape[0];
    if (begin < 0 || begin > end || end > rows)
        return plw_invalid(session,
                           "the slice from %" PRId64 " to %" PRId64
                           " is outside the first axis, of length %" PRId64,
                           begin, end, rows);

    uint64_t row_elements = rows > 0 ? view->element_count / (uint64_t)rows : 0;
    *row_size = row_elements * plw_dtype_size(view->dtype);
    view->offset += (uint64_t)begin * *row_size;
    view->shape[0] = end - begin;
    view->element_count = (uint64_t)(end - begin) * row_elements;
    return PLW_OK;
}

plw_status plw_tensor_slice(plw_tensor tensor, int64_t begin, int64_t end, plw_tensor *out)
{
    plw_tensor_record view;
    uint64_t row_size;
    PLW_TRY(start_view(tensor, &view));
    PLW_TRY(cut_rows(tensor.session, &view, begin, end, &row_size));
    return add_tensor(tensor.session, &view, out);
}

plw_status plw_tensor_slice_at(plw_tensor tensor, uint32_t variable, int64_t rows, plw_tensor *out)
{
    plw_session *session = tensor.session;
    plw_tensor_record view;
    PLW_TRY(start_view(tensor, &view));
    if (view.shift.recording != 0)
        return plw_invalid(session, "the tensor is already a view at a variable");
    int64_t all_rows = view.shape[0];
    PLW_TRY(cut_rows(session, &view, 0, rows, &view.shift.stride));
    PLW_TRY(plw_recording_bound_row(session, variable, all_rows - rows));
    view.shift.recording = session->recording->id;
    view.shift.variable = variable;
    return add_tensor(session, &view, out);
}

static plw_status view_bytes(plw_tensor tensor, uint64_t offset, bool is_whole, plw_dtype dtype,
                             size_t rank, const int64_t *shape, plw_tensor *out)
{
    plw_session *session = tensor.session;
    plw_tensor_record view;
    PLW_TRY(start_view(tensor, &view));
    uint64_t size = byte_count(&view);
    size -= PLW_MIN(offset, size);
    view.offset += byte_count(&view) - size;
    if (dtype == PLW_DTYPE_UNDEFINED)
        return plw_invalid(session, "the view needs a dtype");
    PLW_TRY(set_layout(session, &view, dtype, rank, shape));
    if (is_whole ? byte_count(&view) != size : byte_count(&view) > size)
        return plw_invalid(session, "the view has %" PRIu64 " bytes, and the tensor has %" PRIu64,
                           byte_count(&view), size);
    if (view.shift.stride % plw_dtype_size(dtype) != 0)
        return plw_invalid(session, "the tensor moves in steps that are no whole %s",
                           plw_dtype_name(dtype));
    if (view.offset % plw_dtype_size(dtype) != 0)
        return plw_invalid(session, "the tensor begins at byte %" PRIu64 ", where no %s can",
                           view.offset, plw_dtype_name(dtype));
    return add_tensor(session, &view, out);
}

plw_status plw_tensor_view(plw_tensor tensor, plw_dtype dtype, size_t rank, const int64_t *shape,
                           plw_tensor *out)
{
    return view_bytes(tensor, 0, true, dtype, rank, shape, out);
}

plw_status plw_tensor_view_part(plw_tensor tensor, uint64_t offset, plw_dtype dtype, size_t rank,
                                const int64_t *shape, plw_tensor *out)
{
    return view_bytes(tensor, offset, false, dtype, rank, shape, out);
}

plw_status plw_tensor_place(plw_tensor tensor, plw_place *out)
{
    plw_tensor_info info = {.size = sizeof info};
    const plw_device_properties *properties;
    PLW_TRY(plw_tensor_describe(tensor, &info));
    PLW_REQUIRE(tensor.session, out);
    if (!info.context.session)
        return plw_invalid(tensor.session, "the tensor has no storage, and so no place");
    PLW_TRY(plw_context_properties(info.context, &properties));
    *out = properties->place;
    return PLW_OK;
}

/* A list has no session of its own, so the message goes to its first tensor's, if there is one. */
static plw_status refuse_null(const plw_tensor *tensors, size_t count, const char *parameter)
{
    if (count == 0 || !tensors || !tensors[0].session)
        return PLW_ERROR_INVALID_ARGUMENT;
    return plw_invalid(tensors[0].session, "`%s` is NULL", parameter);
}

plw_status plw_tensors_places(const plw_tensor *tensors, size_t count, plw_place *out)
{
    if (count > 0 && (!tensors || !out))
        return refuse_null(tensors, count, "out");
    for (size_t i = 0; i < count; i++)
        PLW_TRY(plw_tensor_place(tensors[i], &out[i]));
    return PLW_OK;
}

size_t plw_places_key(const plw_place *places, size_t count, char *key, size_t capacity)
{
    size_t length = 0;
    if (!key)
        capacity = 0;
    if (capacity > 0)
        key[0] = '\0';
    for (size_t i = 0; places && i < count; i++) {
        char text[PLW_PLACE_TEXT_SIZE];
        bool has_room = length < capacity;
        length += (size_t)snprintf(has_room ? key + length : NULL, has_room ? capacity - length : 0,
                                   "%s%s", i > 0 ? "," : "", plw_place_text(&places[i], text));
    }
    return length;
}

static plw_status are_all_in(const plw_tensor *tensors, size_t count, plw_place_kind kind,
                             const char *type, bool *out)
{
    if (!out || !type || (count > 0 && !tensors))
        return refuse_null(tensors, count, type ? "out" : "type");
    bool all = true;
    for (size_t i = 0; i < count; i++) {
        plw_place place;
        PLW_TRY(plw_tensor_place(tensors[i], &place));
        all = all && place.kind == kind && strcmp(place.type, type) == 0;
    }
    *out = all;
    return PLW_OK;
}

plw_status plw_tensors_in_cuda_place(const plw_tensor *tensors, size_t count, bool *out)
{
    return are_all_in(tensors, count, PLW_PLACE_GPU, "gpu", out);
}

plw_status plw_tensors_in_xpu_place(const plw_tensor *tensors, size_t count, bool *out)
{
    return are_all_in(tensors, count, PLW_PLACE_XPU, "xpu", out);
}

plw_status plw_tensors_in_custom_place(const plw_tensor *tensors, size_t count, const char *type,
                                       bool *out)
{
    return are_all_in(tensors, count, PLW_PLACE_CUSTOM, type, out);
}
