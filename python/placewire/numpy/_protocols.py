"""NumPy's functions on a tensor run the function of the same name here, or are refused."""

import inspect
from collections.abc import Callable, Mapping, Sequence
from typing import Any

from .._api.operators import namespace
from .._arrays.errors import DtypeError
from ._arguments import as_tensors

# By a ufunc and its method.
_METHODS = {
    ("add", "reduce"): "sum",
    ("multiply", "reduce"): "prod",
    ("maximum", "reduce"): "max",
    ("minimum", "reduce"): "min",
    ("logical_and", "reduce"): "all",
    ("logical_or", "reduce"): "any",
    ("add", "accumulate"): "cumsum",
    ("multiply", "accumulate"): "cumprod",
}
# NumPy's keywords, where the Array API has others.
_KEYWORDS = {"a_min": "min", "a_max": "max"}


def _refusal(name: str, reason: str) -> DtypeError:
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
        raise _refusal(name, ", since placewire.numpy lacks it")
    renamed = {_KEYWORDS.get(key, key): value for key, value in options.items()}
    try:
        inspect.signature(function).bind(*arguments, **renamed)
    except TypeError as error:
        raise _refusal(name, f" with these arguments ({error})") from None
    return function(*arguments, **renamed)


def run_function(
    function: Callable[..., Any], arguments: Sequence[Any], options: Mapping[str, Any]
) -> Any:
    path = [*function.__module__.split(".")[1:], function.__name__]
    return _run(".".join(["numpy", *path]), path, arguments, options)


def run_ufunc(ufunc: Any, method: str, inputs: Sequence[Any], options: Mapping[str, Any]) -> Any:
    name = ufunc.__name__
    if method == "outer":
        left, right = as_tensors(*inputs)
        inputs, method = (left.reshape(left.shape + (1,) * right.ndim), right), "__call__"
    if method == "__call__":
        return _run(f"the ufunc {name}", [name], inputs, options)
    given = {key: value for key, value in options.items() if (key, value) != ("dtype", None)}
    path = [_METHODS.get((name, method), method)]
    return _run(f"numpy.{name}.{method}", path, inputs, {"axis": 0, **given})
