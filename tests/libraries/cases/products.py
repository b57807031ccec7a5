"""GEMM in every type and kind of batch, and cuBLASLt's products with each epilogue."""

import numpy as np

from blas import INVALID_VALUE, choose_pointer_mode, open_handle
from script import (
    BFLOAT16,
    E4M3,
    E5M2,
    HALF,
    INT8,
    INT32,
    INT64,
    UINT8,
    C,
    D,
    H,
    N,
    S,
    T,
    Z,
    apply,
    strided,
)

COMPUTE_16F, COMPUTE_32F, COMPUTE_64F, COMPUTE_32I, FAST_TF32 = 64, 68, 70, 72, 77
EMULATED_32F, EMULATED_64F = 78, 79
NOT_SUPPORTED = 15
ANY_ALGORITHM = -1

# The compute type, and the types of the scalars, the inputs and the output.
UNIFORM = [
    (COMPUTE_32F, S, S, S),
    (COMPUTE_64F, D, D, D),
    (COMPUTE_32F, C, C, C),
    (COMPUTE_64F, Z, Z, Z),
    (COMPUTE_16F, HALF, HALF, HALF),
]
MIXED = [
    (COMPUTE_32F, S, HALF, HALF),
    (COMPUTE_32F, S, HALF, S),
    (COMPUTE_32F, S, BFLOAT16, BFLOAT16),
    (COMPUTE_32F, S, BFLOAT16, S),
    (COMPUTE_32F, S, INT8, S),
    (COMPUTE_32I, INT32, INT8, INT32),
]

RELU, BIAS, GELU, AUX, DRELU, DGELU, SUMS_D, SUMS_A, SUMS_B = 2, 4, 32, 128, 8, 64, 16, 256, 512
EPILOGUES = [BIAS, SUMS_A, SUMS_B]
EPILOGUES += [kind | extra for kind in (RELU, GELU) for extra in (0, BIAS, AUX, AUX | BIAS)]
EPILOGUES += [kind | AUX | extra for kind in (DRELU, DGELU) for extra in (0, SUMS_D)]


class Product:
    """Seeded operands, as they are stored, and their product."""

    def __init__(self, script, types, shape, batch, operations=None):
        self.compute, self.scalars, self.inputs, self.output = types
        self.m, self.n, self.k = m, n, k = shape
        self.on_a, self.on_b = operations or (script.between(N, H), script.between(N, H))
        if self.inputs is INT8:
            self.on_a, self.on_b = T, N
        self.a = script.values(self.inputs, batch, *((k, m) if self.on_a else (m, k)))
        self.b = script.values(self.inputs, batch, *((n, k) if self.on_b else (k, n)))
        self.c = script.values(self.output, batch, m, n)
        self.used_a = np.array([apply(self.on_a, one) for one in self.a])
        self.used_b = np.array([apply(self.on_b, one) for one in self.b])
        self.alpha = script.values(self.scalars)
        self.beta = script.pick(0, script.values(self.scalars), script.values(self.scalars))
        self.result = self.alpha * self.used_a @ self.used_b + self.beta * self.c
        self.alphas = script.scalar(self.scalars, self.alpha)
        self.betas = script.scalar(self.scalars, self.beta)


def check_gemm(script, handle, types, kind, is_typed):
    script.case("gemm", kind, *(type.code for type in types[1:]))
    choose_pointer_mode(script, handle)
    multiple = 4 if types[2] is INT8 else 1
    shape = [multiple * script.between(least, 6) for least in (1, 1, 1 if multiple > 1 else 0)]
    batch = 3 if kind else 1
    product = Product(script, types, shape, batch)
    operands = [
        (product.inputs, product.a),
        (product.inputs, product.b),
        (product.output, product.c),
    ]
    words = []
    for type, values in operands:
        if kind == "Batched":
            stored, outputs = script.separate_matrices(type, values, multiple)
        else:
            stored = script.matrices(type, values, multiple=multiple)
        words.append([stored, stored.step] if is_typed else [stored, type.code, stored.step])
        words[-1] += [stored.stride] if kind == "StridedBatched" else []
    name = f"cublas{product.output.letter}gemm{kind}" if is_typed else f"Gemm{kind}Ex"
    script.call(
        name,
        *(handle, product.on_a, product.on_b, *shape),
        *(product.alphas, *words[0], *words[1], product.betas, *words[2]),
        *([batch] if kind else []),
        *([] if is_typed else [product.compute, ANY_ALGORITHM]),
    )
    if kind == "Batched":
        for stored, result in zip(outputs, product.result, strict=True):
            script.expect(stored, result)
    else:
        script.expect(stored, product.result)


