"""One session of the core, and what waiting for it has in common on every platform."""

import codecs
import sys
import threading
from abc import ABC, abstractmethod
from collections import deque
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, TypeVar
from weakref import WeakValueDictionary

from ..errors import (
    DeviceLostError,
    DisconnectedError,
    InvalidArgumentError,
    PlacewireError,
    QuotaExceededError,
)
from .abi import Argument
from .deferred import Deferred, Pending
from .exports import STATES
from .handle import Garbage, Handle
from .line import Line, one_call
from .program import RunJob, Running
from .scope import NOTHING_CHOSEN, OpenRecording, Scope, Scopes
from .waiting import Operation, can_block, run

if TYPE_CHECKING:
    from .._api.context import Context

T = TypeVar("T")

ConnectionState = Literal["connected", "reconnecting", "draining", "closed"]

_QUEUED_BYTES_MAX = 8 << 20
_CALLS_BETWEEN_QUEUE_CHECKS = 256
_ARRIVAL_FIELDS = 4
# These do the same whatever stream or recording is current.
_UNSCOPED = {
    "abandon",
    "cancel",
    "connectionState",
    "deadline",
    "endUpload",
    "finish",
    "flush",
    "isDone",
    "markReadTaken",
    "reset",
    "stopReplay",
    "traffic",
}


@dataclass(frozen=True)
class LinkOptions:
    timeout_ms: int
    max_queued_bytes: int
    masking: str
    ca_file: str | None


def closed_error() -> DisconnectedError:
    return DisconnectedError("the session was closed")


