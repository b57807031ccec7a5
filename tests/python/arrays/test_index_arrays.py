"""Indexing by arrays of integers and booleans, against NumPy's."""

import random

import numpy as np
from harness import only_with_all
from oracle import DTYPES, INTEGERS, check, check_call, kernels_of_gpus

import placewire.numpy as xp


def numbered(shape, dtype="int64"):
    return np.arange(int(np.prod(shape))).astype(dtype).reshape(shape)


def random_key(chance, rng, shape):
    """It has an array, and is mostly valid."""
    index_shape = chance.choice([(), (0,), (1,), (3,), (2, 3)])
    key, lengths = [], list(shape)
    while lengths and chance.random() < 0.85:
        kind = chance.choice(["integers"] * 3 + ["mask", "mask", "slice", "slice", "int", "other"])
        if kind == "other":
            key.append(chance.choice([None, None, True, False, ...]))
            if key[-1] is ...:
                del lengths[: chance.randrange(len(lengths))]
            continue
        length = lengths.pop(0)
        if kind == "mask":
            more = [lengths.pop(0)] if lengths and chance.random() < 0.4 else []
            key.append(rng.random((length, *more)) < 0.6)
        elif kind == "integers":
            own_shape = index_shape[chance.randrange(2) :]
            key.append(np.asarray(rng.integers(-length, length, own_shape)))
        elif kind == "slice":
            key.append(slice(chance.choice([None, 1]), None, chance.choice([1, 2, -1])))
        else:
            key.append(chance.randrange(-length, length))
    has_array = any(isinstance(entry, np.ndarray) for entry in key)
    return tuple(key) if has_array else random_key(chance, rng, shape)


def check_random_keys(device, seed, count):
    chance, rng = random.Random(seed), np.random.default_rng(seed)
    for _ in range(count):
        array = numbered([chance.randint(1, 4) for _ in range(chance.randint(1, 4))])
        x = device.array(array)
        if chance.random() < 0.5:
            array, x = array.T[::-1], x.T[::-1]
        key = random_key(chance, rng, array.shape)
        own_key = tuple(
            chance.choice([device.array, device.array, np.copy])(entry)
            if isinstance(entry, np.ndarray)
            else entry
            for entry in key
        )
        what = f"{array.shape} {key}"
        try:
            expected = array[key]
        except IndexError:
            np.testing.assert_raises(IndexError, lambda x=x, key=own_key: x[key].numpy())
            continue
        check(x[own_key], expected, what)
        lengths = expected.shape[chance.choice([0, 0, 1, 9]) :]
        items = -numbered([length if chance.random() < 0.7 else 1 for length in lengths]) - 1
        # NumPy's own shortcut for a lone mask takes no leading axes.
        array[key] = np.broadcast_to(items, expected.shape)
        x[own_key] = device.array(items)
        check(x, array, f"{what} = {items.shape}")


def test_random_keys(device):
    check_random_keys(device, 1, 150)


@only_with_all
def test_many_random_keys(device):
    check_random_keys(device, 2, 1500)
    with kernels_of_gpus():
        check_random_keys(device, 3, 500)


def test_the_last_of_repeated_indices_stays(device):
    indices, items = np.random.default_rng(0).integers(-50, 50, 40_000), numbered((40_000, 2))

    def assign(m, x, indices, items):
        x[indices] = items
        return x

    check_call(assign, numbered((60, 2)), indices, items, device=device)
    with kernels_of_gpus():
        check_call(assign, numbered((60, 2)), indices, items, device=device)


def test_a_value_may_overlap_what_is_assigned(device):
    x = device.array(numbered(5))
    x[[1, 2, 3, 4]] = x[:4]
    check(x, [0, 0, 1, 2, 3])
    x[x] = x[::-1]
    check(x, [2, 1, 0, 0, 3])


@only_with_all
def test_every_dtype_of_elements_and_of_indices(device):
    def swap(m, x, indices):
        x[indices] = x[indices[::-1]]
        return x

    for dtype in DTYPES:
        check_call(swap, numbered((4, 2), dtype), np.array([0, -1]), device=device)
    for dtype in INTEGERS:
        indices = np.array([200 if dtype[0] == "u" else -100, 3], dtype)
        check_call(swap, numbered(300), indices, device=device)


@only_with_all
def test_functions_that_pick(device):
    def put(m, x):
        m.put_along_axis(x, m.argmax(x, axis=1, keepdims=True), -1, 1)
        return x

    def assign_by_mask(m, x, count):
        x[x > 8] = m.arange(count)
        return x

    for call in [
        lambda m, x: m.take(x, [[11, -1], [0, 3]]),
        lambda m, x: m.take(x, 2, axis=1),
        lambda m, x: m.take(x, [], axis=1),
        lambda m, x: m.take(x, [True, False], axis=0),
        lambda m, x: m.take(x, x - 5, axis=1, mode="wrap"),
        lambda m, x: m.take(x, x - 5, axis=1, mode="clip"),
        lambda m, x: m.take(x, [12]),
        lambda m, x: m.take_along_axis(x, x % 3, axis=0),
        lambda m, x: m.take_along_axis(x, x[:1, :2], axis=1),
        lambda m, x: m.take_along_axis(x, x[0], axis=None),
        lambda m, x: m.take_along_axis(x, x[0], axis=0),
        put,
        lambda m, x: m.repeat(x, 2),
        lambda m, x: m.repeat(x.T, 3, axis=0),
        lambda m, x: m.repeat(x, 0, axis=1),
        lambda m, x: m.repeat(x, [2, 0, 1], axis=0),
        lambda m, x: m.repeat(x, x[0], axis=1),
        lambda m, x: m.repeat(x, x[0, 2:3], axis=1),
        lambda m, x: m.repeat(x[:0], [2], axis=0),
        lambda m, x: m.repeat(x, x[0] - 1, axis=1),
        lambda m, x: m.repeat(x, [1, 2], axis=1),
        lambda m, x: x[[0.5]],
        lambda m, x: x[x * 1.0],
        lambda m, x: x[[True, False]],
        lambda m, x: x[[0, 1], [0, 1, 2]],
        lambda m, x: x[[0], [0], [0]],
        lambda m, x: x[:0][x[0]],
        lambda m, x: x[range(2), [x[0, 1], x[0, 2]]],
        lambda m, x: assign_by_mask(m, x, 3),
        lambda m, x: assign_by_mask(m, x, 2),
    ]:
        check_call(call, numbered((3, 4)), device=device)


def test_a_result_is_no_view(device):
    x = device.array(numbered(3))
    for result in xp.take(x, [0, 1, 2]), xp.repeat(x, 1), x[True][0]:
        result[...] = 9
    check(x, numbered(3))
