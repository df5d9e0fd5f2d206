"""Refit on a subsample, forecast the rest, and compare with what the rest holds."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import xarray as xr
from numpy.random import Generator
from pymc.model.fgraph import clone_model

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.distributions.variable import with_other_data
from pymc_gibbsfa.posterior.source import Source

type Refit = Callable[[Spectrum, int], Any]  # from data and a seed to a Posterior


def backtest(
    rng: Generator, whole: Any, refit: Refit, fractions: Sequence[float], repeats: int, prob: float
) -> pd.DataFrame:
    data, rows = whole.data, []
    sizes = [round(fraction * data.n) for fraction in fractions]
    if not sizes or not all(0 < size < data.n for size in sizes) or repeats < 1:
        raise ValueError(
            f"A backtest needs at least one repeat, and fractions that leave some of the {data.n} "
            f"{data.unit} on each side; got {repeats} and {list(fractions)}."
        )
    for size in np.repeat(sizes, repeats).tolist():
        part = data.subsample(size, random_seed=rng)
        posterior = refit(part, int(rng.integers(2**31)))
        forecast = posterior.predict_new(data.n - size)
        lower, median, upper = np.quantile(forecast, [(1 - prob) / 2, 0.5, (1 + prob) / 2])
        # Forecasts are for complete calls, so both counts get back what missing calls hide.
        hidden = whole.predict_hidden().mean() - posterior.predict_hidden().mean()
        truth = max(data.k - part.k + round(float(hidden)), 0)
        rows.append(
            {
                "n": size,
                "additional": data.n - size,
                "truth": truth,
                "median": median,
                "lower": lower,
                "upper": upper,
                "error": (median + 1) / (truth + 1) - 1,
                "covered": bool(lower <= truth <= upper),
            }
        )
    return pd.DataFrame(rows)


def resample(source: Source, data: Spectrum, seed: int) -> tuple[xr.DataTree, pm.Model]:
    """The same model and as many draws, with other data in place of the source's."""
    original, name = source.draws.model, source.dist.name
    if source.dist not in original.observed_RVs or source.draws.batch:
        raise ValueError(
            "The data can be swapped only in a variable that observes one data set. Pass "
            "refit=lambda data, seed: ..., which fits your model and returns a Posterior."
        )
    model = clone_model(original)
    old = model[name]
    for register in (model.named_vars, model.named_vars_to_dims):
        register.pop(name, None)
    model.observed_RVs.remove(old)
    with model:
        with_other_data(name, old, data)
        sizes = source.draws.posterior.sizes
        idata = pm.sample(sizes["draw"], chains=sizes["chain"], random_seed=seed, quiet=True)
    return idata, model
