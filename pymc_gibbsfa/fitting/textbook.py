"""Each family by itself, under weak priors that are centred on the size of the data."""

from collections.abc import Callable
from typing import Any

import numpy as np
import pymc as pm

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.distributions import features, partitions
from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.laws.binomial_frequencies import BinomialFrequencies
from pymc_gibbsfa.laws.frequencies import ProductFrequencies
from pymc_gibbsfa.laws.observation import observe


def _about_k(name: str, data: Spectrum) -> Any:
    return pm.LogNormal(name, np.log(data.k + 1.0), 2)


def _concentration(name: str, data: Spectrum) -> Any:
    """Anything from far below 1 to far above the number of blocks."""
    return pm.LogNormal(name, np.log(data.k + 1.0) / 2, 3)


def _all_features(frequencies: ProductFrequencies, data: Spectrum) -> Any:
    """N is Poisson. The prior is on how many are seen, which the data fixes whatever N is."""
    seen = frequencies.mean_probability * frequencies.exposure(float(data.n))
    return pm.Poisson.dist(pm.Deterministic("N_mean", _about_k("mu", data) / seen))


def _classes(data: Spectrum) -> Any:
    return 1 + pm.Poisson.dist(_about_k("m_mean", data))


def _indian_buffet(data: Spectrum) -> dict[str, Any]:
    alpha = pm.Beta("alpha", 1, 1)
    theta = pm.Deterministic("theta", pm.LogNormal("s", 1, 3) - alpha)
    exposure = observe(BetaFrequencies(alpha, theta), Design.of(data)).exposure(float(data.n))
    pm.Deterministic("gamma", (mu := _about_k("mu", data)) / exposure)
    return {"mu": mu, "alpha": alpha, "theta": theta}


def _beta_bernoulli(data: Spectrum) -> dict[str, Any]:
    alpha = pm.Deterministic("alpha", -pm.LogNormal("a", 0, 2))
    theta = pm.Deterministic("theta", pm.LogNormal("s", 1, 3) - alpha)
    N = _all_features(BetaFrequencies(alpha, theta), data)
    return {"N": N, "alpha": alpha, "theta": theta}


def _homogeneous_bernoulli(data: Spectrum) -> dict[str, Any]:
    q = pm.Beta("q", 0.5, 0.5)
    return {"N": _all_features(BinomialFrequencies(q), data), "q": q}


def _stable_beta_scaled(data: Spectrum) -> dict[str, Any]:
    sigma, c = pm.Beta("sigma", 1, 1), 1.0  # one data set cannot tell c from β
    exposure = BetaFrequencies(sigma, 1 - sigma).exposure(float(data.n))
    beta = (c + 1) * sigma / (1 - sigma) * exposure / _about_k("mu", data)
    return {"sigma": sigma, "c": c, "beta": pm.Deterministic("beta", beta)}


def _pitman_yor(data: Spectrum) -> dict[str, Any]:
    alpha = pm.Beta("alpha", 1, 1)
    return {"alpha": alpha, "theta": pm.Deterministic("theta", _concentration("s", data) - alpha)}


def _finite_dirichlet(data: Spectrum) -> dict[str, Any]:
    return {"m": _classes(data), "alpha": pm.Deterministic("alpha", -pm.LogNormal("a", 0, 2))}


def _generalized_gamma(data: Spectrum) -> dict[str, Any]:
    return {"alpha": pm.Beta("alpha", 2, 2), "beta": _concentration("beta", data)}


def _poisson_kingman(data: Spectrum) -> dict[str, Any]:
    alpha = pm.Beta("alpha", 2, 2)
    s = _about_k("blocks", data) / np.float64(data.n) ** alpha  # s is the limit of k / n^α
    return {"alpha": alpha, "s": pm.Deterministic("s", s)}


PRIORS: dict[Any, Callable[[Spectrum], dict[str, Any]]] = {
    features.IndianBuffet: _indian_buffet,
    features.BetaBernoulli: _beta_bernoulli,
    features.HomogeneousBernoulli: _homogeneous_bernoulli,
    features.StableBetaScaled: _stable_beta_scaled,
    partitions.PitmanYor: _pitman_yor,
    partitions.Ewens: lambda data: {"theta": _concentration("theta", data)},
    partitions.FiniteDirichlet: _finite_dirichlet,
    partitions.CouponCollector: lambda data: {"m": _classes(data)},
    partitions.Gnedin: lambda data: {"gamma": pm.Beta("gamma", 1, 1)},
    partitions.NormalizedGeneralizedGamma: _generalized_gamma,
    partitions.PoissonKingman: _poisson_kingman,
}


def family_named(name: Any) -> Any:
    """The class, from itself or from its name in any letter case, with or without hyphens."""
    letters = "".join(filter(str.isalpha, str(getattr(name, "__name__", name)))).lower()
    for family in PRIORS:
        if family.__name__.lower() == letters:
            return family
    choices = ", ".join(family.__name__ for family in PRIORS)
    raise ValueError(f"There is no ready-made model {name!r}. The families are {choices}.")


def textbook_model(data: Spectrum, family: Any) -> pm.Model:
    with pm.Model(model=None) as model:
        family("Z", **PRIORS[family](data), observed=data)
    return model
