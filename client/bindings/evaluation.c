/* The exports of evaluation.def. */
#include "client/bindings/exports.h"
#include "client/core/replay.h"
#include "client/cuda/image.h"
#include "client/cuda/memory.h"
#include "client/cuda/output.h"

#define INSIST(call) OK(plw_cudart_insist(call))

/* The solution is given the inside, and the guards on both sides are the rest of the whole. */
typedef struct argument {
    plw_tensor whole;
    plw_address inside;
} argument;

typedef struct notes {
    bool has_read_back;
    plw_error refusal;
} notes;

static argument *arguments;
static size_t argument_count;
static plw_recording recording;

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

static void free_arguments(void)
{
    for (size_t i = 0; i < argument_count; i++) {
        plw_memory_remove_variable(arguments[i].inside);
        plw_cudart_insist(plw_tensor_free(arguments[i].whole));
    }
    argument_count = 0;
}

static plw_address add_argument(uint32_t size, uint32_t guard_size)
{
    int64_t end = (int64_t)guard_size + size, whole_size = end + guard_size;
    argument *added = PLW_APPEND(arguments, argument_count);
    plw_tensor inside;
    plw_cudart_insist(
        plw_tensor_create(cudart.session, PLW_DTYPE_UINT8, 1, &whole_size, &added->whole));
    plw_cudart_insist(
        plw_context_allocate_tensor(cudart.devices[0], added->whole, 0, PLW_DTYPE_UINT8));
    plw_cudart_insist(plw_tensor_slice(added->whole, guard_size, end, &inside));
    /* As a variable it outlives the solution's cudaFree. */
    if (plw_memory_add_variable(inside, size, 0, &added->inside) != cudaSuccess)
        plw_cudart_insist(cudart.session->error.status);
    return added->inside;
}

static plw_status await_device(void)
{
    plw_output_release();
    return plw_context_synchronize(cudart.devices[0]);
}

/* Without the grant the device stays shared, and a timing says whether that mattered. */
static plw_status reserve_device(bool is_reserved)
{
    plw_status status = plw_context_reserve(cudart.devices[0], is_reserved);
    return status == PLW_ERROR_UNAUTHORIZED ? PLW_OK : status;
}

/* One that cannot be replayed, as when it freed older memory that it uses, counts as a refusal. */
static void end_recording(void)
{
    plw_replay_plan plan;
    plw_cudart_insist(plw_recording_end(recording));
    plw_cudart_check(plw_replay_make_plan(cudart.session, recording, NULL, &plan));
}

static plw_status time_recording(bool flush_cache, plw_timing *out)
{
    plw_benchmark_options options = {sizeof options, PLW_NO_WARMUP, .max_runs = 1,
                                     .flush_cache = flush_cache};
    return plw_context_benchmark(cudart.devices[0], recording, &options, out);
}

static notes take_notes(void)
{
    notes taken = {cudart.has_read_back, cudart.refusal};
    cudart.has_read_back = false;
    cudart.refusal = (plw_error){0};
    return taken;
}

#include "client/bindings/evaluation.def"
