"""A model's log density as machine code, compiled once for all data sets and kept on disk.

``pm.sample`` rewrites the graph and compiles nutpie's callbacks in every process, which takes
longer than the sampling. Here the callbacks themselves are cached, under the fingerprint of the
model's template, and a later process neither differentiates nor rewrites anything.
"""

import ctypes
import sys
from collections.abc import Callable
from functools import partial
from hashlib import sha256
from pathlib import Path
from typing import Any

import numba
import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from numba import types
from numba.extending import overload
from numpy.typing import NDArray
from pymc.distributions.distribution import support_point
from pymc.pytensorf import rewrite_pregrad
from pytensor.graph.replace import clone_replace
from pytensor.link.numba.cache import compile_numba_function_src

from pymc_gibbsfa.fitting.template import Template, pack, unpack
from pymc_gibbsfa.numerics.jit import SOURCE_VERSION
from pymc_gibbsfa.numerics.precompute import evaluate

# The two callbacks of nutpie. A positive status makes a divergence, a negative one an error.
DOUBLES = types.CPointer(types.double)
LOGP = (
    types.int64(types.uint64, DOUBLES, DOUBLES, DOUBLES, DOUBLES),
    """
def callback(size, point, gradient, logp, packed):
    try:
        value, slopes = graph(carray(point, size), carray(packed, int(packed[0])))
    except Exception:
        return 1
    logp[0] = total = value.item()
    for i, slope in enumerate(slopes):
        gradient[i] = slope
        total += slope
    return 0 if np.isfinite(total) else 1
""",
)
EXPAND = (
    types.int64(types.uint64, types.uint64, DOUBLES, DOUBLES, DOUBLES),
    """
def callback(size, length, point, results, packed):
    try:
        (values,) = graph(carray(point, size), carray(packed, int(packed[0])))
    except Exception:
        return -1
    if len(values) != length:
        return -2
    for i, value in enumerate(values):
        results[i] = value
    return 0
""",
)
_CALLBACKS: dict[str, Any] = {}


class NativeModel:
    """Functions of z, where the model's unconstrained parameters are ``centre + scales @ z``.

    The model's variables are continuous, and scalars or vectors with ``dims``.
    """

    def __init__(self, model: pm.Model, *, prior: bool = True, announce: bool = False) -> None:
        self._announce = announce
        variables = [*model.free_RVs, *model.deterministics]
        self.dims = {x.name: model.named_vars_to_dims.get(x.name, ()) for x in variables}
        self.coords = {name: np.asarray(values) for name, values in model.coords.items()}
        self.shapes = {x: tuple(len(self.coords[d]) for d in dims) for x, dims in self.dims.items()}
        starts = [_start(model, rv, self.shapes[rv.name]) for rv in model.free_RVs]
        self.start = np.concatenate(starts)

        logp = model.logp() if prior else model.logp([*model.observed_RVs, *model.potentials])
        values = [model.rvs_to_values[rv] for rv in model.free_RVs]
        self._template = Template.of(values, [logp, *model.replace_rvs_by_values(variables)])
        self._ends = np.cumsum([0, *map(len, starts)])
        key = _versions() + self._template.fingerprint()
        self.logp = _callback(*LOGP, key, partial(self._compile, _with_gradient))
        self.expand = _callback(*EXPAND, key, partial(self._compile, _joined))
        self._plain = self.packed(np.zeros_like(self.start), np.eye(len(self.start)))

    def packed(self, centre: NDArray, scales: NDArray) -> NDArray:
        """What the callbacks take as their last argument."""
        return pack([centre, scales, *self._ends, *self._template.values])

    def logp_and_gradient(self, point: NDArray) -> tuple[float, NDArray]:
        """At unconstrained parameters. Where either is not finite, −inf and zeros."""
        gradient, logp = np.empty(len(point)), np.empty(1)
        if self.logp.ctypes(len(point), *map(_pointer, [point, gradient, logp, self._plain])):
            return -np.inf, np.zeros(len(point))
        return logp[0], gradient

    def variables_at(self, point: NDArray) -> dict[str, NDArray]:
        """The model's variables, from its unconstrained parameters."""
        ends = np.cumsum([np.prod(shape, dtype=int) for shape in self.shapes.values()])
        values = np.full(ends[-1], np.nan)
        self.expand.ctypes(len(point), len(values), *map(_pointer, [point, values, self._plain]))
        parts = zip(self.shapes.items(), np.split(values, ends[:-1]), strict=True)
        return {name: part.reshape(shape) for (name, shape), part in parts}

    def _compile(self, results: Callable[..., list]) -> Any:
        if self._announce and results is _with_gradient:
            print("Compiling the model. Later fits will reuse it.", file=sys.stderr)
        z, packed = pt.dvector("z"), pt.dvector("packed")
        own = [pt.dvector(), pt.dmatrix(), *[pt.lscalar() for _ in self._ends]]
        parts = unpack(packed, [*own, *self._template.slots])
        centre, scales, *ends = [parts.pop(slot) for slot in own]
        point = centre + scales @ z
        for value, start, end in zip(self._template.inputs, ends, ends[1:], strict=False):
            parts[value] = point[start:end] if value.ndim else point[start]
        outputs = results(z, *clone_replace(self._template.outputs, parts))
        return pm.compile([z, packed], outputs, mode="NUMBA").vm.jit_fn


def _with_gradient(z: Any, logp: Any, *variables: Any) -> list:
    logp = rewrite_pregrad(logp)
    return [logp, pt.grad(logp, z)]


def _joined(z: Any, logp: Any, *variables: Any) -> list:
    return [pt.concatenate([x.ravel() for x in variables])]


def _callback(signature: Any, source: str, key: str, compile_graph: Callable[[], Any]) -> Any:
    key = sha256(f"{source}{key}".encode()).hexdigest()
    if key not in _CALLBACKS:

        def graph(z: NDArray, packed: NDArray) -> None: ...

        @overload(graph, strict=False)
        def on_demand(*types: Any) -> Callable:  # Numba asks only if its cache has no entry
            compiled = compile_graph()
            return lambda z, packed: compiled(z, packed)

        names = {"graph": graph, "carray": numba.carray, "np": np, "__name__": __name__}
        function = compile_numba_function_src(source, "callback", names, cache_key=key)
        _CALLBACKS[key] = numba.cfunc(signature, cache=pytensor.config.numba__cache)(function)
    return _CALLBACKS[key]


def _versions() -> str:
    """All that shapes the machine code, beside the template. Numba checks its own version."""
    sources = [Path(__file__).with_name(name).read_bytes() for name in ("native.py", "template.py")]
    libraries = [pm.__version__, pytensor.__version__, pytensor.config.numba__fastmath]
    return f"{SOURCE_VERSION}{libraries}{sources}"


def _start(model: pm.Model, rv: Any, shape: tuple[int, ...]) -> NDArray:
    point, transform = support_point(rv), model.rvs_to_transforms[rv]
    if transform is not None:
        point = transform.forward(point, *rv.owner.inputs)
    return np.broadcast_to(evaluate(point), shape).astype(float).ravel()


def _pointer(array: NDArray) -> Any:
    return np.ascontiguousarray(array).ctypes.data_as(ctypes.POINTER(ctypes.c_double))
