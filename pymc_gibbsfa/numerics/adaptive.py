"""Choose nodes and weights for a sum or an integral of exp(f), to convergence.

After the survey, each panel that may hold mass is halved until its rule resolves it.
"""

import math
from collections.abc import Callable

import numpy as np
from numba.extending import register_jitable
from numpy.typing import NDArray

from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.linking import ANY_VECTOR, FLAG, MATRIX, VECTOR, jit_apart
from pymc_gibbsfa.numerics.panel_rules import POINTS, RULES, SHORTEST_LEVEL
from pymc_gibbsfa.numerics.survey import (
    NEGLIGIBLE,
    first_points,
    live_panels,
    next_points,
    shortest_panel,
    tail_nodes,
    with_points,
)

TOLERANCE = 1e-9  # on the interpolation error; the error of the sum is far smaller
LOUDEST_NOISE = 1e-2  # relative to a panel's mean
MAX_NODES = 2_000_000  # an integrand that needs more gives NaN


def node_finder(log_integrand: Callable, discrete: bool) -> Callable:
    """``find(landmarks, *inputs)``, which runs in Python or inside compiled code.

    ``log_integrand(points, index, *inputs)`` returns a tuple with f for one of a batch of
    integrands. ``landmarks`` has a column for each. The result is nodes, weights and a shift,
    such that the log of each total is shift + log Σ weight·exp(f(node) − shift).
    """

    @register_jitable
    def find(landmarks: NDArray, *inputs: NDArray) -> tuple[NDArray, NDArray, NDArray]:
        found = []
        for column in range(landmarks.shape[1]):
            index = np.array(column)
            points = landmarks[:, column].copy()
            marks = with_points(np.empty((0, 2)), points, log_integrand(points, index, *inputs)[0])

            survey, points = np.empty((0, 2)), first_points(marks, discrete)
            while len(points):
                survey = with_points(survey, points, log_integrand(points, index, *inputs)[0])
                points = next_points(survey, marks, discrete)

            nodes, panels = tail_nodes(survey, discrete), live_panels(survey, marks)
            while len(panels):
                points = _panel_points(panels, discrete)
                values = log_integrand(points, index, *inputs)[0]
                nodes, panels = _settle(nodes, panels, points, values, discrete)
            found.append(_without_negligible(nodes))
        return _pad(found)

    return find


@jit
def _rule(length: float, discrete: bool) -> NDArray:
    last = len(RULES) - 1
    return RULES[min(round(math.log2(length)) - SHORTEST_LEVEL, last) if discrete else last]


@jit_apart(MATRIX, FLAG)
def _panel_points(panels: NDArray, discrete: bool) -> NDArray:
    points = np.empty(len(panels) * POINTS)
    for i, (start, length, _) in enumerate(panels):
        for j, offset in enumerate(_rule(length, discrete)[0]):
            points[i * POINTS + j] = start + length * offset
    return points


@jit_apart(MATRIX, MATRIX, VECTOR, ANY_VECTOR, FLAG)
def _settle(
    nodes: NDArray, panels: NDArray, points: NDArray, values: NDArray, discrete: bool
) -> tuple[NDArray, NDArray]:
    """Add the resolved panels to the nodes, and return the halves of the others.

    Rows of nodes are (position, f, weight). Rows of panels are (start, length, the relative
    error of the parent); halves stay next to each other.
    """
    shift = -math.inf
    for value in nodes[:, 1]:
        shift = max(shift, value)
    for value in values:
        shift = max(shift, value) if value < math.inf else shift
    total = 0.0
    for _, value, weight in nodes:
        total += weight * math.exp(value - shift)

    errors, roughness = np.empty(len(panels)), np.empty(len(panels))
    for i, (_, length, _) in enumerate(panels):
        rule = _rule(length, discrete)
        mean = odd = even = 0.0
        for j in range(POINTS):
            value = values[i * POINTS + j]
            height = math.exp(value - shift) if abs(value) < math.inf else 0.0
            mean += rule[1, j] * height
            odd += rule[2, j] * height
            even += rule[3, j] * height
        total += length * mean
        errors[i], roughness[i] = (
            length * (abs(odd) + abs(even)),
            (abs(odd) + abs(even)) / abs(mean),
        )

    kept, count = np.empty((len(nodes) + len(points), 3)), len(nodes)
    for i, (position, value, weight) in enumerate(nodes):
        kept[i, 0], kept[i, 1], kept[i, 2] = position, value, weight
    halves, split = np.empty((2 * len(panels), 3)), 0
    for i, (start, length, parent) in enumerate(panels):
        # Halving helps on at least one side of any feature of f. Rounding noise is on both.
        noise = (
            parent < LOUDEST_NOISE
            and parent / 8 < roughness[i] < LOUDEST_NOISE
            and parent / 8 < roughness[i ^ 1] < LOUDEST_NOISE
        )
        if errors[i] > TOLERANCE * total and length > shortest_panel(discrete) and not noise:
            for half_start in (start, start + length / 2):
                halves[split, 0], halves[split, 1] = half_start, length / 2
                halves[split, 2] = roughness[i]
                split += 1
            continue
        for j, weight in enumerate(_rule(length, discrete)[1]):
            if abs(values[i * POINTS + j]) < math.inf and weight != 0:
                kept[count, 0], kept[count, 1] = points[i * POINTS + j], values[i * POINTS + j]
                kept[count, 2] = length * weight
                count += 1
    if count + split * POINTS > MAX_NODES:
        return np.full((1, 3), math.nan), halves[:0]
    return kept[:count], halves[:split]


@jit_apart(MATRIX)
def _without_negligible(nodes: NDArray) -> NDArray:
    """Never empty: if nothing has mass, one node of weight 0 remains."""
    masses, top = np.empty(len(nodes)), -math.inf
    for i, (_, value, weight) in enumerate(nodes):
        masses[i] = value + math.log(abs(weight))
        top = max(top, masses[i])
    kept, count = np.zeros((len(nodes) + 1, 3)), 0
    for i, (position, value, weight) in enumerate(nodes):
        # Twice the margin, since a tiny term can still be steep. A NaN, which marks failure, stays.
        if not masses[i] < top - 2 * NEGLIGIBLE:
            kept[count, 0], kept[count, 1], kept[count, 2] = position, value, weight
            count += 1
    return kept[: max(count, 1)]


@register_jitable
def _pad(found: list[NDArray]) -> tuple[NDArray, NDArray, NDArray]:
    """One column for each integrand. Short ones repeat a node with weight 0."""
    longest = 1
    for nodes in found:
        longest = max(longest, len(nodes))
    positions, weights = np.empty((longest, len(found))), np.zeros((longest, len(found)))
    shifts = np.empty(len(found))
    for column, nodes in enumerate(found):
        shifts[column] = _fill_column(nodes, positions, weights, column)
    return positions, weights, shifts


@jit
def _fill_column(nodes: NDArray, positions: NDArray, weights: NDArray, column: int) -> float:
    shift = -math.inf
    for i in range(len(positions)):
        position, value, weight = nodes[min(i, len(nodes) - 1)]
        positions[i, column], weights[i, column] = position, weight if i < len(nodes) else 0.0
        shift = max(shift, value)
    return shift
