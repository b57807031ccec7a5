"""Pyodide's link. The WASM core runs beside Pyodide, behind web/pyodide/bridge.js."""

import base64
import os
import weakref
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib import resources
from typing import Any

import js
from pyodide.code import run_js
from pyodide.ffi import create_proxy, run_sync, to_js

from .._core.abi import Argument, Block, aligned
from .._core.exports import SIGNATURES
from .._core.link import Link, LinkOptions
from .._core.program import RunJob, Running
from .._core.waiting import Operation, settle
from ..errors import _error_of
from .stop_button import stop_buttons

_bridge: Any = None


def _load_bridge() -> Operation[Any]:
    global _bridge
    if _bridge is None:
        is_node = run_js("typeof globalThis.process?.versions?.node === 'string'")
        script = resources.files(__package__) / f"_bridge_{'node' if is_node else 'browser'}.js"
        address = "data:text/javascript;base64," + base64.b64encode(script.read_bytes()).decode()
        _bridge = yield from settle(run_js("(address) => import(address)")(address))
        _bridge.readVariablesWith(create_proxy(os.environ.get))
    return _bridge


def _values_of(array: Any) -> list[Any]:
    """Bytes are copied, and objects such as a host stay in JavaScript."""
    return [bytes(item) if isinstance(item, memoryview) else item for item in array.to_py()]


def _results_of(outcome: Any) -> list[Any]:
    code, *results = _values_of(outcome)
    if code:
        raise _error_of(code, results[0])
    return results


class _Sleeper:
    """Sleeps until something in JavaScript has news, or for a moment."""

    def __init__(self, subject: Any, reset: Callable[[], None]) -> None:
        self._subject = subject
        self._reset = reset

    def block(self) -> None:
        with stop_buttons.offered(self._reset):
            run_sync(self._subject.activity())

    async def wait(self) -> None:
        with stop_buttons.offered(self._reset):
            await self._subject.activity()


class _PyodideRun(_Sleeper):
    def take_events(self) -> list[tuple[Any, ...]]:
        return [tuple(event) for event in self._subject.takeEvents().to_py()]

    def stop(self) -> None:
        self._subject.stop()


class PyodideLink(Link):
    def __init__(self, options: LinkOptions) -> None:
        super().__init__(options)
        self._options = options

    def open(self, url: str) -> Operation[None]:
        bridge = yield from _load_bridge()
        options = {
            "timeoutMs": self._options.timeout_ms,
            "maxQueuedBytes": self._options.max_queued_bytes,
            "masking": self._options.masking,
        }
        if self._options.ca_file is not None:
            options["caFile"] = self._options.ca_file
        opening = bridge.open(url, to_js(options, dict_converter=js.Object.fromEntries))
        (self._host,) = _results_of((yield from settle(opening)))
        weakref.finalize(self, self._host.close)

    def start_run(self, job: RunJob) -> Running:
        options = {
            "device": job.device,
            "args": job.args,
            "stdin": job.stdin,
            "files": job.files,
            "timeoutMs": job.timeout_ms,
            "memoryBytes": job.memory_bytes,
            "checked": job.checked,
        }
        converted = to_js(options, dict_converter=js.Object.fromEntries)
        return _PyodideRun(self._host.startRun(to_js(job.code), converted), self._reset)

    def close(self) -> None:
        self.is_closed = True
        self._host.close()

    async def close_async(self) -> None:
        self.is_closed = True
        await self._host.close()

    def block(self) -> None:
        _Sleeper(self._host, self._reset).block()

    async def wait(self) -> None:
        await _Sleeper(self._host, self._reset).wait()

    def _reset(self) -> None:
        """Without waiting for its end."""
        self.printing.clear()
        self.abandon(*self.call("reset"))

    @contextmanager
    def sink(self, target: memoryview) -> Iterator[int]:
        sink = self._host.openSink(len(target))
        try:
            yield sink
        finally:
            received = self._host.closeSink(sink)
        received.assign_to(target)

    @contextmanager
    def reader(self) -> Iterator[int]:
        reader = self._host.openReader()
        try:
            yield reader
        finally:
            self._host.closeReader(reader)

    def _invoke(
        self, name: str, arguments: Sequence[Argument], source: memoryview | None = None
    ) -> list[Any]:
        parameters, _, result = SIGNATURES[name].partition(":")
        passed = self._pass(arguments)
        results = _results_of(self._host.invoke(name, parameters, result, source, *passed))
        for argument, address in zip(arguments, passed, strict=True):
            if isinstance(argument, Block) and argument.is_result:
                self._host.load(address, len(argument.data)).assign_to(argument.data)
        return results

    def _pass(self, arguments: Sequence[Argument]) -> list[float]:
        """Blocks go into the core's scratch buffer, one after another."""
        size = sum(aligned(len(item.data)) for item in arguments if isinstance(item, Block))
        address = self._host.scratch(size) if size else 0
        passed: list[float] = []
        for argument in arguments:
            if isinstance(argument, Block) and argument.data:
                argument.move_to(address)
                self._host.store(address, argument.data)
                passed.append(address)
                address += aligned(len(argument.data))
            else:
                passed.append(argument if isinstance(argument, int | float) else 0)
        return passed

    def _pump(self) -> None:
        self._host.pump()

    def _take_arrivals(self) -> list[Any]:
        return _values_of(self._host.takeArrivals())
