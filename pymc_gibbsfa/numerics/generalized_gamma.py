"""The weights of the normalized generalized gamma partition.

    V = (αβ)^k / Γ(n) ∫ exp(g(v)) dv,    g = −n·softplus(−v) + kαξ − β·expm1(αξ),    ξ = softplus(v)

g is concave, but to the right of log(n/α) it varies 1/α times more slowly than to the left.
A substitution evens that out, and the trapezoid rule then converges geometrically.
"""

import math

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.kernel import Kernel, Tensor
from pymc_gibbsfa.numerics.softplus import logistic, softplus, solve_softplus

MAX_TERMS = 100_000


def log_generalized_gamma_v(alpha: Tensor, beta: Tensor, n: Tensor, k: Tensor) -> TensorVariable:
    """log V, for 0 < α < 1 and 0 < β < ∞. Differentiable in both."""
    return _LOG_V.value(alpha, beta, n, k)


@jit
def generalized_gamma_openings(alpha: NDArray, beta: NDArray, n: float, k: NDArray) -> NDArray:
    """V_{n+1,k+1} / V_{n,k}, for 0 ≤ β ≤ ∞. A difference of two log V would lose n·log n ulps."""
    chances = np.where(beta == 0, alpha * k / n, 1.0)
    for i in np.flatnonzero((beta > 0) & (beta < math.inf)):
        chances[i] = _quadrature(alpha[i], beta[i], n, k[i])[3]
    return chances


@jit
def _mode(alpha: float, beta: float, n: float, k: float) -> float:
    """The root of g′, from αβ·exp(αξ) = n·exp(−v) + αk, by Newton's method in a bracket."""
    log_ratio, knee = math.log(beta) - math.log(k), math.log(n / (alpha * k))
    low = min(0.0, knee - log_ratio - 1)
    high = max(knee, (1 - log_ratio) / alpha)
    v = min(knee - log_ratio, high)
    for _ in range(200):
        excess = log_ratio + alpha * softplus(v) - softplus(knee - v)
        low, high = (low, v) if excess > 0 else (v, high)
        step = excess / (alpha * logistic(v) + logistic(knee - v))
        if not abs(step) > 1e-12 * (1 + abs(v)):
            break
        v = v - step if low < v - step < high else 0.5 * (low + high)
    return v


@jit
def _exponent(
    v: float, alpha: float, beta: float, n: float, k: float
) -> tuple[float, float, float]:
    """g(v), ξ and β·exp(αξ)."""
    xi = softplus(v)
    growth = beta * math.expm1(alpha * xi)
    return -n * softplus(-v) + k * alpha * xi - growth, xi, beta + growth


@jit
def _generalized_gamma(alpha: float, beta: float, n: float, k: float) -> tuple[float, float, float]:
    if not (0 < alpha < 1 and 0 < beta < math.inf and 1 <= k <= n):
        return math.nan, math.nan, math.nan
    if n == 1:
        return 0.0, 0.0, 0.0
    return _quadrature(alpha, beta, n, k)[:3]


@jit
def _quadrature(alpha: float, beta: float, n: float, k: float) -> tuple[float, float, float, float]:
    """log V, its derivatives in α and β, and the probability of a new block."""
    mode = _mode(alpha, beta, n, k)
    peak, _, x = _exponent(mode, alpha, beta, n, k)
    up, down = logistic(mode), logistic(-mode)
    curvature = up * down * (n - alpha * (k - x)) + (up * alpha) ** 2 * x
    origin, stretch = math.log(n / alpha) + 2, 1 / alpha - 1
    centre = solve_softplus(stretch, mode - origin)
    step = (25 + 3 * abs(curvature) * (1 + stretch * logistic(centre)) ** 2) ** -0.5

    total = alpha_sum = beta_sum = new_block_sum = 0.0
    for direction in (1, -1):
        for i in range(0 if direction > 0 else 1, MAX_TERMS + 1):
            t = centre + direction * i * step
            v = origin + t + stretch * softplus(t)
            g, xi, x = _exponent(v, alpha, beta, n, k)
            term = math.exp(g - peak) * (1 + stretch * logistic(t))
            if not term > 1e-18 * total:
                break
            if i == MAX_TERMS:
                return math.nan, math.nan, math.nan, math.nan
            total += term
            new_block_sum += term * x * logistic(v)
            alpha_sum += term * xi * (k - x)
            beta_sum += term * math.exp(-v)  # by parts, since k/β − ⟨expm1(αξ)⟩ cancels
    value = k * (math.log(alpha) + math.log(beta)) - math.lgamma(n) + peak + math.log(step * total)
    beta_slope = 1 - (n - 1) * beta_sum / (total * alpha * beta)
    return value, k / alpha + alpha_sum / total, beta_slope, alpha / n * new_block_sum / total


_LOG_V = Kernel(
    _generalized_gamma, lambda alpha, beta, n, k: [pt.minimum(alpha, 1 - alpha), beta], [""] * 4
)
