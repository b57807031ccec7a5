from dataclasses import dataclass

from .._api.connect import default_session
from .._api.context import Context
from .._api.devices import Device
from .._api.place import DeviceProperties
from .._api.stream import Stream
from .._core.checks import INT32_MAX, check_integer
from ..errors import InvalidArgumentError


@dataclass(frozen=True)
class Family:
    """What Paddle's submodules have in common, for the default session's devices of one type."""

    type: str
    stand_in: str | None = None
    """The device that serves as the first where the server has none of the type."""

    def context(self, device: Device | None = None) -> Context:
        """An index counts within the family. The default is the current place, if it is of it."""
        session = default_session()
        own_type = self.stand_in if self.stand_in and not self.device_count() else self.type
        if hasattr(device, "__index__"):
            index = check_integer(device, "the device index", 0, INT32_MAX)
            device = session.make_place(own_type if index == 0 else self.type, index)
        elif device is None and session.get_place().type != own_type:
            device = own_type
        context = session.context(device)
        if context.place.type != own_type:
            raise InvalidArgumentError(
                f"{context.place} is not of the type {self.type}; placewire.device's own "
                "functions take any place"
            )
        return context

    def device_count(self) -> int:
        """Zero where the server lacks the runtime."""
        return default_session().device_count(self.type)

    def synchronize(self, device: Device | None = None) -> None:
        self.context(device).synchronize()

    def current_stream(self, device: Device | None = None) -> Stream:
        return self.context(device).current_stream()

    def get_device_properties(self, device: Device | None = None) -> DeviceProperties:
        return self.context(device).properties

    def get_device_name(self, device: Device | None = None) -> str:
        return self.context(device).properties.name

    def get_device_capability(self, device: Device | None = None) -> tuple[int, int]:
        properties = self.context(device).properties
        return properties.major, properties.minor

    def memory_allocated(self, device: Device | None = None) -> int:
        return self.context(device).memory_stats().allocated

    def memory_reserved(self, device: Device | None = None) -> int:
        return self.context(device).memory_stats().reserved

    def max_memory_allocated(self, device: Device | None = None) -> int:
        return self.context(device).memory_stats().peak_allocated

    def max_memory_reserved(self, device: Device | None = None) -> int:
        return self.context(device).memory_stats().peak_reserved

    def reset_max_memory_allocated(self, device: Device | None = None) -> None:
        self.context(device).reset_peaks("allocated")

    def reset_max_memory_reserved(self, device: Device | None = None) -> None:
        self.context(device).reset_peaks("reserved")

    def empty_cache(self) -> None:
        """On each device of the family that the session has used."""
        own_type = self.context().place.type
        for context in list(default_session()._contexts):
            if context.place.type == own_type:
                context.empty_cache()

    def manual_seed(self, seed: int) -> None:
        self.context().set_seed(seed)

    def get_rng_state(self, device: Device | None = None) -> bytes:
        return self.context(device).get_generator_state()

    def set_rng_state(self, new_state: bytes, device: Device | None = None) -> None:
        self.context(device).set_generator_state(new_state)
