"""Compares tensors with what NumPy gives."""

import warnings
from contextlib import contextmanager

import numpy as np

import placewire.numpy as xp
from placewire._fusion import generators

np.seterr(all="ignore")
warnings.simplefilter("ignore")

INTEGERS = [f"{sign}int{bits}" for sign in ("", "u") for bits in (8, 16, 32, 64)]
DTYPES = ["bool", *INTEGERS, "float16", "float32", "float64", "complex64", "complex128"]


def check_values(actual, expected, what, ulps=0, scale=0):
    """`ulps` is the error allowed, of each element's size or else of `scale`."""
    expected = np.asarray(expected)
    if expected.dtype.kind not in "fc" or ulps == 0:
        np.testing.assert_array_equal(actual, expected, err_msg=what)
        return
    limits = np.finfo(expected.dtype)
    error = ulps * float(limits.eps)
    least = error * max(scale, float(limits.tiny))
    np.testing.assert_allclose(actual, expected, error, least, err_msg=what)


def check(tensor, expected, what="", ulps=0, scale=0):
    expected = np.asarray(expected)
    assert isinstance(tensor, xp.ndarray), what
    assert (tensor.dtype, tensor.shape) == (expected.dtype, expected.shape), (
        what,
        tensor,
        expected,
    )
    check_values(tensor.numpy(), expected, what, ulps, scale)


def check_call(call, *arrays, device, ulps=0):
    """`call` takes a module and the arrays. Where NumPy refuses, so must placewire."""
    what = f"line {call.__code__.co_firstlineno}, on {[(a.dtype.name, a.shape) for a in arrays]}"
    tensors = [device.array(array) for array in arrays]
    try:
        expected = call(np, *(array.copy() for array in arrays))
    except (TypeError, ValueError, IndexError, OverflowError) as error:
        kinds = tuple(kind for kind in type(error).__mro__[:-3] if kind.__module__ == "builtins")
        try:
            call(xp, *tensors)
        except kinds:
            return
        raise AssertionError(f"{what}: NumPy raises {error!r}") from None
    actual = call(xp, *tensors)
    if not isinstance(expected, list | tuple):
        actual, expected = [actual], [expected]
    for tensor, values in zip(actual, expected, strict=True):
        check(tensor, values, what, ulps, scale=1)


@contextmanager
def kernels_of_gpus():
    """Has cpu run the kernels that a GPU gets, in which each thread finds its own elements."""
    original, generators.is_cpu = generators.is_cpu, lambda _: False
    try:
        yield
    finally:
        generators.is_cpu = original
