"""The prior law of the number of blocks."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pytensor.tensor as pt
from numpy.typing import ArrayLike, NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.distributions.checks import known_sample_size
from pymc_gibbsfa.distributions.variable import member_of
from pymc_gibbsfa.laws.partition_law import PartitionLaw
from pymc_gibbsfa.numerics.functions import quick_function
from pymc_gibbsfa.numerics.precompute import evaluate
from pymc_gibbsfa.numerics.stirling_numbers import log_stirling_numbers

MOST_STEPS = 2e10  # n times the largest k that is needed
FIRST_STRETCH = 1024


class BlockCountPrior:
    """The law of K_n, from P(K_n = k) = V_{n,k} times a generalized Stirling number."""

    def __init__(self, dist: TensorVariable) -> None:
        self._member = member_of(dist, partition=True)
        self.n = known_sample_size(dist, self._member)
        law = self._member.law
        assert isinstance(law, PartitionLaw)
        self._law, self._log_pmf = law, np.array([-np.inf])

    def logpmf(self, k: ArrayLike) -> NDArray:
        """log P(K_n = k), which keeps its digits far into the tails."""
        k = np.asarray(k)
        possible = (k >= 1) & (k <= self.n) & (k == np.floor(k))
        index = np.where(possible, k, 0).astype(int)
        return self._up_to(index.max(initial=1))[index]

    def pmf(self, k: ArrayLike) -> NDArray:
        """P(K_n = k)."""
        return np.exp(self.logpmf(k))

    def mean(self) -> float:
        """The expected number of blocks."""
        closed = self._law.expected_blocks(self.n) if self._member.mixed is None else None
        if closed is None:
            return float(self._bulk @ np.arange(len(self._bulk)))
        with np.errstate(all="ignore"):
            return float(evaluate(closed))

    def quantile(self, q: ArrayLike) -> NDArray:
        """The least k with P(K_n ≤ k) ≥ q."""
        if not np.all((np.asarray(q) > 0) & (np.asarray(q) < 1)):
            raise ValueError(f"Quantiles are between 0 and 1; got {q!r}.")
        return np.minimum(np.searchsorted(self._bulk.cumsum(), q), len(self._bulk) - 1)

    @cached_property
    def _bulk(self) -> NDArray:
        """The probabilities of 0, 1, … blocks, as far as they are above rounding."""
        # The logarithms are of size n·log n, so the total can miss 1 by that many epsilons.
        rounding = 1e-9 + 1e-14 * self.n * np.log(self.n)
        largest = FIRST_STRETCH
        while True:
            pmf = np.exp(self._up_to(min(largest, self.n)))
            missing = 1 - pmf.sum()
            if abs(missing) < rounding and (largest >= self.n or pmf[-1] < 1e-16):
                return pmf / pmf.sum()
            if largest >= self.n or not missing > -rounding:
                raise ValueError(
                    f"The probabilities of the numbers of blocks sum to {pmf.sum():.9g}. "
                    "Test V with gfa.check_consistency."
                )
            largest *= 2

    def _up_to(self, largest: int) -> NDArray:
        if largest >= len(self._log_pmf):
            if self.n * float(largest) > MOST_STEPS:
                raise ValueError(
                    f"The exact law for n={self.n:,} and up to {largest:,} blocks takes more than "
                    f"{MOST_STEPS:.0e} steps. Simulate it: pm.draw(dist, 100).sum(axis=-1)."
                )
            alpha = float(evaluate(pt.as_tensor(self._law.alpha)))
            log_v = self._log_v(np.arange(1.0, largest + 1))
            self._log_pmf = np.append(-np.inf, log_v + log_stirling_numbers(self.n, largest, alpha))
        return self._log_pmf

    @cached_property
    def _log_v(self) -> Callable[[NDArray], NDArray]:
        k = pt.dvector("k")
        return quick_function(self._member.log_weight(float(self.n), k), [k])


def block_count_prior(dist: TensorVariable) -> BlockCountPrior:
    """The exact prior law of the number of blocks among n items, for choosing priors.

    Parameters
    ----------
    dist : TensorVariable
        A partition whose parameters are numbers or an unnamed mixing law.

    Returns
    -------
    BlockCountPrior
        With ``pmf(k)``, ``logpmf(k)``, ``mean()`` and ``quantile(q)``.

    Examples
    --------
    >>> prior = block_count_prior(gfa.Ewens.dist(theta=1.2, n=500))
    >>> prior.mean(), prior.quantile([0.05, 0.95])  # doctest: +SKIP
    """
    return BlockCountPrior(dist)
