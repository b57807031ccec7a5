"""Reports an index that a kernel found out of range, without a round trip of its own.

Such kernels note the first bad index in a record, of which each device has one. A read of that goes
along with the next wait.
"""

import struct
from collections.abc import Iterator
from contextlib import ExitStack, closing, contextmanager, suppress
from typing import TypeVar

from .._core.checks import shape_arguments
from .._core.deferred import IndexRecord
from .._core.handle import Handle
from .._core.link import Link
from .._core.values import pack_fill_value
from .._core.waiting import Operation
from ..errors import DeviceLostError
from .dtypes import dtype_value
from .errors import IndexingError

T = TypeVar("T")

# The index's sign or zero for none, its magnitude, the axis, and that one's length.
_RECORD = struct.Struct("<qQqq")


def out_of_range(index: int, axis: int, length: int, remark: str = "") -> IndexingError:
    return IndexingError(
        f"index {index} is out of range for axis {axis}, whose length is {length}{remark}"
    )


def _record_of(link: Link, context: int) -> IndexRecord:
    records = link.deferred.index_records
    # A reset takes the record too.
    with suppress(KeyError, DeviceLostError):
        link.call("checkStorage", records[context].handle.number)
        return records[context]
    # It must outlive an open recording.
    with link.scopes.borrowing(link.scopes.current()._replace(recording=None)):
        (number,) = link.call("zeros", context, dtype_value("int64"), *shape_arguments(4))
    records[context] = IndexRecord(Handle(link.garbage, "freeTensor", number))
    return records[context]


@contextmanager
def lend_record(link: Link, context: int) -> Iterator[int]:
    """Gives a new view of the record, for kernels that the block queues on the current stream."""
    with link.lock:
        record = _record_of(link, context)
    try:
        yield link.call("slice", record.handle.number, 0, 4)[0]
    finally:
        record.is_in_recording |= link.recording is not None
        record.streams.add(link.call("currentStream", context)[0])


def _check(link: Link, record: IndexRecord, stream: int) -> Operation[None]:
    noted = memoryview(bytearray(_RECORD.size))
    record.streams.discard(stream)
    try:
        with link.sink(noted) as sink:
            yield from link.request("read", record.handle.number, stream, 0, len(noted), sink)
    except DeviceLostError:
        record.streams.clear()
        record.is_in_recording = False
        return
    except BaseException:
        record.streams.add(stream)
        raise
    sign, magnitude, axis, length = _RECORD.unpack(noted)
    if sign:
        link.queue("fill", record.handle.number, stream, pack_fill_value(link, 0))
        remark = ". An earlier operation had it, and gave a wrong result or assigned nothing"
        raise out_of_range(sign * magnitude, axis, length, remark)


def checking_indices(
    link: Link, wait: Operation[T], context: int = 0, stream: int = 0
) -> Operation[T]:
    """`stream` is the one of `context` that is waited for, if that is not the current one."""
    with ExitStack() as stack:
        checks = []
        for number, record in list(link.deferred.index_records.items()):
            if link.recording or not (record.streams or record.is_in_recording):
                continue
            own = stream if stream and number == context else link.call("currentStream", number)[0]
            check = stack.enter_context(closing(_check(link, record, own)))
            # That sends its request, so both answers come in one round trip.
            next(check, None)
            checks.append(check)
        result = yield from wait
        for check in checks:
            yield from check
    return result
