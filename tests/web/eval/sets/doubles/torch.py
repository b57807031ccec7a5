"""A stand-in for the little of PyTorch that the harness and these problems use. It has no GPU."""

import numpy as np

float16, float32, int32, int64 = map(np.dtype, ["float16", "float32", "int32", "int64"])
bfloat16 = "bfloat16"


class Tensor(np.ndarray):
    is_cpu = True

    def detach(self):
        return self

    def numpy(self):
        return self.view(np.ndarray)

    def to(self, dtype):
        return self.astype(dtype, copy=False)

    def uniform_(self, low, high):
        self[...] = _default.random.uniform(low, high, self.shape)
        return self

    def copy_(self, other):
        self[...] = other


class Generator:
    def __init__(self, device="cpu"):
        _check(device)

    def manual_seed(self, seed):
        self.random = np.random.default_rng(seed)
        return self


def _check(device):
    assert device == "cpu", "Torch not compiled with CUDA enabled"


def tensor(values, dtype=float32, device="cpu"):
    _check(device)
    return np.array(values, dtype).view(Tensor)


def zeros(shape, dtype=float32, device="cpu"):
    return tensor(np.zeros(shape), dtype, device)


def rand(shape, dtype=float32, device="cpu", generator=None):
    return tensor((generator or _default).random.random(shape), dtype, device)


def from_numpy(array):
    return array.view(Tensor)


def is_tensor(value):
    return isinstance(value, Tensor)


def get_rng_state():
    return _default.random.bit_generator.state


def equal(first, second):
    return first == second


_default = Generator().manual_seed(0)
manual_seed = _default.manual_seed
empty = zeros
allclose = np.allclose
