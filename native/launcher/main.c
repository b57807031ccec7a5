/* placewire-launcher: starts, measures and ends workers and compilers for the gateway.
 *
 * The gateway holds the secrets, and a fork of it would too. So it starts this process first, and
 * every other descends from here. When the gateway goes, in any way, this ends them all. */
#include "native/ipc/control.h"
#include "native/ipc/process.h"
#include "native/launcher/meter.h"
#include "native/launcher/scratch.h"
#include "native/support/log.h"
#include "protocol/support/list.h"

#include <fcntl.h>
#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <sys/wait.h>
#include <unistd.h>

enum {
    GATEWAY = PLW_FIRST_INHERITED_FD,
    ARGUMENTS_MAX = 16,
    METERING_MS = 50,
};

/* Stays until the gateway has been told of its end. */
typedef struct child {
    plw_list link;
    pid_t process;
    plw_msg_exited outcome;
    char ending[256];
    plw_scratch scratch;
    plw_meter meter;
} child;

static plw_list running = {&running, &running};
static plw_list ended = {&ended, &ended};

static void retire(child *gone)
{
    plw_scratch_destroy(&gone->scratch);
    plw_list_remove(&gone->link);
    plw_list_append(&ended, &gone->link);
}

/* If the machine runs out of memory, a session goes and the server stays. */
static void offer_to_oom_killer(pid_t process)
{
    char path[48];
    snprintf(path, sizeof path, "/proc/%d/oom_score_adj", process);
    int file = open(path, O_WRONLY | O_CLOEXEC);
    if (file >= 0) {
        dprintf(file, "1000");
        close(file);
    }
}

static plw_status start(child *started, const plw_control_message *request, plw_error *error)
{
    const char *arguments[ARGUMENTS_MAX + 1] = {0};
    const char *text = request->record.payload;
    const char *end = text + request->record.payload_size;
    for (size_t i = 0; i < ARGUMENTS_MAX && text < end; i++, text += strlen(text) + 1)
        arguments[i] = text;
    char program[PATH_MAX];
    plw_path_from_program(arguments[0], program);
    arguments[0] = program;

    size_t count = 0;
    while (count < PLW_CONTROL_DESCRIPTORS_MAX && request->descriptors[count] >= 0)
        count++;
    PLW_TRY(plw_scratch_create(&started->scratch, error));
    plw_spawn_options options = {arguments, request->descriptors, count,
                                 .temporary_directory = started->scratch.directory.path,
                                 .error_log = started->scratch.error_log};
    PLW_TRY(plw_spawn(&options, &started->process, error));
    offer_to_oom_killer(started->process);
    return PLW_OK;
}

static bool on_spawn(const plw_control_message *request)
{
    child *started = calloc(1, sizeof *started);
    if (!started)
        return false;
    started->outcome.process = plw_decode_spawn(&request->record).process;
    plw_list_append(&running, &started->link);

    plw_error error;
    if (start(started, request, &error) != PLW_OK) {
        plw_log((plw_log_event){PLW_SEVERITY_ERROR, "helper_failed"}, "%s", error.message);
        snprintf(started->ending, sizeof started->ending, "did not start; see the server's log");
        started->outcome.exit_status = PLW_EXIT_NOT_STARTED;
        retire(started);
    }
    return true;
}

static void on_kill(uint64_t name)
{
    PLW_LIST_EACH (at, &running) {
        child *candidate = PLW_CONTAINER(at, child, link);
        if (candidate->outcome.process == name)
            plw_kill_group(candidate->process);
    }
}

static void on_pause(plw_msg_pause asked)
{
    PLW_LIST_EACH (at, &running) {
        const child *candidate = PLW_CONTAINER(at, child, link);
        if (candidate->outcome.process == asked.process)
            kill(-candidate->process, asked.is_paused ? SIGSTOP : SIGCONT);
    }
}

static void on_set_log(plw_msg_set_log settings)
{
    plw_log_configure(
        (plw_log_settings){(plw_log_format)settings.format, (plw_severity)settings.level});
}

static bool serve_request(void)
{
    plw_control_message request;
    if (plw_control_receive(GATEWAY, &request, true) != PLW_CONTROL_RECEIVED)
        return false;
    bool served = true;
    if (request.record.opcode == PLW_OP_spawn)
        served = on_spawn(&request);
    else if (request.record.opcode == PLW_OP_kill)
        on_kill(plw_decode_kill(&request.record).process);
    else if (request.record.opcode == PLW_OP_pause)
        on_pause(plw_decode_pause(&request.record));
    else if (request.record.opcode == PLW_OP_set_log)
        on_set_log(plw_decode_set_log(&request.record));
    plw_control_close_descriptors(&request);
    return served;
}

