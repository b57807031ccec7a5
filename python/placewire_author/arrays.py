"""Tensors as NumPy arrays. NumPy has no bfloat16, so float32 stands in for it."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

Array = NDArray[Any]

_UNWRITTEN_BYTE = 0xA5


def _held_as(dtype: str) -> "np.dtype[Any]":
    return np.dtype("float32" if dtype == "bfloat16" else dtype)


def decode(data: bytearray, dtype: str, shape: Sequence[int]) -> Array:
    if dtype == "bfloat16":
        bits = np.frombuffer(data, np.uint16).astype(np.uint32) << 16
        return bits.view(np.float32).reshape(shape)
    return np.frombuffer(data, dtype).reshape(shape)


def encode(array: Array, dtype: str) -> memoryview:
    flat = np.ascontiguousarray(array, _held_as(dtype)).reshape(-1)
    if dtype == "bfloat16":
        bits = flat.view(np.uint32)
        to_nearest_even = (bits + 0x7FFF + (bits >> 16 & 1)) >> 16
        flat = np.where(np.isnan(flat), 0x7FC0, to_nearest_even).astype(np.uint16)
    return flat.view(np.uint8).data


def decode_scalar(text: str, dtype: str) -> float:
    """The value that a solution gets, as one of Python's own numbers."""
    value = float(text) if dtype.startswith("float") else int(text)
    number: float = np.array(value, dtype).item()
    return number


def zeros(dtype: str, shape: Sequence[int]) -> Array:
    return np.zeros(shape, _held_as(dtype))


def unwritten(dtype: str, shape: Sequence[int]) -> Array:
    """What an output starts as."""
    array = zeros(dtype, shape)
    if array.dtype.kind == "f":
        array.fill(np.nan)
    elif array.dtype.kind != "b":
        array.reshape(-1).view(np.uint8).fill(_UNWRITTEN_BYTE)
    return array


def is_unwritten(array: Array) -> bool:
    """For integers, which have no NaN. A few bytes could be the answer by chance."""
    if array.dtype.kind not in "iu" or array.nbytes < 4:
        return False
    return bool((array.reshape(-1).view(np.uint8) == _UNWRITTEN_BYTE).all())


def filled(fill: dict[str, Any], dtype: str, shape: Sequence[int], seed: Sequence[int]) -> Array:
    array = zeros(dtype, shape)
    random = np.random.default_rng(seed)
    if fill["kind"] == "constant":
        array.fill(fill["value"])
        return array
    first, second = fill["parameters"]
    if fill["kind"] == "normal":
        array[...] = random.normal(first, second, shape)
    elif array.dtype.kind == "f":
        array[...] = random.uniform(first, second, shape)
    else:
        array[...] = random.integers(first, second, shape)
    return array
