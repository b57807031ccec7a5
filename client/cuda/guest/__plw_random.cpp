/* cuRAND's host API, as plain kernels. A host generator draws on the device too, and copies. */
#include "__plw_module_text.h"
#include "__plw_routines.h"

#include <curand.h>
#include <stdio.h>
#include <stdlib.h>

#define RANDOM_TRY(call)                                                                           \
    do {                                                                                           \
        if (curandStatus_t status = (call))                                                        \
            return status;                                                                         \
    } while (0)

namespace
{
#include "__plw_random_kernels.h"
#include "__plw_random_sobol.h"

struct algorithm {
    const char *seeding, *drawing; /* the kernels */
    unsigned subsequences, legacy_subsequences;
    size_t state_size;
    bool is_quasirandom;
};

constexpr algorithm xorwow = {"seed_xorwow", "draw_xorwow", 4096, 4096, 48};
constexpr algorithm mrg32k3a = {"seed_mrg32k3a", "draw_mrg32k3a", 81920, 4096, 48};
constexpr algorithm philox = {"seed_philox", "draw_philox", 65536, 65536, 8};
constexpr algorithm sobol32 = {"seed_sobol32", "draw_sobol32", sobol_dimensions, 0, 32 * 4, true};
constexpr algorithm sobol64 = {"seed_sobol64", "draw_sobol64", sobol_dimensions, 0, 64 * 8, true};

constexpr unsigned block_threads = 128;
} // namespace

struct curandGenerator_st {
    const algorithm *kind;
    bool is_for_host;
    cudaStream_t stream;
    unsigned long long seed, offset;
    unsigned subsequences;

    bool is_seeded;
    unsigned long long position; /* of the next turn or, for Philox, the next number */
    void *module, *seeding, *drawing, *states;
};

