/* cuBLASLt. Its descriptors are plain data, and the device's library chooses the algorithm. */
#include "__plw_blas_lt.h"

#include <stdlib.h>
#include <utility>

struct cublasLtContext {
    char unused;
};

using namespace __plw_lt;

namespace
{
struct operation {
    int32_t compute, scale_type, pointer_mode = CUBLASLT_POINTER_MODE_HOST;
    int32_t transa = CUBLAS_OP_N, transb = CUBLAS_OP_N, transc = CUBLAS_OP_N;
    int32_t fill_mode = CUBLAS_FILL_MODE_FULL;
    uint32_t epilogue = CUBLASLT_EPILOGUE_DEFAULT;
    const void *bias, *aux, *a_scale, *b_scale, *c_scale, *d_scale, *d_maximum;
    int64_t bias_stride, aux_leading, aux_stride;
    int32_t bias_type = -1, aux_type = -1, sm_count_target;
    int8_t accumulates_fast;
    int32_t a_scaling, b_scaling, c_scaling, d_scaling, d_out_scaling;
    const void *d_out_scale, *emulation;
};

/* It is a permission, which is never used. */
struct emulation {
    int32_t strategy, special_values = CUDA_EMULATION_SPECIAL_VALUES_SUPPORT_DEFAULT;
    int32_t mantissa_control, mantissa_bits, mantissa_offset;
};

struct layout {
    uint32_t type;
    uint64_t rows, columns;
    int64_t leading, stride, plane_offset;
    int32_t order = CUBLASLT_ORDER_COL, batch = 1, batch_mode = CUBLASLT_BATCH_MODE_STRIDED;
};

struct preference {
    uint32_t search_mode, reduction_schemes = CUBLASLT_REDUCTION_SCHEME_MASK;
    uint64_t workspace_bytes, implementations = ~0ull;
    uint32_t a_alignment = 256, b_alignment = 256, c_alignment = 256, d_alignment = 256;
    float waves;
};

/* clang-format off */
#define OPERATION(name, member) __PLW_ATTRIBUTE(operation, CUBLASLT_MATMUL_DESC_##name, member)
#define LAYOUT(name, member) __PLW_ATTRIBUTE(layout, CUBLASLT_MATRIX_LAYOUT_##name, member)
#define PREFERENCE(name, member) __PLW_ATTRIBUTE(preference, CUBLASLT_MATMUL_PREF_##name, member)
#define EMULATION(name, member) __PLW_ATTRIBUTE(emulation, CUBLASLT_EMULATION_DESC_##name, member)

const attribute operation_attributes[] = {
    OPERATION(COMPUTE_TYPE, compute), OPERATION(SCALE_TYPE, scale_type), OPERATION(POINTER_MODE, pointer_mode),
    OPERATION(TRANSA, transa), OPERATION(TRANSB, transb), OPERATION(TRANSC, transc), OPERATION(FILL_MODE, fill_mode),
    OPERATION(EPILOGUE, epilogue), OPERATION(BIAS_POINTER, bias), OPERATION(BIAS_BATCH_STRIDE, bias_stride),
    OPERATION(BIAS_DATA_TYPE, bias_type), OPERATION(EPILOGUE_AUX_POINTER, aux), OPERATION(EPILOGUE_AUX_LD, aux_leading),
    OPERATION(EPILOGUE_AUX_BATCH_STRIDE, aux_stride), OPERATION(EPILOGUE_AUX_DATA_TYPE, aux_type),
    OPERATION(A_SCALE_POINTER, a_scale), OPERATION(B_SCALE_POINTER, b_scale), OPERATION(C_SCALE_POINTER, c_scale),
    OPERATION(D_SCALE_POINTER, d_scale), OPERATION(AMAX_D_POINTER, d_maximum),
    OPERATION(SM_COUNT_TARGET, sm_count_target), OPERATION(FAST_ACCUM, accumulates_fast),
    OPERATION(A_SCALE_MODE, a_scaling), OPERATION(B_SCALE_MODE, b_scaling), OPERATION(C_SCALE_MODE, c_scaling),
    OPERATION(D_SCALE_MODE, d_scaling), OPERATION(D_OUT_SCALE_MODE, d_out_scaling),
    OPERATION(D_OUT_SCALE_POINTER, d_out_scale), OPERATION(EMULATION_DESCRIPTOR, emulation),
};
const attribute emulation_attributes[] = {
    EMULATION(STRATEGY, strategy), EMULATION(SPECIAL_VALUES_SUPPORT, special_values),
    EMULATION(FIXEDPOINT_MANTISSA_CONTROL, mantissa_control), EMULATION(FIXEDPOINT_MAX_MANTISSA_BIT_COUNT, mantissa_bits),
    EMULATION(FIXEDPOINT_MANTISSA_BIT_OFFSET, mantissa_offset),
};
const attribute layout_attributes[] = {
    LAYOUT(TYPE, type), LAYOUT(ORDER, order), LAYOUT(ROWS, rows), LAYOUT(COLS, columns), LAYOUT(LD, leading),
    LAYOUT(BATCH_COUNT, batch), LAYOUT(STRIDED_BATCH_OFFSET, stride), LAYOUT(PLANE_OFFSET, plane_offset),
    LAYOUT(BATCH_MODE, batch_mode),
};
const attribute preference_attributes[] = {
    PREFERENCE(SEARCH_MODE, search_mode), PREFERENCE(MAX_WORKSPACE_BYTES, workspace_bytes),
    PREFERENCE(REDUCTION_SCHEME_MASK, reduction_schemes), PREFERENCE(MIN_ALIGNMENT_A_BYTES, a_alignment),
    PREFERENCE(MIN_ALIGNMENT_B_BYTES, b_alignment), PREFERENCE(MIN_ALIGNMENT_C_BYTES, c_alignment),
    PREFERENCE(MIN_ALIGNMENT_D_BYTES, d_alignment), PREFERENCE(MAX_WAVES_COUNT, waves),
    PREFERENCE(IMPL_MASK, implementations),
};
/* clang-format on */

template <class Contents, class Opaque> Contents contents_of(const Opaque *object)
{
    Contents contents;
    memcpy(static_cast<void *>(&contents), object, sizeof contents);
    return contents;
}

template <class Object> cublasStatus_t create(Object **out)
{
    if (!out)
        return CUBLAS_STATUS_INVALID_VALUE;
    *out = static_cast<Object *>(calloc(1, sizeof **out));
    return *out ? CUBLAS_STATUS_SUCCESS : CUBLAS_STATUS_ALLOC_FAILED;
}

cublasStatus_t destroy(void *object)
{
    free(object);
    return CUBLAS_STATUS_SUCCESS;
}

struct matrix {
    const void *start;
    cublasLtMatrixLayout_t description;
};

/* A matrix by rows is its transpose by columns. So is the whole product, where its output is. */
cublasStatus_t place(const matrix &given, int32_t wanted, uint64_t rows, uint64_t columns,
                     const layout &output, plw_matrices &out, int64_t &operation)
{
    const layout laid = contents_of<layout>(given.description);
    const bool is_turned = wanted != CUBLAS_OP_N;
    if (wanted < CUBLAS_OP_N || wanted > CUBLAS_OP_C || laid.batch != output.batch ||
        laid.batch_mode != output.batch_mode || laid.rows != (is_turned ? columns : rows) ||
        laid.columns != (is_turned ? rows : columns))
        return CUBLAS_STATUS_INVALID_VALUE;
    if ((laid.order != CUBLASLT_ORDER_COL && laid.order != CUBLASLT_ORDER_ROW) || laid.plane_offset)
        __plw_cuda_refuse("cuBLASLt's tiled and planar layouts");
    operation = is_turned != (laid.order != output.order);
    if (wanted == CUBLAS_OP_C && plw_element_is_complex(laid.type)) {
        if (operation == PLW_AS_STORED)
            return CUBLAS_STATUS_NOT_SUPPORTED;
        operation = PLW_CONJUGATE_TRANSPOSED;
    }
    out = {__plw_pointer_to(given.start), laid.type, laid.leading, laid.stride};
    return CUBLAS_STATUS_SUCCESS;
}

void add_epilogue(const operation &wanted, plw_product_form &product)
{
    int64_t bias_type = product.d.type;
    if (product.d.type == CUDA_R_8I)
        bias_type = CUDA_R_32F;
    else if (plw_element_is_8_bit_float(product.d.type))
        bias_type = product.c.type;
    else if (plw_element_is_8_bit_float(product.a.type) && product.d.type == CUDA_R_32F)
        bias_type = CUDA_R_16BF;
    product.epilogue = wanted.epilogue;
    product.bias = {__plw_pointer_to(wanted.bias),
                    wanted.bias_type < 0 ? bias_type : wanted.bias_type, 0, wanted.bias_stride};
    product.aux = {__plw_pointer_to(wanted.aux),
                   wanted.aux_type < 0 ? product.d.type : wanted.aux_type, wanted.aux_leading,
                   wanted.aux_stride};
    product.a_scale = __plw_pointer_to(wanted.a_scale);
    product.b_scale = __plw_pointer_to(wanted.b_scale);
    product.c_scale = __plw_pointer_to(wanted.c_scale);
    product.d_scale = __plw_pointer_to(wanted.d_scale);
    product.d_maximum = __plw_pointer_to(wanted.d_maximum);
}

/* Where beta is zero, c is not read, so it may be null or too small. */
void leave_out_addend(plw_product_form &product)
{
    if (product.c.type == product.d.type)
        product.c = product.d;
    else
        product.c.start = {};
}

void refuse_what_is_lacking(const operation &wanted, const layout &input, const layout &output)
{
    if (wanted.pointer_mode > CUBLASLT_POINTER_MODE_DEVICE)
        __plw_cuda_refuse("cuBLASLt's vectors of alphas");
    if (wanted.a_scaling || wanted.b_scaling || wanted.c_scaling || wanted.d_scaling ||
        wanted.d_out_scale)
        __plw_cuda_refuse("cuBLASLt's scales for blocks and vectors");
    if (!plw_element_is_8_bit_float(output.type) && (wanted.d_scale || wanted.d_maximum))
        __plw_cuda_refuse("cuBLASLt's scale and maximum of an output that is not in 8-bit floats");
    const bool is_plain =
        wanted.epilogue == CUBLASLT_EPILOGUE_DEFAULT && !plw_element_is_8_bit_float(input.type);
    if (output.batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY && !is_plain)
        __plw_cuda_refuse("cuBLASLt's tables of pointers with an epilogue or 8-bit floats");
}

cublasStatus_t describe(cublasLtHandle_t handle, cublasLtMatmulDesc_t description, matrix a,
                        matrix b, matrix c, matrix d, plw_call &call)
{
    if (!handle)
        return CUBLAS_STATUS_NOT_INITIALIZED;
    if (!description || !a.description || !b.description || !c.description || !d.description)
        return CUBLAS_STATUS_INVALID_VALUE;
    const operation wanted = contents_of<operation>(description);
    const layout first = contents_of<layout>(a.description);
    const layout output = contents_of<layout>(d.description);
    refuse_what_is_lacking(wanted, first, output);

    const bool is_by_tables = output.batch_mode == CUBLASLT_BATCH_MODE_POINTER_ARRAY;
    call = {is_by_tables ? PLW_ROUTINE_gemm_by_tables : PLW_ROUTINE_lt_matmul,
            wanted.pointer_mode == CUBLASLT_POINTER_MODE_DEVICE};
    plw_product_form &product = call.as.product;
    const uint64_t m = output.rows, n = output.columns;
    const uint64_t k = wanted.transa == CUBLAS_OP_N ? first.columns : first.rows;
    int64_t on_c, on_d;
    product = {0, 0, int64_t(m), int64_t(n), int64_t(k), output.batch};
    product.compute = __plw_without_emulation(wanted.compute);
    product.scalar_type = wanted.scale_type;
    __PLW_BLAS_TRY(place(a, wanted.transa, m, k, output, product.a, product.transa));
    __PLW_BLAS_TRY(place(b, wanted.transb, k, n, output, product.b, product.transb));
    __PLW_BLAS_TRY(place(c, wanted.transc, m, n, output, product.c, on_c));
    __PLW_BLAS_TRY(place(d, CUBLAS_OP_N, m, n, output, product.d, on_d));
    add_epilogue(wanted, product);
    if (on_c != PLW_AS_STORED || wanted.fill_mode != CUBLAS_FILL_MODE_FULL)
        return CUBLAS_STATUS_NOT_SUPPORTED;
    if (output.order == CUBLASLT_ORDER_COL)
        return CUBLAS_STATUS_SUCCESS;
    std::swap(product.m, product.n);
    std::swap(product.a, product.b);
    std::swap(product.transa, product.transb);
    std::swap(product.a_scale, product.b_scale);
    /* As in NVIDIA's library, an output by rows has no epilogue. */
    return wanted.epilogue == CUBLASLT_EPILOGUE_DEFAULT ? CUBLAS_STATUS_SUCCESS
                                                        : CUBLAS_STATUS_NOT_SUPPORTED;
}
} // namespace

