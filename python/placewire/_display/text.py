"""A tensor's values as text, laid out as NumPy's are."""

import math
import struct
from typing import TYPE_CHECKING, Any

from .._arrays.dtypes import DType
from .._arrays.layout import RANK_MAX
from .._arrays.promotion import real_dtype

if TYPE_CHECKING:
    from .._api.tensor import Tensor

_WHOLE_SIZE_MAX = 1000
_EDGE = 3
_LINE_WIDTH = 80
_GAP = "..."


def _real_text(number: float, dtype: DType) -> str:
    """The fewest digits that tell it from its neighbours in the dtype."""
    if dtype.itemsize == 8 or not math.isfinite(number):
        return repr(number)
    if dtype.itemsize == 2:
        return repr(float(f"{number:.4g}"))
    for digits in range(1, 9):
        short = float(f"{number:.{digits}g}")
        if abs(short) < 2.0**127 and struct.pack("f", short) == struct.pack("f", number):
            return repr(short)
    return repr(float(f"{number:.9g}"))


def _number_text(number: Any, dtype: DType) -> str:
    if dtype.kind == "c":
        real, imaginary = (
            _real_text(part, real_dtype(dtype)) for part in (number.real, number.imag)
        )
        return f"{real}{'' if imaginary.startswith('-') else '+'}{imaginary}j"
    return _real_text(number, dtype) if dtype.kind == "f" else str(number)


def _edges(tensor: "Tensor", is_cut: list[bool]) -> "Tensor | None":
    """A view in which each axis that is cut becomes two: which end, and the place within it."""
    axes: list[tuple[int, int]] = []
    for length, stride, cut in zip(tensor.shape, tensor._strides, is_cut, strict=True):
        axes += [(2, (length - _EDGE) * stride), (_EDGE, stride)] if cut else [(length, stride)]
    if len(axes) > RANK_MAX:
        return None
    return tensor._restride(tuple(axis[0] for axis in axes), tuple(axis[1] for axis in axes))


def _nested(texts: list[str], shape: list[int], is_cut: list[bool], indent: int) -> str:
    if not shape:
        return texts[0]
    step = len(texts) // shape[0]
    rows = [
        _nested(texts[start : start + step], shape[1:], is_cut[1:], indent + 1)
        for start in range(0, len(texts), step)
    ]
    if is_cut[0]:
        rows.insert(_EDGE, _GAP)
    if len(shape) == 1:
        count = max((_LINE_WIDTH - indent) // (len(rows[0]) + 1), 2 * _EDGE + 1)
        rows = [" ".join(rows[start : start + count]) for start in range(0, len(rows), count)]
    return "[" + ("\n" * max(len(shape) - 1, 1) + " " * indent).join(rows) + "]"


def tensor_text(tensor: "Tensor") -> str:
    """Of a large one, only the edges are read."""
    if tensor.size == 0:
        return "[]"
    is_cut = [tensor.size > _WHOLE_SIZE_MAX and length > 2 * _EDGE for length in tensor.shape]
    shown = _edges(tensor, is_cut)
    if shown is None or not (shown._is_contiguous or tensor.device.properties.language == "cuda"):
        return repr(tensor)
    texts = [_number_text(number, tensor.dtype) for number in shown.ravel().tolist()]
    width = max(map(len, texts))
    shape = [2 * _EDGE if cut else length for length, cut in zip(tensor.shape, is_cut, strict=True)]
    return _nested([text.rjust(width) for text in texts], shape, is_cut, 1)
