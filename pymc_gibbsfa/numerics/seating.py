"""Draw partitions and matrices exactly, in linear time.

Gibbs partitions differ only in which items open a block. The ``open_*`` functions draw that,
as a boolean vector, and ``block_sizes`` seats the other items.
"""

import math
from collections.abc import Callable

import numba
import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.numerics.chebyshev import fit_table, look_up, sample_points
from pymc_gibbsfa.numerics.jit import jit
from pymc_gibbsfa.numerics.poisson_kingman import log_new_block_probabilities


@jit
def block_sizes(rng: Generator, opens: NDArray, alpha: float) -> NDArray:
    """An item that opens no block joins one of size j with weight j − α.

    From its opening on, a block and all the older ones together are a Pólya urn, for the items
    that no younger block takes.
    """
    starts = np.flatnonzero(opens)
    sizes, joiners = np.ones(len(starts), dtype=np.int64), len(opens) - len(starts)
    for older in range(len(starts) - 1, 0, -1):
        later = joiners - (starts[older] - older)
        if later:
            share = 1 / (older + 1)
            if alpha > -math.inf:
                share = rng.beta(1 - alpha, starts[older] - older * alpha)
            joined = rng.binomial(later, share)
            sizes[older] += joined
            joiners -= joined
    sizes[0] += joiners
    return sizes


@jit
def quadratic(coefficients: NDArray, x: float) -> float:
    """The constant term comes first."""
    return coefficients[0] + x * (coefficients[1] + x * coefficients[2])


@jit
def open_by_ratio(rng: Generator, n: int, in_blocks: NDArray, in_items: NDArray) -> NDArray:
    """After i items in k blocks, a block opens with probability in_blocks(k) / in_items(i)."""
    opens, k = np.ones(n, dtype=np.bool_), 1
    for i in range(1, n):
        opens[i] = rng.random() * quadratic(in_items, i) < quadratic(in_blocks, k)
        k += opens[i]
    return opens


@jit
def open_generalized_gamma(rng: Generator, n: int, alpha: float, beta: float) -> NDArray:
    """Two exponential clocks race for each item, and the winner's time adds to a latent mass."""
    opens, k, mass = np.ones(n, dtype=np.bool_), 1, beta + rng.standard_exponential()
    for i in range(1, n):
        new = rng.standard_exponential()
        old = mass * math.expm1(alpha * rng.standard_exponential() / (i - k * alpha))
        opens[i] = new < old
        mass += min(new, old)
        k += opens[i]
    return opens


def open_poisson_kingman(rng: Generator, n: int, alpha: float, s: float) -> NDArray:
    pieces = 1 + int(math.log(n / (1 - alpha)))
    nus = (1 - alpha) * np.exp(sample_points(pieces))
    table = fit_table(log_new_block_probabilities(alpha, s, nus.ravel()).reshape(nus.shape))
    return _open_by_table(rng, n, alpha, table)


@jit
def _open_by_table(rng: Generator, n: int, alpha: float, table: NDArray) -> NDArray:
    opens, k = np.ones(n, dtype=np.bool_), 1
    for i in range(1, n):
        opens[i] = -rng.standard_exponential() < look_up(table, math.log(k + (i - k) / (1 - alpha)))
        k += opens[i]
    return opens


def compile_opener(log_v: Callable) -> Callable[..., NDArray]:
    """``open(rng, n, *inputs)`` for a PyTensor function compiled as ``log_v(n, k, *inputs)``."""

    @numba.njit
    def open_by_weights(rng: Generator, n: int, *inputs: NDArray) -> NDArray:
        opens, k = np.ones(n, dtype=np.bool_), 1.0
        for i in range(1, n):
            now = log_v(np.array(float(i)), np.array(k), *inputs)[0].item()
            opened = log_v(np.array(i + 1.0), np.array(k + 1), *inputs)[0].item()
            if not opened - now < 1e-4:
                raise ValueError(
                    "log_v gives a new block a probability above 1, or NaN. "
                    "Test it with gfa.check_consistency."
                )
            opens[i] = -rng.standard_exponential() < opened - now
            k += opens[i]
        return opens

    return open_by_weights


@jit
def choose_carriers(rng: Generator, n: int, frequencies: NDArray) -> NDArray:
    """A uniform subset of the n individuals for each frequency, one after the other."""
    pool, carriers, filled = np.arange(n), np.empty(frequencies.sum(), dtype=np.int64), 0
    for frequency in frequencies:
        for i in range(frequency):  # a partial shuffle is uniform from any starting order
            other = i + int(rng.random() * (n - i))
            pool[i], pool[other] = pool[other], pool[i]
            carriers[filled + i] = pool[i]
        filled += frequency
    return carriers
