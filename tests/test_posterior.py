"""Finding the data in a user's model, labelling answers, and saving them."""

import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import arviz as az
import numpy as np
import pymc as pm
import pytest
import xarray as xr

import pymc_gibbsfa as gfa
from tests.families import FEATURES, PARTITIONS
from tests.helpers import as_idata, assert_same_law, posterior_at

ROWS = {row.name: row for row in FEATURES + PARTITIONS}
MATRIX = np.array([[1, 1, 0, 1], [1, 0, 0, 0], [1, 0, 1, 0]])
SPECTRA = [gfa.Spectrum({1: 2}, 3), gfa.Spectrum({1: 40, 3: 20}, 3)]


def small(name, **keywords):
    data = gfa.Spectrum.from_labels("abbccc") if ROWS[name].family.is_partition else MATRIX
    return posterior_at(ROWS[name], data, 40, **keywords)


def test_answers_are_labelled_in_the_order_asked_and_repeat():
    posterior = small("buffet")
    draws = posterior.predict_new([50, 0, 5, 50])
    assert draws.dims == ("chain", "draw", "additional")
    assert draws["additional"].attrs["units"] == "individuals"
    assert (draws[..., 1] == 0).all() and (draws[..., 2] <= draws[..., 0]).all()
    assert (draws[..., 0] == draws[..., 3]).all()
    xr.testing.assert_identical(draws, posterior.predict_new([50, 0, 5, 50]))
    assert posterior.predict_new(1e3).dims == ("chain", "draw")
    assert list(az.summary(posterior.predict_new([5, 9])).index) == [
        "new_features[5]",
        "new_features[9]",
    ]
    table = posterior.compare_estimators([5, 9])
    assert {"posterior", "chao", "good_toulmin"} < set(table["estimator"].values)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda x: x.predict_new(-1), "whole numbers"),
        (lambda x: x.predict_new(2.5), "whole numbers"),
        (lambda x: x.predict_new([np.nan]), "whole numbers"),
        (lambda x: x.predict_new(10**13), "whole numbers"),
        (lambda x: x.predict_new([]), "a vector of 1 to"),
        (lambda x: x.predict_new(5, exactly=1, at_most=2), "either exactly"),
        (lambda x: x.frequency(4), "from 1 to 3"),
        (lambda x: x.individuals_needed(coverage=1.0), "between 0 and 1"),
        (lambda x: x.individuals_needed(), "either new"),
    ],
)
def test_a_wrong_question_is_refused(call, message):
    with pytest.raises(ValueError, match=message):
        call(small("buffet"))


def test_unfit_data_is_refused_by_cause_unless_forced():
    data = gfa.Spectrum({2: 5}, 9)
    data.report = replace(data.report, obstacles=("rare variants were filtered out.",))
    with pytest.raises(ValueError, match="rare variants were filtered out"):
        posterior_at(ROWS["buffet"], data, 40).predict_new(5)
    assert posterior_at(ROWS["buffet"], data, 40, force=True).predict_new(50).max() > 0


def test_each_data_set_of_a_hierarchical_model_gets_its_own_answers():
    with pm.Model(coords={"population": ["north", "south"], "frequency": [1, 2, 3]}) as model:
        shape = pm.Exponential("shape", 1)
        gamma = pm.Gamma.dist(shape, 1e-3)
        gfa.IndianBuffet(
            "Z", gamma, 0.3, [1.0, 2.0], observed=SPECTRA, dims=["population", "frequency"]
        )
        gfa.Ewens("clones", 2 * shape, observed=gfa.Spectrum.from_labels("aab"))
    idata = as_idata(2000, shape=1.5)
    posteriors = gfa.Posterior.each(idata, model)
    assert list(posteriors) == [("Z", "north"), ("Z", "south"), "clones"]
    with pm.Model() as alone:
        gfa.IndianBuffet("Z", pm.Gamma.dist(1.5, 1e-3), 0.3, 2.0, observed=SPECTRA[1])
    expected = gfa.Posterior(idata, alone, random_seed=2).predict_new(9)
    assert_same_law(posteriors["Z", "south"].predict_new(9), expected)
    assert np.allclose(posteriors["clones"].probability_new(), 0.5)
    with pytest.raises(ValueError, match="var_name="):
        gfa.Posterior(idata, model)
    with pytest.raises(ValueError, match="group="):
        gfa.Posterior(idata, model, var_name="Z")


