import re
from collections import deque
from collections.abc import AsyncIterator, Callable, Iterator, Mapping
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

from .._arrays.dtypes import Elements, typed_view
from .._arrays.index_checks import checking_indices
from .._core.abi import Argument
from .._core.checks import check_callback, check_instance, check_integer, mistyped
from .._core.link import Link
from .._core.resource import Resource, id_of
from .._core.scope import OpenRecording
from .._core.values import Variable, pack_scalars
from .._core.waiting import Operation, awaitable, blocking, require_blocking, run, run_async, settle
from ..errors import InvalidArgumentError, PlacewireError
from .stream import Stream, stream_id
from .tensor import Tensor

Variables = Mapping[str, float | tuple[float, float]]
"""By name: one value for all iterations, or (start, step) for `start + i * step` in iteration i."""


def _view_of(read: bytes, dtype: str) -> "memoryview[Any]":
    return typed_view(Elements(read, dtype), dtype)


class _Replay:
    """One replay in progress. It runs only a little ahead of the reads that were taken."""

    def __init__(
        self, link: Link, reads: deque[tuple[int, bytes]], start: Callable[[], list[int]]
    ) -> None:
        self._link = link
        self._reads = reads
        self._start = start
        self.request = self.answer = 0

    def _begin(self) -> Operation[None]:
        def start() -> None:
            self.request, self.answer = self._start()

        self._link.settle()
        yield from self._link.in_turn(start)

    def next_read(self) -> Operation[tuple[int, bytes] | None]:
        """None once the replay has ended."""
        if not self.request:
            yield from self._begin()
        if not self._reads:
            yield from self._link.until(self._has_news)
        if not self._reads:
            return None
        self._link.call("markReadTaken", self.request)
        return self._reads.popleft()

    def _has_news(self) -> bool:
        self._link.deliver()
        return bool(self._reads) or self._link.is_done(self.request)

    def stop(self) -> None:
        # If the session has failed, the replay's own outcome says so.
        with suppress(PlacewireError):
            self._link.call("stopReplay", self.request)

    def finish(self) -> Operation[int]:
        ending = self._link.until(lambda: self._link.is_done(self.request))
        yield from checking_indices(self._link, ending)
        answer, self.answer = self.answer, 0
        return int(self._link.call("finish", self.request, answer)[0])


