"""The best that plain PyMC offers for one Indian buffet: a term for each distinct frequency, and γ
integrated out. As a script, it fits a saved spectrum."""

import sys
from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import pytensor.tensor as pt


def likelihood(n: int, j: np.ndarray, counts: np.ndarray, alpha: Any, s: Any) -> Any:
    def log_rising(x: Any, d: Any) -> Any:
        return pt.gammaln(x + d) - pt.gammaln(x)

    k, theta = counts.sum(), s - alpha
    base = log_rising(theta + 1, n - 1)
    exposure = (pt.exp(log_rising(s, n) - base) - theta) / alpha
    features = pt.sum(counts * (pt.gammaln(j - alpha) + pt.gammaln(s + n - j)))
    each = base + pt.gammaln(1 - alpha) + pt.gammaln(s)
    return features - k * each - (k + 1) * pt.log(1e-3 + exposure)


if __name__ == "__main__":
    called, frequencies, counts = pd.read_csv(sys.argv[1], sep="\t", comment="#").to_numpy().T
    with pm.Model():
        priors = pm.Beta("alpha", 1, 1), pm.Gamma("s", 1, 0.1)
        pm.Potential("Z", likelihood(called[0], frequencies, counts, *priors))
        print(pm.sample(chains=4, random_seed=1, progressbar=False).posterior["alpha"].mean())