def check_groups(script, handle, types, is_typed):
    script.case("groups of products", *(type.code for type in types[1:]))
    script.has_device_scalars = False
    script.call("cublasSetPointerMode", handle, 0)
    counts = [2, 1]
    groups = [Product(script, types, [script.between(1, 6) for _ in "mnk"], n) for n in counts]

    def listed(member, type=INT32):
        return script.host(type, [getattr(group, member) for group in groups])

    words = []
    for member, type in zip("abc", (types[2], types[2], types[3]), strict=True):
        stored = [script.separate_matrices(type, getattr(group, member)) for group in groups]
        matrices = [one for _, each in stored for one in each]
        steps = script.host(INT32, [table.step for table, _ in stored])
        words.append([script.table(matrices), *([] if is_typed else [type.code]), steps])
    script.call(
        f"cublas{types[3].letter}gemmGroupedBatched" if is_typed else "cublasGemmGroupedBatchedEx",
        *(handle, *map(listed, ("on_a", "on_b", "m", "n", "k"))),
        *(listed("alpha", types[1]), *words[0], *words[1], listed("beta", types[1]), *words[2]),
        *(len(counts), script.host(INT32, counts), *([] if is_typed else [types[0]])),
    )
    results = [result for group in groups for result in group.result]
    for stored, result in zip(matrices, results, strict=True):
        script.expect(stored, result)


def check_emulation(script, handle):
    script.case("emulation's settings")
    script.call("SetEmulationStrategy", handle, 2)
    script.call("SetEmulationStrategy", handle, 3, status=INVALID_VALUE)
    check_gemm(script, handle, (EMULATED_32F, S, S, S), "", is_typed=False)
    check_gemm(script, handle, (EMULATED_64F, Z, Z, Z), "", is_typed=False)


def check_gemm_modes(script, handle):
    script.case("gemm's math modes, streams and refusals")
    script.has_device_scalars = False
    stream = script.slot()
    script.call("cudaStreamCreate", stream)
    script.call("cublasSetPointerMode", handle, 0)
    script.call("cublasSetStream", handle, stream.value)
    script.call("cublasSetMathMode", handle, 3)
    product = Product(script, UNIFORM[0], (8, 8, 8), 1, (N, N))
    a, b, c = (script.matrices(S, values) for values in (product.a, product.b, product.c))
    shape = handle, N, N, 8, 8, 8, product.alphas
    script.call("cublasSgemm", *shape, *strided(a, b), product.betas, *strided(c))
    script.expect(c, product.result, 4e-3)
    mixed = a, S.code, a.step, b, HALF.code, b.step, product.betas, c, S.code, c.step
    script.call("GemmEx", *shape, *mixed, FAST_TF32, ANY_ALGORITHM, status=NOT_SUPPORTED)
    script.call("cublasSetMathMode", handle, 0)
    script.call("cublasSetStream", handle, 0)


def gelu(x):
    return 0.5 * x * (1 + np.tanh(np.sqrt(2 / np.pi) * (x + 0.044715 * x**3)))


