/* Each device's generator, and the random fills that draw on it. The generator is Paddle's:
 * std::mt19937_64, seeded through a std::seed_seq of one element. */
#include "client/core/random.h"

#include "client/core/recording.h"
#include "client/core/tensor.h"
#include "client/core/value.h"
#include "protocol/number.h"

#include <math.h>
#include <stdlib.h>

enum {
    STATE_WORDS = 312,
    TWIST_DISTANCE = 156,
    SEED_WORDS = 2 * STATE_WORDS,
    STATE_FORMAT = 1,
};

/* These bytes are the saved state, so the layout is fixed. */
struct plw_generator {
    uint32_t format;
    uint32_t position;
    uint64_t seed;
    uint64_t device_offset; /* how many values fills on the device have drawn */
    uint64_t words[STATE_WORDS];
};

_Static_assert(sizeof(plw_generator) == sizeof(plw_generator_state), "the state is the struct");

static uint32_t scramble(uint32_t value)
{
    return value ^ (value >> 27);
}

/* std::seed_seq::generate, which sees only the seed's low half. */
static void spread_seed(uint32_t seed, uint32_t words[SEED_WORDS])
{
    enum {
        NEAR = 306,
        FAR = 317
    };
    memset(words, 0x8b, SEED_WORDS * sizeof *words);
    for (uint32_t k = 0; k < SEED_WORDS; k++) {
        uint32_t *near = &words[(k + NEAR) % SEED_WORDS];
        uint32_t before = words[(k + SEED_WORDS - 1) % SEED_WORDS];
        uint32_t mixed = 1664525U * scramble(words[k] ^ *near ^ before);
        uint32_t salted = mixed + k + (k == 0 ? 1 : 0) + (k == 1 ? seed : 0);
        *near += mixed;
        words[(k + FAR) % SEED_WORDS] += salted;
        words[k] = salted;
    }
    for (uint32_t k = 0; k < SEED_WORDS; k++) {
        uint32_t *near = &words[(k + NEAR) % SEED_WORDS];
        uint32_t before = words[(k + SEED_WORDS - 1) % SEED_WORDS];
        uint32_t mixed = 1566083941U * scramble(words[k] + *near + before);
        *near ^= mixed;
        words[(k + FAR) % SEED_WORDS] ^= mixed - k;
        words[k] = mixed - k;
    }
}

static void restart(plw_generator *generator, uint64_t seed)
{
    uint32_t halves[SEED_WORDS];
    spread_seed((uint32_t)seed, halves);
    *generator = (plw_generator){.format = STATE_FORMAT, .position = STATE_WORDS, .seed = seed};
    memcpy(generator->words, halves, sizeof halves);
}

static void twist(plw_generator *generator)
{
    const uint64_t low_bits = 0x7fffffff;
    uint64_t *words = generator->words;
    for (size_t i = 0; i < STATE_WORDS; i++) {
        uint64_t joined = (words[i] & ~low_bits) | (words[(i + 1) % STATE_WORDS] & low_bits);
        uint64_t feedback = (joined & 1) ? 0xb5026f5aa96619e9ULL : 0;
        words[i] = words[(i + TWIST_DISTANCE) % STATE_WORDS] ^ (joined >> 1) ^ feedback;
    }
    generator->position = 0;
}

static uint64_t next(plw_generator *generator)
{
    if (generator->position == STATE_WORDS)
        twist(generator);
    uint64_t value = generator->words[generator->position++];
    value ^= (value >> 29) & 0x5555555555555555ULL;
    value ^= (value << 17) & 0x71d67fffeda60000ULL;
    value ^= (value << 37) & 0xfff7eee000000000ULL;
    return value ^ (value >> 43);
}

static plw_status find_generator(plw_context context, plw_generator **out)
{
    uint32_t position;
    PLW_TRY(plw_context_device(context, &position));
    plw_session *session = context.session;
    plw_device *device = &session->devices.list[position];
    if (!device->generator) {
        device->generator = malloc(sizeof *device->generator);
        if (!device->generator)
            return plw_fail_memory(&session->error);
        /* 53 bits, as in Paddle. An odd step gives each device different low bits. */
        uint64_t seed = session->host.entropy + position * 0x9e3779b97f4a7c15ULL;
        restart(device->generator, seed & ((1ULL << 53) - 1));
    }
    *out = device->generator;
    return PLW_OK;
}

plw_status plw_context_set_seed(plw_context context, uint64_t seed)
{
    plw_generator *generator;
    PLW_TRY(find_generator(context, &generator));
    restart(generator, seed);
    return PLW_OK;
}

