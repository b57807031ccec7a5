#include "native/gateway/account.h"

#include "native/gateway/gateway.h"
#include "native/ipc/process.h"
#include "native/support/log.h"

#include <openssl/crypto.h>
#include <openssl/sha.h>
#include <stdlib.h>

#define unauthorized(error, ...) plw_fail(error, PLW_ERROR_UNAUTHORIZED, __VA_ARGS__)

plw_list plw_accounts = {&plw_accounts, &plw_accounts};
plw_file_stamp plw_accounts_stamp;

static bool add_devices(const plw_inventory *inventory, const char *entry, plw_view *view)
{
    bool found = false;
    for (uint32_t i = 0; i < inventory->device_count; i++) {
        if (!entry || plw_device_entry_matches(entry, &inventory->devices[i].place))
            found = view->has_device[i] = true;
    }
    return found;
}

/* Any backend but cpu may open an accelerator's files, even for a device that is the CPU. */
static bool reaches_accelerator(const plw_inventory *inventory, const plw_view *view)
{
    bool is_accelerator_here = false, has_other_backend = false;
    for (uint32_t i = 0; i < inventory->device_count; i++) {
        const plw_device_entry *device = &inventory->devices[i];
        is_accelerator_here |= !device->info.is_cpu;
        has_other_backend |= view->has_device[i] && device->place.kind != PLW_PLACE_CPU;
    }
    return is_accelerator_here && has_other_backend;
}

static bool has_cpu(const plw_inventory *inventory, const plw_view *view)
{
    for (uint32_t i = 0; i < inventory->device_count; i++) {
        if (view->has_device[i] && inventory->devices[i].place.kind == PLW_PLACE_CPU)
            return true;
    }
    return false;
}

/* Every token has memory on cpu. Native code there could also drive an accelerator directly. */
static plw_view view_of(const plw_token *token)
{
    plw_view view = {.runs_kernels = plw_gateway.runs_kernels};
    if (token->devices.count == 0)
        add_devices(plw_gateway.inventory, NULL, &view);
    for (size_t i = 0; i < token->devices.count; i++) {
        if (!add_devices(plw_gateway.inventory, token->devices.items[i], &view))
            plw_log(
                (plw_log_event){PLW_SEVERITY_WARNING, "device_missing", .token_name = token->name},
                "the token names %s, which is not here", token->devices.items[i]);
    }
    bool was_given_cpu = has_cpu(plw_gateway.inventory, &view);
    add_devices(plw_gateway.inventory, "cpu", &view);
    view.runs_cpu_kernels = (token->grants & PLW_GRANT_CPU_KERNELS) ||
                            !reaches_accelerator(plw_gateway.inventory, &view);
    view.runs_cpu_kernels_apart = view.runs_cpu_kernels || was_given_cpu;
    return view;
}

static void warn_of_missing_units(const plw_token *token)
{
    plw_error doubt;
    if (plw_limits_check_units(&token->limits, &doubt) != PLW_OK)
        plw_log((plw_log_event){PLW_SEVERITY_WARNING, "unit_missing", .token_name = token->name},
                "%s", doubt.message);
}

static plw_account *create_account(const plw_token *token)
{
    plw_account *account = calloc(1, sizeof *account);
    if (!account)
        return NULL;
    account->token = *token;
    account->token.devices = (plw_strings){0};
    account->view = view_of(token);
    warn_of_missing_units(token);
    plw_list_init(&account->link);
    plw_list_init(&account->sessions);
    return account;
}

static void free_account(plw_account *account)
{
    plw_list_remove(&account->link);
    plw_buffer_free(&account->greeting);
    free(account);
}

/* Every account is compared in full, so the time taken says nothing of any of them. */
static plw_account *find_account(const uint8_t digest[PLW_DIGEST_SIZE])
{
    plw_account *found = NULL;
    PLW_LIST_EACH (at, &plw_accounts) {
        plw_account *account = PLW_CONTAINER(at, plw_account, link);
        if (CRYPTO_memcmp(account->token.sha256, digest, PLW_DIGEST_SIZE) == 0)
            found = account;
    }
    return found;
}

static void free_fresh(plw_fresh_accounts *fresh)
{
    for (size_t i = 0; fresh->accounts && i < fresh->tokens.count; i++) {
        if (fresh->accounts[i])
            free_account(fresh->accounts[i]);
    }
    free(fresh->accounts);
    plw_tokens_free(&fresh->tokens);
}

static plw_status create_accounts(plw_fresh_accounts *fresh, plw_error *error)
{
    fresh->accounts = calloc(fresh->tokens.count + 1, sizeof(plw_account *));
    if (!fresh->accounts)
        return plw_fail_memory(error);
    for (size_t i = 0; i < fresh->tokens.count; i++) {
        fresh->accounts[i] = create_account(&fresh->tokens.items[i]);
        if (!fresh->accounts[i])
            return plw_fail_memory(error);
    }
    return PLW_OK;
}

plw_status plw_accounts_read(plw_fresh_accounts *fresh, plw_error *error)
{
    const plw_config *config = plw_gateway.config;
    *fresh = (plw_fresh_accounts){0};
    if (!config->tokens)
        return PLW_OK;
    /* It is taken first, so that a change during the reading is seen later. */
    fresh->stamp = plw_file_stamp_of(config->tokens);
    plw_status status = plw_tokens_read(config->tokens, &config->limits, &fresh->tokens, error);
    if (status == PLW_OK)
        status = create_accounts(fresh, error);
    if (status != PLW_OK)
        free_fresh(fresh);
    return status;
}

static plw_account **slot_of(const plw_fresh_accounts *fresh, const plw_token *token)
{
    return &fresh->accounts[token - fresh->tokens.items];
}

