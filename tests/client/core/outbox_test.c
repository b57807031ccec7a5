/* Batches, credit, acknowledgements and epochs. */
#include "client/core/session.h"
#include "tests/client/core/script.h"

enum {
    PIECES = 12
};

static char data[PIECES * PLW_PIECE_SIZE];

/* Queues three windows' worth, and takes what credit lets out. */
static plw_tensor stall(void)
{
    script_connect(0);
    plw_tensor tensor = bytes_tensor(sizeof data);
    plw_tensor_write(tensor, PLW_CURRENT_STREAM, 0, data, sizeof data);
    hear();
    return tensor;
}

TEST(small_commands_share_one_batch)
{
    script_connect(0);
    for (int i = 0; i < 1000; i++)
        OK(plw_tensor_free(bytes_tensor(4)));
    hear();
    CHECK_EQUAL(count_heard(PLW_OP_batch), 1);
    CHECK_EQUAL(count_heard(PLW_OP_allocate), 1000);
    CHECK_EQUAL(count_heard(PLW_OP_release), 1000);
    CHECK_EQUAL(traffic().waits, 0);
}

TEST(output_stalls_at_the_window_and_goes_on_as_credit_returns)
{
    stall();
    size_t writes = count_heard(PLW_OP_write);
    CHECK(writes > 0 && play.heard.size <= PLW_WINDOW_MIN);
    CHECK_EQUAL(hear(), 0);
    CHECK_EQUAL(traffic().stalls, 1);

    for (uint64_t number = 1; writes < PIECES; number++, writes++) {
        say(PLW_MESSAGE(ack, number));
        say(PLW_MESSAGE(ack, number - 1));
        deliver();
        hear();
        CHECK_EQUAL(count_heard(PLW_OP_write), 1);
    }
    CHECK_EQUAL(traffic().bytes_queued, 0);
}

TEST(a_stalled_client_borrows_once_and_repays_after_the_transfer)
{
    stall();
    play.session->outbox.may_borrow = true;
    hear();
    CHECK_EQUAL(count_heard(PLW_OP_borrow), 1);
    CHECK_EQUAL(hear(), 0);

    say(PLW_MESSAGE(lent, 2 * sizeof data));
    deliver();
    hear();
    CHECK_EQUAL(traffic().bytes_queued, 0);
    CHECK_EQUAL(count_heard(PLW_OP_repay), 0);

    say(PLW_MESSAGE(ack, play.last_heard));
    deliver();
    hear();
    CHECK_EQUAL(count_heard(PLW_OP_repay), 1);
    CHECK_EQUAL(play.session->outbox.window, PLW_WINDOW_MIN);

    say(PLW_MESSAGE(lent, 2 * sizeof data));
    deliver();
    CHECK_STATUS(plw_session_flush(play.session), protocol_error, "did not ask for");
}

TEST(messages_are_kept_until_they_are_acknowledged)
{
    stall();
    const plw_outbox *outbox = &play.session->outbox;
    CHECK_EQUAL(outbox->bytes_in_flight, play.heard.size);
    say(PLW_MESSAGE(ack, play.last_heard - 1));
    deliver();
    CHECK(!plw_list_is_empty(&outbox->unacknowledged));
    say(PLW_MESSAGE(ack, play.last_heard));
    deliver();
    CHECK(plw_list_is_empty(&outbox->unacknowledged) && outbox->bytes_in_flight == 0);
}

TEST(a_message_that_is_half_sent_cannot_be_acknowledged)
{
    script_connect(0);
    bytes_tensor(1);
    const void *bytes;
    plw_session_output_sent(play.session, plw_session_output(play.session, &bytes) - 1);
    say(PLW_MESSAGE(ack, 1));
    deliver();
    CHECK_STATUS(plw_session_flush(play.session), protocol_error, "never sent");
}

