"""Laws without a closed form, against brute force."""

import numpy as np
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
from scipy import integrate, stats
from scipy.special import logsumexp

import pymc_gibbsfa as gfa
from tests.families import gnedin_classes
from tests.helpers import compiled, draw, logp, value

SPIKES = np.bincount([700, 701, 1500, 2222], minlength=3000) / 4


def model_logp(family, law, *others, k):
    """Through a model, whose graph PyMC rewrites before it asks for the density."""
    with pm.Model() as model:
        family("Z", law, *others, observed=np.array([k]))
    return value(model.logp())


def log_mixture(*log_masses):
    return logsumexp(log_masses, axis=0) - np.log(len(log_masses))


def is_one_of(N, values):
    return np.where(np.isin(N, values), -np.log(len(values)), -np.inf)


@pytest.mark.parametrize(
    ("law", "log_mass", "k"),
    [
        (lambda: pm.Geometric.dist(1e-6), stats.geom(1e-6).logpmf, 300_000),
        (
            lambda: pm.DiscreteUniform.dist(0, 6_000_000),
            stats.randint(0, 6_000_001).logpmf,
            300_000,
        ),
        (lambda: pm.DiscreteUniform.dist(1000, 1010), stats.randint(1000, 1011).logpmf, 30),
        (lambda: pm.DiscreteUniform.dist(0, 32), stats.randint(0, 33).logpmf, 30),
        (lambda: pm.Categorical.dist(SPIKES), lambda N: is_one_of(N, SPIKES.nonzero()[0]), 50),
        (lambda: 40 + pm.Poisson.dist(5000), stats.poisson(5000, loc=40).logpmf, 3),
        (
            lambda: pm.Mixture.dist([0.5, 0.5], [pm.Poisson.dist(900), pm.DiracDelta.dist(1111)]),
            lambda N: log_mixture(stats.poisson(900).logpmf(N), is_one_of(N, [1111])),
            50,
        ),
        (
            lambda: pm.Mixture.dist([0.5, 0.5], pm.Poisson.dist([900.0, 1500.0])),
            lambda N: log_mixture(stats.poisson(900).logpmf(N), stats.poisson(1500).logpmf(N)),
            60,
        ),
        (
            lambda: pm.Truncated.dist(pm.Poisson.dist(30.0), upper=33),
            lambda N: (
                np.where(N <= 33, stats.poisson(30).logpmf(N), -np.inf)
                - stats.poisson(30).logcdf(33)
            ),
            2,
        ),
    ],
)
def test_sum_over_n_matches_every_term_added_up(law, log_mass, k):
    N = np.arange(k, 30 * k + 8000)
    expected = logsumexp(log_mass(N) + stats.binom.logpmf(k, N, 0.05))
    assert model_logp(gfa.HomogeneousBernoulli, law(), 0.05, k=k) == pytest.approx(
        expected, abs=2e-8
    )


@pytest.mark.parametrize(
    ("law", "exact", "k"),
    [
        (lambda: pm.Uniform.dist(3, 20), stats.uniform(3, 17), 19),
        (lambda: 1 + pm.Uniform.dist(2, 19), stats.uniform(3, 17), 19),
        (lambda: pm.HalfCauchy.dist(2), stats.halfcauchy(scale=2), 19),
        (lambda: pm.Normal.dist(1000, 0.01), stats.norm(1000, 0.01), 900),
        (lambda: pt.exp(pm.Normal.dist(2, 1)), stats.lognorm(1, scale=np.exp(2)), 9),
        (lambda: pt.sqrt(pm.Exponential.dist(1 / 16)), stats.weibull_min(2, scale=4), 3),
        (lambda: pm.Truncated.dist(pm.Exponential.dist(1), upper=5), stats.truncexpon(5), 3),
        (lambda: pm.Pareto.dist(0.5, 4), stats.pareto(0.5, scale=4), 3),
        (lambda: pm.InverseGamma.dist(2, 9), stats.invgamma(2, scale=9), 0),
    ],
)
def test_integral_over_gamma_matches_quadpack(law, exact, k):
    limits = exact.ppf(1e-16), min(exact.isf(1e-16), 2 * k + 200)
    expected, _ = integrate.quad(
        lambda x: exact.pdf(x) * stats.poisson.pmf(k, x), *limits, epsabs=0, epsrel=1e-11, limit=200
    )
    assert model_logp(gfa.IndianBuffet, law(), k=k) == pytest.approx(np.log(expected), abs=1e-9)


@pytest.mark.parametrize(("shape", "k", "error"), [(0.001, 0, 1e-9), (3.0, 800_000_000, 1e-4)])
def test_integral_matches_the_closed_form_at_the_extremes(shape, k, error):
    law = pm.Gamma.dist(shape, shape / (k + 1))
    closed, integrated = (logp(gfa.IndianBuffet.dist(x, n=1), [k]) for x in (law, 0.0 + law))
    assert integrated == pytest.approx(closed, abs=error)


