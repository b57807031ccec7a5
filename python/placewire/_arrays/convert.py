"""Turns a user's data into a dtype, a shape and little-endian bytes in row-major order."""

import array
import itertools
import struct
import sys
from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

from .._core.checks import mistyped
from .._core.link import Link
from .._core.values import pack_scalars, plain_number
from ..errors import InvalidArgumentError
from .dtypes import (
    DTYPES,
    PYTHON_TYPES,
    check_dtype,
    dtype_of_read,
    dtype_value,
    numbers_of,
    unsupported_dtype,
)

ArrayLike = Any
"""Anything with the buffer protocol, DLPack or NumPy's interface, a number, or nested lists."""

_FORMAT_FAMILIES = {
    **dict.fromkeys("bhilqn", "int"),
    **dict.fromkeys("BHILQN", "uint"),
    **dict.fromkeys("efd", "float"),
    **dict.fromkeys(("Zf", "Zd", "F", "D"), "complex"),
}
_NUMBERS_PER_CALL = 1 << 14
_RANK_MAX = 32


class HostArray(NamedTuple):
    dtype: str
    shape: tuple[int, ...]
    data: memoryview


def contiguous_bytes(view: memoryview) -> memoryview:
    """It copies only if it must."""
    return view.cast("B") if view.c_contiguous and view.nbytes else memoryview(view.tobytes())


def dtype_of_view(view: memoryview) -> str:
    code = view.format.lstrip("@=<>!")
    if code == "?":
        return "bool"
    if code not in _FORMAT_FAMILIES:
        raise unsupported_dtype(f"of the buffer format {view.format!r}")
    return f"{_FORMAT_FAMILIES[code]}{8 * view.itemsize}"


def _swap_bytes(data: memoryview, dtype: str) -> memoryview:
    unsigned_by_size = {1: "B", 2: "H", 4: "I", 8: "Q"}
    parts = array.array(unsigned_by_size[struct.calcsize(DTYPES[dtype]._format)])
    parts.frombytes(data)
    parts.byteswap()
    return contiguous_bytes(memoryview(parts))


def _read_buffer(view: memoryview) -> HostArray:
    dtype = dtype_of_view(view)
    data = contiguous_bytes(view)
    if view.format[0] in ">!":
        data = _swap_bytes(data, dtype)
    return HostArray(dtype, view.shape or (), data)


def _unwrap(data: ArrayLike) -> ArrayLike:
    """The NumPy array behind what only NumPy can read, such as a pandas column or a picture."""
    numpy = sys.modules.get("numpy")
    if not numpy or isinstance(data, numpy.ndarray | numpy.generic) or hasattr(data, "__dlpack__"):
        return data
    has_interface = hasattr(data, "__array__") or hasattr(data, "__array_interface__")
    return numpy.asarray(data) if has_interface else data