cublasStatus_t cublasLtCreate(cublasLtHandle_t *handle)
{
    return create(handle);
}

cublasStatus_t cublasLtDestroy(cublasLtHandle_t handle)
{
    return handle ? destroy(handle) : CUBLAS_STATUS_NOT_INITIALIZED;
}

size_t cublasLtGetVersion()
{
    return CUBLAS_VERSION;
}

size_t cublasLtGetCudartVersion()
{
    return CUDART_VERSION;
}

cublasStatus_t cublasLtGetProperty(libraryPropertyType part, int *value)
{
    return cublasGetProperty(part, value);
}

const char *cublasLtGetStatusName(cublasStatus_t status)
{
    return cublasGetStatusName(status);
}

const char *cublasLtGetStatusString(cublasStatus_t status)
{
    return cublasGetStatusString(status);
}

cublasStatus_t cublasLtMatmulDescInit(cublasLtMatmulDesc_t description, cublasComputeType_t compute,
                                      cudaDataType scale_type)
{
    return initialise(description, operation{compute, scale_type});
}

cublasStatus_t cublasLtMatmulDescCreate(cublasLtMatmulDesc_t *out, cublasComputeType_t compute,
                                        cudaDataType scale_type)
{
    __PLW_BLAS_TRY(create(out));
    return cublasLtMatmulDescInit(*out, compute, scale_type);
}

