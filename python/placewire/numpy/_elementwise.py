"""The table of elementwise functions. The C++ is that of _fusion/cuda/."""

import math
from typing import Any

from .._api.tensor import Tensor
from .._arrays.dtypes import DTYPES, DType, integer_range
from .._arrays.promotion import inexact_dtype, real_dtype
from ..errors import InvalidArgumentError
from ._arguments import as_operands, as_tensor, as_tensors, deliver
from ._creation import astype, zeros_like
from ._dtypes import finfo
from ._ufunc import Comparison, Power, Ufunc, mathematical, select, truth


def _number(dtype: DType) -> DType:
    return DTYPES["int8"] if dtype.kind == "b" else dtype


def _quotient(dtype: DType) -> DType:
    return dtype if dtype.kind in "fc" else DTYPES["float64"]


def _arithmetic(symbol: str) -> dict[str, str]:
    return {
        "iu": f"plw::wrapping({{0}}) {symbol} plw::wrapping({{1}})",
        "fc": f"{{0}} {symbol} {{1}}",
    }


def _rounding(name: str) -> Ufunc:
    return Ufunc(name, 1, {"biu": "{0}", "f": f"{name}({{0}})"})


def _inexact(name: str, arity: int, codes: dict[str, str]) -> Ufunc:
    return Ufunc(name, arity, codes, takes=inexact_dtype)


def _vectorised(name: str) -> Ufunc:
    codes = {"f": f"PLW_VECTOR({name})({{0}})", "c": f"{name}({{0}})"}
    return Ufunc(name, 1, codes, takes=inexact_dtype, is_costly=True)


def _test(name: str, otherwise: str, joined_by: str) -> Ufunc:
    parts = f"{name}({{0}}.re) {joined_by} {name}({{0}}.im)"
    return Ufunc(name, 1, {"biu": otherwise, "f": f"{name}({{0}})", "c": parts}, gives=truth)


# Arithmetic

add = Ufunc("add", 2, {"b": "{0} | {1}", **_arithmetic("+")})
subtract = Ufunc("subtract", 2, _arithmetic("-"))
multiply = Ufunc("multiply", 2, {"b": "{0} & {1}", **_arithmetic("*")})
divide = Ufunc("divide", 2, {"fc": "{0} / {1}"}, takes=_quotient)
floor_divide = Ufunc(
    "floor_divide", 2, {"iuf": "plw::floor_divide({0}, {1})"}, takes=_number, is_costly=True
)
remainder = Ufunc(
    "remainder", 2, {"iuf": "plw::remainder({0}, {1})"}, takes=_number, is_costly=True
)
fmod = Ufunc(
    "fmod",
    2,
    {"iu": "{1} == 0 || plw::is_minus_one({1}) ? 0 : {0} % {1}", "f": "fmod({0}, {1})"},
    takes=_number,
    is_costly=True,
)
pow = Power(
    "pow",
    2,
    {"iu": "plw::integer_power({0}, {1})", "f": "plw::power({0}, {1})", "c": "pow({0}, {1})"},
    takes=_number,
)
square = Ufunc(
    "square", 1, {"iu": "plw::wrapping({0}) * plw::wrapping({0})", "fc": "{0} * {0}"}, takes=_number
)
reciprocal = Ufunc(
    "reciprocal",
    1,
    {"iu": "{0} == 1 || plw::is_minus_one({0}) ? {0} : 0", "fc": "1 / {0}"},
    takes=_number,
)
negative = Ufunc("negative", 1, {"iu": "0 - plw::wrapping({0})", "fc": "-{0}"})
positive = Ufunc("positive", 1, {"iufc": "{0}"})
abs = Ufunc(
    "abs",
    1,
    {"bu": "{0}", "i": "{0} < 0 ? 0 - plw::wrapping({0}) : {0}", "f": "fabs({0})", "c": "abs({0})"},
    gives=real_dtype,
)
fabs = _inexact("fabs", 1, {"f": "fabs({0})"})
sign = Ufunc(
    "sign",
    1,
    {
        "u": "{0} != 0",
        "i": "({0} > 0) - ({0} < 0)",
        "f": "is_nan({0}) ? {0} : ({0} > 0) - ({0} < 0)",
        "c": "direction({0})",
    },
)
conj = Ufunc("conj", 1, {"iuf": "{0}", "c": "conj({0})"}, takes=_number)
maximum = Ufunc("maximum", 2, {"biufc": "plw::maximum({0}, {1})"})
minimum = Ufunc("minimum", 2, {"biufc": "plw::minimum({0}, {1})"})
fmax = Ufunc("fmax", 2, {"biufc": "{0} >= {1} || is_nan({1}) ? {0} : {1}"})
fmin = Ufunc("fmin", 2, {"biufc": "{0} <= {1} || is_nan({1}) ? {0} : {1}"})

