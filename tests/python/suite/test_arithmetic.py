"""Arithmetic without NumPy. tests/python/arrays/ compares with it.

Each new chain of operations costs a compile, so these tests share a few.
"""

import copy
import gc
import pickle

from harness import invalid, raises

import placewire
import placewire.numpy as xp

DOUBLE = "__global__ void twice(float *x) { x[threadIdx.x] *= 2; } __device__ float kept[2];"


def floats(cpu, values):
    return cpu.array(values, "float32")


async def test_a_chain_never_waits_and_makes_no_temporaries(session, cpu):
    x = cpu.zeros("float32", 1 << 20).fill(3)
    before = (await cpu.memory_stats_async()).allocated
    waits = session.traffic().waits
    shifted = x - 1
    total = (xp.sqrt(shifted * 8) / 2 + x).sum()
    assert session.traffic().waits == waits
    assert await total.item_async() == 5 << 20
    assert (await cpu.memory_stats_async()).peak_allocated - before < x.nbytes / 16


async def test_new_shapes_and_scalars_compile_nothing(session, cpu):
    for shape, scalar in [((3,), 1), ((2, 5), 2.5), ((), 0), ((4, 1, 2), -1)]:
        result = cpu.zeros("float32", shape).T + scalar
        assert set(await result.ravel().tolist_async()) == {scalar}
    assert len(session._link.deferred.modules) == 1


def test_truth_and_numbers(cpu):
    flag = cpu.zeros("float32", [])
    assert not flag and flag == 0 and (flag + 1.5).item() == 1.5
    assert (int(flag + 2.5), f"{flag + 1:.2f}", "abc"[cpu.array(1)]) == (2, "1.00", "b")
    assert flag != None and {flag: 1}[flag] == 1  # noqa: E711
    with invalid("neither true nor false"):
        bool(floats(cpu, [0, 0]))
    with invalid("no single number"):
        floats(cpu, [0, 0]).item()
    with invalid("only a tensor of one integer"):
        range(flag)


def test_dtypes_are_names(cpu):
    dtype = floats(cpu, [1]).dtype
    assert dtype == "float32" and dtype is xp.float32 and dtype != xp.float64
    assert pickle.loads(pickle.dumps(dtype)) is dtype and {"float32": 1}[dtype] == 1
    assert (dtype.itemsize, dtype.kind, xp.finfo(dtype).eps) == (4, "f", 2**-23)
    assert (xp.float32(0.1), xp.float16(65520), xp.int8(-2.5)) == (0.10000000149011612, xp.inf, -2)
    assert (cpu.array([1], "int8") * xp.float32(2)).dtype == "float32"


def test_no_later_write_changes_a_result(session, cpu):
    module = cpu.compile(DOUBLE)
    twice, stream = module.kernel("twice"), cpu.create_stream()

    def replay(x):
        with session.record() as recording:
            twice[1, 2](x)
        result = x + 1
        recording.replay()
        return result

    def on_a_stream(x):
        stream.wait_stream(cpu.current_stream())
        x.fill(0, stream=stream)
        stream.synchronize()

    writes = [
        lambda x: twice[1, 2](x),
        lambda x: x.fill(0),
        lambda x: x.write([7, 7]),
        lambda x: x.upload(bytes(8)),
        lambda x: x.view("uint8")[4:].fill(0),
        lambda x: x.copy_from(floats(cpu, [7, 7])),
        lambda x: x.__iadd__(1),
        lambda x: x[::-1].__setitem__(..., x),
        lambda x: cpu.matmul(floats(cpu, [[0, 0], [0, 0]]), x.copy(), out=x),
        lambda x: x.fill_normal(),
        lambda x: x.free(),
        on_a_stream,
    ]
    for number, write in enumerate(writes):
        x = floats(cpu, [1, 2])
        result = x + 1
        write(x)
        assert result.tolist() == [2, 3], number
    assert replay(floats(cpu, [1, 2])).tolist() == [2, 3]
    result = module.get_global("kept") + 1
    module.get_global("kept").fill(5)
    assert result.tolist() == [1, 1]


def test_a_read_waits_for_the_arithmetic_of_its_stream(cpu):
    other, x = cpu.create_stream(), floats(cpu, [1, 2])
    result = x + 1
    x.read()
    assert result._pending.result
    x.fill(0, stream=other)
    assert result.tolist(stream=other) == [2, 3]


def test_results_and_views_as_a_kernels_arguments(cpu):
    twice = cpu.compile(DOUBLE).kernel("twice")
    result = floats(cpu, [[1, 2], [3, 4]]) + 1
    twice[1, 2](result[1])
    twice[1, 1](result[0, 1, ...])
    assert result.tolist() == [[2, 6], [8, 10]]
    with invalid(r"argument 1 of twice is a view that is not contiguous; use its copy\(\)"):
        twice[1, 2](result[:, 0])
    with invalid(r"a copy of one element.*x\[i, \.\.\.\]"):
        twice[1, 1](result[0, 1])
    with invalid("not contiguous"):
        result.T.write([1, 2, 3, 4])
    column = result[:, 0]
    assert (column.strides, column.storage.offset, column.place) == ((8,), 0, cpu.place)
    assert column.fill(1).tolist() == copy.deepcopy(column).tolist() == [1, 1]


