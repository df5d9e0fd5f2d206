"""A Gibbs partition has probability V_{n,k} ∏ (1 − α)_{j−1}, over its blocks of size j."""

from abc import abstractmethod

import numpy as np
import pytensor.tensor as pt
from numpy.polynomial.polynomial import polyval
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.laws.beta_frequencies import log_carrier_weights
from pymc_gibbsfa.numerics.growth import Growth
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluator
from pymc_gibbsfa.numerics.seating import block_sizes, open_by_ratio
from pymc_gibbsfa.numerics.statistics import Statistics


class PartitionLaw(Law):
    """``log_weight`` is log V. For α = −∞ the product is 1."""

    is_partition = True
    alpha: Tensor

    @abstractmethod
    def draw_openings(self, rng: Generator, n: int) -> NDArray[np.bool_]:
        """Which of the n items open a block."""

    def expected_blocks(self, n: Tensor) -> TensorVariable | None:
        """The mean of K_n, where it has a closed form."""
        return None

    def growth(self, draws: int) -> Growth:
        n, k = pt.dscalar(), pt.dvector()
        chance = pt.exp(self.log_weight(n + 1, k + 1) - self.log_weight(n, k))
        return Growth(evaluator(chance, [n, k]), self.alpha + np.zeros(draws))

    def richness(self) -> Tensor:
        """The number of blocks in the population."""
        return np.inf

    def draw_diversity(self, rng: Generator, n: int, k: int, draws: int) -> NDArray:
        """The limit of K_n / n^α, or of K_n / log n at α = 0, for a law with infinite richness.

        Far out, the blocks multiply as a Yule process, whose limit is a gamma variable.
        """
        growth, far = self.growth(draws), int(np.clip(1e4 * n, 1e8, max(n, 1e12)))
        [blocks], _ = growth.draw(rng, n, k, np.array([far]))
        alpha, chance = growth.alpha, growth.opening(float(far), blocks)
        items = (far - alpha * blocks) / (1 - chance)  # θ + n, under Pitman-Yor
        seeds = np.nan_to_num(chance * items / alpha)
        limit = np.where(alpha > 0, rng.gamma(seeds) / items**alpha, chance * items)
        return np.where(chance < 1, limit, np.where(alpha == 1, 1, np.inf))

    def log_shape(self, data: Statistics) -> TensorVariable:
        uniform = pt.isneginf(self.alpha)
        weights = data.log_cycles + log_carrier_weights(pt.switch(uniform, 0.0, self.alpha), data)
        log_shape = self.log_arrangements(data) + pt.switch(uniform, 0.0, weights)
        return pt.switch(pt.eq(data.carriers, data.n), log_shape, -np.inf)

    def log_arrangements(self, data: Statistics) -> TensorVariable:
        return pt.gammaln(data.n + 1) - data.log_cycles - data.log_frequencies - data.log_ties

    def draw(self, rng: Generator, n: int) -> NDArray[np.int64]:
        sizes = block_sizes(rng, self.draw_openings(rng, n), float(self.alpha))
        return np.bincount(sizes - 1, minlength=n)

    def possible_spectrum(self, n: Tensor) -> tuple[Tensor, Tensor]:
        one_block = pt.lt(self.alpha, 1) & (self.log_weight(n, 1.0) > -np.inf)
        return pt.switch(one_block, n, 1), pt.switch(one_block, 1, n)


class RationalPartitionLaw(PartitionLaw):
    """The chance of a new block is a quadratic in k over a quadratic in n."""

    @abstractmethod
    def opening_ratio(self) -> tuple[Tensor, ...]:
        """Six coefficients, each constant term first. Infinite ones mean singletons only."""

    def _ratio(self) -> NDArray:
        six = np.stack(np.broadcast_arrays(*self.opening_ratio()), axis=-1)
        six = np.where(np.isinf(six).any(axis=-1, keepdims=True), [1.0, 0, 0, 1, 0, 0], six)
        return np.stack([six[..., :3], six[..., 3:]])

    def draw_openings(self, rng: Generator, n: int) -> NDArray[np.bool_]:
        return open_by_ratio(rng, n, *self._ratio())

    def growth(self, draws: int) -> Growth:
        ratio = self._ratio()
        above, below = np.moveaxis(ratio, -1, 1)
        return Growth(
            lambda n, k: polyval(k, above, tensor=False) / polyval(n, below, tensor=False),
            self.alpha + np.zeros(draws),
            ratio,
        )


def or_singletons(edge: Tensor, log_v: Tensor, n: Tensor, k: Tensor) -> TensorVariable:
    """log V, but at the edge that of the partition into singletons."""
    return pt.switch(edge, pt.switch(pt.eq(k, n), 0.0, -np.inf), log_v)


def singletons(n: int) -> NDArray[np.bool_]:
    return np.ones(n, dtype=bool)
