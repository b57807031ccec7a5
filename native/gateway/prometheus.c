#include "native/gateway/prometheus.h"

#include "native/gateway/compile_scheduler.h"
#include "native/gateway/gateway.h"
#include "native/gateway/greeting.h"
#include "native/gateway/host_memory.h"
#include "native/gateway/metrics.h"
#include "native/gateway/pending_connections.h"
#include "native/support/log.h"
#include "protocol/support/utf8.h"
#include "protocol/trace.h"

#include <math.h>
#include <stdio.h>

/* Whole numbers are exact up to 10^15. */
#define NUMBER "%.15g"

/* A metric whose samples are being written. */
typedef struct family {
    plw_buffer *out;
    const char *name;
    const char *label;
} family;

static family begin(plw_buffer *out, const char *type, const char *name, const char *label,
                    const char *help)
{
    plw_buffer_printf(out, "# HELP placewire_%s %s\n", name, help);
    plw_buffer_printf(out, "# TYPE placewire_%s %s\n", name, type);
    return (family){out, name, label};
}

static void append_label_value(plw_buffer *out, const char *text)
{
    while (*text) {
        const char *start = text;
        int32_t character = plw_utf8_take(&text);
        if (character == '\\' || character == '"')
            plw_buffer_printf(out, "\\%c", character);
        else if (character < ' ') /* PLW_NOT_UTF8 too */
            plw_buffer_printf(out, "\\\\x%02x", (uint8_t)*start);
        else
            plw_buffer_append(out, start, (size_t)(text - start));
    }
}

static void add_sample(family metric, const char *label_value, double value)
{
    plw_buffer_printf(metric.out, "placewire_%s", metric.name);
    if (metric.label) {
        plw_buffer_printf(metric.out, "{%s=\"", metric.label);
        append_label_value(metric.out, label_value);
        plw_buffer_printf(metric.out, "\"}");
    }
    plw_buffer_printf(metric.out, " " NUMBER "\n", value);
}

static void add_gauge(plw_buffer *out, const char *name, uint64_t value, const char *help)
{
    add_sample(begin(out, "gauge", name, NULL, help), NULL, (double)value);
}

static void add_counter(plw_buffer *out, const char *name, uint64_t value, const char *help)
{
    add_sample(begin(out, "counter", name, NULL, help), NULL, (double)value);
}

static void write_server(plw_buffer *out)
{
    begin(out, "gauge", "info", NULL, "The server's version and id.");
    plw_buffer_printf(out, "placewire_info{version=\"%s\",server_id=\"%s\"} 1\n", PLW_VERSION,
                      plw_gateway.server_id);
    add_gauge(out, "draining", plw_gateway.stage != PLW_STAGE_SERVING,
              "1 after SIGTERM or SIGUSR1.");
    add_gauge(out, "pending_connections", plw_pending_count, "Connections without a session.");
    add_counter(out, "log_dropped_lines_total", plw_log_dropped_lines(),
                "Lines that the log's reader was not ready for.");
}

static void write_sessions(plw_buffer *out)
{
    size_t detached = 0;
    PLW_LIST_EACH (at, &plw_sessions.list)
        detached += !PLW_CONTAINER(at, plw_gateway_session, link)->connection;
    add_gauge(out, "sessions", plw_sessions.count, "Sessions, attached or not.");
    add_gauge(out, "sessions_detached", detached, "Sessions that wait for their client to resume.");
    add_gauge(out, "sessions_limit", plw_gateway.config->limits.sessions, "limits.sessions.");
    add_counter(out, "sessions_opened_total", plw_metrics.sessions_opened, "Sessions opened.");
    add_counter(out, "resumes_total", plw_metrics.resumes, "Resumes accepted.");
}

static void write_traffic(plw_buffer *out)
{
    add_counter(out, "received_bytes_total", plw_metrics.received_bytes,
                "Bytes of clients' messages.");
    add_counter(out, "sent_bytes_total", plw_metrics.sent_bytes, "Bytes of messages to clients.");

    family calls = begin(out, "counter", "calls_total", "call", "Commands that workers took up.");
    for (size_t kind = 0; kind < PLW_COMMAND_KINDS; kind++) {
        const char *name = plw_opcode_name((uint16_t)(PLW_FIRST_COMMAND + kind));
        if (strcmp(name, "unknown") != 0)
            add_sample(calls, name, (double)plw_metrics.calls[kind]);
    }
    family errors = begin(out, "counter", "errors_total", "status",
                          "Failed calls, lost workers, and sessions that were refused or ended.");
    for (int status = PLW_OK + 1; status < PLW_STATUS_COUNT; status++)
        add_sample(errors, plw_status_name((plw_status)status), (double)plw_metrics.errors[status]);
}

