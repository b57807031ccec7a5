/* Refuses, by their arguments, the uses of allowed system calls that reach outside the process.
 * This also covers what older versions of Landlock do not: signals, sockets and truncation. */
#include "native/confine/mechanisms.h"

#include <errno.h>
#include <fcntl.h>
#include <linux/fs.h>
#include <linux/sockios.h>
#include <netinet/in.h>
#include <sched.h>
#include <seccomp.h>
#include <sys/ioctl.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/socket.h>
#include <unistd.h>

typedef struct scmp_arg_cmp condition;

typedef struct filter {
    scmp_filter_ctx rules;
    int result; /* the first failure */
} filter;

static condition has_bits(unsigned argument, uint32_t mask, uint32_t bits)
{
    return (condition){argument, SCMP_CMP_MASKED_EQ, mask, bits};
}

static condition has_flag(unsigned argument, uint32_t flag)
{
    return has_bits(argument, flag, flag);
}

/* The kernel ignores the upper half of an int, so the filter must too. */
static condition is(unsigned argument, uint32_t value)
{
    return has_bits(argument, UINT32_MAX, value);
}

static condition is_not(unsigned argument, uint32_t value)
{
    return (condition){argument, SCMP_CMP_NE, value, 0};
}

static void answer(filter *building, int call, int number, const condition *when)
{
    if (building->result == 0 && call >= 0)
        building->result =
            seccomp_rule_add_array(building->rules, SCMP_ACT_ERRNO(number), call, !!when, when);
}

static void refuse(filter *building, int call)
{
    answer(building, call, EPERM, NULL);
}

static void refuse_if(filter *building, int call, condition when)
{
    answer(building, call, EPERM, &when);
}

static void protect_processes(filter *building)
{
    refuse_if(building, SCMP_SYS(kill), is_not(0, getpid()));
    refuse_if(building, SCMP_SYS(tgkill), is_not(0, getpid()));
    /* A descriptor signals its owner. */
    refuse_if(building, SCMP_SYS(fcntl), is(1, F_SETOWN));
    refuse_if(building, SCMP_SYS(fcntl), is(1, F_SETOWN_EX));
    refuse_if(building, SCMP_SYS(ioctl), is(1, FIOSETOWN));
    refuse_if(building, SCMP_SYS(ioctl), is(1, SIOCSPGRP));

    refuse_if(building, SCMP_SYS(prlimit64), is_not(0, 0));
    refuse_if(building, SCMP_SYS(setpriority), is_not(0, PRIO_PROCESS));
    refuse_if(building, SCMP_SYS(setpriority), is_not(1, 0));
    /* Drivers place their threads by number, which a filter cannot tell from another process's.
     * pthread_create() fails if that does, so these succeed and do nothing. */
    condition by_number = is_not(0, 0);
    answer(building, SCMP_SYS(sched_setaffinity), 0, &by_number);
    answer(building, SCMP_SYS(sched_setscheduler), 0, &by_number);
    answer(building, SCMP_SYS(sched_setparam), 0, &by_number);

    /* These type into a terminal, or take it over. */
    refuse_if(building, SCMP_SYS(ioctl), is(1, TIOCSTI));
    refuse_if(building, SCMP_SYS(ioctl), is(1, TIOCLINUX));
    refuse_if(building, SCMP_SYS(ioctl), is(1, TIOCSPGRP));
}

/* Whoever started the process must be able to measure it and end it. */
static void keep_in_sight(filter *building, const plw_confinement *confinement)
{
    refuse_if(building, SCMP_SYS(prctl), is(0, PR_SET_PDEATHSIG));
    refuse_if(building, SCMP_SYS(prctl), is(0, PR_SET_DUMPABLE));
    refuse_if(building, SCMP_SYS(prctl), is(0, PR_SET_CHILD_SUBREAPER));
    refuse_if(building, SCMP_SYS(clone), has_flag(0, CLONE_PARENT));
    /* Without capabilities, every other namespace needs this one. */
    refuse_if(building, SCMP_SYS(clone), has_flag(0, CLONE_NEWUSER));
    if (!confinement->forks) {
        refuse_if(building, SCMP_SYS(clone), has_bits(0, CLONE_THREAD, 0));
        refuse(building, SCMP_SYS(fork));
        refuse(building, SCMP_SYS(vfork));
    }
    if (confinement->has_no_timers)
        refuse(building, SCMP_SYS(timer_create));
    if (!confinement->executes) {
        refuse(building, SCMP_SYS(execve));
        refuse(building, SCMP_SYS(execveat));
    }
}

