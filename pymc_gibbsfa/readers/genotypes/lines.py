"""Records that are lines of text, as in a VCF, a pvar or a bim."""

import re
from collections.abc import Mapping
from functools import cached_property

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.genotypes.kernels import text
from pymc_gibbsfa.readers.genotypes.source import BytesBatch, Source


def line_ends(data: bytes, finished: bool) -> NDArray:
    ends = np.flatnonzero(np.frombuffer(data, np.uint8) == ord("\n")) + 1
    return np.append(ends, len(data)) if finished and data and data[-1:] != b"\n" else ends


def filled_lines(data: bytes, ends: NDArray) -> NDArray:
    """The start and end of each line that is not blank, without the blanks that end it."""
    array, lines = np.frombuffer(data, np.uint8), np.stack([np.append(0, ends)[:-1], ends], axis=1)
    rows = np.arange(len(lines))
    while len(rows := rows[np.isin(array[lines[rows, 1] - 1], list(b"\n\r\t "), kind="table")]):
        lines[rows, 1] -= 1
        rows = rows[lines[rows, 1] > lines[rows, 0]]
    return lines.compress(lines[:, 1] > lines[:, 0], axis=0)


class LinesBatch(BytesBatch):
    """``columns`` gives the places of CHROM, POS, REF, ALT and others. A line has ``widths``."""

    LOWEST_POSITION = 0

    def __init__(
        self,
        source: Source,
        data: bytes,
        lines: NDArray,
        columns: Mapping[str, int],
        widths: range,
        *,
        loose: bool = False,
    ) -> None:
        self.source, self.data, self.lines, self.columns = source, data, lines, columns
        self.spans = np.zeros((len(lines), max(columns.values()) + 1, 2), np.int64)
        found, self.positions, self.alts = np.empty((3, len(lines)), np.int64)
        text.split_lines(self.array, lines, loose, self.spans, found)
        pos, alt = columns["POS"], columns["ALT"]
        text.read_sites(self.array, self.spans, pos, alt, self.positions, self.alts)
        for row in np.flatnonzero((found < widths.start) | (found >= widths.stop)).tolist():
            raise self.fault(
                row,
                f"has {found[row]} columns, not {widths.start}. It is cut short or malformed: look "
                "for an incomplete download, or for spaces in place of tabs.",
            )
        for row in np.flatnonzero(self.positions < self.LOWEST_POSITION).tolist():
            raise self.fault(row, "has a position that is not a whole number.")
        self.ref_spans = self.spans[:, columns["REF"]]
        self.alt_spans = np.empty((self.alts.sum(), 2), np.int64)
        text.split_alts(self.array, self.spans, alt, self.alt_spans)
        self.passing = np.ones(len(lines), bool)
        if "FILTER" in columns:
            self.passing = self._holds("FILTER", b"PASS") | self._holds("FILTER", b".")

    def _holds(self, column: str, value: bytes) -> NDArray:
        starts, ends = self.spans[:, self.columns[column]].T
        same = [self.array.take(starts + i, mode="clip") == x for i, x in enumerate(value)]
        return np.all([ends - starts == len(value), *same], axis=0)

    def fault(self, row: int, problem: str) -> ValueError:
        names = self.strings(self.spans[row, [self.columns["CHROM"], self.columns["POS"]]])
        place = ":".join(name[:40] for name in names if name)
        return ValueError(f"{self.source.path}: the record at {place} {problem}")

    @cached_property
    def chromosomes(self) -> list[str]:
        return self.strings(self.spans[:, self.columns["CHROM"]])

    def filters(self, row: int) -> list[str]:
        return self.strings(self.spans[[row], self.columns["FILTER"]])[0].split(";")

    def info(self, key: str, rows: NDArray) -> list[str | None]:
        if "INFO" not in self.columns:
            return [None] * len(rows)
        name = re.escape(key.encode())
        # With the key first, the search can skip ahead to it.
        search = re.compile(rb"%s(?<=[\t ;]%s)(?:=([^;]*)|;|$)" % (name, name)).search
        spans = self.spans[rows, self.columns["INFO"]].tolist()
        matches = (search(self.data, start, end) for start, end in spans)
        return [x and (key if x[1] is None else x[1].decode(errors="replace")) for x in matches]
