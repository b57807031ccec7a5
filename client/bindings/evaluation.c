/* The exports of evaluation.def. */
#include "client/bindings/exports.h"
#include "client/core/replay.h"
#include "client/cuda/addresses.h"
#include "client/cuda/image.h"
#include "client/cuda/memory.h"
#include "client/cuda/output.h"

#define INSIST(call) OK(plw_cudart_insist(call))

typedef struct buffer {
    plw_tensor tensor;
    plw_address address;
} buffer;

/* Of a buffer. */
typedef struct part {
    plw_tensor tensor;
    uint64_t offset;
    uint64_t size;
} part;

typedef struct turn {
    plw_tensor joint;
    plw_tensor own;
    uint64_t size;
} turn;

typedef struct notes {
    bool has_read_back;
    plw_error refusal;
} notes;

typedef struct reading {
    plw_request request;
    size_t size;
    char bytes[];
} reading;

static plw_address *arguments;
static size_t argument_count;
static plw_recording *recordings;
static size_t recording_count;
static turn present_turn;
static plw_module own_kernels;

static const plw_device_properties *begin_evaluation(void)
{
    cudart.device_count = 1;
    cudart.is_solution = cudart.ends_at_fault = true;
    return plw_cudart_properties(0);
}

static plw_program *build_solution(const char *source)
{
    plw_source_file entry = {"entry.c", source + strlen(source) + 1};
    const char *define = entry.text + strlen(entry.text) + 1;
    plw_build_options options = {sizeof options,    "solution.cu",     .defines = &define,
                                 .define_count = 1, .sources = &entry, .source_count = 1};
    plw_program *program;
    plw_cudart_insist(plw_program_build(cudart.devices[0], source, &options, &program));
    return program;
}

static uint32_t device_position(void)
{
    uint32_t position;
    plw_cudart_insist(plw_context_device(cudart.devices[0], &position));
    return position;
}

static plw_status await_device(void)
{
    plw_output_release();
    return plw_context_synchronize(cudart.devices[0]);
}

static plw_status await_server(void)
{
    plw_request request;
    PLW_TRY(plw_session_ping_start(cudart.session, &request));
    return plw_request_wait(request);
}

static void hold_device(void)
{
    plw_cudart_insist(
        plw_session_queue(cudart.session, PLW_MESSAGE(hold, device_position(), .whole_device = 1)));
}

static notes take_notes(void)
{
    notes taken = {cudart.has_read_back, cudart.refusal};
    cudart.has_read_back = false;
    cudart.refusal = (plw_error){0};
    return taken;
}

static plw_status create_buffer(int64_t size, buffer *out)
{
    PLW_TRY(plw_tensor_zeros(cudart.devices[0], PLW_DTYPE_UINT8, 1, &size, &out->tensor));
    return plw_tensor_expose(out->tensor, size, &out->address);
}

static plw_status create_joint(plw_msg_create_joint asked, buffer *out)
{
    plw_session *session = cudart.session;
    plw_context cpu;
    uint32_t device;
    plw_object *storage;
    plw_request request;
    PLW_TRY(plw_session_context(session, "cpu", &cpu));
    PLW_TRY(plw_context_device(cpu, &device));
    PLW_TRY(plw_storage_create(session, device, asked.size, &storage));
    asked.device = device;
    asked.storage = storage->id;
    plw_record command = {PLW_OP_create_joint, &asked, .fields_size = sizeof asked};
    plw_cudart_insist(plw_request_ask(session, command, plw_deliver_u64, &out->address, &request));
    plw_cudart_insist(plw_tensor_adopt(session, storage, PLW_DTYPE_UINT8, 1,
                                       &(int64_t){(int64_t)asked.size}, &out->tensor));
    plw_status status = plw_request_wait(request);
    if (status != PLW_OK)
        plw_cudart_insist(plw_tensor_free(out->tensor));
    return status;
}

static uint64_t storage_of(plw_tensor tensor)
{
    plw_extent extent;
    plw_cudart_insist(plw_tensor_locate(cudart.session, tensor, &extent));
    return extent.storage;
}

/* The caller frees it. */
static plw_tensor view_of(part wanted)
{
    plw_tensor view;
    plw_cudart_insist(plw_tensor_slice(wanted.tensor, (int64_t)wanted.offset,
                                       (int64_t)(wanted.offset + wanted.size), &view));
    return view;
}

static void fill_part(part target, uint8_t byte)
{
    plw_tensor view = view_of(target);
    plw_cudart_insist(plw_tensor_fill(view, PLW_CURRENT_STREAM, plw_value_uint(byte)));
    plw_cudart_insist(plw_tensor_free(view));
}

static void copy_part(part target, part source)
{
    plw_tensor to = view_of(target), from = view_of(source);
    plw_cudart_insist(plw_tensor_copy(to, from, PLW_CURRENT_STREAM));
    plw_cudart_insist(plw_tensor_free(to));
    plw_cudart_insist(plw_tensor_free(from));
}

