"""Writes a value into a tensor, without a kernel where the device's own fill or copy will do."""

from contextlib import suppress
from typing import Any

from .._api.tensor import Tensor
from .._arrays.errors import DtypeError
from .._core.values import Variable, plain_number
from .._fusion import lazy
from ..errors import InvalidArgumentError


def store_number(target: Tensor, value: Any) -> None:
    number: Any = value if isinstance(value, Variable) else plain_number(value)
    if isinstance(number, complex) and target.dtype.kind not in "bc":
        raise DtypeError(f"the complex number {number} cannot be stored as {target.dtype}")
    if isinstance(number, Variable):
        target.fill(number)
        return
    if isinstance(number, bool) and target.dtype.kind != "b":
        number = int(number)
    if target._is_contiguous:
        # A fill refuses what it would have to truncate, and what overflows.
        with suppress(InvalidArgumentError):
            target.fill(number)
            return
    lazy.assign(target, number)


def store(target: Tensor, source: Tensor) -> None:
    """Converts and broadcasts, as assignment does in NumPy."""
    if source._pending is None and source.device is target.device:
        own, other = target._region(), source._region()
        if (source.dtype, source.shape) == (target.dtype, target.shape):
            if other.coincides(own):
                return
            if target._is_contiguous and source._is_contiguous and not own.may_overlap(other):
                target.copy_from(source)
                return
    lazy.assign(target, source)
