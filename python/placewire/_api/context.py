import math
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Literal

from .._arrays.convert import ArrayLike, read_converting
from .._arrays.dtypes import DtypeLike, check_dtype, dtype_value
from .._arrays.errors import DtypeError
from .._arrays.index_checks import checking_indices
from .._core.abi import Block
from .._core.checks import (
    Shape,
    check_choice,
    check_integer,
    check_number,
    check_seed,
    check_shape,
    mistyped,
    shape_arguments,
)
from .._core.handle import Handle
from .._core.link import Link
from .._core.program import Program
from .._core.resource import id_of
from .._core.waiting import Operation, awaitable, blocking
from .._display import views
from ..errors import CompileError, InvalidArgumentError
from .benchmark import Timing, positive_argument, runs_argument, warmup_argument
from .compile import CompileJob, Defines
from .module import Module
from .operators import namespace
from .place import Place, properties_of
from .recording import Recording, Variables
from .stream import NORMAL_PRIORITY, Event, Stream, stream_id
from .tensor import Tensor


@dataclass(frozen=True)
class MemoryStats:
    """In bytes. The first four are this session's."""

    allocated: int
    """Held by tensors."""
    reserved: int
    """Held by the pool, tensors included."""
    peak_allocated: int
    peak_reserved: int
    device_free: int
    """Zero if the runtime cannot tell."""
    device_total: int


def _product_shape(a: Tensor, transpose_a: bool, b: Tensor, transpose_b: bool) -> tuple[int, ...]:
    """Operands that do not fit get an empty shape, so nothing is allocated before the refusal."""
    left = a.shape[-2:][:: -1 if transpose_a else 1]
    right = b.shape[-2:][:: -1 if transpose_b else 1]
    if left[-1:] != right[:1]:
        return (0,)
    left_batch, right_batch = a.shape[:-2], b.shape[:-2]
    batch = left_batch if math.prod(left_batch) != 1 else right_batch
    leading_ones = (1,) * (max(len(left_batch), len(right_batch)) - len(batch))
    return (*leading_ones, *batch, *left[:-1], *right[1:])


def _check_exact_conversion(tensor: Tensor, dtype: DtypeLike | None) -> None:
    """An integer dtype takes only what it holds, and a tensor's values are not here to look at."""
    if dtype is None or check_dtype(dtype).kind not in "iu":
        return
    if not namespace().can_cast(tensor.dtype, dtype):
        raise DtypeError(
            f"{check_dtype(dtype)} cannot hold every value of a {tensor.dtype} tensor; use "
            "astype() to convert it all the same, or pass its numpy() to have the values checked"
        )


