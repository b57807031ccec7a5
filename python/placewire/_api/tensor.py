import math
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple

from .._arrays.convert import ArrayLike, check_rows, read_exactly, writable_bytes
from .._arrays.dtypes import (
    DTYPES,
    DtypeLike,
    Elements,
    check_dtype,
    dtype_of_value,
    dtype_value,
    numbers_of,
    typed_view,
    widen_bfloat16,
)
from .._core.checks import (
    Shape,
    check_integer,
    check_number,
    check_shape,
    shape_arguments,
    text_block,
)
from .._core.link import Link
from .._core.packages import import_numpy
from .._core.resource import Resource, id_of
from .._core.values import Scalar, Variable, pack_fill_value, variable_index
from .._core.waiting import Operation, awaitable, blocking, can_block, run
from .._display import views
from ..errors import InvalidArgumentError, PlacewireError, QuotaExceededError
from .place import Place
from .stream import Stream, stream_id
from .transfer import ProgressHandler, UploadSource, Writer, read_into, upload

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .context import Context


class Storage(NamedTuple):
    """In bytes: the size of the whole storage, and where a tensor begins in it."""

    bytes: int
    offset: int


class _Layout(NamedTuple):
    dtype: str | None
    shape: tuple[int, ...]
    byte_count: int
    context: int
    storage: Storage


def nest(numbers: list[Any], shape: tuple[int, ...]) -> Any:
    if len(shape) < 2:
        return numbers if shape else numbers[0]
    step = math.prod(shape[1:])
    return [nest(numbers[row * step : (row + 1) * step], shape[1:]) for row in range(shape[0])]


