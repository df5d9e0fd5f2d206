"""The recommended model through gfa.fit. All data is simulated."""

import tracemalloc
from functools import cache

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
import xarray as xr
from scipy.linalg import toeplitz
from scipy.stats import multivariate_normal

import pymc_gibbsfa as gfa
from pymc_gibbsfa.data.report import Report
from pymc_gibbsfa.fitting import callbacks, native
from pymc_gibbsfa.fitting.bins import Bins, clumping
from pymc_gibbsfa.fitting.ladder import Ladder
from pymc_gibbsfa.fitting.sticks import StickBreaking
from pymc_gibbsfa.laws.beta_frequencies import BetaFrequencies
from pymc_gibbsfa.numerics.precompute import evaluate
from tests.helpers import in_a_process_that_cannot_compile

Spectrum = gfa.Spectrum


def fit(data, **options):
    return gfa.fit(data, **{"random_seed": 1, "progressbar": False, "cores": 1} | options)


@cache
def population():
    """Frequencies whose density steepens at the rare end, as after growth. No buffet has it."""
    rng = np.random.default_rng(0)
    p = np.exp(np.linspace(np.log(1e-7), -0.01, 400))
    return p, rng.poisson(20 * p**-0.1 + 0.3 * p**-0.75)


def cohort(n, seed=0, share=1.0):
    p, counts = population()
    rng = np.random.default_rng(seed)
    carriers = rng.binomial(n, p.repeat(rng.binomial(counts, share)))
    return Spectrum(dict(enumerate(np.bincount(carriers))), n)


def expected_new(n, m):
    p, counts = population()
    return counts @ ((1 - p) ** n - (1 - p) ** (n + m))


def matrix(clump=1):
    rng = np.random.default_rng(2)
    return (rng.random((60, 2000)) < rng.beta(0.1, 8, 2000)).repeat(clump, axis=1)


def words(n):
    return np.random.default_rng(3).zipf(1.6, n)


@cache
def fitted(kind):
    data = {
        "spectrum": cohort(300),
        "rows": matrix(5),
        "partition": Spectrum.from_labels(words(3000)),
    }
    return fit(data[kind])


def interval(draws):
    return np.quantile(draws, [0.05, 0.5, 0.95])


def test_forecast_follows_the_rare_end_where_one_buffet_does_not():
    truth = expected_new(300, 3000)
    low, median, high = interval(fitted("spectrum").predict_new(3000))
    assert low < truth < high < 1.5 * low
    assert median == pytest.approx(truth, rel=0.1)
    assert fit(cohort(300), model="IndianBuffet").predict_new(3000).max() < 0.8 * truth


def test_intervals_widen_with_the_horizon():
    low, high = (
        fitted("spectrum")
        .predict_new([300, 3000, 30_000])
        .quantile([0.05, 0.95], ["chain", "draw"])
    )
    assert (np.diff(high / low) > 0.05).all()


def test_many_horizons_take_memory_in_proportion_to_the_answer():
    posterior = fitted("spectrum")
    tracemalloc.start()
    answer = posterior.coverage(np.arange(600))
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    assert peak < 20 * answer.nbytes
    xr.testing.assert_allclose(answer.isel(additional=[1, 599]), posterior.coverage([1, 599]))


def test_partition_forecast_holds_the_truth():
    labels = words(30_000)
    low, _, high = interval(fitted("partition").predict_new(27_000))
    assert low < len(set(labels)) - len(set(labels[:3000])) < high < 2 * low


def test_an_item_opens_at_most_one_block():
    posterior = fit(Spectrum.partition({1: 50}))
    steps = np.diff(posterior.predict_new(np.arange(20)), axis=-1)
    assert set(np.unique(steps)) == {0, 1}
    assert 0.85 < posterior.probability_new().mean() < posterior.probability_new().max() <= 1
    assert (posterior.rarefy(1) == 1).all()


