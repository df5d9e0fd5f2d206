"""What is kept of the rows of a feature matrix."""

from dataclasses import dataclass

from numpy.typing import NDArray

MOST_WEIGHTED = 100_000  # individuals; their leave-one-out draws alone would take 3 GB


@dataclass(frozen=True, eq=False)
class Individuals:
    """One entry for each individual, in the order of the rows.

    Attributes
    ----------
    features : array of int
        The number of features that the individual carries.
    singletons : array of int
        The number of features that no other individual carries.
    names : array or None
        Sample names, where the data has them.
    weights : array or None
        Individuals × ``frequency_nodes(n)``: the sum of ``node_weights`` over the features that
        the individual carries. Where calls are missing, a feature that most of the called carry
        counts the uncalled as carriers too. None beyond ``MOST_WEIGHTED`` individuals.
    call_rate : array or None
        The share of the features at which the individual is called. None if no call is missing.
    """

    features: NDArray
    singletons: NDArray
    names: NDArray | None = None
    weights: NDArray | None = None
    call_rate: NDArray | None = None
