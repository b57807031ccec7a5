#include "native/worker/transfer.h"

#include "native/worker/commands.h"
#include "native/worker/failure.h"
#include "native/worker/mapping.h"
#include "native/worker/reply.h"
#include "native/worker/streams.h"
#include "native/worker/submit.h"
#include "native/worker/task.h"
#include "native/worker/wait.h"
#include "native/worker/watch.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

/* A copy through the host keeps this many pieces on their way. */
enum {
    RELAY_DEPTH = 8
};

plw_status plw_operand_find(plw_wire_handle storage, uint64_t offset, uint64_t size,
                            plw_wire_handle stream, plw_range *range, plw_queue **queue)
{
    PLW_TRY(plw_range_find(storage, offset, size, range));
    return plw_stream_find(range->storage->device, stream, queue);
}

static plw_status write_range(plw_queue *queue, plw_range range, const void *from)
{
    PLW_TRY(plw_storage_begin_overwrite(range, queue));
    plw_status status = plw_upload(queue, plw_range_start(range), from, range.size);
    plw_storage_end_overwrite(range, queue);
    return status;
}

plw_status plw_on_write(const plw_record *command)
{
    plw_msg_write write = plw_decode_write(command);
    plw_range range;
    plw_queue *queue;
    PLW_TRY(plw_operand_find(write.storage, write.offset, command->payload_size, write.stream,
                             &range, &queue));
    if (!range.storage->mapping)
        return write_range(queue, range, command->payload);
    plw_mapping_write(range.storage->mapping, range.offset, command->payload, range.size);
    return PLW_OK;
}

plw_status plw_on_fill(const plw_record *command)
{
    plw_msg_fill fill = plw_decode_fill(command);
    size_t width = command->payload_size;
    plw_range range;
    plw_queue *queue;
    PLW_TRY(plw_operand_find(fill.storage, fill.offset, fill.size, fill.stream, &range, &queue));
    if (width == 0 || PLW_PATTERN_MAX % width != 0 || range.offset % width || range.size % width)
        return plw_fail_argument("a pattern of %zu bytes does not tile the range", width);
    if (range.size == 0)
        return PLW_OK;
    PLW_TRY(plw_storage_begin_overwrite(range, queue));
    plw_status status =
        plw_fill(queue, plw_range_start(range), range.size, command->payload, width);
    plw_storage_end_overwrite(range, queue);
    return status;
}

typedef struct read_piece {
    plw_task task;
    plw_msg_result result;
    plw_staged staged;
} read_piece;

static void send_result(const plw_msg_result *result, const void *bytes, size_t size)
{
    plw_reply((plw_record){PLW_OP_result, result, sizeof *result, bytes, size});
}

static void send_staged_piece(plw_task *task)
{
    read_piece *piece = (read_piece *)task;
    send_result(&piece->result, piece->staged.bytes, piece->staged.size);
    if (piece->staged.slot)
        plw_staging_release(&piece->staged);
}

static plw_status send_piece(plw_queue *queue, plw_memory_ref from, size_t size,
                             plw_msg_result result)
{
    if (size > 0 && plw_can_go_direct(queue, size)) {
        /* Earlier pieces that were staged go first. */
        plw_tasks_progress();
        send_result(&result, plw_memory_address(from), size);
        return PLW_OK;
    }
    plw_staged staged = {.ready = plw_queue_end(queue)};
    if (size > 0)
        PLW_TRY(plw_staging_download(queue, from, size, &staged));
    read_piece *piece = plw_worker_allocate(sizeof *piece);
    *piece = (read_piece){{.run = send_staged_piece}, result, staged};
    plw_task_follow(&piece->task, staged.ready);
    plw_task_start(&piece->task);
    plw_tasks_progress();
    return PLW_OK;
}

plw_status plw_read(const plw_record *command, plw_msg_result first)
{
    plw_msg_read read = plw_decode_read(command);
    plw_range range;
    plw_queue *queue;
    PLW_TRY(plw_operand_find(read.storage, read.offset, read.size, read.stream, &range, &queue));
    PLW_TRY(plw_storage_begin_use(range.storage, queue));

    plw_status status;
    uint64_t done = 0;
    do {
        plw_msg_result result = first;
        result.offset += done;
        status = send_piece(queue, plw_memory_after(plw_range_start(range), done),
                            plw_next_piece(done, range.size), result);
        done += PLW_PIECE_SIZE;
    } while (status == PLW_OK && done < range.size);
    plw_storage_end_use(range.storage, queue);
    return status;
}

plw_status plw_on_read(const plw_record *command)
{
    plw_msg_read read = plw_decode_read(command);
    return plw_read(command, (plw_msg_result){.request = read.request, .total = read.size});
}

/* One end of a copy. */
typedef struct endpoint {
    plw_range range;
    plw_queue *queue;
} endpoint;

static plw_status copy_on_device(endpoint to, endpoint from)
{
    plw_work copy = {PLW_WORK_COPY, .transfer = {plw_range_start(to.range),
                                                 plw_range_start(from.range), to.range.size}};
    if (from.queue->device != to.queue->device)
        copy.transfer.peer = from.queue->device->native;
    PLW_TRY(plw_queue_follow(to.queue, plw_queue_end(from.queue)));
    PLW_TRY(plw_queue_submit(to.queue, &copy));
    return plw_queue_follow(from.queue, plw_queue_end(to.queue));
}

