#include "native/gateway/reservations.h"

#include "native/gateway/gateway.h"
#include "native/gateway/session.h"
#include "native/ipc/process.h"

static const double POLL_SECONDS = 0.001;

/* Kernels that are running cannot be paused, and a reservation waits only so long for them. */
static const double QUIET_WAIT_SECONDS = 1;

typedef struct reservation {
    plw_worker_link *holder;
    uint64_t held_since;
    uint64_t rests_until;
    uint64_t departed_work; /* of workers that are gone */
} reservation;

static reservation reservations[PLW_DEVICES_MAX];
static lws_sorted_usec_list_t poll_timer;

static plw_worker_link *worker_at(plw_list *session_link)
{
    return PLW_CONTAINER(session_link, plw_gateway_session, link)->worker;
}

uint64_t plw_reservations_others_work(const plw_worker_link *worker, uint32_t position)
{
    uint64_t work = reservations[position].departed_work;
    PLW_LIST_EACH (at, &plw_sessions.list) {
        const plw_worker_link *other = worker_at(at);
        if (!other || other == worker)
            continue;
        const plw_device_use *use = plw_channel_device_use(&other->channel, position);
        if (use->busy_queues > 0)
            return PLW_CENSUS_BUSY;
        work += use->work;
    }
    return work;
}

static void hold_back(plw_worker_link *worker, uint32_t position)
{
    const plw_worker_link *holder = reservations[position].holder;
    bool is_held = holder && holder != worker && holder != worker->loan.lender;
    plw_channel_device_use(&worker->channel, position)->is_held_back = is_held;
    if (!is_held)
        plw_channel_wake_worker(&worker->channel);
}

static bool is_awaited(uint32_t position)
{
    PLW_LIST_EACH (at, &plw_sessions.list) {
        const plw_worker_link *worker = worker_at(at);
        if (worker && plw_channel_device_use(&worker->channel, position)->awaits_turn)
            return true;
    }
    return false;
}

static void set_holder(uint32_t position, plw_worker_link *holder)
{
    reservation *device = &reservations[position];
    uint64_t now = plw_now_microseconds();
    /* However many reserve the device, the others get a third of its time. */
    if (holder)
        device->held_since = now;
    else if (is_awaited(position))
        device->rests_until = now + (now - device->held_since) / 2;
    device->holder = holder;
    PLW_LIST_EACH (at, &plw_sessions.list) {
        if (worker_at(at))
            hold_back(worker_at(at), position);
    }
}

static plw_worker_link *first_in_line(uint32_t position)
{
    plw_worker_link *first = NULL;
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_worker_link *worker = worker_at(at);
        if (worker && worker->reservation.serial != 0 && worker->reservation.position == position &&
            (!first || worker->reservation.made_at < first->reservation.made_at))
            first = worker;
    }
    return first;
}

/* False when nobody has the device or wants it. */
static bool advance(uint32_t position)
{
    reservation *device = &reservations[position];
    if (!device->holder) {
        plw_worker_link *next = first_in_line(position);
        if (!next || plw_now_microseconds() < device->rests_until)
            return next != NULL;
        set_holder(position, next);
    }
    plw_worker_link *holder = device->holder;
    double held = plw_seconds_between(device->held_since, plw_now_microseconds());
    bool is_over = held > plw_gateway.config->limits.exclusive_seconds;
    bool is_waiting = holder->reservation.serial != 0 && holder->reservation.position == position;
    if (is_waiting && (is_over || held > QUIET_WAIT_SECONDS ||
                       plw_reservations_others_work(holder, position) != PLW_CENSUS_BUSY)) {
        plw_channel_post_grant(&holder->channel, holder->reservation.serial, &(plw_grant){0});
        holder->reservation.serial = 0;
    }
    if (is_over)
        set_holder(position, NULL);
    return true;
}

static void advance_all(lws_sorted_usec_list_t *timer)
{
    bool is_wanted = false;
    for (uint32_t position = 0; position < plw_gateway.inventory->device_count; position++)
        is_wanted |= advance(position);
    if (is_wanted)
        plw_loop_schedule(timer, advance_all, POLL_SECONDS);
}

void plw_reservations_request(plw_worker_link *worker, uint32_t position, uint64_t serial)
{
    if (!(worker->session->account->token.grants & PLW_GRANT_EXCLUSIVE_TIMING)) {
        plw_grant refused = {
            .refusal = {PLW_ERROR_UNAUTHORIZED, "the token lacks the grant exclusive_timing"}};
        plw_channel_post_grant(&worker->channel, serial, &refused);
        return;
    }
    worker->reservation = (plw_reservation_request){serial, position, plw_now_microseconds()};
    advance_all(&poll_timer);
}

void plw_reservations_release(plw_worker_link *worker, uint32_t position)
{
    if (reservations[position].holder == worker)
        set_holder(position, NULL);
}

bool plw_reservations_is_held(uint32_t position)
{
    return reservations[position].holder != NULL;
}

void plw_reservations_admit(plw_worker_link *worker)
{
    for (uint32_t position = 0; position < plw_gateway.inventory->device_count; position++) {
        if (reservations[position].holder)
            hold_back(worker, position);
    }
}

void plw_reservations_forget(plw_worker_link *worker)
{
    for (uint32_t position = 0; position < plw_gateway.inventory->device_count; position++) {
        reservations[position].departed_work +=
            plw_channel_device_use(&worker->channel, position)->work;
        plw_reservations_release(worker, position);
    }
}

void plw_reservations_stop(void)
{
    lws_sul_cancel(&poll_timer);
}
