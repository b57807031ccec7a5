#include "client/core/replay.h"

#include "client/core/module.h"
#include "client/core/recording.h"
#include "client/core/storage.h"
#include "client/core/value.h"
#include "protocol/number.h"

#include <inttypes.h>
#include <math.h>

enum {
    /* Enough that a reader who keeps up does not wait for round trips. */
    AHEAD_BYTES = 16 * 1024 * 1024,
    AHEAD_READS = 4096,
    /* About what a host spends on a queued read, besides its bytes. */
    READ_OVERHEAD = 256,
    STANDSTILL_MS = 10000,
};

/* The count times a read's size must not overflow. */
static const uint64_t ITERATIONS_MAX = UINT64_C(1) << 40;

static const uint32_t INTEGER_DTYPES = (1U << PLW_DTYPE_FLOAT16) - 1;

/* It holds every int64 and every uint64. */
typedef struct wide_integer {
    bool is_negative;
    uint64_t magnitude;
} wide_integer;

/* A variable's form on the wire, and the value that it has in the last iteration. */
typedef struct progression {
    plw_msg_variable encoded;
    plw_value last;
} progression;

static plw_status check_value(plw_session *session, const plw_variable_use *use, plw_value value)
{
    int64_t row;
    if (use->picks_rows) {
        PLW_TRY(plw_value_convert(&value, PLW_DTYPE_INT64, &row, &session->error));
        if (row < 0 || row > use->last_row)
            return plw_invalid(
                session,
                "%" PRId64 " would put a view outside its tensor, where it may be 0 to %" PRId64,
                row, use->last_row);
    }
    char converted[PLW_SCALAR_MAX];
    for (plw_dtype dtype = PLW_DTYPE_BOOL; dtype < PLW_DTYPE_COMPLEX64; dtype++) {
        if (use->dtypes & 1U << dtype)
            PLW_TRY(plw_value_convert(&value, dtype, converted, &session->error));
    }
    return PLW_OK;
}

static plw_status widen(plw_session *session, plw_value value, wide_integer *out)
{
    if (value.kind == PLW_VALUE_UINT) {
        *out = (wide_integer){false, value.as.natural};
        return PLW_OK;
    }
    int64_t integer;
    PLW_TRY(plw_value_convert(&value, PLW_DTYPE_INT64, &integer, &session->error));
    *out = (wide_integer){integer < 0, integer < 0 ? -(uint64_t)integer : (uint64_t)integer};
    return PLW_OK;
}

static uint64_t bits_of(wide_integer integer)
{
    return integer.is_negative ? -integer.magnitude : integer.magnitude;
}

static bool fits_int64(wide_integer integer)
{
    return integer.magnitude <= (uint64_t)INT64_MAX + integer.is_negative;
}

/* False if the magnitude overflows. */
static bool advance(wide_integer *integer, wide_integer step, uint64_t times)
{
    uint64_t distance;
    if (__builtin_mul_overflow(step.magnitude, times, &distance))
        return false;
    if (step.is_negative == integer->is_negative)
        return !__builtin_add_overflow(integer->magnitude, distance, &integer->magnitude);
    if (distance > integer->magnitude)
        *integer = (wide_integer){step.is_negative, distance - integer->magnitude};
    else
        integer->magnitude -= distance;
    integer->is_negative &= integer->magnitude > 0;
    return true;
}

static plw_status step_as_integers(plw_session *session, plw_variable given, uint64_t times,
                                   progression *out)
{
    wide_integer first, step;
    if (given.start.kind == PLW_VALUE_BOOL)
        given.start = plw_value_int(given.start.as.truth);
    PLW_TRY(widen(session, given.start, &first));
    PLW_TRY(widen(session, given.step, &step));

    wide_integer last = first;
    bool is_reached = advance(&last, step, times);
    bool is_signed = fits_int64(first) && fits_int64(last);
    if (!is_reached || (!is_signed && (first.is_negative || last.is_negative)))
        return plw_invalid(session, "its steps overflow");
    *out = (progression){
        {is_signed ? PLW_VARIABLE_INT64 : PLW_VARIABLE_UINT64, bits_of(first), bits_of(step)},
        is_signed ? plw_value_int((int64_t)bits_of(last)) : plw_value_uint(last.magnitude),
    };
    return PLW_OK;
}

