"""What all samples of a file tell about how it was made, whichever of them are counted."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum


@dataclass
class Evidence:
    sums: Counter[str] = field(default_factory=Counter)
    octaves: NDArray = field(default_factory=lambda: np.zeros(64, np.int64))
    n: int = 0

    def add(self, carriers: NDArray, called: NDArray, n: int) -> None:
        self.add_frequencies(carriers, n)
        carriers, called = carriers[carriers > 0], called[carriers > 0]
        self.sums.update(
            missing=int((n - called).sum()),
            noncarriers=int((called - carriers).sum()),
            incomplete=int((called < n).sum()),
            only_carriers=int(((called < n) & (called == carriers)).sum()),
        )

    def add_frequencies(self, carriers: NDArray, n: int) -> None:
        self.octaves += np.bincount(np.frexp(carriers[carriers > 0] - 1)[1], minlength=64)
        self.n = max(self.n, n)

    def __iadd__(self, other: Self) -> Self:
        self.sums += other.sums
        self.octaves += other.octaves
        self.n = max(self.n, other.n)
        return self

    @property
    def looks_merged(self) -> bool:
        """In a merge of single-sample files, a sample is a carrier or has no call."""
        mostly_bare = 2 * self.sums["only_carriers"] > self.sums["incomplete"]
        return mostly_bare and 4 * self.sums["noncarriers"] < self.sums["missing"]

    @cached_property
    def spectrum(self) -> Spectrum | None:
        """With frequencies rounded up to powers of two, which is all that shows a filter."""
        counts: Counter[int] = Counter()
        for octave in np.flatnonzero(self.octaves).tolist():
            counts[min(2**octave, self.n)] += int(self.octaves[octave])
        return Spectrum(counts, self.n) if self.n > 0 else None
