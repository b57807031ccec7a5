"""Queues each kind of generated kernel, and waits. On the CUDA double, that has NVRTC compile them.

Usage: compile_arrays.py DTYPE...
"""

import sys
from contextlib import suppress

import placewire
import placewire.numpy as xp
from placewire.numpy._ufunc import Ufunc

UFUNCS = {value for value in vars(xp).values() if isinstance(value, Ufunc)}
REDUCTIONS = [xp.mean, xp.max, xp.argmin]
doubled = xp.ElementwiseKernel("T x, raw T y, T z", "T w", "w = x + y[i] * z", "doubled")
squares = xp.ReductionKernel("T x", "T y", "x * x", "a + b", "y = a", "0", "squares")

with placewire.connect() as session:
    for dtype in sys.argv[1:]:
        x = xp.zeros(2, dtype)
        total = x
        for function in sorted(UFUNCS, key=repr):
            with suppress(TypeError):
                total = xp.where(function(*[x] * function.nin), total, x)
        held = [reduce(x) for reduce in REDUCTIONS], doubled(x, x, 1), squares(x)
        session.synchronize()
    print(len(session._link.deferred.modules))
