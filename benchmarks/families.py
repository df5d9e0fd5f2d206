"""Every family as a model in two parameters: u on (0, 1), and x above 0."""

from typing import Any

import pymc as pm
import pytensor.tensor as pt
from common import simulate

import pymc_gibbsfa as gfa


def _own_ewens(theta: Any) -> Any:
    return lambda n, k: k * pt.log(theta) + pt.gammaln(theta) - pt.gammaln(theta + n)


FAMILIES = {
    "IndianBuffet": lambda u, x: dict(mu=3000, alpha=u, theta=x - u),
    "IndianBuffet, cut at 100": lambda u, x: dict(mu=3000, alpha=u, theta=x - u, largest=100),
    "IndianBuffet, γ log-normal": lambda u, x: dict(
        gamma=pm.LogNormal.dist(3, 1), alpha=u, theta=x - u
    ),
    "BuffetUnion, three buffets": lambda u, x: dict(
        mu=1000, alpha=u, theta=x * pt.as_tensor([1, 30, 900]) - u
    ),
    "BetaBernoulli, N negative binomial": lambda u, x: dict(
        N=pm.NegativeBinomial.dist(mu=1e4, alpha=2), alpha=-u, theta=u + x
    ),
    "HomogeneousBernoulli, N Poisson": lambda u, x: dict(N=pm.Poisson.dist(3000 * x), q=u / 100),
    "StableBetaScaled": lambda u, x: dict(sigma=u, c=50, beta=x),
    "PitmanYor": lambda u, x: dict(alpha=u, theta=x - u),
    "Ewens": lambda u, x: dict(theta=x),
    "FiniteDirichlet": lambda u, x: dict(m=1000, alpha=-u),
    "FiniteDirichlet, m = 1 + Poisson": lambda u, x: dict(m=1 + pm.Poisson.dist(50 * x), alpha=-u),
    "CouponCollector, m geometric": lambda u, x: dict(m=pm.Geometric.dist(u / 500)),
    "Gnedin": lambda u, x: dict(gamma=u),
    "NormalizedGeneralizedGamma": lambda u, x: dict(alpha=u, beta=x),
    "PoissonKingman": lambda u, x: dict(alpha=u, s=x),
    "GibbsPartition, Ewens's V": lambda u, x: dict(log_v=_own_ewens(x), alpha=0),
}


def family_of(name: str) -> Any:
    return getattr(gfa, name.split(",")[0])


def family_dist(name: str, n: int) -> Any:
    return family_of(name).dist(**FAMILIES[name](0.5, 1.0) | {"largest": None}, n=n)


def family_data(name: str, n: int) -> gfa.Spectrum:
    return simulate(family_dist(name, n), partition=family_of(name).is_partition)


def family_model(name: str, data: Any) -> pm.Model:
    with pm.Model() as model:
        keywords = FAMILIES[name](pm.Beta("u", 1, 1), pm.LogNormal("x"))
        family_of(name)("Z", **keywords, observed=data)
    return model
