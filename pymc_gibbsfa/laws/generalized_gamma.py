"""The normalized generalized gamma partition."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.partition_law import PartitionLaw, or_singletons, singletons
from pymc_gibbsfa.laws.pitman_yor import PitmanYorLaw
from pymc_gibbsfa.numerics.generalized_gamma import (
    generalized_gamma_openings,
    log_generalized_gamma_v,
)
from pymc_gibbsfa.numerics.growth import Growth
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.seating import open_generalized_gamma


@dataclass(frozen=True)
class GeneralizedGammaLaw(PartitionLaw):
    alpha: Tensor
    beta: Tensor

    mixable = "beta"

    def conditions(self) -> dict[str, Any]:
        return {"0 < alpha < 1": (self.alpha > 0) & (self.alpha < 1), "beta >= 0": self.beta >= 0}

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        stable, edge = pt.eq(self.beta, 0), pt.isinf(self.beta)
        log_v = log_generalized_gamma_v(self.alpha, pt.switch(stable | edge, 1.0, self.beta), n, k)
        log_v = pt.switch(stable, PitmanYorLaw(self.alpha, 0.0).log_weight(n, k), log_v)
        return or_singletons(edge, log_v, n, k)

    def draw_openings(self, rng: Generator, n: int) -> NDArray[np.bool_]:
        if self.beta == np.inf:
            return singletons(n)
        return open_generalized_gamma(rng, n, self.alpha, self.beta)

    def growth(self, draws: int) -> Growth:
        return Growth(partial(generalized_gamma_openings, self.alpha, self.beta), self.alpha)
