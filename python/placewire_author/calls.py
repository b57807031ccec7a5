"""The harness's calls: from their headers and blobs to a problem's code, and back."""

from typing import Any

import numpy as np

from . import arrays
from .arrays import Array
from .code import Arguments, Code
from .link import Header
from .source import ProblemError

Reply = tuple[Header, list[memoryview]]


class Call:
    """Its blobs are lists, one after another, with an item for each tensor."""

    def __init__(self, code: Code, header: Header, blobs: list[bytearray]) -> None:
        self._code = code
        self._header = header
        self._case: str = header["case"]
        self._tensors = [each for each in header["arguments"] if "role" in each]
        self._blobs = blobs

    def generate(self) -> Reply:
        seed = self._header["seed"]
        starts = {}
        for index, tensor in enumerate(self._tensors):
            form = (tensor["dtype"], tensor["shape"])
            if self._blobs[index]:
                starts[tensor["name"]] = arrays.decode(self._blobs[index], *form)
            elif "fill" in tensor:
                starts[tensor["name"]] = arrays.filled(tensor["fill"], *form, [seed, index + 1])
            else:
                starts[tensor["name"]] = arrays.zeros(*form)
        arguments = self._arguments(starts)
        self._code.generate(self._case, seed, arguments)
        return {}, self._encode(arguments, leaving_out="output")

    def answer(self) -> Reply:
        starts = self._decode(0, leaving_out="output")
        for tensor in self._tensors:
            if tensor["role"] == "output":
                start = arrays.zeros if tensor["startsAsZeros"] else arrays.unwritten
                starts[tensor["name"]] = start(tensor["dtype"], tensor["shape"])
        arguments = self._arguments(starts)
        self._code.answer(self._case, arguments)
        return {}, self._encode(arguments, leaving_out="input")

    def check(self) -> Reply:
        inputs = self._decode(0, leaving_out="output")
        expected, actual = (self._decode(number, leaving_out="input") for number in (1, 2))
        reason = _find_nan(expected, actual) or self._judge(inputs, expected, actual)
        return {"reason": reason}, []

    def _judge(
        self, inputs: dict[str, Array], expected: dict[str, Array], actual: dict[str, Array]
    ) -> str | None:
        def ask(outputs: dict[str, Array]) -> str | None:
            return self._code.check(self._case, self._arguments(inputs | outputs), inputs, expected)

        try:
            reason = ask(actual)
        except (ProblemError, MemoryError, TimeoutError):
            raise
        except Exception as error:
            # If it raises for the right answer too, that is the problem's fault.
            ask({name: array.copy() for name, array in expected.items()})
            reason = str(error) if isinstance(error, AssertionError) else repr(error)
        if reason is None:
            return None
        details = "; ".join(filter(None, [reason[:500], _find_difference(expected, actual)]))
        return "the problem's check refuses it" + (details and f": {details}")

    def _arguments(self, tensors: dict[str, Array]) -> Arguments:
        def value_of(argument: dict[str, Any]) -> Any:
            if "role" in argument:
                return tensors[argument["name"]]
            return arrays.decode_scalar(argument["value"], argument["dtype"])

        return {each["name"]: value_of(each) for each in self._header["arguments"]}

    def _decode(self, list_number: int, leaving_out: str) -> dict[str, Array]:
        blobs = self._blobs[list_number * len(self._tensors) :]
        return {
            tensor["name"]: arrays.decode(blob, tensor["dtype"], tensor["shape"])
            for tensor, blob in zip(self._tensors, blobs, strict=False)
            if tensor["role"] != leaving_out
        }

    def _encode(self, arguments: Arguments, leaving_out: str) -> list[memoryview]:
        blobs = []
        for tensor in self._tensors:
            name, shape = tensor["name"], tuple(tensor["shape"])
            if tensor["role"] == leaving_out:
                blobs.append(memoryview(b""))
            elif arguments[name].size != np.prod(shape):
                raise ProblemError(
                    f"the shape of {name} went from {shape} to {arguments[name].shape}"
                )
            else:
                blobs.append(arrays.encode(arguments[name], tensor["dtype"]))
        return blobs


def _quote(name: str, index: int, expected: Array, actual: Array) -> str:
    return (
        f"{name}[{index}] is {actual.flat[index]!s}, and the reference has {expected.flat[index]!s}"
    )


def _find_nan(expected: dict[str, Array], actual: dict[str, Array]) -> str | None:
    """A check such as `error > limit` would let NaN pass, and with it doing nothing."""
    for name, wanted in expected.items():
        is_wrong = np.isnan(actual[name]) & ~np.isnan(wanted)
        if is_wrong.any():
            return _quote(name, int(is_wrong.argmax()), wanted, actual[name])
    return None


def _find_difference(expected: dict[str, Array], actual: dict[str, Array]) -> str | None:
    for name, wanted in expected.items():
        with np.errstate(all="ignore"):
            errors = np.nan_to_num(np.abs(np.subtract(actual[name], wanted, dtype=np.float64)))
        if errors.any():
            return _quote(name, int(errors.argmax()), wanted, actual[name])
    return None
