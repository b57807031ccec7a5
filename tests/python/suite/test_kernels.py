import array
import struct

from harness import invalid, raises

import placewire


async def test_saxpy_costs_one_wait(session, cpu, kernels):
    waits = session.traffic().waits
    x, y = cpu.array([1, 2, 3], "float32"), cpu.zeros("float32", [3])
    kernels.kernel("saxpy")[1, 32](3, 2.5, x, y)
    kernels.kernel("saxpy").launch(1, 32, 2, 1, x, y)
    assert await y.tolist_async() == [3.5, 7, 7.5]
    assert session.traffic().waits == waits + 1


def test_launch_geometry(cpu, kernels):
    out, stream = cpu.zeros("int32", 2), cpu.create_stream()
    kernels.kernel("geometry")[(2, 3), [4, 5, 6], 4, stream](out)
    assert out.tolist(stream=stream) == [231, 456]


def test_structs_by_name_in_order_and_as_bytes(cpu, kernels):
    values, shift = cpu.zeros("float32", 3), kernels.kernel("shift")[1, 4]
    shift({"count": 3, "data": values}, {"x": 1, "y": 1})
    shift((values, 2), [2, 5])
    shift([values[:1], 1], struct.pack("ff", 10, 10))
    assert values.tolist() == [111, 11, 1]


def test_64_bit_arguments(cpu, kernels):
    out = cpu.zeros("int64", 3)
    kernels.kernel("extremes")[1, 1](-(2**63), 2**64 - 1, True, None, out)
    assert out.tolist() == [-(2**63), 2**63 - 1, 11]


def test_numpy_scalars_as_arguments(cpu, kernels, np):
    out = cpu.zeros("int64", 3).fill(np.int8(1))
    launch = kernels.kernel("extremes")[np.int64(1), np.int32(1)]
    launch(np.array(-5, ">i2"), np.uint64(2**64 - 1), np.bool_(True), None, out)
    assert out.tolist() == [-5, 2**63 - 1, 11]
    values = cpu.zeros("float32", 1)
    kernels.kernel("shift")[1, 1]((values, np.uint8(1)), np.array((2, 3), "f4,f4")[()])
    kernels.kernel("saxpy")[1, 1](1, np.float16(0.5), values, values)
    assert values.tolist() == [9]
    with invalid(r"argument 3 of saxpy is an array on this computer.*context\.array"):
        kernels.kernel("saxpy")[1, 1](1, 1, np.zeros(1, "float32"), values)


def test_bad_launches_are_named(cpu, kernels):
    saxpy, x = kernels.kernel("saxpy"), cpu.zeros("float32", 1)
    endless = []
    endless.append(endless)
    for arguments, cause in [
        ((1, 1, x), "4 arguments"),
        ((1.5, 1, x, x), "1.5 is not an integer"),
        ((2**64, 1, x, x), "argument 1 of saxpy must be"),
        ((1, "2", x, x), "argument 2 of saxpy must be.*'2'"),
        ((1, 1, array.array("f", [1]), x), "array on this computer"),
        ((1, 1, x.view("int32"), x), "int32, and must be float32"),
        ((1, {"a": [object()]}, x, x), "argument 2 of saxpy: member a: element 0"),
        ((endless, 1, x, x), "nested too deeply"),
    ]:
        with invalid(cause):
            saxpy[1, 1](*arguments)
    with invalid(r"saxpy\[blocks, threads\]"):
        saxpy(1, 1, x, x)
    with invalid(r"\[grid, block\]"):
        saxpy[1]
    with invalid("the grid must be an integer, not 2.0"):
        saxpy[2.0, 1](1, 1, x, x)
    with raises("launch_error"):
        saxpy[1, 100_000](1, 1, x, x)
        cpu.synchronize()


def test_a_module_describes_itself(cpu, kernels):
    assert "saxpy" in kernels.kernel_names and kernels.global_names == ["table"]
    saxpy = kernels.kernel("saxpy")
    assert saxpy.parameters[2] == placewire.KernelParameter(
        "x", "const float *", "float32", True, 8
    )
    assert saxpy.max_threads_per_block == cpu.properties.max_threads_per_block
    assert repr(saxpy) == "<Kernel saxpy(int n, float a, const float *x, float *y) on Place(cpu)>"
    out = cpu.zeros("int32", [])
    kernels.get_global("table").write([4, 5, 6])
    kernels.kernel("look_up")[1, 1](1, out)
    assert out.tolist() == 5
    with invalid("absent"):
        kernels.kernel("absent")


def test_compile_options(cpu):
    module = cpu.compile(
        '#include "a/b.h"\n#warning careful\n#if defined(ON) && !defined(OFF)\n'
        "template <int K> __global__ void put(int *out) { out[threadIdx.x] = K + N + B; }\n#endif",
        kernels=["put<1>"],
        defines={"ON": True, "OFF": False},
        flags=["-std=c++20", "-DN=20"],
        headers={"a/b.h": "#define B 300"},
        file_name="mine.cu",
        checked=True,
    )
    assert "mine.cu:2" in module.log
    out = cpu.zeros("int32", 1)
    module.kernel("put<1>")[1, 1](out)
    assert out.tolist() == [321]
    module.kernel("put<1>")[1, 2](out)
    with raises("device_fault", "mine.cu:4"):
        cpu.synchronize()
    assert out.tolist() == [321]


