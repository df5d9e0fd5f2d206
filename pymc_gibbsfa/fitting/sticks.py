"""Coordinates for the slopes in which a large data set's posterior is nearly straight."""

from typing import Any

import numpy as np
import pytensor.tensor as pt
from numpy.typing import NDArray
from pymc.logprob.transforms import Transform
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.numerics.linear import matvec


class StickBreaking(Transform):
    """From slopes to the log odds of all the rarer buffets against each one, in the data.

    The data fixes how many singletons the rarest buffets give together, and hardly how they share
    them. In slopes that is a curved ridge on which NUTS diverges. Here a rare buffet's coordinate
    moves features only between it and rarer ones.

    ``log_weights`` holds the log of what each buffet gives the data when all slopes are 0.
    """

    name = "sticks"

    def __init__(self, log_weights: NDArray) -> None:
        self.log_weights, self.steps = log_weights, len(log_weights) - 1

    def forward(self, value: TensorVariable, *inputs: Any) -> TensorVariable:
        logs = self.log_weights + from_zero(value, self.steps)
        rarer = pt.exp(logs[..., :0:-1]).cumsum(axis=-1)[..., ::-1]
        return pt.log(rarer) - logs[..., :-1]

    def backward(self, value: TensorVariable, *inputs: Any) -> TensorVariable:
        # A share is sigmoid(−u) of what is left, and the last buffet takes all that is left.
        following = matvec(np.eye(self.steps, k=1), -pt.softplus(value))
        return value + following - np.diff(self.log_weights)

    def log_jac_det(self, value: TensorVariable, *inputs: Any) -> TensorVariable:
        """The Jacobian is triangular, with ones on its diagonal."""
        return pt.zeros(tuple(value.shape)[:-1])


def from_zero(steps: TensorVariable, count: int) -> TensorVariable:
    """0, and then the running sums. A product compiles much faster than a join and a cumsum."""
    return matvec(np.tri(count + 1, count, -1), steps)
