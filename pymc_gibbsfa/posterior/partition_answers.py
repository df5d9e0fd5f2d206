"""Answers for Gibbs partitions, which continue the data item by item."""

from functools import cached_property

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.laws.partition_law import PartitionLaw
from pymc_gibbsfa.numerics.growth import Growth
from pymc_gibbsfa.numerics.random import draw_beta
from pymc_gibbsfa.posterior.answers import Answers, Seen
from pymc_gibbsfa.posterior.leave_one_out import for_items

LARGEST_TRACKED_SIZE = 100
MOST_TRACKED_COUNTS = 2**27  # 1 GB


class PartitionAnswers(Answers):
    law: PartitionLaw

    things = "blocks"
    needs_weight_gains = True

    @cached_property
    def _growth(self) -> Growth:
        return self.law.growth(self.size)

    def new(self, rng: Generator, additional: NDArray, seen: Seen) -> NDArray:
        (least, most), n, k = seen, self.data.n, self.data.k
        if (tracked := most or least - 1) > LARGEST_TRACKED_SIZE:
            raise ValueError(f"Sizes of new blocks are followed up to {LARGEST_TRACKED_SIZE}.")
        if (counts := len(additional) * self.size * tracked) > MOST_TRACKED_COUNTS:
            raise ValueError(
                f"Horizons × draws × sizes come to {counts:,}, and the limit is "
                f"{MOST_TRACKED_COUNTS:,}. Ask for fewer horizons, or thin the draws."
            )
        blocks, sizes = self._growth.draw(rng, n, k, n + additional, tracked)
        return sizes[..., least - 1 :].sum(axis=-1) if most else blocks - k - sizes.sum(axis=-1)

    def fresh(self, rng: Generator, sizes: NDArray) -> NDArray:
        return self._growth.draw(rng, 1, 1, sizes)[0]

    def _opening(self, n: int, k: NDArray) -> NDArray:
        return np.clip(self._growth.opening(float(n), k), 0, 1)

    def chance_of_new(self, rng: Generator) -> NDArray:
        return self._opening(self.data.n, np.full(self.size, float(self.data.k)))

    def coverage(self, rng: Generator, additional: NDArray) -> NDArray:
        totals = self.data.n + additional
        blocks, _ = self._growth.draw(rng, self.data.n, self.data.k, totals)
        return 1 - np.array([self._opening(*at) for at in zip(totals, blocks, strict=True)])

    def total(self, rng: Generator) -> NDArray:
        return np.where(self.chance_of_new(rng) > 0, self.law.richness(), self.data.k)

    def diversity(self, rng: Generator) -> tuple[NDArray, NDArray]:
        alpha = self._growth.alpha
        if np.all(alpha < 0):
            return alpha, np.full(self.size, np.inf)
        return alpha, self.law.draw_diversity(rng, self.data.n, self.data.k, self.size)

    def frequency(self, rng: Generator, seen: NDArray) -> NDArray:
        """The beta law with the right mean. It is exact where the unseen mass is beta too."""
        alpha, covered = self._growth.alpha, 1 - self.chance_of_new(rng)
        uniform = np.isneginf(alpha)
        alpha = np.where(uniform, 0, alpha)
        own, all_seats = seen[:, None] - alpha, (self.data.n - alpha * self.data.k) / covered
        return np.where(uniform, covered / self.data.k, draw_beta(rng, own, all_seats - own))

    def leave_one_out(self, rng: Generator, weight_gains: NDArray | None) -> NDArray:
        assert weight_gains is not None
        return for_items(self.data, self.law.alpha, weight_gains)
