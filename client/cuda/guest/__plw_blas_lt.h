/* What the files of cuBLASLt share. Its objects are plain structs, whose members are attributes. */
#pragma once

#include "__plw_blas.h"

#include <cublasLt.h>
#include <stddef.h>

/* Whether cublasLtMatmul would take such a product. */
cublasStatus_t __plw_lt_check(cublasLtHandle_t, cublasLtMatmulDesc_t, cublasLtMatrixLayout_t a,
                              cublasLtMatrixLayout_t b, cublasLtMatrixLayout_t c,
                              cublasLtMatrixLayout_t d);

#define __PLW_ATTRIBUTE(Struct, name, member)                                                      \
    {                                                                                              \
        name, offsetof(Struct, member), sizeof(Struct::member)                                     \
    }

namespace __plw_lt
{
struct attribute {
    int name;
    size_t offset, size;
};

template <size_t count> const attribute *find(const attribute (&attributes)[count], int name)
{
    for (const attribute &candidate : attributes) {
        if (candidate.name == name)
            return &candidate;
    }
    return nullptr;
}

inline cublasStatus_t set(void *object, const attribute *member, const void *from, size_t size)
{
    if (!object || !member || !from || size != member->size)
        return CUBLAS_STATUS_INVALID_VALUE;
    memcpy(static_cast<char *>(object) + member->offset, from, size);
    return CUBLAS_STATUS_SUCCESS;
}

/* With no room, it tells how much is needed. */
inline cublasStatus_t get(const void *object, const attribute *member, void *to, size_t size,
                          size_t *written)
{
    if (!object || !member || (size == 0 ? !written : !to || size != member->size))
        return CUBLAS_STATUS_INVALID_VALUE;
    if (size > 0)
        memcpy(to, static_cast<const char *>(object) + member->offset, size);
    if (written)
        *written = member->size;
    return CUBLAS_STATUS_SUCCESS;
}

template <class Opaque, class Contents>
cublasStatus_t initialise(Opaque *object, const Contents &contents)
{
    static_assert(sizeof(Contents) <= sizeof(Opaque));
    if (!object)
        return CUBLAS_STATUS_INVALID_VALUE;
    memcpy(object, &contents, sizeof contents);
    return CUBLAS_STATUS_SUCCESS;
}

} // namespace __plw_lt
