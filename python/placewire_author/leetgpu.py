"""A challenge.py of LeetGPU."""

import ctypes
from dataclasses import dataclass
from functools import partial
from typing import Any
from unittest.mock import patch

import numpy as np
import torch

from .code import Arguments
from .sets import Maker, Parameter, SetProblem, refusal
from .source import Sources, provide_module

_ROLES = {"in": "input", "out": "output", "inout": "inout"}
_SECONDS = 100


class ChallengeBase:
    """Older challenges give their name and tolerances to the constructor."""

    device = "cpu"
    num_gpus = 1

    def __init__(self, **settings: Any) -> None:
        vars(self).update(settings)


@dataclass
class RandTensor:
    shape: tuple[int, ...]
    low: float = 0.0
    high: float = 1.0
    dtype: str = "float32"


@dataclass
class RandIntTensor:
    shape: tuple[int, ...]
    low: int
    high: int
    dtype: str = "int32"


@dataclass
class RandnTensor:
    shape: tuple[int, ...]
    mean: float = 0.0
    std: float = 1.0
    dtype: str = "float32"


@dataclass
class FullTensor:
    shape: tuple[int, ...]
    value: float = 0.0
    dtype: str = "float32"


@dataclass
class OutTensor:
    shape: tuple[int, ...]
    dtype: str = "float32"


_RECIPES = (RandTensor, RandIntTensor, RandnTensor, FullTensor, OutTensor)


def _materialize(value: Any) -> Any:
    if not isinstance(value, _RECIPES):
        return value
    shape, dtype = tuple(value.shape), getattr(torch, value.dtype)
    match value:
        case RandTensor():
            return torch.empty(shape, dtype=dtype).uniform_(value.low, value.high)
        case RandIntTensor():
            return torch.randint(value.low, value.high, shape, dtype=dtype)
        case RandnTensor():
            return torch.empty(shape, dtype=dtype).normal_(value.mean, value.std)
        case FullTensor():
            return torch.full(shape, value.value, dtype=dtype)
    return torch.zeros(shape, dtype=dtype)


def _read_parameter(name: str, declaration: Any) -> Parameter:
    if not isinstance(declaration, tuple):
        raise refusal(f"its signature does not say whether {name} is an input or an output")
    kind, direction = declaration
    is_pointer = issubclass(kind, ctypes._Pointer)
    element = kind._type_ if is_pointer else kind
    if not issubclass(element, ctypes._SimpleCData):
        raise refusal(f"{name} is a {element.__name__}, which a CUDA solution cannot take")
    return Parameter(name, np.dtype(element).name, _ROLES[direction] if is_pointer else None)


class LeetGpu(SetProblem):
    def __init__(self, sources: Sources) -> None:
        super().__init__()
        provide_module("core.challenge_base", ChallengeBase, *_RECIPES)
        module = sources.load(onto_cpu=True)
        if not hasattr(module, "Challenge"):
            raise refusal("it defines no class Challenge")
        self._challenge = module.Challenge()
        if self._challenge.num_gpus != 1:
            raise refusal(f"it needs {self._challenge.num_gpus} GPUs, and a submission has one")
        signature = self._challenge.get_solve_signature()
        self.parameters = [_read_parameter(*item) for item in signature.items()]

    def rules(self) -> dict[str, Any]:
        tolerance = {"rtol": self._challenge.rtol, "atol": self._challenge.atol}
        return {"entry": "solve", "seconds": _SECONDS, "tolerance": tolerance}

    def test_makers(self, seed: int) -> list[Maker]:
        example = self._challenge.generate_example_test()
        cases = [example, *self._challenge.generate_functional_test()]
        return [partial(self._complete, case) for case in cases]

    def benchmark_makers(self, seed: int) -> list[Maker]:
        return [partial(self._make_benchmark, seed)]

    def solve(self, values: Arguments) -> Arguments:
        self._challenge.reference_impl(*(values[each.name] for each in self.parameters))
        written = [each.name for each in self.parameters if each.role in ("output", "inout")]
        return {name: values[name] for name in written}

    def _make_benchmark(self, seed: int) -> Arguments:
        # With the challenge's own seed, every timed run would have the same inputs.
        manual_seed = torch.manual_seed
        with patch.object(torch, "manual_seed", lambda own: manual_seed(own + seed)):
            return self._complete(self._challenge.generate_performance_test())

    def _complete(self, case: Arguments) -> Arguments:
        return {each.name: _materialize(case[each.name]) for each in self.parameters}
