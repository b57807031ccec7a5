"""placewire.device, on a server with two XPUs and OpenCL."""

import io
import os
from contextlib import redirect_stdout

from harness import invalid, raises

import placewire
from placewire import device

# The first outputs of Paddle's generator for the seed 42.
SEQUENCE_OF_42 = [15673539002298030186, 15265596833508273048]


def test_discovery():
    assert device.get_all_device_type() == ["cpu", "xpu", "opencl"]
    assert device.get_all_custom_device_type() == ["opencl"]
    assert device.get_available_device()[:3] == ["cpu", "xpu:0", "xpu:1"]
    assert device.get_available_custom_device()[0] == "opencl:0"
    assert (device.device_count(), device.is_available()) == (2, True)
    assert device.is_compiled_with_xpu() and device.is_compiled_with_custom_device("opencl")
    for name in ("cuda", "rocm", "npu", "mlu", "ipu", "cinn", "distribute"):
        assert getattr(device, f"is_compiled_with_{name}")() is False
    assert device.get_cudnn_version() is None
    mapping = {"gpu": False, "xpu": True, "rocm": False, "npu": False, "cpu": True}
    assert device.get_device_and_mapping() == ("xpu", mapping)
    properties = device.get_device_properties("cpu")
    assert (properties.backend, properties.warp_size, len(properties.max_grid)) == ("cpu", 32, 3)
    assert device.get_device_name("cpu") == properties.name
    assert device.get_device_capability("cpu") == (properties.major, properties.minor)
    assert device.is_bf16_supported() and not device.is_bf16_supported(including_emulation=False)
    assert device.get_device_module("xpu") is device


def test_selection(session):
    assert device.get_device() == device.get_default_device() == "xpu:0"
    assert str(device.set_device(1)) == "Place(xpu:1)" and device.current_device() == 1
    assert device.get_device(session.current_context().zeros("int8", 1)) == 1
    for bad, code in [
        ("gpu", "backend_unavailable"),
        ("xpu:2", "no_such_device"),
        ("xpu:one", "invalid_argument"),
        (1.5, "invalid_argument"),
    ]:
        with raises(code) as caught:
            device.set_device(bad)
        assert isinstance(caught.error, ValueError) and device.get_device() == "xpu:1"
    device.set_default_device(device.CPUPlace())
    assert device.get_device(session.current_context().zeros("int8", 1)) == -1
    assert device.try_synchronize() is False
    assert session.get_default_place() == device.set_device(" xpu ")
    assert device.try_synchronize() is True


def test_a_bare_name_reads_the_environment(session):
    os.environ["FLAGS_selected_xpus"] = "1,0"  # noqa: SIM112
    try:
        assert session.parse_device("xpu").index == 1
    finally:
        del os.environ["FLAGS_selected_xpus"]  # noqa: SIM112


def test_places():
    first, second = device.XPUPlace(0), device.XPUPlace(1)
    assert first != second and first.same_class(second) and not first.same_class(device.CPUPlace())
    assert len({first, device.XPUPlace(0), device.CustomPlace("opencl", 0)}) == 2
    with raises("backend_unavailable"):
        device.CUDAPlace(0)


def test_guards_restore_after_a_failure():
    guard, stream = device.device_guard("cpu"), device.Stream("xpu:1", priority=1)
    with invalid("dtype"), guard, device.device("xpu:1"), guard:
        assert device.get_device() == "cpu"
        placewire.default_session().current_context().zeros("nothing", 1)
    assert device.get_device() == "xpu:0"
    with device.stream_guard(stream), device.stream(None):
        assert device.current_stream() is stream and device.get_device() == "xpu:1"
    assert device.current_stream("xpu:1") is not stream and device.get_device() == "xpu:0"


def test_streams_and_events(cpu):
    device.set_device("cpu")
    first, second = device.Stream(), device.Stream()
    assert device.set_stream(first) is cpu.default_stream
    assert isinstance(cpu.default_stream, device.Stream) and first.device == cpu.place
    start, end = device.Event(enable_timing=True), device.Event(True)
    tensor = cpu.zeros("int32", 1 << 20)
    start.record()
    tensor.fill(3)
    second.wait_event(first.record_event(end))
    first.wait_stream(second)
    assert tensor[-1:].tolist(stream=second) == [3]
    end.synchronize()
    first.synchronize()
    device.synchronize()
    assert start.elapsed_time(end) > 0 and end.query() and first.query()
    with raises("unsupported"):
        device.Event(interprocess=True)
    with invalid("the event must be of type Event"):
        first.wait_event(second)


