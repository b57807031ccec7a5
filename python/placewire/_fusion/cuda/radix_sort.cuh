// A stable sort for `cpu`, by one digit in each pass, from the lowest. A block is one thread, which
// takes one chunk of a row.
//
// The host defines SHORT_ROW, DIGIT_BITS_MAX, and the numbers of the steps.

constexpr int DIGIT_TILE = 512;
constexpr int DIGITS_MAX = 1 << DIGIT_BITS_MAX;
// A cache line's worth.
constexpr int AHEAD = 64 / sizeof(Bits);

struct Digit {
    int shift, count;

    __device__ int of(Bits key) const
    {
        return (int)(key >> shift) & (count - 1);
    }
};

// An element's place is the count of those that come before it, which needs no branch.
__device__ void sort_short_row(Pass pass, long long row)
{
    Bits keys[SHORT_ROW];
    int length = (int)pass.length;
    for (int i = 0; i < length; i++)
        keys[i] = pass.key(row, i);
    for (int i = 0; i < length; i++) {
        int place = 0;
        for (int j = 0; j < length; j++)
            place += (keys[j] < keys[i]) | ((keys[j] == keys[i]) & (j < i));
        pass.move(row, i, place);
    }
}

// The digits of a tile come first, since only that part can use vector instructions.
template <class Visit>
__device__ inline void visit_digits(Pass pass, long long row, long long begin, long long end,
                                    Digit digit, Visit visit)
{
    unsigned short digits[DIGIT_TILE];
    for (long long first = begin; first < end; first += DIGIT_TILE) {
        long long count = lesser(DIGIT_TILE, end - first);
        for (long long i = 0; i < count; i++)
            digits[i] = digit.of(pass.key(row, first + i));
        for (long long i = 0; i < count; i++)
            visit(first + i, digits[i]);
    }
}

__device__ void count_digits(Pass pass, long long row, long long begin, long long end, Digit digit,
                             long long *counts)
{
    for (int value = 0; value < digit.count; value++)
        counts[value] = 0;
    visit_digits(pass, row, begin, end, digit, [&](long long, int value) { counts[value]++; });
}

// `counts` has those of each of the row's chunks. Gives whether the whole row has one digit.
__device__ __forceinline__ bool find_places(const long long *counts, long long chunks,
                                            long long chunk, Digit digit, long long length,
                                            long long *places)
{
    bool is_one_digit = false;
    long long place = 0;
    for (int value = 0; value < digit.count; value++) {
        long long before = 0, total = 0;
        for (long long other = 0; other < chunks; other++) {
            long long count = counts[other * digit.count + value];
            before += other < chunk ? count : 0;
            total += count;
        }
        places[value] = place + before;
        place += total;
        is_one_digit |= total == length;
    }
    return is_one_digit;
}

// The processor does not foresee so many streams of writes, and would wait for each new line.
__device__ void distribute(Pass pass, long long row, long long begin, long long end, Digit digit,
                           long long *places)
{
    visit_digits(pass, row, begin, end, digit, [&](long long i, int value) {
        long long place = places[value]++;
        pass.move(row, i, place);
        __builtin_prefetch(pass.to + row * pass.length + place + AHEAD, 1);
        if (HAS_INDICES)
            __builtin_prefetch(pass.to_indices + row * pass.length + place + 8, 1);
    });
}

__global__ void radix_sort(Bits *to, long long *to_indices, long long *counts, const Bits *from,
                           const long long *from_indices, Order order, long long step,
                           long long chunks, long long shift, long long digit_bits)
{
    Pass pass(to, to_indices, from, from_indices, order);
    Digit digit = {(int)shift, 1 << digit_bits};
    long long row = blockIdx.x / chunks, chunk = blockIdx.x % chunks;
    if (step == SORT_SHORT_ROWS)
        return sort_short_row(pass, row);
    long long begin = pass.length * chunk / chunks, end = pass.length * (chunk + 1) / chunks;
    long long places[DIGITS_MAX];
    if (step == COUNT_DIGITS || chunks == 1)
        count_digits(pass, row, begin, end, digit, places);
    if (step == COUNT_DIGITS) {
        for (int value = 0; value < digit.count; value++)
            counts[(long long)blockIdx.x * digit.count + value] = places[value];
        return;
    }
    const long long *rows_counts = counts + row * chunks * digit.count;
    bool is_one_digit = chunks == 1
                            ? find_places(places, 1, 0, digit, pass.length, places)
                            : find_places(rows_counts, chunks, chunk, digit, pass.length, places);
    if (!is_one_digit)
        return distribute(pass, row, begin, end, digit, places);
    for (long long i = begin; i < end; i++)
        pass.move(row, i, i);
}
