"""Open a table, whatever it is stored in."""

from collections.abc import Iterator
from contextlib import contextmanager
from os import PathLike
from pathlib import Path
from typing import TextIO

from pymc_gibbsfa.readers.paths import local_path
from pymc_gibbsfa.readers.tables import binary
from pymc_gibbsfa.readers.tables.table import Table
from pymc_gibbsfa.readers.tables.text import TextRows, open_text


def is_text(path: Path) -> bool:
    return path.suffix.lower() not in binary.EXCEL_SUFFIXES + binary.PARQUET_SUFFIXES


@contextmanager
def reading(given: str | PathLike[str]) -> Iterator[Path]:
    """Yield the local file, and put its name before any complaint about it."""
    if not (path := local_path(given)).is_file():
        raise ValueError(f"{path} is a folder or a pipe. A table must be a regular file.")
    try:
        yield path
    except ValueError as error:
        raise ValueError(f"{path}: {error}") from None


@contextmanager
def text_lines(given: str | PathLike[str]) -> Iterator[TextIO]:
    """A list of samples or regions, in UTF-8 and perhaps compressed."""
    with reading(given) as path, open_text(path, None) as lines:
        yield lines


def refuse_options(what: str, **options: object) -> None:
    if given := [name for name, value in options.items() if value is not None]:
        raise ValueError(f"{given[0]}= does not apply to {what}.")


@contextmanager
def open_table(
    path: Path,
    *,
    encoding: str | None = None,
    sep: str | None = None,
    sheet: str | int | None = None,
    header: bool | None = None,
) -> Iterator[Table]:
    if header is not None and not isinstance(header, bool):
        raise ValueError(f"header is True or False, not {header!r}.")
    if is_text(path):
        refuse_options("a text file", sheet=sheet)
        with open_text(path, encoding) as lines:
            yield Table(TextRows(lines, sep), place="Line", header=header)
    elif path.suffix.lower() in binary.EXCEL_SUFFIXES:
        refuse_options("an Excel file", encoding=encoding, sep=sep)
        yield Table(binary.excel_rows(path, sheet), place="Row", header=header)
    else:
        refuse_options("a Parquet file", encoding=encoding, sep=sep, sheet=sheet, header=header)
        yield Table(binary.parquet_rows(path), place="Row", header=True)
