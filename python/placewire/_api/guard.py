from contextlib import AbstractContextManager, nullcontext
from typing import Any

from .._core.checks import check_instance
from .._core.scope import Scope
from .context import Context
from .stream import Stream


class Guard:
    """Makes a place current for a `with` block, and with it a stream if it is given one.

    That holds for the thread or task that enters it, and for tasks that start inside the block.
    """

    def __init__(self, context: Context, stream: Stream | None = None) -> None:
        self._context = context
        self._stream = stream

    def __enter__(self) -> None:
        streams = {} if self._stream is None else self._stream._as_choice()
        self._context._link.scopes.enter_guard(self, Scope(self._context._id, streams))

    def __exit__(self, *exception: object) -> None:
        self._context._link.scopes.exit_guard(self)


class stream_guard:  # noqa: N801 (the name is Paddle's)
    """Makes a stream and its place current for a `with` block. None changes nothing."""

    def __init__(self, stream: Stream | None = None) -> None:
        self.stream = stream
        self._guard: AbstractContextManager[None] = nullcontext()
        if stream is not None:
            self._guard = Guard(check_instance(stream, Stream, "the stream").context, stream)

    def __enter__(self) -> None:
        self._guard.__enter__()

    def __exit__(self, *exception: Any) -> None:
        self._guard.__exit__(*exception)
