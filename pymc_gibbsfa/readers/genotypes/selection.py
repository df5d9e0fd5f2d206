"""Which ALT alleles of a batch are features."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Self

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.choices import Choices
from pymc_gibbsfa.readers.genotypes.regions import plain_name
from pymc_gibbsfa.readers.genotypes.source import NO_ALLELE, PLACEHOLDER, Batch

EXCLUDED = "allele in an excluded region"


@dataclass
class Seen:
    """The records in the regions, and the ALT alleles left out of them."""

    records: int = 0
    set_aside: Counter[str] = field(default_factory=Counter)
    chromosomes: set[str] = field(default_factory=set)  # only if there is a catalogue

    def __iadd__(self, other: Self) -> Self:
        self.records += other.records
        self.set_aside += other.set_aside
        self.chromosomes |= other.chromosomes
        return self


def select(batch: Batch, choices: Choices, seen: Seen) -> NDArray:
    inside = np.ones(len(batch.alts), bool)
    if choices.regions:
        inside = batch.lies_in(choices.regions)
    seen.records += int(inside.sum())
    alts = np.flatnonzero(inside[batch.row_of] & (batch.kinds != NO_ALLELE))

    def without(dropped: NDArray, reason: str) -> NDArray:
        seen.set_aside[reason] += int(dropped.sum())
        return alts[~dropped]

    alts = without(batch.positions[batch.row_of[alts]] < 0, "allele at a negative position")
    if choices.exclude_regions:
        masked = batch.lies_in(choices.exclude_regions)
        alts = without(masked[batch.row_of[alts]], EXCLUDED)
    alts = without(batch.kinds[alts] == PLACEHOLDER, "placeholder such as * or <NON_REF>")
    if choices.keep_filtered is not True:
        failed = ~batch.passing
        if choices.keep_filtered:
            for row in np.flatnonzero(failed).tolist():
                failed[row] = not choices.keep_filtered.issuperset(batch.filters(row))
        alts = without(failed[batch.row_of[alts]], "allele that failed FILTER")
    if choices.catalogue:
        names = {batch.standard_chromosomes[row] for row in batch.row_of[alts].tolist()}
        seen.chromosomes.update(map(plain_name, names))
        alts = without(choices.catalogue.has(batch, alts), "allele that the catalogue has")
    return alts
