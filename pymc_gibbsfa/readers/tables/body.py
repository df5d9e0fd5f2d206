"""Stream a table's rows of data.

Text that is regular is parsed a block at a time. From the first block that is not, rows are taken
one by one, which alone decides what is skipped and what is an error.
"""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv
from numpy.typing import NDArray

from pymc_gibbsfa.readers.samples import tidy
from pymc_gibbsfa.readers.tables.cells import extent, is_comment
from pymc_gibbsfa.readers.tables.text import Block, Row, TextRows

TEXT = pd.StringDtype("pyarrow")


def filled_rows(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(cell.strip().strip(",;") for cell in row[1]))


def by_value(column: pd.Series, change: Callable[[pd.Series], pd.Series]) -> pd.Series:
    """``change(column)``, worked out once for each distinct text."""
    codes, distinct = pd.factorize(column)
    return change(pd.Series(distinct)).take(codes).set_axis(column.index)


def _may_be_untidy(column: pd.Series) -> NDArray:
    cells = pa.array(column)
    untidy = pc.invert(pc.ascii_is_printable(cells))
    if pc.any(pc.match_substring(cells, " ")).as_py():  # this search is quicker than the next
        untidy = pc.or_(untidy, pc.match_substring_regex(cells, "^ | $|  "))
    return untidy.to_numpy(zero_copy_only=False)


class Body:
    def __init__(
        self,
        head: list[Row],
        rest: Iterator[Row],
        names: list[str],
        place: str,
        set_aside: Counter[str],
    ) -> None:
        self._head, self._rest, self._names = head, rest, names
        self._place, self._set_aside = place, set_aside
        self._short: Row | None = None  # the first row that lacks cells
        self._last = 0

    def parts[Part](
        self,
        from_rows: Callable[[Iterator[Row]], Iterable[Part]],
        from_block: Callable[[Block], Part | None],
    ) -> Iterator[Part]:
        """Rows have one cell for each column. ``from_block`` returns None to be given rows."""
        yield from from_rows(self._padded(self._head))
        if isinstance(self._rest, TextRows):
            for part, last in self._rest.take_blocks(from_block):
                self._last = last
                yield part
        yield from from_rows(self._padded(filled_rows(self._rest)))
        if self._short and self._short[0] == self._last != self._head[0][0]:
            raise ValueError(
                f"{self._place} {self._last}, the last, begins {self._short[1][0][:40]!r} and "
                "lacks cells. Either the file is truncated, or that line is no part of the table."
            )

    def frame(self, columns: Sequence[int]) -> pd.DataFrame:
        """These columns as tidy text, labelled by position and indexed by line."""
        columns = list(dict.fromkeys(columns))

        def from_rows(rows: Iterator[Row]) -> Iterator[pd.DataFrame]:
            if chosen := {line: [cells[i] for i in columns] for line, cells in rows}:
                yield pd.DataFrame(list(chosen.values()), list(chosen), columns, dtype=TEXT)

        if not (parts := list(self.parts(from_rows, lambda block: self._parse(block, columns)))):
            raise ValueError("It has a header, but no rows of data.")
        frame = pd.concat(parts)
        for i in columns:
            if len(texts := frame[i][_may_be_untidy(frame[i])]):
                frame.loc[texts.index, i] = by_value(texts, lambda x: x.map(tidy))
        return frame

    def _parse(self, block: Block, columns: list[int]) -> pd.DataFrame | None:
        data, headings = block.data, [str(i) for i in range(len(self._names))]
        if b'"' in data and (data.count(b'"') % 2 or b' "' in data):
            return None
        wanted = [headings[i] for i in columns]
        try:
            parsed = pyarrow.csv.read_csv(
                pa.py_buffer(data),
                pyarrow.csv.ReadOptions(column_names=headings, use_threads=False, block_size=2**26),
                pyarrow.csv.ParseOptions(delimiter=block.sep),
                pyarrow.csv.ConvertOptions(
                    include_columns=wanted, column_types=dict.fromkeys(wanted, pa.large_string())
                ),
            )
        except ValueError:
            return None
        if len(parsed) != len(block.numbers):
            return None
        frame = parsed.to_pandas(types_mapper=lambda _: TEXT)
        frame.index, frame.columns = block.numbers, columns
        first = frame[columns[0]].str.strip()
        return None if first.isin(["", self._names[columns[0]]]).any() else frame

    def _padded(self, rows: Iterable[Row]) -> Iterator[Row]:
        width = len(self._names)
        for line, cells in rows:
            if is_comment(cells, width):
                continue
            if len(cells) < width:
                self._short = self._short or (line, cells)
                cells = cells + [""] * (width - len(cells))
            elif len(cells) > width:
                if any(map(str.strip, cells[width:])):
                    raise ValueError(
                        f"{self._place} {line} has {extent(cells)} cells, but the table has "
                        f"{width} columns. A cell that holds the separator needs quotes."
                    )
                cells = cells[:width]
            if cells == self._names:
                self._set_aside["repeated header"] += 1
            else:
                self._last = line
                yield line, cells
