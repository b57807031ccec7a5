"""Launches generated kernels. Their compiles are queued too, so nothing here waits."""

import struct
from collections.abc import Callable, Hashable, Sequence
from functools import partial
from typing import NamedTuple

from .._api.context import Context
from .._api.tensor import Tensor
from .._arrays.layout import Region
from .._core.abi import Block
from .._core.checks import text_block
from .._core.handle import Handle
from .._core.resource import foreign_error
from ..errors import InvalidArgumentError, UnsupportedError

Dimensions = int | Sequence[int]

# A product and a sum must round alike whether or not they share a kernel.
_FLAG = "--fmad=false"
_HEAD = struct.Struct("<10I")
_POINTER = struct.Struct("<2Q")
_MODULES_MAX = 1024


class Launch(NamedTuple):
    grid: Dimensions
    block: Dimensions
    pointers: Sequence[Region]
    values: bytes
    overwritten: int = 0
    """The first pointers that are of new tensors, which the kernel fills."""
    shared_bytes: int = 0


def check_runs_cuda(context: Context) -> None:
    if context.properties.language != "cuda":
        raise UnsupportedError(
            f"arithmetic on tensors needs a device that runs CUDA, and {context.place} runs "
            f"{context.properties.language or 'no'} kernels for this session"
        )


def common_context(tensors: Sequence[Tensor]) -> Context:
    context = tensors[0].device
    for tensor in tensors[1:]:
        if tensor._link is not context._link:
            # Either session may be the one that has ended.
            ended = context._link if context._link.cause_of_end() else tensor._link
            raise foreign_error(ended, "an operand")
        if tensor.device is not context:
            raise InvalidArgumentError(
                f"the operands are on {context.place} and {tensor.place}; move one with to_device()"
            )
    return context


def _three(dimensions: Dimensions) -> tuple[int, ...]:
    return (dimensions, 1, 1) if isinstance(dimensions, int) else (*dimensions, 1, 1)[:3]


def _module(context: Context, key: Hashable, write_source: Callable[[], str]) -> Handle:
    link = context._link
    modules = link.deferred.modules
    module = modules.pop((context._id, key), None)
    if module is None:
        texts = text_block(write_source(), "the source"), text_block(_FLAG, "the flag")
        module = Handle(link.garbage, "freeModule", *link.call("queueModule", context._id, *texts))
        if len(modules) == _MODULES_MAX:
            del modules[next(iter(modules))]
    # The one that was used last comes last.
    modules[context._id, key] = module
    return module


def submit(context: Context, key: Hashable, write_source: Callable[[], str], call: Launch) -> None:
    """For an action that `Link.enqueue` runs. `key` stands for the source."""
    link = context._link
    grid = _three(call.grid)
    if 0 in grid:
        return
    module = _module(context, key, write_source)
    if recording := link.recording:
        recording.used.update([module, *(region.handle for region in call.pointers)])
    counts = call.shared_bytes, len(call.pointers), call.overwritten, len(call.values)
    data = bytearray(_HEAD.pack(*grid, *_three(call.block), *counts))
    for region in call.pointers:
        data += _POINTER.pack(region.handle.number, region.offset)
    link.call("launchQueuedModule", module.number, Block(data + call.values))


def launch(
    source: str,
    tensors: Sequence[Tensor],
    values: bytes = b"",
    *,
    grid: Dimensions,
    block: Dimensions,
    shared_bytes: int = 0,
    written: int = 1,
) -> None:
    """Launches the source's one kernel, which writes the first `written` tensors.

    Its parameters are a pointer to each tensor's first element, and then those that `values` holds.
    """
    context = common_context(tensors)
    check_runs_cuda(context)
    regions = [tensor._region_to_write() for tensor in tensors[:written]]
    regions += [tensor._region() for tensor in tensors[written:]]
    call = Launch(grid, block, regions, values, shared_bytes=shared_bytes)
    context._link.enqueue(partial(submit, context, source, lambda: source, call))
