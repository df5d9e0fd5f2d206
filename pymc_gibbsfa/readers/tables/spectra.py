"""Tables of counts without individuals: spectra, abundances and abundance spectra."""

import numpy as np
import pandas as pd

from pymc_gibbsfa.data import Spectrum
from pymc_gibbsfa.data.obstacles import find_obstacles
from pymc_gibbsfa.readers.tables import layout
from pymc_gibbsfa.readers.tables.cells import (
    COUNT_NAMES,
    FEATURE_NAMES,
    INDIVIDUAL_NAMES,
    TOTAL_NAMES,
    are_missing,
    key,
    words,
)
from pymc_gibbsfa.readers.tables.table import Columns, Table

ALLELE_COUNT_NAMES = words("allelecount ac mac dac")
FREQUENCY_NAMES = ALLELE_COUNT_NAMES | words("i j r carriers abundance size occurrences times")
MULTIPLICITY_NAMES = words(
    "nj fj nr fr fi nsites sites nvariants variants nfeatures features nspecies species snps"
)
SURELY_MORE = 15  # features that would be expected just past the end of a table


def read_spectrum(
    table: Table,
    *,
    n: int | None = None,
    largest: int | None = None,
    columns: Columns | None = None,
    unit: str | None = None,
) -> Spectrum:
    if n is None:
        raise ValueError(
            "A spectrum does not say how many were sampled. Pass n=, the number of individuals, "
            "or of chromosomes for allele counts. For abundances use format='abundance-spectrum'."
        )
    counts = _counts_by_frequency(table, columns, n)
    unit = unit or ("chromosomes" if table.named(ALLELE_COUNT_NAMES) else "individuals")
    whole = Spectrum(counts, n, unit=unit)
    if largest is None and (largest := _evident_cut(whole)):
        table.notes.append(
            f"Read as cut at {largest:,}, where it ends abruptly. If no feature is more "
            f"frequent, pass largest={whole.n}."
        )
    data = whole if largest is None else whole.cut(largest)
    table.set_aside["feature beyond the cut"] = whole.k - data.k
    obstacles = find_obstacles(data) if unit == "chromosomes" else ()
    data.report = table.report("Read a frequency spectrum.", obstacles)
    return data


def read_abundance_spectrum(
    table: Table, *, columns: Columns | None = None, unit: str = "items"
) -> Spectrum:
    data = Spectrum.partition(_counts_by_frequency(table, columns, None))
    data.unit, data.report = unit, table.report("Read the number of blocks of each size.")
    return data


def read_abundances(
    table: Table, *, columns: Columns | None = None, unit: str = "items"
) -> Spectrum:
    layout.begin_numbers(table)
    numbers = _columns_of_numbers(table, 1)
    if columns is None and len(table.head) == 1 and len(numbers) > 2:
        sizes = _one_row(table, [i for i in numbers if key(table.names[i]) not in TOTAL_NAMES])
    else:
        named = [i for i in numbers if key(table.names[i]) in COUNT_NAMES]
        if columns is not None:
            numbers = table.choose(columns, [1], "the one column of abundances")
        elif len(named) == 1 and len(numbers) > 1 and _other_columns_are_labels(table, named[0]):
            numbers = named
        if len(numbers) != 1:
            raise ValueError(
                f"It has {len(numbers)} columns of numbers, but abundances are one. Choose it with "
                f"columns=, or pass format='abundance-spectrum'. {table.listing()}"
            )
        frame = _without_totals(table, numbers)
        labels = [i for i in frame if i not in numbers + table.named(INDIVIDUAL_NAMES)]
        if species := [i for i in table.named(FEATURE_NAMES) if i in labels]:
            repeats = frame.duplicated(labels) & ~are_missing(frame[species[0]])
            table.refuse(frame[species[0]], repeats, "repeats {}. Sum the rows of each species.")
        sizes = table.counts(frame[numbers[0]])
    table.set_aside["abundance of 0"] = int((sizes == 0).sum())
    data = Spectrum.from_sizes(sizes)
    data.unit, data.report = unit, table.report("Read one abundance for each block.")
    return data


def _other_columns_are_labels(table: Table, chosen: int) -> bool:
    """Whether every row is a species, so that this is no abundance spectrum."""
    return any(not layout.holds_numbers(table.column(i)) for i in table.used() if i != chosen) or (
        bool(table.named({"id", "otu", "otuid", "rank", "speciesid"}))
    )


