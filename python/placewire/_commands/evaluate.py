"""Verdicts and times for a training loop, from a `placewire eval` that stays running."""

import json
import os
import re
import subprocess
import sys
import tempfile
import threading
import weakref
from collections.abc import Iterable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from .._core.checks import check_instance, check_list, mistyped
from .._core.waiting import IN_PYODIDE
from ..errors import (
    _BY_CODE,
    DisconnectedError,
    InvalidArgumentError,
    PlacewireError,
    UnsupportedError,
)
from .serve import _find_command

Result = dict[str, Any]
"""A line of `placewire eval`."""
Sources = Iterable[str] | Mapping[str, str]
ProblemPath = str | os.PathLike[str]

_STOP_SECONDS = 10


def _stop(process: "subprocess.Popen[bytes]", log: IO[bytes], owner: int) -> None:
    # A forked child has a copy of its parent's evaluators.
    if os.getpid() != owner:
        return
    process.terminate()
    try:
        process.wait(_STOP_SECONDS)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
    for stream in (process.stdin, process.stdout, log):
        with suppress(BrokenPipeError):
            if stream:
                stream.close()


def _encode(sources: Sources) -> list[bytes]:
    if isinstance(sources, Mapping):
        named = list(sources.items())
    else:
        named = [(str(index), text) for index, text in enumerate(check_list(sources, "sources"))]
    lines = []
    for name, source in named:
        check_instance(name, str, "a submission's name")
        check_instance(source, str, f"the source {name}")
        lines.append(json.dumps({"submission": name, "source": source}).encode() + b"\n")
    return lines


class _Harness:
    """The command's process. Its input ends when this process does, and then it ends too."""

    def __init__(self, arguments: list[str], url: str | None) -> None:
        if IN_PYODIDE:
            raise UnsupportedError("evaluation needs the placewire command, which a browser lacks")
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        environment = {"PLACEWIRE_PYTHON": sys.executable or "", **os.environ}
        self.process = subprocess.Popen(
            [_find_command(), "eval", "--stdin", *arguments],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=self._log,
            # In the arguments, other users could read the token.
            env=environment if url is None else {**environment, "PLACEWIRE_URL": url},
            start_new_session=True,
        )
        self.stop = weakref.finalize(self, _stop, self.process, self._log, os.getpid())

    def exchange(self, lines: list[bytes]) -> list[Result]:
        # Results come while later sources are still going out, and either pipe can fill.
        threading.Thread(target=self._send, args=(lines,), daemon=True).start()
        return [self._receive() for _ in lines]

    def _send(self, lines: list[bytes]) -> None:
        assert self.process.stdin
        # If it has ended, the reader says why.
        with suppress(BrokenPipeError, ValueError):
            self.process.stdin.writelines(lines)
            self.process.stdin.flush()

    def _receive(self) -> Result:
        assert self.process.stdout
        line = self.process.stdout.readline()
        if not line.endswith(b"\n"):
            raise self._failure()
        return dict(json.loads(line))

    def _failure(self) -> PlacewireError:
        status = self.process.wait()
        self._log.seek(0)
        log = self._log.read().decode(errors="replace").strip()
        found = re.search(r"^placewire: (\w+): (.*)", log, re.MULTILINE | re.DOTALL)
        if found and found[1] in _BY_CODE:
            return _BY_CODE[found[1]](found[2])
        return DisconnectedError(f"placewire eval ended with status {status}: {log[-2000:]}")


def _versions(problem: Path) -> list[tuple[str, int, int]]:
    """Changes when the problem does, or a file that it names, or the Python beside it."""
    if problem.is_dir():
        problem /= "problem.json"
    names = [problem.name, *sorted(file.name for file in problem.parent.glob("*.py"))]
    with suppress(OSError):
        names += re.findall(r'"([^"]+)"', problem.read_text(errors="replace"))
    versions = []
    for name in dict.fromkeys(names):
        with suppress(OSError, ValueError):
            status = (problem.parent / name).stat()
            versions.append((name, status.st_mtime_ns, status.st_size))
    return versions


