/* Taking turns with joint storage. */
#include "native/worker/commands.h"
#include "native/worker/failure.h"
#include "native/worker/joint.h"
#include "native/worker/reply.h"
#include "native/worker/storage.h"
#include "native/worker/wait.h"

static plw_status find_key(plw_wire_handle storage, bool is_lender, uint64_t *key)
{
    plw_range range;
    PLW_TRY(plw_range_find(storage, 0, 0, &range));
    const plw_joint *joint = range.storage->joint;
    if (!joint || joint->is_lender != is_lender)
        return plw_fail_argument("the session does not %s that storage",
                                 is_lender ? "lend" : "borrow");
    *key = joint->key;
    return PLW_OK;
}

static plw_status hand_over(plw_wire_handle storage, plw_joint_action action)
{
    uint64_t key;
    PLW_TRY(find_key(storage, action == PLW_JOINT_LEND, &key));
    plw_devices_await();
    /* A borrower that waits for its turn answers nothing, so no answer may be due. */
    while (plw_worker_progress())
        continue;
    plw_claim_joint((plw_msg_joint){.action = action, .key = key});
    return PLW_OK;
}

plw_status plw_on_lend(const plw_record *command)
{
    return hand_over(plw_decode_lend(command).storage, PLW_JOINT_LEND);
}

plw_status plw_on_give_back(const plw_record *command)
{
    return hand_over(plw_decode_give_back(command).storage, PLW_JOINT_GIVE_BACK);
}

plw_status plw_on_recall(const plw_record *command)
{
    plw_msg_recall recall = plw_decode_recall(command);
    uint64_t key;
    PLW_TRY(find_key(recall.storage, true, &key));
    uint64_t microseconds =
        plw_claim_joint((plw_msg_joint){.action = PLW_JOINT_RECALL, .key = key})->amount;
    plw_reply_result(recall.request, &microseconds, sizeof microseconds);
    return PLW_OK;
}
