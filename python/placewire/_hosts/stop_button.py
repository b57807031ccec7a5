"""JupyterLite's Interrupt never reaches Python, so a cell that waits shows buttons of its own."""

import asyncio
import secrets
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import js
from pyodide.ffi import create_proxy

from .._display.notebook import Panel, current_cell, has_page
from .._display.views import buttons_view

_QUIET_SECONDS = 1
_LOOK_SECONDS = 0.25
_WAITING = "Waiting for the server."
_STOP = "Stop"
_STOP_AND_RESET = "Stop and reset"
_OUTCOMES = {
    _STOP: "the cell was stopped. A kernel that still runs ends at session.reset()",
    _STOP_AND_RESET: "the cell was stopped and the session was reset, so its tensors are gone",
}


class _StopButtons:
    def __init__(self) -> None:
        self._panel = Panel()
        self._channel: Any = None
        self._presses: list[str] = []
        self._pauses = 0
        self._cell = -1
        self._waiting_since: float | None = None

    @contextmanager
    def offered(self, reset: Callable[[], None]) -> Iterator[None]:
        """Goes around each pause of a wait. The page is heard only in those, and none is long."""
        if not has_page():
            yield
            return
        self._begin_pause()
        earlier_presses = len(self._presses)
        self._pauses += 1
        try:
            yield
        finally:
            self._pauses -= 1
        if pressed := self._presses[earlier_presses:]:
            if pressed[-1] == _STOP_AND_RESET:
                reset()
            raise KeyboardInterrupt(_OUTCOMES[pressed[-1]])

    def _begin_pause(self) -> None:
        if self._waiting_since is None:
            asyncio.get_event_loop().call_later(_LOOK_SECONDS, self._look)
        if self._waiting_since is None or self._cell != current_cell():
            self._panel.remove()
            self._cell = current_cell()
            self._waiting_since = time.monotonic()
        elif time.monotonic() - self._waiting_since > _QUIET_SECONDS and not self._panel.is_shown:
            self._panel.show(_WAITING, buttons_view(_WAITING, self._listen(), _OUTCOMES))

    def _look(self) -> None:
        """A timer cannot fire while Python runs, so outside a pause the waiting is over."""
        if self._pauses > 0:
            asyncio.get_event_loop().call_later(_LOOK_SECONDS, self._look)
        else:
            self._panel.remove()
            self._waiting_since = None

    def _listen(self) -> str:
        if self._channel is None:
            self._channel = js.BroadcastChannel.new(f"placewire-{secrets.token_hex(8)}")
            self._channel.onmessage = create_proxy(lambda event: self._presses.append(event.data))
        return str(self._channel.name)


stop_buttons = _StopButtons()
