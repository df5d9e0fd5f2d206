"""A spectrum in log-spaced bins, and how far each bin's count is to be trusted."""

from dataclasses import dataclass
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.bands import count_between
from pymc_gibbsfa.data.obstacles import lowest_trusted

WIDENING = 1.4  # from the start of one bin to that of the next
NODES = 16  # a bin with more frequencies than this is integrated
MISFIT = 0.002  # relative error, for each carrier
MOST_CARRIERS = 30  # beyond this frequency, trust falls no further


@dataclass(frozen=True)
class Bins:
    """Bin b holds the frequencies from ``edges[b]`` to below ``edges[b + 1]``."""

    edges: NDArray
    counts: NDArray

    @classmethod
    def of(cls, data: Spectrum) -> "Bins":
        largest, edges = min(data.largest or data.n, data.strata[-1].n), [lowest_trusted(data)]
        while edges[-1] <= largest:
            edges.append(min(max(edges[-1] + 1, int(edges[-1] * WIDENING)), largest + 1))
        counts = count_between(data, edges)
        return cls(np.array(edges), counts.astype(float))

    def rule(self, n: int) -> tuple[NDArray, NDArray]:
        """Frequencies up to n, and bins × frequencies weights that sum a smooth function."""
        points, shares = np.polynomial.legendre.leggauss(NODES)
        nodes, weights = [], []
        for start, end in pairwise(np.minimum(self.edges, n + 1)):
            half = (end - start) / 2
            is_wide = end - start > NODES
            nodes.append(start - 0.5 + half * (1 + points) if is_wide else np.arange(start, end))
            weights.append(half * shares if is_wide else np.ones(end - start))
        matrix = np.eye(len(nodes)).repeat([len(x) for x in nodes], axis=1)
        return np.minimum(np.concatenate(nodes), n) * 1.0, matrix * np.concatenate(weights)

    def trust(self, clumping: float) -> NDArray:
        """A Poisson count's variance over that of each bin.

        Linked features share their carriers and no smooth curve is exact. Both matter more as
        the frequency rises, so the rare end decides the fit, as it decides the forecast.
        """
        carriers = np.minimum(self.edges[:-1], MOST_CARRIERS)
        return 1 / (clumping * carriers + (MISFIT * carriers) ** 2 * self.counts)


def clumping(data: Spectrum) -> float:
    """The variance of a count of rare features over its mean: 1 if they arrive one by one."""
    if data.is_partition:
        return 1.0  # an item is in one block
    if data.individuals is None or data.n == 1 or 1 not in data.counts:
        return max(_roughness(data), 1.0)
    singletons = data.individuals.singletons
    return max(float(singletons.var(ddof=1) / singletons.mean()), 1.0)


def _roughness(data: Spectrum) -> float:
    """Without rows, clumps still show as a jagged spectrum. Its differences measure that."""
    # Frequencies 1 and 2 bend too sharply, and so does the end where everyone is a carrier.
    last = min(data.largest or data.n, data.strata[-1].n - 1, MOST_CARRIERS)
    frequencies, difference = np.arange(3, last + 1), np.array([1, -3, 3, -1])
    if len(frequencies) <= len(difference):
        return 1.0
    rare = data.frequencies <= last
    counts = np.bincount(data.frequencies[rare], data.multiplicities[rare], last + 1)[3:]
    levelling = frequencies**1.5  # undoes most of a typical spectrum's fall
    squares = np.convolve(counts * levelling, difference, "valid") ** 2
    variances = np.convolve(counts * levelling**2, difference**2, "valid")
    return (
        float((squares[variances > 0] / variances[variances > 0]).mean()) if counts.any() else 1.0
    )
