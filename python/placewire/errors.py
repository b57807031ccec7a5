"""Every failure of this package is a `PlacewireError`, with a class for each `code`."""

import sys
from collections.abc import Mapping
from types import MappingProxyType, TracebackType
from typing import ClassVar


def _without_own_frames(trace: TracebackType | None) -> TracebackType | None:
    if trace is None:
        return None
    rest = _without_own_frames(trace.tb_next)
    if str(trace.tb_frame.f_globals.get("__name__")).partition(".")[0] == __package__:
        return rest
    return TracebackType(rest, trace.tb_frame, trace.tb_lasti, trace.tb_lineno)


class PlacewireError(Exception):
    """The message names the cause. The C and JavaScript clients have the same codes."""

    code: ClassVar[str]
    files: Mapping[str, bytes] = MappingProxyType({})
    """When a device fault ends `Session.run`, the files that the program wrote."""

    def _render_traceback_(self) -> list[str]:
        # IPython shows this. The package's frames would bury the user's line.
        formatter = sys.modules["IPython"].get_ipython().InteractiveTB
        trace = _without_own_frames(self.__traceback__)
        return list(formatter.structured_traceback(type(self), self, trace))


class InvalidArgumentError(PlacewireError, ValueError):
    code = "invalid_argument"


class NoSuchDeviceError(PlacewireError, ValueError):
    code = "no_such_device"


class BackendUnavailableError(PlacewireError, ValueError):
    """The server has not loaded the runtime of that kind of device."""

    code = "backend_unavailable"


class UnsupportedError(PlacewireError):
    code = "unsupported"


class OutOfMemoryError(PlacewireError, MemoryError):
    code = "out_of_memory"


class QuotaExceededError(PlacewireError):
    """A configured limit was passed."""

    code = "quota_exceeded"


class CompileError(PlacewireError):
    """The message is the compiler's log, with the source lines that it speaks of."""

    code = "compile_error"

    def _render_traceback_(self) -> list[str]:
        # The mistake is in the source, and in none of Python's frames.
        return [f"CompileError: {self}"]


class LaunchError(PlacewireError):
    """The device refused a launch, as for a block that is too large."""

    code = "launch_error"


class DeviceFaultError(PlacewireError):
    """A kernel crashed. Unless `checked` stopped it, every call fails until `Session.reset`."""

    code = "device_fault"


class DeadlineExceededError(PlacewireError):
    code = "deadline_exceeded"


class CancelledError(PlacewireError):
    """`Session.cancel` stopped the work. Every call fails until `Session.reset`."""

    code = "cancelled"


class DeviceLostError(PlacewireError):
    """The tensor or recording is from before a reset. The message says what took it."""

    code = "device_lost"


class UnauthorizedError(PlacewireError):
    code = "unauthorized"


class ServerBusyError(PlacewireError):
    code = "server_busy"


class DisconnectedError(PlacewireError, ConnectionError):
    code = "disconnected"


class ProtocolError(PlacewireError):
    code = "protocol_error"


_BY_CODE = {kind.code: kind for kind in PlacewireError.__subclasses__()}


def _error_of(code: str, message: str) -> PlacewireError:
    return _BY_CODE[code](message)