plw_status plw_session_set_seed(plw_session *session, uint64_t seed)
{
    PLW_TRY(plw_session_check_greeted(session));
    for (uint32_t device = 0; device < session->devices.count; device++)
        PLW_TRY(plw_context_set_seed(plw_context_of(session, device), seed));
    return PLW_OK;
}

plw_status plw_context_get_seed(plw_context context, uint64_t *out)
{
    plw_generator *generator;
    PLW_TRY(find_generator(context, &generator));
    PLW_REQUIRE(context.session, out);
    *out = generator->seed;
    return PLW_OK;
}

plw_status plw_context_random64(plw_context context, uint64_t *out)
{
    plw_generator *generator;
    PLW_TRY(find_generator(context, &generator));
    PLW_REQUIRE(context.session, out);
    *out = next(generator);
    return PLW_OK;
}

plw_status plw_context_get_generator_state(plw_context context, plw_generator_state *out)
{
    plw_generator *generator;
    PLW_TRY(find_generator(context, &generator));
    PLW_REQUIRE(context.session, out);
    memcpy(out->bytes, generator, sizeof out->bytes);
    return PLW_OK;
}

plw_status plw_context_set_generator_state(plw_context context, const plw_generator_state *state)
{
    plw_generator *generator;
    PLW_TRY(find_generator(context, &generator));
    PLW_REQUIRE(context.session, state);
    plw_generator saved;
    memcpy(&saved, state->bytes, sizeof saved);
    if (saved.format != STATE_FORMAT || saved.position > STATE_WORDS)
        return plw_invalid(context.session, "these bytes are not a generator's saved state");
    *generator = saved;
    return PLW_OK;
}

/* Without a key, it draws on the device's generator. */
static plw_status fill_randomly(plw_tensor tensor, plw_stream stream, bool is_normal, double a,
                                double b, const uint64_t *key)
{
    plw_session *session = tensor.session;
    plw_extent extent;
    uint64_t handle;
    PLW_TRY(plw_tensor_locate_to_overwrite(session, tensor, &extent));
    PLW_TRY(plw_stream_resolve(session, stream, extent.device, &handle));
    PLW_TRY(plw_recording_refuse(session, "a random fill, which would repeat its values,"));
    if (!plw_dtype_is_real(extent.dtype))
        return plw_invalid(session, "a random fill needs a floating dtype, not %s",
                           plw_dtype_name(extent.dtype));
    if (!isfinite(b - a) || b < (is_normal ? 0 : a))
        return plw_invalid(session,
                           is_normal ? "%g and %g are not a mean and a deviation"
                                     : "%g and %g are not a low and a high bound",
                           a, b);
    char rounded[PLW_SCALAR_MAX];
    plw_dtype computed_in = extent.dtype == PLW_DTYPE_FLOAT64 ? extent.dtype : PLW_DTYPE_FLOAT32;
    if (!plw_store_real(a, extent.dtype, rounded) || !plw_store_real(b, extent.dtype, rounded) ||
        (!is_normal && !plw_store_real(b - a, computed_in, rounded)))
        return plw_invalid(session, "%g and %g are out of range for %s", a, b,
                           plw_dtype_name(extent.dtype));
    PLW_TRY(plw_session_check_room(session, sizeof(plw_header) + sizeof(plw_msg_random)));
    uint64_t counter = 0;
    if (!key) {
        plw_generator *generator;
        PLW_TRY(find_generator(plw_context_of(session, extent.device), &generator));
        key = &generator->seed;
        counter = generator->device_offset;
        generator->device_offset += extent.size / plw_dtype_size(extent.dtype);
    }
    PLW_TRY(plw_session_queue(session, PLW_MESSAGE(random, extent.storage, extent.offset, handle,
                                                   extent.size, extent.dtype, is_normal, a, b, *key,
                                                   counter)));
    plw_storage_note_written(session, &extent);
    return PLW_OK;
}

plw_status plw_tensor_fill_uniform(plw_tensor tensor, plw_stream stream, double low, double high)
{
    return fill_randomly(tensor, stream, false, low, high, NULL);
}

plw_status plw_tensor_fill_normal(plw_tensor tensor, plw_stream stream, double mean,
                                  double deviation)
{
    return fill_randomly(tensor, stream, true, mean, deviation, NULL);
}

plw_status plw_tensor_fill_from_key(plw_tensor tensor, plw_stream stream, bool is_normal,
                                    uint64_t key)
{
    return fill_randomly(tensor, stream, is_normal, 0, 1, &key);
}
