"""Each function, against NumPy's."""

import itertools

import numpy as np
from harness import invalid, only_with_all
from oracle import DTYPES, check, check_call, check_values, kernels_of_gpus

import placewire.numpy as xp
from placewire.numpy._ufunc import Ufunc

UFUNCS = list({id(f): name for name, f in vars(xp).items() if isinstance(f, Ufunc)}.values())
FLOATS = [0.0, -0.0, 1, -1, 0.5, -2.5, 3, 1e-4, 7.25, 100.5, -1e4, np.inf, -np.inf, np.nan]
# So many functions share a kernel, each in a row of its own.
FUNCTIONS_PER_KERNEL = 12


def samples(dtype):
    kind = np.dtype(dtype).kind
    if kind == "c":
        parts = [0.0, 0.25, -0.75, 2, -3.5, 1e-3]
        return np.array([complex(*pair) for pair in itertools.product(parts, parts[1:])], dtype)
    if kind in "iu":
        limits = np.iinfo(dtype)
        small = np.array([0, 1, -1, 2, 3, -7, 8, 31, 64, 100]).astype(dtype)
        return np.append(small, np.array([limits.min, limits.max], dtype))
    return np.array(FLOATS if kind == "f" else [0, 1], dtype)


def numbered(shape, dtype="int32"):
    return (np.arange(int(np.prod(shape))) * 7919 % 23 - 9).astype(dtype).reshape(shape)


def test_every_pair_of_dtypes_promotes_as_in_numpy(device):
    tensors = {dtype: device.zeros(dtype, [2]) for dtype in DTYPES}
    others = [*DTYPES, True, 2, 2.5, 1j, np.float32(2), np.int8(2)]
    for name, first, second in itertools.product(UFUNCS, DTYPES, others):
        ours = getattr(xp, name)
        if ours.nin == 1 and second is not True:
            continue
        given = [first, second][: ours.nin]
        try:
            wanted = getattr(np, name)(*(np.zeros(2, a) if type(a) is str else a for a in given))
        except TypeError:
            with invalid("does not take"):
                ours(*(tensors[a] if type(a) is str else a for a in given))
        else:
            result = ours(*(tensors[a] if type(a) is str else a for a in given))
            assert result.dtype == wanted.dtype, (name, given, result.dtype, wanted.dtype)
    for three in itertools.combinations(DTYPES, 3):
        assert xp.result_type(*three) == np.result_type(*three), three
        assert xp.can_cast(*three[::2]) == np.can_cast(*three[::2])
        assert xp.can_cast(three[1], three[0]) == np.can_cast(three[1], three[0])


def check_ufuncs(device, dtype):
    pairs = np.array(list(itertools.product(samples(dtype), repeat=2)), dtype).T
    by_dtype = {}
    for name in UFUNCS:
        is_integer_power = getattr(xp, name) is xp.pow and np.dtype(dtype).kind == "i"
        operands = [pairs[0], pairs[1] & 127 if is_integer_power else pairs[1]]
        operands = operands[: getattr(xp, name).nin]
        try:
            expected = getattr(np, name)(*operands)
        except TypeError:
            continue
        if getattr(xp, name) is xp.reciprocal and expected.dtype.kind in "iu":
            # NumPy's is the processor's.
            expected[operands[0] == 0] = 0
        if name == "floor_divide" and expected.dtype.kind == "f":
            expected = np.where(np.isinf(pairs).any(0), pairs[0] / pairs[1], expected)
        by_dtype.setdefault(expected.dtype, []).append((name, is_integer_power, expected))

    for cases in by_dtype.values():
        for first in range(0, len(cases), FUNCTIONS_PER_KERNEL):
            some = cases[first : first + FUNCTIONS_PER_KERNEL]
            a, b = (device.array(np.tile(values, (len(some), 1))) for values in pairs)
            row = device.array(range(len(some)))[:, None]
            chosen = False
            for index, (name, is_integer_power, _) in enumerate(some):
                function = getattr(xp, name)
                result = function(*[a, b & 127 if is_integer_power else b][: function.nin])
                chosen = xp.where(row == index, result, chosen)
            for values, (name, _, expected) in zip(chosen.numpy(), some, strict=True):
                ulps = 400 if getattr(xp, name) is xp.pow and "complex" in dtype else 8
                # NumPy's complex functions lose digits near their zeros.
                check_values(values, expected, f"{name} of {dtype}", ulps, "complex" in dtype)


