"""One draw from each of many one-dimensional laws, given their log densities up to a constant.

A grid for each law grows outwards until the rest is negligible, and its heaviest cells are halved
until none holds much of the mass. The higher end of a cell then bounds the density on it, which
makes rejection sampling exact.
"""

from collections.abc import Callable

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from scipy.special import logsumexp

type LogDensity = Callable[[NDArray], NDArray]  # points × laws

NEGLIGIBLE = 14.0  # nats below the total: one draw in a million
HEAVIEST_CELL = np.log(1 / 16)
PEAK_MARGIN = 0.05  # nats by which a peak may rise between the ends of such a cell
AT_ONCE = 4  # points for each law in one call
MOST_ROUNDS = 400


def draw_from_density(
    rng: Generator, log_density: LogDensity, landmarks: NDArray, *, discrete: bool
) -> NDArray:
    """On the integers from 0, or on the real line. ``landmarks`` are points × laws, near mass."""

    def heights(points: NDArray) -> NDArray:
        values = np.broadcast_to(log_density(points), points.shape)
        return np.where(values < np.inf, values, -np.inf)  # no mass where it is undefined

    with np.errstate(all="ignore"):
        x, f = _reach_out(heights, landmarks, discrete)
        cells = _refine(heights, np.stack([x[:-1], x[1:], f[:-1], f[1:]]), discrete)
        return _reject(rng, heights, cells, discrete)


def _reach_out(heights: LogDensity, landmarks: NDArray, discrete: bool) -> tuple[NDArray, NDArray]:
    laws, farthest = landmarks.shape[1], 2.0**500 if discrete else 512.0
    signs = np.array([1] if discrete else [1, -1])
    x, reach = np.concatenate([np.zeros((1, laws)), landmarks]), 0.5
    f, open_ended = heights(x), np.ones(laws, dtype=bool)
    while open_ended.any():
        if reach >= farthest:
            raise ValueError("A conditional law has no mass, or a tail too heavy to draw from.")
        steps = reach * 2.0 ** np.arange(1, 6)
        points, reach = np.outer(steps, signs).reshape(-1, 1).repeat(laws, axis=1), steps[-1]
        # Far out a density is mostly rounding noise, so a finished law is not looked at again.
        values = np.where(open_ended, heights(points), -np.inf)
        x, f = np.concatenate([x, points]), np.concatenate([f, values])
        tail = values[-len(signs) :].max(axis=0) + np.log(reach)
        mass = f.max(axis=0)
        if discrete:
            mass = np.maximum(
                mass, (np.minimum(values[1:], values[:-1]) + np.log(points[:-1])).max(0)
            )
        open_ended &= ~(tail < mass - NEGLIGIBLE) | (reach <= abs(landmarks).max(axis=0))
    order = np.argsort(x, axis=0)
    return np.take_along_axis(x, order, axis=0), np.take_along_axis(f, order, axis=0)


def _bounds(cells: NDArray, discrete: bool) -> NDArray:
    """Cells are (start, stop, f(start), f(stop)) × cells × laws, and exclude their stop."""
    start, stop, first, last = cells
    return np.where(discrete & (stop - start <= 1), first, np.maximum(first, last) + PEAK_MARGIN)


def _log_masses(cells: NDArray, discrete: bool) -> NDArray:
    return _bounds(cells, discrete) + np.log(cells[1] - cells[0])


def _refine(heights: LogDensity, cells: NDArray, discrete: bool) -> NDArray:
    laws = np.arange(cells.shape[2])
    for _ in range(MOST_ROUNDS):
        masses = _log_masses(cells, discrete)
        divisible = cells[1] - cells[0] > np.maximum(discrete, 1e-14 * abs(cells[1]))
        urgency = np.where(divisible, masses, -np.inf)
        if np.all(urgency.max(axis=0) <= logsumexp(masses, axis=0) + HEAVIEST_CELL):
            break
        chosen = np.argpartition(-urgency, AT_ONCE - 1, axis=0)[:AT_ONCE]
        start, stop, _, last = cells[:, chosen, laws]
        middle = np.floor((start + stop) / 2) if discrete else (start + stop) / 2
        height = heights(middle)
        cells[1, chosen, laws], cells[3, chosen, laws] = middle, height
        cells = np.concatenate([cells, [middle, stop, height, last]], axis=1)
    return cells


def _reject(rng: Generator, heights: LogDensity, cells: NDArray, discrete: bool) -> NDArray:
    masses, bounds = _log_masses(cells, discrete), _bounds(cells, discrete)
    shares = np.exp(masses - masses.max(axis=0)).cumsum(axis=0)
    laws, draws = np.arange(cells.shape[2]), np.full(cells.shape[2], np.nan)
    for _ in range(MOST_ROUNDS):
        cell = (shares < rng.random(len(laws)) * shares[-1]).sum(axis=0)
        points = rng.uniform(cells[0, cell, laws], cells[1, cell, laws])
        points = np.floor(points) if discrete else points
        accepted = heights(points[None])[0] - bounds[cell, laws] > -rng.exponential(size=len(laws))
        draws = np.where(np.isnan(draws) & accepted, points, draws)
        if not np.isnan(draws).any():
            return draws
    raise ValueError(
        "A conditional law is too rough to draw from: its rounding error is too large."
    )
