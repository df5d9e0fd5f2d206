"""Seeded parameters from the edges and far ends of every range, on data from n = 1 to 10⁹."""

import numpy as np
import pytensor.tensor as pt
import pytest
from scipy import stats

import pymc_gibbsfa as gfa
from pymc_gibbsfa.numerics.precompute import evaluate
from tests import exact
from tests.extremes import BILLION, FEATURES, PARTITION_DATA, PARTITIONS
from tests.helpers import compiled

mp = exact.mp
FAMILIES = {x.name: x for x in FEATURES + PARTITIONS}
WITH_FORMULA = [x for x in FAMILIES.values() if x.formula]
HORIZONS = [1, 2, 1000, BILLION, 10**12]
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning:pymc_gibbsfa")


def each(families):
    return pytest.mark.parametrize("family", families, ids=lambda x: x.name)


def some_data(family, step, seed):
    """The families start at different places, so that between them they meet all data."""
    return list(family.data.values())[(list(FAMILIES).index(family.name) + seed) % step :: step]


def posteriors(family, how_many, seed, repeats=2, step=1):
    for data in some_data(family, step, seed):
        if points := family.possible(data, family.points(data, how_many, seed)):
            yield data, points, family.posterior(data, points, repeats)


def rounding(data):
    """A logp is a difference of terms of size n·log n or k·log n."""
    return 1e-9 + 3e-13 * max(data.k, data.n if data.is_partition else 0, *data.frequencies)


@each(WITH_FORMULA)
def test_logp_is_the_printed_formula(family):
    for data in family.data.values():
        points = family.points(data, 12)
        with np.errstate(all="ignore"):
            ours = evaluate(family.logp(data, points)[0])
        theirs = [float(family.law(x).logp(data)) for x in points]
        np.testing.assert_allclose(ours, theirs, 1e-9, rounding(data), err_msg=repr(data))


def slope(family, data, point, name):
    """A difference from the right, whose step is far below any parameter."""
    step, values = mp.mpf(10) ** -35, {x: mp.mpf(float(y)) for x, y in point.items()}
    here, there = (family.formula(**values | {name: values[name] + x * step}) for x in (0, 1))
    return float((there.logp(data) - here.logp(data)) / step)


def room(point, name):
    """The distance from a parameter to the nearest end of its range."""
    x, twin = point[name], "2" * name.endswith("2")
    if name.startswith(("alpha", "theta")) and f"alpha{twin}" in point and "m" not in point:
        alpha, theta = point[f"alpha{twin}"], point[f"theta{twin}"]
        return min(alpha + theta, *[1 - alpha, abs(alpha) or 1] * name.startswith("alpha"), np.inf)
    if name in ("q", "sigma") or list(point) == ["gamma"]:
        return min(x, 1 - x)
    return x + 1 if name == "c" else abs(x)


@each([x for x in WITH_FORMULA if x.name != "CouponCollector"])
def test_gradient_is_that_of_the_printed_formula(family):
    for data in some_data(family, 4, seed=2):
        points = family.possible(data, family.points(data, 6, seed=2))
        if not (points := [x for x in points if np.isfinite(list(x.values())).all()]):
            continue
        logp, inputs = family.logp(data, points)
        names = [x for x in inputs if x not in ("N", "m")]
        with np.errstate(all="ignore"):
            gradients = compiled([], pt.grad(logp.sum(), [inputs[x] for x in names]))()
        for name, gradient in zip(names, gradients, strict=True):
            for point, ours in zip(points, gradient, strict=True):
                if scale := room(point, name):
                    theirs = slope(family, data, point, name)
                    expected = pytest.approx(theirs * scale, rel=1e-6, abs=1e3 * rounding(data))
                    assert ours * scale == expected, (name, point, data)


@each([FAMILIES["NormalizedGeneralizedGamma"], FAMILIES["PoissonKingman"]])
def test_the_chance_of_a_new_block_closes_the_recursion_of_v(family):
    """V(n, k) = (n − αk)·V(n + 1, k) + V(n + 1, k + 1), which no quadrature is built on."""
    for data, points, posterior in posteriors(family, 30, seed=3):
        law, n, k = posterior._law(), float(data.n), float(data.k)
        with np.errstate(all="ignore"):
            now, joined, opened = (
                evaluate(law.log_weight(n + i, k + j)) for i, j in [(0, 0), (1, 0), (1, 1)]
            )
        chance = posterior.probability_new().values.ravel()
        noise = 1e-9 + 1e-12 * (abs(now) + n * np.log(n))
        assert np.all(abs(np.exp(opened - now) - chance) <= noise * chance + 1e-300), points
        staying = np.exp(joined - now) * (n - law.alpha * k)
        assert np.all(abs(staying + chance - 1) <= noise), points


