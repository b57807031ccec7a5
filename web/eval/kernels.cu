// The judge's kernels, which make inputs and compare outputs. kernels.ts defines THREADS, and adds
// a line of KERNELS for each dtype. On cpu a block is one thread, whose loops are vectorised.
typedef unsigned char u8;
typedef unsigned short u16;
typedef unsigned int u32;
typedef unsigned long long u64;

// The argument of every kernel. What the fields mean is said at each.
struct Job {
    u64 first, second, findings, count, option;
    double x, y, z;
    u32 key[8];
};

// About one tensor. A place is a byte offset with its bits inverted, so that the first one is the
// greatest and zero is none.
struct Findings {
    u64 places[3]; // in the back guard, in the front guard and inside
    u64 wrong_count;
    u64 max_error; // a double
    u64 expected, actual;
    u64 lowest, highest; // of the sampled answers, as `ordered` gives them
    u64 sampled_count;   // of those that are not zero
    double atol;
};

enum {
    BLOCK_ITEMS = 4096,
    LANES = BLOCK_ITEMS / 16,
    INSIDE = 2,
    BINADES = 2048,
    ENOUGH_SAMPLES = 16,
};

#define DEVICE static __device__ __forceinline__
#define KERNEL extern "C" __global__ void
#define EACH(i, count) for (u32 i = threadIdx.x; i < (count); i += THREADS)

DEVICE u64 block_start()
{
    return (u64)blockIdx.x * BLOCK_ITEMS;
}

DEVICE u32 block_items(const Job &job)
{
    u64 left = job.count - block_start();
    return left < BLOCK_ITEMS ? (u32)left : (u32)BLOCK_ITEMS;
}

// Elements

struct float16 {
    u16 bits;
};

struct bfloat16 {
    u16 bits;
};

template <class T> struct Element {
    static constexpr bool is_real = false;
    typedef double Number;
    DEVICE Number load(T element)
    {
        return (double)element;
    }
    DEVICE T make(double value)
    {
        return (T)value;
    }
    DEVICE bool are_same(T a, T b)
    {
        return a == b;
    }
};

template <class T, class N> struct Real {
    static constexpr bool is_real = true;
    typedef N Number;
    DEVICE bool are_same(T a, T b)
    {
        return Element<T>::load(a) == Element<T>::load(b);
    }
};

template <> struct Element<double> : Real<double, double> {
    DEVICE double load(double element)
    {
        return element;
    }
    DEVICE double make(double value)
    {
        return value;
    }
};

template <> struct Element<float> : Real<float, float> {
    DEVICE float load(float element)
    {
        return element;
    }
    DEVICE float make(double value)
    {
        return (float)value;
    }
};

template <> struct Element<bfloat16> : Real<bfloat16, float> {
    DEVICE float load(bfloat16 element)
    {
        return __uint_as_float((u32)element.bits << 16);
    }
    DEVICE bfloat16 make(double value)
    {
        u32 bits = __float_as_uint((float)value);
        return {(u16)((bits + 0x7fff + (bits >> 16 & 1)) >> 16)};
    }
};

template <> struct Element<float16> : Real<float16, float> {
    DEVICE float load(float16 element)
    {
        u32 sign = (u32)(element.bits & 0x8000) << 16, rest = element.bits & 0x7fff;
        u32 subnormal = __float_as_uint((float)(int)rest / (1 << 24));
        u32 other = (rest << 13) + (rest >= 0x7c00 ? 0x70000000 : 0x38000000);
        return __uint_as_float(sign | (rest < 0x400 ? subnormal : other));
    }
    DEVICE float16 make(double value)
    {
        u32 bits = __float_as_uint((float)value), rest = bits & 0x7fffffff;
        // Beside one half, a float's steps are those of a subnormal float16.
        u32 subnormal = __float_as_uint(__uint_as_float(rest) + 0.5f) - 0x3f000000;
        u32 normal = (rest - 0x38000000 + 0xfff + (rest >> 13 & 1)) >> 13;
        u32 magnitude = rest >= 0x47800000 ? 0x7c00 : rest < 0x38800000 ? subnormal : normal;
        return {(u16)((bits >> 16 & 0x8000) | magnitude)};
    }
};

