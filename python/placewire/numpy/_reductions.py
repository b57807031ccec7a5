"""Reductions. Each is one kernel together with the elementwise chain that it ends."""

import math
from collections.abc import Callable
from typing import Any

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.dtypes import DTYPES, DType, DtypeLike, integer_range
from .._arrays.promotion import promote, real_dtype
from .._fusion import lazy
from .._fusion.source import Reducer, arithmetic_type, c_type
from ..errors import InvalidArgumentError
from ._arguments import (
    Axes,
    as_operands,
    as_result,
    as_tensor,
    as_tensors,
    check_axes,
    check_axis,
    deliver,
)
from ._creation import astype
from ._dtypes import check_dtype
from ._elementwise import add, isnan, maximum, minimum, multiply, sqrt
from ._manipulation import broadcast_to, diagonal
from ._ufunc import select

_BOOL, _INT64, _FLOAT64 = DTYPES["bool"], DTYPES["int64"], DTYPES["float64"]
# Sums of floats are kept in doubles, so their error does not grow with the length.
_TOTAL_TYPES = {"f": "double", "c": "complex<double>"}


def _storing(total: str, dtype: DType) -> str:
    return f"operand0 = convert<{c_type(dtype)}>({total});"


def _mask(x: Tensor, where: Any) -> Tensor:
    mask = astype(as_tensors(x, where)[1], _BOOL, copy=False)
    # A view would take a lazy mask out of the reduction's kernel.
    return mask if mask.shape == x.shape else broadcast_to(mask, x.shape)


def _masked(x: Tensor, where: Any, neutral: Any) -> Tensor:
    """The elements that `where` leaves out become ones that change no result."""
    if where is True:
        return x
    operands = as_operands(_mask(x, where), x, neutral).values
    return lazy.apply("{0} ? {1} : {2}", x.dtype, operands, [_BOOL, x.dtype, x.dtype])


def _with_initial(combine: Callable[..., Tensor], found: Tensor, initial: Any) -> Tensor:
    return (
        found if initial is None else combine(found, initial, dtype=found.dtype, casting="unsafe")
    )


def _accumulate(
    x: Tensor, axis: Axes, keepdims: bool, dtype: DType, symbol: str = "+", result: str = "a"
) -> Tensor:
    total_type = _TOTAL_TYPES.get(x.dtype.kind, "unsigned long long")
    identity = "0" if symbol == "+" else "1"
    reducer = Reducer(total_type, identity, f"a {symbol} b", _storing(result, dtype))
    mapping = "convert<PlwTotal>({0})"
    return lazy.reduce(x, check_axes(axis, x.ndim), keepdims, reducer, dtype, mapping)


def _total(symbol: str, x: Tensor, axis: Axes, dtype: DtypeLike | None, keepdims: bool) -> Tensor:
    if dtype is not None:
        x = astype(x, dtype, copy=False)
    is_widened = dtype is None and x.dtype.kind in "biu"
    wide = DTYPES["uint64"] if x.dtype.kind == "u" else _INT64
    return _accumulate(x, axis, keepdims, wide if is_widened else x.dtype, symbol)


