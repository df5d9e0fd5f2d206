"""Families that are the same law under two names, the theorem, and the degenerate edges."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from pymc.distributions.distribution import support_point
from scipy import stats

import pymc_gibbsfa as gfa
from tests.families import buffet_log_v, coupon_log_v, gnedin_classes, pitman_yor_log_v
from tests.helpers import compiled, draw, feature_spectra, logp, partition_spectra, value

Buffet, Finite, Equal = gfa.IndianBuffet.dist, gfa.BetaBernoulli.dist, gfa.HomogeneousBernoulli.dist
PitmanYor, Dirichlet, Coupons = (
    gfa.PitmanYor.dist,
    gfa.FiniteDirichlet.dist,
    gfa.CouponCollector.dist,
)
Tilted, Kingman = gfa.NormalizedGeneralizedGamma.dist, gfa.PoissonKingman.dist


def half_stable_diversity(theta):
    """The law of s under Pitman-Yor(½, θ): s²/4 is Gamma(θ + ½)."""
    return 2 * pt.sqrt(pm.Gamma.dist(theta + 0.5, 1))


def tilted_diversity(beta):
    """The law of s under NGG(½, β), whose total mass 1/s² is tilted by exp(−β²/s²)."""

    def log_density(s, beta):
        return pt.switch(s > 0, beta - beta**2 / s**2 - s**2 / 4 - np.log(np.pi) / 2, -np.inf)

    return pm.CustomDist.dist(beta, logp=log_density)


SAME_FEATURES = {
    "the defaults are the one-parameter process": lambda n: (Buffet(2, n=n), Buffet(2, 0, 1, n=n)),
    "mu is gamma times the harmonic number": lambda n: (
        Buffet(mu=2 * sum(1 / i for i in range(1, n + 1)), n=n),
        Buffet(2, n=n),
    ),
    "the scaled process is a gamma mixture": lambda n: (
        gfa.StableBetaScaled.dist(0.3, 2, 1.5, n=n),
        Buffet(pm.Gamma.dist(3, 1.5 * 0.7 / 0.3), 0.3, 0.7, n=n),
    ),
    "a buffet below 0 is a Poisson mixture": lambda n: (
        Buffet(2, -0.5, 3, n=n),
        Finite(pm.Poisson.dist(2 * 3 / 0.5), -0.5, 3, n=n),
    ),
    "a gamma mixture of those is negative binomial": lambda n: (
        Buffet(pm.Gamma.dist(4, 2), -0.5, 3, n=n),
        Finite(pm.NegativeBinomial.dist(mu=12, alpha=4), -0.5, 3, n=n),
    ),
    "homogeneous is the limit in alpha": lambda n: (
        Equal(9, 0.25, n=n),
        Finite(9, -1e12, 4e12, n=n),
    ),
    "an exponential law is a gamma law": lambda n: (
        Buffet(pm.Exponential.dist(0.3), 0.2, 1, n=n),
        Buffet(pm.Weibull.dist(1, 1 / 0.3), 0.2, 1, n=n),
    ),
    "own V": lambda n: (
        gfa.ProductForm.dist(buffet_log_v(2.0, 0.4, 1.0), 0.4, 1.0, n=n),
        Buffet(2, 0.4, 1, n=n),
    ),
}

SAME_PARTITIONS = {
    "Ewens is alpha 0": lambda n: (gfa.Ewens.dist(2, n=n), PitmanYor(0, 2, n=n)),
    "coupons are the limit in alpha": lambda n: (Coupons(5, n=n), Dirichlet(5, -1e12, n=n)),
    "Ewens is the limit in m": lambda n: (gfa.Ewens.dist(2, n=n), Dirichlet(2e12, -1e-12, n=n)),
    "no tilt is the stable partition": lambda n: (Tilted(0.4, 0, n=n), PitmanYor(0.4, 0, n=n)),
    "a slight tilt nearly is": lambda n: (Tilted(0.4, 1e-12, n=n), PitmanYor(0.4, 0, n=n)),
    "own V": lambda n: (
        gfa.GibbsPartition.dist(pitman_yor_log_v(0.4, 2.0), 0.4, n=n),
        PitmanYor(0.4, 2, n=n),
    ),
    "own V at alpha -inf": lambda n: (
        gfa.GibbsPartition.dist(coupon_log_v(5.0), -np.inf, n=n),
        Coupons(5, n=n),
    ),
    # The Gnedin-Pitman theorem: each is a mixture of the extreme partitions for its α.
    "Pitman-Yor mixes Poisson-Kingman": lambda n: (
        PitmanYor(0.5, 1.7, n=n),
        Kingman(0.5, half_stable_diversity(1.7), n=n),
    ),
    "generalized gamma mixes Poisson-Kingman": lambda n: (
        Tilted(0.5, 1.3, n=n),
        Kingman(0.5, tilted_diversity(1.3), n=n),
    ),
    "Pitman-Yor mixes generalized gamma": lambda n: (
        PitmanYor(0.3, 1.2, n=n),
        Tilted(0.3, pm.Gamma.dist(1.2 / 0.3, 1), n=n),
    ),
    "Gnedin mixes finite Dirichlet": lambda n: (
        gfa.Gnedin.dist(0.3, n=n),
        Dirichlet(gnedin_classes(0.3), -1, n=n),
    ),
}


@pytest.mark.parametrize("claim", SAME_FEATURES)
def test_same_feature_allocation(claim):
    spectra = feature_spectra(4, 3)
    first, second = SAME_FEATURES[claim](4)
    np.testing.assert_allclose(logp(first, spectra), logp(second, spectra), atol=1e-9)


@pytest.mark.parametrize("claim", SAME_PARTITIONS)
def test_same_partition(claim):
    spectra = partition_spectra(7)
    first, second = SAME_PARTITIONS[claim](7)
    np.testing.assert_allclose(logp(first, spectra), logp(second, spectra), atol=2e-8)


NOTHING, ONE_BLOCK, SINGLETONS = [0, 0, 0, 0], [0, 0, 0, 1], [4, 0, 0, 0]
CERTAIN = [
    (gfa.IndianBuffet, dict(gamma=0, alpha=0.5), NOTHING),
    (gfa.IndianBuffet, dict(mu=0), NOTHING),
    (gfa.BetaBernoulli, dict(N=0, alpha=-1, theta=2), NOTHING),
    (gfa.BetaBernoulli, dict(N=3, alpha=-1, theta=1), [0, 0, 0, 3]),
    (gfa.HomogeneousBernoulli, dict(N=3, q=0), NOTHING),
    (gfa.HomogeneousBernoulli, dict(N=3, q=1), [0, 0, 0, 3]),
    (gfa.StableBetaScaled, dict(sigma=0, c=1, beta=1), NOTHING),
    (gfa.PitmanYor, dict(alpha=1, theta=0.5), SINGLETONS),
    (gfa.PitmanYor, dict(alpha=0.5, theta=np.inf), SINGLETONS),
    (gfa.PitmanYor, dict(alpha=0.5, theta=-0.5), ONE_BLOCK),
    (gfa.Ewens, dict(theta=0), ONE_BLOCK),
    (gfa.Ewens, dict(theta=np.inf), SINGLETONS),
    (gfa.FiniteDirichlet, dict(m=1, alpha=-2), ONE_BLOCK),
    (gfa.FiniteDirichlet, dict(m=np.inf, alpha=-2), SINGLETONS),
    (gfa.CouponCollector, dict(m=1), ONE_BLOCK),
    (gfa.CouponCollector, dict(m=np.inf), SINGLETONS),
    (gfa.Gnedin, dict(gamma=0), SINGLETONS),
    (gfa.Gnedin, dict(gamma=1), ONE_BLOCK),
    (gfa.NormalizedGeneralizedGamma, dict(alpha=0.5, beta=np.inf), SINGLETONS),
    (gfa.PoissonKingman, dict(alpha=0.5, s=0), ONE_BLOCK),
    (gfa.PoissonKingman, dict(alpha=0.5, s=np.inf), SINGLETONS),
]


@pytest.mark.parametrize(("family", "parameters", "outcome"), CERTAIN)
def test_edge_has_one_outcome(family, parameters, outcome):
    spectra = partition_spectra(4) if family.is_partition else feature_spectra(4, 3)
    dist = family.dist(**parameters, n=4)
    expected = np.where((spectra == outcome).all(axis=1), 0, -np.inf)
    np.testing.assert_allclose(logp(dist, spectra), expected, atol=1e-12)
    assert (draw(family.dist(**parameters, n=4, size=20)) == outcome).all()
    assert value(support_point(dist)).tolist() == outcome


@pytest.mark.parametrize(
    ("alpha", "theta", "frequency", "mean"), [(1, 0.5, 1, 8), (0.4, -0.4, 4, 2), (0, 0, 4, 2)]
)
def test_buffet_edge_has_one_frequency(alpha, theta, frequency, mean):
    spectra = feature_spectra(4, 3)
    counts = spectra[:, frequency - 1]
    expected = np.where(counts == spectra.sum(axis=1), stats.poisson.logpmf(counts, mean), -np.inf)
    np.testing.assert_allclose(logp(Buffet(2, alpha, theta, n=4), spectra), expected)

    draws = draw(Buffet(2, alpha, theta, n=4, size=2000))
    assert draws.sum() == draws[:, frequency - 1].sum() == pytest.approx(2000 * mean, rel=0.06)

    gamma = pt.dscalar()
    slope = pytensor.grad(pm.logp(Buffet(gamma, alpha, theta, n=4), draws[0]), gamma)
    assert compiled([gamma], slope)(2) == pytest.approx((draws[0].sum() - mean) / 2)


def test_pitman_yor_is_smooth_at_alpha_zero():
    alpha, data = pt.dscalar(), gfa.Spectrum.partition({1: 30, 2: 7, 90: 2})
    slope = pytensor.grad(gfa.log_eppf(PitmanYor(alpha, 3, n=data.n), data), alpha)
    derivatives = compiled([alpha], [slope, pytensor.grad(slope, alpha)])
    np.testing.assert_allclose(derivatives(0.0), derivatives(1e-9), rtol=1e-6)
