"""Effective samples a second, tuning included and compilation not."""

import time
from collections.abc import Callable, Sequence

import arviz as az
import numpy as np
import nutpie
import pymc as pm
from common import COHORTS, buffet_model, cohort, row
from families import FAMILIES, family_data, family_model

DRAWS = {"nutpie": 4000, "pymc": 1000}
MOST_SEEDS = 20


def runner(model: pm.Model, sampler: str) -> Callable[[int], tuple[float, float]]:
    """From a seed to the worst parameter's effective samples, and the seconds on one core."""
    settings = {"draws": DRAWS[sampler], "tune": 400, "chains": 2, "cores": 1}
    compiled = nutpie.compile_pymc_model(model) if sampler == "nutpie" else None

    def run(seed: int) -> tuple[float, float]:
        if compiled is None:
            idata = pm.sample(
                **settings, model=model, nuts_sampler=sampler, random_seed=seed, quiet=True
            )
            elapsed = idata.posterior.attrs["sampling_time"]
        else:
            start = time.perf_counter()
            idata = nutpie.sample(
                compiled, **settings, seed=seed, progress_bar=False, save_warmup=False
            )
            elapsed = time.perf_counter() - start
        sizes = az.ess(idata, var_names=[x.name for x in model.free_RVs])
        return min(x.item() for x in sizes.data_vars.values()), elapsed

    return run


def effective_rates(models: Sequence[pm.Model], sampler: str, seconds: float) -> np.ndarray:
    """The models take turns at one seed after another, since one run's rate is off by a fifth."""
    runs, totals = [runner(model, sampler) for model in models], np.zeros((len(models), 2))
    for seed in range(1, MOST_SEEDS + 1):
        totals += [run(seed) for run in runs]
        if totals[:, 1].sum() > seconds:
            break
    return totals[:, 0] / totals[:, 1]


def main() -> None:
    row("n", "k", "sampler", "plain PyMC", "ours", "ratio")
    for n, k in COHORTS[:3]:
        models = [buffet_model(cohort(n, k), way) for way in ("plain", "ours")]
        for sampler in DRAWS:
            plain, ours = effective_rates(models, sampler, seconds=60)
            rates = f"{plain:,.0f}", f"{ours:,.0f}", f"{ours / plain:.2f}×"
            row(f"{n:,}", f"{k:,}", sampler, *rates)
    row("family at n = 10⁴", *DRAWS)
    for name in FAMILIES:
        model = family_model(name, family_data(name, 10**4))
        row(name, *[f"{effective_rates([model], x, seconds=0)[0]:,.0f}" for x in DRAWS])
