"""A GPU at the end of a URL, for CPython and Pyodide.

with placewire.connect(url) as session:
    gpu = session.context("gpu:0")
    x, y = gpu.array(values), gpu.zeros("float32", [n])
    saxpy = gpu.compile(source).kernel("saxpy")
    saxpy[blocks, 256](n, 2.5, x, y)
    y.numpy()
"""

from typing import Any

from . import _magic, device
from ._api.benchmark import Timing
from ._api.connect import connect, connect_async, default_session, default_session_async
from ._api.context import Context, MemoryStats
from ._api.module import Kernel, KernelParameter, Module
from ._api.place import DeviceProperties, Place
from ._api.recording import Recording
from ._api.session import Session, Traffic
from ._api.stream import Event, Stream
from ._api.tensor import Storage, Tensor
from ._commands.evaluate import Evaluator, evaluate
from ._commands.serve import Server, serve
from ._core.program import Program, RunResult
from ._core.values import Variable
from .errors import (
    BackendUnavailableError,
    CancelledError,
    CompileError,
    DeadlineExceededError,
    DeviceFaultError,
    DeviceLostError,
    DisconnectedError,
    InvalidArgumentError,
    LaunchError,
    NoSuchDeviceError,
    OutOfMemoryError,
    PlacewireError,
    ProtocolError,
    QuotaExceededError,
    ServerBusyError,
    UnauthorizedError,
    UnsupportedError,
)

__version__ = "0.1.0"

__all__ = [
    "BackendUnavailableError",
    "CancelledError",
    "CompileError",
    "Context",
    "DeadlineExceededError",
    "DeviceFaultError",
    "DeviceLostError",
    "DeviceProperties",
    "DisconnectedError",
    "Evaluator",
    "Event",
    "InvalidArgumentError",
    "Kernel",
    "KernelParameter",
    "LaunchError",
    "MemoryStats",
    "Module",
    "NoSuchDeviceError",
    "OutOfMemoryError",
    "Place",
    "PlacewireError",
    "Program",
    "ProtocolError",
    "QuotaExceededError",
    "Recording",
    "RunResult",
    "Server",
    "ServerBusyError",
    "Session",
    "Storage",
    "Stream",
    "Tensor",
    "Timing",
    "Traffic",
    "UnauthorizedError",
    "UnsupportedError",
    "Variable",
    "connect",
    "connect_async",
    "default_session",
    "default_session_async",
    "device",
    "evaluate",
    "serve",
]


def load_ipython_extension(shell: Any) -> None:
    """What `%load_ext placewire` calls."""
    _magic.load(shell)


def unload_ipython_extension(shell: Any) -> None:
    _magic.unload(shell)
