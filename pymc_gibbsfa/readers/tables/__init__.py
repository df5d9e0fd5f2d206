"""Tables: text, Excel and Parquet."""

import gzip
from pathlib import Path
from typing import Any

from pymc_gibbsfa.data import Spectrum, saved
from pymc_gibbsfa.readers.tables.panel import read_panel

__all__ = ["TABLE_FORMATS", "read_panel", "read_table", "table_format"]

TABLE_FORMATS = ("spectrum",)


def table_format(path: Path) -> str | None:
    """The format of a table, or None for any other file."""
    if not path.is_file():
        return None
    with _open(path) as file:
        return "spectrum" if file.read(len(saved.SIGNATURE)) == saved.SIGNATURE.encode() else None


def read_table(path: Path, format: str, **options: Any) -> Spectrum | dict[str, Spectrum]:
    """Read a table. An option that does not apply to its format is an error."""
    if options:
        raise ValueError(f"{', '.join(options)} does not apply to a saved spectrum.")
    with _open(path) as file:
        return saved.from_lines(Spectrum, (line.decode() for line in file))


def _open(path: Path) -> Any:
    return gzip.open(path) if path.suffix == ".gz" else path.open("rb")
