/* Device strings, the variables that select devices, connection URLs and proxies. */
#include "client/socket/proxy.h"
#include "protocol/wire.h"
#include "tests/fuzz/fuzz.h"

#include <placewire/core.h>
#include <stdio.h>

static const char *get_variable(void *text, const char *name)
{
    return strncmp(name, "FLAGS_", strlen("FLAGS_")) == 0 ? text : NULL;
}

static void welcome(plw_session *session)
{
    plw_buffer records = {0}, message = {0};
    plw_record_append(&records, plw_with_text(PLW_MESSAGE(greeting, 0), "{}"));
    plw_record_append(&records, PLW_MESSAGE(runtime, "cuda", "gpu", 0));
    plw_record_append(&records, PLW_MESSAGE(runtime, "plugin", "custom", 0));
    plw_record_append(&records, PLW_MESSAGE(device, .runtime = 0));
    plw_record_append(&records, PLW_MESSAGE(device, .runtime = 1));
    plw_record accepted = PLW_MESSAGE(welcome, PLW_NEWEST_VERSION, PLW_WINDOW_MIN);
    plw_record_append(&message, plw_with_payload(accepted, records.bytes, records.size));
    plw_session_input(session, message.bytes, message.size);
    plw_buffer_free(&records);
    plw_buffer_free(&message);
}

static void parse_device(char *text)
{
    plw_host host = {sizeof host, text, "token", .get_variable = get_variable};
    plw_session *session;
    plw_request connected;
    plw_place place;
    plw_session_create(&host, &session, &connected);
    welcome(session);
    if (plw_request_finish(connected) != PLW_OK)
        abort();
    plw_session_parse_device(session, text, &place);
    plw_session_get_default_place(session, &place);
    plw_session_make_place(session, text, 0, &place);
    plw_session_close(session);
}

static void parse_url(const char *text)
{
    plw_url url;
    plw_error error;
    if (plw_url_parse(text, &url, &error) != PLW_OK)
        return;
    plw_url_add_server(&url, "0123456789abcdef");
    /* These go into a request's headers. */
    if (strpbrk(url.target, " \r\n") || strpbrk(url.authority_text, " \r\n"))
        abort();
}

static void choose_proxy(const char *text)
{
    static const plw_url urls[] = {
        {true, .authority = {"gpu.test", "8765"}},
        {true, .authority = {"192.0.2.1"}},
        {true, .authority = {"2001:db8::1"}},
    };
    /* setenv() would keep a copy of every value. */
    static char setting[2048], exceptions[2048];
    snprintf(setting, sizeof setting, "https_proxy=%s", text);
    snprintf(exceptions, sizeof exceptions, "no_proxy=%s", text);
    putenv(setting);
    putenv(exceptions);
    for (size_t i = 0; i < PLW_COUNT(urls); i++) {
        plw_proxy proxy;
        plw_proxy_choose(&urls[i], &proxy, &(plw_error){0});
        if (!memchr(proxy.credentials, '\0', sizeof proxy.credentials))
            abort();
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t size)
{
    char *text = strndup((const char *)bytes, size);
    parse_device(text);
    parse_url(text);
    choose_proxy(text);
    free(text);
    return 0;
}
