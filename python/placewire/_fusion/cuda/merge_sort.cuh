// A stable sort for GPUs. The first pass sorts tiles, and each further one merges pairs of sorted
// runs. In both, a block orders one tile's keys in shared memory, by a bitonic network. Equal keys
// are ordered by where they came from.
//
// The host defines TILE, a power of two.

struct Tile {
    Bits keys[TILE];
    unsigned short origins[TILE];

    // Orders each slot that lacks the bit `stride` with the one that differs from it by `mask`.
    __device__ void exchange(int stride, int mask)
    {
        for (int pair = threadIdx.x; pair < TILE / 2; pair += blockDim.x) {
            int low = 2 * pair - (pair & (stride - 1)), high = low ^ mask;
            Bits low_key = keys[low], high_key = keys[high];
            unsigned short low_origin = origins[low], high_origin = origins[high];
            if (high_key < low_key || (high_key == low_key && high_origin < low_origin)) {
                keys[low] = high_key;
                keys[high] = low_key;
                origins[low] = high_origin;
                origins[high] = low_origin;
            }
        }
        __syncthreads();
    }

    // Sorts pieces of this size, each of which rises and then falls.
    __device__ void sort_bitonic(int size)
    {
        for (int stride = size / 2; stride > 0; stride /= 2)
            exchange(stride, stride);
    }
};

// Rows are cut into pieces of `width` slots, a power of two. Short ones share a tile.
__device__ void sort_pieces(Pass pass, Tile &tile, int width)
{
    long long pieces = (pass.length + width - 1) / width;
    long long first_piece = (long long)blockIdx.x * (TILE / width);
    for (int slot = threadIdx.x; slot < TILE; slot += blockDim.x) {
        long long piece = first_piece + slot / width;
        long long row = piece / pieces, column = piece % pieces * width + slot % width;
        tile.keys[slot] =
            row < pass.rows && column < pass.length ? pass.key(row, column) : LAST_KEY;
        tile.origins[slot] = (unsigned short)(slot % width);
    }
    __syncthreads();
    for (int size = 2; size <= width; size *= 2) {
        tile.exchange(size / 2, size - 1);
        tile.sort_bitonic(size / 2);
    }
    for (int slot = threadIdx.x; slot < TILE; slot += blockDim.x) {
        long long piece = first_piece + slot / width;
        long long row = piece / pieces, start = piece % pieces * width;
        if (row < pass.rows && start + slot % width < pass.length)
            pass.move(row, start + tile.origins[slot], start + slot % width);
    }
}

// Two sorted runs of a row, which lie one after the other.
struct Runs {
    long long row, begin, middle, end;

    // Where the left run goes on, once their merge has filled the row up to `column`.
    __device__ long long left_at(const Pass &pass, long long column) const
    {
        long long taken = column - begin;
        long long low = taken - lesser(taken, end - middle), high = lesser(taken, middle - begin);
        while (low < high) {
            long long guess = (low + high) / 2;
            if (pass.key(row, begin + guess) <= pass.key(row, middle + taken - 1 - guess))
                low = guess + 1;
            else
                high = guess;
        }
        return begin + low;
    }
};

// The left run's part rises from the tile's start, and the right one's falls to its end.
__device__ void merge_runs(Pass pass, Tile &tile, long long run)
{
    __shared__ long long lefts[2];
    long long tiles = (pass.length + TILE - 1) / TILE;
    long long row = blockIdx.x / tiles, start = blockIdx.x % tiles * TILE;
    long long begin = start - start % (2 * run);
    Runs runs = {row, begin, lesser(begin + run, pass.length),
                 lesser(begin + 2 * run, pass.length)};
    int count = (int)lesser(TILE, pass.length - start);
    if (threadIdx.x < 2)
        lefts[threadIdx.x] = runs.left_at(pass, start + threadIdx.x * count);
    __syncthreads();

    long long left = lefts[0], right = runs.middle + start - left;
    int left_count = (int)(lefts[1] - left);
    for (int origin = threadIdx.x; origin < TILE; origin += blockDim.x) {
        bool is_left = origin < left_count;
        int slot = is_left ? origin : TILE - 1 - (origin - left_count);
        long long column = is_left ? left + origin : right + origin - left_count;
        tile.keys[slot] = origin < count ? pass.key(row, column) : LAST_KEY;
        tile.origins[slot] = (unsigned short)origin;
    }
    __syncthreads();
    tile.sort_bitonic(TILE);
    for (int slot = threadIdx.x; slot < count; slot += blockDim.x) {
        int origin = tile.origins[slot];
        pass.move(row, origin < left_count ? left + origin : right + origin - left_count,
                  start + slot);
    }
}

// `run` is the length of the runs that are already sorted, or zero.
__global__ void merge_sort(Bits *to, long long *to_indices, const Bits *from,
                           const long long *from_indices, Order order, long long run,
                           long long width)
{
    Pass pass(to, to_indices, from, from_indices, order);
    __shared__ Tile tile;
    if (run == 0)
        sort_pieces(pass, tile, (int)width);
    else
        merge_runs(pass, tile, run);
}
