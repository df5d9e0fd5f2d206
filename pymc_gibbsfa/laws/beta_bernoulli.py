"""Finitely many features, whose probabilities are Beta(−α, θ + α) or all equal."""

from dataclasses import dataclass
from typing import Any

from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.laws.binomial_frequencies import BinomialFrequencies
from pymc_gibbsfa.laws.feature_law import FiniteFeatures
from pymc_gibbsfa.numerics.kernel import Tensor


@dataclass(frozen=True)
class BetaBernoulliLaw(FiniteFeatures):
    N: Tensor
    alpha: Tensor
    theta: Tensor

    @property
    def frequencies(self) -> BetaFrequencies:
        return BetaFrequencies(self.alpha, self.theta)

    def conditions(self) -> dict[str, Any]:
        return {"alpha < 0 (IndianBuffet covers the rest)": self.alpha < 0} | super().conditions()


@dataclass(frozen=True)
class HomogeneousBernoulliLaw(FiniteFeatures):
    N: Tensor
    q: Tensor

    @property
    def frequencies(self) -> BinomialFrequencies:
        return BinomialFrequencies(self.q)
