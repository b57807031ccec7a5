"""Random numbers, made on the device. A seed gives the same ones everywhere, but not NumPy's."""

import math
import random as host_random
from typing import Any

from .._api.devices import Device
from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.dtypes import DtypeLike
from .._arrays.errors import DtypeError
from .._arrays.layout import broadcast_shapes
from .._core.checks import Shape, check_instance, check_integer, check_shape
from .._core.values import plain_number
from .._core.waiting import require_blocking
from ..errors import InvalidArgumentError
from ._arguments import as_result, check_axis, context_of
from ._creation import asarray, astype, empty
from ._dtypes import check_dtype, iinfo
from ._elementwise import log1p
from ._manipulation import reshape, stack
from ._scans import cumulative_sum
from ._searching import searchsorted
from ._sorting import argsort
from ._taking import take
from ._walk import Walk

__all__ = [
    "Generator",
    "choice",
    "default_rng",
    "normal",
    "permutation",
    "rand",
    "randint",
    "randn",
    "random",
    "seed",
    "shuffle",
    "standard_normal",
    "uniform",
]


# Wide enough for probabilities that were normalised in float32.
_SUM_TOLERANCE = 4e-4


def _shape_of(size: Shape | None) -> tuple[int, ...]:
    return () if size is None else check_shape(size)


def _signed(bits: int) -> int:
    return (bits + 2**63) % 2**64 - 2**63


class _Parameters:
    """A distribution's, each a number or a tensor, and the shape and device of its values."""

    def __init__(self, given: tuple[Any, Any], size: Shape | None, device: Device | None) -> None:
        numbers = [None if isinstance(value, Tensor) else plain_number(value) for value in given]
        tensors = [value for value in given if isinstance(value, Tensor)]
        self.device = tensors[0].device if tensors and device is None else context_of(device)
        self.values: list[Any] = [
            asarray(value, device=self.device) if number is None else number
            for value, number in zip(given, numbers, strict=True)
        ]
        own_shape = broadcast_shapes(*(getattr(value, "shape", ()) for value in self.values))
        self.shape = own_shape if size is None else check_shape(size)
        if broadcast_shapes(own_shape, self.shape) != self.shape:
            raise InvalidArgumentError(f"parameters of shape {own_shape} exceed the size {size}")


