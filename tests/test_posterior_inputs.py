"""Models and draws as users bring them to a Posterior, and questions past its limits."""

import numpy as np
import pymc as pm
import pytensor.tensor as pt
import pytest
import xarray as xr
from scipy import stats

import pymc_gibbsfa as gfa
from tests.families import FEATURES, Row
from tests.helpers import as_idata, assert_same_law, draw, posterior_at, value

FEW, MANY = gfa.Spectrum({1: 2}, 3), gfa.Spectrum({1: 40, 3: 20}, 3)
BLOCKS = gfa.Spectrum.from_labels("abbccc")


@pytest.mark.parametrize(
    "law",
    [
        lambda: pm.Gamma.dist(3, 2),
        lambda: pm.Gamma.dist(np.float32(3), np.float32(2)),
        lambda: pm.Gamma.dist(pm.Data("shape", 3), pm.Data("rate", 2)),
        lambda: pm.Truncated.dist(pm.Gamma.dist(3, 2), upper=500),
        lambda: pm.Mixture.dist([0.5, 0.5], pm.Gamma.dist([3, 4000], 2)),
    ],
    ids=["integers", "float32", "data", "truncated", "mixture"],
)
def test_a_mixing_law_with_whole_numbers_gives_the_conjugate_mass(law):
    with pm.Model() as model:
        gfa.IndianBuffet("Z", law(), 0, pm.Flat("theta"), observed=MANY)
    mass = gfa.Posterior(as_idata(1000, theta=1.0), model).diversity()["diversity"]
    assert_same_law(
        mass, stats.gamma.rvs(3 + 60, scale=1 / (2 + 11 / 6), size=4000, random_state=1)
    )


@pytest.fixture
def hierarchy():
    """The draws are the same, and give each data set the expected number that it has."""
    with pm.Model(coords={"place": ["north", "south"], "buffet": ["a", "b"]}) as model:
        mu = pm.HalfFlat("mu", dims=["place", "buffet"])
        gfa.BuffetUnion("Z", mu=mu * pm.Data("effort", 1.0), theta=[1, 9], observed=[FEW, MANY])
    values = np.broadcast_to([[1.0, 1.0], [45.0, 15.0]], (2, 200, 2, 2))
    draws = xr.Dataset({"mu": (("chain", "draw", "place", "buffet"), values)})
    draws = draws.assign_coords({dim: list(x) for dim, x in model.coords.items()})
    return model, draws


def south(model, draws, **groups):
    return gfa.Posterior(xr.DataTree.from_dict({"posterior": draws, **groups}), model, group=1)


@pytest.mark.parametrize(
    "change",
    [
        lambda x: x.sel(place=["south", "north"]),
        lambda x: x.transpose("buffet", "draw", "place", "chain"),
        lambda x: x.isel(chain=[1], draw=slice(5, None, 3)),
        lambda x: x.astype("float32"),
    ],
    ids=["relabelled", "transposed", "thinned", "float32"],
)
def test_rearranged_draws_give_the_same_answers(hierarchy, change):
    model, draws = hierarchy
    posterior = south(model, change(draws))
    assert posterior.rarefy(3).mean() == pytest.approx(60, abs=4)
    assert np.allclose(posterior.coverage(), south(model, draws).coverage()[0, 0])


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda x: x.sel(place=["south"]), "1 labels along 'place'"),
        (lambda x: x.sel(place="south"), "not the model's"),
        (lambda x: x.isel(chain=0), "dimensions chain and draw"),
        (lambda x: x.isel(draw=slice(999, None)), "at least one draw"),
        (lambda x: x - 20, "0 <= gamma < inf, which 400 of the 400 draws break"),
        (lambda x: x * np.nan, "draws break"),
    ],
)
def test_draws_that_do_not_fit_the_model_are_refused(hierarchy, change, message):
    model, draws = hierarchy
    with pytest.raises(ValueError, match=message):
        south(model, change(draws))