DEVICE u32 bits_of(float value)
{
    return __float_as_uint(value);
}

DEVICE u64 bits_of(double value)
{
    return (u64)__double_as_longlong(value);
}

DEVICE double value_of(u32 bits)
{
    return __uint_as_float(bits);
}

DEVICE double value_of(u64 bits)
{
    return __longlong_as_double((long long)bits);
}

template <class N> DEVICE N magnitude(N value)
{
    return value < 0 ? -value : value;
}

template <class N> DEVICE bool is_finite(N value)
{
    return magnitude(value) < (N)__uint_as_float(0x7f800000);
}

// Inputs

DEVICE void mix(u32 &a, u32 &b, u32 &d, int turn)
{
    a += b;
    d ^= a;
    d = d << turn | d >> (32 - turn);
}

DEVICE void quarter_round(u32 &a, u32 &b, u32 &c, u32 &d)
{
    mix(a, b, d, 16);
    mix(c, d, b, 12);
    mix(a, b, d, 8);
    mix(c, d, b, 7);
}

// A block's words of ChaCha8, a cipher, so that no input tells of another. Each thread makes the
// very words that EACH then gives it.
static __device__ __noinline__ void encipher(Job job, u32 block, u32 round, u32 *words)
{
    EACH(lane, LANES)
    {
        const u32 start[16] = {0x61707865, 0x3320646e, 0x79622d32, 0x6b206574,
                               job.key[0], job.key[1], job.key[2], job.key[3],
                               job.key[4], job.key[5], job.key[6], job.key[7],
                               lane,       block,      round,      0};
        u32 s[16];
#pragma unroll
        for (int i = 0; i < 16; i++)
            s[i] = start[i];
#pragma unroll
        for (int twice = 0; twice < 4; twice++) {
#pragma unroll
            for (int i = 0; i < 4; i++)
                quarter_round(s[i], s[4 + i], s[8 + i], s[12 + i]);
#pragma unroll
            for (int i = 0; i < 4; i++)
                quarter_round(s[i], s[4 + (i + 1) % 4], s[8 + (i + 2) % 4], s[12 + (i + 3) % 4]);
        }
#pragma unroll
        for (int i = 0; i < 16; i++)
            words[(u64)lane + i * LANES] = s[i] + start[i];
    }
}

// `count` random words at `first`.
KERNEL noise(Job job)
{
    __shared__ u32 words[BLOCK_ITEMS];
    u32 *out = (u32 *)job.first + block_start();
    encipher(job, blockIdx.x, 0, words);
    EACH(i, block_items(job)) out[i] = words[i];
}

// From zero up to one.
DEVICE double fraction(u32 word)
{
    return (int)(word >> 1) / 2147483648.0;
}

DEVICE double fraction(u32 high, u32 low)
{
    return fraction(high) + (int)(low >> 10) / 9007199254740992.0;
}

// By Box and Muller's method. The series stand in for calls that cpu could not vectorise.
DEVICE float rough_normal(u32 first, u32 second)
{
    u32 bits = __float_as_uint((float)(1 - fraction(first)));
    int exponent = (int)(bits - 0x3f3504f3) >> 23;
    float near_one = __uint_as_float(bits - ((u32)exponent << 23));
    float s = (near_one - 1) / (near_one + 1), s2 = s * s;
    float logarithm =
        exponent * 0.69314718f + s * (2 + s2 * (2 / 3.f + s2 * (0.4f + s2 * (2 / 7.f))));
    float t = (float)(fraction(second) - 0.5) * 3.14159265f, t2 = t * t;
    float sine =
        t * (1 + t2 * (-1 / 6.f + t2 * (1 / 120.f + t2 * (-1 / 5040.f + t2 * (1 / 362880.f)))));
    return sqrtf(-2 * logarithm) * sine;
}

