from .._core.checks import (
    INT32_MAX,
    check_instance,
    check_int32,
    check_integer,
    mistyped,
    text_block,
)
from .._core.link import Link
from .._core.resource import foreign_error
from .._core.scope import Scope
from .context import Context
from .place import DeviceProperties, Place, places_block

Device = str | int | Place | Context
"""A device string ("cpu", "gpu", "cuda:1", a plugin's "type:0"), an index within the current
place's type, a place or a context. A bare name takes its index from `FLAGS_selected_<type>s`."""


class Devices:
    """The part of a session that finds and selects devices. All of it is answered locally."""

    def __init__(self, link: Link) -> None:
        self._link = link
        # The link holds them only weakly.
        self._contexts: set[Context] = set()

    def get_all_device_type(self) -> list[str]:
        """Such as `["cpu", "gpu"]`. A type may have no device."""
        return self._link.call("deviceTypes", False)

    def get_all_custom_device_type(self) -> list[str]:
        """The types of plugins, and npu, mlu and opencl."""
        return self._link.call("deviceTypes", True)

    def get_available_device(self) -> list[str]:
        """Such as `["cpu", "gpu:0"]`."""
        return self._link.call("availableDevices", False)

    def get_available_custom_device(self) -> list[str]:
        """The devices of the custom types."""
        return self._link.call("availableDevices", True)

    def is_compiled_with(self, name: str) -> bool:
        """Whether the server loaded a runtime, with or without devices."""
        return bool(self._link.call("isCompiledWith", text_block(name, "the name"))[0])

    def is_compiled_with_cuda(self) -> bool:
        """True for ROCm too, as in Paddle."""
        return self.is_compiled_with("cuda")

    def is_compiled_with_rocm(self) -> bool:
        return self.is_compiled_with("rocm")

    def is_compiled_with_xpu(self) -> bool:
        return self.is_compiled_with("xpu")

    def is_compiled_with_npu(self) -> bool:
        return self.is_compiled_with("npu")

    def is_compiled_with_mlu(self) -> bool:
        return self.is_compiled_with("mlu")

    def is_compiled_with_ipu(self) -> bool:
        return self.is_compiled_with("ipu")

    def is_compiled_with_cinn(self) -> bool:
        return self.is_compiled_with("cinn")

    def is_compiled_with_distribute(self) -> bool:
        return self.is_compiled_with("distribute")

    def is_compiled_with_custom_device(self, device_type: str) -> bool:
        """Takes a plugin's exact type, or "npu", "mlu" or "opencl"."""
        name = text_block(device_type, "the type")
        return bool(self._link.call("isCompiledWithCustomDevice", name)[0])

    def get_cudnn_version(self) -> int | None:
        """The version of cuDNN or MIOpen, or None without either."""
        return self._link.call("cudnnVersion")[0] or None

    def device_count(self, device_type: str | None = None) -> int:
        """The devices of a type, or of the family that the default place is sought in."""
        name = None if device_type is None else text_block(device_type, "the type")
        return int(self._link.call("deviceCount", name)[0])

    def is_available(self, device_type: str | None = None) -> bool:
        """Whether that count is above zero."""
        return self.device_count(device_type) > 0

    def get_preferred_device(self) -> str:
        """PaddleNLP's `get_device`: the first true name of the mapping, whatever is current."""
        return str(self._link.call("preferredDevice")[0])

    def get_device_mapping(self) -> dict[str, bool]:
        """PaddleNLP's view of a server."""
        _, *flags = self._link.call("preferredDevice")
        return dict(zip(("gpu", "xpu", "rocm", "npu", "cpu"), map(bool, flags), strict=True))

    def make_place(self, device_type: str, index: int = 0) -> Place:
        """Builds a place that the server has, of any type, without making it current."""
        name = text_block(device_type, "the type")
        return Place(*self._link.call("makePlace", name, check_int32(index, "the index")))

    def cpu_place(self) -> Place:
        return self.make_place("cpu")

    def cuda_place(self, index: int = 0) -> Place:
        return self.make_place("gpu", index)

    def cuda_pinned_place(self) -> Place:
        return self.make_place("gpu_pinned")

    def xpu_place(self, index: int = 0) -> Place:
        return self.make_place("xpu", index)

    def npu_place(self, index: int = 0) -> Place:
        return self.make_place("npu", index)

    def mlu_place(self, index: int = 0) -> Place:
        return self.make_place("mlu", index)

    def ipu_place(self) -> Place:
        return self.make_place("ipu")

    def parse_device(self, device: str) -> Place:
        """The place that a device string names."""
        return self.context(check_instance(device, str, "the device")).place

    def get_default_place(self) -> Place:
        """The selected device of the first loaded family among gpu, xpu, npu, mlu and plugins."""
        return Place(*self._link.call("defaultPlace"))

    def get_place(self) -> Place:
        """The current place. Until one is set it is the default place."""
        return self.current_context().place

    def get_device(self) -> str:
        """The current place as a device string: "cpu", "gpu:0"."""
        place = self.get_place()
        if place.type == "ipu":
            return f"ipus:{{0-{self.device_count('ipu') - 1}}}"
        return "cpu" if place.type == "cpu" else f"{place.type}:{place.index}"

    def set_device(self, device: Device) -> Place:
        """Makes a place this thread's current one, and returns it. A failure changes nothing."""
        context = self.context(device)
        self._link.scopes.choose(Scope(context._id, {}))
        return context.place

    def context(self, device: Device | None = None) -> Context:
        """The context of a device or, by default, of the current place."""
        link = self._link
        if isinstance(device, Context):
            if device._link is not link:
                raise foreign_error(device._link, "the context")
            return device
        if hasattr(device, "__index__"):
            index = check_integer(device, "the device index", 0, INT32_MAX)
            device = self.make_place(self.get_place().type, index)
        if isinstance(device, Place):
            (number,) = link.call("placeContext", places_block([device]))
        elif isinstance(device, str):
            (number,) = link.call("namedContext", text_block(device, "the device"))
        elif device is None:
            # The core's own current place is never changed from the default one.
            link.check_usable()
            number = link.scopes.current().place or link.call("namedContext", None)[0]
        else:
            raise mistyped("the device", "a string, an index, a Place or a Context", device)
        context = Context._of(link, number)
        self._contexts.add(context)
        return context

    def current_context(self) -> Context:
        return self.context()

    def get_device_properties(self, device: Device | None = None) -> DeviceProperties:
        return self.context(device).properties

    def get_device_name(self, device: Device | None = None) -> str:
        return self.context(device).properties.name

    def get_device_capability(self, device: Device | None = None) -> tuple[int, int]:
        properties = self.context(device).properties
        return properties.major, properties.minor
