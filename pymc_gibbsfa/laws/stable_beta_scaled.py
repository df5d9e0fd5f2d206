"""The stable-beta scaled process: a buffet with γ ~ Gamma(c + 1, rate β(1 − σ)/σ)."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.laws.counts import draw_poisson_rate, log_negative_binomial
from pymc_gibbsfa.laws.feature_law import FeatureLaw
from pymc_gibbsfa.laws.indian_buffet import IndianBuffetLaw
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.random import draw_poisson


@dataclass(frozen=True)
class StableBetaScaledLaw(FeatureLaw):
    sigma: Tensor
    c: Tensor
    beta: Tensor

    @property
    def frequencies(self) -> BetaFrequencies:
        return BetaFrequencies(self.sigma, 1 - self.sigma)

    @property
    def _scale(self) -> Tensor:
        return self.sigma / (self.beta * (1 - self.sigma))

    def conditions(self) -> dict[str, Any]:
        return {
            "0 <= sigma < 1": (self.sigma >= 0) & (self.sigma < 1),
            "-1 < c < inf": (self.c > -1) & (self.c < np.inf),
            "beta > 0": self.beta > 0,
        }

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        return log_negative_binomial(k, self.c + 1, self._scale * self.observed.exposure(n))

    def draw_count(self, rng: Generator, n: int, exposure: float) -> Any:
        return draw_poisson(rng, rng.gamma(self.c + 1, self._scale) * exposure)

    def given(self, rng: Generator, n: int, k: int) -> IndianBuffetLaw:
        exposure = evaluate(self.observed.exposure(float(n)))
        gamma = draw_poisson_rate(rng, self.c + 1, self._scale, k, exposure)
        return IndianBuffetLaw(gamma, self.sigma, 1 - self.sigma).under(self.design)
