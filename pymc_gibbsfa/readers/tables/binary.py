"""Rows of cells from Excel and Parquet files."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

from pymc_gibbsfa.extras import import_extra
from pymc_gibbsfa.readers.tables.cells import is_number
from pymc_gibbsfa.readers.tables.text import Row

EXCEL_SUFFIXES = (".xlsx", ".xlsm", ".xlsb", ".xls", ".ods")
PARQUET_SUFFIXES = (".parquet", ".pq")


def excel_rows(path: Path, sheet: str | int | None) -> Iterator[Row]:
    calamine = import_extra("python_calamine", "excel", "Reading Excel files")
    # pandas is given an open file, since it would fetch a name that looks like a URL.
    with path.open("rb") as file:
        try:
            with pd.ExcelFile(file, engine="calamine") as book:
                names = book.sheet_names if sheet is None else [_sheet(book.sheet_names, sheet)]
                sheets = pd.read_excel(book, names, header=None, dtype=object, na_filter=False)
        except calamine.CalamineError as error:
            raise ValueError(f"It is damaged, or not an Excel workbook: {error}.") from None
    filled = {name: frame for name, frame in sheets.items() if frame.size}
    filled = {name: frame for name, frame in filled.items() if not _is_prose(frame)} or filled
    if len(filled) > 1:
        raise ValueError(f"It has several sheets. Choose one with sheet=: {list(filled)}.")
    for frame in filled.values():
        yield from _rows(frame, null="")


def parquet_rows(path: Path) -> Iterator[Row]:
    with path.open("rb") as file:
        try:
            frame = pd.read_parquet(file)
        except (OSError, ValueError) as error:
            raise ValueError(f"It is damaged, or not a Parquet file: {error}") from None
    if frame.index.name is not None or not isinstance(frame.index, pd.RangeIndex):
        names = ["" if name is None else name for name in frame.index.names]
        frame = frame.reset_index(names=names, allow_duplicates=True)
    yield 0, [_text(name) for name in frame.columns]
    yield from _rows(frame, null="NA")


def _sheet(names: list, sheet: str | int) -> str:
    if sheet in names:
        return str(sheet)
    if isinstance(sheet, int) and 0 <= sheet < len(names):
        return names[sheet]
    raise ValueError(f"It has no sheet {sheet!r}. Its sheets are {names}.")


def _is_prose(frame: pd.DataFrame) -> bool:
    """Whether a sheet is one column of text, as notes beside the data are."""
    return frame.shape[1] == 1 and all(
        isinstance(cell, str) and not is_number(cell) for cell in frame.iloc[:, 0]
    )


def _rows(frame: pd.DataFrame, null: str) -> Iterator[Row]:
    step = 1 + 2**21 // max(frame.shape[1], 1)
    for start in range(0, len(frame), step):
        values = frame.iloc[start : start + step].to_numpy()
        try:
            codes, distinct = pd.factorize(values.ravel())
        except TypeError:  # lists in cells
            codes, distinct = np.arange(values.size), values.ravel()
        texts = np.array([*map(_text, distinct), null], dtype=object)
        yield from enumerate(texts[codes].reshape(values.shape).tolist(), start + 1)


def _text(value: Any) -> str:
    is_whole = isinstance(value, float | np.floating) and value.is_integer()
    return str(int(value) if is_whole else value)
