"""Lays a launch's arguments out as the core's values, which it matches to the signature."""

import array
import ctypes
import math
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._arrays.convert import read_converting
from .._arrays.dtypes import dtype_of_read, numbers_of
from .._core.abi import POINTER, Block
from .._core.checks import encode_text, mistyped
from .._core.exports import LIST_NAMES_OFFSET, UNION_OFFSET, VALUE_SIZE
from .._core.link import Link
from .._core.resource import foreign_error
from .._core.values import (
    BYTES,
    LIST,
    TENSOR,
    VARIABLE,
    Kind,
    Variable,
    kind_of_numpy_scalar,
    variable_index,
    write_scalar,
)
from ..errors import InvalidArgumentError
from .tensor import Tensor, nest

# Past what the core takes. It stops a list that holds itself.
_NESTING_MAX = 32
# No kernel's parameters hold more.
_ELEMENTS_MAX = 1 << 15


def _members_of_numpy(record: Any) -> dict[str, Any] | list[Any]:
    names = record.dtype.names
    members = {name: _numpy_member(record, name) for name in names}
    # NumPy makes these up for a dtype such as "f4,i4".
    is_unnamed = all(name == f"f{index}" for index, name in enumerate(names))
    return list(members.values()) if is_unnamed else members


def _numpy_member(record: Any, name: str) -> Any:
    dtype, offset, *_ = record.dtype.fields[name]
    # A string's value lacks its trailing zeros.
    is_text = dtype.base.kind == "S"
    return record.tobytes()[offset : offset + dtype.itemsize] if is_text else record[name]


def _members_of_ctypes(structure: ctypes.Structure) -> dict[str, Any]:
    members: dict[str, Any] = {}
    for kind in reversed(type(structure).__mro__):
        for name, member_type, *_ in vars(kind).get("_fields_", ()):
            value = getattr(structure, name)
            if member_type is ctypes.c_char:
                value = int.from_bytes(value, "little", signed=True)
            elif isinstance(value, bytes):
                value = value.ljust(ctypes.sizeof(member_type), b"\0")
            elif isinstance(value, ctypes._Pointer) and not value:
                value = None
            members[name] = value
    return members


def _is_bytes(value: object) -> bool:
    if isinstance(value, memoryview):
        return value.format in ("B", "c") and dtype_of_read(value) in (None, "uint8")
    if isinstance(value, ctypes.Array):
        return value._type_ is ctypes.c_char
    return isinstance(value, bytes | bytearray | ctypes.Union)


def _is_array(value: object) -> bool:
    is_buffer = isinstance(value, memoryview | array.array | ctypes.Array)
    return is_buffer or hasattr(value, "__dlpack__")


