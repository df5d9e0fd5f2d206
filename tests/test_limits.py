"""Far horizons, richness and targets, and what missing calls hide."""

import numpy as np
import pymc as pm
import pytest
from scipy import stats
from scipy.special import gammaln

import pymc_gibbsfa as gfa
from pymc_gibbsfa.numerics import growth
from pymc_gibbsfa.numerics.grid_sampler import draw_from_density
from tests.families import FEATURES, PARTITIONS, Row
from tests.helpers import as_idata, assert_same_law, draw, posterior_at

ROWS = {row.name: row for row in FEATURES + PARTITIONS}
FEATURE_DATA = gfa.Spectrum({1: 2, 2: 1}, 4)
PARTITION_DATA = gfa.Spectrum.partition({1: 2, 2: 1})


def at(family, data, draws=4000, **values):
    return posterior_at(Row("", family, values), data, draws)


@pytest.mark.parametrize(
    ("family", "values"),
    [
        (gfa.PitmanYor, dict(alpha=0.5, theta=3.0)),
        (gfa.PitmanYor, dict(alpha=0.9, theta=3e4)),
        (gfa.Ewens, dict(theta=300.0)),
        (gfa.FiniteDirichlet, dict(m=900.0, alpha=-0.8)),
        (gfa.CouponCollector, dict(m=4000.0)),
    ],
)
def test_leaps_agree_with_exact_steps(family, values, monkeypatch):
    posterior = at(family, gfa.Spectrum.partition({1: 150, 2: 40, 70: 1}), 2000, **values)
    results = []
    for steps in (0, 10**6):
        monkeypatch.setattr(growth, "EXACT_STEPS", steps)
        rare = [posterior.predict_new(20_000, exactly=times) for times in (1, 3)]
        results.append([*posterior.predict_new([500, 20_000]).T, *rare])
    for leapt, stepped in zip(*results, strict=True):
        assert_same_law(leapt, stepped)


@pytest.mark.parametrize("name", ["generalized gamma", "Poisson-Kingman", "own Gibbs V"])
def test_leaps_by_v_agree_with_the_familys_own_sampler(name):
    curves = posterior_at(ROWS[name], PARTITION_DATA, 1000).rarefy(1500)
    assert_same_law(curves, draw(ROWS[name].dist(n=1500, size=1000)).sum(axis=1))


def test_a_billion_more_items_have_the_known_mean():
    alpha, theta, m = 0.6, 2e5, 10**9
    data = gfa.Spectrum.partition({1: 400_000, 3: 200_000})
    ends = np.array([m, 0]) + theta + data.n
    rise = np.exp(-np.diff(gammaln(ends + alpha) - gammaln(ends)))[0] - 1
    draws = at(gfa.PitmanYor, data, alpha=alpha, theta=theta).predict_new(m)
    assert abs(draws.mean() - (data.k + theta / alpha) * rise) < 0.1 * draws.std()


@pytest.mark.parametrize(
    "name",
    [
        "buffet below alpha 0",
        "beta-Bernoulli, binomial law",
        "homogeneous, negative binomial law",
        "mixture of finite mixtures",
        "Gnedin",
    ],
)
def test_finite_richness_is_where_the_forecast_ends(name):
    row = ROWS[name]
    posterior = posterior_at(row, PARTITION_DATA if row.family.is_partition else FEATURE_DATA)
    far = np.minimum(posterior.data.k + posterior.predict_new(10**11), 50)
    assert_same_law(np.minimum(posterior.predict_total(), 50), far)
    summary = posterior.richness()
    assert summary["probability_finite"] == 1
    assert summary["diversity"].isnull().all()


@pytest.mark.parametrize("name", ["buffet", "union", "Pitman-Yor", "generalized gamma"])
def test_diversity_is_the_limit_of_the_scaled_forecast(name):
    row = ROWS[name]
    posterior = posterior_at(row, PARTITION_DATA if row.family.is_partition else FEATURE_DATA, 600)
    limit, far = posterior.diversity(), 10**9
    scaled = (posterior.data.k + posterior.predict_new(far)) / far ** limit["alpha"]
    scaled, diversity = scaled.values, limit["diversity"].values
    assert scaled.mean() == pytest.approx(diversity.mean(), rel=0.06)
    assert scaled.std() == pytest.approx(diversity.std(), rel=0.15, abs=0.03)
    assert np.isinf(posterior.richness()["richness"]).all()


def test_diversity_at_alpha_zero_goes_with_log_n():
    assert np.allclose(at(gfa.Ewens, PARTITION_DATA, theta=7.0).diversity()["diversity"], 7)
    buffet = at(gfa.IndianBuffet, FEATURE_DATA, gamma=3.0, theta=2.0)
    assert np.allclose(buffet.diversity()["diversity"], 6)


def test_a_prior_across_zero_gives_the_chance_of_finite_richness():
    alpha = np.linspace(-0.1, 0.3, 4000)
    with pm.Model() as model:
        gfa.IndianBuffet("Z", 2.0, pm.Normal("alpha"), 1.0, observed=FEATURE_DATA)
    summary = gfa.Posterior(as_idata(4000, alpha=alpha), model).richness([0.1, 0.5])
    assert summary["probability_finite"] == 0.25
    assert np.isfinite(summary["richness"]).values.tolist() == [True, False]


