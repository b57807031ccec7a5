#include "native/gateway/spares.h"

#include "native/gateway/gateway.h"
#include "native/gateway/host_memory.h"
#include "native/gateway/quota.h"
#include "native/gateway/reservations.h"
#include "native/ipc/process.h"

enum {
    BLANK_SPARES = 2,
    /* On one device, for sessions that may yet use them. Past this, the oldest session's goes. */
    UNUSED_CONTEXTS_MAX = 2,
};

/* Starting a process at once would compete with the new session's first calls. */
static const double REPLENISH_DELAY_SECONDS = 0.01;
/* Making a context would disturb whoever has the device alone. */
static const double RESERVED_RETRY_SECONDS = 0.25;
static const double UNUSED_CONTEXT_SECONDS = 30;

static plw_list spares = {&spares, &spares};
static plw_view warm_views[PLW_DEVICES_MAX]; /* for whom each device's warm spare is, or zeros */
static lws_sorted_usec_list_t replenish_timer;

static plw_worker_link *spare_at(plw_list *link)
{
    return PLW_CONTAINER(link, plw_worker_link, spare_link);
}

static bool is_warm_on(const plw_worker_link *worker, uint32_t position)
{
    return worker && worker->warm.has_context && worker->warm.position == position;
}

static plw_worker_link *find_warm(uint32_t position)
{
    PLW_LIST_EACH (at, &spares) {
        if (is_warm_on(spare_at(at), position))
            return spare_at(at);
    }
    return NULL;
}

static void dismiss(plw_worker_link *spare)
{
    plw_list_remove(&spare->spare_link);
    plw_host_memory_forget(spare);
    plw_worker_dismiss(spare);
}

/* A spare has only one thing to say: that it is ready. */
static void on_control(plw_watch *watch)
{
    plw_worker_link *spare = PLW_CONTAINER(watch, plw_worker_link, control);
    plw_control_message message;
    if (!plw_worker_receive(spare, &message))
        return;
    plw_control_close_descriptors(&message);
    if (message.record.opcode == PLW_OP_wake)
        spare->warm.is_ready = true;
    else
        dismiss(spare);
}

static void on_process_exit(plw_process *process, plw_msg_exited outcome, const char *ending)
{
    (void)outcome, (void)ending;
    dismiss(PLW_CONTAINER(process, plw_worker_link, process));
}

static void on_usage(plw_process *process, plw_msg_usage usage)
{
    plw_worker_link *spare = PLW_CONTAINER(process, plw_worker_link, process);
    plw_error cause;
    if (plw_host_memory_check_usage(spare, usage, &cause) != PLW_OK)
        dismiss(spare);
}

static plw_worker_link *add_spare(void)
{
    plw_worker_link *spare = plw_worker_start();
    if (!spare)
        return NULL;
    spare->process.on_exit = on_process_exit;
    spare->process.on_usage = on_usage;
    spare->control.on_readable = on_control;
    spare->output.on_readable = plw_loop_unwatch;
    plw_list_append(&spares, &spare->spare_link);
    return spare;
}

static bool send_view(const plw_worker_link *worker, plw_record message, const plw_view *view)
{
    const plw_catalog *catalog = worker->session ? worker->session->catalog : plw_gateway.catalog;
    return plw_control_send(worker->control.descriptor,
                            plw_with_payload(message, view, sizeof *view), &catalog->descriptor, 1,
                            false);
}

/* Confinement goes by backend, so it is the same for views that have devices of the same ones. */
static uint64_t runtimes_of(const plw_inventory *inventory, const plw_view *view)
{
    _Static_assert(PLW_RUNTIMES_MAX <= 64, "a bit for each");
    uint64_t runtimes = 0;
    for (uint32_t i = 0; i < inventory->device_count; i++)
        runtimes |= (uint64_t)view->has_device[i] << inventory->devices[i].runtime;
    return runtimes;
}

static void add_warm(uint32_t position, const plw_view *view)
{
    uint32_t narrowed = 0;
    for (uint32_t i = 0; i < position; i++)
        narrowed += view->has_device[i];
    plw_worker_link *worker = add_spare();
    if (!worker)
        return;
    worker->warm = (plw_warm_context){true, .position = position,
                                      .runtimes = runtimes_of(plw_gateway.inventory, view)};
    if (!send_view(worker, PLW_MESSAGE(warm, narrowed), view))
        dismiss(worker);
}

static uint64_t count_warm(uint32_t position)
{
    uint64_t count = find_warm(position) != NULL;
    PLW_LIST_EACH (at, &plw_sessions.list)
        count += is_warm_on(PLW_CONTAINER(at, plw_gateway_session, link)->worker, position);
    return count;
}

static void cool(plw_worker_link *worker)
{
    plw_channel_ask_to_cool(&worker->channel);
    worker->warm.has_context = false;
}

/* Contexts that sessions have left unused go first, since the spare's is for the next to come. */
static void give_up_one(uint32_t position)
{
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_worker_link *worker = PLW_CONTAINER(at, plw_gateway_session, link)->worker;
        if (is_warm_on(worker, position)) {
            cool(worker);
            return;
        }
    }
    dismiss(find_warm(position));
}

static void replenish(lws_sorted_usec_list_t *timer);