static void write_memory(plw_buffer *out)
{
    plw_memory_use uses[PLW_DEVICES_MAX] = {0};
    plw_sessions_add_all_memory(uses);
    const plw_device_entry *devices = plw_gateway.inventory->devices;
    uint32_t count = plw_gateway.inventory->device_count;
    char place[PLW_PLACE_TEXT_SIZE];

    family metric = begin(out, "gauge", "device_memory_capacity_bytes", "device", "In all.");
    for (uint32_t i = 0; i < count; i++)
        add_sample(metric, plw_name_device(&devices[i], place),
                   (double)devices[i].info.total_memory);
    metric = begin(out, "gauge", "device_memory_allocated_bytes", "device", "Held by tensors.");
    for (uint32_t i = 0; i < count; i++)
        add_sample(metric, plw_name_device(&devices[i], place), (double)uses[i].allocated_bytes);
    metric = begin(out, "gauge", "device_memory_reserved_bytes", "device",
                   "Held by sessions' pools, tensors included.");
    for (uint32_t i = 0; i < count; i++)
        add_sample(metric, plw_name_device(&devices[i], place), (double)uses[i].reserved_bytes);
}

static void write_host_memory(plw_host_budget budget, plw_buffer *out)
{
    add_gauge(out, "host_memory_budget_bytes", budget.total, "What the server may hold now.");
    add_gauge(out, "host_memory_held_bytes", budget.held, "What it holds or has promised.");
}

static void write_compile_times(plw_buffer *out)
{
    begin(out, "histogram", "compile_duration_seconds", NULL, "How long compilers ran.");
    uint64_t count = 0;
    for (size_t i = 0; i < PLW_COMPILE_BUCKETS; i++) {
        char bound[16] = "+Inf";
        if (isfinite(plw_compile_bounds[i]))
            snprintf(bound, sizeof bound, "%g", plw_compile_bounds[i]);
        count += plw_metrics.compiles[i];
        add_sample((family){out, "compile_duration_seconds_bucket", "le"}, bound, (double)count);
    }
    add_sample((family){out, "compile_duration_seconds_sum"}, NULL, plw_metrics.compile_seconds);
    add_sample((family){out, "compile_duration_seconds_count"}, NULL, (double)count);
}

static void write_work(plw_buffer *out)
{
    size_t jobs = 0;
    PLW_LIST_EACH (at, &plw_compile_jobs)
        jobs++;
    add_gauge(out, "compiles_running", plw_compiles.running_count, "Compilers at work.");
    add_gauge(out, "compiles_queued", jobs - plw_compiles.running_count, "Compiles that wait.");
    add_counter(out, "compile_cache_hits_total", plw_metrics.compile_cache_hits,
                "Compiles that needed no compiler.");
    write_compile_times(out);
    family kernels = begin(out, "counter", "kernel_seconds_total", NULL,
                           "Time with unfinished kernels, summed over sessions.");
    add_sample(kernels, NULL, plw_metrics.kernel_seconds);
}

static double sessions_of(const plw_account *account)
{
    return (double)account->session_count;
}

static double memory_of(const plw_account *account)
{
    uint64_t bytes = 0;
    PLW_LIST_EACH (at, &account->sessions) {
        const plw_gateway_session *session = PLW_CONTAINER(at, plw_gateway_session, account_link);
        bytes += plw_sessions_memory_of(session).reserved_bytes;
    }
    return (double)bytes;
}

static double kernel_seconds_of(const plw_account *account)
{
    return account->kernel_seconds;
}

static double compile_seconds_of(const plw_account *account)
{
    return account->compile_seconds;
}

static void write_tokens(plw_buffer *out)
{
    static const struct {
        const char *type, *name, *help;
        double (*value)(const plw_account *account);
    } kinds[] = {
        {"gauge", "token_sessions", "A token's sessions.", sessions_of},
        {"gauge", "token_memory_bytes", "Held by the pools of a token's sessions.", memory_of},
        {"counter", "token_kernel_seconds_total", "A token's kernel time.", kernel_seconds_of},
        {"counter", "token_compile_seconds_total", "A token's compile time.", compile_seconds_of},
    };
    for (size_t i = 0; i < PLW_COUNT(kinds); i++) {
        family metric = begin(out, kinds[i].type, kinds[i].name, "token_name", kinds[i].help);
        PLW_LIST_EACH (at, &plw_accounts) {
            const plw_account *account = PLW_CONTAINER(at, plw_account, link);
            add_sample(metric, account->token.name, kinds[i].value(account));
        }
    }
}

void plw_prometheus_write(plw_buffer *out)
{
    PLW_LIST_EACH (at, &plw_sessions.list) {
        plw_worker_link *worker = PLW_CONTAINER(at, plw_gateway_session, link)->worker;
        if (worker)
            plw_sessions_collect_usage(worker);
    }
    write_server(out);
    write_sessions(out);
    write_traffic(out);
    write_memory(out);
    write_host_memory(plw_host_budget_now(), out);
    write_work(out);
    write_tokens(out);
}
