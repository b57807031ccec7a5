"""Ownership of what the server holds.

A handle does not refer to its link. So the link and its recordings can hold handles without a
reference cycle, and a session ends as soon as the user lets go of it and of its objects.
"""

from collections import deque
from typing import Any
from weakref import ReferenceType

Garbage = deque[tuple[str, int]]
"""The exports to call, and their handles' numbers."""


class Handle:
    # Also for one whose constructor was interrupted.
    release: str | None = None

    def __init__(self, garbage: Garbage, release: str | None, number: int) -> None:
        self._garbage = garbage
        self.number = number
        self.release = release
        """The export that frees it. None once it is freed, and for what never is."""
        self.parents: list[Handle] = []
        """Freeing one of these would free this too."""
        self.wrapper: ReferenceType[Any] | None = None
        """The stream or tensor that users know it by."""

    def __del__(self) -> None:
        if self.release:
            self._garbage.append((self.release, self.number))
