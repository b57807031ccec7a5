import math
import weakref
from contextlib import AbstractContextManager, nullcontext
from copy import copy
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, cast

from .._arrays.convert import ArrayLike, check_rows, read_exactly, writable_bytes
from .._arrays.dtypes import (
    DTYPES,
    DType,
    DtypeLike,
    Elements,
    check_dtype,
    dtype_of_value,
    dtype_value,
    numbers_of,
    typed_view,
    widen_bfloat16,
)
from .._arrays.errors import DtypeError
from .._arrays.index_checks import checking_indices
from .._arrays.layout import Lengths, Region, check_rank, dense_strides, is_dense, span
from .._core.checks import (
    Shape,
    check_integer,
    check_number,
    check_shape,
    shape_arguments,
    text_block,
)
from .._core.deferred import Pending
from .._core.handle import Handle
from .._core.packages import import_numpy
from .._core.resource import Resource, owned
from .._core.values import Scalar, Variable, pack_fill_value, variable_index
from .._core.waiting import Operation, awaitable, blocking, can_block, run
from .._display import views
from .._display.text import tensor_text
from ..errors import InvalidArgumentError, PlacewireError, QuotaExceededError
from .operators import Operators
from .place import Place
from .stream import Stream, stream_id
from .transfer import ProgressHandler, UploadSource, Writer, read_into, upload

if TYPE_CHECKING:
    from numpy.typing import NDArray

    from .context import Context

# DLPack's kDLCPU, and its index.
_DLPACK_HOST = (1, 0)


class Storage(NamedTuple):
    """In bytes: the size of the whole storage, and where a tensor begins in it."""

    bytes: int
    offset: int


class Flags(NamedTuple):
    c_contiguous: bool
    f_contiguous: bool
    writeable: bool


class _Form(NamedTuple):
    dtype: DType | None
    shape: Lengths


class _Strides(NamedTuple):
    """Of a view that is not contiguous. Its handle is of a flat tensor that spans its elements."""

    shape: Lengths
    strides: Lengths
    offset: int
    """Of its first element within that."""


def nest(numbers: list[Any], shape: tuple[int, ...]) -> Any:
    if len(shape) < 2:
        return numbers if shape else numbers[0]
    step = math.prod(shape[1:])
    return [nest(numbers[row * step : (row + 1) * step], shape[1:]) for row in range(shape[0])]