DEVICE double fine_normal(u32 first, u32 second)
{
    return sqrt(-2 * log(1 - fraction(first))) * cos(6.283185307179586 * fraction(second));
}

enum Fill {
    CONSTANT,
    UNIFORM,
    NORMAL
};

// `count` elements at `first`. `option` is the Fill, and `x` and `y` are its parameters.
template <class T> DEVICE void draw(const Job &job)
{
    typedef Element<T> E;
    __shared__ u32 words[BLOCK_ITEMS], more[BLOCK_ITEMS];
    T *out = (T *)job.first + block_start();
    const u32 count = block_items(job);
    const double x = job.x, y = job.y;
    if (job.option == CONSTANT) {
        EACH(i, count) out[i] = E::make(x);
        return;
    }
    encipher(job, blockIdx.x, 0, words);
    if (job.option == UNIFORM && E::is_real && sizeof(T) < 8) {
        EACH(i, count) out[i] = E::make(x + (y - x) * fraction(words[i]));
        return;
    }
    encipher(job, blockIdx.x, 1, more);
    if (!E::is_real) {
        EACH(i, count)
        out[i] = E::make(fmin(x + floor((y - x) * fraction(words[i], more[i])), y - 1));
    } else if (job.option == UNIFORM) {
        EACH(i, count) out[i] = E::make(x + (y - x) * fraction(words[i], more[i]));
    } else if (sizeof(T) < 8) {
        EACH(i, count) out[i] = E::make(x + y * rough_normal(words[i], more[i]));
    } else {
        EACH(i, count) out[i] = E::make(x + y * fine_normal(words[i], more[i]));
    }
}

// `count` pairs of words from `first` to `second`. Unlike a copy on cpu, it uses every core.
KERNEL duplicate(Job job)
{
    const u64 *__restrict__ from = (const u64 *)job.first + block_start();
    u64 *__restrict__ to = (u64 *)job.second + block_start();
    EACH(i, block_items(job)) to[i] = from[i];
}

// Outputs

// Notes in the place `option` where `count` bytes at `first` and `second` first differ.
KERNEL differ(Job job)
{
    const u8 *a = (const u8 *)job.first + block_start(),
             *b = (const u8 *)job.second + block_start();
    const u32 count = block_items(job);
    u8 changes = 0;
    EACH(i, count) changes |= a[i] ^ b[i];
    if (changes == 0)
        return;
    u32 i = threadIdx.x;
    while (i < count && a[i] == b[i])
        i += THREADS;
    atomicMax(&((Findings *)job.findings)->places[job.option], ~(block_start() + i));
}

// Keeps the elements, of `option` bytes, of `first` and `second` at the place inside.
KERNEL quote(Job job)
{
    Findings *findings = (Findings *)job.findings;
    if (threadIdx.x != 0 || findings->places[INSIDE] == 0)
        return;
    u64 start = ~findings->places[INSIDE] / job.option * job.option;
    for (u32 i = 0; i < job.option; i++) {
        ((u8 *)&findings->expected)[i] = ((const u8 *)job.first)[start + i];
        ((u8 *)&findings->actual)[i] = ((const u8 *)job.second)[start + i];
    }
}

// Grows with the value.
DEVICE u64 ordered(double value)
{
    u64 bits = bits_of(value);
    return bits >> 63 ? ~bits : bits | 1ull << 63;
}

// Counts `count` answers at `first`, `option` elements apart, by their binades at `second`. With an
// `x` it is the second look, at every element, which only sparse answers need.
template <class T> DEVICE void survey(const Job &job)
{
    Findings *findings = (Findings *)job.findings;
    const bool is_second = job.x != 0;
    if (is_second && findings->sampled_count >= ENOUGH_SAMPLES)
        return;
    u64 lowest = 0, highest = 0, counted = 0;
    EACH(i, block_items(job))
    {
        double value = Element<T>::load(((const T *)job.first)[(block_start() + i) * job.option]);
        if (!is_finite(value))
            continue;
        lowest = ~ordered(value) > lowest ? ~ordered(value) : lowest;
        highest = ordered(value) > highest ? ordered(value) : highest;
        if (value == 0)
            continue;
        atomicAdd((u32 *)job.second + (bits_of(magnitude(value)) >> 52), 1u);
        counted++;
    }
    if (lowest > findings->lowest)
        atomicMax(&findings->lowest, lowest);
    if (highest > findings->highest)
        atomicMax(&findings->highest, highest);
    if (!is_second)
        atomicAdd(&findings->sampled_count, counted);
}

