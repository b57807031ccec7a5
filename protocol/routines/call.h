/* A call of a library's routine, as one struct that a program fills, its runtime sends, the worker
 * checks and a backend runs. Every member is of 8 bytes or a multiple, so all of them lay it out
 * alike. Matrices are stored by columns, and constants have CUDA's numbers. */
#ifndef PLW_PROTOCOL_ROUTINES_CALL_H
#define PLW_PROTOCOL_ROUTINES_CALL_H

#include "protocol/routines/blas_forms.h"

#include <stdint.h>

typedef enum plw_routine {
#define PLW_ROUTINE(name, ...) PLW_ROUTINE_##name,
#include "protocol/routines/routines.def"
    PLW_BEFORE_BLAS_ROUTINES = 63,
#define PLW_BLAS(name, ...) PLW_ROUTINE_##name,
#include "protocol/routines/routines.def"
    PLW_ROUTINE_END
} plw_routine;

/* As cudaDataType. */
typedef enum plw_element {
    PLW_ELEMENT_S = 0,
    PLW_ELEMENT_D = 1,
    PLW_ELEMENT_HALF = 2,
    PLW_ELEMENT_INT8 = 3,
    PLW_ELEMENT_C = 4,
    PLW_ELEMENT_Z = 5,
    PLW_ELEMENT_I = 10,
    PLW_ELEMENT_BFLOAT16 = 14,
    PLW_ELEMENT_INT64 = 24,
    PLW_ELEMENT_E4M3 = 28,
    PLW_ELEMENT_E5M2 = 29,
} plw_element;

/* X(letter, Fortran's letter, ...) for each of BLAS's types. */
#define PLW_EACH_BLAS_TYPE(X, ...)                                                                 \
    X(S, s, __VA_ARGS__) X(D, d, __VA_ARGS__) X(C, c, __VA_ARGS__) X(Z, z, __VA_ARGS__)

/* Zero for a number that is none of them. */
static inline uint32_t plw_element_size(int64_t type)
{
    switch (type) {
    case PLW_ELEMENT_INT8:
    case PLW_ELEMENT_E4M3:
    case PLW_ELEMENT_E5M2:
        return 1;
    case PLW_ELEMENT_HALF:
    case PLW_ELEMENT_BFLOAT16:
        return 2;
    case PLW_ELEMENT_S:
    case PLW_ELEMENT_I:
        return 4;
    case PLW_ELEMENT_D:
    case PLW_ELEMENT_C:
    case PLW_ELEMENT_INT64:
        return 8;
    case PLW_ELEMENT_Z:
        return 16;
    default:
        return 0;
    }
}

static inline int plw_element_is_complex(int64_t type)
{
    return type == PLW_ELEMENT_C || type == PLW_ELEMENT_Z;
}

static inline int plw_element_is_8_bit_float(int64_t type)
{
    return type == PLW_ELEMENT_E4M3 || type == PLW_ELEMENT_E5M2;
}

enum {
    PLW_AS_STORED,
    PLW_TRANSPOSED,
    PLW_CONJUGATE_TRANSPOSED
};

typedef enum plw_operand_use {
    PLW_USE_READ,
    PLW_USE_WRITE, /* which may read too */
    PLW_USE_READ_IF_GIVEN,
    PLW_USE_WRITE_IF_GIVEN,
    /* Of pointers, to memory that is read or written. */
    PLW_USE_READ_TABLE,
    PLW_USE_WRITE_TABLE,
    /* A program may have these three in host memory. In a call they are the device's. */
    PLW_USE_READ_SCALARS,
    PLW_USE_WRITE_SCALARS,
    PLW_USE_RESULT, /* what Fortran's function returns */
} plw_operand_use;

/* On the wire it is an offset in a storage. A program and a backend have an address there instead.
 * Zeroed, it is null. */
typedef struct plw_pointer {
    uint64_t storage;
    uint64_t position;
} plw_pointer;

static inline void *plw_pointer_address(plw_pointer pointer)
{
    return (void *)(uintptr_t)pointer.position;
}

/* The call says which member it is. */
typedef union plw_scalar {
    plw_pointer pointer;
    float narrow[2];
    double wide[2];
} plw_scalar;

/* A batch of matrices. Strides count elements. */
typedef struct plw_matrices {
    plw_pointer start; /* or, in gemm_by_tables, a table with a pointer to each */
    int64_t type;
    int64_t leading;
    int64_t stride;
} plw_matrices;

/* As cublasComputeType_t. */
enum {
    PLW_COMPUTE_16F = 64,
    PLW_COMPUTE_16F_PEDANTIC = 65,
    PLW_COMPUTE_32F = 68,
    PLW_COMPUTE_32F_PEDANTIC = 69,
    PLW_COMPUTE_64F = 70,
    PLW_COMPUTE_64F_PEDANTIC = 71,
    PLW_COMPUTE_32I = 72,
    PLW_COMPUTE_32I_PEDANTIC = 73,
    PLW_COMPUTE_32F_FAST_16F = 74,
    PLW_COMPUTE_32F_FAST_16BF = 75,
    PLW_COMPUTE_32F_FAST_TF32 = 77,
};

