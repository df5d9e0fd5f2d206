"""BCF 2, the binary form of VCF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.header import declarations
from pymc_gibbsfa.readers.genotypes.kernels import binary
from pymc_gibbsfa.readers.genotypes.source import MOST_COPIES, Batch, BytesBatch
from pymc_gibbsfa.readers.genotypes.stream import (
    INCOMPLETE,
    Span,
    Stream,
    read_records,
)
from pymc_gibbsfa.readers.genotypes.vcf import HEADER_STEP, VcfSource

DTYPES = {1: "<i1", 2: "<i2", 3: "<i4", binary.FLOAT: "<f4"}
FIXED = np.dtype(
    [
        *[(name, "<u4") for name in ["shared", "individual", "contig"]],
        *[(name, "<i4") for name in ["position", "length", "quality"]],
        *[("infos", "<u2"), ("alleles", "<u2"), ("samples", "V3"), ("formats", "u1")],
    ]
)


@dataclass
class BcfSource(VcfSource):
    def read_header(self, stream: Stream) -> tuple[list[str], int]:
        end = 9
        while len(stream.data) < end:
            if stream.finished:
                raise ValueError(f"{self.path} is cut short inside its header. {INCOMPLETE}")
            stream.more(HEADER_STEP)
            if stream.data[3:4] != b"\2":
                raise ValueError(f"{self.path} is not in version 2 of BCF. Convert it to VCF.")
            end = 9 + int.from_bytes(stream.data[5:9], "little")
        lines = stream.data[9:end].decode(errors="replace").rstrip("\0\n").split("\n")
        # Records name contigs and keys by their order in the header, unless IDX says otherwise.
        self.keys, contigs = {"PASS": 0}, dict[str, int]()
        for kind, entries in declarations(lines):
            known = contigs if kind == "contig" else self.keys
            if not re.fullmatch(r"[0-9]{1,9}", number := entries.get("IDX", str(len(known)))):
                raise ValueError(f"The header of {self.path} is corrupt at {entries['ID']}.")
            known.setdefault(entries["ID"], int(number))
        self.contigs = {number: name for name, number in contigs.items()}
        self.key_names = {number: name for name, number in self.keys.items()}
        self.contig_numbers = np.array(list(self.contigs))
        self.contig_count = max(self.contigs, default=-1) + 1
        return lines, end

    def first_record(self, data: bytes, finished: bool) -> int:
        array = np.frombuffer(data, np.uint8)
        return binary.first_record(array, len(self.samples), self.contig_count, finished)

    def record_ends(self, data: bytes, finished: bool) -> NDArray:
        array, ends = np.frombuffer(data, np.uint8), np.empty(len(data) // FIXED.itemsize, np.int64)
        count, rest = binary.record_ends(array, len(self.samples), self.contig_count, ends)
        if rest == binary.CORRUPT and count:
            raise BcfBatch(self, data, ends[:count]).fault(-1, "is followed by a corrupt one.")
        if rest == binary.CORRUPT:
            fixed = np.frombuffer(data, FIXED, 1)[0]
            place = f"{self.contigs.get(fixed['contig'], '?')}:{int(fixed['position']) + 1}"
            raise ValueError(f"{self.path}: the record at {place} is corrupt.")
        return ends[:count]

    def batches(self, piece: Span) -> Iterator[Batch]:
        for data, ends, size in read_records(self.path, piece, self):
            batch = BcfBatch(self, data, ends)
            batch.size = size
            yield batch


class BcfBatch(BytesBatch):
    source: BcfSource

    def __init__(self, source: BcfSource, data: bytes, ends: NDArray) -> None:
        self.source, self.data, self.starts = source, data, np.append(0, ends[:-1])
        self.fixed = self.array[self.starts[:, None] + np.arange(FIXED.itemsize)].view(FIXED)[:, 0]
        self.positions = self.fixed["position"].astype(np.int64) + 1
        self.alts = self.fixed["alleles"].astype(np.int64) - 1
        self.ref_spans = np.empty((len(ends), 2), np.int64)
        self.alt_spans = np.empty((self.alts.sum(), 2), np.int64)
        self.filter = np.empty((len(ends), 4), np.int64)
        binary.read_sites(self.array, self.starts, self.ref_spans, self.alt_spans, self.filter)
        _, _, start, end = self.filter.T
        only_pass = (end - start == 1) & (self.array.take(start, mode="clip") == 0)
        self.passing = (start == end) | only_pass
        for row in np.flatnonzero((end - start > 1) & (self.filter[:, 1] == 1)).tolist():
            self.passing[row] = self.filters(row) == ["PASS"]  # it may take 16 or 32 bits
        unlisted = ~np.isin(self.fixed["contig"], source.contig_numbers)
        for row in np.flatnonzero(unlisted | (self.positions < 0)).tolist():
            raise self.fault(row, "is corrupt: the header has no such place.")

    @cached_property
    def chromosomes(self) -> list[str]:
        return [self.source.contigs.get(x, "?") for x in self.fixed["contig"].tolist()]

    def filters(self, row: int) -> list[str]:
        numbers = self._numbers(*self.filter[row, :3]).tolist()
        return [self.source.key_names.get(number, "?") for number in numbers]

    def _numbers(self, kind: int, length: int, start: int) -> NDArray:
        return np.frombuffer(self.data, DTYPES.get(kind, "i1"), length, start)

    def _find(self, key: str, rows: NDArray, *, per_sample: bool) -> NDArray:
        """The kind, length and start of a field in each row. The start is 0 where it is absent."""
        starts, fields, repeats = self.filter[:, 3], self.fixed["infos"], 1
        if per_sample:
            starts, fields = self.starts + 8 + self.fixed["shared"], self.fixed["formats"]
            repeats = len(self.source.samples)
        found, number = np.zeros((len(rows), 3), np.int64), self.source.keys.get(key, -1)
        fields = fields[rows].astype(np.int64)
        binary.find_field(self.array, starts[rows], fields, repeats, number, found)
        return found

    def info(self, key: str, rows: NDArray) -> list[str | None]:
        def write(kind: int, length: int, start: int) -> str:
            if kind == binary.CHAR:
                return self.data[start : start + length].rstrip(b"\0").decode(errors="replace")
            values = self._numbers(kind, length, start).tolist()
            if kind == binary.FLOAT:
                return ",".join("." if x != x else f"{x:g}" for x in values)
            missing = -(1 << (4 << kind) - 1)  # and the next value ends a vector early
            return ",".join("." if x == missing else str(x) for x in values if x != missing + 1)

        is_flag = key in self.source.info_fields and self.source.info_fields[key].number == "0"
        found = self._find(key, rows, per_sample=False).tolist()
        return [(key if is_flag else write(*x)) if x[2] else None for x in found]

    def genotypes(self, rows: NDArray, floors: dict[str, int]) -> tuple[NDArray, NDArray | None]:
        n, found = len(self.source.samples), self._find("GT", rows, per_sample=True)
        kinds, copies, starts = found.T
        self.check_without_gt(rows[starts == 0])
        for row in rows[(copies > MOST_COPIES) | ((copies > 0) & ~np.isin(kinds, [1, 2, 3]))]:
            raise self.fault(row, "is corrupt: its GT does not hold calls.")
        out = self.blank_genotypes(rows, copies.max(initial=1))
        binary.read_calls(self.array, found, n, out)
        low = np.zeros((len(rows), n), bool) if floors else None
        for key, floor in floors.items():
            for row, (kind, length, start) in enumerate(self._find(key, rows, per_sample=True)):
                if length and kind in DTYPES and low is not None:
                    values = self._numbers(kind, n * length, start)[::length]
                    low[row] |= (values >= 0) & (values < floor)
        return out, low