static plw_status step_as_reals(plw_session *session, plw_variable given, uint64_t times,
                                progression *out)
{
    plw_value first, step;
    PLW_TRY(plw_value_convert(&given.start, PLW_DTYPE_FLOAT64, &first.as, &session->error));
    PLW_TRY(plw_value_convert(&given.step, PLW_DTYPE_FLOAT64, &step.as, &session->error));
    *out = (progression){
        {PLW_VARIABLE_FLOAT64, first.as.natural, step.as.natural},
        plw_value_real(plw_real_after_steps(first.as.real, step.as.real, times)),
    };
    return PLW_OK;
}

/* Integers go as integers wherever they can, since a float64 would round the large ones. */
static plw_status choose_form(plw_session *session, const plw_variable_use *use, plw_variable given,
                              uint64_t times, progression *out)
{
    bool has_integer_uses = use->picks_rows || (use->dtypes & INTEGER_DTYPES) != 0;
    bool has_real_uses = (use->dtypes & ~INTEGER_DTYPES) != 0;
    bool is_real = given.start.kind == PLW_VALUE_REAL;
    if (!has_integer_uses) {
        if (is_real || step_as_integers(session, given, times, out) != PLW_OK)
            return step_as_reals(session, given, times, out);
    } else {
        PLW_TRY(step_as_integers(session, given, times, out));
        bool is_negative_zero = is_real && given.start.as.real == 0 && signbit(given.start.as.real);
        if (is_negative_zero && has_real_uses)
            PLW_TRY(step_as_reals(session, given, times, out));
    }
    bool is_new_form = out->encoded.is_real != PLW_VARIABLE_INT64 && has_real_uses;
    if (is_new_form && session->version < PLW_VERSION_WITH_EXACT_VARIABLES)
        return plw_fail(&session->error, PLW_ERROR_UNSUPPORTED,
                        "this server is too old to convert its value exactly; upgrade it");
    return PLW_OK;
}

/* Its values lie between the first and the last, so only those two are checked. */
static plw_status encode_variable(plw_session *session, const plw_variable_use *use,
                                  const plw_variable *given, uint64_t count, plw_msg_variable *out)
{
    if (!given || given->start.kind == PLW_VALUE_NULL)
        return plw_invalid(session, "the recording uses it, and it has no value");
    if (count == 0)
        return PLW_OK;
    plw_variable variable = *given;
    if (variable.step.kind == PLW_VALUE_NULL)
        variable.step = plw_value_int(0);

    progression values;
    PLW_TRY(check_value(session, use, variable.start));
    PLW_TRY(choose_form(session, use, variable, count - 1, &values));
    if (check_value(session, use, values.last) != PLW_OK)
        return plw_error_prefix(&session->error, "in iteration %" PRIu64, count - 1);
    *out = values.encoded;
    return PLW_OK;
}

static plw_status check_objects(plw_session *session, const plw_buffer *handles)
{
    for (size_t i = 0; i < handles->size / sizeof(uint64_t); i++) {
        const plw_object *used =
            plw_handles_find(&session->objects, ((const uint64_t *)handles->bytes)[i]);
        if (!used)
            return plw_invalid(
                session, "a tensor, stream, event or module that the recording uses was freed");
        if (used->kind == PLW_OBJECT_MODULE && !used->is_queued_module)
            PLW_TRY(plw_module_check_globals(session, used->module));
        if (used->kind == PLW_OBJECT_STORAGE)
            PLW_TRY(plw_storage_check_use(session,
                                          &(plw_extent){used->id, .size = used->storage.size}));
    }
    return PLW_OK;
}

