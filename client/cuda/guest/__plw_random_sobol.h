/* The kernels of Sobol's sequences, as text that follows that of __plw_random_kernels.h. */
#pragma once

/* The first dimension needs no polynomial. The others' are Joe and Kuo's, as in NVIDIA's library:
 * "Constructing Sobol sequences with better two-dimensional projections", 2008. */
constexpr unsigned sobol_dimensions = 16;

/* clang-format off */
static const char sobol_source[] = __PLW_AS_TEXT(

struct polynomial {
    int degree, inner_terms, first_numbers[6];
};

__device__ const polynomial polynomials[] = {
    {1, 0, {1}}, {2, 1, {1, 3}}, {3, 1, {1, 3, 1}}, {3, 2, {1, 1, 1}}, {4, 1, {1, 1, 3, 3}}, {4, 4, {1, 3, 5, 13}},
    {5, 2, {1, 1, 5, 5, 17}}, {5, 4, {1, 1, 5, 5, 5}}, {5, 7, {1, 1, 7, 11, 19}}, {5, 11, {1, 1, 5, 1, 1}},
    {5, 13, {1, 1, 1, 3, 11}}, {5, 14, {1, 3, 5, 5, 31}}, {6, 1, {1, 3, 3, 9, 7, 49}}, {6, 13, {1, 1, 1, 15, 21, 21}},
    {6, 16, {1, 3, 1, 13, 27, 49}},
};

template <class Word> __device__ Word direction(unsigned dimension, int i, const Word *earlier)
{
    const int shift = 8 * sizeof(Word) - 1 - i;
    if (dimension == 0)
        return Word(1) << shift;
    const polynomial &own = polynomials[dimension - 1];
    if (i < own.degree)
        return Word(own.first_numbers[i]) << shift;
    Word next = earlier[i - own.degree] ^ earlier[i - own.degree] >> own.degree;
    for (int back = 1; back < own.degree; back++) {
        if (own.inner_terms >> (own.degree - 1 - back) & 1)
            next ^= earlier[i - back];
    }
    return next;
}

/* A dimension's state is its direction vectors. */
template <class Word> __device__ Word *directions_of(const request &of, unsigned dimension)
{
    return static_cast<Word *>(of.states) + dimension * 8 * sizeof(Word);
}

template <class Word> __device__ void seed_sobol(const request &of)
{
    Word *directions = directions_of<Word>(of, threadIdx.x);
    for (int i = 0; threadIdx.x < of.subsequences && i < 8 * sizeof(Word); i++)
        directions[i] = direction(threadIdx.x, i, directions);
}

/* The output has all of one dimension's numbers before the next one's. A thread draws one run. */
template <class Word, class State> __device__ void draw_sobol(const request &of)
{
    const unsigned long long each = of.count / of.subsequences;
    const unsigned long long first = (1ull * blockIdx.x * blockDim.x + threadIdx.x) * sobol_run;
    State state;
    for (unsigned long long i = first; i < first + sobol_run && i < of.count; i++) {
        if (i == first || i % each == 0)
            curand_init(directions_of<Word>(of, i / each), Word(of.position + i % each), &state);
        if (of.distribution == BITS)
            put<Word>(of, i, curand(&state));
        else if (of.distribution == UNIFORM)
            put(of, i, curand_uniform(&state));
        else if (of.distribution == UNIFORM_DOUBLE)
            put(of, i, curand_uniform_double(&state));
        else if (of.distribution == NORMAL)
            put_normal(of, i, curand_normal(&state));
        else
            put_normal(of, i, curand_normal_double(&state));
    }
}

extern "C" __global__ void seed_sobol32(request of) { seed_sobol<unsigned>(of); }
extern "C" __global__ void draw_sobol32(request of) { draw_sobol<unsigned, curandStateSobol32>(of); }
extern "C" __global__ void seed_sobol64(request of) { seed_sobol<unsigned long long>(of); }
extern "C" __global__ void draw_sobol64(request of) { draw_sobol<unsigned long long, curandStateSobol64>(of); }
);
