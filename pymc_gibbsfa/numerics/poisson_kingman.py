"""The weights of the Poisson-Kingman partition.

    V = (αs)^{k−1} W(n − kα) / W(1 − α),    W(ν) = (1/2πi) ∫ z^{−ν} exp(z − s·z^α) dz

The trapezoid rule runs on a contour through the saddle point z = exp(ℓ), in w = log z − ℓ.
G(ν) is log W(ν) less a large term that does not depend on ν, and ε = 1 − α.
"""

import math

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.kernel import Kernel, Tensor
from pymc_gibbsfa.numerics.softplus import softplus, solve_softplus

OPENING = 1 + math.sqrt(2)  # of the contour ζ = cosh u + i·OPENING·sinh u, with w = 2 log ζ
MAX_TERMS = 10_000


def log_poisson_kingman_v(alpha: Tensor, s: Tensor, n: Tensor, k: Tensor) -> TensorVariable:
    """log V, for 0 < α < 1 and 0 < s < ∞. Differentiable in both."""
    return _LOG_V.value(alpha, s, n, k)


@jit
def log_new_block_probabilities(alpha: float, s: float, nus: NDArray) -> NDArray:
    """log(V_{n+1,k+1} / V_{n,k}), which depends on n and k only through ν = n − kα."""
    return np.array([_contour(alpha, s, nu, True)[4] for nu in nus])


@jit
def poisson_kingman_openings(alpha: NDArray, s: NDArray, n: float, k: NDArray) -> NDArray:
    """That probability for many partitions, with 0 ≤ s ≤ ∞."""
    chances, nus = np.where(s == 0, 0.0, 1.0), (n - k) + k * (1 - alpha)
    for i in np.flatnonzero((s > 0) & (s < math.inf)):
        chances[i] = math.exp(_contour(alpha[i], s[i], nus[i], True)[4])
    return chances


@jit
def _exp_remainder(w: complex) -> complex:
    """exp(w) − 1 − w."""
    if w.real**2 + w.imag**2 >= 0.25:
        return np.exp(w) - 1 - w
    series = 0j
    for power in range(16, 1, -1):
        series = (series + 1) * w * (1 / power)
    return series * w


@jit
def _contour(
    alpha: float, s: float, nu: float, new_block: bool
) -> tuple[float, float, float, float, float]:
    """G(ν), its derivatives in α, log s and ν, and if asked the log probability of a new block."""
    epsilon = 1 - alpha
    log_scale = (math.log(alpha) + math.log(s)) / epsilon
    p = solve_softplus(alpha / epsilon, math.log(nu) - log_scale)
    log_saddle = math.log(nu) + softplus(-p)
    clipped = max(p, -100.0)  # further out, the integrand is a Gaussian to rounding
    y = softplus(clipped) / epsilon
    c = nu * math.exp(-clipped) / alpha
    radius, gap = nu + alpha * c, -c * math.expm1(-alpha * y)
    step = (225 + 50 * (nu + alpha * epsilon * c)) ** -0.5

    total = new_block_sum = OPENING
    w_sum = growth_sum = w_growth_sum = 0.0
    for j in range(1, MAX_TERMS + 1):
        sinh = math.sinh(j * step)
        cosh = math.sqrt(1 + sinh * sinh)
        w = complex(math.log1p((1 + OPENING**2) * sinh**2), 2 * math.atan(OPENING * sinh / cosh))
        remainder = _exp_remainder(alpha * w)
        exponent = radius * _exp_remainder(w) - c * remainder
        if exponent.real + 2 * w.real < -40:
            break
        if j == MAX_TERMS or math.isnan(exponent.real):
            return math.nan, math.nan, math.nan, math.nan, math.nan
        term = 2 * np.exp(exponent) * complex(cosh, OPENING * sinh) * complex(OPENING * cosh, -sinh)
        growth = remainder + alpha * w  # expm1(αw)
        total += term.real
        w_sum += (term * w).real
        growth_sum += (term * growth).real
        w_growth_sum += (term * w * (1 + growth)).real
        if new_block:
            new_block_sum += (term * np.exp(-epsilon * w)).real

    value = nu * (1 - log_saddle) - epsilon * gap + log_saddle + 0.5 * (p - clipped)
    tilt = c * growth_sum / total
    return (
        value + math.log(step * total / math.pi),
        -gap * log_scale - c * y - log_saddle * tilt - c * w_growth_sum / total,
        -gap - tilt,
        -log_saddle - w_sum / total,
        math.log(new_block_sum / total) - softplus(p),
    )


@jit
def _poisson_kingman(alpha: float, s: float, n: float, k: float) -> tuple[float, float, float]:
    if not (0 < alpha < 1 and 0 < s < math.inf and 1 <= k <= n):
        return math.nan, math.nan, math.nan
    g, g_alpha, g_log_s, g_nu, _ = _contour(alpha, s, (n - k) + k * (1 - alpha), False)
    one, one_alpha, one_log_s, one_nu, _ = _contour(alpha, s, 1 - alpha, False)
    return (
        (k - 1) * (math.log(alpha) + math.log(s)) + g - one,
        (k - 1) / alpha + (g_alpha - one_alpha) - (k * g_nu - one_nu),
        (k - 1 + g_log_s - one_log_s) / s,
    )


_LOG_V = Kernel(
    _poisson_kingman, lambda alpha, s, n, k: [pt.minimum(alpha, 1 - alpha), s], [""] * 4
)
