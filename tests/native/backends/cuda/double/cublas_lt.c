/* A test double of cuBLASLt. It insists on a heuristic that was told the true alignments, and on
 * the workspace that this asked for. */
#include "tests/native/backends/cuda/double/routines.h"

#include <cublasLt.h>
#include <stdlib.h>
#include <string.h>

#define MISUSE(reason) (refuse(__func__, reason), CUBLAS_STATUS_INVALID_VALUE)

enum {
    ATTRIBUTES_END = 32,
    WORKSPACE_BYTES = 1 << 20
};

/* Each kind of descriptor. An attribute that was never set is zero. */
typedef struct attributes {
    int64_t of[ATTRIBUTES_END];
} attributes;

#define OPERATION(name) (((const attributes *)operation)->of[CUBLASLT_MATMUL_DESC_##name])
#define LAYOUT(layout, name) (((const attributes *)(layout))->of[CUBLASLT_MATRIX_LAYOUT_##name])

/* Those that the backend may set, with the sizes that NVIDIA's header documents. */
static const size_t operation_sizes[ATTRIBUTES_END] = {
    [CUBLASLT_MATMUL_DESC_POINTER_MODE] = 4,
    [CUBLASLT_MATMUL_DESC_TRANSA] = 4,
    [CUBLASLT_MATMUL_DESC_TRANSB] = 4,
    [CUBLASLT_MATMUL_DESC_EPILOGUE] = 4,
    [CUBLASLT_MATMUL_DESC_BIAS_POINTER] = 8,
    [CUBLASLT_MATMUL_DESC_BIAS_BATCH_STRIDE] = 8,
    [CUBLASLT_MATMUL_DESC_BIAS_DATA_TYPE] = 4,
    [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_POINTER] = 8,
    [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_LD] = 8,
    [CUBLASLT_MATMUL_DESC_EPILOGUE_AUX_BATCH_STRIDE] = 8,
    [CUBLASLT_MATMUL_DESC_A_SCALE_POINTER] = 8,
    [CUBLASLT_MATMUL_DESC_B_SCALE_POINTER] = 8,
    [CUBLASLT_MATMUL_DESC_C_SCALE_POINTER] = 8,
    [CUBLASLT_MATMUL_DESC_D_SCALE_POINTER] = 8,
    [CUBLASLT_MATMUL_DESC_AMAX_D_POINTER] = 8,
};
static const size_t layout_sizes[ATTRIBUTES_END] = {
    [CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT] = 4,
    [CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET] = 8,
};
static const size_t preference_sizes[ATTRIBUTES_END] = {
    [CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES] = 8,
    [CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES] = 4,
    [CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_B_BYTES] = 4,
    [CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_C_BYTES] = 4,
    [CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_D_BYTES] = 4,
};

static int live_count;

static void *create(attributes initial)
{
    attributes *made = malloc(sizeof *made);
    /* One product needs six. */
    if (!made || ++live_count > 6)
        abort();
    *made = initial;
    return made;
}

#define DEFINE_DESCRIPTOR(Name, Attribute, sizes)                                                  \
    cublasStatus_t Name##Destroy(Name##_t object)                                                  \
    {                                                                                              \
        live_count--;                                                                              \
        free(object);                                                                              \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }                                                                                              \
    cublasStatus_t Name##SetAttribute(Name##_t object, Attribute name, const void *value,          \
                                      size_t size)                                                 \
    {                                                                                              \
        if ((int)name >= ATTRIBUTES_END || size != (sizes)[name])                                  \
            return MISUSE("the attribute is unknown, or has another size");                        \
        ((attributes *)object)->of[name] = 0;                                                      \
        memcpy(&((attributes *)object)->of[name], value, size);                                    \
        return CUBLAS_STATUS_SUCCESS;                                                              \
    }
DEFINE_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, operation_sizes)
DEFINE_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_sizes)
DEFINE_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t, preference_sizes)

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *out, cublasComputeType_t compute,
                                        cudaDataType_t scale_type)
{
    *out = create((attributes){{[CUBLASLT_MATMUL_DESC_COMPUTE_TYPE] = compute,
                                [CUBLASLT_MATMUL_DESC_SCALE_TYPE] = scale_type}});
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *out, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading)
{
    *out = create((attributes){{[CUBLASLT_MATRIX_LAYOUT_TYPE] = type,
                                [CUBLASLT_MATRIX_LAYOUT_ROWS] = (int64_t)rows,
                                [CUBLASLT_MATRIX_LAYOUT_COLS] = (int64_t)columns,
                                [CUBLASLT_MATRIX_LAYOUT_LD] = leading,
                                [CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT] = 1}});
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *out)
{
    *out = create((attributes){0});
    return CUBLAS_STATUS_SUCCESS;
}

