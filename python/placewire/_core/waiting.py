"""A call that waits is written once, as a generator, and run blocking or with `await`."""

import inspect
import sys
from collections.abc import Awaitable, Callable, Coroutine, Generator
from contextlib import closing
from functools import wraps
from typing import Any, Generic, ParamSpec, Protocol, TypeVar, cast, get_args

from ..errors import InvalidArgumentError, PlacewireError, UnsupportedError

IN_PYODIDE = sys.platform == "emscripten"
if IN_PYODIDE:
    from pyodide.ffi import can_run_sync, run_sync

P = ParamSpec("P")
T = TypeVar("T")


class Pause(Protocol):
    """What an operation yields when it cannot go on yet."""

    def block(self) -> None: ...

    async def wait(self) -> None: ...


Operation = Generator[Pause, None, T]


def can_block() -> bool:
    """Pyodide can only where the browser has JavaScript Promise Integration."""
    return not IN_PYODIDE or bool(can_run_sync())


def require_blocking(name: str, instead: str) -> None:
    if not can_block():
        raise UnsupportedError(
            f"{name} cannot block here, since this browser or caller lacks JavaScript Promise "
            f"Integration; use `{instead}`"
        )


def run(operation: Operation[T]) -> T:
    """An interrupt closes the operation, which then abandons its request."""
    with closing(operation):
        try:
            while True:
                next(operation).block()
        except StopIteration as end:
            return cast(T, end.value)


async def run_async(operation: Operation[T]) -> T:
    with closing(operation):
        try:
            while True:
                await next(operation).wait()
        except StopIteration as end:
            return cast(T, end.value)


def _present(function: Any, suffix: str) -> None:
    """Gives a twin its own name and result type, for `help`."""
    signature = inspect.signature(function)
    result_type = get_args(signature.return_annotation)[-1]
    function.__signature__ = signature.replace(return_annotation=result_type)
    name = function.__name__.lstrip("_") + suffix
    function.__qualname__ = function.__qualname__.removesuffix(function.__name__) + name
    function.__name__ = name


def blocking(start: Callable[P, Operation[T]]) -> Callable[P, T]:
    """Makes `name` of `_name`."""

    @wraps(start)
    def call(*args: P.args, **kwargs: P.kwargs) -> T:
        if not can_block():
            owner = call.__qualname__.rpartition(".")[0].lower() or call.__module__
            name = f"{owner.partition('._')[0]}.{call.__name__}"
            require_blocking(f"{name}()", f"await {name}_async(...)")
        try:
            return run(start(*args, **kwargs))
        except (PlacewireError, KeyboardInterrupt) as error:
            # The frames below this one say nothing about the cause.
            error.__traceback__ = None
            raise

    _present(call, "")
    return call


def awaitable(start: Callable[P, Operation[T]]) -> Callable[P, Coroutine[Any, Any, T]]:
    """Makes `name_async` of `_name`."""

    @wraps(start)
    async def call(*args: P.args, **kwargs: P.kwargs) -> T:
        try:
            return await run_async(start(*args, **kwargs))
        except (PlacewireError, KeyboardInterrupt) as error:
            error.__traceback__ = None
            raise

    _present(call, "_async")
    return call


def _nothing() -> Operation[None]:
    yield from ()


# Every twin has the same.
_TWIN_CODE = awaitable(_nothing).__code__


def is_one_call(coroutine: object) -> bool:
    """Whether it comes straight from a call that ends in _async."""
    return getattr(coroutine, "cr_code", None) is _TWIN_CODE


class _Awaiting(Generic[T]):
    """Keeps a failure, so that it is raised inside the operation."""

    result: T

    def __init__(self, awaited: Awaitable[T]) -> None:
        self._awaited = awaited
        self.failure: Exception | None = None

    def block(self) -> None:
        if not IN_PYODIDE:
            raise InvalidArgumentError("only a call that ends in _async can await its argument")
        try:
            self.result = run_sync(self._awaited)
        except Exception as error:
            self.failure = error

    async def wait(self) -> None:
        try:
            self.result = await self._awaited
        except Exception as error:
            self.failure = error


def settle(value: T | Awaitable[T]) -> Operation[T]:
    """Gives the value or, if it is awaitable, its result."""
    if not inspect.isawaitable(value):
        return value
    pause = _Awaiting(value)
    yield pause
    if pause.failure:
        raise pause.failure
    return cast(T, pause.result)
