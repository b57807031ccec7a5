/* Tensors: their shapes, their views and their places. The server knows only their storage. */
#ifndef PLW_CLIENT_TENSOR_H
#define PLW_CLIENT_TENSOR_H

#include "client/core/storage.h"

typedef struct plw_tensor_record {
    plw_dtype dtype;
    size_t rank;
    int64_t shape[PLW_MAX_RANK];
    uint64_t element_count;
    uint64_t storage; /* zero for none */
    uint64_t offset;
    bool is_view;
    plw_shift shift;
} plw_tensor_record;

plw_status plw_tensor_find(plw_session *session, plw_tensor tensor, plw_tensor_record **out);

/* They fail for a tensor whose storage is absent, freed or too small. */
plw_status plw_tensor_locate(plw_session *session, plw_tensor tensor, plw_extent *out);
plw_status plw_tensor_locate_range(plw_tensor tensor, uint64_t offset, uint64_t size,
                                   plw_extent *out);

/* They also fail for unwritten bytes, as storage.h describes. */
plw_status plw_tensor_locate_to_overwrite(plw_session *session, plw_tensor tensor, plw_extent *out);
plw_status plw_tensor_locate_to_use(plw_session *session, plw_tensor tensor, plw_extent *out);

/* A tensor that takes over new storage, or else releases it. */
plw_status plw_tensor_adopt(plw_session *session, plw_object *storage, plw_dtype dtype, size_t rank,
                            const int64_t *shape, plw_tensor *out);

/* A view of a part of the tensor's bytes, from `offset` on. */
plw_status plw_tensor_view_part(plw_tensor tensor, uint64_t offset, plw_dtype dtype, size_t rank,
                                const int64_t *shape, plw_tensor *out);

/* An upload covers a whole tensor, in pieces that come in order. plw_upload_end() must follow. */
plw_status plw_upload_begin(plw_tensor tensor, plw_upload *out);
plw_status plw_upload_write(plw_tensor tensor, plw_stream stream, uint64_t offset, uint64_t size,
                            plw_source_function *source, void *data);

/* For telling whether two tensors overlap. */
typedef struct plw_whereabouts {
    uint64_t storage; /* or the module, since each look-up of a variable is a storage of its own */
    int64_t offset;   /* negative for such a variable, and for a view that moves in a replay */
} plw_whereabouts;

plw_status plw_tensor_whereabouts(plw_tensor tensor, plw_whereabouts *out);

#endif
