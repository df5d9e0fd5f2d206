import numpy as np
import pymc as pm
import pytest
from scipy.optimize import brentq

import pymc_gibbsfa as gfa
from tests.families import PARTITIONS
from tests.helpers import logp, partition_spectra


@pytest.mark.parametrize(
    ("family", "parameters", "n", "k", "published"),
    [  # from GibbsTypePriors.jl
        (gfa.NormalizedGeneralizedGamma, (0.8, 1.2), 500, 10, 8.984618037609138e-11),
        (gfa.NormalizedGeneralizedGamma, (0.2, 0.5), 100, 50, 2.147623635464386e-19),
        (gfa.PitmanYor, (0.8, 1.2), 500, 10, 2.562372640654159e-5),
        (gfa.Ewens, (1.2,), 500, 10, 0.09844487393917364),
    ],
)
def test_published_value(family, parameters, n, k, published):
    prior = gfa.block_count_prior(family.dist(*parameters, n=n))
    assert prior.pmf(k) == pytest.approx(published, rel=1e-10, abs=0)


@pytest.mark.parametrize("row", PARTITIONS, ids=lambda row: row.name)
def test_matches_enumeration(row, uncompiled):
    spectra, prior = partition_spectra(7), gfa.block_count_prior(row.dist(n=7))
    pmf = np.bincount(spectra.sum(axis=1), np.exp(logp(row.dist(n=7), spectra)), minlength=9)
    np.testing.assert_allclose(prior.pmf(np.arange(9)), pmf, rtol=1e-9)
    assert prior.mean() == pytest.approx(pmf @ np.arange(9))
    assert prior.quantile(0.4) == np.argmax(pmf.cumsum() >= 0.4)


def test_large_n_agrees_with_the_closed_mean():
    tilted = gfa.block_count_prior(gfa.NormalizedGeneralizedGamma.dist(0.4, 0, n=50_000))
    assert tilted.mean() == pytest.approx(
        gfa.block_count_prior(gfa.PitmanYor.dist(0.4, 0, n=50_000)).mean()
    )


def test_only_singletons():
    prior = gfa.block_count_prior(gfa.PitmanYor.dist(1, 2, n=5))
    assert prior.pmf([4, 5]).tolist() == pytest.approx([0, 1])


def test_too_large_is_refused_but_a_closed_mean_is_given():
    prior = gfa.block_count_prior(gfa.Ewens.dist(1, n=10**9))
    assert prior.mean() == pytest.approx(np.log(1e9) + np.euler_gamma)
    with pytest.raises(ValueError, match="Simulate"):
        prior.quantile(0.5)


def test_model_variables_are_refused():
    with pm.Model(), pytest.raises(ValueError, match="single numbers"):
        gfa.block_count_prior(gfa.Ewens.dist(pm.Gamma("theta", 1, 1), n=5))


def test_published_lepidoptera_estimates():
    """From BNPvegan's vignette. Under Ewens's law they depend only on n and k."""
    n, k = 12548, 240

    def mean(theta, n):
        return gfa.block_count_prior(gfa.Ewens.dist(theta, n=n)).mean()

    theta = brentq(lambda theta: mean(theta, n) - k, 1, 100)  # the likelihood equation
    assert theta == pytest.approx(41.99451, abs=5e-6)
    assert 1 - (mean(theta, n + 1) - k) == pytest.approx(0.9966645, abs=5e-8)
    assert mean(theta, n + 1000) == pytest.approx(243.2098, abs=5e-5)
