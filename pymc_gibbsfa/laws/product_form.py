"""A feature allocation with a user's own V."""

from typing import Any, Self

import numpy as np
import pytensor.tensor as pt
from numpy.random import Generator
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.laws.counts import log_binomial
from pymc_gibbsfa.laws.feature_law import FeatureLaw
from pymc_gibbsfa.laws.frequencies import ProductFrequencies
from pymc_gibbsfa.laws.unseen import Unseen
from pymc_gibbsfa.laws.user_weights import UserWeights
from pymc_gibbsfa.numerics.grid_sampler import draw_from_density
from pymc_gibbsfa.numerics.kernel import Tensor
from pymc_gibbsfa.numerics.precompute import evaluate, evaluator

MOST_FEATURES_DRAWN = 10**8
LARGEST_LOG_V = 2.0**52  # its rounding error is then one nat


class ProductFormLaw(FeatureLaw):
    """``log_count`` is the user's log V, already turned into the log probability of k."""

    has_limits = False

    def __init__(
        self, log_count: UserWeights, case: type[ProductFrequencies], *inputs: Tensor
    ) -> None:
        own = len(inputs) - log_count.n_inputs
        self.log_count, self.inputs = log_count, inputs[own:]
        self._frequencies = case(*inputs[:own])

    @property
    def frequencies(self) -> ProductFrequencies:
        return self._frequencies

    def under(self, design: Design | None) -> Self:
        if design is not None:
            raise ValueError(
                "Your own V cannot be fitted to data with missing calls or a cut. Give "
                "IndianBuffet or BetaBernoulli a mixing law, which spans the same family, or read "
                "the data with missing='absent'."
            )
        return self

    def conditions(self) -> dict[str, Any]:
        return self.frequencies.conditions()

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        return self.log_count(n, k, self.inputs)

    def unseen(self, rng: Generator, n: int, k: int, horizon: float) -> Unseen:
        """Those that turn up by the horizon. Given their number, V has no more to say."""
        log_further = self.log_further(n, horizon)
        log_lost = np.minimum(log_further - self.log_further(0, n + horizon), 0)
        log_total = abs(evaluate(self.frequencies.log_total(float(n + horizon))))
        _check_digits(max(k, 1) * log_total, horizon)
        added = pt.dmatrix()
        log_chance = self.log_weight(n + horizon, k + added)
        log_chance += log_binomial(float(k), k + added, log_lost)
        start = np.zeros((1, len(log_lost)))
        count = draw_from_density(rng, evaluator(log_chance, [added]), start, discrete=True)
        _check_digits((k + count) * log_total, horizon)
        return Unseen(count, -log_further, finite=True)

    def draw_count(self, rng: Generator, n: int, exposure: float) -> int:
        """By inversion, over stretches of k that double in length."""
        inputs, threshold = self.log_count.as_arrays(self.inputs), rng.random()
        start, total = 0, 0.0
        while start < MOST_FEATURES_DRAWN:
            counts = np.arange(start, start + min(start + 64, 2**20), dtype=float)
            sums = total + np.cumsum(np.exp(self.log_count.at_many_counts(n, counts, *inputs)))
            start, total = start + len(counts), sums[-1]
            if not total < 1.001:
                break
            if total > threshold:
                return int(counts[np.searchsorted(sums, threshold, side="right")])
        raise ValueError(
            f"Under this log_v, the probabilities of fewer than {start:,} features sum to "
            f"{total:.6g}. Test it with gfa.check_consistency; draws stop at "
            f"{MOST_FEATURES_DRAWN:,} features."
        )


def _check_digits(log_v: Tensor, horizon: float) -> None:
    if np.any(log_v > LARGEST_LOG_V):
        raise ValueError(
            f"After {horizon:,.0f} more individuals, your own log V is lost in its rounding error. "
            "Look less far ahead, or use a built-in family with a mixing law."
        )
