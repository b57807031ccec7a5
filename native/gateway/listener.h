/* The listening socket. It is ours and not libwebsockets', which would hide why binding failed. */
#ifndef PLW_GATEWAY_LISTENER_H
#define PLW_GATEWAY_LISTENER_H

#include "protocol/support/error.h"

typedef struct plw_listening {
    char authority[300]; /* the HOST:PORT at which a client finds it */
    bool is_loopback;
} plw_listening;

/* Binds "HOST:PORT" or "[IPv6]:PORT". Port 0 picks a free one. */
plw_status plw_listener_open(const char *address, plw_listening *out, plw_error *error);

/* Only looks the address up, since a running server may have its port. */
plw_status plw_listener_check(const char *address, plw_listening *out, plw_error *error);

/* Begins to hand connections to the loop. */
bool plw_listener_attach(void);
void plw_listener_stop(void);

#endif
