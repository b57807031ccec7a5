#include "native/ipc/channel.h"

#include "native/ipc/inventory.h"
#include "native/ipc/usage.h"

#include <fcntl.h>
#include <linux/futex.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

enum {
    AWAKE,
    RUNG,
    ASLEEP
};

/* A stop lies at its request's serial number, so only one that many requests later replaces it. */
enum {
    STOPS_KEPT = 65536
};

struct plw_channel_memory {
    _Atomic uint32_t doorbell;
    _Atomic bool must_cool;
    _Atomic bool is_asked_to_trim;
    _Atomic uint64_t grant_serial;
    plw_grant grant;
    _Alignas(64) plw_worker_limits limits;
    _Alignas(64) plw_device_use uses[PLW_DEVICES_MAX];
    _Atomic uint64_t stops[STOPS_KEPT];
    _Atomic uint64_t allowed_request;
    _Atomic uint64_t allowed_iterations;
    plw_ring_state commands;
    plw_ring_state replies;
    _Alignas(64) plw_kernel_report kernels;
    plw_usage usage;
    _Alignas(4096) char command_bytes[PLW_RING_SIZE];
    char reply_bytes[PLW_RING_SIZE];
};

int plw_channel_create(plw_channel *channel)
{
    int descriptor = memfd_create("placewire-channel", MFD_CLOEXEC | MFD_ALLOW_SEALING);
    if (descriptor < 0)
        return -1;
    if (ftruncate(descriptor, sizeof(plw_channel_memory)) == 0 &&
        fcntl(descriptor, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0 &&
        plw_channel_map(channel, descriptor))
        return descriptor;
    close(descriptor);
    return -1;
}

bool plw_channel_map(plw_channel *channel, int descriptor)
{
    plw_channel_memory *memory =
        mmap(NULL, sizeof *memory, PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (memory == MAP_FAILED)
        return false;
    *channel = (plw_channel){
        .memory = memory,
        .commands = {.state = &memory->commands, .bytes = memory->command_bytes},
        .replies = {.state = &memory->replies, .bytes = memory->reply_bytes},
    };
    return true;
}

void plw_channel_unmap(plw_channel *channel)
{
    if (channel->memory)
        munmap(channel->memory, sizeof *channel->memory);
    channel->memory = NULL;
}

plw_usage *plw_channel_usage(const plw_channel *channel)
{
    return &channel->memory->usage;
}

plw_worker_limits *plw_channel_limits(const plw_channel *channel)
{
    return &channel->memory->limits;
}

void plw_channel_wake_worker(const plw_channel *channel)
{
    if (atomic_exchange(&channel->memory->doorbell, RUNG) == ASLEEP)
        syscall(SYS_futex, &channel->memory->doorbell, FUTEX_WAKE, 1, NULL, NULL, 0);
}

static _Atomic uint64_t *stop_of(const plw_channel *channel, uint64_t request)
{
    return &channel->memory->stops[plw_handle_generation(request) % STOPS_KEPT];
}

void plw_channel_post_stop(plw_channel *channel, uint64_t request)
{
    atomic_store(stop_of(channel, request), request);
    plw_channel_wake_worker(channel);
}

bool plw_channel_is_stopped(const plw_channel *channel, uint64_t request)
{
    return atomic_load(stop_of(channel, request)) == request;
}

void plw_channel_post_allowance(plw_channel *channel, uint64_t request, uint64_t iterations)
{
    /* In this order, no replay sees the count of the one before. */
    atomic_store(&channel->memory->allowed_iterations, 0);
    atomic_store(&channel->memory->allowed_request, request);
    atomic_store(&channel->memory->allowed_iterations, iterations);
    plw_channel_wake_worker(channel);
}

uint64_t plw_channel_allowance(const plw_channel *channel, uint64_t request)
{
    bool is_latest = atomic_load(&channel->memory->allowed_request) == request;
    return is_latest ? atomic_load(&channel->memory->allowed_iterations) : 0;
}

plw_kernel_report *plw_channel_kernel_report(const plw_channel *channel)
{
    return &channel->memory->kernels;
}

void plw_channel_ask_to_cool(const plw_channel *channel)
{
    channel->memory->must_cool = true;
    plw_channel_wake_worker(channel);
}

bool plw_channel_must_cool(const plw_channel *channel)
{
    return channel->memory->must_cool;
}

plw_device_use *plw_channel_device_use(const plw_channel *channel, uint32_t position)
{
    return &channel->memory->uses[position];
}

void plw_channel_ask_to_trim(plw_channel *channel)
{
    atomic_store(&channel->memory->is_asked_to_trim, true);
    plw_channel_wake_worker(channel);
}

bool plw_channel_take_trim_request(plw_channel *channel)
{
    _Atomic bool *is_asked = &channel->memory->is_asked_to_trim;
    return atomic_load(is_asked) && atomic_exchange(is_asked, false);
}

void plw_channel_post_grant(plw_channel *channel, uint64_t serial, const plw_grant *grant)
{
    channel->memory->grant = *grant;
    atomic_store(&channel->memory->grant_serial, serial);
    plw_channel_wake_worker(channel);
}

const plw_grant *plw_channel_await_grant(const plw_channel *channel, uint64_t serial)
{
    while (atomic_load(&channel->memory->grant_serial) != serial)
        plw_channel_sleep(channel, 0);
    /* The sleep may have taken a wake-up that was meant for another. */
    plw_channel_wake_worker(channel);
    return &channel->memory->grant;
}

bool plw_channel_is_rung(const plw_channel *channel)
{
    return atomic_load(&channel->memory->doorbell) == RUNG;
}

bool plw_channel_sleep(const plw_channel *channel, uint32_t microseconds)
{
    struct timespec limit = {microseconds / 1000000, microseconds % 1000000 * 1000L};
    uint32_t expected = AWAKE;
    if (atomic_compare_exchange_strong(&channel->memory->doorbell, &expected, ASLEEP))
        syscall(SYS_futex, &channel->memory->doorbell, FUTEX_WAIT, ASLEEP,
                microseconds > 0 ? &limit : NULL, NULL, 0);
    return atomic_exchange(&channel->memory->doorbell, AWAKE) == RUNG;
}
