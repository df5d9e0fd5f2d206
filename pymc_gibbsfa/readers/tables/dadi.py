"""The frequency spectra of dadi and moments: a line of sizes, one of counts, and a mask."""

from collections.abc import Iterable
from itertools import takewhile

import numpy as np

from pymc_gibbsfa.data import Report, Spectrum
from pymc_gibbsfa.data.obstacles import find_obstacles
from pymc_gibbsfa.readers.tables.cells import NUMBER


def read_dadi(lines: Iterable[str]) -> Spectrum:
    rows = [line.split() for line in lines if line.strip() and not line.startswith("#")]
    shape = [int(size) for size in takewhile(str.isdecimal, rows[0])] if rows else []
    if not shape or len(rows) not in (2, 3) or not all(map(NUMBER.fullmatch, rows[1])):
        raise ValueError("It is no dadi spectrum: a line of sizes, one of counts, and a mask.")
    if len(shape) > 1:
        raise ValueError(
            f"It is the joint spectrum of {len(shape)} populations. Marginalize it to one in dadi."
        )
    if wrong := [len(row) for row in rows[1:] if len(row) != shape[0]]:
        raise ValueError(f"It declares {shape[0]} entries but has {wrong[0]}. Is it truncated?")
    if "folded" in rows[0]:
        raise ValueError(
            "It is folded, so it mixes variants seen j times with those seen n − j times. "
            "Use an unfolded spectrum, or read the VCF that it came from."
        )
    n, counts = shape[0] - 1, np.array(rows[1], dtype=float)
    masked = np.array(rows[2]) != "0" if len(rows) == 3 else np.arange(n + 1) == n
    known = int(np.append(masked[1:], True).argmax())  # frequencies up to the first masked one
    counts = counts[1 : known + 1]
    if known == 0:
        raise ValueError("Its singletons are masked, and forecasts rest on them.")
    if len(fractions := counts[counts != np.floor(counts)]):
        raise ValueError(
            f"Its counts are fractional, such as {fractions[0]:g}, so it was projected or comes "
            "from a model. The likelihood needs whole counts: read the VCF that it came from, "
            "which needs no projection."
        )
    data = Spectrum(dict(enumerate(counts, 1)), n, largest=known, unit="chromosomes")
    notes = ["Read a dadi spectrum."]
    if known < n:
        notes.append(f"Frequency {known + 1} is masked, so the spectrum is cut below it.")
    data.report = Report(tuple(notes), obstacles=find_obstacles(data))
    return data
