"""Matrix products and their kin. Floating ones run on the device's BLAS."""

import math
from collections.abc import Sequence
from typing import Any

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.layout import broadcast_shapes
from .._core.checks import check_integer
from ..errors import InvalidArgumentError
from ._arguments import as_result, as_tensors, check_axes, check_axis, deliver
from ._creation import ascontiguousarray, astype, empty, zeros
from ._dtypes import result_type
from ._elementwise import conj, imag, multiply, real
from ._manipulation import broadcast_to, matrix_transpose, moveaxis, permute_dims, reshape
from ._reductions import any as any_true
from ._reductions import sum as add_up


def _promoted(x1: ArrayLike, x2: ArrayLike) -> tuple[Tensor, Tensor]:
    a, b = as_tensors(x1, x2)
    dtype = result_type(a.dtype, b.dtype)
    return astype(a, dtype, copy=False), astype(b, dtype, copy=False)


def _sum_of_products(a: Tensor, b: Tensor, axis: int) -> Tensor:
    """One kernel, with no temporary."""
    if a.dtype.kind == "b":
        return any_true(a & b, axis=axis)
    if a.dtype.kind == "f" and a.dtype.itemsize == 2:
        return astype(add_up(astype(a, "float32") * b, axis=axis), a.dtype)
    return add_up(a * b, axis=axis, dtype=a.dtype)


def _as_stored(x: Tensor) -> tuple[Tensor, bool]:
    """Contiguous matrices, and whether they are the transposes of these."""
    if not x._is_contiguous and (transposed := matrix_transpose(x))._is_contiguous:
        return transposed, True
    return ascontiguousarray(x), False


def _real_product(a: Tensor, b: Tensor) -> Tensor:
    batch = a.shape[:-2] or b.shape[:-2]
    out = empty((*batch, a.shape[-2], b.shape[-1]), a.dtype, device=a.device)
    (a, transposes_a), (b, transposes_b) = _as_stored(a), _as_stored(b)
    alpha, beta, current_stream = 1.0, 0.0, 0
    operands = a._id, b._id, transposes_a, transposes_b
    out._queue_write("matmul", out._id, *operands, alpha, beta, current_stream)
    return out


def _complex_product(a: Tensor, b: Tensor) -> Tensor:
    a_re, a_im, b_re, b_im = (ascontiguousarray(part(x)) for x in (a, b) for part in (real, imag))
    re = _real_product(a_re, b_re) - _real_product(a_im, b_im)
    out = empty(re.shape, a.dtype, device=a.device)
    real(out)[...] = re
    imag(out)[...] = _real_product(a_re, b_im) + _real_product(a_im, b_re)
    return out


def _shaped(x: Tensor, shape: tuple[int, ...]) -> Tensor:
    """Making a view costs as much as queuing a small product, so this makes none without need."""
    return x if x.shape == shape else reshape(x, shape)


def _stacked(x: Tensor, batch: tuple[int, ...]) -> Tensor:
    """One matrix for the whole batch, or else all of the batch along one axis."""
    matrix = x.shape[-2:]
    if math.prod(x.shape[:-2]) == 1:
        return _shaped(x, matrix)
    return reshape(broadcast_to(x, (*batch, *matrix)), (math.prod(batch), *matrix))


def _multiply(a: Tensor, b: Tensor, batch: tuple[int, ...]) -> Tensor:
    if not a.size or not b.size:
        return zeros((*batch, a.shape[-2], b.shape[-1]), a.dtype, device=a.device)
    a, b = _stacked(a, batch), _stacked(b, batch)
    if a.ndim > b.ndim and a._is_contiguous:
        a = reshape(a, (-1, a.shape[-1]))
    is_dot_product = a.shape[-2] == b.shape[-1] == 1
    if a.dtype.kind in "biu" or is_dot_product:
        return _sum_of_products(a[..., None], b[..., None, :, :], -2)
    return _real_product(a, b) if a.dtype.kind == "f" else _complex_product(a, b)


