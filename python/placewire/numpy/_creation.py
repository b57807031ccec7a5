"""New tensors. `device` is a context, or a device of the default session, or the current one."""

import math
import sys
from typing import Any

from .._api.context import Context
from .._api.devices import Device
from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.dtypes import DTYPES, PYTHON_TYPES, DType, DtypeLike
from .._arrays.errors import DtypeError
from .._arrays.promotion import result_dtype
from .._core.checks import Shape, check_choice
from .._core.values import plain_number
from .._fusion import lazy
from .._fusion.expression import constant
from ..errors import InvalidArgumentError
from ._arguments import as_integer, as_integers, as_tensor, as_tensors, context_of, dtype_of
from ._dtypes import can_cast, check_dtype
from ._storing import store, store_number

_INT64, _FLOAT64 = DTYPES["int64"], DTYPES["float64"]


def _dtype_or(dtype: DtypeLike | None, default: DType) -> DType:
    return default if dtype is None else check_dtype(dtype)


def _check_order(order: str | None) -> None:
    """New tensors are always in C's order, which these allow."""
    check_choice(order or "C", "the order", ("C", "K", "A"))


def zeros(
    shape: Shape, dtype: DtypeLike | None = None, order: str = "C", *, device: Device | None = None
) -> Tensor:
    _check_order(order)
    return context_of(device).zeros(_dtype_or(dtype, _FLOAT64), as_integers(shape, "a length"))


empty = zeros


def full(
    shape: Shape, fill_value: Any, dtype: DtypeLike | None = None, *, device: Device | None = None
) -> Tensor:
    number = plain_number(fill_value)
    if number is None:
        value = asarray(fill_value, device=device)
        result = zeros(shape, _dtype_or(dtype, value.dtype), device=value.device)
        store(result, value)
        return result
    default = dtype_of(fill_value) or DTYPES[PYTHON_TYPES[type(number)]]
    result = zeros(shape, _dtype_or(dtype, default), device=device)
    store_number(result, number)
    return result


def ones(
    shape: Shape, dtype: DtypeLike | None = None, order: str = "C", *, device: Device | None = None
) -> Tensor:
    _check_order(order)
    return full(shape, True, _dtype_or(dtype, _FLOAT64), device=device)


def _like(
    x: ArrayLike, dtype: DtypeLike | None, shape: Shape | None, device: Device | None
) -> dict[str, Any]:
    model = as_tensor(x)
    return {
        "shape": model.shape if shape is None else shape,
        "dtype": _dtype_or(dtype, model.dtype),
        "device": model.device if device is None else device,
    }


def zeros_like(
    x: ArrayLike,
    /,
    dtype: DtypeLike | None = None,
    *,
    shape: Shape | None = None,
    device: Device | None = None,
) -> Tensor:
    return zeros(**_like(x, dtype, shape, device))


empty_like = zeros_like


def ones_like(
    x: ArrayLike,
    /,
    dtype: DtypeLike | None = None,
    *,
    shape: Shape | None = None,
    device: Device | None = None,
) -> Tensor:
    return ones(**_like(x, dtype, shape, device))


def full_like(
    x: ArrayLike,
    /,
    fill_value: Any,
    dtype: DtypeLike | None = None,
    *,
    shape: Shape | None = None,
    device: Device | None = None,
) -> Tensor:
    return full(fill_value=fill_value, **_like(x, dtype, shape, device))


def copy(x: ArrayLike, /, order: str = "K") -> Tensor:
    """A contiguous tensor of the same values."""
    _check_order(order)
    source = as_tensor(x)
    result = _copy(source)
    result._is_scalar = source._is_scalar
    return result


def _copy(source: Tensor) -> Tensor:
    if source._pending or not source._is_contiguous:
        return lazy.converted(source, source.dtype)
    return source.device.zeros(source.dtype, source.shape).copy_from(source)


def astype(
    x: ArrayLike,
    dtype: DtypeLike,
    /,
    order: str = "K",
    casting: str = "unsafe",
    *,
    copy: bool = True,
    device: Device | None = None,
) -> Tensor:
    """Floats are truncated to integers, and complex numbers lose their imaginary parts."""
    x = as_tensor(x)
    if casting != "unsafe" and not can_cast(x, dtype, casting):
        raise DtypeError(f"{x.dtype} cannot be cast to {dtype} by the rule {casting!r}")
    result = asarray(x, check_dtype(dtype), order, device=device, copy=copy or None)
    result._is_scalar = x._is_scalar
    return result


def _holds_tensor(data: object) -> bool:
    if not isinstance(data, list | tuple):
        return isinstance(data, Tensor)
    # This passes quickly over long lists of numbers.
    return not PYTHON_TYPES.keys() >= set(map(type, data)) and any(map(_holds_tensor, data))


def _truncated(data: Any, dtype: DType) -> Any:
    """Nested numbers as integers, which the dtype must hold."""
    if plain_number(data) is None:
        return [_truncated(item, dtype) for item in data]
    return int(dtype(data))