def test_memory_statistics(session):
    tensor = session.current_context().zeros("uint8", 1 << 20)
    assert device.memory_reserved() >= device.memory_allocated() == 1 << 20
    assert device.memory_allocated("xpu:1") == 0
    tensor.free()
    device.synchronize()
    device.empty_cache()
    assert device.max_memory_allocated() == 1 << 20
    device.reset_max_memory_allocated()
    assert device.max_memory_allocated() == 0 < device.max_memory_reserved()
    device.reset_peak_memory_stats()
    assert device.max_memory_reserved() == device.memory_reserved() == 0


def test_generators(session, cpu):
    device.manual_seed_all(42)
    state = device.get_rng_state("cpu")
    assert [cpu.random64(), cpu.random64()] == SEQUENCE_OF_42
    device.manual_seed(2**64 - 1)
    assert session.current_context().get_seed() == 2**64 - 1
    device.set_rng_state(state)
    assert session.current_context().random64() == SEQUENCE_OF_42[0]
    with invalid("2520 bytes, not 1"):
        device.set_rng_state(b"x")
    with invalid("the seed"):
        device.manual_seed(-1)


def test_the_default_session(session):
    with placewire.connect() as latest:
        assert placewire.default_session() is latest
    assert placewire.default_session() is session
    session.close()
    with placewire.default_session() as opened:
        assert opened is not session and device.get_device() == "xpu:0"


def test_the_xpu_submodule(session):
    from placewire.device import xpu

    device.set_device("cpu")
    tensor = session.context("xpu:1").zeros("uint8", 1 << 20)
    assert (xpu.device_count(), xpu.memory_allocated()) == (2, 0)
    for second in (1, "xpu:1", device.XPUPlace(1)):
        assert xpu.memory_reserved(second) >= xpu.memory_allocated(second) == 1 << 20
    assert xpu.current_stream(1) is tensor.context.default_stream
    assert xpu.memory_total(1) == tensor.context.properties.total_memory > 0
    tensor.free()
    xpu.synchronize(1)
    xpu.empty_cache()
    device.set_device("xpu:1")
    assert xpu.max_memory_allocated() == 1 << 20 <= xpu.max_memory_reserved()
    xpu.reset_max_memory_allocated()
    xpu.reset_max_memory_reserved()
    assert xpu.max_memory_allocated() == xpu.max_memory_reserved() == 0
    with invalid(r"Place\(cpu\) is not of the type xpu"):
        xpu.synchronize("cpu")
    with raises("no_such_device"):
        xpu.synchronize(2)
    xpu.set_debug_level(0)
    with raises("unsupported", "debug levels"):
        xpu.set_debug_level(1)


def test_the_cuda_submodule_acts_on_cpu_without_a_gpu(cpu):
    cuda = device.cuda
    with cpu.zeros("uint8", 1 << 20):
        cuda.synchronize()
        assert cuda.memory_allocated() == cuda.memory_allocated(0) == 1 << 20
        with redirect_stdout(io.StringIO()) as summary:
            cuda.memory_summary()
        assert "Place(cpu)\n  allocated  1 MiB" in summary.getvalue()
    assert (cuda.device_count(), cuda.get_device_capability()) == (0, (8, 0))
    assert cuda.get_device_name() == cuda.get_device_properties().name == cpu.properties.name
    with cuda.stream_guard(stream := cuda.Stream("cpu")):
        assert cuda.current_stream() is stream
    cuda.manual_seed(42)
    cuda.set_rng_state(cuda.get_rng_state())
    assert cpu.random64() == SEQUENCE_OF_42[0]
    for absent in (1, "gpu:0"):
        with raises("backend_unavailable"):
            cuda.synchronize(absent)
    with raises("unsupported", "Paddle's own allocator"):
        cuda.vmm_compact()