/* The bits of a cublasLtEpilogue_t. Those from DRELU on make gradients. */
enum {
    PLW_EPILOGUE_NONE = 1,
    PLW_EPILOGUE_RELU = 2,
    PLW_EPILOGUE_BIAS = 4,
    PLW_EPILOGUE_GELU = 32,
    PLW_EPILOGUE_AUX = 128,
    PLW_EPILOGUE_DRELU = 8,
    PLW_EPILOGUE_DGELU = 64,
    PLW_EPILOGUE_SUMS_D = 16,
    PLW_EPILOGUE_SUMS_A = 256,
    PLW_EPILOGUE_SUMS_B = 512,
};

static inline int plw_epilogue_has_bias(int64_t epilogue)
{
    return (epilogue & (PLW_EPILOGUE_BIAS | PLW_EPILOGUE_SUMS_D | PLW_EPILOGUE_SUMS_A |
                        PLW_EPILOGUE_SUMS_B)) != 0;
}

/* c = alpha a b + beta c, where a is m by k once its operation is applied. */
typedef struct plw_product_form {
    int64_t transa, transb;
    int64_t m, n, k, batch;
    int64_t compute;
    int64_t scalar_type;
    plw_scalar alpha, beta;
    plw_matrices a, b, c;
    /* Only lt_matmul has the rest, and it puts the epilogue's result in d. */
    plw_matrices d;
    int64_t epilogue;
    plw_matrices bias; /* vectors, which are added or get sums */
    plw_matrices aux;  /* what GELU was given or, counted in bits, where ReLU was not zero */
    /* Optional floats, for 8-bit floats. The last gets d's largest magnitude before its scale. */
    plw_pointer a_scale, b_scale, c_scale, d_scale, d_maximum;
} plw_product_form;

/* As cufftType. */
enum {
    PLW_FFT_C2C = 0x29,
    PLW_FFT_R2C = 0x2a,
    PLW_FFT_C2R = 0x2c,
    PLW_FFT_DOUBLE = 0x40, /* added to one of those */
};

/* Each number counts the side's own elements. */
typedef struct plw_fft_side {
    plw_pointer start;
    int64_t room[3]; /* of each axis in memory */
    int64_t stride;
    int64_t distance; /* from one transform to the next */
} plw_fft_side;

typedef struct plw_fft_form {
    int64_t type;
    int64_t direction; /* the exponent's sign, which only C2C heeds */
    int64_t rank;
    int64_t sizes[3];
    int64_t batch;
    int64_t is_packed; /* so only the sides' starts count */
    plw_fft_side in, out;
} plw_fft_form;

/* As cusparseFormat_t. */
enum {
    PLW_SPARSE_CSR = 1,
    PLW_SPARSE_CSC,
    PLW_SPARSE_COO
};

typedef struct plw_dense {
    plw_pointer start;
    int64_t leading;
    int64_t is_by_rows;
} plw_dense;

/* c = alpha a b + beta c, where a is sparse, and c has n columns. All have one type. */
typedef struct plw_sparse_form {
    int64_t transa, transb;
    int64_t type, format;
    int64_t rows, columns, count; /* of a as it is stored */
    int64_t base;                 /* of its offsets and indices */
    int64_t outer_type, inner_type;
    plw_pointer outer; /* where each row or column begins or, for COO, each entry's row */
    plw_pointer inner; /* each entry's other index */
    plw_pointer values;
    int64_t n;
    plw_dense b, c;
    plw_scalar alpha, beta;
} plw_sparse_form;

#define PLW_FORM_MEMBER(kind, ...) PLW_FORM_MEMBER_##kind(__VA_ARGS__)
#define PLW_FORM_MEMBER_INTEGER(rule, name) int64_t name;
#define PLW_FORM_MEMBER_SCALAR(type, name) plw_scalar name;
#define PLW_FORM_MEMBER_ARRAY(type, access, name, extent) plw_pointer name;
#define PLW_FORM_STRUCT(form)                                                                      \
    typedef struct plw_##form##_form {                                                             \
        PLW_FORM_##form(PLW_FORM_MEMBER, , )                                                       \
    } plw_##form##_form;
PLW_EACH_BLAS_FORM(PLW_FORM_STRUCT)

#define PLW_EACH_FORM(X) X(product) X(fft) X(sparse) PLW_EACH_BLAS_FORM(X)
#define PLW_CALL_MEMBER(form) plw_##form##_form form;

typedef struct plw_call {
    uint32_t routine;
    uint32_t has_device_scalars;
    union {
        PLW_EACH_FORM(PLW_CALL_MEMBER)
    } as;
} plw_call;

/* For a backend: where a library finds the scalar. */
static inline const void *plw_scalar_address(const plw_call *call, const plw_scalar *scalar)
{
    return call->has_device_scalars ? plw_pointer_address(scalar->pointer) : (const void *)scalar;
}

#endif