def test_elementwise_functions_of_floats(device):
    check_ufuncs(device, "float32")


@only_with_all
def test_elementwise_functions_of_other_dtypes(device):
    for dtype in DTYPES:
        check_ufuncs(device, dtype)


@only_with_all
def test_vectorised_functions_over_all_floats(device):
    generator = np.random.default_rng(1)
    for dtype, size in (("float32", 4), ("float64", 8)):
        anything = np.frombuffer(generator.bytes(size << 18), dtype)
        ordinary = generator.uniform(-1, 1, (4, 1 << 16)) * [[1], [2], [100], [750]]
        values = np.append(anything, ordinary.astype(dtype))
        for name in ("exp", "log", "tanh", "sin", "cos"):
            expected = getattr(np, name)(values.astype("longdouble")).astype(dtype)
            check(getattr(xp, name)(device.array(values)), expected, name, ulps=3)


@only_with_all
def test_short_floats_round_as_numpys(device):
    halves = np.arange(1 << 16, dtype="uint16").view("float16")
    check(device.array(halves).astype("float64"), halves.astype("float64"))
    finite = np.sort(halves[np.isfinite(halves)]).astype("float64")
    ties = np.append((finite[1:] + finite[:-1]) / 2, [65520, 1e300, np.nan])
    near = np.concatenate([ties, np.nextafter(ties, np.inf), np.nextafter(ties, -np.inf)])
    check(device.array(near).astype("float16"), near.astype("float16"))
    brain = device.array([1, 3, 1 + 2**-7], "bfloat16") + 2.0**-8
    assert (brain.dtype, brain.tolist()) == ("bfloat16", [1, 3, 1 + 2**-6])


def check_reduction_layouts(device):
    """One compiled kernel serves them all."""
    shapes = [
        (),
        (1,),
        (100_003,),
        (70_000, 3),
        (3, 70_000),
        (40, 4200),
        (40, 33, 5),
        (0, 4),
        (5, 1),
    ]
    for shape in shapes:
        values = numbered(shape)
        tensor = device.array(values)
        views = [(tensor, values), (tensor.T, values.T), (xp.flip(tensor), np.flip(values))]
        for count, (ours, theirs) in itertools.product(range(len(shape) + 1), views):
            for axes in itertools.combinations(range(len(shape)), count):
                check(ours.sum(axes), theirs.sum(axes), f"{theirs.strides} of {shape} on {axes}")
            check(ours + 1, theirs + 1, f"{theirs.strides} of {shape}")


def test_reductions_of_every_layout(device):
    check_reduction_layouts(device)


def test_reductions_of_every_layout_as_on_a_gpu(device):
    with kernels_of_gpus():
        check_reduction_layouts(device)


REDUCTIONS = [
    lambda m, x: [x.sum(), x.prod(0), x.mean(1, keepdims=True), m.count_nonzero(x, axis=0)],
    lambda m, x: [x.max(), x.min(1), x.argmax(), x.argmin(0), x.argmax(1, keepdims=True)],
    lambda m, x: [x.all(0), x.any(), x.var(0), x.std(ddof=1), m.nansum(x, 1)],
]


