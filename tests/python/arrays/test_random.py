"""Seeded, so each statistic is the same at every run."""

import numpy as np
from harness import invalid, only_with_all

import placewire.numpy as xp

COUNT = 20_000


def is_uniform(fractions):
    """By Kolmogorov and Smirnov's test, at a level of 0.1%."""
    ordered = np.sort(fractions.ravel())
    distance = np.abs(ordered - (np.arange(ordered.size) + 0.5) / ordered.size).max()
    return distance < 1.95 / np.sqrt(ordered.size)


def test_a_seed_repeats_its_sequence(device):
    def draws(rng):
        return [rng.random(4).tolist() for _ in range(2)]

    first, second = draws(xp.random.default_rng(5))
    xp.random.seed(5)
    assert draws(xp.random) == [first, second] != draws(xp.random.default_rng(6))
    assert not set(first) & set(second)
    assert draws(xp.random.default_rng()) != draws(xp.random.default_rng())


def test_integers_have_no_bias(device):
    rng = xp.random.default_rng(1)
    for low, high in (-(2**63), 2**63), (-(2**63), 2**62), (-(10**6), 0):
        drawn = rng.integers(low, high, COUNT).numpy()
        assert is_uniform((drawn - float(low)) / (high - low))
        assert abs((drawn & 1).mean() - 0.5) < 0.02
    assert set(rng.integers(-1, 1, 99, endpoint=True).tolist()) == {-1, 0, 1}
    assert set(xp.random.randint(2, size=99).tolist()) == {0, 1}


@only_with_all
def test_distributions(device):
    rng = xp.random.default_rng(2)
    for dtype in "float32", "float64":
        drawn = rng.uniform(-1, 3, (2, COUNT), dtype)
        assert (drawn.dtype, drawn.shape) == (dtype, (2, COUNT))
        assert is_uniform((drawn.numpy() + 1) / 4)
        drawn = rng.normal([0, 10], xp.asarray([1, 2]), (COUNT, 2), dtype).numpy()
        assert drawn.dtype == dtype
        assert np.allclose([drawn.mean(0), drawn.std(0)], [[0, 10], [1, 2]], atol=0.05)
    assert set(rng.integers(254, 256, 99, "uint8").tolist()) == {254, 255}
    assert (xp.random.randn(2, 3).shape, xp.random.rand().shape) == ((2, 3), ())


@only_with_all
def test_orders_and_samples(device):
    rng = xp.random.default_rng(3)
    order = rng.permutation(COUNT).numpy()
    assert sorted(order) == list(range(COUNT)) and is_uniform(order[:2000] / COUNT)
    rows = xp.arange(200).reshape(100, 2)
    before = rows.tolist()
    rng.shuffle(rows)
    assert sorted(rows.tolist()) == before != rows.tolist()
    assert sorted(rng.choice(rows, 100, replace=False).tolist()) == before
    assert set(rng.choice([5, 7], 99).tolist()) == {5, 7}


def test_bad_parameters_are_refused(session, device):
    rng = xp.random.default_rng(4)
    for pattern, call in {
        "high must be an integer from 4": lambda: rng.integers(3, 3),
        "from 1 to 256": lambda: rng.integers(257, dtype="uint8"),
        "integer dtype": lambda: rng.integers(3, dtype="float32"),
        "floating dtype": lambda: rng.random(3, "int32"),
        "not a low and a high": lambda: rng.uniform(1, 0),
        "cannot be negative": lambda: rng.normal(0, -1),
        "exceed the size": lambda: rng.normal([[1], [2]], 1, 3),
        "4 values cannot be chosen from 3": lambda: rng.choice(3, 4, replace=False),
        "the seed": lambda: xp.random.seed(-1),
    }.items():
        with invalid(pattern):
            call()
    with session.record(), invalid("would repeat its values"):
        rng.random(3)
