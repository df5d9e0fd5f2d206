"""The spectrum, in bins that widen with the frequency, against the posterior's own."""

from collections.abc import Iterable

import numpy as np
import xarray as xr
from numpy.random import Generator
from numpy.typing import NDArray

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.bands import count_between
from pymc_gibbsfa.data.design import Design
from pymc_gibbsfa.laws.base import Law

BINS_PER_DECADE = 8
MOST_ENTRIES = 10**10  # in all drawn spectra together: some minutes
LONGEST_DRAW = 2**27  # 1 GB, and several times that while it is drawn


def check_spectrum(rng: Generator, data: Spectrum, laws: list[Law]) -> xr.Dataset:
    design = Design.of(data)
    lengths = [data.n] if design is None else design.lengths
    if sum(lengths) > LONGEST_DRAW:
        raise ValueError(
            f"Each draw is a spectrum of {sum(lengths):,} entries, and the limit is "
            f"{LONGEST_DRAW:,}. Fit and check a subsample, or for features a cut spectrum."
        )
    if sum(lengths) * len(laws) > MOST_ENTRIES:
        raise ValueError(
            f"Each draw is a spectrum of {sum(lengths):,} entries, and the limit is "
            f"{MOST_ENTRIES:,} in all. Ask for at most {MOST_ENTRIES // sum(lengths)} draws."
        )
    top = int(max(lengths))
    powers = np.arange(0, np.log10(top + 0.5), 1 / BINS_PER_DECADE)
    starts = np.union1d(np.arange(1, min(top, 4) + 1), np.round(10**powers).astype(int))

    def binned(parts: Iterable[NDArray]) -> NDArray:
        sums = [np.add.reduceat(part, starts[starts <= len(part)] - 1) for part in parts]
        return sum(np.pad(x, (0, len(starts) - len(x))) for x in sums)  # type: ignore[return-value]

    cuts = np.cumsum(lengths)[:-1]
    predicted = np.array([binned(np.split(law.draw(rng, data.n), cuts)) for law in laws])
    edges = np.append(starts, top + 1)
    observed = count_between(data, edges)
    below = ((predicted < observed) + (predicted == observed) / 2).mean(axis=0)
    return xr.Dataset(
        {
            "observed": ("frequency", observed),
            "predicted": (("chain", "draw", "frequency"), predicted[None]),
            "share_below": ("frequency", below),
        },
        coords={"frequency": starts, "width": ("frequency", np.diff(edges))},
    )
