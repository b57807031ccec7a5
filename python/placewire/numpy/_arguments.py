"""What the functions of this package take: tensors, numbers, devices, axes and `out`."""

import operator
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from .._api.connect import default_session
from .._api.context import Context
from .._api.devices import Device
from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.dtypes import DType, check_dtype
from .._arrays.errors import AxisError, DtypeError
from .._arrays.promotion import is_same_kind, result_dtype
from .._core.values import plain_number
from .._fusion import lazy
from .._fusion.launch import common_context
from ..errors import InvalidArgumentError

Axes = int | Sequence[int] | None


class Operands(NamedTuple):
    """Tensors, of which there is at least one, and Python's numbers."""

    values: list[lazy.Operand]
    dtypes: list[DType | None]
    """None for a number that came without one, and so counts only by its kind."""

    def common_dtype(self, first: int = 0) -> DType:
        pairs = list(zip(self.values, self.dtypes, strict=True))[first:]
        numbers: list[Any] = [value for value, dtype in pairs if dtype is None]
        return result_dtype([dtype for _, dtype in pairs if dtype], numbers)


def context_of(device: Device | None) -> Context:
    return device if isinstance(device, Context) else default_session().context(device)


def _first_context(values: Iterable[object]) -> Context | None:
    for value in values:
        if isinstance(value, Tensor):
            return value.device
        if isinstance(value, list | tuple) and value and (found := _first_context(value[:1])):
            return found
    return None


def as_tensor(value: ArrayLike, context: Context | None = None) -> Tensor:
    """What is not a tensor yet is uploaded, to the context or the current device."""
    if isinstance(value, Tensor):
        return value
    # That module depends on this one.
    from ._creation import asarray

    return asarray(value, device=context)


def as_tensors(*values: ArrayLike) -> list[Tensor]:
    """They are on one device, which is that of the first tensor."""
    context = _first_context(values)
    tensors = [as_tensor(value, context) for value in values]
    if tensors:
        common_context(tensors)
    return tensors


def dtype_of(value: object) -> DType | None:
    """Of a tensor or one of NumPy's scalars."""
    dtype = getattr(value, "dtype", None)
    return None if dtype is None else check_dtype(dtype)


def as_operands(*given: ArrayLike) -> Operands:
    context = _first_context(given)
    values: list[lazy.Operand] = []
    dtypes = []
    for value in given:
        number = None if isinstance(value, Tensor) else plain_number(value)
        values.append(as_tensor(value, context) if number is None else number)
        dtypes.append(dtype_of(values[-1] if number is None else value))
    operands = Operands(values, dtypes)
    if not any(isinstance(value, Tensor) for value in values):
        values[0] = first = as_tensor(given[0])
        dtypes[0] = first.dtype
    return operands


def as_integer(value: Any, what: str) -> int:
    try:
        return operator.index(value)
    except TypeError:
        raise DtypeError(f"{what} must be an integer, not {type(value).__name__}") from None


def as_integers(values: Any, what: str) -> tuple[int, ...]:
    """Takes one, or several."""
    is_several = isinstance(values, Iterable) and getattr(values, "ndim", 1) > 0
    return tuple(as_integer(value, what) for value in (values if is_several else [values]))


def check_axis(axis: int, ndim: int) -> int:
    index = as_integer(axis, "an axis")
    if not -ndim <= index < ndim:
        raise AxisError(f"axis {index} is out of bounds for a tensor of {ndim} dimensions")
    return index % ndim


def check_axes(axes: Axes, ndim: int) -> tuple[int, ...]:
    """None stands for them all."""
    if axes is None:
        return tuple(range(ndim))
    checked = tuple(check_axis(axis, ndim) for axis in as_integers(axes, "an axis"))
    if len(set(checked)) < len(checked):
        raise InvalidArgumentError(f"an axis is repeated in {axes}")
    return checked


def check_out(out: object, dtype: DType, casting: str = "same_kind") -> Tensor:
    target = out[0] if isinstance(out, tuple) and len(out) == 1 else out
    if not isinstance(target, Tensor):
        raise DtypeError(
            f"the result is on the device, and cannot be written into a {type(target).__name__}; "
            "download it with numpy()"
        )
    if casting != "unsafe" and not is_same_kind(dtype, target.dtype):
        raise DtypeError(f"a result of {dtype} cannot be written into {target.dtype}; use astype")
    return target


def as_result(new: Tensor) -> Tensor:
    """Without axes it stands for one of NumPy's scalars."""
    new._is_scalar = not new.shape
    return new


def deliver(
    result: Tensor, out: object, casting: str = "same_kind", may_broadcast: bool = False
) -> Tensor:
    """Gives a function's new result or, where it was given `out`, writes it there."""
    if out is None:
        return as_result(result)
    target = check_out(out, result.dtype, casting)
    if target.shape != result.shape and not may_broadcast:
        raise InvalidArgumentError(
            f"a result of the shape {result.shape} cannot be written into {target.shape}"
        )
    lazy.assign(target, result, is_temporary=True)
    return target