def test_cut_spectrum_gives_the_forecast_of_the_whole():
    whole = fitted("spectrum").predict_new(3000).median().item()
    assert fit(cohort(300).cut(15)).predict_new(3000).median() == pytest.approx(whole, rel=0.03)


def test_missing_calls_give_the_forecast_for_complete_ones():
    strata = [cohort(n, seed=n, share=0.25) for n in (200, 500, 1200, 2000)]
    posterior = fit(Spectrum.from_strata(strata, 2000))
    assert posterior.predict_new(2000).median() == pytest.approx(expected_new(2000, 2000), rel=0.05)
    hidden = np.mean([expected_new(x.n, 2000 - x.n) for x in strata])
    assert posterior.predict_hidden().median() == pytest.approx(hidden, rel=0.08)


def test_bins_sum_the_rates_of_their_frequencies():
    data = Spectrum({1: 1}, 3000)
    bins, ladder = Bins.of(data), Ladder.for_sample(data.n, 0.7)
    exact = [
        BetaFrequencies(*x).rates(data.n) for x in zip(ladder.alpha, ladder.theta, strict=True)
    ]
    exact = np.add.reduceat(np.transpose(exact), bins.edges[:-1] - 1)
    np.testing.assert_allclose(ladder.rates(data, bins), exact, rtol=2e-3, atol=1e-4)


def test_stick_breaking_is_invertible_and_keeps_volume():
    rng, x = np.random.default_rng(0), pt.dvector()
    sticks, slopes = StickBreaking(rng.normal(size=7)), rng.normal(size=6)
    point = evaluate(sticks.forward(x), {x: slopes})
    np.testing.assert_allclose(evaluate(sticks.backward(x), {x: point}), slopes)
    jacobian = [evaluate(sticks.backward(x), {x: point + h}) - slopes for h in 1e-7 * np.eye(6)]
    assert np.linalg.det(np.array(jacobian) / 1e-7) == pytest.approx(1, rel=1e-5)


def test_linked_copies_show_as_clumping_with_or_without_rows():
    single, linked = Spectrum.from_matrix(matrix()), Spectrum.from_matrix(matrix(20))
    assert clumping(single) < 1.5
    assert 12 < clumping(linked) < 30
    assert 6 < clumping(Spectrum(linked.counts, linked.n)) < 60


def test_clumped_forecasts_rise_and_are_overdispersed():
    posterior = fitted("rows")
    curves = posterior.predict_new([1, 2, 50, 500]).values
    assert (np.diff(curves, axis=-1) >= 0).all()
    first = curves[..., 0]
    assert first.var() / first.mean() == pytest.approx(clumping(posterior.data), rel=0.25)
    assert posterior.probability_new().mean() == pytest.approx((first > 0).mean(), abs=0.02)