@each(FAMILIES.values())
def test_draws_are_spectra_that_the_family_allows(family):
    rng = np.random.default_rng(4)
    for n, largest in [(1, None), (2, None), (300, None), (BILLION, 3)]:
        if largest and family.family.is_partition:
            continue
        points = family.points(gfa.Spectrum({1: 1}, n), 6, seed=4)
        for point in points:
            if not family.family.is_partition:
                nothing = gfa.Spectrum({}, n, largest=largest)
                if family.law(point).expected(nothing) > 1e13:  # near the limit on a draw
                    continue
            values = {x: np.float64(y) for x, y in point.items()}
            dist = family.family.dist(**family.keywords(**values), n=n, largest=largest)
            drawn = dist.owner.op.draw_one(rng, [evaluate(x) for x in dist.owner.inputs[2:]])
            if family.family.is_partition:
                data = gfa.Spectrum.from_array(drawn, partition=True)
            else:
                data = gfa.Spectrum(gfa.Spectrum.from_array(drawn).counts, n, largest=largest)
            if family.formula:  # each count is within a few deviations of its mean
                assert family.law(point).logp(data) > -40 * (1 + len(data.counts)), (point, data)
            else:
                assert family.possible(data, [point])


def assert_near(count, mean, variance, context):
    margin = 8 * mp.sqrt(variance) + 1e-7 * mean + (5 if variance > 1e-6 else 1e-3)
    assert abs(count - mean) <= margin, context


@each(FEATURES)
def test_new_features_have_the_printed_mean(family):
    for data, points, posterior in posteriors(family, 5, seed=5, step=2):
        for times, keywords in [(None, {}), ([2], dict(exactly=2)), ([1, 2, 3], dict(at_most=3))]:
            curves = posterior.predict_new(HORIZONS, **keywords).values.reshape(-1, len(HORIZONS))
            for point, curve in zip(points, curves[::2], strict=True):
                for m, count in zip(HORIZONS, curve, strict=True):
                    assert_near(count, *family.law(point).new(data, m, times), (point, data, m))


@each([FAMILIES[x] for x in ("PitmanYor", "Ewens", "FiniteDirichlet")])
def test_new_blocks_have_the_printed_mean(family):
    repeats, horizons = 100, [1, 1000, 10**6, 10**12]
    for data, points, posterior in posteriors(family, 5, seed=6, repeats=repeats):
        curves = posterior.predict_new(horizons).values.reshape(len(points), repeats, -1)
        chances = posterior.probability_new().values.ravel()[::repeats]
        for point, draws, chance in zip(points, curves, chances, strict=True):
            law = family.law(point)
            assert chance == pytest.approx(float(law.opening(data)), rel=1e-9, abs=0)
            theta = -law.alpha * point["m"] if "m" in point else mp.mpf(float(point["theta"]))
            for m, counts in zip(horizons, draws.T, strict=True):
                mean = m if theta == mp.inf else exact.new_blocks(law.alpha, theta, data, m)
                # A rare first block can start a great many, so the sample may miss the mean.
                if data.k > 1 or theta + law.alpha > 0.5:
                    error = 6 * stats.sem(counts) + 0.1 + 1e-7 * mean
                    assert abs(counts.mean() - mean) <= error, point


@each(FAMILIES.values())
def test_answers_keep_their_bounds(family):
    for data, _, posterior in posteriors(family, 5, seed=7, step=2):
        horizons = np.array(HORIZONS)
        new, fresh = posterior.predict_new(horizons).values, posterior.rarefy(horizons).values
        total, chance = posterior.predict_total().values, posterior.probability_new().values
        for curve in (new, fresh):
            steps = np.diff(curve, prepend=0)
            assert np.all(steps >= 0) and np.isfinite(curve).all()
            assert not data.is_partition or np.all(steps <= np.diff(horizons, prepend=0))
        assert np.all(total >= data.k) and not new[chance == 0][:, 0].any()
        if {"N", "m"} & set(posterior.idata["posterior"].data_vars):
            assert np.all(data.k + new[..., -1] <= total)
        assert np.all(posterior.predict_new(horizons, at_least=3)[..., :2] == 0)
        assert np.all(posterior.individuals_needed(new=3, within=100) >= 1 + 2 * data.is_partition)
        assert np.all(posterior.diversity()["diversity"].values[np.isinf(total)] >= 0)

        shares = [chance, posterior.frequency([1, *data.frequencies]).values]
        if data.largest is None:
            shares.append(posterior.coverage([0, *horizons]).values)
            assert np.all(posterior.predict_hidden() >= 0)
        assert all(np.all((x >= 0) & (x <= 1)) for x in shares), data
        if data.n < 10**6 or data.largest:
            assert np.all(posterior.check_spectrum(4)["predicted"] >= 0)


@each(FAMILIES.values())
def test_leave_one_out_is_a_log_probability_and_survives_saving(family, tmp_path):
    rows = [np.zeros((2, 0)), np.ones((2, 3)), np.eye(2), np.tri(4)]
    partitions = [x for x in PARTITION_DATA.values() if 1 < x.n < 100]
    for data in partitions if family.family.is_partition else map(gfa.Spectrum.from_matrix, rows):
        posterior = family.posterior(data, family.possible(data, family.points(data, 30, seed=8)))
        values = posterior.compute_log_likelihood()["log_likelihood"]["spectrum"].values
        assert np.isfinite(values).all() and np.all(values < 1e-6), data
    posterior.save(tmp_path / "fit.nc")
    assert gfa.Posterior.load(tmp_path / "fit.nc").predict_total().equals(posterior.predict_total())
