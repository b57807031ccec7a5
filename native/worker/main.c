/* placewire-worker: waits to be given a session, then runs its commands until it is killed.
 *
 * It serves one epoch of one session. One thread takes commands from the ring, checks them and
 * hands them to a backend. What must happen later is a task, which runs when the streams that it
 * follows have come far enough. meson.build lists the worker's parts by layer. */
#include "native/confine/helper.h"
#include "native/ipc/control.h"
#include "native/worker/commands.h"
#include "native/worker/device.h"
#include "native/worker/failure.h"
#include "native/worker/wait.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>
#include <unistd.h>

/* Both messages that a spare can get carry a view, and the whole inventory. */
static bool adopt_view(const plw_control_message *message)
{
    if (message->record.payload_size != sizeof plw_assignment.view)
        return false;
    plw_inventory *inventory = mmap(NULL, sizeof *inventory, PROT_READ | PROT_WRITE, MAP_PRIVATE,
                                    message->descriptors[0], 0);
    if (inventory == MAP_FAILED)
        return false;
    if (plw_assignment.inventory)
        munmap((void *)plw_assignment.inventory, sizeof *inventory);
    memcpy(&plw_assignment.view, message->record.payload, sizeof plw_assignment.view);
    plw_inventory_narrow(inventory, &plw_assignment.view);
    plw_assignment.inventory = inventory;
    return true;
}

static void enter_confinement(plw_confinement *confinement)
{
    const plw_inventory *inventory = plw_assignment.inventory;
    for (uint32_t i = 0; i < inventory->runtime_count; i++) {
        const plw_runtime_entry *runtime = &inventory->runtimes[i];
        if (runtime->failure.status == PLW_OK && runtime->info.device_count > 0)
            plw_helper_allow_runtime(confinement, runtime->backend,
                                     *runtime->path ? runtime->path : NULL);
    }
    /* A driver may need them. */
    confinement->has_no_timers = inventory->device_count == 1;
    for (uint32_t i = 0; i < inventory->file_count; i++)
        plw_confinement_allow(confinement, PLW_PATH_READ, inventory->files[i].path);
    plw_worker_insist(plw_helper_enter(confinement, &plw_command_error));
}

/* A driver starts threads, so a spare that is warmed is confined first, and for good. The gateway
 * then gives it only to a token whose view needs the same rights. */
static bool await_assignment(plw_confinement *confinement)
{
    for (bool is_confined = false;; is_confined = true) {
        plw_control_message message;
        if (plw_control_receive(PLW_WORKER_CONTROL_FD, &message, true) != PLW_CONTROL_RECEIVED ||
            !adopt_view(&message))
            return false;
        plw_control_close_descriptors(&message);
        if (!is_confined)
            enter_confinement(confinement);
        if (message.record.opcode == PLW_OP_assign)
            return true;
        plw_device_warm(
            &plw_assignment.inventory->devices[plw_decode_warm(&message.record).device]);
        plw_gateway_wake();
    }
}

static void release_commands(uint64_t position)
{
    if (plw_ring_release(&plw_assignment.channel.commands, position))
        plw_gateway_wake();
}

int main(void)
{
    plw_worker_init();
    fcntl(PLW_WORKER_CONTROL_FD, F_SETFD, FD_CLOEXEC);
    /* What kernels print must be with the gateway before any result that follows it. */
    dup2(PLW_WORKER_OUTPUT_FD, STDOUT_FILENO);
    close(PLW_WORKER_OUTPUT_FD);
    setvbuf(stdout, NULL, _IONBF, 0);
    plw_confinement confinement;
    plw_helper_begin(&confinement);
    if (!plw_channel_map(&plw_assignment.channel, PLW_WORKER_CHANNEL_FD) ||
        close(PLW_WORKER_CHANNEL_FD) != 0)
        return EXIT_FAILURE;
    plw_assignment.limits = plw_channel_limits(&plw_assignment.channel);
    if (!await_assignment(&confinement))
        return EXIT_FAILURE;

    for (;;) {
        plw_ring_entry batch;
        if (!plw_ring_next(&plw_assignment.channel.commands, &batch)) {
            plw_worker_idle(false);
            continue;
        }
        release_commands(batch.start);
        plw_gateway_note_traffic(batch.size);
        plw_run_batch(batch.bytes, batch.size);
        release_commands(plw_assignment.channel.commands.position);
        plw_wait_restart_polling();
        plw_worker_progress();
    }
}
