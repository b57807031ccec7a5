import json
from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from dataclasses import dataclass
from datetime import datetime, timezone
from functools import partial
from typing import Any

from .._arrays.dtypes import DtypeLike, dtype_value
from .._core.checks import (
    Shape,
    check_callback,
    check_integer,
    check_list,
    check_seed,
    check_timeout_ms,
    shape_arguments,
    text_block,
)
from .._core.exports import STATES
from .._core.link import ConnectionState, Link
from .._core.program import (
    MEMORY_BYTES_MAX,
    OutputHandler,
    Program,
    RunJob,
    RunResult,
    bytes_of,
    check_arguments,
    check_files,
    follow,
)
from .._core.resource import id_of, owned
from .._core.waiting import Operation, awaitable, blocking
from .._display import views
from .._display.output import print_output
from ..errors import InvalidArgumentError
from .devices import Device, Devices
from .guard import Guard
from .place import Place, places_block
from .recording import Recording, record
from .stream import Stream
from .tensor import Tensor


@dataclass(frozen=True)
class Traffic:
    waits: int
    """Requests that needed the server's answer."""
    stalls: int
    """Times that a message had to wait for credit."""
    bytes_sent: int
    bytes_received: int
    bytes_queued: int
    """Not yet sent."""


class Session(Devices):
    """A connection to a server, from `connect`.

    A method with an `_async` twin waits for the server. Any other is answered locally or queued,
    and fails at once for what the client can see. If a queued call fails on the server, the next
    wait raises that failure, and the session goes on. After a crash every call fails until `reset`.
    """

    def __init__(self, link: Link, address: str) -> None:
        super().__init__(link)
        self.address = address
        """The server's host and port."""

    @property
    def greeting(self) -> dict[str, Any]:
        """The server's description of itself, its backends and its devices."""
        greeting: dict[str, Any] = json.loads(self._link.call("greeting")[0])
        return greeting

    @property
    def connection_state(self) -> ConnectionState:
        """A session reconnects by itself, with its memory intact, and runs each call just once."""
        if self._link.is_closed:
            return "closed"
        return STATES[int(self._link.call("connectionState")[0])]

    @property
    def deadline(self) -> datetime | None:
        """When a server that is draining will end this session, at the latest."""
        seconds = 0 if self._link.is_closed else self._link.call("deadline")[0]
        return datetime.fromtimestamp(seconds, timezone.utc) if seconds else None

    @property
    def closed(self) -> bool:
        """Whether the session has ended, on either side."""
        return self.connection_state == "closed"

    @property
    def files(self) -> dict[str, int]:
        """The size in bytes of each file that the server publishes, for `Tensor.load`."""
        given = self._link.call("files")
        return dict(zip(given[0::2], given[1::2], strict=True))

    @property
    def on_output(self) -> Callable[[str], object] | None:
        """Takes what kernels print, during waits. While it is None, that goes to `sys.stdout`."""
        return self._link.on_output

    @on_output.setter
    def on_output(self, handler: Callable[[str], object] | None) -> None:
        self._link.on_output = check_callback(handler, "on_output")

    @property
    def on_connection_change(self) -> Callable[[ConnectionState], object] | None:
        """Hears, during waits, of each change of `connection_state`."""
        return self._link.on_connection_change

    @on_connection_change.setter
    def on_connection_change(self, handler: Callable[[ConnectionState], object] | None) -> None:
        self._link.on_connection_change = check_callback(handler, "on_connection_change")

    def record(self) -> AbstractContextManager[Recording]:
        """Records this thread's or task's calls in place of running them, for a `with` block.

        Other threads and tasks go on as usual. If the block fails, the recording is abandoned.
        """
        return record(self._link)

    def traffic(self) -> Traffic:
        return Traffic(*self._link.call("traffic"))

    def flush(self) -> None:
        """Starts queued work on its way now."""
        self._link.settle()
        self._link.call("flush")

    def cancel(self) -> None:
        """Stops all work at once, and frees the memory. Calls then fail until `reset`."""
        self._link.call("cancel")

    def _drain(self) -> Operation[None]:
        """Waits until the network has taken all that is queued, but not for it to run."""
        self._link.settle()
        yield from self._link.in_turn(partial(self._link.call, "flush"))
        yield from self._link.drain()

    def _ping(self) -> Operation[None]:
        """Waits for the server's worker, and for no device."""
        yield from self._link.request("ping")

    def _reset(self) -> Operation[None]:
        """Stops all work and frees all memory.

        Older tensors and recordings then fail with `DeviceLostError`. Modules, streams and events
        go on working, as if they were new.
        """
        self._link.printing.clear()
        yield from self._link.request("reset", overtakes=True)

    def _synchronize(self, device: Device | None = None) -> Operation[None]:
        """Waits for a device or, by default, for the current place."""
        yield from self.context(device)._synchronize()

    def _try_synchronize(self) -> Operation[bool]:
        """Waits for the current place. As in PaddleNLP, it gives False for cpu and ipu."""
        context = self.current_context()
        yield from context._synchronize()
        return context.place.type not in ("cpu", "ipu")

    def _allocate_tensor(
        self, tensor: Tensor, *, size: int = 0, dtype: DtypeLike | None = None
    ) -> Operation[None]:
        """Allocates without a context, which means on the CPU."""
        id_of(self._link, tensor, Tensor, "the tensor")
        yield from tensor._allocate(0, size, tensor.dtype if dtype is None else dtype)

    def _run(
        self,
        program: str | Program | bytes,
        *,
        device: Device | None = None,
        flags: Iterable[str] = (),
        args: Iterable[str] = (),
        stdin: str | bytes = b"",
        files: Mapping[str, str | bytes] | None = None,
        on_stdout: OutputHandler | None = None,
        on_stderr: OutputHandler | None = None,
        timeout: float = 600,
        memory_bytes: int = MEMORY_BYTES_MAX,
        checked: bool = False,
    ) -> Operation[RunResult]:
        """Runs a whole CUDA program, from its source or from `Context.build`, in a sandbox.

        It has a session of its own, so it cannot disturb this one's tensors. A crash of its host
        half is a status. A compile error, a device fault, a lost server and the timeout raise.

        flags: for a source, as in `Context.compile`.
        files: the only ones that it sees, by their relative paths.
        on_stdout, on_stderr: take its output, which else goes to `sys.stdout` and `sys.stderr`.
        memory_bytes: the most that its host half may have, and may add to its files. The default
            is what the engine allows: 16 GiB, or 4 GiB without 64-bit memory.
        checked: on cpu, a kernel's race or bad access is a fault that says where.
        """
        context = self.context(device)
        handlers = {
            "stdout": check_callback(on_stdout, "on_stdout") or print_output,
            "stderr": check_callback(on_stderr, "on_stderr")
            or partial(print_output, name="stderr"),
        }
        if isinstance(program, str):
            program = yield from context._build(program, flags=flags)
            if program.log:
                handlers["stderr"](program.log)
        elif flags:
            raise InvalidArgumentError("the program is built already, so give its flags to build()")
        place = context.place
        job = RunJob(
            program.bytes if isinstance(program, Program) else bytes_of(program, "the program"),
            "cpu" if place.type == "cpu" else f"{place.type}:{place.index}",
            check_arguments(args),
            bytes_of(stdin, "stdin"),
            check_files(files or {}),
            check_timeout_ms(timeout),
            check_integer(memory_bytes, "memory_bytes", 1, MEMORY_BYTES_MAX),
            bool(checked),
        )
        self.flush()
        return (yield from follow(self._link.start_run(job), handlers))

    run = blocking(_run)
    run_async = awaitable(_run)
    drain = blocking(_drain)
    drain_async = awaitable(_drain)
    ping = blocking(_ping)
    ping_async = awaitable(_ping)
    reset = blocking(_reset)
    reset_async = awaitable(_reset)
    synchronize = blocking(_synchronize)
    synchronize_async = awaitable(_synchronize)
    try_synchronize = blocking(_try_synchronize)
    try_synchronize_async = awaitable(_try_synchronize)
    allocate_tensor = blocking(_allocate_tensor)
    allocate_tensor_async = awaitable(_allocate_tensor)

    def close(self) -> None:
        """Abandons queued work and frees everything. Waits fail with `DisconnectedError`."""
        self._link.close()

    async def close_async(self) -> None:
        await self._link.close_async()

    def __enter__(self) -> "Session":
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    async def __aenter__(self) -> "Session":
        return self

    async def __aexit__(self, *exception: object) -> None:
        await self.close_async()

    def set_seed(self, seed: int) -> None:
        """Seeds every context's generator."""
        self._link.call("setEverySeed", check_seed(seed))

    def device_guard(self, device: Device) -> AbstractContextManager[None]:
        """Makes a device current for a `with` block."""
        return Guard(self.context(device))

    def stream_guard(self, stream: Stream) -> AbstractContextManager[None]:
        """Makes a stream and its place current for a `with` block."""
        id_of(self._link, stream, Stream, "the stream")
        return Guard(stream.context, stream)

    def create_tensor(self, dtype: DtypeLike | None, shape: Shape) -> Tensor:
        """A tensor without storage, for `allocate_tensor`. None is Paddle's undefined dtype."""
        link = self._link
        given = link.call("createTensor", dtype_value(dtype), *shape_arguments(shape))
        return Tensor(link, *given)

    def get_place_list(self, tensors: Iterable[Tensor]) -> list[Place]:
        """Each tensor's place, in order."""
        return [Place(*self._link.call("tensorPlace", handle)) for handle in self._ids(tensors)]

    def get_key_from_places(self, places: Iterable[Place]) -> str:
        """The places' texts, joined with commas."""
        listed = check_list(places, "the places")
        return str(self._link.call("placesKey", places_block(listed), len(listed))[0])

    def check_tensors_in_cuda_place(self, tensors: Iterable[Tensor]) -> bool:
        """Whether every tensor is on a CUDA or ROCm device, at any index. True for no tensors."""
        return self._are_all(tensors, "isInCudaPlace")

    def check_tensors_in_xpu_place(self, tensors: Iterable[Tensor]) -> bool:
        """The same for XPU devices."""
        return self._are_all(tensors, "isInXpuPlace")

    def check_tensors_in_custom_place(self, tensors: Iterable[Tensor], device_type: str) -> bool:
        """The same for the custom devices of exactly this type."""
        return self._are_all(tensors, "isInCustomPlace", text_block(device_type, "the type"))

    def __repr__(self) -> str:
        return f"<Session at {self.address}, {self.connection_state}>"

    def _repr_html_(self) -> str:
        return views.session_view(self)

    def _ids(self, tensors: Iterable[Tensor]) -> list[int]:
        listed = check_list(tensors, "the tensors")
        return [owned(self._link, tensor, Tensor, "each tensor")._number for tensor in listed]

    def _are_all(self, tensors: Iterable[Tensor], question: str, *arguments: Any) -> bool:
        # Every tensor is asked, so that one without storage fails wherever it stands.
        answers = [self._link.call(question, one, *arguments)[0] for one in self._ids(tensors)]
        return all(answers)
