"""NumPy's functions on a tensor run the function of the same name here, or are refused."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._api.operators import namespace
from .._arrays.errors import DtypeError


def refusal(name: str, reason: str) -> DtypeError:
    return DtypeError(
        f"{name} cannot run on the device{reason}. To run it on this computer, download the "
        "tensor with its numpy()"
    )


def _find(path: Sequence[str]) -> Callable[..., Any] | None:
    found = namespace()
    for name in path:
        found = getattr(found, name, None)
    return found if callable(found) else None


def _run(
    name: str, path: Sequence[str], arguments: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    function = _find(path)
    if function is None:
        raise refusal(name, ", since placewire.numpy lacks it")
    try:
        inspect.signature(function).bind(*arguments, **options)
    except TypeError as error:
        raise refusal(name, f" with these arguments ({error})") from None
    return function(*arguments, **options)


def run_function(
    function: Callable[..., Any], arguments: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    path = [*function.__module__.split(".")[1:], function.__name__]
    return _run(".".join(["numpy", *path]), path, arguments, options)


def run_ufunc(ufunc: Any, method: str, inputs: Sequence[Any], options: Mapping[str, Any]) -> Any:
    path = [ufunc.__name__] if method == "__call__" else [ufunc.__name__, method]
    return _run(f"the ufunc {'.'.join(path)}", path, inputs, options)
