"""Scans, sorts, searches and sets, against NumPy's."""

import numpy as np
from harness import invalid, only_with_all
from oracle import DTYPES, check, check_call, kernels_of_gpus

import placewire.numpy as xp

SPECIAL = [0.0, -0.0, np.inf, -np.inf, np.nan, -np.nan]


def values(shape, dtype="float32", seed=0):
    """With repeats, and with every bit of a key in use."""
    rng, dtype = np.random.default_rng(seed), np.dtype(dtype)
    if dtype.kind == "c":
        parts = rng.choice([*SPECIAL, 1, -2.5], (*shape, 2))
        return parts.astype(np.finfo(dtype).dtype).view(dtype)[..., 0]
    if dtype.kind == "b":
        return rng.random(shape) < 0.5
    pool = rng.integers(0, 256, 999 * dtype.itemsize, "uint8").view(dtype)
    if dtype.kind == "f":
        pool[::30] = np.resize(SPECIAL, 34)
    return rng.choice(pool, shape)


def check_sort(device, array, axis=-1):
    x = device.array(array)
    order = np.argsort(array, axis, kind="stable")
    check(xp.argsort(x, axis), order, f"{array.dtype} {array.shape}")
    expected = np.take_along_axis(array, order, axis)
    assert xp.sort(x, axis).numpy().tobytes() == expected.tobytes()
    assert x.numpy().tobytes() == array.tobytes()


def test_sorts_of_every_length(device):
    for shape in [
        (0,),
        (3, 0),
        (1,),
        (5, 2),
        (3, 64),
        (3, 65),
        (2, 3000),
        (140_001,),
        (2, 131_073),
    ]:
        check_sort(device, values(shape))
    check_sort(device, np.arange(140_000, dtype="float32") // 7)


def test_the_sort_of_gpus(device):
    with kernels_of_gpus():
        for shape in [(1,), (700, 3), (3, 100), (2048,), (2, 2049), (9000,)]:
            array = values(shape)
            check(xp.argsort(device.array(array)), np.argsort(array, kind="stable"), f"{shape}")


def test_a_descending_sort_is_stable_and_ends_with_nans(device):
    array = values((3, 200))
    check(xp.argsort(device.array(array), descending=True), np.argsort(-array, kind="stable"))


@only_with_all
def test_sorts_along_any_axis(device):
    for axis in 0, 1, -1:
        check_sort(device, values((4, 70, 3)), axis)
    for call in [
        lambda m, x: m.sort(x[::-2, 1:], axis=None),
        lambda m, x: m.argsort(x[0, 0]),
        lambda m, x: m.sort(x[0, 0]),
        lambda m, x: m.sort(x, axis=2),
        lambda m, x: m.sort(x, kind="bubble"),
        lambda m, x: (x[1:].sort(axis=0), x)[1],
    ]:
        check_call(call, values((5, 6)), device=device)


@only_with_all
def test_sorts_and_searches_of_every_dtype(device):
    for dtype in DTYPES:
        check_sort(device, values((2, 50), dtype))
        check_sort(device, values((2, 2500), dtype))
        with kernels_of_gpus():
            check_sort(device, values((2500,), dtype))
        check_call(
            lambda m, a, b: [m.searchsorted(m.sort(a), b, side) for side in ("left", "right")],
            values((50,), dtype),
            values((4, 30), dtype),
            device=device,
        )


@only_with_all
def test_bfloat16_which_numpy_lacks(device):
    x = device.array([2.5, np.nan, -np.inf, -1, 2.5], "bfloat16")
    np.testing.assert_array_equal(xp.sort(x).numpy(), [-np.inf, -1, 2.5, 2.5, np.nan])
    assert xp.unique_counts(x).counts.tolist() == [1, 1, 2, 1]
    assert xp.cumsum(x[3:]).tolist() == [-1, 1.5]


def test_searches(device):
    for length in 0, 1, 2, 7, 64:
        vector = np.sort(values((length,)))
        for side in "left", "right":
            found = xp.searchsorted(device.array(vector), values((5, 40)), side)
            check(found, np.searchsorted(vector, values((5, 40)), side))
    with invalid("takes a vector"):
        xp.searchsorted(device.zeros("float32", (2, 2)), 1)


def test_scans(device):
    def check_scans():
        for shape in [(0,), (1,), (1000,), (3, 0, 2), (2, 300, 3), (3, 2, 1100)]:
            array = np.random.default_rng(1).integers(-(2**63), 2**63, shape)
            for axis in None, *range(len(shape)):
                check(xp.cumsum(device.array(array), axis), np.cumsum(array, axis), f"{shape}")

    check_scans()
    with kernels_of_gpus():
        check_scans()


@only_with_all
def test_scans_of_every_dtype(device):
    for dtype in DTYPES:
        array = (np.arange(12) % 3 + 1).astype(dtype).reshape(3, 4)
        for call in [
            lambda m, x: m.cumulative_sum(x.T, axis=1, include_initial=True),
            lambda m, x: m.cumulative_prod(x, axis=0, dtype=x.dtype),
            lambda m, x: m.cumulative_sum(x),
            lambda m, x: x[0, 0].cumsum(),
        ]:
            check_call(call, array, device=device)


@only_with_all
def test_running_sums_of_positive_floats_never_fall(device):
    rng = np.random.default_rng(2)
    array = rng.random(50_000, "float32") * (rng.random(50_000) < 0.3)
    with kernels_of_gpus():
        sums = xp.cumsum(device.array(array))
    check(sums, np.cumsum(array, dtype="float64").astype("float32"), ulps=50)
    assert (np.diff(sums.numpy()) >= 0).all()


def test_nonzero(device):
    for shape in [(0,), (1,), (2, 0), (5, 3, 2), (3, 20_000)]:
        check_call(lambda m, x: m.nonzero(x.T), values(shape, "bool"), device=device)
    with kernels_of_gpus():
        check_call(lambda m, x: m.flatnonzero(x), values((70, 99), "bool"), device=device)


@only_with_all
def test_sets(device):
    for dtype in "float32", "int8", "bool", "complex64":
        for shape in (), (0,), (30, 20):
            array = values(shape, dtype)
            check_call(lambda m, x: m.unique_all(x), array, device=device)
            check_call(lambda m, x: m.unique(x, return_counts=True)[1], array, device=device)
            check_call(lambda m, x: m.argwhere(x), array, device=device)
            for others in values((0,), dtype), values((9,), dtype):
                check_call(lambda m, x, y: m.isin(x, y), array, others, device=device)
    for call in [
        lambda m, x: m.unique_counts(x),
        lambda m, x: m.unique_inverse(x),
        lambda m, x: m.isin(x, [1, 2.5, 300], invert=True),
        lambda m, x: m.searchsorted(x, 2.5, sorter=m.argsort(x)),
        lambda m, x: m.where(x),
    ]:
        check_call(call, np.array([3, 1, 0, 3, 44], "int8"), device=device)