def _upload(context: Context, data: ArrayLike, dtype: DType | None) -> Tensor:
    if plain_number(data) is not None and dtype_of(data) is None:
        return full((), data, dtype, device=context)
    try:
        return context.array(data, dtype)
    except InvalidArgumentError as error:
        # It converts only what it can keep, while NumPy truncates and wraps.
        if dtype is None:
            raise
        uploaded = context.array(data)
        is_typed = not isinstance(data, list | tuple | range)
        if not is_typed and uploaded.dtype.kind in "if" and dtype.kind in "iu":
            return context.array(_truncated(data, dtype), dtype)
        if not is_typed and uploaded.dtype.kind == "c" and dtype.kind not in "bc":
            raise DtypeError(*error.args) from None
    return lazy.converted(uploaded, dtype)


def _converted_on_host(data: ArrayLike, dtype: DType | None) -> ArrayLike:
    """NumPy does it much faster than the client, which goes through Python's numbers."""
    numpy = sys.modules.get("numpy")
    if numpy and type(data) is numpy.ndarray and dtype and dtype != "bfloat16":
        with numpy.errstate(all="ignore"):
            return data.astype(dtype.name, copy=False)
    return data


def asarray(
    obj: ArrayLike,
    /,
    dtype: DtypeLike | None = None,
    order: str | None = None,
    *,
    device: Device | None = None,
    copy: bool | None = None,
) -> Tensor:
    """A tensor as it is, unless it must be converted or moved. Anything else is uploaded."""
    _check_order(order)
    wanted = None if dtype is None else check_dtype(dtype)
    if not isinstance(obj, Tensor):
        if copy is False:
            raise InvalidArgumentError("the data is on this computer, so a tensor of it is a copy")
        context = None if device is None else context_of(device)
        if not _holds_tensor(obj):
            return _upload(context_of(context), _converted_on_host(obj, wanted), wanted)
        # That module depends on this one.
        from ._manipulation import stack

        return asarray(stack(obj), wanted, device=context)

    result = obj
    if wanted and wanted is not obj.dtype:
        result = lazy.converted(result, wanted)
    if device is not None and context_of(device) is not obj.device:
        result = context_of(device).zeros(result.dtype, result.shape).copy_from(result)
    # As in NumPy, this is how a scalar becomes an array that can change.
    leaves_scalar = obj._is_scalar and order is None and copy is None
    if result is obj and (copy or leaves_scalar or (order == "C" and not obj._is_contiguous)):
        result = _copy(obj)
    if copy is False and result is not obj:
        raise InvalidArgumentError("another dtype, device or order needs a copy")
    return result


def array(
    obj: ArrayLike,
    /,
    dtype: DtypeLike | None = None,
    *,
    copy: bool | None = True,
    order: str | None = None,
    ndmin: int = 0,
    device: Device | None = None,
) -> Tensor:
    """Like `asarray`, but by default always a copy."""
    result = asarray(obj, dtype, order, device=device, copy=copy)
    missing = ndmin - result.ndim
    return result.reshape((1,) * missing + result.shape) if missing > 0 else result


def ascontiguousarray(x: ArrayLike, /, dtype: DtypeLike | None = None) -> Tensor:
    """What a kernel can take. It copies only if it must."""
    return asarray(x, dtype, "C")


def from_dlpack(x: Any, /, *, device: Device | None = None, copy: bool | None = None) -> Tensor:
    """Uploads an array that is in this computer's memory."""
    if not hasattr(x, "__dlpack__"):
        raise AttributeError(f"a {type(x).__name__} has no __dlpack__")
    if copy is False and not isinstance(x, Tensor):
        raise BufferError("the array is on this computer, so a tensor of it is a copy")
    return asarray(x, device=device, copy=copy)


def asnumpy(x: ArrayLike, /) -> Any:
    """CuPy's name for `x.numpy()`."""
    return as_tensor(x).numpy()


def _number(value: Any, what: str) -> Any:
    """A tensor's is waited for."""
    number = value.item() if isinstance(value, Tensor) else plain_number(value)
    if number is None:
        raise DtypeError(f"{what} must be a number, not {type(value).__name__}")
    return number


