"""A Gibbs partition with a user's own V."""

from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.laws.partition_law import PartitionLaw
from pymc_gibbsfa.laws.user_weights import UserWeights
from pymc_gibbsfa.numerics.kernel import Tensor


class GibbsPartitionLaw(PartitionLaw):
    has_limits = False

    def __init__(self, log_v: UserWeights, alpha: Tensor, *inputs: Tensor) -> None:
        self.log_v, self.alpha, self.inputs = log_v, alpha, inputs

    def conditions(self) -> dict[str, Any]:
        return {"alpha < 1": self.alpha < 1}

    def log_weight(self, n: Tensor, k: Tensor) -> TensorVariable:
        return self.log_v(n, k, self.inputs)

    def draw_openings(self, rng: Generator, n: int) -> NDArray[np.bool_]:
        return self.log_v.opener(rng, n, *self.log_v.as_arrays(self.inputs))
