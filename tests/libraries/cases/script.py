"""Writes the script that player.cpp plays. Its commands are lines, some followed by bytes:

    case LABEL
    host NUMBER SIZE, device NUMBER SIZE    a buffer with these bytes
    table NUMBER COUNT ARGUMENT...          a buffer of pointers, on the device
    call FUNCTION STATUS ARGUMENT...
    expect NUMBER TYPE TOLERANCE COUNT      a buffer's numbers, as doubles; NaN stands for any

An argument is =INTEGER or, for a buffer's number, @ its address, * its first 8 bytes, or & the
address of its address. Buffers end where their data does, so the server's extents must be exact.
"""

from dataclasses import dataclass

import numpy as np

SEED = 2026


@dataclass(frozen=True)
class Type:
    letter: str  # as BLAS's names have it
    code: int  # cudaDataType
    dtype: type
    tolerance: float  # a share of the largest number

    @property
    def is_complex(self):
        return np.issubdtype(self.dtype, np.complexfloating)

    @property
    def real(self):
        return {"C": S, "Z": D}.get(self.letter, self)

    def encode(self, values):
        if self is BFLOAT16:
            return (np.asarray(values, np.float32).view(np.uint32) >> 16).astype(np.uint16)
        if self is E5M2:
            return (np.asarray(values, np.float16).view(np.uint16) >> 8).astype(np.uint8)
        if self is E4M3:
            bits = (np.asarray(values) / 256).astype(np.float16).view(np.uint16)
            return (bits >> 8 & 0x80 | bits >> 7 & 0x7F).astype(np.uint8)
        return np.asarray(values if self.is_complex else np.real(values)).astype(self.dtype)


S = Type("S", 0, np.float32, 2e-5)
D = Type("D", 1, np.float64, 1e-12)
C = Type("C", 4, np.complex64, 2e-5)
Z = Type("Z", 5, np.complex128, 1e-12)
HALF = Type("H", 2, np.float16, 2e-3)
BFLOAT16 = Type("", 14, np.uint16, 1e-2)
INT8 = Type("", 3, np.int8, 0)
UINT8 = Type("", 8, np.uint8, 0)
INT32 = Type("", 10, np.int32, 0)
INT64 = Type("", 24, np.int64, 0)
E4M3 = Type("", 28, np.uint8, 0)
E5M2 = Type("", 29, np.uint8, 0)
BLAS_TYPES = S, D, C, Z

N, T, H = range(3)


def apply(operation, matrix):
    return [matrix, matrix.T, matrix.conj().T][operation]


@dataclass
class Buffer:
    number: int
    type: Type
    contents: np.ndarray
    positions: np.ndarray  # of the values among the contents
    step: int = 0  # or leading dimension
    stride: int = 0

    def __str__(self):
        return f"@{self.number}"

    @property
    def value(self):
        return f"*{self.number}"

    @property
    def reference(self):
        return f"&{self.number}"


class Script:
    def __init__(self, file):
        self.file = file
        self.random = np.random.default_rng(SEED)
        self.functions = set()
        self.kept = self.count = 0
        self.has_device_scalars = False

    def write(self, *words, payload=b""):
        spelled = (word if isinstance(word, str) else str(word) for word in words)
        self.file.write(" ".join(spelled).encode() + b"\n" + payload)

    def case(self, *label):
        self.count = self.kept
        self.write("case", *label)

    def keep_buffers(self):
        """Later cases leave those of this one alone."""
        self.kept = self.count

    def between(self, least, most):
        return int(self.random.integers(least, most + 1))

    def pick(self, *choices):
        return choices[self.between(0, len(choices) - 1)]

    def values(self, type, *shape):
        """Numbers that the type holds exactly."""
        if np.issubdtype(type.dtype, np.signedinteger):
            return self.random.integers(-128, 128, shape).astype(float)
        if type in (E4M3, E5M2):
            return self.random.integers(-7, 8, shape) / 4
        if type not in BLAS_TYPES:
            return self.random.integers(-8, 9, shape) / 8
        parts = self.random.uniform(-1, 1, (2, *shape)).astype(np.float32).astype(float)
        return parts[0] + 1j * parts[1] if type.is_complex else parts[0]

    def place(self, type, values, positions=None, on_device=True, **layout):
        """The gaps between the positions hold other numbers, which must stay."""
        values = np.asarray(values)
        if positions is None:
            positions = np.arange(values.size).reshape(values.shape)
        contents = np.array(self.values(type, positions.max(initial=-1) + 1))
        contents[positions] = values
        self.count += 1
        payload = type.encode(contents).tobytes()
        self.write("device" if on_device else "host", self.count, len(payload), payload=payload)
        return Buffer(self.count, type, contents, positions, **layout)

    def host(self, type, values):
        return self.place(type, values, on_device=False)

    def slot(self):
        """For a handle, or another result of up to 8 bytes."""
        return self.host(INT64, [0])

    def scalar(self, type, value):
        return self.place(type, value, on_device=self.has_device_scalars)

    def vector(self, type, values, steps=(1, 2, -1, -3)):
        step = self.pick(*steps)
        positions = np.arange(len(values)) * abs(step)
        return self.place(type, values, positions[::-1] if step < 0 else positions, step=step)

    def matrices(self, type, values, by_rows=False, multiple=1):
        """One, or a batch. Their strides are padded, and are multiples of `multiple`."""
        *batch, rows, columns = values.shape
        inner, outer = (columns, rows) if by_rows else (rows, columns)
        step = -(-(max(inner, 1) + self.between(0, 2)) // multiple) * multiple
        stride = step * outer + multiple * self.between(0, 2)
        row, column = np.indices((rows, columns))
        positions = row * step + column if by_rows else row + column * step
        if batch:
            positions = positions + stride * np.arange(batch[0])[:, None, None]
        return self.place(type, values, positions, step=step, stride=stride)

    def separate_matrices(self, type, values, multiple=1):
        """Gives their table, and each of them."""
        first = self.matrices(type, values[0], multiple=multiple)
        each = [first, *(self.place(type, one, first.positions) for one in values[1:])]
        return self.table(each, first.step), each

    def table(self, buffers, step=0):
        self.count += 1
        self.write("table", self.count, len(buffers), *buffers)
        return Buffer(self.count, INT64, np.empty(0), np.empty(0), step)

    def call(self, function, *arguments, status=0):
        self.functions.add(function)
        words = (f"={int(a)}" if isinstance(a, (int, np.integer)) else a for a in arguments)
        self.write("call", function, status, *words)

    def expect(self, buffer, values, tolerance=None):
        type = buffer.type
        expected = buffer.contents.astype(complex if type.is_complex else float)
        expected[buffer.positions] = values
        numbers = expected.view(float)
        bound = (tolerance or type.tolerance) * np.nanmax(np.abs(numbers), initial=1)
        letter = {BFLOAT16: "B", UINT8: "u"}.get(type, np.dtype(type.real.dtype).char)
        self.write("expect", buffer.number, letter, bound, numbers.size, payload=numbers.tobytes())


def strided(*buffers):
    """Each is followed by its step."""
    return [word for buffer in buffers for word in (buffer, buffer.step)]
