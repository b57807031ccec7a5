"""Dtypes, and how Python holds their elements without NumPy."""

import array
import math
import struct
import sys
from contextlib import suppress
from typing import Any, Literal

from .._core.exports import DTYPE_NAMES
from ..errors import InvalidArgumentError
from .errors import DtypeError, RangeError

DtypeLike = str | type | Any
"""A name such as "float32", one of NumPy's dtypes or scalar types, or a type of Python's."""

Format = Literal["?", "B", "H", "I", "Q", "b", "h", "i", "q", "f", "d"]


# The bits after the point, and the largest exponent.
FLOAT_FORMATS = {
    "float16": (10, 15),
    "bfloat16": (7, 127),
    "float32": (23, 127),
    "float64": (52, 1023),
}


class _Integer(int):
    pass


class _Float(float):
    pass


class _Complex(complex):
    pass


def _rounded(number: float, dtype: str) -> float:
    if dtype == "float64" or not math.isfinite(number):
        return number
    fraction_bits, largest = FLOAT_FORMATS[dtype]
    unit = 2.0 ** (max(math.frexp(number)[1] - 1, 1 - largest) - fraction_bits)
    size = round(abs(number) / unit) * unit
    return math.copysign(size if size < 2.0 ** (largest + 1) else math.inf, number)


def integer_range(dtype: "DType") -> range:
    count = 1 << 8 * dtype.itemsize
    return range(count) if dtype.kind == "u" else range(-count // 2, count // 2)


class DType(str):
    """A dtype is its name, and also equals NumPy's dtype and scalar type of that name."""

    kind: str
    """NumPy's letter: b, u, i, f or c."""
    itemsize: int
    _format: Format
    """What a memoryview holds: the bits of a 16-bit float, and each part of a complex number."""

    @property
    def name(self) -> str:
        return str(self)

    @property
    def type(self) -> "DType":
        """As in NumPy, calling it gives a scalar."""
        return self

    def __call__(self, value: Any = 0) -> Any:
        """A number of Python's that arithmetic takes to be of this dtype, like NumPy's scalars."""
        if hasattr(value, "__array_namespace__") and hasattr(value, "place"):
            # A tensor stays on its device.
            return value.astype(self)
        if self.kind == "b":
            return bool(value)
        number: Any
        if self.kind == "c":
            whole, part = complex(value), DTYPES[f"float{4 * self.itemsize}"]
            number = _Complex(part(whole.real), part(whole.imag))
        elif self.kind == "f":
            number = _Float(_rounded(float(value), self))
        else:
            number = _Integer(value)
            if int(number) not in integer_range(self):
                raise RangeError(f"{value} is out of bounds for {self}")
        number.dtype, number.ndim = self, 0
        return number

    def __eq__(self, other: object) -> bool:
        if isinstance(other, str):
            return str.__eq__(self, other)
        return _name_of(other) == str(self)

    def __ne__(self, other: object) -> bool:
        return not self == other

    __hash__ = str.__hash__

    def __reduce__(self) -> tuple[Any, ...]:
        return check_dtype, (str(self),)


def _define(name: str, kind: str, itemsize: int, format: Format) -> DType:
    dtype = DType(name)
    dtype.kind, dtype.itemsize, dtype._format = kind, itemsize, format
    return dtype


DTYPES: dict[str, DType] = {
    dtype.name: dtype
    for dtype in (
        _define("bool", "b", 1, "?"),
        _define("uint8", "u", 1, "B"),
        _define("uint16", "u", 2, "H"),
        _define("uint32", "u", 4, "I"),
        _define("uint64", "u", 8, "Q"),
        _define("int8", "i", 1, "b"),
        _define("int16", "i", 2, "h"),
        _define("int32", "i", 4, "i"),
        _define("int64", "i", 8, "q"),
        _define("float16", "f", 2, "H"),
        _define("bfloat16", "f", 2, "H"),
        _define("float32", "f", 4, "f"),
        _define("float64", "f", 8, "d"),
        _define("complex64", "c", 8, "f"),
        _define("complex128", "c", 16, "d"),
    )
}

PYTHON_TYPES = {bool: "bool", int: "int64", float: "float64", complex: "complex128"}


def unsupported_dtype(name: str) -> InvalidArgumentError:
    return DtypeError(f"the dtype {name} is not supported; use {', '.join(DTYPES)}")


def _name_of(dtype: object) -> str | None:
    if isinstance(dtype, type) and dtype in PYTHON_TYPES:
        return PYTHON_TYPES[dtype]
    numpy = sys.modules.get("numpy")
    if numpy and isinstance(dtype, type | numpy.dtype):
        # An abstract type, such as numpy.floating, has no dtype.
        with suppress(TypeError):
            return str(numpy.dtype(dtype).name)
    return dtype if isinstance(dtype, str) else None


def check_dtype(dtype: DtypeLike) -> DType:
    if isinstance(dtype, DType):
        return dtype
    if isinstance(dtype, int | tuple | list):
        raise InvalidArgumentError(f"{dtype} is not a dtype; the dtype comes before the shape")
    name = _name_of(dtype)
    if name is None or name not in DTYPES:
        raise unsupported_dtype(str(name or dtype))
    return DTYPES[name]


def dtype_value(dtype: DtypeLike | None) -> int:
    """None is Paddle's undefined dtype."""
    return 0 if dtype is None else DTYPE_NAMES.index(check_dtype(dtype))


def dtype_of_value(value: int) -> DType | None:
    return DTYPES[DTYPE_NAMES[value]] if value else None


class Elements(bytearray):
    """The memory behind a read, which knows the dtype that a memoryview's format cannot say."""

    def __init__(self, size_or_bytes: int | bytes, dtype: str) -> None:
        super().__init__(size_or_bytes)
        self.dtype = dtype


def typed_view(data: Elements | memoryview, dtype: str) -> "memoryview[Any]":
    return memoryview(data).cast(DTYPES[dtype]._format)


def dtype_of_read(view: memoryview) -> str | None:
    """The dtype of what `Tensor.read` gave, or of a slice of it. None for any other view."""
    owner: Any = view.obj
    dtype = str(getattr(owner, "dtype", None))
    if dtype not in DTYPES or view.format != DTYPES[dtype]._format:
        return None
    # A slice of complex numbers' parts may begin with either one.
    is_whole = view.c_contiguous and view.nbytes == memoryview(owner).nbytes
    return dtype if is_whole or not dtype.startswith("complex") else None


def widen_bfloat16(data: bytes | bytearray | memoryview) -> bytearray:
    """A bfloat16 is the high half of a float32."""
    widened = bytearray(2 * len(data))
    widened[2::4] = data[0::2]
    widened[3::4] = data[1::2]
    return widened


def numbers_of(data: bytes | bytearray | memoryview, dtype: str) -> list[Any]:
    if dtype == "float16":
        return list(struct.unpack(f"{len(data) // 2}e", data))
    if dtype == "bfloat16":
        return array.array("f", widen_bfloat16(data)).tolist()
    numbers: list[Any] = memoryview(data).cast(DTYPES[dtype]._format).tolist()
    if dtype.startswith("complex"):
        return list(map(complex, numbers[0::2], numbers[1::2]))
    return numbers
