// Running sums and products of an array that is shaped (rows, length, columns), along its middle
// axis. That may be cut into chunks. Then one launch combines each chunk, the host scans those
// totals, and a second launch combines the total before each chunk with the chunk's own running
// values. So a chunk ends exactly where the next one starts, and sums of positive numbers never
// fall.
//
// The host defines T, `combine`, and WIDTH, the most columns that a thread takes.

struct Chunk {
    const T *x;
    T *y;
    long long count, step;
    const T *before; // or null
};

// With `writes_each` false, y gets only the last value.
template <bool writes_each> __device__ void scan_column(Chunk chunk)
{
    T sum = chunk.x[0];
    for (long long i = 0;;) {
        if (writes_each)
            chunk.y[i * chunk.step] = chunk.before ? combine(*chunk.before, sum) : sum;
        if (++i == chunk.count)
            break;
        sum = combine(sum, chunk.x[i * chunk.step]);
    }
    if (!writes_each)
        *chunk.y = sum;
}

// Neighbouring columns that are whole, in an order that vector instructions can take.
__device__ void scan_columns(Chunk chunk, long long width)
{
    for (long long j = 0; j < width; j++)
        chunk.y[j] = chunk.x[j];
    for (long long i = chunk.step; i < chunk.count * chunk.step; i += chunk.step) {
        for (long long j = i; j < i + width; j++)
            chunk.y[j] = combine(chunk.y[j - chunk.step], chunk.x[j]);
    }
}

__global__ void scan(T *y, const T *x, const T *totals, long long rows, long long length,
                     long long columns, long long chunk_length, long long writes_each)
{
    long long chunks = (length + chunk_length - 1) / chunk_length,
              groups = (columns + WIDTH - 1) / WIDTH;
    long long item = (long long)blockIdx.x * blockDim.x + threadIdx.x;
    if (item >= rows * chunks * groups)
        return;
    long long column = item % groups * WIDTH, number = item / groups % chunks,
              row = item / groups / chunks;
    long long first = number * chunk_length, total = (row * chunks + number) * columns + column;
    long long start = (row * length + first) * columns + column;
    long long count = length - first < chunk_length ? length - first : chunk_length;
    long long width = columns - column < WIDTH ? columns - column : WIDTH;
    if (!writes_each)
        scan_column<false>({x + start, y + total, count, columns, nullptr});
    else if (width == 1)
        scan_column<true>({x + start, y + start, count, columns,
                           number > 0 ? totals + total - columns : nullptr});
    else
        scan_columns({x + start, y + start, count, columns, nullptr}, width);
}
