"""Seconds that a user waits for a fit and for draws, on simulated data, once code is cached."""

import logging
import time
from functools import partial

import arviz as az
import numpy as np
import pymc as pm
import pytensor.tensor as pt
from common import COHORTS, buffet_model, cohort, seconds

import pymc_gibbsfa as gfa

MOST_FREQUENCIES_FOR_PLAIN = 50_000  # beyond this it takes many minutes


def fit(data: gfa.Spectrum, way: str) -> str:
    for _ in range(2):  # the first run fills the cache
        start = time.perf_counter()
        with buffet_model(data, way):
            idata = pm.sample(chains=4, random_seed=1, progressbar=False)
        elapsed = time.perf_counter() - start
    return f"{elapsed:.1f} s, ESS {az.ess(idata)['alpha'].item():,.0f}"


def fits() -> None:
    print("| n | k | plain PyMC | ours |")
    for n, k in COHORTS:
        data = cohort(n, k)
        plain = fit(data, "plain") if len(data.counts) < MOST_FREQUENCIES_FOR_PLAIN else "not run"
        print(f"| {n:,} | {k:,} | {plain} | {fit(data, 'ours')} |")


def draws() -> None:
    n = 10**6
    partitions = [
        gfa.PitmanYor.dist(0.6, 10, n=n),
        gfa.Ewens.dist(1e5, n=n),
        gfa.FiniteDirichlet.dist(1 + pm.Poisson.dist(1e4), -0.5, n=n),
        gfa.CouponCollector.dist(10**6, n=n),
        gfa.Gnedin.dist(0.1, n=n),
        gfa.NormalizedGeneralizedGamma.dist(0.8, 5, n=n),
        gfa.PoissonKingman.dist(0.8, 2, n=n),
        gfa.GibbsPartition.dist(
            lambda n, k: k * np.log(9) - pt.gammaln(9 + n) + pt.gammaln(9), 0, n=n
        ),
    ]
    print("| a million labels | seconds |")
    for dist in partitions:
        [elapsed] = seconds([partial(gfa.draw_labels, dist, random_seed=1)], rounds=3)
        print(f"| {dist.owner.op.name} | {elapsed:.2f} |")


if __name__ == "__main__":
    logging.getLogger("pymc").setLevel(logging.ERROR)
    fits()
    draws()