static plw_status check_not_suspended(const plw_token *token, plw_error *error)
{
    if (token->suspended)
        return unauthorized(error, "the token is suspended; ask the server's operator");
    return PLW_OK;
}

/* A session keeps the view that it began with, so that must give it nothing that is now denied. */
static plw_status check_view(const plw_view *held, const plw_view *allowed, plw_error *error)
{
    for (uint32_t i = 0; i < plw_gateway.inventory->device_count; i++) {
        if (held->has_device[i] && !allowed->has_device[i])
            return unauthorized(error, "the token has lost one of its devices; connect again");
    }
    if (held->runs_cpu_kernels && !allowed->runs_cpu_kernels &&
        reaches_accelerator(plw_gateway.inventory, held))
        return unauthorized(error, "the token has lost the grant cpu_kernels; connect again");
    return PLW_OK;
}

plw_status plw_account_check_session(const plw_account *account, const plw_view *view,
                                     const plw_fresh_accounts *fresh, plw_error *error)
{
    if (!*account->token.name)
        return PLW_OK;
    const plw_token *successor = plw_tokens_find_digest(&fresh->tokens, &account->token);
    if (!successor && plw_tokens_find_name(&fresh->tokens, &account->token))
        return unauthorized(error, "the token was revoked and replaced; ask the server's operator "
                                   "for the new one");
    if (!successor)
        return unauthorized(error, "the token was revoked");
    PLW_TRY(check_not_suspended(successor, error));
    return check_view(view, &(*slot_of(fresh, successor))->view, error);
}

/* A rotated token has spent what the one before it had. */
static void hand_down_spending(const plw_account *account, const plw_fresh_accounts *fresh)
{
    const plw_token *namesake = plw_tokens_find_name(&fresh->tokens, &account->token);
    plw_account *heir = namesake ? *slot_of(fresh, namesake) : NULL;
    if (!heir)
        return;
    heir->kernel_time = account->kernel_time;
    heir->compile_time = account->compile_time;
    heir->kernel_seconds = account->kernel_seconds;
    heir->compile_seconds = account->compile_seconds;
}

static void update(plw_account *account, plw_fresh_accounts *fresh)
{
    const plw_token *token = plw_tokens_find_digest(&fresh->tokens, &account->token);
    if (!token) {
        hand_down_spending(account, fresh);
        free_account(account);
        return;
    }
    plw_account **successor = slot_of(fresh, token);
    account->token = (*successor)->token;
    account->view = (*successor)->view;
    plw_buffer_free(&account->greeting);
    free_account(*successor);
    *successor = NULL;
}

static void update_start_up_token(plw_account *account)
{
    account->token.limits = plw_gateway.config->limits;
    plw_buffer_free(&account->greeting);
}

void plw_accounts_replace(plw_fresh_accounts *fresh)
{
    PLW_LIST_EACH (at, &plw_accounts) {
        plw_account *account = PLW_CONTAINER(at, plw_account, link);
        if (*account->token.name)
            update(account, fresh);
        else
            update_start_up_token(account);
    }
    for (size_t i = 0; i < fresh->tokens.count; i++) {
        if (fresh->accounts[i])
            plw_list_append(&plw_accounts, &fresh->accounts[i]->link);
        fresh->accounts[i] = NULL;
    }
    plw_accounts_stamp = fresh->stamp;
    free_fresh(fresh);
}

plw_status plw_accounts_open(char token[PLW_TOKEN_LENGTH + 1], plw_error *error)
{
    plw_token own = {.grants = ~0U, .limits = plw_gateway.config->limits};
    if (!plw_make_random_hex(token, PLW_TOKEN_LENGTH))
        return plw_fail(error, PLW_ERROR_UNSUPPORTED, "the system gives no random bytes");
    SHA256((const unsigned char *)token, PLW_TOKEN_LENGTH, own.sha256);
    plw_account *account = create_account(&own);
    if (!account)
        return plw_fail_memory(error);
    plw_list_append(&plw_accounts, &account->link);
    plw_fresh_accounts named;
    PLW_TRY(plw_accounts_read(&named, error));
    plw_accounts_replace(&named);
    return PLW_OK;
}

void plw_accounts_close(void)
{
    PLW_LIST_EACH (at, &plw_accounts)
        free_account(PLW_CONTAINER(at, plw_account, link));
}

plw_status plw_account_check_expiry(const plw_account *account, plw_error *error)
{
    char time[PLW_TIME_TEXT_SIZE];
    if (!plw_token_has_expired(&account->token))
        return PLW_OK;
    return unauthorized(error, "the token expired at %s; ask the server's operator for another",
                        plw_time_text(account->token.expires, time));
}

plw_status plw_account_authorize(const char *token, size_t size, plw_account **out,
                                 plw_error *error)
{
    if (size == 0)
        return unauthorized(error, "there is no token: use the whole URL that you were given, with "
                                   "its #token= part");
    uint8_t digest[PLW_DIGEST_SIZE];
    SHA256((const unsigned char *)token, size, digest);
    *out = find_account(digest);
    if (!*out)
        return unauthorized(error, "the token is wrong or revoked; the one that a server prints is "
                                   "new each time that it starts");
    PLW_TRY(check_not_suspended(&(*out)->token, error));
    return plw_account_check_expiry(*out, error);
}

bool plw_budget_spend(plw_budget *budget, double seconds, double limit_per_hour)
{
    if (limit_per_hour == 0)
        return true;
    uint64_t now = plw_now_microseconds();
    double forgiven = plw_seconds_between(budget->counted_at, now) / 3600 * limit_per_hour;
    budget->spent_seconds = PLW_MAX(budget->spent_seconds - forgiven, 0) + seconds;
    budget->counted_at = now;
    return budget->spent_seconds <= limit_per_hour;
}
