"""What every format provides: a file in pieces, a piece in batches, a batch's calls as bits."""

from abc import ABC, abstractmethod
from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.regions import Regions
from pymc_gibbsfa.readers.samples import tidy

MISSING, NO_COPY = -1, -2  # in place of an allele's number; the second pads a lower ploidy
ALLELE, PLACEHOLDER, NO_ALLELE = range(3)  # the kinds of ALT
KINDS = dict.fromkeys(["*", "<*>", "<NON_REF>"], PLACEHOLDER) | {".": NO_ALLELE, "": NO_ALLELE}
MOST_COPIES = 1024  # in one call
BATCH_BYTES = 2**21  # about what a core's cache holds


@dataclass
class Calls:
    """Features × copies × words of 64 samples. Bits beyond the last sample mean nothing.

    Where individuals are the unit, the copies are folded into one.
    """

    carried: NDArray[np.uint64]
    called: NDArray[np.uint64]
    missing: NDArray[np.uint64] | None = None  # copies that exist but are not called, if unfolded
    doubtful: NDArray[np.uint64] | None = None  # calls below a threshold


class Field(NamedTuple):
    """What the header says of an INFO field."""

    number: str
    description: str


@dataclass
class Source(ABC):
    """An opened file. It holds no handle, so it can be sent to another machine."""

    path: Path
    samples: list[str] = field(init=False, default_factory=list, repr=False)
    info_fields: dict[str, Field] = field(init=False, default_factory=dict, repr=False)
    call_fields: set[str] = field(init=False, default_factory=set)
    knows_reference: bool = field(init=False, default=True)

    @abstractmethod
    def pieces(self, wanted: int, regions: Regions | None) -> Sequence[Any]:
        """About that many parts, which hold each record of the regions once. Each has a size."""

    @abstractmethod
    def batches(self, piece: Any) -> Iterator["Batch"]: ...

    def name_samples(self, names: Sequence[str], place: object) -> None:
        self.samples = list(map(tidy, names))
        if len(set(self.samples)) < len(self.samples):
            name = Counter(self.samples).most_common(1)[0][0]
            first, second, *_ = (i for i, x in enumerate(self.samples, 1) if x == name)
            raise ValueError(
                f"{place} has a duplicated sample name: samples {first} and {second} are both "
                f"{name!r}. Rename or remove one."
            )


