#include "native/cli/node.h"

#include "client/socket/proxy.h"
#include "native/confine/confine.h"
#include "native/support/memfile.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <netdb.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* Node would look for the script's real path, and a file in memory has none. */
#define BOOTSTRAP "eval(fs.readFileSync(%d, 'utf8').replace(/^#!.*/, ''))"

plw_status plw_node_set(plw_node_run *run, const char *name, const char *value, plw_error *error)
{
    return value ? plw_strings_format(&run->variables, error, "%s=%s", name, value) : PLW_OK;
}

plw_status plw_node_set_number(plw_node_run *run, const char *name, uint64_t number,
                               plw_error *error)
{
    char text[32];
    snprintf(text, sizeof text, "%" PRIu64, number);
    return plw_node_set(run, name, text, error);
}

/* A confined process cannot ask a name server. */
static plw_status look_up(plw_node_run *run, const plw_proxy *proxy, plw_error *error)
{
    const char *host = proxy->first_hop.host;
    struct addrinfo hints = {.ai_socktype = SOCK_STREAM}, *found;
    int outcome = getaddrinfo(host, NULL, &hints, &found);
    if (outcome != 0)
        return plw_fail(error, PLW_ERROR_DISCONNECTED, "cannot find %s%s: %s", host,
                        proxy->setting ? ", the proxy of https_proxy" : "", gai_strerror(outcome));
    plw_buffer addresses = {0};
    for (const struct addrinfo *at = found; at; at = at->ai_next) {
        char text[NI_MAXHOST];
        if (getnameinfo(at->ai_addr, at->ai_addrlen, text, sizeof text, NULL, 0, NI_NUMERICHOST) ==
            0)
            plw_buffer_printf(&addresses, "%s ", text);
    }
    freeaddrinfo(found);
    plw_status status = plw_node_set(run, "PLACEWIRE_ADDRESSES", addresses.bytes, error);
    plw_buffer_free(&addresses);
    return status;
}

static plw_status confine(const plw_node_run *run, uint16_t port, plw_error *error)
{
    plw_confinement confinement;
    plw_confinement_begin(&confinement);
    confinement.executes = true;
    confinement.tcp_port = port;
    plw_confinement_allow_system(&confinement);
    plw_confinement_allow_program(&confinement, "node");
    plw_confinement_allow_matches(&confinement, PLW_PATH_READ, "/etc/ssl/{certs,openssl.cnf}");
    plw_confinement_allow(&confinement, PLW_PATH_READ, getenv("PLACEWIRE_CA_FILE"));
    plw_confinement_allow(&confinement, PLW_PATH_WRITE, run->directory);
    for (size_t i = 0; i < run->readable.count; i++)
        plw_confinement_allow(&confinement, PLW_PATH_READ, run->readable.items[i]);
    return plw_confinement_enter(&confinement, error);
}

plw_status plw_node_become(plw_node_run *run, plw_error *error)
{
    plw_url url;
    plw_proxy proxy;
    PLW_TRY(plw_url_parse(run->url, &url, error));
    PLW_TRY(plw_proxy_choose(&url, &proxy, error));
    PLW_TRY(look_up(run, &proxy, error));
    PLW_TRY(plw_node_set(run, "https_proxy", proxy.setting, error));
    PLW_TRY(plw_node_set(run, "PLACEWIRE_URL", run->url, error));
    PLW_TRY(plw_node_set(run, "PLACEWIRE_CA_FILE", getenv("PLACEWIRE_CA_FILE"), error));
    PLW_TRY(plw_node_set(run, "LD_LIBRARY_PATH", getenv("LD_LIBRARY_PATH"), error));
    int script = plw_memfile_from("placewire-script", run->script->bytes, run->script->size);
    if (script < 0 || fcntl(script, F_SETFD, 0) != 0 || lseek(script, 0, SEEK_SET) != 0)
        return plw_fail_memory(error);
    PLW_TRY(confine(run, (uint16_t)strtoul(proxy.first_hop.port, NULL, 10), error));

    char bootstrap[sizeof BOOTSTRAP + 16];
    snprintf(bootstrap, sizeof bootstrap, BOOTSTRAP, script);
    const char *const first[] = {"node", "--eval", bootstrap, "--"};
    plw_buffer arguments = {0};
    plw_buffer_append(&arguments, (const void *)first, sizeof first);
    size_t count = 0;
    while (run->arguments[count++])
        continue;
    plw_buffer_append(&arguments, (const void *)run->arguments, count * sizeof(char *));
    if (!arguments.failed)
        execvpe("node", (char **)arguments.bytes, run->variables.items);
    plw_buffer_free(&arguments);
    return plw_fail(error, PLW_ERROR_UNSUPPORTED,
                    "programs run in Node 18 or later, and `node` cannot be started: %s",
                    strerror(errno));
}
