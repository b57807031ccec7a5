"""Code as people write it for NumPy, run with both."""

import numpy as np
from harness import invalid, only_with_all
from oracle import check_call

import placewire.numpy as xp

TABLE = np.array([[3, -1, 4, 1], [5, 9, -2, 6], [5, 3, 5, -8]], "float64")
GAPS = np.where([[0, 1, 0, 0], [0, 1, 0, 1], [0, 1, 0, 0]], np.nan, TABLE)
LABELS = np.array([2, 0, 2, 4, 0, 2])


def running_totals(m, x):
    total, totals = 0, []
    for row in x:
        total += row.sum()
        totals.append(total)
    return totals


def accuracy(m, labels):
    share = labels.sum()
    share /= len(labels)
    return share


def updated_parameters(m, x):
    parameters = [m.asarray(x.sum()), m.zeros(()), x[0, 0, ...], x.sum(), x[1, 1]]
    for parameter in parameters:
        parameter += 1
    return [*parameters, x]


def test_only_arrays_change_in_place(device):
    check_call(running_totals, TABLE, device=device)
    check_call(accuracy, LABELS, device=device)
    check_call(updated_parameters, TABLE, device=device)


def test_every_kind_of_scalar_stays_as_it_was(device):
    x = device.array(TABLE)
    row, first = x[0], device.array(0)
    scalars = [row @ row, row.dot(row), row[first], row.take(0), x.sum().copy(), x.sum() * 2]
    for scalar in [*scalars, x.sum().astype("float64"), xp.random.normal(device=device)]:
        changed = scalar
        changed += 1
        assert changed is not scalar


def test_elements_are_keys_by_their_values(device):
    labels = device.array(LABELS)
    assert set(labels) == {0, 2, 4}
    assert {2: "two"}[labels[0]] == "two"
    assert len({labels, labels[:], labels}) == 2


def test_a_loop_that_tests_its_state_soon_needs_no_new_kernel(session, device):
    squares = device.array([2.0, 9.0])
    roots, counts = squares / 2, []
    for _ in range(30):
        roots = 0.5 * (roots + squares / roots)
        error = abs(roots * roots - squares).max()
        counts.append(len(session._link.deferred.modules))
    assert counts[3] == counts[-1] <= 5
    assert error < 1e-15


def test_numpys_spellings(device):
    x = device.array(TABLE)
    for name in "int", "float", "complex", "double", "single", "f4", "<i2", "u1", "f", "c8", "?":
        assert x.astype(name).dtype == np.dtype(name), name
    assert xp.float32(x).dtype == xp.ones(2, "f4", "C").dtype == "float32"
    assert x.dtype.type(2) == 2
    with xp.errstate(divide="ignore"), invalid("handling of 'all'"):
        xp.errstate(all="raise")
    assert (x.get() == TABLE).all()


def test_steps_of_floats_round_as_numpys(device):
    check_call(lambda m: m.arange(start=1, stop=2, step=0.1), device=device)
    check_call(lambda m: m.arange(1000, 1001, 0.001, dtype="float32"), device=device)


def test_floats_become_integers_as_in_numpy(device):
    for numbers in [[1.7], [-0.7]], [np.nan], [np.inf], [300.0], [-1]:
        check_call(lambda m, numbers=numbers: m.array(numbers, "uint8"), device=device)
    x = device.array(TABLE)
    for dtype in "uint32", "uint64":
        assert x.astype(dtype).tolist() == TABLE.astype("int64").astype(dtype).tolist()
    assert list(range(round(x[0, 0]))) == [0, 1, 2]
    assert (x.item(5), x.item(2, -1)) == (9, -8)


@only_with_all
def test_einstein_sums(device):
    square, cube = TABLE[:, :3], np.arange(24.0).reshape(2, 3, 4)
    for subscripts, *arrays in [
        ("ij,kj->ik", TABLE, TABLE),
        ("ij, ij -> i", TABLE, TABLE[:1]),
        ("ij,ij", TABLE, TABLE),
        ("ba", TABLE),
        ("ii", square),
        ("ii,j->ji", square, LABELS),
        ("...ij,kj,k->...i", cube, TABLE, square[0]),
        ("b...,...->...", cube, TABLE[0]),
        ("ij,jk", TABLE, TABLE),
        ("ii", TABLE),
        ("ij->k", TABLE),
        ("...j->j", TABLE),
        ("i", TABLE),
    ]:
        check_call(lambda m, *given, own=subscripts: m.einsum(own, *given), *arrays, device=device)


def added_at(m, x, labels):
    m.add.at(x, (labels % 3, 1), labels)
    np.subtract.at(x.T, [0, 0, 3], x[:, 2])
    return x


