"""Fourier transforms, by the library that programs' cuFFT calls use."""

import math
from collections.abc import Sequence
from typing import Literal

from .._api.devices import Device
from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.dtypes import DtypeLike
from .._arrays.errors import DtypeError
from .._core.checks import check_choice, check_integer, check_list
from ..errors import InvalidArgumentError
from ._arguments import as_tensor, check_axes
from ._creation import arange, ascontiguousarray, astype, empty, zeros
from ._dtypes import check_dtype
from ._elementwise import conj, imag
from ._manipulation import moveaxis, roll

__all__ = [
    "fft",
    "fft2",
    "fftfreq",
    "fftn",
    "fftshift",
    "hfft",
    "ifft",
    "ifft2",
    "ifftn",
    "ifftshift",
    "ihfft",
    "irfft",
    "irfft2",
    "irfftn",
    "rfft",
    "rfft2",
    "rfftfreq",
    "rfftn",
]

Norm = Literal["backward", "ortho", "forward"] | None
Axes = Sequence[int] | None

# What share of 1/n a forward transform is scaled by. The inverse has the rest.
_FORWARD_POWERS = {"backward": 0.0, "ortho": 0.5, "forward": 1.0}
_LIBRARY_RANK_MAX = 3


def _dtypes_for(x: Tensor) -> tuple[str, str]:
    """The real and the complex one."""
    is_single = x.dtype in ("float16", "bfloat16", "float32", "complex64")
    return ("float32", "complex64") if is_single else ("float64", "complex128")


def _lengths(x: Tensor, s: Axes, axes: Axes, is_halved: bool = False) -> dict[int, int]:
    """The signal's, by axis. `is_halved` says that `x` has half of its last axis's spectrum."""
    if axes is None:
        axes = range(x.ndim) if s is None else range(-len(check_list(s, "s")), 0)
    axes = check_axes(axes, x.ndim)
    lengths = [x.shape[axis] for axis in axes]
    if s is not None:
        if len(check_list(s, "s")) != len(axes):
            raise InvalidArgumentError(f"s has {len(s)} lengths, for {len(axes)} axes")
        lengths = [own if given == -1 else given for own, given in zip(lengths, s, strict=True)]
    elif is_halved and axes:
        lengths[-1] = 2 * (lengths[-1] - 1)
    return {
        axis: check_integer(length, f"the transform's length along axis {axis}", 1)
        for axis, length in zip(axes, lengths, strict=True)
    }


def _fitted(x: Tensor, lengths: dict[int, int], dtype: str) -> Tensor:
    """A contiguous copy with these axes last, each cut or padded with zeros to its length."""
    moved = moveaxis(x, tuple(lengths), tuple(range(-len(lengths), 0)))
    out = zeros((*moved.shape[: -len(lengths)], *lengths.values()), dtype, device=x.device)
    shared = tuple(slice(min(pair)) for pair in zip(moved.shape, out.shape, strict=True))
    out[shared] = moved[shared]
    return out


def _call_library(
    x: Tensor, axes: Sequence[int], last_length: int, dtype: str, is_inverse: bool
) -> Tensor:
    """Transforms the last axes, and moves them to `axes`."""
    out = empty((*x.shape[:-1], last_length), dtype, device=x.device)
    if out.size:
        out._queue("fft", None, x._id, len(axes), is_inverse)
    return moveaxis(out, tuple(range(-len(axes), 0)), tuple(axes))


def _between_complex(x: Tensor, lengths: dict[int, int], is_inverse: bool) -> Tensor:
    _, dtype = _dtypes_for(x)
    pairs = list(lengths.items())
    for first in range(0, len(pairs), _LIBRARY_RANK_MAX):
        some = dict(pairs[first : first + _LIBRARY_RANK_MAX])
        x = _fitted(x, some, dtype)
        x = _call_library(x, list(some), x.shape[-1], dtype, is_inverse)
    return x


def _split_last(lengths: dict[int, int]) -> tuple[dict[int, int], int, int]:
    if not lengths:
        raise InvalidArgumentError("a real transform needs an axis")
    *others, (axis, length) = lengths.items()
    return dict(others), axis, length


