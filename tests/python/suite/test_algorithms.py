"""Sorting, index arrays and products without NumPy. tests/python/arrays/ compares with it."""

from harness import invalid

import placewire
import placewire.numpy as xp


async def test_only_shapes_that_depend_on_values_wait(session, cpu):
    x = cpu.array([3, 1, 2, 1])
    waits = session.traffic().waits
    order = xp.argsort(x)
    x[order[:1]] = 7
    picked = x[[False, True, True, False]]
    draws = xp.random.default_rng(1).random((2, 2), device=cpu)
    product = draws @ cpu.array([[0.0, 1.0], [1.0, 0.0]])
    spectrum = xp.fft.fft(cpu.array([1j, 1]))
    assert session.traffic().waits == waits
    assert await order.tolist_async() == [1, 3, 2, 0]
    assert await picked.tolist_async() == [7, 2]
    assert await product.tolist_async() == [row[::-1] for row in await draws.tolist_async()]
    assert await spectrum.tolist_async() == [1 + 1j, -1 + 1j]
    assert await (await xp.flatnonzero_async(cpu.array([False, True]))).tolist_async() == [1]


async def test_assigning_one_value_by_a_mask_does_not_wait(session, cpu):
    x, mask = cpu.array([[1, 2], [3, 4]]), cpu.array([False, True])
    waits = session.traffic().waits
    x[mask] = [8, 9]
    x[0, mask] = 0
    assert session.traffic().waits == waits
    assert await x.tolist_async() == [[1, 0], [8, 9]]


async def test_the_next_wait_names_an_index_out_of_range(cpu):
    x = cpu.array([[1, 2, 3]])
    with invalid("index 3 is out of range for axis 1, whose length is 3$"):
        x[:, [0, 3]]
    x[:, cpu.array([0, -4])] = 0
    with invalid("index -4 is out of range for axis 1, whose length is 3. An earlier") as caught:
        await x.tolist_async()
    assert isinstance(caught.error, IndexError)
    assert await x[0, cpu.array([0, -1])].tolist_async() == [1, 3]


def test_every_kind_of_wait_checks_indices(session, cpu):
    x, stray = cpu.array([1, 2]), cpu.array([2])
    x[stray]
    with invalid("index 2"):
        cpu.synchronize()
    stream = cpu.create_stream()
    with placewire.device.stream_guard(stream):
        x[stray]
    with invalid("index 2"):
        stream.synchronize()

    x[stray]
    session.reset()
    x, indices = cpu.array([1, 2]), cpu.array([1])
    with session.record() as recording:
        recording.read(x[indices])
    assert [list(read) for read in recording.iterate()] == [[2]]
    indices.fill(5)
    with invalid("index 5"):
        recording.replay()
    recording.free()
    assert x[cpu.array([0])].tolist() == [1]
