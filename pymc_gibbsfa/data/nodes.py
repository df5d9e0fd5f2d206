"""A fixed set of frequencies from which any smooth function of the frequency can be interpolated.

They depend on n alone, so sums over an individual's features can be gathered in one pass, before
the function is known.
"""

from functools import lru_cache
from itertools import pairwise

import numpy as np
import scipy.sparse
from numpy.polynomial.chebyshev import chebpts1, chebvander
from numpy.typing import ArrayLike, NDArray

POINTS = 10  # a logarithm is then right to 1e-8 on a block as long as its distance from the pole
_FROM_CHEBYSHEV = np.linalg.inv(chebvander(chebpts1(POINTS), POINTS - 1))


@lru_cache(maxsize=16)
def block_starts(n: int) -> NDArray[np.int64]:
    """1, …, n + 1: the bounds of blocks of frequencies that double in length from both ends."""
    powers = 2 ** np.arange((n // 2).bit_length())
    return np.unique(np.concatenate([[1, n + 1], powers, n + 1 - powers]))


@lru_cache(maxsize=16)
def frequency_nodes(n: int) -> NDArray[np.float64]:
    """Every frequency of a short block, and Chebyshev points on a long one, in rising order."""
    return np.concatenate(
        [
            np.arange(start, stop, dtype=float)
            if stop - start <= POINTS
            else start + (stop - 1 - start) * (chebpts1(POINTS) + 1) / 2
            for start, stop in pairwise(block_starts(n))
        ]
    )


def node_weights(n: int, frequencies: ArrayLike) -> scipy.sparse.csr_array:
    """The matrix W with h(frequencies) = W @ h(nodes). A frequency of 0 has an empty row."""
    frequencies, starts = np.asarray(frequencies, dtype=np.int64), block_starts(n)
    lengths = np.diff(starts)
    first_nodes = np.append(0, np.minimum(lengths, POINTS).cumsum())
    rows = np.flatnonzero(frequencies)
    block = np.searchsorted(starts, frequencies[rows], side="right") - 1
    offset, long = frequencies[rows] - starts[block], lengths[block] > POINTS
    basis = chebvander(2 * offset[long] / (lengths[block[long]] - 1) - 1, POINTS - 1)
    values = np.append(np.ones((~long).sum()), basis @ _FROM_CHEBYSHEV)
    columns = np.append(
        (first_nodes[block] + offset)[~long], first_nodes[block[long], None] + np.arange(POINTS)
    )
    rows = np.append(rows[~long], rows[long].repeat(POINTS))
    return scipy.sparse.csr_array((values, (rows, columns)), (len(frequencies), first_nodes[-1]))
