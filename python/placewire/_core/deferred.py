"""Results of array operations that are computed only when something could tell the difference."""

import itertools
from abc import ABC, abstractmethod
from collections.abc import Hashable
from weakref import WeakValueDictionary

from ..errors import PlacewireError
from .handle import Handle
from .scope import Scope


class Pending(ABC):
    """It has a result, or a failure, once the link has evaluated it."""

    def __init__(self, scope: Scope) -> None:
        self.scope = scope
        """That of the operation, on whose stream and in whose recording it runs."""
        self.number = 0
        self.result: Handle | None = None
        self.failure: PlacewireError | None = None

    @abstractmethod
    def reads(self, storage: int) -> bool: ...

    @abstractmethod
    def compute(self) -> Handle:
        """Runs under the link's lock, and so must not wait."""


class IndexRecord:
    """Where a device's kernels note an index that is out of range, for a later wait to report."""

    def __init__(self, handle: Handle) -> None:
        self.handle = handle
        self.streams: set[int] = set()
        """Those whose kernels may have written it since they were last waited for."""
        self.is_in_recording = False
        """Then any replay may have."""


class Deferred:
    """Of one session. A result that nobody holds any more is never computed."""

    def __init__(self) -> None:
        self.pending: WeakValueDictionary[int, Pending] = WeakValueDictionary()
        """The oldest first."""
        self.modules: dict[Hashable, Handle] = {}
        """The generated kernels."""
        self.index_records: dict[int, IndexRecord] = {}
        """By their contexts' numbers."""
        self.has_streams = False
        """Whether the session has created any."""
        self._numbers = itertools.count(1)

    def must_precede(self, request: str) -> bool:
        """Whether the answer to a request may tell a program that all earlier work has run."""
        if request == "read":
            # It waits for its stream, after which another may write what that work reads.
            return self.has_streams
        return request not in ("memoryStats", "ping")

    def add(self, pending: Pending) -> None:
        pending.number = next(self._numbers)
        self.pending[pending.number] = pending

    def remove(self, pending: Pending) -> None:
        self.pending.pop(pending.number, None)
