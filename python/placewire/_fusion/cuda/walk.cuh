// Visits the elements of a shape in C's order, and gives each one's position in three arrays.

struct Walk {
    long long size;
    long long run; // how many elements a thread takes
    long long rank;
    long long shape[RANK_MAX]; // from the last axis to the first
    long long strides[3][RANK_MAX];
};

__device__ inline long long thread_number()
{
    return (long long)blockIdx.x * blockDim.x + threadIdx.x;
}

template <class Visit> __device__ inline void visit_run(const Walk &walk, Visit visit)
{
    long long next = thread_number() * walk.run;
    long long end = next + walk.run < walk.size ? next + walk.run : walk.size;
    long long step_a = walk.strides[0][0], step_b = walk.strides[1][0], step_c = walk.strides[2][0];
    while (next < end) {
        long long a = 0, b = 0, c = 0, rest = next, count = end - next;
        for (int axis = 0; axis < walk.rank; axis++) {
            long long length = walk.shape[axis];
            long long outer = axis + 1 < walk.rank ? rest / length : 0,
                      index = rest - outer * length;
            a += index * walk.strides[0][axis];
            b += index * walk.strides[1][axis];
            c += index * walk.strides[2][axis];
            rest = outer;
            if (axis == 0 && length - index < count)
                count = length - index;
        }
        for (long long i = 0; i < count; i++)
            visit(a + i * step_a, b + i * step_b, c + i * step_c);
        next += count;
    }
}
