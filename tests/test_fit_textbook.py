"""The textbook families through gfa.fit and gfa.maximum_likelihood. All data is simulated."""

import numpy as np
import pymc as pm
import pytest
from scipy import optimize

import pymc_gibbsfa as gfa
from pymc_gibbsfa.fitting.template import Template
from pymc_gibbsfa.fitting.textbook import PRIORS
from pymc_gibbsfa.numerics.precompute import evaluate
from tests.helpers import in_a_process_that_cannot_compile

TRUTHS = {
    gfa.IndianBuffet: {"gamma": 40, "alpha": 0.4, "theta": 3},
    gfa.BetaBernoulli: {"N": 900, "alpha": -0.5, "theta": 30},
    gfa.HomogeneousBernoulli: {"N": 700, "q": 0.004},
    gfa.StableBetaScaled: {"sigma": 0.4, "c": 1, "beta": 0.04},
    gfa.PitmanYor: {"alpha": 0.5, "theta": 10},
    gfa.Ewens: {"theta": 30},
    gfa.FiniteDirichlet: {"m": 120, "alpha": -1},
    gfa.CouponCollector: {"m": 300},
    gfa.Gnedin: {"gamma": 0.1},
    gfa.NormalizedGeneralizedGamma: {"alpha": 0.5, "beta": 8},
    gfa.PoissonKingman: {"alpha": 0.5, "s": 6},
}


def simulate(family, n=400):
    draw = pm.draw(family.dist(**TRUTHS[family], n=n), random_seed=1, mode="FAST_COMPILE")
    return gfa.Spectrum.from_array(draw, partition=family.is_partition)


@pytest.mark.parametrize("family", PRIORS, ids=lambda x: x.__name__)
def test_template_has_the_models_density_and_none_of_its_data(family):
    fingerprints = set()
    for n in (400, 70_000):
        model = gfa.build_model(simulate(family, n), family)
        logp, point = model.logp(), np.array(0.3)
        template = Template.of(model.value_vars, [logp])
        given = dict(zip(template.slots, template.values, strict=True))
        with np.errstate(all="ignore"):
            expected = evaluate(logp, dict.fromkeys(model.value_vars, point))
            found = evaluate(template.outputs[0], given | dict.fromkeys(template.inputs, point))
        assert np.isfinite(expected) and found == pytest.approx(expected, rel=1e-12)
        fingerprints.add(template.fingerprint())
    assert len(fingerprints) == 1


@pytest.mark.parametrize("family", [gfa.IndianBuffet, gfa.BetaBernoulli, gfa.PitmanYor])
def test_family_recovers_its_own_parameters(family):
    posterior = gfa.fit(simulate(family), family, random_seed=1, progressbar=False, cores=1)
    assert gfa.diagnose(posterior).converged
    draws, truth = posterior.idata["posterior"], TRUTHS[family]
    names = {name: name if name in draws else f"{name}_mean" for name in truth}
    for name, drawn in names.items():
        low, high = np.quantile(draws[drawn], [0.001, 0.999])
        assert low < truth[name] < high, name


def test_maximum_likelihood_is_the_maximum_of_the_eppf():
    data = simulate(gfa.PitmanYor)

    def cost(x):
        return -evaluate(gfa.log_eppf(gfa.PitmanYor.dist(*x, n=data.n), data))

    best = optimize.minimize(cost, [0.5, 10], method="Nelder-Mead", options={"xatol": 1e-4})
    estimate = gfa.maximum_likelihood(data)
    alpha, theta = (estimate.parameters[name] for name in ("alpha", "theta"))
    assert [alpha, theta] == pytest.approx(best.x, rel=1e-3)
    dist = gfa.PitmanYor.dist(alpha, theta, n=data.n)
    assert estimate.log_likelihood == pytest.approx(evaluate(pm.logp(dist, data)))
    chance = (theta + alpha * data.k) / (theta + data.n)
    assert estimate.plug_in.probability_new().values == pytest.approx(chance)


def test_maximum_likelihood_reaches_the_edge_of_the_range():
    data = simulate(gfa.FiniteDirichlet)
    found = gfa.maximum_likelihood(data, "pitman-yor").parameters
    assert found["alpha"] < 1e-6
    assert (found["theta"] / (found["theta"] + np.arange(data.n))).sum() == pytest.approx(data.k)


def test_a_later_process_finds_the_code_that_a_cached_sum_calls():
    counts = simulate(gfa.CouponCollector).counts
    call = f"gfa.maximum_likelihood(gfa.Spectrum.partition({counts}), 'CouponCollector')"
    expected = eval(call).parameters
    assert in_a_process_that_cannot_compile(f"{call}.parameters") == str(expected)
