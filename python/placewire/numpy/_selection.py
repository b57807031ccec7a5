"""Reads and writes the elements that index arrays pick."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from .._api.tensor import Tensor
from .._arrays.errors import IndexingError
from .._arrays.index_checks import lend_record
from ._creation import empty, zeros
from ._manipulation import broadcast_to
from ._walk import Walk, is_on_cpu


class IndexedAxis(NamedTuple):
    number: int
    """As the user counts it."""
    length: int
    stride: int


class Selection:
    """Some axes of a view give way to those of `offsets`, which say where in it each item lies.

    `kept` has the view's other axes, and the new ones come after the first `position` of them. The
    offsets are contiguous, and are the selection's to change.
    """

    def __init__(self, view: Tensor, kept: Sequence[int], position: int, offsets: Tensor) -> None:
        self._view = view
        self._offsets = offsets
        index_shape = offsets.shape
        self._has_stray = zeros((), "bool", device=view.device)
        before, after = kept[:position], kept[position:]
        lengths, strides = view.shape, view._strides
        self.shape = (*(lengths[i] for i in before), *index_shape, *(lengths[i] for i in after))
        gap = [0] * len(index_shape)
        self._view_strides = [*(strides[i] for i in before), *gap, *(strides[i] for i in after)]
        self._offset_strides = [*[0] * len(before), *self._offsets._strides, *[0] * len(after)]
        self._index_axes = slice(position, position + len(index_shape))
        self._may_repeat = False

    def add_indices(self, indices: Tensor, axis: IndexedAxis) -> None:
        """One that is out of range is reported by the next wait."""
        offsets, device = self._offsets, self._view.device
        if not offsets.size:
            return
        if not axis.length:
            raise IndexingError(f"axis {axis.number} is empty, so every index is out of range")
        self._may_repeat = offsets.size > 1
        indices = broadcast_to(indices, offsets.shape)
        walk = Walk(offsets.shape, offsets._strides, indices._strides)
        with lend_record(device._link, device._id) as record:
            tensors = [offsets, self._has_stray, Tensor(device._link, record), indices]
            walk.launch("locate", indices.dtype, tensors, *axis, written=3)

    def read(self) -> Tensor:
        view = self._view
        items = empty(self.shape, view.dtype, device=view.device)
        self._walk(items).launch("gather", view.dtype, [items, view, self._offsets])
        return items

    def write(self, items: Tensor) -> None:
        """`items` has this shape, and memory of its own. Of repeated indices, the last counts."""
        view, run = self._view, None
        if self._may_repeat and any(items._strides[self._index_axes]):
            if is_on_cpu(view):
                run = math.prod(self.shape)
            else:
                self._skip_repeats()
        tensors = [view, items, self._offsets, self._has_stray]
        self._walk(items).launch("scatter", view.dtype, tensors, run=run)

    def add(self, items: Tensor) -> None:
        """Like `write`, but each item is added. On cpu that is in their order, as in NumPy."""
        view = self._view
        run = math.prod(self.shape) if is_on_cpu(view) else None
        tensors = [view, items, self._offsets, self._has_stray]
        self._walk(items).launch("scatter_add", view.dtype, tensors, run=run)

    def _walk(self, items: Tensor) -> Walk:
        return Walk(self.shape, items._strides, self._view_strides, self._offset_strides)

    def _skip_repeats(self) -> None:
        offsets = self._offsets
        slot_bits = (2 * offsets.size - 1).bit_length()
        table = zeros((1 << slot_bits, 2), "uint64", device=offsets.device)
        walk = Walk(offsets.shape, offsets._strides)
        for is_noted in False, True:
            walk.launch("keep_last", None, [offsets, table], slot_bits, is_noted, written=2)
