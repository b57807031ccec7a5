/* Lends larger windows to sessions whose links can carry more than theirs in one round trip. A loan
 * lasts for one transfer, and all of them share limits.lent_queue_bytes. */
#ifndef PLW_GATEWAY_WINDOWS_H
#define PLW_GATEWAY_WINDOWS_H

#include "native/gateway/session.h"

/* Not where the operator has chosen their size. */
bool plw_windows_may_grow(const plw_limits *limits);

/* For a client's `borrow` and `repay`. */
void plw_windows_lend(plw_gateway_session *session);
void plw_windows_take_back(plw_gateway_session *session);

/* The gateway itself sees when replies wait for credit, and when they have all arrived. */
void plw_windows_fit_replies(plw_gateway_session *session);

#endif
