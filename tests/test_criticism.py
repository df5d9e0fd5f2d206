"""Leave-one-out, marginal likelihoods, predictive checks and backtests."""

from functools import partial

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
from scipy.special import comb, logsumexp, softmax

import pymc_gibbsfa as gfa
from tests.families import FEATURES, PARTITIONS, Row
from tests.helpers import as_idata, compiled, draw, log_probability, posterior_at, value

MATRIX = np.array([[1, 1, 0, 1], [1, 0, 0, 0], [1, 0, 1, 0], [1, 1, 0, 0]])
fit = partial(gfa.fit, draws=300, chains=2, random_seed=1, progressbar=False)
LABELS = np.array([0, 1, 1, 2, 2, 2])  # by rising block size


def left_out(row, data, i, **values):
    """log p(i | the others), from the probabilities of the two whole data sets."""
    make = gfa.Spectrum.from_labels if row.family.is_partition else gfa.Spectrum.from_matrix
    whole, rest = make(data), make(np.delete(data, i, axis=0))
    orders = 0 if whole.is_partition else np.log(comb(whole.k, rest.k))
    first, second = (log_probability(row.dist(n=x.n, **values), x) for x in (whole, rest))
    return orders + first, second


@pytest.mark.parametrize(
    "row", [x for x in FEATURES + PARTITIONS if "by mean" not in x.name], ids=lambda x: x.name
)
def test_leave_one_out_is_the_ratio_of_two_probabilities(row, uncompiled):
    data = LABELS if row.family.is_partition else MATRIX
    observed = gfa.Spectrum.from_labels(data) if row.family.is_partition else data
    drawn = row.name in ("buffet, gamma law", "buffet, uniform law", "scaled process")
    drawn |= row.name in ("Ewens, gamma law", "Poisson-Kingman, log-normal law")
    idata = posterior_at(row, observed, 4000 if drawn else 2).compute_log_likelihood()
    # Over a drawn mass, the harmonic mean integrates it out.
    ours = -np.log(np.exp(-idata["log_likelihood"]["Z"]).mean(["chain", "draw"]))
    exact = [value(pt.sub(*left_out(row, data, i))) for i in range(len(data))]
    np.testing.assert_allclose(ours, exact, atol=0.05 if drawn else 1e-7)


def test_leave_one_out_is_exact_where_frequencies_are_interpolated():
    row = Row("", gfa.IndianBuffet, dict(gamma=40.0, alpha=0.4, theta=0.5))
    matrix = gfa.draw_matrix(row.dist(n=700), random_seed=1).toarray()
    ours = posterior_at(row, matrix, 2).compute_log_likelihood()["log_likelihood"]["Z"]
    exact = [value(pt.sub(*left_out(row, matrix, i))) for i in range(3)]
    np.testing.assert_allclose(ours[0, 0, :3], exact, atol=1e-5)


@pytest.mark.parametrize("partition", [False, True])
def test_loo_and_the_evidence_match_refits_by_quadrature(partition):
    if partition:
        row = Row("", gfa.PitmanYor, dict(alpha=0.4, theta=3.0))
        data = gfa.draw_labels(row.dist(n=30), random_seed=1)
        data = data[np.argsort(np.bincount(data)[data], kind="stable")]
    else:
        row = Row("", gfa.IndianBuffet, dict(gamma=4.0, alpha=0.4, theta=1.0))
        data = gfa.draw_matrix(row.dist(n=12), random_seed=1).toarray()
    with pm.Model() as model:
        values = row.values | dict(alpha=pm.Uniform("alpha"))
        row.family("Z", **values, observed=gfa.Spectrum.from_labels(data) if partition else data)
    grid = (np.arange(400) + 0.5) / 400
    log_joint = value(pm.logp(row.dist(n=len(data), alpha=grid), model["Z"].tag.data)) - np.log(400)
    # The posterior's quantiles, shuffled, stand for draws without most of their noise.
    cumulative = np.append(0, softmax(log_joint).cumsum())
    alpha = np.interp((np.arange(4000) + 0.5) / 4000, cumulative, np.arange(401) / 400)
    idata = as_idata(4000, alpha=np.random.default_rng(1).permutation(alpha))
    posterior = gfa.Posterior(idata, model)
    refits = [
        [logsumexp(x) for x in compiled([], left_out(row, data, i, alpha=grid))()]
        for i in range(len(data))
    ]
    loo = az.loo(posterior.compute_log_likelihood(), pointwise=True)
    np.testing.assert_allclose(loo.elpd_i, -np.diff(refits)[:, 0], atol=0.01)

    evidence = posterior.log_marginal_likelihood()
    assert abs(evidence.value - logsumexp(log_joint)) < 4 * evidence.error < 0.05


