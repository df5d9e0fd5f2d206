"""17-point rules for an integral over a panel, and for a sum over its integers.

A sum's nodes are integers near the Gauss-Lobatto points, so that a discrete law is evaluated
only where it is defined. Both ends are nodes: a peak just beyond a panel cannot hide from it.
"""

import numpy as np
from numpy.polynomial import legendre
from numpy.typing import NDArray

POINTS = 17
SHORTEST_LEVEL = 4  # a panel of 2**4 integers is summed term by term
LONGEST_LEVEL = 48  # beyond 2**48 integers, a sum equals the integral to rounding


def _rule(length: int | None, lobatto: NDArray) -> NDArray:
    """Rows: nodes in [0, 1], weights for the mean, and the two highest Legendre coefficients."""
    means = np.eye(POINTS)[0]  # of each Legendre polynomial over the panel
    nodes = lobatto
    if length is not None:
        rank, degree = np.arange(POINTS), np.arange(POINTS)
        nodes = np.clip(np.round(lobatto * length), rank, length - rank[::-1]) / length
        if length <= 4096:
            means = legendre.legvander(2 * np.arange(length) / length - 1, POINTS - 1).mean(axis=0)
        else:  # Euler and Maclaurin's formula
            means += np.where(degree % 2, -1 / length, degree * (degree + 1) / 6 / length**2)
    to_coefficients = np.linalg.inv(legendre.legvander(2 * nodes - 1, POINTS - 1))
    if length == POINTS - 1:
        return np.vstack([nodes, (nodes < 1) / length, np.zeros((2, POINTS))])
    return np.vstack([nodes, means @ to_coefficients, to_coefficients[-2:]])


def _all_rules() -> NDArray:
    inner = legendre.Legendre.basis(POINTS - 1).deriv().roots().real
    lobatto = (np.concatenate([[-1], inner, [1]]) + 1) / 2
    lengths = [2**level for level in range(SHORTEST_LEVEL, LONGEST_LEVEL + 1)]
    return np.array([_rule(length, lobatto) for length in [*lengths, None]])


RULES = _all_rules()  # by level from the shortest; the last is the rule for integrals
