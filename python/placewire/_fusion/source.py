"""Writes the source of a generated kernel, around the skeletons in cuda/."""

from functools import cache
from pathlib import Path
from typing import NamedTuple

from .._arrays.dtypes import DType
from .._arrays.layout import RANK_MAX

TILE = 4096
"""On cpu, the elements of each operand that one loop takes."""
CHUNK = 8 * TILE
"""On cpu, those of a block."""
THREADS = 256
"""On a GPU, those of a block."""

_C_TYPES = {
    "bool": "bool",
    "uint8": "unsigned char",
    "uint16": "unsigned short",
    "uint32": "unsigned int",
    "uint64": "unsigned long long",
    "int8": "signed char",
    "int16": "short",
    "int32": "int",
    "int64": "long long",
    "float16": "float16",
    "bfloat16": "bfloat16",
    "float32": "float",
    "float64": "double",
    "complex64": "complex<float>",
    "complex128": "complex<double>",
}
# Every scalar travels in the widest type of its kind, so that none needs padding.
_SCALAR_TYPES = {
    "b": "long long",
    "i": "long long",
    "u": "unsigned long long",
    "f": "double",
    "c": "struct { double re, im; }",
}


class Reducer(NamedTuple):
    """A reduction, in C++."""

    total_type: str
    identity: str
    combine: str
    """An expression of the totals `a` and `b`."""
    finish: str
    """Statements that set the outputs from the total `a`."""
    total_bytes: int = 16
    """At least the size of a total."""


class Program(NamedTuple):
    """All that a generated kernel's source depends on.

    Outputs, inputs and raws are numbered in that order, and its code knows them as `operand0` and
    so on. A raw is a pointer. `scalar_text` names the scalars.
    """

    name: str
    outputs: tuple[DType, ...]
    inputs: tuple[DType, ...]
    scalars: tuple[DType, ...]
    body: str
    """The statements for position `plw_index` of `plw_size`. A reduction's return a total, and
    their index is along the reduced axes."""
    reducer: Reducer | None = None
    raws: tuple[DType, ...] = ()
    preamble: str = ""
    is_pure: bool = True
    """Whether it touches no memory but the operands' elements at its position."""


def c_type(dtype: str) -> str:
    return _C_TYPES[dtype]


def is_short_float(dtype: DType) -> bool:
    return dtype.kind == "f" and dtype.itemsize == 2


def arithmetic_type(dtype: DType) -> str:
    return "float" if is_short_float(dtype) else c_type(dtype)


def scalar_text(index: int, dtype: DType) -> str:
    member = f"plw_values.scalar{index}"
    if dtype.kind == "c":
        return f"{c_type(dtype)}({member}.re, {member}.im)"
    return f"convert<{c_type(dtype)}>({member})"


@cache
def cuda_file(name: str) -> str:
    text = (Path(__file__).parent / "cuda" / name).read_text()
    return f'#line 1 "{name}"\n{text}'


def prelude(*dtypes: str) -> str:
    """Defines the types of these dtypes. What is not needed would only slow the compile."""
    files = ["types.cuh"]
    if any("float16" in dtype for dtype in dtypes):
        files.append("short_floats.cuh")
    if any("complex" in dtype for dtype in dtypes):
        files.append("complex.cuh")
    return "".join(map(cuda_file, files))


def _numbered(program: Program) -> list[list[tuple[int, str]]]:
    """The number and the type of each output, each input and each raw."""
    groups, first = [], 0
    for dtypes in (program.outputs, program.inputs, program.raws):
        groups.append(list(enumerate(map(c_type, dtypes), first)))
        first += len(dtypes)
    return groups


def strided_count(program: Program) -> int:
    # C++ has no empty arrays.
    return max(len(program.outputs) + len(program.inputs), 1)


def _definitions(program: Program) -> str:
    outputs, inputs, raws = (
        " ".join(f"X({number}, {type_name})" for number, type_name in group)
        for group in _numbered(program)
    )
    macros = {
        "NAME": program.name,
        "OUTPUTS(X)": outputs,
        "INPUTS(X)": inputs,
        "RAWS(X)": raws,
        "STRIDED_COUNT": strided_count(program),
        "IS_PURE": int(program.is_pure),
        "TOTAL_BYTES": program.reducer.total_bytes if program.reducer else 0,
        "RANK_MAX": RANK_MAX,
        "TILE": TILE,
        "CHUNK": CHUNK,
        "THREADS": THREADS,
    }
    lines = [f"#define PLW_{name} {value}" for name, value in macros.items()]
    members = [
        f"{_SCALAR_TYPES[dtype.kind]} scalar{index};" for index, dtype in enumerate(program.scalars)
    ]
    lines.append(f"struct PlwValues {{ {' '.join(members) or 'long long unused;'} }};")
    return "\n".join(lines) + "\n"


def _function(head: str, parameters: list[str], body: str) -> str:
    return f"__device__ __forceinline__ {head}({', '.join(parameters)})\n{{\n{body}\n}}\n"


def _functions(program: Program) -> str:
    outputs, inputs, raws = (
        [f"{type_name} {mark}operand{number}" for number, type_name in group]
        for group, mark in zip(_numbered(program), ("&", "", "*"), strict=True)
    )
    common = ["const PlwValues &plw_values", "long long plw_size"]
    index = "long long plw_index"
    reducer = program.reducer
    if reducer is None:
        parameters = [*common, index, *outputs, *inputs, *raws]
        return _function("void plw_element", parameters, program.body)
    common.append("long long plw_output_count")
    pair = ["const PlwTotal &a", "const PlwTotal &b"]
    return (
        f"using PlwTotal = {reducer.total_type};\n"
        + _function("PlwTotal plw_identity", [], f"return PlwTotal({reducer.identity});")
        + _function("PlwTotal plw_map", [*common, index, *inputs, *raws], program.body)
        + _function("PlwTotal plw_combine", pair, f"return PlwTotal({reducer.combine});")
        + _function("void plw_finish", [*common, "PlwTotal a", *outputs, *raws], reducer.finish)
    )


def source_of(program: Program, uses_tiles: bool) -> str:
    own = f'#line 1 "preamble"\n{program.preamble}\n{_definitions(program)}{_functions(program)}'
    files = ["layout.cuh", "cpu_tiles.cuh" if uses_tiles else "gpu_offsets.cuh"]
    device = "cpu" if uses_tiles else "gpu"
    if program.reducer:
        files += ["reduction.cuh", f"{device}_reduction.cuh"]
    else:
        files.append(f"{device}_elementwise.cuh")
    # The text names the types that it uses.
    head = prelude(own) + cuda_file("functions.cuh")
    if "PLW_VECTOR" in own:
        head += cuda_file(f"{device}_math.cuh")
    return "".join([head, own, *map(cuda_file, files)])
