/* Looks at every connection and session many times a second, and ends what has had its time. */
#ifndef PLW_GATEWAY_SUPERVISION_H
#define PLW_GATEWAY_SUPERVISION_H

/* Once the server takes no new sessions, it stops the loop when the last has ended. */
void plw_supervision_start(void);
void plw_supervision_stop(void);

#endif
