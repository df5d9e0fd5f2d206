"""What is kept of the rows of a feature matrix."""

from dataclasses import dataclass

from numpy.typing import NDArray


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
    """

    features: NDArray
    singletons: NDArray
    names: NDArray | None = None
