"""PLINK's bed and pgen, each with its two tables of variants and samples."""

import os
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.extras import import_extra
from pymc_gibbsfa.readers.genotypes.header import declare_fields
from pymc_gibbsfa.readers.genotypes.kernels.bits import split_bed, split_pairs
from pymc_gibbsfa.readers.genotypes.kernels.text import BAD_POSITION
from pymc_gibbsfa.readers.genotypes.lines import LinesBatch, filled_lines, line_ends
from pymc_gibbsfa.readers.genotypes.plink_samples import HUMAN_CODES, Sexes, read_samples
from pymc_gibbsfa.readers.genotypes.regions import Regions
from pymc_gibbsfa.readers.genotypes.source import (
    ALLELE,
    BATCH_BYTES,
    PLACEHOLDER,
    Batch,
    Calls,
    Source,
)
from pymc_gibbsfa.readers.genotypes.stream import INCOMPLETE

BIM_COLUMNS = ["CHROM", "ID", "CM", "POS", "ALT", "REF"]
BED_MAGIC = b"\x6c\x1b\x01"
TEXT_BYTES = 2**17  # of the table of variants, between two marks
type Reader = Callable[[int, int], NDArray]  # the calls from one variant up to another


class Stretch(NamedTuple):
    """Marks, each an offset in the table of variants and the number of variants before it."""

    marks: list[tuple[int, int]]

    @property
    def size(self) -> int:
        return self.marks[-1][1] - self.marks[0][1]


@dataclass
class PlinkSource(Source):
    def open_tables(self, variants: list[str], samples: list[str]) -> None:
        self.variants, sample_table = self._beside(variants), self._beside(samples)
        names, self.sexes = read_samples(sample_table)
        self.name_samples(names, sample_table)
        with self.variants.open("rb") as file:
            header: list[str] = []
            while (line := file.readline()).startswith(b"#"):
                header.append(line.decode(errors="replace"))
            self.marks = [(file.seek(-len(line), os.SEEK_CUR), 0)]
            while data := file.read(TEXT_BYTES) + file.readline():
                count = len(filled_lines(data, line_ends(data, finished=True)))
                self.marks.append((file.tell(), self.marks[-1][1] + count))
        declare_fields(self, header)
        self.call_fields.clear()
        if header and header[-1].startswith("#CHROM"):
            names = header[-1][1:].split()
        else:
            names = [x for x in BIM_COLUMNS if x != "CM" or len(line.split()) != 5]
            self.knows_reference = False
        if absent := {"POS", "REF", "ALT"} - set(names):
            raise ValueError(f"{self.variants} has no column {min(absent)}.")
        self.columns = {name: place for place, name in enumerate(names)}
        self.loose = "INFO" not in names or b"\t" not in line  # INFO may hold spaces

    def _beside(self, suffixes: list[str]) -> Path:
        paths = [self.path.with_suffix(case(x)) for x in suffixes for case in (str, str.upper)]
        for path in filter(Path.is_file, paths):
            return path
        hint = ""
        if (packed := paths[0].with_name(paths[0].name + ".zst")).is_file():
            hint = f" Unpack {packed.name} with plink2 --zst-decompress."
        raise FileNotFoundError(f"{self.path} needs {paths[0].name} beside it.{hint}")

    @abstractmethod
    def reader(self) -> AbstractContextManager[Reader]: ...

    def pieces(self, wanted: int, regions: Regions | None) -> list[Stretch]:
        cuts = np.unique(np.linspace(0, len(self.marks) - 1, wanted + 1).astype(int))
        return [Stretch(self.marks[a : b + 1]) for a, b in pairwise(cuts)]

    def sites(self, marks: list[tuple[int, int]], step: int) -> Iterator["PlinkBatch"]:
        """Batches of at most ``step`` variants, which cannot yet read their calls."""
        kind, width = BedBatch if isinstance(self, BedSource) else PlinkBatch, len(self.columns)
        widths = range(width, width + 1)
        with self.variants.open("rb") as file:
            file.seek(marks[0][0])
            for (start, first), (stop, _) in pairwise(marks):
                data = file.read(stop - start)
                lines = filled_lines(data, line_ends(data, finished=True))
                for at in range(0, len(lines), step):
                    part = lines[at : at + step]
                    batch = kind(self, data, part, self.columns, widths, loose=self.loose)
                    batch.first, batch.size = first + at, len(part)
                    yield batch

    def batches(self, piece: Stretch) -> Iterator[Batch]:
        per_variant = len(self.samples) // 8 if isinstance(self, BedSource) else len(self.samples)
        with self.reader() as read:
            for batch in self.sites(piece.marks, 1 + BATCH_BYTES // (1 + per_variant)):
                batch.read = read
                yield batch

    @cached_property
    def ploidy(self) -> Sexes:
        names = {x for batch in self.sites(self.marks, TEXT_BYTES) for x in batch.chromosomes}
        return Sexes(self.sexes, names)


class PlinkBatch(LinesBatch):
    LOWEST_POSITION = BAD_POSITION + 1  # a negative one tells PLINK to ignore the variant
    source: PlinkSource
    first: int
    read: Reader

    @cached_property
    def kinds(self) -> NDArray:  # type: ignore[override]
        """An allele whose bases are not known may still have carriers."""
        return np.where(super().kinds == PLACEHOLDER, PLACEHOLDER, ALLELE)

    @cached_property
    def standard_chromosomes(self) -> list[str]:
        if HUMAN_CODES.keys().isdisjoint(self.chromosomes):
            return self.chromosomes
        return [self.source.ploidy.codes.get(name, name) for name in self.chromosomes]

    def genotypes(self, rows: NDArray, floors: dict[str, int]) -> tuple[NDArray, None]:
        pairs = self.read(self.first, self.first + len(self.alts))
        out = self.blank_genotypes(rows, 2)
        split_pairs(pairs, rows, out)
        return out, None

    def diploid_calls(self, alts: NDArray, fold: bool) -> Calls:
        return super().calls(alts, {}, fold=fold)

    def calls(self, alts: NDArray, floors: dict[str, int], *, fold: bool) -> Calls:
        calls = self.diploid_calls(alts, fold)
        if not fold:
            self.source.ploidy.correct(calls, np.array(self.chromosomes)[self.row_of[alts]])
        return calls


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


@dataclass
class PgenSource(PlinkSource):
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

        def read(first: int, stop: int) -> NDArray:
            pairs = np.empty((stop - first, 2 * n), np.int32)
            try:
                reader.read_alleles_range(first, stop, pairs)
            except RuntimeError as error:
                raise ValueError(f"{self.path} is cut short or corrupt: {error}.") from error
            return pairs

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