plw_status plw_replay_make_plan(plw_session *session, plw_recording recording,
                                const plw_replay_options *options, plw_replay_plan *out)
{
    plw_object *object;
    PLW_TRY(
        plw_object_find(session, PLW_OBJECT_RECORDING, recording.session, recording.id, &object));
    PLW_TRY(plw_recording_refuse(session, "a replay"));
    PLW_TRY(check_objects(session, &object->recording->recorded.used));
    *out = (plw_replay_plan){.options.count = 1, .read_size = object->recording->read_size};
    if (options)
        PLW_TRY(plw_session_read_sized(session, options, &out->options, sizeof out->options));
    options = &out->options;
    if (options->count > ITERATIONS_MAX)
        return plw_invalid(session, "a replay has at most 2^40 iterations");

    for (size_t i = 0; i < PLW_VARIABLES_MAX; i++) {
        const plw_variable_use *use = &object->recording->variables[i];
        if (use->dtypes == 0 && !use->picks_rows)
            continue;
        bool is_given = options->variables && i < options->variable_count;
        if (encode_variable(session, use, is_given ? &options->variables[i] : NULL, options->count,
                            &out->variables[i]) != PLW_OK)
            return plw_error_prefix(&session->error, "variable %zu", i);
        out->variable_count = i + 1;
    }
    return PLW_OK;
}

plw_record plw_with_variables(plw_record replay, const plw_replay_plan *planned)
{
    return plw_with_payload(replay, planned->variables,
                            planned->variable_count * sizeof(plw_msg_variable));
}

plw_status plw_recording_launch(plw_recording recording, const plw_replay_options *options)
{
    plw_replay_plan planned;
    PLW_TRY(plw_replay_make_plan(recording.session, recording, options, &planned));
    PLW_TRY(plw_session_queue(
        recording.session,
        plw_with_variables(PLW_MESSAGE(replay, 0, recording.id, planned.options.count), &planned)));
    plw_session_send_early(recording.session);
    return PLW_OK;
}

static uint64_t reads_ahead(const plw_pending *replay)
{
    return PLW_MIN(AHEAD_BYTES / replay->gathered.size, AHEAD_READS);
}

/* Gives how many iterations may run at first, or zero for all of them. */
static uint64_t limit_read_ahead(plw_session *session, plw_pending *replay, uint64_t count)
{
    if (session->version < PLW_VERSION_WITH_PROCEED || replay->gathered.size == 0 ||
        count <= reads_ahead(replay))
        return 0;
    replay->read_ahead.count = count;
    replay->read_ahead.allowed = reads_ahead(replay);
    plw_list_append(&session->limited_replays, &replay->read_ahead.link);
    return replay->read_ahead.allowed;
}

/* The oldest, unless it may already run to its end. Those after it must wait for that end, since
 * the server keeps only the latest `proceed`. */
static plw_pending *oldest_limited(plw_session *session)
{
    plw_pending *replay;
    while ((replay = PLW_LIST_FIRST(&session->limited_replays, plw_pending, read_ahead.link)) &&
           (replay->is_done || replay->is_stopped))
        plw_list_remove(&replay->read_ahead.link);
    return replay && replay->read_ahead.allowed < replay->read_ahead.count ? replay : NULL;
}

static bool holds_up_a_call(plw_session *session, const plw_pending *replay)
{
    for (const plw_list *at = replay->link.next; at != &session->requests.all; at = at->next) {
        if (!PLW_CONTAINER(at, plw_pending, link)->is_done)
            return true;
    }
    return session->outbox.is_stalled;
}

bool plw_replay_allow_more(plw_session *session)
{
    plw_pending *replay = oldest_limited(session);
    if (!replay)
        return false;
    plw_read_ahead *limit = &replay->read_ahead;
    uint64_t ahead = reads_ahead(replay), allowed = limit->taken + ahead;
    if (holds_up_a_call(session, replay)) {
        uint64_t cap = session->host.max_queued_bytes / (replay->gathered.size + READ_OVERHEAD);
        allowed = PLW_MAX(allowed, PLW_MIN(replay->iterations + ahead, limit->taken + cap));
    }
    if (allowed < PLW_MIN(limit->allowed + ahead / 2, limit->count) ||
        !plw_outbox_add_urgent(&session->outbox,
                               PLW_MESSAGE(proceed, .request = replay->id, .allowed = allowed)))
        return false;
    limit->allowed = allowed;
    return true;
}

