"""Elementary functions whose value and gradient survive their removable singularities.

The branch that a switch does not take is fed a harmless value, or its NaN would reach the
gradient.
"""

import math

import pytensor.tensor as pt
from pytensor.gradient import disconnected_grad
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.kernel import Kernel, Tensor


def exprel(z: Tensor) -> TensorVariable:
    """(exp(z) − 1) / z."""
    return _EXPREL.value(z)


def xlogy(count: Tensor, y: Tensor) -> TensorVariable:
    """count · log(y), and 0 if the count is 0."""
    return count * pt.log(pt.switch(pt.eq(count, 0), 1.0, y))


def xlog1py(count: Tensor, y: Tensor) -> TensorVariable:
    """count · log(1 + y), and 0 if the count is 0."""
    return count * pt.log1p(pt.switch(pt.eq(count, 0), 0.0, y))


def log_weighted_sum(weights: Tensor, logs: Tensor) -> TensorVariable:
    """log Σ weights·exp(logs) along the last axis. Weights may be 0."""
    logs = pt.switch(weights > 0, logs, -math.inf)
    top = disconnected_grad(logs.max(axis=-1, keepdims=True))
    top = pt.switch(pt.isinf(top), 0.0, top)
    return top[..., 0] + pt.log((weights * pt.exp(logs - top)).sum(axis=-1))


# As a graph, the series and its gradient took longer to compile than the rest of a model.
@jit
def _exprel(z: float) -> tuple[float, float]:
    if abs(z) < 0.01:
        slope = 1 / 2 + z * (1 / 3 + z * (1 / 8 + z * (1 / 30 + z * (1 / 144 + z / 840))))
        return math.exp(z) - z * slope, slope
    value = math.expm1(z) / z
    return value, (math.exp(z) - value) / z


_EXPREL = Kernel(_exprel, lambda z: [1.0], [""])
