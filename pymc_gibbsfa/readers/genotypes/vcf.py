"""VCF, and what it shares with BCF."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.header import declare_fields
from pymc_gibbsfa.readers.genotypes.index import indexed_spans
from pymc_gibbsfa.readers.genotypes.kernels import text
from pymc_gibbsfa.readers.genotypes.lines import LinesBatch, filled_lines, line_ends
from pymc_gibbsfa.readers.genotypes.regions import Regions
from pymc_gibbsfa.readers.genotypes.source import MOST_COPIES, Batch, Source
from pymc_gibbsfa.readers.genotypes.stream import (
    INCOMPLETE,
    Span,
    Stream,
    read_records,
)

FIXED = ["CHROM", "POS", "ID", "REF", "ALT", "QUAL", "FILTER", "INFO", "FORMAT"]
COLUMNS = {name: place for place, name in enumerate(FIXED)}
HEADER_STEP = 512  # bytes; each read doubles what is held, and stops not far past the header
COMMENTS = re.compile(rb"(?:\xef\xbb\xbf)?(?:##[^\n]*\n|[ \t\r]*\n)*")


def is_bcf(path: Path) -> bool:
    with Stream(path) as stream:
        stream.more(3)
        return stream.data.startswith(b"BCF")


@dataclass
class VcfSource(Source):
    def __post_init__(self) -> None:
        self.contigs: dict[int, str] = {}
        with Stream(self.path) as stream:
            lines, self.header_size = self.read_header(stream)
            self.header_end = stream.file.tell()
            stream.check_end()
        names = lines[-1].rstrip().split("\t")
        if [name.strip("# ").upper() for name in names[:9]] not in (FIXED, FIXED[:8]):
            raise ValueError(
                f"{self.path} does not start with a valid VCF header, whose last line names the "
                f"columns #CHROM to INFO with tabs between them. Found {lines[-1][:60]!r}."
            )
        declare_fields(self, lines)
        self.name_samples(names[9:], f"The header of {self.path}")

    def read_header(self, stream: Stream) -> tuple[list[str], int]:
        """The header's lines, and its length in bytes."""
        end = 0
        while not end and not stream.finished:
            stream.more(HEADER_STEP)
            start = COMMENTS.match(stream.data).end()  # type: ignore[union-attr]
            end = stream.data.find(b"\n", start) + 1
            if stream.data[start : start + 1] not in b"#":
                end = end or len(stream.data)
        lines = stream.data[: end or None].decode("utf-8-sig", "replace").rstrip().split("\n")
        if not stream.data:
            raise ValueError(f"{self.path} is empty. {INCOMPLETE}")
        if not end and lines[-1].startswith("#"):
            raise ValueError(
                f"{self.path} is cut short inside its header, or its lines end in CR alone, which "
                f"VCF forbids. {INCOMPLETE}"
            )
        return lines, end

    def pieces(self, wanted: int, regions: Regions | None) -> list[Span]:
        with Stream(self.path) as stream:
            spans = None
            if regions and stream.blocked:
                spans = indexed_spans(self.path, regions, self.contigs)
            if spans is None:
                spans = [Span(0, stream.size, self.header_size)]
            size = sum(span.size for span in spans) // wanted if wanted > 1 else stream.size
            return [x for span in spans for x in stream.split(span, size, self.header_end)]

    def first_record(self, data: bytes, finished: bool) -> int:
        return data.find(b"\n") + 1 or (len(data) if finished else -1)

    def record_ends(self, data: bytes, finished: bool) -> NDArray:
        return line_ends(data, finished)

    def batches(self, piece: Span) -> Iterator[Batch]:
        widths = range(9 + len(self.samples), 10 + len(self.samples))
        for data, ends, size in read_records(self.path, piece, self):
            lines = filled_lines(data, ends)
            batch = VcfBatch(self, data, lines, COLUMNS, widths if self.samples else range(8, 10))
            batch.size = size
            if len(lines) and lines[-1, 1] == len(data):
                batch.check_open_end()
            yield batch


class VcfBatch(LinesBatch):
    def genotypes(self, rows: NDArray, floors: dict[str, int]) -> tuple[NDArray, NDArray | None]:
        n, copies = len(self.source.samples), 2
        bounds = np.column_stack([self.spans[rows, COLUMNS["FORMAT"]], self.lines[rows, 1]])

        def places(key: str) -> NDArray:
            found = np.full(len(rows), -1)
            text.find_key(self.array, bounds, *key.encode(), found)
            return found

        self.check_without_gt(rows[(gt := places("GT")) < 0])
        while True:
            out = self.blank_genotypes(rows, copies)
            fault, row, sample = text.read_calls(self.array, bounds, gt, out)
            if fault != text.MORE_COPIES or copies == MOST_COPIES:
                break
            copies *= 2
        if fault:
            cell = self.strings(bounds[[row], 1:])[0].split("\t")[sample + 1]
            name = self.source.samples[sample]
            raise self.fault(rows[row], f"has the malformed call {cell[:40]!r} for sample {name}.")
        low = np.zeros((len(rows), n), bool) if floors else None
        for key, floor in floors.items():
            text.mark_low(self.array, bounds, places(key), floor, low)
        return out, low

    def check_open_end(self) -> None:
        """A last line without a line end passes, unless the cut may have changed a count."""
        row = len(self.lines) - 1
        if self.source.samples:
            keys, cells = self.data[slice(*self.spans[row, -1])], self.data[self.lines[row, 0] :]
            *others, last = cells.split(b"\t")[9:]
            parts = [len(re.split(rb"[:/|]", cell)) for cell in others or [keys]]
            if len(re.split(rb"[:/|]", last)) >= min(parts):
                return
        raise self.fault(
            row, f"has no line end, and seems cut short. {INCOMPLETE} If it is whole, end the line."
        )