class Tensor(Resource):
    """A dtype and a row-major shape, over storage that it may share or lack.

    A context makes one. A view keeps its parent from being collected, and fails once that is freed.
    """

    _release = "freeTensor"

    def __init__(self, link: Link, number: int) -> None:
        super().__init__(link, number)
        self._known_layout: _Layout | None = None

    @property
    def dtype(self) -> str | None:
        """None for a tensor that was created without one."""
        return self._layout.dtype

    @property
    def shape(self) -> tuple[int, ...]:
        return self._layout.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        """The count of elements."""
        return math.prod(self.shape)

    @property
    def nbytes(self) -> int:
        return self._layout.byte_count

    @property
    def storage(self) -> Storage | None:
        layout = self._describe()
        return layout.storage if layout.context else None

    @property
    def context(self) -> "Context | None":
        """None for a tensor without storage."""
        # That module depends on this one.
        from .context import Context

        number = self._describe().context
        return Context._of(self._link, number) if number else None

    @property
    def place(self) -> Place:
        """Fails for a tensor without storage."""
        return Place(*self._link.call("tensorPlace", self._id))

    def resize(self, shape: Shape) -> "Tensor":
        """Changes the shape alone. A tensor that outgrows its storage must be allocated again."""
        self._link.at_once(partial(self._link.call, "resize", self._id, *shape_arguments(shape)))
        self._known_layout = None
        return self

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("a tensor without axes has no length")
        return self.shape[0]

    def __getitem__(self, rows: slice) -> "Tensor":
        """A view of rows of the first axis."""
        if not isinstance(rows, slice) or rows.step not in (None, 1) or not self.shape:
            expected = "a slice of its first axis, such as x[1:3]; read it to index its values"
            raise InvalidArgumentError(f"a tensor takes only {expected}")
        begin, end, _ = rows.indices(len(self))
        return self.slice(begin, max(begin, end))

    def slice(self, begin: int, end: int | None = None) -> "Tensor":
        """A view of rows `begin` up to `end` of the first axis, which must all exist."""
        first = check_integer(begin, "the slice's beginning")
        last = (self.shape or (0,))[0] if end is None else check_integer(end, "the slice's end")
        return self._view_from("slice", first, last)

    def slice_at(self, variable: Variable, rows: int = 1) -> "Tensor":
        """Inside a recording: a view of `rows` rows, the first of which the variable gives."""
        index = variable_index(self._link, variable)
        return self._view_from("sliceAt", index, check_integer(rows, "rows"))

    def reshape(self, shape: Shape) -> "Tensor":
        """A view of the same elements with another shape. One length may be -1, for the rest."""
        lengths = list(check_shape(shape, shortest=-1))
        if lengths.count(-1) == 1 and 0 not in lengths:
            lengths[lengths.index(-1)], left_over = divmod(self.size, -math.prod(lengths))
            if left_over:
                raise InvalidArgumentError(f"{self.size} elements do not fit the shape {shape}")
        return self.view(self._stored_dtype(), lengths)

    def view(self, dtype: DtypeLike, shape: Shape | None = None) -> "Tensor":
        """A view of the same bytes as another dtype. Without a shape, the last axis is rescaled."""
        name = check_dtype(dtype)
        lengths = self._shape_as(name) if shape is None else check_shape(shape)
        return self._view_from("view", dtype_value(name), *shape_arguments(lengths))

    def fill(self, value: Scalar | Variable, *, stream: Stream | None = None) -> "Tensor":
        """Queues setting every element."""
        return self._queue("fill", stream, pack_fill_value(self._link, value))

    def fill_uniform(
        self, low: float = 0, high: float = 1, *, stream: Stream | None = None
    ) -> "Tensor":
        """Queues filling a floating tensor from its context's generator."""
        bounds = check_number(low, "low"), check_number(high, "high")
        return self._queue("fillUniform", stream, *bounds)

    def fill_normal(
        self, mean: float = 0, deviation: float = 1, *, stream: Stream | None = None
    ) -> "Tensor":
        """Like `fill_uniform`, for a normal distribution."""
        curve = check_number(mean, "the mean"), check_number(deviation, "the deviation")
        return self._queue("fillNormal", stream, *curve)

    def load(self, name: str, file_offset: int = 0, *, stream: Stream | None = None) -> "Tensor":
        """Queues filling the tensor from a file that the server publishes, from a byte of it on."""
        offset = check_integer(file_offset, "the file offset")
        return self._queue("load", stream, text_block(name, "the file's name"), offset)

    def copy_from(self, source: "Tensor", *, stream: Stream | None = None) -> "Tensor":
        """Queues a copy from a tensor of the same dtype and size, on any place.

        Between two places it is ordered on `stream`, which may be of either, and on the other's
        current stream.
        """
        link = self._link
        source_id = id_of(link, source, Tensor, "the source")
        link.queue("copy", self._id, source_id, stream_id(link, stream))
        return self

    def write(
        self, data: ArrayLike, *, offset: int | None = None, stream: Stream | None = None
    ) -> "Tensor":
        """Queues an upload of an array of the tensor's dtype, or of numbers.

        The data has the tensor's shape, or is flat. With `offset`, which counts elements, it may be
        a part. It may be reused when this returns, which for a large array is once the network has
        taken most of it. Later calls come after all of it. If it is interrupted, what it left out
        cannot be used until that is written again.
        """
        self._send(*self._plan_write(data, offset), stream)
        return self

    def _write(
        self, data: ArrayLike, *, offset: int | None = None, stream: Stream | None = None
    ) -> Operation["Tensor"]:
        """Like `write`, for data of any size, without blocking."""
        yield from self._sending(*self._plan_write(data, offset), stream)
        return self

    def _upload(
        self,
        source: UploadSource,
        *,
        on_progress: ProgressHandler | None = None,
        stream: Stream | None = None,
    ) -> Operation[None]:
        """Fills the tensor from a source of exactly its bytes, in bounded memory.

        It ends once the network has taken them all. What the source has yet to give cannot be used
        meanwhile, nor after a failure until it is written again.
        """
        self._stored_dtype()
        with Writer(self, stream, 0, self.nbytes, on_progress) as writer:
            yield from upload(writer, source)
            yield from self._link.drain()

    def _read(
        self,
        *,
        offset: int = 0,
        count: int | None = None,
        into: ArrayLike | None = None,
        stream: Stream | None = None,
    ) -> Operation["memoryview[Any]"]:
        """Waits for the stream, and gives `count` elements from `offset` on, as a flat memoryview.

        It holds the bits of a 16-bit float, and a complex number's parts in turn. `into` is an
        array of exactly that many elements to fill, in place of new memory.
        """
        dtype = self._stored_dtype()
        size = DTYPES[dtype].size
        first = check_integer(offset, "the offset", 0, self.size)
        rest = self.size - first
        count = rest if count is None else check_integer(count, "count", 0, rest)
        if into is None:
            target = memoryview(Elements(count * size, dtype))
        else:
            target = writable_bytes(into, dtype, self.shape)
        if len(target) != count * size:
            raise InvalidArgumentError(
                f"into has {len(target) // size} elements, and the read has {count}"
            )
        yield from read_into(self, stream, first * size, target)
        return typed_view(target, dtype)

    def _tolist(self, *, stream: Stream | None = None) -> Operation[Any]:
        """Waits for the stream, and gives Python's numbers in nested lists."""
        elements = yield from self._read(stream=stream)
        return nest(numbers_of(elements.tobytes(), self._stored_dtype()), self.shape)

    def _numpy(self, *, stream: Stream | None = None) -> Operation["NDArray[Any]"]:
        """Waits for the stream, and gives a new array. NumPy lacks bfloat16, so that is float32."""
        numpy = yield from import_numpy()
        dtype = self._stored_dtype()
        if dtype == "bfloat16":
            bits = yield from self._read(stream=stream)
            widened: NDArray[Any] = numpy.frombuffer(widen_bfloat16(bits.tobytes()), "float32")
            return widened.reshape(self.shape)
        values: NDArray[Any] = numpy.empty(self.shape, dtype)
        yield from self._read(into=values, stream=stream)
        return values

    write_async = awaitable(_write)
    upload = blocking(_upload)
    upload_async = awaitable(_upload)
    read = blocking(_read)
    read_async = awaitable(_read)
    tolist = blocking(_tolist)
    tolist_async = awaitable(_tolist)
    numpy = blocking(_numpy)
    numpy_async = awaitable(_numpy)

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> "NDArray[Any]":
        if copy is False:
            raise InvalidArgumentError("a tensor is on the server, so an array of it is a copy")
        values = self.numpy()
        return values if dtype is None else values.astype(dtype, copy=False)

    def __repr__(self) -> str:
        try:
            where = self.place if self.storage else "no storage"
            return f"Tensor({self.dtype}, {list(self.shape)}, {where})"
        except PlacewireError as error:
            return f"Tensor(unusable: {error})"

    def _repr_html_(self) -> str:
        return views.tensor_view(self)

    def _allocate(self, context: int, size: int, dtype: DtypeLike | None) -> Operation[None]:
        arguments = check_integer(size, "the size"), dtype_value(dtype)
        # The layout changes at once if the storage is kept, and else with the server's answer.
        self._known_layout = None
        yield from self._link.request("allocateTensor", context, self._id, *arguments)
        self._known_layout = None

    def _plan_write(self, data: ArrayLike, offset: int | None) -> tuple[memoryview, int]:
        dtype = self._stored_dtype()
        size = DTYPES[dtype].size
        given = read_exactly(self._link, data, dtype)
        encoded = given.data
        count = len(encoded) // size
        if offset is None and len(encoded) != self.nbytes:
            raise InvalidArgumentError(
                f"the data has {count} elements, and the tensor has {self.size}"
            )
        first = 0 if offset is None else check_integer(offset, "the offset", 0, self.size)
        if len(encoded) % size or first + count > self.size:
            raise InvalidArgumentError(
                f"{count} elements at offset {first} are outside the tensor, which has {self.size}"
            )
        # A complex number's parts come in turn, whatever their shape.
        if size == DTYPES[given.dtype].size:
            check_rows("the data", given.shape, self.shape)
        return encoded, first * size

    def _sending(self, data: memoryview, start: int, stream: Stream | None) -> Operation[None]:
        with Writer(self, stream, start, len(data)) as writer:
            yield from writer.send(data)

    def _send(self, data: memoryview, start: int, stream: Stream | None) -> None:
        if can_block():
            run(self._sending(data, start, stream))
            return
        arguments = self._id, stream_id(self._link, stream), start, len(data)
        try:
            self._link.queue("write", *arguments, source=data)
        except QuotaExceededError as error:
            instead = "`await context.array_async(...)` or `await tensor.write_async(...)`"
            raise QuotaExceededError(f"{error}. Nothing can block here, so use {instead}") from None

    def _queue(self, name: str, stream: Stream | None, *arguments: Any) -> "Tensor":
        self._link.queue(name, self._id, stream_id(self._link, stream), *arguments)
        return self

    def _view_from(self, name: str, *arguments: Any) -> "Tensor":
        (number,) = self._link.call(name, self._id, *arguments)
        view = Tensor(self._link, number)
        view._handle.parents.append(self._handle)
        return view

    @property
    def _layout(self) -> _Layout:
        if self._known_layout is None or self._handle.release is None:
            self._known_layout = self._describe()
        return self._known_layout

    def _describe(self) -> _Layout:
        given = self._link.call("describe", self._id)
        dtype, _, byte_count, context, storage_bytes, offset, *shape = given
        storage = Storage(storage_bytes, offset)
        return _Layout(dtype_of_value(dtype), tuple(shape), byte_count, context, storage)

    def _stored_dtype(self) -> str:
        """The dtype of a tensor whose elements can be reached."""
        self._link.call("checkStorage", self._id)
        if self.dtype is None:
            raise InvalidArgumentError("the tensor has no dtype")
        return self.dtype

    def _shape_as(self, dtype: str) -> tuple[int, ...]:
        size, new_size = DTYPES[self._stored_dtype()].size, DTYPES[dtype].size
        if size == new_size:
            return self.shape
        *leading, last = self.shape or (1,)
        if last * size % new_size:
            raise InvalidArgumentError(f"the last axis does not divide into {dtype} elements")
        return (*leading, last * size // new_size)
