"""Gnedin's partition: α = −1, and m has the heavy tail P(m) = γ (1 − γ)_{m−1} / m!."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.partition_law import PartitionLaw
from pymc_gibbsfa.numerics.gamma_ratios import log_rising
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.seating import open_by_ratio


@dataclass(frozen=True)
class GnedinLaw(PartitionLaw):
    gamma: Tensor

    alpha = -1.0

    def conditions(self) -> dict[str, Any]:
        return {"0 <= gamma <= 1": (self.gamma >= 0) & (self.gamma <= 1)}

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        gamma = self.gamma
        above = pt.gammaln(k) + log_rising(1 - gamma, k - 1) + log_rising(gamma, n - k)
        return above - pt.gammaln(n) - log_rising(1 + gamma, n - 1)

    def draw_openings(self, rng: Generator, n: int) -> NDArray[np.bool_]:
        return open_by_ratio(rng, n, (0.0, -self.gamma, 1.0), (0.0, self.gamma, 1.0))
