"""Questions about dtypes."""

from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from typing import Any

from .._arrays.dtypes import DTYPES, FLOAT_FORMATS, PYTHON_TYPES, DType, DtypeLike, integer_range
from .._arrays.dtypes import check_dtype as check_named_dtype
from .._arrays.errors import DtypeError
from .._arrays.promotion import is_same_kind, promote, real_dtype, result_dtype
from .._core.checks import check_choice

KINDS = {
    "bool": "b",
    "signed integer": "i",
    "unsigned integer": "u",
    "integral": "iu",
    "real floating": "f",
    "complex floating": "c",
    "numeric": "iufc",
}

# NumPy's other spellings. A context takes none, since "float" means float32 to a kernel's author.
_ALIASES = {
    **{
        f"{dtype.kind}{dtype.itemsize}": name
        for name, dtype in DTYPES.items()
        if name != "bfloat16"
    },
    **{python_type.__name__: name for python_type, name in PYTHON_TYPES.items()},
    "half": "float16",
    "single": "float32",
    "double": "float64",
    "f": "float32",
    "d": "float64",
    "i": "int32",
    "?": "bool",
}


def check_dtype(dtype: DtypeLike) -> DType:
    return check_named_dtype(
        _ALIASES.get(dtype.lstrip("<=|"), dtype) if type(dtype) is str else dtype
    )


@dataclass(frozen=True)
class FloatInfo:
    bits: int
    eps: float
    max: float
    min: float
    smallest_normal: float
    tiny: float
    smallest_subnormal: float
    dtype: DType


@dataclass(frozen=True)
class IntegerInfo:
    bits: int
    max: int
    min: int
    dtype: DType


def _dtype_in(value: Any) -> DType:
    """Takes a dtype, or something that has one."""
    return check_dtype(value if isinstance(value, type) else getattr(value, "dtype", value))


def finfo(dtype: DtypeLike, /) -> FloatInfo:
    """The limits of a floating dtype, or of a complex one's parts."""
    real = real_dtype(_dtype_in(dtype))
    if real.kind != "f":
        raise DtypeError(f"finfo takes a floating dtype, not {real}")
    fraction_bits, exponent = FLOAT_FORMATS[real]
    eps = 2.0**-fraction_bits
    largest, normal = (2 - eps) * 2.0**exponent, 2.0 ** (1 - exponent)
    return FloatInfo(8 * real.itemsize, eps, largest, -largest, normal, normal, normal * eps, real)


def iinfo(dtype: DtypeLike, /) -> IntegerInfo:
    """The limits of an integer dtype."""
    checked = _dtype_in(dtype)
    if checked.kind not in "iu":
        raise DtypeError(f"iinfo takes an integer dtype, not {checked}")
    values = integer_range(checked)
    return IntegerInfo(8 * checked.itemsize, values[-1], values[0], checked)


def result_type(*arrays_and_dtypes: Any) -> DType:
    """The dtype that arithmetic on these would give."""
    if not arrays_and_dtypes:
        raise DtypeError("result_type needs an argument")
    plain = (bool, int, float, complex)
    numbers = [value for value in arrays_and_dtypes if type(value) in plain]
    dtypes = [_dtype_in(value) for value in arrays_and_dtypes if type(value) not in plain]
    return result_dtype(dtypes, numbers)


def promote_types(type1: DtypeLike, type2: DtypeLike, /) -> DType:
    return promote(check_dtype(type1), check_dtype(type2))


def can_cast(from_: Any, to: DtypeLike, casting: str = "safe") -> bool:
    source, target = _dtype_in(from_), check_dtype(to)
    rules = {
        "no": source is target,
        "equiv": source is target,
        "safe": promote(source, target) is target,
        "same_kind": is_same_kind(source, target),
        "unsafe": True,
    }
    return rules[check_choice(casting, "casting", rules)]


def errstate(**handling: str) -> AbstractContextManager[None]:
    """A device notices no floating-point errors, so they can only be ignored."""
    for error, action in handling.items():
        check_choice(action, f"the handling of {error!r}", ("ignore",))
    return nullcontext()


def isdtype(dtype: DtypeLike, kind: Any) -> bool:
    """`kind` is a dtype, a name such as "real floating", or a tuple of those."""
    if isinstance(kind, tuple):
        return any(isdtype(dtype, one) for one in kind)
    if isinstance(kind, str) and kind not in DTYPES:
        return check_dtype(dtype).kind in KINDS[check_choice(kind, "the kind", KINDS)]
    return check_dtype(dtype) is check_dtype(kind)
