#ifndef PLW_SOCKET_CONNECT_H
#define PLW_SOCKET_CONNECT_H

#include "client/socket/socket.h"

/* Reaches the URL's server, through any proxy that the environment names, and starts TLS if the URL
 * asks for that. Close the socket even after a failure. */
plw_status plw_socket_connect(plw_socket *socket, const plw_url *url, const char *ca_file,
                              uint64_t deadline, plw_error *error);

#endif
