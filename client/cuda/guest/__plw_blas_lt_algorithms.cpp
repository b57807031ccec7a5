/* cuBLASLt's algorithms. Programs see one, whose settings can be read back and change no result.
 * The device's library chooses the real one. */
#include "__plw_blas_lt.h"

using namespace __plw_lt;

namespace
{
struct algorithm {
    int32_t id = 0, parts_of_k = 1;
    uint32_t tile, reduction, swizzling, option, stages;
    uint16_t inner_shape, cluster_shape;
};

struct capabilities {
    uint32_t none = 0, yes = 1;
    uint32_t pointer_modes = CUBLASLT_POINTER_MODE_MASK_HOST | CUBLASLT_POINTER_MODE_MASK_DEVICE;
    uint32_t epilogues = 2 * CUBLASLT_EPILOGUE_BGRADB - 1;
    uint32_t alignment = 16;
    uint64_t implementations = 0;
};

/* clang-format off */
#define SETTING(name, member) __PLW_ATTRIBUTE(algorithm, CUBLASLT_ALGO_CONFIG_##name, member)
#define CAPABILITY(name, member) __PLW_ATTRIBUTE(capabilities, CUBLASLT_ALGO_CAP_##name, member)

const attribute setting_attributes[] = {
    SETTING(ID, id), SETTING(TILE_ID, tile), SETTING(SPLITK_NUM, parts_of_k), SETTING(REDUCTION_SCHEME, reduction),
    SETTING(CTA_SWIZZLING, swizzling), SETTING(CUSTOM_OPTION, option), SETTING(STAGES_ID, stages),
    SETTING(INNER_SHAPE_ID, inner_shape), SETTING(CLUSTER_SHAPE_ID, cluster_shape),
};
const attribute capability_attributes[] = {
    CAPABILITY(SPLITK_SUPPORT, none), CAPABILITY(REDUCTION_SCHEME_MASK, none), CAPABILITY(CTA_SWIZZLING_SUPPORT, none),
    CAPABILITY(STRIDED_BATCH_SUPPORT, yes), CAPABILITY(OUT_OF_PLACE_RESULT_SUPPORT, yes), CAPABILITY(UPLO_SUPPORT, none),
    CAPABILITY(CUSTOM_OPTION_MAX, none), CAPABILITY(CUSTOM_MEMORY_ORDER, none),
    CAPABILITY(POINTER_MODE_MASK, pointer_modes), CAPABILITY(EPILOGUE_MASK, epilogues), CAPABILITY(LD_NEGATIVE, none),
    CAPABILITY(NUMERICAL_IMPL_FLAGS, implementations), CAPABILITY(MIN_ALIGNMENT_A_BYTES, alignment),
    CAPABILITY(MIN_ALIGNMENT_B_BYTES, alignment), CAPABILITY(MIN_ALIGNMENT_C_BYTES, alignment),
    CAPABILITY(MIN_ALIGNMENT_D_BYTES, alignment),
};
/* clang-format on */
} // namespace

cublasStatus_t cublasLtMatmulAlgoGetIds(cublasLtHandle_t handle, cublasComputeType_t, cudaDataType,
                                        cudaDataType, cudaDataType, cudaDataType, cudaDataType,
                                        int wanted, int *ids, int *found)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (wanted <= 0 || !ids || !found)
        return CUBLAS_STATUS_INVALID_VALUE;
    ids[0] = algorithm{}.id;
    *found = 1;
    return CUBLAS_STATUS_SUCCESS;
}

/* Programs keep the numbers that they have found on a GPU, so any stands for the one. */
cublasStatus_t cublasLtMatmulAlgoInit(cublasLtHandle_t handle, cublasComputeType_t, cudaDataType,
                                      cudaDataType, cudaDataType, cudaDataType, cudaDataType,
                                      int id, cublasLtMatmulAlgo_t *out)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    return id < 0 ? CUBLAS_STATUS_INVALID_VALUE : initialise(out, algorithm{id});
}

cublasStatus_t cublasLtMatmulAlgoConfigSetAttribute(cublasLtMatmulAlgo_t *chosen,
                                                    cublasLtMatmulAlgoConfigAttributes_t name,
                                                    const void *from, size_t size)
{
    if (name == CUBLASLT_ALGO_CONFIG_ID)
        return CUBLAS_STATUS_INVALID_VALUE;
    return set(chosen, find(setting_attributes, name), from, size);
}

cublasStatus_t cublasLtMatmulAlgoConfigGetAttribute(const cublasLtMatmulAlgo_t *chosen,
                                                    cublasLtMatmulAlgoConfigAttributes_t name,
                                                    void *to, size_t size, size_t *written)
{
    return get(chosen, find(setting_attributes, name), to, size, written);
}

cublasStatus_t cublasLtMatmulAlgoCapGetAttribute(const cublasLtMatmulAlgo_t *chosen,
                                                 cublasLtMatmulAlgoCapAttributes_t name, void *to,
                                                 size_t size, size_t *written)
{
    static const capabilities all;
    if (!chosen)
        return CUBLAS_STATUS_INVALID_VALUE;
    if (name != CUBLASLT_ALGO_CAP_TILE_IDS && name != CUBLASLT_ALGO_CAP_STAGES_IDS)
        return get(&all, find(capability_attributes, name), to, size, written);
    /* These two lists are empty. */
    if (written)
        *written = 0;
    return written || size > 0 ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_INVALID_VALUE;
}

cublasStatus_t cublasLtMatmulAlgoCheck(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                                       cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                       cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                       const cublasLtMatmulAlgo_t *chosen,
                                       cublasLtMatmulHeuristicResult_t *result)
{
    if (!chosen || !result)
        return CUBLAS_STATUS_INVALID_VALUE;
    __PLW_BLAS_TRY(__plw_lt_check(handle, description, a, b, c, d));
    result->workspaceSize = 0;
    result->state = CUBLAS_STATUS_SUCCESS;
    result->wavesCount = 1;
    return CUBLAS_STATUS_SUCCESS;
}

cublasStatus_t cublasLtMatmulAlgoGetHeuristic(cublasLtHandle_t handle,
                                              cublasLtMatmulDesc_t description,
                                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d,
                                              cublasLtMatmulPreference_t wishes, int wanted,
                                              cublasLtMatmulHeuristicResult_t *results, int *found)
{
    if (!wishes || wanted <= 0 || !results || !found)
        return CUBLAS_STATUS_INVALID_VALUE;
    *found = 0;
    *results = {};
    initialise(&results->algo, algorithm{});
    __PLW_BLAS_TRY(
        cublasLtMatmulAlgoCheck(handle, description, a, b, c, d, &results->algo, results));
    *found = 1;
    return CUBLAS_STATUS_SUCCESS;
}
