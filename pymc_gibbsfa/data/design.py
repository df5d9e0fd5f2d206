"""Which features a study could have seen, where calls are missing or the spectrum is cut."""

from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data.spectrum import Spectrum


@dataclass(frozen=True)
class Design:
    """
    Attributes
    ----------
    n : int
        The number of individuals.
    sizes : tuple of int
        The number of them that is called in each stratum.
    shares : tuple of float
        The share of the seen features that falls to each stratum.
    largest : int or None
        The largest frequency that is kept.
    """

    n: int
    sizes: tuple[int, ...]
    shares: tuple[float, ...]
    largest: int | None

    @classmethod
    def of(cls, data: Spectrum) -> Self | None:
        """None for complete data. The observed shares are the most likely ones under any law."""
        if data.is_complete:
            return None
        shares = tuple(stratum.k / data.k if data.k else 1.0 for stratum in data.strata)
        return cls(data.n, tuple(stratum.n for stratum in data.strata), shares, data.largest)

    @property
    def lengths(self) -> NDArray[np.int64]:
        """How many entries of a variable's value each stratum takes."""
        return np.minimum(self.sizes, self.largest or self.n)

    def split(self, value: NDArray) -> list[Spectrum]:
        """The strata in a variable's value."""
        parts = np.split(value, self.lengths.cumsum()[:-1])
        return [
            Spectrum(Spectrum.from_array(part).counts, size, largest=self.largest)
            for part, size in zip(parts, self.sizes, strict=True)
        ]
