"""Missing calls, cut spectra and unions, against Poisson and multinomial rates written out."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from pymc.distributions.distribution import support_point
from scipy import stats
from scipy.special import betaln, gammaln

import pymc_gibbsfa as gfa
from tests.families import FEATURES
from tests.helpers import QUICK, draw, feature_spectra, logp, value

BUILT_IN = [row for row in FEATURES if "own V" not in row.name]
STRATA = gfa.Spectrum.from_strata([gfa.Spectrum({1: 1}, 1), gfa.Spectrum({1: 1, 2: 1}, 2)], n=3)
CUT_STRATA = gfa.Spectrum.from_strata([gfa.Spectrum({1: 1}, 1), gfa.Spectrum({2: 2}, 4)], 5).cut(2)


def buffet_rates(gamma, alpha, theta, n):
    j = np.arange(1, n + 1)
    log_choose = gammaln(n + 1) - gammaln(j + 1) - gammaln(n - j + 1)
    log_beta = betaln(j - alpha, n - j + theta + alpha) - betaln(1 - alpha, theta + alpha)
    return gamma * np.exp(log_choose + log_beta)


def variable(row, data):
    with pm.Model():
        return row.family("Z", **row.keywords(**row.values), observed=data)


@pytest.mark.parametrize("data", [STRATA, CUT_STRATA], ids=["strata", "cut strata"])
@pytest.mark.parametrize("row", BUILT_IN, ids=lambda row: row.name)
def test_probabilities_sum_to_one_and_draws_follow_them(row, data):
    rv, spectra, size = variable(row, data), feature_spectra(3, 16), 1500
    probabilities = np.exp(logp(rv, spectra))
    assert probabilities.sum() == pytest.approx(1, abs=1e-7)
    draws = draw(pm.distributions.shape_utils.change_dist_size(rv, size))
    mean = probabilities @ spectra
    error = np.sqrt((probabilities @ spectra**2 - mean**2) / size)
    assert np.all(abs(draws.mean(axis=0) - mean) < 4.5 * error)
    assert np.isfinite(logp(rv, value(support_point(rv))))


@pytest.mark.parametrize("largest", [None, 1, 40, 750])
def test_each_stratum_is_a_buffet_with_its_own_share_of_the_mass(largest):
    rng, sizes = np.random.default_rng(1), [600, 900, 1000]
    counts = [rng.poisson(buffet_rates(80, 0.4, 3.0, size))[:largest] for size in sizes]
    parts = [gfa.Spectrum(dict(enumerate(f, 1)), n) for f, n in zip(counts, sizes, strict=True)]
    with pm.Model() as model:
        data = gfa.Spectrum.from_strata(parts, n=1000)
        gfa.IndianBuffet("Z", 250.0, 0.35, 2.0, observed=data, largest=largest)
    rates = [buffet_rates(1, 0.35, 2.0, size)[:largest] for size in sizes]
    shares = np.array([f.sum() / rate.sum() for f, rate in zip(counts, rates, strict=True)])
    expected = sum(
        stats.poisson.logpmf(f, 250 * share / shares.sum() * rate).sum()
        for f, rate, share in zip(counts, rates, shares, strict=True)
    )
    assert value(model.logp()) == pytest.approx(expected, abs=1e-6)


@pytest.mark.parametrize(("alpha", "theta"), [(0.5, 1.0), (-900.0, 2000.0), (0.2, 1e7)])
def test_a_cut_drops_the_other_factors_wherever_the_rates_peak(alpha, theta):
    rates = buffet_rates(30, alpha, theta, 3000)[:1400]
    counts = np.random.default_rng(1).poisson(rates)
    dist = gfa.IndianBuffet.dist(30, alpha, theta, n=3000, largest=1400)
    assert logp(dist, counts) == pytest.approx(stats.poisson.logpmf(counts, rates).sum(), rel=1e-7)


def test_a_union_adds_the_rates_on_large_data():
    parameters, n = [(3e3, 0.1, 1.0), (900.0, 0.6, 800.0), (50.0, -2.0, 3e4)], 100_000
    rates = sum(buffet_rates(*buffet, n) for buffet in parameters)
    counts = np.random.default_rng(1).poisson(rates)
    dist = gfa.BuffetUnion.dist(*np.transpose(parameters), n=n)
    assert logp(dist, counts) == pytest.approx(stats.poisson.logpmf(counts, rates).sum(), abs=1e-3)


def test_mu_is_what_each_buffet_is_expected_to_give():
    dist = gfa.BuffetUnion.dist(mu=[300, 500], alpha=0.3, theta=[1, 50], n=90, largest=7, size=400)
    assert draw(dist).sum(axis=1).mean() == pytest.approx(800, abs=6)


@pytest.mark.parametrize("mode", [QUICK, "NUMBA", "JAX"])
def test_gradient_of_a_union_on_cut_strata_matches_finite_differences(mode):
    parts = [gfa.Spectrum({1: 30, 2: 8, 25: 2}, 50), gfa.Spectrum({1: 9, 3: 2, 20: 1}, 20)]
    x, point = pt.dvector(), np.array([2.0, 1.0, 0.3, -0.4, 1.5, 20.0])
    dist = gfa.BuffetUnion.dist(x[:2], x[2:4], x[4:], n=50, largest=30)
    y = gfa.log_efpf(dist, gfa.Spectrum.from_strata(parts, n=50))
    function = pm.compile([x], [y, pt.grad(y, x)], mode=mode)
    steps = [function(point + h)[0] - function(point - h)[0] for h in 1e-5 * np.eye(6)]
    np.testing.assert_allclose(function(point)[1], np.array(steps) / 2e-5, rtol=1e-5)


def test_a_union_follows_pm_data():
    first, second = gfa.Spectrum({1: 5, 4: 1}, 6), gfa.Spectrum({1: 9, 2: 3, 11: 1}, 12)
    parameters = dict(gamma=[1, 2], alpha=[0.2, 0.5], theta=[1, 9])
    with pm.Model() as model:
        gfa.BuffetUnion("Z", **parameters, observed=pm.Data("data", first))
        function = model.compile_logp(mode=QUICK)
        pm.set_data({"data": second})
    assert function({}) == pytest.approx(logp(gfa.BuffetUnion.dist(**parameters, n=12), second))


def test_what_cannot_take_a_design_says_so():
    own = next(row for row in FEATURES if row.name == "own V")
    with pytest.raises(ValueError, match="mixing law"):
        variable(own, STRATA)
    with pytest.raises(ValueError, match="cannot be cut"):
        gfa.Ewens.dist(1.0, n=5, largest=2)
    with pytest.raises(ValueError, match="new variable"):
        logp(variable(BUILT_IN[0], STRATA), [1, 0, 0, 0])
