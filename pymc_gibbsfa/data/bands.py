"""Count a spectrum's features in bands of frequencies."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pymc_gibbsfa.data.spectrum import Spectrum


def count_between(data: Spectrum, edges: ArrayLike) -> NDArray[np.int64]:
    """The features from each edge to below the next, along the last axis."""
    totals = np.append(0, data.multiplicities.cumsum())
    return np.diff(totals[np.searchsorted(data.frequencies, edges)])
