#include "native/worker/module.h"

#include "native/ipc/control.h"
#include "native/support/memfile.h"
#include "native/worker/device.h"
#include "native/worker/failure.h"
#include "native/worker/reply.h"

#include <errno.h>
#include <stdlib.h>
#include <unistd.h>

/* Every module has a little data of the compiler's own, which should not cost a session the last
 * tensor that its limit allows. So this much, of all its modules together, is not charged. */
enum {
    UNCHARGED_VARIABLE_BYTES = 64 << 10
};

static struct modules {
    plw_list jobs; /* those being compiled */
    size_t job_count;
    uint64_t last_job;
    uint64_t uncharged_bytes;
} modules;

void plw_modules_init(void)
{
    modules = (struct modules){0};
    plw_list_init(&modules.jobs);
}

size_t plw_modules_compiling(void)
{
    return modules.job_count;
}

static void refund_variables(plw_worker_module *module)
{
    plw_pool_refund_runtime(module->device, module->charged_bytes);
    modules.uncharged_bytes -= module->uncharged_bytes;
    module->uncharged_bytes = 0;
}

static void unload(plw_task *task)
{
    plw_worker_module *module = (plw_worker_module *)task;
    plw_burst_begin_loading(module->device);
    if (module->is_loaded)
        module->device->backend->unload_module(module->device->native, module->native);
    plw_burst_end_loading();
    plw_pool_release_runtime(module->device, module->charged_bytes);
    plw_signatures_free(&module->signatures);
    free((void *)module->kernels);
}

void plw_worker_module_release(plw_worker_module *module)
{
    if (--module->references > 0)
        return;
    plw_worker_device *device = module->device;
    refund_variables(module);
    if (module->is_loaded && device->traits.synchronizes) {
        plw_task_start_when_idle(&module->unloading, device, false);
        return;
    }
    if (module->kernels)
        plw_task_follow_device(&module->unloading, device);
    plw_task_start(&module->unloading);
}

static void release_module(void *object)
{
    plw_worker_module_release(object);
}

const plw_object_class plw_module_class = {"module", release_module};

plw_status plw_worker_module_find(plw_wire_handle handle, plw_worker_module **out)
{
    *out = plw_objects_find(handle, &plw_module_class);
    if (!*out)
        return PLW_ERROR_INVALID_ARGUMENT;
    return (*out)->kernels ? PLW_OK : plw_fail_argument("the module is not compiled");
}

static plw_status submit_job(const plw_worker_device *device, const plw_buffer *input)
{

    plw_record job = PLW_MESSAGE(compile_job, ++modules.last_job, device->position);
    int file = plw_memfile_from("placewire-source", input->bytes, input->size);
    bool sent = file >= 0 && plw_control_send(PLW_WORKER_CONTROL_FD, job, &file, 1, true);
    if (!sent)
        plw_error_set(&plw_command_error, PLW_ERROR_SERVER_BUSY,
                      "the source cannot be handed over: %s", strerror(errno));
    if (file >= 0)
        close(file);
    return sent ? PLW_OK : PLW_ERROR_SERVER_BUSY;
}

plw_status plw_worker_module_start(plw_worker_device *device, const plw_buffer *input,
                                   plw_worker_module **out)
{
    PLW_TRY(submit_job(device, input));

    plw_worker_module *module = plw_worker_allocate(sizeof *module);
    module->unloading.run = unload;
    module->device = device;
    module->job = modules.last_job;
    module->references = 2;
    module->is_pending = true;
    plw_list_append(&modules.jobs, &module->job_link);
    modules.job_count++;
    *out = module;
    return PLW_OK;
}

static plw_status load_code(plw_worker_module *module, plw_record code, plw_error *error)
{
    const plw_worker_device *device = module->device;
    char *aligned = plw_worker_allocate(code.payload_size + 1);
    memcpy(aligned, code.payload, code.payload_size);
    plw_status status = device->backend->load_module(device->native, aligned, code.payload_size,
                                                     &module->native, error);
    free(aligned);
    module->is_loaded = status == PLW_OK;
    return status;
}