def _counts_by_frequency(table: Table, columns: Columns | None, n: int | None) -> dict[int, int]:
    layout.begin_numbers(table)
    numbers = _columns_of_numbers(table, 2)
    if columns is not None:
        numbers = table.choose(columns, [2], "the frequency and its count")
    elif n is not None and len(table.head) == 1 and len(numbers) > 2 and not table.header:
        return _by_position(table, _one_row(table, numbers), n)
    elif n is not None and len(table.used()) == 1:
        return _by_position(table, table.counts(table.frame(table.used()).iloc[:, 0]), n)
    else:
        numbers = _frequency_and_count(table, numbers)
    frame = _without_totals(table, numbers)
    frequencies, counts = (table.counts(frame[i]) for i in numbers)
    column = frame[numbers[0]]
    table.refuse(
        column,
        pd.Index(frequencies).duplicated(),
        "repeats the frequency {}. Sum the rows of each frequency, or pass "
        "columns=[frequency, count] if the columns were mistaken.",
    )
    if n is not None:
        table.refuse(
            column,
            (frequencies > n) & (counts > 0),
            f"holds the frequency {{}}, but n={n}. For allele counts, n counts chromosomes.",
        )
    table.notes.append(
        f"Frequencies are in {table.describe(numbers[0])}, counts in {table.describe(numbers[1])}."
    )
    table.set_aside["frequency 0"] = int(counts[frequencies == 0].sum())
    return dict(zip(frequencies.tolist(), counts.tolist(), strict=True))


def _columns_of_numbers(table: Table, needed: int) -> list[int]:
    """Without the row numbers that pandas and R write under an empty name."""
    numbers = [i for i in table.used() if any(x := table.column(i)) and layout.holds_numbers(x)]
    named = [i for i in numbers if table.names[i] and key(table.names[i]) != "unnamed0"]
    if len(numbers) < needed <= len(table.used()) <= needed:
        return table.used()  # reading them names the cell that is no number
    return named if len(named) >= needed else numbers


def _frequency_and_count(table: Table, numbers: list[int]) -> list[int]:
    frequency, count = (
        [i for i in table.named(names) if i in numbers]
        for names in (FREQUENCY_NAMES, MULTIPLICITY_NAMES)
    )
    if len(frequency) == len(count) == 1:
        return frequency + count
    if len(numbers) == 2:
        first, second = numbers
        if len(frequency) == 1 or len(count) == 1:
            return numbers if frequency == [first] or count == [second] else [second, first]
        rising = [layout.counts_up(table.column(i)) for i in numbers]
        if rising[0] or not rising[1]:
            return numbers
    raise ValueError(
        "It is not clear which two columns hold the frequency and its count. Name them with "
        f"columns=[frequency, count]. For one abundance a row, pass format='abundances'. "
        f"{table.listing()}"
    )


def _without_totals(table: Table, numbers: list[int]) -> pd.DataFrame:
    text = [i for i in table.used() if not layout.holds_numbers(table.column(i))]
    frame = table.frame([*numbers, *text, table.used()[0]])
    totals = np.zeros(len(frame), dtype=bool)
    for column in frame:
        totals |= frame[column].isin([x for x in set(frame[column]) if key(x) in TOTAL_NAMES])
    table.set_aside["row of totals"] = int(totals.sum())
    return frame[~totals]


def _one_row(table: Table, numbers: list[int]) -> np.ndarray:
    frame = table.frame(numbers)
    return np.concatenate([table.counts(frame[i]) for i in numbers])


def _by_position(table: Table, counts: np.ndarray, n: int) -> dict[int, int]:
    if len(counts) not in (n, n + 1):
        raise ValueError(
            f"It has {len(counts):,} counts and no frequencies. With n={n} that takes {n} counts, "
            f"from frequency 1, or {n + 1}, from 0. Add a column of frequencies."
        )
    first = n + 1 - len(counts)
    table.notes.append(f"The counts are those of the frequencies {first} to {n}.")
    return dict(enumerate(counts.tolist(), first))


def _evident_cut(data: Spectrum) -> int | None:
    """The last frequency, if the trend of the counts leading up to it calls for many more."""
    last = int(data.frequencies.max(initial=0))
    width = max(last // 10, 1)
    if last < 2 or last == data.n:
        return None
    final, earlier = (
        int(data.multiplicities[(data.frequencies > end - width) & (data.frequencies <= end)].sum())
        for end in (last, last - width)
    )
    expected = final * min(final / max(earlier, 1), 1) * min((data.n - last) / width, 1)
    return last if earlier and expected > SURELY_MORE else None
