// Prints samples of what cuRAND's host API draws. With ON_HOST, NVIDIA's library needs no GPU.
#include <cuda_runtime.h>
#include <curand.h>
#include <initializer_list>
#include <stdio.h>
#include <stdlib.h>

static curandGenerator_t generator;
static bool is_on_host;

template <class Number, class... Parameters>
static void draw(curandStatus_t (*function)(curandGenerator_t, Number *, size_t, Parameters...),
                 size_t count, bool prints_all = false)
{
    const size_t size = count * sizeof(Number);
    Number *numbers = (Number *)calloc(1, size), *target = numbers;
    if (!is_on_host)
        cudaMalloc(&target, size);
    const int status = function(generator, target, count, Parameters(0.5)...);
    if (!is_on_host) {
        cudaMemcpy(numbers, target, size, cudaMemcpyDeviceToHost);
        cudaFree(target);
    }
    printf("%d", status);
    for (size_t i = 0; status == 0 && i < count; i += prints_all ? 1 : 1 + i * 3 / 2)
        printf(" %.17g %.17g", (double)numbers[i], (double)numbers[count - 1 - i]);
    printf("\n");
    free(numbers);
}

// Each call goes on from the last, and the long ones come round to the same subsequences again.
static void draw_each_kind()
{
    draw(curandGenerate, 5);
    draw(curandGenerateUniform, 4100);
    draw(curandGenerateNormal, 6);
    draw(curandGenerateNormal, 3);
    draw(curandGenerateUniformDouble, 4099);
    draw(curandGenerateNormalDouble, 8200);
    draw(curandGenerateLogNormal, 8200);
    draw(curandGenerateLogNormalDouble, 4);
    draw(curandGenerate, 262144 + 4100);
}

static void try_generator(curandRngType_t type, curandOrdering_t order, bool wants_host)
{
#ifdef ON_HOST
    wants_host = true;
#endif
    is_on_host = wants_host;
    (is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type);
    curandSetGeneratorOrdering(generator, order);
    curandSetGeneratorOffset(generator, 3 * 262144 - 4001);
    curandSetPseudoRandomGeneratorSeed(generator, 0x123456789abull);
    draw_each_kind();
    curandSetPseudoRandomGeneratorSeed(generator, 7);
    draw(curandGenerate, 3);
    printf("%d %d\n", curandSetQuasiRandomGeneratorDimensions(generator, 2),
           curandSetGeneratorOrdering(generator, CURAND_ORDERING_QUASI_DEFAULT));
    curandDestroyGenerator(generator);
}

static void try_sobol(curandRngType_t type)
{
#ifdef ON_HOST
    is_on_host = true;
#else
    is_on_host = false;
#endif
    (is_on_host ? curandCreateGeneratorHost : curandCreateGenerator)(&generator, type);
    draw(curandGenerateNormal, 5);
    for (unsigned dimensions : {3, 16}) {
        curandSetQuasiRandomGeneratorDimensions(generator, dimensions);
        draw(curandGenerateUniform, 48);
        draw(curandGenerateUniformDouble, 48 * 7);
        draw(curandGenerateNormalDouble, 48);
        draw(curandGenerateLogNormal, 48);
        draw(curandGenerateUniform, 47);
    }
    // The Gray code of this offset has every bit, so each direction vector counts.
    curandSetGeneratorOffset(generator,
                             type == CURAND_RNG_QUASI_SOBOL32 ? 0xaaaaaaaa : 0xaaaaaaaaaaaaaaaa);
    for (int i = 0; i < 2; i++) {
        draw(curandGenerate, 16, true);
        draw(curandGenerateLongLong, 16, true);
    }
    printf("%d %d %d %d\n", curandSetPseudoRandomGeneratorSeed(generator, 1),
           curandSetQuasiRandomGeneratorDimensions(generator, 0),
           curandSetGeneratorOrdering(generator, CURAND_ORDERING_QUASI_DEFAULT),
           curandSetGeneratorOrdering(generator, CURAND_ORDERING_PSEUDO_BEST));
    curandDestroyGenerator(generator);
}

int main(int count, char **)
{
    try_generator(CURAND_RNG_PSEUDO_DEFAULT, CURAND_ORDERING_PSEUDO_DEFAULT, false);
    try_generator(CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_ORDERING_PSEUDO_DEFAULT, false);
    try_generator(CURAND_RNG_PSEUDO_PHILOX4_32_10, CURAND_ORDERING_PSEUDO_LEGACY, true);
    try_sobol(CURAND_RNG_QUASI_SOBOL32);
    try_sobol(CURAND_RNG_QUASI_SOBOL64);
    // Any argument adds the generator that is slow to seed.
    if (count > 1) {
        try_generator(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_LEGACY, false);
        try_generator(CURAND_RNG_PSEUDO_MRG32K3A, CURAND_ORDERING_PSEUDO_DEFAULT, false);
    }
    printf("%d\n", curandCreateGeneratorHost(&generator, curandRngType_t(99)));
}