def test_a_discrete_law_for_gamma_is_summed():
    gamma = np.arange(99)
    expected = logsumexp(stats.poisson.logpmf(gamma, 4) + stats.poisson.logpmf(3, gamma))
    assert logp(gfa.IndianBuffet.dist(pm.Poisson.dist(4), n=1), [3]) == pytest.approx(expected)


@pytest.mark.parametrize(
    ("gamma", "counts"), [(0.05, {1: 5}), (0.3, {1: 50}), (0.3, {1: 48, 2: 1}), (0.5, {1: 2000})]
)
def test_heavy_tail_converges_with_its_gradient(gamma, counts):
    x, data = pt.dscalar(), gfa.Spectrum.partition(counts)
    dists = gfa.FiniteDirichlet.dist(gnedin_classes(x), -1, n=data.n), gfa.Gnedin.dist(x, n=data.n)
    mixed, closed = (
        compiled([x], [y := gfa.log_eppf(dist, data), pytensor.grad(y, x)])(gamma) for dist in dists
    )
    np.testing.assert_allclose(mixed, closed, rtol=2e-6)


def test_a_sum_that_diverges_is_nan():
    flat = pm.CustomDist.dist(logp=lambda m: pt.switch(m >= 1, 0.0, -np.inf), dtype="int64")
    assert np.isnan(logp(gfa.CouponCollector.dist(flat, n=2), [2, 0]))


def test_data_beyond_the_laws_range_is_impossible():
    dist = gfa.BetaBernoulli.dist(pm.DiscreteUniform.dist(1, 4), -1, 2, n=2)
    assert logp(dist, [3, 2]) == -np.inf


def test_variables_that_share_a_law_do_not_share_its_draws():
    law = 1 + pm.Poisson.dist(50)
    pair = [gfa.HomogeneousBernoulli.dist(law, 1.0, n=1, size=500) for _ in range(2)]
    first, second = (x.ravel() for x in draw(pair))
    assert first.var() == pytest.approx(50, rel=0.25)
    assert abs(np.corrcoef(first, second)[0, 1]) < 0.2


def test_a_named_variable_is_not_integrated_out():
    with pm.Model() as model:
        z = gfa.IndianBuffet("Z", 2 * pm.Gamma("g", 1, 1), observed=np.ones((1, 3)))
    at_two = model.compile_logp([z], mode="FAST_COMPILE")({"g_log__": np.log(2)})
    assert at_two == pytest.approx(stats.poisson.logpmf(3, 4))


@pytest.mark.parametrize(
    ("build", "message"),
    [
        (lambda: gfa.CouponCollector("Z", pm.Poisson.dist(3), n=4), "1 \\+ pm.Poisson"),
        (
            lambda: gfa.CouponCollector("Z", pm.Poisson.dist(pm.Gamma("mu", 3, 1)), n=4),
            "below its range",
        ),
        (lambda: gfa.IndianBuffet("Z", pm.Normal.dist(1, 1), n=4), "below its range"),
        (lambda: gfa.BetaBernoulli("Z", pm.Gamma.dist(3, 1), -1, 2, n=4), "must be discrete"),
        (lambda: gfa.Ewens("Z", pm.HurdleGamma.dist(0.5, 2, 1), n=4), "point masses"),
        (lambda: gfa.Ewens("Z", 1 + pt.clip(pm.Gamma.dist(2, 1), 0, 3), n=4), "point masses"),
        (lambda: gfa.Ewens("Z", pm.Censored.dist(pm.Gamma.dist(2, 1), 0, 3), n=4), "point masses"),
        (lambda: gfa.IndianBuffet("Z", 1, pm.Beta.dist(1, 1), n=4), "cannot integrate alpha out"),
        (
            lambda: gfa.Ewens("Z", pm.Gamma.dist(pm.Exponential.dist(1), 1), n=4),
            "its own parameters",
        ),
        (
            lambda: gfa.Ewens("Z", pm.Gamma.dist(1, 1) + pm.Gamma.dist(2, 3), n=4),
            "mixing law for theta",
        ),
        (lambda: gfa.Ewens("Z", pm.Gamma.dist(1, 1, size=3).sum(), n=4), "elementwise"),
    ],
)
def test_unusable_law_is_refused(build, message):
    with pm.Model(), pytest.raises(ValueError, match=message):
        build()


@pytest.mark.parametrize("law", [lambda: pm.Gamma.dist(-1, 1), lambda: pm.LogNormal.dist(0, -1)])
def test_laws_own_parameters_are_checked(law):
    with pytest.raises(pm.logprob.utils.ParameterValueError):
        value(pm.logp(gfa.IndianBuffet.dist(law(), n=1), [2]))
