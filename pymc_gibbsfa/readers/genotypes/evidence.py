"""What all samples of a file tell about how it was made, whichever of them are counted."""

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum

STEPS = 64  # to an octave of frequencies; those up to 92 are then kept exactly
OCTAVES = 54


@dataclass
class Evidence:
    sums: Counter[str] = field(default_factory=Counter)
    histogram: NDArray = field(default_factory=lambda: np.zeros(STEPS * OCTAVES, np.int64))
    n: int = 0

    def add(self, carriers: NDArray, called: NDArray, positions: NDArray, n: int) -> None:
        self.add_frequencies(carriers, n)
        # Where alleles share a position, a carrier of one looks like a reference call at another.
        apart = np.diff(positions, prepend=-1, append=-1) != 0
        telling = apart[1:] & apart[:-1] & (carriers > 0)
        bare = telling & (called == carriers) & (2 * carriers <= n)
        self.sums.update(
            alleles=len(called),
            called=int(called.sum()),
            with_reference=int((telling & (called > carriers)).sum()),
            bare=int(bare.sum()),
            bare_singletons=int((bare & (carriers == 1)).sum()),
        )

    def add_frequencies(self, carriers: NDArray, n: int) -> None:
        steps = np.ceil(STEPS * np.log2(carriers[carriers > 0])).astype(int)
        self.histogram += np.bincount(steps, minlength=len(self.histogram))
        self.n = max(self.n, n)

    def __iadd__(self, other: Self) -> Self:
        self.sums += other.sums
        self.histogram += other.histogram
        self.n = max(self.n, other.n)
        return self

    @property
    def lacks_calls(self) -> bool:
        return self.sums["alleles"] > 0 and not self.sums["called"]

    @property
    def looks_merged(self) -> bool:
        """In a merge of single-sample files, a sample is a carrier or has no call.

        So it is at a fixed difference from the reference genome, but those are not rare. In a
        small cohort it also happens by chance, so more is asked there.
        """
        contrary = self.sums["with_reference"]
        is_usual = self.n**2 * self.sums["bare"] > (self.n**2 + 50**2) * contrary
        return is_usual and self.sums["bare_singletons"] >= contrary

    @cached_property
    def spectrum(self) -> Spectrum | None:
        """With frequencies rounded to 1%, which still shows a filter."""
        counts: Counter[int] = Counter()
        for step in np.flatnonzero(self.histogram).tolist():
            counts[min(int(2 ** (step / STEPS)), self.n)] += int(self.histogram[step])
        return Spectrum(counts, self.n) if self.n > 0 else None
