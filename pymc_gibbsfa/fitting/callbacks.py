"""The two C functions that nutpie calls, compiled once and kept on disk.

``pm.sample`` rewrites the graph and compiles nutpie's callbacks in every process, which takes
longer than the sampling. Here the callback itself is cached under a key, and a later process
neither differentiates nor rewrites anything.
"""

from collections.abc import Callable, Sequence
from functools import cache
from hashlib import sha256
from itertools import pairwise
from typing import Any

import numba
import numpy as np
import pytensor
from numba import types
from numba.extending import overload
from numpy.typing import NDArray
from pytensor.graph import FunctionGraph
from pytensor.link.numba.cache import compile_numba_function_src
from pytensor.link.numba.dispatch.basic import numba_funcify

from pymc_gibbsfa.numerics.linear import multiply

DOUBLES = types.CPointer(types.double)
# A positive status makes a divergence, and a negative one an error.
LOGP = """
def callback(size, z, gradient, logp, arrays):
    shapes, centre, scales = arrays[0], arrays[1], carray(arrays[2], (size, size))
    point = multiply(scales, carray(z, size), np.False_)
    for i in range(len(point)):
        point[i] += centre[i]
    inputs = point, {views}
    try:
        value, slopes = graph(*inputs)
    except Exception:
        return 1
    slopes = multiply(scales, slopes, np.True_)
    logp[0] = total = value.item()
    for i in range(len(slopes)):
        gradient[i] = slopes[i]
        total += slopes[i]
    return 0 if np.isfinite(total) else 1
"""
KEEP = """
def callback(size, length, z, results, arrays):
    for i in range(size):
        results[i] = z[i]
    return 0
"""
_CALLBACKS: dict[str, Any] = {}


class Arguments:
    """A log density's last argument: ``addresses``, which are valid as long as this object lives.

    The density is a function of z, and its graph is evaluated at ``centre + scales @ z``.
    """

    def __init__(self, centre: NDArray, scales: NDArray, values: Sequence[NDArray]) -> None:
        shapes = [length for x in values for length in x.shape]
        self._arrays = [np.array(x, float, order="C") for x in (shapes, centre, scales, *values)]
        self.addresses = np.array([x.ctypes.data for x in self._arrays], np.uintp)


def log_density(key: str, ranks: Sequence[int], build: Callable[[], FunctionGraph]) -> Any:
    """``build`` is called only if ``key`` is new. Its graph takes the point and float arrays of
    these ranks, and returns the log density and its gradient.
    """

    def graph(*arrays: NDArray) -> None: ...

    starts = np.cumsum([0, *ranks])
    shapes = ["".join(f"int(shapes[{i}])," for i in range(*x)) for x in pairwise(starts)]
    views = ", ".join(f"carray(arrays[{i}], ({shape}))" for i, shape in enumerate(shapes, 3))
    source = LOGP.format(views=views)
    if (key := sha256(f"{source}{key}".encode()).hexdigest()) not in _CALLBACKS:

        @overload(graph, strict=False)
        def on_demand(*types: Any) -> Callable:  # Numba asks only if its cache has no entry
            # The bare function, since LLVM optimizes all the code again for each wrapper.
            return numba_funcify(build()).py_func

        signature = types.int64(types.uint64, DOUBLES, DOUBLES, DOUBLES, types.CPointer(DOUBLES))
        _CALLBACKS[key] = _compile(signature, source, key, graph=graph)
    return _CALLBACKS[key]


@cache
def keep_draw() -> Any:
    """Stores z itself. The model's variables follow from it for all draws at once."""
    signature = types.int64(types.uint64, types.uint64, DOUBLES, DOUBLES, types.voidptr)
    return _compile(signature, KEEP, sha256(KEEP.encode()).hexdigest())


def _compile(signature: Any, source: str, key: str, **names: Any) -> Any:
    names |= {"multiply": multiply, "carray": numba.carray, "np": np, "__name__": __name__}
    function = compile_numba_function_src(source, "callback", names, cache_key=key)
    # With fastmath, code that was just compiled rounds otherwise than the same from the cache, and
    # a seed would give other draws on the first run.
    with pytensor.config.change_flags(numba__fastmath=False):
        return numba.cfunc(signature, cache=pytensor.config.numba__cache)(function)
