"""From who has what to a spectrum, for all individuals, some, or each population."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from os import PathLike
from typing import Any

import numpy as np
import pandas as pd
import scipy.sparse
from numpy.typing import NDArray

from pymc_gibbsfa.data import Report, Spectrum
from pymc_gibbsfa.data.calls import spectrum_from_calls
from pymc_gibbsfa.data.matrix import summarize_matrix
from pymc_gibbsfa.data.validation import whole_number
from pymc_gibbsfa.readers.labelled import LabelledMatrix
from pymc_gibbsfa.readers.samples import as_panel, as_samples, rows_by_population

MOST_UNLISTED = 10**7


@dataclass(frozen=True)
class Presence:
    """A labelled sparse matrix, individuals × features."""

    carried: scipy.sparse.csr_array
    names: pd.Index
    features: pd.Index
    report: Report
    uncalled: scipy.sparse.csr_array | None = None
    lists_everyone: bool = True


def from_pairs(names: pd.Series, features: pd.Series, report: Report, repeat: str) -> Presence:
    """A row whose feature is None only says that its individual exists."""
    rows, individuals = pd.factorize(names)
    columns, distinct = pd.factorize(features)
    pairs, shape = (rows[columns >= 0], columns[columns >= 0]), (len(individuals), len(distinct))
    carried = scipy.sparse.csr_array((np.ones(len(pairs[0]), bool), pairs), shape)
    set_aside = dict(report.set_aside)
    if repeats := len(pairs[0]) - carried.nnz:
        set_aside[repeat] = repeats
    report = replace(report, set_aside=set_aside)
    return Presence(carried, individuals, distinct, report, lists_everyone=False)


def summarize(
    data: Presence,
    *,
    n: int | None = None,
    samples: Iterable[Any] | None = None,
    populations: Mapping[Any, str] | str | PathLike[str] | None = None,
    unit: str = "individuals",
) -> Spectrum | dict[str, Spectrum]:
    if unit == "chromosomes":
        raise ValueError(
            "A table of individuals gives carriers, not copies of alleles. If its individuals "
            "are haplotypes, pass unit='haplotypes'."
        )
    panel = None if populations is None else as_panel(populations)
    chosen = None if samples is None else as_samples(samples)
    data = _with_unlisted(data, n, chosen, panel)
    everyone, data = data.names, _only(data, chosen)
    if panel is None:
        return _spectrum(data, np.arange(len(data.names)), unit)
    members, notes = rows_by_population(data.names.tolist(), panel, everyone)
    data = _noted(data, *notes)
    return {
        population: _spectrum(_noted(data, f"Population {population}."), np.array(rows), unit)
        for population, rows in members.items()
    }


def labelled(data: Presence, *, n: int | None = None, samples: Any = None) -> LabelledMatrix:
    chosen = None if samples is None else as_samples(samples)
    data = _only(_with_unlisted(data, n, chosen, None), chosen)
    seen = np.flatnonzero(data.carried.sum(axis=0))
    carried = data.carried.tocsc()[:, seen]
    missing = scipy.sparse.csc_array(carried.shape, dtype=bool)
    if data.uncalled is not None:
        missing = data.uncalled.tocsc()[:, seen]
    features = pd.DataFrame({"name": data.features[seen]})
    return LabelledMatrix(carried, missing, data.names, features, data.report)


def _only(data: Presence, chosen: list[str] | None) -> Presence:
    if chosen is None:
        return data
    if len(unknown := pd.Index(chosen).difference(data.names, sort=False)):
        hint = "" if data.lists_everyone else " If they have no feature, pass n= as well."
        raise ValueError(f"It lacks {len(unknown):,} of the samples, such as {unknown[0]!r}.{hint}")
    rows = np.sort(data.names.get_indexer(chosen))
    data = _noted(data, f"Kept {len(rows):,} of {len(data.names):,} samples.")
    uncalled = None if data.uncalled is None else data.uncalled[rows]
    return replace(data, carried=data.carried[rows], uncalled=uncalled, names=data.names[rows])


def _with_unlisted(
    data: Presence, n: int | None, chosen: list[str] | None, panel: dict[str, str] | None
) -> Presence:
    """Add the individuals that a list of pairs omits because they have no feature."""
    listed = len(data.names)
    if n is None:
        note = f"n counts the {listed:,} who are listed. If others had no feature, pass n=."
        return data if data.lists_everyone else _noted(data, note)
    unlisted = whole_number(n, "n") - listed
    if not 0 <= unlisted <= MOST_UNLISTED:
        raise ValueError(
            f"It lists {listed:,} individuals, but n={n}. n adds up to {MOST_UNLISTED:,} to them."
        )
    given = pd.Index(list(panel or ()) if chosen is None else chosen, dtype=object)
    names = given.difference(data.names, sort=False).tolist()
    if len(names) > unlisted or (panel is not None and chosen is None and len(names) < unlisted):
        raise ValueError(
            f"n={n} means {unlisted:,} individuals without a row, but "
            f"{'the panel' if chosen is None else 'samples='} names {len(names):,} such."
        )
    names += [f"(unlisted {i + 1})" for i in range(unlisted - len(names))]
    carried = data.carried.copy()
    carried.resize((listed + unlisted, carried.shape[1]))
    data = replace(data, carried=carried, names=data.names.append(pd.Index(names, dtype=object)))
    return _noted(data, f"{unlisted:,} of the {listed + unlisted:,} have no row, so no feature.")


def _noted(data: Presence, *notes: str) -> Presence:
    return replace(data, report=replace(data.report, notes=(*data.report.notes, *notes)))


def _spectrum(data: Presence, rows: NDArray, unit: str) -> Spectrum:
    carried, n = data.carried[rows], len(rows)
    carriers, individuals = summarize_matrix(carried)
    called = np.full(len(carriers), n)
    if data.uncalled is not None and (uncalled := data.uncalled[rows].multiply(carriers > 0)).sum():
        called -= uncalled.sum(axis=0)
        likely = carried + uncalled.multiply(2 * carriers > called)
        individuals = replace(
            individuals,
            weights=summarize_matrix(likely)[1].weights,
            call_rate=1 - uncalled.sum(axis=1) / np.count_nonzero(carriers),
        )
    spectrum = spectrum_from_calls(carriers, called, n, unit=unit)
    spectrum.individuals = replace(individuals, names=data.names[rows].to_numpy(dtype=object))
    spectrum.report = data.report
    if absent := int((carriers == 0).sum()):
        set_aside = {**data.report.set_aside, "feature without a carrier": absent}
        spectrum.report = replace(data.report, set_aside=set_aside)
    return spectrum