@only_with_all
def test_reductions_of_each_kind(device):
    for dtype in ("bool", "int8", "uint64", "float16", "float32", "complex128"):
        values = numbered((3, 40), dtype)
        if values.dtype.kind in "fc":
            values[1, [5, 9]] = np.nan
        for call in REDUCTIONS:
            check_call(call, values, device=device, ulps=16)
    values = numbered((3, 70_000), "float32")
    with kernels_of_gpus():
        check_call(REDUCTIONS[1], values, device=device)
    values[0], values[1, 7] = np.nan, np.nan
    check_call(
        lambda m, x: [m.nanmax(x, 1), m.nanmin(x), m.nanmean(x, 1)], values, device=device, ulps=8
    )
    check(xp.full(1 << 24, 0.1, "float32", device=device).mean(), np.float32(0.1))


def assigned(x, key, value):
    x[key] = value
    return x


def swapped(x):
    x[0, 0, 0], x[1, 1, 1] = x[1, 1, 1], x[0, 0, 0]
    return x


# Those that move int32 elements share one kernel.
SHAPES = [
    lambda m, x: [x[1], x[-1, ::-2], x[..., None, 1:3], x[0, 1, 2], x[5:], x[:, 2:0:-1, -9:9]],
    lambda m, x: x[2],
    lambda m, x: x[0, 0, 0, 0],
    lambda m, x: x[..., ...],
    lambda m, x: x[1.0],
    lambda m, x: x[::0],
    lambda m, x: [x.T, x.mT, x.transpose(1, 0, 2), x.swapaxes(0, -1), m.moveaxis(x, 0, -1)],
    lambda m, x: [x.reshape(-1, 2), x.T.reshape(4, 6), x[:, :, ::2].reshape(6, 2), x.T.ravel()],
    lambda m, x: [x.reshape((4, 6), order="F"), x.flatten(), x[:0].reshape(3, 0)],
    lambda m, x: [assigned(x[:, :, ::2].reshape(3, 2, 2), 0, 99), x],
    lambda m, x: x.reshape(5, -1),
    lambda m, x: x.reshape(-1, -1),
    lambda m, x: m.reshape(x.T, -1, copy=False),
    lambda m, x: [
        m.expand_dims(x, (0, -1)),
        x[:1].squeeze(),
        m.flip(x, (0, 2)),
        m.atleast_2d(x[0, 0]),
    ],
    lambda m, x: x.squeeze(0),
    lambda m, x: x.sum(3),
    lambda m, x: x.sum(0, out=x),
    lambda m, x: x[:0].max(0),
    lambda m, x: [m.broadcast_to(x[:, :1], (2, 2, 3, 4)), *m.broadcast_arrays(x[0], x[:, :1])],
    lambda m, x: assigned(m.broadcast_to(x, (2, 2, 3, 4)), 0, 1),
    lambda m, x: x + x.T,
    lambda m, x: [
        m.concat([x, x[:, :1]], axis=1),
        m.concat([x, x.T], axis=None),
        m.stack([x, x], -1),
    ],
    lambda m, x: [
        m.vstack([x[0], x[1, 0]]),
        m.hstack([x[0], x[1]]),
        m.column_stack([x[0, 0], x[1, 0]]),
    ],
    lambda m, x: m.concat([x, x[0]]),
    lambda m, x: m.stack([x, x.T]),
    lambda m, x: [
        *m.unstack(x, axis=1),
        *m.split(x, 2, 2),
        *m.array_split(x, 3, 2),
        *m.split(x, [1], 1),
    ],
    lambda m, x: m.split(x, 3),
    lambda m, x: [m.roll(x, 5), m.roll(x, (1, -7), (0, 2)), m.tile(x, (2, 1, 2, 3)), m.tile(x, 0)],
    lambda m, x: [x.diagonal(1, 2, 1), x.diagonal(-5), m.diag(x[0], -1), m.diag(x[0, 0], 2)],
    lambda m, x: assigned(x, (slice(None), slice(1, None)), x[:, :-1]),
    lambda m, x: assigned(x, (0, slice(None), slice(3)), x[0, :, :3].T),
    lambda m, x: assigned(assigned(x, 0, [1, 2, 3, 4]), (1, 0), x[None, 0, 1]),
    lambda m, x: assigned(x, 0, x[:, 0]),
    lambda m, x: assigned(x, 0, 2**40),
    lambda m, x: x + 2**40,
    lambda m, x: x**-1,
    lambda m, x: x.__itruediv__(2),
    lambda m, x: swapped(x),
]