class Context:
    """One device of a session, from `Session.context`. It needs no freeing, and outlives resets."""

    def __init__(self, link: Link, number: int) -> None:
        self._link = link
        self._id = number
        self.place = Place(*link.call("contextPlace", number))
        self.properties = properties_of(link.call("properties", number))
        self._default_handle = Handle(link.garbage, None, *link.call("defaultStream", number))

    @classmethod
    def _of(cls, link: Link, number: int) -> "Context":
        """It is the same object for as long as anyone holds it."""
        with link.lock:
            return link.contexts.get(number) or link.contexts.setdefault(number, cls(link, number))

    @property
    def default_stream(self) -> Stream:
        return Stream._of(self, self._default_handle)

    def zeros(self, dtype: DtypeLike, shape: Shape) -> Tensor:
        """Queues a new tensor of zeros. The shape `[]` is a scalar's."""
        value = dtype_value(check_dtype(dtype))
        return Tensor(
            self._link, *self._link.call("zeros", self._id, value, *shape_arguments(shape))
        )

    def array(
        self, data: ArrayLike, dtype: DtypeLike | None = None, shape: Shape | None = None
    ) -> Tensor:
        """Queues a new tensor that holds a copy of the data, which may then be reused.

        The data is an array of any strides and byte order, by the buffer protocol or DLPack, or a
        number, or nested lists. It keeps its dtype and shape unless others are given.
        """
        if isinstance(data, Tensor) and data._link is self._link:
            _check_exact_conversion(data, dtype)
            copy: Tensor = namespace().array(data, dtype, device=self)
            return copy if shape is None else copy.reshape(shape)
        tensor, encoded = self._plan_array(data, dtype, shape)
        try:
            tensor._send(encoded, 0, None)
        except BaseException:
            tensor.free()
            raise
        return tensor

    def _array(
        self, data: ArrayLike, dtype: DtypeLike | None = None, shape: Shape | None = None
    ) -> Operation[Tensor]:
        """Like `array`, for data of any size, without blocking."""
        if isinstance(data, Tensor) and data._link is self._link:
            return self.array(data, dtype, shape)
        tensor, encoded = self._plan_array(data, dtype, shape)
        yield from tensor._sending(encoded, 0, None)
        return tensor

    def _allocate_tensor(
        self, tensor: Tensor, *, size: int = 0, dtype: DtypeLike | None = None
    ) -> Operation[None]:
        """Gives a tensor a dtype and `size` bytes, or what its shape needs, on this place.

        Storage that is here and large enough is kept. New storage is zeroed, and existing views
        keep the old. A failure changes nothing.
        """
        id_of(self._link, tensor, Tensor, "the tensor")
        yield from tensor._allocate(self._id, size, dtype)

    def matmul(
        self,
        a: Tensor,
        b: Tensor,
        *,
        out: Tensor | None = None,
        transpose_a: bool = False,
        transpose_b: bool = False,
        alpha: float = 1,
        beta: float = 0,
        stream: Stream | None = None,
    ) -> Tensor:
        """Queues `alpha a b + beta out` for tensors of one floating dtype, and returns the output.

        As in NumPy, axes before the last two are a batch, and a vector is a row as `a` and a column
        as `b`. An operand has the whole batch, or one matrix for all of it.
        """
        link = self._link
        arguments = (
            id_of(link, a, Tensor, "a"),
            id_of(link, b, Tensor, "b"),
            bool(transpose_a),
            bool(transpose_b),
            check_number(alpha, "alpha"),
            check_number(beta, "beta"),
            stream_id(link, stream),
        )
        if out is None:
            out = self.zeros(a._stored_dtype(), _product_shape(a, transpose_a, b, transpose_b))
        out_id = id_of(link, out, Tensor, "out")
        if out.context is not self:
            raise InvalidArgumentError(f"out is on {out.place}, and the context is {self.place}")
        link.queue("matmul", out_id, *arguments)
        return out

    def _compile(
        self,
        source: str,
        *,
        kernels: Iterable[str] = (),
        file_name: str = "",
        defines: Defines | None = None,
        flags: Iterable[str] = (),
        headers: Mapping[str, str] | None = None,
        checked: bool = False,
        compiler: Literal["nvrtc", "nvcc"] | None = None,
        image: bytes | str | None = None,
    ) -> Operation[Module]:
        """Builds source in the device's language.

        kernels: template instances, such as "scale<2>". Other kernels need no listing.
        file_name: the name in diagnostics.
        defines: macros by name. True defines one as 1, and False leaves it undefined.
        flags: in nvcc's spelling, a word in each, such as "--fmad=false" or "-std=c++20".
        headers: texts, by the relative path that an #include spells.
        checked: on cpu, a race or a bad access is a fault that says where, and costs no tensor.
        compiler: on CUDA. The default is NVRTC, and nvcc if the source needs it.
        image: on CUDA, PTX or a cubin to load. The source then only declares its kernels.
        """
        job = CompileJob(
            source,
            kernels,
            file_name,
            defines or {},
            flags,
            headers or {},
            checked,
            compiler,
            image,
        )
        try:
            (handle,) = yield from self._link.request(
                "compile", self._id, *job.arguments(), overtakes=True
            )
        except CompileError as error:
            raise CompileError(job.with_source_lines(str(error))) from None
        can_print = any("printf" in text for text in (source, *job.headers.values()))
        return Module(self, handle, can_print)

    def _build(
        self,
        source: str,
        *,
        file_name: str = "program.cu",
        defines: Defines | None = None,
        flags: Iterable[str] = (),
        headers: Mapping[str, str] | None = None,
        sources: Mapping[str, str] | None = None,
    ) -> Operation[Program]:
        """Builds a whole CUDA program's host half, for `Session.run`.

        sources: more files to compile, by name. The suffix chooses C, C++ or CUDA.
        """
        job = CompileJob(source, (), file_name, defines or {}, flags, headers or {})
        arguments = job.build_arguments(sources or {})
        try:
            code, log = yield from self._link.request("build", self._id, *arguments, overtakes=True)
        except CompileError as error:
            raise CompileError(job.with_source_lines(str(error))) from None
        return Program(bytes(code), log)

    def _synchronize(self) -> Operation[None]:
        """Waits for all of the session's work on this device."""
        self._link.printing.discard(self._id)
        yield from checking_indices(self._link, self._link.request("synchronize", self._id))

    def _memory_stats(self) -> Operation[MemoryStats]:
        """Waits for the server, but not for the device's work."""
        return MemoryStats(*(yield from self._link.request("memoryStats", self._id)))

    def _benchmark(
        self,
        recording: Recording,
        variables: Variables | None = None,
        *,
        warmup_runs: int | None = None,
        min_runs: int | None = None,
        max_runs: int | None = None,
        seconds: float | None = None,
        precision: float | None = None,
        flush_cache: bool = False,
        exclusive: bool = False,
    ) -> Operation[Timing]:
        """Replays a recording until its time is stable or `seconds` (1) are spent.

        The device's events time each run, around all of its streams. After 3 runs of warm-up there
        are 10 to 1,000. Stable is when spread / sqrt(runs) is at most `precision` (0.01) of the
        median. `exclusive` reserves the device meanwhile.
        """
        id_of(self._link, recording, Recording, "the recording")
        recording_id, _, *values = recording._arguments(1, variables)
        options = (
            warmup_argument(warmup_runs),
            runs_argument(min_runs, "min_runs"),
            runs_argument(max_runs, "max_runs"),
            positive_argument(seconds, "seconds"),
            positive_argument(precision, "precision"),
            bool(flush_cache),
            bool(exclusive),
        )
        with recording._naming_variables():
            told = yield from self._link.request(
                "benchmark", self._id, recording_id, *values, *options
            )
        median, spread, least, most = map(float, told[:4])
        return Timing(median, spread, least, most, told[4], bool(told[5]), bool(told[6]))

    def _reserve(self, is_reserved: bool = True) -> Operation[None]:
        """Holds back other sessions' new work on the device, or with False lets it go on.

        It lasts for `limits.exclusive_seconds` at most, and needs the grant `exclusive_timing`.
        """
        yield from self._link.request("reserve", self._id, bool(is_reserved))

    array_async = awaitable(_array)
    allocate_tensor = blocking(_allocate_tensor)
    allocate_tensor_async = awaitable(_allocate_tensor)
    compile = blocking(_compile)
    compile_async = awaitable(_compile)
    build = blocking(_build)
    build_async = awaitable(_build)
    synchronize = blocking(_synchronize)
    synchronize_async = awaitable(_synchronize)
    memory_stats = blocking(_memory_stats)
    memory_stats_async = awaitable(_memory_stats)
    benchmark = blocking(_benchmark)
    benchmark_async = awaitable(_benchmark)
    reserve = blocking(_reserve)
    reserve_async = awaitable(_reserve)

    def current_stream(self) -> Stream:
        """The stream of calls that name none."""
        chosen = self._link.scopes.current().streams.get(self._id)
        # The core knows whether the chosen one has been freed or lost since.
        (number,) = self._link.call("currentStream", self._id)
        if chosen is None or number == self._default_handle.number:
            return self.default_stream
        return Stream._of(self, chosen)

    def create_stream(self, priority: int = NORMAL_PRIORITY) -> Stream:
        return Stream(self, priority)

    def create_event(
        self, enable_timing: bool = False, blocking: bool = False, interprocess: bool = False
    ) -> Event:
        return Event(enable_timing, blocking, interprocess, device=self)

    def reset_peaks(self, peak: Literal["allocated", "reserved", "both"] = "both") -> None:
        """Lowers one peak, or both, to the present value."""
        check_choice(peak, "the peak", ("allocated", "reserved", "both"))
        self._link.call("resetPeaks", self._id, peak != "reserved", peak != "allocated")

    def empty_cache(self) -> None:
        """Returns the pool's unused memory to the device."""
        self._link.call("emptyCache", self._id)

    def trim_cache(self, reserved: int) -> None:
        """The same, but it stops once the pool holds at most `reserved` bytes, tensors included."""
        self._link.call("trimCache", self._id, check_integer(reserved, "reserved"))

    def set_seed(self, seed: int) -> None:
        """Restarts the generator. As in Paddle, only the seed's low 32 bits affect the sequence."""
        self._link.call("setSeed", self._id, check_seed(seed))

    def get_seed(self) -> int:
        """Until it is set, the seed is random."""
        return int(self._link.call("getSeed", self._id)[0])

    def random64(self) -> int:
        """The generator's next 64 bits, the same as Paddle's."""
        return int(self._link.call("random64", self._id)[0])

    def get_generator_state(self) -> bytes:
        """Bytes that may be stored, and given to any context in any language."""
        return bytes(self._link.call("getGeneratorState", self._id)[0])

    def set_generator_state(self, state: bytes) -> None:
        if not isinstance(state, bytes | bytearray):
            raise mistyped("the state", "the bytes of get_generator_state()", state)
        self._link.call("setGeneratorState", self._id, Block(bytearray(state)), len(state))

    def __repr__(self) -> str:
        return f"<Context of {self.place}: {self.properties.name}>"

    def _repr_html_(self) -> str:
        return views.device_view(f"{self.place}: {self.properties.name}", self.properties)

    def _plan_array(
        self, data: ArrayLike, dtype: DtypeLike | None, shape: Shape | None
    ) -> tuple[Tensor, memoryview]:
        """Writes that follow the creation in order count as part of it, on every stream."""
        host = read_converting(self._link, data, None if dtype is None else check_dtype(dtype))
        lengths = host.shape if shape is None else check_shape(shape)
        if math.prod(lengths) != math.prod(host.shape):
            raise InvalidArgumentError(
                f"the data has {math.prod(host.shape)} elements, which do not fit the shape "
                f"{list(lengths)}"
            )
        return self.zeros(host.dtype, lengths), host.data