class LtCase:
    def __init__(self, script, handle, types, shape, batch=1, operations=None):
        self.script, self.handle, self.batch = script, handle, batch
        self.product = product = Product(script, types, shape, batch, operations)
        self.operation = script.slot()
        script.call("cublasLtMatmulDescCreate", self.operation, types[0], product.scalars.code)
        self.set(2, INT32, script.has_device_scalars)
        self.set(3, INT32, product.on_a)
        self.set(4, INT32, product.on_b)

    def set(self, attribute, type, value, function="cublasLtMatmulDescSetAttribute", of=None):
        size = np.dtype(type.dtype).itemsize
        given = self.script.host(type, value)
        self.script.call(function, (of or self.operation).value, attribute, given, size)
        self.script.count -= 1

    def point(self, attribute, buffer):
        function = "cublasLtMatmulDescSetAttribute"
        self.script.call(function, self.operation.value, attribute, buffer.reference, 8)

    def lay_out(self, type, values, by_rows):
        stored, layout = self.script.matrices(type, values, by_rows, 16), self.script.slot()
        shape = type.code, *values.shape[1:], stored.step
        self.script.call("cublasLtMatrixLayoutCreate", layout, *shape)
        for setting in ((1, INT32, by_rows), (5, INT32, self.batch), (6, INT64, stored.stride)):
            self.set(*setting, "cublasLtMatrixLayoutSetAttribute", layout)
        return stored, layout.value

    def multiply(self, expected, by_rows=(False, False, False), b_type=None, tolerance=None):
        script, product = self.script, self.product
        a = self.lay_out(product.inputs, product.a, by_rows[0])
        b = self.lay_out(b_type or product.inputs, product.b, by_rows[1])
        c = self.lay_out(product.output, product.c, by_rows[2])
        d = script.pick(c, self.lay_out(product.output, product.c * 0, by_rows[2]))
        wishes, found, best = script.slot(), script.host(INT32, 0), script.host(INT64, [0] * 12)
        start = self.handle, self.operation.value
        layouts = a[1], b[1], c[1], d[1]
        script.call("cublasLtMatmulPreferenceCreate", wishes)
        script.call(
            "cublasLtMatmulAlgoGetHeuristic", *start, *layouts, wishes.value, 1, best, found
        )
        script.expect(found, 1)
        operands = product.alphas, *a, *b, product.betas, *c, *d
        script.call("cublasLtMatmul", *start, *operands, best, 0, 0, 0)
        script.expect(d[0], expected, tolerance)
        script.call("cublasLtMatmulPreferenceDestroy", wishes.value)
        script.call("cublasLtMatmulDescDestroy", self.operation.value)
        for layout in sorted(set(layouts)):
            script.call("cublasLtMatrixLayoutDestroy", layout)


