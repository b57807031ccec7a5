"""Products, norms and Fourier transforms, against NumPy's."""

import itertools

import numpy as np
from harness import only_with_all, raises
from oracle import DTYPES, check, check_call

import placewire.numpy as xp


def small(shape, dtype="float32", seed=0):
    """Whole numbers, so that the order of a sum cannot matter."""
    re, im = np.random.default_rng(seed).integers(-3, 4, (2, *shape))
    return np.asarray(re + 1j * im if "complex" in dtype else re).astype(dtype)


SHAPES = [(), (3,), (2, 3), (3, 3), (3, 1), (0, 3), (3, 0), (2, 3, 3), (1, 3, 2), (4, 1, 2, 3)]


def test_matmul_of_every_pair_of_shapes(device):
    for left, right in itertools.product(SHAPES, SHAPES):
        check_call(lambda m, a, b: a @ b, small(left), small(right, seed=1), device=device)


def test_matmul_of_views(device):
    for call in [
        lambda m, x: x.mT @ x,
        lambda m, x: x[0] @ x.mT,
        lambda m, x: x[:, ::-2] @ x[1].T,
        lambda m, x: m.matmul(x, x[0, :3].T, out=x),
        lambda m, x: m.matmul(x[0], x[0, :3].T, out=x[0, :2]),
    ]:
        check_call(call, small((2, 4, 3)), device=device)


@only_with_all
def test_products_of_every_dtype(device):
    for dtype in DTYPES:
        a, b = small((2, 4, 3), dtype), small((3, 5), dtype, 1)
        check_call(lambda m, a, b: [a @ b, m.vecdot(a, b[:, 0])], a, b, device=device)
    check_call(lambda m, a, b: a @ b, small((2, 3), "int32"), small((3, 2)), device=device)


@only_with_all
def test_other_products(device):
    for left, right in itertools.product(SHAPES, SHAPES):
        for name in "dot", "inner", "outer", "vdot", "vecdot":
            a, b = small(left), small(right, seed=1)
            check_call(lambda m, a, b, name=name: getattr(m, name)(a, b), a, b, device=device)
    for axes in 0, 1, ([2, 0], [1, 2]), (1, -2), ([0], [0]):
        a, b = small((2, 3, 3)), small((3, 3, 2))
        check_call(lambda m, a, b, axes=axes: m.tensordot(a, b, axes), a, b, device=device)


def test_the_default_norm(device):
    check_call(lambda m, x: m.linalg.norm(x, axis=1), small((3, 40)), device=device, ulps=2)


@only_with_all
def test_norms(device):
    orders = [None, "fro", 0, 1, -1, 2, 3.5, np.inf, -np.inf]
    for dtype, axis, order in itertools.product(["int32", "complex64"], [None, 1, (2, 0)], orders):
        x = small((2, 3, 4), dtype)
        if order == 2 and axis == (2, 0):
            with raises("unsupported", "singular values"):
                xp.linalg.norm(device.array(x), order, axis)
            continue
        check_call(
            lambda m, x, how=(order, axis): [
                m.linalg.norm(x, *how, kept) for kept in (False, True)
            ],
            x,
            device=device,
            ulps=8,
        )
    for call in [
        lambda m, x: m.linalg.vector_norm(x, axis=(0, 2), ord=1),
        lambda m, x: m.linalg.matrix_norm(x),
        lambda m, x: m.linalg.norm(x[:0]),
        lambda m, x: m.linalg.trace(x, offset=1),
    ]:
        check_call(call, small((2, 3, 4)), device=device, ulps=2)
    check(xp.linalg.norm(device.array([300, 400], "float16")), np.float16(500))


def check_transform(device, name, array, *arguments, **options):
    check_call(
        lambda m, x: getattr(m.fft, name)(x, *arguments, **options), array, device=device, ulps=500
    )


def test_a_transform_and_its_inverse(device):
    check_transform(device, "rfft", small((3, 10)))
    check_transform(device, "irfft", small((3, 6), "complex64"), norm="forward")


@only_with_all
def test_transforms_along_one_axis(device):
    names = ["fft", "ifft", "rfft", "irfft", "hfft", "ihfft"]
    for name, dtype in itertools.product(names, ["float32", "int32", "complex64", "complex128"]):
        x = small((5, 6), dtype)
        for n, axis, norm in [(None, -1, None), (3, 0, "ortho"), (8, 0, "forward"), (1, 1, None)]:
            check_transform(device, name, x, n, axis, norm)
        check_transform(device, name, x, 0)
        check_transform(device, name, x, norm="other")
        check_transform(device, name, x[:0])


@only_with_all
def test_transforms_along_several_axes(device):
    for prefix in "", "i", "r", "ir":
        x = small((2, 3, 4, 5), "float64" if prefix == "r" else "complex128")
        check_transform(device, f"{prefix}fftn", x)
        check_transform(device, f"{prefix}fft2", x, norm="ortho")
        check_transform(device, f"{prefix}fftn", x, (7, -1, 3), (2, 0, 1))
    for call in [
        lambda m, x: [m.fft.fftshift(x), m.fft.ifftshift(x), m.fft.ifftshift(x, 1)],
        lambda m, x: [m.fft.fftfreq(n, 0.5) for n in (1, 4, 5)],
        lambda m, x: [m.fft.rfftfreq(n) for n in (1, 4, 5)],
        lambda m, x: np.fft.fft(x),
    ]:
        check_call(call, small((4, 5), "float64"), device=device, ulps=50)