cublasStatus_t cublasLtMatrixLayoutInit(cublasLtMatrixLayout_t description, cudaDataType type,
                                        uint64_t rows, uint64_t columns, int64_t leading)
{
    return initialise(description, layout{uint32_t(type), rows, columns, leading});
}

cublasStatus_t cublasLtMatrixLayoutCreate(cublasLtMatrixLayout_t *out, cudaDataType type,
                                          uint64_t rows, uint64_t columns, int64_t leading)
{
    __PLW_BLAS_TRY(create(out));
    return cublasLtMatrixLayoutInit(*out, type, rows, columns, leading);
}

cublasStatus_t cublasLtMatmulPreferenceInit(cublasLtMatmulPreference_t description)
{
    return initialise(description, preference{});
}

cublasStatus_t cublasLtMatmulPreferenceCreate(cublasLtMatmulPreference_t *out)
{
    __PLW_BLAS_TRY(create(out));
    return cublasLtMatmulPreferenceInit(*out);
}

cublasStatus_t cublasLtEmulationDescInit(cublasLtEmulationDesc_t description)
{
    return initialise(description, emulation{});
}

cublasStatus_t cublasLtEmulationDescCreate(cublasLtEmulationDesc_t *out)
{
    __PLW_BLAS_TRY(create(out));
    return cublasLtEmulationDescInit(*out);
}