/* What the owner of a file can do to it without opening it for writing. */
static void protect_readable_files(filter *building)
{
    static const uint32_t modes_without_writing[] = {O_RDONLY, O_ACCMODE};
    for (size_t i = 0; i < PLW_COUNT(modes_without_writing); i++) {
        uint32_t flags = modes_without_writing[i] | O_TRUNC;
        refuse_if(building, SCMP_SYS(open), has_bits(1, O_ACCMODE | O_TRUNC, flags));
        refuse_if(building, SCMP_SYS(openat), has_bits(2, O_ACCMODE | O_TRUNC, flags));
    }
    refuse_if(building, SCMP_SYS(fcntl), is(1, F_SETLEASE));
    refuse_if(building, SCMP_SYS(ioctl), is(1, FS_IOC_FSSETXATTR));
    /* Whole families of requests: flags, encryption and verity; then Btrfs's. */
    static const uint32_t families[] = {_IOC_TYPE(FS_IOC_SETFLAGS), _IOC_TYPE(FICLONE)};
    for (size_t i = 0; i < PLW_COUNT(families); i++)
        refuse_if(building, SCMP_SYS(ioctl),
                  has_bits(1, _IOC_TYPEMASK << _IOC_TYPESHIFT, families[i] << _IOC_TYPESHIFT));
}

/* A datagram socket can send to any address without connecting. SOCK_RAW has the same bit. */
static void leave_local_streams(filter *building, int call)
{
    refuse_if(building, call, is_not(0, AF_UNIX));
    refuse_if(building, call, has_flag(1, SOCK_DGRAM));
}

/* Landlock judges the ports of plain TCP alone, and only in connect(). */
static void leave_tcp(filter *building)
{
    for (uint32_t family = 0; family < AF_INET6; family++) {
        if (family != AF_INET)
            refuse_if(building, SCMP_SYS(socket), is(0, family));
    }
    refuse_if(building, SCMP_SYS(socket), (condition){0, SCMP_CMP_GT, AF_INET6, 0});
    for (uint32_t type_bit = SOCK_DGRAM; type_bit <= SOCK_PACKET; type_bit <<= 1)
        refuse_if(building, SCMP_SYS(socket), has_flag(1, type_bit));
    refuse_if(building, SCMP_SYS(socket), (condition){2, SCMP_CMP_GT, IPPROTO_TCP, 0});
    refuse_if(building, SCMP_SYS(sendto), has_flag(3, MSG_FASTOPEN));
    refuse_if(building, SCMP_SYS(sendmsg), has_flag(2, MSG_FASTOPEN));
}

static void limit_sockets(filter *building, const plw_confinement *confinement)
{
    leave_local_streams(building, SCMP_SYS(socketpair));
    if (confinement->tcp_port != 0) {
        leave_tcp(building);
    } else {
        /* NVIDIA's driver looks for MPS's socket, and starts only if it is merely absent. */
        answer(building, SCMP_SYS(connect), ENOENT, NULL);
        if (confinement->names_sockets) {
            leave_local_streams(building, SCMP_SYS(socket));
            return;
        }
        refuse(building, SCMP_SYS(socket));
    }
    refuse(building, SCMP_SYS(bind));
    refuse(building, SCMP_SYS(listen));
}

int plw_seccomp_limit_uses(const plw_confinement *confinement)
{
    filter building = {seccomp_init(SCMP_ACT_ALLOW), 0};
    if (!building.rules)
        return ENOMEM;
    building.result =
        seccomp_attr_set(building.rules, SCMP_FLTATR_ACT_BADARCH, SCMP_ACT_ERRNO(ENOSYS));
    protect_processes(&building);
    keep_in_sight(&building, confinement);
    protect_readable_files(&building);
    limit_sockets(&building, confinement);
    if (building.result == 0)
        building.result = seccomp_load(building.rules);
    seccomp_release(building.rules);
    return -building.result;
}
