/* A worker's commands, with a part for each batch. A compile gives back its own parts, so the input
 * chooses the signatures too. */
#include "native/ipc/control.h"
#include "native/support/memfile.h"
#include "native/worker/commands.h"
#include "native/worker/failure.h"
#include "native/worker/gateway.h"
#include "native/worker/wait.h"
#include "tests/fuzz/fuzz.h"
#include "tests/fuzz/heap.h"
#include "tests/fuzz/pages.h"

#include <setjmp.h>
#include <unistd.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum {
    /* A replay may ask for any number of iterations. */
    STEPS_MAX = 2000
};

static jmp_buf process_end;
static size_t steps;
static int outputs[PLW_WORKER_JOBS_MAX];
static uint64_t jobs_started, jobs_finished;
static plw_grant grant;

REPLACEMENT(void, _exit, int status)
{
    longjmp(process_end, 1);
}

static void count_step(void)
{
    if (++steps > STEPS_MAX)
        longjmp(process_end, 1);
}

static void compile(int source)
{
    plw_buffer parts = {0};
    plw_memfile_read(source, &parts);
    plw_record_append(&parts, PLW_MESSAGE(compiled, .status = PLW_OK));
    outputs[jobs_started++ % PLW_WORKER_JOBS_MAX] =
        plw_memfile_from("output", parts.bytes, parts.size);
    plw_buffer_free(&parts);
}

REPLACEMENT(bool, plw_control_send, int socket, plw_record record, const int *descriptors,
            size_t count, bool may_block)
{
    if (record.opcode == PLW_OP_compile_job)
        compile(descriptors[0]);
    if (record.opcode == PLW_OP_claim)
        grant.amount = plw_decode_claim(&record).amount;
    return true;
}

REPLACEMENT(plw_control_result, plw_control_receive, int socket, plw_control_message *out,
            bool may_block)
{
    int output = outputs[jobs_finished++ % PLW_WORKER_JOBS_MAX];
    *out = (plw_control_message){.descriptors = {output, -1, -1, -1}};
    plw_record compiled = PLW_MESSAGE(compiled, jobs_finished, PLW_OK);
    plw_record_write(&compiled, out->bytes);
    plw_reader_next(&(plw_reader){out->bytes, plw_record_size(&compiled)}, &out->record);
    return PLW_CONTROL_RECEIVED;
}

REPLACEMENT(const plw_grant *, plw_channel_await_grant, const plw_channel *channel, uint64_t serial)
{
    return &grant;
}

REPLACEMENT(bool, plw_channel_sleep, const plw_channel *channel, uint32_t microseconds)
{
    count_step();
    return true;
}

REPLACEMENT(bool, plw_channel_is_stopped, const plw_channel *channel, uint64_t request)
{
    count_step();
    return false;
}

REPLACEMENT(char *, plw_ring_reserve, plw_ring *ring, size_t size)
{
    static char room[PLW_MESSAGE_MAX];
    if (size > sizeof room)
        abort();
    return room;
}

REPLACEMENT(bool, plw_ring_commit, plw_ring *ring)
{
    return false;
}

static void start_worker(void)
{
    static const plw_device_info info = {
        .language = "cuda",
        .max_threads_per_block = 1024,
        .max_block = {1024, 1024, 64},
        .max_grid = {65535, 65535, 65535},
        .max_shared_bytes = 1024,
        .times_events = true,
    };
    static plw_inventory inventory = {.runtime_count = 1, .device_count = 2};
    static plw_channel channel;
    if (!channel.memory)
        close(plw_channel_create(&channel));
    for (uint32_t i = 0; i < inventory.device_count; i++)
        inventory.devices[i] = (plw_device_entry){
            .ordinal = i, .place = {PLW_PLACE_GPU, (int32_t)i, "gpu"}, .info = info};

    static const plw_worker_limits limits = {.memory_bytes = 1 << 20, .source_bytes = 1 << 20};
    plw_assignment = (struct plw_assignment){channel, &inventory, {{true, true}}, &limits};
    plw_worker_init();
    steps = jobs_started = jobs_finished = 0;
}

static void run_batches(fuzz_input input)
{
    while (input.size > 0) {
        fuzz_input commands = take_part(&input);
        plw_record batch = plw_with_payload(PLW_MESSAGE(batch, 0), commands.bytes, commands.size);
        char *bytes = plw_worker_allocate(plw_record_size(&batch));
        plw_record_write(&batch, bytes);
        plw_run_batch(bytes, plw_record_size(&batch));
        free(bytes);
        while (plw_worker_progress())
            count_step();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    start_worker();
    heap_track();
    if (setjmp(process_end) == 0)
        run_batches((fuzz_input){bytes, size});
    while (jobs_finished < jobs_started)
        close(outputs[jobs_finished++ % PLW_WORKER_JOBS_MAX]);
    pages_free_all();
    heap_free_all();
    return 0;
}
