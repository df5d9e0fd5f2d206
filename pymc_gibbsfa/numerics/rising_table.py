"""A weighted sum of log rising factorials, tabulated once as a function of its one parameter.

    R(x) = Σ_m weight_m Σ_i log((x + i − 1) / i),    i = first_m, …, first_m + length_m − 1

With every first_m ≥ 2, R is analytic in t = log(1 + x) within π of the real axis, so a Chebyshev
series on each piece of length 2 is exact to rounding.
"""

import math

import numpy as np
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.chebyshev import TERMS, fit_table, look_up, sample_points
from pymc_gibbsfa.numerics.gamma_ratios import log_rising_slope
from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.kernel import Kernel, Tensor

PIECE_LENGTH = 2.0
PIECES = 38  # beyond these, x > 2**53 · i for every i, and R is linear in t
TABLE_SHAPE = (2, PIECES, TERMS)  # R and dR/dt

_SAMPLES = np.expm1(PIECE_LENGTH * sample_points(PIECES))


def tabulate_rising_sum(first: NDArray, length: NDArray, weights: NDArray) -> NDArray:
    start = first - 1 + _SAMPLES[..., None]
    # log_rising_slope at equal arguments is the derivative of log_rising.
    rises, slopes = (log_rising_slope(x, start, length) @ weights for x in (first, start))
    return fit_table(np.array([(_SAMPLES - 1) * rises, (_SAMPLES + 1) * slopes]))


def rising_sum(x: Tensor, table: Tensor) -> TensorVariable:
    """R(x), for x ≥ 0. Differentiable in x."""
    return _RISING_SUM.value(x, table)


@jit
def _rising_sum(x: float, table: NDArray) -> tuple[float, float]:
    t = math.log1p(x) / PIECE_LENGTH
    inside = min(t, PIECES)
    slope = look_up(table[1], inside)
    return look_up(table[0], inside) + slope * PIECE_LENGTH * (t - inside), slope / (1 + x)


_RISING_SUM = Kernel(_rising_sum, lambda x, table: [1 + x], ["", "rpt"])