/* As a variable it outlives the solution's cudaFree. */
static void add_argument(part inside, plw_address buffer_address)
{
    plw_address start = buffer_address + inside.offset;
    plw_memory_add_view(view_of(inside), start, inside.size, 0);
    *PLW_APPEND(arguments, argument_count) = start;
}

static void free_arguments(void)
{
    for (size_t i = 0; i < argument_count; i++)
        plw_memory_remove_variable(arguments[i]);
    argument_count = 0;
}

/* A solution's streams need not follow the default one, and so the copy has a hold on both sides.
 */
static void copy_for_turn(plw_tensor to, plw_tensor from)
{
    if (to.id == from.id)
        return;
    hold_device();
    copy_part((part){to, 0, present_turn.size}, (part){from, 0, present_turn.size});
    hold_device();
}

static void begin_turn(turn begun)
{
    present_turn = begun;
    copy_for_turn(begun.own, begun.joint);
}

static void give_back(plw_tensor joint)
{
    plw_cudart_insist(plw_session_queue(cudart.session, PLW_MESSAGE(give_back, storage_of(joint))));
    plw_cudart_insist(plw_session_flush(cudart.session));
}

/* The turn ends on the server, and so lasts no round trip longer than its work. */
static void end_turn(void)
{
    plw_request done;
    plw_context holder;
    plw_output_release();
    copy_for_turn(present_turn.joint, present_turn.own);
    hold_device();
    plw_cudart_insist(plw_session_context(cudart.session, "cpu", &holder));
    plw_cudart_insist(plw_context_synchronize_start(holder, &done));
    give_back(present_turn.joint);
    plw_cudart_insist(plw_request_wait(done));
}

/* One that cannot be replayed, as when it freed older memory that it uses, counts as a refusal. */
static void end_recording(void)
{
    plw_replay_plan plan;
    plw_recording recording = recordings[recording_count - 1];
    plw_cudart_insist(plw_recording_end(recording));
    plw_cudart_check(plw_replay_make_plan(cudart.session, recording, NULL, &plan));
}

static void free_recordings(void)
{
    for (size_t i = 0; i < recording_count; i++)
        plw_cudart_insist(plw_recording_free(recordings[i]));
    recording_count = 0;
}

static plw_status time_recording(bool flush_cache, plw_timing *out)
{
    plw_benchmark_options options = {sizeof options, PLW_NO_WARMUP, .max_runs = 1,
                                     .flush_cache = flush_cache};
    plw_request timed;
    PLW_TRY(plw_context_benchmark_start(cudart.devices[0], recordings[recording_count - 1],
                                        &options, out, &timed));
    end_turn();
    return plw_request_wait(timed);
}

static void set_lockstep(bool is_on)
{
    cudart.session->requests.is_in_lockstep = is_on;
    cudart.session->requests.lockstep_device = device_position();
}

static uint64_t last_request(void)
{
    uint64_t latest = cudart.session->requests.latest;
    return latest == cudart.request_before_work ? 0 : latest;
}

static plw_status launch_kernel(const char *argument, size_t size, uint32_t blocks,
                                uint32_t threads)
{
    plw_kernel kernel;
    PLW_TRY(plw_module_kernel(own_kernels, argument + size, &kernel));
    plw_launch_options options = {sizeof options, .grid = {blocks, 1, 1}, .block = {threads, 1, 1}};
    plw_buffer payload = {.bytes = (char *)argument, .size = size};
    return plw_kernel_launch_packed(kernel, &options, false, &payload);
}

/* Without the grant the device stays shared, and a timing says whether that mattered. */
static void reserve_device(bool is_reserved)
{
    plw_request request;
    plw_cudart_insist(plw_context_reserve_start(cudart.devices[0], is_reserved, &request));
    plw_request_abandon(request);
}

static reading *create_reading(size_t size)
{
    reading *created = plw_cudart_allocate(sizeof *created + size);
    created->size = size;
    return created;
}

static reading *start_read(plw_tensor tensor, uint64_t offset, size_t size)
{
    reading *started = create_reading(size);
    plw_cudart_insist(plw_tensor_read_start(tensor, PLW_CURRENT_STREAM, offset, started->bytes,
                                            size, &started->request));
    return started;
}

static reading *start_recall(plw_tensor joint)
{
    reading *started = create_reading(sizeof(uint64_t));
    plw_cudart_insist(plw_request_ask(cudart.session, PLW_MESSAGE(recall, 0, storage_of(joint)),
                                      plw_deliver_u64, started->bytes, &started->request));
    return started;
}

static reading *finish_reading(reading *started)
{
    plw_cudart_insist(plw_request_wait(started->request));
    return started;
}

#include "client/bindings/evaluation.def"
