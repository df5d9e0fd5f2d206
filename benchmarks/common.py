"""Simulated data and a stopwatch."""

import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np
import pymc as pm
from plain import likelihood

import pymc_gibbsfa as gfa

# Individuals and expected features: a gene panel, 1000 Genomes, gnomAD v2's exomes, gnomAD v4.
COHORTS = [(300, 600), (2_504, 85_000_000), (125_748, 15_000_000), (800_000, 800_000_000)]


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
            pm.Potential("Z", likelihood(data.n, data.frequencies, data.multiplicities, alpha, s))
        else:
            observed = pm.Data("data", data) if way == "pm.Data" else data
            gfa.IndianBuffet("Z", pm.Gamma.dist(1, 1e-3), alpha, s - alpha, observed=observed)
    return model


def process_seconds(*arguments: Any, **environment: str) -> float:
    """The time of a whole Python process."""
    start, command = time.perf_counter(), [sys.executable, *map(str, arguments)]
    subprocess.run(command, check=True, capture_output=True, env=os.environ | environment)
    return time.perf_counter() - start


def row(*cells: Any) -> None:
    print("|", " | ".join(map(str, cells)), "|", flush=True)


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
