"""Moves bytes to and from a tensor, in bounded memory and with progress."""

import os
from collections.abc import AsyncIterable, Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import partial
from typing import IO, TYPE_CHECKING, Any

from .._arrays.convert import contiguous_bytes
from .._core.checks import check_callback, mistyped
from .._core.line import Step, Work
from .._core.waiting import Operation, settle
from .._display.notebook import ProgressBar
from ..errors import InvalidArgumentError, PlacewireError
from .stream import Stream, stream_id

if TYPE_CHECKING:
    from .tensor import Tensor

ProgressHandler = Callable[[int, int], object]
"""Takes the bytes so far, and the total."""
UploadSource = str | os.PathLike[str] | IO[bytes] | Iterable[Any] | AsyncIterable[Any] | Any
"""A file's path, a binary file, a buffer, or an iterable or async iterable of buffers."""

_PIECE_SIZE = 1 << 20


class Writer:
    """Writes one piece after another, and reads no further ahead than the network can follow.

    More than one piece is an upload to the core, which keeps other calls off the bytes that are
    still to come and, if they never do, refuses to read them.
    """

    def __init__(
        self,
        tensor: "Tensor",
        stream: Stream | None,
        start: int,
        total: int,
        on_progress: ProgressHandler | None = None,
    ) -> None:
        self.written = 0
        self.total = total
        self._link = link = tensor._link
        self._tensor = tensor
        self._start = start
        self._stream = stream
        self._on_progress = check_callback(on_progress, "on_progress")
        self._bar = ProgressBar("Uploading", total)
        # Another stream may become current between two pieces.
        self._scope = link.scopes.current()
        self._piece_size = min(_PIECE_SIZE, link.queue_room)
        # The core's name for it, while it is under way.
        self._upload: list[int] = []
        stream_id(link, stream)
        tensor._check_contiguous("the tensor")

    def __enter__(self) -> "Writer":
        return self

    def __exit__(self, *exception: object) -> None:
        self._stop()
        self._bar.close()

    def begin(self) -> Operation[None]:
        """For a source that may take its time, so that no call gets ahead of it meanwhile."""
        self._tensor._settle_readers()
        yield from self._link.in_turn(self._begin)

    def send(self, data: memoryview) -> Operation[None]:
        """All of the data is one step, which no other call can come into."""
        link = self._link
        begin, end = self.written, self.written + len(data)
        self._tensor._settle_readers()
        with link.line.joining(self._pieces(data), self._scope) as step:
            for reported in range(begin, end, self._piece_size):
                goal = min(reported + self._piece_size, end)
                yield from link.advance(partial(self._has_reached, step, goal), link.queue_room)
                if self.written < goal:
                    break
                self._bar.update(goal)
                if self._on_progress:
                    yield from settle(self._on_progress(goal, self.total))

    def _has_reached(self, step: Step[None], goal: int) -> bool:
        return step.is_done or self.written >= goal

    def _begin(self) -> None:
        # Recorded calls touch nothing yet.
        if self._upload or self._scope.recording:
            return
        if self.total != self._tensor.nbytes:
            every_byte = self._tensor.view("uint8", [self._tensor.nbytes])
            self._tensor = every_byte.slice(self._start, self._start + self.total)
            self._start = 0
        # Named first, so that it is ended even if an interrupt comes as it begins.
        self._upload = self._link.call("nameUpload", self._tensor._id)
        try:
            self._link.call("beginUpload", self._tensor._id)
        except PlacewireError:
            self._upload = []
            raise

    def _pieces(self, data: memoryview) -> Work[None]:
        link = self._link
        end = self.written + len(data)
        try:
            for begin in range(0, len(data), self._piece_size):
                piece = data[begin : begin + self._piece_size]
                yield len(piece)
                if len(piece) < self.total:
                    self._begin()
                target = self._tensor._id, stream_id(link, self._stream), self._start + self.written
                name = "writeUpload" if self._upload else "write"
                link.call(name, *target, len(piece), source=piece)
                self._count(len(piece))
        finally:
            # At once, since the calls behind this one may come next.
            if self.written < end:
                self._stop()

    def _count(self, size: int) -> None:
        if recording := self._scope.recording:
            is_first, is_last = self.written == 0, self.written + size == self.total
            recording.partial_writes += is_first - is_last
        self.written += size

    def _stop(self) -> None:
        """The core ends an upload by itself with the last byte."""
        with self._link.lock:
            upload, self._upload = self._upload, []
            if upload and self.written < self.total:
                with suppress(PlacewireError):
                    self._link.call("endUpload", *upload)


def _buffer_of(value: object) -> memoryview | None:
    try:
        return contiguous_bytes(memoryview(value))  # type: ignore[arg-type]
    except TypeError:
        return None


def _pieces_of(file: IO[bytes]) -> Iterator[bytes]:
    while piece := file.read(_PIECE_SIZE):
        yield piece


def _check_size(size: int, total: int) -> None:
    if size != total:
        fault = "too short" if size < total else "too long"
        raise InvalidArgumentError(
            f"the source is {fault}: it has {size} bytes, and the tensor has {total}"
        )


def _open_source(source: UploadSource, total: int, files: ExitStack) -> Callable[[], Any]:
    """Gives a function for the next chunk, which may be awaitable and is None at the end."""
    if isinstance(source, str | os.PathLike):
        if os.path.isfile(source):
            _check_size(os.path.getsize(source), total)
        source = files.enter_context(open(source, "rb"))  # noqa: SIM115
    if hasattr(source, "read"):
        source = _pieces_of(source)  # type: ignore[arg-type]
    if isinstance(source, AsyncIterable):
        async_chunks = aiter(source)
        return lambda: anext(async_chunks, None)
    if not isinstance(source, Iterable):
        raise mistyped("the source", "a path, a binary file, or an iterable of bytes", source)
    chunks = iter(source)
    return lambda: next(chunks, None)


def upload(writer: Writer, source: UploadSource) -> Operation[None]:
    if (buffer := _buffer_of(source)) is not None:
        _check_size(len(buffer), writer.total)
        yield from writer.send(buffer)
        return
    with ExitStack() as files:
        next_chunk = _open_source(source, writer.total, files)
        yield from writer.begin()
        while (chunk := (yield from settle(next_chunk()))) is not None:
            data = _buffer_of(chunk)
            if data is None:
                raise mistyped("each chunk", "bytes or an array", chunk)
            if writer.written + len(data) > writer.total:
                raise InvalidArgumentError(
                    f"the source is too long: it has more than the tensor's {writer.total} bytes"
                )
            yield from writer.send(data)
    _check_size(writer.written, writer.total)


def read_into(
    tensor: "Tensor", stream: Stream | None, start: int, target: memoryview
) -> Operation[None]:
    link = tensor._link
    size = len(target)
    arguments = (tensor._id, stream_id(link, stream), start, size)
    with link.sink(target) as sink:
        if size <= _PIECE_SIZE:
            yield from link.request("read", *arguments, sink)
            return
        bar = ProgressBar("Downloading", size)
        before = link.bytes_received
        try:
            yield from link.request(
                "read", *arguments, sink, on_wake=lambda: bar.update(link.bytes_received - before)
            )
        finally:
            bar.close()
