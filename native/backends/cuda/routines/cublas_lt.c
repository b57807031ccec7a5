/* Products with epilogues, through cuBLASLt. A cuBLAS handle serves as its handle too. */
#include "native/backends/cuda/routines/cublas.h"

#include <cublasLt.h>

#define LT_FUNCTIONS(X)                                                                            \
    X(cublasLtMatmulDescCreate)                                                                    \
    X(cublasLtMatmulDescSetAttribute)                                                              \
    X(cublasLtMatmulDescDestroy)                                                                   \
    X(cublasLtMatrixLayoutCreate)                                                                  \
    X(cublasLtMatrixLayoutSetAttribute)                                                            \
    X(cublasLtMatrixLayoutDestroy)                                                                 \
    X(cublasLtMatmulPreferenceCreate)                                                              \
    X(cublasLtMatmulPreferenceSetAttribute)                                                        \
    X(cublasLtMatmulPreferenceDestroy)                                                             \
    X(cublasLtMatmulAlgoGetHeuristic)                                                              \
    X(cublasLtMatmul)

typedef struct lt_library {
    LT_FUNCTIONS(PLW_CUDA_MEMBER)
} lt_library;

#define REQUIRED(function) PLW_CUDA_SYMBOL(lt_library, function)

#define LT_TRY(call)                                                                               \
    do {                                                                                           \
        cublasStatus_t lt_result = (call);                                                         \
        if (lt_result != CUBLAS_STATUS_SUCCESS)                                                    \
            return lt_result;                                                                      \
    } while (0)

enum {
    A,
    B,
    C,
    D,
    MATRICES,
    ALIGNMENT_MAX = 256
};

typedef struct descriptors {
    cublasLtMatmulDesc_t operation;
    cublasLtMatrixLayout_t layouts[MATRICES];
    cublasLtMatmulPreference_t preference;
} descriptors;

static lt_library lt;
static bool is_open;

/* What NVIDIA advises. */
static uint64_t workspace_size(const plw_cuda_device *device)
{
    return device->architecture >= 90 ? 32 << 20 : 4 << 20;
}

plw_status plw_cublas_lt_plan(const plw_cuda_device *device, uint64_t *scratch_size,
                              plw_error *error)
{
    static const plw_symbol symbols[] = {LT_FUNCTIONS(REQUIRED)};
    static const plw_cuda_library library = {
        "cuBLASLt", {"libcublasLt.so.13", "libcublasLt.so.12"}, symbols, PLW_COUNT(symbols)};
    if (!is_open)
        PLW_TRY(plw_cuda_open_library(device, &library, &lt, error));
    is_open = true;
    *scratch_size = workspace_size(device);
    return PLW_OK;
}

#define SET(function, object, attribute, Type, value)                                              \
    LT_TRY(lt.function(object, attribute, &(Type){(Type)(value)}, sizeof(Type)))
