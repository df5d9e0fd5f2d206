"""Seeded parameters from the edges and far ends of each family's range, and data to match."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace

import numpy as np
import pymc as pm
import pytensor.tensor as pt

import pymc_gibbsfa as gfa
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.distributions.variable import member_of
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.statistics import statistics_of
from tests import exact
from tests.families import pair
from tests.helpers import as_idata

BILLION = 10**9
_SMALL = gfa.Spectrum({1: 9, 2: 3, 6: 1, 7: 2}, 7)
_HUGE = gfa.Spectrum({1: 7 * 10**8, 2: 2 * 10**8, 40: 10**8, 10**8: 3, BILLION: 1}, BILLION)
_STRATA = gfa.Spectrum.from_strata([gfa.Spectrum({1: 4}, 1), _SMALL, gfa.Spectrum({1: 5}, 90)], 99)
FEATURE_DATA = {
    "n=1": gfa.Spectrum({1: 3}, 1),
    "n=2": gfa.Spectrum({1: 2, 2: 1}, 2),
    "k=0": gfa.Spectrum({}, 5),
    "k=0 of a billion": gfa.Spectrum({}, BILLION),
    "singletons": gfa.Spectrum({1: BILLION}, 1000),
    "fixed": gfa.Spectrum({50: 4}, 50),
    "small": _SMALL,
    "huge": _HUGE,
    "huge and cut": _HUGE.cut(2),
    "k=0 and cut": gfa.Spectrum({}, 3000, largest=2),
    "strata": _STRATA,
    "cut strata": _STRATA.cut(2),
}
PARTITION_DATA = {
    "n=1": gfa.Spectrum.partition({1: 1}),
    "n=2 apart": gfa.Spectrum.partition({1: 2}),
    "n=2 together": gfa.Spectrum.partition({2: 1}),
    "small": gfa.Spectrum.partition({1: 9, 2: 3, 30: 1}),
    "one block": gfa.Spectrum.partition({BILLION: 1}),
    "singletons": gfa.Spectrum.partition({1: BILLION}),
    "huge": gfa.Spectrum.partition({1: 10**6, 3: 10**5, 10**8: 9}),
}


def size(rng, *edges, low=-9, high=12):
    """An edge, an ordinary number, or one from anywhere between the powers of ten."""
    if edges and rng.random() < 0.25:
        return rng.choice(edges)
    return 10 ** (rng.uniform(-1, 1) if rng.random() < 0.3 else rng.uniform(low, high))


def share(rng, *edges, low=-9):
    if edges and rng.random() < 0.25:
        return rng.choice(edges)
    near = 10 ** rng.uniform(low, 0)
    return rng.choice([near, 1 - near, rng.random()])


def count(rng, data, *edges):
    return data.k + np.floor(size(rng, 0, *edges, low=0))


def shape(rng, alpha):
    return dict(alpha=alpha, theta=size(rng, *[0] * int(alpha < 1)) - alpha)


def buffet(rng, data):
    alpha = share(rng, 0, 1) if rng.random() < 0.7 else -size(rng, high=4)
    return dict(gamma=size(rng, 0, high=9), **shape(rng, alpha))


@dataclass
class Extreme:
    family: type
    formula: Callable | None
    choose: Callable
    keywords: Callable[..., dict] = field(default=lambda **values: values)

    @property
    def name(self):
        return self.family.__name__

    @property
    def data(self):
        return PARTITION_DATA if self.family.is_partition else FEATURE_DATA

    def points(self, data, how_many, seed=1):
        rng = np.random.default_rng([seed, data.n, data.k])
        return [self.choose(rng, data) for _ in range(how_many)]

    def law(self, point):
        return self.formula(**{name: exact.mp.mpf(float(x)) for name, x in point.items()})

    def logp(self, data, points):
        """The logp at each point and its inputs, without making a vector of length n."""
        inputs = {name: pt.constant(x) for name, x in columns(points).items()}
        member = member_of(self.family.dist(**self.keywords(**inputs), n=data.n))
        return replace(member, design=Design.of(data)).logp(statistics_of(data)), inputs

    def possible(self, data, points):
        with np.errstate(all="ignore"):
            logps = evaluate(self.logp(data, points)[0])
        return [x for x, logp in zip(points, logps, strict=True) if logp > -np.inf]

    def posterior(self, data, points, repeats=2):
        """Each point is so many draws in a row."""
        values = {name: x.repeat(repeats) for name, x in columns(points).items()}
        with pm.Model() as model:
            dist = self.family.dist(**self.keywords(**{x: pm.Flat(x) for x in values}), n=data.n)
        idata = as_idata(len(points) * repeats, **values)
        return gfa.Posterior(idata, model, dist=dist, data=data, random_seed=1)


def columns(points):
    return {name: np.array([x[name] for x in points], dtype=float) for name in points[0]}


FEATURES = [
    Extreme(gfa.IndianBuffet, exact.indian_buffet, buffet),
    Extreme(
        gfa.BuffetUnion,
        exact.buffet_union,
        lambda rng, data: buffet(rng, data) | {f"{a}2": x for a, x in buffet(rng, data).items()},
        lambda **x: {name: pair(x[name], x[f"{name}2"]) for name in ("gamma", "alpha", "theta")},
    ),
    Extreme(
        gfa.BetaBernoulli,
        exact.beta_bernoulli,
        lambda rng, data: dict(N=count(rng, data), **shape(rng, -size(rng, high=4))),
    ),
    Extreme(
        gfa.HomogeneousBernoulli,
        exact.homogeneous_bernoulli,
        lambda rng, data: dict(N=count(rng, data), q=share(rng, 0, 1, low=-12)),
    ),
    Extreme(
        gfa.StableBetaScaled,
        exact.stable_beta_scaled,
        lambda rng, data: dict(sigma=share(rng, 0), c=size(rng, high=9) - 1, beta=size(rng)),
    ),
]


def pitman_yor(rng, data):
    point = shape(rng, share(rng, 0, 1))
    return point | dict(theta=np.inf) if rng.random() < 0.1 else point


PARTITIONS = [
    Extreme(gfa.PitmanYor, exact.pitman_yor, pitman_yor),
    Extreme(gfa.Ewens, exact.ewens, lambda rng, data: dict(theta=size(rng, 0, np.inf))),
    Extreme(
        gfa.FiniteDirichlet,
        exact.finite_dirichlet,
        lambda rng, data: dict(m=count(rng, data, np.inf), alpha=-size(rng, high=9)),
    ),
    Extreme(
        gfa.CouponCollector,
        exact.coupon_collector,
        lambda rng, data: dict(m=count(rng, data, np.inf)),
    ),
    Extreme(gfa.Gnedin, exact.gnedin, lambda rng, data: dict(gamma=share(rng, 0, 1))),
    Extreme(
        gfa.NormalizedGeneralizedGamma,
        None,
        lambda rng, data: dict(alpha=share(rng, low=-3), beta=size(rng, 0, np.inf)),
    ),
    Extreme(
        gfa.PoissonKingman,
        None,
        lambda rng, data: dict(alpha=share(rng, low=-3), s=size(rng, 0, np.inf, low=-6, high=6)),
    ),
]
