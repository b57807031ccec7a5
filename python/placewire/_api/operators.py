"""A tensor's operators, methods and protocols, each of which is a function of `placewire.numpy`."""

import importlib
import numbers
import operator
from collections.abc import Callable, Iterator
from functools import cache
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast

from .._arrays.errors import DtypeError
from ..errors import InvalidArgumentError

if TYPE_CHECKING:
    from .devices import Device
    from .tensor import Tensor

Method = Callable[..., "Tensor"]

_API_VERSIONS = (None, "2021.12", "2022.12", "2023.12", "2024.12")


@cache
def namespace(part: str = "") -> Any:
    """It lies above this folder, and a program that does no arithmetic never loads it."""
    return importlib.import_module(f"placewire.numpy{part}")


def _is_operand(value: object) -> bool:
    # NumPy's way for a class to say that it handles the operators itself.
    if getattr(value, "__array_ufunc__", True) is None:
        return False
    is_plain = isinstance(value, Operators | numbers.Complex | list | tuple | range)
    return is_plain or hasattr(value, "__array__")


def _method(name: str) -> Method:
    def method(self: "Tensor", *arguments: Any, **options: Any) -> "Tensor":
        return cast("Tensor", getattr(namespace(), name)(self, *arguments, **options))

    method.__name__ = name
    method.__doc__ = f"`placewire.numpy.{name}` of this tensor."
    return method


def _unary(name: str) -> Callable[[Any], "Tensor"]:
    return lambda self: getattr(namespace(), name)(self)


def _binary(name: str) -> Callable[[Any, Any], Any]:
    def method(self: "Tensor", other: Any, /) -> Any:
        return getattr(namespace(), name)(self, other) if _is_operand(other) else NotImplemented

    return method


def _three_forms(name: str) -> tuple[Callable[[Any, Any], Any], ...]:
    """Plain, reflected and in place."""

    def reflected(self: "Tensor", other: Any, /) -> Any:
        return getattr(namespace(), name)(other, self) if _is_operand(other) else NotImplemented

    def in_place(self: "Tensor", other: Any, /) -> Any:
        if not _is_operand(other):
            return NotImplemented
        result = getattr(namespace(), name)(self, other)
        # NumPy's scalars never change. But a replay can carry a value on only in place.
        if self._is_scalar and self._link.recording is None:
            return result
        return namespace("._arguments").deliver(result, self)

    return _binary(name), reflected, in_place