class Generator:
    """From `default_rng`. Each call draws one key on the host, and its values follow from that."""

    def __init__(self, seed: int | None = None) -> None:
        self._keys = host_random.Random()
        self._seed(seed)

    def _seed(self, seed: int | None = None) -> None:
        """Restarts the generator of this module's functions. None takes the system's entropy."""
        self._keys.seed(None if seed is None else check_integer(seed, "the seed", 0, 2**128 - 1))

    def _draw(
        self, is_normal: bool, shape: tuple[int, ...], dtype: DtypeLike, device: Device | None
    ) -> Tensor:
        if check_dtype(dtype).kind != "f":
            raise DtypeError(f"these random values need a floating dtype, not {dtype}")
        out = empty(shape, dtype, device=device)
        key = self._keys.getrandbits(64)
        out._queue("fillFromKey", None, is_normal, key)
        return as_result(out)

    def random(
        self,
        size: Shape | None = None,
        dtype: DtypeLike = "float64",
        *,
        device: Device | None = None,
    ) -> Tensor:
        """Uniform values from 0 up to 1, which is left out."""
        return self._draw(False, _shape_of(size), dtype, device)

    def standard_normal(
        self,
        size: Shape | None = None,
        dtype: DtypeLike = "float64",
        *,
        device: Device | None = None,
    ) -> Tensor:
        """Normal values, of mean 0 and deviation 1."""
        return self._draw(True, _shape_of(size), dtype, device)

    def uniform(
        self,
        low: ArrayLike = 0.0,
        high: ArrayLike = 1.0,
        size: Shape | None = None,
        dtype: DtypeLike = "float64",
        *,
        device: Device | None = None,
    ) -> Tensor:
        """Uniform values from `low` to `high`."""
        given = _Parameters((low, high), size, device)
        low, high = given.values
        span = high - low
        if not isinstance(span, Tensor) and not 0 <= span < math.inf:
            raise InvalidArgumentError(f"{low} and {high} are not a low and a high bound")
        fractions = self._draw(False, given.shape, dtype, given.device)
        return astype(low + span * fractions, dtype, copy=False)

    def normal(
        self,
        loc: ArrayLike = 0.0,
        scale: ArrayLike = 1.0,
        size: Shape | None = None,
        dtype: DtypeLike = "float64",
        *,
        device: Device | None = None,
    ) -> Tensor:
        """Normal values, of mean `loc` and deviation `scale`."""
        given = _Parameters((loc, scale), size, device)
        loc, scale = given.values
        if not isinstance(scale, Tensor) and scale < 0:
            raise InvalidArgumentError(f"scale is {scale}, and a deviation cannot be negative")
        deviations = self._draw(True, given.shape, dtype, given.device)
        return astype(loc + scale * deviations, dtype, copy=False)

    def integers(
        self,
        low: int,
        high: int | None = None,
        size: Shape | None = None,
        dtype: DtypeLike = "int64",
        endpoint: bool = False,
        *,
        device: Device | None = None,
    ) -> Tensor:
        """Integers from `low` up to `high`, or from 0 up to `low`. `endpoint` includes the end."""
        dtype = check_dtype(dtype)
        if dtype.kind not in "biu":
            raise DtypeError(f"random integers need an integer dtype, not {dtype}")
        least, most = (0, 1) if dtype.kind == "b" else (iinfo(dtype).min, iinfo(dtype).max)
        low, high = (0, low) if high is None else (low, high)
        excluded = int(not endpoint)
        first = check_integer(low, "low", least, most)
        last = check_integer(high, "high", first + excluded, most + excluded) - excluded
        out = empty(_shape_of(size), dtype, device=device)
        fractions = self._draw(False, (out.size, 2), "float64", out.device)
        bounds = _signed(first), _signed(last - first + 1)
        Walk([out.size], [1], [2]).launch("integers", dtype, [out, fractions], *bounds)
        return as_result(out)

    def permutation(
        self, x: int | ArrayLike, axis: int = 0, *, device: Device | None = None
    ) -> Tensor:
        """The integers below `x`, or a tensor's slices, in a random order."""
        if _is_count(x):
            return argsort(self.random(check_integer(x, "the count"), device=device))
        x = asarray(x, device=device)
        length = x.shape[check_axis(axis, x.ndim)]
        return take(x, self.permutation(length, device=x.device), axis)

    def shuffle(self, x: Tensor, axis: int = 0) -> None:
        """Puts a tensor's slices in a random order, in place."""
        check_instance(x, Tensor, "what is shuffled")[...] = self.permutation(x, axis)

    def choice(
        self,
        a: int | ArrayLike,
        size: Shape | None = None,
        replace: bool = True,
        p: ArrayLike | None = None,
        *,
        device: Device | None = None,
    ) -> Tensor:
        """A sample of the integers below `a`, or of a tensor's rows. A tensor `p` is waited for."""
        if isinstance(p, Tensor) and device is None:
            device = p.device
        if not _is_count(a):
            rows = asarray(a, device=device)
            return take(rows, self.choice(len(rows), size, replace, p, device=rows.device), 0)
        shape, count = _shape_of(size), check_integer(a, "the count")
        wanted = math.prod(shape)
        if wanted > count and not (replace and count):
            raise InvalidArgumentError(f"{wanted} values cannot be chosen from {count}")
        if p is not None:
            probabilities = _probabilities(p, count, 1 if replace else wanted, device)
            return self._weighted(probabilities, shape, replace)
        if replace:
            return self.integers(max(count, 1), size=shape, device=device)
        return reshape(self.permutation(count, device=device)[:wanted], shape, copy=True)

    def _weighted(self, p: Tensor, shape: tuple[int, ...], replace: bool) -> Tensor:
        if replace:
            ends = cumulative_sum(p)
            drawn = searchsorted(ends / ends[-1:], self.random(shape, device=p.device), "right")
        else:
            # The first to end, of waits whose rates are the probabilities.
            waits = -log1p(-self.random(p.size, device=p.device)) / p
            drawn = reshape(argsort(waits)[: math.prod(shape)], shape, copy=True)
        return as_result(drawn)


def _probabilities(given: Any, count: int, drawn: int, device: Device | None) -> Tensor:
    """`drawn` of them must be above zero."""
    p = asarray(given, "float64", device=device)
    if p.shape != (count,):
        raise InvalidArgumentError(f"p has the shape {p.shape}, for {count} choices")
    if isinstance(given, Tensor):
        require_blocking("checking probabilities", "p=await p.tolist_async()")
        total, least, possible = stack([p.sum(), p.min(initial=0), (p > 0).sum()]).tolist()
    else:
        total, least, possible = sum(given), min(given, default=0), sum(own > 0 for own in given)
    if least < 0 or not abs(total - 1) < _SUM_TOLERANCE:
        raise InvalidArgumentError(f"p must have no negative element and the sum 1, not {total}")
    if possible < drawn:
        raise InvalidArgumentError(
            f"{drawn} values cannot be chosen from {possible:g} possible ones"
        )
    return p


def _is_count(value: object) -> bool:
    return not isinstance(value, Tensor) and plain_number(value) is not None


def default_rng(seed: int | Generator | None = None) -> Generator:
    """A generator of its own. Without a seed it starts from the system's entropy."""
    return seed if isinstance(seed, Generator) else Generator(seed)


_shared = Generator()
seed = _shared._seed
random = _shared.random
standard_normal = _shared.standard_normal
uniform = _shared.uniform
normal = _shared.normal
permutation = _shared.permutation
shuffle = _shared.shuffle
choice = _shared.choice


def rand(*shape: int, dtype: DtypeLike = "float64", device: Device | None = None) -> Tensor:
    """Uniform values from 0 up to 1, with each length as an argument."""
    return random(shape, dtype, device=device)


def randn(*shape: int, dtype: DtypeLike = "float64", device: Device | None = None) -> Tensor:
    """Standard normal values, with each length as an argument."""
    return standard_normal(shape, dtype, device=device)


def randint(
    low: int,
    high: int | None = None,
    size: Shape | None = None,
    dtype: DtypeLike = "int64",
    *,
    device: Device | None = None,
) -> Tensor:
    """Integers from `low` up to `high`, which is left out, or from 0 up to `low`."""
    return _shared.integers(low, high, size, dtype, device=device)