plw_status plw_replay_note_taken(plw_request replay)
{
    plw_pending *pending = replay.session ? plw_pending_find(replay.session, replay.id) : NULL;
    if (!pending)
        return PLW_OK;
    pending->read_ahead.taken++;
    pending->read_ahead.stuck_since_ms = 0;
    return plw_replay_allow_more(replay.session) ? plw_session_flush(replay.session) : PLW_OK;
}

static void give_up(plw_session *session, plw_pending *replay)
{
    if (plw_pending_stop(session, replay) != PLW_OK)
        return;
    plw_error cause;
    plw_error_set(&cause, PLW_ERROR_QUOTA_EXCEEDED,
                  "a replay was stopped: a later call waits for its end, while its reader stands "
                  "%" PRIu64 " reads behind, at the cap of %" PRIu64 " queued bytes; wait for that "
                  "call after the loop, or raise the cap",
                  replay->iterations - replay->read_ahead.taken, session->host.max_queued_bytes);
    plw_pending_fail(session, replay, cause.status, cause.reason, cause.message,
                     strlen(cause.message));
    /* Those calls would see the work of only some of the iterations. */
    if (!plw_requests_note_failed_call(session, replay->id, cause.status, cause.reason,
                                       cause.message, strlen(cause.message)))
        plw_session_end(session, PLW_ERROR_OUT_OF_MEMORY, PLW_UNEXPLAINED_FAILURE);
}

void plw_replay_watch_reader(plw_session *session, uint64_t now_ms)
{
    plw_pending *replay = oldest_limited(session);
    if (!replay)
        return;
    plw_read_ahead *limit = &replay->read_ahead;
    if (replay->iterations < limit->allowed || !holds_up_a_call(session, replay))
        limit->stuck_since_ms = 0;
    else if (limit->stuck_since_ms == 0)
        limit->stuck_since_ms = now_ms;
    else if (now_ms - limit->stuck_since_ms >= STANDSTILL_MS)
        give_up(session, replay);
}

static plw_status deliver_iterations(plw_session *session, plw_pending *pending)
{
    (void)session;
    if (pending->out)
        *(uint64_t *)pending->out = pending->iterations;
    return PLW_OK;
}

plw_status plw_replay_start(plw_recording recording, const plw_replay_options *options,
                            bool has_reader, uint64_t *iterations, plw_request *out)
{
    plw_session *session = recording.session;
    plw_replay_plan planned;
    plw_pending *pending;
    PLW_TRY(plw_replay_make_plan(recording.session, recording, options, &planned));
    PLW_TRY(plw_pending_create(session, &pending, out));
    pending->destination = plw_buffer_extend(&pending->gathered, planned.read_size);
    if (!pending->destination) {
        plw_request_abandon(*out);
        return plw_fail_memory(&session->error);
    }
    pending->is_read = true;
    pending->is_replay = true;
    pending->size = planned.options.count * planned.read_size;
    pending->on_read = planned.options.on_read;
    pending->sink_data = planned.options.data;
    pending->deliver = deliver_iterations;
    pending->out = iterations;
    uint64_t count = planned.options.count;
    uint64_t allowed = has_reader ? limit_read_ahead(session, pending, count) : 0;
    plw_record replay = PLW_MESSAGE(replay, pending->id, recording.id, count, allowed);
    return plw_pending_send(session, pending, plw_with_variables(replay, &planned));
}

/* Its `on_read` holds up the input, and with that the server. */
plw_status plw_recording_replay_start(plw_recording recording, const plw_replay_options *options,
                                      uint64_t *iterations, plw_request *out)
{
    return plw_replay_start(recording, options, false, iterations, out);
}

void plw_replay_deliver_read(plw_session *session, plw_pending *replay)
{
    /* After an earlier call's failure these are the reads of a computation that went wrong. */
    if (replay->is_stopped || !replay->on_read)
        return;
    if (replay->earlier_failure || !replay->on_read(replay->sink_data, replay->iterations++,
                                                    replay->gathered.bytes, replay->gathered.size))
        plw_pending_stop(session, replay);
}
