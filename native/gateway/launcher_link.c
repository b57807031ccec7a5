#include "native/gateway/launcher_link.h"

#include "native/gateway/environment.h"
#include "native/gateway/loop.h"
#include "native/ipc/control.h"
#include "native/ipc/process.h"
#include "native/support/tempdir.h"

#include <errno.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

static pid_t launcher;
static plw_watch control;
static bool is_gone;
static uint64_t last_name;
static plw_list processes = {&processes, &processes};

plw_status plw_launcher_start(const plw_config *config, plw_error *error)
{
    int sockets[2];
    if (!plw_control_pair(sockets))
        return plw_fail(error, PLW_ERROR_SERVER_BUSY, "no socket for the launcher: %s",
                        strerror(errno));
    char program[PATH_MAX];
    plw_path_from_program(PLW_HELPERS_FROM_BIN "/placewire-launcher", program);
    plw_strings variables = {0};
    plw_status status =
        plw_helper_environment(config, plw_config_confines(config), &variables, error);
    /* It notices the socket close, and stays for long enough to clean up. */
    plw_spawn_options options = {(const char *[]){program, NULL}, &sockets[1], 1,
                                 .environment = variables.items, .outlives_parent = true};
    control.descriptor = sockets[0];
    /* For end_orphans(). */
    prctl(PR_SET_CHILD_SUBREAPER, 1);
    if (status == PLW_OK)
        status = plw_spawn(&options, &launcher, error);
    plw_strings_free(&variables);
    close(sockets[1]);
    plw_launcher_set_log(config->log);
    return status;
}

static void forget(plw_process *process)
{
    plw_list_remove(&process->link);
    process->name = 0;
}

static plw_process *find_process(uint64_t name)
{
    PLW_LIST_EACH (at, &processes) {
        plw_process *process = PLW_CONTAINER(at, plw_process, link);
        if (process->name == name)
            return process;
    }
    return NULL;
}

static void pass_on(const plw_record *report)
{
    /* Both kinds begin with the process. */
    plw_process *process = find_process(plw_decode_exited(report).process);
    if (!process)
        return;
    if (report->opcode == PLW_OP_usage) {
        process->on_usage(process, plw_decode_usage(report));
        return;
    }
    char ending[256];
    plw_record_text(report, ending, sizeof ending);
    forget(process);
    process->on_exit(process, plw_decode_exited(report), ending);
}

static void on_readable(plw_watch *watch)
{
    plw_control_message message;
    plw_control_result result = plw_control_receive(watch->descriptor, &message, false);
    if (result == PLW_CONTROL_RECEIVED) {
        pass_on(&message.record);
    } else if (result == PLW_CONTROL_CLOSED) {
        is_gone = true;
        plw_loop_unwatch(watch);
    }
}

bool plw_launcher_attach(void)
{
    control.on_readable = on_readable;
    return plw_loop_watch(&control);
}

bool plw_launcher_is_gone(void)
{
    return is_gone;
}

static bool is_helper(pid_t process)
{
    char path[32], name[32] = "";
    snprintf(path, sizeof path, "/proc/%d/comm", process);
    FILE *file = fopen(path, "re");
    if (!file)
        return false;
    bool is_ours = fgets(name, sizeof name, file) && strstr(name, "placewire-") == name;
    fclose(file);
    return is_ours;
}

/* Helpers die with the launcher, and what they started does not. They are now this process's
 * unreaped children, so their groups' numbers cannot be anyone else's. */
static void end_orphans(void)
{
    FILE *children = fopen("/proc/thread-self/children", "re");
    if (!children)
        return;
    for (char number[16]; fscanf(children, "%15s", number) == 1;) {
        pid_t child = (pid_t)strtol(number, NULL, 10);
        if (is_helper(child))
            plw_kill_group(child);
    }
    fclose(children);
}

void plw_launcher_stop(void)
{
    close(control.descriptor);
    int ending = 0;
    if (launcher > 0)
        waitpid(launcher, &ending, 0);
    if (ending != 0) {
        end_orphans();
        plw_tempdirs_sweep();
    }
}

/* The launcher is ours and waits for nothing, so a full socket holds this up only briefly. */
static bool send_request(plw_record request, const int *descriptors, size_t count)
{
    return plw_control_send(control.descriptor, request, descriptors, count, true);
}

void plw_launcher_set_log(plw_log_settings settings)
{
    send_request(PLW_MESSAGE(set_log, settings.format, settings.level), NULL, 0);
}

bool plw_process_start(plw_process *process, const char *const *arguments, const int *descriptors,
                       size_t descriptor_count)
{
    plw_buffer text = {0};
    for (; *arguments; arguments++)
        plw_buffer_append(&text, *arguments, strlen(*arguments) + 1);
    uint64_t name = ++last_name;
    bool sent = !text.failed &&
                send_request(plw_with_payload(PLW_MESSAGE(spawn, name), text.bytes, text.size),
                             descriptors, descriptor_count);
    plw_buffer_free(&text);
    if (sent) {
        process->name = name;
        plw_list_append(&processes, &process->link);
    }
    return sent;
}

void plw_process_kill(const plw_process *process)
{
    if (process->name != 0)
        send_request(PLW_MESSAGE(kill, process->name), NULL, 0);
}

void plw_process_pause(const plw_process *process, bool is_paused)
{
    if (process->name != 0)
        send_request(PLW_MESSAGE(pause, process->name, is_paused), NULL, 0);
}

void plw_process_abandon(plw_process *process)
{
    if (process->name == 0)
        return;
    plw_process_kill(process);
    forget(process);
}