# Powers, logarithms and angles

sqrt = _inexact("sqrt", 1, {"fc": "sqrt({0})"})
cbrt = mathematical("cbrt", kinds="f")
exp = _vectorised("exp")
exp2 = mathematical("exp2")
expm1 = mathematical("expm1")
log = _vectorised("log")
log1p = mathematical("log1p")
log2 = mathematical("log2")
log10 = mathematical("log10")
logaddexp = mathematical("logaddexp", 2, "f", "plw::log_add_exp({0}, {1})")
hypot = mathematical("hypot", 2, "f")
sin = _vectorised("sin")
cos = _vectorised("cos")
tan = mathematical("tan")
asin = mathematical("asin")
acos = mathematical("acos")
atan = mathematical("atan")
atan2 = mathematical("atan2", 2, "f")
sinh = mathematical("sinh")
cosh = mathematical("cosh")
tanh = _vectorised("tanh")
asinh = mathematical("asinh")
acosh = mathematical("acosh")
atanh = mathematical("atanh")
deg2rad = _inexact("deg2rad", 1, {"f": f"{{0}} * {math.pi / 180}"})
rad2deg = _inexact("rad2deg", 1, {"f": f"{{0}} * {180 / math.pi}"})

# The form of floats

floor = _rounding("floor")
ceil = _rounding("ceil")
trunc = _rounding("trunc")
rint = _inexact("rint", 1, {"f": "rint({0})", "c": "decltype({0})(rint({0}.re), rint({0}.im))"})
copysign = _inexact("copysign", 2, {"f": "copysign({0}, {1})"})
nextafter = _inexact(
    "nextafter",
    2,
    {
        "f": "nextafter({0}, {1})",
        "float16": "plw::next_short_float(float16({0}), {1})",
        "bfloat16": "plw::next_short_float(bfloat16({0}), {1})",
    },
)
signbit = Ufunc("signbit", 1, {"bu": "false", "i": "{0} < 0", "f": "signbit({0})"}, gives=truth)
isnan = _test("isnan", "false", "||")
isinf = _test("isinf", "false", "||")
isfinite = _test("isfinite", "true", "&&")

# Comparisons, logic and bits

equal = Comparison("equal", "==")
not_equal = Comparison("not_equal", "!=")
less = Comparison("less", "<")
less_equal = Comparison("less_equal", "<=")
greater = Comparison("greater", ">")
greater_equal = Comparison("greater_equal", ">=")
logical_and = Ufunc("logical_and", 2, {"b": "{0} & {1}"}, takes=truth)
logical_or = Ufunc("logical_or", 2, {"b": "{0} | {1}"}, takes=truth)
logical_xor = Ufunc("logical_xor", 2, {"b": "{0} != {1}"}, takes=truth)
logical_not = Ufunc("logical_not", 1, {"b": "!{0}"}, takes=truth)
bitwise_and = Ufunc("bitwise_and", 2, {"biu": "{0} & {1}"})
bitwise_or = Ufunc("bitwise_or", 2, {"biu": "{0} | {1}"})
bitwise_xor = Ufunc("bitwise_xor", 2, {"biu": "{0} ^ {1}"})
bitwise_invert = Ufunc("bitwise_invert", 1, {"b": "!{0}", "iu": "~{0}"})
bitwise_left_shift = Ufunc("left_shift", 2, {"iu": "plw::shift_left({0}, {1})"}, takes=_number)
bitwise_right_shift = Ufunc("right_shift", 2, {"iu": "plw::shift_right({0}, {1})"}, takes=_number)

# NumPy's other names

absolute = abs
arccos, arcsin, arctan, arctan2 = acos, asin, atan, atan2
arccosh, arcsinh, arctanh = acosh, asinh, atanh
bitwise_not = invert = bitwise_invert
conjugate = conj
degrees, radians = rad2deg, deg2rad
left_shift, right_shift = bitwise_left_shift, bitwise_right_shift
mod = remainder
power = pow
true_divide = divide

# Functions that are made of those