/* The algorithm remembers the alignments that it counts on. */
cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t operation,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t preference, int wanted,
                                              cublasLtMatmulHeuristicResult_t results[], int *found)
{
    const int64_t *wishes = ((const attributes *)preference)->of;
    if (!is_current(((cublasHandle_t)handle)->context) || wanted < 1)
        return CUBLAS_STATUS_INVALID_VALUE;
    int64_t m = LAYOUT(d, ROWS), n = LAYOUT(d, COLS);
    bool turns_a = OPERATION(TRANSA), turns_b = OPERATION(TRANSB);
    if ((turns_a ? LAYOUT(a, COLS) : LAYOUT(a, ROWS)) != m || LAYOUT(c, ROWS) != m ||
        (turns_b ? LAYOUT(b, ROWS) : LAYOUT(b, COLS)) != n || LAYOUT(c, COLS) != n ||
        (turns_a ? LAYOUT(a, ROWS) : LAYOUT(a, COLS)) !=
            (turns_b ? LAYOUT(b, COLS) : LAYOUT(b, ROWS)))
        return MISUSE("the layouts do not fit each other");
    *found = wishes[CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES] >= WORKSPACE_BYTES;
    results[0] = (cublasLtMatmulHeuristicResult_t){.workspaceSize = WORKSPACE_BYTES};
    for (int i = 0; i < 4; i++) {
        int64_t told = wishes[CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES + i];
        results[0].algo.data[i] = told ? told : 256;
    }
    return CUBLAS_STATUS_SUCCESS;
}

static plw_matrices matrices_of(const void *start, cublasLtMatrixLayout_t layout)
{
    return (plw_matrices){pointer_to(start), LAYOUT(layout, TYPE), LAYOUT(layout, LD),
                          LAYOUT(layout, STRIDED_BATCH_OFFSET)};
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t operation,
                              const void *alpha, const void *a, cublasLtMatrixLayout_t a_layout,
                              const void *b, cublasLtMatrixLayout_t b_layout, const void *beta,
                              const void *c, cublasLtMatrixLayout_t c_layout, void *d,
                              cublasLtMatrixLayout_t d_layout,
                              const cublasLtMatmulAlgo_t *algorithm, void *workspace,
                              size_t workspace_size, cudaStream_t stream)
{
    if (!is_current(((cublasHandle_t)handle)->context))
        return CUBLAS_STATUS_EXECUTION_FAILED;
    if (workspace_size < WORKSPACE_BYTES || (uintptr_t)workspace % 256 != 0 ||
        !is_on_device(workspace, workspace_size))
        return MISUSE("the workspace is too small, misaligned or not the device's");
    const void *starts[] = {a, b, c, d};
    for (int i = 0; i < 4; i++) {
        if ((uintptr_t)starts[i] % algorithm->data[i] != 0)
            return MISUSE("a matrix is less aligned than the heuristic was told");
    }
    plw_call call = {PLW_ROUTINE_lt_matmul,
                     OPERATION(POINTER_MODE) == CUBLASLT_POINTER_MODE_DEVICE};
    plw_product_form *product = &call.as.product;
    *product = (plw_product_form){
        .transa = OPERATION(TRANSA),
        .transb = OPERATION(TRANSB),
        .m = LAYOUT(d_layout, ROWS),
        .n = LAYOUT(d_layout, COLS),
        .k = OPERATION(TRANSA) ? LAYOUT(a_layout, ROWS) : LAYOUT(a_layout, COLS),
        .batch = LAYOUT(d_layout, BATCH_COUNT),
        .compute = OPERATION(COMPUTE_TYPE),
        .scalar_type = OPERATION(SCALE_TYPE),
        .a = matrices_of(a, a_layout),
        .b = matrices_of(b, b_layout),
        .c = matrices_of(c, c_layout),
        .d = matrices_of(d, d_layout),
        .epilogue = OPERATION(EPILOGUE),
        .bias = {{0, OPERATION(BIAS_POINTER)},
                 OPERATION(BIAS_DATA_TYPE),
                 0,
                 OPERATION(BIAS_BATCH_STRIDE)},
        .aux = {{0, OPERATION(EPILOGUE_AUX_POINTER)},
                LAYOUT(d_layout, TYPE),
                OPERATION(EPILOGUE_AUX_LD),
                OPERATION(EPILOGUE_AUX_BATCH_STRIDE)},
        .a_scale = {0, OPERATION(A_SCALE_POINTER)},
        .b_scale = {0, OPERATION(B_SCALE_POINTER)},
        .c_scale = {0, OPERATION(C_SCALE_POINTER)},
        .d_scale = {0, OPERATION(D_SCALE_POINTER)},
        .d_maximum = {0, OPERATION(AMAX_D_POINTER)},
    };
    bool is_queued = take_scalar(&call, &product->alpha, alpha, product->scalar_type) &&
                     take_scalar(&call, &product->beta, beta, product->scalar_type) &&
                     queue_call(stream, call);
    return is_queued ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}
