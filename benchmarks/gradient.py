"""Microseconds for a whole model's log density and gradient, on simulated data."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pymc as pm
from common import COHORTS, buffet_model, cohort, seconds
from families import FAMILIES, family_data, family_model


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
    for name in FAMILIES:
        models = [family_model(name, family_data(name, n)) for n in (100, 10**4, 10**7)]
        calls = [gradient(model) for model in [normal, *models]]
        unit, *times = 1e6 * seconds(calls)
        print(f"| {name} |", *[f"{t:.1f} ({t / unit:.1f}×) |" for t in times])


def main() -> None:
    against_plain_pymc()
    against_a_normal_model()
