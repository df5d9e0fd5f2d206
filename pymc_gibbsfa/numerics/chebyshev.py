"""Tables of piecewise Chebyshev series, for smooth functions on an interval [0, length]."""

import numpy as np
from numpy.polynomial import chebyshev
from numpy.typing import NDArray

from pymc_gibbsfa.numerics.jit import jit

TERMS = 20
_POINTS = chebyshev.chebpts1(TERMS)
_FROM_VALUES = np.linalg.inv(chebyshev.chebvander(_POINTS, TERMS - 1)).T


def sample_points(pieces: int) -> NDArray:
    """Where to evaluate a function, as pieces × terms. Each piece has length 1."""
    return np.arange(pieces)[:, None] + (_POINTS + 1) / 2


def fit_table(values: NDArray) -> NDArray:
    """Coefficients, from the values at the sample points."""
    level = values[..., :1]  # fitted apart, so that its rounding does not spread over all terms
    table = (values - level) @ _FROM_VALUES
    table[..., :1] += level
    return table


@jit
def look_up(table: NDArray, t: float) -> float:
    """The function's value at t, by Clenshaw's recurrence."""
    piece = int(min(t, len(table) - 1)) if t > 0 else 0
    z = 2 * (t - piece) - 1
    current = following = 0.0
    for term in range(TERMS - 1, 0, -1):
        current, following = 2 * z * current + (table[piece, term] - following), current
    return z * current - following + table[piece, 0]
