#include "native/worker/launch.h"

#include "native/worker/allocator.h"
#include "native/worker/commands.h"
#include "native/worker/compile.h"
#include "native/worker/failure.h"
#include "native/worker/reply.h"
#include "native/worker/streams.h"
#include "native/worker/submit.h"

#include <inttypes.h>

enum {
    POINTERS_MAX = PLW_ARGUMENT_BYTES_MAX / sizeof(uint64_t)
};

/* One launch is prepared at a time, and this is too large for the stack. */
static struct {
    _Alignas(64) char arguments[PLW_ARGUMENT_BYTES_MAX];
    plw_launch_pointer pointers[POINTERS_MAX];
    plw_storage *storages[POINTERS_MAX];
} scratch;

#define refuse(...) plw_fail(&plw_command_error, PLW_ERROR_LAUNCH_ERROR, __VA_ARGS__)

static plw_status check_extent(const char *name, const uint32_t extent[3], const uint32_t limit[3])
{
    for (size_t axis = 0; axis < 3; axis++) {
        if (extent[axis] == 0 || extent[axis] > limit[axis])
            return refuse("the %s's %c is %u, and the device takes 1 to %u", name, "xyz"[axis],
                          extent[axis], limit[axis]);
    }
    return PLW_OK;
}

static plw_status check_shape(const plw_device_info *device, const plw_launch *launch)
{
    PLW_TRY(check_extent("grid", launch->grid, device->max_grid));
    PLW_TRY(check_extent("block", launch->block, device->max_block));
    uint64_t threads = (uint64_t)launch->block[0] * launch->block[1] * launch->block[2];
    if (threads > device->max_threads_per_block)
        return refuse("the block has %" PRIu64 " threads, and the device takes %u", threads,
                      device->max_threads_per_block);
    if (launch->shared_bytes > device->max_shared_bytes)
        return refuse("it asks for %u bytes of shared memory, and the device has %u",
                      launch->shared_bytes, device->max_shared_bytes);
    return PLW_OK;
}

static plw_status check_cooperative(const plw_worker_device *device, plw_native_kernel *kernel,
                                    const plw_launch *launch)
{
    const plw_device_info *info = &device->entry->info;
    if (!info->attributes[PLW_ATTRIBUTE_COOPERATIVE_LAUNCH] || !device->backend->occupancy)
        return plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED, "%s has no cooperative launches",
                        device->text);
    uint32_t each;
    PLW_TRY(device->backend->occupancy(device->native, kernel,
                                       launch->block[0] * launch->block[1] * launch->block[2],
                                       launch->shared_bytes, &each, &plw_command_error));
    uint64_t blocks = (uint64_t)launch->grid[0] * launch->grid[1] * launch->grid[2];
    uint64_t most = (uint64_t)each * info->multi_processor_count;
    if (blocks > most)
        return refuse("the cooperative launch has %" PRIu64
                      " blocks, and the device holds %" PRIu64,
                      blocks, most);
    return PLW_OK;
}

static plw_status relocate(plw_queue *queue, const plw_launch *launch, const char *relocations,
                           uint32_t index, bool is_overwritten)
{
    plw_msg_relocation relocation;
    memcpy(&relocation, relocations + index * sizeof relocation, sizeof relocation);
    plw_range target;
    PLW_TRY(plw_range_find(relocation.storage, relocation.offset, relocation.size, &target));
    if ((uint64_t)relocation.position + sizeof(uint64_t) > launch->arguments_size)
        return plw_fail_argument("a pointer lies outside the arguments");
    if (target.storage->device != queue->device)
        return plw_fail_argument("a tensor is on %s, and the kernel is on %s",
                                 target.storage->device->text, queue->device->text);
    if (is_overwritten)
        plw_storage_forgo_zeroing(target);
    PLW_TRY(plw_storage_begin_use(target.storage, queue));

    plw_memory_ref start = plw_range_start(target);
    uint64_t address = (uintptr_t)start.memory + start.offset;
    memcpy(scratch.arguments + relocation.position, &address, sizeof address);
    scratch.pointers[index] = (plw_launch_pointer){relocation.position, start, target.size};
    scratch.storages[index] = target.storage;
    return PLW_OK;
}

