"""A table among rows of cells: its title, its header and its columns."""

from collections import Counter
from collections.abc import Callable, Collection, Iterator, Sequence
from statistics import median_high

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from pymc_gibbsfa.data import Report
from pymc_gibbsfa.readers.samples import tidy
from pymc_gibbsfa.readers.tables.body import Body, filled_rows
from pymc_gibbsfa.readers.tables.cells import (
    COUNT_NAMES,
    extent,
    filled_cells,
    first_filled,
    is_comment,
    is_damaged_number,
    is_number,
    key,
    to_count,
)
from pymc_gibbsfa.readers.tables.text import Row

HEAD_ROWS, HEAD_CELLS = 200, 50_000

Columns = str | int | Sequence[str | int]


class Table:
    """The first rows tell the layout, and the others are streamed past it.

    A reader calls ``skip_titles`` and ``begin``, and then takes ``body`` or ``frame`` once.

    Attributes
    ----------
    head : list of rows
        The first rows that are not empty, with tidy cells.
    names : list of str
        One for each column, empty where it has none.
    """

    def __init__(self, rows: Iterator[Row], *, place: str, header: bool | None) -> None:
        self._rest = rows
        self.place, self.header = place, header
        self.notes: list[str] = []
        self.set_aside: Counter[str] = Counter()
        self.names: list[str] = []
        self._keys: list[str] = []
        self.head: list[Row] = []
        seen = 0
        for line, cells in filled_rows(rows):
            spellings = {cell: tidy(cell) for cell in set(cells)}
            self.head.append((line, [spellings[cell] for cell in cells]))
            seen += not cells[0].startswith("#")
            if seen >= HEAD_ROWS or (seen >= 20 and seen * len(cells) > HEAD_CELLS):
                break
        if not self.head:
            raise ValueError("It is empty.")

    def report(self, summary: str, obstacles: tuple[str, ...] = ()) -> Report:
        return Report((summary, *self.notes), dict(+self.set_aside), obstacles)

    def where(self, line: int, column: int | None = None) -> str:
        place = f"{self.place} {line}"
        return place if column is None else f"{place}, {self.describe(column)},"

    def describe(self, column: int) -> str:
        name = self.names[column] if column < len(self.names) else ""
        return f"column {name!r}" if name else f"column {column + 1}"

    def find_header(self, required: Collection[str]) -> int | None:
        """The position in ``head`` of the first row that holds all these names."""
        shortest = min(map(len, required))
        for position, (_, cells) in enumerate(self.head):
            if {key(cell) for cell in set(cells) if len(cell) >= shortest}.issuperset(required):
                return position
        return None

    def skip(self, count: int) -> None:
        if count:
            lines = ", ".join(str(line) for line, _ in self.head[: min(count, 5)])
            more = ", …" if count > 5 else ""
            self.notes.append(f"Skipped above the table: {self.place.lower()} {lines}{more}.")
            del self.head[:count]

    def skip_titles(self, is_header: Callable[[list[str]], bool]) -> None:
        """Drop the titles and comments above the table."""
        body = [cells for _, cells in self.head if not cells[0].startswith("#")] or [[""]]
        width = median_high(map(filled_cells, body))
        margin = min(first_filled(cells) for cells in body[len(body) // 2 :])
        count = 0
        for (line, cells), (next_line, below) in zip(self.head, self.head[1:], strict=False):
            filled, first = filled_cells(cells), cells[first_filled(cells)]
            apart = next_line > line + 1
            if filled == 1 and is_damaged_number(first) and width == 1 and not apart:
                title = False
            elif first.startswith("#"):  # QIIME and PLINK begin their headers with it
                title = filled < max(width, 2) or is_header(below) or below[0].startswith("#")
            elif is_number(first) and filled == 1:
                title = False
            elif filled == 1 and first_filled(cells) <= margin:
                headed = is_header(below) and (apart or key(below[0]) in COUNT_NAMES)
                title = width > 1 or headed or first.startswith("sep=")
            else:  # names of groups of columns have gaps, while a header's corner may be empty
                gaps = filled < filled_cells(below) and (filled == 1 or "" in cells[1:])
                unlike = abs(filled - filled_cells(below)) > 1
                title = is_header(below) and (apart or gaps or unlike)
            if not title:
                break
            count += 1
        self.skip(count)

    def begin(self, header: bool) -> None:
        """Fix the columns, taking the first row as their names if ``header``."""
        self.header = header
        names = self.head.pop(0)[1] if header else []
        self.head = [row for row in self.head if not is_comment(row[1], len(names))]
        if not self.head:
            raise ValueError("It has a header, but no rows of data.")
        extents = [extent(cells) for _, cells in self.head]
        if header and min(extents) == len(names) + 1:
            names = ["", *names]  # R's write.table gives row names no heading
        width = max(extent(names), median_high(extents)) if header else max(extents)
        self.names = (names + [""] * width)[:width]
        self._keys = [key(name) for name in self.names]

    def column(self, position: int) -> list[str]:
        """A column's cells in the first rows."""
        return [cells[position] if position < len(cells) else "" for _, cells in self.head]

    def used(self) -> list[int]:
        return [i for i, name in enumerate(self.names) if name or any(self.column(i))]

    def named(self, keys: Collection[str]) -> list[int]:
        return [i for i, name in enumerate(self._keys) if name in keys]

    def need(self, name: str, *synonyms: str) -> int:
        """The position of a column that the format requires."""
        for candidate in (name, *synonyms):
            if len(found := self.named([key(candidate)])) > 1:
                raise ValueError(f"It has {len(found)} columns named {candidate!r}.")
            if found:
                return found[0]
        raise ValueError(f"It has no column {name!r}. {self.listing()}")

    def choose(self, columns: Columns, counts: Collection[int] = (), roles: str = "") -> list[int]:
        """The positions of the columns that a user gave by name, or by position from 0."""
        columns = [columns] if isinstance(columns, str | int) else list(columns)
        if counts and len(columns) not in counts:
            raise ValueError(f"columns= names {roles}, but got {columns}.")
        if wrong := [x for x in columns if not isinstance(x, str) and not 0 <= x < len(self.names)]:
            raise ValueError(f"It has no column at position {wrong[0]}; they count from 0.")
        return [
            (self.names.index(x) if self.names.count(x) == 1 else self.need(x))
            if isinstance(x, str)
            else x
            for x in columns
        ]

    def listing(self) -> str:
        more = ", …" if len(self.names) > 12 else ""
        shown = ", ".join(map(repr, self.names[:12])) + more
        return f"Its columns are {shown}." if self.header else "Its columns have no names."

    def body(self) -> Body:
        return Body(self.head, self._rest, self.names, self.place, self.set_aside)

    def frame(self, columns: Sequence[int]) -> pd.DataFrame:
        """These columns as tidy text, labelled by position and indexed by line."""
        return self.body().frame(columns)

    def counts(self, column: pd.Series) -> NDArray[np.int64]:
        """A column of ``frame`` as whole numbers."""
        if column.str.fullmatch("[0-9]{1,15}").all():
            return column.astype("int64[pyarrow]").to_numpy(np.int64)
        codes, distinct = pd.factorize(column)
        values = np.zeros(len(distinct), dtype=np.int64)
        for code, text in enumerate(distinct):
            try:
                values[code] = to_count(text)
            except ValueError as error:
                line = column.index[np.argmax(codes == code)]
                raise ValueError(f"{self.where(line, column.name)} {error}") from None
        return values[codes]

    def refuse(self, column: pd.Series, wrong: pd.Series | NDArray, complaint: str) -> None:
        """Raise at the first wrong cell of a column of ``frame``. ``{}`` stands for its text."""
        if wrong.any():
            line = column.index[np.argmax(wrong)]
            complaint = complaint.replace("{}", repr(column[line]))
            raise ValueError(f"{self.where(line, column.name)} {complaint}")
