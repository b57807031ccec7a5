import weakref
from typing import TYPE_CHECKING

from .._arrays.index_checks import checking_indices
from .._core.checks import check_int32
from .._core.handle import Handle
from .._core.link import Link
from .._core.resource import Resource, id_of
from .._core.scope import Scope
from .._core.waiting import Operation, awaitable, blocking
from ..errors import InvalidArgumentError
from .place import Place

if TYPE_CHECKING:
    from .context import Context
    from .devices import Device

NORMAL_PRIORITY = 2


def _context_of(device: "Device | None") -> "Context":
    # Both modules depend on this one.
    from .connect import default_session
    from .context import Context

    return device if isinstance(device, Context) else default_session().context(device)


class Stream(Resource):
    """Streams run apart from each other, the default stream too.

    What a tensor was created with is visible on all of them; anything later needs an event or a
    wait in between. `device` is a context, or a device of the default session. As in Paddle, the
    priorities 1 and -1 are high, and any other is normal.
    """

    _release = "freeStream"

    def __init__(self, device: "Device | None" = None, priority: int = NORMAL_PRIORITY) -> None:
        self.context = _context_of(device)
        link = self.context._link
        (handle,) = link.call(
            "createStream", self.context._id, check_int32(priority, "the priority")
        )
        super().__init__(link, handle)
        link.deferred.has_streams = True
        self._handle.wrapper = weakref.ref(self)
        if recording := link.recording:
            recording.owned.append(self._handle)

    @classmethod
    def _of(cls, context: "Context", handle: Handle) -> "Stream":
        """The object for a handle, which is the same one for as long as anyone holds it."""
        with context._link.lock:
            stream: Stream | None = handle.wrapper() if handle.wrapper else None
            if stream is None:
                stream = cls.__new__(cls)
                stream.context, stream._link, stream._handle = context, context._link, handle
                handle.wrapper = weakref.ref(stream)
            return stream

    def _as_choice(self) -> dict[int, Handle]:
        self._link.check_stream(self.context._id, self._handle)
        return {self.context._id: self._handle}

    @property
    def device(self) -> Place:
        return self.context.place

    def make_current(self) -> "Stream":
        """Makes this the thread's current stream on its device, and returns the one that was."""
        previous = self.context.current_stream()
        self._link.scopes.choose(Scope(0, self._as_choice()))
        return previous

    def wait_event(self, event: "Event") -> None:
        """Holds this stream's later work for the event's latest record, on any device."""
        self._link.queue("waitEvent", self._id, id_of(self._link, event, Event, "the event"))

    def wait_stream(self, stream: "Stream") -> None:
        """Holds this stream's later work for what the other has been given so far."""
        self._link.queue("waitStream", self._id, id_of(self._link, stream, Stream, "the stream"))

    def record_event(self, event: "Event | None" = None) -> "Event":
        """Records the event, or a new one, on this stream."""
        if event is None:
            event = Event(device=self.context)
        id_of(self._link, event, Event, "the event")
        return event.record(self)

    def _synchronize(self) -> Operation[None]:
        """Waits for the stream's work."""
        wait = self._link.request("synchronizeStream", self._id)
        yield from checking_indices(self._link, wait, self.context._id, self._id)

    def _query(self) -> Operation[bool]:
        """Whether the stream's work is done. Waits for the server's answer alone."""
        (is_done,) = yield from self._link.request("queryStream", self._id)
        return bool(is_done)

    synchronize = blocking(_synchronize)
    synchronize_async = awaitable(_synchronize)
    query = blocking(_query)
    query_async = awaitable(_query)

    def free(self) -> None:
        """Work that is already queued is not disturbed. A second call does nothing."""
        if self is self.context.default_stream:
            raise InvalidArgumentError("a default stream cannot be freed")
        super().free()

    def __repr__(self) -> str:
        kind = "default stream" if self is self.context.default_stream else "Stream"
        return f"<{kind} on {self.device}>"


class Event(Resource):
    """A point in a stream's work. One that was never recorded is done.

    `elapsed_time` needs `enable_timing`. `blocking` is accepted, since every long wait sleeps, and
    `interprocess` is unsupported. `device` is a context, or a device of the default session.
    """

    _release = "freeEvent"

    def __init__(
        self,
        enable_timing: bool = False,
        blocking: bool = False,
        interprocess: bool = False,
        *,
        device: "Device | None" = None,
    ) -> None:
        self.context = _context_of(device)
        link = self.context._link
        flags = (bool(enable_timing), bool(blocking), bool(interprocess))
        super().__init__(link, *link.call("createEvent", self.context._id, *flags))
        if recording := link.recording:
            recording.owned.append(self._handle)

    @property
    def device(self) -> Place:
        return self.context.place

    def record(self, stream: Stream | None = None) -> "Event":
        """Queues a record on the stream, or on the current stream of the event's device."""
        self._link.queue("recordEvent", self._id, stream_id(self._link, stream))
        return self

    def _synchronize(self) -> Operation[None]:
        """Waits for the latest record."""
        yield from self._link.request("synchronizeEvent", self._id)

    def _query(self) -> Operation[bool]:
        """Whether the latest record was reached. Waits for the server's answer alone."""
        (is_done,) = yield from self._link.request("queryEvent", self._id)
        return bool(is_done)

    def _elapsed_time(self, end_event: "Event") -> Operation[float]:
        """Waits for both timed events, and gives the device's milliseconds between them."""
        end = id_of(self._link, end_event, Event, "the end event")
        (milliseconds,) = yield from self._link.request("elapsedTime", self._id, end)
        return float(milliseconds)

    synchronize = blocking(_synchronize)
    synchronize_async = awaitable(_synchronize)
    query = blocking(_query)
    query_async = awaitable(_query)
    elapsed_time = blocking(_elapsed_time)
    elapsed_time_async = awaitable(_elapsed_time)

    def __repr__(self) -> str:
        return f"<Event on {self.device}>"


def stream_id(link: Link, stream: Stream | None) -> int:
    """The handle of an optional stream argument. Zero is the current stream."""
    return 0 if stream is None else id_of(link, stream, Stream, "the stream")
