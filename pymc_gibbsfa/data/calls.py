"""Group features into strata by how many individuals are called at them."""

from collections import Counter, defaultdict
from typing import Self

import numpy as np
from numpy.typing import ArrayLike

from pymc_gibbsfa.data.spectrum import Spectrum

STRATUM_WIDTH = np.log(1.05)


class CallCounts:
    """A running count of features, in memory that does not grow with their number.

    The result does not depend on the order in which features arrive. The best called ones, which
    are usually complete, are a stratum of their own.
    """

    def __init__(self) -> None:
        self.most_called = 0
        # A feature is filed under its carriers or, if they are most of the called, under
        # carriers − called ≤ 0. Both ends of the spectrum then survive a stratum's common n.
        self._best: Counter[int] = Counter()
        self._bins: dict[int, Counter[int]] = defaultdict(Counter)
        self._called: Counter[int] = Counter()  # summed over the features of each bin

    def add(self, carriers: ArrayLike, called: ArrayLike) -> None:
        """Count features, from one entry for each. Those without a carrier are ignored."""
        carriers, called = np.broadcast_arrays(np.asarray(carriers), np.asarray(called))
        if ((carriers < 0) | (carriers > called)).any():
            raise ValueError("A feature's carriers must lie between 0 and the number called.")
        seen = carriers > 0
        carriers, called = carriers[seen].astype(np.int64), called[seen].astype(np.int64)
        self._raise_best(int(called.max(initial=0)))
        ends = np.where(2 * carriers > called, carriers - called, carriers)
        best = called == self.most_called
        self._best.update(_tabulate(ends[best]))
        ends, called = ends[~best], called[~best]
        bins = _bin(called)
        for index in np.unique(bins).tolist():
            self._bins[index].update(_tabulate(ends[bins == index]))
            self._called[index] += int(called[bins == index].sum())

    def __iadd__(self, other: Self) -> Self:
        self._raise_best(other.most_called)
        if other.most_called == self.most_called:
            self._best.update(other._best)
        else:
            self._file(other._best, other.most_called)
        for index, ends in other._bins.items():
            self._bins[index].update(ends)
        self._called.update(other._called)
        return self

    def spectrum(self, n: int, *, unit: str = "individuals") -> Spectrum:
        """Each stratum's n is the mean number called at its features."""
        parts = [(self._best, self.most_called or n)]
        parts += [(x, round(self._called[index] / x.total())) for index, x in self._bins.items()]
        strata = []
        for ends, size in parts:
            counts: Counter[int] = Counter()
            for end, count in ends.items():
                counts[end if end > 0 else size + end] += count
            strata.append(Spectrum(counts, size, unit=unit))
        return Spectrum.from_strata(strata, n)

    def _raise_best(self, called: int) -> None:
        if called > self.most_called:
            self._file(self._best, self.most_called)
            self._best, self.most_called = Counter(), called

    def _file(self, ends: Counter[int], called: int) -> None:
        if ends:
            self._bins[int(_bin(called))].update(ends)
            self._called[int(_bin(called))] += called * ends.total()


def spectrum_from_calls(
    carriers: ArrayLike, called: ArrayLike, n: int, *, unit: str = "individuals"
) -> Spectrum:
    """Data with missing calls, from the numbers of carriers and of called at each feature."""
    counts = CallCounts()
    counts.add(carriers, called)
    return counts.spectrum(n, unit=unit)


def _bin(called: ArrayLike) -> np.ndarray:
    return (np.log(called) / STRATUM_WIDTH).astype(np.int64)


def _tabulate(values: np.ndarray) -> dict[int, int]:
    distinct, counts = np.unique(values, return_counts=True)
    return dict(zip(distinct.tolist(), counts.tolist(), strict=True))