static plw_status find_kernels(plw_worker_module *module, plw_error *error)
{
    const plw_worker_device *device = module->device;
    uint32_t count = module->signatures.kernel_count;
    plw_native_kernel **kernels = plw_worker_allocate(count * sizeof(plw_native_kernel *));
    plw_status status = PLW_OK;
    for (uint32_t i = 0; i < count && status == PLW_OK; i++)
        status = device->backend->find_kernel(device->native, module->native,
                                              &module->signatures.kernels[i], &kernels[i], error);
    if (status == PLW_OK)
        module->kernels = kernels;
    else
        free((void *)kernels);
    return status;
}

static plw_status read_outcome(const plw_record *compiled, plw_error *error)
{
    plw_msg_compiled fields = plw_decode_compiled(compiled);
    *error = fields.status == PLW_OK ? (plw_error){0}
                                     : plw_record_error(compiled, fields.status, fields.reason);
    return error->status;
}

/* The record that ends a compiler's output. */
static plw_status read_summary(const plw_buffer *output, plw_msg_compiled *summary,
                               plw_error *error)
{
    plw_reader reader = {output->bytes, output->size};
    plw_record last = {0};
    while (plw_reader_next(&reader, &last) && last.opcode != PLW_OP_compiled)
        continue;
    if (last.opcode != PLW_OP_compiled)
        return plw_fail(error, PLW_ERROR_COMPILE_ERROR, "the compiler's output is incomplete");
    *summary = plw_decode_compiled(&last);
    return read_outcome(&last, error);
}

static plw_status load(plw_worker_module *module, const plw_buffer *output, plw_error *error)
{
    plw_record signatures = plw_find_part(output->bytes, output->size, PLW_PART_SIGNATURES);
    PLW_TRY(plw_signatures_decode(signatures.payload, signatures.payload_size, &module->signatures,
                                  error));
    PLW_TRY(load_code(module, plw_find_part(output->bytes, output->size, PLW_PART_CODE), error));
    return find_kernels(module, error);
}

static void append_resources(const plw_worker_module *module, plw_buffer *answer)
{
    const plw_worker_device *device = module->device;
    plw_buffer records = {0};
    for (uint32_t i = 0; i < module->signatures.kernel_count && device->backend->describe_kernel;
         i++) {
        plw_kernel_resources used = {0};
        plw_error ignored;
        device->backend->describe_kernel(device->native, module->kernels[i], &used, &ignored);
        plw_record_append(&records, PLW_MESSAGE(resources, used.registers, used.static_shared_bytes,
                                                used.local_bytes, used.max_threads_per_block));
    }
    plw_record_append(answer, plw_with_payload(PLW_MESSAGE(part, .kind = PLW_PART_RESOURCES),
                                               records.bytes, records.size));
    answer->failed |= records.failed;
    plw_buffer_free(&records);
}

static void answer_compile(const plw_worker_module *module, const plw_buffer *output,
                           const plw_error *outcome)
{
    uint64_t request = module->request;
    plw_record log = plw_find_part(output->bytes, output->size, PLW_PART_LOG);
    plw_buffer answer = {0};
    if (outcome->status == PLW_OK && module->is_program) {
        plw_record_append(&answer, log);
        plw_record_append(&answer, plw_find_part(output->bytes, output->size, PLW_PART_CODE));
    } else if (outcome->status == PLW_OK) {
        plw_record_append(&answer, log);
        plw_record_append(&answer, plw_find_part(output->bytes, output->size, PLW_PART_SIGNATURES));
        append_resources(module, &answer);
    } else {
        plw_buffer_printf(&answer, "%s%s%.*s", outcome->message, log.payload_size > 0 ? "\n" : "",
                          (int)log.payload_size, (const char *)log.payload);
    }
    if (answer.failed)
        plw_reply_failure(request, &(plw_error){PLW_ERROR_OUT_OF_MEMORY}, "out of host memory");
    else if (outcome->status == PLW_OK)
        plw_reply_result(request, answer.bytes, answer.size);
    else
        plw_reply_failure(request, outcome, plw_buffer_text(&answer));
    plw_buffer_free(&answer);
}

