"""Fixed buffets, one for each factor of e in population frequency. Only their masses are fitted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, gamma

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.fitting.bins import Bins
from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.numerics.precompute import evaluate

COMMONEST = 3  # log odds of the first rung, at most
RAREST = -7  # log of the last rung's expected carriers in the sample
SHARPNESS = 3.0  # about the precision of a rung's log odds, so that neighbours overlap
PILOT_STEPS = 300


@dataclass(frozen=True)
class Ladder:
    """The rungs, from common to rare, and then a tail that goes on as a power law.

    ``gamma`` is each buffet's mass when every rung holds one feature.
    """

    frequency: NDArray
    gamma: NDArray
    alpha: NDArray
    theta: NDArray

    @classmethod
    def for_sample(cls, n: int, tail_slope: float) -> "Ladder":
        log_odds = np.arange(RAREST - np.log(n), COMMONEST)[::-1]
        p, a, b = expit(log_odds), SHARPNESS / expit(-log_odds), SHARPNESS / expit(log_odds)
        # A rung's features have Beta(a, b) frequencies, which is the buffet with α = −a.
        return cls(
            frequency=p,
            gamma=np.append(p[:-1], p[-1] * gamma(1 - tail_slope)),
            alpha=np.append(-a[:-1], tail_slope),
            theta=np.append((a + b)[:-1], 1 / p[-1]),
        )

    def rates(self, data: Spectrum, bins: Bins) -> NDArray:
        """Bins × buffets: the counts expected in the data for each unit of mass."""
        by_stratum = np.array([self._rates(x.n, bins) for x in data.strata])
        if not data.has_missing_calls:
            return by_stratum[0]
        # A stratum's share of the mass is its features over its exposure. Exposures depend on the
        # masses only through the part of the curve that was seen, so a pilot fit by EM fixes them.
        features, masses = np.array([x.k for x in data.strata]), self.gamma.copy()
        for _ in range(PILOT_STEPS):
            shares = features / (by_stratum.sum(axis=1) @ masses)
            rates = np.tensordot(shares / shares.sum(), by_stratum, axes=1)
            masses *= (bins.counts + 1e-9) / (rates @ masses) @ rates / (rates.sum(axis=0) + 1e-300)
        return rates

    def _rates(self, n: int, bins: Bins) -> NDArray:
        nodes, weights = bins.rule(n)
        log_rates = BetaFrequencies(self.alpha, self.theta).log_rate(float(n), nodes[:, None])
        return weights @ np.exp(evaluate(log_rates))
