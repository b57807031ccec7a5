"""Picking elements along one axis."""

import math
from typing import Literal

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.errors import IndexingError
from .._core.checks import check_choice, check_integer
from .._core.values import plain_number
from .._core.waiting import Operation, awaitable, require_blocking, run
from ..errors import InvalidArgumentError
from ._advanced_indexing import get_items, read_index, set_items
from ._arguments import as_result, as_tensor, as_tensors, check_axis
from ._creation import arange, astype, copy
from ._elementwise import clip
from ._manipulation import broadcast_to, reshape, stack
from ._reductions import min as least
from ._scans import cumulative_sum
from ._searching import searchsorted


def _along(x: Tensor, axis: int | None) -> tuple[Tensor, int]:
    """None means the flattened tensor's one axis."""
    return (reshape(x, -1), 0) if axis is None else (x, check_axis(axis, x.ndim))


def _tensor_beside(x: ArrayLike, other: ArrayLike) -> Tensor:
    return as_tensors(x, other)[0] if isinstance(other, Tensor) else as_tensor(x)


def take(
    x: ArrayLike,
    /,
    indices: ArrayLike,
    axis: int | None = None,
    *,
    mode: Literal["raise", "wrap", "clip"] = "raise",
) -> Tensor:
    """A copy of the slices at these indices of an axis, or else of the flattened tensor."""
    check_choice(mode, "mode", ("raise", "wrap", "clip"))
    x, axis = _along(_tensor_beside(x, indices), axis)
    index = read_index(x, indices)
    length = x.shape[axis]
    if index.is_mask:
        index = index._replace(tensor=astype(index.tensor, "int64"))
    if mode != "raise" and length:
        wide = astype(index.tensor, "int64", copy=False)
        index = read_index(x, wide % length if mode == "wrap" else clip(wide, 0, length - 1))
    return as_result(get_items(x, (*[slice(None)] * axis, index)))


def _key_along(x: Tensor, indices: ArrayLike, axis: int) -> tuple[object, ...]:
    index = read_index(x, indices)
    if index.is_mask:
        raise IndexingError("the indices must be integers, not booleans")
    if index.tensor.ndim != x.ndim:
        raise InvalidArgumentError(
            f"the indices have {index.tensor.ndim} axes, and the tensor has {x.ndim}"
        )
    return tuple(
        index
        if other == axis
        else reshape(arange(length, device=x.device), (length, *[1] * (x.ndim - other - 1)))
        for other, length in enumerate(x.shape)
    )


def take_along_axis(x: ArrayLike, /, indices: ArrayLike, axis: int | None = -1) -> Tensor:
    """Picks from each line along an axis by that line's own indices, such as `argsort` gives."""
    x, axis = _along(_tensor_beside(x, indices), axis)
    return get_items(x, _key_along(x, indices, axis))


def put_along_axis(arr: Tensor, indices: ArrayLike, values: ArrayLike, axis: int) -> None:
    """Writes the elements that `take_along_axis` reads."""
    if not isinstance(arr, Tensor):
        raise InvalidArgumentError("put_along_axis writes in place, so it needs a tensor")
    set_items(arr, _key_along(arr, indices, check_axis(axis, arr.ndim)), values)


def _repeat_evenly(x: Tensor, count: int, axis: int) -> Tensor:
    before, after = x.shape[: axis + 1], x.shape[axis + 1 :]
    slices = reshape(x, (math.prod(before), 1, math.prod(after)))
    repeated = copy(broadcast_to(slices, (slices.shape[0], count, slices.shape[2])))
    return reshape(repeated, (*before[:-1], before[-1] * count, *after))


def _repeat(x: ArrayLike, /, repeats: ArrayLike, axis: int | None = None) -> Operation[Tensor]:
    """Like `repeat`, without blocking."""
    x, axis = _along(_tensor_beside(x, repeats), axis)
    if not isinstance(repeats, Tensor) and plain_number(repeats) is not None:
        return _repeat_evenly(x, check_integer(repeats, "repeats"), axis)
    given, numbers = read_index(x, repeats)
    length = x.shape[axis]
    if given.shape not in ((), (1,), (length,)):
        raise InvalidArgumentError(f"repeats has the shape {given.shape}, for {length} slices")
    if not length:
        return copy(x)
    counts = broadcast_to(astype(given, "int64"), (length,))
    ends = cumulative_sum(counts)
    if numbers is None:
        total, fewest = yield from stack([ends[-1], least(counts)])._tolist()
    else:
        total, fewest = sum(numbers) * (length // len(numbers)), min(numbers)
    if fewest < 0:
        raise InvalidArgumentError(f"repeats holds {fewest}, and no count may be negative")
    return take(x, searchsorted(ends, arange(total, device=x.device), "right"), axis)


def repeat(x: ArrayLike, /, repeats: ArrayLike, axis: int | None = None) -> Tensor:
    """Repeats each slice of an axis, or each element. It waits only if `repeats` is a tensor."""
    if isinstance(repeats, Tensor):
        require_blocking("repeating by a tensor", "await xp.repeat_async(...)")
    return run(_repeat(x, repeats, axis))


repeat_async = awaitable(_repeat)
