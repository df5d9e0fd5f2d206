"""Seconds and peak memory for very large n, on simulated data. Run one case per process."""

import argparse
import resource
import time

import numpy as np
import pymc as pm
import scipy.sparse

import pymc_gibbsfa as gfa


def matrix() -> None:
    """Build a model on a sparse matrix of 10⁷ × 10⁶, and compile its gradient."""
    rng, n, k = np.random.default_rng(1), 10**7, 10**6
    cells = rng.integers(n, size=3 * k), rng.integers(k, size=3 * k)
    data = scipy.sparse.csr_array((np.ones(3 * k, dtype=bool), cells), shape=(n, k))
    with pm.Model() as model:
        gfa.IndianBuffet("Z", pm.Gamma.dist(1, 1e-3), pm.Beta("alpha", 1, 1), observed=data)
    model.compile_dlogp()(model.initial_point())


def fit_partition(as_potential: bool) -> None:
    data = gfa.Spectrum.partition({j: 75_000_000 // j**3 for j in range(1, 400)})
    print(data)
    with pm.Model():
        alpha = pm.Beta("alpha", 1, 1)
        theta = pm.LogNormal("s", 10, 5) - alpha
        if as_potential:
            pm.Potential("Z", gfa.log_eppf(gfa.PitmanYor.dist(alpha, theta, n=data.n), data))
        else:
            gfa.PitmanYor("Z", alpha, theta, observed=data)
        pm.sample(random_seed=1, progressbar=False)


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("case", choices=["matrix", "observed", "potential"])
    case, start = parser.parse_args().case, time.perf_counter()
    if case == "matrix":
        matrix()
    else:
        fit_partition(as_potential=case == "potential")
    kilobytes = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss  # on Linux
    print(f"{time.perf_counter() - start:.1f} s, {kilobytes / 1e6:.2f} GB")
