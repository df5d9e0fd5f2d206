"""The estimators that need no model."""

import mpmath
import numpy as np
import pytest
from scipy import stats

import pymc_gibbsfa as gfa
from pymc_gibbsfa import Spectrum


def test_richness_of_barro_colorado_island_is_that_of_vegans_vignette():
    data = Spectrum({1: 21, 2: 19, 30: 185}, n=50)  # its n, k, f1 and f2
    richness = gfa.classical_estimates(data).richness
    assert richness.sel(estimator="chao") == pytest.approx(236.3732, abs=5e-5)
    assert richness.sel(estimator="jackknife1") == pytest.approx(245.58)


def test_higher_jackknives_have_their_closed_forms():
    n, f1, f2, f3 = 17, 30, 11, 6
    unseen = gfa.classical_estimates(Spectrum({1: f1, 2: f2, 3: f3, 9: 4}, n)).unseen
    second = f1 * (2 * n - 3) / n - f2 * (n - 2) ** 2 / (n * (n - 1))
    third = f1 * (3 * n - 6) / n - f2 * (3 * n**2 - 15 * n + 19) / (n * (n - 1))
    third += f3 * (n - 3) ** 3 / (n * (n - 1) * (n - 2))
    np.testing.assert_allclose(unseen.sel(estimator=["jackknife2", "jackknife3"]), [second, third])


@pytest.mark.parametrize("n", [6, 500, 25_000, 10**8])
@pytest.mark.parametrize("order", [1, 2, 3, 4])
def test_jackknife_forecast_solves_gravels_equations_at_any_size(n, order):
    f, additional = {1: 5200, 2: 1100, 3: 480, 4: 260}, [0, 1, n, 100 * n]
    new = gfa.classical_estimates(Spectrum(f, n), additional).new
    with mpmath.workdps(80):

        def powers(size):
            return [(mpmath.digamma(size) - mpmath.digamma(n)) ** (p + 1) for p in range(order)]

        steps, choose = range(1, order + 1), mpmath.binomial
        changes = [-sum(f[j] * choose(i, j) / choose(n, j) for j in f) for i in steps]
        coefficients = mpmath.lu_solve([powers(n - i) for i in steps], changes)
        exact = [float(mpmath.fdot(coefficients, powers(n + m))) for m in additional]
    np.testing.assert_allclose(new.sel(estimator=f"jackknife{order}"), exact, rtol=1e-10)


@pytest.mark.parametrize(("counts", "unseen"), [({1: 6, 2: 2}, 0.9 * 9), ({1: 6, 4: 1}, 0.9 * 15)])
def test_chao_extrapolates_towards_its_richness(counts, unseen):
    chao = gfa.classical_estimates(Spectrum.partition(counts), [7, 10**9]).sel(estimator="chao")
    after_seven = unseen * (1 - (1 - 6 / (10 * unseen + 6)) ** 7)
    np.testing.assert_allclose(chao.new, [after_seven, unseen])


def test_good_toulmin_is_the_plain_series_nearby_and_the_smoothed_one_far_out():
    f, j = np.array([500, 120, 50, 20, 9]), np.arange(1, 6)
    data = Spectrum(dict(zip(j, f, strict=True)) | {100: 2000}, 100)
    new = gfa.classical_estimates(data, [50, 100, 900]).new.sel(estimator="good_toulmin")
    far = -((-9.0) ** j * stats.binom.sf(j - 1, 3, 2 / 11)) @ f  # 3 = ⌊log₃(100·81/8)/2⌋
    np.testing.assert_allclose(new, [-((-0.5) ** j) @ f, 500 - 120 + 50 - 20 + 9, far], rtol=1e-5)


def test_missing_calls_leave_the_forecast_of_complete_calls():
    rng = np.random.default_rng(0)
    p = rng.beta(0.05, 8, 10**6)
    truth = ((1 - p) ** 200 - (1 - p) ** 400).sum()
    strata = [
        Spectrum(dict(enumerate(np.bincount(rng.binomial(called, part)))), called)
        for called, part in zip((120, 160, 200), np.array_split(p, 3), strict=True)
    ]
    new = gfa.classical_estimates(Spectrum.from_strata(strata, 200), 200).new
    np.testing.assert_allclose(new.sel(estimator=["jackknife2", "jackknife3"]), truth, rtol=0.03)


def test_what_a_cut_or_a_tiny_sample_leaves_unknown_is_nan():
    data = Spectrum({1: 40, 2: 9, 3: 4, 7: 1}, 10)
    whole, cut = (gfa.classical_estimates(x, 30) for x in (data, data.cut(2)))
    assert cut.richness.isnull().all()
    assert cut.new.notnull().values.ravel().tolist() == [True] * 3 + [False] * 3
    np.testing.assert_array_equal(cut.new[:3], whole.new[:3])
    tiny = gfa.classical_estimates(np.eye(2), 5).new
    assert tiny.notnull().values.ravel().tolist() == [True, True, False, False, False, True]


def test_data_without_features_forecasts_none():
    assert (gfa.classical_estimates(Spectrum({}, 9), [0, 50]).new == 0).all()


@pytest.mark.parametrize(
    ("data", "additional", "cause"),
    [([3, 1, 1], 5, "from_sizes"), (np.eye(3), -1, "whole"), (np.eye(3), [[1]], "vector")],
)
def test_bad_input_is_refused(data, additional, cause):
    with pytest.raises(ValueError, match=cause):
        gfa.classical_estimates(data, additional)
