"""How many of the n individuals carry a feature, given that someone does.

Under a product form V ∏ W_m U_{n−m}, whatever V is, the features' frequencies are independent,
with probabilities in proportion to C(n, j)·W_j·U_{n−j}. A rate is the number of features expected
at a frequency, for each one expected in the first individual.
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

from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.statistics import Statistics


@dataclass(frozen=True)
class Frequencies(ABC):
    """Methods return tensors. Those that return arrays need numbers as parameters."""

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

    def log_novelty(self, n: Tensor) -> TensorVariable:
        """log(g_{n+1} − g_n), which scales the rates of ``after(n)``."""
        return self.log_rate(n + 1.0, 1.0) - np.log(n + 1.0)

    def log_carries(self, n: float, j: NDArray) -> NDArray:
        """The log chance that one more individual carries a feature that j of n do."""
        return self._log_step(n, j, j + 1) + np.log((j + 1) / (n + 1))

    def log_lacks(self, n: float, j: NDArray) -> NDArray:
        """The log chance that one more individual lacks it."""
        return self._log_step(n, j, j) + np.log((n + 1 - j) / (n + 1))

    def _log_step(self, n: float, j: NDArray, then: NDArray) -> NDArray:
        return evaluate(self.log_rate(n + 1, then) - self.log_rate(n, j))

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


def rates_from_ratios(n: int, log_first: float, ratios: NDArray) -> NDArray:
    """C(n, j)·W_j·U_{n−j}, from its first term and the ratios of W_j·U_{n−j} to its predecessor."""
    j = np.arange(1.0, len(ratios) + 1)
    steps = np.log(ratios * (n - j) / (j + 1))
    return np.exp(np.cumsum(np.concatenate([[log_first], steps])))


def only_the_last_rate(n: int, length: int) -> NDArray:
    return np.append(np.zeros(length - 1), length == n)