def place_aux(case, epilogue, before):
    """Gives the buffer, what it must hold at the end, and the slope that it stands for."""
    script, type = case.script, case.product.output
    given = script.values(type, *before.shape)
    if epilogue & (GELU | DGELU):
        aux = script.matrices(type, given, multiple=8)
        case.set(12, INT64, aux.step)
        slope = (gelu(given + 1e-6) - gelu(given - 1e-6)) / 2e-6
        return aux, given if epilogue & DGELU else before, slope
    bits_apart = -(-len(before) // 128) * 128
    case.set(12, INT64, bits_apart)

    def mask_of(values):
        padded = np.pad(values.T > 0, ((0, 0), (0, bits_apart - len(values))))
        return np.packbits(padded, axis=1, bitorder="little").view(np.int8)

    used = np.indices(mask_of(given).shape)[1] < len(before) // 8
    kept = mask_of(given if epilogue & DRELU else before)
    return script.place(INT8, mask_of(given)), np.where(used, kept, np.nan), given > 0


def check_epilogue(script, handle, epilogue, types, shape):
    script.case("epilogue", epilogue, types[3].code)
    script.has_device_scalars = script.pick(False, True)
    operations = {SUMS_A: (N, N), SUMS_B: (N, T)}.get(epilogue, (script.pick(N, T), N))
    case = LtCase(script, handle, types, shape, operations=operations)
    product, result = case.product, case.product.result[0]
    case.set(7, INT32, epilogue)
    added = script.values(product.output, product.n if epilogue == SUMS_B else product.m)
    bias = script.place(product.output, added)
    case.point(8, bias)
    if epilogue & BIAS:
        result = result + added[:, None]
    if epilogue & AUX:
        aux, kept, slope = place_aux(case, epilogue, result)
        case.point(11, aux)
    if epilogue & (DRELU | DGELU):
        result = result * slope
    elif epilogue & (RELU | GELU):
        result = np.maximum(result, 0) if epilogue & RELU else gelu(result)
    # A GPU's tanh is approximate.
    tolerance = max(product.output.tolerance, 1e-3) if epilogue & (GELU | DGELU) else None
    case.multiply(result, tolerance=tolerance)
    sums = {
        SUMS_D: result.sum(1),
        SUMS_A: product.used_a[0].sum(1),
        SUMS_B: product.used_b[0].sum(0),
    }
    script.expect(bias, sums.get(epilogue & (SUMS_D | SUMS_A | SUMS_B), added), tolerance)
    if epilogue & AUX:
        script.expect(aux, kept)


def check_lt_layouts(script, handle, types):
    script.case("cuBLASLt's layouts", types[2].code, types[3].code)
    operations = script.pick(N, T), script.pick(N, T)
    case = LtCase(script, handle, types, (16, 32, 48), script.pick(1, 2), operations)
    by_rows = [types[2] is not INT8 and script.pick(False, True) for _ in range(3)]
    case.multiply(case.product.result, by_rows)


def check_8_bit_floats(script, handle, b_type):
    script.case("8-bit floats", b_type.code)
    case = LtCase(script, handle, (COMPUTE_32F, S, E4M3, S), (16, 16, 32), operations=(T, N))
    case.point(17, script.place(S, 2))
    case.point(18, script.place(S, 1.5))
    product = case.product
    scaled = 3 * product.alpha * product.used_a @ product.used_b + product.beta * product.c
    case.multiply(scaled, b_type=b_type, tolerance=1e-3)


def check_8_bit_output(script, handle, type):
    script.case("an output in 8-bit floats", type.code)
    case = LtCase(script, handle, (COMPUTE_32F, S, E4M3, BFLOAT16), (16, 16, 32), operations=(T, N))
    product, maximum = case.product, script.place(S, 1e6)
    # Small numbers round, and the largest saturate.
    scale = 256 if type is E4M3 else 32768
    for attribute, buffer in {
        19: script.place(S, 2),
        20: script.place(S, scale),
        21: maximum,
    }.items():
        case.point(attribute, buffer)
    a, b = case.lay_out(E4M3, product.a, False), case.lay_out(type, product.b, False)
    c = case.lay_out(BFLOAT16, product.c, False)
    d, layout = script.place(UINT8, np.zeros(16 * 16)), script.slot()
    script.call("cublasLtMatrixLayoutCreate", layout, type.code, 16, 16, 16)
    operands = script.scalar(S, 0.25), *a, *b, script.scalar(S, 0.5), *c, d, layout.value
    script.call("cublasLtMatmul", handle, case.operation.value, *operands, 0, 0, 0, 0)

    exact = (product.used_a @ product.used_b / 4 + product.c)[0].T.ravel()
    halves = np.arange(0x7F if type is E4M3 else 0x7C, dtype=np.uint16) << (
        7 if type is E4M3 else 8
    )
    magnitudes = halves.view(np.float16).astype(float) * (256 if type is E4M3 else 1)
    errors = abs(abs(exact * scale)[:, None] - magnitudes) + np.arange(len(halves)) % 2 * 1e-9
    script.expect(d, np.where(exact == 0, np.nan, errors.argmin(1) + 128 * (exact < 0)))
    script.expect(maximum, abs(exact).max())

    unread = script.scalar(S, 0), script.place(BFLOAT16, [0] * 8), c[1]
    operands = script.scalar(S, 1), *a, *b, *unread, d, layout.value
    script.call("cublasLtMatmul", handle, case.operation.value, *operands, 0, 0, 0, 0)
    script.expect(maximum, abs(product.used_a @ product.used_b).max())


def check_lt_tables(script, handle):
    script.case("cuBLASLt's tables of pointers")
    case = LtCase(script, handle, MIXED[0], (8, 16, 24), 2)
    product, operands = case.product, []
    for values in (product.a, product.b, product.c):
        (table, each), layout = script.separate_matrices(HALF, values, 8), script.slot()
        script.call("cublasLtMatrixLayoutCreate", layout, HALF.code, *values.shape[1:], table.step)
        for setting in ((5, INT32, 2), (8, INT32, 1)):
            case.set(*setting, "cublasLtMatrixLayoutSetAttribute", layout)
        operands.append((table, layout.value))
    a, b, c = operands
    given = product.alphas, *a, *b, product.betas, *c, *c
    script.call("cublasLtMatmul", handle, case.operation.value, *given, 0, 0, 0, 0)
    for stored, result in zip(each, product.result, strict=True):
        script.expect(stored, result)


def check_lt_algorithms(script, handle):
    script.case("cuBLASLt's algorithms")
    types = handle, COMPUTE_32F, *[S.code] * 5
    first, found, tile = (script.host(INT32, value) for value in (-1, 0, 15))
    algorithm = script.host(INT64, [0] * 8)
    script.call("cublasLtMatmulAlgoGetIds", *types, 1, first, found)
    script.expect(found, 1)
    script.call("cublasLtMatmulAlgoInit", *types, 0, algorithm)
    script.call("cublasLtMatmulAlgoConfigSetAttribute", algorithm, 1, tile, 4)
    script.call("cublasLtMatmulAlgoConfigGetAttribute", algorithm, 1, found, 4, 0)
    script.expect(found, 15)
    script.call("cublasLtMatmulAlgoCapGetAttribute", algorithm, 5, found, 4, 0)
    script.call("cublasLtMatmulAlgoConfigSetAttribute", algorithm, 1, tile, 2, status=INVALID_VALUE)


def check_lt_attributes(script):
    script.case("cuBLASLt's attributes")
    operation, value, size = script.slot(), script.host(INT32, 0), script.host(INT32, [0, 0])
    script.call("cublasLtMatmulDescCreate", operation, COMPUTE_32F, S.code)
    script.call("cublasLtMatmulDescGetAttribute", operation.value, 26, value, 4, size)
    script.expect(value, -1)
    script.call("cublasLtMatmulDescGetAttribute", operation.value, 8, 0, 0, size)
    script.expect(size, [8, 0])
    script.call("cublasLtMatmulDescSetAttribute", operation.value, 3, size, 8, status=INVALID_VALUE)
    script.call("cublasLtMatmulDescDestroy", operation.value)


def write_cases(script):
    handle = open_handle(script)
    for kind in ("", "Batched", "StridedBatched"):
        for types in UNIFORM * 2:
            check_gemm(script, handle, types, kind, is_typed=True)
        for types in UNIFORM + MIXED:
            check_gemm(script, handle, types, kind, is_typed=False)
    for types in (*UNIFORM[:2], MIXED[0]):
        check_groups(script, handle, types, is_typed=types in UNIFORM)
    check_emulation(script, handle)
    check_gemm_modes(script, handle)
    script.call("cublasDestroy", handle)

    script.case("a handle of cuBLASLt")
    handle = script.slot()
    script.call("cublasLtCreate", handle)
    script.keep_buffers()
    check_lt_attributes(script)
    for types in UNIFORM * 2 + MIXED[:4] + MIXED[5:]:
        check_lt_layouts(script, handle.value, types)
    for epilogue in EPILOGUES:
        check_epilogue(script, handle.value, epilogue, UNIFORM[0], (24, 8, 16))
        check_epilogue(script, handle.value, epilogue, script.pick(MIXED[0], MIXED[2]), (16, 8, 8))
    # On cpu, these take more than one tile.
    check_epilogue(script, handle.value, DGELU | AUX | SUMS_D, UNIFORM[0], (520, 8, 8))
    check_epilogue(script, handle.value, RELU | AUX | BIAS, MIXED[0], (8, 520, 8))
    check_epilogue(script, handle.value, BIAS, UNIFORM[1], (8, 8, 520))
    for b_type in (E4M3, E5M2):
        check_8_bit_floats(script, handle.value, b_type)
        check_8_bit_output(script, handle.value, b_type)
    check_lt_tables(script, handle.value)
    check_lt_algorithms(script, handle.value)
    script.call("cublasLtDestroy", handle.value)
