"""How many of the n individuals carry a feature, given that someone does.

These are the two cases of a product form V ∏ W_m U_{n−m}. Whatever V is, the features'
frequencies are independent, with probabilities in proportion to C(n, j)·W_j·U_{n−j}.
"""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.elementary import exprel, xlog1py, xlogy
from pymc_gibbsfa.numerics.gamma_ratios import log_rising, log_rising_slope
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.rising_table import rising_sum
from pymc_gibbsfa.numerics.statistics import Statistics


class Frequencies(ABC):
    @abstractmethod
    def conditions(self) -> dict[str, Any]: ...

    @abstractmethod
    def exposure(self, n: Tensor) -> TensorVariable:
        """g_n: the features expected among n individuals, for each one expected in the first."""

    @abstractmethod
    def log_total(self, n: Tensor) -> TensorVariable:
        """log Σ_j C(n, j)·W_j·U_{n−j}. Its k-th power turns V into the probability of k."""

    @abstractmethod
    def log_probability(self, data: Statistics) -> TensorVariable:
        """The sum over the features of the log probability of their frequency."""

    @abstractmethod
    def log_unseen(self, n: Tensor) -> TensorVariable:
        """log p_n: the chance that none of the n carries a given one of finitely many features."""

    @abstractmethod
    def seen(self, n: int) -> float:
        """1 − p_n, as a number."""

    @abstractmethod
    def rates(self, n: int) -> NDArray:
        """The shares of the exposure that fall to frequencies 1, …, n, as numbers."""


@dataclass(frozen=True)
class BetaFrequencies(Frequencies):
    """W_m = (1 − α)_{m−1} and U_m = (s)_m, with s = θ + α."""

    alpha: Tensor
    theta: Tensor

    @property
    def s(self) -> Tensor:
        return self.theta + self.alpha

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

    def log_total(self, n: Tensor) -> TensorVariable:
        return log_rising(self.theta + 1, n - 1) + pt.log(self.exposure(n))

    def log_probability(self, data: Statistics) -> TensorVariable:
        # With the factorials of C(n, j) shared out among the rising factorials, the probability is
        #   n/j · ∏_{i<j} (i − α)/i · ∏_{n−j<i<n} i/(s + i − 1) · s/(s + n − 1) · exp(αL) / g_n,
        # so no term grows like n·log n. The factors at i = 1 vanish at the edges and stand apart.
        n, s = data.n, self.s
        last_factor = pt.switch(n > 1, s + (n - 1), 1.0)
        per_feature = self.alpha * self._growth(n) - pt.log(last_factor * self.exposure(n) / n)
        return (
            data.k * per_feature
            - data.log_frequencies
            + log_carrier_weights(self.alpha, data)
            + xlogy(data.variable, s)
            - rising_sum(s, data.absence_table)
        )

    def log_unseen(self, n: Tensor) -> TensorVariable:
        s = pt.switch(self.s > 0, self.s, 1.0)
        log_unseen = self.alpha * self._growth(n) - pt.log1p(-self.alpha / s)
        return pt.switch(self.s > 0, log_unseen, -np.inf)

    def seen(self, n: int) -> float:
        return -np.expm1(-np.log1p(-self.alpha / (self.s + np.arange(n))).sum())

    def rates(self, n: int) -> NDArray:
        if self.s == 0:
            return _only_the_last(n)
        i = np.arange(1.0, n)
        first = np.log(n) + np.log((self.s + (i - 1)) / (self.theta + i)).sum()
        return _from_ratios(first, (i - self.alpha) / (self.s + (n - 1 - i)))


@dataclass(frozen=True)
class BinomialFrequencies(Frequencies):
    """W_m = q^{m−1} and U_m = (1 − q)^m: the limit α → −∞."""

    q: Tensor

    def conditions(self) -> dict[str, Any]:
        return {"0 <= q <= 1": (self.q >= 0) & (self.q <= 1)}

    def exposure(self, n: Tensor) -> TensorVariable:
        q = pt.switch(self.q > 0, self.q, 0.5)
        return pt.switch(self.q > 0, -pt.expm1(n * pt.log1p(-q)) / q, n)

    def log_total(self, n: Tensor) -> TensorVariable:
        return pt.log(self.exposure(n))

    def log_probability(self, data: Statistics) -> TensorVariable:
        cells = xlogy(data.carriers - data.k, self.q) + xlog1py(data.absences, -self.q)
        return data.log_carrier_sets + cells - data.k * self.log_total(data.n)

    def log_unseen(self, n: Tensor) -> TensorVariable:
        return n * pt.log1p(-self.q)

    def seen(self, n: int) -> float:
        return -np.expm1(n * np.log1p(-self.q))

    def rates(self, n: int) -> NDArray:
        if self.q == 1:
            return _only_the_last(n)
        first = np.log(n) + (n - 1) * np.log1p(-self.q)
        return _from_ratios(first, np.full(n - 1, self.q / (1 - self.q)))


def log_carrier_weights(alpha: Tensor, data: Statistics) -> TensorVariable:
    """Σ log[(1 − α)_{j−1} / (j − 1)!], which partitions share with feature allocations."""
    return xlog1py(data.shared, -alpha) + rising_sum(1 - alpha, data.carrier_table)


def _from_ratios(log_first: float, ratios: NDArray) -> NDArray:
    """C(n, j)·W_j·U_{n−j}, from its first term and the ratios of W_j·U_{n−j} to its predecessor."""
    j = np.arange(1.0, len(ratios) + 1)
    steps = np.log(ratios * j[::-1] / (j + 1))
    return np.exp(np.cumsum(np.concatenate([[log_first], steps])))


def _only_the_last(n: int) -> NDArray:
    return np.append(np.zeros(n - 1), 1.0)