#define SET_OPERATION(name, Type, value)                                                           \
    SET(cublasLtMatmulDescSetAttribute, operation, CUBLASLT_MATMUL_DESC_##name, Type, value)
#define SET_IF_GIVEN(name, pointer)                                                                \
    do {                                                                                           \
        if ((pointer).position)                                                                    \
            SET_OPERATION(name, uintptr_t, (pointer).position);                                    \
    } while (0)

static cublasStatus_t describe_epilogue(cublasLtMatmulDesc_t operation,
                                        const plw_product_form *product)
{
    SET_OPERATION(EPILOGUE, uint32_t, product->epilogue);
    if (plw_epilogue_has_bias(product->epilogue)) {
        SET_OPERATION(BIAS_POINTER, uintptr_t, product->bias.start.position);
        SET_OPERATION(BIAS_DATA_TYPE, int32_t, product->bias.type);
        SET_OPERATION(BIAS_BATCH_STRIDE, int64_t, product->bias.stride);
    }
    if (product->epilogue & PLW_EPILOGUE_AUX) {
        SET_OPERATION(EPILOGUE_AUX_POINTER, uintptr_t, product->aux.start.position);
        SET_OPERATION(EPILOGUE_AUX_LD, int64_t, product->aux.leading);
        SET_OPERATION(EPILOGUE_AUX_BATCH_STRIDE, int64_t, product->aux.stride);
    }
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t describe_operation(const plw_call *call, cublasLtMatmulDesc_t *out)
{
    const plw_product_form *product = &call->as.product;
    LT_TRY(lt.cublasLtMatmulDescCreate(out, plw_cublas_compute_type(product),
                                       (cudaDataType)product->scalar_type));
    cublasLtMatmulDesc_t operation = *out;
    SET_OPERATION(TRANSA, int32_t, product->transa);
    SET_OPERATION(TRANSB, int32_t, product->transb);
    if (call->has_device_scalars)
        SET_OPERATION(POINTER_MODE, int32_t, CUBLASLT_POINTER_MODE_DEVICE);
    SET_IF_GIVEN(A_SCALE_POINTER, product->a_scale);
    SET_IF_GIVEN(B_SCALE_POINTER, product->b_scale);
    SET_IF_GIVEN(C_SCALE_POINTER, product->c_scale);
    SET_IF_GIVEN(D_SCALE_POINTER, product->d_scale);
    SET_IF_GIVEN(AMAX_D_POINTER, product->d_maximum);
    return describe_epilogue(operation, product);
}

/* The heuristic assumes the best alignment unless it is told. */
static uint32_t alignment_of(const plw_matrices *matrices)
{
    uint64_t bits = matrices->start.position | ALIGNMENT_MAX;
    return (uint32_t)(bits & -bits);
}

static cublasStatus_t describe_matrices(const plw_product_form *product, size_t which,
                                        descriptors *made)
{
    const plw_matrices *matrices[] = {&product->a, &product->b, &product->c, &product->d};
    const plw_matrices *given = matrices[which];
    uint64_t rows = which == B ? product->k : product->m;
    uint64_t columns = which == A ? product->k : product->n;
    bool is_turned = (which == A && product->transa) || (which == B && product->transb);
    LT_TRY(lt.cublasLtMatrixLayoutCreate(&made->layouts[which], (cudaDataType)given->type,
                                         is_turned ? columns : rows, is_turned ? rows : columns,
                                         given->leading));
    SET(cublasLtMatrixLayoutSetAttribute, made->layouts[which], CUBLASLT_MATRIX_LAYOUT_BATCH_COUNT,
        int32_t, product->batch);
    SET(cublasLtMatrixLayoutSetAttribute, made->layouts[which],
        CUBLASLT_MATRIX_LAYOUT_STRIDED_BATCH_OFFSET, int64_t, given->stride);
    SET(cublasLtMatmulPreferenceSetAttribute, made->preference,
        CUBLASLT_MATMUL_PREF_MIN_ALIGNMENT_A_BYTES + which, uint32_t, alignment_of(given));
    return CUBLAS_STATUS_SUCCESS;
}

static cublasStatus_t multiply(plw_native_stream *stream, const plw_call *call, void *workspace,
                               uint64_t size, descriptors *made)
{
    const plw_product_form *product = &call->as.product;
    LT_TRY(describe_operation(call, &made->operation));
    LT_TRY(lt.cublasLtMatmulPreferenceCreate(&made->preference));
    SET(cublasLtMatmulPreferenceSetAttribute, made->preference,
        CUBLASLT_MATMUL_PREF_MAX_WORKSPACE_BYTES, uint64_t, size);
    for (size_t which = 0; which < MATRICES; which++)
        LT_TRY(describe_matrices(product, which, made));

    cublasLtHandle_t handle = (cublasLtHandle_t)plw_cublas_handle_of(stream);
    cublasLtMatrixLayout_t *layouts = made->layouts;
    cublasLtMatmulHeuristicResult_t best;
    int found = 0;
    LT_TRY(lt.cublasLtMatmulAlgoGetHeuristic(handle, made->operation, layouts[A], layouts[B],
                                             layouts[C], layouts[D], made->preference, 1, &best,
                                             &found));
    if (found == 0)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    return lt.cublasLtMatmul(
        handle, made->operation, plw_scalar_address(call, &product->alpha),
        plw_pointer_address(product->a.start), layouts[A], plw_pointer_address(product->b.start),
        layouts[B], plw_scalar_address(call, &product->beta), plw_pointer_address(product->c.start),
        layouts[C], plw_pointer_address(product->d.start), layouts[D], &best.algo, workspace, size,
        (cudaStream_t)stream);
}

plw_status plw_cublas_lt_run(const plw_cuda_device *device, plw_native_stream *stream,
                             const plw_call *call, void *scratch, plw_error *error)
{
    descriptors made = {0};
    cublasStatus_t result = multiply(stream, call, scratch, workspace_size(device), &made);
    if (made.operation)
        lt.cublasLtMatmulDescDestroy(made.operation);
    if (made.preference)
        lt.cublasLtMatmulPreferenceDestroy(made.preference);
    for (size_t which = 0; which < MATRICES && made.layouts[which]; which++)
        lt.cublasLtMatrixLayoutDestroy(made.layouts[which]);
    return plw_cublas_check(result, stream, "cuBLASLt", error);
}
