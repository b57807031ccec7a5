#include "native/gateway/loans.h"

#include "native/gateway/session.h"
#include "native/ipc/process.h"
#include "native/support/memfile.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static plw_worker_link *worker_at(plw_list *account_link)
{
    return PLW_CONTAINER(account_link, plw_gateway_session, account_link)->worker;
}

/* With a `lender` of NULL, among those that have none yet. */
static plw_worker_link *find_borrower(plw_account *account, uint64_t key,
                                      const plw_worker_link *lender)
{
    PLW_LIST_EACH (at, &account->sessions) {
        plw_worker_link *worker = worker_at(at);
        if (worker && worker->loan.size > 0 && worker->loan.key == key &&
            worker->loan.lender == lender)
            return worker;
    }
    return NULL;
}

static void pause_borrower(const plw_worker_link *borrower, bool is_paused)
{
    if (borrower->loan.stops_borrower)
        plw_process_pause(&borrower->process, is_paused);
}

static void let_go_on(plw_worker_link *borrower)
{
    if (borrower->loan.waiting_serial != 0)
        plw_channel_post_grant(&borrower->channel, borrower->loan.waiting_serial, &(plw_grant){0});
    borrower->loan.waiting_serial = 0;
    pause_borrower(borrower, false);
}

static void end_loan(plw_worker_link *borrower)
{
    if (borrower->loan.size > 0 && !borrower->loan.lender)
        close(borrower->loan.memory);
    let_go_on(borrower);
    borrower->loan = (plw_loan){0};
}

static plw_status send_memory(const plw_worker_link *worker, int memory, plw_error *error)
{
    if (plw_control_send(worker->control.descriptor, PLW_MESSAGE(joint, 0), &memory, 1, false))
        return PLW_OK;
    return plw_fail(error, PLW_ERROR_SERVER_BUSY, "the memory did not reach the session's worker");
}

static plw_status create(plw_worker_link *borrower, plw_msg_joint asked, plw_error *error)
{
    if (borrower->loan.size > 0 || asked.size == 0)
        return plw_fail_invalid(error, "a session can borrow only one joint storage at a time");
    /* If one side could shrink it, the other would crash. */
    int memory = plw_memfile_create("placewire-joint");
    plw_status status =
        memory >= 0 && ftruncate(memory, (off_t)asked.size) == 0 &&
                fcntl(memory, F_ADD_SEALS, F_SEAL_SHRINK | F_SEAL_GROW | F_SEAL_SEAL) == 0
            ? send_memory(borrower, memory, error)
            : plw_fail(error, PLW_ERROR_OUT_OF_MEMORY, "no joint memory: %s", strerror(errno));
    if (status == PLW_OK)
        borrower->loan = (plw_loan){asked.size, asked.key, memory};
    else if (memory >= 0)
        close(memory);
    return status;
}

static plw_status join(plw_worker_link *lender, plw_msg_joint asked, plw_error *error)
{
    plw_worker_link *borrower = find_borrower(lender->session->account, asked.key, NULL);
    if (!borrower || borrower == lender || borrower->loan.size != asked.size)
        return plw_fail_invalid(
            error, "no other session of the token awaits a lender with that key and size");
    PLW_TRY(send_memory(lender, borrower->loan.memory, error));
    close(borrower->loan.memory);
    borrower->loan.lender = lender;
    borrower->loan.stops_borrower = asked.stops_borrower;
    pause_borrower(borrower, true);
    return PLW_OK;
}

static void begin_turn(plw_worker_link *borrower)
{
    borrower->loan.is_lent = true;
    borrower->loan.turns_begun++;
    borrower->loan.lent_at = plw_now_microseconds();
    let_go_on(borrower);
}

/* Gives how long it lasted. */
static uint64_t end_turn(plw_worker_link *borrower)
{
    plw_loan *loan = &borrower->loan;
    if (loan->is_lent) {
        loan->lent_microseconds = plw_now_microseconds() - loan->lent_at;
        pause_borrower(borrower, true);
    }
    loan->is_lent = false;
    return loan->lent_microseconds;
}

/* False if it need not wait: the loan is over, or the lender has begun a later turn. */
static bool give_back(plw_worker_link *borrower, uint64_t serial)
{
    plw_loan *loan = &borrower->loan;
    if (loan->size == 0 || loan->turns_given_back++ < loan->turns_begun)
        return false;
    end_turn(borrower);
    loan->waiting_serial = serial;
    return true;
}

bool plw_loans_answer(plw_worker_link *worker, plw_msg_joint asked)
{
    /* A borrower may be gone at any time, and its lender learns that from the client. */
    plw_worker_link *borrower = find_borrower(worker->session->account, asked.key, worker);
    plw_grant grant = {0};
    switch (asked.action) {
    case PLW_JOINT_CREATE:
        create(worker, asked, &grant.refusal);
        break;
    case PLW_JOINT_JOIN:
        join(worker, asked, &grant.refusal);
        break;
    case PLW_JOINT_LEND:
        if (borrower)
            begin_turn(borrower);
        break;
    case PLW_JOINT_GIVE_BACK:
        if (give_back(worker, asked.serial))
            return true;
        break;
    case PLW_JOINT_RECALL:
        grant.amount = borrower ? end_turn(borrower) : UINT64_MAX;
        break;
    case PLW_JOINT_LET_GO:
        /* Else a borrower could be rid of its pauses, and keep the memory. */
        if (borrower || (worker->loan.key == asked.key && !worker->loan.lender))
            end_loan(borrower ? borrower : worker);
        break;
    default:
        return false;
    }
    plw_channel_post_grant(&worker->channel, asked.serial, &grant);
    return true;
}

void plw_loans_forget(plw_worker_link *worker)
{
    PLW_LIST_EACH (at, &worker->session->account->sessions) {
        plw_worker_link *other = worker_at(at);
        if (other && other->loan.lender == worker)
            end_loan(other);
    }
    end_loan(worker);
}
