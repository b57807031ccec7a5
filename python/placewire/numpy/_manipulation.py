"""Changes of shape and order, which are views where NumPy's are, and joining and splitting."""

import itertools
import math
from collections.abc import Sequence
from typing import Any

from .._api.tensor import Tensor
from .._arrays import layout
from .._arrays.convert import ArrayLike
from .._arrays.dtypes import DtypeLike
from .._arrays.layout import Lengths
from .._arrays.promotion import result_dtype
from .._core.checks import Shape, check_choice, check_instance, check_integer, check_shape
from ..errors import InvalidArgumentError
from ._arguments import (
    Axes,
    as_integer,
    as_integers,
    as_tensor,
    as_tensors,
    check_axes,
    check_axis,
    deliver,
)
from ._creation import arange, asarray, full_like, zeros, zeros_like
from ._indexing import basic_view
from ._storing import store


def shape(x: ArrayLike, /) -> Lengths:
    return as_tensor(x).shape


def ndim(x: ArrayLike, /) -> int:
    return as_tensor(x).ndim


def size(x: ArrayLike, /, axis: Axes = None) -> int:
    lengths = shape(x)
    return math.prod(lengths[index] for index in check_axes(axis, len(lengths)))


def reshape(x: ArrayLike, /, shape: Shape, order: str = "C", *, copy: bool | None = None) -> Tensor:
    """A view if there is one, and else a copy. One length may be -1, for the rest."""
    tensor = as_tensor(x)
    target = layout.complete_shape(check_shape(as_integers(shape, "a length"), -1), tensor.size)
    if check_choice(order, "the order", ("C", "F")) == "F":
        return transpose(reshape(transpose(tensor), target[::-1], copy=copy))
    strides = None if copy else layout.reshaped_strides(tensor.shape, tensor._strides, target)
    if strides is not None:
        return tensor._restride(target, strides)
    if copy is False:
        raise InvalidArgumentError(f"no view of this tensor has the shape {target}")
    return reshape(tensor.copy(), target)


def ravel(x: ArrayLike, /, order: str = "C") -> Tensor:
    """A contiguous tensor of one axis. It is a view if it can be."""
    return reshape(x, -1, order)._contiguous()


def _with_axes(x: Tensor, axes: Sequence[int | None]) -> Tensor:
    """A view that has these of its axes. None is a new one."""
    lengths, strides = x.shape, x._strides
    return x._restride(
        tuple(1 if axis is None else lengths[axis] for axis in axes),
        tuple(0 if axis is None else strides[axis] for axis in axes),
    )


def transpose(x: ArrayLike, /, axes: Axes = None) -> Tensor:
    """By default the axes are reversed."""
    x = as_tensor(x)
    order = check_axes(axes, x.ndim)
    if len(order) != x.ndim:
        raise InvalidArgumentError(f"{axes} is no order of {x.ndim} axes")
    return _with_axes(x, order[::-1] if axes is None else order)


permute_dims = transpose


def swapaxes(x: ArrayLike, /, axis1: int, axis2: int) -> Tensor:
    x = as_tensor(x)
    first, second = check_axis(axis1, x.ndim), check_axis(axis2, x.ndim)
    order = list(range(x.ndim))
    order[first], order[second] = second, first
    return _with_axes(x, order)


def matrix_transpose(x: ArrayLike, /) -> Tensor:
    return swapaxes(x, -1, -2)


def moveaxis(x: ArrayLike, /, source: Axes, destination: Axes) -> Tensor:
    x = as_tensor(x)
    sources, destinations = check_axes(source, x.ndim), check_axes(destination, x.ndim)
    if len(sources) != len(destinations):
        raise InvalidArgumentError("moveaxis needs as many destinations as sources")
    order = [axis for axis in range(x.ndim) if axis not in sources]
    for place, axis in sorted(zip(destinations, sources, strict=True)):
        order.insert(place, axis)
    return _with_axes(x, order)


def expand_dims(x: ArrayLike, /, axis: Axes = 0) -> Tensor:
    x = as_tensor(x)
    rank = x.ndim + len(as_integers(axis, "an axis"))
    added, own = check_axes(axis, rank), iter(range(x.ndim))
    return _with_axes(x, [None if place in added else next(own) for place in range(rank)])