class Recording(Resource):
    """A sequence of calls that the server keeps, and replays on one message.

    `Session.record` makes one. Freeing it frees what was created inside it.
    """

    _release = "freeRecording"

    def __init__(self, link: Link) -> None:
        super().__init__(link, link.begin_recording())
        self._contents = OpenRecording(link.scopes, self._handle)
        self._variables: dict[str, Variable] = {}
        self._read_dtype: str | None = None

    @property
    def _id(self) -> int:
        return self._handle.number

    def variable(self, name: str) -> Variable:
        """While it is open: the variable of this name, of which a recording may have 64."""
        check_instance(name, str, "the variable's name")
        if self._link.recording is not self._contents:
            raise InvalidArgumentError("the recording has ended, or is another thread's or task's")
        variable = Variable(self._contents, name, len(self._variables))
        return self._variables.setdefault(name, variable)

    def read(self, tensor: Tensor, *, stream: Stream | None = None) -> None:
        """While it is open: records the one read, of at most 256 KiB, of each iteration."""
        link = self._link
        tensor = check_instance(tensor, Tensor, "the tensor")._contiguous(stream)
        tensor_id = id_of(link, tensor, Tensor, "the tensor")
        dtype = tensor._stored_dtype()
        link.queue("recordRead", self._id, tensor_id, stream_id(link, stream))
        self._read_dtype = dtype

    def launch(self, count: int = 1, variables: Variables | None = None) -> None:
        """Queues the iterations, each of which runs after the one before, and reads nothing."""
        with self._naming_variables():
            self._link.queue("launchRecording", *self._arguments(count, variables))

    def _replay(
        self,
        count: int = 1,
        variables: Variables | None = None,
        on_read: Callable[["memoryview[Any]", int], object] | None = None,
    ) -> Operation[int]:
        """Runs the iterations in one round trip, and gives how many ran.

        `on_read` takes each read and its iteration, and returns False to stop. A stop takes time to
        arrive, so more iterations may run than it is given.
        """
        dtype = self._dtype_read() if check_callback(on_read, "on_read") else ""
        with self._replaying(count, variables) as replay:
            while read := (yield from replay.next_read()):
                iteration, data = read
                if on_read is None:
                    continue
                if (yield from settle(on_read(_view_of(data, dtype), iteration))) is False:
                    replay.stop()
                    break
            return (yield from replay.finish())

    replay = blocking(_replay)
    replay_async = awaitable(_replay)

    def iterate(
        self, count: int = 1, variables: Variables | None = None
    ) -> Iterator["memoryview[Any]"]:
        """Replays, and yields each iteration's read. Leaving the loop stops the replay."""
        require_blocking("recording.iterate()", "async for ... in recording.iterate_async(...)")
        dtype = self._dtype_read()
        with self._replaying(count, variables) as replay:
            while read := run(replay.next_read()):
                yield _view_of(read[1], dtype)
            run(replay.finish())

    async def iterate_async(
        self, count: int = 1, variables: Variables | None = None
    ) -> AsyncIterator["memoryview[Any]"]:
        """Like `iterate`. The replay stops when the iterator is closed or collected."""
        dtype = self._dtype_read()
        with self._replaying(count, variables) as replay:
            while read := await run_async(replay.next_read()):
                yield _view_of(read[1], dtype)
            await run_async(replay.finish())

    def free(self) -> None:
        """Replays that are already queued still run. A second call does nothing."""
        # The core would free them too, but their own `free` must do nothing afterwards.
        while self._contents.owned:
            self._link.free(self._contents.owned.pop())
        super().free()
        self._contents.used.clear()

    def __repr__(self) -> str:
        return f"<Recording with variables {list(self._variables)}>"

    def _end(self) -> None:
        if self._contents.partial_writes:
            raise InvalidArgumentError(
                "a write inside the recording was cut short, or was not awaited"
            )
        self._link.call("endRecording", self._id)

    @contextmanager
    def _replaying(self, count: int, variables: Variables | None) -> Iterator[_Replay]:
        link = self._link
        arguments = self._arguments(count, variables)

        def start(reader: int) -> list[int]:
            with self._naming_variables():
                return link.call("replay", *arguments, reader)

        with link.reader() as reader:
            link.reads[reader] = deque()
            replay = _Replay(link, link.reads[reader], partial(start, reader))
            try:
                yield replay
            finally:
                del link.reads[reader]
                # This stops one that was not finished.
                if replay.request:
                    link.abandon(replay.request, replay.answer)

    def _dtype_read(self) -> str:
        if self._read_dtype is None:
            raise InvalidArgumentError("the recording reads nothing; call its read() inside it")
        return self._read_dtype

    def _arguments(self, count: int, variables: Variables | None) -> tuple[Argument, ...]:
        given = {} if variables is None else variables
        if not isinstance(given, Mapping):
            raise mistyped("variables", "a dict", given)
        names = list(self._variables)
        for name in given.keys() - names:
            known = ", ".join(names) or "none"
            raise InvalidArgumentError(f"the recording has no variable {name!r}; it has {known}")
        values: list[object] = []
        for name in names:
            if name not in given:
                raise InvalidArgumentError(f"variable {name!r} was given no value")
            value = given[name]
            values += value if isinstance(value, tuple) and len(value) == 2 else (value, 0)

        def describe(index: int) -> str:
            return f"the {'step' if index % 2 else 'start'} of variable {names[index // 2]!r}"

        return self._id, check_integer(count, "count"), pack_scalars(values, describe), len(names)

    @contextmanager
    def _naming_variables(self) -> Iterator[None]:
        """In a failure, the variable that the core numbered gets its name."""
        try:
            yield
        except InvalidArgumentError as error:
            names = list(self._variables)
            message = re.sub(
                r"^variable (\d+)", lambda found: f"variable {names[int(found[1])]!r}", str(error)
            )
            raise InvalidArgumentError(message) from None


@contextmanager
def record(link: Link) -> Iterator[Recording]:
    recording = Recording(link)
    with link.scopes.recording_into(recording._contents):
        try:
            yield recording
            link.settle()
            link.at_once(recording._end)
        except BaseException:
            recording.free()
            raise