/* Its group is killed before it is reaped, while its number cannot be anyone else's. */
static void reap(child *dead)
{
    int status = 0;
    plw_kill_group(dead->process);
    waitpid(dead->process, &status, 0);
    dead->outcome.exit_status =
        WIFSIGNALED(status) ? PLW_EXIT_SIGNAL + WTERMSIG(status) : WEXITSTATUS(status);
    plw_describe_exit(status, dead->ending);
    retire(dead);
}

static child *find_running(pid_t process)
{
    PLW_LIST_EACH (at, &running) {
        child *candidate = PLW_CONTAINER(at, child, link);
        if (candidate->process == process)
            return candidate;
    }
    return NULL;
}

static void reap_dead(void)
{
    for (;;) {
        siginfo_t info = {0};
        waitid(P_ALL, 0, &info, WEXITED | WNOHANG | WNOWAIT);
        if (info.si_pid == 0)
            return;
        /* Any other is what a dead helper had started. */
        child *dead = find_running(info.si_pid);
        if (dead)
            reap(dead);
        else
            waitpid(info.si_pid, NULL, 0);
    }
}

/* Never blocks, so the gateway can always be heard. */
static void report_ended(void)
{
    child *gone;
    while ((gone = PLW_LIST_FIRST(&ended, child, link))) {
        plw_record report = {PLW_OP_exited, &gone->outcome, .fields_size = sizeof gone->outcome};
        if (!plw_control_send(GATEWAY, plw_with_text(report, gone->ending), NULL, 0, false))
            return;
        free(PLW_CONTAINER(plw_list_pop(&ended), child, link));
    }
}

static void report_usage(void)
{
    PLW_LIST_EACH (at, &running) {
        child *measured = PLW_CONTAINER(at, child, link);
        plw_msg_usage usage = {measured->outcome.process, .measured_at = plw_now_microseconds()};
        if (!plw_meter_read(&measured->meter, measured->process, &usage))
            continue;
        usage.memory_bytes += plw_scratch_size(&measured->scratch);
        plw_record report = {PLW_OP_usage, &usage, .fields_size = sizeof usage};
        if (!plw_control_send(GATEWAY, report, NULL, 0, false))
            measured->meter = (plw_meter){0};
    }
}

/* False when told to end. */
static bool serve_signal(int signals)
{
    struct signalfd_siginfo received;
    if (read(signals, &received, sizeof received) != sizeof received)
        return false;
    reap_dead();
    return received.ssi_signo == SIGCHLD;
}

int main(void)
{
    /* `pkill -HUP placewire` and `systemctl kill` reach every helper, and the log's reader may go.
     * Children inherit all this. */
    signal(SIGHUP, SIG_IGN);
    signal(SIGUSR1, SIG_IGN);
    signal(SIGPIPE, SIG_IGN);

    sigset_t handled;
    sigemptyset(&handled);
    sigaddset(&handled, SIGCHLD);
    sigaddset(&handled, SIGTERM);
    sigprocmask(SIG_BLOCK, &handled, NULL);
    int signals = signalfd(-1, &handled, SFD_CLOEXEC);

    plw_tempdirs_sweep();

    bool is_serving = signals >= 0;
    uint64_t next_metering = 0;
    while (is_serving) {
        short gateway_events = POLLIN | (plw_list_is_empty(&ended) ? 0 : POLLOUT);
        struct pollfd watched[] = {{GATEWAY, gateway_events, 0}, {signals, POLLIN, 0}};
        poll(watched, PLW_COUNT(watched), METERING_MS);
        if (watched[0].revents & ~POLLOUT)
            is_serving = serve_request();
        if (is_serving && watched[1].revents)
            is_serving = serve_signal(signals);
        report_ended();
        if (plw_now_microseconds() >= next_metering) {
            report_usage();
            next_metering = plw_now_microseconds() + METERING_MS * UINT64_C(1000);
        }
    }

    PLW_LIST_EACH (at, &running)
        plw_kill_group(PLW_CONTAINER(at, child, link)->process);
    PLW_LIST_EACH (at, &running)
        reap(PLW_CONTAINER(at, child, link));
    return EXIT_SUCCESS;
}
