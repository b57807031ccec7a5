"""Indexing with integers, slices, None and the ellipsis, which gives views."""

import importlib
import operator
from typing import Any

from .._api.tensor import Tensor
from .._arrays.errors import IndexingError
from .._core.values import Variable, plain_number
from ..errors import InvalidArgumentError
from ._arguments import as_result
from ._creation import asarray
from ._storing import store, store_number


def _is_basic(index: object) -> bool:
    if isinstance(index, Tensor | list | tuple | range) or getattr(index, "ndim", 0) > 0:
        return False
    return not isinstance(plain_number(index), bool)


def _position(index: Any, axis: int, length: int) -> int:
    try:
        position = operator.index(index)
    except TypeError:
        raise IndexingError(
            "an index is an integer, a slice, None, an ellipsis, or an array of integers or "
            f"booleans, not {type(index).__name__}"
        ) from None
    if not -length <= position < length:
        raise IndexingError(f"index {position} is out of bounds for axis {axis} of length {length}")
    return position % length


def _spelled_out(key: tuple[Any, ...], ndim: int) -> list[Any]:
    """With a slice for each axis that the key leaves out."""
    ellipses = [place for place, index in enumerate(key) if index is Ellipsis]
    if len(ellipses) > 1:
        raise IndexingError("an index can have only one ellipsis")
    count = sum(index is not None for index in key) - len(ellipses)
    if count > ndim:
        raise IndexingError(f"{count} indices are too many for a tensor of {ndim} dimensions")
    place = ellipses[0] if ellipses else len(key)
    return [*key[:place], *[slice(None)] * (ndim - count), *key[place + 1 :]]


def basic_view(x: Tensor, key: tuple[Any, ...]) -> Tensor:
    shape, strides = [], []
    offset = 0
    axes = enumerate(zip(x.shape, x._strides, strict=True))
    for index in _spelled_out(key, x.ndim):
        if index is None:
            shape.append(1)
            strides.append(0)
            continue
        axis, (length, stride) = next(axes)
        if isinstance(index, slice):
            positions = range(length)[index]
            shape.append(len(positions))
            strides.append(stride * positions.step if len(positions) > 1 else stride)
            offset += stride * positions.start
        else:
            offset += stride * _position(index, axis, length)
    return x._restride(tuple(shape), tuple(strides), offset)


def _advanced() -> Any:
    # That module depends on this one.
    return importlib.import_module("._advanced_indexing", __package__)


def get_items(x: Tensor, key: Any) -> Tensor:
    indices = key if isinstance(key, tuple) else (key,)
    if not all(map(_is_basic, indices)):
        return as_result(_advanced().get_items(x, indices))
    view = basic_view(x, indices)
    if view.ndim > 0 or Ellipsis in indices:
        return view
    # As a view, it would make `x[0], x[1] = x[1], x[0]` lose a value.
    element = as_result(view.copy())
    element._is_element = True
    return element


def set_items(x: Tensor, key: Any, value: Any) -> None:
    if not x._is_writable:
        raise InvalidArgumentError("a broadcast view is read-only; write to its copy()")
    indices = key if isinstance(key, tuple) else (key,)
    if not all(map(_is_basic, indices)):
        _advanced().set_items(x, indices, value)
        return
    target = basic_view(x, indices)
    if isinstance(value, Variable) or plain_number(value) is not None:
        store_number(target, value)
        return
    source = value if isinstance(value, Tensor) else asarray(value, x.dtype, device=x.device)
    extra = source.ndim - target.ndim
    if extra > 0 and source.shape[:extra] == (1,) * extra:
        source = source.reshape(source.shape[extra:])
    store(target, source)