TEST(a_stalled_client_still_returns_the_servers_credit)
{
    stall();
    for (int i = 0; i < PLW_ACK_MESSAGES; i++)
        say_result((plw_request){0}, 0, 0, NULL, 0);
    deliver();
    hear();
    CHECK(count_heard(PLW_OP_ack) == 1 && count_heard(PLW_OP_batch) == 0);

    for (int i = 0; i < PLW_ACK_BYTES / PLW_PIECE_SIZE; i++)
        say_result((plw_request){0}, 0, PLW_PIECE_SIZE, data, PLW_PIECE_SIZE);
    deliver();
    hear();
    CHECK_EQUAL(count_heard(PLW_OP_ack), 1);
}

TEST(a_reset_overtakes_a_stalled_queue)
{
    plw_tensor old = stall();
    plw_request waiting, reset;
    OK(plw_context_synchronize_start(play.cpu, &waiting));
    OK(plw_session_reset_start(play.session, &reset));
    hear();
    CHECK(count_heard(PLW_OP_reset) == 1 && count_heard(PLW_OP_write) == 0);
    CHECK_STATUS(plw_request_finish(waiting), device_lost, "was reset");
    CHECK_STATUS(plw_tensor_write(old, PLW_CURRENT_STREAM, 0, data, 1), device_lost, "before");

    play.epoch = 1;
    say_result(reset, 0, 0, NULL, 0);
    deliver();
    OK(plw_request_finish(reset));
}

TEST(replies_of_an_older_epoch_are_counted_and_ignored)
{
    script_connect(0);
    char text[3] = "";
    plw_request old, reset;
    OK(plw_tensor_read_start(bytes_tensor(2), PLW_CURRENT_STREAM, 0, text, 2, &old));
    hear();
    OK(plw_session_reset_start(play.session, &reset));
    hear();

    say_result(old, 0, 2, "ab", 2);
    say_numbered(PLW_MESSAGE(call_failed, .status = PLW_ERROR_OUT_OF_MEMORY));
    say_numbered(PLW_MESSAGE(lost, .status = PLW_ERROR_DEVICE_FAULT));
    deliver();
    CHECK(!plw_request_is_done(reset) && !*text);
    play.epoch = 1;
    say_result(reset, 0, 0, NULL, 0);
    deliver();
    OK(plw_request_finish(reset));
}

TEST(a_lost_worker_fails_every_call_until_a_reset)
{
    plw_tensor tensor = stall();
    say_numbered(plw_with_text(PLW_MESSAGE(lost, .status = PLW_ERROR_DEVICE_FAULT), "bad address"));
    deliver();
    plw_request request;
    CHECK_STATUS(plw_context_synchronize_start(play.cpu, &request), device_fault, "bad address");
    OK(plw_tensor_free(tensor));
    OK(plw_session_reset_start(play.session, &request));
    OK(plw_tensor_free(bytes_tensor(1)));
}

TEST(a_call_past_the_queues_cap_queues_nothing)
{
    script_connect(PLW_WINDOW_MIN);
    int64_t most = PLW_WINDOW_MIN * 3 / 4;
    plw_tensor other, tensor = bytes_tensor(sizeof data);
    OK(plw_tensor_write(tensor, PLW_CURRENT_STREAM, 0, data, most));
    uint64_t queued = traffic().bytes_queued;
    CHECK_STATUS(plw_tensor_write(tensor, PLW_CURRENT_STREAM, 0, data, most), quota_exceeded,
                 "drain the session first");
    CHECK_STATUS(plw_tensor_array(play.cpu, PLW_DTYPE_UINT8, 1, &most, data, &other),
                 quota_exceeded, "drain the session first");
    CHECK_STATUS(plw_tensor_write(tensor, PLW_CURRENT_STREAM, 0, data, sizeof data), quota_exceeded,
                 "in slices");
    CHECK_EQUAL(traffic().bytes_queued, queued);
    hear();
    OK(plw_tensor_write(tensor, PLW_CURRENT_STREAM, 0, data, most));
}

TEST(closing_leaves_a_goodbye_in_place_of_the_queue)
{
    stall();
    plw_session_shut_down(play.session);
    hear();
    CHECK(count_heard(PLW_OP_goodbye) == 1 && count_heard(PLW_OP_batch) == 0);
}

TEST(a_host_that_cannot_block_is_told_so)
{
    script_connect(0);
    CHECK_STATUS(plw_context_synchronize(play.cpu), unsupported, "_start twin");
}
