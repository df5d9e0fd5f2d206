"""Find where the mass of exp(f) lies, on the real line or on the integers from 0.

A survey is a sorted array of rows (position, f). Its points cut the domain into panels whose
lengths are powers of two. It grows outwards until the rest is negligible or follows a known
decay, and inwards until every peak is in focus. Landmarks are more such rows: places, such as
the centres of a mixture's components, where mass may hide between the points.
"""

import math

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.linking import ANY_VECTOR, FLAG, MATRIX, VECTOR, jit_apart
from pymc_gibbsfa.numerics.panel_rules import SHORTEST_LEVEL
from pymc_gibbsfa.numerics.tails import follows_power_law, rough_log_tail, tail_weights

NEGLIGIBLE = 32.0  # nats below the total
IN_FOCUS = 8.0  # nats from a peak to its neighbours, which is four standard deviations
MAX_POINTS = 100_000  # more peaks than this are rounding noise, and give NaN


@jit
def shortest_panel(discrete: bool) -> float:
    return 2.0**SHORTEST_LEVEL if discrete else 2.0**-40


@jit
def _farthest_point(discrete: bool) -> float:
    """Where the variable, or its exponential if continuous, still has room in a float."""
    return 2.0**500 if discrete else 512.0


@jit_apart(MATRIX, FLAG)
def first_points(landmarks: NDArray, discrete: bool) -> NDArray:
    reach = 64.0 if discrete else 32.0
    for position in landmarks[:, 0]:
        if (position if discrete else abs(position)) < _farthest_point(discrete) / 4:
            reach = max(reach, 4 * position if discrete else 4 * abs(position))
    points, point = [0.0], shortest_panel(True) if discrete else 1.0
    while point <= reach:
        points.append(point)
        if not discrete:
            points.append(-point)
        point *= 2
    return np.array(points)


@jit_apart(MATRIX, VECTOR, ANY_VECTOR)
def with_points(rows: NDArray, positions: NDArray, values: NDArray) -> NDArray:
    """The rows with more points. Where the integrand overflows or is undefined it has no mass."""
    merged = np.empty((len(rows) + len(positions), 2))
    old = new = 0
    order = _order(positions)
    for row in merged:
        if new == len(order) or (old < len(rows) and rows[old, 0] < positions[order[new]]):
            row[0], row[1] = rows[old, 0], rows[old, 1]
            old += 1
        else:
            value = values[order[new]]
            row[0], row[1] = positions[order[new]], value if value < math.inf else -math.inf
            new += 1
    return merged


@jit_apart(MATRIX, MATRIX, FLAG)
def next_points(survey: NDArray, landmarks: NDArray, discrete: bool) -> NDArray:
    """Where to look next. Empty when the survey is complete."""
    x, f = survey[:, 0], survey[:, 1]
    floor, marks = _least_total(survey), _highest_landmarks(survey, landmarks)
    points = []
    for i in range(len(survey) - 1):
        length = x[i + 1] - x[i]
        blurred = _drop_from_peak(f, i) > IN_FOCUS or _drop_from_peak(f, i + 1) > IN_FOCUS
        # One component's peak can stand on another's slope, so several landmarks are all chased.
        hidden = marks[i] > (-math.inf if len(landmarks) > 1 else max(f[i], f[i + 1]) + 1)
        if length > shortest_panel(discrete) and (blurred or (hidden and length > 2.0**-24)):
            points.append(x[i] + length / 2)
    for end in _ends(survey, discrete):
        negligible = rough_log_tail(end, discrete) <= floor - NEGLIGIBLE
        known = negligible or (discrete and follows_power_law(end))
        if not known and abs(end[0, 0]) < _farthest_point(discrete):
            points.append(2 * end[0, 0])
    return np.array(points)[: 0 if len(survey) > MAX_POINTS else len(points)]


@jit_apart(MATRIX, MATRIX)
def live_panels(survey: NDArray, landmarks: NDArray) -> NDArray:
    """Rows (start, length, ∞) for the panels that may hold mass."""
    x, f = survey[:, 0], survey[:, 1]
    floor, marks = _least_total(survey), _highest_landmarks(survey, landmarks)
    panels, count = np.full((len(survey), 3), math.inf), 0
    for i in range(len(survey) - 1):
        most = max(f[i], f[i + 1], marks[i]) + math.log(x[i + 1] - x[i])
        if most > floor - NEGLIGIBLE or max(_drop_from_peak(f, i), _drop_from_peak(f, i + 1)) > 0:
            panels[count, 0], panels[count, 1] = x[i], x[i + 1] - x[i]
            count += 1
    return panels[:count]


@jit_apart(MATRIX, FLAG)
def tail_nodes(survey: NDArray, discrete: bool) -> NDArray:
    """Rows (position, f, weight) for the mass beyond the survey; NaN if that is not known."""
    if len(survey) > MAX_POINTS:
        return np.full((1, 3), math.nan)
    nodes, count, floor = np.empty((6, 3)), 0, _least_total(survey)
    for end in _ends(survey, discrete):
        if not rough_log_tail(end, discrete) <= floor - NEGLIGIBLE:
            for i, weight in enumerate(tail_weights(end, discrete)):
                nodes[count, 0], nodes[count, 1], nodes[count, 2] = end[i, 0], end[i, 1], weight
                count += 1
    return nodes[:count]


@jit
def _order(x: NDArray) -> NDArray:
    """By insertion, since the points come nearly sorted and np.argsort compiles for seconds."""
    order = np.empty(len(x), np.int64)
    for i in range(len(x)):
        place = i
        while place and x[order[place - 1]] > x[i]:
            order[place], place = order[place - 1], place - 1
        order[place] = i
    return order


@jit
def _ends(survey: NDArray, discrete: bool) -> list[NDArray]:
    """The survey as seen from each of its open ends."""
    return [survey[::-1]] if discrete else [survey[::-1], survey[::1]]


@jit
def _least_total(survey: NDArray) -> float:
    """A lower bound on the log of the total mass."""
    x, f = survey[:, 0], survey[:, 1]
    floor = -math.inf
    for i in range(len(survey) - 1):
        floor = max(floor, min(f[i], f[i + 1]) + math.log(x[i + 1] - x[i]))
    return floor


@jit
def _highest_landmarks(survey: NDArray, landmarks: NDArray) -> NDArray:
    """The highest f among the landmarks in each panel."""
    marks, panel = np.full(len(survey), -math.inf), 0
    for position, value in landmarks:
        if position >= survey[0, 0]:
            while panel + 1 < len(survey) and position >= survey[panel + 1, 0]:
                panel += 1
            marks[panel] = max(marks[panel], value)
    return marks


@jit
def _drop_from_peak(f: NDArray, i: int) -> float:
    """How far point i stands above its lower neighbour, if it is a peak; otherwise 0."""
    if i == len(f) - 1 or f[i] == -math.inf:
        return 0.0
    left, right = f[max(i - 1, 0)], f[i + 1]
    return f[i] - min(left, right) if f[i] >= max(left, right) else 0.0
