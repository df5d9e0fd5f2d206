"""How many of the n individuals carry a feature, given that someone does.

These are the two cases of a product form V ∏ W_m U_{n−m}. Whatever V is, the features'
frequencies are independent, with probabilities in proportion to C(n, j)·W_j·U_{n−j}. A rate is
the number of features expected at a frequency, for each one expected in the first individual.
"""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable
from scipy.special import poch

from pymc_gibbsfa.numerics.elementary import exprel, xlog1py, xlogy
from pymc_gibbsfa.numerics.gamma_ratios import (
    log_choose,
    log_rising,
    log_rising_slope,
    rising_slope_with_partials,
)
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.random import draw_beta
from pymc_gibbsfa.numerics.rare_end import log_rare_sum
from pymc_gibbsfa.numerics.rising_table import rising_sum
from pymc_gibbsfa.numerics.statistics import Statistics


@dataclass(frozen=True)
class Frequencies(ABC):
    """Methods return tensors. Those with ``rng`` or an integer n need numbers as parameters."""

    @abstractmethod
    def conditions(self) -> dict[str, Any]: ...

    @abstractmethod
    def exposure(self, n: Tensor) -> TensorVariable:
        """g_n, the sum of the rates."""

    @abstractmethod
    def rare_exposure(self, n: Tensor, largest: int) -> TensorVariable:
        """The sum of the rates up to a largest frequency."""

    @abstractmethod
    def log_rate(self, n: Tensor, j: Tensor) -> TensorVariable:
        """Smooth in j, which may lie between the whole numbers when it is 10 or more."""

    @abstractmethod
    def log_terms(self, data: Statistics) -> TensorVariable:
        """Σ log(rate / exposure) over the features, less k·``log_factor``. Strata add up here."""

    def log_factor(self, n: Tensor) -> TensorVariable:
        """The part of log(rate / exposure) that does not depend on the frequency."""
        return -pt.log(self.exposure(n))

    def log_probability(self, data: Statistics) -> TensorVariable:
        """The sum over the features of the log probability of their frequency."""
        return data.k * self.log_factor(data.n) + self.log_terms(data)

    @abstractmethod
    def rates(self, n: int, length: int | None = None) -> NDArray:
        """The rates of frequencies 1, …, n, or the first ``length`` of them."""

    @abstractmethod
    def after(self, n: int) -> "Frequencies":
        """The frequencies, among further individuals, of features that the first n lack."""

    def log_novelty(self, n: int) -> TensorVariable:
        """log(g_{n+1} − g_n), which scales the rates of ``after(n)``."""
        return self.log_rate(n + 1.0, 1.0) - np.log(n + 1.0)

    @abstractmethod
    def growth(self) -> tuple[NDArray, NDArray]:
        """a ≥ 0 and c with g_n ~ c·n^a, or c·log n at a = 0; a < 0 where g_n tends to c."""

    @abstractmethod
    def draw_probability(self, rng: Generator, n: int, j: NDArray) -> NDArray:
        """The population frequency of a feature that j of n individuals carry."""

    def map(self, change: Callable[[Tensor], Tensor]) -> Self:
        return type(self)(*[change(getattr(self, field.name)) for field in fields(self)])

    def with_last_axis(self) -> Self:
        """Ready to broadcast against strata or nodes, along a new last axis."""
        return self.map(pt.shape_padright)


class ProductFrequencies(Frequencies):
    @abstractmethod
    def log_total(self, n: Tensor) -> TensorVariable:
        """log Σ_j C(n, j)·W_j·U_{n−j}. Its k-th power turns V into the probability of k."""

    @abstractmethod
    def log_unseen(self, n: Tensor) -> TensorVariable:
        """log p_n: the chance that none of the n carries a given one of finitely many features."""

    @property
    @abstractmethod
    def mean_probability(self) -> Tensor:
        """1 − p_1. Times an exposure, it is the chance of seeing such a feature."""


