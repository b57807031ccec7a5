"""Runs the test_*.py files beside it, on CPython or Pyodide, and prints a line for each test.

A test is a function, plain or async. It names what it wants: `url`, `session`, `cpu` (a context),
`device` (the default one), `kernels` (a module of kernels.cu) or `np`.
"""

import importlib
import importlib.util
import inspect
import os
import re
import sys
import traceback
from contextlib import contextmanager
from pathlib import Path
from types import SimpleNamespace

import placewire

HERE = Path(__file__).parent
IN_PYODIDE = sys.platform == "emscripten"


class SkipError(Exception):
    pass


def can_block():
    return not IN_PYODIDE or importlib.import_module("pyodide.ffi").can_run_sync()


def skip_in_pyodide(reason):
    if IN_PYODIDE:
        raise SkipError(reason)


def only_with_all(test):
    def skipped():
        raise SkipError("slow; ./dev test --all runs it")

    return test if os.environ.get("TEST_ALL") else skipped


@contextmanager
def raises(code, pattern=""):
    caught = SimpleNamespace()
    try:
        yield caught
    except placewire.PlacewireError as error:
        assert error.code == code, f"{error.code}: {error}"
        assert re.search(pattern, str(error)), f"{error} does not match {pattern}"
        caught.error = error
    else:
        raise AssertionError(f"nothing raised {code}")


def invalid(pattern):
    return raises("invalid_argument", pattern)


async def run_test(test):
    wanted = inspect.signature(test).parameters
    if "np" in wanted and not importlib.util.find_spec("numpy"):
        raise SkipError("npm's Pyodide has no NumPy")
    if not inspect.iscoroutinefunction(test) and not can_block():
        raise SkipError("Pyodide cannot block in this Node; Chromium runs these")
    url = os.environ["PLACEWIRE_URL"]
    async with await placewire.connect_async(url) as session:
        given = {"url": url, "session": session, "cpu": session.context("cpu")}
        given["device"] = session.current_context()
        if "kernels" in wanted:
            given["kernels"] = await given["cpu"].compile_async((HERE / "kernels.cu").read_text())
        if "np" in wanted:
            given["np"] = importlib.import_module("numpy")
        result = test(**{name: given[name] for name in wanted})
        if inspect.isawaitable(result):
            await result


async def main(folder=HERE):
    """TEST_FILTER picks the tests whose names have a word."""
    tests = [
        (f"{path.stem}.{name}".replace("test_", ""), test)
        for path in sorted(Path(folder).glob("test_*.py"))
        for name, test in vars(importlib.import_module(path.stem)).items()
        if name.startswith("test_") and os.environ.get("TEST_FILTER", "") in f"{path.stem}.{name}"
    ]
    for number, (name, test) in enumerate(tests, 1):
        try:
            await run_test(test)
            print(f"ok {number} - {name}")
        except SkipError as reason:
            print(f"ok {number} - {name} # SKIP {reason}")
        except Exception:
            print(f"{traceback.format_exc()}\nnot ok {number} - {name}")
    print(f"1..{len(tests)}")
