/* The exports of program.def. */
#include "client/bindings/exports.h"
#include "client/blocking/url.h"
#include "client/cuda/image.h"
#include "client/cuda/rebuild.h"

/* The instance is unwound until some input has come. */
PLW_FROM_LOADER(wait) void loader_wait(uint32_t timeout_ms);

enum {
    SUSPENDED_CALLS_SIZE = 64 * 1024
};

static void *suspension(void)
{
    static char calls[SUSPENDED_CALLS_SIZE];
    static char *bounds[] = {calls, calls + sizeof calls};
    return (void *)bounds;
}

static void wait_for_input(void *data, plw_session *session, uint32_t timeout_ms)
{
    uint64_t sent_before = session->bytes_sent;
    session->host.send(data, session);
    if (session->bytes_sent == sent_before)
        loader_wait(timeout_ms);
}

static plw_status keep_to_cpu(const char *text)
{
    plw_url url;
    PLW_TRY(plw_url_parse(text, &url, &the_session->error));
    return plw_session_queue_hello(the_session, url.token, true);
}

static void await_welcome(plw_request connected)
{
    the_session->host.wait = wait_for_input;
    the_session->waits_for_room = true;
    cudart.session = the_session;
    plw_cudart_insist(plw_request_wait(connected));
}

#include "client/bindings/program.def"
