"""A smaller sample from a spectrum: one random draw, or the expected number of features."""

from __future__ import annotations

from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import ArrayLike, NDArray

from pymc_gibbsfa.data.thinning import chance_seen, keep_individuals, keep_items
from pymc_gibbsfa.data.validation import whole_numbers

if TYPE_CHECKING:
    from pymc_gibbsfa.data.spectrum import Spectrum


def subsample(
    spectrum: Spectrum, n: int, *, random_seed: int | np.random.Generator | None = None
) -> Spectrum:
    """The spectrum of n of the individuals or items, drawn without replacement.

    A spectrum does not say who carries what, so features are drawn independently, and the result
    has no ``individuals``. To keep real rows, read the file with ``samples=``. Where calls are
    missing, each stratum keeps its call rate, to the nearest individual.

    Parameters
    ----------
    n : int
        From 1 to the spectrum's own n.
    random_seed : int or numpy.random.Generator, optional
    """
    sizes = _checked_sizes(spectrum, n)
    if sizes.ndim or sizes == 0:
        raise ValueError(f"A subsample's n is one number from 1 to {spectrum.n:,}, not {n}.")
    if (n := int(sizes)) == spectrum.n:
        return spectrum
    _refuse_cut(spectrum)
    rng = np.random.default_rng(random_seed)
    if spectrum.is_partition:
        smaller = spectrum.partition(keep_items(spectrum.counts, spectrum.n, n, rng))
        smaller.unit = spectrum.unit
    else:
        strata = [type(spectrum)({}, n, unit=spectrum.unit)]
        for stratum in spectrum.strata:
            if called := round(stratum.n * n / spectrum.n):
                counts = keep_individuals(stratum.counts, stratum.n, called, rng)
                strata.append(type(spectrum)(counts, called, unit=spectrum.unit))
        smaller = spectrum.from_strata(strata, n)
    note = f"Subsampled at random from {spectrum.n:,} to {n:,} {spectrum.unit}."
    smaller.report = replace(spectrum.report, notes=(*spectrum.report.notes, note))
    return smaller


def rarefy(spectrum: Spectrum, sizes: ArrayLike) -> NDArray[np.float64]:
    """The exact expected number of features, or blocks, in a random subsample of each size.

    Calls that are missing stay missing, so the curve always ends at k.

    Parameters
    ----------
    sizes : int or array of int
        From 0 to n. The result has the same shape.
    """
    sizes = _checked_sizes(spectrum, sizes)
    _refuse_cut(spectrum)
    expected = []
    for size in sizes.ravel().tolist():
        # A feature is missed with a chance below exp(−j·size/n), so common ones surely count.
        rare = np.searchsorted(spectrum.frequencies, 40 * spectrum.n / size if size else np.inf)
        seen = chance_seen(spectrum.frequencies[:rare], spectrum.n, size)
        expected.append(
            seen @ spectrum.multiplicities[:rare] + spectrum.multiplicities[rare:].sum()
        )
    return np.reshape(expected, sizes.shape)[()]


def _checked_sizes(spectrum: Spectrum, sizes: ArrayLike) -> NDArray[np.int64]:
    sizes = whole_numbers(sizes, "Sizes of subsamples")
    if (sizes > spectrum.n).any():
        raise ValueError(
            f"A subsample of {sizes.max():,} is larger than the data, which has {spectrum.n:,} "
            f"{spectrum.unit}. Beyond that size, fit a model and forecast."
        )
    return sizes


def _refuse_cut(spectrum: Spectrum) -> None:
    if spectrum.largest is not None:
        raise ValueError(
            f"This spectrum is cut at {spectrum.largest:,}. The features beyond the cut are "
            "unknown, and some would be rare in a subsample. Subsample first, and then cut."
        )
