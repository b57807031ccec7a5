"""Random programs of operations, views and writes, each run with NumPy and on the device.

Every operation here rounds exactly, so the results must be equal. Nothing is read until a program
ends, which leaves results lazy while their operands are written. ARRAY_SEEDS=FIRST:END picks the
programs, and a failure prints its program.
"""

import os
import random
from functools import partial

import numpy as np
from oracle import check, kernels_of_gpus

import placewire.numpy as xp

_DEFAULT_SEEDS = "0:40" if os.environ.get("TEST_ALL") else "0:1"
SEEDS = range(*map(int, os.environ.get("ARRAY_SEEDS", _DEFAULT_SEEDS).split(":")))
STEPS = 24
DTYPES = ["float32", "float32", "float64", "int32", "int64", "uint8", "int16", "bool", "float16"]
BUMP = """__global__ void bump(void *memory, int count, int size) {
    for (int i = 0; i < count; i++) ((unsigned char *)memory)[i * size] ^= 1;
}"""


class Writer:
    """Makes up statements, and keeps those that NumPy can run."""

    def __init__(self, seed):
        self.random = random.Random(seed)
        self.lines = []
        self.names = {"xp": np, "bump": bump_array, "new": np.array}

    def arrays(self):
        return [name for name in self.names if name[0] == "v"]

    def add(self, line):
        try:
            exec(line, self.names)
        except (TypeError, ValueError, IndexError, OverflowError):
            return
        self.lines.append(line)
        for name in self.arrays():
            if np.isscalar(self.names[name]):
                self.add(f"{name} = xp.asarray({name})")

    def pick(self):
        """Larger arrays are likelier, or a program would end up with single numbers."""
        names = self.arrays()
        return self.random.choices(names, [1 + self.names[name].size for name in names])[0]

    def operand(self):
        choice = self.random.choice
        return choice([self.pick(), self.pick(), self.view(), choice(["2", "-3", "0.5", "True"])])

    def index(self, length):
        choice, between = self.random.choice, self.random.randint
        cut = f"{between(-length, length)}:{choice(['', between(-length, length)])}"
        whole = [":", "::-1", "::2", "1:", ":-1", ":1", "None, :"]
        return choice([*whole, cut, f"{cut}:{choice([2, -1, -2])}", str(between(-length, length))])

    def key(self, name):
        return ", ".join([*map(self.index, self.names[name].shape), "..."])

    def view(self):
        name = self.pick()
        forms = [f"{name}[{self.key(name)}]"] * 3 + [f"{name}.T", f"xp.flip({name})"]
        return self.random.choice(forms)

    def creation(self):
        shape = self.random.choice([(4, 4), (4, 4), (4, 4), (4,), (4, 1), (2, 4, 4)])
        values = [self.random.randint(0, 9) for _ in range(int(np.prod(shape)))]
        return f"new({values}, {self.random.choice(DTYPES)!r}).reshape({shape})"

    def expression(self):
        choice = self.random.choice
        a, b = self.pick(), self.operand()
        axis = choice([None, *[*range(self.names[a].ndim)] * 3])
        return choice(
            [
                f"{a} {choice('+-*+-*/')} {b}",
                f"{b} {choice(['-', '<', '==', '&', '//', '%'])} {a}",
                f"({a} * {b} - {self.pick()})",
                f"xp.where({a} > {b}, {a}, {self.operand()})",
                f"xp.{choice(['maximum', 'minimum'])}({a}, {b})",
                f"{choice(['-', 'abs', 'xp.square'])}({a})",
                f"({a} > 2).astype({choice(DTYPES)!r})",
                f"({a} + {b}).{choice(['max', 'argmin', 'any'])}(axis={axis}, keepdims=True)",
                f"({a} > {b}).sum(axis={axis})",
                f"{self.view()}.copy()",
                f"{a}.flatten()[1]",
                self.view(),
                self.view(),
            ]
        )

    def write(self):
        choice = self.random.choice
        name = self.pick()
        part = f"{name}[{self.key(name)}]"
        return choice(
            [
                f"{name} {choice('+-*')}= {self.operand()}",
                f"{part} {choice('+-*')}= {self.operand()}",
                # Copied, since NumPy does not promise what an assignment that overlaps gives.
                f"{part} = {self.view()}.astype({name}.dtype, casting='same_kind')",
                f"{part} = {self.view()} > {self.operand()}",
                f"xp.add({self.view()}, {self.operand()}, out={name})",
                f"{part}.fill(1)",
                f"{part} = 7",
                f"bump({name})",
            ]
        )

    def program(self):
        for number in range(3):
            self.add(f"v{number} = {self.creation()}")
        while len(self.lines) < STEPS:
            if self.random.random() < 0.4:
                self.add(self.write())
            else:
                # Some names are used again, so that a lazy result outlives its operands.
                self.add(f"v{self.random.randrange(1, 9)} = {self.expression()}")
        return self.lines


def bump_array(array):
    """What the kernel does: flips the lowest bit of each element."""
    if array.dtype.kind == "f":
        raise TypeError("the lowest bit of a float may be that of an infinity")
    array ^= array.dtype.type(1)


def run(seed, device):
    kernel = device.compile(BUMP).kernel("bump")

    def bump(tensor):
        contiguous = xp.ascontiguousarray(tensor[...])
        kernel[1, 1](contiguous, tensor.size, tensor.itemsize)
        if not tensor.flags.c_contiguous:
            tensor[...] = contiguous

    writer = Writer(seed)
    program = "\n".join(writer.program())
    names = {"xp": xp, "bump": bump, "new": partial(xp.array, device=device)}
    try:
        exec(program, names)
        for name in writer.arrays():
            check(names[name], writer.names[name], name)
    except Exception as error:
        raise AssertionError(f"seed {seed}:\n{program}") from error


def test_programs_give_what_numpy_does(device):
    for seed in SEEDS:
        if seed % 4 == 1:
            with kernels_of_gpus():
                run(seed, device)
        else:
            run(seed, device)
