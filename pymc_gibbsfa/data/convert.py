"""Decide what a user's data is."""

from typing import TYPE_CHECKING, Any

import numpy as np

from pymc_gibbsfa.data.spectrum import Spectrum

if TYPE_CHECKING:
    import pandas as pd


def as_spectrum(data: Any, *, partition: bool) -> Spectrum:
    """Two dimensions are a matrix, a vector of numbers is a spectrum, any other holds labels."""
    import pandas as pd

    if isinstance(data, Spectrum):
        if data.is_partition and not partition:
            raise ValueError(
                "This Spectrum holds a partition, but the family is a feature allocation. Use a "
                "partition family such as gfa.PitmanYor, or gfa.Spectrum(counts, n=n)."
            )
        if partition and not data.is_partition:
            raise ValueError(
                "This Spectrum holds feature data, but the family is a partition. Use a "
                "feature family such as gfa.IndianBuffet, or gfa.Spectrum.partition(counts)."
            )
        return data
    if not hasattr(data, "ndim"):
        if not isinstance(data, list | tuple):
            raise TypeError(
                f"Data is a matrix, a vector or a gfa.Spectrum, not a {type(data).__name__}. "
                "For a file use gfa.read(path), and for a mapping gfa.Spectrum(counts, n=n) or "
                "gfa.Spectrum.partition(counts)."
            )
        if partition and not all(isinstance(entry, int | float | np.number) for entry in data):
            return Spectrum.from_labels(data)
        data = np.asarray(data)
    if data.ndim != 1:
        if partition:
            raise ValueError(
                f"A partition is a vector, not an array of shape {data.shape}. Use "
                "gfa.Spectrum.from_labels(labels) or gfa.Spectrum.from_sizes(sizes)."
            )
        return Spectrum.from_matrix(data)
    if partition and data.dtype.kind not in "iuf":
        return Spectrum.from_labels(data)
    if isinstance(data, pd.Series) and not partition and not _is_in_order(data.index):
        raise ValueError(
            "A vector is read by position, but this Series has an index of its own. If that holds "
            "the frequencies, pass gfa.Spectrum(series, n=n)."
        )
    return Spectrum.from_array(data, partition=partition)


def _is_in_order(index: "pd.Index") -> bool:
    import pandas as pd

    return any(index.equals(pd.RangeIndex(first, first + len(index))) for first in (0, 1))
