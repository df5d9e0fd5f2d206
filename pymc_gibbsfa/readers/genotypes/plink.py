"""What PLINK's bed and pgen share: the two tables of variants and samples beside them."""

import os
from abc import abstractmethod
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager
from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from pathlib import Path
from typing import ClassVar, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.header import declare_fields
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

BIM_COLUMNS = ["CHROM", "ID", "CM", "POS", "ALT", "REF"]
TEXT_BYTES = 2**17  # of the table of variants, between two marks
type Reader = Callable[..., NDArray]  # the calls from one variant up to another


class Stretch(NamedTuple):
    """Marks, each an offset in the table of variants and the number of variants before it."""

    marks: list[tuple[int, int]]

    @property
    def size(self) -> int:
        return self.marks[-1][1] - self.marks[0][1]


@dataclass
class PlinkSource(Source):
    batch_type: ClassVar[type["PlinkBatch"]]
    bytes_per_call: ClassVar[float]  # that a batch works on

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
        kind, width = self.batch_type, len(self.columns)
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
        per_variant = int(len(self.samples) * self.bytes_per_call)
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

    @abstractmethod
    def diploid_calls(self, alts: NDArray, fold: bool) -> Calls:
        """Unfolded, the first copy is set for any copy of the allele, and the second for two."""

    def calls(self, alts: NDArray, floors: dict[str, int], *, fold: bool) -> Calls:
        calls = self.diploid_calls(alts, fold)
        if not fold:
            self.source.ploidy.correct(calls, np.array(self.chromosomes)[self.row_of[alts]])
        return calls
