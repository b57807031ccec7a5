"""What the library does differently under IPython. Nothing here imports IPython before it runs."""

import getpass
import importlib
import sys
import time
from typing import Any

from .._core.waiting import IN_PYODIDE, Operation, settle
from ..errors import InvalidArgumentError
from .views import progress_view, size_text

_PROMPT = "The server's Connection line, or its URL (ws://HOST:PORT/#token=...): "
_QUIET_SECONDS = 0.5
_REFRESH_SECONDS = 0.1


def shell() -> Any:
    """The running IPython, or None."""
    ipython = sys.modules.get("IPython")
    return ipython.get_ipython() if ipython else None


class _CellCounter:
    """IPython's own count moves on before the callbacks at a cell's end have run."""

    def __init__(self) -> None:
        self._count = 0
        self._watched: Any = None

    def __call__(self) -> int:
        """A number that changes whenever a cell begins."""
        if (running := shell()) is not self._watched:
            running.events.register("pre_run_cell", self._advance)
            self._watched = running
        return self._count

    def _advance(self, info: object) -> None:
        self._count += 1


current_cell = _CellCounter()


def has_page() -> bool:
    """A terminal's IPython has none, and cannot redraw a display."""
    return hasattr(shell(), "kernel")


class Panel:
    """A part of a cell's output that can be redrawn and removed."""

    def __init__(self) -> None:
        self._handle: Any = None

    @property
    def is_shown(self) -> bool:
        return self._handle is not None

    def show(self, text: str, html: str) -> None:
        views = {"text/plain": text, "text/html": html}
        if self._handle:
            self._handle.update(views, raw=True)
        else:
            display = importlib.import_module("IPython.display").display
            self._handle = display(views, raw=True, display_id=True)

    def remove(self) -> None:
        if self._handle:
            self.show("", "")
            self._handle = None


def ask_for_url() -> Operation[str]:
    """A hidden prompt leaves no trace of its answer in the saved notebook."""
    # JupyterLite forgets the running cell when it takes an answer, and would drop its later output.
    lite_kernel: Any = getattr(shell(), "kernel", None) if IN_PYODIDE else None
    cell = getattr(lite_kernel, "_parent_header", None)
    try:
        # There, getpass is a coroutine function.
        return (yield from settle(getpass.getpass(_PROMPT)))
    except (NotImplementedError, EOFError):
        raise InvalidArgumentError(
            "there is no URL, and this notebook cannot ask for one: set PLACEWIRE_URL, or call "
            "placewire.connect(url)"
        ) from None
    finally:
        if cell is not None:
            lite_kernel._parent_header = cell


class ProgressBar:
    """Appears in a notebook once a transfer has been moving for a while, and goes when it ends."""

    def __init__(self, verb: str, total: int) -> None:
        self._verb = verb
        self._total = total
        self._next_refresh = time.monotonic() + _QUIET_SECONDS
        self._panel = Panel()

    def update(self, done: int) -> None:
        if time.monotonic() < self._next_refresh or not 0 < done < self._total:
            return
        self._next_refresh = time.monotonic() + _REFRESH_SECONDS
        if has_page():
            text = f"{self._verb} {size_text(done)} of {size_text(self._total)}"
            self._panel.show(text, progress_view(text, done, self._total))

    def close(self) -> None:
        self._panel.remove()
