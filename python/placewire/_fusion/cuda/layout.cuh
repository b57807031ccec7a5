// Where the operands' elements lie. It is all given at the launch, so no shape needs a compile.
//
// The source before this defines PLW_OUTPUTS, PLW_INPUTS and PLW_RAWS, each of which calls its
// argument with the number and the type of such operands.

struct PlwLayout {
    long long size;
    long long rank;
    unsigned long long dense_operands; // a bit for each whose offset is its position
    long long shape[PLW_RANK_MAX];
    long long strides[PLW_STRIDED_COUNT][PLW_RANK_MAX];
};

#define PLW_PARAMETER(k, T) T *pointer##k,
#define PLW_POINTER(k, T) , pointer##k
#define PLW_PARAMETERS PLW_OUTPUTS(PLW_PARAMETER) PLW_INPUTS(PLW_PARAMETER) PLW_RAWS(PLW_PARAMETER)

__device__ __forceinline__ long long plw_least(long long a, long long b)
{
    return a < b ? a : b;
}