def squeeze(x: ArrayLike, /, axis: Axes = None) -> Tensor:
    x = as_tensor(x)
    named = check_axes(axis, x.ndim)
    dropped = [index for index in named if x.shape[index] == 1]
    if axis is not None and len(dropped) < len(named):
        raise InvalidArgumentError(f"axis {axis} of the shape {x.shape} is not of length 1")
    return _with_axes(x, [index for index in range(x.ndim) if index not in dropped])


def _at_least(rank: int, x: Tensor) -> Tensor:
    return expand_dims(x, range(rank - x.ndim)) if x.ndim < rank else x


def atleast_1d(x: ArrayLike, /) -> Tensor:
    return _at_least(1, as_tensor(x))


def atleast_2d(x: ArrayLike, /) -> Tensor:
    return _at_least(2, as_tensor(x))


def flip(x: ArrayLike, /, axis: Axes = None) -> Tensor:
    x = as_tensor(x)
    axes = check_axes(axis, x.ndim)
    steps = (-1 if index in axes else 1 for index in range(x.ndim))
    return basic_view(x, tuple(slice(None, None, step) for step in steps))


def flipud(x: ArrayLike, /) -> Tensor:
    return flip(x, 0)


def fliplr(x: ArrayLike, /) -> Tensor:
    return flip(x, 1)


def broadcast_shapes(*shapes: Shape) -> Lengths:
    return layout.broadcast_shapes(*map(check_shape, shapes))


def broadcast_to(x: ArrayLike, /, shape: Shape) -> Tensor:
    """A view, which is read-only if it repeats elements."""
    tensor = as_tensor(x)
    target = check_shape(shape)
    layout.check_broadcast(tensor.shape, target)
    return tensor._restride(target, layout.broadcast_strides(tensor.shape, tensor._strides, target))


def broadcast_arrays(*arrays: ArrayLike) -> list[Tensor]:
    tensors = as_tensors(*arrays)
    target = layout.broadcast_shapes(*(tensor.shape for tensor in tensors))
    return [broadcast_to(tensor, target) for tensor in tensors]


