"""Plans the launches of elementwise and reducing programs. All of it is for `Link.enqueue`."""

import math
import struct
from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

from .._api.context import Context
from .._arrays.dtypes import DTYPES, DType
from .._arrays.layout import RANK_MAX, Lengths, Region, is_dense, merge_axes
from .launch import Launch, submit
from .source import CHUNK, THREADS, TILE, Program, source_of

# For each position of a tile. More would not fit a thread's 512 KiB of local arrays.
_TILE_BYTES_MAX = 120
_DENSE_BITS = 63
_GPU_BLOCKS_MAX = 1 << 16
# A reduction is split until it has about so many blocks. No figure of the device comes into it,
# so that a sum rounds alike on every machine of a kind.
_CPU_BLOCKS = 64
_GPU_BLOCKS = 1024
_CPU_LANES = 64
# A shorter part would spend as long on its totals in scratch memory as on its elements.
_CPU_PART_ROWS = 256
_GPU_ELEMENTS_PER_THREAD = 16
# Fewer neighbouring elements than this are not worth a loop, or a warp, of their own.
_SHORT_ROW = 32


class Arguments(NamedTuple):
    """What a program is run on."""

    outputs: Sequence[Region]
    inputs: Sequence[Region]
    scalars: bytes
    raws: Sequence[Region] = ()
    are_outputs_new: bool = False


class _Plan(NamedTuple):
    """PlwPlan, of cuda/reduction.cuh."""

    output_count: int
    reduced_count: int
    output_step: int
    reduced_step: int
    width: int
    depth: int
    part_length: int
    groups_per_block: int


