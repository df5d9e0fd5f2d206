"""Errors of gfa.fit and of other estimators on simulated cohorts and communities. Needs msprime.

Each data set is fitted on a twentieth and on a fifth, and the rest is forecast. The error is the
mean of |log((forecast + 1) / (truth + 1))|, in percent.
"""

from collections.abc import Callable, Iterator
from functools import partial
from typing import Any

import msprime
import numpy as np
import pandas as pd

import pymc_gibbsfa as gfa

REPEATS, SHARES = 10, (0.05, 0.2)
INDIVIDUALS, BASES, ITEMS = 2000, 300_000, 50_000
PEERS = ["chao", "jackknife2", "jackknife4", "good_toulmin"]


def growth(rate: float, generations: int) -> msprime.Demography:
    demography = msprime.Demography()
    demography.add_population(initial_size=1e4 * np.exp(rate * generations), growth_rate=rate)
    demography.add_population_parameters_change(generations, initial_size=1e4, growth_rate=0)
    return demography


def region(demography: msprime.Demography, seed: int) -> np.ndarray:
    """Individuals × variants, with linkage."""
    demes = demography.num_populations
    ancestry = msprime.sim_ancestry(
        dict.fromkeys(range(demes), INDIVIDUALS // demes),
        demography=demography,
        sequence_length=BASES,
        recombination_rate=1e-8,
        random_seed=seed,
    )
    alleles = msprime.sim_mutations(ancestry, 1.3e-8, random_seed=seed).genotype_matrix() > 0
    return np.random.default_rng(seed).permutation((alleles[:, ::2] | alleles[:, 1::2]).T)


def lognormal_community(seed: int) -> np.ndarray:
    rng = np.random.default_rng(seed)
    weights = rng.lognormal(0, 2, 2000)
    return rng.choice(len(weights), ITEMS, p=weights / weights.sum())


SCENARIOS: dict[str, Callable[[int], np.ndarray]] = {
    "constant size": partial(region, growth(0, 1)),
    "slow growth": partial(region, growth(0.01, 400)),
    "fast growth": partial(region, growth(0.03, 150)),
    "four islands": partial(region, msprime.Demography.island_model([5000] * 4, 1e-4)),
    "lognormal abundances": lognormal_community,
    "Zipf abundances": lambda seed: np.random.default_rng(seed).zipf(1.5, ITEMS),
}


def scores(sample: np.ndarray, seed: int) -> Iterator[dict[str, Any]]:
    count = gfa.Spectrum.from_labels if sample.ndim == 1 else gfa.Spectrum.from_matrix
    whole = count(sample)
    for share in SHARES:
        part = count(sample[: round(share * whole.n)])
        additional, truth = whole.n - part.n, whole.k - part.k
        posterior = gfa.fit(part, random_seed=seed, progressbar=False, cores=1)
        low, median, high = np.quantile(posterior.predict_new(additional), [0.05, 0.5, 0.95])
        peers = gfa.classical_estimates(part, [additional])["new"].sel(estimator=PEERS)
        forecasts = {
            "gfa.fit": median,
            "one family": gfa.maximum_likelihood(part).plug_in.predict_new(additional).median(),
            **dict(zip(PEERS, peers.values.ravel(), strict=True)),
        }
        errors = {
            x: abs(np.log1p(max(float(y), 0)) - np.log1p(truth)) for x, y in forecasts.items()
        }
        yield errors | {"covered": low <= truth <= high}


if __name__ == "__main__":
    table = {
        name: pd.DataFrame(
            row for seed in range(1, REPEATS + 1) for row in scores(simulate(seed), seed)
        ).mean()
        for name, simulate in SCENARIOS.items()
    }
    print((100 * pd.DataFrame(table).T).round(1).to_string())
