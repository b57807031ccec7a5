import asyncio
import gc
import importlib
import io
import os
import pickle
import signal
import threading
import time
import weakref
from contextlib import redirect_stderr

from harness import IN_PYODIDE, SkipError, can_block, invalid, raises, skip_in_pyodide

import placewire


async def test_failed_connections_say_what_to_do(url):
    address = url.partition("#")[0]
    for bad, code, cause in [
        (address, "unauthorized", "token"),
        (address + "#token=wrong", "unauthorized", "token"),
        (os.environ["UNREACHABLE_URL"], "disconnected", "cannot connect to 127.0.0.1"),
        ("gpu.example", "invalid_argument", "ws://HOST:PORT"),
        ("", "invalid_argument", "PLACEWIRE_URL"),
        (8765, "invalid_argument", "the URL must be a string"),
    ]:
        with raises(code, cause):
            await placewire.connect_async(bad)
    for option, value in [("timeout", 0), ("masking", "none"), ("on_output", 1)]:
        with invalid(option):
            await placewire.connect_async(url, **{option: value})


async def test_a_page_of_another_origin_is_told_what_to_do(url):
    if not IN_PYODIDE or not hasattr(importlib.import_module("js"), "document"):
        raise SkipError("only a browser has an origin")
    with raises("unauthorized", "--allow-origin http://127.0.0.1"):
        await placewire.connect_async(url.replace("127.0.0.1", "localhost"))


async def test_a_session_describes_itself(session, url):
    assert session.greeting["version"] == placewire.__version__
    assert repr(session) == f"<Session at {url.split('/')[2]}, connected>"
    await session.ping_async()
    assert session.traffic().bytes_received > 0


async def test_the_servers_whole_line_is_an_address(session, url):
    pasted = await placewire.connect_async(f"Connection:  {url}\n")
    assert repr(pasted) == repr(session)
    await pasted.close_async()


async def test_closing_fails_waits_and_calls(session, cpu, kernels):
    flag = cpu.zeros("int32", 1)
    kernels.kernel("spin")[1, 1](flag)
    waiting = asyncio.ensure_future(flag.read_async())
    await asyncio.sleep(0.01)
    await session.close_async()
    with raises("disconnected", "closed"):
        await waiting
    with raises("disconnected", "closed"):
        flag.fill(1)
    flag.free()
    session.close()
    assert session.closed and session.connection_state == "closed"


async def use_everything(session):
    """Leaves behind one of each object that refers to a session."""
    cpu = session.context("cpu")
    module = await cpu.compile_async('__global__ void say(int *) { printf(""); }')
    tensor = cpu.array([1], "int32")
    cpu.create_stream().make_current()
    with session.stream_guard(cpu.default_stream), session.record() as recording:
        recording.read(cpu.zeros("int32", 1).fill(recording.variable("value"))[:1])
        cpu.create_event().record()
    await recording.replay_async(1, {"value": 1})
    module.kernel("say")[1, 1](tensor)
    return tensor


async def test_a_dropped_session_ends_without_the_collector(url):
    gc.disable()
    try:
        session = await placewire.connect_async(url)
        link, tensor = weakref.ref(session._link), await use_everything(session)
        async with await placewire.connect_async(url) as session:
            assert await tensor.context.zeros("int32", 1).copy_from(tensor).tolist_async() == [1]
            del tensor
            assert link() is None
    finally:
        gc.enable()


def test_connecting_again_and_again_stays_within_the_limit():
    skip_in_pyodide("a browser cannot run a server")
    config = {"backends": ["cpu"], "limits": {"per_token": {"sessions": 3}}}
    gc.disable()
    try:
        with placewire.serve(config) as server:
            for turn in range(12):
                session = placewire.connect(server.url)
                assert session.context().array([turn]).tolist() == [turn]
                if turn >= 6:
                    session.on_output = lambda text, own=session: own.flush()
    finally:
        gc.enable()


async def test_errors_form_a_hierarchy():
    kinds = placewire.PlacewireError.__subclasses__()
    assert len({kind.code for kind in kinds}) == 16
    assert all(getattr(placewire, kind.__name__) is kind for kind in kinds)
    copy = pickle.loads(pickle.dumps(placewire.OutOfMemoryError("full")))
    assert isinstance(copy, MemoryError) and (copy.code, str(copy)) == ("out_of_memory", "full")


async def test_many_waits_at_once(cpu):
    tensors = [cpu.array([number]) for number in range(200)]
    results = await asyncio.gather(*(tensor.tolist_async() for tensor in tensors))
    assert results == [[number] for number in range(200)]


async def test_a_cancelled_task_leaves_failures_pending(session, cpu):
    held = cpu.zeros("uint8", 2**50)
    waiting = asyncio.ensure_future(cpu.synchronize_async())
    await asyncio.sleep(0)
    if waiting.cancel():
        await asyncio.wait([waiting])
        waiting = session.ping_async()
    with raises("quota_exceeded"):
        await waiting
    await session.ping_async()
    held.free()


