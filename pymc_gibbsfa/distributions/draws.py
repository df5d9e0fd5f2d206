"""Whole matrices and label vectors. Given its spectrum, every arrangement is equally likely."""

from typing import Any

import numpy as np
import pandas as pd
import pymc as pm
import scipy.sparse
from numpy.typing import NDArray
from pytensor.tensor import TensorVariable

from pymc_gibbsfa.distributions.variable import member_of
from pymc_gibbsfa.numerics.seating import choose_carriers

MOST_CELLS = 2**30  # about 10 GB


def draw_matrix(dist: TensorVariable, *, random_seed: Any = None) -> scipy.sparse.csc_array:
    """Draw a binary matrix, individuals × features, exactly.

    Parameters
    ----------
    dist : TensorVariable
        A feature allocation with scalar parameters.
    random_seed : int or Generator, optional

    Returns
    -------
    scipy.sparse.csc_array of int8
        It has no empty column, and the columns are in random order.
    """
    rng = np.random.default_rng(random_seed)
    n, frequencies = _draw_frequencies(dist, rng, partition=False)
    rng.shuffle(frequencies)
    rows, starts = choose_carriers(rng, n, frequencies), np.append(0, frequencies.cumsum())
    matrix = scipy.sparse.csc_array(
        (np.ones(len(rows), np.int8), rows, starts), (n, len(frequencies))
    )
    matrix.sort_indices()
    return matrix


def draw_labels(dist: TensorVariable, *, random_seed: Any = None) -> NDArray[np.intp]:
    """Draw each item's block exactly, in time linear in n.

    Parameters
    ----------
    dist : TensorVariable
        A partition with scalar parameters.
    random_seed : int or Generator, optional

    Returns
    -------
    array of int
        Blocks are numbered from 0 in order of appearance.
    """
    rng = np.random.default_rng(random_seed)
    _, sizes = _draw_frequencies(dist, rng, partition=True)
    return pd.factorize(rng.permutation(np.repeat(np.arange(len(sizes)), sizes)))[0]


def _draw_frequencies(
    dist: TensorVariable, rng: np.random.Generator, *, partition: bool
) -> tuple[int, NDArray]:
    if member_of(dist, partition=partition).design is not None:
        raise ValueError("This draws a whole matrix, so it needs a .dist() without a cut.")
    if dist.ndim > 1:
        raise ValueError("This draws one data set, so the parameters must be scalars.")
    # The sampler is compiled already; compiling the graph around it would only add seconds.
    spectrum = pm.draw(dist, random_seed=rng, mode="FAST_COMPILE")
    frequencies = np.flatnonzero(spectrum) + 1
    counts = spectrum[frequencies - 1]
    if (cells := frequencies @ counts.astype(float)) > MOST_CELLS:
        raise ValueError(
            f"This draw has {cells:.3g} entries, and the limit is {MOST_CELLS:,}. "
            "pm.draw gives its spectrum at any size."
        )
    return len(spectrum), np.repeat(frequencies, counts)
