from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, NoReturn

from .._arrays.dtypes import dtype_of_value
from .._core.checks import UINT32_MAX, check_integer, mistyped, text_block
from .._core.resource import Resource
from .._display import views
from ..errors import InvalidArgumentError, PlacewireError
from .arguments import ArgumentPacker
from .stream import Stream, stream_id
from .tensor import Tensor

if TYPE_CHECKING:
    from .context import Context

Dimensions = int | Sequence[int]
"""A count along x, or one to three counts along x, y and z."""


@dataclass(frozen=True)
class KernelParameter:
    name: str
    """May be empty."""
    type: str
    """Such as "const float *"."""
    dtype: str | None
    """Of a number, or of what a pointer, vector or array holds."""
    is_pointer: bool
    nbytes: int

    def __str__(self) -> str:
        gap = "" if self.type.endswith("*") or not self.name else " "
        return f"{self.type}{gap}{self.name}"


class Module(Resource):
    """Compiled source, from `Context.compile`."""

    _release = "freeModule"

    def __init__(self, context: "Context", handle: int, can_print: bool) -> None:
        super().__init__(context._link, handle)
        self.context = context
        self._can_print = can_print

    @property
    def log(self) -> str:
        """The compiler's warnings."""
        return str(self._link.call("moduleLog", self._id)[0])

    @property
    def kernel_names(self) -> list[str]:
        return self._link.call("kernelNames", self._id)

    @property
    def global_names(self) -> list[str]:
        """The names of its `__device__` and `__constant__` variables."""
        return self._link.call("globalNames", self._id)

    def get_global(self, name: str) -> Tensor:
        """Such a variable, with the dtype and shape of its type, or else of its bytes."""
        text = text_block(name, "the variable's name")
        return Tensor(self._link, *self._link.call("findGlobal", self._id, text))

    def kernel(self, name: str) -> "Kernel":
        """Finds a kernel by its name in the source or in `kernels`.

        Namespaces may be left out while that leaves one kernel.
        """
        (index,) = self._link.call("findKernel", self._id, text_block(name, "the kernel's name"))
        return Kernel(self, name, index)

    def _kernels(self) -> list["Kernel"]:
        return [Kernel(self, name, index) for index, name in enumerate(self.kernel_names)]

    def __repr__(self) -> str:
        try:
            return (
                f"<Module on {self.context.place}: {', '.join(self.kernel_names) or 'no kernels'}>"
            )
        except PlacewireError as error:
            return f"<Module, unusable: {error}>"

    def _repr_html_(self) -> str:
        return views.module_view(self)


def _counts(dimensions: Dimensions, what: str) -> list[int]:
    counts = dimensions if isinstance(dimensions, Sequence) else [dimensions]
    if not 1 <= len(counts) <= 3:
        raise mistyped(what, "a count, or one to three of them", dimensions)
    return [check_integer(count, what, 0, UINT32_MAX) for count in counts] + [1] * (3 - len(counts))


class Kernel:
    """A function of a module. `kernel[grid, block](arguments)` launches it."""

    def __init__(self, module: Module, name: str, index: int) -> None:
        self.module = module
        self.name = name
        self._index = index

    @property
    def parameters(self) -> list[KernelParameter]:
        return [self._parameter(position) for position in range(self._describe()[0])]

    @property
    def registers(self) -> int:
        """For each thread. This and the next three are zero if the runtime cannot tell."""
        return self._describe()[1]

    @property
    def static_shared_bytes(self) -> int:
        return self._describe()[2]

    @property
    def local_bytes(self) -> int:
        """For each thread."""
        return self._describe()[3]

    @property
    def max_threads_per_block(self) -> int:
        return self._describe()[4]

    def launch(
        self,
        grid: Dimensions,
        block: Dimensions,
        *arguments: Any,
        shared_bytes: int = 0,
        stream: Stream | None = None,
    ) -> None:
        """Queues a launch. Each argument is converted to the type that the kernel declares.

        A pointer takes a tensor of its element's dtype, or None. A struct, vector or array takes a
        dict, a NumPy record or a ctypes structure by name, a list or an array in order, or bytes.
        If the device refuses the grid or the block, the next wait fails with `LaunchError`.
        """
        link = self.module._link
        link.queue(
            "launch",
            self.module._id,
            self._index,
            *_counts(grid, "the grid"),
            *_counts(block, "the block"),
            check_integer(shared_bytes, "shared_bytes", 0, UINT32_MAX),
            stream_id(link, stream),
            ArgumentPacker(link, self.name, self._pointer_type).pack(arguments),
            len(arguments),
        )
        if self.module._can_print:
            link.printing.add(self.module.context._id)

    def __getitem__(self, configuration: tuple[Any, ...]) -> Callable[..., None]:
        """Takes what CUDA's <<<...>>> does: grid, block, and optionally shared bytes and stream."""
        if not isinstance(configuration, tuple) or not 2 <= len(configuration) <= 4:
            expected = "[grid, block], and optionally shared bytes and a stream"
            raise mistyped(f"the configuration of {self.name}", expected, configuration)
        grid, block, *more = configuration
        options = dict(zip(("shared_bytes", "stream"), more, strict=False))
        return partial(self.launch, grid, block, **options)

    def __call__(self, *arguments: object) -> NoReturn:
        raise InvalidArgumentError(
            f"a launch needs a grid and a block, as in {self.name}[blocks, threads](...)"
        )

    def __repr__(self) -> str:
        try:
            return f"<Kernel {self._signature()} on {self.module.context.place}>"
        except PlacewireError as error:
            return f"<Kernel {self.name}, unusable: {error}>"

    def _repr_html_(self) -> str:
        return views.kernel_view(self)

    def _signature(self) -> str:
        return f"{self.name}({', '.join(map(str, self.parameters))})"

    def _describe(self) -> list[int]:
        return self.module._link.call("describeKernel", self.module._id, self._index)

    def _pointer_type(self, position: int) -> str:
        parameter = self._parameter(position) if position < self._describe()[0] else None
        return parameter.type if parameter and parameter.is_pointer else ""

    def _parameter(self, position: int) -> KernelParameter:
        link = self.module._link
        given = link.call("describeParameter", self.module._id, self._index, position)
        name, type_name, dtype, is_pointer, nbytes = given
        return KernelParameter(name, type_name, dtype_of_value(dtype), bool(is_pointer), nbytes)
