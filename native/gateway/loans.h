/* Joint storage: memory that two sessions of one token both have, and that one lends the other in
 * turns. The turns are timed here, where no kernel can reach the clock. */
#ifndef PLW_GATEWAY_LOANS_H
#define PLW_GATEWAY_LOANS_H

#include "native/gateway/worker_link.h"

/* False if no honest worker would have asked that. */
bool plw_loans_answer(plw_worker_link *worker, plw_msg_joint asked);

/* Ends all that it borrows or lends. */
void plw_loans_forget(plw_worker_link *worker);

#endif
