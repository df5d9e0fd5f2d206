"""One row for each family and way of mixing. The batteries run on all of them."""

from collections.abc import Callable
from dataclasses import dataclass, field

import numpy as np
import pymc as pm
import pytensor.tensor as pt

import pymc_gibbsfa as gfa


@dataclass
class Row:
    name: str
    family: type
    values: dict[str, float]  # a small case; the batteries differentiate in these
    keywords: Callable[..., dict] = field(default=lambda **values: values)

    def dist(self, *, n, size=None, **values):
        return self.family.dist(**self.keywords(**(self.values | values)), n=n, size=size)


def log_rising(x, d):
    return pt.gammaln(x + d) - pt.gammaln(x)


def pair(first, second):
    return pt.stack(pt.broadcast_arrays(pt.as_tensor(first, dtype="float64"), second), axis=-1)


def buffet_log_v(gamma, alpha, theta):
    def log_v(n, k):
        base = log_rising(theta + 1, n - 1)
        exposure = (pt.exp(log_rising(theta + alpha, n) - base) - theta) / alpha
        return k * (pt.log(gamma) - base) - gamma * exposure - pt.gammaln(k + 1)

    return log_v


def poisson_bernoulli_log_v(mu, q):
    return lambda n, k: k * pt.log(mu * q) - mu * (1 - (1 - q) ** n) - pt.gammaln(k + 1)


def pitman_yor_log_v(alpha, theta):
    return lambda n, k: (
        (k - 1) * pt.log(alpha)
        + log_rising(theta / alpha + 1, k - 1)
        - log_rising(theta + 1, n - 1)
    )


def coupon_log_v(m):
    return lambda n, k: pt.switch(k <= m, log_rising(m - k + 1, k) - n * pt.log(m), -np.inf)


def gnedin_classes(gamma):
    """P(m) = γ (1 − γ)_{m−1} / m!, as a user would write it."""

    def logp(m, gamma):
        log_mass = pt.log(gamma) + log_rising(1 - gamma, m - 1) - pt.gammaln(m + 1)
        return pt.switch(m >= 1, log_mass, -np.inf)

    return pm.CustomDist.dist(gamma, logp=logp, dtype="int64")


FEATURES = [
    Row("buffet", gfa.IndianBuffet, dict(gamma=0.7, alpha=0.4, theta=1.3)),
    Row("buffet at alpha 0", gfa.IndianBuffet, dict(gamma=0.7, alpha=0.0, theta=2.0)),
    Row("buffet below alpha 0", gfa.IndianBuffet, dict(gamma=0.9, alpha=-1.5, theta=2.5)),
    Row("buffet by mean", gfa.IndianBuffet, dict(mu=1.6, alpha=0.3, theta=0.5)),
    Row(
        "buffet, gamma law",
        gfa.IndianBuffet,
        dict(a=6.0, b=14.0, alpha=0.4, theta=1.3),
        lambda a, b, **rest: dict(gamma=pm.Gamma.dist(a, b), **rest),
    ),
    Row(
        "buffet, uniform law",
        gfa.IndianBuffet,
        dict(upper=0.9, alpha=0.4, theta=1.3),
        lambda upper, **rest: dict(gamma=pm.Uniform.dist(0.1, upper), **rest),
    ),
    Row(
        "beta-Bernoulli", gfa.BetaBernoulli, dict(alpha=-0.8, theta=2.1), lambda **v: dict(N=5, **v)
    ),
    Row(
        "beta-Bernoulli, Poisson law",
        gfa.BetaBernoulli,
        dict(mu=2.0, alpha=-0.8, theta=2.1),
        lambda mu, **rest: dict(N=pm.Poisson.dist(mu), **rest),
    ),
    Row(
        "beta-Bernoulli, binomial law",
        gfa.BetaBernoulli,
        dict(p=0.4, alpha=-0.8, theta=2.1),
        lambda p, **rest: dict(N=pm.Binomial.dist(7, p), **rest),
    ),
    Row("homogeneous", gfa.HomogeneousBernoulli, dict(q=0.3), lambda q: dict(N=4, q=q)),
    Row(
        "homogeneous, negative binomial law",
        gfa.HomogeneousBernoulli,
        dict(mu=1.2, r=9.0, q=0.3),
        lambda mu, r, q: dict(N=pm.NegativeBinomial.dist(mu=mu, alpha=r), q=q),
    ),
    Row(
        "union",
        gfa.BuffetUnion,
        dict(gamma=0.3, alpha=0.4, theta=1.3),
        lambda gamma, alpha, theta: dict(
            gamma=pair(gamma, 0.4), alpha=pair(alpha, -0.5), theta=pair(theta, 9.0)
        ),
    ),
    Row("scaled process", gfa.StableBetaScaled, dict(sigma=0.3, c=6.0, beta=6.0)),
    Row(
        "own V",
        gfa.ProductForm,
        dict(gamma=0.7, alpha=0.4, theta=1.3),
        lambda gamma, **shape: dict(log_v=buffet_log_v(gamma, **shape), **shape),
    ),
    Row(
        "own V at alpha -inf",
        gfa.ProductForm,
        dict(mu=2.0, q=0.3),
        lambda mu, q: dict(log_v=poisson_bernoulli_log_v(mu, q), q=q),
    ),
]

PARTITIONS = [
    Row("Pitman-Yor", gfa.PitmanYor, dict(alpha=0.4, theta=0.8)),
    Row("Pitman-Yor, negative theta", gfa.PitmanYor, dict(alpha=0.7, theta=-0.3)),
    Row("Ewens", gfa.Ewens, dict(theta=1.7)),
    Row(
        "Ewens, gamma law",
        gfa.Ewens,
        dict(a=2.0, b=1.0),
        lambda a, b: dict(theta=pm.Gamma.dist(a, b)),
    ),
    Row("finite Dirichlet", gfa.FiniteDirichlet, dict(alpha=-0.7), lambda **v: dict(m=4, **v)),
    Row(
        "mixture of finite mixtures",
        gfa.FiniteDirichlet,
        dict(mu=3.0, alpha=-0.7),
        lambda mu, alpha: dict(m=1 + pm.Poisson.dist(mu), alpha=alpha),
    ),
    Row("coupons", gfa.CouponCollector, {}, lambda: dict(m=4)),
    Row(
        "coupons, geometric law",
        gfa.CouponCollector,
        dict(p=0.2),
        lambda p: dict(m=pm.Geometric.dist(p)),
    ),
    Row("Gnedin", gfa.Gnedin, dict(gamma=0.35)),
    Row("generalized gamma", gfa.NormalizedGeneralizedGamma, dict(alpha=0.45, beta=1.4)),
    Row("Poisson-Kingman", gfa.PoissonKingman, dict(alpha=0.55, s=1.3)),
    Row(
        "Poisson-Kingman, log-normal law",
        gfa.PoissonKingman,
        dict(alpha=0.55, mu=0.2),
        lambda alpha, mu: dict(alpha=alpha, s=pm.LogNormal.dist(mu, 0.5)),
    ),
    Row(
        "own Gibbs V",
        gfa.GibbsPartition,
        dict(alpha=0.4, theta=0.8),
        lambda alpha, theta: dict(log_v=pitman_yor_log_v(alpha, theta), alpha=alpha),
    ),
    Row(
        "own Gibbs V at alpha -inf",
        gfa.GibbsPartition,
        {},
        lambda: dict(log_v=coupon_log_v(4.0), alpha=-np.inf),
    ),
]
