"""`paddle.device`, for the devices of the default session.

That is the latest session connected, or else one opened from PLACEWIRE_URL. A `device` argument is
a string, an index, a place or a context, and by default the current place.
"""

import sys
from types import ModuleType
from typing import NoReturn, overload

from .._api.connect import default_session
from .._api.devices import Device
from .._api.guard import Guard
from .._api.guard import stream_guard as stream_guard
from .._api.place import DeviceProperties, Place
from .._api.stream import Event as Event
from .._api.stream import Stream as Stream
from .._api.tensor import Tensor
from .._core.checks import check_instance
from ..errors import UnsupportedError
from . import cuda as cuda
from . import xpu as xpu

# Selection


def set_device(device: Device) -> Place:
    """Makes a place this thread's current one, and returns it. A failure changes nothing."""
    return default_session().set_device(device.strip() if isinstance(device, str) else device)


@overload
def get_device(input: None = None) -> str: ...


@overload
def get_device(input: Tensor) -> int: ...


def get_device(input: Tensor | None = None) -> str | int:
    """The current place as a string, or the index of a tensor's device, which is -1 on the CPU."""
    if input is None:
        return default_session().get_device()
    place = check_instance(input, Tensor, "the input").place
    return -1 if place.type == "cpu" else place.index


def current_device() -> int:
    """The index of the current place."""
    return default_session().get_place().index


def get_default_device() -> str:
    """Like `get_device`, with "gpu" spelt "cuda"."""
    place = default_session().get_place()
    return f"cuda:{place.index}" if place.type == "gpu" else get_device()


def set_default_device(device: Device) -> None:
    set_device(device)


class device_guard(Guard):
    """Makes a device current for a `with` block."""

    def __init__(self, device: Device | None = None) -> None:
        super().__init__(default_session().context(device))


device = device_guard


def get_device_module(device: Device | None = None) -> ModuleType:
    """This module, which serves every family of devices."""
    default_session().context(device)
    return sys.modules[__name__]


# Discovery


def get_all_device_type() -> list[str]:
    return default_session().get_all_device_type()


def get_all_custom_device_type() -> list[str]:
    return default_session().get_all_custom_device_type()


def get_available_device() -> list[str]:
    return default_session().get_available_device()


def get_available_custom_device() -> list[str]:
    return default_session().get_available_custom_device()


def device_count() -> int:
    """The devices of the family that the default place is sought in."""
    return default_session().device_count()


def is_available() -> bool:
    return default_session().is_available()


def is_compiled_with_cuda() -> bool:
    """Whether the server loaded CUDA or ROCm, with or without devices. The next ones are alike."""
    return default_session().is_compiled_with_cuda()


def is_compiled_with_rocm() -> bool:
    return default_session().is_compiled_with_rocm()


def is_compiled_with_xpu() -> bool:
    return default_session().is_compiled_with_xpu()


def is_compiled_with_npu() -> bool:
    return default_session().is_compiled_with_npu()


def is_compiled_with_mlu() -> bool:
    return default_session().is_compiled_with_mlu()


def is_compiled_with_ipu() -> bool:
    return default_session().is_compiled_with_ipu()


def is_compiled_with_cinn() -> bool:
    return default_session().is_compiled_with_cinn()


def is_compiled_with_distribute() -> bool:
    return default_session().is_compiled_with_distribute()


def is_compiled_with_custom_device(device_type: str) -> bool:
    return default_session().is_compiled_with_custom_device(device_type)


def get_cudnn_version() -> int | None:
    return default_session().get_cudnn_version()


def is_bf16_supported(including_emulation: bool = True) -> bool:
    """Every place stores bfloat16. NVIDIA's GPUs compute with it natively from capability 8."""
    properties = get_device_properties()
    return including_emulation or (properties.backend == "cuda" and properties.major >= 8)


def get_device_properties(device: Device | None = None) -> DeviceProperties:
    return default_session().get_device_properties(device)


def get_device_name(device: Device | None = None) -> str:
    return default_session().get_device_name(device)


def get_device_capability(device: Device | None = None) -> tuple[int, int]:
    return default_session().get_device_capability(device)


# Places


def CPUPlace() -> Place:
    return default_session().cpu_place()


def CUDAPlace(dev_id: int) -> Place:
    return default_session().cuda_place(dev_id)


def CUDAPinnedPlace() -> Place:
    return default_session().cuda_pinned_place()


def XPUPlace(dev_id: int) -> Place:
    return default_session().xpu_place(dev_id)


def NPUPlace(dev_id: int) -> Place:
    return default_session().npu_place(dev_id)


def MLUPlace(dev_id: int) -> Place:
    return default_session().mlu_place(dev_id)


def IPUPlace() -> Place:
    return default_session().ipu_place()


def CustomPlace(device_type: str, dev_id: int) -> Place:
    return default_session().make_place(device_type, dev_id)


# PaddleNLP


def get_preferred_device() -> str:
    """PaddleNLP's `get_device`, which describes the server and not the current place."""
    return default_session().get_preferred_device()


def get_device_and_mapping() -> tuple[str, dict[str, bool]]:
    return get_preferred_device(), default_session().get_device_mapping()


def try_synchronize() -> bool:
    """PaddleNLP's `synchronize`. It waits for the current place, and is False on cpu and ipu."""
    return default_session().try_synchronize()


# Streams


def synchronize(device: Device | None = None) -> None:
    default_session().synchronize(device)


def current_stream(device: Device | None = None) -> Stream:
    return default_session().context(device).current_stream()


def set_stream(stream: Stream) -> Stream:
    """Makes a stream this thread's current one on its device, and returns the one that was."""
    return check_instance(stream, Stream, "the stream").make_current()


stream = StreamContext = stream_guard


def is_current_stream_capturing() -> bool:
    """Whether this thread or task has a recording open."""
    return default_session()._link.recording is not None


def get_stream_from_external(data_ptr: int, device: Device | None = None) -> NoReturn:
    raise UnsupportedError("a stream of this process means nothing to the server")


# Memory, in bytes


def memory_allocated(device: Device | None = None) -> int:
    return default_session().context(device).memory_stats().allocated


def memory_reserved(device: Device | None = None) -> int:
    return default_session().context(device).memory_stats().reserved


def max_memory_allocated(device: Device | None = None) -> int:
    return default_session().context(device).memory_stats().peak_allocated


def max_memory_reserved(device: Device | None = None) -> int:
    return default_session().context(device).memory_stats().peak_reserved


def reset_max_memory_allocated(device: Device | None = None) -> None:
    default_session().context(device).reset_peaks("allocated")


def reset_max_memory_reserved(device: Device | None = None) -> None:
    default_session().context(device).reset_peaks("reserved")


def reset_peak_memory_stats(device: Device | None = None) -> None:
    default_session().context(device).reset_peaks()


def empty_cache() -> None:
    default_session().current_context().empty_cache()


def ipc_collect() -> None:
    """Has nothing to do, because no memory leaves its session."""


# Random numbers


def manual_seed(seed: int) -> None:
    """Seeds the current place's generator."""
    default_session().current_context().set_seed(seed)


def manual_seed_all(seed: int) -> None:
    default_session().set_seed(seed)


def get_rng_state(device: Device | None = None) -> bytes:
    return default_session().context(device).get_generator_state()


def set_rng_state(new_state: bytes, device: Device | None = None) -> None:
    default_session().context(device).set_generator_state(new_state)
