"""The families behave as PyMC's own distributions do, in compiled models."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cache

import arviz as az
import cloudpickle
import numpy as np
import nutpie
import pymc as pm
import pytensor
import pytensor.tensor as pt
import pytest
import scipy.sparse
from pymc.model.transform.optimization import freeze_dims_and_data
from scipy.special import expit, logit, softmax

import pymc_gibbsfa as gfa
from pymc_gibbsfa.numerics.data_ops import DataOp
from tests.families import buffet_log_v, pitman_yor_log_v
from tests.helpers import QUICK, compiled, draw, log_probability, slow_unless

MATRIX = gfa.draw_matrix(gfa.IndianBuffet.dist(6, 0.5, 1, n=40), random_seed=1)
FEATURES = gfa.Spectrum.from_matrix(MATRIX)
BLOCKS = gfa.Spectrum.from_labels(gfa.draw_labels(gfa.PitmanYor.dist(0.5, 3, n=200), random_seed=1))


@dataclass(frozen=True)
class Case:
    """A model with one unknown, x ~ Beta(2, 2), so that its posterior is known on a grid."""

    family: type
    keywords: Callable

    @property
    def data(self):
        return BLOCKS if self.family.is_partition else FEATURES

    def model(self, **options):
        with pm.Model(coords={"frequency": np.arange(1, self.data.n + 1)}) as model:
            x = pm.Beta("x", 2, 2)
            self.family("Z", **self.keywords(x), **({"observed": self.data} | options))
        return model

    @cache  # noqa: B019
    def exact(self):
        x, grid = pt.dscalar(), np.linspace(0.005, 0.995, 100)
        dist = self.family.dist(**self.keywords(x), n=self.data.n)
        likelihood = compiled([x], log_probability(dist, self.data))
        weights = softmax([likelihood(point) + np.log(point * (1 - point)) for point in grid])
        mean = weights @ grid
        return mean, np.sqrt(weights @ (grid - mean) ** 2)

    def check(self, draws, slack=0.25):
        mean, sd = self.exact()
        assert float(draws.mean()) == pytest.approx(mean, abs=slack * sd)
        assert float(draws.std()) == pytest.approx(sd, rel=slack)


CASES = {
    "buffet": Case(gfa.IndianBuffet, lambda x: dict(gamma=pm.Gamma.dist(2, 0.2), alpha=x)),
    "summed N": Case(
        gfa.BetaBernoulli, lambda x: dict(N=pm.Geometric.dist(0.001), alpha=-x / 10, theta=3)
    ),
    "own V": Case(gfa.ProductForm, lambda x: dict(log_v=buffet_log_v(6, x, 1), alpha=x, theta=1)),
    "Poisson-Kingman": Case(gfa.PoissonKingman, lambda x: dict(alpha=x, s=3)),
    "summed m": Case(
        gfa.FiniteDirichlet, lambda x: dict(m=1 + pm.Poisson.dist(200 * x), alpha=-0.3)
    ),
    "own Gibbs V": Case(gfa.GibbsPartition, lambda x: dict(log_v=pitman_yor_log_v(x, 3), alpha=x)),
}
every_case = pytest.mark.parametrize("case", CASES.values(), ids=CASES)
# Compiling takes seconds for each case, so by default one case of each kind stands for all.
BY_DEFAULT = ("buffet", "Poisson-Kingman")
compiled_cases = pytest.mark.parametrize(
    "case", [slow_unless(name in BY_DEFAULT, case, id=name) for name, case in CASES.items()]
)
both_kinds = pytest.mark.parametrize(
    "case", [CASES["buffet"], CASES["Poisson-Kingman"]], ids=["Z", "P"]
)
OPTIONS = dict(random_seed=1, progressbar=False)


@compiled_cases
@pytest.mark.parametrize("sampler", ["nutpie", "pymc", "numpyro"])
def test_nuts_finds_the_exact_posterior(case, sampler):
    # Spawned chains get the model by pickle, as they do on macOS and Windows.
    options = OPTIONS | ({"mp_ctx": "spawn"} if sampler == "pymc" else {})
    with case.model():
        idata = pm.sample(600, tune=300, chains=2, cores=2, nuts_sampler=sampler, **options)
    case.check(idata.posterior["x"])
    assert idata.sample_stats["diverging"].sum() == 0
    assert (idata.observed_data["Z"] == case.data.to_array()).all()


@both_kinds
def test_smc_finds_the_exact_posterior_and_it_saves(case, tmp_path):
    with case.model():
        posterior = gfa.Posterior(pm.sample_smc(800, chains=2, cores=1, **OPTIONS))
    posterior.save(tmp_path / "fit.nc")
    case.check(gfa.Posterior.load(tmp_path / "fit.nc").idata.posterior["x"])


@both_kinds
def test_advi_comes_close(case):
    with case.model():
        fit = pm.fit(8000, obj_optimizer=pm.adam(learning_rate=0.005), **OPTIONS)
        case.check(fit.sample(2000, random_seed=1).posterior["x"], slack=0.4)


@compiled_cases
def test_map_is_the_mode_and_the_hessian_is_the_curvature(case):
    with case.model() as model:
        fit = pm.find_MAP(progressbar=False, return_inferencedata=True, jitter=False)
    mode = logit(fit.posterior["x"].item())
    logp = model.compile_logp(jacobian=False, mode=QUICK)
    low, middle, high = (logp({"x_logodds__": mode + step}) for step in (-0.002, 0, 0.002))
    assert middle > max(low, high)
    assert expit(mode) == pytest.approx(case.exact()[0], abs=case.exact()[1])
    hessian = model.compile_d2logp(jacobian=False, negate_output=False)({"x_logodds__": mode})
    assert hessian.item() == pytest.approx((low - 2 * middle + high) / 0.002**2, rel=1e-4)


@compiled_cases
def test_predictive_draws_have_dims_and_follow_the_parameter(case):
    with case.model(dims="frequency"):
        prior = pm.sample_prior_predictive(50, random_seed=1)
        trace = az.from_dict({"posterior": {"x": np.full((1, 400), 0.5)}})
        predictive = pm.sample_posterior_predictive(trace, **OPTIONS).posterior_predictive["Z"]
    assert prior.prior_predictive["Z"].sizes == {"chain": 1, "draw": 50, "frequency": case.data.n}
    direct = draw(case.family.dist(**case.keywords(0.5), n=case.data.n, size=400)).sum(axis=1)
    assert float(predictive.sum("frequency").mean()) == pytest.approx(
        direct.mean(), abs=direct.std() / 3
    )


@both_kinds
def test_log_likelihood_is_the_spectrums_logp(case):
    with case.model():
        trace = az.from_dict({"posterior": {"x": np.array([[0.4]])}})
        result = pm.compute_log_likelihood(trace, progressbar=False).log_likelihood["Z"].item()
    dist = case.family.dist(**case.keywords(0.4), n=case.data.n)
    assert result == pytest.approx(pm.logp(dist, case.data).eval(mode=QUICK))


def logp_at(model, x=0.2):
    return model.compile_logp(mode=QUICK)({"x_logodds__": x})


@compiled_cases
def test_observe_do_freeze_and_pickle_keep_the_density(case):
    expected = logp_at(model := case.model())
    free = case.model(observed=None, n=case.data.n)
    assert logp_at(pm.observe(free, {"Z": case.data.to_array()})) == pytest.approx(expected)
    assert logp_at(freeze_dims_and_data(model)) == pytest.approx(expected)
    assert logp_at(cloudpickle.loads(cloudpickle.dumps(model))) == pytest.approx(expected)
    fixed = case.family.dist(**case.keywords(0.3), n=case.data.n)
    done = pm.do(model, {"x": 0.3}).compile_logp(mode=QUICK)({})
    assert done == pytest.approx(pm.logp(fixed, case.data).eval(mode=QUICK))


@every_case
def test_model_graph_and_printing_name_the_family(case):
    model = case.model(dims="frequency")
    source = pm.model_to_graphviz(model).source
    assert "x -> Z" in source
    assert case.family.__name__ in source
    assert f"Z ~ {case.family.__name__}(" in model.str_repr()


@both_kinds
def test_variable_remembers_its_data(case):
    assert case.model()["Z"].tag.data is case.data


def data_model(case, data):
    with pm.Model() as model:
        case.family("Z", **case.keywords(pm.Beta("x", 2, 2)), observed=pm.Data("data", data))
    return model


OTHER_MATRIX, OTHER_BLOCKS = MATRIX[:25, :30], gfa.Spectrum.from_sizes([9, 4, 1, 1])


@pytest.mark.parametrize(
    ("name", "first", "second"),
    [
        ("buffet", MATRIX.toarray(), OTHER_MATRIX.toarray()),
        ("buffet", scipy.sparse.csr_matrix(MATRIX), scipy.sparse.csr_matrix(OTHER_MATRIX)),
        ("summed N", FEATURES, gfa.Spectrum.from_matrix(OTHER_MATRIX)),
        ("Poisson-Kingman", BLOCKS, OTHER_BLOCKS),
    ],
    ids=["dense", "sparse", "spectrum", "partition"],
)
def test_set_data_reaches_compiled_code_that_does_no_work_on_the_data(name, first, second):
    case, point = CASES[name], {"x_logodds__": 0.2}
    model = data_model(case, first)
    function = model.compile_logp()
    assert not any(isinstance(node.op, DataOp) for node in function.f.maker.fgraph.apply_nodes)
    assert function(point) == pytest.approx(logp_at(case.model(observed=first)))
    pm.set_data({"data": second}, model=model)
    assert function(point) == pytest.approx(logp_at(case.model(observed=second)))
    assert draw(model["Z"]).shape == (second.n if hasattr(second, "n") else second.shape[0],)


@pytest.mark.parametrize("sampler", ["nutpie", "numpyro"])
@pytest.mark.parametrize("convert", [scipy.sparse.csr_matrix.toarray, scipy.sparse.csr_matrix])
def test_sampling_after_set_data(sampler, convert):
    case = CASES["buffet"]
    with data_model(case, convert(scipy.sparse.csr_matrix(OTHER_MATRIX))):
        pm.set_data({"data": convert(scipy.sparse.csr_matrix(MATRIX))})
        idata = pm.sample(600, tune=300, chains=2, nuts_sampler=sampler, **OPTIONS)
    case.check(idata.posterior["x"])


def test_a_copy_of_a_model_follows_its_own_data():
    case = CASES["Poisson-Kingman"]
    original = data_model(case, BLOCKS)
    before = logp_at(original)
    for copy in (original.copy(), cloudpickle.loads(cloudpickle.dumps(original))):
        pm.set_data({"data": OTHER_BLOCKS}, model=copy)
        assert logp_at(copy) == pytest.approx(logp_at(case.model(observed=OTHER_BLOCKS)))
        assert logp_at(original) == before


def test_set_data_refuses_bad_data_and_keeps_the_old():
    model = data_model(CASES["buffet"], MATRIX.toarray())
    before = logp_at(model)
    with pytest.raises(ValueError, match="dosages"):
        pm.set_data({"data": 2 * MATRIX.toarray()}, model=model)
    assert logp_at(model) == before
    assert model["data"].get_value().max() == 1


def test_set_data_with_another_n_than_the_declared_one_is_an_error():
    with pm.Model() as model:
        gfa.Ewens("Z", 1.0, n=BLOCKS.n, observed=pm.Data("data", BLOCKS))
        pm.set_data({"data": OTHER_BLOCKS})
    with pytest.raises(ValueError, match="data's n is not that of Ewens"):
        model.compile_logp(mode=QUICK)({})


def test_nutpie_with_data_refuses_rather_than_going_stale():
    compiled_model = nutpie.compile_pymc_model(data_model(CASES["Poisson-Kingman"], BLOCKS))
    with pytest.raises(ValueError, match=r"not unique|rank"):
        compiled_model.with_data(data=OTHER_BLOCKS.to_array())


def test_data_made_from_two_containers_follows_both():
    with pm.Model() as model:
        matrix, rows = pm.Data("matrix", MATRIX.toarray()), pm.Data("rows", np.arange(40))
        gfa.IndianBuffet("Z", **CASES["buffet"].keywords(pm.Beta("x", 2, 2)), observed=matrix[rows])
    function = model.compile_logp()
    pm.set_data({"matrix": OTHER_MATRIX.toarray(), "rows": np.arange(25)}, model=model)
    expected = logp_at(CASES["buffet"].model(observed=OTHER_MATRIX))
    assert function({"x_logodds__": 0.2}) == pytest.approx(expected)


def test_hierarchy_of_variables_with_different_n():
    with pm.Model(coords={"cohort": ["small", "large"]}):
        alpha = pm.Beta("alpha", 2, 2)
        mu = pm.LogNormal("mu", pm.Normal("centre", 6, 2), 1, dims="cohort")
        for i, (n, mean) in enumerate([(30, 200), (5000, 9000)]):
            data = draw(gfa.IndianBuffet.dist(mu=mean, alpha=0.6, n=n), seed=i)
            gfa.IndianBuffet(f"Z{i}", mu=mu[i], alpha=alpha, observed=data)
        gfa.PitmanYor("P", alpha, 2, observed=draw(gfa.PitmanYor.dist(0.6, 2, n=700)))
        posterior = pm.sample(400, chains=2, **OPTIONS).posterior
    assert float(posterior["alpha"].mean()) == pytest.approx(0.6, abs=0.015)
    np.testing.assert_allclose(posterior["mu"].mean(["chain", "draw"]), [200, 9000], rtol=0.2)


@pytest.mark.parametrize("sampler", [pytest.param("nutpie", marks=pytest.mark.slow), "numpyro"])
def test_vector_parameters_with_a_list_of_spectra(sampler):
    truth = np.array([0.2, 0.7])
    draws = draw(gfa.IndianBuffet.dist(mu=3000, alpha=truth, n=100))
    with pm.Model(coords={"cohort": ["a", "b"], "frequency": np.arange(1, 101)}):
        gfa.IndianBuffet(
            "Z",
            mu=pm.LogNormal.dist(8, 1),
            alpha=pm.Beta("alpha", 1, 1, dims="cohort"),
            observed=[gfa.Spectrum.from_array(x) for x in draws],
            dims=("cohort", "frequency"),
        )
        idata = pm.sample(200, tune=200, chains=1, nuts_sampler=sampler, **OPTIONS)
        predictive = pm.sample_posterior_predictive(idata, **OPTIONS).posterior_predictive["Z"]
    np.testing.assert_allclose(idata.posterior["alpha"].mean(["chain", "draw"]), truth, atol=0.04)
    assert predictive.shape == (1, 200, 2, 100)


def test_a_named_discrete_n_is_sampled_beside_nuts():
    with pm.Model():
        N = pm.Poisson("N", 30)
        gfa.HomogeneousBernoulli("Z", N, 0.5, observed=np.ones((1, 10)))
        draws = pm.sample(3000, chains=1, **OPTIONS).posterior["N"]
    assert float(draws.mean()) == pytest.approx(10 + 15, abs=0.7)


def test_out_of_range_proposals_have_no_probability():
    with pm.Model() as model:
        gfa.PoissonKingman("Z", pm.Normal("a"), 1, observed=BLOCKS)
    assert model.compile_logp()({"a": 1.5}) == -np.inf
    with pytest.raises(pm.logprob.utils.ParameterValueError, match="0 < alpha < 1"):
        pytensor.function(model.value_vars, model.logp(), mode=QUICK)(1.5)


@every_case
def test_a_potential_on_the_probability_function_differs_by_a_constant(case):
    with pm.Model() as potential:
        dist = case.family.dist(**case.keywords(pm.Beta("x", 2, 2)), n=case.data.n)
        pm.Potential("Z", log_probability(dist, case.data))
    first, second = (logp_at(potential, x) - logp_at(case.model(), x) for x in (-0.5, 0.4))
    assert first == pytest.approx(second, abs=1e-8)


def test_a_potential_in_a_copy_of_a_model_follows_the_copys_data():
    def potential(container):
        with pm.Model() as model:
            data = container()
            dist = gfa.IndianBuffet.dist(3, pm.Beta("x", 2, 2), n=data.shape[0])
            pm.Potential("Z", gfa.log_efpf(dist, data))
        return model

    copy = potential(lambda: pm.Data("data", MATRIX.toarray())).copy()
    pm.set_data({"data": OTHER_MATRIX.toarray()}, model=copy)
    assert logp_at(copy) == pytest.approx(logp_at(potential(OTHER_MATRIX.toarray)))


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_jax_gives_the_same_gradient_by_either_kind_of_callback(backend, monkeypatch):
    monkeypatch.setattr("jax.default_backend", lambda: backend)
    model, point = CASES["summed N"].model(), {"x_logodds__": 0.2}
    expected = model.compile_dlogp(mode=QUICK)(point)
    np.testing.assert_allclose(model.compile_dlogp(mode="JAX")(point), expected, rtol=1e-9)
