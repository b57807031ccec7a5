// A reduction is one launch. Outputs are taken in groups, and a long reduced extent in parts. Each
// part leaves its totals in scratch memory, and the last to finish combines them in their order.

struct PlwPlan {
    long long output_count;
    long long reduced_count;
    long long output_step; // between positions of the layout
    long long reduced_step;
    long long width; // outputs in a group
    long long depth; // running totals for each
    long long part_length;
    long long groups_per_block;
};

static_assert(sizeof(PlwTotal) <= PLW_TOTAL_BYTES, "the reduction's type is too large");

#define PLW_RESULT(k, T) , pointer##k[output]
#define PLW_REDUCTION_PARAMETERS                                                                   \
    PLW_PARAMETERS unsigned *tickets, PlwTotal *partials, PlwLayout layout, PlwPlan plan,          \
        PlwValues values

// Follows the writes of a part's totals. Whoever it tells so may read those of all parts.
__device__ __forceinline__ bool plw_is_last_part(unsigned *ticket)
{
    __threadfence();
    bool is_last = atomicAdd(ticket, 1u) == gridDim.y - 1;
    __threadfence();
    return is_last;
}