class Link(ABC):
    """Users' callbacks run only inside waits, and never inside the core."""

    def __init__(self, options: LinkOptions) -> None:
        # Half of the cap is left for calls that cannot wait.
        self.queue_room = min(_QUEUED_BYTES_MAX, -(-options.max_queued_bytes // 2))
        self._hurried_room = max(self.queue_room, options.max_queued_bytes - self.queue_room)
        self.is_closed = False
        self.lock = threading.RLock()
        self.scopes = Scopes()
        self.line = Line(self.lock, self.scopes)
        self.deferred = Deferred()
        self.on_output: Callable[[str], object] | None = None
        # What takes kernels' output while that is None.
        self.print_output: Callable[[str], object] = partial(print, end="")
        self.on_connection_change: Callable[[ConnectionState], object] | None = None
        # Nothing that the link holds may refer back to it, or a dropped session would linger.
        self.contexts: WeakValueDictionary[int, Context] = WeakValueDictionary()
        # Each replay's iterations and reads, by its reader's number.
        self.reads: dict[int, deque[tuple[int, bytes]]] = {}
        # The contexts where kernels that can print were launched, until a notebook waits for them.
        self.printing: set[int] = set()
        # Collection can interrupt any call, so its handles are freed before the next one.
        self.garbage: Garbage = deque()
        self._arrivals: deque[list[Any]] = deque()
        self._decoder = codecs.getincrementaldecoder("utf-8")("replace")
        self._calls_queued = 0
        # What the core was last told. None is for not known.
        self._core_streams = NOTHING_CHOSEN.streams
        self._core_recording: int | None = 0

    @abstractmethod
    def open(self, url: str) -> Operation[None]: ...

    @abstractmethod
    def start_run(self, job: RunJob) -> Running:
        """Starts a whole program, which connects to the same server by itself."""

    @abstractmethod
    def close(self) -> None: ...

    @abstractmethod
    async def close_async(self) -> None: ...

    @abstractmethod
    def block(self) -> None:
        """Sleeps until a request may be done."""

    @abstractmethod
    async def wait(self) -> None:
        """The same, without blocking."""

    @abstractmethod
    def sink(self, target: memoryview) -> AbstractContextManager[int]:
        """Names the target of a read. It holds the bytes once the block has ended."""

    @abstractmethod
    def reader(self) -> AbstractContextManager[int]:
        """Numbers a replay."""

    @abstractmethod
    def _invoke(
        self, name: str, arguments: Sequence[Argument], source: memoryview | None = None
    ) -> list[Any]: ...

    @abstractmethod
    def _pump(self) -> None:
        """Moves what bytes it can."""

    @abstractmethod
    def _take_arrivals(self) -> list[Any]:
        """For each, in a flat list: a kind, a state or reader, an iteration and some bytes."""

    @property
    def recording(self) -> OpenRecording | None:
        """The one that the calling thread or task has open."""
        return self.scopes.recording()

    def check_usable(self) -> None:
        if self.is_closed:
            raise closed_error()

    def cause_of_end(self) -> PlacewireError | None:
        """Why the server or the network ended the session, if one did."""
        if self.is_closed or STATES[int(self.call("connectionState")[0])] != "closed":
            return None
        try:
            self.call("flush")
        except PlacewireError as error:
            return error
        return None

    def call(self, name: str, *arguments: Argument, source: memoryview | None = None) -> list[Any]:
        """Gives what the export gave, or raises its failure. `source` is what it uploads.

        It overtakes the line, so a call whose order matters goes through `at_once` or `in_turn`.
        """
        self.check_usable()
        with self.lock:
            return self._call_locked(name, arguments, source)

    def _call_locked(
        self, name: str, arguments: Sequence[Argument], source: memoryview | None
    ) -> list[Any]:
        while self.garbage:
            # Nobody is left to hear of a failure.
            with suppress(PlacewireError):
                release, handle = self.garbage.popleft()
                self._invoke(release, (handle,))
        if name not in _UNSCOPED:
            scope = self.scopes.current()
            # Most calls find the core as the one before left it.
            if scope.recording or self._core_recording != 0 or scope.streams != self._core_streams:
                self._enter(scope)
        return self._invoke(name, arguments, source)

    def _enter(self, scope: Scope) -> None:
        recording = scope.recording.handle.number if scope.recording else 0
        if recording != self._core_recording:
            self._core_recording = None
            self._invoke("switchRecording", (recording,))
            self._core_recording = recording
        if scope.recording:
            # Calls use current streams without naming them.
            scope.recording.used.update(scope.streams.values())
        if scope.streams == self._core_streams:
            return
        contexts = scope.streams.keys() | self._core_streams.keys()
        # Should this be interrupted, it equals no scope's streams.
        self._core_streams = dict.fromkeys(contexts, Handle(self.garbage, None, 0))
        for context in contexts:
            self._invoke("makeStreamCurrent", self._invoke("defaultStream", (context,)))
            # A stream that was freed leaves the default one current.
            if stream := scope.streams.get(context):
                with suppress(PlacewireError):
                    self._invoke("makeStreamCurrent", (stream.number,))
        self._core_streams = scope.streams

    def check_stream(self, context: int, stream: Handle) -> None:
        """Fails for one that can no longer be made current."""
        with self.lock:
            self.call("makeStreamCurrent", stream.number)
            self._core_streams = {**self._core_streams, context: stream}

    def begin_recording(self) -> int:
        self.settle()
        with self.lock:
            try:
                return int(self.call("beginRecording")[0])
            finally:
                self._core_recording = None

    def free(self, handle: Handle) -> None:
        def release() -> None:
            if handle.release:
                self.call(handle.release, handle.number)
                handle.release = None

        if handle.release and not self.is_closed:
            # A session that has failed can still free.
            with suppress(PlacewireError):
                self.settle()
            self.at_once(release)

    def queue(self, name: str, *arguments: Argument, source: memoryview | None = None) -> None:
        """Calls an export that gives a device work, which may write any tensor."""
        self.settle()
        self.enqueue(partial(self._call_locked, name, arguments, source))

    def enqueue(self, action: Callable[[], object]) -> None:
        """Runs an action that gives a device work, and holds back a caller that is far ahead."""
        self._calls_queued += 1
        if self._calls_queued % _CALLS_BETWEEN_QUEUE_CHECKS == 0 and can_block():
            run(self.drain(self.queue_room))
        self.at_once(action)

    def settle(self, storage: int | None = None) -> None:
        """Queues the computing of the lazy results that read a storage, or of them all."""
        if not self.deferred.pending:
            return
        with self.lock:
            candidates = list(self.deferred.pending.values())
        for pending in candidates:
            if storage is None or pending.reads(storage):
                self.evaluate(pending)

    def evaluate(self, pending: Pending) -> None:
        def compute() -> None:
            if pending.result or pending.failure:
                return
            try:
                with self.scopes.borrowing(pending.scope):
                    pending.result = pending.compute()
            except (InvalidArgumentError, DeviceLostError) as error:
                # It is the result's own, and no reason for an unrelated call to fail.
                pending.failure = type(error)(*error.args)
            self.deferred.remove(pending)

        self.enqueue(compute)

    def at_once(self, action: Callable[[], T]) -> T:
        """Runs it after the line's steps, and blocks only if they would pass the queue's cap."""
        self.check_usable()
        with self.lock:
            if not self.line.steps:
                return action()
        with self.line.joining(one_call(action), self.scopes.current()) as step:
            if can_block():
                run(self.advance(lambda: step.is_done, self._hurried_room))
            elif not self._advance_now(lambda: step.is_done, self._hurried_room):
                raise QuotaExceededError(
                    "this call comes after a write that is too large to queue, and nothing can "
                    "block here; await that write, or `session.drain_async()`, first"
                )
        return step.result

    def in_turn(self, action: Callable[[], T]) -> Operation[T]:
        """Runs it after the line's steps, as the network takes them."""
        self.check_usable()
        with self.lock:
            if not self.line.steps:
                return action()
        with self.line.joining(one_call(action), self.scopes.current()) as step:
            yield from self.advance(lambda: step.is_done, self.queue_room)
        return step.result

    def advance(self, is_enough: Callable[[], bool], room: int) -> Operation[None]:
        """Takes the line's steps, and keeps at most `room` bytes queued."""
        if not self._advance_now(is_enough, room):
            yield from self.until(partial(self._advance_now, is_enough, room))

    def _advance_now(self, is_enough: Callable[[], bool], room: int) -> bool:
        def has_room(size: int) -> bool:
            if self.bytes_queued + size <= room:
                return True
            try:
                self.call("flush")
            except PlacewireError:
                # The session has failed, which the step's own call will tell its owner.
                return True
            return self.bytes_queued + size <= room

        return self.line.advance(is_enough, has_room)

    def until(self, is_met: Callable[[], bool]) -> Operation[None]:
        while True:
            self.check_usable()
            self._pump()
            has_ended = is_met()
            # After the check, so that output comes before the result that follows it.
            self.deliver()
            if has_ended:
                return
            yield self

    def drain(self, bytes_left: int = 0) -> Operation[None]:
        def has_drained() -> bool:
            self.call("flush")
            return self.bytes_queued <= bytes_left

        if self.bytes_queued > bytes_left:
            yield from self.until(has_drained)

    def request(
        self,
        name: str,
        *arguments: Argument,
        overtakes: bool = False,
        on_wake: Callable[[], None] | None = None,
    ) -> Operation[list[Any]]:
        """`overtakes` is for a request that has nothing to do with earlier writes."""
        # The request and its answer. Another thread may start it just as this one is interrupted.
        started: list[int] = []

        def start() -> None:
            started.extend(self.call(name, *arguments))

        def is_done() -> bool:
            if on_wake:
                on_wake()
            return self.is_done(started[0])

        try:
            if overtakes:
                start()
            else:
                if self.deferred.must_precede(name):
                    self.settle()
                yield from self.in_turn(start)
            yield from self.until(is_done)
        except BaseException:
            if started:
                self.abandon(*started)
            raise
        try:
            return self.call("finish", *started)
        except PlacewireError:
            # It may be that of a queued compile, which must not fail every later launch too.
            self.deferred.modules.clear()
            raise

    def is_done(self, request: int) -> bool:
        return bool(self.call("isDone", request)[0])

    def abandon(self, request: int, answer: int) -> None:
        """Failures of queued calls stay pending for another wait."""
        with suppress(DisconnectedError):
            self.call("abandon", request, answer)

    @property
    def bytes_received(self) -> int:
        return int(self.call("traffic")[3])

    @property
    def bytes_queued(self) -> int:
        return int(self.call("traffic")[4])

    def deliver(self) -> None:
        """Hands what has arrived to the user's callbacks, and to replays."""
        fields = self._take_arrivals()
        for start in range(0, len(fields), _ARRIVAL_FIELDS):
            self._arrivals.append(fields[start : start + _ARRIVAL_FIELDS])
        while self._arrivals:
            kind, subject, iteration, data = self._arrivals.popleft()
            if kind == "read" and subject in self.reads:
                self.reads[subject].append((iteration, data))
            elif kind == "state" and self.on_connection_change:
                self.on_connection_change(STATES[subject])
            elif kind == "warning":
                print("placewire: warning:", data.decode(), file=sys.stderr)
            elif kind == "output" and (text := self._decoder.decode(data)):
                (self.on_output or self.print_output)(text)
