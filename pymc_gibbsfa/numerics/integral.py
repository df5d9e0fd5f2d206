"""The logarithm of a sum or an integral of a PyTensor expression, to convergence.

An Op chooses the nodes. The weighted sum over them is an ordinary graph, so derivatives of any
order come from PyTensor.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from hashlib import sha256
from typing import Any

import numpy as np
import pytensor
import pytensor.tensor as pt
from pytensor.compile import get_mode
from pytensor.graph import Apply
from pytensor.graph.fg import FrozenFunctionGraph
from pytensor.graph.traversal import truncated_graph_inputs
from pytensor.link.numba.dispatch.basic import (
    numba_funcify_ensure_cache,
    numba_njit,
    register_funcify_and_cache_key,
)
from pytensor.tensor import TensorType, TensorVariable

from pymc_gibbsfa.numerics.adaptive import node_finder
from pymc_gibbsfa.numerics.gradient_free import GradientFreeOp
from pymc_gibbsfa.numerics.jit import SOURCE_VERSION
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.linking import load_symbols

type Select = Callable[[Tensor], Tensor]


def log_integral(
    log_integrand: Callable[[TensorVariable, Select], TensorVariable],
    *,
    discrete: bool,
    landmarks: TensorVariable,
    batch: Sequence[TensorVariable] = (),
) -> TensorVariable:
    """log Σ exp(f(u)) over the integers u ≥ 0, or log ∫ exp(f(u)) du over the real line.

    Parameters
    ----------
    log_integrand
        ``f(u, select)``, where u runs over nodes along its first axis and over the batch along
        the others. Every tensor with batch axes must pass through ``select``, which picks one
        element while the nodes are being chosen.
    landmarks
        Values of u near which mass may lie, along the first axis.
    batch
        Tensors that broadcast to the shape of the result.

    Returns
    -------
    The result is NaN where the sum does not converge.
    """
    template = pt.zeros((), dtype="int8") + sum(pt.zeros_like(x, dtype="int8") for x in batch)
    shape, ndim = tuple(template.shape), template.ndim
    points, index = pt.dvector("points"), pt.lscalar("index")

    def select(x: Tensor) -> Tensor:
        x, stride = pt.as_tensor(x), 1
        for axis in range(-1, -1 - min(ndim, x.ndim), -1):
            if not x.type.broadcastable[axis]:
                x = x[(..., index // stride % shape[axis], None) + (slice(None),) * (-1 - axis)]
            stride = stride * shape[axis]
        return x

    inner = log_integrand(pt.shape_padright(points, ndim), select).ravel()
    # Whatever does not depend on the node is computed once, outside.
    leaves = truncated_graph_inputs([inner], [points, index])
    inputs = [x for x in leaves if x not in (points, index) and _is_worth_passing(x)]
    op = ChooseNodes(FrozenFunctionGraph.from_io([points, index, *inputs], [inner]), discrete)

    landmarks = pt.expand_dims(landmarks, tuple(range(1, 2 + ndim - landmarks.ndim))) + template
    nodes, weights, shift = op(landmarks.reshape((landmarks.shape[0], -1)), *inputs)
    nodes, weights = (x.reshape((x.shape[0], *shape)) for x in (nodes, weights))
    shift = shift.reshape(shape)
    terms = weights * pt.exp(log_integrand(nodes, lambda x: x) - shift)
    return pt.specify_shape(shift + pt.log(terms.sum(axis=0)), template.type.shape)


def _is_worth_passing(x: Any) -> bool:
    """Floats are passed even if constant, so that new data reuses the compiled integrand."""
    return not isinstance(x, pytensor.graph.Constant) or (
        isinstance(x.type, TensorType) and x.dtype == "float64"
    )


class ChooseNodes(GradientFreeOp):
    """Nodes, weights and shifts for an inner graph of (points, index, *inputs)."""

    __props__ = ("integrand", "discrete")

    def __init__(self, integrand: FrozenFunctionGraph, discrete: bool) -> None:
        self.integrand, self.discrete = integrand, discrete

    def __str__(self) -> str:
        return type(self).__name__

    def make_node(self, landmarks: TensorVariable, *inputs: TensorVariable) -> Apply:
        outputs = [pt.dmatrix(), pt.dmatrix(), pt.dvector()]
        return Apply(self, [landmarks.astype("float64"), *inputs], outputs)

    def perform(self, node: Apply, inputs: list, outputs: list) -> None:
        find = node_finder(_compile_integrand(self.integrand, "FAST_COMPILE"), self.discrete)
        with np.errstate(all="ignore"):  # the survey probes far outside the support
            for output, result in zip(outputs, find(*inputs), strict=True):
                output[0] = result


@lru_cache(maxsize=64)
def _compile_integrand(integrand: FrozenFunctionGraph, mode: str) -> Any:
    inputs = [x.type() for x in integrand.inputs]
    # The outer graph holds the same parameter checks, and is the one to report them.
    unchecked = get_mode(mode).including("local_remove_all_assert")
    return pytensor.function(
        inputs, integrand.bind(inputs), mode=unchecked, on_unused_input="ignore"
    )


@register_funcify_and_cache_key(ChooseNodes)
def _compile_choose_nodes(op: ChooseNodes, node: Apply, **kwargs: Any) -> tuple[Callable, Any]:
    load_symbols()
    integrand, key = numba_funcify_ensure_cache(
        _compile_integrand(op.integrand, "NUMBA").maker.fgraph
    )
    if key is not None:
        key = sha256(f"{op}{op.discrete}{key}{SOURCE_VERSION}".encode()).hexdigest()
    return numba_njit(node_finder(integrand, op.discrete), fastmath=False), key
