"""`paddle.device.xpu`."""

from .._api.devices import Device
from .._api.stream import Event as Event
from .._api.stream import Stream as Stream
from ..errors import UnsupportedError
from ._family import Family

_xpus = Family("xpu")

current_stream = _xpus.current_stream
device_count = _xpus.device_count
empty_cache = _xpus.empty_cache
get_rng_state = _xpus.get_rng_state
manual_seed = _xpus.manual_seed
max_memory_allocated = _xpus.max_memory_allocated
max_memory_reserved = _xpus.max_memory_reserved
memory_allocated = _xpus.memory_allocated
memory_reserved = _xpus.memory_reserved
reset_max_memory_allocated = _xpus.reset_max_memory_allocated
reset_max_memory_reserved = _xpus.reset_max_memory_reserved
set_rng_state = _xpus.set_rng_state
synchronize = _xpus.synchronize


def memory_total(device: Device | None = None) -> int:
    """The device's whole memory, in bytes."""
    return _xpus.context(device).properties.total_memory


def memory_used(device: Device | None = None) -> int:
    """What all of the device's users hold, in bytes."""
    context = _xpus.context(device)
    stats = context.memory_stats()
    if not stats.device_free:
        raise UnsupportedError(
            f"the runtime of {context.place} does not tell its free memory; memory_reserved() "
            "gives this session's share"
        )
    return stats.device_total - stats.device_free


def set_debug_level(level: int = 0) -> None:
    """Only 0, for none, is taken."""
    if level != 0:
        raise UnsupportedError("the debug levels are of Paddle's operators, which are not here")
