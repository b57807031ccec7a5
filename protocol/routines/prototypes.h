/* The C types of the parameters that blas_forms.h lists, for whoever defines cuBLAS's functions.
 * It needs cublas_v2.h. PLW_FORM_x(PLW_DECLARE, T, U) gives the parameters after the handle. */
#ifndef PLW_PROTOCOL_ROUTINES_PROTOTYPES_H
#define PLW_PROTOCOL_ROUTINES_PROTOTYPES_H
// clang-format off

#define PLW_TYPE_S float
#define PLW_TYPE_D double
#define PLW_TYPE_C cuComplex
#define PLW_TYPE_Z cuDoubleComplex
#define PLW_TYPE_I int
#define PLW_TYPE_HALF uint16_t
#define PLW_TYPE_BFLOAT16 uint16_t

#define PLW_INTEGER_ANY int
#define PLW_INTEGER_SIZE int
#define PLW_INTEGER_STEP int
#define PLW_INTEGER_FORWARD int
#define PLW_INTEGER_OPERATION cublasOperation_t
#define PLW_INTEGER_MIRRORING cublasOperation_t
#define PLW_INTEGER_FILL cublasFillMode_t
#define PLW_INTEGER_SIDE cublasSideMode_t
#define PLW_INTEGER_DIAGONAL cublasDiagType_t

/* These follow an element's type. */
#define PLW_POINTER_READ const *
#define PLW_POINTER_WRITE *
#define PLW_POINTER_WRITE_IF_GIVEN *
#define PLW_POINTER_READ_TABLE const *const *
#define PLW_POINTER_WRITE_TABLE *const *
#define PLW_POINTER_READ_SCALARS const *
#define PLW_POINTER_WRITE_SCALARS *
#define PLW_POINTER_RESULT *

#define PLW_DECLARE(kind, ...) , PLW_DECLARE_##kind(__VA_ARGS__)
#define PLW_DECLARE_INTEGER(rule, name) PLW_INTEGER_##rule name
#define PLW_DECLARE_SCALAR(Type, name) const PLW_TYPE_##Type *name
#define PLW_DECLARE_ARRAY(Type, access, name, extent) PLW_TYPE_##Type PLW_POINTER_##access name

#endif
