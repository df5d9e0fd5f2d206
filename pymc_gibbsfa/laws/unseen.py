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
        steps = rises(self._share(log_exposure))
        if not self.finite:
            return draw_poisson(rng, self.amount * steps).cumsum(axis=0)
        counts, found, left = np.empty_like(steps), 0.0, 1.0
        for i, step in enumerate(steps):
            chance, left = step / np.maximum(left, 1e-300), left - step
            found = counts[i] = found + draw_binomial(rng, self.amount - found, chance)
        return counts

    def log_chance_of_last(self, count: NDArray, log_exposure: NDArray) -> NDArray:
        """That an event which is part of the data befell ``count``, given the rest of the data."""
        if not self.finite:
            return evaluate(log_poisson(count, self.mean(log_exposure)))
        log_failure = -np.logaddexp(0, log_exposure + self.log_unit)
        return evaluate(log_binomial(count, self.amount + count, log_failure))


@dataclass(frozen=True)
class Clumped(Unseen):
    """Negative binomial counts: clumps arrive as a Poisson process, in logarithmic sizes."""

    excess: float = 1.0  # the variance over the mean, less 1

    def chance_of_any(self, log_exposure: NDArray) -> NDArray:
        return -np.expm1(-self.mean(log_exposure) * np.log1p(self.excess) / self.excess)

    def draw(self, rng: Generator, log_exposure: NDArray) -> NDArray:
        steps = rises(self.mean(log_exposure))
        return draw_poisson(rng, rng.gamma(steps / self.excess, self.excess)).cumsum(axis=0)


def rises(curve: NDArray) -> NDArray:
    """The steps of a curve from 0, along the first axis. Rounding makes none negative."""
    return np.diff(np.maximum.accumulate(curve, axis=0), axis=0, prepend=0)
