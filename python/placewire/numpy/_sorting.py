"""Every sort is stable, and puts NaNs last."""

from collections.abc import Sequence

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._core.checks import check_choice
from ..errors import InvalidArgumentError
from ._arguments import as_integers, as_tensor, check_axis
from ._creation import ascontiguousarray, astype, empty
from ._elementwise import imag, isnan, real
from ._manipulation import moveaxis, reshape
from ._sort_passes import sort_last_axis
from ._taking import take_along_axis

_KINDS = ("quicksort", "mergesort", "heapsort", "stable")


def _order_complex(x: Tensor, descending: bool) -> Tensor:
    """By real parts and then imaginary ones, after NumPy's order of which parts are NaN."""
    nans = 2 * astype(isnan(real(x)), "uint8") + isnan(imag(x))
    order = _sort_real(imag(x), descending, True)
    for key, is_descending in (real(x), descending), (nans, False):
        order = take_along_axis(order, _sort_real(take_along_axis(key, order), is_descending, True))
    return order


def _sort_real(x: Tensor, descending: bool, gives_indices: bool) -> Tensor:
    return sort_last_axis(ascontiguousarray(x), bool(descending), gives_indices)


def _sort(
    data: ArrayLike, axis: int | None, kind: str | None, descending: bool, gives_indices: bool
) -> Tensor:
    if kind is not None:
        check_choice(kind, "kind", _KINDS)
    x = as_tensor(data)
    if axis is None or (gives_indices and not x.ndim):
        x = reshape(x, -1)
    axis = check_axis(-1 if axis is None else axis, x.ndim)
    if not x.size:
        return empty(x.shape, "int64" if gives_indices else x.dtype, device=x.device)
    rows = moveaxis(x, axis, -1)
    if x.dtype.kind != "c":
        result = _sort_real(rows, descending, gives_indices)
    else:
        order = _order_complex(rows, descending)
        result = order if gives_indices else take_along_axis(rows, order)
    return ascontiguousarray(moveaxis(result, -1, axis))


def sort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Tensor:
    """A copy that is sorted along an axis, or flattened for None. It is always stable."""
    return _sort(x, axis, kind, descending, False)


def argsort(
    x: ArrayLike,
    /,
    axis: int | None = -1,
    kind: str | None = None,
    *,
    descending: bool = False,
    stable: bool | None = True,
) -> Tensor:
    """The indices that sort along an axis. Equal elements always keep their order."""
    return _sort(x, axis, kind, descending, True)


def _check_kth(ordered: Tensor, kth: int | Sequence[int], axis: int | None) -> Tensor:
    length = ordered.shape[axis or 0]
    for place in as_integers(kth, "kth"):
        if not -length <= place < length:
            raise InvalidArgumentError(f"kth is {place}, and the axis has the length {length}")
    return ordered


def partition(x: ArrayLike, /, kth: int | Sequence[int], axis: int | None = -1) -> Tensor:
    """A whole sort, which is a partition at every place."""
    return _check_kth(sort(x, axis), kth, axis)


def argpartition(x: ArrayLike, /, kth: int | Sequence[int], axis: int | None = -1) -> Tensor:
    return _check_kth(argsort(x, axis), kth, axis)
