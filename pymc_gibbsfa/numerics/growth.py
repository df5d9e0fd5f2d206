"""Continue many Gibbs partitions at once, by any number of items.

The first steps are exact. Further on, a leap takes a few percent more items at once, as a birth
process whose rate is linear in the number of blocks, with that process's mean and variance.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.numerics.growth_steps import count_openings, seat_at_once, seat_one_by_one
from pymc_gibbsfa.numerics.random import draw_binomial, draw_poisson

EXACT_STEPS = 10_000


@dataclass(frozen=True)
class Growth:
    """
    Attributes
    ----------
    opening : callable
        From n and each partition's k to the chance that the next item opens a block.
    alpha : array
        One for each partition.
    ratio : array or None
        2 × partitions × 3, if that chance is a quadratic in k over a quadratic in n. Otherwise
        it is costly, and only the steps below 32 items are exact.
    """

    opening: Callable[[Any, NDArray], NDArray]
    alpha: NDArray
    ratio: NDArray | None = None

    def draw(
        self, rng: Generator, n: int, k: int, totals: NDArray, tracked: int = 0
    ) -> tuple[NDArray, NDArray]:
        """At each of the rising totals of items: the blocks, and the new ones of size 1, 2, …"""
        blocks = np.full(len(self.alpha), float(k))
        sizes = np.zeros((len(self.alpha), tracked), dtype=np.int64)
        seated, found = n, []
        for total in totals:
            while seated < total:
                steps = int(
                    min(total - seated, max(1, seated // (16 if self.ratio is None else 32)))
                )
                early = seated + steps - n <= EXACT_STEPS
                if early and self.ratio is not None:
                    opened = count_openings(rng, seated, blocks, steps, self.ratio)
                else:
                    opened = self._leap(rng, seated, blocks, steps)
                if tracked:
                    seat = seat_one_by_one if early else seat_at_once
                    seat(rng, sizes, seated, blocks, steps, opened, self.alpha)
                seated, blocks = seated + steps, blocks + opened
            found.append((blocks, sizes.copy()))
        return np.array([x for x, _ in found]), np.array([x for _, x in found])

    def _leap(self, rng: Generator, n: int, k: NDArray, steps: int) -> NDArray:
        # At this time 1/(t + shift), to which the chance is in proportion, takes its mean.
        shift = 0.0
        if self.ratio is not None:
            shift = np.minimum(self.ratio[1, :, 0] / self.ratio[1, :, 1], 1e4 * n)
        time = float(n) if steps == 1 else steps / np.log1p(steps / (n - 0.5 + shift)) - shift
        chance = self.opening(time, k)
        if not np.all(chance < 1.01):
            raise ValueError(
                f"After {n:,} items, V gives a new block a probability above 1, or NaN. Test it "
                "with gfa.check_consistency, or look less far ahead."
            )
        if steps == 1:
            return draw_binomial(rng, np.ones_like(k), chance)
        ahead = np.maximum(np.round(chance * steps / 2), 1)
        ahead = np.where(k + ahead > time, -1, ahead)
        slope = (np.nan_to_num(self.opening(time, k + ahead)) - chance) / ahead
        slope = np.where(slope == 0, 1e-300, np.maximum(slope, 1e-15 - 1))
        mean = np.clip(chance * (np.expm1(steps * np.log1p(slope)) / slope), 0, steps)
        excess = (1 - mean / steps) * np.exp((steps - 1) * np.log1p(slope)) - 1
        return np.minimum(_draw_count(rng, mean, excess), steps)


def _draw_count(rng: Generator, mean: NDArray, excess: NDArray) -> NDArray:
    """Binomial or negative binomial, with variance mean·(1 + excess)."""
    counts, narrow = np.empty_like(mean), excess < -1e-6
    trials = np.maximum(np.round(mean[narrow] / -excess[narrow]), np.ceil(mean[narrow] - 1e-9))
    counts[narrow] = draw_binomial(rng, trials, mean[narrow] / np.maximum(trials, 1))
    scale = np.maximum(excess[~narrow], 1e-9)
    counts[~narrow] = draw_poisson(rng, rng.gamma(mean[~narrow] / scale, scale))
    return counts
