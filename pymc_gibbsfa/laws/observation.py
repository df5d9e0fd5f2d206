"""What a study sees of a law's features: all n individuals, or strata and a cut."""

from dataclasses import dataclass

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.laws.frequencies import Frequencies, ProductFrequencies
from pymc_gibbsfa.numerics.elementary import log_weighted_sum
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.statistics import Statistics

# The exposure below a cut can be 0. Added to it, this cancels between the law of the number of
# features and that of their frequencies, so the likelihood stays exact and finite.
LEAST_EXPOSURE = 1e-100


def observe(frequencies: Frequencies, design: Design | None) -> "Frequencies | PartlyObserved":
    return frequencies if design is None else PartlyObserved(frequencies, design)


@dataclass(frozen=True)
class PartlyObserved:
    """Stands in for ``Frequencies`` in the likelihood. The design fixes n.

    Each feature falls in a stratum at random. The design gives the strata's shares of the seen
    features, so their shares of all features are in proportion to share / exposure, and the
    exposure of the whole study is the harmonic mean of theirs. The law of the number of features
    keeps its form, and with it every mixture.
    """

    frequencies: Frequencies
    design: Design

    @property
    def _sizes(self) -> TensorVariable:
        return pt.as_tensor(np.array(self.design.sizes, dtype=float))

    def _exposures(self) -> TensorVariable:
        """One for each stratum, along a new last axis."""
        strata, largest = self.frequencies.with_last_axis(), self.design.largest
        if largest is None:
            return strata.exposure(self._sizes)
        return strata.rare_exposure(self._sizes, largest) + LEAST_EXPOSURE

    def exposure(self, n: Tensor) -> TensorVariable:
        return 1 / (np.array(self.design.shares) / self._exposures()).sum(axis=-1)

    def log_unseen(self, n: Tensor) -> TensorVariable:
        assert isinstance(self.frequencies, ProductFrequencies)
        if self.design.largest is not None:
            seen = self.frequencies.mean_probability * self.exposure(n)
            return pt.log1p(-pt.minimum(seen, 1 - 1e-16))
        # The harmonic mean of the chances of being seen, through odds that keep their digits.
        log_unseen = self.frequencies.with_last_axis().log_unseen(self._sizes)
        log_odds = log_unseen - pt.log(-pt.expm1(log_unseen))
        return -pt.softplus(-log_weighted_sum(np.array(self.design.shares), log_odds))

    def log_probability(self, data: Statistics) -> TensorVariable:
        strata = self.frequencies.with_last_axis()
        factors = strata.log_factor(self._sizes) + np.log(self.design.shares)
        if self.design.largest is not None:
            factors += pt.log(strata.exposure(self._sizes) / self._exposures())
        return (data.by_stratum * factors).sum(axis=-1) + self.frequencies.log_terms(data)

    def rates(self, n: int) -> NDArray:
        design = self.design
        parts = [self.frequencies.rates(*x) for x in zip(design.sizes, design.lengths, strict=True)]
        weights = np.array(design.shares) / [part.sum() + LEAST_EXPOSURE for part in parts]
        return np.concatenate(parts) * (weights / weights.sum()).repeat(design.lengths)
