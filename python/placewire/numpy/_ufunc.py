"""The mechanism of elementwise functions: from a table's row to a lazy tensor."""

import inspect
import math
from collections.abc import Callable, Mapping
from typing import Any

from .._api.operators import namespace
from .._api.tensor import Tensor
from .._arrays.dtypes import DTYPES, DType, DtypeLike, integer_range
from .._arrays.errors import DtypeError
from .._arrays.promotion import inexact_dtype, is_same_kind, result_dtype
from .._core.checks import check_choice
from .._fusion import lazy
from ..errors import InvalidArgumentError
from ._arguments import Axes, Operands, as_operands, as_tensors, check_out, deliver
from ._dtypes import check_dtype
from ._protocols import refusal

BOOL = DTYPES["bool"]

# The functions that do the work of a ufunc's method.
_METHODS = {
    ("add", "reduce"): "sum",
    ("multiply", "reduce"): "prod",
    ("maximum", "reduce"): "max",
    ("minimum", "reduce"): "min",
    ("logical_and", "reduce"): "all",
    ("logical_or", "reduce"): "any",
    ("add", "accumulate"): "cumsum",
    ("multiply", "accumulate"): "cumprod",
}


def same(dtype: DType) -> DType:
    return dtype


def truth(dtype: DType) -> DType:
    return BOOL


def select(condition: Any, chosen: Any, otherwise: Any) -> Tensor:
    operands = as_operands(condition, chosen, otherwise)
    dtype = operands.common_dtype(first=1)
    return lazy.apply("{0} ? {1} : {2}", dtype, operands.values, [BOOL, dtype, dtype])


class Ufunc:
    """An elementwise function, which takes `out`, `where`, `dtype` and `casting` as NumPy's do."""

    def __init__(
        self,
        name: str,
        arity: int,
        codes: Mapping[str, str],
        *,
        takes: Callable[[DType], DType] = same,
        gives: Callable[[DType], DType] = same,
        is_costly: bool = False,
    ) -> None:
        """`codes` has C++ for a dtype's name, or for letters of kinds such as "iu".

        From the operands' common dtype, `takes` gives the one that they are converted to. From
        that, `gives` gives the result's.
        """
        self.__name__ = name
        self.nin = arity
        self._codes = {
            dtype: codes.get(dtype, code)
            for dtype in DTYPES.values()
            for kinds, code in codes.items()
            if kinds not in DTYPES and dtype.kind in kinds
        }
        self._takes = takes
        self._gives = gives
        self._is_costly = is_costly

    @property
    def __signature__(self) -> inspect.Signature:
        _, *options = inspect.signature(self.__call__).parameters.values()
        names = ["x"] if self.nin == 1 else ["x1", "x2"]
        operands = [inspect.Parameter(name, inspect.Parameter.POSITIONAL_ONLY) for name in names]
        return inspect.Signature([*operands, *options])

    def __repr__(self) -> str:
        return f"<placewire.numpy.{self.__name__}>"

    def __call__(
        self,
        *arguments: Any,
        out: Any = None,
        where: Any = True,
        dtype: DtypeLike | None = None,
        casting: str = "same_kind",
    ) -> Tensor:
        if len(arguments) == self.nin + 1 and out is None:
            arguments, out = arguments[:-1], arguments[-1]
        if len(arguments) != self.nin:
            raise DtypeError(f"{self.__name__} takes {self.nin} operands, not {len(arguments)}")
        check_choice(casting, "casting", ("same_kind", "unsafe"))
        operands = as_operands(*arguments)
        common = operands.common_dtype()
        if self._takes is inexact_dtype and common.kind in "iu" and all(operands.dtypes):
            # Each integer becomes a float by itself, so int8 and uint8 give float16.
            common = result_dtype(inexact_dtype(own) for own in operands.dtypes if own)
        if dtype is None:
            result = self._apply(operands, self._takes(common))
        else:
            result = self._apply_as(operands, common, check_dtype(dtype), casting)
        if where is not True:
            if out is None:
                raise InvalidArgumentError("`where` needs `out`, for the elements that it skips")
            target = check_out(out, result.dtype, casting)
            result = select(where, lazy.converted(result, target.dtype), target)
        return deliver(result, out, casting, may_broadcast=True)

    def outer(self, x1: Any, x2: Any, /, **options: Any) -> Tensor:
        left, right = as_tensors(x1, x2)
        return self(left.reshape(left.shape + (1,) * right.ndim), right, **options)

    def reduce(self, x: Any, /, axis: Axes = 0, **options: Any) -> Tensor:
        return self._along("reduce", x, axis, options)

    def accumulate(self, x: Any, /, axis: int = 0, **options: Any) -> Tensor:
        return self._along("accumulate", x, axis, options)

    def at(self, x: Tensor, key: Any, values: Any, /) -> None:
        """Like `x[key] += values`, but an index that is repeated counts each time."""
        if self.__name__ not in ("add", "subtract"):
            raise refusal(f"{self.__name__}.at", ", where only add and subtract have it")
        namespace("._advanced_indexing").add_items(x, key, values, self.__name__ == "subtract")

    def _along(self, method: str, x: Any, axis: Axes, options: dict[str, Any]) -> Tensor:
        if (self.__name__, method) not in _METHODS:
            raise refusal(f"{self.__name__}.{method}", ", since placewire.numpy lacks it")
        given = {key: value for key, value in options.items() if value is not None}
        result: Tensor = getattr(namespace(), _METHODS[self.__name__, method])(x, axis, **given)
        return result

    def _apply(self, operands: Operands, dtype: DType) -> Tensor:
        if dtype not in self._codes:
            raise DtypeError(f"{self.__name__} does not take {dtype}")
        code, dtypes = self._codes[dtype], [dtype] * self.nin
        return lazy.apply(code, self._gives(dtype), operands.values, dtypes, self._is_costly)

    def _apply_as(self, operands: Operands, common: DType, wanted: DType, casting: str) -> Tensor:
        dtype = self._takes(common)
        if self._gives(dtype) is not wanted:
            dtype = wanted
        if self._gives(dtype) is not wanted or not (
            casting == "unsafe" or is_same_kind(common, dtype)
        ):
            raise DtypeError(f"{self.__name__} of {common} cannot give {wanted}")
        return self._apply(operands, dtype)


