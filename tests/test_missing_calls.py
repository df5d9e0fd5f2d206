"""Missing calls barely move a forecast."""

import runpy
from pathlib import Path

import arviz as az
import numpy as np
import pymc as pm
import pytest

import pymc_gibbsfa as gfa

BENCHMARK = runpy.run_path(str(Path(__file__).parent.parent / "benchmarks" / "missing_calls.py"))


def forecast(data):
    """At the mode, since so many variants leave the posterior little width."""
    model = BENCHMARK["buffet_model"](data)
    mode = pm.find_MAP(model=model, jitter=False, return_inferencedata=True, progressbar=False)
    draws = {x: np.full((1, 300), mode.posterior[x].item()) for x in ["alpha", "s", "mu"]}
    idata = az.from_dict({"posterior": draws})
    return gfa.Posterior(idata, model).predict_new(data.n).mean().item()


def test_doubling_is_forecast_within_three_percent_of_the_complete_data(tmp_path, uncompiled):
    complete, masked = BENCHMARK["write_cohort"](tmp_path, n=500, k=12_000, seed=0)
    target = forecast(gfa.read(complete))
    for path in masked.values():
        assert forecast(gfa.read(path)) == pytest.approx(target, rel=0.03)
    assert forecast(gfa.read(path, missing="absent")) < 0.95 * target
