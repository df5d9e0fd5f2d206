"""Ratios of gamma functions, in forms that do not cancel for large arguments.

(x)_d is the rising factorial Γ(x+d)/Γ(x). Every function steps its arguments up to
``STIRLING_FROM`` and then subtracts Stirling's series term by term.
"""

import math

from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.kernel import Kernel, Tensor

STIRLING_FROM = 10.0
# P(u), highest power first, in log Γ(t) = (t − ½) log t − t + ½ log 2π + P(1/t).
STIRLING = (
    *(1 / 156, 0.0, -691 / 360360, 0.0, 1 / 1188, 0.0, -1 / 1680, 0.0),
    *(1 / 1260, 0.0, -1 / 360, 0.0, 1 / 12, 0.0),
)


def log_rising(x: Tensor, d: Tensor) -> Tensor:
    """log (x)_d, for x ≥ 0. Differentiable in x."""
    return _LOG_RISING.value(x, d)


def log_rising_scaled(r: Tensor, d: Tensor) -> Tensor:
    """Σ_{i<d} log(1 + i·r), for r ≥ 0. Differentiable in r, also at 0."""
    return _LOG_RISING_SCALED.value(r, d)


def log_rising_slope(x: Tensor, y: Tensor, d: Tensor) -> Tensor:
    """[log (y)_d − log (x)_d] / (y − x), for x, y > 0. Differentiable in both, also at x = y."""
    return _LOG_RISING_SLOPE.value(x, y, d)


def log_choose(n: Tensor, j: Tensor) -> Tensor:
    """log C(n, j) = log (n − j + 1)_j − log (1)_j. Differentiable in n."""
    return (n - j) * log_rising_slope(1.0, n - j + 1, j)


@jit
def _stirling(u: float) -> tuple[float, float]:
    """P(u) and P′(u)."""
    value = slope = 0.0
    for coefficient in STIRLING:
        value, slope = value * u + coefficient, slope * u + value
    return value, slope


@jit
def _stirling_slope(x: float, y: float) -> tuple[float, float, float]:
    """[P(1/y) − P(1/x)] / (y − x) and its partial derivatives."""
    u, v = 1 / x, 1 / y
    p = pu = puv = puuv = puvv = 0.0  # divided differences of P, by Horner's rule
    for coefficient in STIRLING:
        puuv, puvv = puuv * v + pu, puvv * v + puv
        pu, puv = pu * u + p, puv * v + p
        p = p * u + coefficient
    return -u * v * puv, u * u * v * (puv + u * puuv), u * v * v * (puv + v * puvv)


@jit
def _log_slope(x: float, y: float) -> tuple[float, float, float]:
    """(log y − log x) / (y − x) and its partial derivatives."""
    gap, middle = y - x, 0.5 * (x + y)
    w = 0.5 * gap / middle
    if abs(w) > 0.15:
        value = math.log(y / x) / gap
        return value, (value - 1 / x) / gap, (1 / y - value) / gap
    q = 0.0  # (atanh(w)/w − 1) / w²
    for power in range(21, 1, -2):
        q = q * w * w + 1 / power
    factor = -0.5 / middle / middle
    return (1 + w * w * q) / middle, factor * (middle / x - w * q), factor * (middle / y + w * q)


@jit
def _log_rising(x: float, d: float) -> tuple[float, float]:
    if not x >= 0:
        return math.nan, math.nan
    product, slope = 1.0, 0.0
    while x < STIRLING_FROM and d != 0:
        product, slope = product * x, slope + 1 / x
        x, d = x + 1, d - 1
    value = math.log(product)
    if d != 0:
        u, v, growth = 1 / x, 1 / (x + d), math.log1p(d / x)
        (low, low_slope), (high, high_slope) = _stirling(u), _stirling(v)
        value += (x - 0.5) * growth + d * (math.log(x + d) - 1) + (high - low)
        slope += growth + 0.5 * d * u * v + (u * u * low_slope - v * v * high_slope)
    return value, slope


@jit
def _log_rising_scaled(r: float, d: float) -> tuple[float, float]:
    if d <= 1:
        return 0.0, 0.0
    if r > 1 / STIRLING_FROM:
        value, slope = _log_rising(1 / r + 1, d - 1)
        return value + (d - 1) * math.log(r), (d - 1 - slope / r) / r
    z = d * r
    bend = -_log_slope(1.0, 1 + z)[1]  # (z − log1p z) / z²
    (low, low_slope), (high, high_slope) = _stirling(r), _stirling(r / (1 + z))
    value = (d - 0.5) * math.log1p(z) - d * z * bend + (high - low)
    return value, d * d * bend - 0.5 * d / (1 + z) + (high_slope / (1 + z) ** 2 - low_slope)


@jit
def rising_slope_with_partials(x: float, y: float, d: float) -> tuple[float, float, float]:
    if not (x > 0 and y > 0):
        return math.nan, math.nan, math.nan
    swapped = x > y  # the function is symmetric, and the form below is stable for x ≤ y
    if swapped:
        x, y = y, x
    value = dx = dy = 0.0
    while x < STIRLING_FROM and d != 0:
        term, term_x, term_y = _log_slope(x, y)
        value, dx, dy = value + term, dx + term_x, dy + term_y
        x, y, d = x + 1, y + 1, d - 1
    if d != 0:
        by_x, by_y, damping = d / x, d / y, 1 - 0.5 / x
        end, end_x, end_y = _log_slope(x + d, y + d)
        cross, cross_y, cross_x = _log_slope(1 + by_y, 1 + by_x)
        low, low_x, low_y = _stirling_slope(x, y)
        high, high_x, high_y = _stirling_slope(x + d, y + d)
        value += math.log1p(by_y) + d * end - damping * by_y * cross + (high - low)
        dx += d * end_x - by_y / x * (0.5 * cross / x - damping * cross_x * by_x) + (high_x - low_x)
        dy += d * end_y + by_y * (damping * (cross + cross_y * by_y) / y - 1 / (y + d))
        dy += high_y - low_y
    return (value, dy, dx) if swapped else (value, dx, dy)


_LOG_RISING = Kernel(_log_rising, lambda x, d: [x], ["", ""])
_LOG_RISING_SCALED = Kernel(_log_rising_scaled, lambda r, d: [r + 1 / (d + 1)], ["", ""])
_LOG_RISING_SLOPE = Kernel(rising_slope_with_partials, lambda x, y, d: [x, y], ["", "", ""])
