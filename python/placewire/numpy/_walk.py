"""Launches the kernels that visit strided elements by walk.cuh."""

import math
import struct
from collections.abc import Sequence
from functools import cache

from .._api.tensor import Tensor
from .._arrays.dtypes import DType
from .._arrays.layout import RANK_MAX, merge_axes
from .._fusion import generators
from .._fusion.launch import launch
from .._fusion.source import c_type, cuda_file, prelude

SKIPPED = -(2**63)
"""An offset that no element has."""

_OPERANDS = 3
_CPU_RUN = 1 << 14
_GPU_BLOCK = 256

Strides = Sequence[int]


def is_on_cpu(x: Tensor) -> bool:
    return generators.is_cpu(x.device)


def spread(threads: int, like: Tensor) -> tuple[int, int]:
    """The grid and the block."""
    block = 1 if is_on_cpu(like) else _GPU_BLOCK
    return -(-threads // block), block


def pack_integers(*numbers: int) -> bytes:
    return struct.pack(f"{len(numbers)}q", *numbers)


@cache
def _source(name: str, dtype: DType | None) -> str:
    typed = f"{prelude(dtype)}\nusing T = {c_type(dtype)};" if dtype else ""
    constants = f"constexpr long long RANK_MAX = {RANK_MAX}, SKIPPED = {SKIPPED + 1}LL - 1;"
    return "\n".join([typed, constants, cuda_file("walk.cuh"), cuda_file(f"{name}.cuh")])


class Walk:
    """A shape, and its strides in up to three arrays."""

    def __init__(self, shape: Sequence[int], *strides: Strides) -> None:
        self.size = math.prod(shape)
        unused = [(0,) * len(shape)] * (_OPERANDS - len(strides))
        self._lengths, self._strides = merge_axes(tuple(shape), [*map(tuple, strides), *unused])

    def launch(
        self,
        name: str,
        dtype: DType | None,
        tensors: Sequence[Tensor],
        *numbers: int,
        written: int = 1,
        run: int | None = None,
    ) -> None:
        """Runs the kernel of `name`.cuh, in which T is the dtype. A thread takes `run` elements."""
        if not self.size:
            return
        run = run or run_for(tensors[0])
        rank = len(self._lengths)
        values = pack_integers(self.size, run, rank)
        for row in self._lengths, *self._strides:
            values += pack_integers(*reversed(row), *[0] * (RANK_MAX - rank))
        values += pack_integers(*numbers)
        grid, block = spread(-(-self.size // run), tensors[0])
        launch(_source(name, dtype), tensors, values, grid=grid, block=block, written=written)


def run_for(x: Tensor, on_gpu: int = 1) -> int:
    return _CPU_RUN if is_on_cpu(x) else on_gpu
