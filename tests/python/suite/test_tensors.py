import gc
import io
import pickle
import tempfile
from pathlib import Path

from harness import invalid, raises

import placewire

MEBIBYTE = 1 << 20


def test_views_share_bytes(cpu):
    tensor = cpu.array(range(6), "int32", [3, 2])
    assert (tensor.ndim, tensor.size, tensor.nbytes, len(tensor)) == (2, 6, 24, 3)
    tensor[1:].slice(1).fill(9)
    tensor.reshape(6).write([7], offset=1)
    assert tensor.tolist() == [[0, 7], [2, 3], [9, 9]]
    assert tensor[-1:].storage == (24, 16)
    assert tensor.reshape((-1, 3)).shape == (2, 3)
    with invalid("6 elements do not fit"):
        tensor.reshape((4, -1))
    assert tensor[2:1].shape == (0, 2)
    assert tensor.view("uint8").shape == (3, 8)
    assert tensor.view("int64", [3]).tolist()[0] == 7 << 32
    with invalid("does not divide into complex128"):
        tensor.view("complex128")


def test_trimming_the_cache(cpu):
    size = 4 << 20
    for tensor in [cpu.zeros("uint8", size) for _ in range(2)]:
        tensor.free()
    cpu.trim_cache(size)
    assert cpu.memory_stats().reserved == size
    with invalid("reserved must be"):
        cpu.trim_cache(-1)


def test_freeing_and_collecting(cpu):
    view = cpu.zeros("uint8", 4096)[:8]
    gc.collect()
    assert view.tolist() == [0] * 8
    assert cpu.memory_stats().allocated >= 4096
    del view
    with cpu.zeros("uint8", 4096) as tensor:
        view = tensor[:1]
        with invalid("cannot be copied"):
            pickle.dumps(tensor)
    tensor.free()
    for dead in (tensor, view):
        with invalid("freed"):
            dead.read()
    assert "unusable" in repr(tensor)
    assert cpu.memory_stats().allocated == 0


def test_allocating_through_a_context(session, cpu):
    tensor = session.create_tensor(None, [2, 2])
    assert (tensor.dtype, tensor.storage, tensor.context) == (None, None, None)
    cpu.allocate_tensor(tensor, dtype="int16", size=64)
    assert (tensor.dtype, tensor.storage, tensor.context) == ("int16", (64, 0), cpu)
    session.allocate_tensor(tensor.resize([100]))
    assert tensor.tolist() == [0] * 100


def test_copies_between_places(session, cpu):
    source = cpu.array([1, 2, 3])
    target = session.context("xpu:1").zeros("int64", 3).copy_from(source)
    assert target.tolist() == [1, 2, 3]
    places = session.get_place_list([target, source])
    assert session.get_key_from_places(places) == "Place(xpu:1),Place(cpu)"
    assert session.check_tensors_in_xpu_place([target])
    assert not session.check_tensors_in_cuda_place([target])
    assert not session.check_tensors_in_custom_place([target], "npu")
    with placewire.connect() as other, invalid("belongs to another session"):
        other.context("cpu").zeros("int64", 3).copy_from(source)


def test_matmul(cpu):
    a, b = cpu.array([[[1.0, 2.0]], [[3.0, 4.0]]]), cpu.array([[1.0, 0.0], [1.0, 1.0]])
    product = cpu.matmul(a, b, transpose_b=True)
    assert product.tolist() == [[[1, 3]], [[3, 7]]]
    assert cpu.matmul(a, b, out=product, alpha=2, beta=1).tolist() == [[[7, 7]], [[17, 15]]]
    assert cpu.matmul(b, cpu.array([1.0, 2.0])).tolist() == [1, 3]
    with invalid(""):
        cpu.matmul(b, cpu.zeros("float64", [3, 2]))


def test_random_fills_follow_the_seed(cpu):
    def draw():
        cpu.set_seed(7)
        uniform = cpu.zeros("float32", 500).fill_uniform(2, 3)
        return uniform.tolist(), cpu.zeros("float64", 500).fill_normal(10, 0.1).tolist()

    uniform, normal = draw()
    assert (uniform, normal) == draw()
    assert 2 <= min(uniform) < 2.1 < 2.9 < max(uniform) <= 3
    assert abs(sum(normal) / 500 - 10) < 0.05


def test_published_files(session, cpu):
    assert session.files == {"digits": 10}
    assert cpu.zeros("uint8", 3).load("digits", 4).read().tobytes() == b"456"


def test_large_data_passes_a_small_queue(url):
    data = bytes(range(251)) * (24 * MEBIBYTE // 251)
    with placewire.connect(url, max_queued_bytes=MEBIBYTE) as session:
        tensor = session.context("cpu").array(data)
        assert tensor.read() == data


def test_uploads_from_each_source(cpu):
    data = bytes(range(256)) * (3 * MEBIBYTE // 256)
    with tempfile.TemporaryDirectory() as directory:
        path = Path(directory, "data")
        path.write_bytes(data)
        for source in (data, path, str(path), io.BytesIO(data), iter([data[:5], b"", data[5:]])):
            tensor, reports = cpu.zeros("int32", len(data) // 4), []
            tensor.upload(source, on_progress=lambda *report, to=reports: to.append(report))
            assert tensor.read().tobytes() == data
            assert len(reports) >= 3 and reports[-1] == (len(data), len(data))


async def test_uploads_from_an_async_source(session, cpu):
    async def chunks():
        yield b"ab"
        yield bytearray(b"cd")

    tensor = cpu.zeros("uint8", 4)
    await tensor.upload_async(chunks())
    assert session.traffic().bytes_queued == 0
    assert await tensor.read_async() == b"abcd"
    for source, cause in [
        (b"abc", "too short: it has 3 bytes"),
        ([b"abc"], "too short"),
        ([b"abc", b"de"], "too long"),
        (["ab"], "each chunk must be"),
        (4, "the source must be"),
    ]:
        with invalid(cause):
            await tensor.upload_async(source)


def test_a_failed_allocation_fails_the_next_wait(cpu):
    held = cpu.zeros("uint8", 2**50)
    with raises("quota_exceeded"):
        cpu.synchronize()
    assert held.nbytes == 2**50
    assert cpu.array([1]).tolist() == [1]