static plw_status prepare(const plw_worker_module *module, const plw_msg_launch *request,
                          const plw_record *command, plw_prepared_launch *out)
{
    const plw_worker_device *device = module->device;
    const plw_signatures *signatures = &module->signatures;
    const plw_type *parameters =
        &signatures->types[signatures->kernels[request->kernel].parameters];
    plw_launch launch = {
        .grid = {request->grid[0], request->grid[1], request->grid[2]},
        .block = {request->block[0], request->block[1], request->block[2]},
        .shared_bytes = request->shared_bytes,
        .arguments = scratch.arguments,
        .arguments_size = parameters->size,
        .parameters = parameters->count > 0 ? &signatures->fields[parameters->first_field] : NULL,
        .parameter_count = parameters->count,
        .pointers = scratch.pointers,
        .pointer_count = request->relocation_count,
        .ticket = plw_failure_request(),
        .is_cooperative = request->is_cooperative,
    };
    uint64_t relocations_size = (uint64_t)launch.pointer_count * sizeof(plw_msg_relocation);
    if (launch.pointer_count > POINTERS_MAX || launch.arguments_size > PLW_ARGUMENT_BYTES_MAX ||
        command->payload_size != relocations_size + launch.arguments_size)
        return plw_fail_argument("the arguments do not have the size of the parameters");
    PLW_TRY(check_shape(&device->entry->info, &launch));
    if (launch.is_cooperative)
        PLW_TRY(check_cooperative(device, module->kernels[request->kernel], &launch));

    plw_queue *queue;
    PLW_TRY(plw_stream_find(module->device, request->stream, &queue));
    PLW_TRY(plw_workspace_provide(queue, module->kernels[request->kernel]));
    PLW_TRY(plw_storages_begin_unnamed_use(queue));
    memcpy(scratch.arguments, (const char *)command->payload + relocations_size,
           launch.arguments_size);
    for (uint32_t i = 0; i < launch.pointer_count; i++)
        PLW_TRY(relocate(queue, &launch, command->payload, i, i < request->overwritten_count));

    *out = (plw_prepared_launch){module, request->kernel, queue, launch, scratch.storages};
    return PLW_OK;
}

plw_status plw_launch_name_kernel(const plw_prepared_launch *prepared, plw_status status)
{
    /* A fault that surfaces here is an earlier kernel's. */
    if (status != PLW_OK && status != PLW_ERROR_DEVICE_FAULT)
        plw_error_prefix(&plw_command_error, "kernel %s",
                         prepared->module->signatures.kernels[prepared->kernel].name);
    return status;
}

plw_status plw_launch_prepare(const plw_record *command, plw_prepared_launch *out)
{
    plw_msg_launch request = plw_decode_launch(command);
    plw_worker_module *module;
    PLW_TRY(plw_worker_module_await(request.module, &module));
    if (request.kernel >= module->signatures.kernel_count)
        return plw_fail_argument("the module has no kernel at position %u", request.kernel);
    *out = (plw_prepared_launch){.module = module, .kernel = request.kernel};
    return plw_launch_name_kernel(out, prepare(module, &request, command, out));
}

plw_status plw_on_launch(const plw_record *command)
{
    plw_prepared_launch prepared;
    PLW_TRY(plw_launch_prepare(command, &prepared));
    plw_work work = {PLW_WORK_LAUNCH,
                     .kernels = {prepared.module->kernels[prepared.kernel], &prepared.launch}};
    plw_status status = plw_queue_submit_kernels(prepared.queue, &work);
    PLW_TRY(plw_launch_name_kernel(&prepared, status));
    for (uint32_t i = 0; i < prepared.launch.pointer_count; i++)
        plw_storage_end_use(prepared.storages[i], prepared.queue);
    return PLW_OK;
}

plw_status plw_on_occupancy(const plw_record *command)
{
    plw_msg_occupancy ask = plw_decode_occupancy(command);
    plw_worker_module *module;
    PLW_TRY(plw_worker_module_await(ask.module, &module));
    if (ask.kernel >= module->signatures.kernel_count)
        return plw_fail_argument("the module has no kernel at position %u", ask.kernel);
    const plw_worker_device *device = module->device;
    if (!device->backend->occupancy)
        return plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED, "%s cannot tell", device->text);
    uint32_t blocks[PLW_BLOCK_WARPS_MAX];
    for (uint32_t warps = 1; warps <= PLW_COUNT(blocks); warps++)
        PLW_TRY(device->backend->occupancy(device->native, module->kernels[ask.kernel],
                                           warps * device->entry->info.warp_size, ask.shared_bytes,
                                           &blocks[warps - 1], &plw_command_error));
    plw_reply_result(ask.request, blocks, sizeof blocks);
    return PLW_OK;
}
