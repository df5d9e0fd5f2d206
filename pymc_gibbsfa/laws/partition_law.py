"""A Gibbs partition has probability V_{n,k} ∏ (1 − α)_{j−1}, over its blocks of size j."""

from abc import abstractmethod

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.base import Law
from pymc_gibbsfa.laws.frequencies import log_carrier_weights
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.seating import block_sizes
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


def or_singletons(edge: Tensor, log_v: Tensor, n: Tensor, k: Tensor) -> TensorVariable:
    """log V, but at the edge that of the partition into singletons."""
    return pt.switch(edge, pt.switch(pt.eq(k, n), 0.0, -np.inf), log_v)


def singletons(n: int) -> NDArray[np.bool_]:
    return np.ones(n, dtype=bool)