static void keep_outcome(plw_worker_module *module, const plw_buffer *output,
                         const plw_error *outcome)
{
    plw_record log = plw_find_part(output->bytes, output->size, PLW_PART_LOG);
    module->outcome = *outcome;
    if (outcome->status != PLW_OK && log.payload_size > 0)
        (void)plw_fail_because(&module->outcome, outcome->reason, outcome->status, "%s\n%.*s",
                               outcome->message, (int)log.payload_size, (const char *)log.payload);
}

/* A compiler's output on its way to the device. It may be loaded while a command waits, so it
 * leaves plw_command_error alone. */
typedef struct arrival {
    plw_task task;
    plw_worker_module *module;
    plw_buffer output;
    plw_msg_compiled summary;
    plw_error outcome;
} arrival;

static void conclude(arrival *arrived)
{
    plw_worker_module *module = arrived->module;
    if (arrived->outcome.status == PLW_ERROR_DEVICE_FAULT)
        plw_worker_abort_because(arrived->outcome.reason, arrived->outcome.status,
                                 arrived->outcome.message);
    if (module->request == 0)
        keep_outcome(module, &arrived->output, &arrived->outcome);
    else
        answer_compile(module, &arrived->output, &arrived->outcome);
    plw_buffer_free(&arrived->output);
    module->is_pending = false;
    /* Its handle stays until the client frees it, but its memory need not. */
    if (!module->kernels && !module->is_loaded) {
        refund_variables(module);
        plw_pool_release_runtime(module->device, module->charged_bytes);
        module->charged_bytes = 0;
    }
    plw_worker_module_release(module);
}

static plw_status charge_variables(arrival *arrived)
{
    plw_worker_module *module = arrived->module;
    if (module->charged_bytes + module->uncharged_bytes > 0)
        return PLW_OK;
    uint64_t size = arrived->summary.variable_bytes;
    uint64_t uncharged = PLW_MIN(size, UNCHARGED_VARIABLE_BYTES - modules.uncharged_bytes);
    if (plw_pool_charge_runtime(module->device, size - uncharged, &arrived->outcome) != PLW_OK)
        return plw_error_prefix(&arrived->outcome, "the module's variables");
    module->charged_bytes = size - uncharged;
    module->uncharged_bytes = uncharged;
    modules.uncharged_bytes += uncharged;
    return PLW_OK;
}

static void load_arrival(plw_task *task)
{
    arrival *arrived = (arrival *)task;
    arrived->outcome.status = charge_variables(arrived);
    if (arrived->outcome.status == PLW_OK) {
        plw_burst_begin_loading(arrived->module->device);
        arrived->outcome.status = load(arrived->module, &arrived->output, &arrived->outcome);
        plw_burst_end_loading();
    }
    conclude(arrived);
}

static plw_status receive_output(const plw_control_message *message, arrival *arrived)
{
    PLW_TRY(read_outcome(&message->record, &arrived->outcome));
    if (!plw_memfile_read(message->descriptors[0], &arrived->output))
        return plw_fail_memory(&arrived->outcome);
    return read_summary(&arrived->output, &arrived->summary, &arrived->outcome);
}

static void finish_job(plw_worker_module *module, const plw_control_message *message)
{
    plw_list_remove(&module->job_link);
    modules.job_count--;

    arrival *arrived = plw_worker_allocate(sizeof *arrived);
    arrived->task.run = load_arrival;
    arrived->module = module;
    if (receive_output(message, arrived) != PLW_OK || module->is_program) {
        conclude(arrived);
        free(arrived);
    } else if (module->device->traits.synchronizes || charge_variables(arrived) != PLW_OK) {
        /* What unfinished work still holds may be the room that the variables need. */
        plw_task_start_when_idle(&arrived->task, module->device, true);
    } else {
        plw_task_start(&arrived->task);
    }
}

bool plw_modules_progress(void)
{
    plw_control_message message;
    if (modules.job_count == 0 ||
        plw_control_receive(PLW_WORKER_CONTROL_FD, &message, false) != PLW_CONTROL_RECEIVED)
        return false;
    PLW_LIST_EACH (at, &modules.jobs) {
        plw_worker_module *module = PLW_CONTAINER(at, plw_worker_module, job_link);
        if (module->job == plw_decode_compiled(&message.record).job) {
            finish_job(module, &message);
            break;
        }
    }
    plw_control_close_descriptors(&message);
    return true;
}