#define DEFINE_DESCRIPTOR(Name, Attribute, attributes)                                             \
    cublasStatus_t Name##Destroy(Name##_t object)                                                  \
    {                                                                                              \
        return destroy(object);                                                                    \
    }                                                                                              \
    cublasStatus_t Name##SetAttribute(Name##_t object, Attribute name, const void *from,           \
                                      size_t size)                                                 \
    {                                                                                              \
        return set(object, find(attributes, name), from, size);                                    \
    }                                                                                              \
    cublasStatus_t Name##GetAttribute(Name##_t object, Attribute name, void *to, size_t size,      \
                                      size_t *written)                                             \
    {                                                                                              \
        return get(object, find(attributes, name), to, size, written);                             \
    }

DEFINE_DESCRIPTOR(cublasLtMatmulDesc, cublasLtMatmulDescAttributes_t, operation_attributes)
DEFINE_DESCRIPTOR(cublasLtMatrixLayout, cublasLtMatrixLayoutAttribute_t, layout_attributes)
DEFINE_DESCRIPTOR(cublasLtMatmulPreference, cublasLtMatmulPreferenceAttributes_t,
                  preference_attributes)
DEFINE_DESCRIPTOR(cublasLtEmulationDesc, cublasLtEmulationDescAttributes_t, emulation_attributes)

cublasStatus_t __plw_lt_check(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                              cublasLtMatrixLayout_t a, cublasLtMatrixLayout_t b,
                              cublasLtMatrixLayout_t c, cublasLtMatrixLayout_t d)
{
    plw_call call;
    __PLW_BLAS_TRY(describe(handle, description, {nullptr, a}, {nullptr, b}, {nullptr, c},
                            {nullptr, d}, call));
    return __plw_blas_status(__plw_cuda_check_call(&call, true));
}

cublasStatus_t cublasLtMatmul(cublasLtHandle_t handle, cublasLtMatmulDesc_t description,
                              const void *alpha, const void *a, cublasLtMatrixLayout_t a_layout,
                              const void *b, cublasLtMatrixLayout_t b_layout, const void *beta,
                              const void *c, cublasLtMatrixLayout_t c_layout, void *d,
                              cublasLtMatrixLayout_t d_layout, const cublasLtMatmulAlgo_t *, void *,
                              size_t, cudaStream_t stream)
{
    plw_call call;
    __PLW_BLAS_TRY(describe(handle, description, {a, a_layout}, {b, b_layout}, {c, c_layout},
                            {d, d_layout}, call));
    plw_product_form &product = call.as.product;
    size_t size = plw_element_size(product.scalar_type);
    if (!__plw_set_scalar(call, product.alpha, alpha, size) ||
        !__plw_set_scalar(call, product.beta, beta, size))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (!call.has_device_scalars && __plw_is_zero(product.beta))
        leave_out_addend(product);
    if (call.routine == PLW_ROUTINE_gemm_by_tables &&
        memcmp(&product.c, &product.d, sizeof product.c) != 0)
        __plw_cuda_refuse("cuBLASLt's tables of pointers with a d apart from c");
    return __plw_blas_status(__plw_call(call, stream));
}
