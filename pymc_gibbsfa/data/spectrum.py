"""The frequency spectrum, which is all that a likelihood needs of the data."""

from collections.abc import Hashable, Iterable, Mapping
from functools import cached_property
from typing import Any, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike, NDArray

from pymc_gibbsfa.data.individuals import Individuals
from pymc_gibbsfa.data.matrix import summarize_matrix

LARGEST_COUNT = 2**53  # float64 holds every whole number up to here


class Spectrum:
    """How many features have each number of carriers, or how many blocks have each size.

    It takes memory in proportion to the number of distinct frequencies.

    Parameters
    ----------
    counts : mapping
        From a frequency to the number of features that have it. Frequency 0 is ignored.
    n : int
        The number of individuals, including those without any feature.

    Attributes
    ----------
    n, k : int
        The numbers of individuals (or items) and of features (or blocks).
    counts : dict
        From each frequency that occurs to its number of features.
    frequencies, multiplicities : array of int
        The keys and the values of ``counts``, by increasing frequency.
    is_partition : bool
    individuals : Individuals or None
        The summary of the rows, if the spectrum was made from a matrix or a VCF.

    Examples
    --------
    >>> Spectrum({1: 40, 2: 9, 7: 1}, n=10).k
    50
    >>> Spectrum.from_labels("abracadabra").counts
    {1: 2, 2: 2, 5: 1}
    """

    def __init__(self, counts: Mapping[int, int], n: int) -> None:
        self._fill(*_keys_and_values(counts), n)

    @classmethod
    def partition(cls, counts: Mapping[int, int]) -> Self:
        """A partition, from a mapping of each block size to the number of such blocks."""
        return cls._from_pairs(*_keys_and_values(counts), n=None)

    @classmethod
    def from_sizes(cls, sizes: ArrayLike) -> Self:
        """A partition, from the size (abundance) of each block. Zeros are ignored."""
        sizes = _whole_numbers(_vector(sizes, "Block sizes"), "Block sizes")
        return cls._from_pairs(*np.unique(sizes, return_counts=True), n=None)

    @classmethod
    def from_labels(cls, labels: Iterable[Hashable]) -> Self:
        """A partition, from each item's label. Labels may be of any hashable type."""
        if hasattr(labels, "ndim"):
            _vector(labels, "Labels")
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
        array = _vector(array, "A spectrum's entries")
        occupied = np.flatnonzero(array)
        sizes, counts = occupied + 1, array[occupied]
        if partition and ((counts < 0).any() or (sizes * 1.0) @ counts != len(array)):
            raise ValueError(
                "A vector of numbers is read as a spectrum, but this one is none: its blocks do "
                f"not add up to its length, {len(array)}. For labels use "
                "gfa.Spectrum.from_labels(x), and for block sizes gfa.Spectrum.from_sizes(x)."
            )
        spectrum = cls._from_pairs(sizes, counts, n=len(array))
        spectrum.is_partition = partition
        return spectrum

    @classmethod
    def _from_pairs(cls, frequencies: ArrayLike, multiplicities: ArrayLike, n: int | None) -> Self:
        spectrum = cls.__new__(cls)
        spectrum._fill(frequencies, multiplicities, n, partition=n is None)
        return spectrum

    def _fill(
        self, frequencies: ArrayLike, multiplicities: ArrayLike, n: Any, partition: bool = False
    ) -> None:
        frequencies = _whole_numbers(frequencies, "Frequencies")
        multiplicities = _whole_numbers(multiplicities, "Counts in a spectrum")
        occupied = (frequencies > 0) & (multiplicities > 0)
        self.frequencies, position = np.unique(frequencies[occupied], return_inverse=True)
        self.multiplicities = np.zeros_like(self.frequencies)
        np.add.at(self.multiplicities, position, multiplicities[occupied])
        self.frequencies.flags.writeable = self.multiplicities.flags.writeable = False
        self.is_partition = partition
        self.individuals: Individuals | None = None
        if partition:
            n = (self.frequencies * 1.0) @ self.multiplicities
        self.n = int(_whole_numbers(n, "Sample sizes"))
        self.k = int(_whole_numbers(self.multiplicities.sum(dtype=float), "Numbers of features"))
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

    def to_array(self) -> NDArray[np.int64]:
        """The vector of length n that is a PyMC variable's value."""
        array = np.zeros(self.n, dtype=np.int64)
        array[self.frequencies - 1] = self.multiplicities
        return array

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray:
        # This is how pm.Data and pm.set_data come to accept a Spectrum.
        return np.asarray(self.to_array(), dtype=dtype)

    def __eq__(self, other: object) -> bool:
        if not isinstance(other, Spectrum):
            return NotImplemented
        same_kind = (self.n, self.is_partition) == (other.n, other.is_partition)
        same_frequencies = np.array_equal(self.frequencies, other.frequencies)
        same_counts = np.array_equal(self.multiplicities, other.multiplicities)
        return same_kind and same_frequencies and same_counts

    def __hash__(self) -> int:
        return hash((self.n, self.k))

    def __repr__(self) -> str:
        rows, columns = ("items", "blocks") if self.is_partition else ("individuals", "features")
        singletons = self.multiplicities[self.frequencies == 1].sum()
        return f"<Spectrum: {self.n} {rows}, {self.k} {columns}, {singletons} singletons>"


def _keys_and_values(counts: Mapping[int, int]) -> tuple[list, list]:
    if not hasattr(counts, "items"):
        raise TypeError(
            f"counts maps a frequency to its count, as in {{1: 40, 2: 9}}; got a "
            f"{type(counts).__name__}. See Spectrum.from_array, from_sizes and from_labels."
        )
    pairs = list(counts.items())
    return [frequency for frequency, _ in pairs], [count for _, count in pairs]


def _vector(values: Any, what: str) -> NDArray:
    if np.ma.is_masked(values):
        raise ValueError(f"{what} have missing (masked) values. Drop or fill them.")
    array = np.asarray(values)
    if array.ndim != 1:
        raise ValueError(f"{what} must form a vector, not an array of shape {array.shape}.")
    return array


def _whole_numbers(values: Any, what: str) -> NDArray[np.int64]:
    array = np.asarray(values)
    if array.dtype.kind not in "iuf":
        example = array.flat[0] if array.size else array.dtype
        raise ValueError(f"{what} must be whole numbers from 0 to 2**53; got {example!r}.")
    wrong = array[~((array >= 0) & (array <= LARGEST_COUNT) & (array == np.floor(array)))]
    if wrong.size:
        raise ValueError(f"{what} must be whole numbers from 0 to 2**53; got {wrong[0]}.")
    return array.astype(np.int64)
