"""What kernels and programs print. A page that is given all of a flood stops responding."""

import sys
from dataclasses import dataclass

from .notebook import current_cell, has_page

_LINES_MAX = 2000
_CHARACTERS_MAX = 200_000
_PAGE_PACKAGES = ("ipykernel", "pyodide_kernel")
_NOTICE = (
    f"\n[A cell shows {_LINES_MAX:,} lines or {_CHARACTERS_MAX:,} characters of what kernels and "
    "programs print, so the rest is left out. To get more, use %%capture or "
    "session.on_output.]\n"
)


@dataclass
class _Allowance:
    cell: int
    lines: int = _LINES_MAX
    characters: int = _CHARACTERS_MAX
    is_spent: bool = False

    def take(self, text: str) -> str:
        if self.is_spent:
            return ""
        kept = "".join(text[: self.characters].splitlines(keepends=True)[: self.lines])
        # Each piece is a message to the page, and so costs at least a line.
        self.lines -= max(kept.count("\n"), 1) if kept else 0
        self.characters -= len(kept)
        self.is_spent = len(kept) < len(text)
        return kept + _NOTICE if self.is_spent else kept


_allowance = _Allowance(-1)


def print_output(text: str, name: str = "stdout") -> None:
    global _allowance
    stream = getattr(sys, name)
    # A stream that was redirected takes everything.
    if has_page() and type(stream).__module__.startswith(_PAGE_PACKAGES):
        if _allowance.cell != current_cell():
            _allowance = _Allowance(current_cell())
        text = _allowance.take(text)
    if text:
        print(text, end="", file=stream, flush=True)