namespace
{
void put_part(FILE *image, char kind, const char *text)
{
    fprintf(image, __PLW_MODULE_PART "%s\n", kind, strlen(text), text);
}

curandStatus_t load_kernels(curandGenerator_t generator)
{
    char *source, *text;
    size_t size;
    const algorithm &kind = *generator->kind;
    if (asprintf(&source, "#include <curand_kernel.h>\n%s\n%s\n%s\n", shared_source, kernel_source,
                 kind.is_quasirandom ? sobol_source : "") < 0)
        return CURAND_STATUS_ALLOCATION_FAILED;
    FILE *image = open_memstream(&text, &size);
    if (image) {
        fputs(__PLW_MODULE_HEADING, image);
        put_part(image, __PLW_MODULE_FILE_NAME, "curand.cu");
        put_part(image, __PLW_MODULE_FILE_TEXT, source);
        put_part(image, __PLW_MODULE_END, "");
        fclose(image);
    }
    free(source);
    if (!image)
        return CURAND_STATUS_ALLOCATION_FAILED;
    int error = __plw_cuda_load_module(&generator->module, text);
    free(text);
    if (error != cudaSuccess && __plw_sticky_error() == cudaSuccess)
        __plw_cuda_refuse("cuRAND's host API on a device whose compiler lacks curand_kernel.h");
    if (error == cudaSuccess)
        error = __plw_cuda_module_kernel(&generator->drawing, generator->module, kind.drawing);
    if (error == cudaSuccess)
        error = __plw_cuda_module_kernel(&generator->seeding, generator->module, kind.seeding);
    return error == cudaSuccess ? CURAND_STATUS_SUCCESS : CURAND_STATUS_INITIALIZATION_FAILED;
}

curandStatus_t launch(curandGenerator_t generator, const void *kernel, size_t threads,
                      request asked)
{
    asked.subsequences = generator->subsequences;
    asked.seed = generator->seed;
    asked.position = generator->position;
    asked.states = generator->states;
    void *arguments[] = {&asked};
    const dim3 blocks(unsigned((threads + block_threads - 1) / block_threads));
    return cudaLaunchKernel(kernel, blocks, dim3(block_threads), arguments, 0, generator->stream)
               ? CURAND_STATUS_LAUNCH_FAILURE
               : CURAND_STATUS_SUCCESS;
}

curandStatus_t draw_on_device(curandGenerator_t generator, const request &asked)
{
    if (generator->kind->is_quasirandom) {
        RANDOM_TRY(launch(generator, generator->drawing, asked.count / sobol_run + 1, asked));
        generator->position += asked.count / generator->subsequences;
        return CURAND_STATUS_SUCCESS;
    }
    const bool is_philox = generator->kind == &philox;
    size_t threads = generator->subsequences;
    if (is_philox && asked.count / 4 + 2 < threads)
        threads = asked.count / 4 + 2;
    RANDOM_TRY(launch(generator, generator->drawing, threads, asked));
    generator->position +=
        !is_philox && asked.distribution >= NORMAL ? asked.count / 2 : asked.count;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t draw_for_host(curandGenerator_t generator, request asked, size_t size)
{
    void *host = asked.out;
    if (cudaMalloc(&asked.out, size) != cudaSuccess)
        return CURAND_STATUS_ALLOCATION_FAILED;
    curandStatus_t status = draw_on_device(generator, asked);
    if (status == CURAND_STATUS_SUCCESS &&
        cudaMemcpy(host, asked.out, size, cudaMemcpyDeviceToHost))
        status = CURAND_STATUS_LAUNCH_FAILURE;
    cudaFree(asked.out);
    return status;
}

size_t count_at_once(curandGenerator_t generator, distribution kind)
{
    if (generator->kind->is_quasirandom)
        return generator->subsequences;
    return kind >= NORMAL && generator->kind != &philox ? 2 : 1;
}

template <class Number>
curandStatus_t generate(curandGenerator_t generator, Number *out, size_t count, distribution kind,
                        double mean = 0, double deviation = 1, bool is_logarithmic = false)
{
    if (!generator)
        return CURAND_STATUS_NOT_INITIALIZED;
    if (kind == BITS && (sizeof *out == 8) != (generator->kind == &sobol64))
        return CURAND_STATUS_TYPE_ERROR;
    if (count % count_at_once(generator, kind) != 0)
        return CURAND_STATUS_LENGTH_NOT_MULTIPLE;
    RANDOM_TRY(curandGenerateSeeds(generator));
    if (count == 0)
        return CURAND_STATUS_SUCCESS;
    const request asked = {out, count, kind, is_logarithmic, mean, deviation};
    return generator->is_for_host ? draw_for_host(generator, asked, count * sizeof *out)
                                  : draw_on_device(generator, asked);
}

curandStatus_t create(curandGenerator_t *out, curandRngType_t type, bool is_for_host)
{
    const algorithm *kind = &xorwow;
    if (type == CURAND_RNG_PSEUDO_MRG32K3A)
        kind = &mrg32k3a;
    else if (type == CURAND_RNG_PSEUDO_PHILOX4_32_10)
        kind = &philox;
    else if (type == CURAND_RNG_PSEUDO_MTGP32 || type == CURAND_RNG_PSEUDO_MT19937)
        __plw_cuda_refuse("cuRAND's Mersenne Twisters");
    else if (type == CURAND_RNG_QUASI_DEFAULT || type == CURAND_RNG_QUASI_SOBOL32)
        kind = &sobol32;
    else if (type == CURAND_RNG_QUASI_SOBOL64)
        kind = &sobol64;
    else if (type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL32 ||
             type == CURAND_RNG_QUASI_SCRAMBLED_SOBOL64)
        __plw_cuda_refuse("cuRAND's scrambled Sobol generators");
    else if (type != CURAND_RNG_PSEUDO_DEFAULT && type != CURAND_RNG_PSEUDO_XORWOW)
        return CURAND_STATUS_TYPE_ERROR;
    if (!out)
        return CURAND_STATUS_NOT_INITIALIZED;
    *out = static_cast<curandGenerator_t>(malloc(sizeof **out));
    if (!*out)
        return CURAND_STATUS_ALLOCATION_FAILED;
    **out = {kind, is_for_host, nullptr, 0, 0, kind->is_quasirandom ? 1 : kind->subsequences};
    return CURAND_STATUS_SUCCESS;
}

/* The generator is then seeded again. As in NVIDIA's library, its offset has moved on meanwhile, by
 * one for each turn. */
template <class Value>
curandStatus_t set(curandGenerator_t generator, Value curandGenerator_st::*member, Value value)
{
    if (!generator)
        return CURAND_STATUS_NOT_INITIALIZED;
    if (generator->is_seeded && generator->kind != &philox)
        generator->offset = generator->position;
    else if (generator->is_seeded)
        generator->offset += generator->position / 4 - generator->offset / 4;
    generator->*member = value;
    generator->is_seeded = false;
    return CURAND_STATUS_SUCCESS;
}
} // namespace

curandStatus_t curandCreateGenerator(curandGenerator_t *out, curandRngType_t type)
{
    return create(out, type, false);
}

curandStatus_t curandCreateGeneratorHost(curandGenerator_t *out, curandRngType_t type)
{
    return create(out, type, true);
}

/* After a reset its parts are gone, and that is not the program's error. */
curandStatus_t curandDestroyGenerator(curandGenerator_t generator)
{
    if (!generator)
        return CURAND_STATUS_NOT_INITIALIZED;
    if (generator->states)
        __plw_cuda_release(generator->states, __PLW_DEVICE_MEMORY);
    if (generator->module)
        __plw_cuda_unload_module(generator->module);
    free(generator);
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGenerateSeeds(curandGenerator_t generator)
{
    if (!generator)
        return CURAND_STATUS_NOT_INITIALIZED;
    if (__plw_cuda_enter_library() != cudaSuccess)
        return CURAND_STATUS_PREEXISTING_FAILURE;
    if (generator->is_seeded)
        return CURAND_STATUS_SUCCESS;
    if (!generator->module)
        RANDOM_TRY(load_kernels(generator));
    generator->position = generator->offset;
    const size_t size = generator->kind->subsequences * generator->kind->state_size;
    if (!generator->states && cudaMalloc(&generator->states, size) != cudaSuccess)
        return CURAND_STATUS_ALLOCATION_FAILED;
    RANDOM_TRY(launch(generator, generator->seeding, generator->subsequences, {}));
    generator->is_seeded = true;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetStream(curandGenerator_t generator, cudaStream_t stream)
{
    if (!generator)
        return CURAND_STATUS_NOT_INITIALIZED;
    if (!generator->is_for_host)
        generator->stream = stream;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandSetPseudoRandomGeneratorSeed(curandGenerator_t generator,
                                                  unsigned long long seed)
{
    if (generator && generator->kind->is_quasirandom)
        return CURAND_STATUS_TYPE_ERROR;
    return set(generator, &curandGenerator_st::seed, seed);
}

curandStatus_t curandSetGeneratorOffset(curandGenerator_t generator, unsigned long long offset)
{
    return set(generator, &curandGenerator_st::offset, offset);
}

curandStatus_t curandSetGeneratorOrdering(curandGenerator_t generator, curandOrdering_t order)
{
    if (!generator)
        return CURAND_STATUS_NOT_INITIALIZED;
    const algorithm *kind = generator->kind;
    if (kind->is_quasirandom)
        return order == CURAND_ORDERING_QUASI_DEFAULT ? CURAND_STATUS_SUCCESS
                                                      : CURAND_STATUS_OUT_OF_RANGE;
    if (order == CURAND_ORDERING_PSEUDO_SEEDED && kind == &xorwow)
        __plw_cuda_refuse("cuRAND's ordering CURAND_ORDERING_PSEUDO_SEEDED");
    if (order < CURAND_ORDERING_PSEUDO_BEST || order > CURAND_ORDERING_PSEUDO_DYNAMIC ||
        order == CURAND_ORDERING_PSEUDO_SEEDED)
        return CURAND_STATUS_OUT_OF_RANGE;
    const bool is_legacy = order == CURAND_ORDERING_PSEUDO_LEGACY;
    return set(generator, &curandGenerator_st::subsequences,
               is_legacy ? kind->legacy_subsequences : kind->subsequences);
}

curandStatus_t curandSetQuasiRandomGeneratorDimensions(curandGenerator_t generator, unsigned count)
{
    constexpr unsigned most_in_nvidias = 20000;
    if (!generator)
        return CURAND_STATUS_NOT_INITIALIZED;
    if (!generator->kind->is_quasirandom)
        return CURAND_STATUS_TYPE_ERROR;
    if (count == 0 || count > most_in_nvidias)
        return CURAND_STATUS_OUT_OF_RANGE;
    if (count > sobol_dimensions)
        __plw_cuda_refuse("cuRAND's Sobol generators in more than 16 dimensions");
    return set(generator, &curandGenerator_st::subsequences, count);
}

curandStatus_t curandGenerateLongLong(curandGenerator_t generator, unsigned long long *out,
                                      size_t count)
{
    return generate(generator, out, count, BITS);
}

curandStatus_t curandGetVersion(int *version)
{
    if (!version)
        return CURAND_STATUS_OUT_OF_RANGE;
    *version = CURAND_VERSION;
    return CURAND_STATUS_SUCCESS;
}

curandStatus_t curandGetProperty(libraryPropertyType part, int *value)
{
    return __plw_give_version(CURAND_VER_MAJOR, part, value) ? CURAND_STATUS_SUCCESS
                                                             : CURAND_STATUS_OUT_OF_RANGE;
}

curandStatus_t curandGenerate(curandGenerator_t generator, unsigned *out, size_t count)
{
    return generate(generator, out, count, BITS);
}

/* clang-format off */
#define DEFINE_REALS(suffix, Real, SUFFIX) \
    curandStatus_t curandGenerateUniform##suffix(curandGenerator_t generator, Real *out, size_t count) \
    { \
        return generate(generator, out, count, UNIFORM##SUFFIX); \
    } \
    curandStatus_t curandGenerateNormal##suffix(curandGenerator_t generator, Real *out, size_t count, Real mean, \
                                                Real deviation) \
    { \
        return generate(generator, out, count, NORMAL##SUFFIX, mean, deviation); \
    } \
    curandStatus_t curandGenerateLogNormal##suffix(curandGenerator_t generator, Real *out, size_t count, Real mean, \
                                                   Real deviation) \
    { \
        return generate(generator, out, count, NORMAL##SUFFIX, mean, deviation, true); \
    }
DEFINE_REALS(, float, )
DEFINE_REALS(Double, double, _DOUBLE)
