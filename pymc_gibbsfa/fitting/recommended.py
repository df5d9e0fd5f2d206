"""The recommended model: a power law whose exponent drifts from common features to rare ones."""

from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from scipy.linalg import toeplitz

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.distributions.union import BuffetUnion
from pymc_gibbsfa.fitting.bins import Bins, clumping
from pymc_gibbsfa.fitting.ladder import Ladder
from pymc_gibbsfa.fitting.sticks import StickBreaking, from_zero
from pymc_gibbsfa.numerics.linear import matvec
from pymc_gibbsfa.posterior.allowances import StandIn

# A slope is a buffet's α, locally. Its prior is an autoregression from rung to rung, so the
# farther a forecast looks beyond the data, the less it knows.
FEATURE_SLOPE, PARTITION_SLOPE = 0.7, 0.2
SLOPE_SD = 0.6
SLOPE_MEMORY = 3.0  # rungs, over which the correlation falls to 1/e


def recommended_model(data: Spectrum) -> pm.Model:
    usual_slope = PARTITION_SLOPE if data.is_partition else FEATURE_SLOPE
    ladder, bins, clumps = Ladder.for_sample(data.n, usual_slope), Bins.of(data), clumping(data)
    weights, unit_rates = bins.trust(clumps), ladder.rates(data, bins)
    # The floor is for buffets that a cut spectrum does not show at all.
    sticks = StickBreaking(np.log((weights @ unit_rates + 1e-9) * ladder.gamma))
    coords = {"buffet": ladder.frequency, "step": ladder.frequency[1:], "bin": bins.edges[:-1]}

    with pm.Model(coords=coords, model=None) as model:
        pm.Data("alpha", ladder.alpha, dims="buffet")
        pm.Data("theta", ladder.theta, dims="buffet")
        rates = pm.Data("rates", unit_rates, dims=("bin", "buffet"))
        counts = pm.Data("counts", bins.counts, dims="bin")
        trust = pm.Data("trust", weights, dims="bin")

        slope = _slopes(usual_slope, sticks)
        shape = ladder.gamma * pt.exp(from_zero(slope, sticks.steps))
        # As the sum of trust × expected count, the level is independent of the slopes.
        level = pm.LogNormal("level", np.log(weights @ bins.counts + 0.5), 2)
        masses = level * shape / pt.sum(trust @ rates * shape)
        expected = matvec(rates, pm.Deterministic("gamma", masses, dims="buffet"))

        # Poisson log probabilities, less their largest values so that big counts keep their digits.
        fit = counts * pt.log(expected / pt.maximum(counts, 1)) + (counts - expected)
        pm.Potential("spectrum", pt.sum(trust * fit)).tag.stand_in = StandIn(data, _union, clumps)
    return model


def _slopes(usual: float, sticks: StickBreaking) -> Any:
    """A multivariate normal. PyMC's own logp solves a system, which compiles for seconds."""
    mean = np.full(sticks.steps, usual)
    covariance = SLOPE_SD**2 * toeplitz(np.exp(-np.arange(sticks.steps) / SLOPE_MEMORY))
    whiten = np.linalg.inv(np.linalg.cholesky(covariance))
    constant = np.log(np.diag(whiten) / np.sqrt(2 * np.pi)).sum()
    return pm.CustomDist(
        "slope",
        dist=lambda size: pm.MvNormal.dist(mean, covariance, size=size),
        logp=lambda x: constant - pt.sum(matvec(whiten, x - mean) ** 2, axis=-1) / 2,
        signature="->(step)",
        class_name="MvNormal",
        dims="step",
        default_transform=sticks,
    )


def _union(model: pm.Model, n: int) -> Any:
    return BuffetUnion.dist(model["gamma"], model["alpha"], model["theta"], n=n)
