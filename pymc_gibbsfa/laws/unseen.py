"""The features that the data lacks."""

from dataclasses import dataclass

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.laws.counts import log_binomial, log_poisson
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.random import draw_binomial, draw_poisson


@dataclass(frozen=True)
class Unseen:
    """An event, such as turning up in the next m individuals, is given by its log exposure.

    It befalls Poisson(amount·x) of the features, with x = exposure·unit, or Binomial(amount, x)
    of finitely many.
    """

    amount: NDArray
    log_unit: NDArray | float = 0.0
    finite: bool = False

    def _share(self, log_exposure: NDArray) -> NDArray:
        share = np.where(self.amount > 0, np.exp(log_exposure + self.log_unit), 0.0)
        return np.minimum(share, 1) if self.finite else share

    def mean(self, log_exposure: NDArray) -> NDArray:
        return self.amount * self._share(log_exposure)

    def chance_of_any(self, log_exposure: NDArray) -> NDArray:
        share = self._share(log_exposure)
        return -np.expm1(self.amount * (np.log1p(-share) if self.finite else -share))

    def draw(self, rng: Generator, log_exposure: NDArray) -> NDArray:
        """Nested events lie along the first axis, by rising exposure, so the counts rise too."""
        shares = np.maximum.accumulate(self._share(log_exposure), axis=0)
        steps = np.diff(shares, axis=0, prepend=0)
        if not self.finite:
            return draw_poisson(rng, self.amount * steps).cumsum(axis=0)
        counts, found = np.empty_like(steps), 0.0
        for i, (share, step) in enumerate(zip(shares, steps, strict=True)):
            chance = step / np.maximum(1 - share + step, 1e-300)
            found = counts[i] = found + draw_binomial(rng, self.amount - found, chance)
        return counts

    def log_chance_of_last(self, count: NDArray, log_exposure: NDArray) -> NDArray:
        """That an event which is part of the data befell ``count``, given the rest of the data."""
        if not self.finite:
            return evaluate(log_poisson(count, self.mean(log_exposure)))
        log_failure = -np.logaddexp(0, log_exposure + self.log_unit)
        return evaluate(log_binomial(count, self.amount + count, log_failure))
