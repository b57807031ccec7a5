"""Finds where a mask is true."""

from .._api.tensor import Tensor
from .._core.waiting import Operation
from ._creation import empty
from ._scans import cumulative_sum
from ._walk import Strides, Walk, run_for

_GPU_RUN = 32


class TrueElements:
    """The mask must not be written while this is in use."""

    def __init__(self, mask: Tensor) -> None:
        self._mask = mask
        self._run = run_for(mask, _GPU_RUN)
        counts = empty(max(1, -(-mask.size // self._run)), "int64", device=mask.device)
        walk = Walk(mask.shape, mask._strides)
        walk.launch("compact", None, [counts, mask, counts], False, run=self._run)
        self._sums = cumulative_sum(counts)

    def count(self) -> Operation[int]:
        if not self._mask.size:
            return 0
        return int((yield from self._sums._read(offset=self._sums.size - 1))[0])

    def offsets(self, strides: Strides, count: int) -> Tensor:
        """Where they lie in a tensor that has the mask's shape and these strides."""
        mask = self._mask
        offsets = empty(count, "int64", device=mask.device)
        if count:
            walk = Walk(mask.shape, mask._strides, strides)
            walk.launch("compact", None, [offsets, mask, self._sums], True, run=self._run)
        return offsets
