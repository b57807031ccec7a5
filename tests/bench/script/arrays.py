"""A contender: arrays.py MODULE [URL DEVICE]. Each line of input is a workload and a number."""

import importlib
import math
import sys
import time
from functools import cache

xp = importlib.import_module(sys.argv[1])


def connect():
    """Gives the function that waits for all work."""
    if xp.__name__ == "numpy":
        return lambda: None
    if xp.__name__ == "cupy":
        return xp.cuda.Device().synchronize
    session = importlib.import_module("placewire").connect(sys.argv[2])
    session.set_device(sys.argv[3])
    return session.synchronize


def noise(seed, *shape):
    """Between -1 and 1, and alike in every module."""
    count = math.prod(shape)
    scattered = xp.sin(xp.arange(count, dtype="float64") * (seed + 12.9898)) * 43758.5453
    return (2 * (scattered - xp.floor(scattered)) - 1).astype("float32").reshape(shape)


@cache
def squares(side):
    return noise(1, side, side), noise(2, side, side)


@cache
def examples():
    points = noise(3, 256, 16)
    return points, xp.sin(points.sum(axis=1, keepdims=True)), noise(4, 16, 32), noise(5, 32, 1)


def train(steps):
    points, wanted, first, second = examples()
    first, second = first / 4, second / 4
    for _ in range(steps):
        hidden = xp.tanh(points @ first)
        error = hidden @ second - wanted
        back = (error @ second.T) * (1 - hidden * hidden)
        second -= 0.05 / 256 * (hidden.T @ error)
        first -= 0.05 / 256 * (points.T @ back)
    return float((error * error).mean())


OPERATIONS = {
    "chain": lambda x, y: (xp.sqrt(xp.abs(x * y + 1)) * 0.5 - x).sum(),
    "add": lambda x, y: x + y,
    "broadcast": lambda x, y: x * y[0],
    "exp": lambda x, y: xp.exp(x),
    "tanh": lambda x, y: xp.tanh(x),
    "sum0": lambda x, y: x.sum(axis=0),
    "sum1": lambda x, y: x.sum(axis=1),
    "max0": lambda x, y: x.max(axis=0),
    "max1": lambda x, y: x.max(axis=1),
    "argmax1": lambda x, y: x.argmax(axis=1),
    "sort": lambda x, y: xp.sort(x.reshape(-1)),
    "sort1": lambda x, y: xp.sort(x, axis=1),
    "argsort1": lambda x, y: xp.argsort(x, axis=1),
    "cumsum": lambda x, y: xp.cumsum(x),
    "mask": lambda x, y: x[y > 0],
}


def seconds_of(workload, number):
    operands = examples() if workload == "train" else squares(number)
    wait()
    start = time.perf_counter()
    if workload == "train":
        train(number)
    else:
        # A result that nobody holds would not be computed.
        result = OPERATIONS[workload](*operands)
        wait()
        del result
    return time.perf_counter() - start


wait = connect()
for line in sys.stdin:
    name, given = line.split()
    print(seconds_of(name, int(given)), flush=True)
