"""The models that are calibrated: priors, likelihood, and how the truth is simulated."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import forward
import numpy as np
import pymc as pm
import pytensor.tensor as pt

import pymc_gibbsfa as gfa


@dataclass(frozen=True)
class Case:
    """``keywords`` and ``simulate(rng, n)`` take a value for each of the ``priors``."""

    family: Any
    variant: str
    priors: dict[str, tuple]
    keywords: Callable[..., dict]
    simulate: Callable[..., np.ndarray]
    called: tuple[int, ...] = ()  # each feature is called in one of these numbers of individuals
    largest: int | None = None

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.family.__name__, self.variant]))


def log_normal(median: float, sigma: float = 0.5) -> tuple:
    return pm.LogNormal, np.log(median), sigma


def buffet(**mass: Any) -> Callable[..., dict]:
    return lambda alpha, s, **named: dict(alpha=alpha, theta=s - alpha, **mass, **named)


def finite(N: Callable[[], Any]) -> Callable[..., dict]:
    return lambda a, s: dict(N=N(), alpha=-a, theta=s + a)


def exposure(n: int, alpha: float, s: float) -> float:
    i = np.arange(1, n)
    return 1 + np.cumprod((s + i - 1) / (s - alpha + i)).sum()


def ewens_log_v(theta: Any) -> Callable:
    return lambda n, k: k * pt.log(theta) + pt.gammaln(theta) - pt.gammaln(theta + n)


def poisson_coins_log_v(mu: Any, q: Any) -> Callable:
    return lambda n, k: k * pt.log(mu * q) - mu * (1 - (1 - q) ** n) - pt.gammaln(k + 1)


INDIVIDUALS, ITEMS = 30, 80
DISCOUNT = (pm.Beta, 3, 3)
SHAPE = dict(alpha=DISCOUNT, s=log_normal(2))
FINITE_SHAPE = dict(a=log_normal(0.4), s=log_normal(6))
GAMMA_LAW = (
    SHAPE,
    lambda **x: buffet(gamma=pm.Gamma.dist(4, 0.5))(**x),
    lambda rng, n, alpha, s: forward.buffet(rng, n, rng.gamma(4, 2), alpha, s - alpha),
)

CASES = [
    Case(
        gfa.IndianBuffet,
        "α across 0",
        dict(gamma=log_normal(8), alpha=(pm.Uniform, -0.5, 0.8), s=log_normal(2)),
        buffet(),
        lambda rng, n, gamma, alpha, s: forward.buffet(rng, n, gamma, alpha, s - alpha),
    ),
    Case(
        gfa.IndianBuffet,
        "by μ",
        dict(mu=log_normal(80), **SHAPE),
        buffet(),
        lambda rng, n, mu, alpha, s: forward.buffet(
            rng, n, mu / exposure(INDIVIDUALS, alpha, s), alpha, s - alpha
        ),
    ),
    Case(gfa.IndianBuffet, "γ gamma (closed form)", *GAMMA_LAW),
    Case(
        gfa.IndianBuffet,
        "γ log-normal (integrated)",
        SHAPE,
        lambda **x: buffet(gamma=pm.LogNormal.dist(2, 0.5))(**x),
        lambda rng, n, alpha, s: forward.buffet(rng, n, rng.lognormal(2, 0.5), alpha, s - alpha),
    ),
    Case(gfa.IndianBuffet, "strata", *GAMMA_LAW, called=(8, 20, INDIVIDUALS)),
    Case(gfa.IndianBuffet, "cut at 4", *GAMMA_LAW, largest=4),
    Case(
        gfa.BuffetUnion,
        "",
        dict(common=log_normal(6), rare=log_normal(2), alpha=DISCOUNT),
        lambda common, rare, alpha: dict(
            gamma=pt.stack([common, rare]), alpha=pt.stack([alpha, 0]), theta=[1, 60]
        ),
        lambda rng, n, common, rare, alpha: np.hstack(
            [forward.buffet(rng, n, common, alpha, 1), forward.buffet(rng, n, rare, 0, 60)]
        ),
    ),
    Case(
        gfa.BetaBernoulli,
        "",
        FINITE_SHAPE,
        finite(lambda: 150),
        lambda rng, n, a, s: forward.beta_coins(rng, n, 150, -a, s + a),
    ),
    Case(
        gfa.BetaBernoulli,
        "N negative binomial (closed form)",
        FINITE_SHAPE,
        finite(lambda: pm.NegativeBinomial.dist(n=5, p=0.03)),
        lambda rng, n, a, s: forward.beta_coins(rng, n, rng.negative_binomial(5, 0.03), -a, s + a),
    ),
    Case(
        gfa.BetaBernoulli,
        "N uniform (summed)",
        FINITE_SHAPE,
        finite(lambda: pm.DiscreteUniform.dist(50, 300)),
        lambda rng, n, a, s: forward.beta_coins(rng, n, rng.integers(50, 301), -a, s + a),
    ),
    Case(
        gfa.HomogeneousBernoulli,
        "N Poisson (closed form)",
        dict(mu=log_normal(100), q=(pm.Beta, 4, 100)),
        lambda mu, q: dict(N=pm.Poisson.dist(mu), q=q),
        lambda rng, n, mu, q: forward.coins(rng, n, np.full(rng.poisson(mu), q)),
    ),
    Case(
        gfa.StableBetaScaled,
        "",
        dict(sigma=(pm.Beta, 6, 6), beta=log_normal(1)),
        lambda **x: dict(c=5, **x),
        lambda rng, n, sigma, beta: forward.buffet(
            rng, n, rng.gamma(6, sigma / (beta * (1 - sigma))), sigma, 1 - sigma
        ),
    ),
    Case(
        gfa.ProductForm,
        "own V",
        dict(mu=log_normal(100), q=(pm.Beta, 4, 100)),
        lambda mu, q: dict(log_v=poisson_coins_log_v(mu, q), q=q),
        lambda rng, n, mu, q: forward.coins(rng, n, np.full(rng.poisson(mu), q)),
    ),
    Case(gfa.PitmanYor, "", dict(alpha=DISCOUNT, theta=log_normal(4)), dict, forward.restaurant),
    Case(
        gfa.Ewens,
        "",
        dict(theta=log_normal(8)),
        dict,
        lambda rng, n, theta: forward.restaurant(rng, n, 0, theta),
    ),
    Case(
        gfa.PitmanYor,
        "θ gamma (integrated)",
        dict(alpha=DISCOUNT),
        lambda alpha: dict(alpha=alpha, theta=pm.Gamma.dist(2, 0.25)),
        lambda rng, n, alpha: forward.restaurant(rng, n, alpha, rng.gamma(2, 4)),
    ),
    Case(
        gfa.FiniteDirichlet,
        "",
        dict(a=log_normal(0.5)),
        lambda a: dict(m=60, alpha=-a),
        lambda rng, n, a: forward.dice(rng, n, rng.gamma(a, size=60)),
    ),
    Case(
        gfa.FiniteDirichlet,
        "m Poisson (summed)",
        dict(mu=log_normal(50), a=log_normal(0.7)),
        lambda mu, a: dict(m=1 + pm.Poisson.dist(mu), alpha=-a),
        lambda rng, n, mu, a: forward.dice(rng, n, rng.gamma(a, size=1 + rng.poisson(mu))),
    ),
    Case(
        gfa.CouponCollector,
        "m geometric (summed)",
        dict(p=(pm.Beta, 4, 300)),
        lambda p: dict(m=pm.Geometric.dist(p)),
        lambda rng, n, p: forward.dice(rng, n, np.ones(rng.geometric(p))),
    ),
    Case(gfa.Gnedin, "", dict(gamma=(pm.Beta, 3, 6)), dict, forward.gnedin),
    Case(
        gfa.NormalizedGeneralizedGamma,
        "",
        dict(alpha=(pm.Beta, 6, 6), beta=log_normal(4, 1)),
        dict,
        lambda rng, n, **x: forward.by_own_sampler(rng, n, gfa.NormalizedGeneralizedGamma, **x),
    ),
    Case(
        gfa.PoissonKingman,
        "",
        dict(alpha=(pm.Beta, 6, 6), s=log_normal(2)),
        dict,
        lambda rng, n, **x: forward.by_own_sampler(rng, n, gfa.PoissonKingman, **x),
    ),
    Case(
        gfa.GibbsPartition,
        "own V",
        dict(theta=log_normal(8)),
        lambda theta: dict(log_v=ewens_log_v(theta), alpha=0),
        lambda rng, n, theta: forward.restaurant(rng, n, 0, theta),
    ),
]
