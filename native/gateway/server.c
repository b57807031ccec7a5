#include "native/gateway/server.h"

#include "client/socket/spin.h"
#include "native/confine/confine.h"
#include "native/gateway/compile_cache.h"
#include "native/gateway/discovery.h"
#include "native/gateway/gateway.h"
#include "native/gateway/http.h"
#include "native/gateway/listener.h"
#include "native/gateway/metrics.h"
#include "native/gateway/relay.h"
#include "native/gateway/reload.h"
#include "native/gateway/reservations.h"
#include "native/gateway/spares.h"
#include "native/gateway/supervision.h"
#include "native/gateway/token_watch.h"
#include "native/ipc/process.h"
#include "native/support/log.h"

#include <errno.h>
#include <signal.h>
#include <stdlib.h>
#include <sys/signalfd.h>
#include <unistd.h>

enum {
    /* Smaller reads cost most of the upload rate. */
    READ_SIZE = 256 * 1024,
    /* Cookies of other programs on the same host arrive here too. */
    HTTP_HEADERS_MAX = 32 * 1024,
    FAREWELL_MICROSECONDS = 1000 * 1000,
    RANDOM_ID_LENGTH = 16,
};

static const struct lws_protocols protocols[] = {
    {.name = "placewire",
     .callback = plw_http_callback,
     .per_session_data_size = sizeof(plw_connection),
     .rx_buffer_size = READ_SIZE,
     .tx_packet_size = 2 * PLW_MESSAGE_MAX},
    {.name = PLW_LOOP_PROTOCOL, .callback = plw_loop_callback},
    {0},
};

/* No pings: an idle blocking client cannot answer them. */
static const lws_retry_bo_t never_ping = {0};

static const plw_server_options *server_options;
static plw_inventory inventory;

static plw_status fail_to(const char *what, plw_error *error)
{
    return plw_fail(error, PLW_ERROR_SERVER_BUSY, "cannot %s: %s", what, strerror(errno));
}

static plw_status prepare_sessions(char token[PLW_TOKEN_LENGTH + 1], plw_error *error)
{
    memcpy(plw_gateway.server_id, plw_gateway.config->server_id, sizeof plw_gateway.server_id);
    if (!*plw_gateway.server_id && !plw_make_random_hex(plw_gateway.server_id, RANDOM_ID_LENGTH))
        return fail_to("make an id", error);
    plw_catalog *catalog;
    PLW_TRY(plw_catalog_make(plw_gateway.config, &catalog, error));
    plw_catalog_adopt(catalog);
    plw_catalog_release(catalog);
    return plw_accounts_open(token, error);
}

static void wind_down(plw_stage stage, double seconds)
{
    plw_gateway.stage = stage;
    plw_gateway.deadline = (plw_deadline){
        .seconds = seconds,
        .at = plw_now_microseconds() + (uint64_t)(seconds * 1e6),
        .as_told = time(NULL) + (time_t)seconds,
    };
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_connection *connection = PLW_CONTAINER(at, plw_gateway_session, link)->connection;
        if (connection)
            plw_connection_announce_drain(connection);
    }
    /* Its successor may need the memory of the warm ones. */
    plw_spares_renew();
}

static void drain(void)
{
    wind_down(PLW_STAGE_DRAINING, plw_gateway.config->limits.drain_seconds);
    plw_log_info("draining",
                 "taking no new sessions, and waiting up to %g seconds for the %zu open",
                 plw_gateway.deadline.seconds, plw_sessions.count);
}

/* A second time, it sets the deadline afresh. It does not undo a drain. */
static void retire(void)
{
    if (plw_gateway.stage == PLW_STAGE_DRAINING)
        return;
    wind_down(PLW_STAGE_RETIRING, plw_gateway.config->limits.retire_seconds);
    char time[PLW_TIME_TEXT_SIZE];
    plw_log_info("retiring", "taking no new sessions, and keeping the %zu open until %s",
                 plw_sessions.count, plw_time_text(plw_gateway.deadline.as_told, time));
}

