"""The file that a problem names as its "reference"."""

import inspect
from collections.abc import Callable
from typing import Any

import numpy as np

from .arrays import Array, is_unwritten
from .code import Arguments, seed_everything
from .source import ProblemError, Sources


def _call(role: str, function: Callable[..., Any], *values: Any, **keywords: Any) -> Any:
    try:
        inspect.signature(function).bind(*values, **keywords)
    except TypeError as error:
        raise ProblemError(f"`{role}` must take {len(values)} arguments: {error}") from None
    return function(*values, **keywords)


def _is_among(returned: Any, values: tuple[Any, ...]) -> bool:
    """Functions with `out=` return what they have filled."""
    if isinstance(returned, tuple | list):
        return all(_is_among(each, values) for each in returned)
    array = np.asarray(returned)
    return array.size == 0 or any(np.may_share_memory(array, value) for value in values)


class Reference:
    def __init__(self, sources: Sources) -> None:
        self._module = sources.load()
        if not callable(getattr(self._module, "reference", None)):
            raise ProblemError("it defines no function `reference`")

    def describe(self, limits: dict[str, int]) -> dict[str, Any]:
        return {
            "hasGenerate": hasattr(self._module, "generate"),
            "hasCheck": hasattr(self._module, "check"),
        }

    def generate(self, case: str, seed: int, arguments: Arguments) -> None:
        seed_everything(seed)
        self._fill("generate", seed, *arguments.values())

    def answer(self, case: str, arguments: Arguments) -> None:
        self._fill("reference", *arguments.values())
        for name, value in arguments.items():
            if isinstance(value, np.ndarray) and is_unwritten(value):
                raise ProblemError(f"`reference` did not write {name}; assign to {name}[...]")

    def check(
        self, case: str, arguments: Arguments, inputs: dict[str, Array], expected: dict[str, Array]
    ) -> str | None:
        wanted = inspect.signature(self._module.check).parameters
        offered = {"inputs": inputs, "expected": expected}
        keywords = {name: value for name, value in offered.items() if name in wanted}
        judgement = _call("check", self._module.check, *arguments.values(), **keywords)
        if isinstance(judgement, str):
            return judgement
        # A tuple or a forgotten return must not pass for a verdict.
        truth = np.asarray(judgement)
        if truth.dtype != bool or truth.size != 1:
            raise ProblemError(
                f"`check` must return True, False or the reason as text, not {judgement!r:.60}"
            )
        return None if truth else ""

    def _fill(self, role: str, *values: Any) -> None:
        returned = _call(role, getattr(self._module, role), *values)
        if returned is not None and not _is_among(returned, values):
            raise ProblemError(
                f"`{role}` returned a new value, and must fill its arguments, as in y[...] = value"
            )
