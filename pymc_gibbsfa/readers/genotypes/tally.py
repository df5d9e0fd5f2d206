"""The one count that every format feeds. Tallies of the pieces of a job add up."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.data.calls import CallCounts
from pymc_gibbsfa.readers.genotypes.choices import Choices
from pymc_gibbsfa.readers.genotypes.classes import classify
from pymc_gibbsfa.readers.genotypes.counters import CallCounter, Counts, FieldCounter
from pymc_gibbsfa.readers.genotypes.evidence import Evidence
from pymc_gibbsfa.readers.genotypes.groups import Groups
from pymc_gibbsfa.readers.genotypes.individuals import IndividualSums
from pymc_gibbsfa.readers.genotypes.selection import Seen, select
from pymc_gibbsfa.readers.genotypes.source import Batch, Source

MOST_CLASSES = 500
UNBOUNDED = 2**52  # stands for an n that is known only at the end


@dataclass
class Cell:
    """One group's features of one class."""

    counts: CallCounts = field(default_factory=CallCounts)
    individuals: IndividualSums | None = None
    set_aside: Counter[str] = field(default_factory=Counter)
    called: int = 0  # summed over the features

    def __iadd__(self, other: Self) -> Self:
        self.counts += other.counts
        self.set_aside += other.set_aside
        self.called += other.called
        if self.individuals and other.individuals:
            self.individuals += other.individuals
        self.individuals = self.individuals or other.individuals
        return self


@dataclass
class Tally:
    cells: dict[tuple[Any, str | None], Cell] = field(default_factory=dict)
    sizes: Counter[Any] = field(default_factory=Counter)
    seen: Seen = field(default_factory=Seen)
    evidence: Evidence = field(default_factory=Evidence)

    def __iadd__(self, other: Self) -> Self:
        for key, cell in other.cells.items():
            if key in self.cells:
                self.cells[key] += cell
            else:
                self.cells[key] = cell
        self.sizes |= other.sizes
        self.seen += other.seen
        self.evidence += other.evidence
        self.check_size()
        return self

    def check_size(self, new: Any = ()) -> None:
        if len({label for _, label in self.cells}.union(new)) > MOST_CLASSES:
            raise ValueError(
                f"The field in classes= has more than {MOST_CLASSES} values. Choose a field with "
                "few, such as the type or the consequence of a variant."
            )


class Tallier:
    """Feeds a tally with the batches of one file."""

    def __init__(self, source: Source, groups: Groups, choices: Choices) -> None:
        self.count = (CallCounter if source.samples else FieldCounter)(source, groups, choices)
        self.choices, self.result = choices, Tally(evidence=self.count.evidence)
        self.open_ended = choices.missing == "absent" and not source.samples

    def add(self, batch: Batch) -> None:
        alts = select(batch, self.choices, self.result.seen)
        if not len(alts):
            return
        groups = self.count(batch, alts)
        classes: dict[Any, NDArray] = {None: np.arange(len(alts))}
        if self.choices.classes:
            classes = classify(batch, alts, self.choices.classes)
            self.result.check_size(classes)
        shared = np.zeros(len(alts), bool)
        if self.choices.private:
            shared = np.sum([counts.carriers > 0 for counts in groups.values()], axis=0) > 1
        for group, counts in groups.items():
            self.result.sizes[group] = max(self.result.sizes[group], counts.size)
            for label, places in classes.items():
                cell = self.result.cells.setdefault((group, label), Cell())
                self._add_to(cell, counts, places, shared)

    def _add_to(self, cell: Cell, counts: Counts, places: NDArray, shared: NDArray) -> None:
        for reason, dropped in [
            ("allele without counts in INFO", counts.called < 0),
            ("allele at which nobody is called", counts.called == 0),
            ("allele without a carrier", counts.carriers == 0),
            ("allele that another population has", shared),
        ]:
            cell.set_aside[reason] += int(dropped[places].sum())
            places = places[~dropped[places]]
        called = counts.called[places]
        cell.counts.add(counts.carriers[places], UNBOUNDED if self.open_ended else called)
        cell.called += int(called.sum())
        if counts.members:
            cell.individuals = cell.individuals or IndividualSums(counts.members.n)
            cell.individuals.add(counts, places)
