/* Finds the directory where compiled modules outlast the server. */
#ifndef PLW_GATEWAY_CACHE_DIRECTORY_H
#define PLW_GATEWAY_CACHE_DIRECTORY_H

#include "native/gateway/config.h"

/* Makes it if need be. Whoever can write there chooses the code of every session, and whoever can
 * read there sees it. So this fails unless other users and the server's own workers and compilers
 * are shut out. The process must have one thread. */
plw_status plw_cache_directory_open(const plw_config *config, int *descriptor, plw_error *error);

#endif
