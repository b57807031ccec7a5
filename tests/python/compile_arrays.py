"""Has the CUDA double's NVRTC compile each kind of generated kernel, and prints their count.

Usage: compile_arrays.py DTYPE...
"""

import sys
from contextlib import suppress
from types import SimpleNamespace

import placewire
import placewire.numpy as xp
from placewire._fusion import launch
from placewire.numpy._ufunc import Ufunc

UFUNCS = {value for value in vars(xp).values() if isinstance(value, Ufunc)}
REDUCTIONS = [xp.mean, xp.max, xp.argmin]
doubled = xp.ElementwiseKernel("T x, raw T y, T z", "T w", "w = x + y[i] * z", "doubled")
squares = xp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = a", "0", "squares")


def collect_sources(link):
    """It launches nothing, since the double runs only kernels that it has host versions of."""
    sources, call = set(), link.call

    def note_source(context, key, write_source):
        sources.add(write_source())
        return SimpleNamespace(number=0)

    def call_unless_launch(name, *arguments, **options):
        return [] if name == "launchQueuedModule" else call(name, *arguments, **options)

    launch._module, link.call = note_source, call_unless_launch
    return sources


with placewire.connect() as session:
    sources = collect_sources(session._link)
    for dtype in sys.argv[1:]:
        x = xp.zeros(2, dtype)
        total = x
        for function in sorted(UFUNCS, key=repr):
            with suppress(TypeError):
                total = xp.where(function(*[x] * function.nin), total, x)
        held = [reduce(x) for reduce in REDUCTIONS], doubled(x, x, 1), squares(x)
        indices = xp.random.randint(2, size=2)
        x[indices] = xp.cumsum(xp.sort(x), dtype=dtype)[xp.searchsorted(x, x)]
        xp.flatnonzero(x)
        with suppress(TypeError):
            xp.add.at(x, indices, x)
        session.synchronize()
    for source in sources:
        session.current_context().compile(source, compiler="nvrtc")
    print(len(sources))