def diagonal(x: ArrayLike, /, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Tensor:
    """A view, whose last axis is the diagonal."""
    moved = moveaxis(x, (axis1, axis2), (-2, -1))
    corner = basic_view(moved, (..., slice(max(-offset, 0), None), slice(max(offset, 0), None)))
    lengths, strides = corner.shape, corner._strides
    return corner._restride((*lengths[:-2], min(lengths[-2:])), (*strides[:-2], sum(strides[-2:])))


def diag(x: ArrayLike, /, k: int = 0) -> Tensor:
    """A matrix's diagonal, or the matrix that has a vector as its diagonal."""
    x = as_tensor(x)
    if x.ndim not in (1, 2):
        raise InvalidArgumentError(f"diag takes a vector or a matrix, not the shape {x.shape}")
    if x.ndim == 2:
        return diagonal(x, k)
    result = zeros_like(x, shape=(x.size + abs(k),) * 2)
    store(diagonal(result, k), x)
    return result


def fill_diagonal(x: Tensor, /, val: Any) -> None:
    """In place, with one value or with one for each element of a matrix's diagonal."""
    if check_instance(x, Tensor, "what is filled").ndim != 2:
        raise InvalidArgumentError(f"fill_diagonal takes a matrix, not the shape {x.shape}")
    diagonal(x)[...] = val


def _along(x: Tensor, axis: int, index: slice | int) -> Tensor:
    return basic_view(x, (*[slice(None)] * axis, index))


def _joined(arrays: Sequence[ArrayLike]) -> list[Tensor]:
    tensors = as_tensors(*arrays)
    if not tensors:
        raise InvalidArgumentError("there is no tensor to join")
    return tensors


def _room_for(tensors: list[Tensor], shape: Lengths, dtype: DtypeLike | None) -> Tensor:
    common = result_dtype(tensor.dtype for tensor in tensors)
    return zeros(shape, common if dtype is None else dtype, device=tensors[0].device)


def concat(
    arrays: Sequence[ArrayLike],
    /,
    axis: int | None = 0,
    out: Any = None,
    *,
    dtype: DtypeLike | None = None,
) -> Tensor:
    """With the axis None, they are first made flat."""
    tensors = [reshape(one, -1) if axis is None else one for one in _joined(arrays)]
    first = tensors[0].shape
    axis = check_axis(axis or 0, len(first))
    before, after = first[:axis], first[axis + 1 :]
    for other in (tensor.shape for tensor in tensors):
        if len(other) != len(first) or (other[:axis], other[axis + 1 :]) != (before, after):
            raise InvalidArgumentError(f"the shapes {first} and {other} do not join on axis {axis}")
    ends = list(itertools.accumulate(tensor.shape[axis] for tensor in tensors))
    result = _room_for(tensors, (*before, ends[-1], *after), dtype)
    for tensor, end in zip(tensors, ends, strict=True):
        store(_along(result, axis, slice(end - tensor.shape[axis], end)), tensor)
    return deliver(result, out)


concatenate = concat


def stack(
    arrays: Sequence[ArrayLike],
    /,
    axis: int = 0,
    out: Any = None,
    *,
    dtype: DtypeLike | None = None,
) -> Tensor:
    tensors = _joined(arrays)
    first = tensors[0].shape
    axis = check_axis(axis, len(first) + 1)
    if other := {tensor.shape for tensor in tensors} - {first}:
        raise InvalidArgumentError(f"the shapes {first} and {other.pop()} cannot be stacked")
    result = _room_for(tensors, (*first[:axis], len(tensors), *first[axis:]), dtype)
    for index, tensor in enumerate(tensors):
        store(_along(result, axis, index), tensor)
    return deliver(result, out)


def vstack(arrays: Sequence[ArrayLike], /) -> Tensor:
    return concat([_at_least(2, tensor) for tensor in _joined(arrays)])


def hstack(arrays: Sequence[ArrayLike], /) -> Tensor:
    tensors = [_at_least(1, tensor) for tensor in _joined(arrays)]
    return concat(tensors, 0 if tensors[0].ndim == 1 else 1)


def dstack(arrays: Sequence[ArrayLike], /) -> Tensor:
    return concat(
        [one if one.ndim > 2 else _at_least(2, one)[..., None] for one in _joined(arrays)], 2
    )


def column_stack(arrays: Sequence[ArrayLike], /) -> Tensor:
    return concat([one if one.ndim > 1 else reshape(one, (-1, 1)) for one in _joined(arrays)], 1)


def append(x: ArrayLike, values: ArrayLike, axis: int | None = None) -> Tensor:
    return concat([x, values], axis)


def unstack(x: ArrayLike, /, *, axis: int = 0) -> tuple[Tensor, ...]:
    x = as_tensor(x)
    axis = check_axis(axis, x.ndim)
    return tuple(_along(x, axis, index) for index in range(x.shape[axis]))


def array_split(x: ArrayLike, /, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    """Views, between the indices or of nearly equal lengths."""
    x = as_tensor(x)
    axis = check_axis(axis, x.ndim)
    cuts: Sequence[int] = as_integers(indices_or_sections, "each index")
    if _is_count(indices_or_sections):
        if cuts[0] < 1:
            raise InvalidArgumentError("there must be at least one section")
        length, longer = divmod(x.shape[axis], cuts[0])
        cuts = [index * length + min(index, longer) for index in range(1, cuts[0])]
    return [_along(x, axis, slice(*ends)) for ends in itertools.pairwise([None, *cuts, None])]


def _is_count(value: object) -> bool:
    return not isinstance(value, Sequence) and getattr(value, "ndim", 0) == 0


def split(x: ArrayLike, /, indices_or_sections: Any, axis: int = 0) -> list[Tensor]:
    """The same, but sections must be of equal lengths."""
    parts = array_split(x, indices_or_sections, axis)
    if _is_count(indices_or_sections) and parts[0].shape != parts[-1].shape:
        raise InvalidArgumentError(f"axis {axis} does not divide into {len(parts)} equal sections")
    return parts


def hsplit(x: ArrayLike, /, indices_or_sections: Any) -> list[Tensor]:
    x = as_tensor(x)
    return split(x, indices_or_sections, int(x.ndim > 1))


def vsplit(x: ArrayLike, /, indices_or_sections: Any) -> list[Tensor]:
    return split(x, indices_or_sections)


def roll(x: ArrayLike, /, shift: int | Sequence[int], axis: Axes = None) -> Tensor:
    tensor = as_tensor(x)
    if axis is None:
        return reshape(roll(reshape(tensor, -1), shift, 0), tensor.shape)
    shifts = as_integers(shift, "a shift")
    axes = [check_axis(one, tensor.ndim) for one in as_integers(axis, "an axis")]
    (count,) = layout.broadcast_shapes((len(shifts),), (len(axes),))
    result = tensor
    for index in range(count):
        own = axes[index % len(axes)]
        cut = -shifts[index % len(shifts)] % (tensor.shape[own] or 1)
        result = concat(split(result, [cut], own)[::-1], own)
    return tensor.copy() if result is tensor else result


def tile(x: ArrayLike, /, reps: Shape) -> Tensor:
    counts = check_shape(reps)
    result = start = _at_least(len(counts), as_tensor(x))
    for axis, count in enumerate(counts, result.ndim - len(counts)):
        if count != 1:
            before, (length, *after) = result.shape[:axis], result.shape[axis:]
            outer, inner = math.prod(before), length * math.prod(after)
            repeated = broadcast_to(reshape(result, (outer, 1, inner)), (outer, count, inner))
            result = reshape(repeated.copy(), (*before, count * length, *after))
    return start.copy() if result is start else result


def pad(
    x: ArrayLike, /, pad_width: Any, mode: str = "constant", constant_values: Any = 0
) -> Tensor:
    """`pad_width` is a count, a pair for before and after, or such a pair for each axis."""
    x = as_tensor(x)
    check_choice(mode, "mode", ("constant", "edge", "wrap", "reflect", "symmetric"))
    widths, values = _pairs(pad_width, x.ndim), _pairs(constant_values, x.ndim)
    for axis, (counts, fills) in enumerate(zip(widths, values, strict=True)):
        before, after = (check_integer(count, "a width") for count in counts)
        length = x.shape[axis]
        if mode == "constant":
            shapes = [(*x.shape[:axis], count, *x.shape[axis + 1 :]) for count in (before, after)]
            first, last = (
                full_like(x, fill, shape=own) for fill, own in zip(fills, shapes, strict=True)
            )
            x = concat([first, x, last], axis)
        elif before or after:
            if not length:
                raise InvalidArgumentError(f"axis {axis} is empty, so only constants can pad it")
            places = arange(-before, length + after, device=x.device)
            x = x[(*[slice(None)] * axis, _padded_from(places, length, mode))]
        else:
            x = x.copy()
    return as_tensor(x)


def _pairs(given: Any, count: int) -> list[list[Any]]:
    """Broadcasts numbers on the host to so many pairs."""

    def spread(items: Any, length: int) -> list[Any]:
        listed = [items] if _is_count(items) else list(items)
        if len(listed) not in (1, length):
            raise InvalidArgumentError(f"{given} gives no pair for each of {count} axes")
        return listed * length if len(listed) == 1 else listed

    is_one_pair = _is_count(given) or all(map(_is_count, given))
    return [spread(row, 2) for row in spread([given] if is_one_pair else given, count)]


def _padded_from(places: Tensor, length: int, mode: str) -> Any:
    """The element that fills each place, of which some lie outside the axis."""
    if mode == "edge" or length == 1:
        return places.clip(0, length - 1)
    if mode == "wrap":
        return places % length
    repeats_edge = int(mode == "symmetric")
    period = 2 * (length - 1 + repeats_edge)
    return (places % period).clip(max=(-places - repeats_edge) % period)


def diff(
    x: ArrayLike, /, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None
) -> Tensor:
    x = as_tensor(x)
    axis = check_axis(axis, x.ndim)
    if as_integer(n, "n") < 0:
        raise InvalidArgumentError(f"the order of a difference cannot be {n}")
    edge = (*x.shape[:axis], 1, *x.shape[axis + 1 :])
    parts = [asarray(part, device=x.device) for part in (prepend, x, append) if part is not None]
    if len(parts) > 1 and n > 0:
        x = concat([part if part.ndim else broadcast_to(part, edge) for part in parts], axis)
    for _ in range(n):
        later, earlier = _along(x, axis, slice(1, None)), _along(x, axis, slice(-1))
        x = later != earlier if x.dtype.kind == "b" else later - earlier
    return as_tensor(x)
