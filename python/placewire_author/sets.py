"""What the problems of LeetGPU and Tensara share. Their code makes whole cases, in PyTorch."""

import hashlib
from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import torch

from .arrays import Array
from .code import Arguments, seed_everything
from .source import ProblemError

Maker = Callable[[], Arguments]
"""Makes one case's tensors and numbers. It may leave the outputs out."""

_Summary = tuple[dict[str, Any], bytes]
"""The forms of a case's inputs, and a digest of their elements."""

_TESTS, _BENCHMARKS = "tests", "benchmarks"
# The first gives each case its sizes and its scalars. The second shows what a seed changes.
_FIRST_SEED, _SECOND_SEED = 0, 1
# web/eval/worker/solution.ts has room for sixteen.
_HOST_ARRAY_BYTES_MAX = 256


@dataclass(frozen=True)
class Parameter:
    name: str
    dtype: str
    role: str | None
    """None for a scalar, and for an array in the host's memory."""
    is_host_array: bool = False


@dataclass(frozen=True)
class _Form:
    """All of a tensor but its elements."""

    shape: tuple[int, ...]
    dtype: Any


def _to_array(tensor: Any) -> Array:
    widened = tensor.float() if tensor.dtype == torch.bfloat16 else tensor
    array: Array = widened.detach().numpy()
    return array


def _forms_of(values: Arguments) -> dict[str, Any]:
    """A scalar is its own form."""
    return {
        name: _Form(tuple(value.shape), value.dtype) if torch.is_tensor(value) else value
        for name, value in values.items()
    }


def refusal(cause: str) -> ProblemError:
    return ProblemError(f"it cannot be scored: {cause}")