// From the binades at `second`: `x` of the median, `y` of the largest but at most of 1, or `z`.
KERNEL choose_atol(Job job)
{
    if (threadIdx.x != 0)
        return;
    const u32 *counts = (const u32 *)job.second;
    u64 total = 0, median = 0, largest = 0;
    for (u64 binade = 0; binade < BINADES; binade++) {
        total += counts[binade];
        largest = counts[binade] > 0 ? binade : largest;
    }
    for (u64 below = counts[0]; 2 * below < total;)
        below += counts[++median];
    double bound = total == 0 ? 1 : fmin(value_of((largest + 1) << 52), 1.0);
    ((Findings *)job.findings)->atol =
        fmax(fmax(job.x * value_of(median << 52), job.y * bound), job.z);
}

template <class T> struct Comparison {
    typedef Element<T> E;
    typedef typename E::Number Number;
    Number rtol, atol;
    bool nan_is_equal;

    // Gives the error too, or zero if that is not finite.
    __device__ __forceinline__ bool is_wrong(T answer, T output, Number *error) const
    {
        Number expected = E::load(answer), actual = E::load(output);
        Number distance = magnitude(actual - expected);
        *error = is_finite(distance) ? distance : 0;
        bool is_near =
            E::is_real & is_finite(distance) & (distance <= atol + rtol * magnitude(expected));
        bool are_nans = nan_is_equal & (expected != expected) & (actual != actual);
        return !(E::are_same(answer, output) | is_near | are_nans);
    }
};

// `count` answers at `first` and outputs at `second`. `x` is rtol, and `y` is atol, or negative for
// the chosen one. With an `option`, NaN matches NaN.
template <class T> DEVICE void compare(const Job &job)
{
    typedef typename Element<T>::Number Number;
    Findings *findings = (Findings *)job.findings;
    const T *answers = (const T *)job.first + block_start();
    const T *outputs = (const T *)job.second + block_start();
    const Comparison<T> rule = {(Number)job.x, (Number)(job.y < 0 ? findings->atol : job.y),
                                job.option != 0};
    const u32 count = block_items(job);
    Number error = 0;
    auto worst = bits_of(error);
    u32 wrong_count = 0;
    EACH(i, count)
    {
        wrong_count += rule.is_wrong(answers[i], outputs[i], &error);
        auto bits = bits_of(error) << 1 >> 1;
        worst = bits > worst ? bits : worst;
    }
    if (bits_of(value_of(worst)) > findings->max_error)
        atomicMax(&findings->max_error, bits_of(value_of(worst)));
    if (wrong_count == 0)
        return;
    u32 i = threadIdx.x;
    while (i < count && !rule.is_wrong(answers[i], outputs[i], &error))
        i += THREADS;
    atomicAdd(&findings->wrong_count, (u64)wrong_count);
    atomicMax(&findings->places[INSIDE], ~((block_start() + i) * sizeof(T)));
}

#define KERNELS(dtype, T)                                                                          \
    KERNEL draw_##dtype(Job job)                                                                   \
    {                                                                                              \
        draw<T>(job);                                                                              \
    }                                                                                              \
    KERNEL survey_##dtype(Job job)                                                                 \
    {                                                                                              \
        survey<T>(job);                                                                            \
    }                                                                                              \
    KERNEL compare_##dtype(Job job)                                                                \
    {                                                                                              \
        compare<T>(job);                                                                           \
    }
