"""Keys that hold arrays of integers or booleans, by NumPy's rules."""

import math
from types import EllipsisType
from typing import Any, NamedTuple

from .._api.tensor import Tensor
from .._arrays.convert import read_converting
from .._arrays.dtypes import typed_view
from .._arrays.errors import DtypeError, IndexingError
from .._arrays.index_checks import out_of_range
from .._arrays.layout import broadcast_shapes
from .._core.values import Variable, plain_number
from .._core.waiting import require_blocking, run
from ..errors import InvalidArgumentError
from ._arguments import as_operands, as_tensors, check_out
from ._creation import array as new_array
from ._creation import empty
from ._elementwise import where
from ._indexing import basic_view
from ._manipulation import broadcast_to, permute_dims, reshape
from ._masks import TrueElements
from ._selection import IndexedAxis, Selection


class IndexArray(NamedTuple):
    tensor: Tensor
    numbers: "memoryview[int] | None"
    """Those of one that came from the host. They save a wait, and can be checked at once."""

    @property
    def is_mask(self) -> bool:
        return self.tensor.dtype.kind == "b"


class _Index(NamedTuple):
    array: IndexArray
    axis: int
    """The first that it indexes in the tensor."""
    view_axes: range


def _upload(x: Tensor, entry: object) -> IndexArray:
    host = read_converting(x._link, entry, None)
    # An empty list would count as floats.
    is_empty_list = not math.prod(host.shape) and not hasattr(entry, "dtype")
    tensor = x.device.zeros("int64" if is_empty_list else host.dtype, host.shape)
    tensor._send(host.data, 0, None)
    return IndexArray(tensor, typed_view(host.data, host.dtype))


def read_index(x: Tensor, entry: Any) -> IndexArray:
    """Integers or booleans on the tensor's device."""
    items = entry if isinstance(entry, list | tuple) else [entry]
    if any(isinstance(item, Tensor) for item in items):
        array = IndexArray(as_tensors(x, entry)[1], None)
    else:
        array = _upload(x, entry)
    if array.tensor.dtype.kind not in "biu":
        raise IndexingError(f"an index must hold integers or booleans, not {array.tensor.dtype}")
    return array


def _read_entry(x: Tensor, entry: Any) -> Any:
    if entry is None or isinstance(entry, slice | EllipsisType | IndexArray):
        return entry
    number = None if isinstance(entry, Tensor) else plain_number(entry)
    return number if type(number) is int else read_index(x, entry)


def _axes_taken(entry: object) -> int:
    if isinstance(entry, IndexArray):
        return entry.tensor.ndim if entry.is_mask else 1
    return int(entry is not None and entry is not Ellipsis)