class Tensor(Operators, Resource):
    """An array on a device, with NumPy's operators and methods. `placewire.numpy` has the rest.

    It has a dtype and a shape, over storage that it may share or lack. A view keeps its parent from
    being collected, and fails once that is freed.
    """

    _release = "freeTensor"

    _own_handle: Handle
    _pending: Pending | None = None
    """What stands for the handle of a result that may not have been computed."""
    _strided: _Strides | None = None
    _known_form: _Form | None = None
    _known_context: "Context | None" = None
    _is_element = False
    """Whether it is the copy that an integer for each axis gives."""
    _is_scalar = False
    """Whether NumPy would have a scalar in its place, and not an array without axes."""

    @classmethod
    def _of_pending(
        cls, context: "Context", dtype: DType, shape: Lengths, pending: Pending
    ) -> "Tensor":
        tensor = cls.__new__(cls)
        tensor._link, tensor._pending = context._link, pending
        tensor._known_form, tensor._known_context = _Form(dtype, shape), context
        return tensor

    @property
    def dtype(self) -> DType:
        """Its name, which also equals NumPy's type. None for one that was created without any."""
        return cast(DType, self._form.dtype)

    @property
    def shape(self) -> Lengths:
        return self._form.shape

    @property
    def ndim(self) -> int:
        return len(self.shape)

    @property
    def size(self) -> int:
        """The count of elements."""
        return math.prod(self.shape)

    @property
    def itemsize(self) -> int:
        return self.dtype.itemsize if self.dtype else 0

    @property
    def nbytes(self) -> int:
        return self.size * self.itemsize

    @property
    def strides(self) -> Lengths:
        """In bytes, as NumPy's are."""
        return tuple(stride * self.itemsize for stride in self._strides)

    @property
    def flags(self) -> Flags:
        shape, strides = self.shape, self._strides
        return Flags(self._is_contiguous, is_dense(shape[::-1], strides[::-1]), self._is_writable)

    @property
    def storage(self) -> Storage | None:
        _, _, _, context, size, offset, *_ = self._link.call("describe", self._number)
        return Storage(size, offset + self._offset * self.itemsize) if context else None

    @property
    def context(self) -> "Context | None":
        """None for a tensor without storage."""
        # That module depends on this one.
        from .context import Context

        if self._pending:
            return self._known_context
        number = self._link.call("describe", self._number)[3]
        return Context._of(self._link, number) if number else None

    @property
    def device(self) -> "Context":
        """Its context, as the Array API names it. Fails for a tensor without storage."""
        if self._known_context is None:
            self._stored_dtype()
            self._known_context = self.context
        return cast("Context", self._known_context)

    @property
    def place(self) -> Place:
        """Fails for a tensor without storage."""
        if self._pending:
            return self.device.place
        return Place(*self._link.call("tensorPlace", self._number))

    def resize(self, shape: Shape) -> "Tensor":
        """Changes the shape alone. A tensor that outgrows its storage must be allocated again."""
        self._link.settle()
        self._link.at_once(partial(self._link.call, "resize", self._id, *shape_arguments(shape)))
        self._known_form = None
        return self

    def free(self) -> None:
        """Work that is already queued is not disturbed. A second call does nothing."""
        with self._link.lock:
            if (pending := self._pending) and not pending.result:
                pending.failure = InvalidArgumentError("the tensor was freed")
                self._link.deferred.remove(pending)
                return
        super().free()

    def slice(self, begin: int, end: int | None = None) -> "Tensor":
        """A view of rows `begin` up to `end` of the first axis, which must all exist."""
        first = check_integer(begin, "the slice's beginning")
        last = (self.shape or (0,))[0] if end is None else check_integer(end, "the slice's end")
        if self._strided and first <= last <= len(self):
            return self[first:last]
        return self._view_from("slice", self._id, first, last)

    def slice_at(self, variable: Variable, rows: int = 1) -> "Tensor":
        """Inside a recording: a view of `rows` rows, the first of which the variable gives."""
        index = variable_index(self._link, variable)
        return self._view_from("sliceAt", self._id, index, check_integer(rows, "rows"))

    def view(self, dtype: DtypeLike | None = None, shape: Shape | None = None) -> "Tensor":
        """A view of the same bytes as another dtype. Without a shape, the last axis is rescaled."""
        name = self._stored_dtype() if dtype is None else check_dtype(dtype)
        if self._strided and shape is None and name.itemsize == self.itemsize:
            return self._restride(self.shape, self._strides, dtype=name)
        lengths = self._shape_as(name) if shape is None else check_shape(shape)
        return self._view_from("view", self._id, dtype_value(name), *shape_arguments(lengths))

    def fill(self, value: Scalar | Variable, *, stream: Stream | None = None) -> "Tensor":
        """Queues setting every element."""
        if self._strided or isinstance(value, Tensor):
            with self._on(stream):
                is_tensor = isinstance(value, Tensor)
                self[...] = value if is_tensor else self.device.zeros(self.dtype, []).fill(value)
            return self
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
        source = owned(link, source, Tensor, "the source")._contiguous(stream)
        self._queue_write("copy", self._id, source._id, stream_id(link, stream))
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
        size = DTYPES[dtype].itemsize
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
        reading = read_into(self._contiguous(stream), stream, first * size, target)
        yield from checking_indices(
            self._link, reading, self.device._id, stream_id(self._link, stream)
        )
        return typed_view(target, dtype)

    def _tolist(self, *, stream: Stream | None = None) -> Operation[Any]:
        """Waits for the stream, and gives Python's numbers in nested lists."""
        elements = yield from self._read(stream=stream)
        return nest(numbers_of(elements.tobytes(), self._stored_dtype()), self.shape)

    def _item(self, *index: int) -> Operation[Any]:
        """Waits for the one element, or that at a flat or full index. It gives Python's number."""
        if index:
            return (
                yield from (self.reshape(-1) if len(index) == 1 else self)[(*index, ...)]._item()
            )
        if self.size != 1:
            raise DtypeError(f"a tensor of the shape {self.shape} is no single number")
        elements = yield from self._read()
        return numbers_of(elements.tobytes(), self.dtype)[0]

    def _numpy(self, *, stream: Stream | None = None) -> Operation["NDArray[Any]"]:
        """Waits for the stream, and gives a new array. NumPy lacks bfloat16, so that is float32."""
        numpy = yield from import_numpy()
        dtype = self._stored_dtype()
        if dtype == "bfloat16":
            bits = yield from self._read(stream=stream)
            widened: NDArray[Any] = numpy.frombuffer(widen_bfloat16(bits.tobytes()), "float32")
            return widened.reshape(self.shape)
        values: NDArray[Any] = numpy.empty(self.shape, dtype.name)
        yield from self._read(into=values, stream=stream)
        return values

    write_async = awaitable(_write)
    upload = blocking(_upload)
    upload_async = awaitable(_upload)
    read = blocking(_read)
    read_async = awaitable(_read)
    tolist = blocking(_tolist)
    tolist_async = awaitable(_tolist)
    item = blocking(_item)
    item_async = awaitable(_item)
    numpy = blocking(_numpy)
    numpy_async = awaitable(_numpy)
    # CuPy's name.
    get = numpy

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> "NDArray[Any]":
        if copy is False:
            raise InvalidArgumentError("a tensor is on the server, so an array of it is a copy")
        values = self.numpy()
        return values if dtype is None else values.astype(dtype, copy=False)

    def __dlpack__(
        self,
        *,
        stream: object = None,
        max_version: tuple[int, int] | None = None,
        dl_device: tuple[int, int] | None = None,
        copy: bool | None = None,
    ) -> object:
        """Downloads a copy, which is in this computer's memory."""
        # Loading ctypes' functions is slow in Pyodide, and few programs come here.
        from .._arrays.dlpack import export_dlpack

        if copy is False or tuple(dl_device or _DLPACK_HOST) != _DLPACK_HOST:
            raise BufferError("a tensor is on the server, so it exports only a copy, on the CPU")
        is_versioned = max_version is not None and max_version[0] >= 1
        return export_dlpack(self.dtype, self.shape, self.read(), is_versioned)

    def __dlpack_device__(self) -> tuple[int, int]:
        return _DLPACK_HOST

    def __str__(self) -> str:
        """Waits for the values, where that is possible."""
        if can_block() and self._link.recording is None and self.context and self.dtype:
            return tensor_text(self)
        return repr(self)

    def __repr__(self) -> str:
        try:
            where = self.place if self.context else "no storage"
            return f"Tensor({self.dtype}, {list(self.shape)}, {where})"
        except PlacewireError as error:
            return f"Tensor(unusable: {error})"

    def _repr_html_(self) -> str:
        return views.tensor_view(self)

    def _allocate(self, context: int, size: int, dtype: DtypeLike | None) -> Operation[None]:
        arguments = check_integer(size, "the size"), dtype_value(dtype)
        # The layout changes at once if the storage is kept, and else with the server's answer.
        number = self._id
        self._known_form = self._known_context = None
        yield from self._link.request("allocateTensor", context, number, *arguments)
        self._known_form = self._known_context = None

    def _plan_write(self, data: ArrayLike, offset: int | None) -> tuple[memoryview, int]:
        dtype = self._stored_dtype()
        size = DTYPES[dtype].itemsize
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
        if size == DTYPES[given.dtype].itemsize:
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
            self._queue_write("write", *arguments, source=data)
        except QuotaExceededError as error:
            instead = "`await context.array_async(...)` or `await tensor.write_async(...)`"
            raise QuotaExceededError(f"{error}. Nothing can block here, so use {instead}") from None

    def _queue(self, name: str, stream: Stream | None, *arguments: Any) -> "Tensor":
        self._queue_write(name, self._id, stream_id(self._link, stream), *arguments)
        return self

    def _queue_write(self, name: str, *arguments: Any, source: memoryview | None = None) -> None:
        """Queues a call that writes this tensor and no other."""
        self._settle_readers()
        self._link.enqueue(partial(self._link.call, name, *arguments, source=source))

    def _settle_readers(self) -> None:
        if self._link.deferred.pending:
            self._link.settle(self._region().storage)

    @property
    def _handle(self) -> Handle:
        """Asking for it has a lazy result computed."""
        if pending := self._pending:
            self._link.evaluate(pending)
            if pending.result is None:
                raise copy(cast(PlacewireError, pending.failure))
            self._handle, self._pending = pending.result, None
        return self._own_handle

    @_handle.setter
    def _handle(self, handle: Handle) -> None:
        self._own_handle = handle
        handle.wrapper = weakref.ref(self)

    @property
    def _id(self) -> int:
        """For the core's calls, which know no strides."""
        self._check_contiguous("the tensor")
        return self._number

    @property
    def _number(self) -> int:
        """The same, for a call to which the layout does not matter."""
        return super()._id

    @property
    def _form(self) -> _Form:
        # Describing one that was freed fails.
        if self._known_form is None or not (self._pending or self._own_handle.release):
            dtype, _, _, _, _, _, *lengths = self._link.call("describe", self._number)
            shape = self._strided.shape if self._strided else tuple(lengths)
            self._known_form = _Form(dtype_of_value(dtype), shape)
        return self._known_form

    @property
    def _strides(self) -> Lengths:
        """In elements."""
        return self._strided.strides if self._strided else dense_strides(self.shape)

    @property
    def _offset(self) -> int:
        return self._strided.offset if self._strided else 0

    @property
    def _is_contiguous(self) -> bool:
        return self._strided is None

    @property
    def _is_writable(self) -> bool:
        """A broadcast view is not, since its elements share memory."""
        if self._strided is None:
            return True
        axes = zip(self.shape, self._strides, strict=True)
        return all(stride != 0 or length == 1 for length, stride in axes)

    def _check_contiguous(self, what: str) -> None:
        if self._strided:
            raise InvalidArgumentError(
                f"{what} is a view that is not contiguous; use its copy(), and assign that back "
                "with view[...] = copy if it is written"
            )

    def _contiguous(self, stream: Stream | None = None) -> "Tensor":
        """Itself, or else a copy that is made on the stream."""
        if self._strided is None:
            return self
        with self._on(stream):
            return self.copy()

    def _on(self, stream: Stream | None) -> AbstractContextManager[None]:
        # That module depends on this one.
        from .guard import Guard

        return (
            Guard(stream.context, stream)
            if stream_id(self._link, stream) and stream
            else nullcontext()
        )

    def _region(self) -> Region:
        """Fails for a tensor whose elements cannot be reached."""
        storage, start = self._link.call("whereabouts", self._number)
        dtype, shape = self._form
        if dtype is None:
            raise InvalidArgumentError("the tensor has no dtype")
        offset = self._offset * dtype.itemsize
        position = None if start < 0 else start + offset
        return Region(self._own_handle, offset, dtype, shape, self._strides, storage, position)

    def _region_to_write(self) -> Region:
        """Lazy results that read it are computed first."""
        if not self._is_writable:
            raise InvalidArgumentError("a broadcast view is read-only; write to its copy()")
        region = self._region()
        self._link.settle(region.storage)
        return region

    def _restride(
        self, shape: Lengths, strides: Lengths, offset: int = 0, dtype: DType | None = None
    ) -> "Tensor":
        """A view. Its strides, and its offset from the first element, count its own elements."""
        own_dtype = self._stored_dtype()
        dtype = dtype or own_dtype
        check_rank(shape)
        begin, end = span(shape, strides)
        start = self._offset * own_dtype.itemsize + (offset + begin) * dtype.itemsize
        strided = None if is_dense(shape, strides) else _Strides(shape, strides, -begin)
        lengths = shape_arguments((end - begin,) if strided else shape)
        view = self._view_from(
            "viewPart", self._number, start if end else 0, dtype_value(dtype), *lengths
        )
        view._strided, view._known_form = strided, _Form(dtype, shape)
        view._known_context = self._known_context
        return view

    def _view_from(self, name: str, *arguments: Any) -> "Tensor":
        (number,) = self._link.call(name, *arguments)
        view = Tensor(self._link, number)
        view._handle.parents.append(self._handle)
        return view

    def _stored_dtype(self) -> DType:
        """The dtype of a tensor whose elements can be reached."""
        return self._region().dtype

    def _shape_as(self, dtype: str) -> tuple[int, ...]:
        size, new_size = DTYPES[self._stored_dtype()].itemsize, DTYPES[dtype].itemsize
        if size == new_size:
            return self.shape
        *leading, last = self.shape or (1,)
        if last * size % new_size:
            raise InvalidArgumentError(f"the last axis does not divide into {dtype} elements")
        return (*leading, last * size // new_size)
