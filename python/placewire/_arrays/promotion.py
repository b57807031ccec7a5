"""NumPy 2's rules for the dtype of a result. Python's numbers count only by their kind."""

from collections.abc import Iterable
from functools import cache, reduce

from .dtypes import DTYPES, PYTHON_TYPES, DType

_RANKS = {"b": 0, "u": 1, "i": 1, "f": 2, "c": 3}
# A cast to a later kind, or within one, is NumPy's "same_kind".
_KIND_ORDER = "buifc"


def _precision(dtype: DType) -> int:
    """The bytes of the float that is taken to hold its values."""
    if dtype.kind in "fc":
        return real_dtype(dtype).itemsize
    return min(2 * dtype.itemsize, 8)


def real_dtype(dtype: DType) -> DType:
    return DTYPES[f"float{4 * dtype.itemsize}"] if dtype.kind == "c" else dtype


def complex_dtype(dtype: DType) -> DType:
    return promote(dtype, DTYPES["complex64"])


def inexact_dtype(dtype: DType) -> DType:
    """What a function such as `sqrt` gives for it."""
    return dtype if dtype.kind in "fc" else promote(dtype, DTYPES["float16"])


@cache
def promote(first: DType, second: DType) -> DType:
    low, high = sorted((first, second), key=lambda dtype: _KIND_ORDER.index(dtype.kind))
    if low is high or low.kind == "b":
        return high
    if low.kind == high.kind:
        if low.itemsize == high.itemsize:
            # Neither float of 16 bits holds the other.
            return DTYPES["float32"]
        return low if low.itemsize > high.itemsize else high
    if high.kind == "i":
        size = max(2 * low.itemsize, high.itemsize)
        return DTYPES[f"int{8 * size}" if size <= 8 else "float64"]
    if _precision(low) <= _precision(high):
        return high
    return DTYPES[f"float{8 * _precision(low)}" if high.kind == "f" else "complex128"]


def result_dtype(dtypes: Iterable[DType], numbers: Iterable[complex] = ()) -> DType:
    # Promotion is not associative, and NumPy starts with the highest kind.
    ordered = sorted(dtypes, key=lambda dtype: -_RANKS[dtype.kind])
    result = reduce(promote, ordered, DTYPES["bool"])
    for number in numbers:
        default = DTYPES[PYTHON_TYPES[type(number)]]
        if _RANKS[default.kind] > _RANKS[result.kind]:
            result = complex_dtype(result) if result.kind == "f" else default
    return result


def is_same_kind(source: DType, target: DType) -> bool:
    return _KIND_ORDER.index(source.kind) <= _KIND_ORDER.index(target.kind)
