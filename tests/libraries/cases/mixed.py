"""cuBLAS's functions that take their arrays' types as arguments, but for GEMM."""

import numpy as np

from blas import Cases, choose_pointer_mode, open_handle, triangle
from products import NOT_SUPPORTED
from script import BFLOAT16, BLAS_TYPES, HALF, C, H, N, S, T, apply


def typed(*buffers):
    return [word for buffer in buffers for word in (buffer, buffer.type.code, buffer.step)]


class MixedCases(Cases):
    @property
    def working(self):
        return self.type if self.type in BLAS_TYPES else S

    def call_ex(self, name, *arguments, status=0):
        function = f"cublas{name}Ex"
        self.script.call(function, self.handle, self.n, *arguments, status=status)

    def check_updates(self):
        (x, xs), (y, ys) = self.vector(self.n, steps=(1, 2)), self.vector(self.n)
        (alpha, alphas), working = self.scalar(self.working), self.working.code
        self.call_ex("Axpy", alphas, working, *typed(xs, ys), working)
        self.script.expect(ys, alpha * x + y)
        self.call_ex("Scal", alphas, working, *typed(xs), working)
        self.call_ex("Scal", alphas, HALF.code, *typed(xs), working, status=NOT_SUPPORTED)
        self.script.expect(xs, alpha * x)

    def check_sums(self):
        (x, xs), (y, ys) = self.vector(self.n, steps=(1, 2)), self.vector(self.n)
        for name, value in {"Dot": x @ y, "Dotc": x.conj() @ y}.items():
            result = self.result(self.type)
            self.call_ex(name, *typed(xs, ys), result, self.type.code, self.working.code)
            self.script.expect(result, value)
        result = self.result(self.type.real)
        self.call_ex("Nrm2", *typed(xs), result, self.type.real.code, self.working.real.code)
        self.script.expect(result, np.linalg.norm(x))

    def check_rotation(self):
        for type in (self.type, self.type.real):
            (x, xs), (y, ys), (s, ss) = self.vector(self.n), self.vector(self.n), self.scalar(type)
            c = self.script.values(type.real)
            angle = self.script.scalar(type, c), ss, type.code
            self.call_ex("Rot", *typed(xs, ys), *angle, self.working.code)
            self.script.expect(xs, c * x + s * y)
            self.script.expect(ys, c * y - np.conj(s) * x)

    def check_rank_k(self):
        for name, mirror, type in (("Csyrk", T, C), ("Cherk", H, S)) if self.type is C else ():
            (a, as_), (c, cs) = self.matrix(self.n, self.k), self.matrix(self.n, self.n)
            (alpha, alphas), zero = self.scalar(type), self.result(type)
            function = f"cublas{name}{self.script.pick('', '3m')}Ex"
            shape = self.handle, self.uplo, N, self.n, self.k
            self.script.call(function, *shape, alphas, *typed(as_), zero, *typed(cs))
            product = alpha * a @ apply(mirror, a)
            self.script.expect(cs, np.where(triangle(self.uplo, self.n), product, c))


def write_cases(script):
    handle = open_handle(script)
    for name in (name for name in vars(MixedCases) if name.startswith("check_")):
        for type in (*BLAS_TYPES, HALF, BFLOAT16) * 2:
            script.case("Ex", name, type.code)
            choose_pointer_mode(script, handle)
            getattr(MixedCases(script, handle, type), name)()
    script.call("cublasDestroy", handle)
