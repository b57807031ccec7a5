"""Answers the harness until it ends. Its arguments are the kind of problem and its file."""

import faulthandler
import signal
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TYPE_CHECKING

from .link import Header, Link
from .source import ProblemError, Sources

if TYPE_CHECKING:
    from .calls import Reply
    from .code import Code

_LINK_DESCRIPTOR = 3


@contextmanager
def _deadline(seconds: float) -> Iterator[None]:
    def interrupt(*_: object) -> None:
        raise TimeoutError(f"it ran for longer than its {seconds} seconds")

    signal.signal(signal.SIGALRM, interrupt)
    signal.setitimer(signal.ITIMER_REAL, seconds)
    # Python cannot interrupt native code.
    faulthandler.dump_traceback_later(2 * seconds, exit=True)
    try:
        yield
    finally:
        signal.setitimer(signal.ITIMER_REAL, 0)
        faulthandler.cancel_dump_traceback_later()


class _Service:
    """It imports NumPy and PyTorch only once it can report that they are missing."""

    def __init__(self, kind: str, path: Path) -> None:
        self._kind = kind
        self._sources = Sources(path)
        self._code: Code | None = None

    def reply(self, header: Header, blobs: list[bytearray]) -> "Reply":
        try:
            with _deadline(header["seconds"]):
                return self._dispatch(header, blobs)
        except (Exception, SystemExit) as error:
            return {"error": self._explain(error)}, []

    def _dispatch(self, header: Header, blobs: list[bytearray]) -> "Reply":
        from .calls import Call

        self._code = self._code or self._load()
        if header["call"] == "describe":
            description = self._code.describe(header["limits"])
            return {**description, "digests": list(self._sources.digests.values())}, []
        call = Call(self._code, header, blobs)
        methods = {"generate": call.generate, "answer": call.answer, "check": call.check}
        return methods[header["call"]]()

    def _load(self) -> "Code":
        if self._kind == "leetgpu":
            from .leetgpu import LeetGpu

            return LeetGpu(self._sources)
        if self._kind == "tensara":
            from .tensara import Tensara

            return Tensara(self._sources)
        from .reference import Reference

        return Reference(self._sources)

    def _explain(self, error: BaseException) -> str:
        if isinstance(error, ProblemError):
            return str(error)
        # A package that wraps a failed import says less than the import did.
        for cause in (error, error.__context__):
            if isinstance(cause, ModuleNotFoundError):
                return (
                    f"it needs the package {cause.name}, which {sys.executable} lacks; "
                    "install that, or name another Python in PLACEWIRE_PYTHON"
                )
        frames = traceback.extract_tb(error.__traceback__)
        own = [frame for frame in frames if frame.filename in self._sources.digests]
        place = f" ({Path(own[-1].filename).name}, line {own[-1].lineno})" if own else ""
        return f"{type(error).__name__}: {error}{place}"


def main() -> None:
    kind, path = sys.argv[-2:]
    # It ends without flushing, and this stream holds back no line.
    sys.stdout = sys.stderr
    link, service = Link(_LINK_DESCRIPTOR), _Service(kind, Path(path).absolute())
    with suppress(ConnectionError):
        while True:
            link.send(*service.reply(*link.receive()))