async def test_cancel_stops_a_kernel_under_a_wait(session, cpu, kernels):
    flag = cpu.zeros("int32", 1)
    kernels.kernel("spin")[1, 1](flag)
    waiting = asyncio.ensure_future(flag.read_async())
    await asyncio.sleep(0.05)
    assert not waiting.done()
    session.cancel()
    with raises("cancelled"):
        await waiting
    await session.reset_async()
    assert await cpu.array([1]).tolist_async() == [1]


async def test_a_session_outlives_cut_connections():
    states, data = [], bytes(range(251)) * 20_000
    url = os.environ["CUTTING_URL"]
    async with await placewire.connect_async(url, on_connection_change=states.append) as session:
        for _ in range(3):
            tensor = await session.context("cpu").array_async(data)
            assert await tensor.read_async() == data
    assert states[:2] == ["reconnecting", "connected"]


async def test_where_nothing_can_block_the_error_says_what_to_await(url, cpu):
    if can_block():
        raise SkipError("this Python can block; Pyodide in Node 20 checks what happens without")
    tensor = cpu.array([1])
    for call, instead in [
        (placewire.connect, r"await placewire\.connect_async"),
        (tensor.read, r"await tensor\.read_async"),
        (placewire.device.synchronize, r"await session\.synchronize_async"),
    ]:
        with raises("unsupported", instead):
            call()
    async with await placewire.connect_async(url, max_queued_bytes=1 << 16) as session:
        with raises("quota_exceeded", r"await context\.array_async"):
            session.context("cpu").array(bytes(1 << 20))
        assert (await session.context("cpu").array_async(bytes(1 << 20))).size == 1 << 20


def interrupts(call):
    """Sends SIGINT from a thread, which could not run if the wait held the GIL."""
    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    threading.Timer(0.2, os.kill, (os.getpid(), signal.SIGINT)).start()
    try:
        call()
    except KeyboardInterrupt:
        return True
    finally:
        signal.signal(signal.SIGINT, previous)
    return False


def test_ctrl_c_interrupts_waits(session, cpu, kernels):
    skip_in_pyodide("Pyodide has no signals or threads")
    flag, large = cpu.zeros("int32", 1), cpu.zeros("uint8", 200 << 20)
    kernels.kernel("spin")[1, 1](flag)
    assert interrupts(flag.read)
    session.ping()
    assert interrupts(lambda: large.write(bytes(large.size)))
    session.reset()
    assert cpu.array([1]).tolist() == [1]
    assert interrupts(lambda: placewire.connect(os.environ["SILENT_URL"]))


def test_threads_share_a_session(cpu):
    skip_in_pyodide("Pyodide has no signals or threads")
    results = {}

    def work(number):
        results[number] = [cpu.array([number, turn]).tolist() for turn in range(50)]

    threads = [threading.Thread(target=work, args=(number,)) for number in range(4)]
    for thread in threads:
        thread.start()
    for thread in threads:
        thread.join()
    assert results == {number: [[number, turn] for turn in range(50)] for number in range(4)}


async def test_queued_work_leaves_without_a_wait(session, cpu):
    tensor = cpu.zeros("int8", 1)
    deadline = time.monotonic() + 30
    while session.traffic().bytes_queued > 0:
        assert time.monotonic() < deadline
        await asyncio.sleep(0.01)
    tensor.free()


def test_a_forked_child_cannot_end_the_session(session):
    skip_in_pyodide("Pyodide cannot fork")
    child = os.fork()
    if child == 0:
        try:
            session.ping()
        except placewire.DisconnectedError:
            session.close()
            os._exit(0)
        os._exit(1)
    assert os.waitpid(child, 0)[1] == 0
    session.ping()


def test_a_private_server():
    if IN_PYODIDE:
        with raises("unsupported", "cannot run a server"):
            placewire.serve()
        return
    config = {"backends": ["cpu"], "limits": {"sessions": 3}}
    with placewire.serve(config) as server, placewire.connect(server.url) as session:
        assert session.context().array([1]).tolist() == [1]
        assert "token" not in repr(server)
    with raises("disconnected"):
        placewire.connect(server.url)
    with raises("backend_unavailable", "did not start.*no_such_key"):
        placewire.serve({"no_such_key": 1})


async def test_a_default_session_that_expired_is_replaced():
    expired = await placewire.connect_async(os.environ["EXPIRING_URL"], on_output=print)
    lost = expired.current_context().zeros("int8", 1)
    while not expired.closed:
        await asyncio.sleep(0.02)
    with redirect_stderr(io.StringIO()) as notice:
        session = await placewire.default_session_async()
    assert "limits.idle_seconds" in notice.getvalue() and "tensors" in notice.getvalue()
    async with session:
        assert session is placewire.default_session() and session is not expired
        assert (session.address, session.on_output) == (expired.address, print)
        fresh = session.current_context().array([1], "int8")
        with raises("disconnected", "the source was lost with its session: .*idle"):
            fresh.copy_from(lost)
        assert await fresh.tolist_async() == [1]