class Comparison(Ufunc):
    """It compares integers exactly, also those that no one dtype holds."""

    def __init__(self, name: str, symbol: str) -> None:
        super().__init__(name, 2, {"biufc": f"{{0}} {symbol} {{1}}"}, gives=truth)
        self._symbol = symbol

    def _apply(self, operands: Operands, dtype: DType) -> Tensor:
        values, dtypes = operands
        kinds = "".join(own.kind if own else "-" for own in dtypes)
        if dtype.kind == "f" and kinds in ("iu", "ui"):
            signed = kinds.index("i")
            # A negative number is beneath every unsigned one.
            beneath = ("-1", "0") if signed == 0 else ("0", "-1")
            code = f"{{{signed}}} < 0 ? {self._symbol.join(beneath)} : "
            code += f"(unsigned long long){{0}} {self._symbol} (unsigned long long){{1}}"
            return lazy.apply(code, BOOL, values, [own or dtype for own in dtypes])
        for index, value in enumerate(values):
            if dtype.kind in "iu" and type(value) is int and value not in integer_range(dtype):
                values[index], dtype = math.inf if value > 0 else -math.inf, DTYPES["float64"]
        return super()._apply(operands, dtype)


class Power(Ufunc):
    def _apply(self, operands: Operands, dtype: DType) -> Tensor:
        exponent = operands.values[1]
        if dtype.kind in "iu" and isinstance(exponent, int) and exponent < 0:
            raise InvalidArgumentError("integers cannot be raised to negative integer powers")
        return super()._apply(operands, dtype)


def mathematical(name: str, arity: int = 1, kinds: str = "fc", code: str = "") -> Ufunc:
    """By default the C++ function of the same name. Integers become floats."""
    operands = "{0}" if arity == 1 else "{0}, {1}"
    codes = {kinds: code or f"{name}({operands})"}
    return Ufunc(name, arity, codes, takes=inexact_dtype, is_costly=True)
