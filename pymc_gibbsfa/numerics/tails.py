"""The mass of exp(f) beyond the last point looked at.

An ``end`` holds rows (position, f), from the outermost inwards. On the real line a tail is taken
to be exponential. On the integers it is x^{−1−ρ}·exp(c/x), which a ratio of gamma functions
approaches long before the log-gamma functions in a user's law have lost their digits.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.numerics.jit import jit

LOG_GAMMA_ROUNDING = 2e-14  # of a difference of log Γ near x, divided by x


@jit
def rough_log_tail(end: NDArray, discrete: bool) -> float:
    """From the last two points alone. NaN if they do not decay."""
    if end[0, 1] == -math.inf:
        return -math.inf
    spacing = math.log(end[0, 0] / end[1, 0]) if discrete else abs(end[0, 0] - end[1, 0])
    rate = (end[1, 1] - end[0, 1]) / spacing - discrete
    scale = end[0, 0] if discrete else 1.0
    return end[0, 1] + math.log(scale / rate) if rate > 0 else math.nan


@jit
def follows_power_law(end: NDArray) -> bool:
    """Whether each of the last two points lies on the tail fitted to the three before it."""
    if not (end[0, 0] >= 2.0**16 and _log_tail(end, True) < math.inf):
        return False
    tolerance = min(max(1e-10, LOG_GAMMA_ROUNDING * end[0, 0]), 1e-3)
    for i in range(2):
        rate, bend = _fit_power_law(end[i + 1 :])
        ratio = end[i, 0] / end[i + 1, 0]
        predicted = end[i + 1, 1] - (1 + rate) * math.log(ratio) + bend * (1 / ratio - 1)
        if not abs(predicted - end[i, 1]) < tolerance:
            return False
    return True


@jit
def tail_weights(end: NDArray, discrete: bool) -> NDArray:
    """Weights on the last three points whose weighted sum of exp(f) is the tail's mass.

    They are the mass's partial derivatives, so the gradient of the sum is right as well.
    """
    points, shares = end[:3].copy(), np.empty(3)
    for i in range(3):
        points[i, 1] = end[i, 1] + 1e-6
        above = _log_tail(points, discrete)
        points[i, 1] = end[i, 1] - 1e-6
        shares[i] = (above - _log_tail(points, discrete)) / 2e-6
        points[i, 1] = end[i, 1]
    shares[0] = 1 - shares[1] - shares[2]  # exactly, since the mass scales with exp(f)
    for i in range(3):
        shares[i] *= math.exp(_log_tail(points, discrete) - end[i, 1])
    return shares


@jit
def _fit_power_law(end: NDArray) -> tuple[float, float]:
    """ρ, and c/x at the outermost of three points."""
    near, far = end[0, 0] / end[1, 0], end[0, 0] / end[2, 0]
    near_slope = (end[1, 1] - end[0, 1]) / (near - 1)
    far_slope = (end[2, 1] - end[0, 1]) / (far - 1)
    near_log, far_log = math.log(near) / (near - 1), math.log(far) / (far - 1)
    power = (near_slope - far_slope) / (near_log - far_log)
    return power - 1, near_slope - power * near_log


@jit
def _log_tail(end: NDArray, discrete: bool) -> float:
    if not discrete:
        return rough_log_tail(end, False)
    rate, bend = _fit_power_law(end)
    if not (rate > 0 and abs(bend) < 2):
        return math.nan
    integral, term = 0.0, math.exp(-bend)
    for power in range(30):
        integral += term / (rate + power)
        term *= bend / (power + 1)
    return end[0, 1] + math.log(end[0, 0] * integral + 0.5)