class SetProblem(ABC):
    parameters: list[Parameter]

    def __init__(self) -> None:
        self._forms: dict[str, dict[str, Any]] = {}

    @abstractmethod
    def rules(self) -> dict[str, Any]:
        """The `entry`, the `seconds`, and the `tolerance` unless it has a check of its own."""

    @abstractmethod
    def test_makers(self, seed: int) -> list[Maker]: ...

    @abstractmethod
    def benchmark_makers(self, seed: int) -> list[Maker]: ...

    @abstractmethod
    def solve(self, values: Arguments) -> Arguments:
        """Gives the outputs."""

    def flops_of_benchmark(self, index: int) -> float | None:
        return None

    def verify(self, expected: list[Any], actual: list[Any]) -> str | None:
        raise ProblemError("it has no check of its own")

    def describe(self, limits: dict[str, int]) -> dict[str, Any]:
        rules = self.rules()
        cases = {
            group: self._describe_group(group, limits.get(group)) for group in (_TESTS, _BENCHMARKS)
        }
        return {"hasGenerate": True, "hasCheck": "tolerance" not in rules, "set": rules | cases}

    def generate(self, case: str, seed: int, arguments: Arguments) -> None:
        group, _, index = case.rstrip("]").partition("[")
        inputs = self._inputs_of(self._make(group, int(index), seed))
        # A case's scalars are settled at the start, and some count what was drawn.
        if not _forms_of(inputs).items() <= self._forms[case].items():
            inputs = self._inputs_of(self._make(group, int(index), _FIRST_SEED))
        arguments.update(self._to_arrays(inputs))

    def answer(self, case: str, arguments: Arguments) -> None:
        arguments.update(self._to_arrays(self._solve(self._restore(case, arguments))))

    def check(
        self, case: str, arguments: Arguments, inputs: dict[str, Array], expected: dict[str, Array]
    ) -> str | None:
        actual = {name: arguments[name] for name in expected}
        return self.verify(*(list(self._restore(case, x).values()) for x in (expected, actual)))

    def _makers(self, group: str, seed: int) -> list[Maker]:
        """What each makes does not depend on which others have been called."""

        def seeded(make: Maker) -> Arguments:
            seed_everything(seed)
            return make()

        seed_everything(seed)
        makers = self.test_makers(seed) if group == _TESTS else self.benchmark_makers(seed)
        return [partial(seeded, make) for make in makers]

    def _make(self, group: str, index: int, seed: int) -> Arguments:
        return self._makers(group, seed)[index]()

    def _inputs_of(self, values: Arguments) -> Arguments:
        inputs = {}
        for each in self.parameters:
            if each.role == "output":
                continue
            value = values[each.name]
            if each.role and not torch.is_tensor(value):
                raise refusal(f"{each.name} is a pointer, and its value is no tensor")
            if each.is_host_array:
                value = _to_array(value).astype(each.dtype).tobytes()
            elif not each.role and torch.is_tensor(value):
                value = value.item()
            inputs[each.name] = value
        return inputs

    def _to_arrays(self, values: Arguments) -> dict[str, Array]:
        return {name: _to_array(each) for name, each in values.items() if torch.is_tensor(each)}

    def _restore(self, case: str, arguments: Arguments) -> Arguments:
        """As the problem's code made them, which may not be as a solution gets them."""
        forms = self._forms[case]
        return {
            name: torch.from_numpy(value).to(forms[name].dtype)
            if isinstance(value, np.ndarray)
            else forms[name]
            for name, value in arguments.items()
        }

    def _solve(self, values: Arguments) -> Arguments:
        state = torch.get_rng_state()
        outputs = self.solve(values)
        if not torch.equal(state, torch.get_rng_state()):
            raise refusal("its answer depends on PyTorch's random numbers, which differ on a GPU")
        return outputs

    def _describe_group(self, group: str, limit: int | None) -> list[dict[str, Any]]:
        if limit == 0:
            return []
        others = [self._summarize(make()) for make in self._makers(group, _SECOND_SEED)[:limit]]
        makers = self._makers(group, _FIRST_SEED)[:limit]
        return [
            self._describe_case(group, index, make(), others[index])
            for index, make in enumerate(makers)
        ]

    def _describe_case(
        self, group: str, index: int, values: Arguments, other: _Summary
    ) -> dict[str, Any]:
        other_forms, other_digest = other
        forms, digest = self._summarize(values)
        is_fixed = forms != other_forms or digest == other_digest
        if len(values) < len(self.parameters) or (group, index) == (_TESTS, 0):
            values |= self._solve(values)
        forms = self._forms[f"{group}[{index}]"] = _forms_of(values) | forms
        return {
            "arguments": [_describe_argument(each, forms[each.name]) for each in self.parameters],
            "isFixed": is_fixed,
            "flops": self.flops_of_benchmark(index) if group == _BENCHMARKS else None,
        }

    def _summarize(self, values: Arguments) -> _Summary:
        inputs = self._inputs_of(values)
        digest = hashlib.sha256()
        for array in self._to_arrays(inputs).values():
            digest.update(np.ascontiguousarray(array).data)
        return _forms_of(inputs), digest.digest()


def _describe_argument(parameter: Parameter, form: Any) -> dict[str, Any]:
    name, dtype, role = parameter.name, parameter.dtype, parameter.role
    if parameter.is_host_array:
        if len(form) > _HOST_ARRAY_BYTES_MAX:
            raise refusal(
                f"{name} is in the host's memory, and has more than {_HOST_ARRAY_BYTES_MAX} bytes"
            )
        return {"name": name, "hostBytes": list(form)}
    if role is None:
        # As text, since JSON's readers round large integers.
        value = float(form) if dtype.startswith("float") else int(form)
        return {"name": name, "dtype": dtype, "value": str(value)}
    # ctypes has no 16-bit floats, so they are declared as integers.
    short_floats = {torch.float16: "float16", torch.bfloat16: "bfloat16"}
    if dtype in ("uint16", "int16"):
        dtype = short_floats.get(form.dtype, dtype)
    return {"name": name, "dtype": dtype, "role": role, "shape": form.shape}
