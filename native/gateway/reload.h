/* SIGHUP: reads the configuration, the tokens and the certificate again, with sessions alive. */
#ifndef PLW_GATEWAY_RELOAD_H
#define PLW_GATEWAY_RELOAD_H

#include "native/gateway/server.h"

/* Changes `options->config`, and logs what came of it. */
void plw_reload(const plw_server_options *options);

#endif
