"""Whole CUDA programs: what a run is given, and how it is followed to its end."""

import builtins
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import Any, Protocol

from ..errors import PlacewireError, _error_of
from .checks import check_instance, check_list, encode_text, mistyped
from .waiting import Operation, Pause

OutputHandler = Callable[[str], object]

MEMORY_BYTES_MAX = 1 << 34


@dataclass(frozen=True)
class Program:
    """From `Context.build`. It is ready to run, on any server."""

    bytes: builtins.bytes = field(repr=False)
    """A WebAssembly module."""
    log: str = ""
    """The compiler's warnings."""


@dataclass(frozen=True)
class RunResult:
    status: int
    """What `main` returned. After a crash it is what a shell would report, such as 139."""
    files: dict[str, bytes] = field(repr=False)
    """The files that the program created or changed."""


@dataclass(frozen=True)
class RunJob:
    code: bytes
    device: str
    args: list[str]
    stdin: bytes
    files: dict[str, bytes]
    timeout_ms: int
    memory_bytes: int
    checked: bool


class Running(Pause, Protocol):
    def take_events(self) -> list[tuple[Any, ...]]:
        """Each is ("stdout", text), ("stderr", text), ("ended", status, files) or ("failed",
        (code, message), files). The files are pairs of a name and bytes."""

    def stop(self) -> None: ...


def bytes_of(value: str | bytes, what: str) -> bytes:
    if not isinstance(value, str | bytes | bytearray | memoryview):
        raise mistyped(what, "a string or bytes", value)
    return value.encode() if isinstance(value, str) else bytes(value)


def check_arguments(args: Iterable[str]) -> list[str]:
    listed = check_list(args, "args")
    for text in listed:
        encode_text(text, "an argument")
    return listed


def check_files(files: Mapping[str, str | bytes]) -> dict[str, bytes]:
    if not isinstance(files, Mapping):
        raise mistyped("files", "a dict", files)
    for name in files:
        check_instance(name, str, "a file's name")
    return {name: bytes_of(contents, f"the file {name}") for name, contents in files.items()}


def _failure_of(code: str, message: str, *, files: dict[str, bytes]) -> PlacewireError:
    error = _error_of(code, message)
    error.files = files
    return error


def follow(running: Running, handlers: Mapping[str, OutputHandler]) -> Operation[RunResult]:
    """An interrupt stops the program."""
    try:
        while True:
            for kind, first, *rest in running.take_events():
                if kind in handlers:
                    handlers[kind](first)
                    continue
                files = {name: bytes(data) for name, data in rest[0]}
                if kind == "ended":
                    return RunResult(first, files)
                raise _failure_of(*first, files=files)
            yield running
    finally:
        running.stop()