@pytest.mark.parametrize("name", ["own V", "own Gibbs V"])
def test_ones_own_v_has_no_limits(name):
    row = ROWS[name]
    posterior = posterior_at(row, PARTITION_DATA if row.family.is_partition else FEATURE_DATA, 20)
    with pytest.raises(ValueError, match="limit as n grows"):
        posterior.richness()


@pytest.mark.parametrize("name", ["buffet", "Pitman-Yor"])
def test_individuals_needed_inverts_the_forecast(name):
    row = ROWS[name]
    posterior = posterior_at(row, PARTITION_DATA if row.family.is_partition else FEATURE_DATA)
    needed = posterior.individuals_needed(new=12, within=10**5)
    for m in (60, 150, 400):
        reached = (posterior.predict_new(m) >= 12).values.mean()
        assert (needed <= m).mean() == pytest.approx(reached, abs=0.035)
    enough = int(posterior.individuals_needed(coverage=0.97).median())
    assert posterior.coverage(enough).median() == pytest.approx(0.97, abs=0.002)


def test_feature_coverage_is_the_known_share_of_the_next_row():
    posterior = at(gfa.IndianBuffet, FEATURE_DATA, 10, gamma=3.0, alpha=0.0, theta=1.0)
    new, known = 3 / 5, (1 + 1 + 2) / 5
    assert np.allclose(posterior.coverage([0, 5]), 1 - np.array([new, 3 / 10]) / (new + known))


def test_mu_and_gamma_give_the_same_forecast():
    by_mean = at(gfa.IndianBuffet, FEATURE_DATA, mu=25 / 12 * 40, alpha=0.0, theta=1.0)
    by_mass = at(gfa.IndianBuffet, FEATURE_DATA, gamma=40.0, alpha=0.0, theta=1.0)
    assert_same_law(by_mean.predict_new(50), by_mass.predict_new(50))


@pytest.mark.parametrize("finite", [False, True])
def test_missing_calls_give_back_the_complete_cohort(finite):
    rng, n, shape = np.random.default_rng(3), 60, dict(alpha=-0.3, theta=4.0)
    whole = gfa.draw_matrix(gfa.BetaBernoulli.dist(40_000, **shape, n=3 * n), random_seed=rng)
    whole, groups = whole.toarray(), rng.integers(3, size=whole.shape[1])
    strata = [gfa.Spectrum.from_matrix(whole[:c, groups == i]) for i, c in enumerate([9, 30, n])]
    data, present = gfa.Spectrum.from_strata(strata, n), whole[:n].any(axis=0).sum()
    prior = pm.DiscreteUniform.dist(0, 10**6) if finite else pm.Gamma.dist(1, 1e-4)
    row = Row("", gfa.BetaBernoulli if finite else gfa.IndianBuffet, shape)
    row.keywords = lambda **values: {"N" if finite else "gamma": prior, **values}
    posterior = posterior_at(row, data, 400)
    for draws, truth in [
        (posterior.predict_hidden(), present - data.k),
        (posterior.predict_new(2 * n), whole.shape[1] - present),
        (posterior.predict_total(), 40_000),
    ]:
        assert abs(draws.mean() - truth) < 4 * draws.std() < 0.08 * truth


def test_richness_from_a_cut_spectrum_counts_the_common_features():
    shape = dict(alpha=-0.3, theta=4.0)
    data = gfa.Spectrum.from_array(draw(gfa.BetaBernoulli.dist(40_000, **shape, n=200))).cut(5)
    row = Row("", gfa.IndianBuffet, shape, lambda **x: dict(gamma=pm.Gamma.dist(1, 1e-4), **x))
    assert posterior_at(row, data, 400).predict_total().mean() == pytest.approx(40_000, rel=0.03)


@pytest.mark.parametrize(
    "law",
    [
        stats.poisson(3e8),
        stats.zipf(1.6),
        stats.binom(3, 0.2),
        stats.norm(-9, 1e-5),
        stats.gumbel_r(),
    ],
    ids=lambda law: law.dist.name,
)
def test_the_grid_sampler_draws_from_its_density(law):
    discrete, rng = hasattr(law, "pmf"), np.random.default_rng(1)
    log_density = law.logpmf if discrete else law.logpdf
    draws = draw_from_density(rng, log_density, np.zeros((1, 3000)), discrete=discrete)
    top = 1e4 if law.dist.name == "zipf" else np.inf
    assert_same_law(np.minimum(draws, top), np.minimum(law.rvs(30_000, random_state=rng), top))


def test_published_lepidoptera_forecast():
    """From BNPvegan's vignette. Under Ewens's law it depends only on n and k."""
    data = gfa.Spectrum.partition({1: 239, 12548 - 239: 1})
    posterior = at(gfa.Ewens, data, 40_000, theta=41.99451)
    np.testing.assert_allclose(posterior.coverage(), 0.9966645, atol=5e-8)
    assert data.k + posterior.predict_new(1000).values.mean() == pytest.approx(243.2098, abs=0.03)