static void replenish_after(double seconds)
{
    plw_loop_schedule(&replenish_timer, replenish, seconds);
}

static void replenish_warm(uint32_t position)
{
    const plw_view *view = &warm_views[position];
    if (!view->has_device[position])
        return;
    plw_worker_link *present = find_warm(position);
    if (present && present->warm.runtimes == runtimes_of(plw_gateway.inventory, view))
        return;
    if (plw_reservations_is_held(position)) {
        replenish_after(RESERVED_RETRY_SECONDS);
        return;
    }
    if (present)
        dismiss(present);
    while (count_warm(position) > UNUSED_CONTEXTS_MAX)
        give_up_one(position);
    if (plw_quota_fits_contexts(position, count_warm(position) + 1))
        add_warm(position, view);
}

static void replenish(lws_sorted_usec_list_t *timer)
{
    (void)timer;
    size_t blank = 0;
    PLW_LIST_EACH (at, &spares)
        blank += !spare_at(at)->warm.has_context;
    while (blank < BLANK_SPARES && add_spare())
        blank++;
    for (uint32_t position = 0; position < plw_gateway.inventory->device_count; position++)
        replenish_warm(position);
}

static bool is_kept_warm(uint32_t position)
{
    return plw_gateway.config->limits.per_device.warm_spare &&
           plw_gateway.stage == PLW_STAGE_SERVING &&
           plw_gateway.inventory->devices[position].info.is_worth_warming;
}

/* The first of the view's that is kept warm, since that is where sessions begin. */
static bool find_likely_device(const plw_view *view, uint32_t *position)
{
    for (*position = 0; *position < plw_gateway.inventory->device_count; ++*position) {
        if (view->has_device[*position] && is_kept_warm(*position))
            return true;
    }
    return false;
}

void plw_spares_renew(void)
{
    PLW_LIST_EACH (at, &spares) {
        if (spare_at(at)->warm.has_context)
            dismiss(spare_at(at));
    }
    memset(warm_views, 0, sizeof warm_views);
    PLW_LIST_EACH (at, &plw_accounts) {
        const plw_view *view = &PLW_CONTAINER(at, plw_account, link)->view;
        uint32_t position;
        if (find_likely_device(view, &position))
            warm_views[position] = *view;
    }
    replenish(&replenish_timer);
}

void plw_spares_dismiss(void)
{
    lws_sul_cancel(&replenish_timer);
    PLW_LIST_EACH (at, &spares)
        dismiss(spare_at(at));
}

/* One that is still warming would hold up a session that may not want the device at all. */
static plw_worker_link *choose_warm(const plw_gateway_session *session)
{
    const plw_view *view = &session->view;
    uint32_t position = session->warm_position;
    if (!session->has_used_warm_device && !find_likely_device(view, &position))
        return NULL;
    plw_worker_link *worker = find_warm(position);
    /* It may read the newest catalog's files, and no others. */
    bool suits = worker && view->has_device[position] && session->catalog == plw_gateway.catalog &&
                 worker->warm.runtimes == runtimes_of(plw_gateway.inventory, view);
    return suits && (worker->warm.is_ready || session->has_used_warm_device) ? worker : NULL;
}

static plw_worker_link *choose_blank(void)
{
    PLW_LIST_EACH (at, &spares) {
        if (!spare_at(at)->warm.has_context)
            return spare_at(at);
    }
    return add_spare();
}

static bool assign(plw_worker_link *worker)
{
    plw_quota_post_limits(worker);
    return send_view(worker, PLW_MESSAGE(assign, 0), &worker->session->view);
}

plw_worker_link *plw_spares_take(plw_gateway_session *session)
{
    /* Each of the spares may have died unnoticed. */
    for (size_t attempt = 0; attempt <= BLANK_SPARES + 1; attempt++) {
        plw_worker_link *worker = choose_warm(session);
        if (!worker && !(worker = choose_blank()))
            return NULL;
        plw_list_remove(&worker->spare_link);
        worker->session = session;
        replenish_after(REPLENISH_DELAY_SECONDS);
        if (assign(worker))
            return worker;
        dismiss(worker);
    }
    return NULL;
}

void plw_spares_make_way(plw_worker_link *worker, uint32_t position)
{
    plw_gateway_session *session = worker->session;
    if (is_warm_on(worker, position))
        worker->warm.has_context = false;
    if (!is_kept_warm(position))
        return;
    for (uint64_t warm = count_warm(position); warm > 0 && !plw_quota_fits_contexts(position, warm);
         warm--)
        give_up_one(position);

    if (session->has_used_warm_device)
        return;
    session->has_used_warm_device = true;
    session->warm_position = position;
    warm_views[position] = session->view;
    replenish_after(REPLENISH_DELAY_SECONDS);
}

uint64_t plw_spares_give_up_all(uint32_t position)
{
    uint64_t count = count_warm(position);
    for (uint64_t i = 0; i < count; i++)
        give_up_one(position);
    return count;
}

void plw_spares_cool_if_due(plw_worker_link *worker, uint64_t now)
{
    if (!worker->warm.has_context ||
        plw_seconds_between(worker->counted.assigned_at, now) < UNUSED_CONTEXT_SECONDS)
        return;
    cool(worker);
    replenish_after(REPLENISH_DELAY_SECONDS);
}
