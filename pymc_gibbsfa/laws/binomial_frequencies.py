"""The frequencies of a product form with α = −∞: all features are equally likely."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.frequencies import ProductFrequencies, only_the_last_rate, rates_from_ratios
from pymc_gibbsfa.numerics.elementary import xlog1py, xlogy
from pymc_gibbsfa.numerics.gamma_ratios import (
    log_choose,
)
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.rare_end import log_rare_sum
from pymc_gibbsfa.numerics.statistics import Statistics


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
            return only_the_last_rate(n, length)
        first = np.log(n) + (n - 1) * np.log1p(-self.q)
        return rates_from_ratios(n, first, np.full(length - 1, self.q / (1 - self.q)))

    def after(self, n: int) -> Self:
        return self

    def growth(self) -> tuple[NDArray, NDArray]:
        return np.full(np.shape(self.q), -np.inf), 1 / self.q

    def draw_probability(self, rng: Generator, n: int, j: NDArray) -> NDArray:
        return self.q + np.zeros_like(j)