def test_arithmetic_in_a_recording(session, cpu):
    x = floats(cpu, [0, 10])
    outside = x + 1
    with session.record() as recording:
        x += 1
        inside = x + 0.5
    recording.replay(3)
    assert [tensor.tolist() for tensor in (outside, x, inside)] == [[1, 11], [3, 13], [3.5, 13.5]]


async def test_a_long_loop_is_cut_into_kernels(cpu):
    x = floats(cpu, [0, 1])
    for _ in range(47 * 20 + 1):
        x = x + 1
    held = [floats(cpu, [0]) + n for n in range(200)]
    assert await x.tolist_async() == [941, 942]
    assert [await held[index].item_async() for index in (0, 199)] == [0, 199]


async def test_a_sum_in_a_loop_lets_go_of_its_terms(cpu):
    total = cpu.zeros("float32", 1 << 18)
    for _ in range(16):
        total = total + cpu.zeros("float32", 1 << 18)
    assert (await cpu.memory_stats_async()).peak_allocated < 8 * total.nbytes


def test_memory_goes_without_the_collector(cpu):
    gc.disable()
    try:
        x = floats(cpu, [1, 2]) + 1
        x[::-1] = x
        x += 0.5
        assert x.tolist() == [3.5, 2.5]
        del x
        assert cpu.memory_stats().allocated == 0
    finally:
        gc.enable()


def test_a_result_fails_as_its_operand_did(session, cpu):
    x = floats(cpu, [1])
    (x + 1).item()
    lost, freed = x + 1, x + 1
    freed.free()
    session.reset()
    with invalid("freed"):
        freed.item()
    for use in (lost.item, lambda: x + 1):
        with raises("device_lost", "before the session was reset"):
            use()
    assert (floats(cpu, [1]) + 1).item() == 2


async def test_arithmetic_goes_on_after_a_fault(session, cpu, kernels):
    x = floats(cpu, [1])
    assert await (x + 1).item_async() == 2
    kernels.kernel("crash")[1, 1](None)
    held, view = x * 2, x[::-1]
    with raises("device_fault"):
        await cpu.synchronize_async()
    await session.reset_async()
    for lost in (x, held, view):
        with raises("device_lost", "lost to this failure: .*crash"):
            await (lost + 1).item_async()
    assert await (floats(cpu, [2]) + 1).item_async() == 3


def test_operands_are_on_one_device_that_computes(session, cpu):
    elsewhere = xp.ones(2, "float32", device="xpu:0")
    with raises("unsupported", "needs a device that runs CUDA"):
        elsewhere + 1
    with invalid("move one with to_device"):
        floats(cpu, [1]) + elsewhere
    assert (elsewhere.to_device("cpu") + 1).tolist() == [2, 2] and elsewhere[1].item() == 1
    with placewire.connect() as other, invalid("belongs to another session"):
        floats(other.context("cpu"), [1]) + floats(cpu, [1])


def test_printing(cpu):
    assert str(floats(cpu, 0.3)) == "0.3"
    assert str(cpu.array([[1, 20], [3, 4]])) == "[[ 1 20]\n [ 3  4]]"
    assert str(floats(cpu, range(2000))) == "[   0.0    1.0    2.0 ... 1997.0 1998.0 1999.0]"
    assert "<td>2</td><td>4</td>" in floats(cpu, [[1, 2], [3, 4]]).T._repr_html_()


def test_dlpack_exports_a_copy(cpu):
    class Producer:
        def __init__(self, tensor):
            self.__dlpack__, self.__dlpack_device__ = tensor.__dlpack__, tensor.__dlpack_device__

    for tensor in (floats(cpu, [[1, 2], [3, 4]]).T, cpu.array(True), cpu.array([1.5], "bfloat16")):
        taken = xp.from_dlpack(Producer(tensor), device=cpu)
        assert (taken.dtype, taken.tolist()) == (tensor.dtype, tensor.tolist())


def test_elementwise_kernels(cpu):
    shifted = xp.ElementwiseKernel(
        "T x, raw T table, int32 by", "T y", "y += x * table[(i + by) % _ind.size()]", "shifted"
    )
    x, table = floats(cpu, [[1], [2]]), floats(cpu, [4, 3, 2, 1])[::-1]
    out = floats(cpu, [[0, 0], [0, 100]])
    earlier = out + 1
    assert shifted(x, table, 1, out.T).tolist() == [[2, 3], [8, 102]]
    assert earlier.tolist() == [[1, 1], [1, 101]]
    assert shifted(x, table, 0).tolist() == [[1], [4]]
    with invalid("table of shifted is int64, and must be float32"):
        shifted(x, cpu.array([1]), 0)
    with invalid("is not a dtype or a letter"):
        xp.ElementwiseKernel("float x", "T y", "")
    broken = xp.ElementwiseKernel("T x", "T y", "y = x;\ny = missing", "broken")
    for _ in range(2):
        with raises("compile_error", r"broken:2:\d+.*missing"):
            broken(x).tolist()


def test_reduction_kernels(cpu):
    length = xp.ReductionKernel(
        "T x, T y", "T z", "x * y", "a + b", "z = sqrt(a) / _out_ind.size()", "0", "norm"
    )
    x = floats(cpu, [[3, 4], [6, 8]])
    assert length(x, x, axis=1, keepdims=True).tolist() == [[2.5], [5]]
    assert length(x[0], x[0], out=floats(cpu, 0)).item() == 5
