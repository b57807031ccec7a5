"""`paddle.device.cuda`. On a server without a GPU it acts on `cpu`, which runs CUDA too."""

from typing import NoReturn

from .._api.devices import Device
from .._api.guard import stream_guard as stream_guard
from .._api.stream import Event as Event
from .._api.stream import Stream as Stream
from .._display.views import size_text
from ..errors import UnsupportedError
from ._family import Family

_gpus = Family("gpu", stand_in="cpu")

current_stream = _gpus.current_stream
device_count = _gpus.device_count
empty_cache = _gpus.empty_cache
get_device_capability = _gpus.get_device_capability
get_device_name = _gpus.get_device_name
get_device_properties = _gpus.get_device_properties
get_rng_state = _gpus.get_rng_state
manual_seed = _gpus.manual_seed
max_memory_allocated = _gpus.max_memory_allocated
max_memory_reserved = _gpus.max_memory_reserved
memory_allocated = _gpus.memory_allocated
memory_reserved = _gpus.memory_reserved
reset_max_memory_allocated = _gpus.reset_max_memory_allocated
reset_max_memory_reserved = _gpus.reset_max_memory_reserved
set_rng_state = _gpus.set_rng_state
synchronize = _gpus.synchronize


def memory_summary(device: Device | None = None) -> None:
    """Prints what the session holds on a device."""
    context = _gpus.context(device)
    stats = context.memory_stats()
    print(f"Memory on {context.place}")
    print(f"  allocated  {size_text(stats.allocated)}, at most {size_text(stats.peak_allocated)}")
    print(f"  reserved   {size_text(stats.reserved)}, at most {size_text(stats.peak_reserved)}")
    if stats.device_free:
        print(f"  free       {size_text(stats.device_free)} of {size_text(stats.device_total)}")


def _refuse_vmm(device: Device | None = None) -> NoReturn:
    raise UnsupportedError(
        "the vmm functions look into Paddle's own allocator, which the server does not use; see "
        "memory_summary() and empty_cache()"
    )


vmm_all_block_info = vmm_compact = vmm_free_block_info = vmm_max_free_size = _refuse_vmm