class Batch(ABC):
    """Consecutive records. ``alts`` counts the ALT alleles of each; an ALT is known by its index
    among all of them. Whatever the default choices do not need is decoded on demand.
    """

    source: Source
    size: float  # the part of its piece's size that it stands for
    alts: NDArray
    positions: NDArray
    passing: NDArray
    kinds: NDArray  # of each ALT

    @property
    @abstractmethod
    def chromosomes(self) -> list[str]: ...

    @property
    def standard_chromosomes(self) -> list[str]:
        """The names that other files would use. It is ``chromosomes`` itself if they agree."""
        return self.chromosomes

    def lies_in(self, regions: Regions) -> NDArray:
        inside = regions.contain(self.chromosomes, self.positions)
        if (names := self.standard_chromosomes) is not self.chromosomes:
            inside |= regions.contain(names, self.positions)
        return inside

    @abstractmethod
    def alleles(self, alts: NDArray) -> tuple[list[str], list[str]]:
        """REF and ALT."""

    @abstractmethod
    def filters(self, row: int) -> list[str]: ...

    @abstractmethod
    def info(self, key: str, rows: NDArray) -> list[str | None]:
        """The values as a VCF writes them. A flag's is its key."""

    def genotypes(self, rows: NDArray, floors: dict[str, int]) -> tuple[NDArray, NDArray | None]:
        """Allele numbers as rows × copies × samples, and the calls below a threshold.

        A format supplies either this or ``calls``.
        """
        raise NotImplementedError

    @cached_property
    def row_of(self) -> NDArray:
        return np.repeat(np.arange(len(self.alts)), self.alts)

    @cached_property
    def number_of(self) -> NDArray:
        """The number by which a call names each ALT."""
        return np.arange(len(self.row_of)) - (self.alts.cumsum() - self.alts - 1)[self.row_of]

    def fault(self, row: int, problem: str) -> ValueError:
        place = f"{self.chromosomes[row]}:{self.positions[row]}"
        return ValueError(f"{self.source.path}: the record at {place} {problem}")

    def blank_genotypes(self, rows: NDArray, copies: int) -> NDArray:
        dtype = np.int8 if self.alts.max(initial=0) < 127 else np.int16
        return np.full((len(rows), copies, len(self.source.samples)), NO_COPY, dtype)

    def calls(self, alts: NDArray, floors: dict[str, int], *, fold: bool) -> Calls:
        rows, index = np.unique(self.row_of[alts], return_inverse=True)
        genotypes, doubtful = self.genotypes(rows, floors)
        largest = genotypes.max(axis=(1, 2), initial=0)
        for row, allele in zip(
            *(x[largest > self.alts[rows]] for x in (rows, largest)), strict=True
        ):
            raise self.fault(
                row,
                f"has a call that names allele {allele}, but {self.alts[row]} ALT alleles. "
                "Repair or drop the record.",
            )
        numbers = self.number_of[alts].astype(genotypes.dtype)[:, None, None]
        carried = pack((genotypes if len(rows) == len(alts) else genotypes[index]) == numbers)
        called = pack(genotypes >= 0)[index]
        doubtful = None if doubtful is None else pack(doubtful)[index, None]
        if fold:
            return Calls(fold_copies(carried), fold_copies(called), None, doubtful)
        return Calls(carried, called, pack(genotypes == MISSING)[index], doubtful)


class BytesBatch(Batch):
    """A batch whose alleles are spans of its bytes."""

    data: bytes
    ref_spans: NDArray
    alt_spans: NDArray

    @cached_property
    def array(self) -> NDArray:
        return np.frombuffer(self.data, np.uint8)

    def strings(self, spans: NDArray) -> list[str]:
        data = self.data
        return [data[start:end].decode(errors="replace") for start, end in spans.tolist()]

    def check_without_gt(self, rows: NDArray) -> None:
        """Nobody is called at a record without GT, unless its calls stand in another field."""
        if len(rows) and "LGT" in self.source.call_fields:
            raise self.fault(
                rows[0],
                "has no GT, and the file holds genotypes of local alleles (LGT), which VCF does "
                "not define. Export it with GT.",
            )

    def alleles(self, alts: NDArray) -> tuple[list[str], list[str]]:
        return self.strings(self.ref_spans[self.row_of[alts]]), self.strings(self.alt_spans[alts])

    @cached_property
    def kinds(self) -> NDArray:  # type: ignore[override]
        kinds = np.full(len(self.alt_spans), ALLELE, np.int8)
        unusual = self.array.take(self.alt_spans[:, 0], mode="clip") < ord("A")
        kinds[unusual] = [KINDS.get(x, ALLELE) for x in self.strings(self.alt_spans[unusual])]
        return kinds


def pack(flags: NDArray) -> NDArray[np.uint64]:
    """The last axis as words of 64 bits."""
    packed = np.packbits(flags, axis=-1, bitorder="little")
    words = np.zeros((*packed.shape[:-1], -(-packed.shape[-1] // 8)), np.uint64)
    words.view(np.uint8)[..., : packed.shape[-1]] = packed
    return words


def unpack(words: NDArray, n: int) -> NDArray:
    return np.unpackbits(words.view(np.uint8), axis=-1, count=n, bitorder="little")


def fold_copies(bits: NDArray) -> NDArray:
    return bits if bits.shape[1] == 1 else np.bitwise_or.reduce(bits, axis=1, keepdims=True)
