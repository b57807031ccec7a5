"""A def.py of Tensara."""

import ast
import zlib
from functools import partial
from typing import Any

import torch

from .code import Arguments
from .sets import Maker, Parameter, SetProblem, refusal
from .source import Sources, provide_module

_DTYPES = {
    "float": "float32",
    "double": "float64",
    "float16": "float16",
    "int": "int32",
    "size_t": "uint64",
    "uint8_t": "uint8",
    "uint32_t": "uint32",
    "uint64_t": "uint64",
}

_NARROW_FLOATS = {"float4": "fp4", "float8": "fp8"}


class Problem:
    parameters: list[dict[str, Any]] | None = None
    run_seed = 0

    def __init__(self, name: str, time_limit: float = 100) -> None:
        self.name = name
        self.time_limit = time_limit

    def param_dtype(self, key: int | str) -> Any:
        listed = self.parameters or []
        found = listed[key] if isinstance(key, int) else {x["name"]: x for x in listed}[key]
        dtype = _DTYPES[found["type"]]
        # PyTorch can do little with wide unsigned integers.
        return getattr(torch, dtype if dtype == "uint8" else dtype.removeprefix("u"))

    def get_flops(self, test_case: dict[str, Any]) -> float | None:
        return None

    def get_extra_params(self, test_case: dict[str, Any]) -> list[Any]:
        return []

    @staticmethod
    def get_seed(text: str) -> int:
        """Tensara's depends on the text alone, so that its inputs can be foreseen."""
        return zlib.crc32(text.encode(), Problem.run_seed) >> 1


def _words_in(tree: ast.AST) -> set[str]:
    """Its constants, and the first word of each attribute."""
    nodes = list(ast.walk(tree))
    words = {node.attr.partition("_")[0] for node in nodes if isinstance(node, ast.Attribute)}
    return words | {str(node.value) for node in nodes if isinstance(node, ast.Constant)}


def _has_extras_on_device(tree: ast.Module) -> bool:
    """Tensara passes a tensor where it lies, so some solutions get their `shape` on the host."""
    functions = [node for node in ast.walk(tree) if isinstance(node, ast.FunctionDef)]
    makers = [each for each in functions if each.name == "get_extra_params"]
    return any(_words_in(each) & {"cuda", "cuda:0", "device"} for each in makers)


def _refuse_narrow_floats(tree: ast.Module) -> None:
    """Some problems pass them as bytes, and name them only in their calls of a GPU's libraries."""
    words = _words_in(tree)
    for word, name in _NARROW_FLOATS.items():
        if word in words:
            raise refusal(f"it uses {word} ({name}), which is no dtype of placewire")


def _read_parameter(declaration: dict[str, Any]) -> Parameter:
    name, kind = declaration["name"], declaration["type"]
    if kind not in _DTYPES:
        raise refusal(f"{name} is {kind}, which is no dtype of placewire")
    role = "input" if declaration.get("const") else "output"
    return Parameter(name, _DTYPES[kind], role if declaration.get("pointer") else None)


def _pair(names: list[str], values: Any, source: str) -> Arguments:
    listed = values if isinstance(values, tuple | list) else [values]
    if len(listed) != len(names):
        raise refusal(f"{source} gives {len(listed)} values, for the parameters {names}")
    return dict(zip(names, listed, strict=True))


class Tensara(SetProblem):
    """A solution takes the reference's arguments, then its results, and then the extras."""

    def __init__(self, sources: Sources) -> None:
        super().__init__()
        tree = sources.parse()
        _refuse_narrow_floats(tree)
        provide_module("problem", Problem)
        sources.load(onto_cpu=True)
        classes: list[Any] = Problem.__subclasses__()
        if len(classes) != 1:
            raise refusal(f"it must define one subclass of Problem, and has {len(classes)}")
        self._problem = classes[0]()
        if not self._problem.parameters:
            raise refusal("it has no list of `parameters`")
        self.parameters = [_read_parameter(each) for each in self._problem.parameters]
        names = [each.name for each in self.parameters]
        self._outputs = [each.name for each in self.parameters if each.role == "output"]
        if not self._outputs:
            raise refusal("none of its parameters is an output")
        self._inputs = names[: names.index(self._outputs[0])]
        self._extras = names[len(self._inputs) + len(self._outputs) :]
        if not _has_extras_on_device(tree):
            self.parameters = [self._onto_host(each) for each in self.parameters]

    def rules(self) -> dict[str, Any]:
        return {"entry": "solution", "seconds": self._problem.time_limit}

    def test_makers(self, seed: int) -> list[Maker]:
        Problem.run_seed = seed
        sample = self._problem.generate_sample()
        samples = sample if isinstance(sample, list) else [sample]
        return [partial(self._complete, case) for case in samples]

    def benchmark_makers(self, seed: int) -> list[Maker]:
        Problem.run_seed = seed
        return [partial(self._complete, case) for case in self._problem.generate_test_cases()]

    def flops_of_benchmark(self, index: int) -> float | None:
        flops = self._problem.get_flops(self._problem.generate_test_cases()[index])
        return None if flops is None else float(flops)

    def solve(self, values: Arguments) -> Arguments:
        results = self._problem.reference_solution(*(values[name] for name in self._inputs))
        return _pair(self._outputs, results, "reference_solution")

    def verify(self, expected: list[Any], actual: list[Any]) -> str | None:
        pair = [each[0] if len(each) == 1 else tuple(each) for each in (expected, actual)]
        is_right, details = self._problem.verify_result(*pair)
        return None if is_right else str((details or {}).get("message", ""))

    def _onto_host(self, parameter: Parameter) -> Parameter:
        if parameter.role is None or parameter.name not in self._extras:
            return parameter
        return Parameter(parameter.name, parameter.dtype, role=None, is_host_array=True)

    def _complete(self, case: dict[str, Any]) -> Arguments:
        inputs = _pair(self._inputs, case["create_inputs"](), "create_inputs")
        return inputs | _pair(
            self._extras, self._problem.get_extra_params(case), "get_extra_params"
        )