def divmod(x1: Any, x2: Any, /) -> tuple[Tensor, Tensor]:
    return floor_divide(x1, x2), remainder(x1, x2)


def where(condition: Any, x1: Any = None, x2: Any = None, /) -> Any:
    """`x1` where the condition holds, and else `x2`. With the condition alone it is `nonzero`."""
    if x1 is None and x2 is None:
        return as_tensor(condition).nonzero()
    if x1 is None or x2 is None:
        raise InvalidArgumentError("where takes both of its choices, or neither")
    return select(condition, x1, x2)


def clip(
    x: Any,
    /,
    min: Any = None,
    max: Any = None,
    out: Any = None,
    *,
    a_min: Any = None,
    a_max: Any = None,
) -> Tensor:
    """Either bound may be None. `a_min` and `a_max` are NumPy's older names for them."""
    min, max = a_min if min is None else min, a_max if max is None else max
    result = given = as_tensor(x)
    # A bound beyond an integer dtype's range clips nothing.
    held = integer_range(given.dtype) if given.dtype.kind in "iu" else None
    if min is not None and not (held and type(min) is int and min < held[0]):
        result = maximum(result, min)
    if max is not None and not (held and type(max) is int and max > held[-1]):
        result = minimum(result, max)
    return deliver(given.copy() if result is given else result, out)


def round(x: Any, /, decimals: int = 0, out: Any = None) -> Tensor:
    """Halves go to the even neighbour."""
    x = as_tensor(x)
    if x.dtype.kind in "iu" and decimals >= 0:
        return deliver(x.copy(), out)
    if decimals == 0:
        return deliver(rint(x), out)
    if decimals > 0:
        return deliver(rint(x * 10.0**decimals) / 10.0**decimals, out)
    return deliver(astype(rint(x / 10.0**-decimals) * 10.0**-decimals, x.dtype), out)


around = round


def _part(x: Tensor, index: int) -> Tensor:
    strides = tuple(2 * stride for stride in x._strides)
    return x._restride(x.shape, strides, index, real_dtype(x.dtype))


def real(x: Any, /) -> Tensor:
    """A view."""
    tensor = as_tensor(x)
    return _part(tensor, 0) if tensor.dtype.kind == "c" else tensor


def imag(x: Any, /) -> Tensor:
    """A view, which for real numbers is of zeros and is read-only."""
    tensor = as_tensor(x)
    if tensor.dtype.kind == "c":
        return _part(tensor, 1)
    return zeros_like(tensor, shape=())._restride(tensor.shape, (0,) * tensor.ndim)


def angle(z: Any, deg: bool = False) -> Tensor:
    radians = atan2(imag(z), real(z))
    return rad2deg(radians) if deg else radians


def nan_to_num(
    x: Any, *, nan: float = 0.0, posinf: float | None = None, neginf: float | None = None
) -> Tensor:
    """By default the infinities become the dtype's largest numbers."""
    tensor = as_tensor(x)
    if tensor.dtype.kind == "c":
        result = tensor.copy()
        for part in (real(result), imag(result)):
            part[...] = nan_to_num(part, nan=nan, posinf=posinf, neginf=neginf)
        return result
    if tensor.dtype.kind != "f":
        return tensor.copy()
    limits = finfo(tensor.dtype)
    result = select(tensor == math.inf, limits.max if posinf is None else posinf, tensor)
    result = select(tensor == -math.inf, limits.min if neginf is None else neginf, result)
    return select(isnan(tensor), nan, result)


def isclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    operands = as_operands(a, b)
    # Integers would wrap in the difference.
    dtype = _quotient(operands.common_dtype())
    x, y = (astype(tensor, dtype, copy=False) for tensor in as_tensors(*operands.values))
    close = logical_or((abs(x - y) <= atol + rtol * abs(y)) & isfinite(y), x == y)
    return logical_or(close, isnan(x) & isnan(y)) if equal_nan else close


def allclose(
    a: Any, b: Any, rtol: float = 1e-5, atol: float = 1e-8, equal_nan: bool = False
) -> Tensor:
    """The answer is a tensor, so only asking for its truth waits."""
    return isclose(a, b, rtol, atol, equal_nan).all()


def array_equal(a1: Any, a2: Any, equal_nan: bool = False) -> Tensor:
    x, y = as_tensors(a1, a2)
    if x.shape != y.shape:
        return zeros_like(x, bool, shape=())
    return (logical_or(x == y, isnan(x) & isnan(y)) if equal_nan else equal(x, y)).all()