@pytest.mark.parametrize(
    "truths",
    [
        {gfa.IndianBuffet: (30, 0.5, 1.0), gfa.BetaBernoulli: (300, -2.0, 30.0)},
        {gfa.PitmanYor: (0.6, 5.0), gfa.FiniteDirichlet: (100, -2.0)},
    ],
    ids=["features", "partitions"],
)
def test_compare_and_the_predictive_check_pick_the_generating_family(truths):
    for truth, parameters in truths.items():
        if truth.is_partition:
            data = gfa.Spectrum.from_array(draw(truth.dist(*parameters, n=1500)), partition=True)
        else:
            data = gfa.draw_matrix(truth.dist(*parameters, n=80), random_seed=1)
        fits = {family.__name__: fit(data, family) for family in truths}
        table = az.compare({name: x.compute_log_likelihood() for name, x in fits.items()})
        assert table.index[0] == truth.__name__
        singletons = {name: x.check_spectrum()["share_below"][0] for name, x in fits.items()}
        assert 0.005 < singletons.pop(truth.__name__) < 0.995
        assert not 0.005 < singletons.popitem()[1] < 0.995


def test_backtest_refits_the_users_model():
    data = gfa.Spectrum.from_array(draw(gfa.IndianBuffet.dist(900, 0.5, 1.0, n=400)))
    with pm.Model():
        alpha, mu = pm.Beta("alpha", 1, 1), pm.LogNormal("mu", 5, 3)
        theta = pm.LogNormal("s", 0, 2) - alpha
        gfa.IndianBuffet("Z", mu=mu, alpha=alpha, theta=theta, observed=data)
        posterior = gfa.Posterior(pm.sample(300, tune=300, chains=2, random_seed=1, quiet=True))
    table = posterior.backtest([0.25], prob=0.999)
    assert table[["n", "additional", "covered"]].values.tolist() == [[100, 300, True]]
    assert abs(table["error"][0]) < 0.04
    assert posterior.model["Z"].tag.data is data


def test_the_predictive_check_bins_a_million_individuals():
    row = Row("", gfa.IndianBuffet, dict(gamma=5e3, alpha=0.5, theta=1.0))
    data = gfa.Spectrum.from_array(draw(row.dist(n=10**6)))
    check = posterior_at(row, data, 20).check_spectrum()
    assert check["observed"].sum() == data.k
    assert check["width"].sum() == data.n
    np.testing.assert_allclose(check["predicted"].mean(["chain", "draw"]), check["observed"], 0.2)


def test_what_cannot_be_checked_says_why():
    with pytest.raises(ValueError, match="needs the rows"):
        posterior_at(FEATURES[0], gfa.Spectrum({1: 2}, 3), 2).compute_log_likelihood()
    with pm.Model() as model:
        gfa.Ewens("Z", pm.HalfFlat("theta"), observed=gfa.Spectrum.from_labels(LABELS))
    with pytest.raises(ValueError, match="improper"):
        gfa.Posterior(as_idata(100, theta=1.0), model).log_marginal_likelihood()
