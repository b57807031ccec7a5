"""Finding true elements, and places in a sorted vector."""

from typing import Literal

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.layout import dense_strides
from .._core.checks import check_choice
from .._core.waiting import Operation, awaitable, blocking
from ..errors import InvalidArgumentError
from ._advanced_indexing import get_items
from ._arguments import as_tensor, as_tensors
from ._creation import astype, empty
from ._dtypes import result_type
from ._manipulation import stack
from ._masks import TrueElements
from ._walk import Walk


def _true_elements(x: Tensor) -> TrueElements:
    # A copy, since another task may write the tensor during the wait.
    return TrueElements(astype(x, "bool"))


def _nonzero(x: ArrayLike, /) -> Operation[tuple[Tensor, ...]]:
    """For each axis, the indices of the elements that are not zero. It waits for their count."""
    x = as_tensor(x)
    if not x.ndim:
        raise InvalidArgumentError("nonzero needs an axis; use reshape(x, 1) for a scalar")
    found = _true_elements(x)
    count = yield from found.count()
    axes = range(x.ndim)
    return tuple(found.offsets([int(other == axis) for other in axes], count) for axis in axes)


def _flatnonzero(a: ArrayLike) -> Operation[Tensor]:
    """The flat indices of the elements that are not zero. It waits for their count."""
    x = as_tensor(a)
    found = _true_elements(x)
    return found.offsets(dense_strides(x.shape), (yield from found.count()))


def _argwhere(a: ArrayLike) -> Operation[Tensor]:
    """A row of indices for each element that is not zero. It waits for their count."""
    x = as_tensor(a)
    if not x.ndim:
        return (yield from _flatnonzero(x))[:, None][:, :0]
    return stack((yield from _nonzero(x)), axis=1)


nonzero = blocking(_nonzero)
nonzero_async = awaitable(_nonzero)
flatnonzero = blocking(_flatnonzero)
flatnonzero_async = awaitable(_flatnonzero)
argwhere = blocking(_argwhere)
argwhere_async = awaitable(_argwhere)


def searchsorted(
    x1: ArrayLike,
    x2: ArrayLike,
    /,
    side: Literal["left", "right"] = "left",
    sorter: ArrayLike | None = None,
) -> Tensor:
    """Where each of `x2` would go in the vector `x1`, which is sorted, or which `sorter` sorts."""
    is_right = check_choice(side, "side", ("left", "right")) == "right"
    vector, values = as_tensors(x1, x2)
    if vector.ndim != 1:
        raise InvalidArgumentError(f"searchsorted takes a vector, not the shape {vector.shape}")
    if sorter is not None:
        length, vector = len(vector), get_items(vector, (sorter,))
        if vector.shape != (length,):
            raise InvalidArgumentError(f"sorter must have an index for each of {length} elements")
    dtype = result_type(vector.dtype, values.dtype)
    vector, values = astype(vector, dtype, copy=False), astype(values, dtype, copy=False)
    places = empty(values.shape, "int64", device=vector.device)
    if vector.size:
        walk = Walk(values.shape, places._strides, values._strides)
        numbers = len(vector), vector._strides[0], is_right
        walk.launch("search", dtype, [places, vector, values], *numbers)
    return places
