"""The compiled loops that continue partitions. Each row of ``sizes`` counts one partition's new
blocks of size 1, 2, …, and forgets a block that outgrows it."""

import math

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.seating import quadratic

AGES = (0.5 - 0.5 / math.sqrt(3), 0.5 + 0.5 / math.sqrt(3))  # Gauss points for a leap's new blocks


@jit
def count_openings(rng: Generator, n: int, blocks: NDArray, steps: int, ratio: NDArray) -> NDArray:
    opened = np.zeros_like(blocks)
    for i in range(n, n + steps):
        for row in range(len(blocks)):
            above = quadratic(ratio[0, row], blocks[row] + opened[row])
            opened[row] += rng.random() * quadratic(ratio[1, row], i) < above
    return opened


@jit
def _seats(items: float, blocks: float, alpha: float) -> float:
    """The weight with which these blocks attract an item."""
    return blocks if alpha == -math.inf else items - alpha * blocks


@jit
def seat_one_by_one(
    rng: Generator, sizes: NDArray, n: int, k: NDArray, steps: int, opened: NDArray, alpha: NDArray
) -> None:
    """The openings fall evenly among the steps, which are few beside n."""
    for row, counts in enumerate(sizes):
        left = opened[row]
        for step in range(steps):
            u = rng.random() * (steps - step)
            if u < left:
                counts[0] += 1
                left -= 1
                continue
            seats = _seats(n + step, k[row] + opened[row] - left, alpha[row])
            u = (u - left) / (steps - step - left) * seats
            for i, count in enumerate(counts):
                u -= count * _seats(i + 1, 1, alpha[row])
                if u < 0:
                    counts[i] -= 1
                    counts[i + 1 : i + 2] += 1
                    break


@jit
def seat_at_once(
    rng: Generator, sizes: NDArray, n: int, k: NDArray, steps: int, opened: NDArray, alpha: NDArray
) -> None:
    """In a time that runs at 1/seats for each joining item, blocks grow independently."""
    for row, counts in enumerate(sizes):
        joins, time = steps - opened[row], 0.0
        if joins:
            first = max(_seats(n, k[row], alpha[row]), 1e-300)
            rise = _seats(steps, opened[row], alpha[row]) / first
            time = joins / first * (math.log1p(rise) / rise if rise else 1.0)
        for i in range(len(counts) - 1, -1, -1):
            blocks, counts[i] = counts[i], 0
            _grow(rng, counts, i, blocks, time, alpha[row])
        young = rng.binomial(int(opened[row]), 0.5)
        _grow(rng, counts, 0, young, AGES[0] * time, alpha[row])
        _grow(rng, counts, 0, int(opened[row]) - young, AGES[1] * time, alpha[row])


@jit
def _grow(rng: Generator, counts: NDArray, at: int, blocks: int, time: float, alpha: float) -> None:
    """Each block gains a negative binomial number of items, or a Poisson one at α = −∞."""
    chance, rest = math.exp(-_seats(at + 1, 1, alpha) * time), 1.0
    for i in range(at, len(counts)):
        if blocks == 0:
            break
        landed = blocks if chance >= rest else rng.binomial(blocks, chance / rest)
        counts[i] += landed
        blocks, rest = blocks - landed, rest - chance
        gain = time if alpha == -math.inf else -math.expm1(-time)
        chance *= _seats(i + 1, 1, alpha) * gain / (i + 1 - at)
