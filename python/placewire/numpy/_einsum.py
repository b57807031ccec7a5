"""Einstein's summation, by diagonals, sums and matrix products, from the left operand on."""

import math
import re
from collections import Counter
from collections.abc import Sequence
from typing import Any, NamedTuple

from .._api.tensor import Tensor
from .._arrays.convert import ArrayLike
from .._arrays.layout import broadcast_shapes
from .._arrays.promotion import result_dtype
from .._core.checks import check_instance
from ..errors import InvalidArgumentError
from ._arguments import as_tensors, deliver
from ._creation import astype
from ._manipulation import broadcast_to, diagonal, permute_dims, reshape
from ._products import matmul

_TERM = re.compile(r"[A-Za-z]*(\.\.\.)?[A-Za-z]*")


class _Factor(NamedTuple):
    tensor: Tensor
    labels: list[str]
    """One for each axis. Those of an ellipsis are digits, which count from the last."""

    def length(self, label: str) -> int:
        return self.tensor.shape[self.labels.index(label)]

    def ordered(self, labels: Sequence[str]) -> Tensor:
        return permute_dims(self.tensor, [self.labels.index(label) for label in labels])


def _labels(term: str, hidden: int) -> list[str]:
    if not _TERM.fullmatch(term):
        raise InvalidArgumentError(f"the subscripts {term!r} are not letters and one ellipsis")
    return list(term.replace("...", "".join(map(str, reversed(range(hidden))))))


def _factor(term: str, tensor: Tensor) -> _Factor:
    """A label that is repeated takes the diagonal."""
    labels = _labels(term, tensor.ndim - len(term.replace("...", "")))
    if len(labels) != tensor.ndim:
        raise InvalidArgumentError(f"the subscripts {term!r} do not fit the shape {tensor.shape}")
    while repeated := next((label for label in labels if labels.count(label) > 1), None):
        axes = [axis for axis, label in enumerate(labels) if label == repeated][:2]
        if tensor.shape[axes[0]] != tensor.shape[axes[1]]:
            raise InvalidArgumentError(f"the axes {repeated!r} of {term!r} differ in length")
        tensor = diagonal(tensor, 0, *axes)
        labels = [label for axis, label in enumerate(labels) if axis not in axes] + [repeated]
    return _Factor(tensor, labels)


def _summed(factor: _Factor, kept: set[str]) -> _Factor:
    tensor, labels = factor
    if axes := [axis for axis, label in enumerate(labels) if label not in kept]:
        tensor = tensor.sum(axes, tensor.dtype)
    return _Factor(tensor, [label for label in labels if label in kept])


def _contracted(a: _Factor, b: _Factor, kept: set[str]) -> _Factor:
    a, b = _summed(a, kept | {*b.labels}), _summed(b, kept | {*a.labels})
    lengths = {label: own.length(label) for own in (a, b) for label in own.labels}
    shared = [label for label in a.labels if label in b.labels]
    for label in shared:
        (lengths[label],) = broadcast_shapes((a.length(label),), (b.length(label),))
    batch = [label for label in shared if label in kept]
    inner = [label for label in shared if label not in kept]
    rows, columns = ([label for label in own.labels if label not in shared] for own in (a, b))

    def matrices(factor: _Factor, *groups: list[str]) -> Tensor:
        labels = [label for group in groups for label in group]
        whole = broadcast_to(factor.ordered(labels), [lengths[label] for label in labels])
        return reshape(whole, [math.prod(lengths[label] for label in group) for group in groups])

    product = matmul(matrices(a, batch, rows, inner), matrices(b, batch, inner, columns))
    labels = batch + rows + columns
    return _Factor(reshape(product, [lengths[label] for label in labels]), labels)


def einsum(
    subscripts: str, /, *operands: ArrayLike, out: Any = None, optimize: Any = False
) -> Tensor:
    """Such as "ij,jk->ik". The operands are taken in their order, whatever `optimize` says."""
    given, arrow, wanted = (
        check_instance(subscripts, str, "the subscripts").replace(" ", "").partition("->")
    )
    terms, tensors = given.split(","), as_tensors(*operands)
    if len(terms) != len(tensors):
        raise InvalidArgumentError(
            f"{subscripts!r} is for {len(terms)} operands, not {len(tensors)}"
        )
    dtype = result_dtype(tensor.dtype for tensor in tensors)
    factors = [
        _factor(term, astype(tensor, dtype, copy=False))
        for term, tensor in zip(terms, tensors, strict=True)
    ]
    known = {label for factor in factors for label in factor.labels}
    hidden = set(filter(str.isdigit, known))
    if not arrow:
        counts = Counter(filter(str.isalpha, given))
        wanted = "..." + "".join(sorted(label for label in counts if counts[label] == 1))
    output = _labels(wanted, len(hidden))
    if len(set(output)) < len(output) or not hidden <= set(output) <= known:
        raise InvalidArgumentError(f"the result's subscripts {wanted!r} do not fit {given!r}")

    result, *rest = factors
    while rest:
        factor, *rest = rest
        result = _contracted(result, factor, set(output).union(*(own.labels for own in rest)))
    return deliver(_summed(result, set(output)).ordered(output), out)
