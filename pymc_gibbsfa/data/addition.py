"""Join spectra of different features in the same individuals."""

from __future__ import annotations

from collections import Counter
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data.individuals import Individuals
from pymc_gibbsfa.data.report import Report

if TYPE_CHECKING:
    from pymc_gibbsfa.data.spectrum import Spectrum


def add(first: Spectrum, second: Spectrum) -> Spectrum:
    """Other features of the same individuals, such as those of another chromosome.

    The sum is cut at the lower cut. Rows are matched by name, or else by position.
    """
    if not isinstance(second, type(first)):
        return NotImplemented
    if first.is_partition or second.is_partition:
        raise ValueError(
            "Partitions do not add, since a spectrum does not say which blocks two samples share. "
            "Add the abundances by species, and use gfa.Spectrum.from_sizes."
        )
    if (first.n, first.unit) != (second.n, second.unit):
        raise ValueError(
            f"A sum joins other features of the same individuals, but one spectrum has {first.n:,} "
            f"{first.unit} and the other {second.n:,} {second.unit}. To pool cohorts, merge their "
            "genotypes and read them together."
        )
    total = first.from_strata([*first.strata, *second.strata], first.n)
    total.individuals = _add_rows(first, second)
    notes = []
    if first.largest != second.largest:
        notes.append(f"Cut at {total.largest}, as one part of the sum was.")
    if total.individuals is None and (first.individuals or second.individuals):
        notes.append("No summary of the individuals: one part of the sum had none.")
    total.report = _add_reports(first.report, second.report, Report(tuple(notes)))
    return total


def add_to_zero(spectrum: Spectrum, start: Any) -> Spectrum:
    """The first step of the built-in ``sum``."""
    return spectrum if isinstance(start, int) and start == 0 else NotImplemented


def _add_reports(*reports: Report) -> Report:
    return Report(
        notes=tuple(dict.fromkeys(note for report in reports for note in report.notes)),
        set_aside=dict(sum((Counter(report.set_aside) for report in reports), Counter())),
        obstacles=tuple(dict.fromkeys(line for report in reports for line in report.obstacles)),
    )


def _add_rows(first: Spectrum, second: Spectrum) -> Individuals | None:
    left, right = first.individuals, second.individuals
    if left is None or right is None:
        return None
    order = _matching_rows(left.names, right.names)
    weights = call_rate = None
    if left.weights is not None and right.weights is not None:
        weights = left.weights + right.weights[order]
    if (left.call_rate is not None or right.call_rate is not None) and first.k + second.k:
        called = first.k * (1.0 if left.call_rate is None else left.call_rate)
        called = called + second.k * (1.0 if right.call_rate is None else right.call_rate[order])
        call_rate = np.asarray(called / (first.k + second.k))
    return Individuals(
        features=left.features + right.features[order],
        singletons=left.singletons + right.singletons[order],
        names=right.names if left.names is None else left.names,
        weights=weights,
        call_rate=call_rate,
    )


def _matching_rows(names: NDArray | None, others: NDArray | None) -> NDArray | slice:
    if names is None or others is None or np.array_equal(names, others):
        return slice(None)
    left, right = Counter(names.tolist()), {name: row for row, name in enumerate(others.tolist())}
    if unshared := [x for x in [*left, *right] if (x in left) != (x in right)]:
        raise ValueError(
            f"A sum joins other features of the same individuals, but {len(unshared):,} names, "
            f"such as {unshared[0]!r}, are in only one of the spectra."
        )
    if len(left) < len(names):
        raise ValueError(
            f"The spectra list their individuals in different orders, and the name "
            f"{left.most_common(1)[0][0]!r} is repeated, so the rows cannot be matched."
        )
    return np.array([right[name] for name in left])
