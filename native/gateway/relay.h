/* Runs a session: gives it a worker for each epoch, passes messages between that and the client,
 * and takes the worker away when it fails. */
#ifndef PLW_GATEWAY_RELAY_H
#define PLW_GATEWAY_RELAY_H

#include "native/gateway/session.h"

/* The windows are those of plw_sessions_add(). */
plw_status plw_relay_open(plw_account *account, const plw_view *view, uint64_t window,
                          uint64_t client_window, plw_gateway_session **out, plw_error *error);

/* Frees the session at once. Its client is told the cause, if there is one: now, or when it tries
 * to resume. */
void plw_relay_end(plw_gateway_session *session, const plw_error *cause);

/* A numbered message, of which the header and fields are in hand; then its end. In between, its
 * bytes go to the uplink. */
plw_status plw_relay_begin_message(plw_gateway_session *session, const plw_record *message,
                                   plw_error *error);
void plw_relay_end_message(plw_gateway_session *session, const plw_record *message);

plw_status plw_relay_acknowledge(plw_gateway_session *session, uint64_t number, plw_error *error);

/* Asks for a turn to write, if there is a connection and something to send. This may find that the
 * worker must end. */
void plw_relay_prompt(plw_gateway_session *session);

/* The worker has read commands or written replies. */
void plw_relay_on_wake(plw_gateway_session *session);

/* Dismisses the worker, and tells the client why. */
void plw_relay_lose_worker(plw_gateway_session *session, const plw_error *cause);

#endif
