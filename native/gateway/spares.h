/* Workers that are started ahead of need. Most are blank. On a device whose context is slow to make
 * one is warm: it has the device open, and is confined to the backends of the token that last
 * wanted it. A warm context that no session has used yet is given up whenever its room is needed.
 */
#ifndef PLW_GATEWAY_SPARES_H
#define PLW_GATEWAY_SPARES_H

#include "native/gateway/session.h"

/* Starts those that the configuration and the tokens call for. Warm ones are replaced, since they
 * are confined to the files that were published when they began. */
void plw_spares_renew(void);
void plw_spares_dismiss(void);

/* A worker that now serves the session, or NULL with errno. */
plw_worker_link *plw_spares_take(plw_gateway_session *session);

/* The worker has been granted a context on the device, or more memory there. */
void plw_spares_make_way(plw_worker_link *worker, uint32_t position);

/* For a device that is out of memory. Gives the count of unused contexts that are now going. */
uint64_t plw_spares_give_up_all(uint32_t position);

/* Has a session's worker give up a warm context that it has left unused for a while. */
void plw_spares_cool_if_due(plw_worker_link *worker, uint64_t now);

#endif