def _read_typed(data: ArrayLike) -> HostArray | None:
    """None for Python's own numbers and lists."""
    if isinstance(data, memoryview) and data.ndim == 1 and (read := dtype_of_read(data)):
        return HostArray(read, (data.nbytes // DTYPES[read].itemsize,), contiguous_bytes(data))
    # NumPy's dates and strings have no buffer, or one that passes for bytes.
    if hasattr(getattr(data, "dtype", None), "kind"):
        if hasattr(data, "mask") and data.mask.any():
            raise InvalidArgumentError("a tensor has no mask; give the array's filled() instead")
        if check_dtype(data.dtype.name) == "bfloat16":
            return _read_buffer(memoryview(data.view("uint16")))._replace(dtype="bfloat16")
    try:
        view = memoryview(data)
    except TypeError:
        if not hasattr(data, "__dlpack__"):
            return None
        # Loading ctypes' functions is slow in Pyodide, and few programs come here.
        from .dlpack import read_dlpack

        dtype, shape, elements = read_dlpack(data)
        return HostArray(dtype, shape, memoryview(elements))
    return _read_buffer(view)


def _is_list(value: object) -> bool:
    is_array = getattr(value, "ndim", 0) > 0 and hasattr(value, "__iter__")
    return is_array or isinstance(value, list | tuple | range | array.array)


def _flatten(data: ArrayLike) -> tuple[tuple[int, ...], Sequence[Any]]:
    shape: list[int] = []
    level = [data]
    while level and _is_list(level[0]):
        length = len(level[0])
        if len(shape) == _RANK_MAX or not all(
            _is_list(row) and len(row) == length for row in level
        ):
            raise InvalidArgumentError("the nested lists do not form a rectangular array")
        shape.append(length)
        level = list(itertools.chain.from_iterable(level))
    return tuple(shape), level


def _infer_dtype(numbers: Sequence[Any]) -> str:
    """The dtype that NumPy's scalars all share, or else the widest of Python's kinds among them."""
    dtypes = {getattr(number, "dtype", None) for number in numbers}
    if len(dtypes) == 1 and (name := getattr(dtypes.pop(), "name", "")) in DTYPES:
        return name
    kinds = {type(plain_number(number)) for number in numbers}
    widest_first = (name for kind, name in reversed(PYTHON_TYPES.items()) if kind in kinds)
    return next(widest_first, "float64")


def _encode(link: Link, numbers: Sequence[Any], dtype: str) -> memoryview:
    """By the core's rules: an integer dtype takes only what it holds exactly."""
    encoded = bytearray()
    for first in range(0, len(numbers), _NUMBERS_PER_CALL):
        some = numbers[first : first + _NUMBERS_PER_CALL]
        if dtype != "bool":
            some = [int(number) if isinstance(number, bool) else number for number in some]
        block = pack_scalars(some, "element {}".format, first)
        block.is_result = True
        link.call("convertValues", dtype_value(dtype), block, len(some), first)
        encoded += block.data[: len(some) * DTYPES[dtype].itemsize]
    return memoryview(encoded)


def _read_plain(link: Link, data: ArrayLike, dtype: str | None) -> HostArray:
    if not _is_list(data) and plain_number(data) is None:
        raise mistyped("the data", "an array, a number or a list of numbers", data)
    shape, numbers = _flatten(data)
    dtype = dtype or _infer_dtype(numbers)
    return HostArray(dtype, shape, _encode(link, numbers, dtype))


def read_converting(link: Link, data: ArrayLike, dtype: str | None) -> HostArray:
    """An array keeps its own dtype unless another is asked for."""
    data = _unwrap(data)
    typed = _read_typed(data)
    if typed is None:
        return _read_plain(link, data, dtype)
    if dtype is None or dtype == typed.dtype:
        return typed
    if isinstance(data, memoryview) and _may_hold(data, dtype):
        raise InvalidArgumentError(
            f"this memoryview may hold numbers of {typed.dtype} or the bytes of {dtype}; give its "
            f'tolist() for the numbers, or use context.array(data).view("{dtype}") for the bytes'
        )
    numpy = sys.modules.get("numpy")
    is_real_to_float = dtype.startswith("float") and "complex" not in typed.dtype
    if numpy and isinstance(data, numpy.ndarray) and is_real_to_float:
        # NumPy rounds as the core does, and much faster. The core names what is out of range.
        with suppress(FloatingPointError), numpy.errstate(all="ignore", over="raise"):
            return _read_buffer(memoryview(data.astype(dtype)))
    return HostArray(dtype, typed.shape, _encode(link, numbers_of(typed.data, typed.dtype), dtype))


def _may_hold(view: memoryview, dtype: str) -> bool:
    """Whether it has the format that a read of the dtype has, and is not known to be of another."""
    return view.format == DTYPES[dtype]._format and dtype_of_read(view) in (None, dtype)


def check_rows(what: str, given: Sequence[int], shape: Sequence[int]) -> None:
    """Elements keep their indices only in rows like the tensor's. Either side may be flat."""
    own, wanted = ([length for length in axes if length != 1] for axes in (given, shape))
    row = own[1:]
    if 0 not in own and len(wanted) > 1 and row and row != wanted[1:][-len(row) :]:
        raise InvalidArgumentError(
            f"{what} has the shape {list(given)}, and the tensor has {list(shape)}; give it that "
            "shape, or make it flat"
        )


def read_exactly(link: Link, data: ArrayLike, dtype: str) -> HostArray:
    """An array must have the dtype already, or be a memoryview such as `Tensor.read` gives."""
    typed = _read_typed(_unwrap(data))
    if typed is None:
        return _read_plain(link, data, dtype)
    is_as_read = isinstance(data, memoryview) and _may_hold(data, dtype)
    if typed.dtype != dtype and not is_as_read:
        raise InvalidArgumentError(f"the data is {typed.dtype}, and the tensor is {dtype}")
    return typed


def writable_bytes(target: ArrayLike, dtype: str, shape: Sequence[int]) -> memoryview:
    """The bytes of an array that a read is to fill, from a tensor of this dtype and shape."""
    expected = f"a writable, contiguous, little-endian array of {dtype}"
    try:
        view = memoryview(target)
    except (TypeError, ValueError):
        raise mistyped("into", expected, target) from None
    has_dtype = dtype_of_view(view) == dtype or view.format == DTYPES[dtype]._format
    if view.readonly or not view.c_contiguous or view.format[0] in ">!" or not has_dtype:
        raise InvalidArgumentError(f"into must be {expected}")
    if view.format != DTYPES[dtype]._format or not dtype.startswith("complex"):
        check_rows("into", view.shape or (), shape)
    return view.cast("B") if view.nbytes else memoryview(bytearray())
