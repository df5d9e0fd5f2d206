"""Partitions into at most m blocks, whose weights are Dirichlet(|α|, …, |α|) or all equal."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pytensor.tensor as pt
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.base import is_whole
from pymc_gibbsfa.laws.partition_law import RationalPartitionLaw, or_singletons
from pymc_gibbsfa.laws.pitman_yor import PitmanYorLaw
from pymc_gibbsfa.numerics.elementary import xlog1py
from pymc_gibbsfa.numerics.gamma_ratios import log_rising
from pymc_gibbsfa.numerics.kernel import Tensor


@dataclass(frozen=True)
class CouponCollectorLaw(RationalPartitionLaw):
    m: Tensor

    alpha = -np.inf
    mixable = "m"
    whole = True

    def conditions(self) -> dict[str, Any]:
        return {"m to be a whole number from 1": (self.m >= 1) & is_whole(self.m)}

    def least_mixed_value(self) -> Tensor:
        return 1.0

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        edge = pt.isinf(self.m)
        m = pt.switch(edge | (self.m < k), k, self.m)
        log_v = log_rising(m - k + 1, k - 1) + self._log_seats(m, n, k)
        return or_singletons(edge, pt.switch(self.m < k, -np.inf, log_v), n, k)

    def _log_seats(self, m: Tensor, n: Tensor, k: Tensor) -> TensorVariable:
        """log V, less the number of ways to choose the blocks after the first."""
        return -(n - 1) * pt.log(m)

    def expected_blocks(self, n: Tensor) -> TensorVariable:
        return pt.switch(pt.isinf(self.m), n, -self.m * pt.expm1(xlog1py(n, -1 / self.m)))

    def opening_ratio(self) -> tuple[Tensor, ...]:
        return self.m, -1, 0, self.m, -1 / self.alpha, 0

    def richness(self) -> Tensor:
        return self.m


@dataclass(frozen=True)
class FiniteDirichletLaw(CouponCollectorLaw):
    alpha: Tensor

    def conditions(self) -> dict[str, Any]:
        statement = "-inf < alpha < 0 (PitmanYor covers alpha >= 0, and CouponCollector -inf)"
        return super().conditions() | {statement: (self.alpha < 0) & (self.alpha > -np.inf)}

    def _log_seats(self, m: Tensor, n: Tensor, k: Tensor) -> TensorVariable:
        return (k - 1) * pt.log(-self.alpha) - log_rising(1 - m * self.alpha, n - 1)

    def expected_blocks(self, n: Tensor) -> TensorVariable:
        return PitmanYorLaw(self.alpha, -self.m * self.alpha).expected_blocks(n)