class Evaluator:
    """Scores sources against one problem, and stays warm until it is closed.

    The options are those of `placewire eval`. It starts afresh if the problem's files change.
    """

    def __init__(
        self,
        problem: ProblemPath,
        *,
        url: str | None = None,
        device: str | None = None,
        jobs: int | None = None,
        seed: int | None = None,
        tests: int | None = None,
        benchmarks: int | None = None,
        seconds: int | None = None,
        allow_trivial: bool = False,
    ) -> None:
        if not isinstance(problem, str | os.PathLike):
            raise mistyped("the problem", "the path of a JSON file or a folder", problem)
        self._problem = Path(problem).absolute()
        self._url = None if url is None else check_instance(url, str, "the URL")
        options = {
            "--device": device,
            "--jobs": jobs,
            "--seed": seed,
            "--tests": tests,
            "--benchmarks": benchmarks,
            "--seconds": seconds,
        }
        self._options = [f"{key}={value}" for key, value in options.items() if value is not None]
        if check_instance(allow_trivial, bool, "allow_trivial"):
            self._options.append("--allow-trivial")
        self._lock = threading.Lock()
        self._harness: _Harness | None = None
        self._versions: list[tuple[str, int, int]] = []

    def evaluate(self, sources: Sources) -> list[Result]:
        """One result for each source, in order. A dict gives the submissions names."""
        return self._exchange(_encode(sources))

    def _close_if_idle(self) -> bool:
        """Whether it had sessions to give up."""
        if not self._harness or not self._lock.acquire(blocking=False):
            return False
        try:
            self.close()
        finally:
            self._lock.release()
        return True

    def _exchange(self, lines: list[bytes]) -> list[Result]:
        with self._lock:
            try:
                return self._warm_harness().exchange(lines)
            except BaseException:
                # Else the next call would get the rest of this one's results.
                self.close()
                raise

    def close(self) -> None:
        """Ends its process and its sessions. A later call starts them again."""
        harness, self._harness = self._harness, None
        if harness:
            harness.stop()

    def __enter__(self) -> "Evaluator":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def _warm_harness(self) -> _Harness:
        versions = _versions(self._problem)
        if self._harness and versions == self._versions and self._harness.process.poll() is None:
            return self._harness
        self.close()
        self._versions = versions
        self._harness = _Harness([*self._options, str(self._problem)], self._url)
        return self._harness


# Each holds a process and a session. The one that was used last comes last.
_WARM_MAX = 4
_warm: dict[tuple[object, ...], Evaluator] = {}
_warm_lock = threading.Lock()


def _make_room(evaluator: Evaluator) -> bool:
    """The other warm problems hold sessions, of which the server may allow only a few."""
    with _warm_lock:
        others = [each for key, each in _warm.items() if key[0] == os.getpid()]
    closed = [each._close_if_idle() for each in others if each is not evaluator]
    return any(closed)


def _evaluate_with_room(evaluator: Evaluator, lines: list[bytes]) -> list[Result]:
    try:
        results = evaluator._exchange(lines)
    except PlacewireError as error:
        if isinstance(error, InvalidArgumentError) or not _make_room(evaluator):
            raise
        return evaluator._exchange(lines)
    failed = [index for index, line in enumerate(results) if line["verdict"] == "server_error"]
    if failed and _make_room(evaluator):
        again = evaluator._exchange([lines[index] for index in failed])
        for index, line in zip(failed, again, strict=True):
            results[index] = line
    return results


def evaluate(
    problem: ProblemPath,
    sources: Sources,
    *,
    url: str | None = None,
    device: str | None = None,
    jobs: int | None = None,
    seed: int | None = None,
    tests: int | None = None,
    benchmarks: int | None = None,
    seconds: int | None = None,
    allow_trivial: bool = False,
) -> list[Result]:
    """Checks and times CUDA sources, and gives each one's line of `placewire eval` as a dict.

    The four problems that were used last stay warm. For more, keep an `Evaluator` for each.
    """
    url = url or os.environ.get("PLACEWIRE_URL")
    fresh = Evaluator(
        problem,
        url=url,
        device=device,
        jobs=jobs,
        seed=seed,
        tests=tests,
        benchmarks=benchmarks,
        seconds=seconds,
        allow_trivial=allow_trivial,
    )
    key = (os.getpid(), fresh._problem, url, *fresh._options)
    with _warm_lock:
        evaluator = _warm[key] = _warm.pop(key, fresh)
        if len(_warm) > _WARM_MAX:
            # It ends when its last user lets go of it.
            del _warm[next(iter(_warm))]
    return _evaluate_with_room(evaluator, _encode(sources))
