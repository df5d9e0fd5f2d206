"""Running sums over the features of each individual."""

from functools import lru_cache
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data.individuals import MOST_WEIGHTED, Individuals
from pymc_gibbsfa.data.nodes import frequency_nodes, node_weights
from pymc_gibbsfa.readers.genotypes.counters import Counts
from pymc_gibbsfa.readers.genotypes.kernels import bits

# Weights are summed as whole numbers, so the result is the same however the work was split.
# This leaves room for 10⁸ features in one individual, and rounds each by 10⁻¹¹.
SCALE = 2**35


class IndividualSums:
    def __init__(self, n: int) -> None:
        self.n = n
        self.totals = np.zeros((3, n + 1), np.int64)
        nodes = len(frequency_nodes(n)) if n <= MOST_WEIGHTED else 0
        self.weights = np.zeros((n + 1) * nodes, np.int64)

    def add(self, counts: Counts, places: NDArray) -> None:
        assert counts.calls and counts.members
        calls, (mask, slots, _) = counts.calls, counts.members
        # In order of frequency, one block of weights stays in the cache.
        places = places[np.argsort(counts.carriers[places].astype(np.uint16), kind="stable")]
        features = calls.carried, calls.called, places, counts.carriers, counts.called
        bits.add_individuals(*features, mask, slots, _table(self.n), self.totals, self.weights)

    def __iadd__(self, other: Self) -> Self:
        self.totals += other.totals
        self.weights += other.weights
        return self

    def summary(self, names: list[str], k: int) -> Individuals:
        features, singletons, uncalled = self.totals[:, :-1] - self.totals[:, -1:]
        weights, slots = None, self.n + 1
        if self.n <= MOST_WEIGHTED:
            bounds = np.append(np.unique(_table(self.n)[1:, 0]) * slots, len(self.weights))
            sums = np.hstack([self.weights[a:b].reshape(slots, -1) for a, b in pairwise(bounds)])
            weights = (sums[:-1] - sums[-1]) / SCALE
        call_rate = 1 - uncalled / k if uncalled.any() else None
        return Individuals(features, singletons, np.array(names), weights, call_rate)


@lru_cache(maxsize=64)
def _table(n: int) -> NDArray[np.int64]:
    """For each frequency: its first node, its number of nodes, and their weights."""
    table = np.zeros((n + 1 if n <= MOST_WEIGHTED else 0, 2 + bits.POINTS), np.int64)
    if len(table):
        weights = node_weights(n, np.arange(n + 1)).tocoo()
        first = np.searchsorted(weights.row, weights.row)
        table[weights.row, 0] = weights.col[first]
        table[:, 1] = np.bincount(weights.row)
        table[weights.row, 2 + weights.col - weights.col[first]] = np.rint(weights.data * SCALE)
    return table
