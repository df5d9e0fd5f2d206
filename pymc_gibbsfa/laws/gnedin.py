"""Gnedin's partition: α = −1, and m has the heavy tail P(m) = γ (1 − γ)_{m−1} / m!."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.finite_dirichlet import FiniteDirichletLaw
from pymc_gibbsfa.laws.partition_law import RationalPartitionLaw
from pymc_gibbsfa.numerics.gamma_ratios import log_rising
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.random import draw_poisson


@dataclass(frozen=True)
class GnedinLaw(RationalPartitionLaw):
    gamma: Tensor

    alpha = -1.0

    def conditions(self) -> dict[str, Any]:
        return {"0 <= gamma <= 1": (self.gamma >= 0) & (self.gamma <= 1)}

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        gamma = self.gamma
        above = pt.gammaln(k) + log_rising(1 - gamma, k - 1) + log_rising(gamma, n - k)
        return above - pt.gammaln(n) - log_rising(1 + gamma, n - 1)

    def opening_ratio(self) -> tuple[Tensor, ...]:
        return 0, -self.gamma, 1, 0, self.gamma, 1

    def given(self, rng: Generator, n: int, k: int) -> FiniteDirichletLaw:
        """m − k is beta negative binomial."""
        odds = np.divide(rng.gamma(k - self.gamma), rng.gamma(n - k + self.gamma))
        unseen = draw_poisson(rng, rng.gamma(k, size=np.shape(odds)) * odds)
        return FiniteDirichletLaw(k + unseen, self.alpha)