def test_a_race_costs_no_tensor_or_module(cpu):
    module = cpu.compile("__global__ void add(int *sum) { *sum += 1; }", checked=True)
    kept, total = cpu.array([1, 2, 3], "int32"), cpu.zeros("int32", 1)
    module.kernel("add")[1, 2](total)
    with raises("device_fault", "has a race"):
        total.tolist()
    module.kernel("add")[1, 1](kept)
    assert kept.tolist() == [2, 2, 3]


def test_bad_compile_options(cpu):
    for options, cause in [
        ({"kernels": "one"}, "kernels must be a list"),
        ({"defines": ["N"]}, "defines must be a dict"),
        ({"defines": {"N": None}}, "the define N"),
        ({"flags": "-O3"}, "flags must be a list"),
        ({"flags": ["--fast"]}, "--fast"),
        ({"compiler": "gcc"}, "one of 'nvrtc', 'nvcc'"),
        ({"headers": {"a.h": b""}}, "the header a.h must be a string"),
        ({"image": 3}, "the image"),
    ]:
        with invalid(cause):
            cpu.compile("", **options)
    with invalid("null character"):
        cpu.compile("\0")


def test_a_compile_error_shows_its_line_once(cpu):
    line = "    *out = missing + 1;"
    with raises("compile_error", "kernel.cu:2") as caught:
        cpu.compile(f"__global__ void broken(int *out) {{\n{line}\n}}")
    assert isinstance(caught.error, placewire.CompileError)
    assert str(caught.error).count(line) == 1


def test_an_opencl_error_gets_its_line_too(session):
    line = "    *out = missing + 1;"
    with raises("compile_error") as caught:
        session.context("opencl").compile(f"__kernel void broken(__global int *out) {{\n{line}\n}}")
    assert str(caught.error).count(line) == 1, caught.error


async def test_output_comes_before_the_result(session, cpu, kernels):
    pieces = []
    session.on_output = pieces.append
    kernels.kernel("greet")[1, 2](7)
    await cpu.synchronize_async()
    assert "".join(pieces) == "héllo <7>\n" * 2


def test_what_a_callback_raises_comes_back(session, cpu, kernels):
    session.on_output = lambda text: 1 / 0
    kernels.kernel("greet")[1, 1](7)
    try:
        cpu.synchronize()
    except ZeroDivisionError:
        assert cpu.array([1]).tolist() == [1]
    else:
        raise AssertionError("the callback's error was lost")


async def test_a_fault_lasts_until_a_reset(session, cpu, kernels):
    old = cpu.array([1])
    kernels.kernel("crash")[1, 1](None)
    with raises("device_fault"):
        await cpu.synchronize_async()
    with raises("device_fault", "reset the session"):
        cpu.zeros("int8", 1)
    await session.reset_async()
    later = cpu.array([2])
    assert await later.tolist_async() == [2]
    await session.reset_async()
    with raises("device_lost", "lost to this failure: .*crash(?!.*to go on)"):
        await old.read_async()
    with raises("device_lost", "reset, which frees all memory"):
        await later.read_async()
    old.free()


COUNTER = """
__device__ int total = 10;
__global__ void add(int *out, int amount) { *out = total += amount; }
"""


async def test_only_memory_is_gone_after_a_reset(session, cpu):
    # These leave free slots between the handles that last.
    lost = [cpu.zeros("int8", 1) for _ in range(5)]
    module, unused = await cpu.compile_async(COUNTER), await cpu.compile_async(COUNTER)
    lost += [cpu.zeros("int8", 1) for _ in range(5)]
    add, stream, event = module.kernel("add"), cpu.create_stream(), cpu.create_event()
    total = module.get_global("total")

    for amount in (1, 2):
        session.cancel()
        await session.reset_async()
        outputs = [cpu.zeros("int32", 1) for _ in range(20)]
        waits = session.traffic().waits
        add[1, 1, 0, stream](outputs[-1], amount)
        cpu.default_stream.wait_event(event.record(stream))
        assert await outputs[-1].tolist_async() == [10 + amount]
        assert session.traffic().waits == waits + 1
    with raises("device_lost", "the work was cancelled"):
        total.fill(0)
    unused.free()

    await session.reset_async()
    assert await module.get_global("total").tolist_async() == 10
    await session.reset_async()
    out = cpu.zeros("int32", 1)
    with session.record() as recording:
        add[1, 1](out, 5)
    recording.launch(2)
    assert await out.tolist_async() == [20]
    module.free()
    with invalid("the module was freed"):
        add[1, 1](out, 5)