static void on_signal(plw_watch *watch)
{
    struct signalfd_siginfo received;
    if (read(watch->descriptor, &received, sizeof received) != sizeof received)
        return;
    if (received.ssi_signo == SIGHUP)
        plw_reload(server_options);
    else if (received.ssi_signo == SIGUSR1)
        retire();
    else if (received.ssi_signo == SIGTERM && plw_gateway.stage != PLW_STAGE_DRAINING)
        drain();
    else
        plw_loop_stop();
}

static bool watch_signals(void)
{
    static plw_watch signals;
    sigset_t watched;
    sigemptyset(&watched);
    sigaddset(&watched, SIGHUP);
    sigaddset(&watched, SIGINT);
    sigaddset(&watched, SIGTERM);
    sigaddset(&watched, SIGUSR1);
    sigprocmask(SIG_BLOCK, &watched, NULL);
    signals = (plw_watch){signalfd(-1, &watched, SFD_CLOEXEC), on_signal};
    return plw_loop_watch(&signals);
}

static plw_status start_loop(plw_error *error)
{
    struct lws_context_creation_info settings = {
        .port = CONTEXT_PORT_NO_LISTEN_SERVER,
        .protocols = protocols,
        .options = LWS_SERVER_OPTION_EXPLICIT_VHOSTS,
        .uid = -1,
        .gid = -1,
        .pt_serv_buf_size = READ_SIZE,
        .max_http_header_data2 = HTTP_HEADERS_MAX,
        .retry_and_idle_policy = &never_ping,
        .alpn = "http/1.1",
    };
    if (plw_gateway.certificate.loaded)
        settings.options |=
            LWS_SERVER_OPTION_DO_SSL_GLOBAL_INIT | LWS_SERVER_OPTION_CREATE_VHOST_SSL_CTX;
    PLW_TRY(plw_loop_open(&settings, error));
    if (!plw_launcher_attach() || !plw_listener_attach() || !watch_signals())
        return fail_to("watch a descriptor", error);
    if (!plw_background_start())
        return fail_to("start a thread", error);
    return PLW_OK;
}

static plw_status check_exposure(const plw_listening *listening, plw_error *error)
{
    const plw_config *config = plw_gateway.config;
    if (!listening->is_loopback && !plw_gateway.certificate.loaded && !config->allow_plaintext)
        return plw_fail(
            error, PLW_ERROR_INVALID_ARGUMENT,
            "this address is open to the network, where tokens would travel unencrypted; "
            "give --tls-certificate and --tls-key or, behind a proxy that does TLS, "
            "--allow-plaintext");
    /* A proxy opens even loopback to the network. */
    plw_gateway.runs_kernels = (listening->is_loopback && !config->allow_plaintext) ||
                               config->confinement.mode != PLW_CONFINEMENT_AUTO ||
                               plw_mechanisms_suffice(plw_mechanisms_find());
    return PLW_OK;
}

static uint64_t bytes_moved(void)
{
    return plw_metrics.received_bytes + plw_metrics.sent_bytes;
}

static plw_status run_loop(plw_error *error)
{
    plw_spin spin = {0};
    bool may_sleep = true;
    while (!plw_loop.is_stopping) {
        uint64_t moved_before = bytes_moved();
        if (lws_service(plw_loop.context, may_sleep ? 0 : -1) < 0)
            return fail_to("serve", error);
        if (plw_launcher_is_gone())
            return plw_fail(error, PLW_ERROR_DEVICE_LOST, "the launcher process has died");
        bool has_moved = plw_gateway.config->spin && bytes_moved() != moved_before;
        if (has_moved)
            plw_spin_renew(&spin);
        /* It yields after moving too, since it may have woken a worker on this very core. */
        may_sleep = !plw_spin_again(&spin) && !has_moved;
    }
    return PLW_OK;
}

