#include "native/gateway/worker_requests.h"

#include "native/gateway/compile_queue.h"
#include "native/gateway/gateway.h"
#include "native/gateway/host_memory.h"
#include "native/gateway/loans.h"
#include "native/gateway/quota.h"
#include "native/gateway/reservations.h"
#include "native/gateway/spares.h"

static const double RETRY_SECONDS = 0.01;

static void on_retry(lws_sorted_usec_list_t *timer);

static bool must_wait(plw_worker_link *worker, uint32_t position, uint64_t amount)
{
    uint64_t held = worker->holdings.memory[position];
    return plw_host_memory_backs(&plw_gateway.inventory->devices[position].info) && amount > held &&
           plw_host_memory_is_worth_awaiting(worker, amount - held);
}

static bool answer_claim(plw_worker_link *worker, plw_msg_claim claim)
{
    uint32_t position;
    if (!plw_view_find(&worker->session->view, claim.device, &position))
        return false;
    /* No device is this large, and sums of such amounts cannot overflow. */
    plw_grant grant = {.amount = PLW_MIN(claim.amount, UINT64_C(1) << 48)};
    if (claim.is_memory && must_wait(worker, position, grant.amount)) {
        worker->postponed_claim = claim;
        plw_loop_schedule(&worker->claim_retry, on_retry, RETRY_SECONDS);
        return true;
    }
    if (!claim.is_memory)
        plw_quota_grant_handles(worker, &grant);
    else if (plw_quota_grant_memory(worker, position, &grant) == PLW_OK)
        plw_spares_make_way(worker, position);
    plw_channel_post_grant(&worker->channel, claim.serial, &grant);
    return true;
}

static void on_retry(lws_sorted_usec_list_t *timer)
{
    plw_worker_link *worker = PLW_CONTAINER(timer, plw_worker_link, claim_retry);
    answer_claim(worker, worker->postponed_claim);
}

static bool answer_share(plw_worker_link *worker, plw_msg_share message)
{
    uint32_t position;
    if (!plw_view_find(&worker->session->view, message.device, &position))
        return false;
    uint64_t amount = 0;
    switch (message.action) {
    case PLW_SHARE_RESERVE:
        plw_reservations_request(worker, position, message.serial);
        return true;
    case PLW_SHARE_RELEASE:
        plw_reservations_release(worker, position);
        break;
    case PLW_SHARE_CENSUS:
        amount = plw_reservations_others_work(worker, position);
        break;
    case PLW_SHARE_MAKE_ROOM:
        amount = plw_spares_give_up_all(position);
        break;
    default:
        return false;
    }
    plw_channel_post_grant(&worker->channel, message.serial, &(plw_grant){.amount = amount});
    return true;
}

bool plw_requests_answer(plw_worker_link *worker, plw_control_message *message)
{
    switch (message->record.opcode) {
    case PLW_OP_claim:
        return answer_claim(worker, plw_decode_claim(&message->record));
    case PLW_OP_share:
        return answer_share(worker, plw_decode_share(&message->record));
    case PLW_OP_joint:
        return plw_loans_answer(worker, plw_decode_joint(&message->record));
    case PLW_OP_compile_job:
        return plw_compile_queue_add(worker, message);
    default:
        return false;
    }
}

void plw_requests_forget(plw_worker_link *worker)
{
    lws_sul_cancel(&worker->claim_retry);
    plw_reservations_forget(worker);
    plw_loans_forget(worker);
    plw_compile_queue_drop(worker);
}
