"""The Poisson-Kingman partition: the α-stable one, given its α-diversity s = lim K_n / n^α."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.partition_law import PartitionLaw, or_singletons, singletons
from pymc_gibbsfa.numerics.gamma_ratios import log_rising
from pymc_gibbsfa.numerics.growth import Growth
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.poisson_kingman import log_poisson_kingman_v, poisson_kingman_openings
from pymc_gibbsfa.numerics.seating import open_poisson_kingman


@dataclass(frozen=True)
class PoissonKingmanLaw(PartitionLaw):
    alpha: Tensor
    s: Tensor

    mixable = "s"

    def conditions(self) -> dict[str, Any]:
        return {"0 < alpha < 1": (self.alpha > 0) & (self.alpha < 1), "s >= 0": self.s >= 0}

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        merged, edge = pt.eq(self.s, 0), pt.isinf(self.s)
        log_v = log_poisson_kingman_v(self.alpha, pt.switch(merged | edge, 1.0, self.s), n, k)
        one_block = pt.switch(pt.eq(k, 1), -log_rising(1 - self.alpha, n - 1), -np.inf)
        return or_singletons(edge, pt.switch(merged, one_block, log_v), n, k)

    def draw_openings(self, rng: Generator, n: int) -> NDArray[np.bool_]:
        if self.s == np.inf:
            return singletons(n)
        if self.s == 0:
            return np.arange(n) == 0
        return open_poisson_kingman(rng, n, self.alpha, self.s)

    def growth(self, draws: int) -> Growth:
        return Growth(partial(poisson_kingman_openings, self.alpha, self.s), self.alpha)

    def draw_diversity(self, rng: Generator, n: int, k: int, draws: int) -> NDArray:
        return self.s