def sum(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DtypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Tensor:
    """Integers are summed in 64 bits, unless `dtype` says otherwise."""
    total = _total("+", _masked(as_tensor(x), where, 0), axis, dtype, keepdims)
    return deliver(_with_initial(add, total, initial), out)


def prod(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DtypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Tensor:
    total = _total("*", _masked(as_tensor(x), where, 1), axis, dtype, keepdims)
    return deliver(_with_initial(multiply, total, initial), out)


def _mean_dtype(x: Tensor, dtype: DtypeLike | None) -> DType:
    if dtype is None:
        return x.dtype if x.dtype.kind in "fc" else _FLOAT64
    return check_dtype(dtype)


def mean(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DtypeLike | None = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Tensor:
    x = as_tensor(x)
    wanted = _mean_dtype(x, dtype)
    if where is not True:
        mask = _mask(x, where)
        total = sum(x, axis, promote(x.dtype, _FLOAT64), keepdims=keepdims, where=mask)
        return deliver(astype(total / sum(mask, axis, keepdims=keepdims), wanted), out)
    x = x if x.dtype.kind in "fc" else astype(x, _FLOAT64)
    quotient = "a / double(plw_size / plw_output_count)"
    return deliver(_accumulate(x, axis, keepdims, wanted, result=quotient), out)


def var(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DtypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    correction: float | None = None,
) -> Tensor:
    """It takes two passes. `correction` is the Array API's name for `ddof`."""
    x = as_tensor(x)
    if ddof != 0 and correction is not None:
        raise InvalidArgumentError("give either ddof or correction")
    wanted = _mean_dtype(x, dtype)
    wide = promote(
        promote(wanted, x.dtype if x.dtype.kind in "fc" else _FLOAT64), DTYPES["float32"]
    )
    deviation = _masked(x - mean(x, axis, wide, keepdims=True, where=where), where, 0)
    code = "{0}.re * {0}.re + {0}.im * {0}.im" if wide.kind == "c" else "{0} * {0}"
    squares = lazy.apply(code, real_dtype(wide), [deviation], [wide])
    lost = ddof if correction is None else correction
    if where is True:
        count = math.prod(x.shape[index] for index in check_axes(axis, x.ndim))
        freedom: Any = count - lost if count > lost else 0
    else:
        freedom = maximum(sum(_mask(x, where), axis, keepdims=keepdims) - lost, 0)
    variance = _accumulate(squares, axis, keepdims, _FLOAT64) / freedom
    return deliver(astype(variance, real_dtype(wanted), copy=False), out)


def std(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DtypeLike | None = None,
    out: Any = None,
    ddof: float = 0,
    keepdims: bool = False,
    *,
    where: Any = True,
    correction: float | None = None,
) -> Tensor:
    variance = var(x, axis, dtype, None, ddof, keepdims, where=where, correction=correction)
    return sqrt(variance, out=out)


def _nonempty_axes(x: Tensor, axis: Axes, name: str) -> tuple[int, ...]:
    axes = check_axes(axis, x.ndim)
    if 0 in [x.shape[index] for index in axes]:
        raise InvalidArgumentError(f"{name} needs an element, and the shape is {x.shape}")
    return axes


def _worst(dtype: DType, seeks_largest: bool) -> str:
    """The C++ for a value that no other loses to."""
    if dtype.kind in "fc":
        infinity = "-plw_infinity()" if seeks_largest else "plw_infinity()"
        return f"{infinity}, {infinity}" if dtype.kind == "c" else infinity
    values = range(2) if dtype.kind == "b" else integer_range(dtype)
    return f"{values[0 if seeks_largest else -1] % 2**64}ull"


def _extreme(name: str, x: Tensor, axis: Axes, keepdims: bool, initial: Any, where: Any) -> Tensor:
    if initial is None and where is not True:
        raise InvalidArgumentError(
            f"a {name} with `where` needs `initial`, in case it picks nothing"
        )
    axes = _nonempty_axes(x, axis, f"a {name}") if initial is None else check_axes(axis, x.ndim)
    worst, finish = _worst(x.dtype, name == "maximum"), _storing("a", x.dtype)
    reducer = Reducer(arithmetic_type(x.dtype), worst, f"plw::{name}(a, b)", finish)
    found = lazy.reduce(_masked(x, where, initial), axes, keepdims, reducer, x.dtype, "{0}")
    return _with_initial(maximum if name == "maximum" else minimum, found, initial)


def max(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Tensor:
    """It is NaN if any element is."""
    return deliver(_extreme("maximum", as_tensor(x), axis, keepdims, initial, where), out)


def min(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    initial: Any = None,
    where: Any = True,
) -> Tensor:
    """It is NaN if any element is."""
    return deliver(_extreme("minimum", as_tensor(x), axis, keepdims, initial, where), out)


amax, amin = max, min


def ptp(x: ArrayLike, /, axis: Axes = None, out: Any = None, keepdims: bool = False) -> Tensor:
    return deliver(max(x, axis, keepdims=keepdims) - min(x, axis, keepdims=keepdims), out)


def _position(name: str, x: Tensor, axis: int | None, keepdims: bool) -> Tensor:
    axes = _nonempty_axes(x, None if axis is None else check_axis(axis, x.ndim), name)
    seeks_largest, value_type = int(name == "argmax"), arithmetic_type(x.dtype)
    if x.itemsize <= 4 and x.size <= 2**32:
        finish = _storing("~unsigned(a)", _INT64)
        reducer = Reducer("unsigned long long", "0", "a > b ? a : b", finish)
        mapping = f"plw::merit<{seeks_largest}, {value_type}>({{0}}, plw_index)"
    else:
        combine, finish = f"plw::better<{seeks_largest}>(a, b)", _storing("a.index", _INT64)
        reducer = Reducer(f"plw::Indexed<{value_type}>", "PlwTotal{{}, -1}", combine, finish, 32)
        mapping = "PlwTotal{{{0}, plw_index}}"
    return lazy.reduce(x, axes, keepdims, reducer, _INT64, mapping)


def argmax(
    x: ArrayLike, /, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> Tensor:
    """The index of the first NaN, or else of the first largest element."""
    return deliver(_position("argmax", as_tensor(x), axis, keepdims), out)


def argmin(
    x: ArrayLike, /, axis: int | None = None, out: Any = None, *, keepdims: bool = False
) -> Tensor:
    """The index of the first NaN, or else of the first smallest element."""
    return deliver(_position("argmin", as_tensor(x), axis, keepdims), out)


def _logical(symbol: str, identity: str, x: Tensor, axis: Axes, keepdims: bool) -> Tensor:
    reducer = Reducer("unsigned char", identity, f"a {symbol} b", _storing("a", _BOOL))
    return lazy.reduce(x, check_axes(axis, x.ndim), keepdims, reducer, _BOOL, "convert<bool>({0})")


def all(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Tensor:
    return deliver(_logical("&", "1", _masked(as_tensor(x), where, 1), axis, keepdims), out)


def any(
    x: ArrayLike,
    /,
    axis: Axes = None,
    out: Any = None,
    keepdims: bool = False,
    *,
    where: Any = True,
) -> Tensor:
    return deliver(_logical("|", "0", _masked(as_tensor(x), where, 0), axis, keepdims), out)


def count_nonzero(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    return sum(astype(x, _BOOL, copy=False), axis, keepdims=keepdims)


def trace(
    x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1, dtype: DtypeLike | None = None
) -> Tensor:
    return sum(diagonal(x, offset, axis1, axis2), -1, dtype)


def _without_nans(x: Tensor, replacement: float) -> Tensor:
    return select(isnan(x), replacement, x) if x.dtype.kind in "fc" else x


def nansum(
    x: ArrayLike, /, axis: Axes = None, dtype: DtypeLike | None = None, *, keepdims: bool = False
) -> Tensor:
    return sum(_without_nans(as_tensor(x), 0), axis, dtype, keepdims=keepdims)


def nanmean(
    x: ArrayLike, /, axis: Axes = None, dtype: DtypeLike | None = None, *, keepdims: bool = False
) -> Tensor:
    x = as_tensor(x)
    return mean(x, axis, dtype, keepdims=keepdims, where=~isnan(x))


def nanvar(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DtypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
) -> Tensor:
    x = as_tensor(x)
    is_number = ~isnan(x)
    variance = var(x, axis, dtype, None, ddof, keepdims, where=is_number)
    return as_result(select(sum(is_number, axis, keepdims=keepdims) > ddof, variance, math.nan))


def nanstd(
    x: ArrayLike,
    /,
    axis: Axes = None,
    dtype: DtypeLike | None = None,
    *,
    ddof: float = 0,
    keepdims: bool = False,
) -> Tensor:
    return sqrt(nanvar(x, axis, dtype, ddof=ddof, keepdims=keepdims))


def _skipping_nans(
    extreme: Callable[..., Tensor], worst: float, x: Tensor, axis: Axes, keepdims: bool
) -> Tensor:
    found = extreme(_without_nans(x, worst), axis, keepdims=keepdims)
    if x.dtype.kind not in "fc":
        return found
    return as_result(select(all(isnan(x), axis, keepdims=keepdims), math.nan, found))


def nanmax(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    return _skipping_nans(max, -math.inf, as_tensor(x), axis, keepdims)


def nanmin(x: ArrayLike, /, axis: Axes = None, *, keepdims: bool = False) -> Tensor:
    return _skipping_nans(min, math.inf, as_tensor(x), axis, keepdims)
