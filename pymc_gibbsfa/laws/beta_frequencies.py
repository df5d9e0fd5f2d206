"""The frequencies of a product form with α > −∞."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable
from scipy.special import poch

from pymc_gibbsfa.laws.frequencies import ProductFrequencies, only_the_last_rate, rates_from_ratios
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
            return only_the_last_rate(n, length)
        slope = rising_slope_with_partials(self.theta + 1, self.s, n - 1.0)[0]
        first, i = np.log(n) + (self.alpha - 1) * slope, np.arange(1.0, length)
        return rates_from_ratios(n, first, (i - self.alpha) / (self.s + (n - 1 - i)))

    def after(self, n: int) -> "BetaFrequencies":
        return BetaFrequencies(self.alpha, self.theta + n)

    def growth(self) -> tuple[NDArray, NDArray]:
        alpha, theta, s = np.broadcast_arrays(self.alpha, self.theta, self.s)
        power = poch(s, 1 - alpha) / alpha
        constant = np.select([s == 0, alpha < 0, alpha == 0], [1, -theta / alpha, theta], power)
        return np.where(s == 0, -np.inf, alpha), constant

    def draw_probability(self, rng: Generator, n: int, j: NDArray) -> NDArray:
        return draw_beta(rng, j - self.alpha, self.s + (n - j))


def log_carrier_weights(alpha: Tensor, data: Statistics) -> TensorVariable:
    """Σ log[(1 − α)_{j−1} / (j − 1)!], which partitions share with feature allocations."""
    return xlog1py(data.shared, -alpha) + rising_sum(1 - alpha, data.carrier_table)
