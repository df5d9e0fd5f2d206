"""Seconds for draws and for a posterior's answers, at 4,000 posterior draws."""

import tracemalloc
from functools import partial

import arviz as az
import numpy as np
import pymc as pm
import xarray as xr
from common import row, seconds
from families import FAMILIES, family_data, family_dist, family_model, family_of

import pymc_gibbsfa as gfa

N = 2504


def near_the_truth() -> xr.DataTree:
    noise = np.exp(0.01 * np.random.default_rng(1).normal(size=(2, 4, 1000)))
    return az.from_dict({"posterior": {"u": 0.5 * noise[0], "x": noise[1]}})


def main() -> None:
    idata = near_the_truth()
    horizons = [np.geomspace(1, top, 100).round() for top in (10, 10**4, 10**9)]
    row(
        "family",
        "Posterior",
        "to 10",
        "to 10⁴",
        "to 10⁹",
        "LOO",
        "its GB",
        "100 spectra",
        "one of 10⁶",
    )
    for name in FAMILIES:
        partition = family_of(name).is_partition
        draw_whole = gfa.draw_labels if partition else gfa.draw_matrix
        data = (
            family_data(name, N) if partition else draw_whole(family_dist(name, N), random_seed=1)
        )
        model = family_model(name, data)
        posterior, spectra = gfa.Posterior(idata, model), pm.compile([], model["Z"], random_seed=1)
        large = family_dist(name, 10**6)
        calls = [
            partial(gfa.Posterior, idata, model),
            *[partial(posterior.predict_new, x) for x in horizons],
            lambda spectra=spectra: [spectra() for _ in range(100)],
            partial(gfa.draw_labels, large) if partition else pm.compile([], large),
        ]
        times = [f"{x:.2f}" for x in seconds(calls, rounds=1)]
        row(name, *times[:4], *leave_one_out(idata, model), *times[4:])


def leave_one_out(idata: xr.DataTree, model: pm.Model) -> list[str]:
    if model["Z"].tag.data.largest:
        return ["", ""]

    def call() -> None:
        gfa.Posterior(idata, model).compute_log_likelihood()

    [elapsed] = seconds([call], rounds=1)
    tracemalloc.start()
    call()
    _, peak = tracemalloc.get_traced_memory()
    tracemalloc.stop()
    return [f"{elapsed:.2f}", f"{peak / 1e9:.2f}"]
