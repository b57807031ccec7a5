/* Which HTTP proxy, if any, the environment wants for a URL. docs/setup.md has the rules, which
 * web/client/platform/node_proxy.ts follows too. */
#ifndef PLW_SOCKET_PROXY_H
#define PLW_SOCKET_PROXY_H

#include "client/blocking/url.h"

enum {
    PLW_PROXY_CREDENTIALS_SIZE = 512
};

typedef struct plw_proxy {
    const char *setting;     /* the variable's value; NULL for a direct connection */
    plw_authority first_hop; /* the proxy or else the server, always with a port */
    char credentials[PLW_PROXY_CREDENTIALS_SIZE]; /* "USER:PASSWORD", or empty */
} plw_proxy;

/* A message never repeats the setting, which may hold a password. */
plw_status plw_proxy_choose(const plw_url *url, plw_proxy *out, plw_error *error);

#endif
