"""Answers for feature allocations. Each is an event that befalls the unseen features."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.laws.feature_law import FeatureLaw
from pymc_gibbsfa.laws.frequencies import Frequencies
from pymc_gibbsfa.laws.unseen import Unseen
from pymc_gibbsfa.numerics.frequency_rule import frequency_rule
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.random import draw_binomial
from pymc_gibbsfa.posterior.answers import Answers, Seen
from pymc_gibbsfa.posterior.leave_one_out import for_rows

MOST_TERMS = 10**10  # under a minute
AT_ONCE = 2**17  # horizons × draws


class FeatureAnswers(Answers):
    law: FeatureLaw

    things = "features"

    def unseen(self, rng: Generator, horizon: float = 0) -> Unseen:
        # A user's own V reveals its mass only through the features that turn up, so look far.
        return self.law.unseen(rng, self.data.n, self.data.k, max(horizon, 10.0 * self.data.n))

    def _in_parts(self, function: Callable[[NDArray], Any], m: NDArray) -> NDArray:
        """A function of each row of m. Its steps can be many times as large as its result."""
        step = max(AT_ONCE // self.size, 1)
        return np.concatenate([evaluate(function(m[i : i + step])) for i in range(0, len(m), step)])

    def _log_further(self, n: int, m: NDArray) -> NDArray:
        return self._in_parts(partial(self.law.log_further, n), m)

    def _curve(self, rng: Generator, n: int, k: int, m: NDArray) -> NDArray:
        """The features that m individuals add to the k of n."""
        unseen = self.unseen(rng, m.max()) if n else self.law.unseen(rng, n, k, m.max())
        return unseen.draw(rng, self._log_further(n, m))

    def new(self, rng: Generator, additional: NDArray, seen: Seen) -> NDArray:
        m, (least, most) = additional[:, None] * 1.0, seen
        terms = 0 if least == most else np.minimum(m, most or least).sum() * self.size
        if terms > MOST_TERMS:
            raise ValueError(
                f"Horizons × draws × times seen come to {terms:.3g}, and the limit is "
                f"{MOST_TERMS:.3g}. Ask for fewer horizons, or thin the draws."
            )
        counts = self._curve(rng, self.data.n, self.data.k, m)
        if seen == (1, None):
            return counts
        share = partial(_share, self.law.frequencies.after(self.data.n), seen=seen)
        return draw_binomial(rng, counts, self._in_parts(share, m))

    def fresh(self, rng: Generator, sizes: NDArray) -> NDArray:
        return self._curve(rng, 0, 0, sizes[:, None] * 1.0)

    def chance_of_new(self, rng: Generator) -> NDArray:
        return self.unseen(rng).chance_of_any(self.law.log_further(self.data.n, 1.0))

    def coverage(self, rng: Generator, additional: NDArray) -> NDArray:
        if self.data.largest is not None:
            raise ValueError("Coverage depends on the common features, which a cut spectrum lacks.")
        n, unseen = self.data.n, self.unseen(rng)
        later = self._in_parts(self.law.frequencies.log_novelty, n + additional[:, None])
        carried = self._seen_per_individual() + unseen.mean(self.law.log_further(n, 1.0))
        return 1 - np.where(carried > 0, np.minimum(unseen.mean(later) / carried, 1), 0)

    def _seen_per_individual(self) -> NDArray:
        """How many of the features that n individuals show the next one is expected to carry."""
        frequencies, total = self.law.frequencies, np.zeros(self.size)
        for stratum in (x for x in self.data.strata if x.k):
            nodes, weights = frequency_rule(stratum)
            log_carries = partial(frequencies.log_carries, float(stratum.n))
            total += weights @ np.exp(self._in_parts(log_carries, nodes[:, None]))
        return total

    def _lacking(self) -> NDArray:
        """The exposure of the features that the n carry, but that the data lacks."""
        n = float(self.data.n)
        return np.maximum(
            evaluate(self.law.frequencies.exposure(n) - self.law.observed.exposure(n)), 0
        )

    def hidden(self, rng: Generator) -> NDArray:
        if not self.data.has_missing_calls:
            return np.zeros(self.size)
        if self.data.largest is not None:
            raise ValueError("In a cut spectrum, hidden features cannot be told from common ones.")
        return self.unseen(rng).draw(rng, np.log(self._lacking())[None])[0]

    def total(self, rng: Generator) -> NDArray:
        n, unseen = self.data.n, self.unseen(rng)
        if unseen.finite:
            return self.data.k + unseen.amount
        power, limit = self.law.frequencies.after(n).growth()
        log_later = self.law.log_further(n, 1.0) + np.log(np.where(power < 0, limit, 1))
        count = unseen.draw(rng, np.logaddexp(log_later, np.log(self._lacking()))[None])[0]
        endless = (self.law.frequencies.growth()[0] >= 0) & (unseen.amount > 0)
        return np.where(endless, np.inf, self.data.k + count)

    def diversity(self, rng: Generator) -> tuple[NDArray, NDArray]:
        power, constant = self.law.frequencies.growth()
        return power, self.unseen(rng).amount * constant

    def frequency(self, rng: Generator, seen: NDArray) -> NDArray:
        j = seen[:, None] + np.zeros(self.size)
        return self.law.frequencies.draw_probability(rng, self.data.n, j)

    def leave_one_out(self, rng: Generator, weight_gains: NDArray | None) -> NDArray:
        return for_rows(self.data, self.law, lambda: self.unseen(rng), weight_gains)


def _share(frequencies: Frequencies, m: NDArray, seen: Seen) -> NDArray:
    """The share of the features of m individuals that have such a number of carriers."""
    least, most = seen
    whole = evaluate(frequencies.exposure(m))
    if least == most:
        rate = np.exp(evaluate(frequencies.log_rate(m, np.minimum(m, least))))
        return np.where(m >= least, rate / whole, 0)
    below = evaluate(frequencies.rare_exposure(m, least - 1)) if least > 1 else 0
    up_to = whole if most is None else evaluate(frequencies.rare_exposure(m, most))
    return np.where(m >= least, (up_to - below) / whole, 0)
