"""cuBLAS's routines but for GEMM, in each type, with scalars on the host and on the device."""

import numpy as np
import scipy.linalg

from script import BLAS_TYPES, INT32, C, H, N, S, T, apply, strided

LOWER, UPPER = LEFT, RIGHT = range(2)
NOT_INITIALIZED, INVALID_VALUE = 1, 7


def open_handle(script):
    script.case("a handle")
    handle = script.slot()
    script.call("cublasCreate", handle)
    script.keep_buffers()
    return handle.value


def choose_pointer_mode(script, handle):
    script.has_device_scalars = script.pick(False, True)
    script.call("cublasSetPointerMode", handle, script.has_device_scalars)


def triangle(uplo, n):
    lower = np.tri(n, dtype=bool)
    return lower.T if uplo == UPPER else lower


class Cases:
    """Each method that begins with `check` makes one case of some routines."""

    def __init__(self, script, handle, type):
        self.script, self.handle, self.type = script, handle, type
        self.m, self.n, self.k = (script.between(1, 9) for _ in range(3))
        self.uplo, self.side, self.is_unit = (script.between(0, 1) for _ in range(3))
        self.operation = script.between(N, H)

    def call(self, name, *arguments, prefix=None):
        self.script.call(f"cublas{prefix or self.type.letter}{name}", self.handle, *arguments)

    def values(self, *shape):
        return self.script.values(self.type, *shape)

    def scalar(self, type=None):
        value = self.script.values(type or self.type)
        return value, self.script.scalar(type or self.type, value)

    def vector(self, count, **options):
        values = self.values(count)
        return values, self.script.vector(self.type, values, **options)

    def matrix(self, rows, columns, operation=N):
        """Gives it as it enters the routine."""
        stored = self.values(*((columns, rows) if operation else (rows, columns)))
        return apply(operation, stored), self.script.matrices(self.type, stored)

    def result(self, type):
        return self.script.scalar(type, 0)

    def with_real_letter(self):
        return self.type.letter + (self.type.real.letter.lower() if self.type.is_complex else "")

    def check_reductions(self):
        x, xs = self.vector(self.n, steps=(1, 3))
        sizes = abs(x.real) + abs(x.imag)
        lower = self.type.letter.lower()
        norm = self.type.real.letter + (lower if self.type.is_complex else "")
        for prefix, name, type, value in [
            (f"I{lower}", "amax", INT32, sizes.argmax() + 1),
            (f"I{lower}", "amin", INT32, sizes.argmin() + 1),
            (norm, "asum", self.type.real, sizes.sum()),
            (norm, "nrm2", self.type.real, np.linalg.norm(x)),
        ]:
            result = self.result(type)
            self.call(name, self.n, *strided(xs), result, prefix=prefix)
            self.script.expect(result, value)
            self.call(name, self.n, xs, -1, result, prefix=prefix)
            self.script.expect(result, 0)

    def check_pairs(self):
        (x, xs), (y, ys), (alpha, alphas) = self.vector(self.n), self.vector(self.n), self.scalar()
        dots = {"dotu": x @ y, "dotc": x.conj() @ y} if self.type.is_complex else {"dot": x @ y}
        for name, value in dots.items():
            result = self.result(self.type)
            self.call(name, self.n, *strided(xs, ys), result)
            self.script.expect(result, value)
        self.call("axpy", self.n, alphas, *strided(xs, ys))
        self.call("swap", self.n, *strided(xs, ys))
        self.script.expect(xs, alpha * x + y)
        self.script.expect(ys, x)
        self.call("copy", self.n, *strided(ys, xs))
        self.script.expect(xs, x)

    def check_scal(self):
        (x, xs), (alpha, alphas) = self.vector(self.n, steps=(1, 2)), self.scalar()
        factor, factors = self.scalar(self.type.real)
        self.call("scal", self.n, alphas, *strided(xs))
        self.call("scal", self.n, factors, *strided(xs), prefix=self.with_real_letter())
        self.call("scal", self.n, alphas, xs, 0)
        self.script.expect(xs, factor * alpha * x)

    def check_rot(self):
        for prefix, type in ((None, self.type), (self.with_real_letter(), self.type.real)):
            (x, xs), (y, ys) = self.vector(self.n), self.vector(self.n)
            (c, cs), (s, ss) = self.scalar(self.type.real), self.scalar(type)
            self.call("rot", self.n, *strided(xs, ys), cs, ss, prefix=prefix)
            self.script.expect(xs, c * x + s * y)
            self.script.expect(ys, c * y - np.conj(s) * x)

    def check_rotg(self):
        (a, as_), (b, bs) = self.scalar(), self.scalar()
        cs, ss = self.result(self.type.real), self.result(self.type)
        self.call("rotg", as_, bs, cs, ss)
        leader = a if self.type.is_complex or abs(a) > abs(b) else b
        r = leader / abs(leader) * np.hypot(abs(a), abs(b))
        self.script.expect(as_, r)
        self.script.expect(cs, (a / r).real)
        self.script.expect(ss, np.conj(b / r))

    def check_rotm(self):
        if self.type.is_complex:
            return
        (x, xs), (y, ys), h = self.vector(self.n), self.vector(self.n), self.values(4)
        self.call("rotm", self.n, *strided(xs, ys), self.script.scalar(self.type, [-1, *h]))
        self.script.expect(xs, h[0] * x + h[2] * y)
        self.script.expect(ys, h[1] * x + h[3] * y)
        scalars = [self.script.scalar(self.type, value) for value in (2, 1, 3, 1, [0] * 5)]
        self.call("rotmg", *scalars)
        self.script.expect(scalars[4], [0, np.nan, -1 / 3, 1 / 6, np.nan])

    def times_vector(self, name, a, before, stored):
        (alpha, alphas), (beta, betas) = self.scalar(), self.scalar()
        (x, xs), (y, ys) = self.vector(a.shape[1]), self.vector(a.shape[0])
        self.call(name, *before, alphas, *stored, *strided(xs), betas, *strided(ys))
        self.script.expect(ys, alpha * a @ x + beta * y)

    def banded(self, a, below, above):
        """Gives the matrix without what is outside the band, and the band."""
        band = self.values(below + above + 1, a.shape[1])
        a = np.triu(np.tril(a, above), -below)
        for i, j in np.ndindex(a.shape):
            if -above <= i - j <= below:
                band[above + i - j, j] = a[i, j]
        return a, strided(self.script.matrices(self.type, band))

    def half_banded(self, a):
        return self.banded(a, *((self.k, 0) if self.uplo == LOWER else (0, self.k)))

    def pack(self, a):
        return a.T[triangle(self.uplo, len(a)).T]

    def check_general_by_vector(self):
        a, stored = self.matrix(self.m, self.n)
        shape = [self.operation, self.m, self.n]
        self.times_vector("gemv", apply(self.operation, a), shape, strided(stored))
        a, band = self.banded(a, self.k, 2)
        self.times_vector("gbmv", apply(self.operation, a), [*shape, self.k, 2], band)

    def mirrorings(self):
        """The names' beginnings, and the operation that mirrors."""
        return [("sy", T), ("he", H)] if self.type.is_complex else [("sy", T)]

    def mirrored(self, n, mirror):
        """Gives the matrix, and one that has only the triangle right."""
        half = self.values(n, n) / 2
        a = half + apply(mirror, half)
        return a, np.where(triangle(self.uplo, n), a, self.values(n, n))

    def check_mirrored_by_vector(self):
        for kind, mirror in self.mirrorings():
            a, stored = self.mirrored(self.n, mirror)
            full = strided(self.script.matrices(self.type, stored))
            self.times_vector(f"{kind}mv", a, [self.uplo, self.n], full)
        packed = self.script.place(self.type, self.pack(a))
        self.times_vector(f"{kind[0]}pmv", a, [self.uplo, self.n], [packed])
        a = np.triu(np.tril(a, self.k), -self.k)
        self.times_vector(f"{kind[0]}bmv", a, [self.uplo, self.n, self.k], self.half_banded(a)[1])

    def triangular(self, n):
        """Its diagonal is large, so that solving loses little."""
        return self.values(n, n) / n + 2 * np.eye(n)

    def as_used(self, stored):
        a = np.where(triangle(self.uplo, len(stored)), stored, 0)
        if self.is_unit:
            np.fill_diagonal(a, 1)
        return apply(self.operation, a)

    def check_triangular_by_vector(self):
        a = self.triangular(self.n)
        narrow, band = self.half_banded(a)
        for kind, matrix, stored in [
            ("tr", a, strided(self.script.matrices(self.type, a))),
            ("tb", narrow, [self.k, *band]),
            ("tp", a, [self.script.place(self.type, self.pack(a))]),
        ]:
            for what, work in (("mv", np.matmul), ("sv", np.linalg.solve)):
                x, xs = self.vector(self.n)
                choices = self.uplo, self.operation, self.is_unit
                self.call(kind + what, *choices, self.n, *stored, *strided(xs))
                self.script.expect(xs, work(self.as_used(matrix), x))

    def check_ger(self):
        for name in ("geru", "gerc") if self.type.is_complex else ("ger",):
            (x, xs), (y, ys) = self.vector(self.m), self.vector(self.n)
            (a, stored), (alpha, alphas) = self.matrix(self.m, self.n), self.scalar()
            self.call(name, self.m, self.n, alphas, *strided(xs, ys, stored))
            self.script.expect(stored, a + alpha * np.outer(x, y.conj() if name == "gerc" else y))

    def check_mirrored_updates(self):
        for kind, mirror in self.mirrorings():
            (x, xs), (y, ys) = self.vector(self.n), self.vector(self.n)
            factor, factors = self.scalar(self.type.real if mirror == H else self.type)
            alpha, alphas = self.scalar()
            cross = alpha * x[:, None] @ apply(mirror, y[:, None])
            for rank, arguments, change in [
                ("r", [factors, *strided(xs)], factor * x[:, None] @ apply(mirror, x[:, None])),
                ("r2", [alphas, *strided(xs, ys)], cross + apply(mirror, cross)),
            ]:
                _, a = self.mirrored(self.n, mirror)
                stored = self.script.matrices(self.type, a)
                self.call(kind + rank, self.uplo, self.n, *arguments, *strided(stored))
                self.script.expect(stored, a + triangle(self.uplo, self.n) * change)
                if mirror == H or not self.type.is_complex:
                    packed = self.script.place(self.type, self.pack(a))
                    self.call(f"{kind[0]}p{rank}", self.uplo, self.n, *arguments, packed)
                    self.script.expect(packed, self.pack(a + change))

    def by_side(self, a, b):
        return a @ b if self.side == LEFT else b @ a

    def check_symm(self):
        for kind, mirror in self.mirrorings():
            a, stored = self.mirrored(self.n if self.side else self.m, mirror)
            (b, bs), (c, cs) = self.matrix(self.m, self.n), self.matrix(self.m, self.n)
            (alpha, alphas), (beta, betas) = self.scalar(), self.scalar()
            inputs = strided(self.script.matrices(self.type, stored), bs)
            shape = self.side, self.uplo, self.m, self.n
            self.call(f"{kind}mm", *shape, alphas, *inputs, betas, *strided(cs))
            self.script.expect(cs, alpha * self.by_side(a, b) + beta * c)

    def check_rank_k(self):
        for kind, mirror in self.mirrorings():
            operation = mirror if self.operation else N
            (a, as_), (b, bs) = (self.matrix(self.n, self.k, operation) for _ in range(2))
            type = self.type.real if mirror == H else self.type
            (factor, factors), (beta, betas) = self.scalar(type), self.scalar(type)
            alpha, alphas = self.scalar()
            cross = alpha * a @ apply(mirror, b)
            for rank, arguments, change in [
                ("rk", [factors, *strided(as_)], factor * a @ apply(mirror, a)),
                ("r2k", [alphas, *strided(as_, bs)], cross + apply(mirror, cross)),
                ("rkx", [alphas, *strided(as_, bs)], cross),
            ]:
                _, c = self.mirrored(self.n, mirror)
                cs = self.script.matrices(self.type, c)
                shape = self.uplo, operation, self.n, self.k
                self.call(kind + rank, *shape, *arguments, betas, *strided(cs))
                updated = np.where(triangle(self.uplo, self.n), change + beta * c, c)
                if mirror == H:
                    np.fill_diagonal(updated, updated.diagonal().real)
                self.script.expect(cs, updated)

    def check_packing(self):
        (a, as_), (b, bs) = self.matrix(self.n, self.n), self.matrix(self.n, self.n)
        packed = self.script.place(self.type, self.pack(b))
        self.call("trttp", self.uplo, self.n, *strided(as_), packed)
        self.script.expect(packed, self.pack(a))
        self.call("tpttr", self.uplo, self.n, packed, *strided(bs))
        self.script.expect(bs, np.where(triangle(self.uplo, self.n), a, b))

    def check_triangular_by_matrix(self):
        a = np.array([self.triangular(self.n if self.side else self.m) for _ in range(2)])
        b, (alpha, alphas) = self.values(2, self.m, self.n), self.scalar()
        a_table, (first_a, _) = self.script.separate_matrices(self.type, a)
        b_table, each_b = self.script.separate_matrices(self.type, b)
        shape = self.side, self.uplo, self.operation, self.is_unit, self.m, self.n, alphas
        _, cs = self.matrix(self.m, self.n)
        self.call("trmm", *shape, *strided(first_a, each_b[0], cs))
        self.script.expect(cs, alpha * self.by_side(self.as_used(a[0]), b[0]))
        self.call("trsm", *shape, *strided(first_a, cs))
        self.script.expect(cs, alpha * alpha * b[0])
        self.call("trsmBatched", *shape, *strided(a_table, b_table), 2)
        for one_a, one_b, stored in zip(a, b, each_b, strict=True):
            inverse = np.linalg.inv(self.as_used(one_a))
            self.script.expect(stored, alpha * self.by_side(inverse, one_b))

    def check_geam_and_dgmm(self):
        m, n, on_b = self.m + 64, self.n, self.script.between(N, H)
        (a, as_), (b, bs) = self.matrix(m, n, self.operation), self.matrix(m, n, on_b)
        (alpha, alphas), (beta, betas), (_, cs) = self.scalar(), self.scalar(), self.matrix(m, n)
        first = alphas, *strided(as_)
        self.call("geam", self.operation, on_b, m, n, *first, betas, *strided(bs, cs))
        self.script.expect(cs, alpha * a + beta * b)
        zero = self.script.scalar(self.type, 0)
        self.call("geam", self.operation, N, m, n, *first, zero, 0, m, *strided(cs))
        x, xs = self.vector(n if self.side else m)
        self.call("dgmm", self.side, m, n, *strided(cs, xs, cs))
        self.script.expect(cs, self.by_side(np.diag(x), alpha * a))

    def check_getrf(self):
        a = self.values(3, self.n, self.n)
        table, each = self.script.separate_matrices(self.type, a)
        pivots = self.script.place(INT32, np.zeros((3, self.n)))
        info = self.script.place(INT32, [7, 7, 7])
        self.call("getrfBatched", self.n, *strided(table), pivots, info, 3)
        factored = [scipy.linalg.lu_factor(one) for one in a]
        for stored, (lu, _) in zip(each, factored, strict=True):
            self.script.expect(stored, lu, 10 * self.type.tolerance)
        self.script.expect(pivots, [rows + 1 for _, rows in factored])
        self.script.expect(info, 0)

        table, (one,) = self.script.separate_matrices(self.type, np.array([[[1, 2], [2, 4]]]))
        self.call("getrfBatched", 2, *strided(table), 0, info, 1)
        self.script.expect(one, [[1, 2], [2, 0]])
        self.script.expect(info, [2, 0, 0])


