"""Scalar helpers for the two quadratures whose variable passes through a softplus."""

import math

from pymc_gibbsfa.numerics.jit import jit


@jit
def softplus(x: float) -> float:
    return max(x, 0.0) + math.log1p(math.exp(-abs(x)))


@jit
def logistic(x: float) -> float:
    return 1 / (1 + math.exp(-x))


@jit
def solve_softplus(slope: float, target: float) -> float:
    """The t with t + slope·softplus(t) = target."""
    t = min(target, target / (1 + slope))  # above the root, so Newton's steps never overshoot
    for _ in range(100):
        step = (t + slope * softplus(t) - target) / (1 + slope * logistic(t))
        t -= step
        if not abs(step) > 1e-15 * (1 + abs(t)):
            break
    return t
