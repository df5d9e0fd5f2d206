"""Simulated data and a stopwatch."""

import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt

import pymc_gibbsfa as gfa

# Individuals and expected features, from a gene panel to a biobank.
COHORTS = [(300, 600), (3_000, 20_000), (200_000, 2_000_000), (800_000, 800_000_000)]


def simulate(dist: Any, *, partition: bool = False) -> gfa.Spectrum:
    spectrum = pm.draw(dist, random_seed=1, mode="FAST_COMPILE")
    return gfa.Spectrum.from_array(spectrum, partition=partition)


def cohort(n: int, k: int) -> gfa.Spectrum:
    return simulate(gfa.IndianBuffet.dist(mu=k, alpha=0.6, theta=0.2, n=n))


def buffet_model(data: gfa.Spectrum, way: str) -> pm.Model:
    """The same posterior three ways: "plain" PyMC, "ours", and ours behind "pm.Data"."""
    with pm.Model() as model:
        alpha, s = pm.Beta("alpha", 1, 1), pm.Gamma("s", 1, 0.1)
        if way == "plain":
            pm.Potential("Z", plain_likelihood(data, alpha, s, rate=1e-3))
        else:
            observed = pm.Data("data", data) if way == "pm.Data" else data
            gfa.IndianBuffet("Z", pm.Gamma.dist(1, 1e-3), alpha, s - alpha, observed=observed)
    return model


def plain_likelihood(data: gfa.Spectrum, alpha: Any, s: Any, rate: float) -> Any:
    """The best that plain PyMC offers: one term per distinct frequency, γ integrated out."""

    def log_rising(x: Any, d: Any) -> Any:
        return pt.gammaln(x + d) - pt.gammaln(x)

    n, j, theta = data.n, data.frequencies, s - alpha
    base = log_rising(theta + 1, n - 1)
    exposure = (pt.exp(log_rising(s, n) - base) - theta) / alpha
    features = pt.sum(data.multiplicities * (pt.gammaln(j - alpha) + pt.gammaln(s + n - j)))
    each = base + pt.gammaln(1 - alpha) + pt.gammaln(s)
    return features - data.k * each - (data.k + 1) * pt.log(rate + exposure)


def seconds(calls: Sequence[Callable[[], Any]], rounds: int = 5) -> np.ndarray:
    """The best time of each call. They take turns, so that a busy machine slows all alike."""

    def once(call: Callable[[], Any]) -> float:
        start, count = time.perf_counter(), 0
        while (elapsed := time.perf_counter() - start) < 0.05:
            call()
            count += 1
        return elapsed / count

    for call in calls:
        call()
    return np.min([[once(call) for call in calls] for _ in range(rounds)], axis=0)
