"""A model's log density as machine code, which serves all data sets of the same kind."""

import sys
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
from numpy.typing import NDArray
from pymc.distributions.distribution import support_point
from pymc.pytensorf import rewrite_pregrad
from pytensor.graph import FunctionGraph
from pytensor.graph.replace import clone_replace, vectorize_graph

from pymc_gibbsfa.fitting.callbacks import Arguments, log_density
from pymc_gibbsfa.fitting.template import Template
from pymc_gibbsfa.numerics.functions import has_loops
from pymc_gibbsfa.numerics.jit import SOURCE_VERSION
from pymc_gibbsfa.numerics.linking import load_symbols
from pymc_gibbsfa.numerics.precompute import evaluate


class NativeModel:
    """A point joins the model's unconstrained parameters.

    The model's variables are continuous, and scalars or vectors with ``dims``.
    """

    def __init__(self, model: pm.Model, *, prior: bool = True, announce: bool = False) -> None:
        self.model, self._announce = model, announce
        starts = [_start(model, rv) for rv in model.free_RVs]
        self.start, self._ends = np.concatenate(starts), np.cumsum([0, *map(len, starts)])
        logp = model.logp() if prior else model.logp([*model.observed_RVs, *model.potentials])
        self._template = Template.of(model.value_vars, [logp])
        self._values = [*self._ends, *self._template.values]
        key, ranks = _versions() + self._template.fingerprint(), [x.ndim for x in self._values]
        if has_loops(logp):
            load_symbols()
        self.logp = log_density(key, ranks, self._build_graph)
        self._plain = self.arguments(np.zeros_like(self.start), np.eye(len(self.start)))

    def arguments(self, centre: NDArray, scales: NDArray) -> Arguments:
        """With these, ``logp`` is a function of z at the point ``centre + scales @ z``."""
        return Arguments(centre, scales, self._values)

    def logp_and_gradient(self, point: NDArray) -> tuple[float, NDArray]:
        """Where either is not finite, −inf and zeros."""
        gradient, logp, call = np.empty(len(point)), np.empty(1), self.logp.ctypes
        arrays = np.ascontiguousarray(point), gradient, logp, self._plain.addresses
        pointers = zip(arrays, call.argtypes[1:], strict=True)
        if call(len(point), *[x.ctypes.data_as(kind) for x, kind in pointers]):
            return -np.inf, np.zeros(len(point))
        return logp[0], gradient

    def variables_at(self, points: NDArray) -> dict[str, NDArray]:
        """The model's variables, at points along the last axis."""
        variables = [*self.model.free_RVs, *self.model.deterministics]
        parts = _split(self.model.value_vars, points, self._ends)
        graphs = self.model.replace_rvs_by_values(variables)
        graphs = vectorize_graph(graphs, {x: pt.constant(part) for x, part in parts})
        with np.errstate(all="ignore"):  # in the branch that a switch does not take
            return {x.name: evaluate(graph) for x, graph in zip(variables, graphs, strict=True)}

    def _build_graph(self) -> FunctionGraph:
        if self._announce:
            print("Compiling the model. Later fits will reuse it.", file=sys.stderr)
        template, point = self._template, pt.dvector("point")
        logp = rewrite_pregrad(template.outputs[0])
        gradient = pt.concatenate([x.ravel() for x in pt.grad(logp, template.inputs)])
        ends = [pt.dscalar() for _ in self._ends]
        floats = {x: x.type.clone(dtype="float64")() for x in template.slots}
        changes = {x: stored.astype(x.dtype) for x, stored in floats.items()}
        changes |= _split(template.inputs, point, [x.astype("int64") for x in ends])
        inputs, outputs = [point, *ends, *floats.values()], clone_replace([logp, gradient], changes)
        return pm.compile(inputs, outputs, mode="NUMBA", on_unused_input="ignore").maker.fgraph


def _split(values: Sequence, point: Any, ends: Any) -> Iterator[tuple[Any, Any]]:
    for value, start, end in zip(values, ends, ends[1:], strict=False):
        yield value, point[..., start:end] if value.ndim else point[..., start]


def _versions() -> str:
    """All that shapes the machine code, beside the template. Numba checks its own version."""
    names = ("callbacks.py", "native.py", "template.py")
    sources = [Path(__file__).with_name(name).read_bytes() for name in names]
    libraries = [pm.__version__, pytensor.__version__]
    return f"{SOURCE_VERSION}{libraries}{sources}"


def _start(model: pm.Model, rv: Any) -> NDArray:
    point, transform = support_point(rv), model.rvs_to_transforms[rv]
    if transform is not None:
        point = transform.forward(point, *rv.owner.inputs)
    return np.ravel(evaluate(point)).astype(float)
