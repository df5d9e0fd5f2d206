"""Microseconds for a whole model's log density and gradient, on simulated data."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pymc as pm
from common import COHORTS, buffet_model, cohort, seconds, simulate

import pymc_gibbsfa as gfa

# u is on (0, 1) and x is positive.
FAMILIES = {
    "PitmanYor": lambda u, x: dict(alpha=u, theta=x - u),
    "Ewens": lambda u, x: dict(theta=x),
    "FiniteDirichlet": lambda u, x: dict(m=1000, alpha=-u),
    "Gnedin": lambda u, x: dict(gamma=u),
    "NormalizedGeneralizedGamma": lambda u, x: dict(alpha=u, beta=x),
    "PoissonKingman": lambda u, x: dict(alpha=u, s=x),
    "FiniteDirichlet, m = 1 + Poisson": lambda u, x: dict(m=1 + pm.Poisson.dist(50 * x), alpha=-u),
    "BetaBernoulli, N negative binomial": lambda u, x: dict(
        N=pm.NegativeBinomial.dist(mu=1e4, alpha=2), alpha=-u, theta=u + x
    ),
    "IndianBuffet, gamma log-normal": lambda u, x: dict(
        gamma=pm.LogNormal.dist(3, 1), alpha=u, theta=x - u
    ),
}


def gradient(model: pm.Model) -> Callable:
    """The function that PyMC's NUTS calls, at u = ½ and x = 1."""
    function = model.logp_dlogp_function(ravel_inputs=True)
    return partial(function._pytensor_function, np.zeros(len(model.value_vars)))


def against_plain_pymc() -> None:
    print("| n | k | plain PyMC | ours | behind pm.Data | speed-up |")
    for n, k in COHORTS:
        data = cohort(n, k)
        calls = [gradient(buffet_model(data, way)) for way in ("plain", "ours", "pm.Data")]
        np.testing.assert_allclose(calls[1]()[1], calls[0]()[1], rtol=1e-4)
        plain, ours, shared = 1e6 * seconds(calls)
        print(
            f"| {n:,} | {k:,} | {plain:,.1f} | {ours:.1f} | {shared:.1f} | {plain / ours:,.1f}× |"
        )


def against_a_normal_model() -> None:
    with pm.Model() as normal:
        pm.Normal("y", pm.Normal("mean"), observed=0.3)
    print("| family | n = 100 | n = 10⁴ | n = 10⁷ | (in brackets, times a normal model) |")
    for name, keywords in FAMILIES.items():
        family, calls = getattr(gfa, name.split(",")[0]), [gradient(normal)]
        for n in (100, 10**4, 10**7):
            data = simulate(family.dist(**keywords(0.5, 1.0), n=n), partition=family.is_partition)
            with pm.Model() as model:
                family("Z", **keywords(pm.Beta("u", 1, 1), pm.LogNormal("x")), observed=data)
            calls.append(gradient(model))
        unit, *times = 1e6 * seconds(calls)
        print(f"| {name} |", *[f"{t:.1f} ({t / unit:.1f}×) |" for t in times])


if __name__ == "__main__":
    against_plain_pymc()
    against_a_normal_model()