typedef plw_status listener_opener(const char *address, plw_listening *out, plw_error *error);

typedef struct preparation {
    plw_listening listening;
    char token[PLW_TOKEN_LENGTH + 1];
    plw_server_address address;
} preparation;

static plw_status prepare(listener_opener *open_listener, preparation *out, plw_error *error)
{
    const plw_config *config = plw_gateway.config;
    PLW_TRY(plw_certificate_load(&plw_gateway.certificate, &config->tls, error));
    PLW_TRY(open_listener(server_options->listen, &out->listening, error));
    PLW_TRY(check_exposure(&out->listening, error));
    PLW_TRY(plw_discover_devices(config, &inventory, error));
    PLW_TRY(plw_disk_cache_open(error));
    PLW_TRY(prepare_sessions(out->token, error));
    out->address = (plw_server_address){
        .authority = out->listening.authority,
        .token = out->token,
        .is_loopback = out->listening.is_loopback,
        .is_secure = plw_gateway.certificate.loaded != NULL,
        .runs_kernels = plw_gateway.runs_kernels,
        .inventory = &inventory,
    };
    return PLW_OK;
}

static plw_status serve(plw_error *error)
{
    preparation prepared;
    PLW_TRY(prepare(plw_listener_open, &prepared, error));
    PLW_TRY(start_loop(error));
    plw_spares_renew();
    plw_supervision_start();
    plw_token_watch_start();

    const plw_server_address *address = &prepared.address;
    PLW_TRY(server_options->on_listening(address, server_options->data, error));
    plw_log_info("listening", "placewire %s serves %s://%s/ as server %s", PLW_VERSION,
                 address->is_secure ? "wss" : "ws", address->authority, plw_gateway.server_id);
    return run_loop(error);
}

/* Clients that hear nothing would go on trying to resume. */
static void say_farewell(void)
{
    static const plw_error cause = {PLW_ERROR_DISCONNECTED, "the server has shut down"};
    plw_loop_stop();
    PLW_LIST_EACH (at, &plw_sessions.list)
        plw_relay_end(PLW_CONTAINER(at, plw_gateway_session, link), &cause);
    uint64_t deadline = plw_now_microseconds() + FAREWELL_MICROSECONDS;
    while (plw_farewell_count > 0 && plw_now_microseconds() < deadline &&
           lws_service(plw_loop.context, 0) >= 0)
        continue;
}

static void set_up(const plw_server_options *options)
{
    server_options = options;
    plw_gateway.config = options->config;
    plw_gateway.inventory = &inventory;
    plw_descriptors_raise_limit(&options->config->limits);
}

static void undo_preparation(void)
{
    plw_disk_cache_close();
    plw_accounts_close();
    plw_catalog_release(plw_gateway.catalog);
    plw_certificate_free(&plw_gateway.certificate);
}

static void take_down(void)
{
    say_farewell();
    plw_spares_dismiss();
    plw_listener_stop();
    plw_supervision_stop();
    plw_token_watch_stop();
    plw_reservations_stop();
    plw_background_stop();
    if (plw_loop.context)
        lws_context_destroy(plw_loop.context);
    plw_launcher_stop();
    plw_compile_cache_clear();
    undo_preparation();
}

plw_status plw_server_run(const plw_server_options *options, plw_error *error)
{
    set_up(options);
    PLW_TRY(plw_launcher_start(options->config, error));
    plw_status status = serve(error);
    take_down();
    if (status == PLW_OK)
        plw_log_info("stopped", "the server has shut down");
    return status;
}

plw_status plw_server_check(const plw_server_options *options, plw_error *error)
{
    PLW_TRY(plw_limits_check_units(&options->config->limits, error));
    set_up(options);
    preparation prepared;
    plw_status status = prepare(plw_listener_check, &prepared, error);
    if (status == PLW_OK)
        status = options->on_listening(&prepared.address, options->data, error);
    undo_preparation();
    return status;
}
