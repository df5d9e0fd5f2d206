"""A feature allocation is a law for the number of features, and one for each one's frequency."""

from abc import abstractmethod
from copy import copy
from typing import Any, Self

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.data.validation import LARGEST_COUNT
from pymc_gibbsfa.laws.base import Law, is_whole
from pymc_gibbsfa.laws.counts import log_binomial, log_poisson
from pymc_gibbsfa.laws.frequencies import Frequencies, ProductFrequencies
from pymc_gibbsfa.laws.observation import observe
from pymc_gibbsfa.laws.unseen import Unseen
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.random import draw_binomial, draw_poisson
from pymc_gibbsfa.numerics.statistics import Statistics


class FeatureLaw(Law):
    """``log_weight`` is the log probability of k features among n individuals.

    That is V up to a k-th power that the frequencies fix. V itself reaches exp(−10¹⁶) on real
    data, where its rounding would swamp the likelihood.
    """

    is_partition = False
    design: Design | None = None

    @property
    @abstractmethod
    def frequencies(self) -> Frequencies: ...

    @property
    def observed(self) -> Any:
        """The frequencies, as far as the design shows them."""
        return observe(self.frequencies, self.design)

    def under(self, design: Design | None) -> Self:
        law = copy(self)
        object.__setattr__(law, "design", design)
        return law

    @abstractmethod
    def draw_count(self, rng: Generator, n: int, exposure: float) -> Any: ...

    def unseen(self, rng: Generator, n: int, k: int, horizon: float) -> Unseen:
        """The features beyond the k of n individuals, as far as ``horizon`` more can show them.

        With n = 0 they are all features. Only the laws that ``given`` returns need to know this.
        """
        raise NotImplementedError

    def log_further(self, n: int, m: Tensor) -> NDArray:
        """log(g_{n+m} − g_n), for m ≥ 1."""
        if n == 0:
            return np.log(evaluate(self.frequencies.exposure(m)))
        exposure = self.frequencies.after(n).exposure(m)
        return evaluate(self.frequencies.log_novelty(n)) + np.log(evaluate(exposure))

    def log_shape(self, data: Statistics) -> TensorVariable:
        return _log_orders(data) + self.observed.log_probability(data)

    def log_arrangements(self, data: Statistics) -> TensorVariable:
        return _log_orders(data) + data.log_carrier_sets

    def draw(self, rng: Generator, n: int) -> NDArray[np.int64]:
        rates = self.observed.rates(n)
        if not (exposure := rates.sum()):  # every feature lies above the cut
            return np.zeros(len(rates), dtype=np.int64)
        if (count := self.draw_count(rng, n, exposure)) > LARGEST_COUNT:
            raise ValueError(
                f"This draw has {count:.3g} features, and the limit is {LARGEST_COUNT:.3g}. "
                "Give the mass a prior with a lighter tail."
            )
        return rng.multinomial(int(count), rates / exposure)

    def possible_spectrum(self, n: Tensor) -> tuple[Tensor, Tensor]:
        return n, 0


class PoissonFeatures(FeatureLaw):
    """The number of features is Poisson, with mean ``mass · features_per_unit``."""

    mass: Tensor

    def features_per_unit(self, n: Tensor) -> Tensor:
        return self.observed.exposure(n)

    def conditions(self) -> dict[str, Any]:
        in_range = (self.mass >= 0) & (self.mass < np.inf)
        return {f"0 <= {self.mixable} < inf": in_range} | self.frequencies.conditions()

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        return log_poisson(k, self.mass * self.features_per_unit(n))

    def draw_count(self, rng: Generator, n: int, exposure: float) -> Any:
        return draw_poisson(rng, self.mass * exposure)

    def unseen(self, rng: Generator, n: int, k: int, horizon: float) -> Unseen:
        return Unseen(self.mass)


class FiniteFeatures(FeatureLaw):
    """There are N features, and each is seen with probability ``features_per_unit``."""

    mixable = "N"
    whole = True
    N: Tensor

    @property
    @abstractmethod
    def frequencies(self) -> ProductFrequencies: ...

    def features_per_unit(self, n: Tensor) -> Tensor:
        return -pt.expm1(self.observed.log_unseen(n))

    def conditions(self) -> dict[str, Any]:
        in_range = (self.N >= 0) & (self.N < np.inf) & is_whole(self.N)
        return {"N to be a whole number from 0": in_range} | self.frequencies.conditions()

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        return log_binomial(k, self.N, self.observed.log_unseen(n))

    def draw_count(self, rng: Generator, n: int, exposure: float) -> Any:
        return draw_binomial(rng, self.N, self.frequencies.mean_probability * exposure)

    def unseen(self, rng: Generator, n: int, k: int, horizon: float) -> Unseen:
        log_unseen = evaluate(self.observed.log_unseen(float(n))) if n else 0.0
        log_unit = np.log(self.frequencies.mean_probability) - log_unseen
        return Unseen(self.N - k, log_unit, finite=True)

    def possible_spectrum(self, n: Tensor) -> tuple[Tensor, Tensor]:
        return n, pt.switch(pt.isneginf(self.observed.log_unseen(n)), self.N, 0)


def _log_orders(data: Statistics) -> TensorVariable:
    """The number of distinct orders of the features' frequencies."""
    return pt.gammaln(data.k + 1) - data.log_ties
