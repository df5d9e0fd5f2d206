"""The Indian buffet process."""

from dataclasses import dataclass
from typing import Any

from numpy.random import Generator

from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.laws.feature_law import PoissonFeatures
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.random import draw_poisson


@dataclass(frozen=True)
class IndianBuffetLaw(PoissonFeatures):
    mass: Tensor
    alpha: Tensor
    theta: Tensor

    mixable = "gamma"

    @property
    def frequencies(self) -> BetaFrequencies:
        return BetaFrequencies(self.alpha, self.theta)


class IndianBuffetByMeanLaw(IndianBuffetLaw):
    """The mass is μ = γ·g_n, the expected number of features in the data."""

    mixable = "mu"

    def features_per_unit(self, n: Tensor) -> Tensor:
        return 1.0

    def draw_count(self, rng: Generator, n: int, exposure: float) -> Any:
        return draw_poisson(rng, self.mass)

    def given(self, rng: Generator, n: int, k: int) -> IndianBuffetLaw:
        gamma = self.mass / evaluate(self.observed.exposure(float(n)))
        return IndianBuffetLaw(gamma, self.alpha, self.theta).under(self.design)
