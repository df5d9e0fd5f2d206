"""NumPy's draws, extended to the edges of their parameters' ranges and to huge counts."""

import numpy as np
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray

HUGE = 2.0**60  # a little below where NumPy's integers end; sampling noise is 1e-9 there


def draw_beta(rng: Generator, a: ArrayLike, b: ArrayLike) -> NDArray:
    a, b = np.broadcast_arrays(a, b)
    inside = (a > 0) & (b > 0) & (b < np.inf)
    draws = rng.beta(np.where(inside, a, 1), np.where(inside, b, 1))
    return np.where(inside, draws, (a > 0) & (b <= 0))


def draw_poisson(rng: Generator, mean: ArrayLike) -> NDArray:
    mean = np.asarray(mean)
    return np.where(mean < HUGE, rng.poisson(np.minimum(mean, HUGE)), mean)


def draw_binomial(rng: Generator, trials: ArrayLike, chance: ArrayLike) -> NDArray:
    """A chance that rounding took out of range is put back, and that of no trial is ignored."""
    trials = np.asarray(trials)
    chance = np.where(trials > 0, np.clip(chance, 0, 1), 0)
    draws = rng.binomial(np.minimum(trials, HUGE).astype(np.int64), chance)
    if np.all(trials < HUGE):
        return draws * 1.0
    return np.where(trials < HUGE, draws, draw_poisson(rng, trials * chance))
