#include "native/worker/call.h"

#include "native/worker/allocator.h"
#include "native/worker/commands.h"
#include "native/worker/device_open.h"
#include "native/worker/failure.h"
#include "native/worker/streams.h"
#include "native/worker/submit.h"

#include <inttypes.h>

static plw_status submit_with(plw_queue *queue, const plw_call *call, void *scratch)
{
    return plw_queue_submit_kernels(queue, &(plw_work){PLW_WORK_CALL, .routine = {call, scratch}});
}

/* Scratch memory is the pool's, so it counts as a tensor does. The queue's next call can have it.
 */
static plw_status submit_with_scratch(plw_queue *queue, const plw_call *call, uint64_t size)
{
    plw_block *block;
    if (plw_allocate_block(queue, size, &block) != PLW_OK)
        return plw_error_prefix(&plw_command_error, "the library's workspace");
    plw_status status = submit_with(queue, call, plw_memory_address(block->start));
    block->is_zeroed = false;
    block->busy_until = plw_queue_end(queue);
    plw_pool_give_back(queue->device, block, size, false);
    return status;
}

/* A plan takes its memory as it is made, so it is counted first. */
static plw_status charge_plans(plw_queue *queue, const plw_call *call)
{
    plw_worker_device *device = queue->device;
    if (!device->backend->plans_size)
        return PLW_OK;
    uint64_t before = device->pool.plans_charged;
    uint64_t after = device->backend->plans_size(device->native, queue->native, call);
    if (after < before) {
        plw_pool_uncharge_runtime(device, before - after);
    } else if (after > before &&
               plw_pool_charge_runtime(device, after - before, &plw_command_error) != PLW_OK) {
        plw_empty_cache(device);
        if (plw_pool_charge_runtime(device, after - before, &plw_command_error) != PLW_OK)
            return plw_error_prefix(&plw_command_error, "the library's plan");
    }
    device->pool.plans_charged = after;
    return PLW_OK;
}

plw_status plw_call_submit(plw_queue *queue, const plw_call *call)
{
    const plw_worker_device *device = queue->device;
    uint64_t scratch_size = 0;
    PLW_TRY(charge_plans(queue, call));
    PLW_TRY(device->backend->plan_call(device->native, queue->native, call, &scratch_size,
                                       &plw_command_error));
    if (plw_routine_find(call->routine)->library == PLW_LIBRARY_BLAS)
        PLW_TRY(plw_workspace_provide(queue, NULL));
    return scratch_size > 0 ? submit_with_scratch(queue, call, scratch_size)
                            : submit_with(queue, call, NULL);
}

/* Puts an address in place of the storage and the offset. */
static plw_status find_operand(const plw_worker_device *device, const plw_operand *operand,
                               plw_pointer *pointer, plw_storage **storage)
{
    plw_pointer given = *pointer;
    *pointer = (plw_pointer){0};
    *storage = NULL;
    if (operand->size == 0)
        return PLW_OK;
    plw_range range;
    PLW_TRY(plw_range_find(given.storage, given.position, operand->size, &range));
    if (range.storage->device != device && !range.storage->mapping)
        return plw_fail_argument("it is on %s, and the stream is on %s",
                                 range.storage->device->text, device->text);
    *pointer = plw_range_pointer(range);
    *storage = range.storage;
    if (pointer->position % operand->alignment != 0)
        return plw_fail_argument("it is not aligned to %" PRIu32 " bytes", operand->alignment);
    return PLW_OK;
}

static plw_status run(plw_queue *queue, plw_call *call)
{
    plw_survey survey;
    plw_storage *storages[PLW_OPERANDS_MAX];
    PLW_TRY(plw_call_survey(call, &survey, &plw_command_error));
    if (!survey.writes)
        return PLW_OK;
    for (size_t i = 0; i < survey.operand_count; i++) {
        const plw_operand *operand = &survey.operands[i];
        plw_status status =
            find_operand(queue->device, operand, plw_operand_in(call, operand), &storages[i]);
        if (status != PLW_OK) {
            plw_error_prefix(&plw_command_error, "%s", operand->name);
            return status;
        }
    }

    if (survey.has_tables)
        PLW_TRY(plw_storages_begin_unnamed_use(queue));
    for (size_t i = 0; i < survey.operand_count; i++) {
        if (storages[i])
            PLW_TRY(plw_storage_begin_use(storages[i], queue));
    }
    PLW_TRY(plw_call_submit(queue, call));
    for (size_t i = 0; i < survey.operand_count; i++) {
        if (storages[i])
            plw_storage_end_use(storages[i], queue);
    }
    return PLW_OK;
}

plw_status plw_on_call(const plw_record *command)
{
    plw_msg_call request = plw_decode_call(command);
    const plw_routine_info *routine = plw_routine_find(request.routine);
    if (!routine || command->payload_size != routine->form_size)
        return plw_fail_argument("this server has no routine %" PRIu32 " of that form",
                                 request.routine);
    plw_worker_device *device;
    plw_queue *queue;
    PLW_TRY(plw_device_get(request.device, &device));
    PLW_TRY(plw_stream_find(device, request.stream, &queue));
    if (!device->backend->run_call)
        return plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED, "%s has no libraries",
                        device->text);

    plw_call call = {request.routine, request.has_device_scalars != 0};
    memcpy(&call.as, command->payload, command->payload_size);
    plw_status status = run(queue, &call);
    /* A fault that surfaces here is an earlier kernel's. */
    if (status != PLW_OK && status != PLW_ERROR_DEVICE_FAULT)
        plw_error_prefix(&plw_command_error, "%s", routine->name);
    return status;
}
