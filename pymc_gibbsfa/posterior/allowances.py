"""Answers of a model that allows for misfit: features come in clumps, and blocks need items."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import pymc as pm
from numpy.random import Generator
from numpy.typing import ArrayLike, NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.data.obstacles import lowest_trusted
from pymc_gibbsfa.laws.unseen import Clumped, Unseen, rises
from pymc_gibbsfa.numerics.frequency_rule import frequency_rule
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.random import draw_binomial
from pymc_gibbsfa.posterior.feature_answers import FeatureAnswers
from pymc_gibbsfa.posterior.leave_one_out import for_each_item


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


@dataclass(frozen=True, eq=False)
class ClumpedFeatures(FeatureAnswers):
    clumping: float

    def unseen(self, rng: Generator, horizon: float = 0) -> Unseen:
        amount = super().unseen(rng, horizon).amount
        return Clumped(amount, excess=self.clumping - 1) if self.clumping > 1 else Unseen(amount)

    def _curve(self, rng: Generator, n: int, k: int, m: NDArray) -> NDArray:
        return self.unseen(rng).draw(rng, self._log_further(n, m))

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

    @cached_property
    def _share_kept(self) -> Any:
        """Of the items that were sampled. A filter on the smallest blocks takes their items too."""
        data, sizes = self.data, range(1, lowest_trusted(self.data))
        if not sizes:
            return 1.0
        nodes, weights = frequency_rule(Spectrum({j: j for j in sizes}, data.n))
        rates = np.exp(evaluate(self.law.frequencies.log_rate(float(data.n), nodes[:, None])))
        lost = self.law.mass * (weights @ rates) - data.counts.get(1, 0)
        return data.n / (data.n + np.maximum(lost, 0))

    def _curve(self, rng: Generator, n: int, k: int, m: NDArray) -> NDArray:
        log_exposure = self._log_further(n, m * self._share_kept if n else m)
        steps = rises(self.unseen(rng).mean(log_exposure))
        first = float(n == 0)  # the very first item is sure to open a block
        items = rises(m - first)
        steps[0] -= first
        return first + draw_binomial(rng, items + 0 * steps, steps / items).cumsum(axis=0)

    def _opening(self, rng: Generator, additional: ArrayLike) -> NDArray:
        sizes = self.data.n + np.reshape(additional, (-1, 1)) * self._share_kept
        log_novelty = self._in_parts(self.law.frequencies.log_novelty, sizes)
        return np.minimum(self.unseen(rng).mean(log_novelty) * self._share_kept, 1)

    def chance_of_new(self, rng: Generator) -> NDArray:
        return self._opening(rng, 0)[0]

    def coverage(self, rng: Generator, additional: NDArray) -> NDArray:
        return 1 - self._opening(rng, additional)

    def leave_one_out(self, rng: Generator, weight_gains: NDArray | None) -> NDArray:
        """The blocks' frequencies add up to 1 only roughly, so each is divided by their sum."""
        data, log_carries = self.data, self.law.frequencies.log_carries
        n, j = float(data.n), data.frequencies[:, None] * 1.0
        opens, now = self._opening(rng, -1), np.exp(log_carries(n, j))
        chances = np.where(j > 1, np.exp(log_carries(n - 1, np.maximum(j - 1, 1))), opens)
        # Without the item, its block has its chance in place of the one that it has now.
        total = opens + data.multiplicities @ now - now + np.where(j > 1, chances, 0)
        return for_each_item(data, np.log(chances / total))


def answers_allowing(
    clumping: float, family: Callable[..., Any], parameters: list[NDArray], data: Spectrum
) -> ClumpedFeatures:
    mass, *others = parameters
    # Gamma functions of a parameter that all draws share are then evaluated once.
    law = family(mass, *[x[:1] if (x == x[0]).all() else x for x in others])
    kind = BlocksAsFeatures if data.is_partition else ClumpedFeatures
    return kind(law.under(Design.of(data)), data, len(mass), clumping)