def check_refusals(script, handle):
    script.case("what cuBLAS refuses, and calls with nothing to do")
    script.call("cublasSetPointerMode", handle, 0)
    one, a = script.host(C, 1), script.place(S, np.ones(32))
    script.call("cublasSaxpy", 0, 1, one, a, 1, a, 1, status=NOT_INITIALIZED)
    for function, *arguments in [
        ("cublasSgemv", N, -1, 2, one, a, 2, a, 1, one, a, 1),
        ("cublasSgemv", N, 3, 2, one, a, 2, a, 1, one, a, 1),
        ("cublasSgemv", N, 2, 2, one, a, 2, a, 0, one, a, 1),
        ("cublasSgemv", 9, 2, 2, one, a, 2, a, 1, one, a, 1),
        ("cublasSgemm", T, N, 2, 2, 3, one, a, 2, a, 3, one, a, 2),
        ("cublasStrsm", RIGHT, LOWER, N, 0, 2, 3, one, a, 2, a, 2),
        ("cublasSsyrk", 5, N, 2, 2, one, a, 2, one, a, 2),
        ("cublasSgeam", T, N, 2, 2, one, a, 2, one, a, 2, a, 2),
        ("cublasSetPointerMode", 2),
    ]:
        script.call(function, handle, *arguments, status=INVALID_VALUE)
    script.call("cublasSaxpy", handle, -1, one, 0, 1, 0, 1)
    script.call("cublasSgemm", handle, N, N, 0, 2, 2, one, 0, 1, a, 2, one, 0, 1)
    script.expect(a, 1)
    script.call("cublasSdot", handle, 0, 0, 1, 0, 1, one)
    script.expect(one, 0)


def write_cases(script):
    handle = open_handle(script)
    for name in (name for name in vars(Cases) if name.startswith("check_")):
        for type in BLAS_TYPES * 2:
            script.case(name, type.letter)
            choose_pointer_mode(script, handle)
            getattr(Cases(script, handle, type), name)()
    check_refusals(script, handle)
    script.call("cublasDestroy", handle)
