"""From a tally to spectra with their reports."""

from typing import Any

from pymc_gibbsfa.data import Report, Spectrum
from pymc_gibbsfa.data.obstacles import find_obstacles
from pymc_gibbsfa.readers.genotypes.individuals import IndividualSums
from pymc_gibbsfa.readers.genotypes.reading import Reading
from pymc_gibbsfa.readers.genotypes.tally import UNBOUNDED, Cell, Tally


def read_spectra(reading: Reading) -> Spectrum | dict[Any, Spectrum]:
    tally, by_group = reading.tally(), None not in reading.groups
    labels: list[Any] = [None]
    if reading.choices.classes:
        labels = sorted({str(label) for _, label in tally.cells})
    groups = list(reading.groups)
    if reading.options.get("populations") is True:
        groups = [group for group in groups if tally.sizes[group]]
    spectra = {(x, y): _spectrum(reading, tally, x, y) for x in groups for y in labels}
    if not reading.choices.classes:
        return {x: data for (x, _), data in spectra.items()} if by_group else spectra[None, None]
    return spectra if by_group else {label: data for (_, label), data in spectra.items()}


def _spectrum(reading: Reading, tally: Tally, group: Any, label: str | None) -> Spectrum:
    cell, choices = tally.cells.get((group, label), Cell()), reading.choices
    n, unit = _size(reading, tally, group), str(choices.unit)
    if cell.counts.most_called == UNBOUNDED:
        data = Spectrum(cell.counts.spectrum(UNBOUNDED).counts, n, unit=unit)
    else:
        data = cell.counts.spectrum(n, unit=unit)
    if reading.has_calls and unit == "individuals":
        sums = cell.individuals or IndividualSums(n)
        data.individuals = sums.summary(reading.groups[group], data.k)
    if choices.missing == "error" and data.has_missing_calls and not reading.has_calls:
        raise ValueError(
            f"{reading.sources[0].path} has missing calls: AN varies between its records. Leave "
            "out missing='error' to allow for that."
        )
    files = [source.path.name for source in reading.sources]
    notes = [
        f"Read {tally.seen.records:,} records{' in the regions' * bool(choices.regions)} from "
        f"{files[0] if len(files) == 1 else f'{len(files)} files'}, counting "
        f"{'carriers' if unit == 'individuals' else 'copies of each allele'}"
        f"{'' if reading.has_calls else ' from ' + ', '.join(reading.groups[group])}.",
        *[f"Population {group}."] * (group is not None),
        *[f"Class {choices.classes} = {label}."] * (label is not None),
        *reading.notes,
        *[f"A call with {key} below {floor} is missing." for key, floor in choices.floors.items()],
    ]
    if choices.missing == "absent":
        notes.append("Any missing call counts as a non-carrier.")
    elif cell.called < n * data.k:
        notes.append(
            f"{100 * (1 - cell.called / (n * data.k)):.3g}% of the calls are missing, so each "
            "variant is counted among those called at it."
        )
    set_aside = dict(sorted((tally.seen.set_aside + cell.set_aside).items()))
    data.report = Report(tuple(notes), set_aside, find_obstacles(data, tally.evidence.spectrum))
    return data.cut(reading.options["largest"]) if "largest" in reading.options else data


def _size(reading: Reading, tally: Tally, group: Any) -> int:
    if reading.has_calls and reading.choices.unit == "individuals":
        return len(reading.groups[group])
    path, most = reading.sources[0].path, tally.sizes[group]
    if (n := reading.options.get("n", most)) < most:
        raise ValueError(f"{path} has up to {most:,} {reading.choices.unit} called, but n={n}.")
    if not n:
        raise ValueError(
            f"{path} has no variant that is kept and called{f' in {group}' * (group is not None)}, "
            f"so it does not tell the number of {reading.choices.unit}."
        )
    return n