@pytest.mark.filterwarnings("ignore::UserWarning")
@pytest.mark.parametrize(
    "data",
    [
        Spectrum({1: 500}, 50),
        Spectrum({1: 10**8}, 10**5),
        Spectrum({2: 30, 5: 20, 9: 4}, 20),
        Spectrum({3: 1}, 10),
        Spectrum({}, 30),
        Spectrum({1: 30, 2: 50}, 2),
        Spectrum({40: 300}, 40),
        Spectrum({j: 10**8 // j**2 for j in range(1, 2000)}, 800_000, largest=1999),
        Spectrum.partition({1: 100}),
        Spectrum.partition({100: 1}),
        Spectrum.partition({1: 2}),
    ],
    ids=repr,
)
def test_awkward_data_converges(data):
    assert gfa.diagnose(fit(data)).converged


@pytest.mark.parametrize(
    ("data", "reason"),
    [
        (Spectrum({1: 20}, 1), "cannot show a feature twice"),
        (Spectrum.partition({1: 2, 4: 1}), "3 block"),
        (Spectrum({8: 3, 13: 50, 16: 200}, 100), "No feature is a singleton"),
        (Spectrum({8: 300, 9: 200}, 100), "fewer than 8 times seem to have been filtered out"),
        (Spectrum.partition({2: 9, 3: 4, 5: 2, 70: 1}), "fewer than 2 times"),
        (Spectrum({1: 10, 2: 300, 3: 200}, 100), "filtered out"),
    ],
)
def test_doubtful_data_says_why(data, reason):
    with pytest.warns(UserWarning, match=reason):
        posterior = fit(data, draws=100)
    assert reason in " ".join(gfa.diagnose(posterior).cautions)


@pytest.mark.parametrize("least", [2, 5])
def test_a_filter_widens_the_interval_around_the_unfiltered_forecast(least):
    whole = cohort(500)
    common = Spectrum({j: f for j, f in whole.counts.items() if j >= least}, whole.n)
    with pytest.warns(UserWarning, match="filtered out"):
        lower, upper = fit(common).predict_new(500).quantile([0.05, 0.95])
    assert lower < fit(whole).predict_new(500).median() < upper
    assert upper > 1.5 * lower


def test_a_filter_on_blocks_takes_items_too():
    rng = np.random.default_rng(3)
    labels = rng.choice(15_000, 8000, p=rng.dirichlet(np.ones(15_000)))
    kept = Spectrum.partition(
        {j: f for j, f in Spectrum.from_labels(labels).counts.items() if j > 1}
    )
    with pytest.warns(UserWarning, match="filtered out"):
        posterior = fit(kept)
    alpha, theta = (posterior.model[name].get_value() for name in ("alpha", "theta"))
    rates = np.exp(evaluate(BetaFrequencies(alpha, theta).log_rate(float(kept.n), 1.0)))
    singletons = posterior.idata["posterior"]["gamma"].values @ rates
    assert np.median(singletons) > kept.n
    chance = posterior.probability_new().values
    np.testing.assert_allclose(chance, singletons / (kept.n + singletons), rtol=0.01)
    assert posterior.predict_new(20).mean() == pytest.approx(20 * chance.mean(), rel=0.02)


@pytest.mark.parametrize(
    "data",
    [
        Spectrum.partition({2: 500}),
        Spectrum.from_labels(words(300).repeat(3)),
        matrix().repeat(2, 0),
    ],
)
def test_data_listed_repeatedly_gives_no_forecast(data):
    with pytest.warns(UserWarning, match="times each"):
        posterior = fit(data, draws=50)
    with pytest.raises(ValueError, match=r"multiples of [23]"):
        posterior.predict_new(10)


def test_data_with_an_obstacle_gives_no_forecast_unless_forced():
    data = cohort(50)
    data.report = Report(obstacles=("it is an array.",))
    with pytest.warns(UserWarning, match="it is an array"):
        refused, forced = fit(data, draws=50), fit(data, draws=50, force=True)
    with pytest.raises(ValueError, match="it is an array"):
        refused.predict_new(10)
    assert forced.predict_new(10).min() > 0


def test_diagnosis_sees_chains_that_disagree_and_divergences():
    good = fitted("spectrum")
    idata = good.idata.copy(deep=True)
    idata["posterior"]["level"].values[0] *= 1.2
    idata["sample_stats"]["diverging"].values[:, :20] = True
    assert gfa.diagnose(good).cautions == ()
    bad = gfa.diagnose(gfa.Posterior(idata, good.model))
    assert (bad.converged, bad.divergences, len(bad.cautions)) == (False, 0.02, 2)


def test_richness_is_refused_since_only_the_prior_would_answer():
    with pytest.raises(ValueError, match="BetaBernoulli"):
        fitted("spectrum").richness()


@pytest.mark.parametrize("kind", ["rows", "partition"])
def test_saved_posterior_gives_the_same_answers(kind, tmp_path):
    posterior = fitted(kind)
    posterior.save(tmp_path / "fit.nc")
    for model in (None, posterior.model):
        loaded = gfa.Posterior.load(tmp_path / "fit.nc", model)
        xr.testing.assert_equal(loaded.predict_new([5, 500]), posterior.predict_new([5, 500]))


def test_leave_one_out_of_a_partition_agrees_with_the_family_that_fits_it():
    data = Spectrum.from_labels(words(400))
    ours, exact = (
        fit(data, model=x, draws=100).compute_log_likelihood()["log_likelihood"].to_dataset()
        for x in (None, "PitmanYor")
    )
    difference = (ours["spectrum"] - exact["Z"]).mean(["chain", "draw"])
    assert abs(difference).mean() < 0.1


def test_backtest_refits_the_same_recipe():
    table = fitted("spectrum").backtest([0.3])
    assert abs(table["error"].item()) < 0.1


def test_dict_gives_dict_and_other_fits_change_nothing():
    first, compiled = fitted("spectrum"), len(callbacks._CALLBACKS)
    several = fit({"b": cohort(5000), "a": matrix()}, draws=50)
    assert [(key, x.data.n) for key, x in several.items()] == [("b", 5000), ("a", 60)]
    assert len(callbacks._CALLBACKS) == compiled
    assert first.model["counts"].get_value().sum() == cohort(300).k
    xr.testing.assert_equal(fit(cohort(300)).predict_new(99), first.predict_new(99))


def test_slopes_have_the_density_of_their_draws():
    slope = gfa.build_model(cohort(300))["slope"]
    draws = pm.draw(slope, 3, random_seed=1, mode="FAST_COMPILE")
    covariance = 0.6**2 * toeplitz(np.exp(-np.arange(draws.shape[1]) / 3))
    expected = multivariate_normal(np.full(draws.shape[1], 0.7), covariance).logpdf(draws)
    np.testing.assert_allclose(evaluate(pm.logp(slope, draws)), expected)


def test_model_is_an_ordinary_one_that_can_be_changed():
    posterior = fitted("spectrum")
    model = gfa.build_model(cohort(300))
    compiled, logp = native.NativeModel(model), model.compile_logp(mode="FAST_COMPILE")
    point = compiled.start + 0.01
    values = {"slope_sticks__": point[:-1], "level_log__": point[-1]}
    assert compiled.logp_and_gradient(point)[0] == pytest.approx(logp(values), rel=1e-10)
    doubled = pm.do(model, {"level": 2 * posterior.idata["posterior"]["level"].mean().item()})
    forecast = gfa.Posterior(posterior.idata, doubled).predict_new(300).mean()
    assert forecast == pytest.approx(2 * posterior.predict_new(300).mean().item(), rel=0.01)
    assert az.summary(posterior.idata, var_names="slope")["r_hat"].astype(float).max() < 1.02


def test_a_later_process_compiles_nothing_and_gives_the_same_draws():
    call = "gfa.fit(gfa.Spectrum({1: 70, 2: 20, 6: 3}, 44), random_seed=1, progressbar=False)"
    call += ".idata['posterior']['level'].sum().item()"
    expected = eval(call)
    assert in_a_process_that_cannot_compile(call) == str(expected)


@pytest.mark.parametrize(
    ("data", "options", "error", "message"),
    [
        ({1: 40, 2: 9}, {}, TypeError, r"gfa\.Spectrum\(counts"),
        ("cohort.vcf", {}, TypeError, r"gfa\.read"),
        (np.eye(3), {"model": "buffet"}, ValueError, "IndianBuffet, BetaBernoulli"),
        (Spectrum.from_sizes([3, 1]), {"model": "IndianBuffet"}, ValueError, "holds a partition"),
        (np.eye(3), {"draws": 0}, ValueError, "draws is a whole number"),
    ],
)
def test_bad_input_names_its_cause(data, options, error, message):
    with pytest.raises(error, match=message):
        fit(data, **options)


def test_tempered_model_has_no_evidence():
    with pytest.raises(ValueError, match="tempered"):
        fitted("spectrum").log_marginal_likelihood()
