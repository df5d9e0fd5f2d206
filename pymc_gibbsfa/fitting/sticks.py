"""Coordinates for the slopes in which a large data set's posterior is nearly straight."""

from typing import Any

import pytensor.tensor as pt
from numpy.typing import NDArray
from pymc.logprob.transforms import Transform
from pytensor.tensor import TensorVariable


class StickBreaking(Transform):
    """From slopes to the log odds of all the rarer buffets against each one, in the data.

    The data fixes how many singletons the rarest buffets give together, and hardly how they share
    them. In slopes that is a curved ridge on which NUTS diverges. Here a rare buffet's coordinate
    moves features only between it and rarer ones.

    ``log_weights`` holds the log of what each buffet gives the data when all slopes are 0.
    """

    name = "sticks"

    def __init__(self, log_weights: NDArray) -> None:
        self.log_weights = log_weights

    def forward(self, value: TensorVariable, *inputs: Any) -> TensorVariable:
        logs = self.log_weights + from_zero(value)
        rarer = pt.exp(logs[..., :0:-1]).cumsum(axis=-1)[..., ::-1]
        return pt.log(rarer) - logs[..., :-1]

    def backward(self, value: TensorVariable, *inputs: Any) -> TensorVariable:
        # A share is sigmoid(−u) of what is left, and the last buffet takes all that is left.
        log_taken = -pt.softplus(value)
        following = pt.concatenate([log_taken[..., 1:], pt.zeros_like(value[..., :1])], axis=-1)
        return value + following - (self.log_weights[1:] - self.log_weights[:-1])

    def log_jac_det(self, value: TensorVariable, *inputs: Any) -> TensorVariable:
        """The Jacobian is triangular, with ones on its diagonal."""
        return pt.zeros_like(value).sum(axis=-1)


def from_zero(steps: TensorVariable) -> TensorVariable:
    """0, and then the running sums."""
    return pt.concatenate([pt.zeros_like(steps[..., :1]), steps.cumsum(axis=-1)], axis=-1)
