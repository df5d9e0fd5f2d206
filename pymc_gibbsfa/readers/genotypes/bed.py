"""PLINK 1's bed: two bits for each call."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.kernels.bits import split_bed
from pymc_gibbsfa.readers.genotypes.plink import PlinkBatch, PlinkSource, Reader
from pymc_gibbsfa.readers.genotypes.source import Calls
from pymc_gibbsfa.readers.genotypes.stream import INCOMPLETE

BED_MAGIC = b"\x6c\x1b\x01"


class BedBatch(PlinkBatch):
    def diploid_calls(self, alts: NDArray, fold: bool) -> Calls:
        for row in np.flatnonzero(self.alts > 1).tolist():
            raise self.fault(row, "has several ALT alleles, which a bed file cannot hold.")
        n, data = len(self.source.samples), self.read(self.first, self.first + len(self.alts))
        # A fam that lost its last lines still fits the size, but leaves calls in the padding.
        stride = -(-n // 4)
        if n % 4 and np.ptp(data[stride - 1 :: stride] >> 2 * (n % 4)):
            raise ValueError(
                f"{self.source.path} holds calls of more than the {n:,} samples that are listed. "
                "The table of samples is cut short or belongs to other data."
            )
        carried, called = np.empty((2, len(alts), 1 if fold else 2, -(-n // 64)), np.uint64)
        room = np.zeros(2 * carried.shape[2], np.uint64)
        split_bed(data, alts * stride, room, carried.view(np.uint32), called.view(np.uint32))
        return Calls(carried, called, None if fold else ~called)


@dataclass
class BedSource(PlinkSource):
    batch_type = BedBatch
    bytes_per_call = 1 / 8

    def __post_init__(self) -> None:
        with self.path.open("rb") as file:
            magic = file.read(3)
        if magic != BED_MAGIC:
            raise ValueError(
                f"{self.path} is in the old, sample-major order. Convert it with plink --make-bed."
                if magic == BED_MAGIC[:2] + b"\0"
                else f"{self.path} does not start as a PLINK bed file does. If it lists regions, "
                "pass it as regions=."
            )
        self.open_tables([".bim", ".pvar"], [".fam", ".psam"])
        self.stride, count = -(-len(self.samples) // 4), self.marks[-1][1]
        if (size := self.path.stat().st_size) != 3 + count * self.stride:
            raise ValueError(
                f"{self.path} has {size:,} bytes, but {len(self.samples):,} samples and {count:,} "
                f"variants take {3 + count * self.stride:,}. One of the three files is cut short "
                f"or belongs to other data. {INCOMPLETE}"
            )

    @contextmanager
    def reader(self) -> Iterator[Reader]:
        def read(first: int, stop: int) -> NDArray:
            file.seek(3 + first * self.stride)
            return np.frombuffer(file.read((stop - first) * self.stride), np.uint8)

        with self.path.open("rb") as file:
            yield read
