/* The kernels of cuRAND's host API, as text. They draw with the device's own cuRAND, in the order
 * in which NVIDIA's library lays out its numbers. */
#pragma once

#define __PLW_AS_TEXT(...) #__VA_ARGS__
/* Both the program and the kernels have these. */
#define __PLW_SHARED(...)                                                                          \
    __VA_ARGS__                                                                                    \
    static const char shared_source[] = #__VA_ARGS__;

/* clang-format off */
__PLW_SHARED(
enum distribution { BITS, UNIFORM, UNIFORM_DOUBLE, NORMAL, NORMAL_DOUBLE };
enum { sobol_run = 32 };

struct request {
    void *out;
    unsigned long long count;
    int distribution, is_logarithmic;
    double mean, deviation;
    /* Numbers come from so many subsequences in turn. Sobol's are its dimensions. */
    unsigned subsequences;
    unsigned long long seed, position;
    void *states;
};
)

static const char kernel_source[] = __PLW_AS_TEXT(

template <class Number> __device__ void put(const request &of, unsigned long long index, Number value)
{
    if (index < of.count)
        static_cast<Number *>(of.out)[index] = value;
}

template <class Real> __device__ void put_normal(const request &of, unsigned long long index, Real value)
{
    value = Real(of.mean) + Real(of.deviation) * value;
    put(of, index, of.is_logarithmic ? exp(value) : value);
}

/* How many of so many turns were this subsequence's. */
__device__ unsigned long long turns_before(unsigned long long turns, unsigned own, const request &of)
{
    return turns / of.subsequences + (own < turns % of.subsequences);
}

template <class State> __device__ void seed(const request &of)
{
    const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
    curand_init(of.seed, own, turns_before(of.position, own, of), static_cast<State *>(of.states) + own);
}

/* A subsequence's turn gives one number, or two normal ones. */
template <class State> __device__ void draw(const request &of)
{
    const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned long long turns = of.distribution >= NORMAL ? of.count / 2 : of.count;
    State state = static_cast<State *>(of.states)[own];
    unsigned long long turn = (own + of.subsequences - of.position % of.subsequences) % of.subsequences;
    for (; turn < turns; turn += of.subsequences) {
        if (of.distribution == BITS) {
            put<unsigned>(of, turn, curand(&state));
        } else if (of.distribution == UNIFORM) {
            put(of, turn, curand_uniform(&state));
        } else if (of.distribution == UNIFORM_DOUBLE) {
            put(of, turn, curand_uniform_double(&state));
        } else if (of.distribution == NORMAL) {
            const float2 pair = curand_normal2(&state);
            put_normal(of, 2 * turn, pair.x);
            put_normal(of, 2 * turn + 1, pair.y);
        } else {
            const double2 pair = curand_normal2_double(&state);
            put_normal(of, 2 * turn, pair.x);
            put_normal(of, 2 * turn + 1, pair.y);
        }
    }
    static_cast<State *>(of.states)[own] = state;
}

template <class Four> __device__ void put_four(const request &of, unsigned long long first, Four values)
{
    const decltype(values.x) each[] = {values.x, values.y, values.z, values.w};
    for (int i = 0; i < 4; i++) {
        if (of.distribution >= NORMAL)
            put_normal(of, first + i, each[i]);
        else
            put(of, first + i, each[i]);
    }
}

/* Gives how many words it has drawn. */
__device__ unsigned draw_four(const request &of, unsigned long long first, curandStatePhilox4_32_10 state)
{
    if (of.distribution == BITS) {
        for (int i = 0; i < 4; i++)
            put<unsigned>(of, first + i, curand(&state));
    } else if (of.distribution == UNIFORM) {
        put_four(of, first, curand_uniform4(&state));
    } else if (of.distribution == UNIFORM_DOUBLE) {
        put_four(of, first, curand_uniform4_double(&state));
    } else if (of.distribution == NORMAL) {
        put_four(of, first, curand_normal4(&state));
    } else {
        put_four(of, first, curand_normal4_double(&state));
    }
    return of.distribution == UNIFORM_DOUBLE || of.distribution == NORMAL_DOUBLE ? 8 : 4;
}

/* A state of Philox's is only how many words its subsequence has given. */
extern "C" __global__ void seed_philox(request of)
{
    const unsigned own = blockIdx.x * blockDim.x + threadIdx.x;
    static_cast<unsigned long long *>(of.states)[own] = 4 * turns_before(of.position / 4, own, of);
}

/* A turn gives four numbers, and one that a call leaves unfinished is taken again by the next. An
 * index before the first wraps around, and so is not stored. */
extern "C" __global__ void draw_philox(request of)
{
    unsigned long long turn = of.position / 4 + blockIdx.x * blockDim.x + threadIdx.x;
    const unsigned own = turn % of.subsequences;
    unsigned long long &drawn = static_cast<unsigned long long *>(of.states)[own];
    for (; 4 * turn < of.position + of.count; turn += of.subsequences) {
        curandStatePhilox4_32_10 state;
        curand_init(of.seed, own, drawn, &state);
        const unsigned words = draw_four(of, 4 * turn - of.position, state);
        if (4 * turn + 4 <= of.position + of.count)
            drawn += words;
    }
}

extern "C" __global__ void seed_xorwow(request of) { seed<curandStateXORWOW>(of); }
extern "C" __global__ void draw_xorwow(request of) { draw<curandStateXORWOW>(of); }
extern "C" __global__ void seed_mrg32k3a(request of) { seed<curandStateMRG32k3a>(of); }
extern "C" __global__ void draw_mrg32k3a(request of) { draw<curandStateMRG32k3a>(of); }
);