def test_a_summed_law_with_vector_parameters_is_drawn_for_each_data_set():
    def posterior(mu, observed, **keywords):
        with pm.Model() as model:
            N = pm.Binomial.dist(200, pm.Uniform("p") * mu)
            gfa.HomogeneousBernoulli("Z", N, 0.2, observed=observed)
        return gfa.Posterior(as_idata(1000, p=0.5), model, **keywords).predict_total()

    both = posterior(np.array([0.1, 1.0]), SPECTRA, group=1, random_seed=1)
    assert_same_law(both, posterior(1.0, SPECTRA[1], random_seed=2))


def test_data_is_found_behind_pm_data_observe_and_a_potential():
    idata, data = as_idata(40, gamma=2.0), gfa.Spectrum.from_matrix(MATRIX)
    with pm.Model() as held:
        gfa.IndianBuffet("Z", pm.Exponential("gamma", 1), observed=pm.Data("x", MATRIX))
    with pm.Model() as prior:
        gfa.IndianBuffet("Z", pm.Exponential("gamma", 1), n=3)
    with pm.Model() as potential:
        dist = gfa.IndianBuffet.dist(pm.Exponential("gamma", 1), n=3)
        pm.Potential("likelihood", gfa.log_efpf(dist, data))
    observed = pm.observe(prior, {"Z": data.to_array()})
    first, *others = (
        x.compute_log_likelihood()["log_likelihood"].to_dataset().to_dataarray().values
        for x in [
            gfa.Posterior(idata, held),
            gfa.Posterior(idata, observed, data=MATRIX),
            gfa.Posterior(idata, potential, dist=dist, data=MATRIX),
        ]
    )
    assert all(np.array_equal(first, other) for other in others)
    assert gfa.Posterior(idata, observed).data == data
    with pytest.raises(ValueError, match="not the data that Z observes"):
        gfa.Posterior(idata, observed, data=MATRIX[:, :2])
    with pytest.raises(ValueError, match="no draws of 'gamma'"):
        gfa.Posterior(as_idata(40, other=1.0), held)


def test_draws_for_other_data_are_refused():
    with pm.Model() as model:
        gfa.IndianBuffet("Z", pm.Exponential("gamma", 1), observed=pm.Data("x", SPECTRA[0]))
        idata = as_idata(40, gamma=2.0)
        idata["observed_data"] = xr.Dataset({"Z": ("j", SPECTRA[0].to_array())})
        pm.set_data({"x": SPECTRA[1]})
    with pytest.raises(ValueError, match="sampled with"):
        gfa.Posterior(idata, model)


@pytest.mark.parametrize("name", ROWS)
def test_a_saved_posterior_gives_the_same_answers(name, tmp_path, uncompiled):
    posterior = small(name)
    posterior.idata.attrs["settings"] = {"seed": None}
    posterior.save(tmp_path / "fit.nc")
    if own := "own" in name:
        with pytest.raises(ValueError, match="own V needs the model"):
            gfa.Posterior.load(tmp_path / "fit.nc")
    loaded = gfa.Posterior.load(tmp_path / "fit.nc", posterior.model if own else None)
    xr.testing.assert_identical(loaded.predict_new([3, 30]), posterior.predict_new([3, 30]))
    xr.testing.assert_identical(loaded.compute_log_likelihood(), posterior.compute_log_likelihood())


def test_the_first_format_opens_in_another_process():
    path = Path(__file__).parent / "reference" / "posterior_version_1.nc"
    code = (
        "import sys, pymc_gibbsfa as gfa; x = gfa.Posterior.load(sys.argv[1]);"
        "print(x.data.counts, x.data.individuals.singletons, x.probability_new().values.mean())"
    )
    output = subprocess.check_output([sys.executable, "-c", code, path], text=True)
    assert output.startswith("{1: 3, 3: 1} [2 0 1] 0.393469")  # 1 − exp(−γ/4)


def test_other_files_are_refused_by_cause(tmp_path):
    path = tmp_path / "fit.nc"
    small("buffet").save(path)
    path.write_bytes(path.read_bytes()[:2000])
    with pytest.raises(ValueError, match="not a whole netCDF"):
        gfa.Posterior.load(path)
    as_idata(4, x=1.0).to_netcdf(path)
    with pytest.raises(ValueError, match=r"not written by Posterior\.save"):
        gfa.Posterior.load(path)