@only_with_all
def test_keywords_and_methods(device):
    calls = [
        lambda m, x: [x.sum(0, where=x > 0, initial=2), x.prod(where=[True, False] * 2)],
        lambda m, x: [x.max(1, where=x > 4, initial=-1), x[:0].min(0, initial=np.inf)],
        lambda m, x: [x.mean(0, where=x > 4), x.std(1, ddof=1, where=x > 3)],
        lambda m, x: [(x > 0).all(1, where=x > -2), (x > 5).any(0, where=x < 9)],
        lambda m, x: x.max(where=x > 0),
        lambda m, x: x.sum(where=x.T > 0),
        lambda m, x: [m.clip(x, a_min=0, a_max=4), m.repeat(x, repeats=2), m.tile(x, reps=2)],
        lambda m, x: [m.add.reduce(x), np.maximum.reduce(x, 1), m.subtract.outer(x[0], x[1])],
        lambda m, x: [m.add.accumulate(x), m.cumsum(x, 1, out=x), m.dot(x, x[0], out=m.zeros(3))],
        lambda m, x: [m.flipud(x), m.fliplr(x), m.logspace(0, 2, 5)],
        lambda m, x: [m.partition(x, 2)[:, 2], m.argpartition(x[1], -1)[-1]],
        lambda m, x: m.partition(x, 4),
        lambda m, x: [m.dstack([x, x]), m.dstack(x), *m.hsplit(x, 2), *m.vsplit(x, [1])],
        lambda m, x: m.fill_diagonal(x, 0) or x,
    ]
    for call in calls:
        check_call(call, TABLE, device=device, ulps=4)
    for dtype in "float64", "int64":
        check_call(added_at, TABLE.astype(dtype), LABELS, device=device)
    with invalid("32 or 64 bits"):
        xp.add.at(device.zeros("int8", [3]), [0], 1)


@only_with_all
def test_padding(device):
    for mode in "constant", "edge", "wrap", "reflect", "symmetric":
        for widths in 1, (0, 9), ((7, 2), (0, 0)), -1, (1, 2, 3):
            check_call(lambda m, x, w=widths, mode=mode: m.pad(x, w, mode), TABLE, device=device)
    check_call(lambda m, x: m.pad(x, 2, constant_values=((1, 2), (3, 4))), TABLE, device=device)


@only_with_all
def test_statistics(device):
    calls = [
        lambda m, x: [m.median(x), m.median(x, 0), m.median(x, 1, keepdims=True), m.median(x[:0])],
        lambda m, x: [m.quantile(x, 0.3, 0), m.percentile(x, [0, 75, 100], axis=1)],
        lambda m, x: m.quantile(x, 30),
        lambda m, x: [m.nanmean(x, 0), m.nanstd(x, 0), m.nanvar(x, 0, ddof=2)],
        lambda m, x: [m.average(x, 0, [1, 2, 3]), m.average(x, weights=x)],
        lambda m, x: [m.cov(x), m.cov(x[:, 0], x[:, 2], ddof=0), m.cov(x[2])],
        lambda m, x: m.corrcoef(x, rowvar=False),
    ]
    for call in calls:
        for values in TABLE, GAPS:
            check_call(call, values, device=device, ulps=8)
    calls = [
        lambda m, x: [m.bincount(x), m.bincount(x, x / 2, 7), m.bincount(x[:0]), m.median(x)],
        lambda m, x: m.bincount(x - 1),
        lambda m, x: m.bincount(x / 2),
    ]
    for call in calls:
        check_call(call, LABELS, device=device)


@only_with_all
def test_choices_follow_their_probabilities(device):
    rng, p = xp.random.default_rng(1), [0.1, 0, 0.6, 0.3]
    for given in p, device.array(p):
        drawn = rng.choice(4, 10_000, p=given, device=device).numpy()
        np.testing.assert_allclose(np.bincount(drawn) / 10_000, p, rtol=0.1)
        assert sorted(rng.choice(4, 3, False, given, device=device).tolist()) == [0, 2, 3]
        with invalid("from 3 possible"):
            rng.choice(4, 4, False, given, device=device)
    with invalid("the sum 1"):
        rng.choice(2, p=device.array([0.5, np.nan]))


def test_cupys_options_and_raw_shapes(device):
    code = "y = SCALE * x[i * x.shape()[1]] + x.strides()[0] + x.ndim"
    first = xp.ElementwiseKernel("raw T x", "T y", code, options=("-DSCALE=2", "--use_fast_math"))
    result = first(device.array(TABLE), size=3, block_size=64)
    assert result.tolist() == (2 * TABLE[:, 0] + 32 + 2).tolist()
    with invalid("'-lineinfos' cannot be given"):
        xp.ElementwiseKernel("T x", "T y", "y = x", options=["-lineinfos"])


def test_a_context_does_not_truncate_a_tensor_unasked(device):
    for values in ([1.5], [2**40]):
        with invalid("int32 cannot hold every value"):
            device.array(device.array(values), "int32")
    assert device.array(device.array([7], "int16"), "int32").tolist() == [7]
