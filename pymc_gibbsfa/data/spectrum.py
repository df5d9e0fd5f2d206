"""The frequency spectrum, which is all that a likelihood needs of the data."""

from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from operator import attrgetter
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pymc_gibbsfa.data import addition, saved, subsampling
from pymc_gibbsfa.data.individuals import Individuals
from pymc_gibbsfa.data.matrix import summarize_matrix
from pymc_gibbsfa.data.report import Report
from pymc_gibbsfa.data.validation import keys_and_values, vector, whole_numbers


class Spectrum:
    """How many features have each number of carriers, or how many blocks have each size.

    It takes memory in proportion to the number of distinct frequencies.

    Parameters
    ----------
    counts : mapping
        From a frequency to the number of features that have it. Frequency 0 is ignored.
    n : int
        The number of individuals, including those without any feature.
    largest : int, optional
        For a spectrum that is cut: features with more carriers are left out, and not known.
    unit : str, default "individuals"
        What n counts, such as "chromosomes". Results name it.

    Attributes
    ----------
    n, k : int
        The numbers of individuals (or items) and of features (or blocks).
    counts : dict
        From each frequency that occurs to its number of features.
    frequencies, multiplicities : array of int
        The keys and the values of ``counts``, by increasing frequency.
    is_partition : bool
    largest : int or None
    unit : str
    strata : tuple of Spectrum
        Where calls are missing, one spectrum for each number of called individuals, with that
        number as its n; ``counts`` pools them. Complete data is its own only stratum.
    report : Report
        What a reader found and set aside.
    individuals : Individuals or None
        The summary of the rows, if the spectrum was made from a matrix or a VCF.

    Examples
    --------
    >>> Spectrum({1: 40, 2: 9, 7: 1}, n=10).k
    50
    >>> Spectrum.from_labels("abracadabra").counts
    {1: 2, 2: 2, 5: 1}
    """

    n: int
    largest: int | None

    def __init__(
        self,
        counts: Mapping[int, int],
        n: int,
        *,
        largest: int | None = None,
        unit: str = "individuals",
    ) -> None:
        self._fill(*keys_and_values(counts), n)
        self.unit = unit
        if largest is not None:
            if (largest := int(whole_numbers(largest, "Largest frequencies"))) < 1:
                raise ValueError("The largest frequency of a cut spectrum is at least 1.")
            kept = self.frequencies <= largest
            self._fill(self.frequencies[kept], self.multiplicities[kept], n)
            self.unit, self.largest = unit, largest if largest < self.n else None

    @classmethod
    def from_strata(cls, strata: Iterable["Spectrum"], n: int) -> Self:
        """Data on n individuals with missing calls, from a spectrum for each number called."""
        strata = list(strata)
        if any(x.is_partition or len(x.strata) > 1 or x.strata[0].n > n for x in strata):
            raise ValueError(f"A stratum is a plain feature spectrum with at most n={n}.")
        strata = [x.strata[0] for x in strata]
        cuts = {x.largest for x in strata if x.largest is not None}
        largest, unit = min(cuts, default=None), strata[0].unit if strata else "individuals"
        by_size: dict[int, Counter] = defaultdict(Counter)
        for stratum in strata:
            by_size[stratum.n].update(stratum.counts)
        parts = [cls(by_size[size], size, largest=largest, unit=unit) for size in sorted(by_size)]
        pooled = cls(sum(by_size.values(), Counter()), n, largest=largest, unit=unit)
        if any(part.k and part.n < n for part in parts):
            pooled._strata = tuple(part for part in parts if part.k)
        return pooled

    @classmethod
    def partition(cls, counts: Mapping[int, int]) -> Self:
        """A partition, from a mapping of each block size to the number of such blocks."""
        return cls._from_pairs(*keys_and_values(counts), n=None)

    @classmethod
    def from_sizes(cls, sizes: ArrayLike) -> Self:
        """A partition, from the size (abundance) of each block. Zeros are ignored."""
        sizes = whole_numbers(vector(sizes, "Block sizes"), "Block sizes")
        return cls._from_pairs(*np.unique(sizes, return_counts=True), n=None)

    @classmethod
    def from_labels(cls, labels: Iterable[Hashable]) -> Self:
        """A partition, from each item's label. Labels may be of any hashable type."""
        import pandas as pd

        if hasattr(labels, "ndim"):
            vector(labels, "Labels")
            series = pd.Series(np.asarray(labels) if hasattr(labels, "dims") else labels)
        else:
            series = pd.Series(list(labels), dtype=object)
        codes, _ = pd.factorize(series)
        if (missing := np.flatnonzero(codes < 0)).size:
            raise ValueError(
                f"{missing.size} of {codes.size} labels are missing, the first at position "
                f"{missing[0]}. Drop those items, or give them a label."
            )
        return cls.from_sizes(np.bincount(codes))

    @classmethod
    def from_matrix(cls, matrix: Any) -> Self:
        """Feature data, from a NumPy, SciPy sparse, pandas or xarray matrix of 0 and 1.

        Rows are individuals. Empty columns are ignored, and empty rows count.
        """
        return cls.from_carriers(*summarize_matrix(matrix))

    @classmethod
    def from_carriers(cls, carriers: ArrayLike, individuals: Individuals) -> Self:
        """Feature data, from each feature's number of carriers and the summary of the rows."""
        pairs = np.unique(carriers, return_counts=True)
        spectrum = cls._from_pairs(*pairs, n=len(individuals.features))
        spectrum.individuals = individuals
        return spectrum

    @classmethod
    def from_array(cls, array: ArrayLike, *, partition: bool = False) -> Self:
        """The spectrum whose entry ``j - 1`` counts frequency ``j``, as a variable's draws do."""
        array = vector(array, "A spectrum's entries")
        occupied = np.flatnonzero(array)
        sizes, counts = occupied + 1, array[occupied]
        if partition and ((counts < 0).any() or (sizes * 1.0) @ counts != len(array)):
            raise ValueError(
                "A vector of numbers is read as a spectrum, but this one is none: its blocks do "
                f"not add up to its length, {len(array)}. For labels use "
                "gfa.Spectrum.from_labels(x), and for block sizes gfa.Spectrum.from_sizes(x)."
            )
        spectrum = cls._from_pairs(sizes, counts, n=len(array))
        spectrum.is_partition, spectrum.unit = partition, _default_unit(partition)
        return spectrum

    @classmethod
    def _from_pairs(cls, frequencies: ArrayLike, multiplicities: ArrayLike, n: int | None) -> Self:
        spectrum = cls.__new__(cls)
        spectrum._fill(frequencies, multiplicities, n, partition=n is None)
        return spectrum

    def _fill(
        self, frequencies: ArrayLike, multiplicities: ArrayLike, n: Any, partition: bool = False
    ) -> None:
        frequencies = whole_numbers(frequencies, "Frequencies")
        multiplicities = whole_numbers(multiplicities, "Counts in a spectrum")
        occupied = (frequencies > 0) & (multiplicities > 0)
        self.frequencies, position = np.unique(frequencies[occupied], return_inverse=True)
        self.multiplicities = np.zeros_like(self.frequencies)
        np.add.at(self.multiplicities, position, multiplicities[occupied])
        self.frequencies.flags.writeable = self.multiplicities.flags.writeable = False
        self.is_partition, self.unit, self.report = partition, _default_unit(partition), Report()
        self.individuals: Individuals | None = None
        self.largest = None
        self._strata: tuple[Spectrum, ...] = ()
        if partition:
            n = (self.frequencies * 1.0) @ self.multiplicities
        self.n = int(whole_numbers(n, "Sample sizes"))
        self.k = int(whole_numbers(self.multiplicities.sum(dtype=float), "Numbers of features"))
        if self.n == 0:
            raise ValueError("The data is empty (n=0). It needs at least one individual or item.")
        if self.k and self.frequencies[-1] > self.n:
            raise ValueError(
                f"A feature has {self.frequencies[-1]} carriers, but n={self.n}. "
                "Set n to the number of individuals (or of chromosomes, for allele counts)."
            )

    @cached_property
    def counts(self) -> dict[int, int]:
        return dict(zip(self.frequencies.tolist(), self.multiplicities.tolist(), strict=True))

    @property
    def strata(self) -> tuple["Spectrum", ...]:
        return self._strata or (self,)

    @property
    def has_missing_calls(self) -> bool:
        return bool(self._strata)

    @property
    def is_complete(self) -> bool:
        """Whether no call is missing and the spectrum is not cut."""
        return not self._strata and self.largest is None

    def cut(self, largest: int) -> "Spectrum":
        """The rare end alone: the features with at most ``largest`` carriers."""
        if self.is_partition:
            raise ValueError("A partition cannot be cut, since its blocks add up to n.")
        largest = min(largest, self.largest or largest)
        parts = [Spectrum(x.counts, x.n, largest=largest, unit=self.unit) for x in self.strata]
        rare = Spectrum.from_strata(parts, self.n)
        rare.individuals, rare.report = self.individuals, self.report
        return rare

    __add__ = addition.add
    __radd__ = addition.add_to_zero
    subsample = subsampling.subsample
    rarefy = subsampling.rarefy
    save = saved.save

    def to_array(self) -> NDArray[np.int64]:
        """A PyMC variable's value: the count of each frequency up to n, or up to the cut.

        Where calls are missing, the strata's vectors follow each other.
        """
        if self._strata:
            return np.concatenate([stratum.to_array() for stratum in self._strata])
        array = np.zeros(self.largest or self.n, dtype=np.int64)
        array[self.frequencies - 1] = self.multiplicities
        return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        # This is how pm.Data and pm.set_data come to accept a Spectrum.
        if not self.is_complete:
            raise ValueError(
                "A plain array, as in pm.Data, would lose this spectrum's missing calls or its "
                "cut. Pass the Spectrum itself as observed=."
            )
        return np.asarray(self.to_array(), dtype=dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spectrum):
            return NotImplemented
        kind = attrgetter("n", "is_partition", "largest", "unit", "_strata")
        same_frequencies = np.array_equal(self.frequencies, other.frequencies)
        same_counts = np.array_equal(self.multiplicities, other.multiplicities)
        return kind(self) == kind(other) and same_frequencies and same_counts

    def __hash__(self) -> int:
        return hash((self.n, self.k))

    def __repr__(self) -> str:
        columns = "blocks" if self.is_partition else "features"
        singletons = self.multiplicities[self.frequencies == 1].sum()
        facts = [f"{self.n} {self.unit}", f"{self.k} {columns}", f"{singletons} singletons"]
        if self._strata:
            facts.append(f"{self._strata[0].n} to {self._strata[-1].n} called")
        if self.largest is not None:
            facts.append(f"cut at {self.largest}")
        return "\n".join([f"<Spectrum: {', '.join(facts)}>", *self.report.lines()])


def _default_unit(partition: bool) -> str:
    return "items" if partition else "individuals"