@dataclass(frozen=True)
class BetaFrequencies(ProductFrequencies):
    """W_m = (1 − α)_{m−1} and U_m = (s)_m, with s = θ + α."""

    alpha: Tensor
    theta: Tensor

    @property
    def s(self) -> Tensor:
        return self.theta + self.alpha

    @property
    def _positive_s(self) -> TensorVariable:
        """A harmless value at s = 0, where everyone has every feature."""
        return pt.switch(self.s > 0, self.s, 1.0)

    @property
    def mean_probability(self) -> Tensor:
        return -self.alpha / self.theta

    def conditions(self) -> dict[str, Any]:
        return {
            "alpha <= 1": self.alpha <= 1,
            "-alpha <= theta < inf": (self.s >= 0) & (self.theta < np.inf),
            "theta > -1 when alpha = 1": (self.alpha < 1) | (self.theta > -1),
        }

    def _growth(self, n: Tensor) -> TensorVariable:
        """L, where exp(αL) = (s + 1)_{n−1} / (θ + 1)_{n−1}. It is smooth through α = 0."""
        return log_rising_slope(self.theta + 1, self.s + 1, n - 1)

    def exposure(self, n: Tensor) -> TensorVariable:
        growth = self._growth(n)
        return 1 + self.s * growth * exprel(self.alpha * growth)

    def _log_first_rate(self, n: Tensor) -> TensorVariable:
        slope = log_rising_slope(self.theta + 1, self._positive_s, n - 1)
        return pt.log(n) + (self.alpha - 1) * slope

    def rare_exposure(self, n: Tensor, largest: int) -> TensorVariable:
        log_sum = self._log_first_rate(n) + log_rare_sum(self.alpha, self._positive_s, n, largest)
        return pt.switch(self.s > 0, pt.exp(log_sum), pt.le(n, largest))

    def log_rate(self, n: Tensor, j: Tensor) -> TensorVariable:
        # Relative to the first rate, so that no term is larger than j·log n.
        steps = log_rising(1 - self.alpha, j - 1) - log_rising(self._positive_s + (n - j), j - 1)
        log_rate = self._log_first_rate(n) + (log_choose(n, j) - pt.log(n)) + steps
        return pt.switch(self.s > 0, log_rate, pt.switch(pt.eq(j, n), 0.0, -np.inf))

    def log_total(self, n: Tensor) -> TensorVariable:
        return log_rising(self.theta + 1, n - 1) + pt.log(self.exposure(n))

    # With the factorials of C(n, j) shared out among the rising factorials, rate / exposure is
    #   n/j · ∏_{i<j} (i − α)/i · ∏_{n−j<i<n} i/(s + i − 1) · s/(s + n − 1) · exp(αL) / g_n,
    # so no term grows like n·log n. The factors at i = 1 vanish at the edges and stand apart.
    def log_factor(self, n: Tensor) -> TensorVariable:
        last_factor = pt.switch(n > 1, self.s + (n - 1), 1.0)
        return self.alpha * self._growth(n) - pt.log(last_factor * self.exposure(n) / n)

    def log_terms(self, data: Statistics) -> TensorVariable:
        absences = xlogy(data.variable, self.s) - rising_sum(self.s, data.absence_table)
        return log_carrier_weights(self.alpha, data) - data.log_frequencies + absences

    def log_unseen(self, n: Tensor) -> TensorVariable:
        log_unseen = self.alpha * self._growth(n) - pt.log1p(-self.alpha / self._positive_s)
        return pt.switch(self.s > 0, log_unseen, -np.inf)

    def rates(self, n: int, length: int | None = None) -> NDArray:
        length = length or n
        if self.s == 0:
            return _only_the_last(n, length)
        slope = rising_slope_with_partials(self.theta + 1, self.s, n - 1.0)[0]
        first, i = np.log(n) + (self.alpha - 1) * slope, np.arange(1.0, length)
        return _from_ratios(n, first, (i - self.alpha) / (self.s + (n - 1 - i)))

    def after(self, n: int) -> "BetaFrequencies":
        return BetaFrequencies(self.alpha, self.theta + n)

    def growth(self) -> tuple[NDArray, NDArray]:
        alpha, theta, s = np.broadcast_arrays(self.alpha, self.theta, self.s)
        power = poch(s, 1 - alpha) / alpha
        constant = np.select([s == 0, alpha < 0, alpha == 0], [1, -theta / alpha, theta], power)
        return np.where(s == 0, -np.inf, alpha), constant

    def draw_probability(self, rng: Generator, n: int, j: NDArray) -> NDArray:
        return draw_beta(rng, j - self.alpha, self.s + (n - j))


