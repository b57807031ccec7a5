/* The tokens that a server takes: what each may do, and what its sessions have spent. */
#ifndef PLW_GATEWAY_ACCOUNT_H
#define PLW_GATEWAY_ACCOUNT_H

#include "native/gateway/tokens.h"
#include "native/ipc/inventory.h"
#include "native/support/file_stamp.h"
#include "protocol/support/list.h"

/* Time that counts against a limit per hour, and is forgiven at that rate. Starts zeroed. */
typedef struct plw_budget {
    double spent_seconds;
    uint64_t counted_at;
} plw_budget;

/* It stays in place for as long as its token is good. */
typedef struct plw_account {
    plw_list link;
    plw_token token; /* the start-up token has no name; `devices` have become the view */
    plw_view view;
    plw_buffer greeting; /* a welcome's records, made when first needed */

    plw_list sessions; /* oldest first */
    size_t session_count;
    size_t seated_compiles;
    plw_budget kernel_time;
    plw_budget compile_time;
    double kernel_seconds; /* in all, for the metrics */
    double compile_seconds;
    uint64_t listing_logged_at; /* admin.c's */
} plw_account;

extern plw_list plw_accounts;
extern plw_file_stamp plw_accounts_stamp; /* of the token file that they came from */

/* What the token file says now. */
typedef struct plw_fresh_accounts {
    plw_file_stamp stamp;
    plw_tokens tokens;
    plw_account **accounts; /* one for each token */
} plw_fresh_accounts;

/* Makes the start-up token, which may do everything, and reads the token file. */
plw_status plw_accounts_open(char token[PLW_TOKEN_LENGTH + 1], plw_error *error);
void plw_accounts_close(void);

/* A reload has three steps: read the token file, which changes nothing; end each session
 * that fails the check; and replace the accounts, which frees `fresh`. */
plw_status plw_accounts_read(plw_fresh_accounts *fresh, plw_error *error);
plw_status plw_account_check_session(const plw_account *account, const plw_view *view,
                                     const plw_fresh_accounts *fresh, plw_error *error);
void plw_accounts_replace(plw_fresh_accounts *fresh);

plw_status plw_account_authorize(const char *token, size_t size, plw_account **out,
                                 plw_error *error);
plw_status plw_account_check_expiry(const plw_account *account, plw_error *error);

/* Adds `seconds`. False if the budget is then overdrawn. A limit of zero is none. */
bool plw_budget_spend(plw_budget *budget, double seconds, double limit_per_hour);

#endif
