"""PLINK 2's pgen, through pgenlib."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.extras import import_extra
from pymc_gibbsfa.readers.genotypes.plink import TEXT_BYTES, PlinkBatch, PlinkSource, Reader
from pymc_gibbsfa.readers.genotypes.source import Calls, pack


class PgenBatch(PlinkBatch):
    def diploid_calls(self, alts: NDArray, fold: bool) -> Calls:
        """pgenlib counts the copies of one allele in each call, and gives −9 for a missing one."""
        rows, numbers = self.row_of[alts], self.number_of[alts]
        copies = self.read(self.first, self.first + len(self.alts))
        if not np.array_equal(rows, np.arange(len(copies))):
            copies = copies[rows]
        for place in np.flatnonzero(numbers > 1):
            variant = self.first + rows[place]
            [copies[place]] = self.read(variant, variant + 1, numbers[place])
        least = [1] if fold else [1, 2]
        carried = np.stack([pack(copies >= count) for count in least], axis=1)
        called = np.stack([pack(copies >= 0)] * len(least), axis=1)
        return Calls(carried, called, None if fold else ~called)


@dataclass
class PgenSource(PlinkSource):
    batch_type = PgenBatch
    bytes_per_call = 1

    def __post_init__(self) -> None:
        self.open_tables([".pvar", ".bim"], [".psam", ".fam"])
        alleles = [batch.alts + 1 for batch in self.sites(self.marks, TEXT_BYTES)]
        offsets = np.concatenate([[0], *alleles]).cumsum().astype(np.uintp)
        self.offsets = offsets if offsets[-1] > 2 * self.marks[-1][1] else None
        with self.reader():
            pass

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        open_pgen = import_extra("pgenlib", "pgen", "Reading pgen").PgenReader

        def read(first: int, stop: int, allele: int = 1) -> NDArray:
            copies = np.empty((stop - first, n), np.int8)
            try:
                reader.read_range(first, stop, copies, allele_idx=allele)
            except RuntimeError as error:
                raise ValueError(f"{self.path} is cut short or corrupt: {error}.") from error
            return copies

        n, count = len(self.samples), self.marks[-1][1]
        try:
            reader = open_pgen(os.fsencode(self.path), n, count, allele_idx_offsets=self.offsets)
        except RuntimeError as error:
            raise ValueError(
                f"{self.path} is cut short, corrupt, or not of {n:,} samples and {count:,} "
                f"variants as its tables say: {error}"
            ) from error
        with reader:
            yield read
