"""Running sums and products."""

import math
from functools import cache
from typing import Any

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.dtypes import DType, DtypeLike
from .._fusion.launch import launch
from .._fusion.source import c_type, cuda_file, prelude
from ..errors import InvalidArgumentError
from ._arguments import as_tensor, check_axis, deliver
from ._creation import ascontiguousarray, astype, empty, full
from ._dtypes import check_dtype
from ._manipulation import concat, reshape
from ._walk import is_on_cpu, pack_integers, spread

_CPU_WIDTH = 1024
_GPU_THREADS = 1 << 14
_CHUNK_LENGTH_MIN = 128
_IDENTITIES = {"+": 0, "*": 1}


@cache
def _source(dtype: DType, operator: str, width: int) -> str:
    # Signed integers wrap, as NumPy's do.
    operand = "unsigned long long" if dtype.kind in "iu" else "T"
    return f"""{prelude(dtype)}
using T = {c_type(dtype)};
constexpr int WIDTH = {width};
__device__ inline T combine(T a, T b) {{ return (T)(({operand})a {operator} ({operand})b); }}
{cuda_file("scan.cuh")}"""


def _chunk_length(x: Tensor) -> int:
    """`cpu` leaves each line whole, and so rounds just as NumPy does."""
    rows, length, columns = x.shape
    chunks = 1 if is_on_cpu(x) else -(-_GPU_THREADS // (rows * columns))
    return max(-(-length // chunks), _CHUNK_LENGTH_MIN)


def _scan_middle(x: Tensor, operator: str, chunk_length: int) -> Tensor:
    rows, length, columns = x.shape
    chunks = -(-length // chunk_length)
    width = _CPU_WIDTH if is_on_cpu(x) else 1
    grid, block = spread(rows * chunks * -(-columns // width), x)

    def run(shape: tuple[int, ...], totals: Tensor, writes_each: bool) -> Tensor:
        y = empty(shape, x.dtype, device=x.device)
        values = pack_integers(*x.shape, chunk_length, writes_each)
        launch(_source(x.dtype, operator, width), [y, x, totals], values, grid=grid, block=block)
        return y

    totals = x
    if chunks > 1:
        totals = _scan_middle(run((rows, chunks, columns), x, False), operator, chunks)
    return run(x.shape, totals, True)


def _scan(
    x: Tensor, operator: str, axis: int | None, dtype: DtypeLike | None, include_initial: bool
) -> Tensor:
    if axis is None and x.ndim > 1:
        raise InvalidArgumentError(f"the tensor has {x.ndim} axes, so name the one to run along")
    shape = x.shape or (1,)
    axis = check_axis(0 if axis is None else axis, len(shape))
    if dtype is None:
        dtype = {"b": "int64", "i": "int64", "u": "uint64"}.get(x.dtype.kind, x.dtype)
    before, after = shape[:axis], shape[axis + 1 :]
    lines = ascontiguousarray(astype(x, check_dtype(dtype), copy=False))
    lines = reshape(lines, (math.prod(before), shape[axis], math.prod(after)))
    if lines.size:
        lines = _scan_middle(lines, operator, _chunk_length(lines))
    result = reshape(lines, shape)
    if not include_initial:
        return result
    initial = full((*before, 1, *after), _IDENTITIES[operator], dtype=dtype, device=x.device)
    return concat([initial, result], axis=axis)


def cumulative_sum(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DtypeLike | None = None,
    include_initial: bool = False,
) -> Tensor:
    """Running sums along an axis, which only a vector need not name."""
    return _scan(as_tensor(x), "+", axis, dtype, include_initial)


def cumulative_prod(
    x: ArrayLike,
    /,
    *,
    axis: int | None = None,
    dtype: DtypeLike | None = None,
    include_initial: bool = False,
) -> Tensor:
    """Running products along an axis, which only a vector need not name."""
    return _scan(as_tensor(x), "*", axis, dtype, include_initial)


def cumsum(
    a: ArrayLike, axis: int | None = None, dtype: DtypeLike | None = None, out: Any = None
) -> Tensor:
    """Running sums along an axis, or else over the flattened tensor."""
    return deliver(
        cumulative_sum(reshape(a, -1) if axis is None else a, axis=axis, dtype=dtype), out
    )


def cumprod(
    a: ArrayLike, axis: int | None = None, dtype: DtypeLike | None = None, out: Any = None
) -> Tensor:
    """Running products along an axis, or else over the flattened tensor."""
    return deliver(
        cumulative_prod(reshape(a, -1) if axis is None else a, axis=axis, dtype=dtype), out
    )