class ArgumentPacker:
    """For one launch."""

    def __init__(self, link: Link, kernel_name: str, type_of: Callable[[int], str]) -> None:
        """`type_of` gives the type of a pointer parameter by its position, and else nothing."""
        self._link = link
        self._kernel_name = kernel_name
        self._type_of = type_of
        self._block = Block()
        # The argument's position, and then the members that lead to the value in hand.
        self._path: list[int | str] = []

    def pack(self, values: Sequence[object]) -> Block:
        self._write_items(values, range(len(values)))
        return self._block

    def _write_items(self, items: Sequence[object], keys: Sequence[int | str]) -> int:
        if len(self._path) > _NESTING_MAX:
            del self._path[1:]
            raise InvalidArgumentError(f"{self._what()} is nested too deeply")
        start = self._block.append(bytes(len(items) * VALUE_SIZE))
        for index, item in enumerate(items):
            self._path.append(keys[index])
            self._write(start + index * VALUE_SIZE, item)
            self._path.pop()
        return start

    def _write(self, at: int, value: Any) -> None:
        data = self._block.data
        if isinstance(value, Tensor):
            if value._link is not self._link:
                raise foreign_error(value._link, self._what())
            self._check_tensor(value)
            TENSOR.pack_into(data, at, Kind.TENSOR, 0, value._id)
        elif value is None or write_scalar(data, at, value):
            return
        elif isinstance(value, Variable):
            VARIABLE.pack_into(data, at, Kind.VARIABLE, variable_index(self._link, value))
        elif isinstance(value, list | tuple):
            self._write_list(at, Kind.LIST, self._write_items(value, range(len(value))), len(value))
        elif isinstance(value, Mapping):
            self._write_members(at, value)
        elif _is_bytes(value):
            self._write_bytes(at, bytes(value))
        elif isinstance(value, ctypes.Structure):
            self._write_record(at, _members_of_ctypes(value), bytes(value))
        elif kind_of_numpy_scalar(value) == "V" and value.dtype.names:
            self._write_record(at, _members_of_numpy(value), value.tobytes())
        elif kind_of_numpy_scalar(value) == "V":
            self._write_bytes(at, value.tobytes())
        elif _is_array(value):
            self._write_array(at, value)
        else:
            expected = "a Tensor, None, a number of at most 64 bits, or a struct's members or bytes"
            raise mistyped(self._what(), expected, value)

    def _check_tensor(self, tensor: Tensor) -> None:
        if not tensor._is_contiguous:
            tensor._check_contiguous(self._what())
        if tensor._is_element and not self._type_of(int(self._path[0])).startswith("const "):
            raise InvalidArgumentError(
                f"{self._what()} is a copy of one element, as x[i] is in NumPy, so a write to it "
                "would be lost; pass the view x[i, ...] instead"
            )

    def _write_list(self, at: int, kind: int, items: int, count: int) -> None:
        LIST.pack_into(self._block.data, at, kind, items, 0, count)
        self._block.pointers.append(at + UNION_OFFSET)

    def _write_bytes(self, at: int, raw: bytes) -> None:
        BYTES.pack_into(self._block.data, at, Kind.BYTES, self._block.append(raw), len(raw))
        self._block.pointers.append(at + UNION_OFFSET)

    def _write_members(self, at: int, members: Mapping[str, object]) -> None:
        block = self._block
        names = block.append(bytes(len(members) * POINTER.size))
        for index, name in enumerate(members):
            text = block.append(encode_text(name, f"each member's name in {self._what()}"))
            POINTER.pack_into(block.data, names + index * POINTER.size, text)
            block.pointers.append(names + index * POINTER.size)
        items = self._write_items(list(members.values()), list(members))
        LIST.pack_into(block.data, at, Kind.LIST, items, names, len(members))
        block.pointers += (at + UNION_OFFSET, at + LIST_NAMES_OFFSET)

    def _write_record(self, at: int, members: object, raw: bytes) -> None:
        """The core takes the members, or the bytes for a type whose members it cannot know."""
        forms = self._block.append(bytes(2 * VALUE_SIZE))
        self._write(forms, members)
        self._write_bytes(forms + VALUE_SIZE, raw)
        self._write_list(at, Kind.RECORD, forms, 2)

    def _write_array(self, at: int, value: Any) -> None:
        size = math.prod(value.shape) if hasattr(value, "shape") else len(value)
        if size > _ELEMENTS_MAX or self._type_of(int(self._path[0])):
            raise InvalidArgumentError(
                f"{self._what()} is an array on this computer; copy it to the device first, with "
                "context.array(...)"
            )
        if isinstance(value, ctypes.Array):
            self._write_record(at, list(value), bytes(value))
        elif getattr(getattr(value, "dtype", None), "kind", None) == "V":
            self._write_record(at, list(value), value.tobytes())
        else:
            dtype, shape, data = read_converting(self._link, value, None)
            self._write_record(at, nest(numbers_of(data, dtype), shape), bytes(data))

    def _what(self) -> str:
        position, *members = self._path
        steps = [f"{'member' if isinstance(key, str) else 'element'} {key}" for key in members]
        return ": ".join([f"argument {int(position) + 1} of {self._kernel_name}", *steps])