static plw_status copy_through_host(endpoint to, endpoint from)
{
    plw_memory_ref target = plw_range_start(to.range);
    plw_memory_ref source = plw_range_start(from.range);
    uint64_t size = to.range.size;
    if (from.queue->device->traits.host_addressable) {
        plw_point_await(plw_queue_end(from.queue));
        return plw_upload(to.queue, target, plw_memory_address(source), size);
    }

    plw_staged pieces[RELAY_DEPTH];
    plw_status status = PLW_OK;
    uint64_t started = 0;
    for (uint64_t finished = 0;; finished++) {
        while (status == PLW_OK && started < finished + RELAY_DEPTH &&
               started * PLW_PIECE_SIZE < size) {
            uint64_t offset = started * PLW_PIECE_SIZE;
            status =
                plw_staging_download(from.queue, plw_memory_after(source, offset),
                                     plw_next_piece(offset, size), &pieces[started % RELAY_DEPTH]);
            started += status == PLW_OK;
        }
        if (finished == started)
            return status;
        const plw_staged *piece = &pieces[finished % RELAY_DEPTH];
        plw_point_await(piece->ready);
        if (status == PLW_OK)
            status = plw_upload(to.queue, plw_memory_after(target, finished * PLW_PIECE_SIZE),
                                piece->bytes, piece->size);
        plw_staging_release(piece);
    }
}

plw_status plw_on_copy(const plw_record *command)
{
    plw_msg_copy copy = plw_decode_copy(command);
    endpoint to, from;
    PLW_TRY(
        plw_operand_find(copy.storage, copy.offset, copy.size, copy.stream, &to.range, &to.queue));
    PLW_TRY(plw_operand_find(copy.source, copy.source_offset, copy.size, copy.source_stream,
                             &from.range, &from.queue));
    if (copy.size == 0 || (copy.storage == copy.source && copy.offset == copy.source_offset))
        return PLW_OK;
    if (plw_ranges_overlap(to.range, from.range))
        return plw_fail_argument("the source and the target overlap");

    PLW_TRY(plw_storage_begin_use(from.range.storage, from.queue));
    PLW_TRY(plw_storage_begin_overwrite(to.range, to.queue));
    bool needs_host = !plw_devices_are_peers(to.queue->device, from.queue->device);
    plw_status status = (needs_host ? copy_through_host : copy_on_device)(to, from);
    plw_storage_end_use(from.range.storage, from.queue);
    plw_storage_end_overwrite(to.range, to.queue);
    return status;
}

/* A message gives a published file's name, and never its path. */
static plw_status fail_to_read(const plw_file_entry *file, const char *why)
{
    return plw_fail_argument("the published file \"%s\" cannot be read: %s", file->name, why);
}

static plw_status copy_from_file(const plw_file_entry *file, int descriptor, uint64_t file_offset,
                                 plw_range range, plw_queue *queue)
{
    static char bytes[PLW_PIECE_SIZE];
    struct stat now;
    if (fstat(descriptor, &now) != 0 || (uint64_t)now.st_size != file->size)
        return fail_to_read(file, "it has changed since it was published; connect again once the "
                                  "operator has reloaded the server");
    for (uint64_t done = 0; done < range.size;) {
        ssize_t size = pread(descriptor, bytes, PLW_MIN(range.size - done, sizeof bytes),
                             (off_t)(file_offset + done));
        if (size <= 0)
            return fail_to_read(file, size < 0 ? strerror(errno) : "it ends early");
        PLW_TRY(write_range(queue, (plw_range){range.storage, range.offset + done, size}, bytes));
        done += (uint64_t)size;
        plw_watch_kernels();
    }
    return PLW_OK;
}

plw_status plw_on_load_file(const plw_record *command)
{
    plw_msg_load_file load = plw_decode_load_file(command);
    plw_range range;
    plw_queue *queue;
    PLW_TRY(plw_operand_find(load.storage, load.offset, load.size, load.stream, &range, &queue));
    if (load.file >= plw_assignment.inventory->file_count)
        return plw_fail_argument("the server publishes no file at position %u", load.file);
    const plw_file_entry *file = &plw_assignment.inventory->files[load.file];
    if (plw_assignment.limits->is_file_withdrawn[load.file])
        return fail_to_read(file, "the operator has withdrawn or replaced it; connect again for "
                                  "the files that there are now");
    if (load.file_offset > file->size || load.size > file->size - load.file_offset)
        return fail_to_read(file, "the range is outside it");

    int descriptor = open(file->path, O_RDONLY | O_CLOEXEC);
    /* Confinement allows the file that was there when the worker began, and no later one. */
    if (descriptor < 0 && errno == EACCES)
        return fail_to_read(file,
                            "it has been replaced, or its permissions changed; connect again");
    if (descriptor < 0)
        return fail_to_read(file, strerror(errno));
    plw_status status = copy_from_file(file, descriptor, load.file_offset, range, queue);
    close(descriptor);
    return status;
}
