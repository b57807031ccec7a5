#include "native/worker/compile.h"

#include "native/worker/commands.h"
#include "native/worker/device_open.h"
#include "native/worker/failure.h"
#include "native/worker/wait.h"

#include <inttypes.h>

/* For the next compile or build. */
static struct parts {
    plw_buffer records;
    uint64_t source_size; /* of their payloads */
} parts;

void plw_compile_init(void)
{
    parts = (struct parts){0};
}

plw_status plw_on_part(const plw_record *command)
{
    plw_msg_part part = plw_decode_part(command);
    plw_buffer *input = &parts.records;
    if (part.kind == PLW_PART_SOURCE && !part.continues) {
        plw_buffer_clear(input);
        parts.source_size = 0;
    }
    /* The compile command reports it. */
    parts.source_size += command->payload_size;
    if (input->size + plw_record_size(command) > PLW_COMPILE_INPUT_MAX + PLW_MESSAGE_MAX)
        parts.source_size = plw_assignment.limits->source_bytes + 1;
    input->failed |= parts.source_size > plw_assignment.limits->source_bytes;
    plw_record_append(input, *command);
    return PLW_OK;
}

static plw_status check_runs_kernels(const plw_worker_device *device)
{
    const char *why = "";
    if (*device->entry->info.language)
        return PLW_OK;
    if (!plw_assignment.view.runs_kernels)
        why = ", because this server cannot confine them (confinement.mode)";
    else if (!plw_view_runs_kernels_on(&plw_assignment.view, device->entry))
        why = plw_assignment.inventory->device_count == 1
                  ? " for this token, whose devices leave it out"
                  : " for this token, which lacks the grant cpu_kernels";
    return plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED, "%s runs no kernels%s", device->text,
                    why);
}

static plw_status start_job(plw_worker_device *device, const plw_buffer *input,
                            plw_worker_module **out)
{
    PLW_TRY(check_runs_kernels(device));
    if (input->failed)
        return plw_fail_memory(&plw_command_error);
    while (plw_modules_compiling() == PLW_WORKER_JOBS_MAX)
        plw_worker_idle(false);
    return plw_worker_module_start(device, input, out);
}

static plw_status start_requested_job(uint64_t request, uint32_t position, plw_worker_module **out)
{
    plw_worker_device *device;
    if (parts.source_size > plw_assignment.limits->source_bytes)
        return plw_fail(&plw_command_error, PLW_ERROR_QUOTA_EXCEEDED,
                        "the source and its headers are larger than the limit of %" PRIu64
                        " bytes (limits.source_bytes)",
                        plw_assignment.limits->source_bytes);
    PLW_TRY(plw_device_get(position, &device));
    PLW_TRY(start_job(device, &parts.records, out));
    (*out)->request = request;
    return PLW_OK;
}

static plw_status drop_parts(plw_status status)
{
    plw_buffer_free(&parts.records);
    parts.source_size = 0;
    return status;
}

/* For a module that no request waits for. */
static plw_status await_outcome(const plw_worker_module *module)
{
    while (module->is_pending)
        plw_worker_idle(false);
    if (module->kernels)
        return PLW_OK;
    plw_command_error = module->outcome;
    return plw_command_error.status;
}

plw_status plw_worker_module_build(plw_worker_device *device, const char *source,
                                   plw_worker_module **out)
{
    plw_buffer input = {0};
    plw_worker_module *module;
    plw_record_append(&input, plw_with_text(PLW_MESSAGE(part, .kind = PLW_PART_SOURCE), source));
    plw_status status = start_job(device, &input, &module);
    plw_buffer_free(&input);
    PLW_TRY(status);

    status = await_outcome(module);
    if (status == PLW_OK)
        *out = module;
    else
        plw_worker_module_release(module);
    return status;
}

plw_status plw_worker_module_await(plw_wire_handle handle, plw_worker_module **out)
{
    plw_worker_module *module = plw_objects_find(handle, &plw_module_class);
    if (module && module->request == 0)
        PLW_TRY(await_outcome(module));
    return plw_worker_module_find(handle, out);
}

plw_status plw_on_compile(const plw_record *command)
{
    plw_msg_compile compile = plw_decode_compile(command);
    plw_worker_module *module;
    plw_status status = plw_objects_claim(compile.module);
    if (status == PLW_OK)
        status = start_requested_job(compile.request, compile.device, &module);
    if (status == PLW_OK)
        plw_objects_bind(compile.module, &plw_module_class, module);
    return drop_parts(status);
}

plw_status plw_on_build(const plw_record *command)
{
    plw_msg_build build = plw_decode_build(command);
    if (build.format < PLW_PROGRAM_VERSION)
        return drop_parts(plw_fail(&plw_command_error, PLW_ERROR_UNSUPPORTED,
                                   "this client is too old to run the programs that this server "
                                   "builds, whose host code is 64-bit; upgrade the client"));
    plw_worker_module *module;
    plw_status status = start_requested_job(build.request, build.device, &module);
    if (status == PLW_OK) {
        module->is_program = true;
        plw_worker_module_release(module);
    }
    return drop_parts(status);
}