def test_shapes_views_and_assignment(device):
    for call in SHAPES:
        check_call(call, numbered((2, 3, 4)), device=device)


OTHERS = [
    lambda m, x: [
        m.arange(5),
        m.arange(9, -4, -3),
        m.arange(0.5, 2, 0.1),
        m.arange(3, dtype="uint8"),
    ],
    lambda m, x: [m.linspace(1, 2, 7), m.linspace(0, 1j, 3, False), m.linspace(2, 3, 1)],
    lambda m, x: [
        m.linspace(-5, 5, 4, dtype="int32"),
        m.linspace(x[0, 0], 9, 3),
        m.linspace(0, 1, 0),
    ],
    lambda m, x: [m.eye(3), m.eye(2, 4, 1, "int8"), m.tril(x, -1), m.triu(x), m.eye(0)],
    lambda m, x: [
        m.ones((2, 1), "bool"),
        m.full(2, 7),
        m.full_like(x, 2.9),
        m.zeros_like(x, "float16"),
    ],
    lambda m, x: [
        m.asarray([1.9, -1.9], "int8"),
        m.asarray(2**70, "float32"),
        m.asarray([x[0], x[1]]),
    ],
    lambda m, x: m.asarray([300], "uint8"),
    lambda m, x: [
        *m.meshgrid(x[0, 0], x[0, :, 0]),
        *m.meshgrid(x[0, 0], x[1, 0], indexing="ij", sparse=True),
    ],
    lambda m, x: [m.diff(x), m.diff(x, 2, 1, prepend=0), m.diff(x > 0), m.ptp(x, 1), x.trace()],
    lambda m, x: [x.clip(-2, 2**40), m.clip(x, None, x[0]), (x / 7).round(2), (x * 7).round(-1)],
    lambda m, x: [x == 2**40, x.astype("uint8") > -1, x.astype("int64") < x.astype("uint64")],
    lambda m, x: [(x * 1j + 2).imag, (x * 1j + 2).real.T, x.imag, m.angle(x + 1j), *divmod(x, 4)],
    lambda m, x: [
        m.nan_to_num(x / (x % 2)),
        m.isclose(x, x + 1e-5),
        m.allclose(x, 0),
        m.array_equal(x, x),
    ],
    lambda m, x: [
        m.add(x, 1, out=x * 0, where=x > 0),
        m.add(x, 1, dtype="float32"),
        x.sum(dtype="int8"),
    ],
]


@only_with_all
def test_creation_and_compound_functions(device):
    for call in OTHERS:
        check_call(call, numbered((2, 3, 4)), device=device, ulps=4)


def test_numpys_functions_stay_on_the_device(session, device):
    values = numbered((3, 4))
    x, waits = device.array(values), session.traffic().waits
    calls = [
        lambda a: np.sum(a, axis=0),
        lambda a: np.add.reduce(a),
        lambda a: np.int32(1) + a,
        lambda a: np.concatenate([a, values]),
        lambda a: np.transpose(a),
    ]
    results = [call(x) for call in calls]
    for refused in (np.histogram, np.linalg.eig, np.add.reduceat, np.frexp, values.__iadd__):
        with invalid("numpy()"):
            refused(x, [0]) if refused == np.add.reduceat else refused(x)
    with invalid("with these arguments .*overwrite_input"):
        np.median(x, overwrite_input=True)
    assert session.traffic().waits == waits
    for call, result in zip(calls, results, strict=True):
        check(result, call(values))
    assert x.dtype == np.int32 and np.dtype("int32") == x.dtype and x.dtype != np.integer
    assert np.asarray(x.T).tolist() == np.from_dlpack(x.T).tolist() == values.T.tolist()