def arange(
    start: Any = None,
    stop: Any = None,
    step: Any = 1,
    dtype: DtypeLike | None = None,
    *,
    device: Device | None = None,
) -> Tensor:
    if stop is None:
        start, stop = None, start
    start, step = 0 if start is None else start, 1 if step is None else step
    first, end, step = (_number(value, "each bound of arange") for value in (start, stop, step))
    if step == 0:
        raise InvalidArgumentError("the step of arange cannot be zero")
    default = result_dtype([_INT64], [first, end, step])
    wanted = _dtype_or(dtype, default)
    count = -((first - end) // step) if default is _INT64 else math.ceil((end - first) / step)
    if wanted.kind in "iu":
        # As in NumPy, the first two values decide the rest. It wraps, so either sign fits.
        numbers = int(first) % 2**64, (int(first + step) - int(first)) % 2**64
        constants = [constant(number, DTYPES["uint64"]) for number in numbers]
        code = "{0} + plw_index * {1}"
    else:
        # Here too, so they round as NumPy's do.
        own = wanted if wanted.kind == "f" else _FLOAT64
        constants = [constant(number, own) for number in (first, first + step)]
        code = "plw_index == 0 ? {0} : plw_index == 1 ? {1} : {0} + plw_index * ({1} - {0})"
    return lazy.generate(context_of(device), (max(count, 0),), wanted, code, constants)


def linspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    retstep: bool = False,
    dtype: DtypeLike | None = None,
    *,
    device: Device | None = None,
) -> Any:
    """The bounds are numbers, or tensors, which the new first axis then comes before."""
    count = as_integer(num, "num")
    if count < 0:
        raise InvalidArgumentError(f"linspace cannot give {count} values")
    tensors = [bound for bound in (start, stop) if isinstance(bound, Tensor)]
    context = tensors[0].device if tensors and device is None else context_of(device)
    first, last = (
        as_tensor(bound if plain_number(bound) is None else bound * 1.0, context)
        for bound in (start, stop)
    )
    typed = [own for own in map(dtype_of, (start, stop)) if own and own.kind in "fc"]
    kinds = [1j if bound.dtype.kind == "c" else 1.0 for bound in (first, last)]
    wanted = _dtype_or(dtype, result_dtype(typed, kinds))

    wide = result_dtype([_FLOAT64], kinds)
    intervals = count - 1 if endpoint else count
    first, last = astype(first, wide, copy=False), astype(last, wide, copy=False)
    step = (last - first) / (intervals if intervals > 0 else math.nan)
    index = arange(count, device=context).reshape((count,) + (1,) * step.ndim)
    operands = [index, first, step, last, intervals if endpoint else -1]
    code = "{0} == 0 ? {1} : {0} == {4} ? {3} : {1} + double({0}) * {2}"
    values = lazy.apply(code, wide, operands, [_INT64, wide, wide, wide, _INT64])
    if wanted.kind in "iu":
        values = lazy.apply("floor({0})", _FLOAT64, [values], [_FLOAT64])
    values = astype(values, wanted, copy=False)
    return (values, step) if retstep else values


def logspace(
    start: Any,
    stop: Any,
    num: int = 50,
    endpoint: bool = True,
    base: float = 10.0,
    dtype: DtypeLike | None = None,
    *,
    device: Device | None = None,
) -> Tensor:
    powers = base ** linspace(start, stop, num, endpoint, device=device)
    return asarray(powers, dtype)


def _by_diagonal(
    symbol: str, rows: int, columns: int | None, k: int, dtype: DType, device: Device | None
) -> Tensor:
    shape = as_integers((rows, rows if columns is None else columns), "a length")
    diagonal = min(max(as_integer(k, "k"), -shape[0]), shape[1])
    constants = [constant(number, _INT64) for number in (shape[1], diagonal)]
    code = f"int(plw_index % {{0}} - plw_index / {{0}} {symbol} {{1}})"
    return lazy.generate(context_of(device), shape, dtype, code, constants)


def eye(
    N: int,  # noqa: N803
    M: int | None = None,  # noqa: N803
    k: int = 0,
    dtype: DtypeLike | None = None,
    *,
    device: Device | None = None,
) -> Tensor:
    return _by_diagonal("==", N, M, k, _dtype_or(dtype, _FLOAT64), device)


def identity(n: int, dtype: DtypeLike | None = None, *, device: Device | None = None) -> Tensor:
    return eye(n, dtype=dtype, device=device)


def _triangle(symbol: str, x: Tensor, k: int) -> Tensor:
    if x.ndim == 0:
        raise InvalidArgumentError("a tensor without axes has no triangle")
    rows = x.shape[-2 if x.ndim > 1 else -1]
    is_kept = _by_diagonal(symbol, rows, x.shape[-1], k, DTYPES["bool"], x.device)
    return lazy.apply(
        "{0} ? {1} : {2}", x.dtype, [is_kept, x, 0], [is_kept.dtype, x.dtype, x.dtype]
    )


def tril(x: ArrayLike, /, k: int = 0) -> Tensor:
    """A copy that has zeros above diagonal `k`."""
    return _triangle("<=", as_tensor(x), k)


def triu(x: ArrayLike, /, k: int = 0) -> Tensor:
    """A copy that has zeros below diagonal `k`."""
    return _triangle(">=", as_tensor(x), k)


def meshgrid(
    *arrays: ArrayLike, indexing: str = "xy", sparse: bool = False, copy: bool = True
) -> list[Tensor]:
    vectors = [tensor.ravel() for tensor in as_tensors(*arrays)]
    axes = list(range(len(vectors)))
    if check_choice(indexing, "indexing", ("xy", "ij")) == "xy":
        axes[:2] = reversed(axes[:2])
    grids = []
    for vector, own in zip(vectors, axes, strict=True):
        shape = tuple(
            1 if sparse and axis != own else vectors[axes[axis]].size for axis in range(len(axes))
        )
        grid = vector._restride(shape, tuple(int(axis == own) for axis in range(len(axes))))
        grids.append(grid.copy() if copy else grid)
    return grids