@dataclass(frozen=True)
class BinomialFrequencies(ProductFrequencies):
    """W_m = q^{m−1} and U_m = (1 − q)^m: the limit α → −∞."""

    q: Tensor

    @property
    def mean_probability(self) -> Tensor:
        return self.q

    def conditions(self) -> dict[str, Any]:
        return {"0 <= q <= 1": (self.q >= 0) & (self.q <= 1)}

    def exposure(self, n: Tensor) -> TensorVariable:
        q = pt.switch(self.q > 0, self.q, 0.5)
        return pt.switch(self.q > 0, -pt.expm1(n * pt.log1p(-q)) / q, n)

    def rare_exposure(self, n: Tensor, largest: int) -> TensorVariable:
        q, theta = pt.switch(self.q < 1, self.q, 0.5), 1e100  # the limit, to rounding
        log_sum = (n - 1) * pt.log1p(-q) + log_rare_sum(-q * theta, (1 - q) * theta, n, largest)
        return pt.switch(self.q < 1, n * pt.exp(log_sum), pt.le(n, largest))

    def log_rate(self, n: Tensor, j: Tensor) -> TensorVariable:
        return log_choose(n, j) + xlogy(j - 1, self.q) + xlog1py(n - j, -self.q)

    def log_total(self, n: Tensor) -> TensorVariable:
        return pt.log(self.exposure(n))

    def log_terms(self, data: Statistics) -> TensorVariable:
        cells = xlogy(data.carriers - data.k, self.q) + xlog1py(data.absences, -self.q)
        return data.log_carrier_sets + cells

    def log_unseen(self, n: Tensor) -> TensorVariable:
        return n * pt.log1p(-self.q)

    def rates(self, n: int, length: int | None = None) -> NDArray:
        length = length or n
        if self.q == 1:
            return _only_the_last(n, length)
        first = np.log(n) + (n - 1) * np.log1p(-self.q)
        return _from_ratios(n, first, np.full(length - 1, self.q / (1 - self.q)))

    def after(self, n: int) -> Self:
        return self

    def growth(self) -> tuple[NDArray, NDArray]:
        return np.full(np.shape(self.q), -np.inf), 1 / self.q

    def draw_probability(self, rng: Generator, n: int, j: NDArray) -> NDArray:
        return self.q + np.zeros_like(j)


def log_carrier_weights(alpha: Tensor, data: Statistics) -> TensorVariable:
    """Σ log[(1 − α)_{j−1} / (j − 1)!], which partitions share with feature allocations."""
    return xlog1py(data.shared, -alpha) + rising_sum(1 - alpha, data.carrier_table)


def _from_ratios(n: int, log_first: float, ratios: NDArray) -> NDArray:
    """C(n, j)·W_j·U_{n−j}, from its first term and the ratios of W_j·U_{n−j} to its predecessor."""
    j = np.arange(1.0, len(ratios) + 1)
    steps = np.log(ratios * (n - j) / (j + 1))
    return np.exp(np.cumsum(np.concatenate([[log_first], steps])))


def _only_the_last(n: int, length: int) -> NDArray:
    return np.append(np.zeros(length - 1), length == n)
