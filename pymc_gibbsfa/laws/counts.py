"""Laws of the number of features, written to keep their digits when it is in the billions."""

import pytensor.tensor as pt
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.elementary import xlogy
from pymc_gibbsfa.numerics.gamma_ratios import log_rising
from pymc_gibbsfa.numerics.kernel import Tensor


def log_poisson(k: Tensor, mean: Tensor) -> TensorVariable:
    return xlogy(k, mean) - mean - pt.gammaln(k + 1)


def log_negative_binomial(k: Tensor, shape: Tensor, odds: Tensor) -> TensorVariable:
    """The mean is shape · odds."""
    coefficient = log_rising(shape, k) - pt.gammaln(k + 1)
    return coefficient + xlogy(k, odds / (1 + odds)) - shape * pt.log1p(odds)


def log_binomial(k: Tensor, trials: Tensor, log_failure: Tensor) -> TensorVariable:
    failures = pt.maximum(trials - k, 0)
    coefficient = log_rising(failures + 1, k) - pt.gammaln(k + 1)
    outcomes = xlogy(k, -pt.expm1(log_failure))
    outcomes += failures * pt.switch(pt.eq(failures, 0), 0.0, log_failure)
    return pt.switch(trials >= k, coefficient + outcomes, -float("inf"))


def draw_poisson_rate(
    rng: Generator, shape: NDArray, scale: NDArray, k: int, exposure: NDArray
) -> NDArray:
    """A gamma rate, given that Poisson(rate·exposure) came out as k."""
    return rng.gamma(shape + k, scale / (1 + scale * exposure))
