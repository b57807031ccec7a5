// What both ways of sorting share. They move elements as their bits, and order them by a key that
// is worked out each time, so that zeros keep their signs and NaNs their payloads.
//
// The host defines Bits, SIGN (zero if there is none), INFINITE (zero for integers) and
// HAS_INDICES.

constexpr Bits LAST_KEY = (Bits) ~(Bits)0;

// `flip` is all ones for a descending order, and else zero. NaNs come last in both.
__device__ inline Bits key_of(Bits bits, Bits flip)
{
    if (INFINITE == 0)
        return (Bits)(bits ^ SIGN ^ flip);
    Bits magnitude = bits & (Bits)~SIGN;
    Bits key = bits & SIGN ? (Bits)(SIGN - magnitude) : (Bits)(SIGN + magnitude);
    return magnitude > INFINITE ? LAST_KEY : (Bits)(key ^ flip);
}

struct Order {
    long long rows, length, is_descending, is_first_pass;
};

// One pass over rows of one length, from one pair of arrays to another.
struct Pass {
    const Bits *from;
    const long long *from_indices; // null in the first pass
    Bits *to;
    long long *to_indices;
    long long rows, length;
    Bits flip;

    __device__ Pass(Bits *to, long long *to_indices, const Bits *from,
                    const long long *from_indices, Order order)
        : from(from), from_indices(order.is_first_pass ? nullptr : from_indices), to(to),
          to_indices(to_indices), rows(order.rows), length(order.length),
          flip(order.is_descending ? LAST_KEY : 0)
    {
    }

    __device__ Bits key(long long row, long long column) const
    {
        return key_of(from[row * length + column], flip);
    }

    __device__ void move(long long row, long long column, long long new_column) const
    {
        long long start = row * length;
        to[start + new_column] = from[start + column];
        if (HAS_INDICES)
            to_indices[start + new_column] = from_indices ? from_indices[start + column] : column;
    }
};

__device__ inline long long lesser(long long a, long long b)
{
    return a < b ? a : b;
}
