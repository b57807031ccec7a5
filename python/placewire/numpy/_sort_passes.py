"""Sorts the rows of a real tensor: by digits on `cpu`, and by merging on a GPU."""

from collections.abc import Sequence
from functools import cache

from .._api.tensor import Tensor
from .._arrays.dtypes import DType, check_dtype
from .._fusion.launch import launch
from .._fusion.source import c_type, cuda_file
from ._creation import empty
from ._walk import is_on_cpu, pack_integers

_INFINITIES = {"float16": 0x7C00, "bfloat16": 0x7F80, "float32": 0xFF << 23, "float64": 0x7FF << 52}

_SORT_SHORT_ROWS, _COUNT_DIGITS, _MOVE_BY_DIGIT = range(3)
_SHORT_ROW = 64
_DIGIT_BITS_MAX = 11
_CHUNK_LENGTH_MIN = 1 << 16
_CHUNKS_PER_CORE = 4

_TILE = 2048
_TILE_THREADS = 512


def _bits_of(dtype: DType) -> DType:
    return check_dtype(f"uint{8 * dtype.itemsize}")


@cache
def _source(name: str, dtype: DType, has_indices: bool) -> str:
    sign = 1 << (8 * dtype.itemsize - 1) if dtype.kind in "if" else 0
    return f"""using Bits = {c_type(_bits_of(dtype))};
constexpr Bits SIGN = {sign}ULL, INFINITE = {_INFINITIES.get(dtype, 0)}ULL;
constexpr bool HAS_INDICES = {int(has_indices)};
constexpr int SHORT_ROW = {_SHORT_ROW}, DIGIT_BITS_MAX = {_DIGIT_BITS_MAX}, TILE = {_TILE};
constexpr int SORT_SHORT_ROWS = {_SORT_SHORT_ROWS}, COUNT_DIGITS = {_COUNT_DIGITS};
{cuda_file("sort_keys.cuh")}
{cuda_file(f"{name}.cuh")}"""


class _Passes:
    """Each reads what the one before wrote, so two pairs of arrays take turns."""

    def __init__(self, name: str, x: Tensor, descending: bool, has_indices: bool) -> None:
        self.length = x.shape[-1]
        self.rows = x.size // self.length
        self.device = x.device
        self.latest = [x.view(_bits_of(x.dtype)), empty(1, "int64", device=x.device)]
        self._source = _source(name, x.dtype, has_indices)
        self._forms = (x.shape, _bits_of(x.dtype)), (x.shape if has_indices else 1, "int64")
        self._descending = descending
        self._is_first = True
        self._spare: list[Tensor] = []

    def launch(
        self, numbers: Sequence[int], grid: int, block: int = 1, scratch: Sequence[Tensor] = ()
    ) -> None:
        self._spare = self._spare or [empty(*form, device=self.device) for form in self._forms]
        written = [*self._spare, *scratch]
        values = pack_integers(self.rows, self.length, self._descending, self._is_first, *numbers)
        tensors = [*written, *self.latest]
        launch(self._source, tensors, values, grid=grid, block=block, written=len(written))

    def turn(self) -> None:
        # The first pass read the caller's tensor, which must stay as it is.
        self.latest, self._spare = self._spare, [] if self._is_first else self.latest
        self._is_first = False


def _sort_by_digits(passes: _Passes, key_bits: int) -> None:
    rows, length = passes.rows, passes.length
    wanted = -(-_CHUNKS_PER_CORE * passes.device.properties.multi_processor_count // rows)
    chunks = max(1, min(wanted, length // _CHUNK_LENGTH_MIN))
    # More digits than a row has elements would cost more to count than they save.
    pass_count = -(-key_bits // min(length.bit_length(), _DIGIT_BITS_MAX))
    digit_bits = -(-key_bits // pass_count)
    counts = empty(rows * chunks << digit_bits if chunks > 1 else 1, "int64", device=passes.device)
    if length <= _SHORT_ROW:
        passes.launch((_SORT_SHORT_ROWS, 1, 0, 0), rows, scratch=[counts])
        passes.turn()
        return
    for shift in range(0, key_bits, digit_bits):
        for step in (_COUNT_DIGITS, _MOVE_BY_DIGIT) if chunks > 1 else (_MOVE_BY_DIGIT,):
            passes.launch((step, chunks, shift, digit_bits), rows * chunks, scratch=[counts])
        passes.turn()


def _sort_by_merging(passes: _Passes) -> None:
    rows, length = passes.rows, passes.length
    width = min(1 << (length - 1).bit_length(), _TILE)
    pieces = rows * -(-length // width)
    passes.launch((0, width), -(-pieces * width // _TILE), _TILE_THREADS)
    passes.turn()
    run = _TILE
    while run < length:
        passes.launch((run, width), pieces, _TILE_THREADS)
        passes.turn()
        run *= 2


def sort_last_axis(x: Tensor, descending: bool, gives_indices: bool) -> Tensor:
    """The values or their indices, for a tensor that is contiguous and not empty."""
    if is_on_cpu(x):
        passes = _Passes("radix_sort", x, descending, gives_indices)
        _sort_by_digits(passes, 8 * x.dtype.itemsize)
    else:
        passes = _Passes("merge_sort", x, descending, gives_indices)
        _sort_by_merging(passes)
    bits, indices = passes.latest
    return indices if gives_indices else bits.view(x.dtype)
