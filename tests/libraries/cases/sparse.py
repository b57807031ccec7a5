"""cuSPARSE's products in each format and type."""

import numpy as np
import scipy.sparse

from script import BLAS_TYPES, INT32, INT64, H, N, S, T, apply

BY_COLUMNS, BY_ROWS = 1, 2
INVALID_VALUE = 3


def describe_sparse(script, type, format, shape):
    dense = script.values(type, *shape) * (script.random.random(shape) < 0.4)
    dense[0, 0] = 1
    matrix = scipy.sparse.coo_matrix(dense).asformat(format.lower())
    is_coo = format == "Coo"
    arrays = (matrix.row, matrix.col) if is_coo else (matrix.indptr, matrix.indices)
    base, (index_code, index) = script.between(0, 1), script.pick((2, INT32), (3, INT64))
    stored = [*(script.place(index, a + base) for a in arrays), script.place(type, matrix.data)]
    types = *[index_code] * (1 if is_coo else 2), base, type.code
    description = script.slot()
    script.call(f"cusparseCreate{format}", description, *shape, matrix.nnz, *stored, *types)
    return matrix.toarray(), description.value


def describe_dense(script, type, values, order):
    description = script.slot()
    if order is None:
        stored = script.place(type, values)
        script.call("cusparseCreateDnVec", description, len(values), stored, type.code)
    else:
        stored = script.matrices(type, values, by_rows=order == BY_ROWS)
        layout = *values.shape, stored.step, stored, type.code, order
        script.call("cusparseCreateDnMat", description, *layout)
    return stored, description.value


def check_product(script, handle, type, format, by_matrix):
    name = "cusparseSpMM" if by_matrix else "cusparseSpMV"
    script.case(name, format, type.letter)
    script.has_device_scalars = script.pick(False, True)
    script.call("cusparseSetPointerMode", handle, script.has_device_scalars)
    operations = (N, T, H) if type.is_complex else (N, T)
    on_a, on_b = script.pick(*operations), script.pick(*operations) if by_matrix else N
    a, sparse = describe_sparse(
        script, type, format, (script.between(1, 12), script.between(1, 12))
    )
    m, k = apply(on_a, a).shape
    n = script.between(1, 5) if by_matrix else 1
    b, c = script.values(type, *((n, k) if on_b else (k, n))), script.values(type, m, n)
    order = script.pick(BY_COLUMNS, BY_ROWS) if by_matrix else None
    (_, dense), (result, output) = (describe_dense(script, type, x, order) for x in (b, c))
    alpha, beta = script.values(type), script.pick(0, script.values(type))

    arguments = handle, on_a, *([on_b] if by_matrix else []), script.scalar(type, alpha), sparse
    arguments += dense, script.scalar(type, beta), output, type.code, 0
    script.call(f"{name}_bufferSize", *arguments, script.slot())
    script.call(name, *arguments, script.place(INT64, np.zeros(1024)))
    script.expect(result, alpha * apply(on_a, a) @ apply(on_b, b) + beta * c)
    script.call("cusparseDestroySpMat", sparse)
    for description in (dense, output):
        script.call("cusparseDestroyDnMat" if by_matrix else "cusparseDestroyDnVec", description)


def check_batch(script, handle):
    script.case("a batch of sparse products")
    script.call("cusparseSetPointerMode", handle, 0)
    pattern = scipy.sparse.csr_matrix(np.tri(5, 4))
    values, b, c = (script.values(S, 3, *shape) for shape in ((pattern.nnz,), (4, 2), (5, 2)))
    arrays = [script.place(INT32, x) for x in (pattern.indptr, np.tile(pattern.indices, 3))]
    sparse = script.slot()
    arrays += [script.place(S, values), 2, 2, 0, S.code]
    script.call("cusparseCreateCsr", sparse, 5, 4, pattern.nnz, *arrays)
    script.call("cusparseCsrSetStridedBatch", sparse.value, 3, 0, pattern.nnz)
    dense = []
    for matrices in (b, c):
        stored, description = script.matrices(S, matrices), script.slot()
        layout = *matrices.shape[1:], stored.step, stored, S.code, BY_COLUMNS
        script.call("cusparseCreateDnMat", description, *layout)
        script.call("cusparseDnMatSetStridedBatch", description.value, 3, stored.stride)
        dense.append(description.value)
    one, buffer = script.host(S, 1), script.place(INT64, np.zeros(1024))
    operands = one, sparse.value, dense[0], one, dense[1]
    script.call("cusparseSpMM", handle, N, N, *operands, S.code, 0, buffer)
    a = np.zeros((3, 5, 4))
    a[:, pattern.toarray() != 0] = values
    script.expect(stored, a @ b + c)


def check_refusals(script, handle):
    script.case("what cuSPARSE refuses")
    script.call("cusparseSetPointerMode", handle, 0)
    _, sparse = describe_sparse(script, S, "Csr", (3, 4))
    (_, x), (stored, y) = (describe_dense(script, S, np.ones(3), None) for _ in range(2))
    one = script.host(S, 1)
    script.call("cusparseSpMV", handle, N, one, sparse, x, one, y, 0, 0, 0, status=INVALID_VALUE)
    too_narrow = script.slot(), 3, 1, 2, stored, S.code, BY_COLUMNS
    script.call("cusparseCreateDnMat", *too_narrow, status=INVALID_VALUE)
    script.expect(stored, 1)


def write_cases(script):
    script.case("a handle of cuSPARSE")
    handle = script.slot()
    script.call("cusparseCreate", handle)
    script.keep_buffers()
    for type in BLAS_TYPES:
        for format in ("Csr", "Csr", "Csc", "Coo"):
            for by_matrix in (False, True):
                check_product(script, handle.value, type, format, by_matrix)
    check_batch(script, handle.value)
    check_refusals(script, handle.value)
    script.call("cusparseDestroy", handle.value)
