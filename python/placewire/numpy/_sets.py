"""Distinct elements and membership. Results are sorted, and their lengths are waited for."""

from typing import Any, NamedTuple

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._core.waiting import Operation, awaitable, blocking
from ._arguments import as_tensor, as_tensors
from ._creation import astype, empty, full, ones
from ._dtypes import result_type
from ._elementwise import equal, isnan, minimum, not_equal
from ._manipulation import concat, reshape
from ._scans import cumulative_sum
from ._searching import _flatnonzero, searchsorted
from ._sorting import argsort, sort


class UniqueAllResult(NamedTuple):
    values: Tensor
    indices: Tensor
    inverse_indices: Tensor
    counts: Tensor


class UniqueCountsResult(NamedTuple):
    values: Tensor
    counts: Tensor


class UniqueInverseResult(NamedTuple):
    values: Tensor
    inverse_indices: Tensor


def _unique(
    ar: ArrayLike,
    return_index: bool = False,
    return_inverse: bool = False,
    return_counts: bool = False,
    *,
    equal_nan: bool = True,
) -> Operation[Any]:
    """The distinct values, and then each further result that is asked for."""
    x = as_tensor(ar)
    flat = reshape(x, -1)
    order = argsort(flat) if return_index or return_inverse else None
    ordered = sort(flat) if order is None else flat[order]
    is_first = ones(x.size, "bool", device=x.device)
    differs = ordered[1:] != ordered[:-1]
    is_first[1:] = differs & ~isnan(ordered[:-1]) if equal_nan else differs
    starts = yield from _flatnonzero(is_first)

    results = [ordered[starts]]
    if order is not None and return_index:
        results.append(order[starts])
    if order is not None and return_inverse:
        inverse = empty(x.size, "int64", device=x.device)
        inverse[order] = cumulative_sum(is_first) - 1
        results.append(reshape(inverse, x.shape))
    if return_counts:
        bounds = concat([starts, full(1, x.size, dtype="int64", device=x.device)])
        results.append(bounds[1:] - bounds[:-1])
    return tuple(results) if len(results) > 1 else results[0]


def _unique_values(x: ArrayLike, /) -> Operation[Tensor]:
    """The distinct values. Each NaN is one."""
    values: Tensor = yield from _unique(x, equal_nan=False)
    return values


def _unique_counts(x: ArrayLike, /) -> Operation[UniqueCountsResult]:
    """The distinct values, and how often each comes."""
    return UniqueCountsResult(*(yield from _unique(x, return_counts=True, equal_nan=False)))


def _unique_inverse(x: ArrayLike, /) -> Operation[UniqueInverseResult]:
    """The distinct values, and the index of each element among them."""
    return UniqueInverseResult(*(yield from _unique(x, return_inverse=True, equal_nan=False)))


def _unique_all(x: ArrayLike, /) -> Operation[UniqueAllResult]:
    """The distinct values, where each first comes, each element's index in them, and the counts."""
    return UniqueAllResult(*(yield from _unique(x, True, True, True, equal_nan=False)))


unique = blocking(_unique)
unique_async = awaitable(_unique)
unique_values = blocking(_unique_values)
unique_values_async = awaitable(_unique_values)
unique_counts = blocking(_unique_counts)
unique_counts_async = awaitable(_unique_counts)
unique_inverse = blocking(_unique_inverse)
unique_inverse_async = awaitable(_unique_inverse)
unique_all = blocking(_unique_all)
unique_all_async = awaitable(_unique_all)


def isin(
    element: ArrayLike, test_elements: ArrayLike, assume_unique: bool = False, invert: bool = False
) -> Tensor:
    """Whether each element is among the others. It does not wait."""
    x, members = as_tensors(element, test_elements)
    if not members.size:
        return full(x.shape, bool(invert), dtype="bool", device=x.device)
    members = sort(astype(members, result_type(x.dtype, members.dtype), copy=False), axis=None)
    nearest = members[minimum(searchsorted(members, x), members.size - 1)]
    return not_equal(nearest, x) if invert else equal(nearest, x)
