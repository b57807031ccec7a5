"""NumPy is optional, and Pyodide fetches it only when it is asked to."""

import importlib
from contextlib import suppress
from types import ModuleType

from ..errors import UnsupportedError
from .waiting import IN_PYODIDE, Operation, settle


def _load_from_distribution(name: str) -> Operation[str]:
    """Gives the reason if Pyodide could not."""
    pyodide = importlib.import_module("pyodide_js")
    ffi = importlib.import_module("pyodide.ffi")
    errors: list[str] = []
    on_error, on_message = ffi.create_proxy(errors.append), ffi.create_proxy(lambda text: None)
    try:
        yield from settle(
            pyodide.loadPackage(name, errorCallback=on_error, messageCallback=on_message)
        )
    except ffi.JsException as error:
        errors.append(error.message)
    on_error.destroy()
    on_message.destroy()
    return " ".join(errors)


def import_numpy() -> Operation[ModuleType]:
    with suppress(ImportError):
        return importlib.import_module("numpy")
    problem = "NumPy is not installed"
    if IN_PYODIDE and (reason := (yield from _load_from_distribution("numpy"))):
        problem = f"NumPy could not be loaded from Pyodide's distribution ({reason})"
    try:
        return importlib.import_module("numpy")
    except ImportError:
        raise UnsupportedError(f"{problem}; use tolist() or read()") from None
