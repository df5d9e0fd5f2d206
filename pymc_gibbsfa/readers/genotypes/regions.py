"""Stretches of a genome, from "chr1:100-200" or from a BED file."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from itertools import groupby
from os import PathLike
from os.path import isfile
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from pymc_gibbsfa.readers.paths import local_path
from pymc_gibbsfa.readers.samples import as_list

END = 2**62
type Region = tuple[str, int, int]  # the first and the last position, counted from 1
type RegionsLike = str | PathLike[str] | Iterable[str | PathLike[str]]


def plain_name(chromosome: str) -> str:
    """The same for chr1 and 1, and for chrM and MT."""
    name = chromosome.upper().removeprefix("CHR")
    return "MT" if name == "M" else name


class Regions:
    """A record lies in a region if its POS does, so regions that do not overlap share no record."""

    def __init__(self, regions: RegionsLike) -> None:
        listed = defaultdict(list)
        for entry in as_list(regions):
            for chromosome, first, last in _parse(entry):
                listed[plain_name(chromosome)].append((first, last))
        if not listed:
            raise ValueError(f"There is no region in {regions}.")
        self._bounds = {}
        for name, pairs in listed.items():
            starts, ends = np.array(sorted(pairs)).T
            self._bounds[name] = starts, np.maximum.accumulate(ends)

    def on(self, chromosome: str) -> tuple[NDArray, NDArray]:
        """The starts in rising order, and the furthest end so far."""
        return self._bounds.get(plain_name(chromosome), (np.array([END]), np.array([-1])))

    def contain(self, chromosomes: list[str], positions: NDArray) -> NDArray:
        inside, at = np.zeros(len(positions), bool), 0
        for chromosome, run in groupby(chromosomes):
            part, (starts, ends) = slice(at, at + len(list(run))), self.on(chromosome)
            before = np.searchsorted(starts, positions[part], "right") - 1
            inside[part], at = (before >= 0) & (positions[part] <= ends[before]), part.stop
        return inside


def _parse(entry: str | PathLike[str]) -> Iterator[Region]:
    text = str(entry).strip()
    is_named_as_file = re.search(r"/|\.(bed|txt|tsv|b?gz)$", text, re.IGNORECASE)
    if isinstance(entry, PathLike) or is_named_as_file or isfile(text):
        yield from _read_bed(local_path(entry))
        return
    # A comma between digits, with three more to follow, groups thousands.
    for region in re.split(r",(?!\d{3}(?:[,-]|$))", text):
        name, colon, bounds = region.strip().rpartition(":")
        if not colon:
            yield bounds, 0, END
            continue
        match = re.fullmatch(r"(\d{1,18})(-(\d{1,18})?)?", bounds.replace(",", ""))
        if match:
            first, last = int(match[1]), int(match[3] or END) if match[2] else int(match[1])
        if not match or last < first:
            raise ValueError(
                f"The region {region!r} is not of the form 'chr1', 'chr1:100' or 'chr1:100-200'."
            )
        yield name, first, last


def _read_bed(path: Path) -> Iterator[Region]:
    from pymc_gibbsfa.readers.tables.opening import text_lines

    with text_lines(path) as file:
        for number, line in enumerate(file, 1):
            cells = line.split()[:3]
            if not cells or cells[0].startswith("#") or cells[0] in ("track", "browser"):
                continue
            numeric = [cell.isdecimal() and len(cell) < 19 for cell in cells[1:]]
            if numeric == [True, True] and int(cells[1]) <= int(cells[2]):
                yield cells[0], int(cells[1]) + 1, int(cells[2])
            elif number > 1 or numeric != [False, False]:  # the first line may name the columns
                raise ValueError(
                    f"Line {number} should hold a chromosome, a start and an end, as in BED, "
                    f"not {line.strip()[:60]!r}."
                )