class _Key:
    """The view that a key's other entries give, and the arrays that index that."""

    def __init__(self, x: Tensor, key: tuple[Any, ...]) -> None:
        entries = [_read_entry(x, entry) for entry in key]
        left_out = x.ndim - sum(map(_axes_taken, entries))
        if left_out < 0:
            raise IndexingError(f"the key indexes {x.ndim - left_out} axes, of {x.ndim}")
        self.indices: list[_Index] = []
        basic: list[Any] = []
        # For each integer and array, its place in the key and how many axes the view has before it.
        advanced: list[tuple[int, int]] = []
        axis = view_axis = 0
        for place, entry in enumerate(entries):
            taken = left_out if entry is Ellipsis else _axes_taken(entry)
            given = 0 if isinstance(entry, int) else taken if entry is Ellipsis else max(taken, 1)
            if isinstance(entry, int | IndexArray):
                advanced.append((place, view_axis))
            if isinstance(entry, IndexArray):
                self._add(x, _Index(entry, axis, range(view_axis, view_axis + given)))
                basic += [slice(None)] * taken or [None]
            else:
                basic.append(entry)
            axis += taken
            view_axis += given
        self.view = basic_view(x, tuple(basic))
        indexed = {axis for index in self.indices for axis in index.view_axes}
        self.kept = [axis for axis in range(self.view.ndim) if axis not in indexed]
        are_adjacent = advanced and advanced[-1][0] - advanced[0][0] == len(advanced) - 1
        self.position = advanced[0][1] if are_adjacent else 0
        """Where the arrays' axes come among those that are kept."""

    def _add(self, x: Tensor, index: _Index) -> None:
        array, axis, _ = index
        if array.is_mask:
            shape = array.tensor.shape
            if shape != x.shape[axis : axis + len(shape)]:
                raise IndexingError(
                    f"a mask of shape {shape} does not fit the shape {x.shape} at axis {axis}"
                )
            array = array._replace(tensor=reshape(array.tensor, shape or 1))
        self.indices.append(index._replace(array=array))

    def select(self) -> Selection:
        """It waits for the count of each mask that is on the device."""
        masks = [self._offsets_of(index) for index in self.indices if index.array.is_mask]
        integers = [index for index in self.indices if not index.array.is_mask]
        shapes = [mask.shape for mask in masks] + [index.array.tensor.shape for index in integers]
        try:
            shape = broadcast_shapes(*shapes)
        except InvalidArgumentError:
            listed = ", ".join(map(str, shapes))
            raise IndexingError(f"indices of the shapes {listed} do not broadcast") from None
        is_one_mask = len(masks) == 1 and not integers
        offsets = masks[0] if is_one_mask else sum(masks, self.view.device.zeros("int64", shape))
        selection = Selection(self.view, self.kept, self.position, offsets)
        for (tensor, numbers), number, (view_axis,) in integers:
            length = self.view.shape[view_axis]
            for extreme in (max(numbers), min(numbers)) if numbers and math.prod(shape) else ():
                if not -length <= extreme < length:
                    raise out_of_range(extreme, number, length)
            axis = IndexedAxis(number, length, self.view._strides[view_axis])
            selection.add_indices(tensor, axis)
        return selection

    def _offsets_of(self, index: _Index) -> Tensor:
        mask, numbers = index.array
        if numbers is None:
            require_blocking("indexing by a mask", "x[await xp.nonzero_async(mask)]")
        found = TrueElements(mask)
        count = run(found.count()) if numbers is None else sum(numbers)
        return found.offsets([self.view._strides[axis] for axis in index.view_axes], count)


def get_items(x: Tensor, key: tuple[Any, ...]) -> Tensor:
    return _Key(x, key).select().read()


def _own_copy(x: Tensor, value: Any) -> Tensor:
    """In the tensor's dtype, by the rules of any assignment."""
    if not isinstance(value, Tensor | Variable) and plain_number(value) is None:
        return new_array(value, x.dtype, device=x.device)
    items = empty(getattr(value, "shape", ()), x.dtype, device=x.device)
    items[...] = value
    return items


def _with_rank(items: Tensor, rank: int) -> Tensor:
    """Adds or drops leading axes of length 1."""
    shape = (1,) * (rank - items.ndim) + items.shape
    while len(shape) > rank and shape[0] == 1:
        shape = shape[1:]
    return reshape(items, shape)


def _write_where(key: _Key, items: Tensor) -> None:
    """For one mask, and items that are the same for all that it picks. That needs no count."""
    ((array, _, mask_axes),) = key.indices
    before, after = key.kept[: key.position], key.kept[key.position :]
    view = permute_dims(key.view, (*before, *mask_axes, *after))
    leading, trailing = items.shape[: key.position], items.shape[key.position + 1 :]
    items = reshape(items, (*leading, *[1] * len(mask_axes), *trailing))
    mask = array.tensor[(..., *[None] * len(after))]
    view[...] = where(mask, broadcast_to(items, view.shape), view)


def set_items(x: Tensor, key: tuple[Any, ...], value: Any) -> None:
    parsed, items = _Key(x, key), _own_copy(x, value)
    if [index.array.is_mask for index in parsed.indices] == [True]:
        rank = len(parsed.kept) + 1
        items = _with_rank(items, rank)
        if items.ndim == rank and items.shape[parsed.position] == 1:
            _write_where(parsed, items)
            return
    selection = parsed.select()
    selection.write(broadcast_to(_with_rank(items, len(selection.shape)), selection.shape))


def add_items(x: Tensor, key: Any, value: Any, is_subtracted: bool = False) -> None:
    dtype = check_out(x, as_operands(x, value).common_dtype()).dtype
    if dtype.kind not in "iuf" or dtype.itemsize < 4:
        raise DtypeError(
            f"adding at indices takes integers and floats of 32 or 64 bits, not {dtype}"
        )
    selection = _Key(x, key if isinstance(key, tuple) else (key,)).select()
    items = _own_copy(x, value)
    selection.add(broadcast_to(-items if is_subtracted else items, selection.shape))
