"""Norms and products. There are no factorizations or solvers."""

import math
from typing import Literal

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.dtypes import DtypeLike
from .._core.checks import check_number
from ..errors import InvalidArgumentError, UnsupportedError
from . import _elementwise, _manipulation, _reductions
from ._arguments import Axes, as_result, as_tensor, check_axes
from ._creation import astype
from ._manipulation import matrix_transpose, squeeze
from ._products import matmul, outer, tensordot, vecdot

__all__ = [
    "diagonal",
    "matmul",
    "matrix_norm",
    "matrix_transpose",
    "norm",
    "outer",
    "tensordot",
    "trace",
    "vecdot",
    "vector_norm",
]

MatrixOrder = float | Literal["fro", "nuc"] | None


def diagonal(x: ArrayLike, /, *, offset: int = 0) -> Tensor:
    """A view of the diagonals of the last two axes."""
    return _manipulation.diagonal(x, offset, -2, -1)


def trace(x: ArrayLike, /, *, offset: int = 0, dtype: DtypeLike | None = None) -> Tensor:
    """The sums of those diagonals."""
    return _reductions.sum(diagonal(x, offset=offset), axis=-1, dtype=dtype)


def _floating(data: ArrayLike) -> Tensor:
    x = as_tensor(data)
    return x if x.dtype.kind in "fc" else astype(x, "float64")


def _greatest(x: Tensor, axes: tuple[int, ...], keepdims: bool) -> Tensor:
    """Of no magnitudes it is zero, as their sum is."""
    reduce = _reductions.max if x.size else _reductions.sum
    return reduce(x, axis=axes, keepdims=keepdims)


def _squares(x: Tensor) -> Tensor:
    if x.dtype.kind != "c":
        return _elementwise.square(x)
    return _elementwise.add(_squares(x.real), _squares(x.imag))


def vector_norm(
    x: ArrayLike, /, *, axis: Axes = None, keepdims: bool = False, ord: float = 2
) -> Tensor:
    """The norm of the vectors that lie along the axes, or of all elements."""
    x, order = _floating(x), check_number(ord, "a vector norm's order")
    axes = check_axes(axis, x.ndim)
    if x.dtype.itemsize == 2:
        # Squares would overflow long before the norm does.
        wide = vector_norm(astype(x, "float32"), axis=axes, keepdims=keepdims, ord=order)
        return astype(wide, x.dtype)

    def total(terms: Tensor) -> Tensor:
        return _reductions.sum(terms, axis=axes, keepdims=keepdims)

    if order == 2:
        return _elementwise.sqrt(total(_squares(x)))
    magnitudes = abs(x)
    if order == math.inf:
        return _greatest(magnitudes, axes, keepdims)
    if order == -math.inf:
        return _reductions.min(magnitudes, axis=axes, keepdims=keepdims)
    if order == 0:
        return total(astype(x != 0, magnitudes.dtype))
    return total(magnitudes) if order == 1 else total(magnitudes**order) ** (1 / order)


def _matrix_norm(x: Tensor, axes: tuple[int, ...], keepdims: bool, order: MatrixOrder) -> Tensor:
    if order in (None, "fro"):
        return vector_norm(x, axis=axes, keepdims=keepdims)
    if order in ("nuc", 2, -2):
        raise UnsupportedError(
            f"the matrix norm of order {order!r} needs singular values, which are not computed on "
            "the device; give numpy.linalg.norm the tensor's numpy()"
        )
    if order not in (1, -1, math.inf, -math.inf):
        raise InvalidArgumentError(f"no matrix norm has the order {order!r}")
    summed, compared = axes if order in (1, -1) else axes[::-1]
    sums = _reductions.sum(abs(x), axis=summed, keepdims=True)
    if order in (1, math.inf):
        result = _greatest(sums, (compared,), True)
    else:
        result = _reductions.min(sums, axis=compared, keepdims=True)
    return result if keepdims else as_result(squeeze(result, axes))


def matrix_norm(x: ArrayLike, /, *, keepdims: bool = False, ord: MatrixOrder = "fro") -> Tensor:
    """The norm of the matrices in the last two axes: "fro", or of order 1, -1, inf or -inf."""
    x = _floating(x)
    return _matrix_norm(x, check_axes((-2, -1), x.ndim), keepdims, ord)


def norm(
    x: ArrayLike, ord: MatrixOrder = None, axis: Axes = None, keepdims: bool = False
) -> Tensor:
    """A vector norm along one axis, or a matrix norm along two. By default, of all elements."""
    x = _floating(x)
    axes = check_axes(axis, x.ndim)
    if len(axes) == 2:
        return _matrix_norm(x, axes, keepdims, ord)
    if len(axes) != 1 and (axis is not None or ord is not None):
        raise InvalidArgumentError(f"a norm is along one axis or two, not {len(axes)}")
    order = 2 if ord is None else check_number(ord, "a vector norm's order")
    return vector_norm(x, axis=axes, keepdims=keepdims, ord=order)
