"""Tables in text, Excel and Parquet files."""

from collections.abc import Callable
from inspect import signature
from itertools import chain
from os import PathLike
from pathlib import Path
from typing import Any

from pymc_gibbsfa.data import Spectrum, saved
from pymc_gibbsfa.readers.labelled import LabelledMatrix
from pymc_gibbsfa.readers.tables import binary, gnomad, maf, matrix, pairs, spectra
from pymc_gibbsfa.readers.tables.dadi import read_dadi
from pymc_gibbsfa.readers.tables.opening import is_text, open_table, reading, refuse_options
from pymc_gibbsfa.readers.tables.panel import read_panel
from pymc_gibbsfa.readers.tables.presence import Presence, labelled, summarize
from pymc_gibbsfa.readers.tables.table import Table
from pymc_gibbsfa.readers.tables.text import OPENERS, open_text

__all__ = [
    "TABLE_FORMATS",
    "is_saved",
    "read_panel",
    "read_table",
    "read_table_matrix",
    "table_format",
]

OF_ROWS = ("samples", "populations", "unit", "largest")
# Each format's reader, and the options that it takes beside the reader's own.
READERS: dict[str, tuple[Callable[..., Any], tuple[str, ...]]] = {
    "matrix": (matrix.read_matrix, ("header", *OF_ROWS)),
    "rtab": (matrix.read_rtab, OF_ROWS),
    "pairs": (pairs.read_pairs, ("header", "n", *OF_ROWS)),
    "maf": (maf.read_maf, ("n", *OF_ROWS)),
    "gnomad": (gnomad.read_gnomad, ("largest",)),
    "spectrum": (spectra.read_spectrum, ("header",)),
    "abundances": (spectra.read_abundances, ("header",)),
    "abundance-spectrum": (spectra.read_abundance_spectrum, ("header",)),
}
TABLE_FORMATS = (*READERS, "dadi")
PLAIN = (".csv", ".tsv", ".tab", ".txt", *binary.EXCEL_SUFFIXES, *binary.PARQUET_SUFFIXES)
BY_SUFFIX = {".maf": "maf", ".rtab": "rtab", ".fs": "dadi"} | dict.fromkeys(PLAIN, "matrix")


def table_format(path: str | PathLike[str]) -> str | None:
    """The format that a file's name implies, or None. A saved spectrum may have any name."""
    path = Path(path).expanduser()
    name = Path(path.stem) if path.suffix.lower() in OPENERS else path
    return BY_SUFFIX.get(name.suffix.lower()) or ("spectrum" if is_saved(path) else None)


def read_table(
    path: str | PathLike[str], format: str, **options: Any
) -> Spectrum | dict[str, Spectrum]:
    """Read a table as a spectrum, or as one for each population.

    An option that does not apply to the format is an error.
    A saved spectrum is known by its first line. Under "matrix", which is the default for most
    names, a MAF and a gnomAD export are known by their columns.
    """
    with reading(path) as file:
        data, rest = _parse(file, format, options)
        largest = rest.pop("largest", None)
        if isinstance(data, Presence):
            data = summarize(data, **rest)
        if largest is None:
            return data
        if isinstance(data, dict):
            return {name: part.cut(largest) for name, part in data.items()}
        return data.cut(largest)


def read_table_matrix(path: str | PathLike[str], format: str, **options: Any) -> LabelledMatrix:
    """Read a table that tells who has what as a sparse matrix."""
    with reading(path) as file:
        data, rest = _parse(file, format, options)
        if not isinstance(data, Presence):
            raise ValueError("It holds counts, not who has what, so it gives no matrix.")
        refuse_options("a matrix", **_without(rest, "n", "samples"))
        return labelled(data, **rest)


def _parse(file: Path, format: str, options: dict[str, Any]) -> tuple[Any, dict[str, Any]]:
    """What the format's reader returns, and the options that are still to be applied."""
    if format not in TABLE_FORMATS:
        raise ValueError(f"The formats of tables are {TABLE_FORMATS}, not {format!r}.")
    if options.get("unit") == "carriers":
        options["unit"] = "individuals"
    if is_text(file):
        with open_text(file, options.get("encoding")) as text:
            lines = chain([first := text.readline()], text)
            rest = _without(options, "encoding")
            if saved.SIGNATURE in first:
                refuse_options("a saved spectrum", **_without(rest, "largest"))
                return saved.from_lines(Spectrum, lines), rest
            if format == "dadi":
                refuse_options("format 'dadi'", **_without(rest, "largest"))
                return read_dadi(lines), rest
    if format == "dadi":
        raise ValueError("A dadi spectrum is a text file.")
    storage = {x: options.pop(x) for x in ("encoding", "sep", "sheet") if x in options}
    with open_table(file, header=options.get("header"), **storage) as table:
        if any(saved.SIGNATURE in " ".join(cells) for _, cells in table.head[:20]):
            raise ValueError("It is a saved spectrum that was edited. Read it as it was saved.")
        format = _recognize(table) if format == "matrix" else format
        reader, shared = READERS[format]
        own = list(signature(reader).parameters)[1:]
        if wrong := list(_without(options, *own, *shared)):
            raise ValueError(
                f"{wrong[0]}= does not apply to format {format!r}, which takes "
                f"{', '.join(sorted([*own, *shared]))}."
            )
        data = reader(table, **{name: options[name] for name in own if name in options})
    return data, _without(options, "header", *own)


def _recognize(table: Table) -> str:
    if table.find_header(maf.SIGNATURE) is not None:
        return "maf"
    return "matrix" if table.find_header(gnomad.SIGNATURE) is None else "gnomad"


def is_saved(path: Path) -> bool:
    """Whether the file is a saved spectrum."""
    if not path.is_file():
        return False
    try:
        with open_text(path, "latin-1") as text:
            return saved.SIGNATURE in text.readline(100)
    except ValueError:
        return False


def _without(options: dict[str, Any], *names: str) -> dict[str, Any]:
    return {name: value for name, value in options.items() if name not in names}
