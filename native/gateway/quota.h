/* Holds a session's memory and handles to its own limits, its token's and its devices'. */
#ifndef PLW_GATEWAY_QUOTA_H
#define PLW_GATEWAY_QUOTA_H

#include "native/gateway/session.h"

/* Tells a session's worker, or every one, the limits that it keeps to by itself. */
void plw_quota_post_limits(const plw_worker_link *worker);
void plw_quota_post_all_limits(void);

/* Whether the device's totals leave room for so many contexts that no session has been granted. */
bool plw_quota_fits_contexts(uint32_t position, uint64_t count);

/* Each sets the worker's holding to the grant's amount, which it may raise, or fills in its
 * refusal. */
plw_status plw_quota_grant_memory(plw_worker_link *worker, uint32_t position, plw_grant *grant);
plw_status plw_quota_grant_handles(plw_worker_link *worker, plw_grant *grant);

/* Judges what the launcher has measured of a worker. */
plw_status plw_quota_check_usage(plw_worker_link *worker, plw_msg_usage usage, plw_error *error);

#endif
