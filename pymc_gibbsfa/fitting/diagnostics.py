"""Whether a forecast can be trusted: the sampler's convergence, and what the data can tell."""

from dataclasses import dataclass
from typing import Any

import arviz as az
import numpy as np
from numpy.typing import ArrayLike

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.obstacles import find_obstacles, lowest_trusted, obstacles_to_forecast
from pymc_gibbsfa.posterior import Posterior

LARGEST_R_HAT, MOST_DIVERGENCES = 1.01, 0.005
FEW = 10


@dataclass(frozen=True)
class Diagnostics:
    """
    Attributes
    ----------
    r_hat, ess : float
        The forecast's largest R-hat and smallest bulk effective sample size over the horizons.
        R-hat is NaN for a single chain.
    divergences : float
        The share of the draws that diverged.
    cautions : tuple of str
        What is wrong with the sampling or doubtful in the data. Empty if nothing is.
    """

    r_hat: float
    ess: float
    divergences: float
    cautions: tuple[str, ...]

    @property
    def converged(self) -> bool:
        return self.r_hat < LARGEST_R_HAT and self.divergences <= MOST_DIVERGENCES


def diagnose(posterior: Posterior, additional: ArrayLike | None = None) -> Diagnostics:
    """Convergence diagnostics of a forecast, and doubts about its data.

    Parameters
    ----------
    posterior : Posterior
    additional : int or array of int, optional
        The horizons. By default n and 10·n more.
    """
    if additional is None:
        additional = [posterior.data.n, 10 * posterior.data.n]
    forecast = posterior.predict_new(np.atleast_1d(additional))
    curves = [x for x in np.moveaxis(forecast.values, -1, 0) if np.ptp(x)]  # a constant has none
    with np.errstate(invalid="ignore", divide="ignore"):
        r_hat = float(np.max([az.rhat(x) for x in curves], initial=1.0))
    ess = float(min((az.ess(x) for x in curves), default=forecast[..., 0].size))
    stats: Any = posterior.idata.get("sample_stats")
    divergences = 0.0 if stats is None else float(np.mean(stats.get("diverging", 0)))
    cautions = doubts(posterior.data)
    if r_hat >= LARGEST_R_HAT:
        cautions.append(f"The chains disagree (R-hat {r_hat:.3f}). Ask for more draws.")
    if divergences > MOST_DIVERGENCES:
        cautions.append(f"{divergences:.1%} of the draws diverged, so the forecast may be biased.")
    return Diagnostics(r_hat, ess, divergences, tuple(cautions))


def doubts(data: Spectrum) -> list[str]:
    """What a forecast's interval does not show. Unlike obstacles, these stop nothing."""
    if obstacles := obstacles_to_forecast(data):
        return [f"The data cannot support a forecast: {x}" for x in obstacles]
    thing, found = "block" if data.is_partition else "feature", []
    if data.n == 1 or data.largest == 1:
        found.append(f"The data cannot show a {thing} twice, so the forecast rests on the prior.")
    elif data.k < FEW:
        found.append(f"With {data.k} {thing}(s) in the data, the forecast rests on the prior.")
    if (lowest := lowest_trusted(data)) > 1:
        found.append(
            f"The {thing}s seen fewer than {lowest} times seem to have been filtered out. The "
            "recommended model guesses them from the others, so its interval is wide; a textbook "
            "family's forecast means nothing."
        )
    elif data.k and 1 not in data.counts:
        found.append(
            f"No {thing} is a singleton, so the forecast takes nearly all of them as found. It "
            "means nothing if the rare ones were filtered out."
        )
    elif not data.is_partition:
        found += [f"If these features are variants, {x}" for x in find_obstacles(data)]
    return found
