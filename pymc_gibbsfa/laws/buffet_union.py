"""The union of independent Indian buffets. It has Poisson rates for each frequency, but no V."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable
from scipy.special import softmax

from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.laws.feature_law import PoissonFeatures
from pymc_gibbsfa.laws.frequencies import Frequencies
from pymc_gibbsfa.numerics.elementary import log_weighted_sum
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.statistics import Statistics


@dataclass(frozen=True)
class UnionFrequencies(Frequencies):
    """The buffets lie along the last axis, and their shares of the mass add up to 1."""

    shares: Tensor
    alpha: Tensor
    theta: Tensor

    @property
    def _parts(self) -> BetaFrequencies:
        return BetaFrequencies(self.alpha, self.theta)

    def conditions(self) -> dict[str, Any]:
        return {key: holds.all(axis=-1) for key, holds in self._parts.conditions().items()}

    def with_last_axis(self) -> Self:
        return self.map(lambda x: pt.expand_dims(x, -2))

    def exposure(self, n: Tensor) -> TensorVariable:
        return (self._parts.exposure(_padded(n)) * self.shares).sum(axis=-1)

    def rare_exposure(self, n: Tensor, largest: int) -> TensorVariable:
        return (self._parts.rare_exposure(_padded(n), largest) * self.shares).sum(axis=-1)

    def log_rate(self, n: Tensor, j: Tensor) -> TensorVariable:
        return log_weighted_sum(self.shares, self._parts.log_rate(_padded(n), _padded(j)))

    def log_terms(self, data: Statistics) -> TensorVariable:
        n, nodes, weights = data.rule()
        log_rates = self.with_last_axis().log_rate(n, nodes)
        return (weights * pt.switch(weights > 0, log_rates, 0.0)).sum(axis=-1)

    def rates(self, n: int, length: int | None = None) -> NDArray:
        parts = zip(self.alpha, self.theta, strict=True)
        return self.shares @ np.array([BetaFrequencies(*part).rates(n, length) for part in parts])

    def _shares_given(self, log_rates: TensorVariable) -> NDArray:
        """Each buffet's share of the features that have these rates."""
        logs = np.log(self.shares) + evaluate(log_rates)
        logs = np.where(np.isneginf(logs).all(axis=-1, keepdims=True), 0.0, logs)
        return softmax(logs, axis=-1)

    def after(self, n: int) -> "UnionFrequencies":
        shares = self._shares_given(self._parts.log_novelty(n))
        return UnionFrequencies(shares, self.alpha, self.theta + n)

    def growth(self) -> tuple[NDArray, NDArray]:
        powers, constants = self._parts.growth()
        powers = np.where(self.shares > 0, powers, -np.inf)
        top = powers.max(axis=-1, keepdims=True)
        leading = (powers == top) | (top < 0)
        return top[..., 0], np.where(leading, self.shares * constants, 0).sum(axis=-1)

    def draw_probability(self, rng: Generator, n: int, j: NDArray) -> NDArray:
        j = j[..., None]
        chosen = rng.multinomial(1, self._shares_given(self._parts.log_rate(float(n), j)))
        return (chosen * self._parts.draw_probability(rng, n, j)).sum(axis=-1)


@dataclass(frozen=True)
class BuffetUnionLaw(PoissonFeatures):
    gamma: Tensor
    alpha: Tensor
    theta: Tensor

    parameter_ndim = 1

    @property
    def mass(self) -> Tensor:  # type: ignore[override]
        return self.gamma.sum(axis=-1)

    @property
    def frequencies(self) -> UnionFrequencies:
        gamma = self.gamma + (self.mass <= 0)[..., None]  # without features any shares will do
        return UnionFrequencies(gamma / gamma.sum(axis=-1, keepdims=True), self.alpha, self.theta)

    def conditions(self) -> dict[str, Any]:
        in_range = ((self.gamma >= 0) & (self.gamma < np.inf)).all(axis=-1)
        return {"0 <= gamma < inf": in_range} | self.frequencies.conditions()


def _padded(x: Tensor) -> TensorVariable:
    return pt.shape_padright(pt.as_tensor(x).astype("float64"))
