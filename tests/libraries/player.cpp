// Plays a script of library calls, and compares memory with what NumPy and SciPy have worked out.
// cases/script.py writes the script, and describes it. Before this text comes a definition of
// FUNCTIONS, which names what the script calls.
#include <cublasLt.h>
#include <cublas_v2.h>
#include <cuda_runtime.h>
#include <cufftXt.h>
#include <cusparse.h>
#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

namespace
{
struct Buffer {
    void *address;
    size_t size;
    bool is_device;
};

FILE *script;
Buffer buffers[64];
char label[256];
int check_count, failure_count;

void insist(bool holds, const char *what)
{
    if (holds)
        return;
    printf("%s: %s failed, after %s\n", label, what, cudaGetErrorName(cudaGetLastError()));
    exit(2);
}

long long read_number()
{
    long long number;
    insist(fscanf(script, "%lld", &number) == 1, "reading the script");
    return number;
}

void *read_bytes(size_t size)
{
    void *bytes = malloc(size + 1);
    insist(fgetc(script) == '\n' && fread(bytes, 1, size, script) == size, "reading bytes");
    return bytes;
}

template <class... Values> void check(bool holds, const char *format, Values... values)
{
    check_count++;
    if (holds)
        return;
    failure_count++;
    printf("%s: ", label);
    printf(format, values...);
    printf("\n");
}

uint64_t read_argument()
{
    char kind;
    insist(fscanf(script, " %c", &kind) == 1, "reading the script");
    const long long number = read_number();
    if (kind == '=')
        return number;
    const Buffer &buffer = buffers[number];
    uint64_t value = (uintptr_t)buffer.address;
    if (kind == '&')
        value = (uintptr_t)&buffer.address;
    if (kind == '*')
        memcpy(&value, buffer.address, sizeof value);
    return value;
}

template <class Parameter> Parameter read_as()
{
    return (Parameter)read_argument();
}

// Only braces fix the order in which arguments are read.
struct Call {
    int status;

    template <class Function, class... Arguments>
    Call(Function function, Arguments... arguments) : status(function(arguments...))
    {
    }
};

template <class Status, class... Parameters> int call_with_arguments(void (*function)())
{
    return Call{(Status(*)(Parameters...))function, read_as<Parameters>()...}.status;
}

struct Function {
    const char *name;
    void (*address)();
    int (*call)(void (*)());

    template <class Status, class... Parameters>
    Function(const char *name, Status (*function)(Parameters...))
        : name(name), address((void (*)())function),
          call(call_with_arguments<Status, Parameters...>)
    {
    }
};

// These names are overloaded.
#define SHAPE cublasHandle_t, cublasOperation_t, cublasOperation_t, int, int, int
#define OPERANDS(In, Out, ...)                                                                     \
    const void *, In, cudaDataType, int, ##__VA_ARGS__, In, cudaDataType, int, ##__VA_ARGS__,      \
        const void *, Out, cudaDataType, int, ##__VA_ARGS__
#define CHOICES cublasComputeType_t, cublasGemmAlgo_t
cublasStatus_t (*const GemmEx)(SHAPE, OPERANDS(const void *, void *), CHOICES) = cublasGemmEx;
cublasStatus_t (*const GemmBatchedEx)(SHAPE, OPERANDS(const void *const *, void *const *), int,
                                      CHOICES) = cublasGemmBatchedEx;
cublasStatus_t (*const GemmStridedBatchedEx)(SHAPE, OPERANDS(const void *, void *, long long), int,
                                             CHOICES) = cublasGemmStridedBatchedEx;

cublasStatus_t (*const SetEmulationStrategy)(cublasHandle_t, cublasEmulationStrategy_t) =
    cublasSetEmulationStrategy;

#define FUNCTION(name) {#name, name},
const Function functions[] = {FUNCTIONS};

void play_call()
{
    char name[64];
    insist(fscanf(script, "%63s", name) == 1, "reading the script");
    const long long expected = read_number();
    const Function *function = functions;
    while (strcmp(function->name, name) != 0)
        function++;
    const int status = function->call(function->address);
    check(status == expected, "%s gave %d, not %lld", name, status, expected);
}

void define(Buffer &buffer, void *bytes, size_t size, bool is_device)
{
    if (buffer.is_device)
        cudaFree(buffer.address);
    else
        free(buffer.address);
    buffer = {bytes, size, is_device};
    if (!is_device)
        return;
    insist(!cudaMalloc(&buffer.address, size) &&
               !cudaMemcpy(buffer.address, bytes, size, cudaMemcpyDefault),
           "an upload");
    free(bytes);
}

void play_buffer(bool is_device)
{
    Buffer &buffer = buffers[read_number()];
    const size_t size = read_number();
    define(buffer, read_bytes(size), size, is_device);
}

void play_table()
{
    Buffer &buffer = buffers[read_number()];
    const size_t count = read_number();
    uint64_t *pointers = (uint64_t *)malloc(count * sizeof *pointers);
    for (size_t i = 0; i < count; i++)
        pointers[i] = read_argument();
    define(buffer, pointers, count * sizeof *pointers, true);
}

double element(char type, const void *elements, size_t i)
{
    if (type == 'f')
        return ((const float *)elements)[i];
    if (type == 'd')
        return ((const double *)elements)[i];
    if (type == 'i')
        return ((const int32_t *)elements)[i];
    if (type == 'b')
        return ((const int8_t *)elements)[i];
    if (type == 'u')
        return ((const uint8_t *)elements)[i];
    const int bits = ((const uint16_t *)elements)[i];
    const int digits = type == 'e' ? 10 : 7, bias = type == 'e' ? 15 : 127;
    const int exponent = (bits & 0x7fff) >> digits, fraction = bits % (1 << digits);
    const double magnitude = exponent == 0
                                 ? ldexp(fraction, 1 - bias - digits)
                                 : ldexp(fraction + (1 << digits), exponent - bias - digits);
    return bits & 0x8000 ? -magnitude : magnitude;
}

void play_expectation()
{
    const long long number = read_number();
    const Buffer &buffer = buffers[number];
    char type;
    double tolerance;
    insist(fscanf(script, " %c %lf", &type, &tolerance) == 2, "reading the script");
    const size_t count = read_number();
    double *expected = (double *)read_bytes(count * sizeof *expected);
    void *actual = malloc(buffer.size + 1);
    if (!buffer.is_device)
        memcpy(actual, buffer.address, buffer.size);
    else
        insist(!cudaMemcpy(actual, buffer.address, buffer.size, cudaMemcpyDeviceToHost),
               "a download");
    size_t i = 0;
    while (i < count &&
           (isnan(expected[i]) || fabs(element(type, actual, i) - expected[i]) <= tolerance))
        i++;
    check(i == count, "number %zu of buffer %lld is %.9g, not %.9g", i, number,
          i < count ? element(type, actual, i) : 0, i < count ? expected[i] : 0);
    free(actual);
    free(expected);
}
} // namespace

int main()
{
    script = fopen("script", "rb");
    for (char command[16]; fscanf(script, "%15s", command) == 1;) {
        if (strcmp(command, "case") == 0 && fscanf(script, " %255[^\n]", label) == 1)
            continue;
        if (strcmp(command, "host") == 0 || strcmp(command, "device") == 0)
            play_buffer(command[0] == 'd');
        else if (strcmp(command, "table") == 0)
            play_table();
        else if (strcmp(command, "call") == 0)
            play_call();
        else
            play_expectation();
    }
    printf("%d of %d checks failed\n", failure_count, check_count);
    return failure_count > 0;
}