def _from_real(x: Tensor, lengths: dict[int, int]) -> Tensor:
    if x.dtype.kind == "c":
        raise DtypeError(f"this transform takes real numbers, not {x.dtype}")
    others, axis, length = _split_last(lengths)
    real_dtype, complex_dtype = _dtypes_for(x)
    signal = _fitted(x, {axis: length}, real_dtype)
    spectrum = _call_library(signal, [axis], length // 2 + 1, complex_dtype, False)
    return _between_complex(spectrum, others, False)


def _to_real(x: Tensor, lengths: dict[int, int]) -> Tensor:
    others, axis, length = _split_last(lengths)
    real_dtype, complex_dtype = _dtypes_for(x)
    spectrum = _fitted(_between_complex(x, others, True), {axis: length // 2 + 1}, complex_dtype)
    # No real signal has these parts. NumPy ignores them, and cuFFT does not promise to.
    imag(spectrum)[..., :: length if length % 2 else length // 2] = 0
    return _call_library(spectrum, [axis], length, real_dtype, True)


def _scaled(x: Tensor, lengths: dict[int, int], norm: Norm, is_inverse: bool) -> Tensor:
    power = _FORWARD_POWERS[check_choice(norm or "backward", "norm", _FORWARD_POWERS)]
    factor = math.prod(lengths.values()) ** (power - 1 if is_inverse else -power)
    return ascontiguousarray(x if factor == 1 else x * factor)


def _complex_transform(x: Tensor, s: Axes, axes: Axes, norm: Norm, is_inverse: bool) -> Tensor:
    lengths = _lengths(x, s, axes)
    if not lengths:
        return astype(x, _dtypes_for(x)[1])
    return _scaled(_between_complex(x, lengths, is_inverse), lengths, norm, is_inverse)


def fftn(x: ArrayLike, /, s: Axes = None, axes: Axes = None, norm: Norm = "backward") -> Tensor:
    """The transform over several axes, each first cut or padded to its length in `s`."""
    return _complex_transform(as_tensor(x), s, axes, norm, False)


def ifftn(x: ArrayLike, /, s: Axes = None, axes: Axes = None, norm: Norm = "backward") -> Tensor:
    """The inverse of `fftn`."""
    return _complex_transform(as_tensor(x), s, axes, norm, True)


def rfftn(x: ArrayLike, /, s: Axes = None, axes: Axes = None, norm: Norm = "backward") -> Tensor:
    """Like `fftn`, for real numbers. The last of the axes gets half of the spectrum."""
    x = as_tensor(x)
    lengths = _lengths(x, s, axes)
    return _scaled(_from_real(x, lengths), lengths, norm, False)


def irfftn(x: ArrayLike, /, s: Axes = None, axes: Axes = None, norm: Norm = "backward") -> Tensor:
    """The inverse of `rfftn`. `s` has the lengths of the result."""
    x = as_tensor(x)
    lengths = _lengths(x, s, axes, is_halved=True)
    return _scaled(_to_real(x, lengths), lengths, norm, True)


def fft2(x: ArrayLike, /, s: Axes = None, axes: Axes = (-2, -1), norm: Norm = "backward") -> Tensor:
    """`fftn` over two axes."""
    return fftn(x, s, axes, norm)


def ifft2(
    x: ArrayLike, /, s: Axes = None, axes: Axes = (-2, -1), norm: Norm = "backward"
) -> Tensor:
    """`ifftn` over two axes."""
    return ifftn(x, s, axes, norm)


def rfft2(
    x: ArrayLike, /, s: Axes = None, axes: Axes = (-2, -1), norm: Norm = "backward"
) -> Tensor:
    """`rfftn` over two axes."""
    return rfftn(x, s, axes, norm)


def irfft2(
    x: ArrayLike, /, s: Axes = None, axes: Axes = (-2, -1), norm: Norm = "backward"
) -> Tensor:
    """`irfftn` over two axes."""
    return irfftn(x, s, axes, norm)


def _one_length(n: int | None) -> Axes:
    return None if n is None else [check_integer(n, "n", 1)]


def fft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Tensor:
    """The transform along an axis, which is first cut or padded to `n` elements."""
    return fftn(x, _one_length(n), [axis], norm)


def ifft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Tensor:
    """The inverse of `fft`."""
    return ifftn(x, _one_length(n), [axis], norm)


def rfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Tensor:
    """The first half of the spectrum of real numbers."""
    return rfftn(x, _one_length(n), [axis], norm)


def irfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Tensor:
    """The inverse of `rfft`. `n` is the length of the result."""
    return irfftn(x, _one_length(n), [axis], norm)


def hfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Tensor:
    """The real spectrum of a Hermitian signal, of which `x` is the first half."""
    x = as_tensor(x)
    lengths = _lengths(x, _one_length(n), [axis], is_halved=True)
    return _scaled(_to_real(conj(x), lengths), lengths, norm, False)


def ihfft(x: ArrayLike, /, n: int | None = None, axis: int = -1, norm: Norm = "backward") -> Tensor:
    """The inverse of `hfft`."""
    x = as_tensor(x)
    lengths = _lengths(x, _one_length(n), [axis])
    return _scaled(conj(_from_real(x, lengths)), lengths, norm, True)


def _frequencies(cycles: Tensor, duration: float, dtype: DtypeLike | None) -> Tensor:
    dtype = check_dtype("float64" if dtype is None else dtype)
    if dtype.kind != "f":
        raise DtypeError(f"frequencies need a floating dtype, not {dtype}")
    return astype(cycles / duration, dtype, copy=False)


def fftfreq(
    n: int, /, d: float = 1.0, *, dtype: DtypeLike | None = None, device: Device | None = None
) -> Tensor:
    """The frequencies of `fft`'s results, for `n` samples that are `d` apart."""
    half = check_integer(n, "n", 1) // 2
    return _frequencies((arange(n, device=device) + half) % n - half, n * d, dtype)


def rfftfreq(
    n: int, /, d: float = 1.0, *, dtype: DtypeLike | None = None, device: Device | None = None
) -> Tensor:
    """The frequencies of `rfft`'s results."""
    return _frequencies(arange(check_integer(n, "n", 1) // 2 + 1, device=device), n * d, dtype)


def _shift(x: Tensor, axes: int | Axes, sign: int) -> Tensor:
    axes = check_axes(axes, x.ndim)
    return roll(x, tuple(sign * (x.shape[axis] // 2) for axis in axes), axis=axes)


def fftshift(x: ArrayLike, /, axes: int | Axes = None) -> Tensor:
    """Moves the zero frequency to the middle."""
    return _shift(as_tensor(x), axes, 1)


def ifftshift(x: ArrayLike, /, axes: int | Axes = None) -> Tensor:
    """The inverse of `fftshift`."""
    return _shift(as_tensor(x), axes, -1)
