"""The Pitman-Yor partition, and Ewens's as its case α = 0."""

from dataclasses import dataclass
from typing import Any

import pytensor.tensor as pt
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.laws.partition_law import RationalPartitionLaw, or_singletons
from pymc_gibbsfa.numerics.elementary import xlogy
from pymc_gibbsfa.numerics.gamma_ratios import log_rising, log_rising_scaled
from pymc_gibbsfa.numerics.kernel import Tensor


@dataclass(frozen=True)
class PitmanYorLaw(RationalPartitionLaw):
    alpha: Tensor
    theta: Tensor

    mixable = "theta"

    def conditions(self) -> dict[str, Any]:
        return {
            "0 <= alpha <= 1 (FiniteDirichlet covers alpha < 0)": (self.alpha >= 0)
            & (self.alpha <= 1),
            "theta >= -alpha": self.theta + self.alpha >= 0,
            "theta > -1 when alpha = 1": (self.alpha < 1) | (self.theta > -1),
        }

    def least_mixed_value(self) -> Tensor:
        return -self.alpha

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        edge = pt.isinf(self.theta)
        theta = pt.switch(edge, 1.0, self.theta)
        s = theta + self.alpha
        # ∏ (θ + iα) over 0 < i < k, with s taken out of each factor to stay smooth at α = 0.
        openings = xlogy(k - 1, s) + log_rising_scaled(self.alpha / pt.switch(s > 0, s, 1.0), k - 1)
        return or_singletons(edge, openings - log_rising(theta + 1, n - 1), n, k)

    def expected_blocks(self, n: Tensor) -> TensorVariable:
        return pt.switch(
            pt.isinf(self.theta), n, BetaFrequencies(self.alpha, self.theta).exposure(n)
        )

    def opening_ratio(self) -> tuple[Tensor, ...]:
        return self.theta, self.alpha, 0, self.theta, 1, 0


class EwensLaw(PitmanYorLaw):
    def __init__(self, theta: Tensor) -> None:
        super().__init__(0.0, theta)

    def conditions(self) -> dict[str, Any]:
        return {"theta >= 0": self.theta >= 0}