def matmul(x1: ArrayLike, x2: ArrayLike, /, out: Any = None) -> Tensor:
    """The product of the last two axes. The others broadcast, and a vector is a row or a column."""
    a, b = _promoted(x1, x2)
    if not a.ndim or not b.ndim or a.shape[-1] != b.shape[-2:][0]:
        raise InvalidArgumentError(f"matmul cannot multiply the shapes {a.shape} and {b.shape}")
    batch = broadcast_shapes(a.shape[:-2], b.shape[:-2])
    shape = (*batch, *a.shape[-2:-1], *b.shape[-2:][1:])
    if isinstance(out, Tensor) and out.shape != shape:
        raise InvalidArgumentError(f"the product has the shape {shape}, and out has {out.shape}")
    a, b = a if a.ndim > 1 else a[None], b if b.ndim > 1 else b[:, None]
    product = _shaped(_multiply(a, b, batch), shape)
    return deliver(product, out)


def _contracted_axes(
    a: Tensor, b: Tensor, axes: int | Sequence[int | Sequence[int]]
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    if not isinstance(axes, Sequence):
        count = check_integer(axes, "axes", 0, min(a.ndim, b.ndim))
        return tuple(range(a.ndim - count, a.ndim)), tuple(range(count))
    if len(axes) != 2:
        raise InvalidArgumentError("axes must be a count, or the axes of each of the two tensors")
    return check_axes(axes[0], a.ndim), check_axes(axes[1], b.ndim)


def tensordot(
    x1: ArrayLike, x2: ArrayLike, /, axes: int | Sequence[int | Sequence[int]] = 2
) -> Tensor:
    """Sums products over two lists of axes, or over the last of `x1` and the first of `x2`."""
    a, b = _promoted(x1, x2)
    of_a, of_b = _contracted_axes(a, b, axes)
    lengths = [a.shape[axis] for axis in of_a]
    if lengths != [b.shape[axis] for axis in of_b]:
        raise InvalidArgumentError(
            f"the axes {of_a} of the shape {a.shape} do not match the axes {of_b} of {b.shape}"
        )
    a = permute_dims(a, (*(axis for axis in range(a.ndim) if axis not in of_a), *of_a))
    b = permute_dims(b, (*of_b, *(axis for axis in range(b.ndim) if axis not in of_b)))
    rows, columns = a.shape[: a.ndim - len(lengths)], b.shape[len(lengths) :]
    a = reshape(a, (math.prod(rows), math.prod(lengths)))
    b = reshape(b, (math.prod(lengths), math.prod(columns)))
    return as_result(reshape(matmul(a, b), (*rows, *columns)))


def dot(a: ArrayLike, b: ArrayLike, out: Any = None) -> Tensor:
    """Sums products over the last axis of `a`, and the last but one of `b` or its only one."""
    x, y = as_tensors(a, b)
    product = tensordot(x, y, (-1, max(y.ndim - 2, 0))) if x.ndim and y.ndim else x * y
    return deliver(product, out)


def inner(a: ArrayLike, b: ArrayLike, /) -> Tensor:
    """Sums products over the last axis of each."""
    x, y = as_tensors(a, b)
    return tensordot(x, y, (-1, -1)) if x.ndim and y.ndim else x * y


def outer(a: ArrayLike, b: ArrayLike) -> Tensor:
    """Each element of `a` times each of `b`, as a matrix."""
    x, y = as_tensors(a, b)
    return multiply(reshape(x, (x.size, 1)), reshape(y, -1))


def vecdot(x1: ArrayLike, x2: ArrayLike, /, *, axis: int = -1) -> Tensor:
    """Dot products along an axis, with `x1` conjugated. The other axes broadcast."""
    a, b = (moveaxis(x, check_axis(axis, x.ndim), -1) for x in _promoted(x1, x2))
    if a.shape[-1] != b.shape[-1]:
        raise InvalidArgumentError(f"the vectors have the lengths {a.shape[-1]} and {b.shape[-1]}")
    return _sum_of_products(conj(a) if a.dtype.kind == "c" else a, b, -1)


def vdot(a: ArrayLike, b: ArrayLike, /) -> Tensor:
    """The dot product of the flattened tensors, with `a` conjugated."""
    x, y = as_tensors(a, b)
    return vecdot(reshape(x, -1), reshape(y, -1))
