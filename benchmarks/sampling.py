"""Effective samples a second, tuning included and compilation not."""

import time

import arviz as az
import nutpie
import pymc as pm
from common import COHORTS, buffet_model, cohort, row
from families import FAMILIES, family_data, family_model

DRAWS = {"nutpie": 4000, "pymc": 1000}


def effective_rate(model: pm.Model, sampler: str, draws: int) -> float:
    """For the worst parameter, on one core."""
    settings = {"draws": draws, "tune": 400, "chains": 2, "cores": 1}
    if sampler == "nutpie":
        compiled, start = nutpie.compile_pymc_model(model), time.perf_counter()
        idata = nutpie.sample(compiled, **settings, seed=1, progress_bar=False, save_warmup=False)
        elapsed = time.perf_counter() - start
    else:
        idata = pm.sample(**settings, model=model, nuts_sampler="pymc", random_seed=1, quiet=True)
        elapsed = idata.posterior.attrs["sampling_time"]
    sizes = az.ess(idata, var_names=[x.name for x in model.free_RVs])
    return min(x.item() for x in sizes.data_vars.values()) / elapsed


def main() -> None:
    row("n", "k", "sampler", "plain PyMC", "ours", "ratio")
    for n, k in COHORTS[:3]:
        data = cohort(n, k)
        for sampler, draws in DRAWS.items():
            plain, ours = (
                effective_rate(buffet_model(data, x), sampler, draws) for x in ("plain", "ours")
            )
            row(
                f"{n:,}", f"{k:,}", sampler, f"{plain:,.0f}", f"{ours:,.0f}", f"{ours / plain:.1f}×"
            )
    row("family at n = 10⁴", *DRAWS)
    for name in FAMILIES:
        model = family_model(name, family_data(name, 10**4))
        row(name, *[f"{effective_rate(model, *x):,.0f}" for x in DRAWS.items()])
