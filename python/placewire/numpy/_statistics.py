"""Statistics that are made of sorts, searches and reductions."""

import math
from typing import Any

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.promotion import result_dtype
from .._core.checks import check_integer, check_number
from .._core.values import plain_number
from .._core.waiting import Operation, awaitable, blocking
from .._fusion.lazy import reduced_shape
from ..errors import InvalidArgumentError
from ._advanced_indexing import add_items
from ._arguments import Axes, as_result, as_tensor, as_tensors, check_axes, check_axis
from ._creation import astype, full, zeros
from ._dtypes import check_dtype
from ._elementwise import clip, conj, isnan, real, sqrt
from ._manipulation import (
    atleast_2d,
    concat,
    diagonal,
    moveaxis,
    reshape,
    squeeze,
    stack,
)
from ._sorting import sort
from ._ufunc import select

_FLOAT64 = check_dtype("float64")


def _floating(x: Tensor) -> Tensor:
    return x if x.dtype.kind in "fc" else astype(x, _FLOAT64)


def _sorted_lines(x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    """It has the result's axes, and then one with the sorted elements. An empty line is one NaN."""
    axes = check_axes(axis, x.ndim)
    shape = reduced_shape(x.shape, axes, keepdims)
    length = math.prod(x.shape[index] for index in axes)
    if not length:
        return full((*shape, 1), math.nan, x.dtype, device=x.device)
    return sort(reshape(moveaxis(x, axes, range(-len(axes), 0)), (*shape, length)))


def _unless_nan(lines: Tensor, found: Tensor) -> Tensor:
    return as_result(select(isnan(lines[..., -1]), math.nan, found))


def median(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """It is NaN if any element is."""
    lines = _sorted_lines(_floating(as_tensor(x)), axis, keepdims)
    length = lines.shape[-1]
    return _unless_nan(lines, lines[..., (length - 1) // 2 : length // 2 + 1].mean(axis=-1))


def _interpolated(lines: Tensor, fraction: float) -> Tensor:
    last = lines.shape[-1] - 1
    below, weight = divmod(last * fraction, 1)
    low, high = lines[..., int(below)], lines[..., min(int(below) + 1, last)]
    # From the nearer end, so that a quantile at an element is that element.
    start, distance = (low, weight) if weight < 0.5 else (high, weight - 1)
    return _unless_nan(lines, start + (high - low) * distance)


def _quantiles(x: Tensor, q: Any, whole: int, axis: Axes, keepdims: bool) -> Tensor:
    given = q.tolist() if hasattr(q, "tolist") else q
    is_one = plain_number(given) is not None
    fractions = [check_number(own, "q") / whole for own in ([given] if is_one else given)]
    if not all(0 <= fraction <= 1 for fraction in fractions):
        raise InvalidArgumentError(f"q must be from 0 to {whole}, not {given}")
    lines = _sorted_lines(_floating(x), axis, keepdims)
    if is_one:
        return _interpolated(lines, fractions[0])
    return stack([_interpolated(lines, fraction) for fraction in fractions], dtype=_FLOAT64)


def quantile(x: ArrayLike, /, q: Any, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    """`q` is a fraction or a list of them. Between two elements it is linear."""
    return _quantiles(as_tensor(x), q, 1, axis, keepdims)


def percentile(x: ArrayLike, /, q: Any, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    return _quantiles(as_tensor(x), q, 100, axis, keepdims)


def average(
    x: ArrayLike,
    /,
    axis: Axes = None,
    weights: ArrayLike | None = None,
    *,
    keepdims: bool = False,
) -> Tensor:
    """The weights have the tensor's shape, or lie along its one axis."""
    if weights is None:
        return as_tensor(x).mean(axis, keepdims=keepdims)
    x, shares = as_tensors(x, weights)
    if shares.shape != x.shape:
        own = check_axis(axis, x.ndim) if isinstance(axis, int) else None
        if own is None or shares.shape != (x.shape[own],):
            raise InvalidArgumentError(
                f"weights of the shape {shares.shape} do not fit axis {axis} of {x.shape}"
            )
        shares = reshape(shares, [-1 if index == own else 1 for index in range(x.ndim)])
    shares = astype(shares, result_dtype([_floating(x).dtype, shares.dtype]), copy=False)
    weighted: Tensor = (x * shares).sum(axis, keepdims=keepdims)
    return as_tensor(weighted / shares.sum(axis, keepdims=keepdims))


def cov(
    m: ArrayLike,
    y: ArrayLike | None = None,
    rowvar: bool = True,
    bias: bool = False,
    ddof: int | None = None,
) -> Tensor:
    """Each row is a variable, or each column if `rowvar` is false."""
    given = as_tensors(m) if y is None else as_tensors(m, y)
    if any(part.ndim > 2 for part in given):
        raise InvalidArgumentError("a covariance is of vectors or matrices")
    parts = [atleast_2d(part if rowvar else part.T) for part in given]
    rows = concat(parts, dtype=result_dtype([_FLOAT64, *(part.dtype for part in parts)]))
    deviations = rows - rows.mean(axis=1, keepdims=True)
    freedom = rows.shape[1] - (int(not bias) if ddof is None else ddof)
    return squeeze(deviations @ conj(deviations.T) / max(freedom, 0))


def corrcoef(x: ArrayLike, y: ArrayLike | None = None, rowvar: bool = True) -> Tensor:
    covariances = atleast_2d(cov(x, y, rowvar))
    deviations = sqrt(real(diagonal(covariances)))
    ratios = covariances / deviations[:, None] / deviations
    return squeeze(ratios if ratios.dtype.kind == "c" else clip(ratios, -1, 1))


def _count(bins: Tensor, length: int, weights: ArrayLike | None) -> Tensor:
    shares = 1 if weights is None else as_tensors(bins, weights)[1]
    if isinstance(shares, Tensor) and shares.shape != bins.shape:
        raise InvalidArgumentError(f"the weights have the shape {shares.shape}, not {bins.shape}")
    counts = zeros(length, "int64" if weights is None else _FLOAT64, device=bins.device)
    add_items(counts, bins, shares)
    return counts


def _bincount(
    x: ArrayLike, /, weights: ArrayLike | None = None, minlength: int = 0
) -> Operation[Tensor]:
    """How often each integer comes. It waits for the largest, which decides the length."""
    x = as_tensor(x)
    if x.ndim != 1:
        raise InvalidArgumentError(f"bincount takes a vector, not the shape {x.shape}")
    bins = astype(x, "int64", casting="same_kind", copy=False)
    least, most = yield from stack([bins.min(initial=0), bins.max(initial=-1)])._tolist()
    if least < 0:
        raise InvalidArgumentError(f"bincount cannot count {least}, which is negative")
    return _count(bins, max(most + 1, check_integer(minlength, "minlength")), weights)


bincount = blocking(_bincount)
bincount_async = awaitable(_bincount)
