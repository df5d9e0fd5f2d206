"""Answers of a model that allows for misfit: features come in clumps, and blocks need items."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np
import pymc as pm
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.laws.unseen import Unseen
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.random import draw_binomial, draw_poisson
from pymc_gibbsfa.posterior.feature_answers import FeatureAnswers


@dataclass(frozen=True, eq=False)
class StandIn:
    """As ``tag.stand_in`` of a Potential, it says that this is the likelihood of ``data``.

    ``dist`` looks its variables up by name, so that a copy of the model works too. It returns a
    law with Poisson counts, whatever the kind of data. ``clumping`` is a count's variance over
    its mean.
    """

    data: Spectrum
    dist: Callable[[pm.Model, int], TensorVariable]
    clumping: float


@dataclass(frozen=True)
class Clumped(Unseen):
    """Negative binomial counts: clumps arrive as a Poisson process, in logarithmic sizes."""

    excess: float = 1.0  # the variance over the mean, less 1

    def chance_of_any(self, log_exposure: NDArray) -> NDArray:
        return -np.expm1(-self.mean(log_exposure) * np.log1p(self.excess) / self.excess)

    def draw(self, rng: Generator, log_exposure: NDArray) -> NDArray:
        steps = _rises(self.mean(log_exposure))
        return draw_poisson(rng, rng.gamma(steps / self.excess, self.excess)).cumsum(axis=0)


@dataclass(frozen=True, eq=False)
class ClumpedFeatures(FeatureAnswers):
    clumping: float

    def unseen(self, rng: Generator, horizon: float = 0) -> Unseen:
        amount = super().unseen(rng, horizon).amount
        return Clumped(amount, excess=self.clumping - 1) if self.clumping > 1 else Unseen(amount)

    def _curve(self, rng: Generator, n: int, k: int, m: NDArray) -> NDArray:
        return self.unseen(rng).draw(rng, self.law.log_further(n, m))

    def total(self, rng: Generator) -> NDArray:
        raise ValueError(
            "The recommended model assumes nothing about the very rarest, so it has no richness "
            "or diversity. Use predict_new with a far horizon, or a model that makes such an "
            "assumption: model='BetaBernoulli' or 'FiniteDirichlet' for a finite richness, and "
            "'IndianBuffet' or 'PitmanYor' for an infinite one."
        )


class BlocksAsFeatures(ClumpedFeatures):
    """A block's size is binomial, as a feature's frequency is. But an item opens at most one."""

    things = "blocks"

    def _curve(self, rng: Generator, n: int, k: int, m: NDArray) -> NDArray:
        steps = _rises(self.unseen(rng).mean(self.law.log_further(n, m)))
        first = float(n == 0)  # the very first item is sure to open a block
        items = _rises(m - first)
        steps[0] -= first
        return first + draw_binomial(rng, items + 0 * steps, steps / items).cumsum(axis=0)

    def _opening(self, rng: Generator, n: NDArray | int) -> NDArray:
        return np.minimum(self.unseen(rng).mean(evaluate(self.law.frequencies.log_novelty(n))), 1)

    def chance_of_new(self, rng: Generator) -> NDArray:
        return self._opening(rng, self.data.n)

    def coverage(self, rng: Generator, additional: NDArray) -> NDArray:
        return 1 - self._opening(rng, self.data.n + additional[:, None])

    def log_seats(self, rng: Generator) -> NDArray:
        """Draws × items, by rising block size: the log chance of an item's block, given the rest.

        The blocks' frequencies add up to 1 only roughly, so each chance is divided by their sum.
        """
        data, log_rate = self.data, self.law.frequencies.log_rate
        n, j = float(data.n), data.frequencies[:, None] * 1.0
        joins = evaluate(log_rate(n, j) - log_rate(n - 1, np.maximum(j - 1, 1))) + np.log(j / n)
        opens = self._opening(rng, data.n - 1)
        now = np.exp(evaluate(log_rate(n + 1, j + 1) - log_rate(n, j))) * (j + 1) / (n + 1)
        chances = np.where(j > 1, np.exp(joins), opens)
        # Without the item, its block has its chance in place of the one that it has now.
        total = opens + data.multiplicities @ now - now + np.where(j > 1, chances, 0)
        return np.log(chances / total).T.repeat(data.frequencies * data.multiplicities, axis=1)


def answers_allowing(
    clumping: float, family: Callable[..., Any], parameters: list[NDArray], data: Spectrum
) -> ClumpedFeatures:
    mass, *others = parameters
    # Gamma functions of a parameter that all draws share are then evaluated once.
    law = family(mass, *[x[:1] if (x == x[0]).all() else x for x in others])
    kind = BlocksAsFeatures if data.is_partition else ClumpedFeatures
    return kind(law.under(Design.of(data)), data, len(mass), clumping)


def _rises(curve: NDArray) -> NDArray:
    return np.diff(np.maximum.accumulate(curve, axis=0), axis=0, prepend=0)
