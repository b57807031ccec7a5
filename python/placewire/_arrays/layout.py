"""Arithmetic on shapes and strides. Strides count elements."""

import math
from collections.abc import Sequence
from typing import NamedTuple

from .._core.handle import Handle
from ..errors import InvalidArgumentError
from .dtypes import DType

Lengths = tuple[int, ...]

RANK_MAX = 9


class Region(NamedTuple):
    """The elements that a tensor has at one moment. It keeps their memory from being collected."""

    handle: Handle
    offset: int
    """The bytes from the start of the handle's tensor to the first element."""
    dtype: DType
    shape: Lengths
    strides: Lengths
    storage: int
    """The same for any two regions that may share memory."""
    position: int | None
    """The first element's byte in that storage, if it is known."""

    @property
    def size(self) -> int:
        return math.prod(self.shape)

    def may_overlap(self, other: "Region") -> bool:
        if self.storage != other.storage:
            return False
        if self.position is None or other.position is None:
            return True
        (begin, end), (other_begin, other_end) = self._byte_span(), other._byte_span()
        distance = other.position - self.position
        return begin < other_end + distance and other_begin + distance < end

    def coincides(self, target: "Region") -> bool:
        """Whether, broadcast to the target, it has the target's own element at each index."""
        if self.position is None or target.position is None:
            starts_alike = (self.handle, self.offset) == (target.handle, target.offset)
        else:
            starts_alike = (self.storage, self.position) == (target.storage, target.position)
        return (
            starts_alike
            and self.dtype.itemsize == target.dtype.itemsize
            and self.strides_as(target.shape) == target.strides_as(target.shape)
        )

    def strides_as(self, shape: Lengths) -> Lengths:
        return broadcast_strides(self.shape, self.strides, shape)

    def _byte_span(self) -> tuple[int, int]:
        begin, end = span(self.shape, self.strides)
        return begin * self.dtype.itemsize, end * self.dtype.itemsize


def dense_strides(shape: Sequence[int]) -> Lengths:
    strides = [1] * len(shape)
    for axis in range(len(shape) - 1, 0, -1):
        strides[axis - 1] = strides[axis] * shape[axis]
    return tuple(strides)


def is_dense(shape: Sequence[int], strides: Sequence[int]) -> bool:
    axes = zip(shape, strides, dense_strides(shape), strict=True)
    return 0 in shape or all(length == 1 or stride == dense for length, stride, dense in axes)


def span(shape: Sequence[int], strides: Sequence[int]) -> tuple[int, int]:
    """From the lowest offset of an element to just past the highest."""
    if 0 in shape:
        return 0, 0
    reaches = [(length - 1) * stride for length, stride in zip(shape, strides, strict=True)]
    return sum(min(reach, 0) for reach in reaches), sum(max(reach, 0) for reach in reaches) + 1


def check_rank(shape: Sequence[int]) -> None:
    if len(shape) > RANK_MAX:
        raise InvalidArgumentError(f"a tensor has at most {RANK_MAX} axes, not {len(shape)}")


def broadcast_shapes(*shapes: Lengths) -> Lengths:
    if len(set(shapes)) == 1:
        return shapes[0]
    result = [1] * max(map(len, shapes), default=0)
    for shape in shapes:
        for axis, length in enumerate(shape, len(result) - len(shape)):
            if result[axis] == 1:
                result[axis] = length
            elif length not in (1, result[axis]):
                listed = " and ".join(map(str, shapes))
                raise InvalidArgumentError(f"the shapes {listed} cannot be broadcast together")
    return tuple(result)


def check_broadcast(shape: Lengths, target: Lengths) -> None:
    pairs = zip(reversed(shape), reversed(target), strict=False)
    if len(shape) > len(target) or any(own not in (1, wanted) for own, wanted in pairs):
        raise InvalidArgumentError(f"the shape {shape} cannot be broadcast to {target}")


def broadcast_strides(shape: Lengths, strides: Lengths, target: Lengths) -> Lengths:
    own = [0 if length == 1 else stride for length, stride in zip(shape, strides, strict=True)]
    return (0,) * (len(target) - len(shape)) + tuple(own)


def merge_axes(shape: Lengths, strides: Sequence[Lengths]) -> tuple[list[int], list[list[int]]]:
    """The fewest axes, at least one, that visit each operand's elements in the same order."""
    lengths: list[int] = []
    merged: list[list[int]] = [[] for _ in strides]
    pairs = list(zip(merged, strides, strict=True))
    for axis, length in enumerate(shape):
        if length == 1:
            continue
        if lengths and all(kept[-1] == given[axis] * length for kept, given in pairs):
            lengths[-1] *= length
            for kept, given in pairs:
                kept[-1] = given[axis]
        else:
            lengths.append(length)
            for kept, given in pairs:
                kept.append(given[axis])
    return (lengths, merged) if lengths else ([1], [[1] for _ in strides])


def reshaped_strides(shape: Lengths, strides: Lengths, target: Lengths) -> Lengths | None:
    """None where no view has the target's shape."""
    if is_dense(shape, strides):
        return dense_strides(target)
    lengths, (steps,) = merge_axes(shape, [strides])
    result: list[int] = []
    left = step = 1
    for length in reversed(target):
        if left == 1 and length > 1:
            left, step = lengths.pop(), steps.pop()
        if left % length:
            return None
        result.append(step)
        left, step = left // length, step * length
    return tuple(reversed(result))


def complete_shape(lengths: Lengths, size: int) -> Lengths:
    """Fills in a length of -1, and checks that the shape has so many elements."""
    known = math.prod(length for length in lengths if length != -1)
    shape = tuple(size // (known or 1) if length == -1 else length for length in lengths)
    if lengths.count(-1) > (1 if known else 0) or math.prod(shape) != size:
        raise InvalidArgumentError(f"{size} elements do not fit the shape {lengths}")
    return shape
