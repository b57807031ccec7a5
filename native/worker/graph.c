#include "native/worker/graph.h"

#include "native/worker/compile.h"
#include "native/worker/failure.h"
#include "native/worker/launch.h"
#include "native/worker/streams.h"
#include "native/worker/submit.h"

#include <stdlib.h>

struct plw_graph {
    plw_task destruction;
    plw_worker_device *device;
    plw_native_graph *native;
    /* Handles, each once. They are looked up each time, so a freed one cannot be reached. */
    plw_buffer storages;
    plw_buffer modules;
};

plw_record plw_step_command(const plw_buffer *commands, const plw_step *step)
{
    const char *bytes = commands->bytes + step->start;
    plw_header header;
    memcpy(&header, bytes, sizeof header);
    return plw_record_view(&header, bytes);
}

static void destroy(plw_task *task)
{
    plw_graph *graph = (plw_graph *)task;
    graph->device->backend->destroy_graph(graph->device->native, graph->native);
    plw_buffer_free(&graph->storages);
    plw_buffer_free(&graph->modules);
}

void plw_graph_free(plw_graph *graph)
{
    if (!graph)
        return;
    plw_task_follow_device(&graph->destruction, graph->device);
    plw_task_start(&graph->destruction);
}

static int compare_handles(const void *a, const void *b)
{
    plw_wire_handle first = *(const plw_wire_handle *)a, second = *(const plw_wire_handle *)b;
    return (first > second) - (first < second);
}

static size_t handle_count(const plw_buffer *handles)
{
    return handles->size / sizeof(plw_wire_handle);
}

static plw_wire_handle handle_at(const plw_buffer *handles, size_t index)
{
    return ((const plw_wire_handle *)handles->bytes)[index];
}

static void remove_repeats(plw_buffer *handles)
{
    plw_wire_handle *items = (plw_wire_handle *)handles->bytes;
    size_t count = handle_count(handles), kept = 0;
    if (count > 0)
        qsort(items, count, sizeof *items, compare_handles);
    for (size_t i = 0; i < count; i++) {
        if (kept == 0 || items[kept - 1] != items[i])
            items[kept++] = items[i];
    }
    handles->size = kept * sizeof *items;
}

/* The launch has been prepared, so its relocations are sound. */
static void list_handles(plw_graph *graph, const plw_record *command)
{
    plw_msg_launch launch = plw_decode_launch(command);
    plw_buffer_append(&graph->modules, &(plw_wire_handle){launch.module}, sizeof(plw_wire_handle));
    for (uint32_t i = 0; i < launch.relocation_count; i++) {
        plw_msg_relocation relocation;
        memcpy(&relocation, (const char *)command->payload + i * sizeof relocation,
               sizeof relocation);
        plw_buffer_append(&graph->storages, &(plw_wire_handle){relocation.storage},
                          sizeof(plw_wire_handle));
    }
}

static plw_status set_launches(const plw_buffer *commands, const plw_step *run, bool is_new)
{
    plw_graph *graph = run->graph;
    const plw_worker_device *device = graph->device;
    for (size_t i = 0; i < run->run_length; i++) {
        if (!is_new && !run[i].is_patched)
            continue;
        plw_record command = plw_step_command(commands, &run[i]);
        plw_prepared_launch prepared;
        PLW_TRY(plw_launch_prepare(&command, &prepared));
        if (prepared.queue->device != device)
            return plw_fail_argument("the stream is not of the kernel's place");
        if (prepared.launch.is_cooperative)
            return plw_fail_argument("a variable cannot make a launch cooperative");
        plw_work change = {PLW_WORK_GRAPH_CHANGE,
                           .kernels = {prepared.module->kernels[prepared.kernel], &prepared.launch,
                                       graph->native, (uint32_t)i}};
        /* A new graph has no earlier runs that the change must come after. */
        plw_status status = is_new ? plw_work_hand_over(&change, device->backend, device->native,
                                                        NULL, &plw_command_error)
                                   : plw_queue_submit(prepared.queue, &change);
        PLW_TRY(plw_launch_name_kernel(&prepared, status));
        if (is_new)
            list_handles(graph, &command);
    }
    if (is_new) {
        remove_repeats(&graph->storages);
        remove_repeats(&graph->modules);
    }
    return graph->storages.failed || graph->modules.failed ? plw_fail_memory(&plw_command_error)
                                                           : PLW_OK;
}

static plw_status submit(const plw_step *run, plw_queue *queue)
{
    const plw_graph *graph = run->graph;
    plw_worker_module *module;
    plw_range whole;
    for (size_t i = 0; i < handle_count(&graph->modules); i++)
        PLW_TRY(plw_worker_module_find(handle_at(&graph->modules, i), &module));
    for (size_t i = 0; i < handle_count(&graph->storages); i++) {
        PLW_TRY(plw_range_find(handle_at(&graph->storages, i), 0, 0, &whole));
        PLW_TRY(plw_storage_begin_use(whole.storage, queue));
    }
    PLW_TRY(plw_storages_begin_unnamed_use(queue));
    plw_work work = {PLW_WORK_GRAPH_RUN,
                     .kernels = {.graph = graph->native, .count = (uint32_t)run->run_length}};
    PLW_TRY(plw_queue_submit_kernels(queue, &work));
    for (size_t i = 0; i < handle_count(&graph->storages); i++) {
        PLW_TRY(plw_range_find(handle_at(&graph->storages, i), 0, 0, &whole));
        plw_storage_end_use(whole.storage, queue);
    }
    return PLW_OK;
}

static plw_status launch_one_by_one(const plw_buffer *commands, const plw_step *run)
{
    for (size_t i = 0; i < run->run_length; i++) {
        plw_record command = plw_step_command(commands, &run[i]);
        PLW_TRY(plw_on_launch(&command));
    }
    return PLW_OK;
}

static plw_status create(plw_worker_device *device, plw_graph **out)
{
    plw_native_graph *native = NULL;
    PLW_TRY(device->backend->create_graph(device->native, &native, &plw_command_error));
    *out = plw_worker_allocate(sizeof **out);
    **out = (plw_graph){.destruction.run = destroy, .device = device, .native = native};
    return PLW_OK;
}

plw_status plw_graph_run(const plw_buffer *commands, plw_step *run)
{
    plw_record command = plw_step_command(commands, run);
    plw_msg_launch launch = plw_decode_launch(&command);
    plw_worker_module *module;
    plw_queue *queue;
    PLW_TRY(plw_worker_module_await(launch.module, &module));
    if (!module->device->backend->create_graph)
        return launch_one_by_one(commands, run);

    bool is_new = !run->graph;
    if (is_new)
        PLW_TRY(create(module->device, &run->graph));
    plw_status status = plw_stream_find(run->graph->device, launch.stream, &queue);
    if (status == PLW_OK)
        status = set_launches(commands, run, is_new);
    if (status == PLW_OK)
        status = submit(run, queue);
    if (status != PLW_OK && status != PLW_ERROR_DEVICE_FAULT) {
        plw_graph_free(run->graph);
        run->graph = NULL;
    }
    return status;
}
