"""Lays Python's objects out as the core's plw_value. The core converts them from there."""

import numbers
import struct
from collections.abc import Callable, Sequence
from types import SimpleNamespace
from typing import Any

from ..errors import InvalidArgumentError
from .abi import Block
from .checks import UINT64_MAX, check_instance, mistyped
from .exports import KINDS, UNION_OFFSET, VALUE_SIZE
from .link import Link
from .resource import Resource
from .scope import OpenRecording

Scalar = complex | Any
"""A bool, an int, a float, a complex number or one of NumPy's scalars."""

_INT64_MIN = -(2**63)
# By NumPy's kinds.
_PYTHON_TYPES: dict[str, Callable[[Any], complex]] = {
    "b": bool,
    "i": int,
    "u": int,
    "f": float,
    "c": complex,
}

Kind = SimpleNamespace(**KINDS)
_BOOL, _INT, _UINT, _REAL, _COMPLEX, TENSOR, LIST, BYTES, VARIABLE = (
    struct.Struct(f"i{UNION_OFFSET - 4}x{union}")
    for union in ("?", "q", "Q", "d", "dd", "PQ", "PPN", "PN", "I")
)


class Variable:
    """A number that each replay gives anew: a scalar argument, a fill's value or a view's row."""

    def __init__(self, recording: OpenRecording, name: str, index: int) -> None:
        self.name = name
        self._recording = recording
        self._index = index

    def __repr__(self) -> str:
        return f"Variable({self.name!r})"


def variable_index(link: Link, variable: Variable) -> int:
    if check_instance(variable, Variable, "the variable")._recording is not link.recording:
        raise InvalidArgumentError(f"{variable!r} is for use inside its own recording")
    return variable._index


def kind_of_numpy_scalar(value: Any) -> str | None:
    """An array without axes counts too, but not a tensor, whose value is on the server."""
    if getattr(value, "ndim", None) != 0 or isinstance(value, Resource):
        return None
    return getattr(getattr(value, "dtype", None), "kind", None)


def plain_number(value: Any) -> complex | None:
    """Python's own number for a value, or None if it is no number."""
    if type(value) in (int, float, bool, complex):
        number: complex = value
        return number
    if kind := kind_of_numpy_scalar(value):
        python_type = _PYTHON_TYPES.get(kind)
        return python_type(value) if python_type else None
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real):
        return float(value)
    return complex(value) if isinstance(value, numbers.Complex) else None


def write_scalar(data: bytearray, at: int, value: object) -> bool:
    """False if the value is no number that the core can take."""
    number = plain_number(value)
    if isinstance(number, bool):
        _BOOL.pack_into(data, at, Kind.BOOL, number)
    elif isinstance(number, float):
        _REAL.pack_into(data, at, Kind.REAL, number)
    elif isinstance(number, int):
        if not _INT64_MIN <= number <= UINT64_MAX:
            return False
        layout, kind = (_INT, Kind.INT) if number < 0 else (_UINT, Kind.UINT)
        layout.pack_into(data, at, kind, number)
    elif number is not None:
        _COMPLEX.pack_into(data, at, Kind.COMPLEX, number.real, number.imag)
    return number is not None


def pack_scalars(values: Sequence[object], describe: Callable[[int], str], first: int = 0) -> Block:
    """`describe` names a value by its index, which counts from `first`."""
    block = Block(bytearray(len(values) * VALUE_SIZE))
    for index, value in enumerate(values):
        if not write_scalar(block.data, index * VALUE_SIZE, value):
            raise mistyped(describe(first + index), "a number of at most 64 bits", value)
    return block


def pack_fill_value(link: Link, value: object) -> Block:
    if not isinstance(value, Variable):
        return pack_scalars([value], lambda _: "the value")
    block = Block(bytearray(VALUE_SIZE))
    VARIABLE.pack_into(block.data, 0, Kind.VARIABLE, variable_index(link, value))
    return block
