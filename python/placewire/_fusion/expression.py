"""Elementwise expressions, and the statements that compute one."""

import struct
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from .._arrays.dtypes import DType, integer_range
from .._arrays.errors import RangeError
from .._arrays.layout import Region
from .source import c_type, is_short_float, scalar_text


class Constant(NamedTuple):
    """Its value is an argument of the kernel, and no part of the source."""

    dtype: DType
    packed: bytes


class Step:
    """One operation. `code` is a C++ expression, with {0} and so on for the operands."""

    __slots__ = ("code", "dtype", "is_costly", "operands", "stored", "was_launched")

    def __init__(
        self, dtype: DType, code: str, operands: Sequence["Node"], is_costly: bool = False
    ) -> None:
        self.dtype = dtype
        self.code = code
        self.operands = operands
        self.is_costly: bool = is_costly or any(
            isinstance(operand, Step) and operand.is_costly for operand in operands
        )
        """Whether computing it again would take longer than reading it."""
        self.stored: Region | None = None
        self.was_launched = False
        """Whether a kernel has had it as a part."""

    def note_stored(self, region: Region) -> None:
        """Expressions that have this step now read its values instead."""
        self.stored, self.operands, self.is_costly = region, (), False


Node = Region | Constant | Step


class Statements(NamedTuple):
    code: str
    result: str
    inputs: list[Region]
    constants: list[Constant]

    @property
    def input_dtypes(self) -> tuple[DType, ...]:
        return tuple(region.dtype for region in self.inputs)

    @property
    def scalar_dtypes(self) -> tuple[DType, ...]:
        return tuple(constant.dtype for constant in self.constants)

    @property
    def scalars(self) -> bytes:
        return b"".join(constant.packed for constant in self.constants)


def constant(number: complex, dtype: DType) -> Constant:
    """Converts as an assignment does, but an integer dtype must hold the whole part."""
    if dtype.kind == "c":
        return Constant(dtype, struct.pack("<2d", number.real, number.imag))
    if dtype.kind == "f":
        return Constant(dtype, struct.pack("<d", float(number.real)))
    integer = int(bool(number) if dtype.kind == "b" else number.real)
    if integer not in integer_range(dtype):
        raise RangeError(f"{number} is out of bounds for {dtype}")
    return Constant(dtype, integer.to_bytes(8, "little", signed=dtype.kind != "u"))


def cast(node: Node, dtype: DType) -> Node:
    return node if node.dtype is dtype else Step(dtype, "{0}", [node])


def _resolved(node: Node) -> Node:
    return node.stored if isinstance(node, Step) and node.stored else node


def _identity(node: Node) -> object:
    # Equal constants stay apart, or their values would decide the source.
    return node if isinstance(node, Region) else id(node)


def _gather(node: Node, found: dict[object, Node]) -> None:
    # As a closure it would be a reference cycle, which would keep the operands' memory.
    node = _resolved(node)
    if _identity(node) not in found:
        for operand in node.operands if isinstance(node, Step) else ():
            _gather(operand, found)
        found[_identity(node)] = node


def nodes_of(root: Node) -> list[Node]:
    """Each comes once, and after its operands."""
    found: dict[object, Node] = {}
    _gather(root, found)
    return list(found.values())


def regions_of(root: Node) -> Iterator[Region]:
    return (node for node in nodes_of(root) if isinstance(node, Region))


def repeated_parts(root: Step) -> list[Step]:
    """The largest parts that some kernel has computed already, without storing them."""
    if root.was_launched:
        return []
    steps = [node for node in nodes_of(root) if isinstance(node, Step) and not node.was_launched]
    parts = (_resolved(operand) for step in steps for operand in step.operands)
    return [part for part in parts if isinstance(part, Step) and part.was_launched]


def statements_of(root: Node) -> Statements:
    """For a program with one output. Each step rounds to its dtype, as it would in memory."""
    names: dict[object, str] = {}
    lines: list[str] = []
    inputs: list[Region] = []
    constants: list[Constant] = []
    for node in nodes_of(root):
        if isinstance(node, Region):
            inputs.append(node)
            value = f"operand{len(inputs)}"
        elif isinstance(node, Constant):
            value = scalar_text(len(constants), node.dtype)
            constants.append(node)
        else:
            node.was_launched = True
            operands = [names[_identity(_resolved(operand))] for operand in node.operands]
            value = f"convert<{c_type(node.dtype)}>({node.code.format(*operands)})"
        name = f"value{len(lines)}"
        lines.append(f"const {c_type(node.dtype)} {name} = {value};\n")
        names[_identity(node)] = f"float({name})" if is_short_float(node.dtype) else name
    return Statements("".join(lines), f"value{len(lines) - 1}", inputs, constants)
