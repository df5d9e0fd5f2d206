"""A model's marginal likelihood, by bridge sampling against a normal law."""

from typing import NamedTuple

import arviz as az
import numpy as np
import pymc as pm
from numpy.random import Generator
from numpy.typing import NDArray
from pymc.pytensorf import join_nonshared_inputs
from scipy import optimize, stats
from scipy.special import expit

from pymc_gibbsfa.posterior.model_draws import ModelDraws

FEWEST_DRAWS_PER_PARAMETER = 20


class Evidence(NamedTuple):
    """The log marginal likelihood, and its Monte Carlo standard error."""

    value: float
    error: float


def bridge_sample(rng: Generator, draws: ModelDraws) -> Evidence:
    """Half of each chain fits the normal law, and the other half crosses the bridge."""
    model, chains = draws.model, draws.posterior.sizes["chain"]
    draws.check_constants(model.data_vars)
    for variable in model.free_RVs:
        if isinstance(variable.owner.op, pm.Flat | pm.HalfFlat):
            raise ValueError(f"{variable.name} has an improper prior, so there is no evidence.")
        if not variable.dtype.startswith("float"):
            raise ValueError(
                f"Bridge sampling needs continuous variables, but {variable.name} is discrete. "
                "Pass it as an unnamed .dist(), which is integrated out."
            )
    values = [_unconstrained(draws, variable) for variable in model.free_RVs]
    points = np.concatenate([x.reshape(chains, draws.size // chains, -1) for x in values], axis=-1)
    if draws.size < (fewest := FEWEST_DRAWS_PER_PARAMETER * points.shape[-1]):
        raise ValueError(f"Bridge sampling needs at least {fewest} draws for this model.")
    first, second = (x.reshape(-1, x.shape[-1]) for x in np.array_split(points, 2, axis=1))
    normal = stats.multivariate_normal(first.mean(axis=0), np.cov(first.T))

    start = {x.name: value[0] for x, value in zip(model.value_vars, values, strict=True)}
    [logp], joined = join_nonshared_inputs(start, [model.logp()], model.value_vars)
    log_posterior = pm.compile([joined], logp)

    def log_ratios(x: NDArray) -> NDArray:
        ratios = np.array([log_posterior(point) for point in x]) - normal.logpdf(x)
        return np.where(np.isnan(ratios), -np.inf, ratios)

    ours = log_ratios(second)
    theirs = log_ratios(normal.rvs(len(second), random_state=rng).reshape(second.shape))
    # Meng and Wong's optimal bridge, for two samples of one size.
    value = optimize.brentq(
        lambda z: expit(theirs - z).sum() - expit(z - ours).sum(), ours.min() - 50, ours.max() + 50
    )
    above, below = expit(theirs - value), expit(value - ours)
    effective = az.ess(below.reshape(chains, -1), method="mean")
    variance = stats.variation(above) ** 2 / len(above) + stats.variation(below) ** 2 / effective
    evidence = Evidence(value, float(np.sqrt(variance)))
    _check_against_importance_sampling(evidence, theirs)
    return evidence


def _check_against_importance_sampling(evidence: Evidence, log_ratios: NDArray) -> None:
    """That needs no posterior draws, and errs downwards, as a bridge from other draws does."""
    weights = np.exp(log_ratios - log_ratios.max())
    value = log_ratios.max() + np.log(weights.mean())
    error = np.hypot(evidence.error, stats.variation(weights) / np.sqrt(len(weights)))
    if value - evidence.value > 0.05 + 4 * error:
        raise ValueError(
            f"The draws do not follow this model's posterior: they give a log evidence of "
            f"{evidence.value:.2f}, and importance sampling {value:.2f}. Use converged draws from "
            "pm.sample or pm.sample_smc, not a variational approximation."
        )


def _unconstrained(draws: ModelDraws, variable: pm.Distribution) -> NDArray:
    if (transform := draws.model.rvs_to_transforms[variable]) is None:
        return draws.of(variable)
    return draws.values(transform.forward(variable, *variable.owner.inputs))