def _ceiling(dividend: int, divisor: int) -> int:
    return -(-dividend // divisor)


def _power_of_two(least: int) -> int:
    return 1 << max(least - 1, 0).bit_length()


def is_cpu(context: Context) -> bool:
    """There a block is best one thread, which loops over many elements."""
    return context.properties.backend == "cpu"


def uses_tiles(context: Context, program: Program) -> bool:
    size = sum(dtype.itemsize for dtype in program.outputs + program.inputs)
    size += program.reducer.total_bytes + 4 if program.reducer else 0
    return is_cpu(context) and size <= _TILE_BYTES_MAX


@lru_cache(maxsize=1024)
def _pack_layout(shape: Lengths, strides: tuple[Lengths, ...]) -> bytes:
    """PlwLayout, of cuda/layout.cuh."""
    lengths, merged = merge_axes(shape, strides or [(0,) * len(shape)])
    dense = sum(is_dense(lengths, own) << k for k, own in enumerate(merged[:_DENSE_BITS]))
    padding = [0] * (RANK_MAX - len(lengths))
    fields = [math.prod(shape), len(lengths), dense]
    for row in (lengths, *merged):
        fields += row + padding
    return struct.pack(f"<{len(fields)}q", *fields)


def _in_strips(shape: Lengths, strides: tuple[Lengths, ...]) -> tuple[Lengths, tuple[Lengths, ...]]:
    """Walks down strips of the last axis if an operand is transposed, to reuse its cache lines."""
    is_transposed = any(abs(own[-1]) >= _SHORT_ROW and 1 in map(abs, own[:-1]) for own in strides)
    width = next((width for width in range(32, 7, -1) if shape[-1] % width == 0), None)
    if not (is_transposed and width and len(shape) < RANK_MAX):
        return shape, strides
    return (shape[-1] // width, *shape[:-1], width), tuple(
        (own[-1] * width, *own) for own in strides
    )


def _submit(context: Context, program: Program, is_tiled: bool, call: Launch) -> None:
    submit(context, (program, is_tiled), partial(source_of, program, is_tiled), call)


def _overwritten(arguments: Arguments) -> int:
    return len(arguments.outputs) if arguments.are_outputs_new else 0


def allocate(context: Context, dtype: DType, shape: Lengths) -> Region:
    return context.zeros(dtype, shape)._region()


def run_elementwise(
    context: Context, program: Program, shape: Lengths, arguments: Arguments
) -> None:
    strided = [*arguments.outputs, *arguments.inputs]
    strides = tuple(region.strides_as(shape) for region in strided)
    size = math.prod(shape)
    is_tiled = uses_tiles(context, program)
    if is_tiled and program.is_pure and program.inputs and size > CHUNK:
        shape, strides = _in_strips(shape, strides)
    layout = _pack_layout(shape, strides)
    grid = _ceiling(size, CHUNK) if is_tiled else min(_ceiling(size, THREADS), _GPU_BLOCKS_MAX)
    call = Launch(
        grid,
        1 if is_tiled else THREADS,
        [*strided, *arguments.raws],
        layout + (arguments.scalars or bytes(8)),
        _overwritten(arguments),
    )
    _submit(context, program, is_tiled, call)


def _plan_reduction(outputs: int, reduced: int, by_rows: bool, is_tiled: bool) -> _Plan:
    """`by_rows` is for a layout in which each output's elements have consecutive positions."""
    if is_tiled:
        width = 1 if by_rows else min(outputs, TILE)
        depth = max(min(_CPU_LANES // width, reduced), 1)
        wanted_blocks, least_length = _CPU_BLOCKS, max(_ceiling(CHUNK, width), _CPU_PART_ROWS)
    else:
        if by_rows:
            depth = min(_power_of_two(reduced // 4), THREADS)
        else:
            depth = min(_power_of_two(reduced), THREADS // min(_power_of_two(outputs), _SHORT_ROW))
        width = THREADS // depth
        wanted_blocks, least_length = _GPU_BLOCKS, depth * _GPU_ELEMENTS_PER_THREAD
    parts = max(wanted_blocks // _ceiling(outputs, width), 1)
    part_length = max(_ceiling(reduced, parts), least_length)
    groups_per_block = _ceiling(CHUNK, width * max(reduced, 1)) if is_tiled else 1
    steps = (reduced, 1) if by_rows else (1, outputs)
    return _Plan(outputs, reduced, *steps, width, depth, part_length, groups_per_block)


def run_reduction(
    context: Context,
    program: Program,
    shape: Lengths,
    axes: Lengths,
    arguments: Arguments,
    walk: Sequence[int],
) -> None:
    """The outputs are dense. `walk` has the axes from the slowest to the fastest.

    The operands' strides have no say in the order of a sum, or fusion would change its rounding.
    """
    assert program.reducer
    kept = [axis for axis in range(len(shape)) if axis not in axes]
    outputs = math.prod(shape[axis] for axis in kept)
    reduced = math.prod(shape[axis] for axis in axes)
    if outputs == 0:
        return
    last = next((axis for axis in reversed(walk) if shape[axis] > 1), None)
    by_rows = outputs == 1 or (last in axes and reduced >= _SHORT_ROW)
    walked = [axis for axis in walk if axis in axes]
    order = [*kept, *walked] if by_rows else [*walked, *kept]

    def ordered(values: Lengths) -> Lengths:
        return tuple(values[axis] for axis in order)

    strides = [(0,) * len(shape)] * len(arguments.outputs)
    strides += [ordered(region.strides_as(shape)) for region in arguments.inputs]
    is_tiled = uses_tiles(context, program)
    plan = _plan_reduction(outputs, reduced, by_rows, is_tiled)
    groups = _ceiling(outputs, plan.width)
    parts = max(_ceiling(reduced, plan.part_length), 1)

    # With one part, the kernel uses neither.
    tickets = partials = arguments.outputs[0]
    if parts > 1:
        tickets_bytes = 16 * _ceiling(groups, 4)
        size = tickets_bytes + parts * outputs * program.reducer.total_bytes
        tickets = allocate(context, DTYPES["uint8"], (size,))
        partials = tickets._replace(offset=tickets_bytes)
    layout = _pack_layout(ordered(shape), tuple(strides))
    call = Launch(
        (_ceiling(groups, plan.groups_per_block), parts),
        1 if is_tiled else THREADS,
        [*arguments.outputs, *arguments.inputs, *arguments.raws, tickets, partials],
        layout + struct.pack("<8q", *plan) + (arguments.scalars or bytes(8)),
        _overwritten(arguments),
    )
    _submit(context, program, is_tiled, call)