class Operators:
    """A base of `Tensor`."""

    __add__, __radd__, __iadd__ = _three_forms("add")
    __sub__, __rsub__, __isub__ = _three_forms("subtract")
    __mul__, __rmul__, __imul__ = _three_forms("multiply")
    __truediv__, __rtruediv__, __itruediv__ = _three_forms("divide")
    __floordiv__, __rfloordiv__, __ifloordiv__ = _three_forms("floor_divide")
    __mod__, __rmod__, __imod__ = _three_forms("remainder")
    __pow__, __rpow__, __ipow__ = _three_forms("pow")
    __and__, __rand__, __iand__ = _three_forms("bitwise_and")
    __or__, __ror__, __ior__ = _three_forms("bitwise_or")
    __xor__, __rxor__, __ixor__ = _three_forms("bitwise_xor")
    __lshift__, __rlshift__, __ilshift__ = _three_forms("bitwise_left_shift")
    __rshift__, __rrshift__, __irshift__ = _three_forms("bitwise_right_shift")
    __matmul__, __rmatmul__, __imatmul__ = _three_forms("matmul")
    __divmod__, __rdivmod__ = _three_forms("divmod")[:2]

    __eq__ = _binary("equal")
    __ne__ = _binary("not_equal")
    __lt__ = _binary("less")
    __le__ = _binary("less_equal")
    __gt__ = _binary("greater")
    __ge__ = _binary("greater_equal")

    __neg__ = _unary("negative")
    __pos__ = _unary("positive")
    __abs__ = _unary("abs")
    __invert__ = _unary("bitwise_invert")
    __copy__ = _unary("copy")

    all = _method("all")
    any = _method("any")
    argmax = _method("argmax")
    argmin = _method("argmin")
    argsort = _method("argsort")
    astype = _method("astype")
    clip = _method("clip")
    conj = conjugate = _method("conj")
    copy = _method("copy")
    cumprod = _method("cumprod")
    cumsum = _method("cumsum")
    diagonal = _method("diagonal")
    dot = _method("dot")
    max = _method("max")
    mean = _method("mean")
    min = _method("min")
    nonzero = _method("nonzero")
    prod = _method("prod")
    ravel = _method("ravel")
    repeat = _method("repeat")
    round = _method("round")
    searchsorted = _method("searchsorted")
    squeeze = _method("squeeze")
    std = _method("std")
    sum = _method("sum")
    swapaxes = _method("swapaxes")
    take = _method("take")
    trace = _method("trace")
    var = _method("var")

    T = property(_unary("transpose"), doc="A view with the axes reversed.")
    mT = property(_unary("matrix_transpose"), doc="A view with the last two axes swapped.")  # noqa: N815
    real = property(_unary("real"), lambda self, value: self.real.__setitem__(..., value))
    imag = property(_unary("imag"), lambda self, value: self.imag.__setitem__(..., value))

    def reshape(self, *shape: Any, **options: Any) -> "Tensor":
        """A view with another shape if there is one, and else a copy. One length may be -1."""
        lengths = [shape] if len(shape) > 1 else shape
        return cast("Tensor", namespace().reshape(self, *lengths, **options))

    def transpose(self, *axes: Any) -> "Tensor":
        """A view with the axes in this order, or reversed."""
        order = axes[0] if len(axes) == 1 else axes or None
        return cast("Tensor", namespace().transpose(self, order))

    def flatten(self, order: str = "C") -> "Tensor":
        """A copy with one axis."""
        return cast("Tensor", namespace().reshape(self, -1, order, copy=True))

    def sort(self, axis: int = -1, **options: Any) -> None:
        """Sorts in place."""
        self[...] = namespace().sort(self, axis=operator.index(axis), **options)

    def to_device(self, device: "Device", /, *, stream: None = None) -> "Tensor":
        """Itself if it is there, and else a copy."""
        if stream is not None:
            raise InvalidArgumentError("to_device takes no stream; use copy_from, which does")
        return cast("Tensor", namespace().asarray(self, device=device))

    def __getitem__(self, key: Any, /) -> "Tensor":
        return cast("Tensor", namespace("._indexing").get_items(self, key))

    def __setitem__(self, key: Any, value: Any, /) -> None:
        namespace("._indexing").set_items(self, key, value)

    def __len__(self: Any) -> int:
        if not self.shape:
            raise DtypeError("a tensor without axes has no length")
        return int(self.shape[0])

    def __iter__(self) -> Iterator["Tensor"]:
        return map(self.__getitem__, range(len(self)))

    def __contains__(self, value: Any) -> bool:
        return _is_operand(value) and bool((self == value).any())

    def __hash__(self: Any) -> int:
        """A scalar's is its value's, so that `set(labels)` is right. Others go by identity."""
        return hash(self.item()) if self._is_scalar else object.__hash__(self)

    def __deepcopy__(self, memo: object) -> "Tensor":
        return self.copy()

    def __bool__(self: Any) -> bool:
        if self.size != 1:
            raise InvalidArgumentError(
                f"a tensor of the shape {self.shape} is neither true nor false; use any() or all()"
            )
        return bool(self.item())

    def __int__(self: Any) -> int:
        return int(self.item())

    def __float__(self: Any) -> float:
        return float(self.item())

    def __complex__(self: Any) -> complex:
        return complex(self.item())

    def __round__(self: Any, decimals: int | None = None) -> Any:
        """Without `decimals`, one number gives an integer of Python's."""
        if decimals is None and not self.shape:
            return round(self.item())
        return self.round(decimals or 0)

    def __index__(self: Any) -> int:
        if self.shape or self.dtype.kind not in "iu":
            raise DtypeError(f"only a tensor of one integer and no axes is an index, not {self!r}")
        return int(self.item())

    def __format__(self: Any, specification: str) -> str:
        return format(self.item(), specification) if specification else str(self)

    def __array_namespace__(self, /, *, api_version: str | None = None) -> ModuleType:
        if api_version not in _API_VERSIONS:
            raise InvalidArgumentError(f"version {api_version!r} of the Array API is not supported")
        return cast(ModuleType, namespace())

    def __array_ufunc__(self, ufunc: Any, method: str, *inputs: Any, **options: Any) -> Any:
        return namespace("._protocols").run_ufunc(ufunc, method, inputs, options)

    def __array_function__(self, function: Any, types: Any, arguments: Any, options: Any) -> Any:
        return namespace("._protocols").run_function(function, arguments, options)