def test_a_named_count_below_k_is_refused():
    with pm.Model() as model:
        gfa.CouponCollector("Z", pm.Poisson("m", 5), observed=BLOCKS)
    assert gfa.Posterior(as_idata(4, m=3), model).predict_new(99).max() == 0
    with pytest.raises(ValueError, match="at least the data's k = 3, which 1 of the 4"):
        gfa.Posterior(as_idata(4, m=[2, 3, 4, 5]), model)


def test_pm_data_that_changed_since_sampling_is_refused(hierarchy):
    model, draws = hierarchy
    sampled = xr.Dataset({"effort": 1.0})
    posterior = south(model, draws, constant_data=sampled)
    pm.set_data({"effort": 2.0}, model)
    with pytest.raises(ValueError, match="effort is not the data"):
        south(model, draws, constant_data=sampled)
    with pytest.raises(ValueError, match="effort is not the data"):
        posterior.log_marginal_likelihood()


def test_the_evidence_is_refused_for_draws_that_miss_the_posterior():
    with pm.Model() as model:
        gfa.IndianBuffet("Z", pm.Gamma("gamma", 3, 2), observed=MANY)
    exact = stats.gamma.rvs(3 + 60, scale=1 / (2 + 11 / 6), size=2000, random_state=1)
    marginal = pm.logp(gfa.IndianBuffet.dist(pm.Gamma.dist(3, 2), n=3), MANY)
    evidence = gfa.Posterior(as_idata(2000, gamma=exact), model).log_marginal_likelihood()
    assert evidence.value == pytest.approx(value(marginal), abs=0.02)
    with pytest.raises(ValueError, match="do not follow"):
        gfa.Posterior(as_idata(2000, gamma=1.25 * exact), model).log_marginal_likelihood()


def test_an_own_v_may_hold_vector_variables():
    with pm.Model() as model:
        theta, weights = pm.HalfFlat("theta") * np.array([1, 20]), np.array([0.9, 0.1])

        def log_v(n, k):
            parts = k * pt.log(theta) + pt.gammaln(theta) - pt.gammaln(theta + n)
            return pt.logsumexp(np.log(weights) + parts)

        gfa.GibbsPartition("Z", log_v, alpha=0, observed=BLOCKS)
    thetas = np.array([0.5, 10])
    given = weights * thetas**3 / np.prod(thetas + np.arange(6)[:, None], axis=0)
    chance = gfa.Posterior(as_idata(4, theta=0.5), model).probability_new()
    assert np.allclose(chance, given @ (thetas / (thetas + 6)) / given.sum())


def at(family, data, draws, **values):
    return posterior_at(Row("", family, values), data, draws)


def test_a_cut_spectrum_of_a_billion_is_checked_without_the_rest_of_it():
    data = gfa.Spectrum({1: 10**6, 2: 500_000}, 10**9, largest=2)
    check = at(gfa.IndianBuffet, data, 20, gamma=1e6).check_spectrum()
    np.testing.assert_allclose(check["predicted"].mean(["chain", "draw"]), [1e6, 5e5], rtol=2e-3)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda: at(gfa.IndianBuffet, FEW, 4000, gamma=1.0).predict_new(
                10**5 + np.arange(1000), at_most=10_000
            ),
            "times seen",
        ),
        (
            lambda: at(gfa.Ewens, BLOCKS, 4000, theta=1.0).predict_new(np.arange(999), exactly=99),
            "draws × sizes",
        ),
        (
            lambda: posterior_at(
                next(x for x in FEATURES if x.name == "own V"), FEW, 4
            ).predict_new(10**12),
            "rounding error",
        ),
        (lambda: at(gfa.Ewens, BLOCKS, 10**5, theta=1.0).rarefy(np.arange(401)), "1 to 400"),
        (lambda: draw(gfa.IndianBuffet.dist(1e30, n=3)), "features, and the limit"),
        (lambda: draw(gfa.HomogeneousBernoulli.dist(10**30, 0.5, n=3)), "features, and the limit"),
    ],
)
def test_what_is_past_a_limit_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call()
